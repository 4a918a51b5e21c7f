find_package(Catch2 CONFIG QUIET)
stele_require(Catch2_DIR catch2)

set(layers types snapshot world diff codec store journal tool)
list(TRANSFORM layers APPEND /*.cpp OUTPUT_VARIABLE patterns)
file(GLOB sources CONFIGURE_DEPENDS support/*.cpp ${patterns})
add_executable(stele_tests main.cpp ${sources})
stele_own_flags(stele_tests)
stele_compile_by_folder(stele_tests ${sources})
# The tests' time goes into the library, so optimising them would only slow the build.
target_compile_options(stele_tests PRIVATE $<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-O0>)
target_compile_definitions(stele_tests PRIVATE STELE_PROGRAMS="$<TARGET_FILE_DIR:stele_cli>")
target_include_directories(stele_tests PRIVATE .)
target_include_directories(stele_tests SYSTEM PRIVATE ${STELE_XXHASH_INCLUDE} ${STELE_SQLITE_INCLUDE})
target_link_libraries(stele_tests PRIVATE stele::stele stele::linked_libraries
  $<IF:$<VERSION_LESS:${Catch2_VERSION},3>,Catch2::Catch2,Catch2::Catch2WithMain>)
add_dependencies(stele_tests stele_cli hunt quickstart)

include(Catch)
catch_discover_tests(stele_tests)

# Checks of the project as a whole. A sanitizer adds nothing to them.
if(NOT STELE_SANITIZE)
  foreach(check compile_errors docs installed_package json_schemas layers real_worlds)
    add_test(NAME project/${check} COMMAND ${CMAKE_COMMAND} -E env
      SOURCE=${PROJECT_SOURCE_DIR} BUILD=${PROJECT_BINARY_DIR} CXX=${CMAKE_CXX_COMPILER}
      "LIBRARIES=$<TARGET_LINKER_FILE:stele> ${STELE_ZSTD_LIBRARY} ${STELE_SQLITE_LIBRARY}"
      bash ${CMAKE_CURRENT_SOURCE_DIR}/project/${check}.sh)
    set_tests_properties(project/${check} PROPERTIES SKIP_REGULAR_EXPRESSION "^skipped: ")
  endforeach()
endif()
