# A game's project. route.cmake is one of the ways to get stele that docs/building.md shows.
cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES CXX)

set(CMAKE_CXX_VISIBILITY_PRESET hidden)
add_compile_options(-fno-exceptions -fno-rtti -ffast-math -Wall -Wextra -Wpedantic -Werror)

include(route.cmake)

add_library(plugin SHARED plugin.cpp)
target_link_libraries(plugin PUBLIC stele::stele)
add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE plugin stele::stele)
