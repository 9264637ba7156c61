/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gsttexthead.h"

#include "gsttextaxis.h"
#include "gsttextheading.h"
#include "gsttextlines.h"

#include <string.h>

/* A header has at most this many lines, with comments and blank ones. */
#define MAX_HEADER_LINES (1 << 20)

/* Up to this many bytes of lines with words are read while looking for a line
 * that has only numbers. */
#define MAX_TITLE_BYTES (16 << 20)

typedef struct {
  GstTextHead *head;
  const GstTextOptions *options;
  GstTextRow row; /* the latest line that is neither blank nor a comment */
  GstTextSyntax syntax;
  guint index;    /* of that line */
  guint n_titles; /* such lines before the model */
  gsize n_bytes;  /* since the start, or since the model */

  gboolean has_model;
  guint model_index;
  guint n_rows; /* lines since the model that are not blank or comments */
} Search;

gboolean
gst_text_await_more (GstFileInput *input)
{
  const guint64 size = input->size;

  return gst_file_input_await (
      input, size + (size < 1 << 20 ? size / 8 : size) + 1);
}

void
gst_text_head_clear (GstTextHead *self)
{
  g_clear_pointer (&self->lines, g_ptr_array_unref);
  gst_text_row_clear (&self->model);
}

void
gst_text_head_parse (const GstTextHead *self, guint index, GstTextRow *row)
{
  gst_text_row_parse (row, self->lines->pdata[index], &self->syntax);
}

gboolean
gst_text_head_is_row (const GstTextHead *self, const GstTextRow *row)
{
  for (guint i = self->first_column; i < self->model.n_cells; i++) {
    if (gst_text_row_has_number (&self->model, i) &&
        !gst_text_row_has_number (row, i))
      return FALSE;
  }
  return !gst_text_row_is_comment (row, 0);
}

gboolean
gst_text_head_find_above (
    const GstTextHead *self, guint *index, GstTextRow *row)
{
  while (*index > 0) {
    gst_text_head_parse (self, --*index, row);
    if (row->n_cells > 0 && !gst_text_row_is_comment (row, self->model.n_cells))
      return TRUE;
  }
  return FALSE;
}

static void
set_model (Search *self, guint first_column)
{
  GstTextHead *head = self->head;

  head->syntax = self->syntax;
  head->first_column = first_column;
  gst_text_head_parse (head, self->index, &head->model);
  while (!gst_text_row_has_number (&head->model, head->first_column))
    head->first_column++;
  self->has_model = TRUE;
  self->model_index = self->index;
  self->n_rows = 1;
  self->n_bytes = 0;
}

/* Some oscilloscopes write times also where they have no samples. */
static gboolean
is_time_alone (const Search *self)
{
  GstTextHead head = { self->head->lines, .syntax = self->syntax };
  g_auto (GstTextRow) above = { NULL };
  guint index = self->index;

  if (self->row.n_cells != 1 || self->syntax.separator == ' ')
    return FALSE;
  while (gst_text_head_find_above (&head, &index, &above) &&
      above.n_cells == 1 && above.n_numbers == 1)
    ;

  g_autofree gchar *name = gst_text_row_dup_cell (&above, 0);
  return above.n_cells > 1 && !gst_text_row_resembles_number (&above, 1) &&
      gst_text_heading_parse (name).kind == GST_TEXT_HEADING_TIME;
}

/* With both skip-lines and columns, the user has said where the table is. */
static gboolean
has_chosen_columns (const Search *self, GstRecordRange *range)
{
  if (!self->options->has_skip_lines ||
      !gst_record_range_parse_indices (
          self->options->columns, self->row.n_cells, range))
    return FALSE;

  for (guint i = range->from; i < range->to; i++) {
    if (!gst_text_row_has_number (&self->row, i))
      return FALSE;
  }
  return TRUE;
}

/* A line such as ",0,1,2" names the columns if a row's name follows below it.
 */
static gboolean
model_is_heading (const Search *self)
{
  const GstTextRow *model = &self->head->model, *row = &self->row;

  if (self->n_rows != 1 || self->head->first_column != 1 ||
      model->n_words > 0 ||
      gst_text_row_get_kind (row, 0) == GST_TEXT_CELL_EMPTY)
    return FALSE;
  if (model->cells[1].value != 0 && gst_text_row_has_number (row, 0) &&
      row->cells[0].value != 0)
    return FALSE;
  return model->n_cells > 3 ? gst_text_axis_is_row (model, 1, model->n_cells)
                            : model->cells[1].value == 0;
}

static void
add_line (Search *self, const gchar *text)
{
  GPtrArray *lines = self->head->lines;
  const GstTextRow comment = { text };
  GstRecordRange range;

  g_ptr_array_add (lines, g_strdup (text));
  self->n_bytes += strlen (text);
  if (gst_text_row_is_comment (&comment, 0) ||
      !text[strspn (text, " \t\f\x1a,;|\"")])
    return;

  if (self->has_model && self->n_rows > 1) {
    self->n_rows++;
    return;
  }

  self->index = lines->len - 1;
  self->syntax = gst_text_row_parse_any (
      &self->row, lines->pdata[self->index], self->options->decimal_mark);
  if (self->has_model && !model_is_heading (self)) {
    self->n_rows++;
    return;
  }

  self->has_model = FALSE;
  if (self->row.n_numbers > 0 && self->row.n_words == 0 &&
      !is_time_alone (self))
    set_model (self, 0);
  else if (has_chosen_columns (self, &range))
    set_model (self, range.from);
  else
    self->n_titles++;
}

/* Fewer rows are needed if they are long, which saves memory and shortens the
 * wait for a pipe. */
static gboolean
has_enough (const Search *self)
{
  if (self->has_model)
    return self->n_rows >= GST_TEXT_MAX_HEAD_ROWS ||
        (self->n_rows >= 8 && self->n_bytes > 4096) ||
        (self->n_rows >= 2 && self->n_bytes > 4 << 20) ||
        self->head->lines->len > self->model_index + 256;
  return self->n_titles > GST_TEXT_MAX_TITLES ||
      (self->n_titles > 2 && self->n_bytes > MAX_TITLE_BYTES) ||
      self->n_bytes > (gsize) GST_TEXT_MAX_LINE_MIB << 20 ||
      self->head->lines->len > MAX_HEADER_LINES;
}

/* Takes the latest line for a row, and its longest run of numbers for samples.
 * If it is the only line and starts with a number, it is left to be reported as
 * a faulty row. */
static void
accept_words (Search *self)
{
  const GstTextRow *row = &self->row;
  GstRecordRange longest = { 0 };

  for (guint from = 0, i = 0; i < row->n_cells; i++) {
    if (!gst_text_row_has_number (row, i))
      from = i + 1;
    else if (i + 1 - from >= longest.to - longest.from)
      longest = (GstRecordRange){ from, i + 1 };
  }
  if (longest.to > 0 && row->n_words > 0 &&
      (self->n_titles > 1 || !gst_text_row_has_number (row, 0)))
    set_model (self, longest.from);
}

/* Whether @row, which stands just above the table, belongs to it. */
static gboolean
extends_table (const GstTextHead *self, const GstTextRow *row)
{
  if (!gst_text_head_is_row (self, row))
    return FALSE;
  if (self->has_labels)
    return row->n_cells == self->model.n_cells &&
        gst_text_row_get_kind (row, 0) != GST_TEXT_CELL_EMPTY;

  /* A setting's name and value take two columns. A remark follows a row. */
  return self->first_column >= 2 ||
      (self->first_column == 0 && self->model.n_numbers > 1);
}

static void
find_top (GstTextHead *self, guint model_index)
{
  g_auto (GstTextRow) row = { NULL };

  self->n_header_lines = model_index;
  self->has_labels = self->model.n_words > 0 && self->first_column > 0;
  self->has_side_settings = !self->has_labels && self->first_column >= 2;
  for (guint i = model_index;
       gst_text_head_find_above (self, &i, &row) && extends_table (self, &row);)
    self->n_header_lines = i;
}

gboolean
gst_text_head_read (GstTextHead *self, GstFileInput *input,
    const GstTextOptions *options, GError **error)
{
  g_autoptr (GstTextLines) lines =
      gst_text_lines_new (input, options->skip_lines);
  Search search = { self, options };
  gboolean succeeded = TRUE;

  *self = (GstTextHead){ g_ptr_array_new_with_free_func (g_free),
    (guint64) options->skip_lines + 1,
    .syntax = { ',', options->decimal_mark } };

  while (!has_enough (&search)) {
    GstTextLine line;

    /* A fault among the rows is reported after the records before it. */
    if (!gst_text_lines_next (lines, &line, search.has_model ? NULL : error)) {
      succeeded = search.has_model;
      break;
    }
    if (!line.text) {
      succeeded = gst_text_await_more (input);
      break;
    }
    add_line (&search, line.text);
  }

  if (!search.has_model)
    accept_words (&search);
  self->n_header_lines = self->lines->len;
  if (succeeded && search.has_model)
    find_top (self, search.model_index);
  gst_text_row_clear (&search.row);
  return succeeded;
}
