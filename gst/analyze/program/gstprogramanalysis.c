/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstprogramanalysis.h"

#include "gstprogramrunner.h"

/* `record` and `row`. */
#define N_KEYS 2

struct _GstProgramAnalysis {
  GstClAnalysis parent;

  GstProgramTimes *times;
  GstProgramInstance *instance;
  GstProgramRunner *runner;
  GstProgramBatcher *batcher;

  GMutex lock;
  GstProgramSettings *settings; /* under that */
};

G_DEFINE_TYPE (GstProgramAnalysis, gst_program_analysis, GST_TYPE_CL_ANALYSIS)

static GstProgramSettings *
get_settings (GstProgramAnalysis *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return gst_program_settings_ref (self->settings);
}

static cl_mem
claim_batch (gpointer data)
{
  return gst_program_runner_claim (GST_PROGRAM_ANALYSIS (data)->runner);
}

static gboolean
deliver_stretch (gpointer data, GstProgramStretch *stretch,
    GstBufferList *results, GError **error)
{
  GstProgramAnalysis *self = data;
  g_autoptr (GstProgramSettings) settings = get_settings (self);

  return gst_program_runner_submit (
      self->runner, stretch, settings, results, error);
}

static gboolean
gst_program_analysis_enqueue (GstClAnalysis *analysis, GstClJob *job,
    const GstClRecords *records, GstBufferList *results, GError **error)
{
  return gst_program_batcher_add (
      GST_PROGRAM_ANALYSIS (analysis)->batcher, job, records, results, error);
}

/* It waits, so that the times are whole when it returns. */
static gboolean
gst_program_analysis_drain (GstClAnalysis *analysis, GstClJob *job,
    GstBufferList *results, GError **error)
{
  GstProgramAnalysis *self = GST_PROGRAM_ANALYSIS (analysis);

  if (!gst_program_batcher_close (self->batcher, results, error))
    return FALSE;
  gst_program_runner_drain (self->runner);
  return TRUE;
}

static void
gst_program_analysis_interrupt (GstClAnalysis *analysis)
{
  gst_program_runner_interrupt (GST_PROGRAM_ANALYSIS (analysis)->runner);
}

static void
gst_program_analysis_reset (GstClAnalysis *analysis)
{
  GstProgramAnalysis *self = GST_PROGRAM_ANALYSIS (analysis);

  gst_program_batcher_reset (self->batcher);
  gst_program_runner_reset (self->runner);
}

static void
gst_program_analysis_finish (GstClAnalysis *analysis, gconstpointer results,
    guint64 first, guint count, GArray *rows)
{
  const GPtrArray *columns =
      GST_PROGRAM_ANALYSIS (analysis)->instance->program->results;
  const GstProgramOutput *output = results;
  const guint8 *item = output->columns;
  const gsize width = N_KEYS + columns->len;

  if (output->n_rows == 0)
    return;

  GstRecordCell *cells = gst_record_rows_grow (rows, output->n_rows);
  for (gsize row = 0; row < output->n_rows; row++) {
    cells[row * width].int64 = (gint64) first;
    cells[row * width + 1].int64 = (gint64) row;
  }
  for (guint i = 0; i < columns->len; i++) {
    const GstProgramSymbol *column = columns->pdata[i];

    for (gsize row = 0; row < output->n_rows; row++, item += column->type->size)
      cells[row * width + N_KEYS + i] =
          gst_program_type_load (column->type, item);
  }
}

static void
gst_program_analysis_finalize (GObject *object)
{
  GstProgramAnalysis *self = GST_PROGRAM_ANALYSIS (object);

  g_clear_pointer (&self->batcher, gst_program_batcher_free);
  g_clear_pointer (&self->runner, gst_program_runner_free);
  g_clear_pointer (&self->instance, gst_program_instance_free);
  g_clear_pointer (&self->times, gst_program_times_unref);
  g_clear_pointer (&self->settings, gst_program_settings_unref);
  g_mutex_clear (&self->lock);

  G_OBJECT_CLASS (gst_program_analysis_parent_class)->finalize (object);
}

static void
gst_program_analysis_class_init (GstProgramAnalysisClass *klass)
{
  GstClAnalysisClass *analysis_class = GST_CL_ANALYSIS_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = gst_program_analysis_finalize;
  analysis_class->enqueue = gst_program_analysis_enqueue;
  analysis_class->drain = gst_program_analysis_drain;
  analysis_class->interrupt = gst_program_analysis_interrupt;
  analysis_class->reset = gst_program_analysis_reset;
  analysis_class->finish = gst_program_analysis_finish;
}

static void
gst_program_analysis_init (GstProgramAnalysis *self)
{
  g_mutex_init (&self->lock);
}

static GstRecordTable *
make_table (const GstProgram *program, GError **error)
{
  g_autoptr (GstRecordTable) table = gst_record_table_new (1);

  if (!gst_record_table_add_column (
          table, "row", GST_RECORD_COLUMN_INT64, error))
    return NULL;
  for (guint i = 0; i < program->results->len; i++) {
    const GstProgramSymbol *result = program->results->pdata[i];

    if (!gst_record_table_add_column (
            table, result->name, result->type->column, error))
      return NULL;
  }
  return g_steal_pointer (&table);
}

GstProgramAnalysis *
gst_program_analysis_new (GstClPool *pool, const GstRecordInfo *info,
    const gchar *path, guint batch, const gchar *params, GError **error)
{
  static const GstProgramBatcherFuncs funcs = { claim_batch, deliver_stretch };
  GstClContext *context = gst_cl_pool_get_context (pool);
  const guint64 record_size = gst_record_info_get_size (info);
  g_autoptr (GstProgramAnalysis) self =
      g_object_new (GST_TYPE_PROGRAM_ANALYSIS, NULL);
  g_autoptr (GstProgram) program = gst_program_load (path, error);
  g_autoptr (GstRecordTable) table =
      program ? make_table (program, error) : NULL;

  if (!table)
    return NULL;
  self->settings =
      gst_program_settings_new (program, info, batch, params, error);
  if (!self->settings)
    return NULL;
  self->instance = gst_program_instance_new (context, self->settings, error);
  if (!self->instance)
    return NULL;
  self->times = gst_program_times_new (program);
  self->runner = gst_program_runner_new (
      self->instance, self->settings, pool, self->times, error);
  if (!self->runner)
    return NULL;
  self->batcher = gst_program_batcher_new (batch, record_size, &funcs, self);

  /* With more than a batch at once, results would wait for later batches. */
  const guint launch_records =
      gst_cl_device_get_launch_records (&context->device, 2 * record_size);
  gst_cl_analysis_describe (
      GST_CL_ANALYSIS (self), table, MIN (launch_records, batch));
  return g_steal_pointer (&self);
}

gboolean
gst_program_analysis_set_params (
    GstProgramAnalysis *self, const gchar *params, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  g_autoptr (GstProgramSettings) changed =
      gst_program_settings_change (self->settings, params, error);
  g_autoptr (GstProgramPlan) plan = changed
      ? gst_program_instance_plan (
            self->instance, changed, 0, changed->batch, error)
      : NULL;

  if (!plan)
    return FALSE;
  gst_program_settings_unref (self->settings);
  self->settings = g_steal_pointer (&changed);
  return TRUE;
}

GstProgramTimes *
gst_program_analysis_get_times (GstProgramAnalysis *self)
{
  return self->times;
}
