sources = [
  custom_target(input: '../schema/header.fbs', output: 'header_generated.h',
                command: [flatc, '--cpp', '-o', '@OUTDIR@', '@INPUT@']),
]
foreach job : with_sqlite ? ['viewer', 'migrations'] : ['viewer']
  sources += custom_target(output: job + '.cpp', command: generate + [job, '@OUTPUT@'], build_always_stale: true)
endforeach
foreach folder : run_command(generate, 'folders', 'lib/src', check: true).stdout().split()
  if with_sqlite or not (folder.endswith('/journal') or folder.endswith('/sql'))
    sources += custom_target(output: folder.underscorify() + '.cpp',
                             command: generate + ['unit', '@OUTPUT@', folder], build_always_stale: true)
  endif
endforeach

assert(not msvc or get_option('default_library') == 'static', 'With MSVC, only CMake builds a shared stele.')
stele_library = library('stele', sources,
  include_directories: ['include', 'src'],
  cpp_args: own_flags + public_flags + (cpp.get_id() == 'gcc' ? ['-fno-semantic-interposition'] : []),
  dependencies: headers + linked,
  override_options: own_options,
  gnu_symbol_visibility: get_option('default_library') == 'static' ? '' : 'default',
  pic: true,
  version: meson.project_version(),
  soversion: '@0@.@1@'.format(meson.project_version().split('.')[0], meson.project_version().split('.')[1]),
  install: own)

stele_dep = declare_dependency(link_with: stele_library, include_directories: 'include',
                               compile_args: public_flags, dependencies: dependency('threads'))
meson.override_dependency('stele', stele_dep)
