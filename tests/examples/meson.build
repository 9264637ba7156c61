examples_dir = '../../docs/examples'

example_card = shared_module('cardmodule',
  examples_dir / 'cardmodule.c', 'vendor.c',
  dependencies: clrecords_dep,
  gnu_symbol_visibility: 'hidden',
  include_directories: include_directories(examples_dir),
)

example_main_loop = executable('mainloop', examples_dir / 'mainloop.c',
  dependencies: clrecords_dep,
)
