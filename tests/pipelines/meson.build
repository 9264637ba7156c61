python = disabler()
foreach name : ['python3', '/usr/bin/python3']
  candidate = find_program(name, required: false)
  if candidate.found()
    if run_command(candidate, '-c', 'import numpy, pytest, scipy', check: false).returncode() == 0
      python = candidate
      break
    endif
  endif
endforeach

launcher = find_program('gst-launch-1.0', required: get_option('tests'))
if is_disabler(python) or not launcher.found()
  lack = 'The pipeline tests need gst-launch-1.0, and Python 3 with NumPy, SciPy and pytest'
  assert(not get_option('tests').enabled(), lack)
  warning(lack)
  subdir_done()
endif

pipeline_depends = [
  plugin, spy_layer, sharing_layer, amd_model, example_card, example_main_loop,
  reference_writer, devices_tool, released_cards, source_layer, check_tool,
  bus_fault_layer, disk_preload, window_plugin, typelib,
]
pipeline_env = test_env + {
  'CLRECORDS_BUILD': meson.project_build_root(),
  'CLRECORDS_CHECK': check_tool.full_path(),
  'CLRECORDS_DEVICES': devices_tool.full_path(),
  'CLRECORDS_EXAMPLE_CARD': example_card.full_path(),
  'CLRECORDS_EXAMPLE_MAIN_LOOP': example_main_loop.full_path(),
  'CLRECORDS_REFERENCE_WRITER': reference_writer.full_path(),
  'GST_PLUGIN_PATH': plugin_dir,
  'GST_REGISTRY': meson.current_build_dir() / 'registry.bin',
  'PYTHONDONTWRITEBYTECODE': '1',
}
foreach variable, stand_in : stand_ins
  pipeline_env += {variable: stand_in.full_path()}
  pipeline_depends += stand_in
endforeach
released_card_paths = []
foreach card : released_cards
  released_card_paths += card.full_path()
endforeach
pipeline_env += {'CLRECORDS_RELEASED_CARDS': released_card_paths}
foreach layer : spy_layer
  pipeline_env += {'CLRECORDS_SPY': layer.full_path()}
endforeach
foreach layer : sharing_layer
  pipeline_env += {'CLRECORDS_SHARING': layer.full_path()}
endforeach
foreach layer : source_layer
  pipeline_env += {'CLRECORDS_SOURCE_LAYER': layer.full_path()}
endforeach
foreach layer : bus_fault_layer
  pipeline_env += {'CLRECORDS_BUS_FAULTS': layer.full_path()}
endforeach
foreach library : disk_preload
  pipeline_env += {'CLRECORDS_DISK': library.full_path()}
endforeach
foreach library : window_plugin
  pipeline_env += {'CLRECORDS_WINDOW': library.full_path()}
endforeach
foreach layer : amd_model
  pipeline_env += {'CLRECORDS_AMD_MODEL': layer.full_path()}
endforeach

# gst-launch-1.0 is not built with ASan, whose runtime must be loaded first.
if sanitized and get_option('b_sanitize').contains('address')
  runtime = 'libasan.so'
  if cc.get_id() == 'clang'
    runtime = 'libclang_rt.asan-@0@.so'.format(host_machine.cpu())
  endif
  runtime = run_command(cc.cmd_array(), '-print-file-name=' + runtime,
    check: true).stdout().strip()
  pipeline_env += {'CLRECORDS_PRELOAD': runtime + ':' + end_preload.full_path()}
  pipeline_depends += end_preload
endif

capture_tests = [
  'aperture',
  'capture_failures',
  'card_kinds',
  'card_module',
  'card_stalls',
  'check_command',
  'devices_command',
  'install',
  'markers',
  'zero_copy',
]

# Meson's poisoning of malloc adds a third to their many short processes.
capture_env = pipeline_env + {'MALLOC_PERTURB_': '0'}

# These try many values or kinds along code that the others reach too.
sweeps = [
  'alazar',
  'aperture',
  'branches',
  'buffers',
  'capture_failures',
  'card_kinds',
  'card_module',
  'card_stalls',
  'check_command',
  'counted_losses',
  'cuts',
  'cycles',
  'device_use',
  'errors',
  'exact_sums',
  'expression_errors',
  'expressions',
  'filter_oclgrind',
  'filter_steps',
  'following',
  'guides',
  'handles',
  'hdf5_provenance',
  'hdf5_survival',
  'hdf5src_foreign',
  'hdf5src_replay',
  'histograms',
  'input',
  'install',
  'launch_lines',
  'layers',
  'locale',
  'manual',
  'markers',
  'measures',
  'modes',
  'overrun',
  'parse_fields',
  'parse_formats',
  'parse_jobs',
  'parse_large',
  'peaks',
  'pitfalls',
  'program_cuts',
  'program_errors',
  'program_examples',
  'program_modes',
  'program_records',
  'programs',
  'pulses',
  'pulses_edges',
  'python',
  'python_examples',
  'python_slices',
  'python_sweeps',
  'random',
  'regions',
  'released_recipes',
  'resident_stalls',
  'scope_histogram',
  'scope_image',
  'selected',
  'selection',
  'simulator',
  'spectra',
  'spectra_weights',
  'spectrum',
  'stopping',
  'stream_fields',
  'sum_fields',
  'sums',
  'tables',
  'text_exports',
  'text_layouts',
  'wx7100',
  'zero_copy',
]

# Every test_*.py here is a test, unless it needs an element that is not built.
names = run_command(python, '-c',
  'import pathlib, sys; print(*sorted(p.stem[5:] for p in pathlib.Path(sys.argv[1]).glob("test_*.py")))',
  meson.current_source_dir(), check: true).stdout().split()
scope_tests = ['closed_window', 'scope', 'scope_histogram', 'scope_image']
spectra_tests = ['spectra', 'spectra_weights']
left_out = (have_vkfft ? [] : spectra_tests) + (have_scope ? [] : scope_tests)

hdf5src_tests = ['hdf5src_foreign', 'hdf5src_layout', 'hdf5src_replay']
hdf5sink_tests = ['hdf5_provenance', 'hdf5_sink', 'hdf5_survival']
if not have_hdf5 or run_command(python, '-c', 'import h5py', check: false).returncode() != 0
  left_out += hdf5src_tests + hdf5sink_tests
endif

foreach name : names
  if name in left_out
    continue
  endif
  test(name, python,
    args: [
      '-m', 'pytest', '-ra', '-p', 'no:cacheprovider',
      '--junitxml=' + meson.project_build_root() / 'meson-logs' / 'pytest-@0@.xml'.format(name),
      files('test_@0@.py'.format(name)),
    ],
    depends: pipeline_depends,
    env: name in capture_tests ? capture_env : pipeline_env,
    priority: name == 'random' ? 1 : 0,
    suite: name in sweeps ? ['pipelines', 'sweeps'] : 'pipelines',
    timeout: 1200,
  )
endforeach
