/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstrecordsheet.h"

#include "core/records/gstrecordfile.h"
#include "core/records/gstrecordreport.h"
#include "core/records/gstrecordtext.h"

#include <string.h>

#define SEPARATORS ",;\t|"
#define SAVE_AS_CSV "save the table as CSV UTF-8"

/* Misspellings are looked for only in names this long, since too many other
 * words are within two letters of a shorter one. */
#define MIN_LENGTH_FOR_TYPOS 7

typedef struct {
  const gchar *at;
  guint line;
  gchar separator;
} Cursor;

/* Returns: (transfer full): UTF-8, with "\n" for every line end */
static gchar *
decode (GBytes *file, GError **error)
{
  gsize size;
  const guint8 *data = g_bytes_get_data (file, &size);

  if (size >= 4 &&
      (memcmp (data, "PK\3\4", 4) == 0 ||
          memcmp (data, "\xd0\xcf\x11\xe0", 4) == 0)) {
    gst_record_refuse_setting (error,
        "it is a workbook (.xlsx, .xls, .ods) or an archive; " SAVE_AS_CSV);
    return NULL;
  }

  g_autofree gchar *text =
      gst_record_text_decode_file (data, size, SAVE_AS_CSV, error);
  guint line = 1;

  for (gchar *c = text; c && *c; c++) {
    line += *c == '\n';
    if (g_str_equal (c, "\x1a")) {
      *c = '\n'; /* This is DOS's end-of-file mark. */
    } else if (g_ascii_iscntrl (*c) && *c != '\n' && *c != '\t') {
      gst_record_refuse_setting (error,
          "line %u: the control character 0x%02x is not text; " SAVE_AS_CSV,
          line, *c);
      return NULL;
    }
  }
  return g_steal_pointer (&text);
}

/* The byte-order mark and the zero-width space count as spaces too. */
static gboolean
is_space (const gchar *at)
{
  const gunichar c = g_utf8_get_char (at);

  return g_unichar_isspace (c) || c == 0xfeff || c == 0x200b;
}

static gchar *
trim (const gchar *start, const gchar *end)
{
  while (start < end && is_space (start))
    start = g_utf8_next_char (start);
  while (start < end && is_space (g_utf8_prev_char (end)))
    end = g_utf8_prev_char (end);
  return g_strndup (start, end - start);
}

static gboolean
cell_ends (const Cursor *cursor)
{
  return !*cursor->at || *cursor->at == '\n' ||
      *cursor->at == cursor->separator;
}

static void
skip_spaces (Cursor *cursor)
{
  while (!cell_ends (cursor) && is_space (cursor->at))
    cursor->at = g_utf8_next_char (cursor->at);
}

static gboolean
unquote (Cursor *cursor, GString *cell, GError **error)
{
  const guint line = cursor->line;

  for (cursor->at++; *cursor->at != '"' || *++cursor->at == '"'; cursor->at++) {
    if (!*cursor->at)
      return gst_record_refuse_setting (
          error, "line %u: a quote is never closed", line);
    cursor->line += *cursor->at == '\n';
    g_string_append_c (cell, *cursor->at);
  }
  skip_spaces (cursor);
  return cell_ends (cursor) ||
      gst_record_refuse_setting (error,
          "line %u: text follows a closing quote; inside quotes, a quote is "
          "written twice",
          line);
}

static gchar *
read_cell (Cursor *cursor, GError **error)
{
  skip_spaces (cursor);
  if (*cursor->at == '"') {
    g_autoptr (GString) cell = g_string_new (NULL);

    return unquote (cursor, cell, error)
        ? trim (cell->str, cell->str + cell->len)
        : NULL;
  }

  const gchar *start = cursor->at;
  while (!cell_ends (cursor))
    cursor->at++;
  return trim (start, cursor->at);
}

static GPtrArray *
read_cells (Cursor *cursor, GError **error)
{
  g_autoptr (GPtrArray) cells = g_ptr_array_new_with_free_func (g_free);

  while (cells->len < GST_RECORD_SHEET_MAX_COLUMNS) {
    gchar *cell = read_cell (cursor, error);

    if (!cell)
      return NULL;
    g_ptr_array_add (cells, cell);
    if (!*cursor->at || *cursor->at++ == '\n') {
      cursor->line++;
      return g_steal_pointer (&cells);
    }
  }
  gst_record_refuse_setting (error, "line %u: at most %d columns are allowed",
      cursor->line, GST_RECORD_SHEET_MAX_COLUMNS);
  return NULL;
}

static void
skip_line (Cursor *cursor)
{
  cursor->at += strcspn (cursor->at, "\n");
  cursor->at += *cursor->at == '\n';
  cursor->line++;
}

static const gchar *
get_cell (const GPtrArray *cells, guint index)
{
  return index < cells->len ? cells->pdata[index] : "";
}

static guint
count_filled (const GPtrArray *cells, guint first)
{
  guint count = 0;

  for (guint i = first; i < cells->len; i++)
    count += *get_cell (cells, i) != '\0';
  return count;
}

static gboolean
is_called (const GstRecordSheetColumn *self, const gchar *heading)
{
  g_autofree gchar *lower = g_ascii_strdown (heading, -1);

  return g_str_equal (lower, self->name) ||
      (self->synonyms && g_strv_contains (self->synonyms, lower));
}

/* Returns: G_MAXUINT if there is none from @first on */
static guint
find_column (
    const GPtrArray *header, const GstRecordSheetColumn *column, guint first)
{
  for (guint i = first; i < header->len; i++)
    if (is_called (column, header->pdata[i]))
      return i;
  return G_MAXUINT;
}

/* Leaves @cursor at the header's start, with its separator. */
static gboolean
find_header (Cursor *cursor, const GstRecordSheetLayout *layout, GError **error)
{
  g_autoptr (GString) wanted = g_string_new (NULL);
  const gchar *lacking = NULL;
  guint most_found = 0, best_line = 0;

  for (; *cursor->at && cursor->line <= GST_RECORD_SHEET_MAX_HEADER_LINE;
       skip_line (cursor)) {
    for (const gchar *separator = SEPARATORS; *separator; separator++) {
      Cursor trial = { cursor->at, cursor->line, *separator };
      g_autoptr (GPtrArray) cells = read_cells (&trial, NULL);
      const gchar *absent = NULL;
      guint n_found = 0;

      for (guint i = 0; cells && i < layout->n_columns; i++) {
        if (find_column (cells, &layout->columns[i], 0) != G_MAXUINT)
          n_found++;
        else if (layout->columns[i].required && !absent)
          absent = layout->columns[i].name;
      }
      if (cells && !absent) {
        cursor->separator = *separator;
        return TRUE;
      }
      if (n_found > most_found) {
        most_found = n_found;
        best_line = cursor->line;
        lacking = absent;
      }
    }
  }

  if (lacking)
    return gst_record_refuse_setting (
        error, "line %u: the header has no column '%s'", best_line, lacking);
  for (guint i = 0; i < layout->n_columns; i++)
    g_string_append_printf (wanted, ",%s", layout->columns[i].name);
  return gst_record_refuse_setting (error,
      "line 1: there is no header in the first %d lines; start with %s",
      GST_RECORD_SHEET_MAX_HEADER_LINE, wanted->str + 1);
}

/* Whether @letters hold @name, or differ from it in two adjacent letters. */
static gboolean
is_like (const gchar *letters, const gchar *name)
{
  const gsize n_letters = strlen (letters), length = strlen (name);
  const gsize shorter = MIN (length, n_letters);
  gsize head = 0, tail = 0;

  if (length < MIN_LENGTH_FOR_TYPOS)
    return FALSE;
  while (head < shorter && letters[head] == name[head])
    head++;
  while (head + tail < shorter &&
      letters[n_letters - 1 - tail] == name[length - 1 - tail])
    tail++;
  return strstr (letters, name) || head + tail + 2 >= MAX (length, n_letters);
}

static gboolean
is_like_any (GStrv words, const gchar *letters, const gchar *const *names)
{
  for (; names && *names; names++) {
    if (g_strv_contains ((const gchar *const *) words, *names) ||
        is_like (letters, *names))
      return TRUE;
  }
  return FALSE;
}

/* Whether @heading may be meant for the column, or for a part of it.
 * @is_absent: no heading names the column, so less likeness is enough */
static gboolean
resembles (
    const GstRecordSheetColumn *self, const gchar *heading, gboolean is_absent)
{
  g_autofree gchar *ascii = g_str_to_ascii (heading, "C");
  g_autofree gchar *lower = g_ascii_strdown (ascii, -1);
  g_auto (GStrv) words =
      g_strsplit (g_strcanon (lower, G_CSET_a_2_z, ' '), " ", 0);
  g_autofree gchar *letters = g_strjoinv ("", words);

  return is_like (letters, self->name) ||
      is_like_any (words, letters, self->synonyms) ||
      (is_absent && is_like_any (words, letters, self->related));
}

/* Finds the column in the header. A similar heading is an error, since an
 * optional column that is misspelt, or split into two, would otherwise be
 * ignored unnoticed. */
static gboolean
place_column (const GPtrArray *header, guint line,
    const GstRecordSheetColumn *column, guint *place, GError **error)
{
  const gchar *name = column->name;

  *place = find_column (header, column, 0);
  if (*place != G_MAXUINT &&
      find_column (header, column, *place + 1) != G_MAXUINT)
    return gst_record_refuse_setting (
        error, "line %u: two columns are called '%s'", line, name);

  for (guint i = 0; !column->required && i < header->len; i++)
    if (i != *place &&
        resembles (column, get_cell (header, i), *place == G_MAXUINT))
      return gst_record_refuse_setting (error,
          "line %u: the column '%.60s' would be ignored; have one column '%s', "
          "and call others something unlike that",
          line, get_cell (header, i), name);
  return TRUE;
}

/* Sorting a sheet can move its header down among the rows. */
static gboolean
check_titles (Cursor cursor, guint header_line,
    const GstRecordSheetLayout *layout, const guint *places, GError **error)
{
  for (; cursor.line < header_line; skip_line (&cursor)) {
    Cursor trial = cursor;
    g_autoptr (GPtrArray) cells = read_cells (&trial, NULL);
    gboolean is_row = cells != NULL;

    for (guint i = 0; is_row && i < layout->n_columns; i++) {
      const gchar *cell = get_cell (cells, places[i]);

      if (layout->columns[i].numeric)
        is_row = *cell && !cell[strspn (cell + 1, G_CSET_DIGITS ".,") + 1] &&
            strpbrk (cell, G_CSET_DIGITS);
    }
    if (is_row)
      return gst_record_refuse_setting (error,
          "line %u: a row stands above the header, which is on line %u",
          cursor.line, header_line);
  }
  return TRUE;
}

/* A row may have fewer cells than the header. This tells whether a missing cell
 * could have shifted a needed value into an ignored column. */
static gboolean
may_be_shifted (const GPtrArray *cells, const guint *places, guint n_places)
{
  guint n_ignored = count_filled (cells, 0);
  gboolean lacks_one = FALSE;

  for (guint i = 0; i < n_places; i++) {
    n_ignored -= *get_cell (cells, places[i]) != '\0';
    lacks_one |= places[i] != G_MAXUINT && places[i] >= cells->len;
  }
  return lacks_one && n_ignored > 0;
}

/* A column under any other name would be ignored, and so change the result. */
static gboolean
check_ignored (const GPtrArray *cells, guint line, const GPtrArray *header,
    const GstRecordSheetLayout *layout, const guint *places, GError **error)
{
  for (guint i = 0; i < cells->len; i++) {
    const GstRecordSheetColumn *likely = NULL;
    gboolean is_used = FALSE;

    for (guint j = 0; j < layout->n_columns; j++) {
      const GstRecordSheetColumn *column = &layout->columns[j];

      is_used |= places[j] == i;
      if (places[j] == G_MAXUINT && column->is_typical &&
          column->is_typical (get_cell (cells, i)))
        likely = column;
    }
    if (likely && !is_used)
      return gst_record_refuse_setting (error,
          "line %u: \"%.60s\" in the column '%.60s' would be ignored; call "
          "that column '%s', or add an empty column '%s' if it is something "
          "else",
          line, get_cell (cells, i), get_cell (header, i), likely->name,
          likely->name);
  }
  return TRUE;
}

static gboolean
read_rows (Cursor *cursor, const GPtrArray *header,
    const GstRecordSheetLayout *layout, const guint *places, GArray *rows,
    GError **error)
{
  const guint width = header->len;
  guint narrowest = G_MAXUINT, widest = 0, widest_line = 0;

  while (*cursor->at) {
    GstRecordSheetRow row = { cursor->line };
    g_autoptr (GPtrArray) cells = read_cells (cursor, error);

    if (!cells)
      return FALSE;
    if (count_filled (cells, 0) == 0)
      continue;
    if (rows->len == layout->max_rows)
      return gst_record_refuse_setting (error,
          "line %u: at most %u rows are allowed", row.line, layout->max_rows);
    if (count_filled (cells, width) > 0 ||
        may_be_shifted (cells, places, layout->n_columns))
      return gst_record_refuse_setting (error,
          "line %u: there are %u cells, but the header has %u; give each "
          "column one, in quotes if it holds the separator",
          row.line, cells->len, width);
    if (!check_ignored (cells, row.line, header, layout, places, error))
      return FALSE;

    narrowest = MIN (narrowest, cells->len);
    if (cells->len > widest) {
      widest = cells->len;
      widest_line = row.line;
    }
    row.cells = g_new0 (gchar *, layout->n_columns + 1);
    for (guint i = 0; i < layout->n_columns; i++)
      row.cells[i] = g_strdup (get_cell (cells, places[i]));
    g_array_append_val (rows, row);
  }

  /* A comma in a number pushes a blank last cell beyond the header. */
  return cursor->separator != ',' || widest <= MAX (width, narrowest) ||
      gst_record_refuse_setting (error,
          "line %u: there are %u cells, but the header has %u; write numbers "
          "without commas",
          widest_line, widest, width);
}

static void
clear_row (gpointer row)
{
  g_strfreev (((GstRecordSheetRow *) row)->cells);
}

static gboolean
parse (const gchar *text, const GstRecordSheetLayout *layout, GArray *rows,
    gchar *separator, GError **error)
{
  g_autofree guint *places = g_new (guint, layout->n_columns);
  Cursor cursor = { text, 1 };

  if (!find_header (&cursor, layout, error))
    return FALSE;

  const guint line = cursor.line;
  const Cursor top = { text, 1, cursor.separator };
  g_autoptr (GPtrArray) header = read_cells (&cursor, NULL);

  *separator = cursor.separator;
  for (guint i = 0; i < layout->n_columns; i++)
    if (!place_column (header, line, &layout->columns[i], &places[i], error))
      return FALSE;
  return check_titles (top, line, layout, places, error) &&
      read_rows (&cursor, header, layout, places, rows, error) &&
      (rows->len > 0 ||
          gst_record_refuse_setting (
              error, "line %u: no rows follow the header", line));
}

GArray *
gst_record_sheet_read (const gchar *path, const GstRecordSheetLayout *layout,
    gchar *separator, GError **error)
{
  g_autoptr (GBytes) file = gst_record_read_file (
      path, (gsize) GST_RECORD_SHEET_MAX_MIB << 20, error);
  g_autofree gchar *text = file ? decode (file, error) : NULL;
  g_autoptr (GArray) rows =
      g_array_new (FALSE, FALSE, sizeof (GstRecordSheetRow));

  g_array_set_clear_func (rows, clear_row);
  return text && parse (text, layout, rows, separator, error)
      ? g_steal_pointer (&rows)
      : NULL;
}
