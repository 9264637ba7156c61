/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstmeasuresummary.h"

#include <math.h>

/* The squares' sum and the squared total are nearly equal on a high baseline,
 * and too large for a double. Their difference is taken about the whole number
 * next to the mean: modulo 2^64 that is exact, and where it is larger than that
 * a double is close enough. */
static gdouble
spread_of_integers (const GstMeasureMoments *moments)
{
  const gint64 count = moments->count;
  const gint64 total = moments->sums.whole.total;
  const guint64 low = moments->sums.whole.squares_low;
  const guint64 high = moments->sums.whole.squares_high;
  const gint64 centre = total / count;
  const gint64 rest = total % count;
  const gdouble roughly = (gdouble) high * 0x1p32 + (gdouble) low -
      (gdouble) centre * (gdouble) (total + rest);
  const guint64 exactly =
      (high << 32) + low - (guint64) centre * (guint64) (total + rest);

  return (roughly < 0x1p63 ? (gdouble) exactly : roughly) -
      (gdouble) (rest * rest) / (gdouble) count;
}

static inline void
read_integers (GstMeasureSummary *self, const GstMeasureMoments *moments)
{
  self->total = (gdouble) moments->sums.whole.total;
  self->spread = spread_of_integers (moments);
  self->min = moments->min.whole;
  self->max = moments->max.whole;
}

static inline void
read_floats (GstMeasureSummary *self, const GstMeasureMoments *moments)
{
  const gdouble std = moments->sums.real.std;

  self->min = moments->min.real;
  self->max = moments->max.real;
  if (!isfinite (self->min + self->max)) {
    self->total = self->min + self->max;
    self->spread = NAN;
  } else if (self->min == self->max) {
    self->total = self->min * moments->count;
    self->spread = 0;
  } else {
    self->total =
        (gdouble) moments->sums.real.total_high + moments->sums.real.total_low;
    self->spread = std * std * moments->count;
  }
}

static inline void
read_window (GstMeasureSummary *self, gboolean is_float, guint from,
    const GstMeasureMoments *moments)
{
  if (is_float)
    read_floats (self, moments);
  else
    read_integers (self, moments);
  self->first = from;
  self->count = moments->count;
  self->argmin = from + moments->argmin;
  self->argmax = from + moments->argmax;
  self->clipped = moments->clipped;
}

static void
append (GstMeasureSummary *self, const GstMeasureSummary *later)
{
  const gboolean first_nan = isnan (later->min) && !isnan (self->min);
  const gdouble step = gst_measure_summary_get_mean (later) -
      gst_measure_summary_get_mean (self);

  if (first_nan || later->min < self->min) {
    self->min = later->min;
    self->argmin = later->argmin;
  }
  if (first_nan || later->max > self->max) {
    self->max = later->max;
    self->argmax = later->argmax;
  }
  self->spread += later->spread +
      step * step * self->count * later->count / (self->count + later->count);
  self->total += later->total;
  self->count += later->count;
  self->clipped += later->clipped;
}

void
gst_measure_summaries_add (GstMeasureSummary *summaries, guint n,
    gboolean first, const GstRecordFormat *format,
    const GstMeasureWindow *window, const GstMeasureMoments *moments,
    gsize stride)
{
  const gboolean is_float = format->is_float;
  const guint from = window->from;
  GstMeasureSummary later;

  for (guint i = 0; i < n; i++) {
    read_window (
        first ? &summaries[i] : &later, is_float, from, &moments[i * stride]);
    if (!first)
      append (&summaries[i], &later);
  }
}
