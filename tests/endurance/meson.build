foreach layer : spy_layer
  spied_env = test_env + {'OPENCL_LAYERS': layer.full_path()}
  spied_settings = {
    'dependencies': [internal_dep, check_dep, app_dep],
    'include_directories': '../check',
    'link_with': support,
  }

  test('lifecycle',
    executable('test-lifecycle', 'lifecycle.c', 'subjects.c', kwargs: spied_settings),
    depends: layer,
    env: spied_env + {
      # LLVM replaces the signal stack of the thread that first uses it.
      'ASAN_OPTIONS': test_env['ASAN_OPTIONS'] + ':use_sigaltstack=0',
      'GST_TRACERS': 'leaks',
    },
    protocol: 'tap',
    suite: 'check',
    timeout: 900,
  )

  run_target('soak',
    command: executable('test-soak', 'soak.c', kwargs: spied_settings),
    depends: layer,
    env: spied_env,
  )
endforeach

if get_option('b_sanitize').contains('thread')
  shared_module('annotations', 'annotations.c', dependencies: gst_dep)
  executable('planted', 'planted.c', dependencies: gst_dep)
endif
