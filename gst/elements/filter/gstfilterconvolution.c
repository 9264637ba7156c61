/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstfilterconvolution.h"

#include "compute/fourier/gstffthost.h"
#include "compute/fourier/gstfftphase.h"

#include <math.h>

/* The most taps for which the direct kernel is the faster. */
#define GPU_DIRECT_TAPS 64
#define CPU_DIRECT_TAPS 128
#define DIRECT_STEP 17

/* Floats err by up to about 1e-6 of the largest input, times the root of the
 * sum of the squared taps. The subtracted sample adds as much times the taps'
 * sum. Beyond these, a filter that rejects most of its input could miss the
 * bound of 1e-5. */
#define MAX_FLOAT_NORM 2
#define MAX_FLOAT_SUM 4

/* The inner transform fills 32 KiB of local memory. */
#define LEAST_INNER 256
#define FLOAT_INNER 4096
#define DOUBLE_INNER 2048

/* The time of a point's inner transforms and of an outer stage in both
 * directions, as the numbers that a copy would move. */
#define INNER_COST 10
#define OUTER_COST 8

static guint
get_largest_inner (const GstFilterLayout *layout)
{
  return layout->works_in_doubles ? DOUBLE_INNER : FLOAT_INNER;
}

static guint
count_outer_stages (const GstFilterLayout *layout, guint block)
{
  const guint parts = block / get_largest_inner (layout);

  return parts > 1 ? gst_filter_count_pieces (g_bit_storage (parts - 1), 4) : 0;
}

static gsize
reverse_bits (gsize number, gsize count)
{
  gsize reversed = 0;

  for (gsize bit = 1; bit < count; bit *= 2)
    reversed = 2 * reversed + ((number & bit) != 0);
  return reversed;
}

/* Appends the table for a stage that splits a transform of @length points into
 * @radix parts. */
static void
add_twiddles (GArray *weights, guint length, guint radix)
{
  const gsize first = weights->len, stride = length / radix;

  g_array_set_size (weights, first + 2 * (gsize) length);
  for (gsize j = 0; j < radix; j++) {
    gdouble *row = &g_array_index (weights, gdouble, first + 2 * j * stride);
    const gsize frequency = reverse_bits (j, radix);

    for (gsize column = 0; column < stride; column++) {
      const gdouble angle = gst_fft_angle (column * frequency, length);

      row[column] = cos (angle);
      row[stride + column] = sin (angle);
    }
  }
}

/* The kernel reads each part's spectrum as [16][re, im][inner / 16]. */
static void
add_spectrum (GArray *weights, cl_double2 *response, guint block, guint inner)
{
  const gsize first = weights->len, columns = inner / 16;

  gst_fft_host_transform_unsorted (response, block);
  g_array_set_size (weights, first + 2 * (gsize) block);
  for (gsize i = 0; i < block; i++) {
    gdouble *entry = &g_array_index (weights, gdouble,
        first + 2 * (i - i % inner + i % 16 * columns) + i % inner / 16);

    entry[0] = response[i].s[0] / block;
    entry[columns] = response[i].s[1] / block;
  }
}

/* Adds the launch that splits or joins the transforms of @span points. */
static void
add_outer_launch (GstFilterLayout *layout, const gchar *kernel, guint span,
    guint table, guint n_pieces, guint64 cost)
{
  layout->params.span = (gint) span;
  layout->params.table = table;
  gst_filter_layout_add_launch (layout, kernel, n_pieces, cost);
}

/* @response: the cyclic impulse response, which is overwritten
 * @n_blocks: of each row */
static void
lay_out_blocks (
    GstFilterLayout *layout, cl_double2 *response, guint block, guint n_blocks)
{
  const gboolean is_gpu = layout->device->is_gpu;
  const gsize size = layout->works_in_doubles ? 8 : 4;
  const guint inner = MIN (block, get_largest_inner (layout));
  const guint n_stages = count_outer_stages (layout, block);
  const guint radix = n_stages > 0 ? block / inner >> 4 * (n_stages - 1) : 1;
  const guint64 n_points = (guint64) n_blocks * block;
  const guint64 outer_cost = n_points * size * OUTER_COST / 2;
  guint spans[8], tables[8], n_pieces[8];

  gst_filter_layout_add_file (layout, "fft.cl");
  gst_filter_layout_add_file (layout, "convolution.cl");
  gst_filter_layout_set_team (layout,
      is_gpu ? get_largest_inner (layout) / 16 : 1, is_gpu ? inner / 16 : 1,
      16);
  gst_filter_layout_define (layout, "BLOCK", block);
  gst_filter_layout_define (layout, "INNER", inner);
  gst_filter_layout_define (layout, "RADIX", radix);
  layout->scratch_size = n_stages > 0 ? n_points * 2 * size : 0;

  add_twiddles (layout->weights, inner / 16, 16);
  add_twiddles (layout->weights, inner, 16);
  add_spectrum (layout->weights, response, block, inner);

  for (guint i = 0, span = block; i < n_stages; i++) {
    const guint parts = i == 0 ? radix : 16;

    spans[i] = span;
    tables[i] = layout->weights->len;
    n_pieces[i] = n_points / parts / GST_FILTER_FFT_COLUMNS;
    add_twiddles (layout->weights, span, parts);
    add_outer_launch (layout,
        i == 0 ? "filter_split_block" : "filter_split_parts", span, tables[i],
        n_pieces[i], outer_cost);
    span /= parts;
  }
  gst_filter_layout_add_launch (
      layout, "filter_convolve", n_points / inner, n_points * size * INNER_COST)
      ->teams_per_group *= gst_filter_layout_get_vector_size (layout);
  for (guint i = n_stages; i-- > 0;)
    add_outer_launch (layout,
        i == 0 ? "filter_join_block" : "filter_join_parts", spans[i], tables[i],
        n_pieces[i], outer_cost);
}

static guint
count_blocks (const GstFilterPass *pass, guint block)
{
  return gst_filter_count_pieces (
      pass->count, 2 * (block - pass->taps->len + 1));
}

static guint
choose_block (const GstFilterLayout *layout)
{
  const guint least =
      gst_filter_round_up (MAX (layout->pass->taps->len, LEAST_INNER));
  guint64 best_cost = G_MAXUINT64;
  guint best = least;

  for (guint block = least; block <= MAX (16 * least, FLOAT_INNER);
       block *= 2) {
    const guint64 cost = (guint64) count_blocks (layout->pass, block) * block *
        (INNER_COST + OUTER_COST * count_outer_stages (layout, block));

    if (cost < best_cost) {
      best_cost = cost;
      best = block;
    }
  }
  return best;
}

static void
lay_out_direct (GstFilterLayout *layout)
{
  const GstFilterPass *pass = layout->pass;
  const guint size = GST_FILTER_TAP_GROUP *
      gst_filter_count_pieces (pass->taps->len, GST_FILTER_TAP_GROUP);
  const guint halo = gst_filter_round_up (MAX (size, 32));

  /* With smaller tiles, the halos of doubles would overfill local memory. */
  const guint tile = gst_filter_layout_choose_team (
      layout, MAX (pass->count, 2 * halo), DIRECT_STEP, GST_FILTER_GROUP_SIZE);

  g_array_set_size (layout->weights, size);
  for (guint i = 0; i < pass->taps->len; i++)
    g_array_index (layout->weights, gdouble, size - 1 - i) =
        g_array_index (pass->taps, gdouble, i);

  gst_filter_layout_add_file (layout, "fir.cl");
  gst_filter_layout_define (layout, "HALO", halo);
  layout->params.size = (gint) size;
  gst_filter_layout_add_launch (layout, "filter_fir",
      gst_filter_count_pieces (pass->count, tile),
      (guint64) pass->count * size / 8);
}

void
gst_filter_convolution_lay_out_fir (GstFilterLayout *layout)
{
  const guint n_taps = layout->pass->taps->len;
  const gdouble *taps = (const gdouble *) layout->pass->taps->data;
  gdouble sum = 0, norm = 0;

  for (guint i = 0; i < n_taps; i++) {
    sum += taps[i];
    norm = hypot (norm, taps[i]);
  }
  layout->works_in_doubles = layout->device->has_doubles &&
      (norm > MAX_FLOAT_NORM || fabs (sum) > MAX_FLOAT_SUM);
  layout->params.tap_sum = layout->numbers->len;
  g_array_append_val (layout->numbers, sum);

  if (n_taps <= (layout->device->is_gpu ? GPU_DIRECT_TAPS : CPU_DIRECT_TAPS)) {
    lay_out_direct (layout);
    return;
  }

  const guint block = choose_block (layout);
  g_autofree cl_double2 *response = g_new0 (cl_double2, block);

  for (guint i = 0; i < n_taps; i++)
    response[i].s[0] = taps[i];
  layout->params.size = (gint) n_taps;
  gst_filter_layout_define (layout, "ENVELOPE", 0);
  lay_out_blocks (layout, response, block, count_blocks (layout->pass, block));
}

/* Returns: the cyclic impulse response of the Hilbert transform of @length
 * samples, at @lag. At an even length, that is only for odd lags. */
static gdouble
get_hilbert_response (guint length, guint lag)
{
  const gdouble sign = lag > length / 2 ? -1 : 1;
  const guint nearer = MIN (lag, length - lag);
  const gdouble angle = G_PI * nearer / length;

  if (length % 2 == 0)
    return sign * 2 / tan (angle) / length;
  return sign * (nearer % 2 == 1 ? 1 / tan (angle / 2) : -tan (angle / 2)) /
      length;
}

/* A cyclic convolution of any length fits in a block of twice that length, with
 * the response on both sides of 0. */
void
gst_filter_convolution_lay_out_envelope (GstFilterLayout *layout)
{
  const guint length = layout->pass->feed_length;
  const guint packed = length % 2 == 0 ? 2 : 1;
  const guint n_points = length / packed;
  const gboolean fits =
      n_points >= LEAST_INNER && gst_filter_round_up (n_points) == n_points;
  const guint block = fits
      ? n_points
      : gst_filter_round_up (MAX (2 * n_points - 1, LEAST_INNER));
  g_autofree cl_double2 *response = g_new0 (cl_double2, block);

  for (guint i = 0; i < n_points; i++) {
    response[i].s[0] = get_hilbert_response (length, packed * i + packed - 1);
    if (i > 0)
      response[block - n_points + i] = response[i];
  }
  gst_filter_layout_define (layout, "ENVELOPE", packed);
  lay_out_blocks (layout, response, block, 1);
}
