support = static_library('check-support',
  'collector.c', 'device.c', 'records.c', 'rig.c', 'samples.c',
  'scriptedcard.c',
  dependencies: [internal_dep, check_dep, app_dep],
)

foreach name : [
  'accum',
  'analyze',
  'barrier',
  'capture',
  'cards',
  'context',
  'endurance',
  'fifo',
  'framer',
  'jobs',
  'live',
  'memory',
  'syntax',
  'vocabulary',
  'window',
]
  test(name,
    executable('test-' + name, name + '.c',
      dependencies: [internal_dep, check_dep, app_dep],
      link_with: support,
    ),
    env: test_env,
    protocol: 'tap',
    suite: 'check',
    timeout: 900,
  )
endforeach
