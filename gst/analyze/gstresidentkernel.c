/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstresidentkernel.h"

#include "kernels/resident.h"
#include "opencl/gstclkeeper.h"
#include "opencl/gstclprogram.h"
#include "opencl/gstclshared.h"

#include <string.h>

/* Beyond these bytes, moved and read for a record, a launch is faster than one
 * work-group. Within one launch they also bound its time. */
#define MAX_RECORD_WORK (4 << 20)
#define MAX_LAUNCH_WORK (64 << 20)
#define MAX_TURNS 4096

/* As many loads as may be in flight hide the bus. */
#define GPU_GROUP 256

#define CACHE_LINE 128
#define MAX_TRIALS 32

struct _GstResidentKernel {
  const GstMeasureRecipe *recipe;
  const GstMeasureTables *tables;
  GstMeasureShape shape;
  GstResidentParams params;
  gsize record_size;
  guint group;

  cl_kernel kernel;
  GstClShared *shared;
  cl_mem served, record, answers;
  GstClKeeper *keeper;

  guint32 request; /* the number of the last; it wraps */
  guint32 *reply;  /* without its request numbers */
};

/* Requests. */

static guint32
add_up (const guint8 *data, gsize size)
{
  guint32 sums[GST_RESIDENT_PIECE / sizeof (guint32)] = { 0 };
  guint32 last[G_N_ELEMENTS (sums)] = { 0 };
  guint32 total = 0;

  for (; size >= sizeof sums; data += sizeof sums, size -= sizeof sums) {
    guint32 piece[G_N_ELEMENTS (sums)];

    memcpy (piece, data, sizeof piece);
    for (gsize i = 0; i < G_N_ELEMENTS (sums); i++)
      sums[i] += piece[i];
  }
  memcpy (last, data, size);
  for (gsize i = 0; i < G_N_ELEMENTS (sums); i++)
    total += sums[i] + last[i];
  return total;
}

/* The number is read before its half of the word, which came with it.
 * @n_read: (inout): words
 * Returns: TRUE if that is all of them */
static gboolean
read_reply (GstResidentKernel *self, gsize *n_read)
{
  const guint32 *halves =
      (guint32 *) ((guint8 *) self->shared->data + self->params.reply_at);

  for (; *n_read < self->params.n_words; ++*n_read) {
    const guint32 *word = halves + 2 * *n_read;

    if ((guint32) g_atomic_int_get (&word[1]) != self->request)
      return FALSE;
    self->reply[*n_read] = g_atomic_int_get (&word[0]);
  }
  return TRUE;
}

static gboolean
refuse_sharing (GError **error, const gchar *symptom)
{
  g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SYNC,
      "the device does not keep up with the memory that it shares with the "
      "host: %s",
      symptom);
  return FALSE;
}

static gboolean
await_reply (GstResidentKernel *self, GError **error)
{
  const gint64 start = g_get_monotonic_time ();
  const guint mark = gst_cl_keeper_mark (self->keeper);
  gboolean overdue = FALSE;
  gsize n_read = 0;

  while (!read_reply (self, &n_read)) {
    if (overdue)
      return refuse_sharing (error, "it gave no answer");
    if (!gst_cl_keeper_check (self->keeper, error))
      return FALSE;
    overdue = gst_cl_keeper_has_run_since (self->keeper, mark);
    gst_cl_pause_awake (g_get_monotonic_time () - start);
  }
  return TRUE;
}

/* The checksum is taken while the device works. */
static gboolean
ask (GstResidentKernel *self, const guint8 *record, GError **error)
{
  guint8 *shared = self->shared->data;

  memcpy (shared + GST_RESIDENT_RECORD_AT, record, self->record_size);
  self->request = (self->request + 1) % GST_RESIDENT_STOP;
  g_atomic_int_set ((guint32 *) shared, self->request);

  const guint32 checksum = add_up (record, self->record_size);

  return await_reply (self, error) &&
      (self->reply[GST_RESIDENT_WORD_CHECKSUM] == checksum ||
          refuse_sharing (error, "it read other samples than were written"));
}

GstMemory *
gst_resident_kernel_measure (
    GstResidentKernel *self, const guint8 *data, guint count, GError **error)
{
  const gsize size = gst_measure_recipe_get_answer_size (self->recipe);
  const gsize moments =
      self->shape.moments.n_results * sizeof (GstMeasureMoments);
  const gsize findings = size - moments;
  const guint8 *reply = (guint8 *) &self->reply[GST_RESIDENT_WORD_ANSWERS];
  g_autofree guint8 *answers = g_malloc_n (count, size);

  for (gsize i = 0; i < count; i++) {
    if (!ask (self, data + i * self->record_size, error))
      return NULL;
    memcpy (answers + i * moments, reply, moments);
    memcpy (
        answers + count * moments + i * findings, reply + moments, findings);
  }

  guint8 *all = g_steal_pointer (&answers);
  return gst_memory_new_wrapped (
      0, all, count * size, 0, count * size, all, g_free);
}

/* Setting up. */

static gboolean
launch (GstClJob *job, guint max_polls, gpointer data, GError **error)
{
  const GstResidentKernel *self = data;
  GstResidentParams params = self->params;

  params.max_polls = max_polls;

  const GstClArgument arguments[] = {
    GST_CL_ARGUMENT (params),
    GST_CL_ARGUMENT (self->shape.moments),
    GST_CL_ARGUMENT (self->shape.probes),
    GST_CL_BUFFER_ARGUMENT (self->shared->handle),
    GST_CL_BUFFER_ARGUMENT (self->served),
    GST_CL_BUFFER_ARGUMENT (self->record),
    GST_CL_BUFFER_ARGUMENT (self->tables->windows),
    GST_CL_BUFFER_ARGUMENT (self->tables->spans),
    GST_CL_BUFFER_ARGUMENT (self->tables->probes),
    GST_CL_BUFFER_ARGUMENT (self->answers),
  };

  return gst_cl_job_launch (job,
      &(GstClLaunch){ self->kernel, arguments, G_N_ELEMENTS (arguments),
          { self->group, 1 }, { self->group, 1 } },
      error);
}

static gboolean
plan (GstResidentKernel *self, GError **error)
{
  const guint64 answer_size = gst_measure_recipe_get_answer_size (self->recipe);
  const guint64 work =
      self->record_size + self->shape.bytes_read + 2 * answer_size;
  const gsize padded = GST_ROUND_UP_N (self->record_size, GST_RESIDENT_PIECE);

  if (work > MAX_RECORD_WORK) {
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NO_SPACE_LEFT,
        "moving and measuring a record takes %" G_GUINT64_FORMAT
        " bytes of traffic, and one work-group is too slow for more than %d",
        work, MAX_RECORD_WORK);
    return FALSE;
  }

  self->params = (GstResidentParams){
    .max_turns = MIN (MAX_LAUNCH_WORK / work, MAX_TURNS),
    .n_pieces = padded / GST_RESIDENT_PIECE,
    .reply_at = GST_ROUND_UP_N (GST_RESIDENT_RECORD_AT + padded, CACHE_LINE),
    .n_words = GST_RESIDENT_WORD_ANSWERS + answer_size / sizeof (guint32),
  };
  return TRUE;
}

static gboolean
allocate (GstResidentKernel *self, GstClContext *context, GError **error)
{
  const GstResidentParams *params = &self->params;
  const struct {
    cl_mem *buffer;
    gsize size;
  } buffers[] = {
    { &self->served, sizeof (cl_uint) },
    { &self->record, (gsize) params->n_pieces * GST_RESIDENT_PIECE },
    { &self->answers, params->n_words * sizeof (cl_uint) },
  };

  self->reply = g_new (guint32, params->n_words);
  self->shared = gst_cl_shared_new (
      context, params->reply_at + params->n_words * sizeof (cl_ulong), error);
  if (!self->shared)
    return FALSE;

  for (gsize i = 0; i < G_N_ELEMENTS (buffers); i++) {
    *buffers[i].buffer =
        gst_cl_context_create_filled (context, NULL, buffers[i].size, error);
    if (!*buffers[i].buffer)
      return FALSE;
  }
  return TRUE;
}

static gboolean
build (GstResidentKernel *self, GstClContext *context, GError **error)
{
  static const gchar *const files[] = { "types.h", "pair.cl", "moments.h",
    "probes.h", "resident.h", "chunk.cl", "moments.cl", "measure.cl",
    "probe.cl", "resident.cl", NULL };

  self->group = context->device.is_gpu ? GPU_GROUP : self->shape.group;

  /* Integers give the same bits in any order, so a lone window gets everyone.
   */
  GstMeasureParams *moments = &self->shape.moments;
  if (!self->recipe->info.format->is_float && moments->n_results == 1 &&
      moments->team > 1)
    moments->team = self->group;

  g_autofree gchar *options = g_strdup_printf ("-DGROUP=%u -DPROBES=%d %s",
      self->group, self->shape.probes.n_probes > 0, self->shape.options);

  self->kernel = gst_cl_kernel_build (context,
      &(GstClKernelSource){
          "resident", files, self->recipe->info.format, options },
      error);
  return self->kernel != NULL;
}

/* One launch that serves two different records has seen the host's writes, and
 * the host its own, while it ran. */
static gboolean
try_out (GstResidentKernel *self, GError **error)
{
  g_autofree guint8 *record = g_malloc (self->record_size);

  for (gint trial = 1; trial <= MAX_TRIALS; trial++) {
    memset (record, trial, self->record_size);
    if (!ask (self, record, error))
      return FALSE;
    if (self->reply[GST_RESIDENT_WORD_TURN] > 1)
      return TRUE;
  }
  return refuse_sharing (error, "it answers only once in a launch");
}

GstResidentKernel *
gst_resident_kernel_new (GstClPool *pool, const GstMeasureRecipe *recipe,
    const GstMeasureKernel *measure, GError **error)
{
  GstClContext *context = gst_cl_pool_get_context (pool);
  g_autoptr (GstResidentKernel) self = g_new0 (GstResidentKernel, 1);

  self->recipe = recipe;
  self->tables = gst_measure_kernel_get_tables (measure);
  self->shape =
      gst_measure_kernel_get_shape (measure, &(GstClSlice){ .count = 1 });
  self->record_size = gst_record_info_get_size (&recipe->info);
  if (!plan (self, error) || !allocate (self, context, error) ||
      !build (self, context, error))
    return NULL;

  self->keeper = gst_cl_keeper_new (pool, launch, self, error);
  return self->keeper && try_out (self, error) ? g_steal_pointer (&self) : NULL;
}

void
gst_resident_kernel_free (GstResidentKernel *self)
{
  if (self->shared)
    g_atomic_int_set ((guint32 *) self->shared->data, GST_RESIDENT_STOP);
  g_clear_pointer (&self->keeper, gst_cl_keeper_free);
  g_clear_pointer (&self->kernel, clReleaseKernel);
  g_clear_pointer (&self->served, clReleaseMemObject);
  g_clear_pointer (&self->record, clReleaseMemObject);
  g_clear_pointer (&self->answers, clReleaseMemObject);
  g_clear_pointer (&self->shared, gst_cl_shared_free);
  g_free (self->reply);
  g_free (self);
}
