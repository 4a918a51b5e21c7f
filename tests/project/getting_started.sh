#!/usr/bin/env bash
# docs/getting-started.md, followed to the letter from its installing on.
# shellcheck source=tests/project/common.sh
source "$(dirname "$0")/common.sh"

page=$SOURCE/docs/getting-started.md
HOME=$PWD/home
ln -s "$BUILD" build
eval "$(blocks sh "$page" 1 | grep -v '^tools/dev')"
[[ $(type -P stele) == "$HOME"/* ]] || fail "the tool was not installed"

mkdir game
cd game
blocks cmake "$page" >CMakeLists.txt
blocks cpp "$page" >game.cpp
eval "$(blocks sh "$page" 2)"
check_console "$page"

sed -i 's/int hp; };/int hp, most = 50; };/; s/Health, hp)/Health, hp, most)/' game.cpp
cmake --build build
build/game
[[ $(stele show saves/auto.stele) == *"{hp: 24, most: 50}"* ]] || fail "the old save did not take the new field"
