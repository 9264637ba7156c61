/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstmeasurekind.h"

#include "records/gstrecordreport.h"

#include <math.h>

#define REAL(value) ((GstRecordCell){ .float64 = (value) })
#define WHOLE(value) ((GstRecordCell){ .int64 = (value) })

static gdouble
to_y (const GstMeasureSignal *s, gdouble x)
{
  return s->negative ? s->baseline - x : x - s->baseline;
}

static GstRecordCell
measure_mean (const GstMeasureSignal *s)
{
  return REAL (to_y (s, gst_measure_summary_get_mean (s->x)));
}

static GstRecordCell
measure_noise (const GstMeasureSignal *s)
{
  return REAL (sqrt (gst_measure_summary_get_variance (s->x)));
}

static GstRecordCell
measure_std (const GstMeasureSignal *s)
{
  return isfinite (s->baseline) ? measure_noise (s) : REAL (NAN);
}

static GstRecordCell
measure_min (const GstMeasureSignal *s)
{
  return REAL (to_y (s, s->negative ? s->x->max : s->x->min));
}

static GstRecordCell
measure_max (const GstMeasureSignal *s)
{
  return REAL (to_y (s, s->negative ? s->x->min : s->x->max));
}

static GstRecordCell
measure_argmin (const GstMeasureSignal *s)
{
  return WHOLE (s->negative ? s->x->argmax : s->x->argmin);
}

static GstRecordCell
measure_argmax (const GstMeasureSignal *s)
{
  return WHOLE (s->negative ? s->x->argmin : s->x->argmax);
}

static GstRecordCell
measure_rms (const GstMeasureSignal *s)
{
  const gdouble mean = measure_mean (s).float64;
  const gdouble extremes =
      fabs (measure_min (s).float64) + fabs (measure_max (s).float64);

  return REAL (isfinite (extremes)
          ? sqrt (gst_measure_summary_get_variance (s->x) + mean * mean)
          : extremes);
}

static GstRecordCell
measure_area (const GstMeasureSignal *s)
{
  const gdouble under = s->baseline * s->x->count;

  return REAL (s->negative ? under - s->x->total : s->x->total - under);
}

static GstRecordCell
measure_baseline (const GstMeasureSignal *s)
{
  return REAL (
      s->x->count > 0 ? gst_measure_summary_get_mean (s->x) : s->baseline);
}

static GstRecordCell
measure_clipped (const GstMeasureSignal *s)
{
  return WHOLE (s->x->clipped);
}

static const GstMeasureKind kinds[] = {
  { "mean", GST_RECORD_COLUMN_FLOAT64, measure_mean },
  { "std", GST_RECORD_COLUMN_FLOAT64, measure_std },
  { "min", GST_RECORD_COLUMN_FLOAT64, measure_min },
  { "max", GST_RECORD_COLUMN_FLOAT64, measure_max },
  { "argmin", GST_RECORD_COLUMN_INT64, measure_argmin },
  { "argmax", GST_RECORD_COLUMN_INT64, measure_argmax },
  { "rms", GST_RECORD_COLUMN_FLOAT64, measure_rms },
  { "area", GST_RECORD_COLUMN_FLOAT64, measure_area },
  { "baseline", GST_RECORD_COLUMN_FLOAT64, measure_baseline,
      GST_MEASURE_OF_BASELINE },
  { "noise", GST_RECORD_COLUMN_FLOAT64, measure_noise,
      GST_MEASURE_OF_BASELINE },
  { "clipped", GST_RECORD_COLUMN_INT64, measure_clipped,
      GST_MEASURE_OF_CLIPPING, 2 },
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
