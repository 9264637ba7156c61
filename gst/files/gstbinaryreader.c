/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstbinaryreader.h"

/* What has to be rearranged is read in pieces that stay in the cache. */
#define PIECE_SIZE (256 << 10)

/* From this size, reading headers one by one beats reading through. */
#define SPARSE_STRIDE 4096

static const GstFileReaderClass binary_class = { gst_binary_reader_count,
  gst_binary_reader_get_ready, gst_binary_reader_read, gst_binary_reader_finish,
  gst_binary_reader_clear };

GstFileReader *
gst_binary_reader_new (gsize size, GstFileInput *input,
    const GstFileShape *shape, const GstBinaryLayout *layout,
    const GstFileOptions *options, GError **error)
{
  GstRecordInfo info;

  if (!gst_file_shape_to_info (shape, options, &info, error))
    return NULL;

  GstBinaryReader *self = g_malloc0 (size);
  const guint64 channel_size = layout->channel_header +
      shape->length * gst_sample_type_get_size (shape->type);

  self->parent =
      (GstFileReader){ &binary_class, input, info, .stored = shape->type };
  self->layout = *layout;
  self->stride = layout->record_header + shape->channels * channel_size +
      layout->record_footer;
  gst_file_input_release (
      input, layout->n_stated > 0 ? layout->start : G_MAXUINT64);
  return &self->parent;
}

void
gst_binary_reader_clear (GstFileReader *reader)
{
  g_free (((GstBinaryReader *) reader)->scratch.data);
}

guint64
gst_binary_reader_count (const GstFileReader *reader, guint64 file_size)
{
  const GstBinaryReader *self = (const GstBinaryReader *) reader;
  const guint64 size = file_size - MIN (self->layout.start, file_size);

  return MIN (size / self->stride, self->layout.n_stated);
}

guint64
gst_binary_reader_get_ready (const GstFileReader *reader)
{
  return gst_file_reader_count (reader, reader->input->size) - reader->next;
}

static guint64
get_offset (const GstBinaryReader *self)
{
  return self->layout.start + self->parent.next * self->stride;
}

void
gst_binary_reader_convert (GstBinaryReader *self, guint8 *record, guint channel,
    const guint8 *source, gsize stride)
{
  GstFileReader *reader = &self->parent;
  const GstRecordFormat *format = reader->info.format;
  const gsize length = reader->info.length;

  if (gst_sample_type_convert (reader->stored,
          record + channel * length * format->size, source, stride, length) ||
      self->has_changed_values)
    return;

  self->has_changed_values = TRUE;
  gst_file_reader_warn (reader,
      "The input's %s samples become %s, which changes values, first in record "
      "%" G_GUINT64_FORMAT ": they are %s",
      gst_sample_type_get_name (reader->stored), format->name, reader->next,
      format->is_float ? "rounded to about 7 digits"
                       : "clipped to 32 bits. Save them as floats instead");
}

static void
convert_record (GstBinaryReader *self, guint8 *record, const guint8 *source)
{
  const GstBinaryLayout *layout = &self->layout;
  const GstRecordInfo *info = &self->parent.info;
  const gsize size = gst_sample_type_get_size (self->parent.stored);

  source += layout->record_header;
  for (guint channel = 0; channel < info->channels; channel++) {
    source += layout->channel_header;
    gst_binary_reader_convert (self, record, channel, source,
        layout->interleaved ? size * info->channels : size);
    source += layout->interleaved ? size : size * info->length;
  }
}

static gboolean
read_in_pieces (GstBinaryReader *self, guint8 *data, gdouble *times,
    guint64 count, GError **error)
{
  GstFileReader *reader = &self->parent;
  const gsize record_size = gst_record_info_get_size (&reader->info);
  const gboolean sparse = !data && self->stride >= SPARSE_STRIDE;
  const guint64 most = sparse ? 1 : MAX (PIECE_SIZE / self->stride, 1);

  for (guint64 done = 0; done < count;) {
    const guint64 n = MIN (count - done, most);
    const guint64 size = sparse ? self->layout.record_header : n * self->stride;

    if (!gst_file_scratch_reserve (&self->scratch, size, error) ||
        !gst_file_input_read (
            reader->input, get_offset (self), self->scratch.data, size, error))
      return FALSE;

    for (guint64 i = 0; i < n; i++, done++, reader->next++) {
      const guint8 *source = self->scratch.data + i * self->stride;
      gdouble time = 0;

      if (self->layout.visit &&
          !self->layout.visit (self, source, &time, error))
        return FALSE;
      if (times)
        times[done] = time;
      if (data)
        convert_record (self, data + done * record_size, source);
    }
  }
  return TRUE;
}

static gboolean
is_native (const GstBinaryReader *self)
{
  const GstRecordInfo *info = &self->parent.info;

  return gst_sample_type_is_native (self->parent.stored) &&
      self->stride == gst_record_info_get_size (info) &&
      (!self->layout.interleaved || info->channels == 1);
}

gboolean
gst_binary_reader_read (GstFileReader *reader, guint8 *data, gdouble *times,
    guint64 count, GError **error)
{
  GstBinaryReader *self = (GstBinaryReader *) reader;

  if (self->layout.visit || (data && !is_native (self))) {
    if (!read_in_pieces (self, data, times, count, error))
      return FALSE;
  } else {
    if (data &&
        !gst_file_input_read (reader->input, get_offset (self), data,
            count * self->stride, error))
      return FALSE;
    reader->next += count;
  }

  reader->position = get_offset (self);
  gst_file_input_release (reader->input,
      reader->next == self->layout.n_stated ? G_MAXUINT64 : reader->position);
  return TRUE;
}

void
gst_binary_reader_finish (GstFileReader *reader)
{
  const GstBinaryReader *self = (GstBinaryReader *) reader;
  const GstBinaryLayout *layout = &self->layout;
  const guint64 size = reader->input->size;
  const guint64 count = gst_file_reader_count (reader, size);
  const guint64 left = size - MIN (layout->start, size) - count * self->stride;

  if (layout->n_stated == GST_FILE_UNKNOWN) {
    if (size > 0 && size < layout->start)
      gst_file_reader_warn (reader,
          "The input ends after %" G_GUINT64_FORMAT " bytes, inside its header "
          "of %" G_GUINT64_FORMAT ": it is truncated, or header-bytes is wrong",
          size, layout->start);
    else if (left > 0)
      gst_file_reader_warn (reader,
          "The input ends with %" G_GUINT64_FORMAT
          " bytes left over, less than a record of %" G_GUINT64_FORMAT
          ": it is truncated%s",
          left, self->stride,
          layout->visit ? "" : ", or length, channels or its format is wrong");
  } else if (count < layout->n_stated) {
    gst_file_reader_warn (reader,
        "The input is truncated: it has %" G_GUINT64_FORMAT
        " of the %" G_GUINT64_FORMAT
        " records that its header states, and %" G_GUINT64_FORMAT
        " bytes left over",
        count, layout->n_stated, left);
  } else if (left > layout->trailer) {
    gst_file_reader_warn (reader,
        "The input has %" G_GUINT64_FORMAT
        " bytes left over after the %" G_GUINT64_FORMAT
        " records that its header states. If they are records too, read it as "
        "bare data with header-bytes=%" G_GUINT64_FORMAT,
        left, count, layout->start);
  }
}
