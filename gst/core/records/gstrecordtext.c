/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstrecordtext.h"

#include "gstrecordreport.h"

#include <gst/tag/tag.h>
#include <string.h>

#define UTF8_MARK "\xef\xbb\xbf"

GstRecordTextMark
gst_record_text_read_mark (const guint8 *data, gsize size)
{
  if (size >= 3 && memcmp (data, UTF8_MARK, 3) == 0)
    return (GstRecordTextMark){ 3, 1 };
  if (size >= 2 && MIN (data[0], data[1]) == 0xfe && data[0] != data[1])
    return (GstRecordTextMark){ 2, 2, data[0] == 0xfe };
  return (GstRecordTextMark){ 0, 1 };
}

gsize
gst_record_text_measure_line (
    const GstRecordTextMark *mark, const guint8 *data, gsize size)
{
  const gsize step = mark->unit_size;

  for (gsize end = step; end <= size; end += step) {
    const guint unit = gst_record_text_get_unit (mark, data + end - step);

    if (unit == '\r' && end + step <= size &&
        gst_record_text_get_unit (mark, data + end) == '\n')
      return end + step;
    if (unit == '\r' || unit == '\n')
      return end;
  }
  return 0;
}

static gboolean
has_nul (const GstRecordTextMark *mark, const guint8 *data, gsize size)
{
  if (mark->unit_size == 1)
    return memchr (data, 0, size) != NULL;

  for (gsize i = 0; i + 1 < size; i += 2) {
    if (data[i] == 0 && data[i + 1] == 0)
      return TRUE;
  }
  return FALSE;
}

static void
append_unit (GString *bytes, const GstRecordTextMark *mark, guint16 unit)
{
  if (mark->unit_size == 2 && mark->big_endian)
    g_string_append_c (bytes, (gchar) (unit >> 8));
  g_string_append_c (bytes, (gchar) unit);
  if (mark->unit_size == 2 && !mark->big_endian)
    g_string_append_c (bytes, (gchar) (unit >> 8));
}

static void
append_with_newlines (GString *text, gchar *lines, gsize size)
{
  if (memchr (lines, '\r', size)) {
    gsize n_kept = 0;

    for (gsize i = 0; i < size; i++) {
      if (lines[i] != '\r')
        lines[n_kept++] = lines[i];
      else if (lines[i + 1] != '\n')
        lines[n_kept++] = '\n';
    }
    size = n_kept;
  }
  g_string_append_len (text, lines, (gssize) size);
}

/* gst_tag_freeform_string_to_utf8() is given the file's byte-order mark, a full
 * stop, the lines, another full stop and a newline byte. The last full stop
 * keeps it from stripping white space, and the newline from dropping half a
 * UTF-16 unit. If the result starts with the first full stop, the library has
 * used the encoding that the mark states. */
static const gchar *
decode_piece (const GstRecordTextMark *mark, const guint8 *data, gsize size,
    GString *text)
{
  const gchar *start = mark->size == 3 ? UTF8_MARK "." : ".";

  if (has_nul (mark, data, size))
    return "has a NUL, so it is damaged, binary, or UTF-16 without a "
           "byte-order mark";

  g_autoptr (GString) bytes = g_string_sized_new (size + 8);
  if (mark->unit_size == 2)
    append_unit (bytes, mark, 0xfeff);
  for (const gchar *c = start; *c; c++)
    append_unit (bytes, mark, (guchar) *c);
  g_string_append_len (bytes, (const gchar *) data, (gssize) size);
  append_unit (bytes, mark, '.');
  g_string_append_c (bytes, '\n');

  /* Pass no environment variables: users set those for music tags, not for
   * these files. */
  g_autofree gchar *utf8 =
      gst_tag_freeform_string_to_utf8 (bytes->str, (gint) bytes->len, NULL);
  if (!utf8 || !g_str_has_prefix (utf8, start) || size % mark->unit_size != 0)
    return mark->size == 0 ? "is neither UTF-8 nor Windows-1252"
        : mark->size == 2  ? "is not UTF-16, as the start of the file is"
                           : "is not UTF-8, as the start of the file is";

  gchar *lines = utf8 + strlen (start);
  append_with_newlines (text, lines, strlen (lines) - 1);
  return NULL;
}

const gchar *
gst_record_text_decode (const GstRecordTextMark *mark, const guint8 *data,
    gsize size, GString *text)
{
  if (size == 0 || !decode_piece (mark, data, size, text))
    return NULL;

  /* Find the line that is at fault. */
  const gchar *fault = NULL;
  for (gsize at = 0, length; at < size && !fault; at += length) {
    length = gst_record_text_measure_line (mark, data + at, size - at);
    if (length == 0)
      length = size - at;
    fault = decode_piece (mark, data + at, length, text);
  }
  return fault;
}

gchar *
gst_record_text_decode_file (
    const guint8 *data, gsize size, const gchar *advice, GError **error)
{
  const GstRecordTextMark mark = gst_record_text_read_mark (data, size);
  g_autoptr (GString) text = g_string_new (NULL);
  const gchar *fault = size == 0
      ? NULL
      : gst_record_text_decode (
            &mark, data + mark.size, size - mark.size, text);

  if (!fault)
    return g_string_free (g_steal_pointer (&text), FALSE);

  guint line = 1;
  for (const gchar *c = text->str; *c; c++)
    line += *c == '\n';
  gst_record_refuse_setting (
      error, "line %u: the text %s; %s", line, fault, advice);
  return NULL;
}
