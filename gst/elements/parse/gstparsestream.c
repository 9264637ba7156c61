/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstparsestream.h"

#include "core/base/gstrecordbounds.h"
#include "core/base/gstrecordframer.h"
#include "core/base/gstrecordprogress.h"
#include "core/base/gstrecordteardown.h"
#include "core/records/gstrecordblockpool.h"
#include "core/records/gstrecordmeta.h"
#include "core/records/gstrecordreport.h"
#include "formats/gstfileseries.h"
#include "formats/gstreadahead.h"

struct _GstParseStream {
  GstPad *srcpad;
  GstFileSeries *series;
  gboolean is_series;
  guint64 expected_size; /* of a pipe */
  guint64 first, end;    /* the numbers of the records to give */
  guint64 pushed_end;    /* the number after the last one given, or 0 */

  /* Once the first header has been read. */
  GstCaps *caps;
  gsize record_size;
  guint block_records; /* in a full buffer */
  gdouble *times;      /* for that many */
  GstRecordBlockPool *pool;
};

GstParseStream *
gst_parse_stream_new (GstPad *srcpad, const GstParseSettings *settings)
{
  GstParseStream *self = g_new (GstParseStream, 1);

  *self = (GstParseStream){
    .srcpad = srcpad,
    .series = gst_file_series_new (&settings->file),
    .expected_size = GST_FILE_UNKNOWN,
    .first = settings->first_record,
    .end = settings->num_records > 0
        ? settings->first_record + settings->num_records
        : G_MAXUINT64,
  };
  return self;
}

void
gst_parse_stream_add_file (
    GstParseStream *self, GstFileInput *input, const gchar *name)
{
  gst_file_series_add (self->series, input, name);
  self->is_series = name != NULL;
}

void
gst_parse_stream_expect (GstParseStream *self, guint64 size)
{
  self->expected_size = size;
}

void
gst_parse_stream_free (GstParseStream *self)
{
  gst_file_series_free (self->series);
  g_clear_pointer (&self->pool, gst_record_block_pool_free);
  gst_clear_caps (&self->caps);
  g_free (self->times);
  g_free (self);
}

static void
find_memory (GstParseStream *self)
{
  g_autoptr (GstQuery) query = gst_query_new_allocation (self->caps, TRUE);

  g_clear_pointer (&self->pool, gst_record_block_pool_free);
  gst_pad_peer_query (self->srcpad, query);
  self->pool = gst_record_block_pool_new (
      query, (guint64) self->block_records * self->record_size);
}

static void
post_warnings (GstParseStream *self)
{
  for (gchar *text; (text = gst_file_series_pop_warning (self->series));
       g_free (text))
    gst_record_report_warning (GST_OBJECT_PARENT (self->srcpad), "%s", text);
}

/* Returns: TRUE if the records need no conversion, and can be read ahead
 * straight into downstream's memory */
static gboolean
can_read_ahead (const GstFileReader *reader)
{
  return reader->input->ahead &&
      gst_file_reader_locate (reader) != GST_FILE_UNKNOWN;
}

static GstFlowReturn
begin (GstParseStream *self, GError **error)
{
  const GstFileReader *reader = self->series->reader;
  const GstRecordInfo *info = &reader->info;
  const guint64 block_size = can_read_ahead (reader)
      ? GST_PARALLEL_READER_BUFFER_SIZE
      : GST_RECORD_FRAMER_BLOCK_SIZE;
  GstSegment segment;

  self->caps = gst_record_info_to_caps (info, NULL);
  self->record_size = gst_record_info_get_size (info);
  self->block_records = MAX (block_size / self->record_size, 1);

  if (!gst_pad_peer_query_accept_caps (self->srcpad, self->caps) &&
      !gst_record_is_flushing (self->srcpad)) {
    g_autofree gchar *text = gst_caps_to_string (self->caps);

    g_set_error (error, GST_CORE_ERROR, GST_CORE_ERROR_NEGOTIATION,
        "Downstream does not take the file's records, which are %s: leave out "
        "any caps after recordparse",
        text);
    return GST_FLOW_ERROR;
  }

  gst_segment_init (&segment, GST_FORMAT_TIME);
  gst_pad_push_event (self->srcpad, gst_event_new_caps (self->caps));

  /* After the segment, a branch of a tee may already wait in preroll with its
   * header. The allocation query would then wait behind it for ever. */
  gst_pad_check_reconfigure (self->srcpad);
  find_memory (self);
  gst_pad_push_event (self->srcpad, gst_event_new_segment (&segment));
  gst_record_bound_announce (self->srcpad, GST_RECORD_BOUND_FIRST, self->first);
  return GST_FLOW_OK;
}

/* Takes @buffer, whose records are consecutive from @number.
 * @times: (nullable) */
static GstFlowReturn
push_buffer (GstParseStream *self, GstBuffer *buffer, guint64 number,
    const gdouble *times)
{
  const gsize count = gst_buffer_get_size (buffer) / self->record_size;

  GST_BUFFER_OFFSET (buffer) = number;
  GST_BUFFER_OFFSET_END (buffer) = number + count;
  if (self->pushed_end == 0 || number != self->pushed_end)
    GST_BUFFER_FLAG_SET (buffer, GST_BUFFER_FLAG_DISCONT);
  if (times)
    gst_buffer_add_record_times (buffer, times, count);
  self->pushed_end = number + count;
  gst_record_progress_add_input (
      GST_PAD_PARENT (self->srcpad), number, self->pushed_end);
  return gst_pad_push (self->srcpad, buffer);
}

/* Takes @block, and pushes a buffer for each run of records between its gaps.
 * @index, @number: the reader's `next`, and the series' number, before the read
 */
static GstFlowReturn
push_block (
    GstParseStream *self, GstBuffer *block, guint64 index, guint64 number)
{
  g_autoptr (GstBuffer) whole = block;
  const GstFileReader *reader = self->series->reader;
  const guint n_gaps = reader->gaps ? reader->gaps->len : 0;
  const gsize size = self->record_size, total = reader->next - index;
  GstFlowReturn flow = GST_FLOW_OK;

  gst_buffer_set_size (whole, (gssize) (total * size));
  for (gsize i = 0, done = 0; done < total && flow == GST_FLOW_OK; i++) {
    const GstFileGap gap = i < n_gaps
        ? g_array_index (reader->gaps, GstFileGap, i)
        : (GstFileGap){ reader->next };
    const gsize count = gap.index - index - done;

    if (count > 0)
      flow = push_buffer (self,
          count == total
              ? g_steal_pointer (&whole)
              : gst_buffer_copy_region (
                    whole, GST_BUFFER_COPY_MEMORY, done * size, count * size),
          number, reader->has_times ? self->times + done : NULL);
    done += count;
    number += count + gap.n_missing;
  }
  return flow;
}

/* Returns: (transfer full): the next block, or NULL if it is not read ahead */
static GstBuffer *
take_read_ahead (GstParseStream *self)
{
  const GstFileReader *reader = self->series->reader;
  const GstFileInput *input = reader->input;

  if (!can_read_ahead (reader))
    return NULL;

  const guint64 offset = gst_file_reader_locate (reader);
  const guint64 count = MIN (gst_file_reader_get_ready (reader),
      self->end - gst_file_series_get_number (self->series));
  const GstBlockRange range = {
    .offset = input->origin + offset,
    .end = input->origin + offset + count * self->record_size,
    .block_size = self->block_records * self->record_size,
    .pool = self->pool,
  };
  return gst_read_ahead_take (input->ahead, &range);
}

/* Reads up to @count records.
 * @block: (out) (transfer full) (nullable): is also set for those before a
 * fault */
static gboolean
read_records (
    GstParseStream *self, guint count, GstBuffer **block, GError **error)
{
  GstMapInfo map;

  if (gst_pad_check_reconfigure (self->srcpad))
    find_memory (self);
  if (self->series->reader->has_times && !self->times)
    self->times = g_new (gdouble, self->block_records);

  *block = take_read_ahead (self);
  if (*block)
    return gst_file_series_read (self->series, NULL, self->times,
        gst_buffer_get_size (*block) / self->record_size, error);

  *block = gst_record_block_pool_map (
      self->pool, count * self->record_size, &map, error);
  if (!*block)
    return FALSE;

  const gboolean succeeded =
      gst_file_series_read (self->series, map.data, self->times, count, error);
  gst_buffer_unmap (*block, &map);
  return succeeded;
}

static GstFlowReturn
push_records (GstParseStream *self, guint count, GError **error)
{
  const guint64 index = self->series->reader->next;
  const guint64 number = gst_file_series_get_number (self->series);
  GstBuffer *block;
  const gboolean succeeded = read_records (self, count, &block, error);

  post_warnings (self);
  if (!block)
    return GST_FLOW_ERROR;

  const GstFlowReturn flow = push_block (self, block, index, number);
  return succeeded ? flow : GST_FLOW_ERROR;
}

/* Returns: the size that the file under way is known to reach, or
 * GST_FILE_UNKNOWN */
static guint64
get_file_size (const GstParseStream *self)
{
  const GstFileInput *input = self->series->input;

  if (input->complete)
    return input->size;
  return self->expected_size == GST_FILE_UNKNOWN
      ? GST_FILE_UNKNOWN
      : MAX (self->expected_size, input->origin + input->size) - input->origin;
}

/* Whether a pipe is known to bring more of the file's records. */
static gboolean
expects_more (const GstParseStream *self)
{
  const GstFileReader *reader = self->series->reader;
  const guint64 size = get_file_size (self);

  return size != GST_FILE_UNKNOWN && size > reader->input->size &&
      gst_file_reader_count (reader, size) >
      reader->next + gst_file_reader_get_ready (reader);
}

static GstFlowReturn
finish_file (GstParseStream *self, GError **error)
{
  const GstFileEnd end = gst_file_series_finish (self->series, error);

  post_warnings (self);
  return end == GST_FILE_END_MORE   ? GST_FLOW_OK
      : end == GST_FILE_END_STARVED ? GST_PARSE_FLOW_STARVED
      : end == GST_FILE_END_CLEAN   ? GST_PARSE_FLOW_FILE_ENDED
                                    : GST_FLOW_ERROR;
}

static GstFlowReturn
read_next_block (GstParseStream *self, GError **error)
{
  const guint64 number = gst_file_series_get_number (self->series);
  const guint64 ready = gst_file_reader_get_ready (self->series->reader);
  const guint64 wanted = MIN (self->end - number, self->block_records);
  GstFlowReturn flow = GST_FLOW_OK;

  if (number < self->first) {
    if (!gst_file_series_read (
            self->series, NULL, NULL, self->first - number, error))
      return GST_FLOW_ERROR;
    post_warnings (self);
  } else if (ready < wanted && expects_more (self)) {
    return GST_PARSE_FLOW_STARVED;
  } else if (ready > 0) {
    flow = push_records (self, MIN (ready, wanted), error);
  }

  if (flow != GST_FLOW_OK || gst_file_series_get_number (self->series) > number)
    return flow;
  return finish_file (self, error);
}

/* Adds advice to @error: a slice that ends before the fault is read without
 * error. */
static void
suggest_num_records (const GstParseStream *self, GError *error)
{
  if (self->pushed_end == 0 ||
      !g_error_matches (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT))
    return;

  g_autofree gchar *cause = error->message;
  error->message = g_strdup_printf (
      "%s. If the records before that are right, take only those with "
      "num-records=%" G_GUINT64_FORMAT,
      cause, self->pushed_end - self->first);
}

static GstFlowReturn
advance (GstParseStream *self, GError **error)
{
  if (gst_file_series_get_number (self->series) >= self->end)
    return GST_FLOW_EOS;
  if (!gst_file_series_open (self->series, error))
    return *error ? GST_FLOW_ERROR : GST_PARSE_FLOW_STARVED;
  post_warnings (self);
  return self->caps ? read_next_block (self, error) : begin (self, error);
}

GstFlowReturn
gst_parse_stream_advance (GstParseStream *self, GError **error)
{
  const GstFlowReturn flow = advance (self, error);

  if (*error)
    suggest_num_records (self, *error);
  return flow;
}

void
gst_parse_stream_end (GstParseStream *self)
{
  const guint64 number = gst_file_series_get_number (self->series);

  if (self->first > 0 && number <= self->first)
    gst_record_report_warning (GST_OBJECT_PARENT (self->srcpad),
        "first-record=%" G_GUINT64_FORMAT
        " is past the end of the input, which has %" G_GUINT64_FORMAT
        " records",
        self->first, number);
}

void
gst_parse_stream_announce_end (GstParseStream *self)
{
  const guint64 number = gst_file_series_get_number (self->series);

  /* A slice may end among records that the file itself shows to be missing. */
  if (self->caps)
    gst_record_bound_announce (self->srcpad, GST_RECORD_BOUND_END,
        number >= self->end ? self->end : MAX (self->pushed_end, self->first));
}

GstRecordPosition
gst_parse_stream_get_progress (const GstParseStream *self)
{
  const GstFileReader *reader = self->series->reader;
  const guint64 number = gst_file_series_get_number (self->series);
  GstRecordPosition progress = GST_RECORD_POSITION_INIT;

  progress.records =
      (gint64) (CLAMP (number, self->first, self->end) - self->first);
  progress.bytes = (gint64) (progress.records * self->record_size);
  if (!reader || self->is_series || self->series->n_files > 1)
    return progress;

  /* If the count does not depend on the file's size, it comes from a header. */
  const guint64 size = get_file_size (self);
  const guint64 count = gst_file_reader_count (reader, size);

  if (count != GST_FILE_UNKNOWN &&
      (size != GST_FILE_UNKNOWN ||
          count == gst_file_reader_count (reader, G_MAXINT64))) {
    progress.n_records =
        (gint64) (CLAMP (count + reader->n_missing, self->first, self->end) -
            self->first);
    progress.n_bytes = (gint64) (progress.n_records * self->record_size);
  } else {
    progress.bytes = (gint64) reader->position;
    progress.n_bytes = (gint64) size;
  }
  return progress;
}
