# Finds what the library is built from. Packagers disagree on these libraries' CMake files and
# target names, so they are found by their headers.

# Stops unless `variable` was found. The rest are the package's names on Debian, conda-forge and vcpkg.
function(stele_require variable debian conda vcpkg)
  if(NOT ${variable})
    message(FATAL_ERROR
      "stele needs a package that was not found: ${debian} on Debian, ${conda} on conda-forge, ${vcpkg} in vcpkg. "
      "If it is in an unusual place, set CMAKE_PREFIX_PATH or ${variable}. "
      "With STELE_FETCH=ON, CMake downloads what the library and the tool need.")
  endif()
endfunction()

# Sets STELE_<name>_INCLUDE to the folder that has `header`.
macro(stele_find_header name header)
  if(STELE_FETCH AND DEFINED stele_${name}_pin)
    stele_fetch(${name})
  else()
    find_path(STELE_${name}_INCLUDE ${header})
    stele_require(STELE_${name}_INCLUDE ${ARGN})
  endif()
endmacro()

if(STELE_FETCH)
  include(${CMAKE_CURRENT_LIST_DIR}/Fetch.cmake)
endif()

stele_find_header(FLATBUFFERS flatbuffers/flatbuffers.h libflatbuffers-dev flatbuffers flatbuffers)
stele_find_header(XXHASH xxhash.h libxxhash-dev xxhash xxhash)
stele_find_header(RAPIDJSON rapidjson/reader.h rapidjson-dev rapidjson rapidjson)
stele_find_header(FAST_FLOAT fast_float/fast_float.h libfast-float-dev fast_float fast-float)
stele_find_header(WEBSOCKETPP websocketpp/base64/base64.hpp libwebsocketpp-dev websocketpp websocketpp)
stele_find_header(ZSTD zstd.h libzstd-dev zstd zstd)
stele_find_header(ZLIB zlib.h zlib1g-dev zlib zlib)
stele_find_header(UTF8PROC utf8proc.h libutf8proc-dev libutf8proc utf8proc)
if(STELE_SQLITE)
  stele_find_header(SQLITE sqlite3.h libsqlite3-dev libsqlite sqlite3)
endif()

# What has to be linked besides the library itself.
set(stele_linked "")
if(STELE_FETCH)
  stele_build_fetched()
else()
  # Not cached under its own name, where STELE_FETCH would later take it for the user's choice.
  if(NOT STELE_FLATC)
    find_program(STELE_SYSTEM_FLATC flatc)
    set(STELE_FLATC ${STELE_SYSTEM_FLATC})
  endif()
  stele_require(STELE_FLATC flatbuffers-compiler flatbuffers flatbuffers)
  list(APPEND stele_linked ZSTD ZLIB UTF8PROC)
  if(STELE_SQLITE)
    list(APPEND stele_linked SQLITE)
  endif()
endif()
include(${CMAKE_CURRENT_LIST_DIR}/LinkedLibraries.cmake)
if(stele_missing)
  message(FATAL_ERROR "${stele_missing}")
endif()
