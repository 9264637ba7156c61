benchmark_program = executable('clrecords-benchmark',
  'capture.c',
  'devices.c',
  'elements.c',
  'file.c',
  'floors.c',
  'latency.c',
  'load.c',
  'main.c',
  'measures.c',
  'pipelines.c',
  'programs.c',
  'run.c',
  'timing.c',
  'waits.c',
  dependencies: [internal_dep, app_dep],
)

benchmark('speed', benchmark_program, timeout: 0)
