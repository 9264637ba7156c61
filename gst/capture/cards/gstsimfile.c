/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstsimfile.h"

#include "records/gstrecordreport.h"

#include <gio/gio.h>

struct _GstSimFile {
  gchar *name; /* for messages */
  GInputStream *stream;
  guint64 size;
  guint64 record_size;
};

GstSimFile *
gst_sim_file_open (const gchar *path, GError **error)
{
  g_autoptr (GstSimFile) self = g_new0 (GstSimFile, 1);
  g_autoptr (GFile) file = g_vfs_get_file_for_path (g_vfs_get_local (), path);
  g_autoptr (GFileInfo) info = g_file_query_info (file,
      G_FILE_ATTRIBUTE_STANDARD_TYPE "," G_FILE_ATTRIBUTE_STANDARD_SIZE, 0,
      NULL, error);

  if (!info)
    return NULL;
  if (g_file_info_get_file_type (info) != G_FILE_TYPE_REGULAR) {
    gst_record_refuse_setting (error,
        "file=%s is not a regular file, so it cannot be replayed in a loop",
        path);
    return NULL;
  }

  self->name = g_filename_display_name (path);
  self->size = g_file_info_get_size (info);
  self->stream = (GInputStream *) g_file_read (file, NULL, error);
  return self->stream ? g_steal_pointer (&self) : NULL;
}

void
gst_sim_file_free (GstSimFile *self)
{
  g_clear_object (&self->stream);
  g_free (self->name);
  g_free (self);
}

gboolean
gst_sim_file_configure (GstSimFile *self, const GstRecordInfo *info,
    gchar **warning, GError **error)
{
  self->record_size = gst_record_info_get_size (info);

  if (self->size < self->record_size)
    return gst_record_refuse_setting (error,
        "%s has %" G_GUINT64_FORMAT
        " bytes, less than a record of %" G_GUINT64_FORMAT
        ": check length and channels",
        self->name, self->size, self->record_size);

  if (self->size % self->record_size != 0)
    *warning = g_strdup_printf (
        "%s ends with %" G_GUINT64_FORMAT
        " bytes left over, less than a record of %" G_GUINT64_FORMAT
        ": it is truncated or not bare S16LE, or length or channels is wrong",
        self->name, self->size % self->record_size, self->record_size);
  return TRUE;
}

gboolean
gst_sim_file_read (
    GstSimFile *self, guint8 *data, guint64 first, guint count, GError **error)
{
  const guint64 in_file = self->size / self->record_size;

  while (count > 0) {
    const guint64 position = first % in_file;
    const guint records = MIN (count, in_file - position);
    const gsize size = records * self->record_size;
    gsize got;

    if (!g_seekable_seek (G_SEEKABLE (self->stream),
            (goffset) (position * self->record_size), G_SEEK_SET, NULL,
            error) ||
        !g_input_stream_read_all (self->stream, data, size, &got, NULL, error))
      return FALSE;
    if (got < size) {
      g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_READ,
          "%s was shortened while it was being replayed", self->name);
      return FALSE;
    }
    data += size;
    first += records;
    count -= records;
  }
  return TRUE;
}
