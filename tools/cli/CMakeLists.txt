stele_find_header(CLI11 CLI/CLI.hpp libcli11-dev cli11 cli11)
stele_find_header(FMT fmt/format.h libfmt-dev fmt fmt)
include(${PROJECT_SOURCE_DIR}/cmake/Httplib.cmake)

file(GLOB sources CONFIGURE_DEPENDS *.cpp native/*.cpp)
add_executable(stele_cli ${sources})
stele_compile_by_folder(stele_cli ${sources})
stele_utf8_program(stele_cli)
# CLI11 and cpp-httplib are slow to optimise fully. At -O0, their copies of inline functions would slow the rest.
set_source_files_properties(grammar.cpp serve_http.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS $<$<AND:$<CONFIG:Release>,$<NOT:$<CXX_COMPILER_ID:MSVC>>>:-O1>)
# On Windows a shared library has the name stele.pdb.
set_target_properties(stele_cli PROPERTIES OUTPUT_NAME stele PDB_NAME stele_tool)
stele_own_flags(stele_cli)
target_compile_definitions(stele_cli PRIVATE FMT_HEADER_ONLY)
target_include_directories(stele_cli SYSTEM PRIVATE ${STELE_CLI11_INCLUDE} ${STELE_FMT_INCLUDE})
target_link_libraries(stele_cli PRIVATE stele::stele stele_httplib $<$<BOOL:${WIN32}>:bcrypt>)
