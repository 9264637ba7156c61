# Empty where the OpenCL headers are too old to have layers.
spy_layer = []
if cc.has_header('CL/cl_layer.h', dependencies: opencl_dep)
  spy_layer += shared_module('spylayer', 'spylayer.c',
    dependencies: opencl_dep.partial_dependency(compile_args: true, includes: true),
  )
endif

if sanitized
  end_preload = shared_module('endpreload', 'endpreload.c')
endif
