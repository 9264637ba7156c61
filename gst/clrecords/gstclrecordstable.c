/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclrecordstable.h"

#include "core/tables/gstrecordtable.h"

/* One column of a sample. */
typedef struct {
  GArray *cells; /* GstRecordCell */
  GstRecordColumnType type;
} Column;

static void
clear_column (Column *column)
{
  g_clear_pointer (&column->cells, g_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Column, clear_column)

static GstRecordTable *
get_table (GstSample *sample, GError **error)
{
  const GstCaps *caps = gst_sample_get_caps (sample);

  if (caps && gst_caps_is_fixed (caps) &&
      gst_structure_has_name (
          gst_caps_get_structure (caps, 0), GST_RECORD_TABLE_MEDIA_TYPE))
    return gst_record_table_from_caps (caps, error);

  g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_WRONG_TYPE,
      "The sample is not " GST_RECORD_TABLE_MEDIA_TYPE
      ": set output=table on the element that gives the rows");
  return NULL;
}

static GStrv
list_columns (const GstRecordTable *table)
{
  const guint n_columns = gst_record_table_get_n_columns (table);
  GStrv names = g_new0 (gchar *, n_columns + 1);

  for (guint i = 0; i < n_columns; i++)
    names[i] = g_strdup (gst_record_table_get_column (table, i)->name);
  return names;
}

static const GstRecordColumn *
find_column (const GstRecordTable *table, const gchar *name, GError **error)
{
  const GstRecordColumn *column = gst_record_table_find_column (table, name);

  if (column)
    return column;

  g_auto (GStrv) names = list_columns (table);
  g_autofree gchar *list = g_strjoinv (", ", names);

  g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FAILED,
      "The table has no column '%s': choose from %s", name, list);
  return NULL;
}

static gboolean
add_cells (const GstRecordTable *table, const GstRecordColumn *column,
    GstBuffer *buffer, GArray *cells, GError **error)
{
  const gsize size = gst_buffer_get_size (buffer);
  const gsize row_size = gst_record_table_get_row_size (table);

  if (size % row_size != 0) {
    g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
        "The sample's %" G_GSIZE_FORMAT
        " bytes are not whole rows of %" G_GSIZE_FORMAT
        ": its buffer was cut, or its caps are wrong",
        size, row_size);
    return FALSE;
  }

  g_autoptr (GBytes) rows = gst_record_rows_map (buffer, error);
  if (!rows || !gst_record_table_check_rows (table, &rows, error))
    return FALSE;

  const guint8 *data = g_bytes_get_data (rows, NULL);
  for (gsize at = 0; at < size; at += row_size) {
    const GstRecordCell cell = gst_record_column_read (column, data + at);

    g_array_append_val (cells, cell);
  }
  return TRUE;
}

static gboolean
read_column (
    GstSample *sample, const gchar *name, Column *result, GError **error)
{
  g_autoptr (GstRecordTable) table = get_table (sample, error);
  const GstRecordColumn *column =
      table ? find_column (table, name, error) : NULL;
  GstBuffer *buffer = gst_sample_get_buffer (sample);
  GstBufferList *list = gst_sample_get_buffer_list (sample);

  if (!column)
    return FALSE;

  result->cells = g_array_new (FALSE, FALSE, sizeof (GstRecordCell));
  result->type = column->type;
  if (buffer)
    return add_cells (table, column, buffer, result->cells, error);
  for (guint i = 0; list && i < gst_buffer_list_length (list); i++) {
    if (!add_cells (
            table, column, gst_buffer_list_get (list, i), result->cells, error))
      return FALSE;
  }
  return TRUE;
}

gchar **
gst_clrecords_sample_get_columns (GstSample *sample, GError **error)
{
  g_return_val_if_fail (GST_IS_SAMPLE (sample), NULL);

  g_autoptr (GstRecordTable) table = get_table (sample, error);
  return table ? list_columns (table) : NULL;
}

gchar **
gst_clrecords_sample_get_regions (GstSample *sample, GError **error)
{
  g_return_val_if_fail (GST_IS_SAMPLE (sample), NULL);

  g_autoptr (GstRecordTable) table = get_table (sample, error);
  if (!table)
    return NULL;

  const gchar *const *names = gst_record_table_get_regions (table);
  return names ? g_strdupv ((gchar **) names) : g_new0 (gchar *, 1);
}

GArray *
gst_clrecords_sample_get_doubles (
    GstSample *sample, const gchar *name, GError **error)
{
  g_auto (Column) column = { NULL };

  g_return_val_if_fail (GST_IS_SAMPLE (sample) && name, NULL);
  if (!read_column (sample, name, &column, error))
    return NULL;

  GArray *values =
      g_array_sized_new (FALSE, FALSE, sizeof (gdouble), column.cells->len);
  for (guint row = 0; row < column.cells->len; row++) {
    const gdouble value = gst_record_cell_to_double (
        g_array_index (column.cells, GstRecordCell, row), column.type);

    g_array_append_val (values, value);
  }
  return values;
}

GArray *
gst_clrecords_sample_get_integers (
    GstSample *sample, const gchar *name, GError **error)
{
  g_auto (Column) column = { NULL };

  g_return_val_if_fail (GST_IS_SAMPLE (sample) && name, NULL);
  if (!read_column (sample, name, &column, error))
    return NULL;

  g_autoptr (GArray) values =
      g_array_sized_new (FALSE, FALSE, sizeof (gint64), column.cells->len);
  gboolean exact = column.type != GST_RECORD_COLUMN_FLOAT64 &&
      column.type != GST_RECORD_COLUMN_FLOAT32;

  for (guint row = 0; exact && row < column.cells->len; row++) {
    const gint64 value = g_array_index (column.cells, GstRecordCell, row).int64;

    exact = value >= 0 || column.type != GST_RECORD_COLUMN_UINT64;
    g_array_append_val (values, value);
  }
  if (exact)
    return g_steal_pointer (&values);

  g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
      "The column '%s' is %s, and does not fit a gint64: read it as doubles",
      name, gst_record_column_type_get_name (column.type));
  return NULL;
}
