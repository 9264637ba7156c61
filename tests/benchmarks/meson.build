benchmark_program = executable('clrecords-benchmark',
  'elements.c', 'floors.c', 'main.c', 'pipelines.c', 'timing.c',
  dependencies: internal_dep,
)

benchmark('speed', benchmark_program, timeout: 0)
