# How stele's own targets are compiled. None of this reaches a project that links them.
function(stele_own_flags target)
  if(MSVC)
    target_compile_options(${target} PRIVATE /W4 $<$<BOOL:${STELE_WERROR}>:/WX>)
    return()
  endif()
  # Fused multiply-add would make the examples' hashes depend on the processor.
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wno-psabi -ffp-contract=off
    $<$<BOOL:${STELE_WERROR}>:-Werror>)
  if(STELE_SANITIZE)
    target_compile_options(${target} PRIVATE
      -fsanitize=${STELE_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    target_compile_definitions(${target} PRIVATE _GLIBCXX_ASSERTIONS)
    target_link_options(${target} PRIVATE -fsanitize=${STELE_SANITIZE})
  endif()
endfunction()

# Most of a source file's compile time goes into the headers that its neighbours include too.
function(stele_compile_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${STELE_UNITY} UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()
