/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gsthdf5overwrite.h"

#include "core/base/gstrecorddownstream.h"
#include "gsthdf5series.h"

#include <errno.h>
#include <gio/gio.h>
#include <glib/gstdio.h>
#include <gst/gst.h>

#ifdef G_OS_WIN32
#include <windows.h>
#endif

/* With less free space than this, a new file needs that of the old one. */
#define MIN_FREE_SPACE (1 << 30)

static gboolean
refuse (GError **error, const gchar *path, const gchar *reason)
{
  g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_OPEN_WRITE,
      "%s exists, and is left as it is: %s", path, reason);
  return FALSE;
}

static gboolean
is_denied (const gchar *path, const gchar *access)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (GFileInfo) info =
      g_file_query_info (file, access, G_FILE_QUERY_INFO_NONE, NULL, NULL);

  return info && !g_file_info_get_attribute_boolean (info, access);
}

/* On Windows, GLib looks neither at access rights nor at who has the file open.
 * Opening it with the right to delete it checks both, and changes nothing. */
static gboolean
check_may_remove (const gchar *path, GError **error)
{
#ifdef G_OS_WIN32
  g_autofree gunichar2 *name = g_utf8_to_utf16 (path, -1, NULL, NULL, NULL);
  HANDLE file = CreateFileW (name, DELETE,
      FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL,
      OPEN_EXISTING, 0, NULL);

  if (file == INVALID_HANDLE_VALUE)
    return refuse (error, path,
        GetLastError () == ERROR_SHARING_VIOLATION
            ? "a program has it open: close that, or choose another location"
            : "Windows does not allow it to be removed");
  CloseHandle (file);
  return TRUE;
#else
  return !is_denied (path, G_FILE_ATTRIBUTE_ACCESS_CAN_DELETE) ||
      refuse (error, path, "its folder does not allow it to be removed");
#endif
}

gboolean
gst_hdf5_check_may_write (const gchar *path, gboolean overwrite, GError **error)
{
  if (!g_file_test (path, G_FILE_TEST_EXISTS))
    return TRUE;
  if (!g_file_test (path, G_FILE_TEST_IS_REGULAR))
    return refuse (
        error, path, "it is a folder, a device or a pipe, not a regular file");
  if (!overwrite)
    return refuse (error, path,
        "choose another location, or set overwrite=true to discard all that it "
        "holds");
  if (is_denied (path, G_FILE_ATTRIBUTE_ACCESS_CAN_WRITE))
    return refuse (error, path, "it is read-only");
  return check_may_remove (path, error);
}

/* Freeing a large file takes seconds, for which a card would have to wait. The
 * system does that when the file is last closed, which another thread can do.
 * Windows removes no file that is open.
 * Returns: (transfer full) (nullable) */
static GFileInputStream *
hold_open (const gchar *path)
{
#ifndef G_OS_WIN32
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (GFileInfo) disk = g_file_query_filesystem_info (
      file, G_FILE_ATTRIBUTE_FILESYSTEM_FREE, NULL, NULL);

  if (disk &&
      g_file_info_get_attribute_uint64 (
          disk, G_FILE_ATTRIBUTE_FILESYSTEM_FREE) >= MIN_FREE_SPACE)
    return g_file_read (file, NULL, NULL);
#endif
  return NULL;
}

static gpointer
close_stream (gpointer stream)
{
  g_object_unref (stream);
  return NULL;
}

gboolean
gst_hdf5_remove_old_file (const gchar *path, GError **error)
{
  g_autoptr (GFileInputStream) stream = hold_open (path);

  if (g_unlink (path) != 0 && errno != ENOENT)
    return refuse (error, path, g_strerror (errno));
  if (stream)
    g_thread_unref (
        g_thread_new ("hdf5remove", close_stream, g_steal_pointer (&stream)));
  return TRUE;
}

gboolean
gst_hdf5_check_series_is_new (const gchar *location, GError **error)
{
  if (!gst_hdf5_location_is_series (location))
    return TRUE;

  g_autoptr (GArray) indices = gst_hdf5_location_list (location);
  g_autofree gchar *path = indices->len > 0
      ? gst_hdf5_location_get_path (location, g_array_index (indices, guint, 0))
      : NULL;

  return !path || gst_hdf5_check_may_write (path, FALSE, error);
}

/* Returns: (transfer full): the paths of @location's files, by their ids */
static GHashTable *
find_files (const gchar *location)
{
  GHashTable *files =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  g_autoptr (GArray) indices = gst_hdf5_location_list (location);

  for (guint i = 0; i < indices->len; i++) {
    g_autofree gchar *path = gst_hdf5_location_get_path (
        location, g_array_index (indices, guint, i));
    gchar *id = gst_hdf5_path_get_id (path);

    if (id)
      g_hash_table_insert (files, id, g_steal_pointer (&path));
  }
  return files;
}

static gboolean
is_among (gpointer id, gpointer path, gpointer files)
{
  return g_hash_table_contains (files, id);
}

gboolean
gst_hdf5_check_is_not_read (
    const gchar *location, const GPtrArray *elements, GError **error)
{
  g_autoptr (GHashTable) written = find_files (location);

  for (guint i = 0; i < elements->len && g_hash_table_size (written) > 0; i++) {
    GstElement *element = elements->pdata[i];
    g_autofree gchar *source = NULL;

    if (GST_OBJECT_FLAG_IS_SET (element, GST_ELEMENT_FLAG_SOURCE) &&
        gst_record_element_has_property (element, "location", G_TYPE_STRING))
      g_object_get (element, "location", &source, NULL);

    g_autoptr (GHashTable) read = source ? find_files (source) : NULL;
    const gchar *path =
        read ? g_hash_table_find (written, is_among, read) : NULL;

    if (path)
      return refuse (error, path,
          "this pipeline reads it, and nothing can be added to the file of an "
          "earlier run. Choose another location");
  }
  return TRUE;
}
