/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstprogramfile.h"

#include "core/records/gstrecordfile.h"
#include "core/records/gstrecordtext.h"

gchar *
gst_program_read_text (const gchar *path, GError **error)
{
  g_autoptr (GBytes) bytes =
      gst_record_read_file (path, GST_PROGRAM_MAX_TEXT_SIZE, error);
  g_autofree gchar *text = bytes
      ? gst_record_text_decode_file (g_bytes_get_data (bytes, NULL),
            g_bytes_get_size (bytes), "give OpenCL C source, saved as UTF-8",
            error)
      : NULL;

  if (!text)
    g_prefix_error (error, "%s: ", path);
  return text ? g_strconcat (text, "\n", NULL) : NULL;
}

gchar *
gst_program_join_path (const gchar *folder, const gchar *name)
{
  g_autofree gchar *portable = g_strdelimit (g_strdup (name), "\\", '/');

  if (g_path_is_absolute (portable) || g_str_equal (folder, "."))
    return g_steal_pointer (&portable);
  return g_build_filename (folder, portable, NULL);
}

gchar *
gst_program_resolve_path (const gchar *origin, const gchar *name)
{
  g_autofree gchar *folder = g_path_get_dirname (origin);

  return gst_program_join_path (folder, name);
}
