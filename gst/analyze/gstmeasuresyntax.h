/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The grammars of `measure` and `baseline`:
 *
 *   measures = measure {"," measure}
 *   measure  = [label "="] name ["(" [number {"," number}] ")"] ["[" range "]"]
 *   baseline = number | part {"+" part}
 *   part     = range | "[" range "]"
 *   range    = [integer] ":" [integer] */

#pragma once

#include "gstmeasurekind.h"

#define GST_MEASURE_MAX_MEASURES 256
#define GST_MEASURE_MAX_BASELINE_RANGES 256

/* Samples [from, to) of a channel. */
typedef struct {
  guint from, to;
} GstMeasureRange;

typedef struct {
  gchar *label;
  const GstMeasureKind *kind;
  guint n_arguments; /* 0, or as many as the kind takes */
  gdouble arguments[GST_MEASURE_MAX_ARGUMENTS];
  GstMeasureRange range;
  gboolean has_range; /* else that is the whole record */
} GstMeasure;

/* Returns: (transfer full) (element-type GstMeasure): at least one, with ranges
 * inside a record of @length samples */
GArray *gst_measure_parse_list (
    const gchar *text, guint length, GError **error);

/* @level: (out): the baseline, if it is a number
 * Returns: (transfer full) (element-type GstMeasureRange): empty for a number
 */
GArray *gst_measure_parse_baseline (
    const gchar *text, guint length, gdouble *level, GError **error);
