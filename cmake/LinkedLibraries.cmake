# What a program that uses stele has to link. The build and the installed package both read this.
find_package(Threads REQUIRED)
find_library(STELE_ZSTD_LIBRARY NAMES zstd libzstd zstd_static)
find_library(STELE_SQLITE_LIBRARY NAMES sqlite3)

if(STELE_ZSTD_LIBRARY AND STELE_SQLITE_LIBRARY AND NOT TARGET stele::linked_libraries)
  add_library(stele::linked_libraries INTERFACE IMPORTED GLOBAL)
  target_link_libraries(stele::linked_libraries INTERFACE
    ${STELE_ZSTD_LIBRARY} ${STELE_SQLITE_LIBRARY} ${CMAKE_THREAD_LIBS_INIT} ${CMAKE_DL_LIBS})
endif()
