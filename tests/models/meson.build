# All are empty where the OpenCL headers are too old to have layers, and on
# Windows: the layers and their own tests use fork() and other calls of POSIX.
spy_layer = []
sharing_layer = []
amd_model = []
speed_layer = []
source_layer = []
bus_fault_layer = []
if not is_windows and cc.has_header('CL/cl_layer.h', dependencies: opencl_dep)
  glib_dep = dependency('glib-2.0')
  layer_deps = [
    glib_dep,
    dependency('threads'),
    opencl_dep.partial_dependency(compile_args: true, includes: true),
  ]
  layer_base = static_library('layer',
    'calls.c', 'layer.c', 'objects.c', 'spy.c', 'spycommands.c',
    dependencies: layer_deps,
    gnu_symbol_visibility: 'hidden',
  )
  layer_settings = {
    'dependencies': layer_deps,
    'gnu_symbol_visibility': 'hidden',
    # Some loaders unload their layers, whose work ends only at exit.
    'link_args': cc.get_supported_link_arguments('-Wl,-z,nodelete'),
    'link_whole': layer_base,
  }

  spy_layer += shared_module('spylayer', 'spylayer.c', kwargs: layer_settings)
  sharing_layer += shared_module('sharinglayer', 'sharinglayer.c', kwargs: layer_settings)
  speed_layer += shared_module('speedlayer', 'speedlayer.c', kwargs: layer_settings)
  source_layer += shared_module('sourcelayer', 'sourcelayer.c', kwargs: layer_settings)
  bus_fault_layer += shared_module('busfaultlayer', 'busfaultlayer.c', kwargs: layer_settings)
  amd_model += shared_module('amdmodel',
    'amd/aperture.c', 'amd/buffers.c', 'amd/commands.c', 'amd/events.c',
    'amd/frees.c', 'amd/functions.c', 'amd/holds.c', 'amd/model.c',
    'amd/options.c', 'amd/peers.c', 'amd/queues.c', 'amd/report.c',
    kwargs: layer_settings,
  )

  test('amd',
    executable('test-amd',
      'amd/check/buffers.c', 'amd/check/failures.c', 'amd/check/main.c',
      'amd/check/misuses.c', 'amd/check/peers.c', 'amd/check/rig.c',
      'amd/check/runtime.c', 'amd/check/waits.c',
      dependencies: [glib_dep, opencl_dep],
    ),
    depends: amd_model,
    env: test_env + {'OPENCL_LAYERS': amd_model[0].full_path()},
    protocol: 'tap',
    suite: 'models',
    timeout: 900,
  )

  released_test = executable('test-released', 'released.c', dependencies: [glib_dep, opencl_dep])
  foreach name, layer : {'spy': spy_layer[0], 'amd': amd_model[0]}
    test('released-' + name, released_test,
      args: name,
      depends: layer,
      env: test_env + {'OPENCL_LAYERS': layer.full_path()},
      protocol: 'tap',
      suite: 'models',
      timeout: 900,
    )
  endforeach
endif

disk_preload = []
if have_hdf5 and host_machine.system() == 'linux'
  disk_preload += shared_module('diskpreload', 'diskpreload.c',
    override_options: ['b_sanitize=none'],
  )
endif

window_plugin = []
if have_scope and not is_windows
  window_plugin += shared_module('gsttestwindow', 'windowplugin.c', dependencies: video_dep)
endif

if sanitized
  end_preload = shared_module('endpreload', 'endpreload.c')
endif

# The stand-ins for vendors' libraries, by the variable that gives tests their path.
stand_ins = {}
subdir('adq')
subdir('alazar')
subdir('spectrum')
