/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstmeasureplan.h"

#include <math.h>
#include <string.h>

typedef struct {
  GArray *ranges; /* GstMeasureRange */
  guint pass;
  GArray *windows; /* indices, in the order of the samples */
} Set;

struct _GstMeasurePlan {
  const GstRecordFormat *format;
  GArray *sets;    /* Set */
  GArray *limits;  /* GstMeasureLimits, for each pass that has any */
  GArray *windows; /* GstMeasureWindow */
};

static void
clear_set (gpointer data)
{
  Set *set = data;

  g_array_unref (set->ranges);
  g_array_unref (set->windows);
}

GstMeasurePlan *
gst_measure_plan_new (const GstRecordFormat *format)
{
  GstMeasurePlan *self = g_new0 (GstMeasurePlan, 1);

  self->format = format;
  self->sets = g_array_new (FALSE, FALSE, sizeof (Set));
  self->limits = g_array_new (FALSE, FALSE, sizeof (GstMeasureLimits));
  self->windows = g_array_new (FALSE, FALSE, sizeof (GstMeasureWindow));
  g_array_set_clear_func (self->sets, clear_set);
  return self;
}

void
gst_measure_plan_free (GstMeasurePlan *self)
{
  g_array_unref (self->sets);
  g_array_unref (self->limits);
  g_array_unref (self->windows);
  g_free (self);
}

static guint
find_pass (GstMeasurePlan *self, const GstMeasureLimits *limits)
{
  for (guint i = 0; i < self->limits->len; i++) {
    const GstMeasureLimits *known =
        &g_array_index (self->limits, GstMeasureLimits, i);

    if (known->low == limits->low && known->high == limits->high)
      return i;
  }
  g_array_append_val (self->limits, *limits);
  return self->limits->len - 1;
}

guint
gst_measure_plan_add_set (GstMeasurePlan *self, const GstMeasureRange *ranges,
    guint n_ranges, const GstMeasureLimits *limits)
{
  const guint pass = limits ? find_pass (self, limits) : 0;

  for (guint i = 0; i < self->sets->len; i++) {
    const Set *set = &g_array_index (self->sets, Set, i);

    if (set->pass == pass && set->ranges->len == n_ranges &&
        (n_ranges == 0 ||
            memcmp (set->ranges->data, ranges, n_ranges * sizeof *ranges) == 0))
      return i;
  }

  const Set set = { g_array_new (FALSE, FALSE, sizeof *ranges), pass,
    g_array_new (FALSE, FALSE, sizeof (guint)) };
  g_array_append_vals (set.ranges, ranges, n_ranges);
  g_array_append_val (self->sets, set);
  return self->sets->len - 1;
}

guint
gst_measure_plan_get_n_sets (const GstMeasurePlan *self)
{
  return self->sets->len;
}

static GstMeasureWindow
blank_window (const GstMeasurePlan *self, guint pass)
{
  const GstMeasureLimits *limits = pass < self->limits->len
      ? &g_array_index (self->limits, GstMeasureLimits, pass)
      : NULL;
  GstMeasureWindow window = { 0 };

  if (self->format->is_float) {
    window.low.real =
        limits ? (gfloat) CLAMP (limits->low, -G_MAXFLOAT, G_MAXFLOAT) : NAN;
    window.high.real =
        limits ? (gfloat) CLAMP (limits->high, -G_MAXFLOAT, G_MAXFLOAT) : NAN;
  } else {
    const gdouble low =
        MAX (limits ? floor (limits->low) + 1 : G_MININT32, G_MININT32);
    const gdouble high =
        MIN (limits ? ceil (limits->high) - 1 : G_MAXINT32, G_MAXINT32);

    window.low.whole = low <= high ? (gint32) low : 1;
    window.high.whole = low <= high ? (gint32) high : 0;
  }
  return window;
}

static gboolean
set_holds (const Set *set, guint pass, guint sample)
{
  for (guint i = 0; set->pass == pass && i < set->ranges->len; i++) {
    const GstMeasureRange *range =
        &g_array_index (set->ranges, GstMeasureRange, i);

    if (range->from <= sample && sample < range->to)
      return TRUE;
  }
  return FALSE;
}

/* Returns: the first end of a range after @sample, or 0 if there is none */
static guint
next_edge (const GstMeasurePlan *self, guint pass, guint sample)
{
  guint edge = G_MAXUINT;

  for (guint i = 0; i < self->sets->len; i++) {
    const Set *set = &g_array_index (self->sets, Set, i);

    for (guint j = 0; set->pass == pass && j < set->ranges->len; j++) {
      const GstMeasureRange *range =
          &g_array_index (set->ranges, GstMeasureRange, j);

      if (range->to > sample)
        edge = MIN (edge, range->from > sample ? range->from : range->to);
    }
  }
  return edge == G_MAXUINT ? 0 : edge;
}

/* Keeps @window if any set holds it. */
static void
offer_window (GstMeasurePlan *self, guint pass, const GstMeasureWindow *window)
{
  const guint index = self->windows->len;

  for (guint i = 0; i < self->sets->len; i++) {
    const Set *set = &g_array_index (self->sets, Set, i);

    if (!set_holds (set, pass, window->from))
      continue;
    if (self->windows->len == index)
      g_array_append_val (self->windows, *window);
    g_array_append_val (set->windows, index);
  }
}

const GArray *
gst_measure_plan_cut (GstMeasurePlan *self)
{
  for (guint pass = 0; pass < MAX (self->limits->len, 1); pass++) {
    GstMeasureWindow window = blank_window (self, pass);
    guint edge;

    while ((edge = next_edge (self, pass, window.to)) > 0) {
      const guint left = edge - window.to;
      const guint parts =
          (left + GST_MEASURE_MAX_WINDOW - 1) / GST_MEASURE_MAX_WINDOW;

      /* Equal parts keep the teams equally busy. */
      window.from = window.to;
      window.to +=
          parts == 1 ? left : GST_ROUND_UP_N (left / parts, GST_MEASURE_CHUNK);
      offer_window (self, pass, &window);
    }
  }
  return self->windows;
}

void
gst_measure_plan_summarise (const GstMeasurePlan *self, guint set,
    const GstMeasureMoments *moments, guint n, GstMeasureSummary *summaries)
{
  const GArray *indices = g_array_index (self->sets, Set, set).windows;

  if (indices->len == 0)
    memset (summaries, 0, n * sizeof *summaries);
  for (guint i = 0; i < indices->len; i++) {
    const guint index = g_array_index (indices, guint, i);

    gst_measure_summaries_add (summaries, n, i == 0, self->format,
        &g_array_index (self->windows, GstMeasureWindow, index),
        moments + index, self->windows->len);
  }
}
