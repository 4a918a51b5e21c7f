find_package(CLI11 CONFIG QUIET)
stele_require(CLI11_DIR libcli11-dev)
find_package(fmt CONFIG QUIET)
stele_require(fmt_DIR libfmt-dev)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(stele_cli ${sources})
stele_compile_by_folder(stele_cli ${sources})
# CLI11 is slow to optimise fully. At -O0, its copies of inline functions would slow the rest.
set_source_files_properties(grammar.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS $<$<AND:$<CONFIG:Release>,$<NOT:$<CXX_COMPILER_ID:MSVC>>>:-O1>)
set_target_properties(stele_cli PROPERTIES OUTPUT_NAME stele)
stele_own_flags(stele_cli)
target_compile_definitions(stele_cli PRIVATE STELE_VERSION="${PROJECT_VERSION}")
target_link_libraries(stele_cli PRIVATE stele::stele CLI11::CLI11 fmt::fmt)
