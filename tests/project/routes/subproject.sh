#!/usr/bin/env bash
# A Meson subproject, without SQLite: it builds and installs nothing else, and leaks no flags.
# shellcheck source=tests/project/common.sh
source "$(dirname "$0")/../common.sh"

cp -r "$SOURCE/tests/project/consumer" .
cp "$SOURCE/examples/quickstart.cpp" consumer/game.cpp
blocks meson "$SOURCE/docs/building.md" >>consumer/meson.build
copy_source consumer/subprojects/stele
meson setup build consumer --force-fallback-for=stele --buildtype=plain -Dstele:sqlite=false
meson compile -C build
check_consumer build/consumer
build/game
# Meson's own, and those for threads.
check_flags build '-I(consumer\.p|\.|\.\./consumer)|-f(diagnostics-color=.*|color-diagnostics|no-exceptions|no-rtti)|-W(all|invalid-pch|non-virtual-dtor|error)|-D_FILE_OFFSET_BITS=64|-std=c\+\+20|-M[DQF]|-pthread|-DSTELE_NO_SQLITE'
if grep -E 'sqlite3|/(tools/cli|tests|examples)/' build/build.ninja; then fail "more than the library was built"; fi
[[ $(meson introspect build --installed) == '{}' ]] || fail "stele is installed with the game"
