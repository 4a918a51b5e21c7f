#!/usr/bin/env bash
# The lines of docs/building.md that install stele with CMake and with Meson, from a path with a space.
# shellcheck source=tests/project/common.sh
source "$(dirname "$0")/../common.sh"

for block in 1 2; do
    HOME=$scratch/home$block
    copy_source "$HOME/my stele"
    cd "$HOME/my stele"
    eval "$(blocks sh docs/building.md $block)"
    "$HOME/.local/bin/stele" verify tests/formats/v1/{world.stele,run.journal}
    PKG_CONFIG_PATH=$(dirname "$(find "$HOME/.local" -name stele.pc)")
    export PKG_CONFIG_PATH
    # shellcheck disable=SC2046 # a list of flags
    "$CXX" -std=c++20 tests/project/consumer/*.cpp $(pkg-config --static --cflags --libs stele) -o consumer
    check_consumer ./consumer
done
