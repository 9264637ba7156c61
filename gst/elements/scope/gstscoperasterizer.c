/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstscoperasterizer.h"

#include <stdlib.h>
#include <string.h>

#define STRIPS 3 /* in a pixel's width */
#define MAX_REACH (GST_SCOPE_PEN_MAX_WIDTH * STRIPS / 2)

/* Positions are clamped to this many panel heights, which keeps infinities out
 * of the arithmetic. */
#define FAR_AWAY 1e6

struct _GstScopeRasterizer {
  gint width, height;
  gint n_strips;
  GstScopeSpan *strips; /* of one trace, in pixels from the top */
  gfloat *steps;        /* each pixel's coverage less that of the one above */
  gfloat *sums;         /* of one row */
  cairo_surface_t *mask;
};

typedef struct {
  gdouble x; /* in strips */
  GstScopeSpan y;
} Point;

GstScopeRasterizer *
gst_scope_rasterizer_new (gint width, gint height)
{
  GstScopeRasterizer *self = g_new (GstScopeRasterizer, 1);

  self->width = width;
  self->height = height;
  self->n_strips = width * STRIPS;
  self->strips = g_new (GstScopeSpan, self->n_strips);
  self->steps = g_try_new0 (gfloat, (gsize) width * (height + 2));
  self->sums = g_new (gfloat, width);
  self->mask = cairo_image_surface_create (CAIRO_FORMAT_A8, width, height);
  if (!self->steps || cairo_surface_status (self->mask) != CAIRO_STATUS_SUCCESS)
    g_clear_pointer (&self, gst_scope_rasterizer_free);
  return self;
}

void
gst_scope_rasterizer_free (GstScopeRasterizer *self)
{
  cairo_surface_destroy (self->mask);
  g_free (self->sums);
  g_free (self->steps);
  g_free (self->strips);
  g_free (self);
}

gboolean
gst_scope_rasterizer_has_size (
    const GstScopeRasterizer *self, gint width, gint height)
{
  return self->width == width && self->height == height;
}

static void
mark (GstScopeRasterizer *self, gint strip, GstScopeSpan y)
{
  gst_scope_span_join (&self->strips[MIN (strip, self->n_strips - 1)], y);
}

/* Marks both sides of each border between strips that the line crosses. */
static void
join_points (GstScopeRasterizer *self, const Point *from, const Point *to)
{
  for (gint border = (gint) from->x + 1; border <= to->x; border++) {
    const gdouble part = (border - from->x) / (to->x - from->x);
    const GstScopeSpan y = { from->y.low + part * (to->y.low - from->y.low),
      from->y.high + part * (to->y.high - from->y.high) };

    mark (self, border - 1, y);
    mark (self, border, y);
  }
}

/* The pen's range, on a scale that is linear in the picture. */
typedef struct {
  const GstScopePen *pen;
  gdouble top, size;
} Scale;

static Scale
get_scale (const GstScopePen *pen)
{
  const gdouble top = gst_scope_range_scale (pen->range, pen->range->high);

  return (Scale){ pen, top,
    top - gst_scope_range_scale (pen->range, pen->range->low) };
}

/* Returns: in pixels from the top */
static inline GstScopeSpan
locate (const GstScopeRasterizer *self, const Scale *scale, GstScopeSpan values)
{
  const GstScopeRange *range = scale->pen->range;
  const gdouble upper =
      (scale->top - gst_scope_range_scale (range, values.high)) / scale->size;
  const gdouble lower =
      (scale->top - gst_scope_range_scale (range, values.low)) / scale->size;
  const GstScopeSpan y = { CLAMP (upper, -FAR_AWAY, FAR_AWAY) * self->height,
    CLAMP (lower, -FAR_AWAY, FAR_AWAY) * self->height };

  return scale->pen->is_inverted
      ? (GstScopeSpan){ self->height - y.high, self->height - y.low }
      : y;
}

static void
lay_out_trace (GstScopeRasterizer *self, const GstScopeTrace *trace,
    guint channel, const GstScopePen *pen)
{
  const GstScopeSpan *columns =
      trace->columns + (gsize) channel * trace->n_columns;
  const Scale scale = get_scale (pen);
  Point last = { 0, GST_SCOPE_SPAN_EMPTY };

  for (gint i = 0; i < self->n_strips; i++)
    self->strips[i] = GST_SCOPE_SPAN_EMPTY;

  for (guint i = 0; i < trace->n_columns; i++) {
    Point point = { gst_scope_trace_locate (trace, i) * self->n_strips,
      GST_SCOPE_SPAN_EMPTY };

    if (!gst_scope_span_is_empty (columns[i])) {
      point.y = locate (self, &scale, columns[i]);
      mark (self, (gint) point.x, point.y);
      if (!gst_scope_span_is_empty (last.y))
        join_points (self, &last, &point);
    }
    last = point;
  }

  /* A record of one sample is drawn as a horizontal line. */
  if (trace->n_columns == 1 && !gst_scope_span_is_empty (last.y))
    join_points (self, &last, &(Point){ self->n_strips, last.y });
}

/* A strip takes every bin that it touches, even at its left border only. That
 * joins it to the strip before. */
static void
lay_out_bins (GstScopeRasterizer *self, const guint64 *counts, guint n_bins,
    const GstScopePen *pen)
{
  const Scale scale = get_scale (pen);
  const guint64 n_strips = self->n_strips;

  for (guint64 i = 0; i < n_strips; i++) {
    const guint64 first = i > 0 ? (i * n_bins - 1) / n_strips : 0;
    const guint64 last = ((i + 1) * n_bins - 1) / n_strips;
    guint64 low = G_MAXUINT64, high = 0;

    for (guint64 bin = first; bin <= last; bin++) {
      low = MIN (low, counts[bin]);
      high = MAX (high, counts[bin]);
    }
    self->strips[i] =
        locate (self, &scale, (GstScopeSpan){ (gdouble) low, (gdouble) high });
  }
}

/* Changes the coverage of the pixels in column @x by @change, from @y down. */
static void
add_step (GstScopeRasterizer *self, gint x, gdouble y, gdouble change)
{
  const gdouble inside = CLAMP (y, 0, self->height);
  const gint row = (gint) inside;
  gfloat *step = self->steps + (gsize) row * self->width + x;

  step[0] += (gfloat) (change * (row + 1 - inside));
  step[self->width] += (gfloat) (change * (inside - row));
}

/* The pen is round, and stays inside the panel. */
static void
stroke_strips (GstScopeRasterizer *self, const GstScopePen *pen)
{
  const gdouble radius = MIN (pen->width, self->height) / 2;
  const gint reach = MIN ((gint) (radius * STRIPS), MAX_REACH);
  GstScopeSpan *strips = self->strips;
  gdouble half_heights[MAX_REACH + 1]; /* by strips from the pen's middle */

  for (gint i = 0; i <= reach; i++)
    half_heights[i] =
        sqrt (fmax (pow (radius, 2) - pow ((gdouble) i / STRIPS, 2), 0));

  for (gint i = 0; i < self->n_strips; i++) {
    if (!gst_scope_span_is_empty (strips[i]))
      strips[i] = (GstScopeSpan){ MIN (strips[i].low, self->height - radius),
        MAX (strips[i].high, radius) };
  }

  for (gint i = 0; i < self->n_strips; i++) {
    const gint last = MIN (i + reach, self->n_strips - 1);
    GstScopeSpan y = GST_SCOPE_SPAN_EMPTY;

    for (gint j = MAX (i - reach, 0); j <= last; j++) {
      const gdouble half = half_heights[abs (j - i)];

      gst_scope_span_join (
          &y, (GstScopeSpan){ strips[j].low - half, strips[j].high + half });
    }
    if (!gst_scope_span_is_empty (y)) {
      add_step (self, i / STRIPS, y.low, pen->weight / STRIPS);
      add_step (self, i / STRIPS, y.high, -pen->weight / STRIPS);
    }
  }
}

void
gst_scope_rasterizer_add (GstScopeRasterizer *self, const GstScopeTrace *trace,
    guint channel, const GstScopePen *pen)
{
  lay_out_trace (self, trace, channel, pen);
  stroke_strips (self, pen);
}

void
gst_scope_rasterizer_add_bins (GstScopeRasterizer *self, const guint64 *counts,
    guint n_bins, const GstScopePen *pen, gdouble fill)
{
  lay_out_bins (self, counts, n_bins, pen);
  for (gint i = 0; i < self->n_strips; i++)
    add_step (self, i / STRIPS, self->strips[i].low, fill / STRIPS);
  stroke_strips (self, pen);
}

cairo_surface_t *
gst_scope_rasterizer_take_mask (GstScopeRasterizer *self, gboolean soft)
{
  const gsize width = self->width;
  const gsize stride = cairo_image_surface_get_stride (self->mask);
  gfloat *sums = self->sums;

  cairo_surface_flush (self->mask);
  memset (sums, 0, width * sizeof *sums);
  for (gint y = 0; y < self->height; y++) {
    const gfloat *steps = self->steps + y * width;
    guint8 *row = cairo_image_surface_get_data (self->mask) + y * stride;

    for (gsize x = 0; x < width; x++) {
      const gfloat coverage = sums[x] += steps[x];

      if (coverage < 1.0F / G_MAXUINT8)
        row[x] = 0;
      else
        row[x] = (guint8) (0.5F +
            G_MAXUINT8 *
                (soft ? coverage / (1 + coverage) : MIN (coverage, 1)));
    }
  }
  memset (self->steps, 0, width * (self->height + 2) * sizeof *self->steps);
  cairo_surface_mark_dirty (self->mask);
  return self->mask;
}
