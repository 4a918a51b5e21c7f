# What a program that uses stele has to link. The build and the installed package both read this.
# It finds those that stele_linked lists, and says in stele_missing what it could not.
set(stele_missing "")
find_package(Threads REQUIRED)
set(stele_libraries ${CMAKE_THREAD_LIBS_INIT})
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  list(APPEND stele_libraries ${CMAKE_DL_LIBS})
endif()

set(stele_ZSTD_names zstd libzstd zstd_static)
set(stele_ZSTD_package "libzstd-dev on Debian, zstd on conda-forge and in vcpkg")
set(stele_SQLITE_names sqlite3)
set(stele_SQLITE_package "libsqlite3-dev on Debian, libsqlite on conda-forge, sqlite3 in vcpkg")
foreach(stele_name IN LISTS stele_linked)
  find_library(STELE_${stele_name}_LIBRARY NAMES ${stele_${stele_name}_names})
  set(stele_library ${STELE_${stele_name}_LIBRARY})
  # With several configurations, vcpkg offers its debug build first.
  string(REPLACE /debug/lib/ /lib/ stele_release "${stele_library}")
  if(NOT stele_release STREQUAL stele_library AND EXISTS "${stele_release}")
    set(stele_library "$<IF:$<CONFIG:Debug>,${stele_library},${stele_release}>")
  endif()
  list(PREPEND stele_libraries "${stele_library}")
  if(NOT STELE_${stele_name}_LIBRARY)
    string(APPEND stele_missing "stele needs a library that was not found: ${stele_${stele_name}_package}. "
      "If it is in an unusual place, set CMAKE_PREFIX_PATH or STELE_${stele_name}_LIBRARY. ")
  endif()
endforeach()

if(NOT stele_missing AND NOT TARGET stele::linked_libraries)
  add_library(stele::linked_libraries INTERFACE IMPORTED GLOBAL)
  target_link_libraries(stele::linked_libraries INTERFACE ${stele_libraries})
endif()
