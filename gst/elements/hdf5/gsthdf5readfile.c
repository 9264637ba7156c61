/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gsthdf5readfile.h"

#include "formats/gstfileformat.h"
#include "gsthdf5layout.h"
#include "gsthdf5readobject.h"
#include "gsthdf5series.h"

/* Returns: (transfer full) */
static GFileInfo *
query_status (GFileInputStream *stream, GError **error)
{
  return g_file_input_stream_query_info (stream,
      G_FILE_ATTRIBUTE_STANDARD_SIZE "," G_FILE_ATTRIBUTE_ETAG_VALUE
                                     "," G_FILE_ATTRIBUTE_ID_FILE,
      NULL, error);
}

static gboolean
open_stream (GstHdf5ReadFile *self, GError **error)
{
  if (!g_file_test (self->path, G_FILE_TEST_IS_REGULAR)) {
    g_set_error_literal (error, GST_RESOURCE_ERROR,
        GST_RESOURCE_ERROR_NOT_FOUND,
        g_file_test (self->path, G_FILE_TEST_EXISTS)
            ? "It is not a regular file, and HDF5 cannot be read from anything "
              "else"
            : "There is no such file");
    return FALSE;
  }

  g_autoptr (GFile) file =
      g_vfs_get_file_for_path (g_vfs_get_local (), self->path);
  g_autoptr (GError) cause = NULL;

  self->stream = g_file_read (file, NULL, &cause);
  self->status = self->stream ? query_status (self->stream, &cause) : NULL;
  if (cause) {
    g_set_error_literal (error, GST_RESOURCE_ERROR,
        GST_RESOURCE_ERROR_OPEN_READ, cause->message);
    return FALSE;
  }
  return g_file_info_get_size (self->status) > 0 ||
      gst_file_refuse (error, "The file is empty");
}

/* The library's words for the usual causes do not say what to do. */
static void
explain_failure (GError **error)
{
  static const struct {
    const gchar *cause, *message;
  } known[] = {
    { "signature not found",
        "This is no HDF5 file, or its start is damaged. Read other formats "
        "with filesrc ! recordparse" },
    { "truncated file", "The file is truncated: copy or save it again" },
    { "temporarily unavailable",
        "Another program has the file open for writing: close it there, or "
        "read a copy" },
  };
  g_autoptr (GError) fault = NULL;

  gst_hdf5_fail (&fault, GST_RESOURCE_ERROR_OPEN_READ,
      "The file is damaged, or cannot be opened");
  for (gsize i = 0; i < G_N_ELEMENTS (known); i++) {
    if (strstr (fault->message, known[i].cause)) {
      g_set_error_literal (error, fault->domain, fault->code, known[i].message);
      return;
    }
  }
  g_propagate_error (error, g_steal_pointer (&fault));
}

/* Other programs use the name format_version too. */
static gboolean
read_run (GstHdf5ReadFile *self, GError **error)
{
  const gint64 version =
      gst_hdf5_read_count (self->id, GST_HDF5_ATTR_FORMAT_VERSION);
  const gint64 index = gst_hdf5_read_count (self->id, GST_HDF5_ATTR_INDEX);

  if (version < 0 || H5Aexists (self->id, GST_HDF5_ATTR_PIPELINE) <= 0)
    return TRUE;

  self->run = gst_hdf5_read_text (self->id, GST_HDF5_ATTR_RUN);
  self->index = MAX (index, 0);
  self->is_complete =
      gst_hdf5_read_count (self->id, GST_HDF5_ATTR_COMPLETE) > 0;
  self->is_continued =
      gst_hdf5_read_count (self->id, GST_HDF5_ATTR_CONTINUED) > 0;
  return !self->run || version <= GST_HDF5_FORMAT_VERSION ||
      gst_file_refuse (error,
          "The file has format_version %" G_GINT64_FORMAT ", and this release "
          "reads up to %d: use a newer release of " PACKAGE,
          version, GST_HDF5_FORMAT_VERSION);
}

GstHdf5ReadFile *
gst_hdf5_read_file_open (const gchar *path, GError **error)
{
  g_autoptr (GstHdf5ReadFile) self = g_new0 (GstHdf5ReadFile, 1);

  self->path = g_strdup (path);
  if (!open_stream (self, error))
    return NULL;

  GST_HDF5_LOCK_SCOPE ();
  self->id = gst_hdf5_open_to_read (path);
  if (self->id < 0) {
    explain_failure (error);
    return NULL;
  }
  if (!read_run (self, error))
    return NULL;

  if (!gst_hdf5_read_file_may_grow (self))
    gst_hdf5_shrink_cache (self->id);
  return g_steal_pointer (&self);
}

gboolean
gst_hdf5_read_file_may_grow (const GstHdf5ReadFile *self)
{
  return self->run && !self->is_complete;
}

void
gst_hdf5_read_file_free (GstHdf5ReadFile *self)
{
  gst_hdf5_id_clear (&self->id);
  g_clear_object (&self->status);
  g_clear_object (&self->stream);
  g_free (self->run);
  g_free (self->path);
  g_free (self);
}

gboolean
gst_hdf5_read_file_check (GstHdf5ReadFile *self, GError **error)
{
  g_autoptr (GFileInfo) now = query_status (self->stream, NULL);
  const gchar *fault = NULL;

  if (!now || g_file_info_get_size (now) < g_file_info_get_size (self->status))
    fault = "The file was shortened or lost while it was being read";
  else if (self->must_not_change &&
      g_strcmp0 (
          g_file_info_get_etag (now), g_file_info_get_etag (self->status)) != 0)
    fault =
        "The file was written to while its running result was being read: try "
        "again, or read it after the run";
  if (fault)
    g_set_error_literal (
        error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_READ, fault);
  return !fault;
}

gboolean
gst_hdf5_read_file_is_at_path (const GstHdf5ReadFile *self)
{
  g_autofree gchar *id = gst_hdf5_path_get_id (self->path);

  return g_strcmp0 (id,
             g_file_info_get_attribute_string (
                 self->status, G_FILE_ATTRIBUTE_ID_FILE)) == 0;
}
