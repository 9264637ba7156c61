reference_writer = executable('write-reference', 'writer.c',
  dependencies: [gst_dep, cc.find_library('m', required: false)],
)

run_target('reference',
  command: [reference_writer, meson.project_source_root() / 'docs' / 'reference.md'],
  depends: plugin,
  env: {
    'GST_PLUGIN_PATH': plugin_dir,
    'GST_PLUGIN_SYSTEM_PATH_1_0': '',
    'GST_REGISTRY': meson.current_build_dir() / 'registry.bin',
  },
)
