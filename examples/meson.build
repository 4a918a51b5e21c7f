examples = []
foreach name : ['quickstart', 'assets', 'hunt', 'rpg']
  if name in ['hunt', 'rpg']
    source = custom_target(output: name + '.cpp', command: generate + ['unit', '@OUTPUT@', 'examples' / name],
                           build_always_stale: true)
  else
    source = name + '.cpp'
  endif
  examples += executable(name, source, cpp_args: own_flags, dependencies: headers + [stele_dep],
                         override_options: own_options)
endforeach
