/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstfilterrecursion.h"

#define GPU_STEP 17

/* A larger team would spend more time in the scan's barriers. */
#define GPU_GROUP_SIZE (1 << GST_FILTER_SECTION_ROUNDS)

/* On a GPU, a longer row is divided into spans. That costs a second reading,
 * but lets a few such rows fill the device. */
#define LONGEST_SPAN 65536
#define SPAN_TILES 8
#define MAX_SPANS 256

/* Each sample's share of a section takes as long as copying this many bytes. */
#define SECTION_COST 6

/* Writes the coefficients that the recurrence itself needs. They are computed
 * from the distance of the poles from 1, so that nothing cancels. */
static void
write_recurrence (const GstFilterSection *section, gdouble *weights)
{
  const gdouble *b = section->b;
  const gdouble distance = 1 - section->sigma;
  const gdouble slope = b[1] + 2 * b[0];

  weights[GST_FILTER_SECTION_DIRECT] = b[0];
  weights[GST_FILTER_SECTION_INPUTS] = slope - 2 * distance * b[0];
  weights[GST_FILTER_SECTION_INPUTS + 1] = (b[0] + b[1] + b[2]) -
      distance * slope + b[0] * (distance * distance + section->delta);
  weights[GST_FILTER_SECTION_SIGMA] = section->sigma;
  weights[GST_FILTER_SECTION_DELTA] = section->delta;
}

/* Writes the state in which the section starts, if the feed starts with 1.
 * @input: the section's first input then
 * Returns: its first output */
static gdouble
write_start (const GstFilterSection *section, gdouble input, gdouble *weights)
{
  gdouble *start = weights + GST_FILTER_SECTION_START;

  if (section->is_settled) {
    start[0] = (gst_filter_section_get_gain (section) - section->b[0]) * input;
    start[1] = (1 - section->sigma) * start[0] -
        weights[GST_FILTER_SECTION_INPUTS] * input;
  }
  return section->b[0] * input + start[0];
}

/* Writes the powers of A that move a state on by 1, 2, 4 and more lanes. */
static void
write_powers (const GstFilterSection *section, gdouble *weights)
{
  gdouble *powers = weights + GST_FILTER_SECTION_POWERS;
  gdouble p = 1, q = 0;
  guint exponent = 0;

  for (gsize k = 0; k < GST_FILTER_SECTION_ROUNDS; k++) {
    for (; exponent < (guint) GPU_STEP << k; exponent++) {
      const gdouble next = section->sigma * p + section->delta * q;

      q = section->sigma * q + p;
      p = next;
    }
    powers[2 * k] = p;
    powers[2 * k + 1] = q;
  }
}

/* Moves a section's @state on by the sample @x.
 * Returns: its output */
static gdouble
run_section (const gdouble *weights, gdouble x, gdouble *state)
{
  const gdouble *inputs = weights + GST_FILTER_SECTION_INPUTS;
  const gdouble sigma = weights[GST_FILTER_SECTION_SIGMA];
  const gdouble u = state[0], w = state[1];

  state[0] = sigma * u + w + inputs[0] * x;
  state[1] = sigma * w + weights[GST_FILTER_SECTION_DELTA] * u + inputs[1] * x;
  return weights[GST_FILTER_SECTION_DIRECT] * x + u;
}

/* Writes the response to each of eight samples, and to each part of the state.
 */
static void
write_block (gdouble *weights)
{
  for (gsize i = 0; i < 10; i++) {
    gdouble *row = weights + GST_FILTER_SECTION_BLOCK + 10 * i;

    row[i] = 1;
    for (guint k = 0; k < 8; k++)
      row[k] = run_section (weights, row[k], row + 8);
  }
}

/* Moves the state of the whole cascade on by @n_samples of zeros. */
static void
run_cascade (
    const gdouble *weights, gsize n_sections, guint n_samples, gdouble *state)
{
  for (guint i = 0; i < n_samples; i++) {
    gdouble x = 0;

    for (gsize s = 0; s < n_sections; s++)
      x = run_section (weights + s * GST_FILTER_SECTION_SIZE, x, state + 2 * s);
  }
}

/* Appends the matrices that move the cascade's state on by 0, 1, 2 and more
 * spans. */
static void
add_span_powers (GArray *weights, gsize n_sections, guint span, guint n_powers)
{
  const gsize order = 2 * n_sections, first = weights->len;
  g_autofree gdouble *columns = g_new0 (gdouble, order * order);

  g_array_set_size (weights, first + n_powers * order * order);

  gdouble *power = &g_array_index (weights, gdouble, first);

  for (gsize k = 0; k < order; k++) {
    power[k * order + k] = columns[k * order + k] = 1;
    run_cascade (
        (const gdouble *) weights->data, n_sections, span, columns + k * order);
  }
  for (guint n = 1; n < n_powers; n++, power += order * order) {
    for (gsize i = 0; i < order * order; i++) {
      for (gsize k = 0; k < order; k++)
        power[order * order + i] +=
            power[i / order * order + k] * columns[i % order * order + k];
    }
  }
}

void
gst_filter_recursion_lay_out (GstFilterLayout *layout)
{
  const GstFilterPass *pass = layout->pass;
  const guint n_sections = pass->sections->len;
  const guint length = pass->first + pass->count;
  const guint tile =
      gst_filter_layout_choose_team (layout, length, GPU_STEP, GPU_GROUP_SIZE);
  const guint n_tiles = gst_filter_count_pieces (length, tile);
  const guint span = layout->device->is_gpu && length > LONGEST_SPAN
      ? tile * MAX (SPAN_TILES, gst_filter_count_pieces (n_tiles, MAX_SPANS))
      : length;
  const guint n_spans = gst_filter_count_pieces (length, span);
  const guint64 cost = (guint64) length * n_sections * SECTION_COST;
  gdouble input = 1;

  g_array_set_size (layout->weights, n_sections * GST_FILTER_SECTION_SIZE);
  for (gsize s = 0; s < n_sections; s++) {
    const GstFilterSection *section =
        &g_array_index (pass->sections, GstFilterSection, s);
    gdouble *weights =
        &g_array_index (layout->weights, gdouble, s * GST_FILTER_SECTION_SIZE);

    write_recurrence (section, weights);
    input = write_start (section, input, weights);
    write_powers (section, weights);
    write_block (weights);
  }

  gst_filter_layout_add_file (layout, "recursion.cl");
  gst_filter_layout_define (layout, "HAS_SPANS", n_spans > 1);
  layout->works_in_doubles = TRUE;
  layout->params.size = (gint) n_sections;
  layout->params.span = (gint) span;
  layout->params.table = layout->weights->len;
  if (n_spans > 1) {
    add_span_powers (layout->weights, n_sections, span, n_spans - 1);
    layout->scratch_size = sizeof (gdouble) * 2 * n_sections * (n_spans - 1);
    gst_filter_layout_add_launch (layout, "filter_spans", n_spans - 1, cost);
  }
  gst_filter_layout_add_launch (layout, "filter_recursion", n_spans, cost);
}
