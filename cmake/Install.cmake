# All of it can be moved after it is installed.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/stele)

install(TARGETS stele EXPORT steleTargets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY lib/include/stele TYPE INCLUDE)
install(DIRECTORY schema/ DESTINATION ${CMAKE_INSTALL_DATADIR}/stele)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/stele)

get_target_property(library_type stele TYPE)
if(library_type STREQUAL SHARED_LIBRARY)
  set(stele_linked "")
endif()

if(TARGET stele_cli)
  if(library_type STREQUAL SHARED_LIBRARY)
    file(RELATIVE_PATH to_library ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
    set_property(TARGET stele_cli APPEND PROPERTY INSTALL_RPATH
      $<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>/${to_library})
  endif()
  install(TARGETS stele_cli)
  install(FILES tools/cli/completion/stele.bash RENAME stele
    DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
  install(FILES tools/cli/completion/_stele DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions)
  install(FILES tools/cli/completion/stele.fish DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
endif()

install(EXPORT steleTargets NAMESPACE stele:: DESTINATION ${package_folder})
configure_file(cmake/steleConfig.cmake.in steleConfig.cmake @ONLY)
write_basic_package_version_file(steleConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/LinkedLibraries.cmake
  ${PROJECT_BINARY_DIR}/steleConfig.cmake ${PROJECT_BINARY_DIR}/steleConfigVersion.cmake
  DESTINATION ${package_folder})

# A static library is installed alone, so what it needs is not left to `pkg-config --static`.
set(pc_prefix ${CMAKE_INSTALL_PREFIX})
cmake_path(RELATIVE_PATH pc_prefix BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig)
cmake_path(APPEND pc_includedir "\${prefix}" ${CMAKE_INSTALL_INCLUDEDIR})
cmake_path(APPEND pc_libdir "\${prefix}" ${CMAKE_INSTALL_LIBDIR})
list(JOIN stele_linked " " pc_requires)
string(REPLACE ZSTD libzstd pc_requires "${pc_requires}")
string(REPLACE ZLIB zlib pc_requires "${pc_requires}")
string(REPLACE UTF8PROC libutf8proc pc_requires "${pc_requires}")
string(REPLACE SQLITE sqlite3 pc_requires "${pc_requires}")
if(NOT STELE_SQLITE)
  set(pc_defines -DSTELE_NO_SQLITE)
endif()
if(NOT MSVC)
  set(pc_threads -pthread)
endif()
configure_file(cmake/stele.pc.in stele.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/stele.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
