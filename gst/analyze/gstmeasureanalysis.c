/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstmeasureanalysis.h"

#include "gstmeasurekernel.h"
#include "gstmeasureplan.h"
#include "records/gstrecordreport.h"

/* Bounds the rows of one launch. */
#define MAX_CELLS (1 << 20)

/* Rows are finished in blocks that stay in the nearest cache. */
#define BLOCK_ROWS 128

typedef struct {
  const GstMeasureKind *kind;
  guint set;
} Column;

struct _GstMeasureAnalysis {
  GstClAnalysis parent;

  GstRecordInfo info;
  gboolean negative;
  gdouble baseline_level;
  GArray *baseline_ranges;
  guint baseline_set;
  GArray *columns;

  GstMeasurePlan *plan;
  guint n_windows;
  GstMeasureKernel *kernel;
};

G_DEFINE_TYPE (GstMeasureAnalysis, gst_measure_analysis, GST_TYPE_CL_ANALYSIS)

static gboolean
choose_baseline_set (GstMeasureAnalysis *self, const GstMeasure *measure,
    guint *set, GError **error)
{
  g_autoptr (GArray) seen =
      g_array_new (FALSE, FALSE, sizeof (GstMeasureRange));

  for (guint i = 0; i < self->baseline_ranges->len; i++) {
    const GstMeasureRange *range =
        &g_array_index (self->baseline_ranges, GstMeasureRange, i);
    const GstMeasureRange part = { MAX (range->from, measure->range.from),
      MIN (range->to, measure->range.to) };

    if (part.from < part.to)
      g_array_append_val (seen, part);
  }
  if (seen->len == 0 && self->baseline_ranges->len > 0)
    return gst_record_refuse_setting (error,
        "the range of '%s' holds none of the baseline's samples",
        measure->label);
  if (seen->len == 0 && g_str_equal (measure->kind->name, "noise"))
    return gst_record_refuse_setting (error,
        "noise is measured on the baseline's samples: give their range, as in "
        "baseline=0:100");

  *set = gst_measure_plan_add_set (
      self->plan, (GstMeasureRange *) seen->data, seen->len, NULL);
  return TRUE;
}

static gboolean
choose_clipping_set (GstMeasureAnalysis *self, const GstMeasure *measure,
    guint *set, GError **error)
{
  const GstRecordFormat *format = self->info.format;
  GstMeasureLimits limits = { format->min, format->max };

  if (measure->n_arguments > 0)
    limits = (GstMeasureLimits){ measure->arguments[0], measure->arguments[1] };
  else if (format->is_float)
    return gst_record_refuse_setting (error,
        "%s has no limits of its own: give them, as in clipped(-131072,131068)",
        format->name);

  if (limits.low >= limits.high)
    return gst_record_refuse_setting (
        error, "in clipped(low,high), low must be below high");

  *set = gst_measure_plan_add_set (self->plan, &measure->range, 1, &limits);
  return TRUE;
}

static gboolean
choose_set (GstMeasureAnalysis *self, const GstMeasure *measure, guint *set,
    GError **error)
{
  switch (measure->kind->subject) {
    case GST_MEASURE_OF_BASELINE:
      return choose_baseline_set (self, measure, set, error);
    case GST_MEASURE_OF_CLIPPING:
      return choose_clipping_set (self, measure, set, error);
    default:
      *set = gst_measure_plan_add_set (self->plan, &measure->range, 1, NULL);
      return TRUE;
  }
}

static gboolean
add_columns (GstMeasureAnalysis *self, const gchar *text, GstRecordTable *table,
    GError **error)
{
  g_autoptr (GArray) measures =
      gst_measure_parse_list (text, self->info.length, error);

  if (!measures)
    return FALSE;

  for (guint i = 0; i < measures->len; i++) {
    const GstMeasure *measure = &g_array_index (measures, GstMeasure, i);
    Column column = { measure->kind };

    if (!gst_record_table_add_column (
            table, measure->label, measure->kind->type, error) ||
        !choose_set (self, measure, &column.set, error))
      return FALSE;
    g_array_append_val (self->columns, column);
  }
  return TRUE;
}

static gboolean
read_settings (GstMeasureAnalysis *self, const GstMeasureSettings *settings,
    GstRecordTable *table, GError **error)
{
  self->negative = settings->polarity == GST_RECORD_POLARITY_NEGATIVE;
  self->baseline_ranges = gst_measure_parse_baseline (
      settings->baseline, self->info.length, &self->baseline_level, error);
  if (!self->baseline_ranges) {
    g_prefix_error (error, "baseline=%.200s: ", settings->baseline);
    return FALSE;
  }
  self->baseline_set = gst_measure_plan_add_set (self->plan,
      (GstMeasureRange *) self->baseline_ranges->data,
      self->baseline_ranges->len, NULL);

  if (!add_columns (self, settings->measure, table, error)) {
    g_prefix_error (error, "measure=%.200s: ", settings->measure);
    return FALSE;
  }
  return TRUE;
}

GstClAnalysis *
gst_measure_analysis_new (GstClPool *pool, const GstRecordInfo *info,
    const GstMeasureSettings *settings, GError **error)
{
  g_autoptr (GstMeasureAnalysis) self =
      g_object_new (GST_TYPE_MEASURE_ANALYSIS, NULL);
  g_autoptr (GstRecordTable) table = gst_record_table_new (info->channels);

  self->info = *info;
  self->plan = gst_measure_plan_new (info->format);
  if (!read_settings (self, settings, table, error))
    return NULL;

  /* The kernel needs a window, even if only a constant baseline is asked for.
   */
  if (gst_measure_plan_get_n_sets (self->plan) == 1 &&
      self->baseline_ranges->len == 0)
    gst_measure_plan_add_set (self->plan, &(GstMeasureRange){ 0, 1 }, 1, NULL);

  const GArray *windows = gst_measure_plan_cut (self->plan);

  self->n_windows = windows->len;
  self->kernel = gst_measure_kernel_new (
      pool, info, (GstMeasureWindow *) windows->data, windows->len, error);
  if (!self->kernel)
    return NULL;

  const guint cells = info->channels * gst_record_table_get_n_columns (table);
  gst_cl_analysis_describe (GST_CL_ANALYSIS (self), table,
      MIN (gst_measure_kernel_get_launch_records (self->kernel),
          MAX_CELLS / cells));
  return GST_CL_ANALYSIS (g_steal_pointer (&self));
}

static gboolean
gst_measure_analysis_enqueue (GstClAnalysis *analysis, GstClJob *job,
    const GstClRecords *records, GstBufferList *results, GError **error)
{
  GstMemory *memory = gst_measure_kernel_enqueue (
      GST_MEASURE_ANALYSIS (analysis)->kernel, job, records, error);

  if (memory)
    gst_cl_results_add (
        results, &(GstClResult){ memory, records->first, records->count });
  return memory != NULL;
}

/* Fills the measures' cells of up to BLOCK_ROWS rows. */
static void
write_measures (const GstMeasureAnalysis *self,
    const GstMeasureMoments *moments, guint n_rows, GstRecordCell *cells,
    gsize stride)
{
  GstMeasureSummary summaries[BLOCK_ROWS];
  gdouble baselines[BLOCK_ROWS];
  guint summarised = G_MAXUINT;

  if (self->baseline_ranges->len > 0) {
    summarised = self->baseline_set;
    gst_measure_plan_summarise (
        self->plan, summarised, moments, n_rows, summaries);
  }
  for (guint i = 0; i < n_rows; i++)
    baselines[i] = self->baseline_ranges->len > 0
        ? gst_measure_summary_get_mean (&summaries[i])
        : self->baseline_level;

  for (guint i = 0; i < self->columns->len; i++) {
    const Column *column = &g_array_index (self->columns, Column, i);

    if (column->set != summarised)
      gst_measure_plan_summarise (
          self->plan, column->set, moments, n_rows, summaries);
    summarised = column->set;
    column->kind->evaluate (&(GstMeasureColumn){
        n_rows, summaries, baselines, self->negative, cells + i, stride });
  }
}

static void
gst_measure_analysis_finish (GstClAnalysis *analysis, gconstpointer results,
    guint64 first, guint count, GArray *rows)
{
  const GstMeasureAnalysis *self = GST_MEASURE_ANALYSIS (analysis);
  const GstRecordTable *table = gst_cl_analysis_get_table (analysis);
  const gsize stride = gst_record_table_get_n_columns (table);
  const guint n_keys = gst_record_table_get_n_keys (table);
  const guint channels = self->info.channels;
  const guint n_rows = count * channels;
  const GstMeasureMoments *moments = results;
  GstRecordCell *cells = gst_record_rows_grow (rows, n_rows);

  for (gsize row = 0; row < n_rows; row += BLOCK_ROWS)
    write_measures (self, moments + row * self->n_windows,
        MIN (n_rows - row, BLOCK_ROWS), cells + row * stride + n_keys, stride);

  for (guint64 record = first; record < first + count; record++) {
    for (guint channel = 0; channel < channels; channel++, cells += stride) {
      cells[0].int64 = (gint64) record;
      if (channels > 1)
        cells[1].int64 = channel;
    }
  }
}

static void
gst_measure_analysis_finalize (GObject *object)
{
  GstMeasureAnalysis *self = GST_MEASURE_ANALYSIS (object);

  g_clear_pointer (&self->kernel, gst_measure_kernel_free);
  g_clear_pointer (&self->plan, gst_measure_plan_free);
  g_clear_pointer (&self->baseline_ranges, g_array_unref);
  g_array_unref (self->columns);

  G_OBJECT_CLASS (gst_measure_analysis_parent_class)->finalize (object);
}

static void
gst_measure_analysis_class_init (GstMeasureAnalysisClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = gst_measure_analysis_finalize;
  GST_CL_ANALYSIS_CLASS (klass)->enqueue = gst_measure_analysis_enqueue;
  GST_CL_ANALYSIS_CLASS (klass)->finish = gst_measure_analysis_finish;
}

static void
gst_measure_analysis_init (GstMeasureAnalysis *self)
{
  self->columns = g_array_new (FALSE, FALSE, sizeof (Column));
}
