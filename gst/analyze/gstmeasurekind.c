/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstmeasurekind.h"

#include "records/gstrecordreport.h"

#include <math.h>

#define REAL(value) ((GstRecordCell){ .float64 = (value) })
#define WHOLE(value) ((GstRecordCell){ .int64 = (value) })

/* A measure sees y = x - baseline, or baseline - x if negative. */
typedef struct {
  const GstMeasureSummary *x;
  gdouble baseline;
  gboolean negative;
} Signal;

static inline gdouble
to_y (const Signal *s, gdouble x)
{
  return s->negative ? s->baseline - x : x - s->baseline;
}

static inline GstRecordCell
measure_mean (const Signal *s)
{
  return REAL (to_y (s, gst_measure_summary_get_mean (s->x)));
}

static inline GstRecordCell
measure_noise (const Signal *s)
{
  return REAL (sqrt (gst_measure_summary_get_variance (s->x)));
}

static inline GstRecordCell
measure_std (const Signal *s)
{
  return isfinite (s->baseline) ? measure_noise (s) : REAL (NAN);
}

/* Whether y has a NaN where x has none: everywhere if the baseline is NaN, and
 * where a sample equals it if it is infinite. */
static inline gboolean
has_nan (const Signal *s)
{
  return !isfinite (s->baseline) &&
      (isnan (s->baseline) || s->x->min == s->baseline ||
          s->x->max == s->baseline);
}

static inline guint
find_nan (const Signal *s)
{
  if (isnan (s->baseline))
    return s->x->first;
  return s->baseline > 0 ? s->x->argmax : s->x->argmin;
}

static inline GstRecordCell
measure_min (const Signal *s)
{
  return REAL (
      has_nan (s) ? NAN : to_y (s, s->negative ? s->x->max : s->x->min));
}

static inline GstRecordCell
measure_max (const Signal *s)
{
  return REAL (
      has_nan (s) ? NAN : to_y (s, s->negative ? s->x->min : s->x->max));
}

static inline GstRecordCell
measure_argmin (const Signal *s)
{
  if (has_nan (s))
    return WHOLE (find_nan (s));
  return WHOLE (s->negative ? s->x->argmax : s->x->argmin);
}

static inline GstRecordCell
measure_argmax (const Signal *s)
{
  if (has_nan (s))
    return WHOLE (find_nan (s));
  return WHOLE (s->negative ? s->x->argmin : s->x->argmax);
}

static inline GstRecordCell
measure_rms (const Signal *s)
{
  const gdouble mean = measure_mean (s).float64;
  const gdouble extremes =
      fabs (measure_min (s).float64) + fabs (measure_max (s).float64);

  return REAL (isfinite (extremes)
          ? sqrt (gst_measure_summary_get_variance (s->x) + mean * mean)
          : extremes);
}

static inline GstRecordCell
measure_area (const Signal *s)
{
  const gdouble under = s->baseline * s->x->count;

  return REAL (s->negative ? under - s->x->total : s->x->total - under);
}

static inline GstRecordCell
measure_baseline (const Signal *s)
{
  return REAL (
      s->x->count > 0 ? gst_measure_summary_get_mean (s->x) : s->baseline);
}

static inline GstRecordCell
measure_clipped (const Signal *s)
{
  return WHOLE (s->x->clipped);
}

#define DEFINE_COLUMN(name) \
  static void fill_##name (const GstMeasureColumn *column) \
  { \
    const GstMeasureColumn c = *column; \
\
    for (guint i = 0; i < c.n_rows; i++) \
      c.cells[i * c.stride] = measure_##name ( \
          &(Signal){ &c.samples[i], c.baselines[i], c.negative }); \
  }

DEFINE_COLUMN (mean)
DEFINE_COLUMN (std)
DEFINE_COLUMN (min)
DEFINE_COLUMN (max)
DEFINE_COLUMN (argmin)
DEFINE_COLUMN (argmax)
DEFINE_COLUMN (rms)
DEFINE_COLUMN (area)
DEFINE_COLUMN (baseline)
DEFINE_COLUMN (noise)
DEFINE_COLUMN (clipped)

static const GstMeasureKind kinds[] = {
  { "mean", GST_RECORD_COLUMN_FLOAT64, fill_mean },
  { "std", GST_RECORD_COLUMN_FLOAT64, fill_std },
  { "min", GST_RECORD_COLUMN_FLOAT64, fill_min },
  { "max", GST_RECORD_COLUMN_FLOAT64, fill_max },
  { "argmin", GST_RECORD_COLUMN_INT64, fill_argmin },
  { "argmax", GST_RECORD_COLUMN_INT64, fill_argmax },
  { "rms", GST_RECORD_COLUMN_FLOAT64, fill_rms },
  { "area", GST_RECORD_COLUMN_FLOAT64, fill_area },
  { "baseline", GST_RECORD_COLUMN_FLOAT64, fill_baseline,
      GST_MEASURE_OF_BASELINE },
  { "noise", GST_RECORD_COLUMN_FLOAT64, fill_noise, GST_MEASURE_OF_BASELINE },
  { "clipped", GST_RECORD_COLUMN_INT64, fill_clipped, GST_MEASURE_OF_CLIPPING,
      2 },
};

const GstMeasureKind *
gst_measure_kind_find (const gchar *name, GError **error)
{
  g_autoptr (GString) known = g_string_new (NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++) {
    if (g_str_equal (name, kinds[i].name))
      return &kinds[i];
    g_string_append_printf (known, "%s%s", i > 0 ? ", " : "", kinds[i].name);
  }
  gst_record_refuse_setting (
      error, "there is no measure '%s'; choose from %s", name, known->str);
  return NULL;
}
