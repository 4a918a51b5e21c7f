#!/usr/bin/env bash
# Once warm, queries and queued changes allocate nothing. Counting needs a program of its own.
# shellcheck source=tests/project/common.sh
source "$(dirname "$0")/common.sh"

# shellcheck disable=SC2086 # a list of libraries
"$CXX" -std=c++20 -I"$SOURCE/lib/include" "$SOURCE/tests/project/allocations.cpp" $LIBRARIES -pthread -o count
./count
