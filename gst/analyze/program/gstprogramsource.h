/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A program's files, and the one text that the compiler gets.
 *
 * Includes are expanded here. Drivers disagree about -I with spaces in a path,
 * and may cache a build without looking at what it included. */

#pragma once

#include <glib.h>

/* Returns: (transfer full): the content of a regular file of at most @limit
 * bytes. An error starts with @path. */
GBytes *gst_program_read_file (const gchar *path, gsize limit, GError **error);

/* Returns: (transfer full): a file as UTF-8, with no byte-order mark, and with
 * "\n" at the end of every line */
gchar *gst_program_read_text (const gchar *path, GError **error);

/* Returns: (transfer full): where @name is, for a mention in the file @origin
 */
gchar *gst_program_locate (const gchar *origin, const gchar *name);

/* Returns: the end of the comment, string or character constant that starts at
 * @text; else @text */
const gchar *gst_program_skip_inert (const gchar *text);

/* Returns: the start of the next line that starts outside any comment and
 * continues no other line, or the end of @text */
const gchar *gst_program_next_line (const gchar *text);

/* Returns: the line ends from @start up to @end */
guint gst_program_count_lines (const gchar *start, const gchar *end);

/* Puts each included file in its place, with #line directives that keep the
 * user's line numbers. One that cannot be read becomes an #error, since only
 * the compiler knows whether it is needed.
 * @text: the content of @path
 * @folders: of strings: searched after the including file's own
 * Returns: (transfer full) */
gchar *gst_program_expand_includes (const gchar *path, const gchar *text,
    const GPtrArray *folders, GError **error);

/* Returns: (transfer full) (nullable): "file:line", for line @number of the
 * expanded @text */
gchar *gst_program_trace_line (const gchar *text, guint64 number);
