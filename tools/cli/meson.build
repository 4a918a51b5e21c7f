# Debian's is a compiled library. Elsewhere it is one header, which pkg-config may not know.
httplib = dependency('cpp-httplib', required: false, allow_fallback: true, method: 'pkg-config', include_type: 'system')
assert(httplib.found() or cpp.has_header('httplib.h'),
       'stele needs a package that was not found: cpp-httplib, or libcpp-httplib-dev on Debian.')
system = windows ? [cpp.find_library('ws2_32'), cpp.find_library('bcrypt')] : []

sources = files('grammar.cpp', 'serve_http.cpp')
foreach folder : ['tools/cli', 'tools/cli/native']
  sources += custom_target(output: folder.underscorify() + '.cpp',
                           command: generate + ['unit', '@OUTPUT@', folder], build_always_stale: true)
endforeach
if windows
  sources += import('windows').compile_resources('native/utf8.rc', include_directories: include_directories('native'))
endif

# g++ 12 sees an overflow in fmt 9's parser, in a loop whose length has just been checked.
fmt_flags = ['-DFMT_HEADER_ONLY'] + (cpp.get_id() == 'gcc' ? ['-Wno-stringop-overflow'] : [])

stele_tool = executable('stele', sources,
  cpp_args: own_flags + fmt_flags,
  dependencies: headers + system + [stele_dep, httplib],
  override_options: own_options,
  install_rpath: get_option('default_library') == 'static' ? '' : get_option('prefix') / get_option('libdir'),
  install: own)
meson.override_find_program('stele', stele_tool)

if own
  share = get_option('datadir')
  install_data('completion/stele.bash', rename: 'stele', install_dir: share / 'bash-completion/completions')
  install_data('completion/_stele', install_dir: share / 'zsh/vendor-completions')
  install_data('completion/stele.fish', install_dir: share / 'fish/vendor_completions.d')
endif
