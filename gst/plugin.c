/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "clrecords/gstclrecords.h"

GST_PLUGIN_DEFINE (GST_VERSION_MAJOR, GST_VERSION_MINOR, clrecords,
    "Capture, sum and analyse digitizer records on a GPU",
    gst_clrecords_register, VERSION, "LGPL", PACKAGE, "Unknown package origin")
