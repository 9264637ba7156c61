/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Reads the tokens of a directive or of `params`.
 *
 * Each function skips the white space at the cursor @text. If the token that it
 * looks for comes next, it also advances the cursor past that token. */

#pragma once

#include "gstprogramvalue.h"

/* @word: a punctuation mark, or a whole name */
gboolean gst_program_take (const gchar **text, const gchar *word);

/* Like gst_program_take(), but any other token is an error. */
gboolean gst_program_expect (
    const gchar **text, const gchar *word, GError **error);

/* Returns: (transfer full) (nullable) */
gchar *gst_program_take_name (const gchar **text);

/* Returns: (transfer full) (nullable): the text between two double quotes. A
 * backslash is not an escape character, so Windows paths work. */
gchar *gst_program_take_string (const gchar **text);

/* Returns: TRUE if nothing but a comment is left */
gboolean gst_program_at_end (const gchar **text);

/* Sets @error to say that @wanted was expected at @text.
 * Returns: FALSE */
gboolean gst_program_refuse_token (
    const gchar *text, const gchar *wanted, GError **error);
