/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* NumPy's .npy: samples, records x samples, or records x channels x samples.
 *
 * In Fortran order a file has the first sample of every record, then the second
 * of every record, and so on. It is read in tiles: a stretch of each such
 * column, which together are some whole records. */

#include "gstbinaryreader.h"
#include "gstnpy.h"

#define TILE_SIZE (16 << 20)
#define MAX_PIPED_FORTRAN_MIB 64

typedef struct {
  GstBinaryReader parent; /* whose scratch has the tile */
  guint64 tile_first;
  guint64 tile_count;
} FortranReader;

/* A record is whole if the last column reaches it. */
static guint64
fortran_count (const GstFileReader *reader, guint64 file_size)
{
  const GstBinaryLayout *layout = &((const GstBinaryReader *) reader)->layout;
  const guint64 n_items = (file_size - MIN (layout->start, file_size)) /
      gst_sample_type_get_size (reader->stored);
  const guint64 before =
      layout->n_stated * (gst_record_info_get_width (&reader->info) - 1);

  return MIN (n_items - MIN (before, n_items), layout->n_stated);
}

static gboolean
load_tile (FortranReader *self, GError **error)
{
  GstBinaryReader *binary = &self->parent;
  GstFileReader *reader = &binary->parent;
  const guint64 n_records = binary->layout.n_stated;
  const guint64 ready = gst_file_reader_get_ready (reader);
  const guint64 count = CLAMP (TILE_SIZE / binary->stride, 1, ready);
  const gsize item_size = gst_sample_type_get_size (reader->stored);

  /* Whole columns touch, and are read as one. */
  const guint n_reads =
      count == n_records ? 1 : gst_record_info_get_width (&reader->info);
  const gsize size = count * binary->stride / n_reads;

  self->tile_count = 0;
  if (!gst_file_scratch_reserve (
          &binary->scratch, count * binary->stride, error))
    return FALSE;
  for (guint i = 0; i < n_reads; i++) {
    if (!gst_file_input_read (reader->input,
            binary->layout.start + (i * n_records + reader->next) * item_size,
            binary->scratch.data + i * size, size, error))
      return FALSE;
  }
  self->tile_first = reader->next;
  self->tile_count = count;
  return TRUE;
}

static gboolean
fortran_read (GstFileReader *reader, guint8 *data, gdouble *times,
    guint64 count, GError **error)
{
  FortranReader *self = (FortranReader *) reader;
  const gsize item_size = gst_sample_type_get_size (reader->stored);
  const guint channels = reader->info.channels;
  const guint64 end = reader->next + count;

  for (; data && reader->next < end; reader->next++) {
    if (reader->next - self->tile_first >= self->tile_count &&
        !load_tile (self, error))
      return FALSE;

    const gsize column_size = self->tile_count * item_size;
    const guint8 *source = self->parent.scratch.data +
        (reader->next - self->tile_first) * item_size;

    for (guint channel = 0; channel < channels; channel++)
      gst_binary_reader_convert (&self->parent, data, channel,
          source + channel * column_size, channels * column_size);
    data += gst_record_info_get_size (&reader->info);
  }

  reader->next = end;
  reader->position = self->parent.layout.start + end * self->parent.stride;
  if (end == self->parent.layout.n_stated)
    gst_file_input_release (reader->input, G_MAXUINT64);
  return TRUE;
}

static const GstFileReaderClass fortran_class = { fortran_count,
  gst_binary_reader_get_ready, fortran_read, gst_binary_reader_finish,
  gst_binary_reader_clear };

static gboolean
read_header (GstFileInput *input, GstNpyHeader *header, GError **error)
{
  g_autoptr (GByteArray) start =
      gst_file_input_read_head (input, GST_NPY_PREAMBLE_SIZE, error);
  g_autoptr (GByteArray) head = start
      ? gst_file_input_read_head (
            input, gst_npy_header_measure (start->data, start->len), error)
      : NULL;

  return head && gst_npy_header_parse (header, head->data, head->len, error);
}

static GstSampleType
get_type (const GstNpyHeader *header)
{
  const gchar *letter = header->kind == GST_NPY_FLOAT ? "F"
      : header->kind == GST_NPY_SIGNED                ? "S"
                                                      : "U";

  return gst_sample_type_find (*letter, header->item_size, header->big_endian);
}

/* A single dimension is one record, unless the user cuts it into several. */
static gboolean
find_shape (const GstNpyHeader *header, const GstFileOptions *options,
    GstFileShape *shape, guint64 *n_records, GError **error)
{
  const guint n = header->n_dimensions;

  if (n < 1 || n > 3)
    return gst_file_refuse (error,
        "it has %u dimensions: reshape it to records x samples, or records x "
        "channels x samples",
        n);

  *shape = (GstFileShape){ get_type (header), header->shape[n - 1],
    n == 3 ? header->shape[1] : 1 };
  *n_records = n > 1 ? header->shape[0] : 1;
  if (n == 1 && options->length > 0) {
    shape->length = options->length;
    *n_records = header->n_items / options->length;
  } else if (n == 1 && shape->length > GST_RECORD_MAX_LENGTH) {
    return gst_file_refuse (error,
        "its %" G_GUINT64_FORMAT " samples are beyond the limit of %d in a "
        "record: set length to cut them into several",
        shape->length, GST_RECORD_MAX_LENGTH);
  }
  return TRUE;
}

GstFileReader *
gst_npy_reader_open (
    GstFileInput *input, const GstFileOptions *options, GError **error)
{
  GstBinaryLayout layout = { 0 };
  GstFileShape shape = { 0 };
  GstNpyHeader header;

  if (!read_header (input, &header, error) ||
      !find_shape (&header, options, &shape, &layout.n_stated, error))
    return NULL;

  const gboolean fortran = header.fortran_order && header.n_dimensions > 1;
  if (fortran && gst_file_input_is_pipe (input) &&
      header.n_items * header.item_size > (guint64) MAX_PIPED_FORTRAN_MIB
              << 20) {
    gst_file_refuse (error,
        "it is in Fortran order and over %d MiB, which takes seeking: link "
        "filesrc straight to recordparse, or save numpy.ascontiguousarray() of "
        "it",
        MAX_PIPED_FORTRAN_MIB);
    return NULL;
  }

  layout.start = header.data_offset;
  GstFileReader *reader = gst_binary_reader_new (
      sizeof (FortranReader), input, &shape, &layout, options, error);
  if (reader && fortran)
    reader->klass = &fortran_class;
  return reader;
}
