/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Turns records into the rows of a table. An analysis knows no pads.
 *
 * It has two halves, which may run at once on two threads: `enqueue` starts the
 * device's part, and `finish` makes rows of what came back, in the same order.
 */

#pragma once

#include "gstclrecords.h"
#include "records/gstrecordtable.h"

#define GST_TYPE_CL_ANALYSIS (gst_cl_analysis_get_type ())
G_DECLARE_DERIVABLE_TYPE (
    GstClAnalysis, gst_cl_analysis, GST, CL_ANALYSIS, GObject)

struct _GstClAnalysisClass {
  GObjectClass parent_class;

  GstMemory *(*enqueue) (GstClAnalysis *self, GstClJob *job,
      const GstClRecords *records, GError **error);
  void (*finish) (GstClAnalysis *self, gconstpointer results, guint64 first,
      guint count, GArray *rows);
  void (*close) (GstClAnalysis *self, GArray *rows); /* optional */
};

/* For a subclass's constructor.
 * @launch_records: the most records for one gst_cl_analysis_enqueue() */
void gst_cl_analysis_describe (
    GstClAnalysis *self, GstRecordTable *table, guint launch_records);

/* Returns: (transfer none) */
GstRecordTable *gst_cl_analysis_get_table (GstClAnalysis *self);

guint gst_cl_analysis_get_launch_records (GstClAnalysis *self);

/* Returns: (transfer none): host memory that has the results once @job ends */
GstMemory *gst_cl_analysis_enqueue (GstClAnalysis *self, GstClJob *job,
    const GstClRecords *records, GError **error);

/* Adds to @rows what the @results of @count records from @first complete. */
void gst_cl_analysis_finish (GstClAnalysis *self, gconstpointer results,
    guint64 first, guint count, GArray *rows);

/* Adds to @rows what was held back in the hope of more results. */
void gst_cl_analysis_close (GstClAnalysis *self, GArray *rows);
