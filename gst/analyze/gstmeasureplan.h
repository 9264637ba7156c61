/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Which windows the device reads, for the sets of samples that are asked about.
 *
 * Overlapping sets are cut into windows that do not overlap, so each sample is
 * read once. Only a second pair of clipping limits costs another pass. */

#pragma once

#include "gstmeasuresyntax.h"

typedef struct _GstMeasurePlan GstMeasurePlan;

/* A sample at or beyond either of these is clipped. */
typedef struct {
  gdouble low, high;
} GstMeasureLimits;

GstMeasurePlan *gst_measure_plan_new (const GstRecordFormat *format);
void gst_measure_plan_free (GstMeasurePlan *self);

/* Asks about the samples in any of @ranges, which may be none.
 * @limits: (nullable)
 * Returns: the set's index, which an equal set shares */
guint gst_measure_plan_add_set (GstMeasurePlan *self,
    const GstMeasureRange *ranges, guint n_ranges,
    const GstMeasureLimits *limits);

guint gst_measure_plan_get_n_sets (const GstMeasurePlan *self);

/* Call once, after the last set is added.
 * Returns: (transfer none) (element-type GstMeasureWindow) */
const GArray *gst_measure_plan_cut (GstMeasurePlan *self);

/* @moments: for each window of each of @n rows
 * @summaries: (out): of @set, for each row */
void gst_measure_plan_summarise (const GstMeasurePlan *self, guint set,
    const GstMeasureMoments *moments, guint n, GstMeasureSummary *summaries);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstMeasurePlan, gst_measure_plan_free)
