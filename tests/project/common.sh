# shellcheck shell=bash
# For the checks in this folder. CTest sets SOURCE, BUILD, CXX and LIBRARIES. Each runs in an empty folder.
set -euo pipefail
: "${SOURCE:?}" "${BUILD:?}" "${CXX:?}"
PATH="$BUILD/bin:$PATH"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

fail() {
    echo "$*" >&2
    exit 1
}

skip() {
    echo "skipped: $*"
    exit 0
}
