/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstmeasureanalysis.h"

#include "compute/table/gstrowanalysis.h"
#include "core/records/gstrecordlog.h"
#include "core/records/gstrecordreport.h"
#include "gstmeasurerows.h"
#include "gstresidentkernel.h"
#include "gstvaluekernel.h"

#include <math.h>

#define GST_CAT_DEFAULT GST_RECORD_LOG_CATEGORY (MEASURE)

/* What one launch gives takes about this many bytes at most, in pinned memory
 * or on the device. Few of the large results may wait for a slow element. */
#define MAX_HOST_BYTES (G_GUINT64_CONSTANT (2) << 20)
#define MAX_DEVICE_BYTES (G_GUINT64_CONSTANT (64) << 20)
#define DEVICE_DEPTH 4

/* A GPU reads about this many bytes of samples in the time that the host takes
 * to compute one value. */
#define HOST_VALUE_BYTES 20000

/* A smaller batch saves the host little work. The device then tallies it only
 * for throughput, on a GPU or for an element that needs the rows there. */
#define MIN_BATCH 8

typedef struct {
  GstClPool *pool;
  GstMeasureRecipe *recipe;
  GstMeasureKernel *kernel;
  gboolean checks_times; /* until a record has been found without one */

  GstValueKernel *values; /* if the device writes the rows */

  /* These may be set if the host does. */
  GstResidentKernel *resident;
  gboolean persistent; /* the resident kernel keeps running */
} Measures;

static void
free_measures (gpointer state)
{
  Measures *self = state;

  g_clear_pointer (&self->resident, gst_resident_kernel_free);
  g_clear_pointer (&self->values, gst_value_kernel_free);
  g_clear_pointer (&self->kernel, gst_measure_kernel_free);
  g_clear_pointer (&self->recipe, gst_measure_recipe_free);
  gst_object_unref (self->pool);
  g_free (self);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Measures, free_measures)

static gboolean
has_time_column (const Measures *self)
{
  return (self->recipe->formulas & 1U << GST_MEASURE_FORMULA_time) != 0;
}

static void
check_times (Measures *self, const GstClSlice *records)
{
  for (guint i = 0; self->checks_times && i < records->count; i++) {
    if (records->times && !isnan (records->times[i]))
      continue;

    g_autofree gchar *text = g_strdup_printf (
        "measure: time is nan where the source gives no trigger times, as "
        "for record %" G_GUINT64_FORMAT
        ". Bare records, text and .npy files hold none, and not every card "
        "has them; a recording made with hdf5sink or gdppay keeps them",
        gst_cl_slice_get_number (records, i));

    self->checks_times = FALSE;
    gst_cl_pool_warn (self->pool, text);
  }
}

/* The device writes the rows. */

static gboolean
enqueue_rows (gpointer state, GstClJob *job, const GstClSlice *records,
    GstBufferList *results, GError **error)
{
  Measures *self = state;

  check_times (self, records);

  GstMemory *rows =
      gst_value_kernel_enqueue (self->values, job, records, error);

  if (rows)
    gst_cl_results_add_rows (results, rows, records->first + records->count);
  return rows != NULL;
}

/* The host writes the rows, from the device's moments and findings. */

/* Returns: (transfer none): the job's host memory, with those answers */
static GstMemory *
launch_answers (
    Measures *self, GstClJob *job, const GstClSlice *records, GError **error)
{
  GstClSlice uploaded = *records;
  GstMemory *memory;

  if (records->data) {
    memory = gst_cl_job_upload (job, records->data,
        records->count * gst_record_info_get_size (&self->recipe->info), error);
    if (!memory)
      return NULL;
    uploaded.handle = gst_cl_memory_get_handle (memory, NULL);
  }

  memory = gst_measure_kernel_enqueue (self->kernel, job, &uploaded, error);
  return memory ? gst_cl_job_download_result (job, memory, memory->size, error)
                : NULL;
}

static void
fall_back (Measures *self, const gchar *reason)
{
  g_autofree gchar *text = g_strconcat (GST_CL_MODE_FALL_BACK, reason, NULL);

  g_clear_pointer (&self->resident, gst_resident_kernel_free);
  gst_cl_pool_warn (self->pool, text);
}

/* Returns: FALSE */
static gboolean
suggest_other_mode (const Measures *self, GError **error)
{
  g_prefix_error (error, "%s: ",
      self->persistent ? "mode=resident failed, so try low-latency"
                       : "mode=low-latency failed, so try throughput");
  return FALSE;
}

static void
free_keys (gpointer data)
{
  GstClSlice *keys = data;

  g_free ((gpointer) keys->times);
  g_free ((gpointer) keys->numbers);
  g_free (keys);
}

/* Returns: (transfer full) (nullable): a slice with copies of the times and
 * numbers that the rows need, if they need any */
static GstClSlice *
copy_keys (const Measures *self, const GstClSlice *records)
{
  const gdouble *times = has_time_column (self) ? records->times : NULL;

  if (!times && !records->numbers)
    return NULL;

  const GstClSlice keys = {
    .first = records->first,
    .count = records->count,
    .times = g_memdup2 (times, records->count * sizeof *times),
    .numbers =
        g_memdup2 (records->numbers, records->count * sizeof *records->numbers),
  };
  return g_memdup2 (&keys, sizeof keys);
}

static gboolean
enqueue_answers (gpointer state, GstClJob *job, const GstClSlice *records,
    GstBufferList *results, GError **error)
{
  Measures *self = state;
  g_autoptr (GstMemory) reply = NULL;

  check_times (self, records);
  if (self->resident && self->persistent && !records->data)
    fall_back (self,
        "the records are in device memory, which a running kernel cannot be "
        "given: set mode=low-latency, or feed it from host memory, as "
        "directgmasrc transport=host zero-copy=true does");

  if (self->resident && gst_resident_kernel_takes (self->resident, records)) {
    reply = records->data ? gst_resident_kernel_measure (self->resident,
                                records->data, records->count, error)
                          : gst_resident_kernel_measure_in_place (
                                self->resident, job, records, error);
    if (!reply)
      return suggest_other_mode (self, error);
  }

  GstMemory *answers =
      reply ? reply : launch_answers (self, job, records, error);

  if (answers)
    gst_cl_results_add (results,
        &(GstClResult){ answers, records->first, records->count,
            .details = copy_keys (self, records), .free_details = free_keys });
  return answers != NULL;
}

static gboolean
finish_answers (
    gpointer state, GstClResult *result, GstMemory **rows, GError **error)
{
  Measures *self = state;
  const GstMeasureRecipe *recipe = self->recipe;
  const GstClSlice records = { .first = result->first, .count = result->count };
  const gsize size = gst_record_table_get_row_size (recipe->table) *
      records.count * recipe->info.channels * recipe->n_regions;
  GstMapInfo map;

  if (!gst_memory_map (result->memory, &map, GST_MAP_READ))
    return gst_record_refuse_unreadable (error);

  GstRecordCell *cells = g_malloc (size);

  gst_measure_rows_write (
      recipe, map.data, result->details ? result->details : &records, cells);
  gst_memory_unmap (result->memory, &map);
  *rows = gst_memory_new_wrapped (0, cells, size, 0, size, cells, g_free);
  result->first += records.count;
  result->count = 0;
  return TRUE;
}

/* Setting up. */

/* Returns: (nullable): why the host is to write the rows, if it is */
static const gchar *
find_reason_for_host (const GstMeasureRecipe *recipe, const GstClDevice *device,
    const GstMeasureAnalysisSettings *settings)
{
  const guint64 channel_size =
      (guint64) recipe->info.length * recipe->info.format->size;
  const GstRowFormulas *formulas = recipe->list.formulas;
  const guint64 n_values = gst_row_formulas_is_identity (formulas)
      ? recipe->cells->len
      : (guint64) recipe->n_regions * formulas->code->steps->len;

  if (!device->has_doubles)
    return "the device has no doubles";
  if (recipe->list.followers->len > 0)
    return NULL;
  if (settings->mode == GST_CL_MODE_RESIDENT ||
      (settings->mode == GST_CL_MODE_LOW_LATENCY &&
          settings->batch < MIN_BATCH))
    return "that saves a launch before each row";
  if (settings->place == GST_CL_ROWS_ON_DEVICE)
    return NULL;
  if (channel_size >= HOST_VALUE_BYTES * n_values)
    return "there are few values for the size of a record";
  return device->is_gpu || settings->batch >= MIN_BATCH
      ? NULL
      : "the device is no GPU";
}

/* Measures a record of zeros, so that the pool has the memory for the first
 * real one, and the kernels' arguments are set. */
static gboolean
warm_up (Measures *self, GError **error)
{
  g_autofree guint8 *zeros =
      g_malloc0 (gst_record_info_get_size (&self->recipe->info));
  g_autoptr (GstClJob) job = gst_cl_job_new_for_work (self->pool);

  gst_measure_kernel_keep_arguments (self->kernel);
  return launch_answers (
             self, job, &(GstClSlice){ .count = 1, .data = zeros }, error) &&
      gst_cl_job_run (job, error);
}

/* For low latency, a one-shot resident kernel saves a GPU two transfers. */
static gboolean
start_resident_kernel (Measures *self, GstClAnalysisInfo *info, GError **error)
{
  g_autoptr (GError) obstacle = NULL;

  self->persistent = info->mode == GST_CL_MODE_RESIDENT;
  if (self->persistent || gst_cl_pool_get_context (self->pool)->device.is_gpu)
    self->resident = gst_resident_kernel_new (
        self->pool, self->recipe, self->kernel, self->persistent, &obstacle);

  /* Other launches could wait for ever behind a kernel that does not end. */
  if (g_error_matches (obstacle, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_BUSY)) {
    g_propagate_error (error, g_steal_pointer (&obstacle));
    return suggest_other_mode (self, error);
  }
  if (obstacle && self->persistent)
    fall_back (self, obstacle->message);
  else if (obstacle)
    GST_INFO ("Single records take transfers, because %s", obstacle->message);

  info->reads_host = self->resident != NULL;
  if (!self->resident)
    info->mode = GST_CL_MODE_LOW_LATENCY;
  return TRUE;
}

static gboolean
prepare_host_rows (Measures *self, GstClAnalysisInfo *info, GError **error)
{
  if (info->mode != GST_CL_MODE_THROUGHPUT &&
      !start_resident_kernel (self, info, error))
    return FALSE;

  info->launch_records = MIN (
      gst_measure_kernel_get_launch_records (self->kernel, MAX_HOST_BYTES, 0),
      GST_MEASURE_MAX_CELLS / gst_measure_recipe_count_cells (self->recipe));
  if (info->mode == GST_CL_MODE_RESIDENT)
    info->launch_records =
        MIN (info->launch_records, GST_RESIDENT_KERNEL_MAX_RECORDS);
  return TRUE;
}

static gboolean
prepare_device_rows (Measures *self, const GstMeasureAnalysisSettings *settings,
    gboolean as_values, GstClAnalysisInfo *info, GError **error)
{
  const gboolean downloads =
      settings->batch == 0 && settings->place == GST_CL_ROWS_ON_HOST;

  self->values = gst_value_kernel_new (
      self->pool, self->recipe, self->kernel, as_values, error);
  if (!self->values)
    return FALSE;

  if (info->mode == GST_CL_MODE_RESIDENT) {
    fall_back (self, "the measures that follow the pulse have to be launched");
    info->mode = GST_CL_MODE_LOW_LATENCY;
  }
  info->launch_records = gst_value_kernel_get_launch_records (
      self->values, downloads ? MAX_HOST_BYTES : MAX_DEVICE_BYTES);
  if (settings->batch == 0 && !downloads)
    info->depth = DEVICE_DEPTH;
  return TRUE;
}

static gboolean
check_recipe (const GstMeasureRecipe *recipe, const GstClDevice *device,
    guint batch, GError **error)
{
  g_autofree gchar *setting = g_strdup_printf ("batch=%u", batch);

  if (recipe->list.followers->len > 0 &&
      !gst_cl_device_check_doubles (device, "it", error)) {
    g_prefix_error (error,
        "%.200s follows the pulse, and without a constant range and arguments ",
        g_array_index (recipe->list.followers, GstMeasure, 0).spelling);
    return FALSE;
  }
  return batch == 0 ||
      gst_record_info_check_not_running (&recipe->info, setting, error);
}

GstClAnalysis *
gst_measure_analysis_new (GstClPool *pool, const GstRecordInfo *info,
    const GstMeasureAnalysisSettings *settings, GError **error)
{
  static const GstClAnalysisFuncs on_device = { enqueue_rows,
    .free = free_measures };
  static const GstClAnalysisFuncs on_host = { enqueue_answers,
    .finish = finish_answers, .free = free_measures };
  const GstClDevice *device = &gst_cl_pool_get_context (pool)->device;
  g_autoptr (Measures) self = g_new0 (Measures, 1);

  self->pool = gst_object_ref (pool);
  self->recipe = gst_measure_recipe_new (
      info, &settings->measures, &settings->rows, error);
  if (!self->recipe ||
      !check_recipe (self->recipe, device, settings->batch, error))
    return NULL;
  self->checks_times = has_time_column (self);

  self->kernel = gst_measure_kernel_new (pool, self->recipe, error);
  if (!self->kernel ||
      (settings->mode != GST_CL_MODE_THROUGHPUT && !warm_up (self, error)))
    return NULL;

  const GstMeasureRecipe *recipe = self->recipe;
  const gchar *reason = find_reason_for_host (recipe, device, settings);
  const gboolean as_values = settings->batch > 0 &&
      recipe->list.followers->len == 0 &&
      gst_row_formulas_is_identity (recipe->list.formulas);
  GstClAnalysisInfo description = { recipe->table, .mode = settings->mode };

  if (reason ? !prepare_host_rows (self, &description, error)
             : !prepare_device_rows (
                   self, settings, as_values, &description, error))
    return NULL;

  if (reason)
    GST_INFO ("The host writes the rows, %s a resident kernel, because %s",
        self->resident ? "with" : "without", reason);
  else
    GST_INFO ("The device writes the rows");

  const GstRowOrigin from_job =
      as_values ? GST_ROWS_FROM_JOB_AS_VALUES : GST_ROWS_FROM_JOB;
  g_autoptr (GstClAnalysis) measures = gst_cl_analysis_new (
      &description, reason ? &on_host : &on_device, g_steal_pointer (&self));

  return gst_row_analysis_new (pool, measures,
      &(GstRowAnalysisSettings){ recipe->list.formulas, settings->rows.counts,
          reason ? GST_ROWS_FROM_HOST : from_job, settings->batch,
          recipe->info.channels },
      error);
}
