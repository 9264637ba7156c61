/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A row for each peak. Only their numbers come back with the job; `fetch` then
 * reads just that many. A launch gives several results if it could give very
 * many rows. */

#pragma once

#include "gstpeakrecipe.h"
#include "opencl/gstclanalysis.h"

#define GST_TYPE_PEAK_ANALYSIS (gst_peak_analysis_get_type ())
G_DECLARE_FINAL_TYPE (
    GstPeakAnalysis, gst_peak_analysis, GST, PEAK_ANALYSIS, GstClAnalysis)

/* @element: (nullable): warns of peaks beyond `max-peaks`; it must be there
 * whenever rows are made
 * Returns: (transfer full) */
GstClAnalysis *gst_peak_analysis_new (GstClPool *pool,
    const GstRecordInfo *info, const GstPeakSettings *settings,
    GstElement *element, GError **error);
