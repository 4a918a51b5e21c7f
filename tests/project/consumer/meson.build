project('consumer', 'cpp', default_options: ['cpp_std=c++20', 'cpp_eh=none', 'cpp_rtti=false', 'werror=true'])

stele = dependency('stele')
plugin = shared_library('plugin', 'plugin.cpp', dependencies: stele, gnu_symbol_visibility: 'hidden')
executable('consumer', 'main.cpp', dependencies: stele, link_with: plugin)
