/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstrecordtable.h"

#include "gstrecordreport.h"

#include <string.h>

struct _GstRecordTable {
  GArray *columns;
  guint n_keys;
  gsize row_size; /* in a stream */
  GStrv regions;
};

static const struct {
  const gchar *name;
  gsize size;
} types[] = {
  [GST_RECORD_COLUMN_INT64] = { "int64", 8 },
  [GST_RECORD_COLUMN_FLOAT64] = { "float64", 8 },
  [GST_RECORD_COLUMN_INT8] = { "int8", 1 },
  [GST_RECORD_COLUMN_UINT8] = { "uint8", 1 },
  [GST_RECORD_COLUMN_INT16] = { "int16", 2 },
  [GST_RECORD_COLUMN_UINT16] = { "uint16", 2 },
  [GST_RECORD_COLUMN_INT32] = { "int32", 4 },
  [GST_RECORD_COLUMN_UINT32] = { "uint32", 4 },
  [GST_RECORD_COLUMN_UINT64] = { "uint64", 8 },
  [GST_RECORD_COLUMN_FLOAT32] = { "float32", 4 },
};

static void
clear_column (gpointer column)
{
  g_free (((GstRecordColumn *) column)->name);
}

static void
append_column (
    GstRecordTable *self, const gchar *name, GstRecordColumnType type)
{
  const GstRecordColumn column = { g_strdup (name), type };

  g_array_append_val (self->columns, column);
  self->row_size += types[type].size;
}

GstRecordTable *
gst_record_table_new (guint channels)
{
  GstRecordTable *self = g_atomic_rc_box_new0 (GstRecordTable);

  self->columns = g_array_new (FALSE, FALSE, sizeof (GstRecordColumn));
  g_array_set_clear_func (self->columns, clear_column);
  append_column (self, "record", GST_RECORD_COLUMN_INT64);
  if (channels > 1)
    append_column (self, "channel", GST_RECORD_COLUMN_INT64);
  self->n_keys = self->columns->len;
  return self;
}

GstRecordTable *
gst_record_table_ref (GstRecordTable *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear_table (gpointer self)
{
  g_array_unref (((GstRecordTable *) self)->columns);
  g_strfreev (((GstRecordTable *) self)->regions);
}

void
gst_record_table_unref (GstRecordTable *self)
{
  g_atomic_rc_box_release_full (self, clear_table);
}

void
gst_record_table_add_regions (GstRecordTable *self, const gchar *const *names)
{
  append_column (self, "region", GST_RECORD_COLUMN_INT64);
  self->n_keys = self->columns->len;
  self->regions = g_strdupv ((GStrv) names);
}

const gchar *const *
gst_record_table_get_regions (const GstRecordTable *self)
{
  return (const gchar *const *) self->regions;
}

static gboolean
is_word (const gchar *name)
{
  if (!*name || !g_utf8_validate (name, -1, NULL))
    return FALSE;
  for (const gchar *c = name; *c; c = g_utf8_next_char (c)) {
    if (*c != '_' && !g_unichar_isalnum (g_utf8_get_char (c)))
      return FALSE;
  }
  return TRUE;
}

gboolean
gst_record_table_add_column (GstRecordTable *self, const gchar *name,
    GstRecordColumnType type, GError **error)
{
  if (!is_word (name))
    return gst_record_refuse_setting (
        error, "'%s' cannot name a column: use letters, digits and '_'", name);

  for (guint i = 0; i < self->columns->len; i++) {
    if (g_str_equal (name, gst_record_table_get_column (self, i)->name))
      return gst_record_refuse_setting (error,
          "two columns are named '%s': give each its own label, as in "
          "early=max[:100]",
          name);
  }
  append_column (self, name, type);
  return TRUE;
}

guint
gst_record_table_get_n_columns (const GstRecordTable *self)
{
  return self->columns->len;
}

guint
gst_record_table_get_n_keys (const GstRecordTable *self)
{
  return self->n_keys;
}

const GstRecordColumn *
gst_record_table_get_column (const GstRecordTable *self, guint index)
{
  return &g_array_index (self->columns, GstRecordColumn, index);
}

static void
set_regions (GstCaps *caps, GStrv names)
{
  g_auto (GValue) list = G_VALUE_INIT;

  g_value_init (&list, GST_TYPE_ARRAY);
  for (; *names; names++) {
    GValue name = G_VALUE_INIT;

    g_value_set_string (g_value_init (&name, G_TYPE_STRING), *names);
    gst_value_array_append_and_take_value (&list, &name);
  }
  gst_caps_set_value (caps, "regions", &list);
}

GstCaps *
gst_record_table_to_caps (const GstRecordTable *self)
{
  g_autoptr (GString) columns = g_string_new (NULL);

  for (guint i = 0; i < self->columns->len; i++) {
    const GstRecordColumn *column = gst_record_table_get_column (self, i);

    g_string_append_printf (columns, "%s%s:%s", i > 0 ? "," : "", column->name,
        types[column->type].name);
  }

  GstCaps *caps = gst_caps_new_simple (GST_RECORD_TABLE_MEDIA_TYPE, "columns",
      G_TYPE_STRING, columns->str, NULL);
  if (self->regions)
    set_regions (caps, self->regions);
  return caps;
}

GArray *
gst_record_table_new_rows (const GstRecordTable *self)
{
  return g_array_new (
      FALSE, FALSE, self->columns->len * sizeof (GstRecordCell));
}

GstRecordCell *
gst_record_rows_grow (GArray *rows, guint n_rows)
{
  const gsize used = (gsize) rows->len * g_array_get_element_size (rows);

  g_array_set_size (rows, rows->len + n_rows);
  return (GstRecordCell *) (rows->data + used);
}

GstBuffer *
gst_record_table_write_rows (const GstRecordTable *self, GArray *rows)
{
  const gsize size = rows->len * self->row_size;

  if (self->row_size == g_array_get_element_size (rows))
    return gst_buffer_new_wrapped_full (0, rows->data, size, 0, size,
        g_array_ref (rows), (GDestroyNotify) g_array_unref);

  const GstRecordCell *cell = (const GstRecordCell *) rows->data;
  guint8 *const data = g_malloc (size);

  for (guint8 *next = data; next < data + size;) {
    for (guint i = 0; i < self->columns->len; i++, cell++) {
      const GstRecordColumnType type =
          gst_record_table_get_column (self, i)->type;

      if (type == GST_RECORD_COLUMN_FLOAT32)
        memcpy (next, &(gfloat){ (gfloat) cell->float64 }, sizeof (gfloat));
      else
        memcpy (next, cell, types[type].size);
      next += types[type].size;
    }
  }
  return gst_buffer_new_wrapped (data, size);
}
