find_package(CLI11 CONFIG QUIET)
stele_require(CLI11_DIR libcli11-dev)
find_package(fmt CONFIG QUIET)
stele_require(fmt_DIR libfmt-dev)

set(commands console.cpp inputs.cpp limits.cpp report.cpp terminal.cpp
  record_commands.cpp replay_commands.cpp world_commands.cpp)
add_executable(stele_cli main.cpp ${commands})
stele_compile_by_folder(stele_cli ${commands})
set_target_properties(stele_cli PROPERTIES OUTPUT_NAME stele)
stele_own_flags(stele_cli)
target_compile_definitions(stele_cli PRIVATE STELE_VERSION="${PROJECT_VERSION}")
target_link_libraries(stele_cli PRIVATE stele::stele CLI11::CLI11 fmt::fmt)
