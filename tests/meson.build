# The tests in C++. The checks of project/ and viewer/, and the soak and the fuzzers, run from CMake.
catch = dependency('catch2-with-main', required: false, include_type: 'system')
assert(catch.found() or cpp.has_header('catch2/catch.hpp'), 'stele needs a package that was not found: catch2.')

# A unit costs half a minute however small it is, so small folders share.
units = [
  ['codec', 'diff', 'merge', 'snapshot', 'types', 'world'], ['formats', 'platform', 'support', 'threads'],
  ['bridge', 'evolve'], ['model'], ['rules'],
]
if not windows and not meson.is_cross_build()
  units += [['fuzz', 'store', 'tool'], ['journal']]
endif
sources = files('main.cpp', '../examples/hunt/game.cpp')
foreach folders : units
  paths = []
  foreach folder : folders
    paths += 'tests' / folder
  endforeach
  sources += custom_target(output: folders[0] + '.cpp', command: generate + ['unit', '@OUTPUT@'] + paths,
                           build_always_stale: true)
endforeach

programs = [meson.project_build_root() / 'tools/cli', meson.project_build_root() / 'examples']
stele_tests = executable('stele_tests', sources,
  include_directories: '../examples',
  cpp_args: own_flags + ['-DSTELE_PROGRAMS="@0@"'.format(':'.join(programs)),
                         '-DSTELE_TESTS="@0@"'.format(meson.current_source_dir().replace('\\', '/'))],
  dependencies: headers + linked + [stele_dep, catch],
  override_options: own_options + ['optimization=0'])
test('stele', stele_tests, depends: examples + [stele_tool], timeout: 1800)
