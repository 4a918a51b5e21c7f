# Finds what the library is built from. Packagers disagree on these libraries' CMake files and
# target names, so they are found by their headers.
function(stele_require variable package)
  if(NOT ${variable})
    message(FATAL_ERROR
      "stele needs the package ${package} (its name on Debian); `tools/dev build` installs it there. "
      "If it is in an unusual place, set CMAKE_PREFIX_PATH or ${variable}.")
  endif()
endfunction()

find_program(STELE_FLATC flatc)
stele_require(STELE_FLATC flatbuffers-compiler)
find_path(STELE_FLATBUFFERS_INCLUDE flatbuffers/flatbuffers.h)
stele_require(STELE_FLATBUFFERS_INCLUDE libflatbuffers-dev)
find_path(STELE_XXHASH_INCLUDE xxhash.h)
stele_require(STELE_XXHASH_INCLUDE libxxhash-dev)
find_path(STELE_RAPIDJSON_INCLUDE rapidjson/reader.h)
stele_require(STELE_RAPIDJSON_INCLUDE rapidjson-dev)
find_path(STELE_ZSTD_INCLUDE zstd.h)
stele_require(STELE_ZSTD_INCLUDE libzstd-dev)
find_path(STELE_SQLITE_INCLUDE sqlite3.h)
stele_require(STELE_SQLITE_INCLUDE libsqlite3-dev)

include(${CMAKE_CURRENT_LIST_DIR}/LinkedLibraries.cmake)
stele_require(STELE_ZSTD_LIBRARY libzstd-dev)
stele_require(STELE_SQLITE_LIBRARY libsqlite3-dev)
