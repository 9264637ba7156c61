/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gsttexttable.h"

#include "formats/gstfileformat.h"

#include <string.h>

/* This many rows show that a file's numbers have a fixed number of digits. */
#define MIN_ROWS_ALIKE 4

void
gst_text_table_init (
    GstTextTable *self, const GstTextLayout *layout, GstFileInput *input)
{
  *self = (GstTextTable){ .layout = layout,
    .input = input,
    .lines = gst_text_lines_new (input, layout->top_line - 1) };
}

void
gst_text_table_clear (GstTextTable *self)
{
  gst_text_row_clear (&self->row);
  g_clear_pointer (&self->lines, gst_text_lines_free);
}

guint64
gst_text_table_tell (const GstTextTable *self)
{
  return gst_text_lines_tell (self->lines);
}

/* Returns: the first column that is used and has no number, if there is one */
static guint
find_fault (const GstTextTable *self)
{
  const GstTextColumns *columns = &self->layout->columns;
  const GstTextRow *row = &self->row;

  if (row->n_numbers == row->n_cells && row->n_cells >= self->layout->width)
    return GST_TEXT_NO_COLUMN;

  const guint others[] = { columns->axis, columns->stamp };
  for (gsize i = 0; i < G_N_ELEMENTS (others); i++) {
    if (others[i] != GST_TEXT_NO_COLUMN &&
        !gst_text_row_has_number (row, others[i]))
      return others[i];
  }
  for (guint i = 0; i < columns->samples->len; i++) {
    if (!gst_text_row_has_number (
            row, g_array_index (columns->samples, guint, i)))
      return g_array_index (columns->samples, guint, i);
  }
  return GST_TEXT_NO_COLUMN;
}

/* A row with more or fewer cells may have its samples in the wrong columns. */
static gboolean
has_right_width (const GstTextTable *self)
{
  const GstTextLayout *layout = self->layout;
  const GArray *samples = layout->columns.samples;
  const GstTextRow *row = &self->row;

  if (row->n_cells == layout->width &&
      (row->n_numbers <= layout->n_numbers || layout->has_labels ||
          layout->is_stated))
    return TRUE;
  if (layout->has_side_settings && row->n_words > 0)
    return TRUE;
  if (layout->is_stated &&
      g_array_index (samples, guint, samples->len - 1) + 1 < layout->width)
    return TRUE;

  /* A remark may follow, in a column that has a heading. */
  return row->n_cells > layout->width && row->n_numbers <= layout->n_numbers &&
      (row->n_cells <= layout->n_headings || layout->is_stated);
}

static gboolean
refuse_width (const GstTextTable *self, GError **error)
{
  const GstTextLayout *layout = self->layout;
  const GstTextRow *row = &self->row;

  if (row->n_cells > layout->width && row->n_numbers <= layout->n_numbers)
    return gst_file_refuse (error,
        GST_TEXT_LINE " has words after its numbers: remove them, or set rows "
                      "and columns to the cells that are samples",
        self->line);
  return gst_file_refuse (error,
      GST_TEXT_LINE " has %u numbers and " GST_TEXT_LINE " has %u: %s",
      self->line, row->n_numbers, layout->top_line, layout->n_numbers,
      layout->width == 2 && row->n_cells == 1 &&
              layout->syntax.separator == ',' &&
              !(layout->spellings & GST_TEXT_HAS_POINT)
          ? "make them alike, or set \"decimal-mark=comma\" if each line is "
            "one number"
          : "make them alike, with nan in each cell that has no value");
}

/* Takes note of a line that is like one of the header's. */
static gboolean
continues_block (GstTextTable *self, gboolean is_comment)
{
  GstTextGap *gap = &self->gap;
  g_autofree gchar *key = gst_text_settings_get_key (self->row.text);

  if (!g_hash_table_contains (self->layout->keys, key))
    return FALSE;

  gap->block_is_comments =
      is_comment && (gap->block_line == 0 || gap->block_is_comments);
  if (gap->block_line == 0)
    gap->block_line = self->line;
  if (gap->other_signals_line == 0 &&
      !gst_text_signals_match_line (self->layout->signals, self->row.text))
    gap->other_signals_line = self->line;
  gst_text_settings_read_line (
      &gap->settings, self->row.text, &self->layout->syntax);

  const guint start_column = self->layout->settings.start_column;
  if (start_column > 0 && gst_text_row_has_number (&self->row, start_column)) {
    gap->settings.start = self->row.cells[start_column].value;
    gap->settings.start_column = start_column;
  }
  return TRUE;
}

/* Below a table that has an axis, lines of words and times without samples can
 * be ignored. */
static gboolean
may_be_footer (const GstTextTable *self)
{
  const GstTextRow *row = &self->row;
  const guint axis = self->layout->columns.axis;

  if (axis == GST_TEXT_NO_COLUMN)
    return FALSE;
  if (gst_text_row_has_number (row, axis))
    return row->n_cells == axis + 1 &&
        strchr (row->text + row->cells[axis].offset,
            self->layout->syntax.separator);
  return row->n_numbers == 0 && !gst_text_row_resembles_number (row, axis);
}

static gboolean
refuse_cut (const GstTextTable *self, GError **error)
{
  return gst_file_refuse (error,
      "it is cut short in " GST_TEXT_LINE ": get the whole file, or remove "
      "that line",
      self->line);
}

/* Where all numbers have the same digits after their decimal mark, a last one
 * with fewer has been cut. */
static gboolean
check_last_number (GstTextTable *self, gboolean is_ended, GError **error)
{
  const GstTextCell *cell = &self->row.cells[self->row.n_cells - 1];
  const gchar *text = self->row.text + cell->offset;
  gsize length = cell->length;

  for (; length > 0 && *text != '.' && *text != ','; text++)
    length--;
  if (!is_ended && self->n_alike >= MIN_ROWS_ALIKE &&
      length < self->end_length && cell->spelling != 0)
    return refuse_cut (self, error);

  /* Once two numbers have had different numbers of decimals, a cut can no
   * longer be detected. */
  if (self->n_alike == 0)
    self->end_length = length;
  else if (length != self->end_length && cell->spelling != 0)
    self->end_length = 0;
  self->n_alike = MIN (self->n_alike + 1, MIN_ROWS_ALIKE);
  return TRUE;
}

static gboolean
check_gap (const GstTextTable *self, GError **error)
{
  const GstTextGap *gap = &self->gap;

  if (gap->footer_line > 0)
    return gst_file_refuse (error,
        GST_TEXT_LINE " has no samples, and more rows follow: write nan where "
                      "there is no value, or start a remark with '# '",
        gap->footer_line);
  return gap->empty_line == 0 || gap->block_line > 0 ||
      self->layout->columns.axis != GST_TEXT_NO_COLUMN ||
      gst_text_refuse_empty_cells (gap->empty_line, error);
}

static void
add_empty_line (GstTextTable *self)
{
  GstTextGap *gap = &self->gap;

  if (self->row.has_only_empty_cells && gap->empty_line == 0)
    gap->empty_line = self->line;
  if (gap->n_blanks++ == self->layout->spacing)
    gap->blank_line = self->line;
}

/* @is_row: (out) */
static gboolean
take_line (GstTextTable *self, const GstTextLine *line, gboolean *is_row,
    GError **error)
{
  const GstTextLayout *layout = self->layout;
  const GstTextRow *row = &self->row;

  self->line = line->number;
  gst_text_row_parse (&self->row, line->text, &layout->syntax);
  if (row->n_cells == 0) {
    add_empty_line (self);
    return TRUE;
  }
  if (row->n_words > 0 && gst_text_row_is_comment (row, layout->width)) {
    continues_block (self, TRUE);
    return TRUE;
  }

  const guint fault = find_fault (self);
  if (fault == GST_TEXT_NO_COLUMN) {
    *is_row = TRUE;
    return check_gap (self, error) &&
        (has_right_width (self) || refuse_width (self, error)) &&
        check_last_number (self, line->is_ended, error);
  }

  if (continues_block (self, FALSE))
    return TRUE;
  if (!line->is_ended && fault + 1 >= row->n_cells &&
      (fault >= row->n_cells || row->cells[fault].length == 1 ||
          gst_text_row_resembles_number (row, fault)))
    return refuse_cut (self, error);
  if (may_be_footer (self)) {
    if (self->gap.footer_line == 0)
      self->gap.footer_line = self->line;
    return TRUE;
  }
  return fault >= row->n_cells && row->n_words == 0
      ? refuse_width (self, error)
      : gst_text_row_refuse_cell (row, fault, self->line, error);
}

gboolean
gst_text_table_next (GstTextTable *self, gboolean *has_row, GError **error)
{
  GstTextLine line;

  if (self->has_given_row &&
      (self->gap.n_blanks > 0 || self->gap.block_line > 0))
    self->gap = (GstTextGap){ 0 };

  for (*has_row = self->has_given_row = self->has_ended = FALSE; !*has_row;) {
    if (!gst_text_lines_next (self->lines, &line, error))
      return FALSE;
    if (!line.text) {
      self->has_ended = self->input->complete;
      return TRUE;
    }
    if (self->has_open_line)
      return gst_file_refuse (error,
          GST_TEXT_LINE " was still being written when it was read: read the "
                        "file again",
          self->line);
    self->has_open_line = !line.is_ended;
    if (!take_line (self, &line, has_row, error))
      return FALSE;
  }
  self->has_given_row = TRUE;
  return TRUE;
}
