/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstfilterchain.h"

#include "core/opencl/gstclsidequeue.h"
#include "core/records/gstrecordlog.h"
#include "core/records/gstrecordreport.h"
#include "gstfilterkernel.h"

#define GST_CAT_DEFAULT GST_RECORD_LOG_CATEGORY (KERNEL)

/* Records go through all the passes in chunks, whose working memory has about
 * this many bytes. A GPU needs a thousand rows at a time to be busy. On a CPU,
 * a chunk stays in the cache. */
#define GPU_CHUNK_SIZE (512 << 20)
#define CPU_CHUNK_SIZE (8 << 20)

typedef struct {
  GstFilterKernel *kernel;
  guint index; /* in its branch */
  gboolean is_last;
} Pass;

/* A launch that has not been counted yet. */
typedef struct {
  GstClFence *fence;
  guint pass;
} Launch;

/* The working memory. The passes of a branch write the first two in turn. */
typedef enum {
  EVEN_ROWS,
  ODD_ROWS,
  LEVELS,
  SCRATCH,
  N_BUFFERS
} Buffer;

struct _GstFilterChain {
  GstRecordInfo input, output;
  cl_command_queue queue;
  GstClSideQueue timed_queue; /* it has a handle only if launches are timed */

  GArray *passes;
  guint64 cost;             /* of a record, as in GstFilterLaunch */
  guint64 sizes[N_BUFFERS]; /* bytes for each record */
  cl_mem buffers[N_BUFFERS];
  guint launch_records, chunk_records;

  GstProgramTimes *times;
  GArray *launches;
};

static gboolean
needs_doubles (const GstFilterStep *step)
{
  return step->kind == GST_FILTER_STEP_MAP ||
      step->kind == GST_FILTER_STEP_IIR ||
      step->kind == GST_FILTER_STEP_SMOOTH ||
      step->kind == GST_FILTER_STEP_POLEZERO ||
      step->kind == GST_FILTER_STEP_TRAPEZOID;
}

static gboolean
check_device (const GPtrArray *steps, const GstClDevice *device, GError **error)
{
  for (guint i = 0; i < steps->len; i++) {
    if (needs_doubles (steps->pdata[i]) &&
        !gst_cl_device_check_doubles (device, "it", error))
      return gst_filter_step_blame (steps->pdata[i], i, error);
  }
  return TRUE;
}

/* The host calibrates the limits in doubles, so floats might miss them. */
static void
remove_inexact_limits (
    const GPtrArray *steps, const GstClDevice *device, GstRecordInfo *output)
{
  for (guint i = 0; i < steps->len && !device->has_doubles; i++) {
    if (((const GstFilterStep *) steps->pdata[i])->kind ==
        GST_FILTER_STEP_CALIBRATE)
      output->fields.limits = (GstRecordLimits){ 0 };
  }
}

static void
need_memory (GstFilterChain *self, Buffer buffer, guint64 size)
{
  self->sizes[buffer] = MAX (self->sizes[buffer], size);
}

static gboolean
add_pass (GstFilterChain *self, GstClContext *context,
    const GstFilterBranch *branch, guint index, GError **error)
{
  g_autoptr (GstFilterLayout) layout = gst_filter_layout_new (
      branch, index, &self->input, &self->output, &context->device);
  const guint64 n_rows = branch->channels->len;
  Pass pass = { NULL, index, index == branch->passes->len - 1 };

  GST_INFO ("One pass does %s", layout->pass->name->str);
  if (!pass.is_last)
    need_memory (
        self, index % 2, n_rows * layout->pass->count * sizeof (gfloat));
  need_memory (self, LEVELS, n_rows * sizeof (gdouble));
  need_memory (self, SCRATCH, n_rows * layout->scratch_size);
  for (guint i = 0; i < layout->launches->len; i++)
    self->cost +=
        n_rows * g_array_index (layout->launches, GstFilterLaunch, i).cost;

  for (guint i = 0; i < N_BUFFERS; i++) {
    if (!gst_cl_device_check_size (&context->device, self->sizes[i],
            "The working memory for one record", error))
      return FALSE;
  }

  pass.kernel = gst_filter_kernel_new (context, layout,
      index == 0 ? self->input.format : self->output.format, error);
  if (pass.kernel)
    g_array_append_val (self->passes, pass);
  return pass.kernel != NULL;
}

static gboolean
add_passes (GstFilterChain *self, GstClContext *context,
    const GPtrArray *branches, GError **error)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new ();

  for (guint i = 0; i < branches->len; i++) {
    const GstFilterBranch *branch = branches->pdata[i];

    for (guint k = 0; k < branch->passes->len; k++) {
      const GstFilterPass *pass = branch->passes->pdata[k];

      g_ptr_array_add (names, pass->name->str);
      if (!add_pass (self, context, branch, k, error))
        return FALSE;
    }
  }
  self->times = gst_program_times_new_named (
      "the chain", names, self->timed_queue.handle != NULL);
  return TRUE;
}

/* A buffer that is not needed has a few bytes, because the kernels take it. */
static gboolean
allocate_chunk (GstFilterChain *self, GstClContext *context, GError **error)
{
  const GstClDevice *device = &context->device;
  const guint64 chunk_size =
      MIN (device->is_gpu ? GPU_CHUNK_SIZE : CPU_CHUNK_SIZE,
          MIN (device->max_buffer_size, device->memory_size / 32));
  guint64 size = 0;

  for (guint i = 0; i < N_BUFFERS; i++)
    size += self->sizes[i];

  /* The kernels keep their own launches short, so a job may be as long as a
   * copy of its records, or eight launches. */
  self->launch_records = gst_cl_device_get_launch_records (device,
      MAX (gst_record_info_get_size (&self->input) +
              gst_record_info_get_size (&self->output),
          self->cost / 8));
  self->chunk_records = CLAMP (chunk_size / size, 1, self->launch_records);

  for (guint i = 0; i < N_BUFFERS; i++) {
    self->buffers[i] = gst_cl_context_create_filled (context, NULL,
        MAX (self->chunk_records * self->sizes[i], sizeof (gdouble)), error);
    if (!self->buffers[i])
      return FALSE;
  }
  return TRUE;
}

/* Some drivers finish building a kernel only when it is first launched. */
static gboolean
warm_up (GstFilterChain *self, GstClPool *pool, GError **error)
{
  const GstClSlice record = {
    .handle = gst_cl_context_create_filled (gst_cl_pool_get_context (pool),
        NULL, gst_record_info_get_size (&self->input), error),
    .count = 1,
  };

  if (!record.handle)
    return FALSE;

  GstClJob *job = gst_cl_job_new (pool, self->queue);
  const gboolean ran = gst_filter_chain_enqueue (self, job, &record, error) &&
      gst_cl_job_run (job, error);

  gst_cl_job_free (job);
  gst_cl_release_buffer (record.handle);
  g_array_set_size (self->launches, 0);
  return ran;
}

static void
clear_pass (gpointer pass)
{
  gst_filter_kernel_free (((Pass *) pass)->kernel);
}

static void
clear_launch (gpointer launch)
{
  gst_cl_fence_unref (((Launch *) launch)->fence);
}

GstFilterChain *
gst_filter_chain_new (GstClPool *pool, const gchar *text,
    const GstRecordInfo *input, gboolean timed, GError **error)
{
  GstClContext *context = gst_cl_pool_get_context (pool);
  g_autoptr (GstFilterChain) self = g_new0 (GstFilterChain, 1);

  self->input = self->output = *input;
  self->passes = g_array_new (FALSE, FALSE, sizeof (Pass));
  self->launches = g_array_new (FALSE, FALSE, sizeof (Launch));
  g_array_set_clear_func (self->passes, clear_pass);
  g_array_set_clear_func (self->launches, clear_launch);

  g_autoptr (GPtrArray) steps =
      gst_filter_steps_parse (text, &self->output, error);
  g_autoptr (GPtrArray) branches =
      steps && check_device (steps, &context->device, error)
      ? gst_filter_plan_new (steps, &self->output, error)
      : NULL;

  if (!branches) {
    gst_record_blame_setting (error, "chain", text);
    return NULL;
  }

  remove_inexact_limits (steps, &context->device, &self->output);
  if (timed &&
      !gst_cl_side_queue_init (
          &self->timed_queue, context, context->work_queue, TRUE, error))
    return NULL;
  self->queue = timed ? self->timed_queue.handle : context->work_queue;
  return gst_cl_device_check_size (&context->device,
             gst_record_info_get_size (&self->output), "An output record",
             error) &&
          add_passes (self, context, branches, error) &&
          allocate_chunk (self, context, error) && warm_up (self, pool, error)
      ? g_steal_pointer (&self)
      : NULL;
}

void
gst_filter_chain_free (GstFilterChain *self)
{
  g_array_unref (self->launches);
  g_array_unref (self->passes);
  for (guint i = 0; i < N_BUFFERS; i++)
    g_clear_pointer (&self->buffers[i], gst_cl_release_buffer);
  gst_cl_side_queue_clear (&self->timed_queue);
  g_clear_pointer (&self->times, gst_program_times_unref);
  g_free (self);
}

const GstRecordInfo *
gst_filter_chain_get_output (const GstFilterChain *self)
{
  return &self->output;
}

cl_command_queue
gst_filter_chain_get_queue (const GstFilterChain *self)
{
  return self->queue;
}

guint
gst_filter_chain_get_launch_records (const GstFilterChain *self)
{
  return self->launch_records;
}

GstProgramTimes *
gst_filter_chain_get_times (const GstFilterChain *self)
{
  return self->times;
}

/* A launch that has failed is not counted, and its job reports the failure. */
static void
count_launches (GstFilterChain *self, GTimeSpan timeout)
{
  guint n_ended = 0;

  for (; n_ended < self->launches->len; n_ended++) {
    const Launch *launch = &g_array_index (self->launches, Launch, n_ended);
    GstClockTime duration = 0;

    if (!gst_cl_fence_wait (launch->fence, timeout))
      break;
    if (gst_cl_fence_finish (launch->fence, NULL) &&
        (!self->timed_queue.handle ||
            gst_cl_fence_get_duration (launch->fence, &duration, NULL)))
      gst_program_times_add (self->times, 0, launch->pass, duration);
  }
  g_array_remove_range (self->launches, 0, n_ended);
}

void
gst_filter_chain_finish (GstFilterChain *self)
{
  count_launches (self, G_MAXINT64);
}

/* @whole: has the chain's own input and output */
static gboolean
enqueue_chunk (GstFilterChain *self, GstClJob *job,
    const GstFilterBuffers *whole, GError **error)
{
  g_autoptr (GPtrArray) fences = g_ptr_array_new ();
  gboolean enqueued = TRUE;

  for (guint i = 0; enqueued && i < self->passes->len; i++) {
    const Pass *pass = &g_array_index (self->passes, Pass, i);
    GstFilterBuffers buffers = *whole;

    if (pass->index > 0) {
      buffers.input = self->buffers[(pass->index - 1) % 2];
      buffers.input_offset = 0;
    }
    if (!pass->is_last) {
      buffers.output = self->buffers[pass->index % 2];
      buffers.output_offset = 0;
    }

    g_ptr_array_set_size (fences, 0);
    enqueued =
        gst_filter_kernel_enqueue (pass->kernel, job, &buffers, fences, error);
    for (guint k = 0; k < fences->len; k++)
      g_array_append_vals (self->launches, &(Launch){ fences->pdata[k], i }, 1);
  }
  return enqueued;
}

GstMemory *
gst_filter_chain_enqueue (GstFilterChain *self, GstClJob *job,
    const GstClSlice *records, GError **error)
{
  GstMemory *output = gst_cl_job_allocate (
      job, records->count * gst_record_info_get_size (&self->output), error);

  count_launches (self, 0);
  for (guint64 done = 0; output && done < records->count;
       done += self->chunk_records) {
    const GstFilterBuffers buffers = {
      .input = records->handle,
      .output = gst_cl_memory_get_handle (output, NULL),
      .input_offset = records->offset / self->input.format->size +
          done * gst_record_info_get_width (&self->input),
      .output_offset = done * gst_record_info_get_width (&self->output),
      .count = MIN (records->count - done, self->chunk_records),
      .levels = self->buffers[LEVELS],
      .scratch = self->buffers[SCRATCH],
    };

    if (!enqueue_chunk (self, job, &buffers, error)) {
      /* The job will not be committed, so its launches may never start. */
      g_array_set_size (self->launches, 0);
      return NULL;
    }
  }
  return output;
}
