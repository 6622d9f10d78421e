# shellcheck shell=bash
# Defines need_packages, which makes sure that distribution packages are installed.
# Messages go to standard error, since a caller's standard output may hold a report.

# Prints what a Debian package is called in FAMILY (fedora or suse); "-" if it has no equivalent.
_rpm_name() {
  local family=$1 package=$2 debian fedora suse
  while read -r debian fedora suse; do
    [[ $debian == "$package" ]] || continue
    if [[ $family == suse ]]; then echo "$suse"; else echo "$fedora"; fi
    return
  done <<'TABLE'
g++                        gcc-c++               gcc-c++
ninja-build                ninja-build           ninja
libpfm4-dev                libpfm-devel          libpfm-devel
libyaml-cpp-dev            yaml-cpp-devel        yaml-cpp-devel
nlohmann-json3-dev         json-devel            nlohmann_json-devel
libcli11-dev               cli11-devel           cli11-devel
libfmt-dev                 fmt-devel             fmt-devel
libzstd-dev                libzstd-devel         libzstd-devel
libpugixml-dev             pugixml-devel         pugixml-devel
libgtest-dev               gtest-devel           gtest
libgmock-dev               gmock-devel           gmock
libbpf-dev                 libbpf-devel          libbpf-devel
libelf-dev                 elfutils-libelf-devel libelf-devel
libglib2.0-dev             glib2-devel           glib2-devel
zlib1g-dev                 zlib-devel            zlib-devel
libssl-dev                 openssl-devel         libopenssl-devel
python3-yaml               python3-pyyaml        python3-PyYAML
linux-perf                 perf                  perf
flake8                     python3-flake8        python3-flake8
mypy                       python3-mypy          python3-mypy
shellcheck                 ShellCheck            ShellCheck
openssh-client             openssh-clients       openssh-clients
xz-utils                   xz                    xz
qemu-system-x86            qemu-system-x86       qemu-x86
qemu-system-arm            qemu-system-aarch64   qemu-arm
qemu-system-misc           qemu-system-s390x     qemu-s390x
qemu-system-s390x          qemu-system-s390x     qemu-s390x
qemu-system-ppc            qemu-system-ppc       qemu-ppc
qemu-user-static           qemu-user-static      qemu-linux-user
debian-archive-keyring     debian-keyring        -
g++-x86-64-linux-gnu       -                     -
g++-aarch64-linux-gnu      -                     -
g++-s390x-linux-gnu        -                     -
g++-powerpc64le-linux-gnu  -                     -
TABLE
  echo "$package"
}

# Prints debian, fedora (which takes in RHEL and its rebuilds), suse or unknown.
_distribution_family() {
  local ids
  ids=$(sed -nE 's/^ID(_LIKE)?=//p' "${PMUCHECK_OS_RELEASE:-/etc/os-release}" 2>/dev/null)
  case $ids in
    *debian* | *ubuntu*) echo debian ;;
    *fedora* | *rhel* | *centos*) echo fedora ;;
    *suse*) echo suse ;;
    *) echo unknown ;;
  esac
}

_need_debian_packages() {
  local package missing=() as_root=()
  for package; do
    dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -x installed >/dev/null ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  if (($(id -u) == 0)); then
    echo "Installing ${missing[*]}" >&2
  elif command -v sudo >/dev/null; then
    echo "Installing ${missing[*]}, with sudo" >&2
    as_root=(sudo)
  else
    echo "error: packages are missing and there is no sudo." \
      "As root, run: apt-get install ${missing[*]}" >&2
    return 1
  fi
  local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive
    apt-get -qq -o DPkg::Lock::Timeout=300)
  (
    # Two scripts of one checkout take turns, since "apt-get update" waits for no lock.
    flock 9
    # One unreachable third-party source must not stop the installation.
    "${apt[@]}" update >&2 || echo "warning: apt-get update failed; using the old lists" >&2
    "${apt[@]}" install -y --no-install-recommends "${missing[@]}" </dev/null >&2 9<&-
  ) 9<"${BASH_SOURCE[0]}" && return
  echo "error: apt could not install ${missing[*]}. Check the network and the apt sources." >&2
  return 1
}

_need_rpm_packages() {
  local family=$1 package name missing=() installer="dnf install"
  shift
  for package; do
    name=$(_rpm_name "$family" "$package")
    if [[ $name == - ]]; then
      echo "error: Debian's $package has no equivalent here. Run this in a Debian container." >&2
      return 1
    fi
    rpm -q --whatprovides "$name" >/dev/null 2>&1 || missing+=("$name")
  done
  ((${#missing[@]})) || return 0

  [[ $family == suse ]] && installer="zypper install"
  echo "error: packages are missing. Run: sudo $installer ${missing[*]}" >&2
  [[ $family == fedora ]] && echo "On RHEL, some of them come from CRB and EPEL." >&2
  return 1
}

# need_packages PACKAGE...
# Takes Debian's names. On Debian and Ubuntu it installs what is missing; on Fedora, RHEL and SUSE
# it names what to install and fails. PMUCHECK_NO_INSTALL=1 leaves the packages to the user.
need_packages() {
  [[ -z ${PMUCHECK_NO_INSTALL:-} ]] || return 0
  local family
  family=$(_distribution_family)
  case $family in
    debian) _need_debian_packages "$@" ;;
    fedora | suse) _need_rpm_packages "$family" "$@" ;;
    *)
      echo "error: this distribution's package names are not known. Install what Debian calls" \
        "$*, then set PMUCHECK_NO_INSTALL=1." >&2
      return 1
      ;;
  esac
}
