project('stele', 'cpp', version: '2.0.0', license: 'MIT', meson_version: '>=1.0.0',
        default_options: ['cpp_std=c++20', 'warning_level=3', 'default_library=static', 'werror=false'])

cpp = meson.get_compiler('cpp')
msvc = cpp.get_argument_syntax() == 'msvc'
windows = host_machine.system() == 'windows'
own = not meson.is_subproject()
with_sqlite = get_option('sqlite')
with_tests = get_option('tests')
with_tool = with_tests or get_option('tool') == 'true' or (get_option('tool') == 'auto' and own and with_sqlite)
assert(with_sqlite or not with_tool, 'The tool and the tests need SQLite: turn them off, or turn sqlite on.')

# The reasons are in cmake/Flags.cmake.
own_options = ['cpp_std=c++20']
own_flags = msvc ? ['/utf-8', '/fp:precise', '/bigobj'] : ['-Wno-psabi', '-fno-fast-math', '-ffp-contract=off']
if windows
  own_flags += ['-DNOMINMAX', '-D_CRT_SECURE_NO_WARNINGS'] + (msvc ? [] : ['-Wa,-mbig-obj'])
endif
public_flags = (with_sqlite ? [] : ['-DSTELE_NO_SQLITE']) + (cpp.get_id() == 'msvc' ? ['/Zc:preprocessor'] : [])

# Each has its name for pkg-config or a wrap, a header, its library if it is linked, and its package
# on Debian.
wanted = [
  ['flatbuffers', 'flatbuffers/flatbuffers.h', '', 'libflatbuffers-dev'],
  ['libxxhash', 'xxhash.h', '', 'libxxhash-dev'],
  ['RapidJSON', 'rapidjson/reader.h', '', 'rapidjson-dev'],
  ['fast_float', 'fast_float/fast_float.h', '', 'libfast-float-dev'],
  ['websocketpp', 'websocketpp/base64/base64.hpp', '', 'libwebsocketpp-dev'],
  ['libzstd', 'zstd.h', 'zstd', 'libzstd-dev'],
  ['zlib', 'zlib.h', 'z', 'zlib1g-dev'],
  ['libutf8proc', 'utf8proc.h', 'utf8proc', 'libutf8proc-dev'],
]
if with_sqlite
  wanted += [['sqlite3', 'sqlite3.h', 'sqlite3', 'libsqlite3-dev']]
endif
if with_tool
  wanted += [['CLI11', 'CLI/CLI.hpp', '', 'libcli11-dev'], ['fmt', 'fmt/format.h', '', 'libfmt-dev']]
endif
if with_tests
  wanted += [['glm', 'glm/glm.hpp', '', 'libglm-dev']]
endif
headers = []
linked = [dependency('threads')]
foreach one : wanted
  found = dependency(one[0], required: false, allow_fallback: true, method: 'pkg-config', include_type: 'system')
  if not found.found() and cpp.has_header(one[1])
    found = one[2] == '' ? declare_dependency() : cpp.find_library(one[2], required: false)
  endif
  assert(found.found(), 'stele needs a package that was not found: @0@, or @1@ on Debian.'.format(one[0], one[3]))
  headers += found.partial_dependency(includes: true, compile_args: true)
  if one[2] != ''
    linked += found
  endif
endforeach
flatc = find_program('flatc', native: true, required: false)
assert(flatc.found(), 'stele needs a package that was not found: flatc, or flatbuffers-compiler on Debian.')

generate = [import('python').find_installation(), files('tools/meson/generate.py')]

subdir('lib')
if with_tool
  subdir('tools/cli')
endif
if with_tests
  subdir('examples')
  subdir('tests')
endif

if own
  install_subdir('lib/include/stele', install_dir: get_option('includedir'))
  install_subdir('schema', install_dir: get_option('datadir') / 'stele', strip_directory: true)
  install_data('LICENSE', install_dir: get_option('datadir') / 'doc/stele')
  import('pkgconfig').generate(stele_library, extra_cflags: public_flags,
    description: 'An entity-component-system library whose worlds are saved, compared and replayed exactly')
endif
