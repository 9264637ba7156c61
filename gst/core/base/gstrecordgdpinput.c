/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The receiving side of gstrecordgdp.h. */

#include "core/records/gstrecordmeta.h"
#include "gstrecordbarrier.h"
#include "gstrecordbranches.h"
#include "gstrecordfailure.h"
#include "gstrecordgdp.h"
#include "gstrecordgdpevents.h"
#include "gstrecordpad.h"
#include "gstrecordteardown.h"
#include "gstrecordupstream.h"

/* The last of the added events that has come. */
typedef enum {
  MARK_NONE,
  MARK_AHEAD,
  MARK_PART_END,
  MARK_END,
} Mark;

typedef struct {
  GstEvent *stream_start; /* (nullable) */
  gboolean in_repeated_header;
  gboolean is_series; /* a header has been repeated */
  gboolean has_data;
  gboolean has_dropped; /* a buffer without its numbers */
  Mark mark;
  GstEvent *ahead; /* (nullable): that describes the next buffer */
} Input;

/* Returns: (transfer full) (nullable): the @count values in @field of @event */
static gpointer
extract_values (GstEvent *event, const gchar *field, guint64 count)
{
  g_autoptr (GstBuffer) bytes = NULL;
  gpointer values = NULL;
  gsize size;

  if (gst_structure_get (gst_event_get_structure (event), field,
          GST_TYPE_BUFFER, &bytes, NULL) &&
      bytes && count > 0 && count <= gst_buffer_get_size (bytes) &&
      count * GST_RECORD_GDP_VALUE_SIZE == gst_buffer_get_size (bytes))
    gst_buffer_extract_dup (bytes, 0, -1, &values, &size);
  return values;
}

/* Takes and returns @records. Values that do not fit them were meant for a
 * buffer that has been dropped. */
static GstBuffer *
attach_meta (Input *self, GstBuffer *records)
{
  g_autoptr (GstEvent) ahead = g_steal_pointer (&self->ahead);
  const guint64 count = gst_record_gdp_count_records (records);
  guint64 first;

  if (!gst_structure_get_uint64 (
          gst_event_get_structure (ahead), "first", &first) ||
      first != GST_BUFFER_OFFSET (records) ||
      gst_buffer_get_record_times (records, count) ||
      gst_buffer_get_record_numbers (records, count))
    return records;

  g_autofree gdouble *times = extract_values (ahead, "times", count);
  g_autofree guint64 *numbers = extract_values (ahead, "numbers", count);

  records = gst_buffer_make_writable (records);
  if (times)
    gst_buffer_add_record_times (records, times, count);
  if (numbers)
    gst_buffer_add_record_numbers (records, numbers, count);
  return records;
}

/* Whether the files are read up to the last that can be found. One file alone,
 * or a range of them that multifilesrc is told to read, need not end the run.
 */
static gboolean
reads_whole_series (const Input *self, GstElement *depayloader)
{
  g_autoptr (GstPad) pad = gst_element_get_static_pad (depayloader, "sink");
  g_autoptr (GstElement) source =
      gst_record_upstream_find (pad, "multifilesrc");
  gint stop_index = 0, num_buffers = 0;

  if (!source)
    return self->is_series;
  g_object_get (
      source, "stop-index", &stop_index, "num-buffers", &num_buffers, NULL);
  return stop_index < 0 && num_buffers < 0;
}

/* A sender that is not one of our elements adds no events. Its stream can only
 * be called incomplete if no data came at all. */
static gboolean
is_cut_short (const Input *self, GstPad *sinkpad)
{
  if (self->mark == MARK_END || (self->mark == MARK_NONE && self->has_data))
    return FALSE;

  g_autoptr (GstElement) depayloader =
      gst_record_upstream_find (sinkpad, "gdpdepay");
  const gboolean end_is_due = self->mark == MARK_AHEAD ||
      (depayloader &&
          (self->mark == MARK_NONE || reads_whole_series (self, depayloader)));

  return end_is_due && !gst_record_upstream_was_stopped (sinkpad);
}

/* The barrier makes the element give up the output that it holds, which then
 * reaches the sinks before the error.
 * Returns: TRUE if EOS is to go on */
static gboolean
fail (const Input *self, GstPad *sinkpad)
{
  g_autoptr (GstPad) peer = gst_pad_get_peer (sinkpad);
  g_autoptr (GError) error = g_error_new (GST_STREAM_ERROR,
      GST_STREAM_ERROR_FAILED,
      "The input ends before its sender did, so records may be missing: that "
      "run failed or was killed, the file or the connection was cut short, or "
      "a series lacks a file. All that arrived has been used");

  if (peer && self->has_data &&
      gst_record_barrier_cross_with (NULL, peer, GST_RECORD_BARRIER_CLOSE,
          gst_record_pad_send_to_peer, peer))
    gst_record_branches_await_others (peer);
  gst_record_failure_post (sinkpad, error);
  return gst_pad_has_current_caps (sinkpad) &&
      !gst_record_await_teardown (sinkpad);
}

/* Each file of a series starts with the stream's first events again. They would
 * end the sums and batches under way.
 * Returns: TRUE if @event goes on */
static gboolean
start_stream (Input *self, GstEvent *event)
{
  self->in_repeated_header =
      (self->mark == MARK_AHEAD || self->mark == MARK_PART_END) &&
      self->stream_start &&
      gst_structure_is_equal (gst_event_get_structure (event),
          gst_event_get_structure (self->stream_start));
  self->is_series = self->in_repeated_header;
  if (self->in_repeated_header)
    return FALSE;

  gst_event_replace (&self->stream_start, event);
  gst_clear_event (&self->ahead);
  self->mark = MARK_NONE;
  return TRUE;
}

static void
take_mark (Input *self, Mark mark, GstEvent *event)
{
  self->in_repeated_header = FALSE;
  if (mark != MARK_PART_END || self->mark != MARK_END)
    self->mark = mark;
  gst_event_replace (&self->ahead, mark == MARK_AHEAD ? event : NULL);
}

/* Returns: TRUE if @event goes on */
static gboolean
follow_event (Input *self, GstPad *sinkpad, GstEvent *event)
{
  const Mark mark = gst_event_has_name (event, GST_RECORD_GDP_AHEAD)
      ? MARK_AHEAD
      : gst_event_has_name (event, GST_RECORD_GDP_PART_END) ? MARK_PART_END
      : gst_event_has_name (event, GST_RECORD_GDP_END)      ? MARK_END
                                                            : MARK_NONE;

  if (mark != MARK_NONE) {
    take_mark (self, mark, event);
    return FALSE;
  }

  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_STREAM_START:
      return start_stream (self, event);
    case GST_EVENT_SEGMENT:
      return !self->in_repeated_header;
    case GST_EVENT_EOS:
      return !is_cut_short (self, sinkpad) || fail (self, sinkpad);
    default:
      return TRUE;
  }
}

/* A pad that has been stopped has lost its events, and starts afresh. */
static void
forget_earlier_run (Input *self, GstPad *sinkpad)
{
  g_autoptr (GstEvent) kept =
      gst_pad_get_sticky_event (sinkpad, GST_EVENT_STREAM_START, 0);

  if (!kept) {
    self->mark = MARK_NONE;
    self->has_data = self->has_dropped = FALSE;
  }
}

/* A late TCP client starts at a buffer whose event it has missed. Selected
 * records are of no use without the numbers in that event. The announcement
 * before the next buffer counts them as missing, with all the earlier ones. */
static gboolean
has_missed_numbers (const Input *self, GstPad *sinkpad, GstBuffer *buffer)
{
  if (self->mark != MARK_NONE || self->has_data || self->has_dropped ||
      gst_buffer_get_size (buffer) == 0)
    return FALSE;

  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (sinkpad);
  g_autoptr (GstElement) depayloader =
      caps && gst_record_caps_are_selected (caps)
      ? gst_record_upstream_find (sinkpad, "gdpdepay")
      : NULL;

  return depayloader &&
      !gst_buffer_get_record_numbers (
          buffer, gst_record_gdp_count_records (buffer));
}

static GstPadProbeReturn
watch_input (GstPad *sinkpad, GstPadProbeInfo *info, gpointer data)
{
  Input *self = data;

  if (info->type & GST_PAD_PROBE_TYPE_BUFFER) {
    if (has_missed_numbers (self, sinkpad, info->data)) {
      self->has_dropped = TRUE;
      return GST_PAD_PROBE_DROP;
    }
    self->has_data |= gst_buffer_get_size (info->data) > 0;
    self->in_repeated_header = FALSE;
    if (self->ahead)
      info->data = attach_meta (self, info->data);
    return GST_PAD_PROBE_OK;
  }

  if (GST_EVENT_TYPE (info->data) == GST_EVENT_STREAM_START)
    forget_earlier_run (self, sinkpad);
  return follow_event (self, sinkpad, info->data) ? GST_PAD_PROBE_OK
                                                  : GST_PAD_PROBE_DROP;
}

static void
free_input (gpointer data)
{
  g_autofree Input *self = data;

  gst_clear_event (&self->stream_start);
  gst_clear_event (&self->ahead);
}

void
gst_record_gdp_watch_input (GstPad *sinkpad)
{
  gst_pad_add_probe (sinkpad,
      GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM,
      watch_input, g_new0 (Input, 1), free_input);
}
