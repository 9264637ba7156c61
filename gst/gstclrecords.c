/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "clrecords/gstclrecords.h"

#include "accum/gstclrecordaccum.h"
#include "analyze/gstclanalyze.h"
#include "capture/gstdirectgmasrc.h"
#include "fft/gstclrecordfft.h"
#include "files/gstcsvenc.h"
#include "files/gstfiletypefind.h"
#include "files/gstnpyenc.h"
#include "files/gstrecordparse.h"
#include "peaks/gstclrecordpeaks.h"
#include "scope/gstrecordscope.h"

gboolean
gst_clrecords_register (GstPlugin *plugin)
{
  return gst_file_type_find_register (plugin) &&
#ifdef HAVE_CAIRO
      GST_ELEMENT_REGISTER (recordscope, plugin) &&
#endif
#ifdef HAVE_VKFFT
      GST_ELEMENT_REGISTER (clrecordfft, plugin) &&
#endif
      GST_ELEMENT_REGISTER (recordparse, plugin) &&
      GST_ELEMENT_REGISTER (npyenc, plugin) &&
      GST_ELEMENT_REGISTER (csvenc, plugin) &&
      GST_ELEMENT_REGISTER (directgmasrc, plugin) &&
      GST_ELEMENT_REGISTER (clrecordaccum, plugin) &&
      GST_ELEMENT_REGISTER (clrecordpeaks, plugin) &&
      GST_ELEMENT_REGISTER (clanalyze, plugin);
}
