/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstrowanalysis.h"

#include "core/opencl/gstclsidequeue.h"
#include "core/records/gstrecordlog.h"
#include "core/records/gstrecordreport.h"
#include "gstbatchkernel.h"
#include "gstrowcut.h"
#include "gstrowhost.h"
#include "gstrowkernel.h"

#define GST_CAT_DEFAULT GST_RECORD_LOG_CATEGORY (MEASURE)

typedef struct {
  GstClPool *pool;
  GstClAnalysis *inner;
  GstRowFormulas *formulas;
  GstRowCounts *counts;
  GstRecordTable *table;

  /* These are nullable. */
  GstRowKernel *kernel;
  GstBatchKernel *batch_kernel;
  GstBatchRows *batch_rows;

  GstClSideQueue queue; /* for the kernel, if `finish` launches it */

  GMutex lock;
  GstExpressionVariables variables; /* under the lock */
} Rows;

/* What `finish` has to do for a result. */
typedef enum {
  APPLY,   /* apply the formulas to the rows of `inner` */
  COUNT,   /* read the counts, and give the kept rows if the result has any */
  BATCHES, /* leave out the downloaded rows of batches that have no record */
  END,     /* end the host's batch, and report the counts */
} Task;

typedef struct {
  Task task;

  /* These are for APPLY. */
  GstBuffer *inner;
  GstExpressionVariables variables;
  GstClSlice records; /* only their numbers */

  /* These are for COUNT. */
  GstMemory *counts;
  guint64 n_rows;
} Pending;

static void
free_pending (gpointer data)
{
  Pending *pending = data;

  gst_clear_buffer (&pending->inner);
  g_free ((gpointer) pending->records.numbers);
  g_clear_pointer (&pending->counts, gst_memory_unref);
  g_free (pending);
}

/* Takes what @pending holds. */
static void
add_result (GstBufferList *results, GstClResult result, const Pending *pending)
{
  result.details = g_memdup2 (pending, sizeof *pending);
  result.free_details = free_pending;
  gst_cl_results_add (results, &result);
}

static GstExpressionVariables
get_variables (Rows *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return self->variables;
}

static guint64
count_input_rows (const Rows *self, const GstMemory *rows)
{
  return rows->size / gst_record_table_get_row_size (self->formulas->input);
}

/* The streaming thread. */

/* Adds the results of the batch kernel in @ended to @results. */
static gboolean
add_batches (const Rows *self, GstClJob *job, GstBufferList *ended,
    GstBufferList *results, GError **error)
{
  for (guint i = 0; i < gst_buffer_list_length (ended); i++) {
    GstBuffer *buffer = gst_buffer_list_get (ended, i);
    const GstClResult *batches = gst_buffer_get_cl_result (buffer);

    if (!batches->memory || !gst_row_formulas_counts_records (self->formulas)) {
      gst_cl_results_add (results, batches);
      continue;
    }

    GstMemory *rows = gst_cl_job_download_result (
        job, batches->memory, batches->memory->size, error);

    if (!rows)
      return FALSE;
    add_result (
        results, (GstClResult){ rows, batches->first }, &(Pending){ BATCHES });
  }
  return TRUE;
}

static gboolean
enqueue_rows (Rows *self, GstClJob *job, const GstClSlice *records,
    GstClResult result, GstBufferList *results, GError **error)
{
  const GstExpressionVariables variables = get_variables (self);
  GstRowKernelOutput output = { result.memory };
  const guint64 n_rows = count_input_rows (self, result.memory);

  if (self->kernel &&
      !gst_row_kernel_enqueue (
          self->kernel, job, &variables, result.memory, &output, error))
    return FALSE;
  result.memory = output.rows;

  if (self->batch_kernel) {
    g_autoptr (GstBufferList) ended = gst_buffer_list_new ();

    if (!gst_batch_kernel_enqueue (
            self->batch_kernel, job, records, output.rows, ended, error) ||
        !add_batches (self, job, ended, results, error))
      return FALSE;
    result = (GstClResult){ NULL,
      gst_batch_kernel_get_position (self->batch_kernel) };
  } else if (!output.counts) {
    gst_cl_results_add (results, &result);
  }

  result.is_rows = FALSE;
  if (output.counts)
    add_result (results, result,
        &(Pending){ COUNT, .counts = gst_memory_ref (output.counts),
            .n_rows = n_rows });
  return TRUE;
}

/* Adds results for those in @inner, which are of @records (nullable). */
static gboolean
adopt (Rows *self, GstClJob *job, const GstClSlice *records,
    GstBufferList *inner, GstBufferList *results, GError **error)
{
  for (guint i = 0; i < gst_buffer_list_length (inner); i++) {
    GstBuffer *buffer = gst_buffer_list_get (inner, i);
    const GstClResult *result = gst_buffer_get_cl_result (buffer);

    if (result->is_rows) {
      if (!enqueue_rows (self, job, records, *result, results, error))
        return FALSE;
      continue;
    }

    Pending pending = { APPLY, gst_buffer_ref (buffer), get_variables (self) };

    if (self->batch_rows && records)
      pending.records = (GstClSlice){ .first = records->first,
        .count = records->count,
        .numbers = g_memdup2 (
            records->numbers, records->count * sizeof *records->numbers) };
    add_result (results,
        (GstClResult){ NULL, result->first, result->count, result->fence },
        &pending);
  }
  return TRUE;
}

static gboolean
enqueue (gpointer state, GstClJob *job, const GstClSlice *records,
    GstBufferList *results, GError **error)
{
  Rows *self = state;
  g_autoptr (GstBufferList) inner = gst_buffer_list_new ();

  return gst_cl_analysis_enqueue (self->inner, job, records, inner, error) &&
      adopt (self, job, records, inner, results, error);
}

static gboolean
drain (gpointer state, GstClJob *job, GstBufferList *results, GError **error)
{
  Rows *self = state;
  g_autoptr (GstBufferList) inner = gst_buffer_list_new ();
  g_autoptr (GstBufferList) ended = gst_buffer_list_new ();

  if (!gst_cl_analysis_drain (self->inner, job, inner, error) ||
      !adopt (self, job, NULL, inner, results, error) ||
      (self->batch_kernel &&
          !gst_batch_kernel_drain (self->batch_kernel, job, ended, error)) ||
      !add_batches (self, job, ended, results, error))
    return FALSE;

  add_result (results, (GstClResult){ NULL }, &(Pending){ END });
  return TRUE;
}

/* The thread that finishes the results. */

/* Takes @bytes.
 * Returns: (transfer full) (nullable) */
static GstMemory *
wrap_rows (GBytes *bytes)
{
  gsize size;
  gpointer data = g_bytes_unref_to_data (bytes, &size);

  if (size > 0)
    return gst_memory_new_wrapped (0, data, size, 0, size, data, g_free);
  g_free (data);
  return NULL;
}

/* Returns: (transfer full) */
static GBytes *
map_rows (GstMemory *memory, GError **error)
{
  g_autoptr (GstBuffer) buffer = gst_buffer_new ();

  gst_buffer_append_memory (buffer, gst_memory_ref (memory));
  return gst_record_rows_map (buffer, error);
}

/* @rows: (out) (transfer full) (nullable): those of @output that were kept */
static gboolean
take_kept_rows (const Rows *self, const GstRowKernelOutput *output,
    guint64 n_rows, GstMemory **rows, GError **error)
{
  GstRowTally tally = { n_rows, n_rows };

  if (output->counts) {
    if (!gst_row_kernel_read_counts (output->counts, n_rows, &tally, error))
      return FALSE;
    gst_row_counts_add (self->counts, tally);
  }
  if (output->rows && tally.kept > 0)
    *rows = gst_memory_share (output->rows, 0,
        (gssize) (tally.kept * gst_record_table_get_row_size (self->table)));
  return TRUE;
}

static gboolean
apply_on_device (Rows *self, const Pending *pending, GstMemory *input,
    GstMemory **rows, GError **error)
{
  g_autoptr (GstClJob) job = gst_cl_job_new (self->pool, self->queue.handle);
  GstRowKernelOutput output;

  gst_cl_job_set_low_latency (job);
  return gst_row_kernel_enqueue (
             self->kernel, job, &pending->variables, input, &output, error) &&
      gst_cl_job_run_busy_wait (job, error) &&
      take_kept_rows (
          self, &output, count_input_rows (self, input), rows, error);
}

static gboolean
apply_on_host (Rows *self, const Pending *pending, GstMemory *input,
    GstClResult *result, GstMemory **rows, GError **error)
{
  g_autoptr (GBytes) bytes = map_rows (input, error);
  GstRowTally tally;

  if (!bytes)
    return FALSE;

  GBytes *output = gst_row_host_apply (self->formulas, &pending->variables,
      self->batch_rows != NULL, bytes, &tally);

  if (self->formulas->has_cut)
    gst_row_counts_add (self->counts, tally);
  if (self->batch_rows) {
    g_autoptr (GBytes) values = output;

    output = gst_batch_rows_add (self->batch_rows,
        g_bytes_get_data (values, NULL), &pending->records, &result->first);
  }
  *rows = wrap_rows (output);
  return TRUE;
}

static gboolean
apply (Rows *self, const Pending *pending, GstClResult *result,
    GstMemory **rows, GError **error)
{
  GstClResult *inner = gst_buffer_get_cl_result (pending->inner);
  g_autoptr (GstMemory) input = NULL;

  if (!self->inner->funcs->finish (self->inner->state, inner, &input, error))
    return FALSE;

  result->first = inner->first;
  result->count = inner->count;
  if (!input)
    return TRUE;
  return self->queue.handle && gst_cl_memory_is_in_context (input, NULL)
      ? apply_on_device (self, pending, input, rows, error)
      : apply_on_host (self, pending, input, result, rows, error);
}

static gboolean
finish (gpointer state, GstClResult *result, GstMemory **rows, GError **error)
{
  Rows *self = state;
  const Pending *pending = result->details;
  g_autoptr (GBytes) batches = NULL;

  switch (pending->task) {
    case APPLY:
      return apply (self, pending, result, rows, error);
    case COUNT:
      return take_kept_rows (self,
          &(GstRowKernelOutput){ result->memory, pending->counts },
          pending->n_rows, rows, error);
    case BATCHES:
      batches = map_rows (result->memory, error);
      if (batches)
        *rows = wrap_rows (gst_batch_drop_empty_rows (self->table, batches));
      return batches != NULL;
    default:
      if (self->batch_rows)
        *rows = wrap_rows (gst_batch_rows_close (self->batch_rows));
      gst_row_counts_report (self->counts);
      return TRUE;
  }
}

/* The rest. */

static void
reset (gpointer state)
{
  const Rows *self = state;

  gst_cl_analysis_reset (self->inner);
  if (self->batch_kernel)
    gst_batch_kernel_reset (self->batch_kernel);
  if (self->batch_rows)
    g_bytes_unref (gst_batch_rows_close (self->batch_rows));
}

static void
interrupt (gpointer state)
{
  gst_cl_analysis_interrupt (((Rows *) state)->inner);
}

static gboolean
prepare_next (gpointer state, GError **error)
{
  return gst_cl_analysis_prepare_next (((Rows *) state)->inner, error);
}

static void
free_rows (gpointer state)
{
  Rows *self = state;

  g_clear_pointer (&self->batch_rows, gst_batch_rows_free);
  g_clear_pointer (&self->batch_kernel, gst_batch_kernel_free);
  gst_cl_side_queue_clear (&self->queue);
  g_clear_pointer (&self->kernel, gst_row_kernel_free);
  g_clear_pointer (&self->table, gst_record_table_unref);
  g_object_unref (self->inner);
  gst_row_formulas_unref (self->formulas);
  gst_object_unref (self->pool);
  g_mutex_clear (&self->lock);
  g_free (self);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Rows, free_rows)

static const GstClAnalysisFuncs funcs = { enqueue, drain, reset, interrupt,
  finish, free_rows, prepare_next };

static gboolean
prepare_batches (Rows *self, const GstRowAnalysisSettings *settings,
    GstClAnalysisInfo *info, GError **error)
{
  const GstBatchInput input = { self->formulas, settings->channels,
    settings->batch };

  self->table = gst_batch_make_table (&input, error);
  if (!self->table)
    return FALSE;
  if (settings->origin < GST_ROWS_FROM_JOB) {
    self->batch_rows = gst_batch_rows_new (&input, self->table);
    return TRUE;
  }

  self->batch_kernel =
      gst_batch_kernel_new (self->pool, &input, self->table, error);
  if (self->batch_kernel)
    info->launch_records = MIN (info->launch_records,
        gst_batch_kernel_get_launch_records (self->batch_kernel));
  return self->batch_kernel != NULL;
}

static gboolean
prepare_kernel (
    Rows *self, const GstRowAnalysisSettings *settings, GError **error)
{
  GstClContext *context = gst_cl_pool_get_context (self->pool);

  if (settings->origin == GST_ROWS_FROM_JOB_AS_VALUES)
    return TRUE;
  if (settings->origin == GST_ROWS_FROM_HOST || !context->device.has_doubles) {
    GST_INFO ("The host computes the formulas, because it has the rows");
    return TRUE;
  }

  GST_INFO ("The device computes the formulas");
  if (settings->origin == GST_ROWS_FROM_DEVICE &&
      !gst_cl_side_queue_init (
          &self->queue, context, context->work_queue, FALSE, error))
    return FALSE;
  self->kernel = gst_row_kernel_new (
      self->pool, self->formulas, settings->batch > 0, error);
  return self->kernel != NULL;
}

GstClAnalysis *
gst_row_analysis_new (GstClPool *pool, GstClAnalysis *inner,
    const GstRowAnalysisSettings *settings, GError **error)
{
  if (settings->batch == 0 && gst_row_formulas_is_identity (settings->formulas))
    return g_object_ref (inner);

  g_autoptr (Rows) self = g_new (Rows, 1);
  GstClAnalysisInfo info = inner->info;

  *self = (Rows){ gst_object_ref (pool), g_object_ref (inner),
    gst_row_formulas_ref (settings->formulas), settings->counts,
    .variables = gst_expression_code_get_variables (settings->formulas->code) };
  g_mutex_init (&self->lock);

  if (settings->batch == 0)
    self->table = gst_record_table_ref (self->formulas->output);
  else if (!prepare_batches (self, settings, &info, error))
    return NULL;
  if (!prepare_kernel (self, settings, error))
    return NULL;

  info.table = self->table;
  return gst_cl_analysis_new (&info, &funcs, g_steal_pointer (&self));
}

GstClAnalysis *
gst_row_analysis_extend (GstClPool *pool, GstClAnalysis *inner,
    GstRowOrigin origin, const GstRecordInfo *info,
    const GstRowSettings *settings, GError **error)
{
  if (!inner || !(settings->derive || settings->where || settings->cycle > 0))
    return inner;

  g_autoptr (GstClAnalysis) owned = inner;
  g_autoptr (GstRowFormulas) formulas =
      gst_row_formulas_new_for_table (info, inner->info.table, settings, error);

  return formulas
      ? gst_row_analysis_new (pool, owned,
            &(GstRowAnalysisSettings){ formulas, settings->counts, origin },
            error)
      : NULL;
}

gboolean
gst_row_analysis_set_where (
    GstClAnalysis *analysis, const gchar *where, GError **error)
{
  Rows *self = analysis->funcs == &funcs ? analysis->state : NULL;
  GstExpressionVariables variables = { { 0 } };

  if (!gst_row_cut_change (
          self ? self->formulas : NULL, where, &variables, error))
    return FALSE;

  if (self) {
    g_mutex_lock (&self->lock);
    self->variables = variables;
    g_mutex_unlock (&self->lock);
  }
  return TRUE;
}
