/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Turns bytes into text, with gst_tag_freeform_string_to_utf8(). That reads
 * UTF-8, and UTF-16 with a byte-order mark. It takes other bytes for the
 * locale's character set, unless that is UTF-8, and else for Windows-1252. */

#pragma once

#include <glib.h>

/* A file's byte-order mark, which tells where its line ends can be. */
typedef struct {
  guint size;      /* in bytes; 0 if the file has none */
  guint unit_size; /* 2 for UTF-16, else 1 */
  gboolean big_endian;
} GstRecordTextMark;

/* @data: the file's first three bytes or more, if it has that many */
GstRecordTextMark gst_record_text_read_mark (const guint8 *data, gsize size);

/* Returns: the code unit at @data */
static inline guint
gst_record_text_get_unit (const GstRecordTextMark *mark, const guint8 *data)
{
  if (mark->unit_size == 1)
    return *data;
  return (guint) data[!mark->big_endian] << 8 | data[mark->big_endian];
}

/* Returns: the bytes in the first line of @data, with its LF, CR LF or CR, or 0
 * if that line has no end */
gsize gst_record_text_measure_line (
    const GstRecordTextMark *mark, const guint8 *data, gsize size);

/* Appends whole lines from a file with @mark to @text, as UTF-8 with "\n" for
 * each line end. It stops before the first line that is not text.
 *
 * Returns: (transfer none): NULL on success, or else what is wrong with that
 * line, as words that can follow "line 7" */
const gchar *gst_record_text_decode (const GstRecordTextMark *mark,
    const guint8 *data, gsize size, GString *text);

/* Decodes a whole file. An error starts with the line's number, and ends
 * with @advice.
 * Returns: (transfer full): the text, without its byte-order mark */
gchar *gst_record_text_decode_file (
    const guint8 *data, gsize size, const gchar *advice, GError **error);
