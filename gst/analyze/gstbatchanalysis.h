/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The analysis that condenses another's rows: for each batch of record numbers
 * and each channel, the mean, std, min and max of every column, skipping NaN.
 */

#pragma once

#include "gstmeasureanalysis.h"

#define GST_TYPE_BATCH_ANALYSIS (gst_batch_analysis_get_type ())
G_DECLARE_FINAL_TYPE (
    GstBatchAnalysis, gst_batch_analysis, GST, BATCH_ANALYSIS, GstClAnalysis)

/* @measures: (transfer none): of records with @channels
 * Returns: (transfer full) */
GstClAnalysis *gst_batch_analysis_new (
    GstMeasureAnalysis *measures, guint channels, guint64 size, GError **error);
