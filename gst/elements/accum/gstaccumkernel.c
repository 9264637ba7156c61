/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstaccumkernel.h"

#include "core/opencl/gstclprogram.h"
#include "core/records/gstrecordreport.h"

/* How the samples are divided among work-items. */
typedef struct {
  guint lanes; /* samples for a work-item */
  guint ahead; /* records loaded at once; more need more registers */
  guint group_size;
  /* If this is not 0, it replaces `ahead` as long as that many records
   * remain. */
  guint far_ahead;
  /* If this is not 0, a sum's records are divided among at least that many of a
   * group's work-items. */
  guint parts;
} Layout;

static const Layout cpu_layout = { 16, 4, 128 };
static const Layout gpu_layout = { 4, 4, 128 };
static const Layout gpu_sliding_layout = { 4, 8, 128 };

/* When a sum has this many records or more, a launch has only a few sums, and
 * each is added up sequentially. To keep a GPU's memory busy, it then needs
 * more work-items, in more groups and with more loads in flight. */
#define LONG_SUM 256
static const Layout gpu_long_layout = { 2, 8, 64, 32 };

/* A cycle has more sums in a launch, so it also depends on the size of the
 * records whether they are few. They are if each sum has at least this many
 * records, and all of them together have fewer samples than this. */
#define LONG_CYCLE_SUM 64
#define FEW_CYCLE_SAMPLES (1 << 20)

/* Integers can be added in any order, so several work-items share each of a
 * cycle's few sums, or the one sum of all records. */
static const Layout gpu_divided_layout = { 4, 8, 256, 16, 8 };

/* The kernel steps from a record to the next of its setting with an int. */
#define MAX_CYCLE_SAMPLES (1 << 30)

/* A launch of overlapping sums is divided into segments. A segment's length is
 * the smallest multiple of `records` that is at least this. */
#define MIN_SEGMENT 64

struct _GstAccumKernel {
  GstAccumSettings settings;
  GstAccumParams params; /* the members that all launches share */
  guint launch_records;
  guint launch_blocks;

  cl_kernel kernel;
  Layout layout;
  gsize items; /* work-items along a record, rounded up to whole groups */
  gsize group[2];

  /* The partial sums that a launch reads, and those that it writes. The two are
   * swapped after each launch that writes any. A cycle updates `carried` in
   * place until its block ends, and with records=0 it has no `carry`. */
  cl_mem carried, carry;
  cl_mem history; /* only for overlapping sums */
  cl_mem tails;   /* only for overlapping sums of floats */
  cl_mem unused;  /* passed for arguments that a launch does not access */
};

gboolean
gst_accum_settings_fit_int32 (const GstAccumSettings *settings)
{
  const GstRecordFormat *format = settings->input.format;

  return !format->is_float && settings->records > 0 &&
      settings->records * format->max <= G_MAXINT32 &&
      settings->records * format->min >= G_MININT32;
}

gdouble
gst_accum_settings_get_largest_sum (const GstAccumSettings *settings)
{
  const GstRecordFormat *format = settings->input.format;
  const gdouble sample = format->is_float ? settings->largest_input
                                          : MAX (format->max, -format->min);
  const gdouble sum = sample *
      (settings->records > 0 ? settings->records
                             : (gdouble) GST_RECORD_MAX_NUMBER);

  if (!settings->output->is_float ||
      (settings->average && sum <= GST_CL_MAX_EXACT_FLOAT))
    return 0;
  return sum;
}

static gboolean
reads_pairs (const GstAccumSettings *settings)
{
  return settings->input.format == gst_cl_pair_format ();
}

static gboolean
writes_pairs (const GstAccumSettings *settings)
{
  return gst_accum_settings_get_largest_sum (settings) > GST_CL_MAX_EXACT_FLOAT;
}

/* Returns: the bytes of a partial sum of one sample, which is a sum_t's lane */
static guint
get_partial_sum_size (const GstAccumSettings *settings)
{
  if (reads_pairs (settings))
    return 2 * sizeof (GstClPair);
  return gst_accum_settings_fit_int32 (settings) ? 4 : 8;
}

static gboolean
has_few_long_sums (const GstAccumKernel *self)
{
  const guint records = self->settings.records;
  const guint cycle = gst_accum_settings_get_cycle (&self->settings);

  if (cycle <= 1)
    return records == 0 || records >= LONG_SUM;

  const guint64 n_sums =
      MAX (cycle, records > 0 ? self->launch_records / records : 0);

  return self->launch_records / n_sums >= LONG_CYCLE_SUM &&
      n_sums * gst_record_info_get_width (&self->settings.input) <
      FEW_CYCLE_SAMPLES;
}

static Layout
choose_layout (const GstAccumKernel *self, const GstClDevice *device)
{
  const GstAccumSettings *settings = &self->settings;
  const guint width = gst_record_info_get_width (&settings->input);

  if (!device->is_gpu)
    return cpu_layout;

  /* The other layouts would need too many registers for pairs. */
  if (reads_pairs (settings))
    return gpu_layout;
  if (gst_accum_settings_overlap (settings))
    return width % gpu_layout.lanes == 0 ? gpu_sliding_layout : gpu_layout;
  if (!has_few_long_sums (self))
    return gpu_layout;
  if (settings->input.format->is_float ||
      gst_accum_settings_get_cycle (settings) == 0)
    return gpu_long_layout;
  return gpu_divided_layout;
}

/* The device also limits a launch by the records that one work-item may have to
 * loop over. That is only those of one setting, or of one sum if sums do not
 * overlap, so several records count as one longer record. The number of rows
 * stays within the same limit.
 * @traffic: as for gst_cl_device_get_launch_records() */
static guint
count_launch_records (const GstAccumSettings *settings,
    const GstClDevice *device, guint64 traffic)
{
  const guint plain = gst_cl_device_get_launch_records (device, traffic);
  guint joined = 1;

  if (settings->cycle > 0)
    joined = MIN (MIN (settings->cycle, plain),
        settings->records > 0 ? settings->records : G_MAXUINT);
  else if (!gst_accum_settings_overlap (settings) && settings->records <= plain)
    joined = settings->records;

  if (joined <= 1)
    return plain;
  return MAX (plain,
      joined * gst_cl_device_get_launch_records (device, joined * traffic));
}

static void
plan_launches (GstAccumKernel *self, const GstClDevice *device)
{
  const GstAccumSettings *settings = &self->settings;
  const guint width = gst_record_info_get_width (&settings->input);
  const guint64 read = gst_record_info_get_size (&settings->input) *
      (gst_accum_settings_overlap (settings) ? 2 : 1);
  const guint output_size = settings->output->size +
      (writes_pairs (settings) ? sizeof (GstClPair) : 0);
  const guint64 sum_size = (guint64) width * output_size;
  const guint64 written = settings->records > 0 ? sum_size / settings->step : 0;
  const guint cycle = gst_accum_settings_get_cycle (settings);

  self->launch_records =
      count_launch_records (settings, device, read + written);
  self->launch_blocks = MAX (
      gst_cl_device_get_launch_records (device, sum_size) / MAX (cycle, 1), 1);
  self->layout = choose_layout (self, device);

  const guint items = (width + self->layout.lanes - 1) / self->layout.lanes;

  /* Short records share a group, or are divided into more parts. */
  self->group[0] = self->layout.group_size / MAX (self->layout.parts, 1);
  while (self->group[0] / 4 >= items)
    self->group[0] /= 4;
  self->group[1] = self->layout.group_size / self->group[0];
  self->items = GST_ROUND_UP_N (items, self->group[0]);

  self->params.width = width;
  self->params.records = settings->records;
  self->params.step = settings->step;
  self->params.cycle = cycle;
  self->params.stale = TRUE;
}

static gboolean
check_window_fits (const GstAccumKernel *self, const GstClDevice *device,
    guint64 row_size, GError **error)
{
  const GstAccumSettings *settings = &self->settings;
  const guint64 record = gst_record_info_get_size (&settings->input);
  const guint64 tail = settings->input.format->is_float ? row_size : 0;

  g_assert (record > 0);

  const guint64 most = MIN (device->max_buffer_size / MAX (record, tail),
      device->memory_size / 2 / (record + tail));

  if (settings->records <= most)
    return TRUE;
  return gst_record_refuse_setting (error,
      "records=%u: overlapping sums keep their records on the device, and at "
      "most %" G_GUINT64_FORMAT
      " of this size fit on %s: lower records, or raise step to it",
      settings->records, most, device->name);
}

/* A setting needs up to two partial sums, and a result. A launch may end two
 * blocks, whose results are one buffer. */
static gboolean
check_cycle_fits (const GstAccumKernel *self, const GstClDevice *device,
    guint64 row_size, GError **error)
{
  const guint64 width = self->params.width;
  const guint64 pairs =
      writes_pairs (&self->settings) ? width * sizeof (GstClPair) : 0;
  const guint64 floats = width * self->settings.output->size;
  const guint n_blocks = self->settings.records > 0 ? 2 : 1;

  g_assert (width > 0 && row_size > 0);

  const guint64 in_buffer =
      device->max_buffer_size / MAX (row_size, n_blocks * MAX (floats, pairs));
  const guint64 in_memory =
      device->memory_size / 2 / (n_blocks * (row_size + floats + pairs));
  const guint64 most =
      MIN (MIN (in_buffer, in_memory), MAX_CYCLE_SAMPLES / width);

  if (self->settings.cycle <= most)
    return TRUE;
  return gst_record_refuse_setting (error,
      "cycle=%u: each setting keeps its sum on the device, and at most "
      "%" G_GUINT64_FORMAT " of this size fit on %s: use fewer settings, or "
      "shorter records",
      self->settings.cycle, most, device->name);
}

static gboolean
allocate_state (GstAccumKernel *self, GstClContext *context, GError **error)
{
  const GstAccumSettings *settings = &self->settings;
  const gboolean sliding = gst_accum_settings_overlap (settings);
  const guint64 row_size = (guint64) self->items * self->layout.lanes *
      get_partial_sum_size (settings);
  const guint64 pairs_size =
      writes_pairs (settings) ? self->params.width * sizeof (GstClPair) : 0;
  const guint64 carry_size = row_size * MAX (self->params.cycle, 1);
  const struct {
    cl_mem *buffer;
    guint64 size;
  } state[] = {
    { &self->unused, 1 },
    { &self->carried, carry_size },
    { &self->carry, settings->records > 0 ? carry_size : 0 },
    { &self->history,
        sliding
            ? settings->records * gst_record_info_get_size (&settings->input)
            : 0 },
    { &self->tails,
        sliding && settings->input.format->is_float
            ? settings->records * row_size
            : 0 },
  };

  if (!gst_cl_device_check_size (
          &context->device, MAX (row_size, pairs_size), "A sum", error) ||
      !check_cycle_fits (self, &context->device, row_size, error) ||
      (sliding && !check_window_fits (self, &context->device, row_size, error)))
    return FALSE;

  for (gsize i = 0; i < G_N_ELEMENTS (state); i++) {
    if (state[i].size == 0)
      continue;
    *state[i].buffer =
        gst_cl_context_create_filled (context, NULL, state[i].size, error);
    if (!*state[i].buffer)
      return FALSE;
  }
  return TRUE;
}

static gboolean
build_kernel (GstAccumKernel *self, GstClContext *context, GError **error)
{
  const GstAccumSettings *settings = &self->settings;
  const gchar *name = self->params.cycle > 0  ? "accum_cycle"
      : gst_accum_settings_overlap (settings) ? "accum_sliding"
                                              : "accum_blocks";
  g_autofree gchar *file = g_strconcat (name, ".cl", NULL);
  const gboolean aligned =
      context->device.is_gpu && self->params.width % self->layout.lanes == 0;
  const gchar *const files[] = { "types.h", "pair.cl", "accum.h",
    "accum_lanes.cl", "accum_sum.cl", "accum_parts.cl", file, NULL };
  g_autofree gchar *options = g_strdup_printf (
      "-DLANES=%u -DAHEAD=%u -DFAR_AHEAD=%u -DALIGNED=%d -DSPREAD=%d "
      "-DDIVIDED_GROUP=%u -DTOTAL=%s -DOUTPUT=%s "
      "-DAVERAGE=%d -DWRITES_PAIRS=%d %s",
      self->layout.lanes, self->layout.ahead, self->layout.far_ahead, aligned,
      context->device.is_gpu && !aligned,
      self->layout.parts > 0 ? self->layout.group_size : 0,
      gst_accum_settings_fit_int32 (settings) ? "int" : "long",
      settings->output->kernel_type, settings->average, writes_pairs (settings),
      context->device.divides_exactly ? "-cl-fp32-correctly-rounded-divide-sqrt"
                                      : "");
  const GstClKernelSource source = { name, files, settings->input.format,
    options };

  self->kernel = gst_cl_kernel_build (context, &source, error);
  return self->kernel != NULL;
}

/* Allocates the output for @n_samples, with pairs if the kernel writes them.
 * @sums: (out) (transfer none)
 * @pairs: (out) (transfer none): left as it is if there are no pairs */
static gboolean
allocate_sums (const GstAccumKernel *self, GstClJob *job, gsize n_samples,
    GstMemory **sums, cl_mem *pairs, GError **error)
{
  *sums =
      gst_cl_job_allocate (job, n_samples * self->settings.output->size, error);
  if (!*sums || !writes_pairs (&self->settings))
    return *sums != NULL;

  GstMemory *memory =
      gst_cl_job_allocate (job, n_samples * sizeof (GstClPair), error);

  if (!memory)
    return FALSE;
  gst_cl_memory_set_pairs (*sums, memory);
  *pairs = gst_cl_memory_get_handle (memory, NULL);
  return TRUE;
}

/* What a launch reads. */
typedef struct {
  cl_mem records;
  cl_mem rows, list; /* only for a cycle */
} Input;

/* @sums: (out) (transfer none) (nullable) */
static gboolean
launch (GstAccumKernel *self, GstClJob *job, const GstAccumParams *params,
    Input input, GstMemory **sums, GError **error)
{
  const gboolean in_place =
      params->cycle > 0 && (params->n_sums == 0 || !self->carry);
  cl_mem output = self->unused;
  cl_mem pairs = writes_pairs (&self->settings) ? self->unused : NULL;

  *sums = NULL;
  if (params->n_sums > 0) {
    if (!allocate_sums (self, job, (gsize) params->n_sums * params->width, sums,
            &pairs, error))
      return FALSE;
    output = gst_cl_memory_get_handle (*sums, NULL);
  }

  /* The kernel has no argument for a buffer that is NULL. */
  const cl_mem buffers[] = { input.records, output, pairs, self->carried,
    in_place ? self->carried : self->carry, self->history, self->tails,
    input.rows, input.list };
  GstClArgument arguments[1 + G_N_ELEMENTS (buffers)] = {
    GST_CL_ARGUMENT (*params),
  };
  guint n_arguments = 1;

  for (gsize i = 0; i < G_N_ELEMENTS (buffers); i++) {
    if (buffers[i])
      arguments[n_arguments++] =
          (GstClArgument) GST_CL_BUFFER_ARGUMENT (buffers[i]);
  }

  const gsize row_items = self->layout.parts > 0 ? self->group[1] : 1;
  const GstClLaunch sum = {
    .kernel = self->kernel,
    .arguments = arguments,
    .n_arguments = n_arguments,
    .items = { self->items, params->n_rows * row_items },
    .group = { self->group[0], self->group[1] },
  };

  if (!gst_cl_job_launch (job, &sum, error))
    return FALSE;

  if (!in_place && (self->history || params->n_rows > params->n_sums)) {
    cl_mem carry = self->carry;

    self->carry = self->carried;
    self->carried = carry;
  }
  return TRUE;
}

static gboolean
warm_up (GstAccumKernel *self, GstClPool *pool, GError **error)
{
  g_autoptr (GstClJob) job = gst_cl_job_new_for_work (pool);
  cl_mem table = self->params.cycle > 0 ? self->unused : NULL;
  GstMemory *none;

  return launch (self, job, &self->params,
             (Input){ self->unused, table, table }, &none, error) &&
      gst_cl_job_run (job, error);
}

GstAccumKernel *
gst_accum_kernel_new (
    GstClPool *pool, const GstAccumSettings *settings, GError **error)
{
  GstClContext *context = gst_cl_pool_get_context (pool);
  g_autoptr (GstAccumKernel) self = g_new0 (GstAccumKernel, 1);

  self->settings = *settings;
  plan_launches (self, &context->device);
  if (!allocate_state (self, context, error) ||
      !build_kernel (self, context, error) || !warm_up (self, pool, error))
    return NULL;
  return g_steal_pointer (&self);
}

void
gst_accum_kernel_free (GstAccumKernel *self)
{
  g_clear_pointer (&self->kernel, gst_cl_release_kernel);
  g_clear_pointer (&self->carried, gst_cl_release_buffer);
  g_clear_pointer (&self->carry, gst_cl_release_buffer);
  g_clear_pointer (&self->history, gst_cl_release_buffer);
  g_clear_pointer (&self->tails, gst_cl_release_buffer);
  g_clear_pointer (&self->unused, gst_cl_release_buffer);
  g_free (self);
}

guint
gst_accum_kernel_get_launch_records (const GstAccumKernel *self)
{
  return self->launch_records;
}

guint
gst_accum_kernel_get_launch_blocks (const GstAccumKernel *self)
{
  return self->launch_blocks;
}

void
gst_accum_kernel_set_gate (GstAccumKernel *self, const GstAccumGate *gate)
{
  self->params.gate = *gate;
  self->params.stale = TRUE;
}

/* Copies the newest of @records into the history, in place of its oldest
 * records. */
static gboolean
update_history (GstAccumKernel *self, GstClJob *job, const GstClSlice *records,
    GError **error)
{
  const gsize size = gst_record_info_get_size (&self->settings.input);
  const guint capacity = self->settings.records;
  guint from = 0;

  if (records->count >= capacity) {
    from = records->count - capacity;
    self->params.oldest = 0;
  }
  while (from < records->count) {
    const guint count =
        MIN (records->count - from, capacity - self->params.oldest);

    if (!gst_cl_job_copy (job, records->handle, records->offset + from * size,
            self->history, self->params.oldest * size, count * size, error))
      return FALSE;
    from += count;
    self->params.oldest = (self->params.oldest + count) % capacity;
  }
  return TRUE;
}

static void
divide_into_segments (const GstAccumKernel *self, GstAccumParams *params)
{
  const guint size = self->settings.records;

  params->segment =
      self->tails ? params->count : (MIN_SEGMENT + size - 1) / size * size;
  params->n_rows = (params->count + params->segment - 1) / params->segment;
}

gboolean
gst_accum_kernel_add (GstAccumKernel *self, GstClJob *job,
    const GstClSlice *records, const GstAccumSpan *span, GstMemory **sums,
    GError **error)
{
  const Input input = { records->handle };
  GstAccumParams params = self->params;

  params.offset = records->offset / self->settings.input.format->size;
  params.start = span->start;
  params.count = records->count;
  params.n_sums = span->n_ended;

  if (!self->history) {
    params.n_rows = span->n_begun;
    return launch (self, job, &params, input, sums, error);
  }

  params.phase = records->first % self->settings.records;
  params.stale |= span->restarted;
  self->params.stale = FALSE;
  divide_into_segments (self, &params);
  return launch (self, job, &params, input, sums, error) &&
      update_history (self, job, records, error);
}

gboolean
gst_accum_kernel_add_cycle (GstAccumKernel *self, GstClJob *job,
    const GstClSlice *records, const GstAccumCyclePlan *plan, GstMemory **sums,
    GError **error)
{
  Input input = { self->unused, self->unused, self->unused };
  GstAccumParams params = self->params;

  params.n_rows = plan->n_rows;
  params.n_sums = plan->n_sums;
  params.is_listed = plan->rows != NULL;
  params.phase = plan->phase;
  params.n_carried = plan->n_carried;
  params.first_end = plan->first_end;
  params.block_size = plan->block_size;
  if (records) {
    input.records = records->handle;
    params.offset = records->offset / self->settings.input.format->size;
    params.count = records->count;
  }

  if (plan->rows)
    input.rows = gst_cl_job_upload_copy (
        job, plan->rows, plan->n_rows * sizeof *plan->rows, error);
  if (plan->rows && input.rows && records)
    input.list = gst_cl_job_upload_copy (
        job, plan->list, records->count * sizeof *plan->list, error);
  return input.rows && input.list &&
      launch (self, job, &params, input, sums, error);
}
