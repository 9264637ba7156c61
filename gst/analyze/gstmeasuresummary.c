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

static GstMeasureSummary
summarise_integers (const GstMeasureMoments *moments)
{
  return (GstMeasureSummary){
    .total = (gdouble) moments->sums.whole.total,
    .spread = spread_of_integers (moments),
    .min = moments->min.whole,
    .max = moments->max.whole,
  };
}

static GstMeasureSummary
summarise_floats (const GstMeasureMoments *moments)
{
  const gdouble std = moments->sums.real.std;
  GstMeasureSummary summary = {
    .total =
        (gdouble) moments->sums.real.total_high + moments->sums.real.total_low,
    .spread = std * std * moments->count,
    .min = moments->min.real,
    .max = moments->max.real,
  };

  if (!isfinite (summary.min + summary.max)) {
    summary.total = summary.min + summary.max;
    summary.spread = NAN;
  } else if (summary.min == summary.max) {
    summary.total = summary.min * moments->count;
    summary.spread = 0;
  }
  return summary;
}

void
gst_measure_summary_add (GstMeasureSummary *self, const GstRecordFormat *format,
    const GstMeasureWindow *window, const GstMeasureMoments *moments)
{
  const GstMeasureSummary part = format->is_float
      ? summarise_floats (moments)
      : summarise_integers (moments);
  const gboolean first = self->count == 0;
  const gboolean first_nan = isnan (part.min) && !isnan (self->min);

  if (first || first_nan || part.min < self->min) {
    self->min = part.min;
    self->argmin = window->from + moments->argmin;
  }
  if (first || first_nan || part.max > self->max) {
    self->max = part.max;
    self->argmax = window->from + moments->argmax;
  }
  if (!first) {
    const gdouble step =
        part.total / moments->count - gst_measure_summary_get_mean (self);

    self->spread += step * step * self->count * moments->count /
        (self->count + moments->count);
  }
  self->spread += part.spread;
  self->total += part.total;
  self->count += moments->count;
  self->clipped += moments->clipped;
}
