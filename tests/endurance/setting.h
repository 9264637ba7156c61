/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Lets the environment say how long a test goes on. */

#pragma once

#include <glib.h>

/* Returns: the variable @name, a positive number, or else @fallback */
static inline guint
get_setting (const gchar *name, guint fallback)
{
  const gchar *text = g_getenv (name);
  guint64 value = fallback;

  if (text && !g_ascii_string_to_unsigned (text, 10, 1, 1000000, &value, NULL))
    g_error ("%s must be a positive number", name);
  return (guint) value;
}
