/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The analysis that condenses measures: for each batch of record numbers, each
 * channel and each region, the mean, std, min and max of every column, skipping
 * NaN. The device does that where it pays, and else the host. */

#pragma once

#include "gstmeasureanalysis.h"

#define GST_TYPE_BATCH_ANALYSIS (gst_batch_analysis_get_type ())
G_DECLARE_FINAL_TYPE (
    GstBatchAnalysis, gst_batch_analysis, GST, BATCH_ANALYSIS, GstClAnalysis)

/* @measures: (transfer none)
 * Returns: (transfer full) */
GstClAnalysis *gst_batch_analysis_new (
    GstClPool *pool, GstMeasureAnalysis *measures, guint size, GError **error);
