# What tests/support and tests/fuzz need to compile.
function(stele_test_paths name)
  target_compile_definitions(${name} PRIVATE
    STELE_PROGRAMS="$<TARGET_FILE_DIR:${name}>" STELE_TESTS="${CMAKE_CURRENT_SOURCE_DIR}")
  target_include_directories(${name} PRIVATE .)
  target_include_directories(${name} SYSTEM PRIVATE
    ${STELE_XXHASH_INCLUDE} ${STELE_SQLITE_INCLUDE} ${STELE_ZSTD_INCLUDE} ${STELE_GLM_INCLUDE})
endfunction()

if(STELE_SANITIZE MATCHES fuzzer)
  file(GLOB sources CONFIGURE_DEPENDS fuzz/*.cpp fuzz/program/*.cpp)
  list(FILTER sources EXCLUDE REGEX "_test\\.cpp$")
  list(APPEND sources support/folder.cpp support/game.cpp support/random_play.cpp)
  add_executable(stele_fuzz ${sources})
  stele_own_flags(stele_fuzz)
  stele_compile_by_folder(stele_fuzz ${sources})
  stele_test_paths(stele_fuzz)
  # Only the library's branches should guide the fuzzer.
  target_compile_options(stele_fuzz PRIVATE -fno-sanitize=fuzzer-no-link)
  target_link_options(stele_fuzz PRIVATE -fsanitize=fuzzer)
  target_link_libraries(stele_fuzz PRIVATE stele::stele stele::linked_libraries)
  return()
endif()

# Catch2 2 is one header, which is all that a cross-compiler needs.
add_library(stele_catch OBJECT main.cpp)
stele_own_flags(stele_catch)
target_compile_features(stele_catch PUBLIC cxx_std_20)
# It needs the sanitizer too: the linker can take its copy of an inline function for the whole program.
target_compile_options(stele_catch PRIVATE $<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-O0>)
if(CMAKE_CROSSCOMPILING)
  stele_find_header(CATCH catch2/catch.hpp catch2 catch2=2 catch2)
  target_include_directories(stele_catch SYSTEM PUBLIC ${STELE_CATCH_INCLUDE})
else()
  find_package(Catch2 CONFIG QUIET)
  stele_require(Catch2_DIR catch2 catch2 catch2)
  include(Catch)
  target_link_libraries(stele_catch PUBLIC
    $<IF:$<VERSION_LESS:${Catch2_VERSION},3>,Catch2::Catch2,Catch2::Catch2WithMain>)
endif()

# A unit costs the compiler and clang-tidy half a minute however small it is, so small folders share.
function(stele_share_unit group)
  list(TRANSFORM ARGN APPEND /*.cpp OUTPUT_VARIABLE patterns)
  file(GLOB sources ${patterns})
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${group})
endfunction()

# A program of the tests in these folders.
function(stele_test_program name)
  list(TRANSFORM ARGN APPEND /*.cpp OUTPUT_VARIABLE patterns)
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  add_executable(${name} ${sources})
  stele_own_flags(${name})
  stele_compile_by_folder(${name} ${sources})
  if(MINGW)
    # An object file has 10 MB for the names of its sections, which EnTT and the standard containers soon fill.
    list(FILTER sources INCLUDE REGEX "/tests/(entt|types)/")
    set_source_files_properties(${sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  else()
    stele_share_unit(values codec diff merge snapshot types world)
  endif()
  stele_share_unit(bridges bridge entt)
  stele_share_unit(files formats fuzz platform store support threads tool)
  # The tests' time goes into the library, so optimising them would only slow the build.
  target_compile_options(${name} PRIVATE $<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-O0>)
  stele_test_paths(${name})
  if(STELE_SANITIZE)
    target_compile_definitions(${name} PRIVATE STELE_SANITIZED)
  endif()
  target_link_libraries(${name} PRIVATE stele::stele stele::linked_libraries stele_catch)
  if(CMAKE_CROSSCOMPILING)
    add_test(NAME ${name} COMMAND ${name})
    set_tests_properties(${name} PROPERTIES TIMEOUT 1200)
  else()
    catch_discover_tests(${name} PROPERTIES TIMEOUT 600 SKIP_REGULAR_EXPRESSION "skipped: ")
  endif()
endfunction()

if(STELE_SANITIZE STREQUAL thread)
  stele_test_program(stele_tests support threads)
  return()
endif()

set(folders support types snapshot evolve world rules threads diff codec merge formats platform)
# These start processes, through a POSIX shell or `fork`.
if(UNIX AND NOT CMAKE_CROSSCOMPILING)
  list(APPEND folders store journal tool fuzz)
endif()
list(APPEND folders bridge)
if(STELE_ENTT_INCLUDE)
  list(APPEND folders entt)
else()
  add_test(NAME entt COMMAND ${CMAKE_COMMAND} -E echo "skipped: EnTT 3.16 was not found; set STELE_ENTT_INCLUDE")
  set_tests_properties(entt PROPERTIES SKIP_REGULAR_EXPRESSION "^skipped: ")
endif()
stele_test_program(stele_tests ${folders})
target_sources(stele_tests PRIVATE ${PROJECT_SOURCE_DIR}/examples/hunt/game.cpp)
target_include_directories(stele_tests PRIVATE ${PROJECT_SOURCE_DIR}/examples)
add_dependencies(stele_tests stele_cli hunt rpg quickstart assets)
if(STELE_ENTT_INCLUDE)
  target_include_directories(stele_tests SYSTEM PRIVATE ${STELE_ENTT_INCLUDE})
  add_dependencies(stele_tests bees)
endif()

# The model test does much work of its own, so it is optimised as the library is.
file(GLOB model_sources CONFIGURE_DEPENDS model/*.cpp)
add_library(stele_model STATIC ${model_sources})
stele_own_flags(stele_model)
stele_compile_by_folder(stele_model ${model_sources})
target_include_directories(stele_model PUBLIC .)
target_link_libraries(stele_model PUBLIC stele::stele)
target_link_libraries(stele_tests PRIVATE stele_model)

if(NOT tool IN_LIST folders)
  return()
endif()

add_executable(stele_soak soak/main.cpp support/folder.cpp)
stele_own_flags(stele_soak)
target_compile_definitions(stele_soak PRIVATE STELE_PROGRAMS="$<TARGET_FILE_DIR:stele_soak>")
target_link_libraries(stele_soak PRIVATE stele_model)

file(GLOB history_sources CONFIGURE_DEPENDS histories/*.cpp)
add_executable(stele_histories ${history_sources} support/folder.cpp)
stele_own_flags(stele_histories)
stele_compile_by_folder(stele_histories ${history_sources})
stele_test_paths(stele_histories)
target_compile_options(stele_histories PRIVATE -O0)
target_link_libraries(stele_histories PRIVATE stele::stele)
add_dependencies(stele_histories stele_cli)
# Twelve seeds in a row have each form of file, way of editing and version to start from.
add_test(NAME histories COMMAND stele_histories 12)
set_tests_properties(histories PROPERTIES COST 30 TIMEOUT 600)

# Only clang can link it, but every build checks that it compiles.
file(GLOB fuzz_sources CONFIGURE_DEPENDS fuzz/program/*.cpp)
add_library(stele_fuzz_program OBJECT ${fuzz_sources})
stele_own_flags(stele_fuzz_program)
stele_compile_by_folder(stele_fuzz_program ${fuzz_sources})
target_include_directories(stele_fuzz_program PRIVATE .)
target_link_libraries(stele_fuzz_program PRIVATE stele::stele)

# Checks of the project as a whole. A sanitizer adds nothing to them.
if(NOT STELE_SANITIZE)
  set(libraries "${STELE_ZSTD_LIBRARY} ${STELE_ZLIB_LIBRARY} ${STELE_UTF8PROC_LIBRARY} ${STELE_SQLITE_LIBRARY}")
  foreach(check compile_errors docs commands dependencies getting_started glm_options hot_reload installed_package
      json_schemas layers level_history links many_recordings real_worlds viewer_policy)
    add_test(NAME project/${check} COMMAND ${CMAKE_COMMAND} -E env
      SOURCE=${PROJECT_SOURCE_DIR} BUILD=${PROJECT_BINARY_DIR} CXX=${CMAKE_CXX_COMPILER}
      "CXXFLAGS=${CMAKE_CXX_FLAGS}" "LDFLAGS=${CMAKE_EXE_LINKER_FLAGS}" "CMAKE_PREFIX_PATH=${CMAKE_PREFIX_PATH}"
      GLM_INCLUDE=${STELE_GLM_INCLUDE} ENTT_INCLUDE=${STELE_ENTT_INCLUDE}
      "LIBRARIES=$<TARGET_LINKER_FILE:stele> ${libraries} -Wl,-rpath,$<TARGET_FILE_DIR:stele>"
      bash ${CMAKE_CURRENT_SOURCE_DIR}/project/${check}.sh)
    set_tests_properties(project/${check} PROPERTIES SKIP_REGULAR_EXPRESSION "^skipped: " COST 30 TIMEOUT 600)
  endforeach()

  # The first python3 on the path may be one that lacks the system's packages.
  find_program(STELE_PYTHON python3 HINTS /usr/bin DOC "A Python that has the modules of tools/dev")
  # Each file of viewer/ that runs as a program is a test.
  file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} viewer/*.py)
  set(checks formats/reader/check)
  foreach(script IN LISTS scripts)
    file(STRINGS ${script} runs REGEX "^if __name__ ==")
    if(runs)
      cmake_path(REMOVE_EXTENSION script)
      list(APPEND checks ${script})
    endif()
  endforeach()
  foreach(check IN LISTS checks)
    add_test(NAME ${check} COMMAND ${CMAKE_COMMAND} -E env
      SOURCE=${PROJECT_SOURCE_DIR} BUILD=${PROJECT_BINARY_DIR}
      ${STELE_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/${check}.py)
    set_tests_properties(${check} PROPERTIES SKIP_REGULAR_EXPRESSION "^skipped: " COST 30 TIMEOUT 600)
    if(check MATCHES ^viewer/ AND NOT check STREQUAL viewer/server)
      set_tests_properties(${check} PROPERTIES LABELS browser)
    endif()
  endforeach()
endif()
