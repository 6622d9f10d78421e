# shellcheck shell=bash
# What the benchmarks share. Defines pmucheck, the program, and work, a temporary folder.

# shellcheck source=scripts/lib/build.sh
source "$(dirname "${BASH_SOURCE[0]}")/build.sh"
export LC_ALL=C

need_packages time
if [[ -z ${PMUCHECK:-} ]]; then
  [[ -f $root/build/CMakeCache.txt ]] || configure_in build -DBUILD_TESTING=OFF
  build_in build pmucheck
fi
# shellcheck disable=SC2034
pmucheck=${PMUCHECK:-$root/build/pmucheck}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Usage: measure NAME COMMAND...    A verdict of 'fail' (status 1) is as good to time as a pass.
measure() {
  local name=$1
  shift
  /usr/bin/time --quiet -a -o "$work/$name" -f '%e %U %S %M' "$@" || (($? == 1))
}

# Usage: median NAME AWK-EXPRESSION
median() {
  awk "{print $2}" "$work/$1" | sort -n | awk '{all[NR] = $1} END {print all[int((NR + 1) / 2)]}'
}

heading() { printf '%-28s %8s %8s %10s\n' "" "wall s" "CPU s" "peak MiB"; }

# Usage: row NAME TITLE
row() {
  # shellcheck disable=SC2016
  printf '%-28s %8.2f %8.2f %10.1f\n' "$2" "$(median "$1" '$1')" "$(median "$1" '$2 + $3')" \
    "$(median "$1" '$4 / 1024')"
}
