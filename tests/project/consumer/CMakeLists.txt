cmake_minimum_required(VERSION 3.16)
project(consumer LANGUAGES CXX)

find_package(stele CONFIG REQUIRED)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
add_compile_options(-fno-exceptions -fno-rtti -Wall -Wextra -Wpedantic -Werror)

add_library(plugin SHARED plugin.cpp)
target_link_libraries(plugin PUBLIC stele::stele)
add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE plugin stele::stele)
