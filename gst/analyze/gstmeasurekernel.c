/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstmeasurekernel.h"

#include "opencl/gstclprogram.h"

/* A team grows until its members have about this many samples each. On a CPU,
 * that is also as many as a float may add up without losing accuracy. */
#define GPU_MEMBER_SAMPLES 256
#define CPU_MEMBER_SAMPLES 2048

/* Bounds the pinned memory of one launch's results. */
#define MAX_RESULT_BYTES (G_GUINT64_CONSTANT (2) << 20)

struct _GstMeasureKernel {
  GstRecordInfo info;
  GstMeasureParams params; /* the part that outlasts a launch */
  guint group;
  guint launch_records;
  cl_kernel kernel;
  cl_mem windows;
};

static void
plan_launches (GstMeasureKernel *self, const GstClDevice *device,
    const GstMeasureWindow *windows, guint n_windows)
{
  const guint member_samples =
      device->is_gpu ? GPU_MEMBER_SAMPLES : CPU_MEMBER_SAMPLES;
  const guint64 results =
      (guint64) self->info.channels * n_windows * sizeof (GstMeasureMoments);
  guint64 samples = 0;

  g_assert (results > 0);

  self->group = GST_MEASURE_MAX_WINDOW / member_samples;
  self->params = (GstMeasureParams){
    .length = self->info.length, .n_windows = n_windows, .team = 1
  };

  for (guint i = 0; i < n_windows; i++) {
    const guint size = windows[i].to - windows[i].from;

    samples += size;
    while (self->params.team * member_samples < size)
      self->params.team *= 2;
  }

  /* An upload moves whole records, however little of them is measured. */
  const guint64 read = MAX (samples, self->info.length) * self->info.channels *
      self->info.format->size;
  const guint launch_records =
      gst_cl_device_get_launch_records (device, read + results);

  self->launch_records = CLAMP (MAX_RESULT_BYTES / results, 1, launch_records);
}

static gboolean
build_kernel (GstMeasureKernel *self, GstClContext *context, GError **error)
{
  static const gchar *const files[] = { "types.h", "pair.cl", "moments.h",
    "moments.cl", "measure.cl", NULL };
  g_autofree gchar *options = g_strdup_printf (
      "-DGROUP=%u -DINTERLEAVE=%d", self->group, context->device.is_gpu);

  self->kernel = gst_cl_kernel_build (context,
      &(GstClKernelSource){ "measure", files, self->info.format, options },
      error);
  return self->kernel != NULL;
}

static gboolean
launch (GstMeasureKernel *self, GstClJob *job, const GstMeasureParams *params,
    cl_mem input, cl_mem results, GError **error)
{
  const GstClArgument arguments[] = {
    GST_CL_ARGUMENT (*params),
    GST_CL_BUFFER_ARGUMENT (input),
    GST_CL_BUFFER_ARGUMENT (self->windows),
    GST_CL_BUFFER_ARGUMENT (results),
  };
  const GstClLaunch measure = {
    .kernel = self->kernel,
    .arguments = arguments,
    .n_arguments = G_N_ELEMENTS (arguments),
    .items = { (gsize) params->n_results * params->team, 1 },
    .group = { self->group, 1 },
  };

  return gst_cl_job_launch (job, &measure, error);
}

/* Some drivers only finish building a kernel when it is first launched. With no
 * results wanted, it touches neither input nor output. */
static gboolean
warm_up (GstMeasureKernel *self, GstClPool *pool, GError **error)
{
  g_autoptr (GstClJob) job =
      gst_cl_job_new (pool, gst_cl_pool_get_context (pool)->work_queue);

  return launch (
             self, job, &self->params, self->windows, self->windows, error) &&
      gst_cl_job_run (job, error);
}

GstMeasureKernel *
gst_measure_kernel_new (GstClPool *pool, const GstRecordInfo *info,
    const GstMeasureWindow *windows, guint n_windows, GError **error)
{
  GstClContext *context = gst_cl_pool_get_context (pool);
  g_autoptr (GstMeasureKernel) self = g_new0 (GstMeasureKernel, 1);

  self->info = *info;
  plan_launches (self, &context->device, windows, n_windows);
  self->windows = gst_cl_context_create_filled (
      context, windows, n_windows * sizeof *windows, error);
  if (!self->windows || !build_kernel (self, context, error) ||
      !warm_up (self, pool, error))
    return NULL;
  return g_steal_pointer (&self);
}

void
gst_measure_kernel_free (GstMeasureKernel *self)
{
  g_clear_pointer (&self->kernel, clReleaseKernel);
  g_clear_pointer (&self->windows, clReleaseMemObject);
  g_free (self);
}

guint
gst_measure_kernel_get_launch_records (const GstMeasureKernel *self)
{
  return self->launch_records;
}

GstMemory *
gst_measure_kernel_enqueue (GstMeasureKernel *self, GstClJob *job,
    const GstClRecords *records, GError **error)
{
  GstMeasureParams params = self->params;

  params.offset = records->offset / self->info.format->size;
  params.n_results = records->count * self->info.channels * params.n_windows;

  const gsize size = params.n_results * sizeof (GstMeasureMoments);
  GstMemory *memory = gst_cl_job_allocate (job, size, error);

  if (!memory)
    return NULL;

  cl_mem results = gst_cl_memory_get_handle (memory, NULL);
  return launch (self, job, &params, records->handle, results, error)
      ? gst_cl_job_download (job, results, size, error)
      : NULL;
}
