/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gsthistogramkernel.h"

#include "compute/table/gstrowsource.h"
#include "core/opencl/gstclprogram.h"
#include "kernels/histogram/histogram.h"

#define LOCAL_MEMORY_BITS (32768 * 8)

/* On a GPU, these keep 64 KiB of loads in flight for each compute unit. The
 * kernel has up to 64 registers on an H200, so a fifth work-group would have to
 * wait for one of the others to end. */
#define GPU_GROUP 256
#define GPU_UNROLL 8
#define GROUPS_PER_UNIT 4

/* Longer formulas are not unrolled, since they hide the loads' latency anyway.
 */
#define MAX_UNROLLED_STEPS 32

/* A chunk is a multiple of this many rows, which a GPU's work-group reads at
 * once. */
#define CHUNK_UNIT (GPU_GROUP * GPU_UNROLL)

/* These take about as long as reading so many bytes. */
#define STEP_COST 2
#define GLOBAL_ATOMIC_COST 64
#define CPU_ROW_COST 32

struct _GstHistogramKernel {
  cl_kernel kernel;
  GstHistogramAxisParams axes[2];
  gsize variables_size;
  guint n_bins;

  guint group; /* its work-items */
  guint max_groups;
  guint local_bits;
  guint launch_rows;
};

/* @steps: (out): those that read_entry() needs
 * Returns: how many they are */
static guint
list_steps (const GstHistogramPlan *plan, guint *steps)
{
  guint count = 0;

  for (guint i = 0; i < plan->axes.n_axes; i++)
    steps[count++] = plan->steps[i];
  for (guint i = 0; i < plan->n_keys; i++)
    steps[count++] = plan->keys[i].step;
  if (plan->formulas->has_cut)
    steps[count++] = plan->formulas->cut;
  return count;
}

/* @n_steps: (out): that it computes for each row
 * Returns: (transfer full): the function that histogram.cl needs */
static gchar *
write_source (const GstHistogramPlan *plan, guint *n_steps)
{
  const GstExpressionCode *code = plan->formulas->code;
  guint steps[G_N_ELEMENTS (plan->steps) + GST_HISTOGRAM_MAX_KEYS + 1];
  const guint n_listed = list_steps (plan, steps);
  g_autofree gboolean *needed =
      gst_expression_code_find_needed (code, steps, n_listed);
  GString *source = g_string_new (
      "INLINE entry_t\n"
      "read_entry (global const uchar *row, const double *variables)\n{\n"
      "  entry_t entry = start_entry ();\n");

  gst_row_source_append_steps (source, plan->formulas, steps, n_listed);
  for (guint i = 0; i < plan->axes.n_axes; i++)
    g_string_append_printf (
        source, "  entry.%c = v%u;\n", "xy"[i], plan -> steps[i]);
  if (plan->formulas->has_cut)
    g_string_append_printf (
        source, "  entry.cut = v%u;\n", plan->formulas->cut);
  for (const GstHistogramKey *key = plan->keys; key < plan->keys + plan->n_keys;
       key++)
    g_string_append_printf (source,
        "  entry.histogram = (entry.histogram >= 0) & (v%u >= 0) & (v%u < %u)"
        " ? entry.histogram * %u + (int) v%u : -1;\n",
        key->step, key->step, key->count, key->count, key->step);

  *n_steps = 0;
  for (guint i = 0; i < code->steps->len; i++)
    *n_steps += needed[i];
  return g_string_free (
      g_string_append (source, "  return entry;\n}\n"), FALSE);
}

static guint
choose_local_bits (guint n_bins)
{
  if (n_bins <= LOCAL_MEMORY_BITS / 32)
    return 32;
  return n_bins <= LOCAL_MEMORY_BITS / 16 ? 16 : 0;
}

/* The device's limit is meant for records, so it gets a chunk's unit as one. */
static guint
choose_launch_rows (const GstHistogramKernel *self, const GstClDevice *device,
    gsize row_size, guint n_steps)
{
  const guint64 cost = row_size + (guint64) n_steps * STEP_COST +
      (self->local_bits == 0 ? GLOBAL_ATOMIC_COST : 0) +
      (device->is_gpu ? 0 : CPU_ROW_COST);
  const guint rows_per_record = 2 * CHUNK_UNIT;

  return rows_per_record *
      gst_cl_device_get_launch_records (device, cost * rows_per_record);
}

GstHistogramKernel *
gst_histogram_kernel_new (
    GstClPool *pool, const GstHistogramPlan *plan, GError **error)
{
  static const gchar *const files[] = { "types.h", "operators.h", "histogram.h",
    "histogram.cl", NULL };
  GstClContext *context = gst_cl_pool_get_context (pool);
  const GstClDevice *device = &context->device;

  if (!gst_cl_device_check_doubles (device, "A histogram", error))
    return NULL;

  g_autoptr (GstHistogramKernel) self = g_new0 (GstHistogramKernel, 1);
  const guint n_variables = MAX (plan->formulas->code->n_variables, 1);
  const gsize row_size = gst_record_table_get_row_size (plan->formulas->input);
  guint n_steps;
  g_autofree gchar *generated = write_source (plan, &n_steps);

  for (guint i = 0; i < plan->axes.n_axes; i++) {
    const GstRecordAxis *axis = &plan->axes.axis[i];
    const gdouble width = axis->to - axis->from;

    self->axes[i] = (GstHistogramAxisParams){ axis->from, axis->to,
      width / axis->bins, axis->bins / width };
  }
  self->variables_size = n_variables * sizeof (gdouble);
  self->n_bins = plan->n_bins;
  self->group = device->is_gpu ? GPU_GROUP : 1;
  self->max_groups = device->compute_units * GROUPS_PER_UNIT;
  self->local_bits = choose_local_bits (plan->n_bins);
  self->launch_rows = choose_launch_rows (self, device, row_size, n_steps);

  g_autofree gchar *options = g_strdup_printf (
      "-DWITH_DOUBLES -DGROUP=%u -DUNROLL=%u -DLOCAL_BITS=%u -DROW_SIZE=%u "
      "-DN_VARIABLES=%u -DX_BINS=%uu -DY_BINS=%uu -DN_BINS=%uu",
      self->group,
      device->is_gpu && n_steps <= MAX_UNROLLED_STEPS ? GPU_UNROLL : 1,
      self->local_bits, (guint) row_size, n_variables, plan->axes.axis[0].bins,
      plan->axes.axis[1].bins, plan->n_bins);

  self->kernel = gst_cl_kernel_build (context,
      &(GstClKernelSource){ "count_rows", files,
          gst_record_format_from_name ("F32LE"), options, generated },
      error);
  return self->kernel ? g_steal_pointer (&self) : NULL;
}

void
gst_histogram_kernel_free (GstHistogramKernel *self)
{
  g_clear_pointer (&self->kernel, gst_cl_release_kernel);
  g_free (self);
}

gsize
gst_histogram_kernel_get_counts_size (const GstHistogramKernel *self)
{
  return sizeof (cl_ulong) *
      (self->n_bins + GST_HISTOGRAM_N_REASONS +
          (gsize) self->max_groups * GST_HISTOGRAM_N_EXTREMES);
}

guint
gst_histogram_kernel_get_launch_rows (const GstHistogramKernel *self)
{
  return self->launch_rows;
}

static guint
divide_up (guint a, guint b)
{
  return (a + b - 1) / b;
}

/* The work-groups get equal shares. No local count may overflow in a chunk. */
static guint
choose_chunk (const GstHistogramKernel *self, guint n_rows)
{
  const guint share =
      divide_up (MAX (n_rows, 1), self->max_groups * CHUNK_UNIT);
  const guint n_chunks =
      self->local_bits == 16 ? divide_up (share, G_MAXUINT16 / CHUNK_UNIT) : 1;

  return divide_up (share, n_chunks) * CHUNK_UNIT;
}

gboolean
gst_histogram_kernel_enqueue (GstHistogramKernel *self, GstClJob *job,
    const GstClSlice *rows, const GstExpressionVariables *variables,
    cl_mem counts, GError **error)
{
  const GstHistogramParams params = { { self->axes[0], self->axes[1] },
    rows->offset, rows->count, choose_chunk (self, rows->count) };
  const gsize n_groups =
      MIN (divide_up (rows->count, params.chunk), self->max_groups);
  const GstClArgument arguments[] = {
    GST_CL_ARGUMENT (params),
    { self->variables_size, variables },
    GST_CL_BUFFER_ARGUMENT (rows->handle),
    GST_CL_BUFFER_ARGUMENT (counts),
  };

  return gst_cl_job_launch (job,
      &(GstClLaunch){ self->kernel, arguments, G_N_ELEMENTS (arguments),
          { n_groups * self->group, 1 }, { self->group, 1 } },
      error);
}
