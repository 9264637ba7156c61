/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The statistics of a set of raw samples, in double precision, gathered from
 * the moments of the windows that make it up. */

#pragma once

#include "kernels/moments.h"
#include "records/gstrecordinfo.h"

typedef struct {
  guint first; /* the position of the first sample */
  guint count;
  gdouble total;
  gdouble spread;   /* the sum of squared differences from the mean */
  gdouble min, max; /* both NaN if any sample is */
  guint argmin, argmax;
  guint clipped;
} GstMeasureSummary;

/* Adds one window to each of @n summaries, all of the same samples of different
 * records. It must lie after the windows so far; with @first there are none.
 * @moments: one for each summary, @stride apart */
void gst_measure_summaries_add (GstMeasureSummary *summaries, guint n,
    gboolean first, const GstRecordFormat *format,
    const GstMeasureWindow *window, const GstMeasureMoments *moments,
    gsize stride);

static inline gdouble
gst_measure_summary_get_mean (const GstMeasureSummary *self)
{
  return self->total / self->count;
}

static inline gdouble
gst_measure_summary_get_variance (const GstMeasureSummary *self)
{
  return self->spread / self->count;
}
