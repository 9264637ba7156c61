check_dep = dependency('gstreamer-check-1.0', version: gst_version,
  required: get_option('tests'))
app_dep = dependency('gstreamer-app-1.0', version: gst_version,
  required: get_option('tests'))
if not (check_dep.found() and app_dep.found())
  subdir_done()
endif

sanitized = get_option('b_sanitize') != 'none'

test_env = {
  # With that interception, LeakSanitizer's own tracer can crash at exit.
  'ASAN_OPTIONS': 'intercept_tls_get_addr=0',
  'CK_TAP_LOG_FILE_NAME': '-',
  'CK_VERBOSITY': 'silent',
  # With all of the "bad" plugins, GLib outgrows its first table of quarks, and leaks it.
  'GST_PLUGIN_LOADING_WHITELIST': (is_windows ? ';' : ':').join(
    ['gstreamer', 'gst-plugins-base', 'gst-plugins-good', 'gdp', 'clrecords', 'testwindow']),
  'GST_REGISTRY': meson.current_build_dir() / 'registry.bin',
  'LSAN_OPTIONS': 'print_suppressions=0:suppressions=' + meson.current_source_dir() / 'lsan.supp',
  # PoCL would compile each kernel again for every shape of launch.
  'POCL_WORK_GROUP_SPECIALIZATION': '0',
  'UBSAN_OPTIONS': 'halt_on_error=1:print_stacktrace=1',
}

subdir('models')
subdir('check')
subdir('endurance')
subdir('kernels')
subdir('examples')
subdir('released')
subdir('reference')
# On Windows, tests/windows.sh runs launch lines from outside the build.
if not is_windows
  subdir('pipelines')
endif
subdir('windows')
subdir('benchmarks')
