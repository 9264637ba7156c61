/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstfilterkernel.h"

#include "core/opencl/gstclprogram.h"

/* A launch has a multiple of this many work-groups for each compute unit,
 * unless it is a pass's last. */
#define GROUPS_PER_UNIT 8

/* PoCL builds a kernel again for a launch of 65,535 work-items or more. */
#define MAX_CPU_GROUPS 32768

/* filter.h says why this must have no padding. */
G_STATIC_ASSERT (sizeof (GstFilterParams) ==
    G_STRUCT_OFFSET (GstFilterParams, table) + sizeof (cl_uint));

struct _GstFilterKernel {
  GArray *launches;   /* GstFilterLaunch */
  cl_kernel *kernels; /* one for each of those */
  guint group_size;
  cl_mem indices, numbers, weights;
};

/* An empty table gets one item, because a buffer cannot be empty. */
static cl_mem
upload_reals (
    GstClContext *context, const GArray *table, gboolean wide, GError **error)
{
  if (wide && table->len > 0)
    return gst_cl_context_create_filled (
        context, table->data, table->len * sizeof (gdouble), error);

  const gsize count = MAX (table->len, 1);
  g_autofree gfloat *floats = g_new0 (gfloat, count);

  for (guint i = 0; i < table->len; i++)
    floats[i] = (gfloat) g_array_index (table, gdouble, i);
  return gst_cl_context_create_filled (
      context, floats, count * sizeof (gfloat), error);
}

static gboolean
upload_tables (GstFilterKernel *self, GstClContext *context,
    const GstFilterLayout *layout, GError **error)
{
  self->indices = gst_cl_context_create_filled (context, layout->indices->data,
      layout->indices->len * sizeof (gint), error);
  if (self->indices)
    self->numbers = upload_reals (
        context, layout->numbers, context->device.has_doubles, error);
  if (self->numbers)
    self->weights = upload_reals (
        context, layout->weights, layout->works_in_doubles, error);
  return self->weights != NULL;
}

GstFilterKernel *
gst_filter_kernel_new (GstClContext *context, const GstFilterLayout *layout,
    const GstRecordFormat *format, GError **error)
{
  const guint n_launches = layout->launches->len;
  const GstClKernelSource source = { "filter", layout->files, format,
    layout->options->str, layout->generated->str };
  g_autofree const gchar **names = g_new (const gchar *, n_launches);
  g_autoptr (GstFilterKernel) self = g_new0 (GstFilterKernel, 1);

  self->launches = g_array_ref (layout->launches);
  self->kernels = g_new0 (cl_kernel, n_launches);
  self->group_size = layout->group_size;
  for (guint i = 0; i < n_launches; i++)
    names[i] = g_array_index (self->launches, GstFilterLaunch, i).kernel;

  return upload_tables (self, context, layout, error) &&
          gst_cl_kernels_build (
              context, &source, names, n_launches, self->kernels, error)
      ? g_steal_pointer (&self)
      : NULL;
}

void
gst_filter_kernel_free (GstFilterKernel *self)
{
  for (guint i = 0; i < self->launches->len; i++)
    g_clear_pointer (&self->kernels[i], gst_cl_release_kernel);
  g_free (self->kernels);
  g_array_unref (self->launches);
  g_clear_pointer (&self->indices, gst_cl_release_buffer);
  g_clear_pointer (&self->numbers, gst_cl_release_buffer);
  g_clear_pointer (&self->weights, gst_cl_release_buffer);
  g_free (self);
}

/* Even one record may need several launches, so that none is long. */
static guint64
count_launch_teams (const GstFilterLaunch *launch, const GstClDevice *device)
{
  const guint64 unit = (guint64) launch->teams_per_group * GROUPS_PER_UNIT *
      device->compute_units;
  const guint64 cost = MAX (launch->cost * unit / launch->params.n_pieces, 1);
  const guint64 n_teams =
      unit * gst_cl_device_get_launch_records (device, cost);

  return device->is_gpu
      ? n_teams
      : MIN (n_teams, (guint64) MAX_CPU_GROUPS * launch->teams_per_group);
}

static gboolean
enqueue_launches (GstFilterKernel *self, guint index, GstClJob *job,
    const GstFilterBuffers *buffers, GPtrArray *fences, GError **error)
{
  const GstFilterLaunch *plan =
      &g_array_index (self->launches, GstFilterLaunch, index);
  GstFilterParams params = plan->params;
  const guint n_teams = buffers->count * params.n_channels * params.n_pieces;
  const guint64 most = count_launch_teams (plan, gst_cl_job_get_device (job));
  const GstClArgument arguments[] = { GST_CL_ARGUMENT (params),
    GST_CL_BUFFER_ARGUMENT (buffers->input),
    GST_CL_BUFFER_ARGUMENT (buffers->output),
    GST_CL_BUFFER_ARGUMENT (self->indices),
    GST_CL_BUFFER_ARGUMENT (self->numbers),
    GST_CL_BUFFER_ARGUMENT (self->weights),
    GST_CL_BUFFER_ARGUMENT (buffers->levels),
    GST_CL_BUFFER_ARGUMENT (buffers->scratch) };

  params.input_offset = buffers->input_offset;
  params.output_offset = buffers->output_offset;
  for (; params.first_team < n_teams; params.first_team = params.end_team) {
    params.end_team = MIN (params.first_team + most, n_teams);

    const gsize n_groups = gst_filter_count_pieces (
        params.end_team - params.first_team, plan->teams_per_group);
    const GstClLaunch launch = { self->kernels[index], arguments,
      G_N_ELEMENTS (arguments), { n_groups * self->group_size, 1 },
      { self->group_size, 1 } };
    GstClFence *fence = gst_cl_job_launch (job, &launch, error)
        ? gst_cl_job_watch_last (job, error)
        : NULL;

    if (!fence)
      return FALSE;
    g_ptr_array_add (fences, fence);
  }
  return TRUE;
}

gboolean
gst_filter_kernel_enqueue (GstFilterKernel *self, GstClJob *job,
    const GstFilterBuffers *buffers, GPtrArray *fences, GError **error)
{
  for (guint i = 0; i < self->launches->len; i++) {
    if (!enqueue_launches (self, i, job, buffers, fences, error))
      return FALSE;
  }
  return TRUE;
}
