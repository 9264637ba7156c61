sources = files(
  'gstclrecords.c',
  'accum/gstaccumkernel.c',
  'accum/gstaccumthreshold.c',
  'accum/gstaccumulator.c',
  'accum/gstaccumwindow.c',
  'accum/gstclrecordaccum.c',
  'analyze/gstbatchanalysis.c',
  'analyze/gstbatchkernel.c',
  'analyze/gstclanalyze.c',
  'analyze/gstmeasureanalysis.c',
  'analyze/gstmeasurekernel.c',
  'analyze/gstmeasurekind.c',
  'analyze/gstmeasureplan.c',
  'analyze/gstmeasurerecipe.c',
  'analyze/gstmeasureregions.c',
  'analyze/gstmeasuresyntax.c',
  'capture/cards/gstalazarapi.c',
  'capture/cards/gstalazarboard.c',
  'capture/cards/gstalazarcard.c',
  'capture/cards/gstalazarids.c',
  'capture/cards/gstalazarmodel.c',
  'capture/cards/gstalazaroptions.c',
  'capture/cards/gstsimcard.c',
  'capture/cards/gstsimengine.c',
  'capture/cards/gstsimfile.c',
  'capture/cards/gstsimkind.c',
  'capture/cards/gstsimmemory.c',
  'capture/cards/gstsimport.c',
  'capture/cards/gstsimsignal.c',
  'capture/cards/gstsimvendor.c',
  'capture/gstaperturering.c',
  'capture/gstbacklog.c',
  'capture/gstcapture.c',
  'capture/gstcaptureaccount.c',
  'capture/gstcapturelayout.c',
  'capture/gstcapturering.c',
  'capture/gstcapturesettings.c',
  'capture/gstcapturethread.c',
  'capture/gstcardoptions.c',
  'capture/gstcardregistry.c',
  'capture/gstdirectgmasrc.c',
  'capture/gsthostring.c',
  'capture/gstmarkercount.c',
  'capture/gstmarkerwait.c',
  'capture/gstopencard.c',
  'capture/gstslotfeed.c',
  'capture/gstslotloans.c',
  'capture/gstunpacker.c',
  'opencl/gstclanalysis.c',
  'opencl/gstclbinding.c',
  'opencl/gstclbus.c',
  'opencl/gstclcontext.c',
  'opencl/gstcldevice.c',
  'opencl/gstclelement.c',
  'opencl/gstclerror.c',
  'opencl/gstclfence.c',
  'opencl/gstclfifo.c',
  'opencl/gstclinput.c',
  'opencl/gstcljob.c',
  'opencl/gstclmemory.c',
  'opencl/gstclpinned.c',
  'opencl/gstclpool.c',
  'opencl/gstclprogram.c',
  'opencl/gstclretirer.c',
  'opencl/gstcltableelement.c',
  'records/gstrecordbarrier.c',
  'records/gstrecordcsv.c',
  'records/gstrecordframer.c',
  'records/gstrecordinfo.c',
  'records/gstrecordpolarity.c',
  'records/gstrecordreport.c',
  'records/gstrecordsheet.c',
  'records/gstrecordtable.c',
  'records/gstrecordtimemeta.c',
)

includes = include_directories('.', '..')

# Tests link this, to reach what the shared library hides.
internal_library = static_library('gstclrecords-internal', sources, kernel_sources,
  c_args: '-DBUILDING_GST_CLRECORDS',
  dependencies: library_deps,
  gnu_symbol_visibility: 'hidden',
  include_directories: includes,
  pic: true,
)

internal_dep = declare_dependency(
  compile_args: '-DBUILDING_GST_CLRECORDS',
  dependencies: library_deps,
  include_directories: includes,
  link_with: internal_library,
)

library = shared_library('gstclrecords-1.0',
  dependencies: library_deps,
  install: true,
  link_whole: internal_library,
  soversion: 0,
)

public_deps = [gst_dep, gmodule_dep, opencl_dep]

# What an application or a card module builds against.
clrecords_dep = declare_dependency(
  dependencies: public_deps,
  include_directories: include_directories('..'),
  link_with: library,
)

install_headers('clrecords/gstcard.h', 'clrecords/gstclrecords.h',
  subdir: 'gstreamer-1.0/gst/clrecords',
)

import('pkgconfig').generate(library,
  description: 'Digitizer records on a GPU, for GStreamer',
  name: 'gstreamer-clrecords-1.0',
  requires: ['gstreamer-1.0', 'gmodule-no-export-2.0', 'OpenCL'],
  subdirs: 'gstreamer-1.0',
)

plugin = shared_module('gstclrecords', 'plugin.c',
  dependencies: [gst_dep, gmodule_dep],
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: get_option('libdir') / 'gstreamer-1.0',
  install_rpath: '$ORIGIN/..',
  link_with: library,
)

plugin_dir = meson.current_build_dir()
meson.add_devenv({'GST_PLUGIN_PATH': plugin_dir})
