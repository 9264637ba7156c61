devices_tool = executable('gst-clrecords-devices', 'gst-clrecords-devices.c',
  dependencies: internal_dep,
  install: true,
)

install_man('gst-clrecords-devices.1')
