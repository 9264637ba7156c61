/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The sending side of gstrecordgdp.h. */

#include "gstrecordgdp.h"

#include "core/records/gstrecordinfo.h"
#include "core/records/gstrecordmeta.h"
#include "core/records/gstrecordsleep.h"
#include "gstrecordbarrier.h"
#include "gstrecorddownstream.h"
#include "gstrecordfailure.h"
#include "gstrecordgdpbounds.h"
#include "gstrecordgdpevents.h"
#include "gstrecordgdpseries.h"
#include "gstrecordpad.h"
#include "gstrecordteardown.h"

/* The wait for a client ends once it has read nothing for this long. */
#define CLIENT_TIMEOUT_S 30
#define MIN_SERVER_POLL (5 * G_TIME_SPAN_MILLISECOND)
#define MAX_SERVER_POLL (100 * G_TIME_SPAN_MILLISECOND)

/* The most that one poll itself sends to each client that is up to date. */
#define POLL_BYTES 256

/* A poll sends two packets, an empty buffer and the barrier, and both may be
 * queued before the server's thread has sent the first. */
#define MAX_IDLE_QUEUE 2

typedef struct {
  gint relinked; /* atomic */

  /* For the thread that pushes. */
  gboolean is_needed;
  gboolean has_failed;
} Output;

/* Returns: FALSE, for the search to reach every payloader */
static gboolean
watch_series (GstElement *element)
{
  if (gst_record_element_is_payloader (element))
    gst_record_gdp_series_watch (element);
  return FALSE;
}

/* GStreamer writes a list as having the type of its first item, and then cannot
 * read a capsfilter's gain=<1,0.5> back. So such lists become doubles. */
static GstPadProbeReturn
rewrite_caps (GstPad *sinkpad, GstPadProbeInfo *info, gpointer unused)
{
  GstRecordInfo records;
  GstCaps *caps;

  if (GST_EVENT_TYPE (info->data) != GST_EVENT_CAPS)
    return GST_PAD_PROBE_OK;

  gst_event_parse_caps (info->data, &caps);
  if (gst_record_info_from_caps (&records, caps, NULL)) {
    g_autoptr (GstCaps) copy = gst_caps_copy (caps);

    gst_record_fields_write (
        &records.fields, gst_caps_get_structure (copy, 0), records.channels);
    gst_event_unref (info->data);
    info->data = gst_event_new_caps (copy);
  }
  return GST_PAD_PROBE_OK;
}

static void
watch_payloader (GstElement *element, GstPad *sinkpad, gpointer unused)
{
  if (!gst_record_element_is_payloader (element))
    return;

  gst_record_gdp_bounds_watch (element);
  if (g_object_replace_data (
          G_OBJECT (sinkpad), "gst-record-gdp-caps", NULL, sinkpad, NULL, NULL))
    gst_pad_add_probe (
        sinkpad, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, rewrite_caps, NULL, NULL);
}

static gboolean
is_server (GstElement *element)
{
  return gst_record_element_has_property (
             element, "bytes-served", G_TYPE_UINT64) &&
      gst_record_element_has_property (element, "buffers-queued", G_TYPE_UINT);
}

static gboolean
is_server_with_backlog (GstElement *element)
{
  guint n_queued = 0;

  if (is_server (element))
    g_object_get (element, "buffers-queued", &n_queued, NULL);
  return n_queued > MAX_IDLE_QUEUE;
}

static gboolean
is_needed (Output *self, GstPad *srcpad)
{
  if (g_atomic_int_compare_and_exchange (&self->relinked, TRUE, FALSE)) {
    g_autoptr (GstElement) payloader =
        gst_record_downstream_find (srcpad, gst_record_element_is_payloader);

    self->is_needed = payloader != NULL;
    gst_record_downstream_find (srcpad, watch_series);
  }
  return self->is_needed;
}

/* Takes @structure. The event is sent straight to the peer, because it is not
 * the element's own output, and the pad accepts nothing once it is pushing EOS.
 */
static void
send_event (GstPad *srcpad, GstStructure *structure)
{
  gst_record_pad_send_to_peer (
      gst_event_new_custom (GST_EVENT_CUSTOM_DOWNSTREAM, structure), srcpad);
}

/* @values: (nullable): @count of 8 bytes each */
static void
set_values (GstStructure *structure, const gchar *field, gconstpointer values,
    gsize count)
{
  if (!values)
    return;

  g_autoptr (GstBuffer) bytes =
      gst_buffer_new_memdup (values, count * GST_RECORD_GDP_VALUE_SIZE);
  gst_structure_set (structure, field, GST_TYPE_BUFFER, bytes, NULL);
}

static void
announce_buffer (GstPad *srcpad, GstBuffer *buffer)
{
  const guint64 count = gst_record_gdp_count_records (buffer);
  const gdouble *times = gst_buffer_get_record_times (buffer, count);
  const guint64 *numbers = gst_buffer_get_record_numbers (buffer, count);
  GstStructure *structure = gst_structure_new_empty (GST_RECORD_GDP_AHEAD);

  if (times || numbers)
    gst_structure_set (
        structure, "first", G_TYPE_UINT64, GST_BUFFER_OFFSET (buffer), NULL);
  set_values (structure, "times", times, count);
  set_values (structure, "numbers", numbers, count);
  send_event (srcpad, structure);
}

/* @pts: multifilesink measures a file's duration from its first buffer's */
static void
send_empty_buffer (GstPad *srcpad, GstClockTime pts)
{
  g_autoptr (GstPad) peer = gst_pad_get_peer (srcpad);

  if (!peer)
    return;

  GstBuffer *buffer = gst_buffer_new ();
  GST_BUFFER_PTS (buffer) = pts;
  gst_pad_chain (peer, buffer);
}

static gboolean
cross_barrier (GstPad *srcpad, GstRecordBarrierKind kind)
{
  return gst_record_barrier_cross_with (
      NULL, srcpad, kind, gst_record_pad_send_to_peer, srcpad);
}

/* tcpserversink ends as soon as it gets EOS, and drops what it has not sent. It
 * counts what its slowest client lacks only when it is given a buffer, and does
 * not count the one that it is sending. So empty buffers are sent until a
 * client that is up to date must have got past the data.
 * Returns: FALSE if a client has stopped reading */
static gboolean
await_clients (GstPad *srcpad)
{
  g_autoptr (GstElement) any_server =
      gst_record_downstream_find (srcpad, is_server);
  gint64 served_at = g_get_monotonic_time ();
  GTimeSpan poll = MIN_SERVER_POLL;
  guint64 served = 0;

  for (guint n_idle = 0; any_server && n_idle <= MAX_IDLE_QUEUE;) {
    gst_record_sleep (poll);
    send_empty_buffer (srcpad, GST_CLOCK_TIME_NONE);
    if (!cross_barrier (srcpad, GST_RECORD_BARRIER_START))
      break;

    g_autoptr (GstElement) server =
        gst_record_downstream_find (srcpad, is_server_with_backlog);
    const guint64 before = served;
    guint n_clients = 0;

    n_idle = server ? 0 : n_idle + 1;
    if (!server)
      continue;
    poll = MIN (2 * poll, MAX_SERVER_POLL);
    g_object_get (
        server, "bytes-served", &served, "num-handles", &n_clients, NULL);
    if (served - before > (guint64) n_clients * POLL_BYTES)
      served_at = g_get_monotonic_time ();
    if (g_get_monotonic_time () - served_at >
        CLIENT_TIMEOUT_S * G_TIME_SPAN_SECOND)
      return FALSE;
  }
  return TRUE;
}

static void
end_stream (GstPad *srcpad)
{
  send_event (srcpad, gst_structure_new_empty (GST_RECORD_GDP_END));
  send_empty_buffer (srcpad, GST_CLOCK_TIME_NONE);
  if (await_clients (srcpad))
    return;

  g_autoptr (GError) error = g_error_new (GST_RESOURCE_ERROR,
      GST_RESOURCE_ERROR_WRITE,
      "A TCP client has read nothing for %d s, and loses the end of the run: "
      "keep it running, or record to a file with gdppay ! filesink",
      CLIENT_TIMEOUT_S);

  cross_barrier (srcpad, GST_RECORD_BARRIER_CLOSE);
  gst_record_failure_post (srcpad, error);
  gst_record_await_teardown (srcpad);
}

static void
follow_event (Output *self, GstPad *srcpad, GstEvent *event)
{
  GstClockTime time;

  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_STREAM_START:
      self->has_failed = FALSE;
      G_GNUC_FALLTHROUGH;
    case GST_EVENT_RECONFIGURE:
      g_atomic_int_set (&self->relinked, TRUE);
      gst_record_downstream_foreach (srcpad, watch_payloader, NULL);
      break;
    case GST_EVENT_GAP:
      gst_event_parse_gap (event, &time, NULL);
      if (is_needed (self, srcpad))
        send_empty_buffer (srcpad, time);
      break;
    case GST_EVENT_EOS:
      if (is_needed (self, srcpad) && !self->has_failed)
        end_stream (srcpad);
      break;
    default:
      if (gst_event_is_record_barrier (event, GST_RECORD_BARRIER_CLOSE)) {
        self->has_failed = TRUE;
        if (is_needed (self, srcpad))
          await_clients (srcpad);
      }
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
gst_record_gdp_watch_output (GstPad *srcpad)
{
  gst_pad_add_probe (srcpad,
      GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_EVENT_BOTH, watch_output,
      g_new0 (Output, 1), g_free);
}
