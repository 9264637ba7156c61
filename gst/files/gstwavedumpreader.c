/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* CAEN WaveDump's binary files with headers: a channel's events, each six words
 * and then its samples. Neither the samples' size nor the time tag's clock is
 * in the file. */

#include "gstbinaryreader.h"
#include "gstfilenumbers.h"
#include "records/gstrecordsniff.h"

#define HEADER_SIZE GST_RECORD_WAVEDUMP_HEADER_SIZE
#define DEFAULT_TIME_TAG_RATE 125e6

/* The tag's top bit only says that it has wrapped before. */
#define TIME_TAG_MASK 0x7fffffff
#define COUNTER_MASK 0xffffff

/* No board has more than 14 bits. */
#define MAX_CODE 0x3fff

typedef struct {
  guint32 size, board, channel, counter, time_tag;
} Event;

typedef struct {
  GstBinaryReader parent;
  gdouble time_tag_rate;
  Event last;
  guint64 ticks; /* from the first event to the last */
  gboolean has_jumped;
} WavedumpReader;

static Event
parse_event (const guint8 *header)
{
  return (Event){ .size = gst_file_load_uint32 (header, FALSE),
    .board = gst_file_load_uint32 (header + 4, FALSE),
    .channel = gst_file_load_uint32 (header + 12, FALSE),
    .counter = gst_file_load_uint32 (header + 16, FALSE),
    .time_tag = gst_file_load_uint32 (header + 20, FALSE) };
}

static gboolean
visit_event (GstBinaryReader *binary, const guint8 *header, gdouble *time,
    GError **error)
{
  WavedumpReader *self = (WavedumpReader *) binary;
  const guint64 number = binary->parent.next;
  const Event event = parse_event (header);
  const Event last = number > 0 ? self->last : event;

  if (event.size != binary->stride || event.board != last.board ||
      event.channel != last.channel)
    return gst_file_refuse (error,
        "WaveDump event %" G_GUINT64_FORMAT " states %u bytes from channel %u "
        "of board %u, unlike those before it: the file is damaged there, or "
        "its events differ. Stop before it with num-records",
        number, event.size, event.channel, event.board);

  if (number > 0 && !self->has_jumped &&
      ((event.counter - last.counter) & COUNTER_MASK) != 1) {
    self->has_jumped = TRUE;
    gst_file_reader_warn (&binary->parent,
        "WaveDump's event counter jumps, first from %u to %u at record "
        "%" G_GUINT64_FORMAT ": triggers were not recorded. Records are "
        "numbered as they lie in the file",
        last.counter, event.counter, number);
  }

  self->ticks = number > 0
      ? self->ticks + ((event.time_tag - last.time_tag) & TIME_TAG_MASK)
      : 0;
  self->last = event;
  *time = (gdouble) self->ticks / self->time_tag_rate;
  return TRUE;
}

static gboolean
has_codes (const guint8 *samples, gsize size)
{
  for (gsize i = 0; i + 1 < size; i += 2) {
    if (gst_file_load_uint16 (samples + i, FALSE) > MAX_CODE)
      return FALSE;
  }
  return size % 2 == 0;
}

/* @event: the first */
static gboolean
find_shape (const GByteArray *event, GstSampleType given, GstFileShape *shape,
    GError **error)
{
  const GstSampleType type = given ? given : GST_SAMPLE_TYPE_U16LE;
  const guint sample_size = gst_sample_type_get_size (type);
  const gsize size = event->len - HEADER_SIZE;

  if (type != GST_SAMPLE_TYPE_U8 && type != GST_SAMPLE_TYPE_U16LE)
    return gst_file_refuse (error,
        "format=%s contradicts its own U16LE or U8: leave format out, or "
        "describe it as bare data, with record-header-bytes",
        gst_sample_type_get_name (type));
  if (size % sample_size != 0 ||
      (!given && !has_codes (event->data + HEADER_SIZE, size)))
    return gst_file_refuse (error,
        "its samples are not words of up to 14 bits: set format=U8 for an "
        "8-bit board. For an x742, describe it as bare data, with "
        "format=F32LE and record-header-bytes");

  *shape = (GstFileShape){ type, size / sample_size, 1 };
  return TRUE;
}

GstFileReader *
gst_wavedump_reader_open (
    GstFileInput *input, const GstFileOptions *options, GError **error)
{
  static const GstBinaryLayout layout = { .record_header = HEADER_SIZE,
    .n_stated = GST_FILE_UNKNOWN,
    .visit = visit_event };
  g_autoptr (GByteArray) header =
      gst_file_input_read_head (input, HEADER_SIZE, error);
  g_autoptr (GByteArray) event = header
      ? gst_file_input_read_head (
            input, MAX (parse_event (header->data).size, HEADER_SIZE), error)
      : NULL;
  GstFileShape shape = { 0 };

  if (!event || !find_shape (event, options->format, &shape, error))
    return NULL;

  GstFileReader *reader = gst_binary_reader_new (
      sizeof (WavedumpReader), input, &shape, &layout, options, error);
  if (reader) {
    reader->has_times = TRUE;
    ((WavedumpReader *) reader)->time_tag_rate = options->time_tag_rate > 0
        ? options->time_tag_rate
        : DEFAULT_TIME_TAG_RATE;
  }
  return reader;
}
