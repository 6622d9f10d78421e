# shellcheck shell=bash
# Defines root, the checkout, and build_in, which builds it.
# All output goes to standard error, since a caller's standard output may hold a report.

root=$(cd -P "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
# shellcheck source=scripts/lib/packages.sh
source "$root/scripts/lib/packages.sh"

build_packages=(g++ cmake ninja-build ccache libpfm4-dev libyaml-cpp-dev nlohmann-json3-dev
  libcli11-dev libfmt-dev libzstd-dev libpugixml-dev libbpf-dev libelf-dev zlib1g-dev unifdef)

# Usage: configure_in FOLDER [CMAKE-OPTION...]
configure_in() {
  local folder=$root/$1 generator=() log
  shift
  need_packages "${build_packages[@]}"
  [[ -f $folder/CMakeCache.txt ]] || generator=(-G Ninja)
  mkdir -p "$folder"
  if ! log=$(flock "$folder" cmake -S "$root" -B "$folder" "${generator[@]}" -DCMAKE_UNITY_BUILD=ON \
    -DCMAKE_CXX_COMPILER_LAUNCHER=ccache "$@" 2>&1); then
    echo "$log" >&2
    return 2
  fi
}

# Usage: build_in FOLDER [TARGET...]
build_in() {
  local folder=$root/$1
  shift
  CCACHE_BASEDIR=$root CCACHE_NOHASHDIR=1 CCACHE_SLOPPINESS=pch_defines,time_macros \
    flock "$folder" cmake --build "$folder" --parallel "$(nproc)" --target "$@" | sed '/no work to do/d' >&2
}
