/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstsimfile.h"

#include "capture/gstcapturesettings.h"
#include "files/gstfilereader.h"
#include "records/gstrecordreport.h"

#include <gio/gio.h>

struct _GstSimFile {
  gchar *name; /* for messages */
  GInputStream *stream;
  guint64 size;
  GstFileInput *input;
  GstFileReader *reader;
  guint64 n_records;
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
  g_clear_pointer (&self->reader, gst_file_reader_free);
  g_clear_pointer (&self->input, gst_file_input_free);
  g_clear_object (&self->stream);
  g_free (self->name);
  g_free (self);
}

static gboolean
read_bytes (
    gpointer file, guint64 offset, guint8 *data, gsize size, GError **error)
{
  const GstSimFile *self = file;
  gsize got;

  if (!g_seekable_seek (G_SEEKABLE (self->stream), (goffset) offset, G_SEEK_SET,
          NULL, error) ||
      !g_input_stream_read_all (self->stream, data, size, &got, NULL, error))
    return FALSE;
  if (got < size)
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_READ,
        "It was shortened while it was being replayed");
  return got == size;
}

/* Text has to be read through for that. */
static gboolean
count_records (GstSimFile *self, GError **error)
{
  self->n_records = gst_file_reader_count (self->reader, self->size);
  if (self->n_records == GST_FILE_UNKNOWN) {
    if (!gst_file_reader_read (self->reader, NULL, NULL, G_MAXUINT64, error))
      return FALSE;
    self->n_records = self->reader->next;
  }
  return self->n_records > 0 ||
      gst_record_refuse_setting (error,
          "Its %" G_GUINT64_FORMAT
          " bytes hold no whole record: check length and channels",
          self->size);
}

/* A card cannot warn once it runs, so this includes what may happen then. */
static gchar *
collect_warnings (GstSimFile *self)
{
  GstFileReader *reader = self->reader;
  g_autoptr (GString) all = g_string_new (NULL);

  gst_file_reader_finish (reader);
  for (gchar *text; (text = gst_file_reader_pop_warning (reader));
       g_free (text))
    g_string_append_printf (all, " %s.", text);
  if (reader->stored && !gst_sample_type_is_exact (reader->stored))
    g_string_append_printf (all,
        " Its %s samples become %s, which may change values.",
        gst_sample_type_get_name (reader->stored), reader->info.format->name);
  return all->len > 0 ? g_strdup_printf ("file=%s:%s", self->name, all->str)
                      : NULL;
}

gboolean
gst_sim_file_configure (
    GstSimFile *self, GstCardSettings *settings, GError **error)
{
  GstFileOptions options = GST_FILE_OPTIONS_INIT;

  /* The source's defaults contradict no header. */
  options.default_length = settings->length;
  options.length =
      settings->length == GST_CAPTURE_DEFAULT_LENGTH ? 0 : settings->length;
  options.channels = settings->channels == 1 ? 0 : settings->channels;
  options.sample_rate = settings->sample_rate;

  self->input = gst_file_input_new (self->size, read_bytes, self);
  self->reader = gst_file_reader_open (self->input, &options, error);
  if (!self->reader || !count_records (self, error)) {
    g_prefix_error (error, "file=%s: ", self->name);
    return FALSE;
  }

  settings->format = self->reader->info.format->name;
  settings->length = self->reader->info.length;
  settings->channels = self->reader->info.channels;
  settings->sample_rate = self->reader->info.sample_rate;
  settings->warning = collect_warnings (self);
  return TRUE;
}

static gboolean
read_stretch (GstFileReader *reader, guint8 *data, guint64 first, guint count,
    GError **error)
{
  if (first < reader->next)
    gst_file_reader_rewind (reader);
  if (!gst_file_reader_read (reader, NULL, NULL, first - reader->next, error) ||
      !gst_file_reader_read (reader, data, NULL, count, error))
    return FALSE;
  if (reader->next != first + count)
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_READ,
        "It was changed while it was being replayed");
  return reader->next == first + count;
}

gboolean
gst_sim_file_read (
    GstSimFile *self, guint8 *data, guint64 first, guint count, GError **error)
{
  while (count > 0) {
    const guint64 position = first % self->n_records;
    const guint records = MIN (count, self->n_records - position);

    if (!read_stretch (self->reader, data, position, records, error)) {
      g_prefix_error (error, "file=%s: ", self->name);
      return FALSE;
    }
    data += records * gst_record_info_get_size (&self->reader->info);
    first += records;
    count -= records;
  }
  return TRUE;
}
