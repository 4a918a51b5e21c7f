include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/stele)

install(TARGETS stele EXPORT steleTargets)
install(DIRECTORY lib/include/stele TYPE INCLUDE)
install(DIRECTORY schema/ DESTINATION ${CMAKE_INSTALL_DATADIR}/stele)
if(TARGET stele_cli)
  install(TARGETS stele_cli)
endif()

install(EXPORT steleTargets NAMESPACE stele:: DESTINATION ${package_folder})
write_basic_package_version_file(${PROJECT_BINARY_DIR}/steleConfigVersion.cmake
  COMPATIBILITY AnyNewerVersion)
install(FILES
  cmake/steleConfig.cmake cmake/LinkedLibraries.cmake ${PROJECT_BINARY_DIR}/steleConfigVersion.cmake
  DESTINATION ${package_folder})
