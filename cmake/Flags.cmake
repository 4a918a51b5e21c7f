# How stele's own targets are compiled. None of this reaches a project that links them.
function(stele_own_flags target)
  if(WIN32)
    target_compile_definitions(${target} PRIVATE NOMINMAX _CRT_SECURE_NO_WARNINGS)
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:$<IF:$<BOOL:${MSVC}>,/bigobj,-Wa$<COMMA>-mbig-obj>>)
  endif()
  if(MSVC)
    target_compile_options(${target} PRIVATE /W4 /utf-8 /fp:precise $<IF:$<BOOL:${STELE_WERROR}>,/WX,/WX->)
    return()
  endif()
  # Fused multiply-add would make the examples' hashes depend on the processor.
  # A parent project's -ffast-math would lose NaNs and signs of zero, and its -Werror is for the
  # warnings that it chose.
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wno-psabi -fno-fast-math -ffp-contract=off
    $<IF:$<BOOL:${STELE_WERROR}>,-Werror,-Wno-error>)
  if(STELE_SANITIZE)
    target_compile_options(${target} PRIVATE
      -fsanitize=${STELE_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    target_compile_definitions(${target} PRIVATE _GLIBCXX_ASSERTIONS)
    target_link_options(${target} PRIVATE -fsanitize=${STELE_SANITIZE})
  endif()
endfunction()

# Most of a source file's compile time goes into the headers that its neighbours include too. So each
# folder is one unit, and a folder with a file one_unit.txt takes its subfolders in.
function(stele_compile_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${STELE_UNITY} UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder PARENT_PATH parent)
    if(EXISTS ${parent}/one_unit.txt)
      set(folder ${parent})
    endif()
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    string(MAKE_C_IDENTIFIER ${folder} group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# On Windows, makes a program's arguments and narrow file names UTF-8.
function(stele_utf8_program target)
  if(MSVC)
    target_sources(${target} PRIVATE ${PROJECT_SOURCE_DIR}/tools/cli/native/utf8.manifest)
  elseif(WIN32)
    target_sources(${target} PRIVATE ${PROJECT_SOURCE_DIR}/tools/cli/native/utf8.rc)
  endif()
endfunction()
