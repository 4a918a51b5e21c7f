set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)

# Generated code pins the version of FlatBuffers, so it is made here and never installed.
add_custom_command(OUTPUT ${generated}/header_generated.h
  COMMAND ${STELE_FLATC} --cpp -o ${generated} ${PROJECT_SOURCE_DIR}/schema/header.fbs
  DEPENDS ${PROJECT_SOURCE_DIR}/schema/header.fbs ${STELE_FLATC} VERBATIM)
add_custom_target(stele_generated DEPENDS ${generated}/header_generated.h)

file(GLOB migration_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/migrations/*.sql)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${migration_files})
set(migrations "")
foreach(path IN LISTS migration_files)
  file(READ ${path} sql)
  string(APPEND migrations "R\"sql(${sql})sql\",\n")
endforeach()
configure_file(${PROJECT_SOURCE_DIR}/cmake/migrations.cpp.in ${generated}/migrations.cpp @ONLY)

include(${PROJECT_SOURCE_DIR}/cmake/Viewer.cmake)
stele_embed_viewer(${PROJECT_SOURCE_DIR}/viewer ${generated}/viewer.cpp)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} src/*.cpp)
if(NOT STELE_SQLITE)
  list(FILTER sources EXCLUDE REGEX "/(journal|sql)/")
endif()
add_library(stele ${sources} ${generated}/viewer.cpp)
add_dependencies(stele stele_generated)
add_library(stele::stele ALIAS stele)
stele_own_flags(stele)
stele_compile_by_folder(stele ${sources})
if(STELE_SQLITE)
  target_sources(stele PRIVATE ${generated}/migrations.cpp)
  target_include_directories(stele SYSTEM PRIVATE ${STELE_SQLITE_INCLUDE})
else()
  target_compile_definitions(stele PUBLIC STELE_NO_SQLITE)
endif()
if(STELE_FETCH)
  target_sources(stele PRIVATE $<TARGET_OBJECTS:stele_fetched>)
endif()
if(TARGET stele_flatc)
  add_dependencies(stele_generated stele_flatc)
endif()

# Inline code calls into `detail`, so each minor version has a binary interface of its own.
set_target_properties(stele PROPERTIES POSITION_INDEPENDENT_CODE ON
  VERSION ${PROJECT_VERSION} SOVERSION ${minor_version})
if(BUILD_SHARED_LIBS)
  set_target_properties(stele PROPERTIES
    CXX_VISIBILITY_PRESET default VISIBILITY_INLINES_HIDDEN ON WINDOWS_EXPORT_ALL_SYMBOLS ON)
  # Or else a mark in a dependency's code would turn the exporting of everything off.
  target_link_options(stele PRIVATE $<$<BOOL:${MINGW}>:LINKER:--export-all-symbols>)
endif()
target_compile_features(stele PUBLIC cxx_std_20)
# The macros need __VA_OPT__.
target_compile_options(stele PUBLIC $<$<COMPILE_LANG_AND_ID:CXX,MSVC>:/Zc:preprocessor>)
target_compile_options(stele PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-semantic-interposition>)
if(STELE_SANITIZE MATCHES undefined AND CMAKE_CXX_COMPILER_ID MATCHES Clang)
  # RapidJSON 1.1.0 adds to a null pointer to learn that its stack has no room yet.
  set_source_files_properties(src/format/json/tree.cpp PROPERTIES
    COMPILE_OPTIONS -fno-sanitize=pointer-overflow)
endif()
# On Windows, this lets the same code link with a static utf8proc and with a DLL.
target_compile_definitions(stele PRIVATE UTF8PROC_STATIC)
target_include_directories(stele PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> PRIVATE src)
target_include_directories(stele SYSTEM PRIVATE
  ${generated} ${STELE_FLATBUFFERS_INCLUDE} ${STELE_XXHASH_INCLUDE} ${STELE_RAPIDJSON_INCLUDE}
  ${STELE_FAST_FLOAT_INCLUDE} ${STELE_WEBSOCKETPP_INCLUDE} ${STELE_ZSTD_INCLUDE}
  ${STELE_ZLIB_INCLUDE} ${STELE_UTF8PROC_INCLUDE})
target_link_libraries(stele PRIVATE stele::linked_libraries)
