# shellcheck shell=bash
# For the checks in this folder. CTest, or tools/dev, sets SOURCE, BUILD, CXX and CXXFLAGS. Each runs in an empty folder.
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

# Runs a build of the project in consumer/.
check_consumer() {
    local message
    rm -f run.journal slot.stele
    [[ $("$1") == $'~ 1v0\n    Health.hp      30 -> 22' ]] || fail "$1 did not save, diff and replay"
    if message=$("$1" misuse 2>&1); then fail "misuse did not abort"; fi
    [[ $message == *"int is not declared as a component"* ]] || fail "misuse said: $message"
}

# The checkout as it stands, without what was built in it.
copy_source() {
    mkdir -p "$1"
    tar -C "$SOURCE" --anchored --exclude='./build*' --exclude=./.git -cf - . | tar -C "$1" -xf -
}

# In a build of the consumer, its own code has no flags but these and one folder of stele's headers.
check_flags() {
    local leaked
    leaked=$(python3 -c 'import json, sys
print(*next(unit["command"] for unit in json.load(sys.stdin) if unit["file"].endswith("main.cpp")).split(), sep="\n")' \
        <"$1/compile_commands.json" | grep '^-' | grep -vxE -- "-o|-c|-isystem|-I.*(lib|usr)/include|$2") || true
    [[ ! $leaked ]] || fail "the consumer was given: $leaked"
}
consumer_flags='-std=gnu\+\+20|-f(no-exceptions|no-rtti|fast-math|visibility=hidden)|-W(all|extra|pedantic|error)|-stdlib=libc\+\+'
export consumer_flags
