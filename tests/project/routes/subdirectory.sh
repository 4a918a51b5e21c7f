#!/usr/bin/env bash
# add_subdirectory, for a game that only saves: no SQLite, and each file compiled by itself.
# shellcheck source=tests/project/common.sh
source "$(dirname "$0")/../common.sh"

copy_consumer 2
copy_source consumer/stele
cmake -S consumer -B build -G Ninja -DSTELE_SQLITE=OFF -DSTELE_UNITY=OFF \
    -DSTELE_INSTALL=ON -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
cmake --build build
check_consumer build/consumer
check_flags build "$consumer_flags|-DSTELE_NO_SQLITE"

cmake --install build --prefix usr
copy_consumer 1
cmake -S consumer -B again -G Ninja -DCMAKE_PREFIX_PATH="$PWD/usr"
cmake --build again
check_consumer again/consumer
if grep -E 'sqlite3|STELE_SQLITE_' {build,again}/{CMakeCache.txt,build.ninja} usr/lib*/pkgconfig/*; then
    fail "SQLite was looked for"
fi
