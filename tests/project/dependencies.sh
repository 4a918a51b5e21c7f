#!/usr/bin/env bash
# A dependency that is missing is named by its package, and both builds generate the same sources.
# shellcheck source=tests/project/common.sh
source "$(dirname "$0")/common.sh"

# With one header after another in reach.
mkdir -p root/usr/include
while read -r header package; do
    if cmake -S "$SOURCE" -B build -DCMAKE_FIND_ROOT_PATH="$PWD/root" -DCMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY \
        >/dev/null 2>said.txt; then
        fail "it was configured without $header"
    fi
    grep -qw -- "$package" said.txt || fail "without $header it said: $(<said.txt)"
    install -D /dev/null "root/usr/include/$header"
done <<'END'
flatbuffers/flatbuffers.h libflatbuffers-dev
xxhash.h libxxhash-dev
rapidjson/reader.h rapidjson-dev
fast_float/fast_float.h libfast-float-dev
websocketpp/base64/base64.hpp libwebsocketpp-dev
zstd.h libzstd-dev
zlib.h zlib1g-dev
utf8proc.h libutf8proc-dev
sqlite3.h libsqlite3-dev
CLI/CLI.hpp libcli11-dev
fmt/format.h libfmt-dev
httplib.h libcpp-httplib-dev
END

for job in viewer migrations; do
    python3 -B "$SOURCE/tools/meson/generate.py" $job $job.cpp
    cmp $job.cpp "$BUILD/lib/generated/$job.cpp" || fail "Meson and CMake generate different $job.cpp"
done
