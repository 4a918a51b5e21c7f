#!/usr/bin/env bash
# FetchContent from a git URL, as a shared library: it builds and installs nothing else, and leaks no flags.
# shellcheck source=tests/project/common.sh
source "$(dirname "$0")/../common.sh"

copy_source origin
git -C origin init --quiet --initial-branch=main
git -C origin add --all
git -C origin -c user.name=test -c user.email= commit --quiet --message=stele
copy_consumer 3
cmake -S consumer -B build -G Ninja -DSTELE_URL="file://$PWD/origin" -DBUILD_SHARED_LIBS=ON \
    -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
cmake --build build
check_consumer build/consumer
check_flags build "$consumer_flags"
[[ -f run.journal && -f build/_deps/stele-build/lib/libstele.so ]] || fail "it has no journals, or is not shared"
if grep -E '"file".*stele-src/(tools|tests|examples)/|"file".*stele-build/(tools|tests|examples)/' build/compile_commands.json; then
    fail "more than the library was built"
fi
grep -qx 'CMAKE_BUILD_TYPE:STRING=' build/CMakeCache.txt || fail "the game's build type was set for it"
if grep -q '^CMAKE_PROJECT_VERSION:STATIC=.' build/CMakeCache.txt; then fail "the game's version was set for it"; fi
cmake --install build --prefix installed
[[ ! -e installed ]] || fail "stele was installed with the game"
