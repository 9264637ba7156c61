/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Splits a line of text into cells, and reads the numbers among them. A cell
 * may have spaces and quotes round it. */

#pragma once

#include "gsttextnumber.h"

/* A line's cells beyond these are not read. */
#define GST_TEXT_MAX_CELLS (1 << 27)

typedef enum {
  GST_TEXT_CELL_EMPTY,
  GST_TEXT_CELL_NUMBER,
  GST_TEXT_CELL_WORD, /* anything else */
} GstTextCellKind;

typedef struct {
  gdouble value;
  guint32 offset;  /* in the line */
  guint16 length;  /* in bytes; the start only, if it is very long */
  guint8 kind;     /* GstTextCellKind */
  guint8 spelling; /* GstTextSpelling */
} GstTextCell;

/* Initialise it with zeros. It can be reused for one line after another. */
typedef struct {
  const gchar *text; /* the line, which must outlive the use of its cells */
  GstTextCell *cells;
  guint n_cells; /* without the empty ones that end the line */
  guint n_numbers, n_words;
  gboolean has_only_empty_cells; /* unlike a blank line, which has none */

  /*< private >*/
  guint capacity;
} GstTextRow;

void gst_text_row_clear (GstTextRow *self);

void gst_text_row_parse (
    GstTextRow *self, const gchar *line, const GstTextSyntax *syntax);

/* Parses @line with the separator that finds the most numbers in it.
 * Returns: the syntax with that separator */
GstTextSyntax gst_text_row_parse_any (
    GstTextRow *self, const gchar *line, GstTextDecimalMark decimal_mark);

/* Parses @line as headings, which may be a comment, and be separated otherwise
 * than the rows. Where spaces separate them, a unit in brackets is joined to
 * its name.
 * Returns: (transfer full): the text that @self refers to */
gchar *gst_text_row_parse_headings (
    GstTextRow *self, const gchar *line, GstTextSyntax syntax);

/* Whether such headings have a cell for each of @width columns. A sentence can
 * have more words than that, so there the count must be exact. */
gboolean gst_text_row_heads_columns (const GstTextRow *self, guint width);

/* Any @column may be asked for: those beyond the line's end are empty. */
static inline GstTextCellKind
gst_text_row_get_kind (const GstTextRow *self, guint column)
{
  return column < self->n_cells ? self->cells[column].kind
                                : GST_TEXT_CELL_EMPTY;
}

static inline gboolean
gst_text_row_has_number (const GstTextRow *self, guint column)
{
  return gst_text_row_get_kind (self, column) == GST_TEXT_CELL_NUMBER;
}

/* Returns: (transfer full): the cell's text, or the start of a long one */
gchar *gst_text_row_dup_cell (const GstTextRow *self, guint column);

/* Whether the cell starts as a number does, as "12 V" and "1O0" do. */
gboolean gst_text_row_resembles_number (const GstTextRow *self, guint column);

/* Whether the cell is a number and a unit, such as "0.5mV" or "12 %". */
gboolean gst_text_row_has_quantity (const GstTextRow *self, guint column);

/* Whether the cell stands for a value that is not there, as "", "N/A", "OVLD"
 * and a spreadsheet's "#DIV/0!" do. */
gboolean gst_text_row_lacks_value (const GstTextRow *self, guint column);

/* Whether the line starts with '#' or '%', and is not a row whose first cell is
 * a spreadsheet's error.
 * @width: the cells in the table's rows, or 0 if that is not known yet */
gboolean gst_text_row_is_comment (const GstTextRow *self, guint width);

/* Sets @error to say that @line has separators and nothing else.
 * Returns: FALSE */
gboolean gst_text_refuse_empty_cells (guint64 line, GError **error);

/* Sets @error to say that a cell of @line should be a number.
 * Returns: FALSE */
gboolean gst_text_row_refuse_cell (
    const GstTextRow *self, guint column, guint64 line, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GstTextRow, gst_text_row_clear)
