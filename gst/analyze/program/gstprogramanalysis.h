/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The analysis that runs a user's program on batches of records. */

#pragma once

#include "gstprogramsettings.h"
#include "gstprogramtimes.h"
#include "opencl/gstclanalysis.h"

#define GST_TYPE_PROGRAM_ANALYSIS (gst_program_analysis_get_type ())
G_DECLARE_FINAL_TYPE (GstProgramAnalysis, gst_program_analysis, GST,
    PROGRAM_ANALYSIS, GstClAnalysis)

/* Loads, builds and checks the file @path, and allocates all that it needs.
 * @params: (nullable)
 * Returns: (transfer full) */
GstProgramAnalysis *gst_program_analysis_new (GstClPool *pool,
    const GstRecordInfo *info, const gchar *path, guint batch,
    const gchar *params, GError **error);

/* Replaces the whole set of params, for the batches that are not yet complete;
 * or fails, and changes none. For any thread. */
gboolean gst_program_analysis_set_params (
    GstProgramAnalysis *self, const gchar *params, GError **error);

/* Returns: (transfer none) */
GstProgramTimes *gst_program_analysis_get_times (GstProgramAnalysis *self);
