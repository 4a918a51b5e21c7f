# Makes the target stele_httplib, for the tool's server. cpp-httplib is one header as its makers
# release it. Debian moves the definitions into a library, whose flags only pkg-config knows.
stele_find_header(HTTPLIB httplib.h libcpp-httplib-dev cpp-httplib cpp-httplib)
add_library(stele_httplib INTERFACE IMPORTED)
target_include_directories(stele_httplib SYSTEM INTERFACE ${STELE_HTTPLIB_INCLUDE})
target_link_libraries(stele_httplib INTERFACE ${CMAKE_THREAD_LIBS_INIT} $<$<BOOL:${WIN32}>:ws2_32>)

file(STRINGS ${STELE_HTTPLIB_INCLUDE}/httplib.h whole_header REGEX "^inline Server::Server")
if(whole_header)
  return()
endif()

find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND)
  pkg_check_modules(stele_compiled_httplib QUIET IMPORTED_TARGET cpp-httplib)
endif()
if(stele_compiled_httplib_FOUND)
  target_link_libraries(stele_httplib INTERFACE PkgConfig::stele_compiled_httplib)
  include(CheckCXXSourceCompiles)
  set(CMAKE_REQUIRED_LIBRARIES stele_httplib)
  check_cxx_source_compiles("#include <httplib.h>
    int main() { httplib::Response().set_redirect(std::string()); }" STELE_HTTPLIB_LINKS)
endif()
if(NOT STELE_HTTPLIB_LINKS)
  unset(STELE_HTTPLIB_LINKS CACHE)
  message(FATAL_ERROR
    "The tool cannot link the compiled cpp-httplib of ${STELE_HTTPLIB_INCLUDE}. That needs pkg-config "
    "(pkgconf on Debian), and the C++ library that it was compiled with, which on Debian is libstdc++. "
    "Or set STELE_HTTPLIB_INCLUDE to a folder with the single header, as conda-forge and vcpkg have it.")
endif()
