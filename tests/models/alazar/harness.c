/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What tests steer and watch the stand-in by. */

#include "standin.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PREFIX "Alazar"

void
require (gboolean condition, const gchar *misuse)
{
  if (!condition) {
    g_printerr ("libATSApi stand-in: misuse: %s\n", misuse);
    abort ();
  }
}

guint64
get_setting (const gchar *name, guint64 fallback)
{
  const gchar *text = g_getenv (name);

  return text ? g_ascii_strtoull (text, NULL, 10) : fallback;
}

void
log_call (const gchar *function, const gint64 *arguments, gsize count)
{
  static FILE *file;
  const gchar *path = g_getenv ("ATS_LOG");

  if (!path)
    return;
  if (!file)
    file = fopen (path, "w");
  require (file != NULL, "ATS_LOG cannot be written");

  fputs (function + strlen (PREFIX), file);
  for (gsize i = 0; i < count; i++)
    fprintf (file, " %" G_GINT64_FORMAT, arguments[i]);
  fputc ('\n', file);
  fflush (file);
}

gboolean
must_fail (const gchar *function)
{
  static guint64 calls;
  const gchar *text = g_getenv ("ATS_FAIL");
  g_auto (GStrv) parts = g_strsplit (text ? text : "", ":", 3);

  if (g_strv_length (parts) < 2 ||
      !g_str_equal (parts[0], function + strlen (PREFIX)))
    return FALSE;

  const guint64 first = g_ascii_strtoull (parts[1], NULL, 10);
  const guint64 count = parts[2] ? g_ascii_strtoull (parts[2], NULL, 10) : 1;

  return ++calls >= first && calls < first + count;
}
