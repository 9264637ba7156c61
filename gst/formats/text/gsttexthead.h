/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The start of a text file: its header, and the first rows of its table.
 *
 * The table is found by its first line that has numbers and no words. Lines
 * just above that one belong to it if their words stand beside those numbers.
 * If every line has words, these are taken for labels or remarks. */

#pragma once

#include "core/expression/gstrecordrange.h"
#include "formats/gstfileinput.h"
#include "gsttextrow.h"

#define GST_TEXT_MAX_TITLES 1000

/* The layout is found from at most this many rows. */
#define GST_TEXT_MAX_HEAD_ROWS 32

typedef struct {
  GPtrArray *lines;     /* the header, and then the first lines of the table */
  guint64 first_number; /* that of lines[0] in the file */
  guint n_header_lines; /* all of them, if the file has no table */

  GstTextSyntax syntax;
  GstTextRow model;   /* a row whose numbers are where all rows have theirs */
  guint first_column; /* of those numbers; any before it are labels */
  gboolean has_labels;
  gboolean has_side_settings; /* rows may have more in their other columns */
} GstTextHead;

/* @self: (out): must be cleared, whatever the result
 * Returns: FALSE with @error, or without if @input is starved */
gboolean gst_text_head_read (GstTextHead *self, GstFileInput *input,
    const GstTextOptions *options, GError **error);
void gst_text_head_clear (GstTextHead *self);

static inline gboolean
gst_text_head_has_table (const GstTextHead *self)
{
  return self->n_header_lines < self->lines->len;
}

/* Parses line @index into @row with the table's syntax. */
void gst_text_head_parse (
    const GstTextHead *self, guint index, GstTextRow *row);

/* Whether @row has numbers wherever the model has. */
gboolean gst_text_head_is_row (const GstTextHead *self, const GstTextRow *row);

/* Finds the nearest line above line *@index that is neither blank nor a
 * comment, and parses it into @row. */
gboolean gst_text_head_find_above (
    const GstTextHead *self, guint *index, GstTextRow *row);

/* Asks a pipe for more bytes, in steps that grow with its size, so that reading
 * it again from the start stays cheap.
 * Returns: TRUE if there will be no more */
gboolean gst_text_await_more (GstFileInput *input);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GstTextHead, gst_text_head_clear)
