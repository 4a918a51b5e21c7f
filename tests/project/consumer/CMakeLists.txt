# A game's project. FROM_GIT or FROM_FOLDER chooses where stele comes from; by default it is installed.
cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES CXX)

set(CMAKE_CXX_VISIBILITY_PRESET hidden)
add_compile_options(-fno-exceptions -fno-rtti -ffast-math -Wall -Wextra -Wpedantic -Werror)

if(FROM_GIT)
  include(FetchContent)
  FetchContent_Declare(stele GIT_REPOSITORY ${FROM_GIT} GIT_TAG main)
  FetchContent_MakeAvailable(stele)
elseif(FROM_FOLDER)
  add_subdirectory(${FROM_FOLDER} stele)
else()
  find_package(stele 1.0 CONFIG REQUIRED)
endif()

add_library(plugin SHARED plugin.cpp)
target_link_libraries(plugin PUBLIC stele::stele)
add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE plugin stele::stele)
