#!/usr/bin/env bash
# A project without exceptions or RTTI finds the installed package, and saves, diffs and replays.
# shellcheck source=tests/project/common.sh
source "$(dirname "$0")/common.sh"

cmake --install "$BUILD" --prefix staged
mv staged prefix
cp -r "$SOURCE/tests/project/consumer" .
cmake -S consumer -B build -DCMAKE_PREFIX_PATH="$PWD/prefix"
cmake --build build
[[ $(build/consumer) == "$(prefix/bin/stele diff run.journal@0 slot.stele)" ]] || fail "the library and the tool disagree"
[[ $(prefix/bin/stele replay run.journal) == *"Health.hp      30 -> 22"* ]] || fail "the replay lacks the change"

if message=$(build/consumer misuse 2>&1); then fail "misuse did not abort"; fi
[[ $message == *"int is not declared as a component"* ]] || fail "misuse said: $message"
