/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstbatchanalysis.h"

#include <math.h>
#include <string.h>

/* Of one column. The total and the spread are about the first value, so that a
 * high level costs no digits. */
typedef struct {
  guint64 count;
  gdouble origin, total, spread;
  gdouble min, max;
} Tally;

struct _GstBatchAnalysis {
  GstClAnalysis parent;

  GstClAnalysis *inner;
  guint channels;
  guint64 size;
  guint n_keys, n_values; /* the inner columns */

  guint64 first; /* of the open batch */
  guint64 held;
  Tally *tallies; /* [channel][value] */
};

G_DEFINE_TYPE (GstBatchAnalysis, gst_batch_analysis, GST_TYPE_CL_ANALYSIS)

static void
tally_add (Tally *tally, gdouble value)
{
  if (isnan (value))
    return;
  if (tally->count == 0)
    *tally = (Tally){
      .origin = isfinite (value) ? value : 0, .min = value, .max = value
    };

  const gdouble offset = value - tally->origin;
  const gdouble before =
      tally->count > 0 ? tally->total / (gdouble) tally->count : offset;

  tally->count++;
  tally->total += offset;
  tally->spread +=
      (offset - before) * (offset - tally->total / (gdouble) tally->count);
  tally->min = MIN (tally->min, value);
  tally->max = MAX (tally->max, value);
}

static GstRecordCell
extreme_cell (const Tally *tally, gdouble value, GstRecordColumnType type)
{
  if (type == GST_RECORD_COLUMN_INT64)
    return (GstRecordCell){ .int64 = (gint64) value };
  return (GstRecordCell){ .float64 = tally->count > 0 ? value : NAN };
}

static GstRecordColumnType
get_value_type (const GstBatchAnalysis *self, guint value)
{
  return gst_record_table_get_column (
      gst_cl_analysis_get_table (self->inner), self->n_keys + value)
      ->type;
}

static void
gst_batch_analysis_close (GstClAnalysis *analysis, GArray *rows)
{
  GstBatchAnalysis *self = GST_BATCH_ANALYSIS (analysis);

  if (self->held == 0)
    return;

  GstRecordCell *cell = gst_record_rows_grow (rows, self->channels);
  Tally *tally = self->tallies;

  for (guint channel = 0; channel < self->channels; channel++) {
    (cell++)->int64 = (gint64) self->first;
    if (self->channels > 1)
      (cell++)->int64 = channel;
    (cell++)->int64 = (gint64) self->held;

    for (guint i = 0; i < self->n_values; i++, tally++) {
      const gdouble count = tally->count > 0 ? (gdouble) tally->count : NAN;

      (cell++)->float64 = tally->origin + tally->total / count;
      (cell++)->float64 = sqrt (tally->spread / count);
      *cell++ = extreme_cell (tally, tally->min, get_value_type (self, i));
      *cell++ = extreme_cell (tally, tally->max, get_value_type (self, i));
      *tally = (Tally){ 0 };
    }
  }
  self->held = 0;
}

/* Returns: the cell after the record's rows */
static const GstRecordCell *
add_record (GstBatchAnalysis *self, const GstRecordCell *cell)
{
  Tally *tally = self->tallies;

  for (guint channel = 0; channel < self->channels; channel++) {
    cell += self->n_keys;
    for (guint i = 0; i < self->n_values; i++, cell++)
      tally_add (tally++,
          get_value_type (self, i) == GST_RECORD_COLUMN_INT64
              ? (gdouble) cell->int64
              : cell->float64);
  }
  self->held++;
  return cell;
}

static void
gst_batch_analysis_finish (GstClAnalysis *analysis, gconstpointer results,
    guint64 first, guint count, GArray *rows)
{
  GstBatchAnalysis *self = GST_BATCH_ANALYSIS (analysis);
  g_autoptr (GArray) inner_rows =
      gst_record_table_new_rows (gst_cl_analysis_get_table (self->inner));

  gst_cl_analysis_finish (self->inner, results, first, count, inner_rows);

  const GstRecordCell *cell = (GstRecordCell *) inner_rows->data;
  for (guint64 record = first; record < first + count; record++) {
    const guint64 place = record % self->size;

    if (record - place != self->first)
      gst_batch_analysis_close (analysis, rows);
    self->first = record - place;
    cell = add_record (self, cell);
    if (place == self->size - 1)
      gst_batch_analysis_close (analysis, rows);
  }
}

static gboolean
gst_batch_analysis_enqueue (GstClAnalysis *analysis, GstClJob *job,
    const GstClRecords *records, GstBufferList *results, GError **error)
{
  return gst_cl_analysis_enqueue (
      GST_BATCH_ANALYSIS (analysis)->inner, job, records, results, error);
}

static gboolean
add_statistics (
    GstRecordTable *table, const GstRecordColumn *column, GError **error)
{
  const struct {
    const gchar *suffix;
    GstRecordColumnType type;
  } statistics[] = {
    { "_mean", GST_RECORD_COLUMN_FLOAT64 },
    { "_std", GST_RECORD_COLUMN_FLOAT64 },
    { "_min", column->type },
    { "_max", column->type },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (statistics); i++) {
    g_autofree gchar *name =
        g_strconcat (column->name, statistics[i].suffix, NULL);

    if (!gst_record_table_add_column (table, name, statistics[i].type, error))
      return FALSE;
  }
  return TRUE;
}

GstClAnalysis *
gst_batch_analysis_new (
    GstMeasureAnalysis *measures, guint channels, guint64 size, GError **error)
{
  GstClAnalysis *inner = GST_CL_ANALYSIS (measures);
  g_autoptr (GstBatchAnalysis) self =
      g_object_new (GST_TYPE_BATCH_ANALYSIS, NULL);
  g_autoptr (GstRecordTable) table = gst_record_table_new (channels);
  const GstRecordTable *inner_table = gst_cl_analysis_get_table (inner);

  self->inner = g_object_ref (inner);
  self->channels = channels;
  self->size = size;
  self->n_keys = gst_record_table_get_n_keys (inner_table);
  self->n_values = gst_record_table_get_n_columns (inner_table) - self->n_keys;
  self->tallies = g_new0 (Tally, (gsize) channels * self->n_values);

  if (!gst_record_table_add_column (
          table, "records", GST_RECORD_COLUMN_INT64, error))
    return NULL;
  for (guint i = 0; i < self->n_values; i++) {
    if (!add_statistics (table,
            gst_record_table_get_column (inner_table, self->n_keys + i), error))
      return NULL;
  }

  gst_cl_analysis_describe (GST_CL_ANALYSIS (self), table,
      gst_cl_analysis_get_launch_records (inner));
  return GST_CL_ANALYSIS (g_steal_pointer (&self));
}

static void
gst_batch_analysis_finalize (GObject *object)
{
  GstBatchAnalysis *self = GST_BATCH_ANALYSIS (object);

  g_clear_object (&self->inner);
  g_free (self->tallies);

  G_OBJECT_CLASS (gst_batch_analysis_parent_class)->finalize (object);
}

static void
gst_batch_analysis_class_init (GstBatchAnalysisClass *klass)
{
  GstClAnalysisClass *analysis_class = GST_CL_ANALYSIS_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = gst_batch_analysis_finalize;
  analysis_class->enqueue = gst_batch_analysis_enqueue;
  analysis_class->finish = gst_batch_analysis_finish;
  analysis_class->close = gst_batch_analysis_close;
}

static void
gst_batch_analysis_init (GstBatchAnalysis *self)
{
}
