# The dependencies from their makers' sources, for STELE_FETCH. zstd, zlib, utf8proc and SQLite become
# part of the library, so a program links nothing else. FETCHCONTENT_SOURCE_DIR_STELE_<NAME> takes a
# folder in place of a download.
include(FetchContent)
enable_language(C)

# Each has its address, its SHA-256, and the folder of its headers.
set(stele_FLATBUFFERS_pin https://github.com/google/flatbuffers/archive/v25.12.19.tar.gz
  f81c3162b1046fe8b84b9a0dbdd383e24fdbcf88583b9cb6028f90d04d90696a include)
set(stele_XXHASH_pin https://github.com/Cyan4973/xxHash/archive/v0.8.3.tar.gz
  aae608dfe8213dfd05d909a57718ef82f30722c392344583d3f39050c7f29a80 .)
set(stele_RAPIDJSON_pin https://github.com/Tencent/rapidjson/archive/24b5e7a8b27f42fa16b96fc70aade9106cf7102f.tar.gz
  2d2601a82d2d3b7e143a3c8d43ef616671391034bc46891a9816b79cf2d3e7a8 include)
set(stele_FAST_FLOAT_pin https://github.com/fastfloat/fast_float/archive/refs/tags/v8.2.10.tar.gz
  76f958dd97b1cf4d8862d1f0986a47d4bdfa8845252bae15ef0f40de3b95961f include)
set(stele_WEBSOCKETPP_pin https://github.com/zaphoyd/websocketpp/archive/0.8.2.tar.gz
  6ce889d85ecdc2d8fa07408d6787e7352510750daa66b5ad44aacb47bea76755 .)
set(stele_ZSTD_pin https://github.com/facebook/zstd/archive/v1.5.7.tar.gz
  37d7284556b20954e56e1ca85b80226768902e2edabd3b649e9e72c0c9012ee3 lib)
set(stele_ZLIB_pin https://github.com/madler/zlib/releases/download/v1.3.2/zlib-1.3.2.tar.gz
  bb329a0a2cd0274d05519d61c667c062e06990d72e125ee2dfa8de64f0119d16 .)
set(stele_UTF8PROC_pin https://github.com/JuliaStrings/utf8proc/archive/v2.11.3.tar.gz
  abfed50b6d4da51345713661370290f4f4747263ee73dc90356299dfc7990c78 .)
set(stele_SQLITE_pin https://www.sqlite.org/2026/sqlite-autoconf-3540100.tar.gz
  926ef8d3eab93fbf6e06011901273eec076b25594a4e1cdadd50c987f4f6d64e .)
set(stele_CLI11_pin https://github.com/CLIUtils/CLI11/archive/v2.7.2.tar.gz
  46eef3101da70852ec7af026e09d485ccee81813331c8c6052d39344443b83da include)
set(stele_FMT_pin https://github.com/fmtlib/fmt/archive/12.2.0.tar.gz
  8b852bb5aa6e7d8564f9e81394055395dd1d1936d38dfd3a17792a02bebd7af0 include)
set(stele_HTTPLIB_pin https://github.com/yhirose/cpp-httplib/archive/refs/tags/v0.43.2.tar.gz
  c2aba52598df7b2169a0510497fdd95c843421040b0997db82fefa22f9d50a5b .)

function(stele_fetch name)
  set(pin ${stele_${name}_pin})
  list(POP_FRONT pin address hash headers)
  string(TOLOWER stele_${name} content)
  # Naming a folder that is not there keeps their own builds, with their targets and options, out.
  FetchContent_Declare(${content} URL ${address} URL_HASH SHA256=${hash} SOURCE_SUBDIR not-built)
  FetchContent_MakeAvailable(${content})
  set(STELE_${name}_INCLUDE ${${content}_SOURCE_DIR}/${headers} PARENT_SCOPE)
endfunction()

# Makes the target stele_fetched, and flatc unless STELE_FLATC names one.
function(stele_build_fetched)
  list(TRANSFORM STELE_ZSTD_INCLUDE APPEND / OUTPUT_VARIABLE zstd)
  file(GLOB sources ${zstd}common/*.c ${zstd}compress/*.c ${zstd}decompress/*.c ${STELE_ZLIB_INCLUDE}/*.c)
  # zlib's functions for files need its own configuration, and stele has no use for them.
  list(FILTER sources EXCLUDE REGEX "/gz[a-z]+[.]c$")
  list(APPEND sources ${STELE_UTF8PROC_INCLUDE}/utf8proc.c)
  if(STELE_SQLITE)
    list(APPEND sources ${STELE_SQLITE_INCLUDE}/sqlite3.c)
  endif()
  add_library(stele_fetched OBJECT ${sources})
  set_target_properties(stele_fetched PROPERTIES POSITION_INDEPENDENT_CODE ON UNITY_BUILD OFF)
  target_compile_definitions(stele_fetched PRIVATE
    ZSTD_DISABLE_ASM UTF8PROC_STATIC SQLITE_ENABLE_MATH_FUNCTIONS SQLITE_OMIT_LOAD_EXTENSION)
  target_compile_options(stele_fetched PRIVATE "$<IF:$<BOOL:${MSVC}>,/w;/fp:precise,-w;-fno-fast-math>")

  if(STELE_FLATC)
    return()
  elseif(CMAKE_CROSSCOMPILING)
    message(FATAL_ERROR "To cross-compile with STELE_FETCH, set STELE_FLATC to a flatc for this "
      "machine, of the version in ${CMAKE_CURRENT_FUNCTION_LIST_FILE}.")
  endif()
  # As a project of its own, so that a game can have another FlatBuffers.
  include(ExternalProject)
  set(folder ${PROJECT_BINARY_DIR}/flatc)
  set(flatc ${folder}/flatc${CMAKE_EXECUTABLE_SUFFIX})
  ExternalProject_Add(stele_flatc SOURCE_DIR ${STELE_FLATBUFFERS_INCLUDE}/.. PREFIX ${folder}
    CMAKE_ARGS -DCMAKE_BUILD_TYPE=Debug -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}
      -DCMAKE_RUNTIME_OUTPUT_DIRECTORY_DEBUG=${folder} -DFLATBUFFERS_BUILD_TESTS=OFF
    BUILD_COMMAND ${CMAKE_COMMAND} --build . --config Debug --target flatc
    BUILD_BYPRODUCTS ${flatc} INSTALL_COMMAND "")
  set(STELE_FLATC ${flatc} PARENT_SCOPE)
endfunction()
