add_executable(quickstart quickstart.cpp)
add_executable(hunt hunt/main.cpp hunt/game.cpp)

foreach(example quickstart hunt)
  stele_own_flags(${example})
  target_link_libraries(${example} PRIVATE stele::stele)
endforeach()
