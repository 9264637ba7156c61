devices_tool = executable('gst-clrecords-devices',
  'gst-clrecords-devices.c', 'gstdevicefacts.c',
  dependencies: internal_dep,
  install: true,
)

# Card modules need the shared library, so the command loads it for them. Their
# calls reach the command's own copy of its functions.
check_tool = executable('gst-clrecords-check',
  'gst-clrecords-check.c', 'gstdevicefacts.c',
  'check/gstsetup.c', 'check/gstsetupdata.c', 'check/gstsetupdevice.c',
  'check/gstsetuprate.c', 'check/gstsetupreport.c', 'check/gstslotpattern.c',
  'check/gstslottrial.c',
  dependencies: internal_dep,
  install: true,
  install_rpath: '$ORIGIN' / '..' / get_option('libdir'),
  link_args: cc.get_supported_link_arguments('-Wl,--no-as-needed') + library.full_path()
    + cc.get_supported_link_arguments('-Wl,--as-needed'),
  link_whole: internal_library,
  link_with: library,
)

install_man('gst-clrecords-check.1', 'gst-clrecords-devices.1')
