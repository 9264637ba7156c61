/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstrecordsink.h"

#include "core/records/gstrecordlog.h"
#include "gstrecordbranches.h"
#include "gstrecorddownstream.h"
#include "gstrecordinterrupt.h"
#include "gstrecordwindow.h"

#include <stdio.h>

#define GST_CAT_DEFAULT GST_RECORD_LOG_CATEGORY (RUN)

#define FLUSH_INTERVAL (250 * GST_MSECOND)

/* Set on a filesink whose buffer-size we have changed. */
static G_DEFINE_QUARK (GstRecordSinkIsUnbuffered, unbuffered)

/* On a multifilesink: the periodic GstClockID that flushes it. */
static G_DEFINE_QUARK (GstRecordSinkTimer, timer)

/* On a bus that we have given to a sink: the bus that the sink had before. */
static G_DEFINE_QUARK (GstRecordSinkOriginalBus, original_bus)

static gboolean
has_default (GstElement *element, const gchar *name)
{
  GParamSpec *pspec =
      g_object_class_find_property (G_OBJECT_GET_CLASS (element), name);
  g_auto (GValue) value = G_VALUE_INIT;

  g_object_get_property (G_OBJECT (element), name, &value);
  return g_param_value_defaults (pspec, &value);
}

/* A filesink reads buffer-mode only when it opens its file, which it does
 * before any element upstream changes state. It compares what it holds with
 * buffer-size after each buffer, where 0 would stand for the default. */
static void
stop_buffering (GstElement *filesink)
{
  if (has_default (filesink, "buffer-mode") &&
      has_default (filesink, "buffer-size")) {
    GST_INFO_OBJECT (
        filesink, "Setting buffer-size=1, so that no rows wait here");
    g_object_set (filesink, "buffer-size", 1, NULL);
    g_object_set_qdata (G_OBJECT (filesink), unbuffered_quark (), filesink);
  }
}

static void
restore_buffering (GObject *filesink)
{
  GParamSpec *pspec = g_object_class_find_property (
      G_OBJECT_GET_CLASS (filesink), "buffer-size");

  g_object_set_property (
      filesink, pspec->name, g_param_spec_get_default_value (pspec));
}

static void
flush_stdio (GstElement *sink, gpointer unused)
{
  (void) fflush (NULL);
}

/* The clock's thread serves the whole process, and must not wait for a disk. */
static gboolean
timer_expired (GstClock *clock, GstClockTime time, GstClockID id, gpointer sink)
{
  gst_element_call_async (sink, flush_stdio, NULL, NULL);
  return TRUE;
}

static void
free_timer (gpointer timer)
{
  gst_clock_id_unschedule (timer);
  gst_clock_id_unref (timer);
}

/* A multifilesink writes through stdio, and has no way to flush its file but to
 * flush all those of the process. An application's streams are not ours to
 * flush, and one that it is reading would block the call. */
static void
flush_periodically (GstElement *multifilesink)
{
  if (!gst_record_program_is_launcher ())
    return;

  g_autoptr (GstClock) clock = gst_system_clock_obtain ();
  GstClockID timer = gst_clock_new_periodic_id (
      clock, gst_clock_get_time (clock) + FLUSH_INTERVAL, FLUSH_INTERVAL);

  gst_clock_id_wait_async (
      timer, timer_expired, gst_object_ref (multifilesink), gst_object_unref);
  g_object_set_qdata_full (
      G_OBJECT (multifilesink), timer_quark (), timer, free_timer);
}

void
gst_record_sink_write_promptly (GstElement *sink)
{
  if (gst_record_element_is_made_by (sink, "filesink"))
    stop_buffering (sink);
  else if (gst_record_element_is_made_by (sink, "multifilesink"))
    flush_periodically (sink);
}

/* Returns: (transfer none) (nullable): NULL unless @bus is one of ours */
static GstBus *
get_original_bus (GstBus *bus)
{
  return bus ? g_object_get_qdata (G_OBJECT (bus), original_bus_quark ())
             : NULL;
}

static GstBusSyncReply
forward_message (GstBus *bus, GstMessage *message, gpointer unused)
{
  GstObject *sender = GST_MESSAGE_SRC (message);

  if (gst_record_window_is_closed_message (message)) {
    gst_record_window_handle_closed (message);
    gst_message_unref (message);
    return GST_BUS_DROP;
  }

  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR &&
      GST_IS_ELEMENT (sender))
    gst_record_branches_await_for_sink (GST_ELEMENT (sender));
  gst_bus_post (get_original_bus (bus), message);
  return GST_BUS_DROP;
}

/* The sink gets a bus in front of its own. The pipeline's `sync-message` signal
 * would be too late, because gst-launch-1.0 starts to stop the pipeline from
 * its sync handler, which runs before that. */
void
gst_record_sink_delay_errors (GstElement *sink)
{
  g_autoptr (GstBus) original = gst_element_get_bus (sink);

  if (!original || get_original_bus (original) || GST_IS_BIN (sink) ||
      !GST_OBJECT_FLAG_IS_SET (sink, GST_ELEMENT_FLAG_SINK))
    return;

  g_autoptr (GstBus) bus = gst_object_ref_sink (
      g_object_new (GST_TYPE_BUS, "enable-async", FALSE, NULL));

  g_object_set_qdata_full (G_OBJECT (bus), original_bus_quark (),
      g_steal_pointer (&original), gst_object_unref);
  gst_bus_set_sync_handler (bus, forward_message, NULL, NULL);
  gst_record_window_watch (sink);
  gst_element_set_bus (sink, bus);
}

void
gst_record_sink_release (GstElement *element)
{
  g_autoptr (GstBus) bus = gst_element_get_bus (element);

  if (get_original_bus (bus))
    gst_element_set_bus (element, get_original_bus (bus));
  if (g_object_steal_qdata (G_OBJECT (element), unbuffered_quark ()))
    restore_buffering (G_OBJECT (element));
  g_object_set_qdata (G_OBJECT (element), timer_quark (), NULL);
  gst_record_window_release (element);
}
