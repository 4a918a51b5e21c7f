cmake_minimum_required(VERSION 3.16)
project(consumer LANGUAGES CXX)

find_package(stele CONFIG REQUIRED)
add_executable(consumer main.cpp)
target_compile_options(consumer PRIVATE -fno-exceptions -fno-rtti -Wall -Wextra -Wpedantic -Werror)
target_link_libraries(consumer PRIVATE stele::stele)
