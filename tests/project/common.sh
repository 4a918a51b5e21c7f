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

# The fenced blocks of one language in a page, or only the one of this number.
blocks() {
    awk -v fence="\`\`\`$1" -v only="${3:-0}" \
        '/^```/ { inside = $0 == fence && (++seen == only || !only); next } inside' "$2"
}

# Copies consumer/ here. It is to get stele by the manual's lines of CMake with this number.
copy_consumer() {
    cp -r "$SOURCE/tests/project/consumer" .
    blocks cmake "$SOURCE/docs/building.md" "$1" >consumer/route.cmake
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
    local words leaked
    words=$(python3 -c 'import json, sys
command = next(unit["command"] for unit in json.load(sys.stdin) if unit["file"].endswith("main.cpp"))
print(*command.replace("-isystem ", "-I").split(), sep="\n")' <"$1/compile_commands.json")
    leaked=$(grep '^-' <<<"$words" | grep -vxE -- "-o|-c|-I(.*/(stele|stele-src)/lib|$PWD/usr)/include|$2") || true
    [[ ! $leaked ]] || fail "the consumer was given: $leaked"
}
consumer_flags='-std=gnu\+\+20|-f(no-exceptions|no-rtti|fast-math|visibility=hidden)|-W(all|extra|pedantic|error)|-stdlib=libc\+\+'
export consumer_flags

# A page's console examples print what it shows. Where one varies, its decimals are not compared.
check_console() {
    local fence mask line
    for fence in console 'console varies'; do
        mask=''
        [[ $fence == console ]] || mask='s/ -?[0-9.e-]+ -> -?[0-9.e-]+$//'
        blocks "$fence" "$1" >shown.txt
        sed -n 's/^\$ //p' shown.txt | while read -r line; do
            echo "\$ $line"
            bash -c "$line" 2>&1 || (($? <= 2))
        done >printed.txt
        diff <(sed -E "$mask" shown.txt) <(sed -E "$mask" printed.txt) || fail "$1 shows other output"
    done
}
