#!/usr/bin/env bash
# The macros that change glm's layout in memory do not change what is saved.
# shellcheck source=tests/project/common.sh
source "$(dirname "$0")/common.sh"

cat >main.cpp <<'END'
#define GLM_FORCE_CTOR_INIT
#define GLM_FORCE_DEFAULT_ALIGNED_GENTYPES
#define GLM_FORCE_INTRINSICS
#define GLM_FORCE_QUAT_DATA_WXYZ
#define GLM_FORCE_SIZE_T_LENGTH
#define GLM_FORCE_SWIZZLE
#include <stele/convert.hpp>
#include <stele/glm.hpp>

#include <glm/glm.hpp>
#include <glm/gtc/quaternion.hpp>

#include <cstdio>

int main() {
    using Pose = std::tuple<glm::vec3, glm::quat, glm::mat2x3>;
    const Pose pose{glm::vec3(1, 2, 3), glm::quat(4, 5, 6, 7), glm::mat2x3(1, 2, 3, 4, 5, 6)};
    const Pose loaded = *stele::from_value<Pose>(stele::to_value(pose));
    std::puts(to_string(stele::to_value(loaded)).c_str());
}
END
# shellcheck disable=SC2086 # These are lists of flags.
"$CXX" $CXXFLAGS -std=c++20 -I"$SOURCE/lib/include" -idirafter "$GLM_INCLUDE" main.cpp $LIBRARIES $LDFLAGS -o main
expected='{first: {x: 1, y: 2, z: 3}, second: {x: 5, y: 6, z: 7, w: 4}, third: [{x: 1, y: 2, z: 3}, {x: 4, y: 5, z: 6}]}'
[[ $(./main) == "$expected" ]] || fail "glm's types were saved as $(./main)"
