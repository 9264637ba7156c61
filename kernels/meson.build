kernel_sources = import('gnome').compile_resources('gstclkernels',
  'kernels.gresource.xml',
  c_name: 'gst_cl_kernels',
)
