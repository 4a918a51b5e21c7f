# Writes the files of the viewer as C++. The library joins them into a page.
function(stele_embed_viewer folder output)
  file(GLOB names CONFIGURE_DEPENDS RELATIVE ${folder} ${folder}/*.css ${folder}/*.html ${folder}/*.js)
  string(REPEAT .. 24 line)
  set(files "")
  foreach(name IN LISTS names)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${folder}/${name})
    # As numbers, since MSVC takes no string literal above 16 KB.
    file(READ ${folder}/${name} hex HEX)
    string(REGEX REPLACE "(${line})" "\\1\n" hex "${hex}")
    string(REGEX REPLACE "([0-9a-f][0-9a-f])" "0x\\1," bytes "${hex}")
    string(APPEND files "{ static constexpr unsigned char bytes[] = {\n${bytes}};\n"
      "files[\"${name}\"].assign(std::begin(bytes), std::end(bytes)); }\n")
  endforeach()
  configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/viewer.cpp.in ${output} @ONLY)
endfunction()
