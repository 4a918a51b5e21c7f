#!/usr/bin/env bash
# STELE_FETCH, with none of the system's libraries in reach. It downloads them, unless STELE_SOURCES
# names a folder with their sources, each in a folder named as in cmake/Fetch.cmake.
# shellcheck source=tests/project/common.sh
source "$(dirname "$0")/../common.sh"

sources=()
for folder in ${STELE_SOURCES:+"$STELE_SOURCES"/*}; do sources+=("-DFETCHCONTENT_SOURCE_DIR_STELE_${folder##*/}=$folder"); done
nothing=(-DCMAKE_FIND_ROOT_PATH="$PWD/nothing" -DCMAKE_FIND_ROOT_PATH_MODE_{INCLUDE,LIBRARY}"=ONLY")
cmake -S "$SOURCE" -B stele -G Ninja -DCMAKE_BUILD_TYPE=None -DSTELE_FETCH=ON "${nothing[@]}" "${sources[@]}"
cmake --build stele
cmake --install stele --prefix usr
if ldd usr/bin/stele | grep -E 'zstd|libz\.|utf8proc|sqlite|fmt|httplib'; then fail "the tool links the system's libraries"; fi

copy_consumer 1
cmake -S consumer -B build -G Ninja -DCMAKE_PREFIX_PATH="$PWD/usr" "${nothing[@]}"
cmake --build build
check_consumer build/consumer
[[ $(usr/bin/stele sql --csv run.journal 'SELECT sqrt(hp + 3) AS root FROM Health') == *5* ]] || fail "SQL does not work"
