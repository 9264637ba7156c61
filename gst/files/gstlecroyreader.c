/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* LeCroy's .trc, templates LECROY_2_x: a prefix, the descriptor, optional
 * blocks that include the segments' trigger times, and then the samples. */

#include "gstbinaryreader.h"
#include "gstfilenumbers.h"
#include "records/gstrecordsniff.h"

#include <math.h>
#include <string.h>

#define MAX_SEGMENTS (1 << 20)
#define MAX_BLOCK_SIZE (1 << 24)

/* A segment has two doubles: its trigger's time, and its first sample's. */
#define TIME_ENTRY_SIZE 16

/* A waveform that was fetched over the wire ends with a line end. */
#define TRAILER_SIZE 2

/* Offsets in the descriptor. */
enum {
  TEMPLATE_NAME = 16,
  COMM_TYPE = 32,
  COMM_ORDER = 34,
  WAVE_DESCRIPTOR = 36, /* the blocks' sizes follow, in the blocks' order */
  TRIGTIME_ARRAY = 48,
  WAVE_ARRAY_1 = 60,
  WAVE_ARRAY_2 = 64,
  WAVE_ARRAY_COUNT = 116,
  SUBARRAY_COUNT = 144,
  HORIZ_INTERVAL = 176,
  HORUNIT = 244,
  RECORD_TYPE = 316,
  DESCRIPTOR_SIZE = 346,
};

/* The values of RECORD_TYPE that are plain samples against time. */
enum {
  SINGLE_SWEEP = 0,
  INTERLEAVED = 1,
  SEQUENCE = 7,
  CENTERED_RIS = 8,
};

typedef struct {
  const guint8 *data;
  guint64 offset;
  gboolean big_endian;
} Descriptor;

typedef struct {
  GstBinaryReader parent;
  gdouble *times; /* (nullable) */
} LecroyReader;

static guint
get_word (const Descriptor *d, guint field)
{
  return gst_file_load_uint16 (d->data + field, d->big_endian);
}

static guint32
get_long (const Descriptor *d, guint field)
{
  return gst_file_load_uint32 (d->data + field, d->big_endian);
}

/* @block: the field that has its size */
static guint64
locate (const Descriptor *d, guint block)
{
  guint64 offset = d->offset;

  for (guint field = WAVE_DESCRIPTOR; field < block; field += 4)
    offset += get_long (d, field);
  return offset;
}

/* Returns: the roundest rate whose interval is the file's float, or 0 */
static gdouble
get_sample_rate (const Descriptor *d)
{
  const guint8 *field = d->data + HORIZ_INTERVAL;
  const gfloat interval = gst_file_load_float (field, d->big_endian);

  if (!isnormal (interval) || interval < 0 ||
      g_ascii_strncasecmp ((const gchar *) d->data + HORUNIT, "s", 2) != 0)
    return 0;

  for (gchar format[] = "%.1g"; format[2] <= '7'; format[2]++) {
    gchar text[G_ASCII_DTOSTR_BUF_SIZE];
    const gdouble rate = g_ascii_strtod (
        g_ascii_formatd (text, sizeof text, format, 1.0 / interval), NULL);

    if ((gfloat) (1 / rate) == interval)
      return rate;
  }
  return 1.0 / interval;
}

static gboolean
describe (const Descriptor *d, GstFileShape *shape, GstBinaryLayout *layout,
    GError **error)
{
  const guint kind = get_word (d, RECORD_TYPE);
  const guint sample_size = get_word (d, COMM_TYPE) + 1;
  const guint64 n_samples = get_long (d, WAVE_ARRAY_COUNT);
  const guint64 n_segments = MAX (get_long (d, SUBARRAY_COUNT), 1);
  const guint64 times_size = get_long (d, TRIGTIME_ARRAY);

  if (memcmp (d->data + TEMPLATE_NAME, "LECROY_2_", strlen ("LECROY_2_")) != 0)
    return gst_file_refuse (error,
        "its template is not LECROY_2_x: describe it as bare data, with "
        "header-bytes");
  if (get_long (d, WAVE_ARRAY_2) > 0 ||
      (kind != SINGLE_SWEEP && kind != INTERLEAVED && kind != SEQUENCE &&
          kind != CENTERED_RIS))
    return gst_file_refuse (error,
        "it is a histogram, an envelope or another result (record type %u): "
        "save a channel's own trace",
        kind);
  if (n_segments > MAX_SEGMENTS)
    return gst_file_refuse (error,
        "its %" G_GUINT64_FORMAT " segments are beyond the limit of %d",
        n_segments, MAX_SEGMENTS);
  if (sample_size > 2 || get_word (d, COMM_ORDER) > 1 ||
      get_long (d, WAVE_DESCRIPTOR) < DESCRIPTOR_SIZE ||
      get_long (d, WAVE_ARRAY_1) != n_samples * sample_size ||
      n_samples % n_segments != 0 ||
      (times_size > 0 && times_size < n_segments * TIME_ENTRY_SIZE) ||
      locate (d, WAVE_ARRAY_1) >
          MAX_BLOCK_SIZE + MAX_SEGMENTS * TIME_ENTRY_SIZE)
    return gst_file_refuse (
        error, "its descriptor is damaged: the sizes in it do not agree");

  *shape =
      (GstFileShape){ gst_sample_type_find ('S', sample_size, d->big_endian),
        n_samples / n_segments, 1, get_sample_rate (d) };
  *layout = (GstBinaryLayout){ .start = locate (d, WAVE_ARRAY_1),
    .n_stated = n_segments,
    .trailer = TRAILER_SIZE };
  return TRUE;
}

static gdouble *
read_times (
    GstFileInput *input, const Descriptor *d, gsize count, GError **error)
{
  g_autofree guint8 *entries = g_malloc (count * TIME_ENTRY_SIZE);

  if (!gst_file_input_read (input, locate (d, TRIGTIME_ARRAY), entries,
          count * TIME_ENTRY_SIZE, error))
    return NULL;

  gdouble *times = g_new (gdouble, count);
  for (gsize i = 0; i < count; i++) {
    const guint8 *entry = entries + i * TIME_ENTRY_SIZE;

    times[i] = gst_file_load_double (entry, d->big_endian);
  }
  return times;
}

static gboolean
lecroy_read (GstFileReader *reader, guint8 *data, gdouble *times, guint64 count,
    GError **error)
{
  const LecroyReader *self = (LecroyReader *) reader;
  const guint64 first = reader->next;
  const gboolean succeeded =
      gst_binary_reader_read (reader, data, NULL, count, error);

  for (guint64 i = first; times && i < reader->next; i++)
    times[i - first] = self->times ? self->times[i] - self->times[0] : 0;
  return succeeded;
}

static void
lecroy_clear (GstFileReader *reader)
{
  g_free (((LecroyReader *) reader)->times);
  gst_binary_reader_clear (reader);
}

static const GstFileReaderClass lecroy_class = { gst_binary_reader_count,
  gst_binary_reader_get_ready, lecroy_read, gst_binary_reader_finish,
  lecroy_clear };

GstFileReader *
gst_lecroy_reader_open (
    GstFileInput *input, const GstFileOptions *options, GError **error)
{
  g_autoptr (GByteArray) head = gst_file_input_read_head (
      input, GST_RECORD_LECROY_MAX_PREFIX + DESCRIPTOR_SIZE, error);
  g_autofree gdouble *times = NULL;
  GstBinaryLayout layout = { 0 };
  GstFileShape shape = { 0 };

  if (!head)
    return NULL;

  const gssize offset = gst_record_sniff_lecroy (head->data, head->len);
  if (offset < 0 || head->len - offset < DESCRIPTOR_SIZE) {
    gst_file_refuse (error, "its descriptor is cut short");
    return NULL;
  }

  const Descriptor d = { head->data + offset, offset,
    head->data[offset + COMM_ORDER] == 0 };
  if (!describe (&d, &shape, &layout, error) ||
      !gst_file_input_await (input, layout.start))
    return NULL;

  if (get_long (&d, TRIGTIME_ARRAY) > 0 && input->size >= layout.start) {
    times = read_times (input, &d, layout.n_stated, error);
    if (!times)
      return NULL;
  }

  GstFileReader *reader = gst_binary_reader_new (
      sizeof (LecroyReader), input, &shape, &layout, options, error);
  if (reader) {
    reader->klass = &lecroy_class;
    reader->has_times = times || layout.n_stated == 1;
    ((LecroyReader *) reader)->times = g_steal_pointer (&times);
  }
  return reader;
}
