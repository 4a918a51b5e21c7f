# The benchmark. Nothing here is installed.
find_library(STELE_XXHASH_LIBRARY xxhash)
stele_require(STELE_XXHASH_LIBRARY libxxhash-dev xxhash xxhash)
if(NOT STELE_ENTT_INCLUDE)
  message(FATAL_ERROR "The benchmark needs EnTT 3.16: run `tools/dev bench`, or set STELE_ENTT_INCLUDE.")
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(stele_bench ${sources} ${PROJECT_SOURCE_DIR}/examples/hunt/game.cpp)
target_include_directories(stele_bench PRIVATE ${PROJECT_SOURCE_DIR}/examples)
add_dependencies(stele_bench stele_cli hunt)
stele_own_flags(stele_bench)
stele_compile_by_folder(stele_bench ${sources})
# In a unit this big, g++ would stop inlining before it reached the loops of either side.
target_compile_options(stele_bench PRIVATE $<$<CXX_COMPILER_ID:GNU>:--param=inline-unit-growth=400>)
target_include_directories(stele_bench SYSTEM PRIVATE
  ${STELE_ENTT_INCLUDE} ${STELE_XXHASH_INCLUDE} ${STELE_ZSTD_INCLUDE})
target_link_libraries(stele_bench PRIVATE stele::stele stele::linked_libraries ${STELE_XXHASH_LIBRARY})
target_compile_definitions(stele_bench PRIVATE
  BENCH_COMPILER="${CMAKE_CXX_COMPILER}" BENCH_SOURCE="${PROJECT_SOURCE_DIR}"
  BENCH_ENTT="${STELE_ENTT_INCLUDE}" BENCH_TOOL="$<TARGET_FILE:stele_cli>"
  BENCH_HUNT="$<TARGET_FILE:hunt>")
