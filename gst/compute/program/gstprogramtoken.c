/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstprogramtoken.h"

#include "core/expression/gstexpressionscanner.h"

#include <string.h>

#define SPACES " \t\r\n\f\v"

/* Returns: the length of the C identifier that starts right at @text, or 0 */
static gsize
span_name (const gchar *text)
{
  gsize length = 0;

  if (g_ascii_isdigit (*text))
    return 0;
  while (g_ascii_isalnum (text[length]) || text[length] == '_')
    length++;
  return length;
}

gboolean
gst_program_take (const gchar **text, const gchar *word)
{
  const gsize length = strlen (word);

  *text += strspn (*text, SPACES);
  if (strncmp (*text, word, length) != 0 || span_name (*text) > length)
    return FALSE;
  *text += length;
  return TRUE;
}

gboolean
gst_program_expect (const gchar **text, const gchar *word, GError **error)
{
  if (gst_program_take (text, word))
    return TRUE;

  g_autofree gchar *wanted = g_strdup_printf ("'%s'", word);
  return gst_program_refuse_token (*text, wanted, error);
}

gchar *
gst_program_take_name (const gchar **text)
{
  const gchar *start = *text + strspn (*text, SPACES);

  *text = start + span_name (start);
  return *text > start ? g_strndup (start, *text - start) : NULL;
}

gchar *
gst_program_take_string (const gchar **text)
{
  const gchar *start = *text + strspn (*text, SPACES);
  const gchar *end = *start == '"' ? strchr (start + 1, '"') : NULL;

  if (!end)
    return NULL;
  *text = end + 1;
  return g_strndup (start + 1, end - start - 1);
}

gboolean
gst_program_at_end (const gchar **text)
{
  *text += strspn (*text, SPACES);
  return gst_expression_scanner_at_end (
      &(GstExpressionScanner){ *text, *text, .is_c = TRUE });
}

gboolean
gst_program_refuse_token (
    const gchar *text, const gchar *wanted, GError **error)
{
  return gst_expression_scanner_refuse (
      &(GstExpressionScanner){ text, text, .is_c = TRUE }, wanted, error);
}
