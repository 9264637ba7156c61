/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The analysis that gives a row of measures for each channel of each record. */

#pragma once

#include "opencl/gstclanalysis.h"
#include "records/gstrecordinfo.h"
#include "records/gstrecordpolarity.h"

#define GST_TYPE_MEASURE_ANALYSIS (gst_measure_analysis_get_type ())
G_DECLARE_FINAL_TYPE (GstMeasureAnalysis, gst_measure_analysis, GST,
    MEASURE_ANALYSIS, GstClAnalysis)

/* In the syntax of gstmeasuresyntax.h. */
typedef struct {
  const gchar *measure;
  const gchar *baseline;
  GstRecordPolarity polarity;
  const gchar *regions; /* (nullable): the file's path */
} GstMeasureSettings;

/* Returns: (transfer full) */
GstClAnalysis *gst_measure_analysis_new (GstClPool *pool,
    const GstRecordInfo *info, const GstMeasureSettings *settings,
    GError **error);
