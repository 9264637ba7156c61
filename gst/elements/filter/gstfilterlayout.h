/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* How a pass runs on a device: its source, its tables and its launches. These
 * depend on the records' length, but never on how many there are, so a record
 * gives the same bytes however the stream is cut into buffers.
 *
 * This makes no OpenCL calls. */

#pragma once

#include "core/opencl/gstcldevice.h"
#include "gstfilterplan.h"

#define GST_FILTER_MAX_FILES 8

/* The usual work-group on a GPU. Its tiles of doubles take 17 KiB of local
 * memory, and up to 25 KiB with their halos. */
#define GST_FILTER_GROUP_SIZE 128

typedef struct {
  const gchar *kernel;
  GstFilterParams params; /* without those that depend on the records */
  guint teams_per_group;
  guint64 cost; /* a row's time, as the bytes that a copy would move */
} GstFilterLaunch;

typedef struct {
  const GstFilterPass *pass;
  const GstClDevice *device;

  const gchar *files[GST_FILTER_MAX_FILES]; /* NULL-terminated */
  GString *options;
  GString *generated;
  guint group_size;
  guint lanes;
  gboolean works_in_doubles;

  /* The kernels' arguments of these names. */
  GArray *indices; /* gint */
  GArray *numbers; /* gdouble, which become floats without doubles */
  GArray *weights; /* gdouble, which become floats unless it works in doubles */
  guint64 scratch_size; /* bytes for each row */

  GstFilterParams params; /* for the next launch that is added */
  GArray *launches;       /* GstFilterLaunch, in their order */
} GstFilterLayout;

/* The arguments must outlive the result.
 * @index: of the pass in @branch
 * @input: the chain's input
 * @output: the chain's output */
GstFilterLayout *gst_filter_layout_new (const GstFilterBranch *branch,
    guint index, const GstRecordInfo *input, const GstRecordInfo *output,
    const GstClDevice *device);
void gst_filter_layout_free (GstFilterLayout *self);

/* The rest is for the files that lay out a core. */

/* Returns: the least power of two that is at least @number */
static inline guint
gst_filter_round_up (guint number)
{
  return number > 1 ? 1U << g_bit_storage (number - 1) : 1;
}

static inline guint
gst_filter_count_pieces (guint total, guint piece)
{
  return (total + piece - 1) / piece;
}

void gst_filter_layout_add_file (GstFilterLayout *self, const gchar *file);

void gst_filter_layout_define (
    GstFilterLayout *self, const gchar *macro, guint value);

/* Returns: the numbers in one of the core's vectors */
guint gst_filter_layout_get_vector_size (const GstFilterLayout *self);

/* Sets the size of a work-group and a team, and the samples of each lane. */
void gst_filter_layout_set_team (
    GstFilterLayout *self, guint group_size, guint lanes, guint step);

/* Chooses those for the device. On a GPU, a team is a whole work-group of
 * @group_size, unless a smaller tile has @samples.
 * Returns: the samples in a tile */
guint gst_filter_layout_choose_team (
    GstFilterLayout *self, guint samples, guint gpu_step, guint group_size);

/* @n_pieces: the teams of each row
 * Returns: (transfer none): the launch, until the next is added */
GstFilterLaunch *gst_filter_layout_add_launch (
    GstFilterLayout *self, const gchar *kernel, guint n_pieces, guint64 cost);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstFilterLayout, gst_filter_layout_free)
