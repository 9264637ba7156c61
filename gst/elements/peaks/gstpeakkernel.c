/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstpeakkernel.h"

#include "core/opencl/gstclprogram.h"
#include "core/opencl/gstclsidequeue.h"

/* A CPU runs a group on one thread, and some launches have a single work-item
 * for each plane. */
#define GPU_GROUP GST_PEAK_MAX_GROUP
#define CPU_GROUP 8

/* The memory for one launch's rows stays allocated until they are read. It is
 * limited to this many bytes, and to this fraction of the device's memory. */
#define MAX_ANSWER_BYTES (G_GUINT64_CONSTANT (1) << 30)
#define MAX_ANSWER_PART 64

struct _GstPeakKernel {
  const GstPeakRecipe *recipe;
  GstClDevice device;
  GstPeakPlan plan;

  cl_kernel kernels[GST_PEAK_N_KERNELS];
  cl_mem baseline_ranges;

  /* For pages, which should not wait behind later launches. It is only set up
   * if an answer may overflow. */
  GstClSideQueue page_queue;
};

static gboolean
build_kernels (GstPeakKernel *self, GstClContext *context, GError **error)
{
#define QUOTE(name) #name,
  static const gchar *const names[] = { GST_PEAK_KERNELS (QUOTE) };
  static const gchar *const files[] = { "types.h", "pair.cl", "peaks.h",
    "peak_rows.h", "peak_plane.cl", "peak_survey.cl", "peak_shape.cl",
    "peak_sift.cl", "peak_distance.cl", "peak_list.cl", NULL };
  const GstRecordFormat *format = self->recipe->info.format;

  /* One build serves all the other formats. */
  if (format != gst_cl_pair_format ())
    format = gst_record_format_from_name ("U8");

  return gst_cl_kernels_build (context,
      &(GstClKernelSource){ "peaks", files, format,
          self->device.has_doubles ? "-DWITH_DOUBLES" : "" },
      names, GST_PEAK_N_KERNELS, self->kernels, error);
}

static gsize
get_group (const GstPeakKernel *self)
{
  return self->device.is_gpu ? GPU_GROUP : CPU_GROUP;
}

static guint64
get_answer_room (const GstPeakKernel *self, guint records)
{
  const GstPeakParams *p = &self->plan.params;
  const guint64 cells = (guint64) p->capacity * peak_count_cells (p);

  return (guint64) records * p->channels *
      (sizeof (GstPeakList) + cells * sizeof (GstPeakCell));
}

static gboolean
launch (GstPeakKernel *self, GstClJob *job, const GstClSlice *records,
    cl_mem scratch, cl_mem answer, GError **error)
{
  const gsize group = get_group (self);
  GstPeakParams params = self->plan.params;

  params.record = records->first;
  params.numbers =
      records->numbers ? get_answer_room (self, records->count) : 0;
  params.offset = records->offset;
  params.n_planes = records->count * self->recipe->info.channels;

  for (guint i = 0; i < self->plan.n_launches; i++) {
    const GstPeakLaunch *next = &self->plan.launches[i];
    const gsize items = next->kernel == GST_PEAK_KERNEL_place
        ? group
        : (gsize) params.n_planes * next->step.items;
    const GstClArgument arguments[] = {
      GST_CL_ARGUMENT (params),
      GST_CL_ARGUMENT (next->step),
      GST_CL_BUFFER_ARGUMENT (records->handle),
      GST_CL_BUFFER_ARGUMENT (self->baseline_ranges),
      GST_CL_BUFFER_ARGUMENT (scratch),
      GST_CL_BUFFER_ARGUMENT (answer),
    };

    if (!gst_cl_job_launch (job,
            &(GstClLaunch){ self->kernels[next->kernel], arguments,
                G_N_ELEMENTS (arguments), { items, 1 }, { group, 1 } },
            error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
launch_page (GstPeakKernel *self, GstClJob *job, const GstPeakParams *params,
    GstPeakRows rows, cl_mem scratch, cl_mem answer, cl_mem page,
    GError **error)
{
  const GstClArgument arguments[] = {
    GST_CL_ARGUMENT (*params),
    GST_CL_ARGUMENT (rows),
    GST_CL_BUFFER_ARGUMENT (scratch),
    GST_CL_BUFFER_ARGUMENT (answer),
    GST_CL_BUFFER_ARGUMENT (page),
  };

  return gst_cl_job_launch (job,
      &(GstClLaunch){ self->kernels[GST_PEAK_KERNEL_describe_page], arguments,
          G_N_ELEMENTS (arguments), { rows.count, 1 },
          { get_group (self), 1 } },
      error);
}

/* With no records, no kernel touches any memory. */
static gboolean
warm_up (GstPeakKernel *self, GstClPool *pool, GError **error)
{
  cl_mem any = self->baseline_ranges;
  g_autoptr (GstClJob) job = gst_cl_job_new_for_work (pool);

  if (!launch (self, job, &(GstClSlice){ any }, any, any, error) ||
      !gst_cl_job_run (job, error))
    return FALSE;
  if (!self->plan.may_overflow)
    return TRUE;

  g_autoptr (GstClJob) page_job =
      gst_cl_job_new (pool, self->page_queue.handle);

  return launch_page (self, page_job, &self->plan.params, (GstPeakRows){ 0 },
             any, any, any, error) &&
      gst_cl_job_run (page_job, error);
}

static guint64
get_scratch_size (const GstPeakKernel *self, guint64 records)
{
  return records * self->recipe->info.channels * self->plan.params.scratch.size;
}

GstPeakKernel *
gst_peak_kernel_new (
    GstClPool *pool, const GstPeakRecipe *recipe, GError **error)
{
  GstClContext *context = gst_cl_pool_get_context (pool);
  const GArray *ranges = recipe->baseline_ranges;
  g_autoptr (GstPeakKernel) self = g_new0 (GstPeakKernel, 1);

  self->recipe = recipe;
  self->device = context->device;
  gst_peak_plan_init (&self->plan, recipe, self->device.is_gpu);
  if (!gst_cl_device_check_size (&self->device, get_scratch_size (self, 1),
          "The search for a record's peaks", error) ||
      !gst_cl_device_check_size (&self->device, get_answer_room (self, 1),
          "The list of a record's peaks", error))
    return NULL;

  if (self->plan.may_overflow &&
      !gst_cl_side_queue_init (
          &self->page_queue, context, context->host_queue, FALSE, error))
    return NULL;

  self->baseline_ranges =
      gst_cl_context_create_filled (context, ranges->len ? ranges->data : NULL,
          MAX (ranges->len, 1) * sizeof (GstRecordRange), error);
  if (!self->baseline_ranges || !build_kernels (self, context, error) ||
      !warm_up (self, pool, error))
    return NULL;
  return g_steal_pointer (&self);
}

void
gst_peak_kernel_free (GstPeakKernel *self)
{
  for (guint i = 0; i < GST_PEAK_N_KERNELS; i++)
    g_clear_pointer (&self->kernels[i], gst_cl_release_kernel);
  g_clear_pointer (&self->baseline_ranges, gst_cl_release_buffer);
  gst_cl_side_queue_clear (&self->page_queue);
  g_free (self);
}

guint
gst_peak_kernel_get_launch_records (const GstPeakKernel *self)
{
  const GstPeakRecipe *recipe = self->recipe;

  /* Scanning from a peak takes as long for narrow samples as for floats. */
  const guint64 work = (guint64) (recipe->range.to - recipe->range.from) *
      recipe->info.channels * MAX (recipe->info.format->size, sizeof (gfloat)) *
      self->plan.effort;
  const guint64 traffic = get_scratch_size (self, 1) +
      MAX (work, gst_record_info_get_size (&recipe->info));
  const guint64 room =
      MIN (MIN (MAX_ANSWER_BYTES, self->device.max_buffer_size),
          self->device.memory_size / MAX_ANSWER_PART);

  return CLAMP (room / get_answer_room (self, 1), 1,
      gst_cl_device_get_launch_records (&self->device, traffic));
}

const GstPeakParams *
gst_peak_kernel_get_params (const GstPeakKernel *self)
{
  return &self->plan.params;
}

/* The numbers of selected records follow the answer's rows, where a page can
 * still find them later. */
static gboolean
store_numbers (GstPeakKernel *self, GstClJob *job, const GstClSlice *records,
    cl_mem answer, GError **error)
{
  const gsize size = records->count * sizeof *records->numbers;
  cl_mem numbers = gst_cl_job_upload_copy (job, records->numbers, size, error);

  return numbers &&
      gst_cl_job_copy (job, numbers, 0, answer,
          get_answer_room (self, records->count), size, error);
}

gboolean
gst_peak_kernel_enqueue (GstPeakKernel *self, GstClJob *job,
    const GstClSlice *records, GstPeakAnswer *answer, GError **error)
{
  const gsize size = get_answer_room (self, records->count) +
      (records->numbers ? records->count * sizeof *records->numbers : 0);
  GstMemory *scratch =
      gst_cl_job_allocate (job, get_scratch_size (self, records->count), error);
  GstMemory *memory = scratch ? gst_cl_job_allocate (job, size, error) : NULL;

  if (!memory)
    return FALSE;

  cl_mem handle = gst_cl_memory_get_handle (memory, NULL);

  *answer = (GstPeakAnswer){ memory, self->plan.may_overflow ? scratch : NULL,
    records->first, records->count, records->numbers != NULL };
  return (!records->numbers ||
             store_numbers (self, job, records, handle, error)) &&
      launch (self, job, records, gst_cl_memory_get_handle (scratch, NULL),
          handle, error);
}

cl_command_queue
gst_peak_kernel_get_page_queue (const GstPeakKernel *self)
{
  return self->page_queue.handle;
}

GstMemory *
gst_peak_kernel_enqueue_page (GstPeakKernel *self, GstClJob *job,
    const GstPeakAnswer *answer, GstPeakRows rows, GError **error)
{
  GstPeakParams params = self->plan.params;

  /* All pages take one size, so that one block of the pool serves them. */
  GstMemory *page = gst_cl_job_allocate (job,
      (gsize) GST_PEAK_MAX_PAGE_ROWS * peak_count_cells (&params) *
          sizeof (GstPeakCell),
      error);

  params.record = answer->first;
  params.numbers =
      answer->has_numbers ? get_answer_room (self, answer->count) : 0;
  params.n_planes = answer->count * params.channels;
  return page &&
          launch_page (self, job, &params, rows,
              gst_cl_memory_get_handle (answer->scratch, NULL),
              gst_cl_memory_get_handle (answer->memory, NULL),
              gst_cl_memory_get_handle (page, NULL), error)
      ? page
      : NULL;
}
