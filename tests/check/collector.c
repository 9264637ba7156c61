/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Gathers what reaches an appsink. */

#include "collector.h"

#include "rig.h"

#include <gst/app/gstappsink.h>

struct _Collector {
  GAsyncQueue *received;
  GstPad *pad; /* not a reference */
  gulong stall;
};

static GstFlowReturn
receive (GstAppSink *sink, gpointer data)
{
  g_autoptr (GstSample) sample = gst_app_sink_pull_sample (sink);
  Collector *self = data;

  if (sample)
    g_async_queue_push (
        self->received, gst_buffer_ref (gst_sample_get_buffer (sample)));
  return GST_FLOW_OK;
}

static void
free_collector (gpointer data)
{
  Collector *self = data;

  g_async_queue_unref (self->received);
  g_free (self);
}

Collector *
collector_attach (GstElement *pipeline, const gchar *name)
{
  GstElement *sink = rig_child (pipeline, name);
  Collector *self = g_new0 (Collector, 1);

  self->received = g_async_queue_new_full ((GDestroyNotify) gst_buffer_unref);
  self->pad = GST_BASE_SINK_PAD (sink);
  gst_app_sink_set_callbacks (GST_APP_SINK (sink),
      &(GstAppSinkCallbacks){ .new_sample = receive }, self, free_collector);
  return self;
}

void
collector_set_stalled (Collector *self, gboolean stalled)
{
  if (stalled)
    self->stall = gst_pad_add_probe (self->pad,
        GST_PAD_PROBE_TYPE_BLOCK | GST_PAD_PROBE_TYPE_BUFFER, NULL, NULL, NULL);
  else
    gst_pad_remove_probe (self->pad, self->stall);
}

gboolean
collector_is_blocking (Collector *self)
{
  return gst_pad_is_blocking (self->pad);
}

GstBuffer *
collector_pop (Collector *self)
{
  GstBuffer *buffer =
      g_async_queue_timeout_pop (self->received, 200 * G_TIME_SPAN_SECOND);

  expect (buffer, "no buffer came");
  return buffer;
}

guint
collector_count (Collector *self)
{
  return g_async_queue_length (self->received);
}

gchar *
collector_take_text (Collector *self)
{
  GString *text = g_string_new (NULL);

  while (collector_count (self) > 0) {
    g_autofree gchar *part = take_text (collector_pop (self));

    g_string_append (text, part);
  }
  return g_string_free (text, FALSE);
}

gboolean
holds_counter (GstBuffer *buffer)
{
  const guint64 count = buffer->offset_end - buffer->offset;
  gboolean right = TRUE;
  GstMapInfo map;

  fail_unless (gst_buffer_map (buffer, &map, GST_MAP_READ));

  const gsize width = map.size / sizeof (gint16) / count;
  for (gsize i = 0; i < count * width; i++)
    right &= sample_get (S16, map.data, i) ==
        (guint) ((buffer->offset + i / width) % 32768);
  gst_buffer_unmap (buffer, &map);
  return right;
}

guint64
collector_take_counter (Collector *self, guint64 first)
{
  while (collector_count (self) > 0) {
    g_autoptr (GstBuffer) buffer = collector_pop (self);

    expect_equal (buffer->offset, first);
    expect (holds_counter (buffer), "a record from %u on has another's samples",
        (guint) first);
    first = buffer->offset_end;
  }
  return first;
}
