/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstrecordgdp.h"

#include "gstrecordbarrier.h"
#include "gstrecorddownstream.h"
#include "gstrecordreport.h"
#include "gstrecordteardown.h"
#include "gstrecordtimemeta.h"

/* Files hold these events, so their form must stay. Only their names tell them,
 * since GDP cuts an event's type to 16 bits.
 *
 * The first goes ahead of each buffer. With trigger times it has `times`, a
 * buffer of little-endian doubles, and `first` (uint64), the buffer's offset.
 */
#define AHEAD_EVENT "GstRecordsAhead"
#define END_EVENT "GstRecordsEnd"

/* A server that has sent nothing for this long is taken to be done. */
#define SERVER_SILENCE (500 * G_TIME_SPAN_MILLISECOND)
#define SERVER_POLL (10 * G_TIME_SPAN_MILLISECOND)

typedef struct {
  gint relinked; /* atomic */

  /* For the thread that pushes. */
  gboolean is_needed;
  gboolean has_failed;
} Output;

typedef struct {
  gboolean is_open; /* an end is due */
  guint64 first;
  GstBuffer *times; /* (nullable): for the next buffer */
} Input;

/* Returns: what the offsets say, or 0 */
static guint64
count_records (GstBuffer *buffer)
{
  return GST_BUFFER_OFFSET_IS_VALID (buffer) &&
          GST_BUFFER_OFFSET_END_IS_VALID (buffer)
      ? GST_BUFFER_OFFSET_END (buffer) - GST_BUFFER_OFFSET (buffer)
      : 0;
}

/* Sending. */

static gboolean
is_payloader (GstElement *element)
{
  return gst_record_element_is_made_by (element, "gdppay");
}

static gboolean
is_server (GstElement *element)
{
  return gst_record_element_has_property (
      element, "bytes-served", G_TYPE_UINT64);
}

static gboolean
is_needed (Output *self, GstPad *srcpad)
{
  if (g_atomic_int_compare_and_exchange (&self->relinked, TRUE, FALSE)) {
    g_autoptr (GstElement) payloader =
        gst_record_downstream_find (srcpad, is_payloader);

    self->is_needed = payloader != NULL;
  }
  return self->is_needed;
}

/* What is added goes straight to the peer: it is none of the element's own
 * output, and the pad takes nothing once it is pushing EOS. */
static gboolean
send_to_peer (GstEvent *event, gpointer srcpad)
{
  g_autoptr (GstEvent) taken = event;
  g_autoptr (GstPad) peer = gst_pad_get_peer (srcpad);

  return peer && gst_pad_send_event (peer, g_steal_pointer (&taken));
}

/* Takes @structure. */
static void
send_event (GstPad *srcpad, GstStructure *structure)
{
  send_to_peer (
      gst_event_new_custom (GST_EVENT_CUSTOM_DOWNSTREAM, structure), srcpad);
}

static void
announce_buffer (GstPad *srcpad, GstBuffer *buffer)
{
  const guint64 count = count_records (buffer);
  const gdouble *times = gst_buffer_get_record_times (buffer, count);
  GstStructure *structure = gst_structure_new_empty (AHEAD_EVENT);

  if (times) {
    g_autoptr (GstBuffer) bytes =
        gst_buffer_new_memdup (times, count * sizeof *times);

    gst_structure_set (structure, "first", G_TYPE_UINT64,
        GST_BUFFER_OFFSET (buffer), "times", GST_TYPE_BUFFER, bytes, NULL);
  }
  send_event (srcpad, structure);
}

/* tcpserversink ends as soon as it gets EOS, and drops what it has not sent. */
static void
await_server (GstPad *srcpad)
{
  g_autoptr (GstElement) server =
      gst_record_downstream_find (srcpad, is_server);
  guint64 served = 0;

  if (!server ||
      !gst_record_barrier_cross_with (
          NULL, srcpad, GST_RECORD_BARRIER_START, send_to_peer, srcpad))
    return;

  for (GTimeSpan silence = 0;
       silence < SERVER_SILENCE && !gst_record_is_flushing (srcpad);) {
    const guint64 before = served;

    g_usleep (SERVER_POLL);
    g_object_get (server, "bytes-served", &served, NULL);
    silence = served == before ? silence + SERVER_POLL : 0;
  }
}

static void
send_empty_buffer (GstPad *srcpad)
{
  g_autoptr (GstPad) peer = gst_pad_get_peer (srcpad);

  if (peer)
    gst_pad_chain (peer, gst_buffer_new ());
}

static void
follow_event (Output *self, GstPad *srcpad, GstEvent *event)
{
  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_STREAM_START:
      self->has_failed = FALSE;
      G_GNUC_FALLTHROUGH;
    case GST_EVENT_RECONFIGURE:
      g_atomic_int_set (&self->relinked, TRUE);
      break;
    case GST_EVENT_GAP:
      if (is_needed (self, srcpad))
        send_empty_buffer (srcpad);
      break;
    case GST_EVENT_EOS:
      if (is_needed (self, srcpad) && !self->has_failed) {
        send_event (srcpad, gst_structure_new_empty (END_EVENT));
        send_empty_buffer (srcpad);
        await_server (srcpad);
      }
      break;
    default:
      if (gst_event_is_record_barrier (event, GST_RECORD_BARRIER_CLOSE))
        self->has_failed = TRUE;
  }
}

static GstPadProbeReturn
watch_output (GstPad *srcpad, GstPadProbeInfo *info, gpointer self)
{
  if (!(info->type & GST_PAD_PROBE_TYPE_BUFFER))
    follow_event (self, srcpad, info->data);
  else if (is_needed (self, srcpad))
    announce_buffer (srcpad, info->data);
  return GST_PAD_PROBE_OK;
}

void
gst_record_gdp_equip_output (GstPad *srcpad)
{
  gst_pad_add_probe (srcpad,
      GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_EVENT_BOTH, watch_output,
      g_new0 (Output, 1), g_free);
}

/* Receiving. */

/* Takes and returns @records. Times that do not fit them were meant for a
 * buffer that has been dropped. */
static GstBuffer *
attach_times (Input *self, GstBuffer *records)
{
  g_autoptr (GstBuffer) bytes = g_steal_pointer (&self->times);
  const gsize size = gst_buffer_get_size (bytes);
  const gsize count = size / sizeof (gdouble);

  if (count == 0 || size % sizeof (gdouble) != 0 ||
      self->first != GST_BUFFER_OFFSET (records) ||
      count != count_records (records) ||
      gst_buffer_get_record_times (records, count))
    return records;

  g_autofree gdouble *times = g_new (gdouble, count);
  gst_buffer_extract (bytes, 0, times, size);
  records = gst_buffer_make_writable (records);
  gst_buffer_add_record_times (records, times, count);
  return records;
}

/* Returns: TRUE if @event is one of those that were added */
static gboolean
take_event (Input *self, GstPad *sinkpad, GstEvent *event)
{
  const GstEventType type = GST_EVENT_TYPE (event);
  const gboolean ahead = gst_event_has_name (event, AHEAD_EVENT);
  const gboolean added = ahead || gst_event_has_name (event, END_EVENT);

  if (type == GST_EVENT_EOS && self->is_open)
    gst_record_report_warning (GST_PAD_PARENT (sinkpad),
        "The input ends before its sender did: that run failed or was stopped "
        "without EOS, or the file or the connection was cut short");

  if (added || type == GST_EVENT_EOS || type == GST_EVENT_STREAM_START) {
    self->is_open = ahead;
    gst_clear_buffer (&self->times);
  }
  if (ahead)
    gst_structure_get (gst_event_get_structure (event), "first", G_TYPE_UINT64,
        &self->first, "times", GST_TYPE_BUFFER, &self->times, NULL);
  return added;
}

static GstPadProbeReturn
watch_input (GstPad *sinkpad, GstPadProbeInfo *info, gpointer data)
{
  Input *self = data;

  if (info->type & GST_PAD_PROBE_TYPE_BUFFER) {
    if (self->times)
      info->data = attach_times (self, info->data);
  } else if (take_event (self, sinkpad, info->data)) {
    return GST_PAD_PROBE_DROP;
  }
  return GST_PAD_PROBE_OK;
}

static void
free_input (gpointer data)
{
  g_autofree Input *self = data;

  gst_clear_buffer (&self->times);
}

void
gst_record_gdp_equip_input (GstPad *sinkpad)
{
  gst_pad_add_probe (sinkpad,
      GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM,
      watch_input, g_new0 (Input, 1), free_input);
}
