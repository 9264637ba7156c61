/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstparsestream.h"

#include "gstpadcourier.h"
#include "records/gstrecordframer.h"
#include "records/gstrecordreport.h"
#include "records/gstrecordteardown.h"
#include "records/gstrecordtimemeta.h"

struct _GstParseStream {
  GstPad *srcpad;
  GstFileInput *input;
  guint64 file_size;
  GstFileOptions options;
  guint64 first, end; /* of the records to give */

  /* Once the header has been read. */
  GstFileReader *reader;
  GstCaps *caps;
  gsize record_size;
  guint block_records; /* in a full buffer */
  gdouble *times;      /* (nullable): for that many */

  GstPadCourier *courier; /* (nullable): for a file, which can be read ahead */
  guint under_way;        /* records that it has, and may not have pushed yet */

  gboolean has_memory;
  GstBufferPool *pool; /* (nullable): for full buffers */
  GstAllocator *allocator;
  GstAllocationParams params;
};

GstParseStream *
gst_parse_stream_new (GstPad *srcpad, GstFileInput *input, guint64 file_size,
    const GstParseSettings *settings)
{
  GstParseStream *self = g_new (GstParseStream, 1);

  *self = (GstParseStream){ srcpad, input, file_size, settings->file,
    settings->first_record,
    settings->num_records > 0 ? settings->first_record + settings->num_records
                              : G_MAXUINT64 };
  if (!gst_file_input_is_pipe (input))
    self->courier = gst_pad_courier_new (srcpad);
  return self;
}

static void
release_memory (GstParseStream *self)
{
  if (self->pool)
    gst_buffer_pool_set_active (self->pool, FALSE);
  gst_clear_object (&self->pool);
  gst_clear_object (&self->allocator);
}

void
gst_parse_stream_free (GstParseStream *self)
{
  g_clear_pointer (&self->courier, gst_pad_courier_free);
  release_memory (self);
  g_clear_pointer (&self->reader, gst_file_reader_free);
  gst_clear_caps (&self->caps);
  g_free (self->times);
  g_free (self);
}

/* The pool has no bound: sinks keep buffers, and would hang it. */
static gboolean
start_pool (GstParseStream *self, guint size)
{
  GstStructure *config = gst_buffer_pool_get_config (self->pool);

  gst_buffer_pool_config_set_params (config, self->caps, size, 0, 0);
  gst_buffer_pool_config_set_allocator (config, self->allocator, &self->params);
  return gst_buffer_pool_set_config (self->pool, config) &&
      gst_buffer_pool_set_active (self->pool, TRUE);
}

static void
find_memory (GstParseStream *self)
{
  const guint64 size = (guint64) self->block_records * self->record_size;
  g_autoptr (GstQuery) query = gst_query_new_allocation (self->caps, TRUE);

  release_memory (self);
  gst_allocation_params_init (&self->params);
  gst_pad_peer_query (self->srcpad, query);
  if (gst_query_get_n_allocation_params (query) > 0)
    gst_query_parse_nth_allocation_param (
        query, 0, &self->allocator, &self->params);
  if (gst_query_get_n_allocation_pools (query) > 0)
    gst_query_parse_nth_allocation_pool (
        query, 0, &self->pool, NULL, NULL, NULL);

  if (!self->pool)
    self->pool = gst_buffer_pool_new ();
  if (size > G_MAXUINT || !start_pool (self, size))
    gst_clear_object (&self->pool);
  self->has_memory = TRUE;
}

/* A few records get memory of their own size, as a queue may keep many such. */
static GstBuffer *
allocate (GstParseStream *self, guint count)
{
  GstBuffer *buffer = NULL;

  if (gst_pad_check_reconfigure (self->srcpad) || !self->has_memory)
    find_memory (self);
  if (!self->pool || count <= self->block_records / 2)
    return gst_buffer_new_allocate (
        self->allocator, count * self->record_size, &self->params);
  gst_buffer_pool_acquire_buffer (self->pool, &buffer, NULL);
  return buffer;
}

static void
post_warnings (GstParseStream *self)
{
  for (gchar *text; (text = gst_file_reader_pop_warning (self->reader));
       g_free (text))
    gst_record_report_warning (GST_OBJECT_PARENT (self->srcpad), "%s", text);
}

static GstFlowReturn
begin (GstParseStream *self, GError **error)
{
  GstSegment segment;

  self->reader = gst_file_reader_open (self->input, &self->options, error);
  if (!self->reader)
    return *error ? GST_FLOW_ERROR : GST_PARSE_FLOW_STARVED;

  self->caps = gst_record_info_to_caps (&self->reader->info, NULL);
  self->record_size = gst_record_info_get_size (&self->reader->info);
  self->block_records =
      MAX (GST_RECORD_FRAMER_BLOCK_SIZE / self->record_size, 1);
  if (self->reader->has_times)
    self->times = g_new (gdouble, self->block_records);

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
  gst_pad_push_event (self->srcpad, gst_event_new_segment (&segment));
  return GST_FLOW_OK;
}

static GstFlowReturn
push_records (GstParseStream *self, guint count, GError **error)
{
  GstFileReader *reader = self->reader;
  const guint64 first = reader->next;
  g_autoptr (GstBuffer) buffer = allocate (self, count);
  GstMapInfo map;

  if (!buffer || !gst_buffer_map (buffer, &map, GST_MAP_WRITE)) {
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NO_SPACE_LEFT,
        "There is no memory for %" G_GSIZE_FORMAT " bytes of records",
        count * self->record_size);
    return GST_FLOW_ERROR;
  }

  const gboolean succeeded =
      gst_file_reader_read (reader, map.data, self->times, count, error);
  gst_buffer_unmap (buffer, &map);
  post_warnings (self);
  if (reader->next == first)
    return succeeded ? GST_PARSE_FLOW_STARVED : GST_FLOW_ERROR;

  gst_buffer_set_size (
      buffer, (gssize) ((reader->next - first) * self->record_size));
  GST_BUFFER_OFFSET (buffer) = first;
  GST_BUFFER_OFFSET_END (buffer) = reader->next;
  if (first == self->first)
    GST_BUFFER_FLAG_SET (buffer, GST_BUFFER_FLAG_DISCONT);
  if (self->times)
    gst_buffer_add_record_times (buffer, self->times, reader->next - first);

  self->under_way = self->courier ? reader->next - first : 0;

  const GstFlowReturn flow = self->courier
      ? gst_pad_courier_push (self->courier, g_steal_pointer (&buffer))
      : gst_pad_push (self->srcpad, g_steal_pointer (&buffer));
  return succeeded ? flow : GST_FLOW_ERROR;
}

static GstFlowReturn
read_on (GstParseStream *self, GError **error)
{
  GstFileReader *reader = self->reader;

  if (reader->next < self->first) {
    if (!gst_file_reader_read (
            reader, NULL, NULL, self->first - reader->next, error))
      return GST_FLOW_ERROR;
    return reader->next < self->first ? GST_PARSE_FLOW_STARVED : GST_FLOW_OK;
  }

  const guint64 ready = gst_file_reader_get_ready (reader);
  const guint64 wanted = MIN (self->end - reader->next, self->block_records);
  const gboolean gather = self->file_size != GST_FILE_UNKNOWN &&
      self->input->size < self->file_size && !self->input->complete;

  if (ready == 0 || (gather && ready < wanted))
    return GST_PARSE_FLOW_STARVED;
  return push_records (self, MIN (ready, wanted), error);
}

static void
finish (GstParseStream *self)
{
  gst_file_reader_finish (self->reader);
  post_warnings (self);
  if (self->first > 0 && self->reader->next <= self->first)
    gst_record_report_warning (GST_OBJECT_PARENT (self->srcpad),
        "first-record=%" G_GUINT64_FORMAT
        " is past the end of the input, which has %" G_GUINT64_FORMAT
        " records",
        self->first, self->reader->next);
}

static GstFlowReturn
advance (GstParseStream *self, GError **error)
{
  if (!self->reader)
    return begin (self, error);

  if (self->reader->next == self->end) {
    if (self->input->complete && gst_file_reader_get_ready (self->reader) == 0)
      finish (self);
    return GST_FLOW_EOS;
  }

  const GstFlowReturn flow = read_on (self, error);
  if (flow != GST_PARSE_FLOW_STARVED || !self->input->complete)
    return flow;
  finish (self);
  return GST_FLOW_EOS;
}

GstFlowReturn
gst_parse_stream_advance (GstParseStream *self, GError **error)
{
  const GstFlowReturn flow = advance (self, error);

  if (flow == GST_FLOW_OK || !self->courier)
    return flow;

  const GstFlowReturn last = gst_pad_courier_wait (self->courier);
  self->under_way = 0;
  return last == GST_FLOW_OK || *error ? flow : last;
}

GstParseProgress
gst_parse_stream_get_progress (const GstParseStream *self)
{
  const GstFileReader *reader = self->reader;
  GstParseProgress progress = GST_PARSE_PROGRESS_INIT;

  if (!reader)
    return progress;

  /* A header's count is what a file of any size would have. */
  const guint64 count = gst_file_reader_count (reader, self->file_size);
  const gboolean counted = count != GST_FILE_UNKNOWN &&
      (self->file_size != GST_FILE_UNKNOWN ||
          count == gst_file_reader_count (reader, G_MAXINT64));

  progress.records = (gint64) (MAX (reader->next, self->first) - self->first -
      self->under_way);
  if (counted) {
    progress.n_records =
        (gint64) (CLAMP (count, self->first, self->end) - self->first);
    progress.bytes = (gint64) (progress.records * self->record_size);
    progress.n_bytes = (gint64) (progress.n_records * self->record_size);
  } else {
    progress.bytes = (gint64) reader->position;
    progress.n_bytes = (gint64) self->file_size;
  }
  return progress;
}
