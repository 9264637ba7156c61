/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstrecordcsv.h"

#include <math.h>
#include <string.h>

/* Up to here a double holds every whole number. */
#define MAX_EXACT_INTEGER 0x1p53

/* With 17 significant digits, every double reads back as itself. */
#define LEAST_OF_17_DIGITS 1e16

/* From here up, the power of ten that gives those digits is an exact double. */
#define MIN_FIXED_POINT 1e-4

/* Appends @value / 10^@decimals. */
static void
append_fixed_point (GString *text, gint64 value, gint decimals)
{
  gchar digits[32];
  gchar *const end = digits + sizeof digits;
  gchar *start = end;
  guint64 rest = value < 0 ? -(guint64) value : (guint64) value;

  for (; decimals > 0 && rest % 10 == 0; decimals--)
    rest /= 10;
  do {
    *--start = (gchar) ('0' + rest % 10);
    rest /= 10;
    if (--decimals == 0)
      *--start = '.';
  } while (rest > 0 || decimals >= 0);
  if (value < 0)
    *--start = '-';
  g_string_append_len (text, start, end - start);
}

/* The scaled value is a whole double, and fma() gives exactly what rounding
 * took from it. */
static void
append_17_digits (GString *text, gdouble value)
{
  gdouble scale = 1;
  gint decimals = 0;

  for (; fabs (value) * scale < LEAST_OF_17_DIGITS; decimals++)
    scale *= 10;

  const gdouble scaled = value * scale;
  append_fixed_point (
      text, (gint64) scaled + llrint (fma (value, scale, -scaled)), decimals);
}

/* Writes what "%.17g" would. Only rare values go to printf, which would
 * otherwise be most of the cost of a row. */
static void
append_float (GString *text, gdouble value)
{
  gchar digits[G_ASCII_DTOSTR_BUF_SIZE];

  if (isnan (value))
    g_string_append (text, "nan");
  else if (isinf (value))
    g_string_append (text, value < 0 ? "-inf" : "inf");
  else if (fabs (value) <= MAX_EXACT_INTEGER && value == trunc (value))
    append_fixed_point (text, (gint64) value, 0);
  else if (fabs (value) <= MAX_EXACT_INTEGER && fabs (value) >= MIN_FIXED_POINT)
    append_17_digits (text, value);
  else
    g_string_append (text, g_ascii_dtostr (digits, sizeof digits, value));
}

/* A spreadsheet takes a cell that starts with one of these for a formula, even
 * in quotes, unless an apostrophe comes first. */
static gboolean
starts_formula (const gchar *name)
{
  name += strspn (name, " \t\r\n");
  return *name && strchr ("=+-@", *name);
}

/* Quotes also keep a name in one cell where ';' or a tab is the separator, and
 * mark one that looks like a number as text. */
static void
append_name (GString *text, const gchar *name)
{
  if ((g_ascii_isalpha (*name) || (guchar) *name > 127) &&
      !strpbrk (name, ",;\"\t\r\n") && !g_str_has_suffix (name, " ")) {
    g_string_append (text, name);
    return;
  }

  g_string_append (text, starts_formula (name) ? "\"'" : "\"");
  for (; *name; name++) {
    if (*name == '"')
      g_string_append_c (text, '"');
    g_string_append_c (text, *name);
  }
  g_string_append_c (text, '"');
}

static void
append_cell (GString *text, GstRecordColumnType type, const GstRecordCell *cell)
{
  if (type == GST_RECORD_COLUMN_FLOAT64 || type == GST_RECORD_COLUMN_FLOAT32)
    append_float (text, cell->float64);
  else if (type == GST_RECORD_COLUMN_UINT64 && cell->uint64 > G_MAXINT64)
    g_string_append_printf (text, "%" G_GUINT64_FORMAT, cell->uint64);
  else
    append_fixed_point (text, cell->int64, 0);
}

static GstBuffer *
wrap_text (GString *text)
{
  const gsize size = text->len;

  return gst_buffer_new_wrapped (g_string_free (text, FALSE), size);
}

GstBuffer *
gst_record_csv_write_header (const GstRecordTable *table)
{
  const guint n_columns = gst_record_table_get_n_columns (table);
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < n_columns; i++) {
    g_string_append (text, gst_record_table_get_column (table, i)->name);
    g_string_append_c (text, i + 1 < n_columns ? ',' : '\n');
  }

  GstBuffer *header = wrap_text (text);
  GST_BUFFER_FLAG_SET (header, GST_BUFFER_FLAG_HEADER);
  return header;
}

GstBuffer *
gst_record_csv_write_rows (const GstRecordTable *table, const GArray *rows)
{
  const guint n_columns = gst_record_table_get_n_columns (table);
  const gchar *const *regions = gst_record_table_get_regions (table);
  const guint last_key = gst_record_table_get_n_keys (table) - 1;
  const GstRecordCell *cell = (const GstRecordCell *) rows->data;
  GString *text = g_string_new (NULL);

  for (guint row = 0; row < rows->len; row++) {
    for (guint i = 0; i < n_columns; i++, cell++) {
      if (regions && i == last_key)
        append_name (text, regions[cell->int64]);
      else
        append_cell (text, gst_record_table_get_column (table, i)->type, cell);
      g_string_append_c (text, i + 1 < n_columns ? ',' : '\n');
    }
  }
  return wrap_text (text);
}

GstCaps *
gst_record_csv_make_caps (const GstRecordTable *table)
{
  GstCaps *caps = gst_caps_new_empty_simple (GST_RECORD_CSV_MEDIA_TYPE);
  g_auto (GValue) headers = G_VALUE_INIT;
  GValue header = G_VALUE_INIT;

  g_value_init (&headers, GST_TYPE_ARRAY);
  g_value_init (&header, GST_TYPE_BUFFER);
  g_value_take_boxed (&header, gst_record_csv_write_header (table));
  gst_value_array_append_and_take_value (&headers, &header);
  gst_caps_set_value (caps, "streamheader", &headers);
  return caps;
}
