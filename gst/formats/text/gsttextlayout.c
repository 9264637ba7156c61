/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gsttextlayout.h"

#include "formats/gstfileformat.h"
#include "gsttextlabels.h"
#include "gsttextlines.h"

#include <string.h>

/* A line this wide may be a damaged row even if the others are wider. */
#define MIN_SUSPECT_CELLS 5

void
gst_text_layout_clear (GstTextLayout *self)
{
  g_clear_pointer (&self->columns.samples, g_array_unref);
  g_clear_pointer (&self->signals, gst_text_signals_free);
  g_clear_pointer (&self->segment_times, g_array_unref);
  g_clear_pointer (&self->keys, g_hash_table_unref);
}

static guint
get_sample_column (const GstTextLayout *self, guint index)
{
  return g_array_index (self->columns.samples, guint, index);
}

/* Finds the next line of the table from *@index on that is neither blank nor a
 * comment, and moves *@index to it. */
static gboolean
find_below (const GstTextHead *head, guint *index, GstTextRow *row)
{
  for (; *index < head->lines->len; ++*index) {
    gst_text_head_parse (head, *index, row);
    if (row->n_cells > 0 && !gst_text_row_is_comment (row, 0))
      return TRUE;
  }
  return FALSE;
}

/* A line that is just one number, such as a count, may end the header. And the
 * first row may have lost cells, which must not set the shape. */
static gboolean
check_first_width (const GstTextHead *head, GError **error)
{
  g_auto (GstTextRow) row = { NULL };
  const GstTextRow *model = &head->model;
  const guint64 top = head->first_number + head->n_header_lines;
  guint index = head->n_header_lines + 1;

  if (model->text != head->lines->pdata[head->n_header_lines] ||
      !find_below (head, &index, &row))
    return TRUE;

  if (model->n_cells == 1 && !gst_text_head_is_row (head, &row))
    gst_text_row_parse_any (&row, row.text, head->syntax.decimal_mark);
  if (row.n_words > 0 || row.n_numbers <= model->n_numbers)
    return TRUE;

  if (model->n_numbers == model->n_cells && 2 * model->n_cells <= row.n_cells)
    return gst_file_refuse (error,
        GST_TEXT_LINE " has %u numbers and the next row has %u: make them "
                      "alike, or set \"skip-lines=%" G_GUINT64_FORMAT
                      "\" if it belongs to the header",
        top, model->n_numbers, row.n_numbers, top);

  guint column = 0;
  while (gst_text_row_has_number (model, column) ||
      !gst_text_row_has_number (&row, column))
    column++;
  return gst_text_row_refuse_cell (model, column, top, error);
}

/* Whether a line above the table has a number, or a missing one, in most of
 * the cells that hold samples. */
static gboolean
resembles_row (const GstTextLayout *self, const GstTextProfile *profile,
    const GstTextRow *row)
{
  const guint n_samples = self->columns.samples->len;
  guint n_seen = 0, n_numbers = 0, n_missing = 0;

  if (row->n_cells + 1 < MIN (self->width, MIN_SUSPECT_CELLS))
    return FALSE;
  if (self->columns.axis != GST_TEXT_NO_COLUMN)
    return row->n_cells > 1 && row->n_numbers > 0 &&
        (gst_text_row_resembles_number (row, self->columns.axis) ||
            (profile->n_headings == 0 &&
                gst_text_row_lacks_value (row, self->columns.axis)));

  const guint first = get_sample_column (self, 0);
  if (first > 0 && profile->numbered.to > 0)
    return FALSE;

  for (; n_seen < n_samples; n_seen++) {
    const guint column = get_sample_column (self, n_seen);

    if (column >= row->n_cells)
      break;
    n_numbers += gst_text_row_resembles_number (row, column);
    n_missing += gst_text_row_lacks_value (row, column);
  }

  /* A setting has its name first, and its values in the channels' columns. */
  if (first > 0 && self->settings.length > 0 &&
      row->n_numbers < self->n_numbers)
    return n_missing == n_samples;
  if (n_seen > 0 && n_numbers + n_missing == n_seen)
    return n_seen + n_missing >= MIN (n_samples, MIN_SUSPECT_CELLS) ||
        row->n_cells == self->width;
  return n_seen >= MIN (n_samples, MIN_SUSPECT_CELLS) &&
      2 * n_numbers >= n_seen && n_numbers > 0;
}

/* Whether a line is a setting that is understood, such as "Points,100". */
static gboolean
is_setting (const GstTextLayout *self, const gchar *line)
{
  GstTextSettings settings = { 0 };

  gst_text_settings_read_line (&settings, line, &self->syntax);
  return settings.length > 0 || settings.sample_rate > 0;
}

/* skip-lines is advised only for what may well be a title.
 * @column: from which on the line should have numbers */
static gboolean
refuse_title (const GstTextRow *row, guint column, gboolean is_repeated,
    guint64 line, GError **error)
{
  while (gst_text_row_has_number (row, column))
    column++;
  if (is_repeated || gst_text_row_lacks_value (row, column) ||
      (row->n_numbers > 0 && gst_text_row_resembles_number (row, 0)))
    return gst_text_row_refuse_cell (row, column, line, error);

  g_autofree gchar *start = gst_text_row_dup_cell (row, 0);
  return gst_file_refuse (error,
      GST_TEXT_LINE ", which starts with '%s', may be a row with a fault: "
                    "correct it, or set \"skip-lines=%" G_GUINT64_FORMAT
                    "\" if it belongs to the header",
      line, start, line);
}

/* A line that is mostly numbers, and no headings, is a row with a fault however
 * the table is read. In two columns or in a block, it may be a setting. */
static gboolean
check_row_above (const GstTextLayout *self, const GstTextHead *head,
    const GstTextProfile *profile, GError **error)
{
  g_auto (GstTextRow) row = { NULL };
  guint index = head->n_header_lines;

  if (profile->n_headings > 0 || head->first_column > 0 ||
      !gst_text_head_find_above (head, &index, &row) ||
      row.n_cells != profile->width || 2 * row.n_numbers < row.n_cells ||
      is_setting (self, row.text))
    return TRUE;
  if ((row.n_cells == 2 || self->settings.length > 0) &&
      !gst_text_row_lacks_value (&row, 0) &&
      !gst_text_row_resembles_number (&row, 0))
    return TRUE;
  return refuse_title (&row, 0, FALSE, head->first_number + index, error);
}

/* The line just above the table may be a row with a fault. Taking it for a
 * title would move all other rows up. */
static gboolean
check_last_title (const GstTextLayout *self, const GstTextHead *head,
    const GstTextProfile *profile, GError **error)
{
  g_auto (GstTextRow) row = { NULL };
  guint index = head->n_header_lines;

  do {
    if (index == 0)
      return TRUE;
    gst_text_head_parse (head, --index, &row);
  } while (row.n_cells == 0 ? !row.has_only_empty_cells
                            : gst_text_row_is_comment (&row, self->width));

  const gchar *above = index > 0 ? head->lines->pdata[index - 1] : "";
  const guint64 line = head->first_number + index;

  if (row.n_cells == 0) {
    gst_text_row_parse (&row, above, &self->syntax);
    return self->columns.axis != GST_TEXT_NO_COLUMN ||
        row.n_cells != self->width || gst_text_refuse_empty_cells (line, error);
  }

  /* A line of '#' characters may close a block of comments. A line that is
   * repeated is a row, not a title. */
  const gboolean is_repeated = g_str_equal (above, row.text);
  if ((*above == '#' && *row.text == '#' && row.n_cells == 1 && !is_repeated) ||
      is_setting (self, row.text) ||
      !(resembles_row (self, profile, &row) ||
          (is_repeated && row.n_cells == self->width)))
    return TRUE;

  /* Name the first of several such lines. */
  guint64 first_line = line;
  while (index > 0 && g_str_equal (head->lines->pdata[--index], row.text))
    first_line--;

  return refuse_title (&row,
      self->columns.axis != GST_TEXT_NO_COLUMN ? self->columns.axis
                                               : get_sample_column (self, 0),
      is_repeated, first_line, error);
}

/* Whether the samples of @row count evenly upwards, perhaps after a corner
 * cell. Three samples can do so by chance, so they count only if they start at
 * 0. */
static gboolean
counts_evenly (const GstTextLayout *self, const GstTextRow *row)
{
  const guint count = self->columns.samples->len;
  const guint from = get_sample_column (self, 0);

  return (gst_text_axis_is_row (row, from, from + count) &&
             (count > 3 || row->cells[from].value == 0)) ||
      (count > 4 && gst_text_axis_is_row (row, from + 1, from + count));
}

/* The first row of records may be their samples' times or numbers. */
static gboolean
check_first_record (const GstTextLayout *self, const GstTextHead *head,
    const GstTextProfile *profile, GError **error)
{
  g_auto (GstTextRow) row = { NULL };
  guint index = head->n_header_lines;

  gst_text_head_parse (head, index++, &row);
  if (profile->n_rows < 2 || profile->n_headings == self->width ||
      profile->n_leading_headings > 0 || !counts_evenly (self, &row))
    return TRUE;

  find_below (head, &index, &row);

  /* In a test pattern, the next row rises too. */
  const guint from = get_sample_column (self, 0);
  return gst_text_axis_is_row (&row, from, from + self->columns.samples->len) ||
      counts_evenly (self, &row) ||
      gst_file_refuse (error,
          "the numbers on " GST_TEXT_LINE " rise evenly, and may name the "
          "columns: set \"skip-lines=%" G_GUINT64_FORMAT
          "\" if they do, or \"skip-lines=%" G_GUINT64_FORMAT
          "\" if they are a record",
          self->top_line, self->top_line, self->top_line - 1);
}

/* Returns: how many blank lines follow each of the first rows */
static guint
find_spacing (const GstTextHead *head)
{
  g_auto (GstTextRow) row = { NULL };
  guint spacing = G_MAXUINT, n_rows = 1;

  for (guint last = head->n_header_lines, next = last + 1;
       n_rows < 8 && find_below (head, &next, &row); last = next++, n_rows++)
    spacing = MIN (spacing, next - last - 1);
  return n_rows > 3 && spacing == 1;
}

static void
read_header (GstTextLayout *self, const GstTextHead *head)
{
  gchar *const *lines = (gchar *const *) head->lines->pdata;

  self->segment_times = gst_text_settings_read_header (
      &self->settings, lines, head->n_header_lines, &head->syntax);
  for (guint i = head->n_header_lines;
       head->has_side_settings && i < head->lines->len; i++)
    gst_text_settings_read_line (&self->settings, lines[i], &head->syntax);

  self->keys = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  for (guint i = 0; i < head->n_header_lines; i++)
    g_hash_table_add (self->keys, gst_text_settings_get_key (lines[i]));
  g_hash_table_remove (self->keys, "");
}

static void
take_from_profile (GstTextLayout *self, const GstTextProfile *profile)
{
  const GstTextColumns *columns = &self->columns;
  const GstTextColumn *axis =
      gst_text_profile_get_column (profile, columns->axis);
  const GstTextColumn *stamp =
      gst_text_profile_get_column (profile, columns->stamp);
  const guint marks = GST_TEXT_HAS_POINT | GST_TEXT_HAS_COMMA;

  self->width = profile->width;
  self->n_headings = profile->n_headings;
  self->axis_heading = axis->heading;
  self->axis_is_falling = axis->axis.is_falling;
  self->stamp_heading = stamp->heading;
  self->stamp_has_fraction = (stamp->spellings & marks) != 0;

  /* Times show which mark is the decimal one. Whole numbers among the times say
   * nothing about that. */
  self->spellings = profile->spellings;
  if (axis->spellings & marks)
    self->spellings |= axis->spellings & ~(guint) GST_TEXT_WHOLE;
  for (guint i = 0; i < columns->samples->len; i++)
    self->spellings |=
        gst_text_profile_get_column (profile, get_sample_column (self, i))
            ->spellings;
}

/* A file may have headings and no records, but nothing more. */
static gboolean
check_no_rows (const GstTextHead *head, GError **error)
{
  g_auto (GstTextRow) row = { NULL };
  guint index = 0;

  if (!find_below (head, &index, &row))
    return TRUE;

  const guint first = index++;
  if (!gst_text_row_lacks_value (&row, 0) &&
      !gst_text_row_resembles_number (&row, 0) &&
      !find_below (head, &index, &row))
    return TRUE;

  gst_text_row_parse_any (
      &row, head->lines->pdata[first], head->syntax.decimal_mark);
  for (guint i = 0; gst_text_row_resembles_number (&row, i); i++) {
    if (!gst_text_row_has_number (&row, i))
      return gst_text_row_refuse_cell (
          &row, i, head->first_number + first, error);
  }
  return gst_file_refuse (error,
      "it is text, and no line up to " GST_TEXT_LINE
      " is all numbers: set skip-lines to the number of lines above the "
      "table, and columns to the cells that are samples",
      head->first_number + head->lines->len - 1);
}

gboolean
gst_text_layout_read (GstTextLayout *self, GstFileInput *input,
    const GstFileOptions *options, GError **error)
{
  const GstTextOptions *text = &options->text;
  g_auto (GstTextHead) head = { NULL };

  *self = (GstTextLayout){ .is_stated = text->rows != GST_TEXT_ROWS_AUTO &&
        *text->columns };
  if (!gst_text_head_read (&head, input, text, error))
    return FALSE;
  if (!gst_text_head_has_table (&head))
    return check_no_rows (&head, error);
  if (!*text->columns && !check_first_width (&head, error))
    return FALSE;

  self->syntax = head.syntax;
  self->top_line = head.first_number + head.n_header_lines;
  self->n_numbers = head.model.n_numbers;
  self->has_labels = head.has_labels;
  self->has_side_settings = head.has_side_settings;
  self->spacing = find_spacing (&head);
  read_header (self, &head);

  g_autofree GstTextProfile *profile = gst_text_profile_new (&head);
  if (!check_row_above (self, &head, profile, error) ||
      !gst_text_columns_choose (
          &self->columns, &head, profile, &self->settings, options, error))
    return FALSE;

  if (self->columns.rows_are_records && profile->is_shuffled && !*text->columns)
    return gst_file_refuse (error,
        "the numbers in its headings are out of order: sort the columns, or "
        "set columns to the samples' cells if they are in the right order");

  take_from_profile (self, profile);
  self->signals = gst_text_signals_new (
      &head, profile, &self->settings, &self->columns, self->is_stated);
  gst_text_labels_read (
      self->labels, &head, &self->columns, &self->settings, self->signals);
  return check_last_title (self, &head, profile, error) &&
      (!self->columns.rows_are_records || text->has_skip_lines ||
          check_first_record (self, &head, profile, error));
}
