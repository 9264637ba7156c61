/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstrecordfile.h"

#include "gstrecordreport.h"

#include <glib/gstdio.h>

/* The element for which a thread reads. */
static GPrivate reader;

/* On an element, under the lock: an array of GstRecordFileCopy. */
static G_DEFINE_QUARK (GstRecordFileCopies, copies)
G_LOCK_DEFINE_STATIC (copies);

static void
clear_copy (gpointer data)
{
  GstRecordFileCopy *copy = data;

  g_free (copy->path);
  g_bytes_unref (copy->content);
}

GArray *
gst_record_file_copies_new (void)
{
  GArray *copies = g_array_new (FALSE, FALSE, sizeof (GstRecordFileCopy));

  g_array_set_clear_func (copies, clear_copy);
  return copies;
}

void
gst_record_file_copies_add (GArray *copies, const gchar *path, GBytes *content)
{
  const GstRecordFileCopy copy = { g_strdup (path), g_bytes_ref (content) };

  g_array_append_val (copies, copy);
}

void
gst_record_files_set_reader (GstElement *element)
{
  g_private_set (&reader, element);
}

/* Call with the lock.
 * @except: (nullable): a path to leave out
 * Returns: (transfer full) */
static GArray *
list_copies (GstElement *element, const gchar *except)
{
  const GArray *kept = g_object_get_qdata (G_OBJECT (element), copies_quark ());
  GArray *copies = gst_record_file_copies_new ();

  for (guint i = 0; kept && i < kept->len; i++) {
    const GstRecordFileCopy *copy = &g_array_index (kept, GstRecordFileCopy, i);

    if (g_strcmp0 (copy->path, except) != 0)
      gst_record_file_copies_add (copies, copy->path, copy->content);
  }
  return copies;
}

static void
keep_copy (const gchar *path, GBytes *content)
{
  GstElement *element = g_private_get (&reader);

  if (!element)
    return;

  G_LOCK (copies);
  GArray *copies = list_copies (element, path);
  gst_record_file_copies_add (copies, path, content);
  g_object_set_qdata_full (G_OBJECT (element), copies_quark (), copies,
      (GDestroyNotify) g_array_unref);
  G_UNLOCK (copies);
}

GArray *
gst_record_files_get_copies (GstElement *element)
{
  G_LOCK (copies);
  GArray *copies = list_copies (element, NULL);
  G_UNLOCK (copies);

  return copies;
}

void
gst_record_files_forget (GstElement *element)
{
  G_LOCK (copies);
  g_object_set_qdata (G_OBJECT (element), copies_quark (), NULL);
  G_UNLOCK (copies);
}

static gboolean
check_file (const gchar *path, gsize limit, GError **error)
{
  GStatBuf status;

  if (!g_file_test (path, G_FILE_TEST_IS_REGULAR)) {
    g_set_error_literal (error, GST_RESOURCE_ERROR,
        GST_RESOURCE_ERROR_NOT_FOUND,
        !g_file_test (path, G_FILE_TEST_EXISTS) ? "there is no such file"
            : g_file_test (path, G_FILE_TEST_IS_DIR)
            ? "it is a folder, not a regular file"
            : "it is a device or a pipe, not a regular file");
    return FALSE;
  }
  return g_stat (path, &status) != 0 || (guint64) status.st_size <= limit ||
      gst_record_refuse_setting (
          error, "it is larger than %" G_GSIZE_FORMAT " MiB", limit >> 20);
}

GBytes *
gst_record_read_file (const gchar *path, gsize limit, GError **error)
{
  g_autoptr (GError) cause = NULL;
  gchar *content;
  gsize size;

  if (!check_file (path, limit, error))
    return NULL;
  if (!g_file_get_contents (path, &content, &size, &cause)) {
    g_set_error_literal (error, GST_RESOURCE_ERROR,
        GST_RESOURCE_ERROR_OPEN_READ, cause->message);
    return NULL;
  }

  GBytes *bytes = g_bytes_new_take (content, size);

  keep_copy (path, bytes);
  return bytes;
}
