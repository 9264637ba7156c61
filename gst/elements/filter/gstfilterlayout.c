/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstfilterlayout.h"

#include "gstfilterconvolution.h"
#include "gstfilterrecursion.h"
#include "gstfiltersource.h"

#include <math.h>

/* The samples of each lane on a GPU. */
#define SAMPLES_STEP 16
#define WINDOW_STEP 17

/* A CPU's tile. Its first and last in a row get no vector instructions, so
 * short rows have short tiles. */
#define CPU_STEP 256
#define CPU_SHORT_STEP 32
#define CPU_SHORT_ROW 2048

#define CPU_VECTOR_BYTES 32

/* A top-hat's team takes the whole windows that fit in this many tiles. */
#define TOPHAT_TILES 4

/* The bytes that a sample costs if it is only read and written. */
#define SAMPLE_COST (2 * sizeof (gfloat))

void
gst_filter_layout_add_file (GstFilterLayout *self, const gchar *file)
{
  self->files[g_strv_length ((gchar **) self->files)] = file;
}

void
gst_filter_layout_define (
    GstFilterLayout *self, const gchar *macro, guint value)
{
  g_string_append_printf (self->options, " -D%s=%u", macro, value);
}

guint
gst_filter_layout_get_vector_size (const GstFilterLayout *self)
{
  if (self->device->is_gpu)
    return 1;
  return CPU_VECTOR_BYTES /
      (self->works_in_doubles ? sizeof (gdouble) : sizeof (gfloat));
}

void
gst_filter_layout_set_team (
    GstFilterLayout *self, guint group_size, guint lanes, guint step)
{
  self->group_size = group_size;
  self->lanes = lanes;
  gst_filter_layout_define (self, "GROUP_SIZE", group_size);
  gst_filter_layout_define (self, "LANES", lanes);
  gst_filter_layout_define (self, "STEP", step);
}

guint
gst_filter_layout_choose_team (
    GstFilterLayout *self, guint samples, guint gpu_step, guint group_size)
{
  if (!self->device->is_gpu) {
    const guint step = samples < CPU_SHORT_ROW ? CPU_SHORT_STEP : CPU_STEP;

    gst_filter_layout_set_team (self, 1, 1, step);
    return step;
  }

  const guint lanes = MIN (group_size,
      gst_filter_round_up (gst_filter_count_pieces (samples, gpu_step)));

  gst_filter_layout_set_team (self, group_size, lanes, gpu_step);
  return lanes * gpu_step;
}

GstFilterLaunch *
gst_filter_layout_add_launch (
    GstFilterLayout *self, const gchar *kernel, guint n_pieces, guint64 cost)
{
  GstFilterLaunch launch = { kernel, self->params,
    self->group_size / self->lanes, cost };

  launch.params.n_pieces = n_pieces;
  g_array_append_val (self->launches, launch);
  return &g_array_index (
      self->launches, GstFilterLaunch, self->launches->len - 1);
}

static void
add_index (GstFilterLayout *self, gint index)
{
  g_array_append_val (self->indices, index);
}

/* The passes of a branch hand on records that have only its channels. */
static void
add_channels (GstFilterLayout *self, const GstFilterBranch *branch, guint index,
    const GstRecordInfo *input, const GstRecordInfo *output)
{
  const GstFilterPass *pass = self->pass;
  const gboolean is_first = index == 0;
  const gboolean is_last = index == branch->passes->len - 1;
  const guint n_channels = branch->channels->len;

  self->params.n_channels = n_channels;
  self->params.input_stride =
      pass->input_length * (is_first ? input->channels : n_channels);
  self->params.output_stride =
      pass->count * (is_last ? output->channels : n_channels);

  for (guint i = 0; i < n_channels; i++) {
    const GstFilterChannel *channel =
        &g_array_index (branch->channels, GstFilterChannel, i);

    add_index (self,
        (gint) ((is_first ? channel->input : i) * pass->input_length +
            pass->start));
    add_index (self, (gint) ((is_last ? channel->output : i) * pass->count));
    g_array_append_val (self->numbers, channel->gain);
    g_array_append_val (self->numbers, channel->offset);
  }
}

static void
add_feed (GstFilterLayout *self)
{
  const GstFilterPass *pass = self->pass;
  GstFilterParams *params = &self->params;

  gst_filter_layout_define (self, "FEED", pass->feed);
  params->length = (gint) pass->length;
  params->inside_to = params->feed_length = (gint) pass->feed_length;
  params->width = (gint) pass->width;
  params->delay = (gint) pass->delay;
  params->first = (gint) pass->first;
  params->count = (gint) pass->count;

  switch (pass->feed) {
    case GST_FILTER_FEED_EXTENDED:
      params->inside_from = params->width;
      params->inside_to = params->width + params->length;
      break;
    case GST_FILTER_FEED_TRAPEZOID:
    case GST_FILTER_FEED_SMOOTH:
    case GST_FILTER_FEED_DELTA:
      params->inside_from = params->width + params->delay;
      params->inside_to = params->length;
      break;
    default:
      break;
  }

  params->positions = self->indices->len;
  params->fractions = self->numbers->len;
  for (guint i = 0; pass->positions && i < pass->positions->len; i++) {
    gdouble whole;
    const gdouble fraction =
        modf (g_array_index (pass->positions, gdouble, i), &whole);

    add_index (self, (gint) whole);
    g_array_append_val (self->numbers, fraction);
  }
}

static void
lay_out_samples (GstFilterLayout *self)
{
  const GstFilterPass *pass = self->pass;

  gst_filter_layout_add_file (self, "samples.cl");
  if (pass->core == GST_FILTER_CORE_BINS) {
    gst_filter_layout_choose_team (
        self, pass->width, SAMPLES_STEP, GST_FILTER_GROUP_SIZE);
    gst_filter_layout_add_launch (self, "filter_bins", pass->count, 0);
    return;
  }

  const guint tile = gst_filter_layout_choose_team (
      self, pass->count, SAMPLES_STEP, GST_FILTER_GROUP_SIZE);

  gst_filter_layout_add_launch (
      self, "filter_samples", gst_filter_count_pieces (pass->count, tile), 0);
}

static void
lay_out_median (GstFilterLayout *self)
{
  const GstFilterPass *pass = self->pass;
  const guint halo = gst_filter_round_up (MAX (pass->window, 32));
  const guint tile = gst_filter_layout_choose_team (
      self, MAX (pass->count, halo), WINDOW_STEP, GST_FILTER_GROUP_SIZE);

  gst_filter_layout_add_file (self, "median.cl");
  gst_filter_layout_define (self, "HALO", halo);
  self->params.size = (gint) pass->window;
  gst_filter_layout_add_launch (self, "filter_median",
      gst_filter_count_pieces (pass->count, tile),
      (guint64) pass->count * pass->window * 2);
}

static void
lay_out_tophat (GstFilterLayout *self)
{
  const GstFilterPass *pass = self->pass;
  const guint tile = gst_filter_layout_choose_team (
      self, pass->count, WINDOW_STEP, GST_FILTER_GROUP_SIZE);
  const guint span = MAX (TOPHAT_TILES * tile / pass->window, 1) * pass->window;
  const guint n_pieces = gst_filter_count_pieces (pass->count, span);

  gst_filter_layout_add_file (self, "tophat.cl");
  self->params.size = (gint) pass->window;
  self->params.span = (gint) span;
  self->scratch_size = pass->count * sizeof (gfloat);
  gst_filter_layout_add_launch (
      self, "filter_erode", n_pieces, pass->count * SAMPLE_COST);
  gst_filter_layout_add_launch (
      self, "filter_tophat", n_pieces, pass->count * SAMPLE_COST);
}

/* The baselines are found by a launch of their own, before the core's. */
static void
add_baseline (GstFilterLayout *self)
{
  const GstFilterOperation *baseline =
      gst_filter_pass_find_baseline (self->pass);
  GstFilterLaunch launch = { "filter_level", self->params };
  guint size = 0;

  gst_filter_layout_define (self, "HAS_LEVEL", baseline != NULL);
  gst_filter_layout_define (
      self, "ONLY_LEVEL", self->pass->before->len == (baseline ? 1 : 0));
  if (!baseline)
    return;

  launch.params.ranges = self->indices->len;
  launch.params.n_ranges = baseline->step->ranges->len;
  for (guint i = 0; i < launch.params.n_ranges; i++) {
    const GstRecordRange range =
        g_array_index (baseline->step->ranges, GstRecordRange, i);

    add_index (self, (gint) range.from - (gint) baseline->shift);
    add_index (self, (gint) range.to - (gint) baseline->shift);
    size += range.to - range.from;
  }

  const guint lanes = MIN (self->group_size,
      gst_filter_round_up (gst_filter_count_pieces (size, SAMPLES_STEP)));

  launch.params.size = (gint) size;
  launch.params.level_lanes = (gint) lanes;
  launch.params.n_pieces = 1;
  launch.teams_per_group = self->group_size / lanes;
  launch.cost = size * sizeof (gfloat);
  g_array_prepend_val (self->launches, launch);
}

static void
lay_out_core (GstFilterLayout *self)
{
  switch (self->pass->core) {
    case GST_FILTER_CORE_FIR:
      gst_filter_convolution_lay_out_fir (self);
      break;
    case GST_FILTER_CORE_ENVELOPE:
      gst_filter_convolution_lay_out_envelope (self);
      break;
    case GST_FILTER_CORE_RECURSION:
      gst_filter_recursion_lay_out (self);
      break;
    case GST_FILTER_CORE_MEDIAN:
      lay_out_median (self);
      break;
    case GST_FILTER_CORE_TOPHAT:
      lay_out_tophat (self);
      break;
    default:
      lay_out_samples (self);
  }

  /* The cores give only what their own work costs. */
  for (guint i = 0; i < self->launches->len; i++)
    g_array_index (self->launches, GstFilterLaunch, i).cost +=
        (self->pass->length + self->pass->count) * sizeof (gfloat);
}

GstFilterLayout *
gst_filter_layout_new (const GstFilterBranch *branch, guint index,
    const GstRecordInfo *input, const GstRecordInfo *output,
    const GstClDevice *device)
{
  GstFilterLayout *self = g_new (GstFilterLayout, 1);

  *self = (GstFilterLayout){
    .pass = branch->passes->pdata[index],
    .device = device,
    .files = { "types.h" },
    .options = g_string_new (device->has_doubles ? "-DWITH_DOUBLES" : ""),
    .generated = g_string_new (NULL),
    .indices = g_array_new (FALSE, FALSE, sizeof (gint)),
    .numbers = g_array_new (FALSE, FALSE, sizeof (gdouble)),
    .weights = g_array_new (FALSE, TRUE, sizeof (gdouble)),
    .launches = g_array_new (FALSE, FALSE, sizeof (GstFilterLaunch)),
  };
  if (device->has_doubles)
    gst_filter_layout_add_file (self, "operators.h");
  gst_filter_layout_add_file (self, "filter.h");
  gst_filter_layout_add_file (self, "pass.cl");

  add_channels (self, branch, index, input, output);
  gst_filter_source_write (self->pass, self->numbers, self->generated);
  add_feed (self);
  lay_out_core (self);
  add_baseline (self);
  gst_filter_layout_define (
      self, "VECTOR_SIZE", gst_filter_layout_get_vector_size (self));
  g_string_append_printf (
      self->options, " -DWORK=%s", self->works_in_doubles ? "double" : "float");
  return self;
}

void
gst_filter_layout_free (GstFilterLayout *self)
{
  g_string_free (self->options, TRUE);
  g_string_free (self->generated, TRUE);
  g_array_unref (self->indices);
  g_array_unref (self->numbers);
  g_array_unref (self->weights);
  g_array_unref (self->launches);
  g_free (self);
}
