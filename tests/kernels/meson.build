oclgrind = find_program('oclgrind', required: false)

# PoCL would compile each kernel again for every shape of work-group.
kernel_env = test_env + {'POCL_WORK_GROUP_SPECIALIZATION': '0'}

foreach name, trial : {'sums': 'sumtrial.c', 'measures': 'measuretrial.c', 'unpack': []}
  program = executable('test-' + name,
    name + '.c', trial, 'bench.c', '../check/samples.c',
    dependencies: [internal_dep, check_dep],
  )

  test(name, program,
    env: kernel_env,
    protocol: 'tap',
    suite: 'kernels',
    timeout: 900,
  )

  if oclgrind.found() and not sanitized
    test(name + '-oclgrind', find_program('oclgrind.sh'),
      args: [oclgrind.full_path(), program],
      env: test_env + {'GST_DEBUG': '0'},
      protocol: 'tap',
      suite: 'oclgrind',
      timeout: 900,
    )
  endif
endforeach
