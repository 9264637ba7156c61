/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstrecordwindow.h"

#include "gstrecorddownstream.h"
#include "gstrecordinterrupt.h"

/* On the pad of a video sink: its own chain function. */
static G_DEFINE_QUARK (GstRecordWindowChain, chain)

/* On a sink: the GThread that gives it its first frame, and once it has taken
 * that, the sink itself. */
static G_DEFINE_QUARK (GstRecordWindowOpener, opener)

/* Set on a sink whose window was closed. */
static G_DEFINE_QUARK (GstRecordWindowIsClosed, closed)

static gboolean
is_video_sink (GstObject *object)
{
  GstElementFactory *factory = GST_IS_ELEMENT (object)
      ? gst_element_get_factory (GST_ELEMENT (object))
      : NULL;

  return factory &&
      gst_element_factory_list_is_type (factory,
          GST_ELEMENT_FACTORY_TYPE_SINK | GST_ELEMENT_FACTORY_TYPE_MEDIA_VIDEO);
}

/* Call in the thread in which @sink posts an error. A sink opens its window by
 * the time it has caps, or else within its first frame. Some report a closing
 * from a thread of their own, even before that frame. */
static gboolean
has_opened_window (GstElement *sink)
{
  g_autoptr (GstPad) pad = gst_element_get_static_pad (sink, "sink");

  return pad && gst_pad_has_current_caps (pad) &&
      g_object_get_qdata (G_OBJECT (sink), opener_quark ()) != g_thread_self ();
}

/* GStreamer's sinks for X11, Wayland, OpenGL, GTK, Direct3D and macOS all use
 * this code, with different texts. Several also use it for a window or a device
 * that they cannot open. */
gboolean
gst_record_window_is_closed_message (GstMessage *message)
{
  g_autoptr (GError) error = NULL;

  if (GST_MESSAGE_TYPE (message) != GST_MESSAGE_ERROR ||
      !is_video_sink (GST_MESSAGE_SRC (message)))
    return FALSE;
  gst_message_parse_error (message, &error, NULL);
  return g_error_matches (
             error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NOT_FOUND) &&
      has_opened_window (GST_ELEMENT (GST_MESSAGE_SRC (message)));
}

/* Some sinks learn of the closing while they show a frame, so a probe, which
 * cannot change that call's result, would not do. */
static GstFlowReturn
chain_until_closed (GstPad *pad, GstObject *sink, GstBuffer *frame)
{
  const GstPadChainFunction chain =
      g_object_get_qdata (G_OBJECT (pad), chain_quark ());

  g_object_replace_qdata (
      G_OBJECT (sink), opener_quark (), NULL, g_thread_self (), NULL, NULL);
  const GstFlowReturn flow = chain (pad, sink, frame);
  if (flow == GST_FLOW_OK)
    g_object_set_qdata (G_OBJECT (sink), opener_quark (), sink);

  return flow == GST_FLOW_ERROR &&
          g_object_get_qdata (G_OBJECT (sink), closed_quark ())
      ? GST_FLOW_EOS
      : flow;
}

void
gst_record_window_watch (GstElement *sink)
{
  g_autoptr (GstPad) pad = gst_element_get_static_pad (sink, "sink");

  if (pad && is_video_sink (GST_OBJECT (sink)) && GST_PAD_CHAINFUNC (pad) &&
      g_object_replace_qdata (G_OBJECT (pad), chain_quark (), NULL,
          GST_PAD_CHAINFUNC (pad), NULL, NULL))
    GST_PAD_CHAINFUNC (pad) = chain_until_closed;
}

/* Returns: (transfer full): a copy of @message, with the details by which an
 * application knows it */
static GstMessage *
mark_as_closed (GstMessage *message)
{
  g_autoptr (GError) error = NULL;
  g_autofree gchar *debug = NULL;

  gst_message_parse_error (message, &error, &debug);
  return gst_message_new_error_with_details (GST_MESSAGE_SRC (message), error,
      debug, gst_structure_new_empty ("window-closed"));
}

/* An application's message goes past the bins. One that has seen an error never
 * finishes its preroll, and so would never post EOS. */
void
gst_record_window_handle_closed (GstMessage *message)
{
  GstElement *sink = GST_ELEMENT (GST_MESSAGE_SRC (message));
  g_autoptr (GstElement) pipeline = gst_record_element_get_pipeline (sink);

  g_object_set_qdata (G_OBJECT (sink), closed_quark (), sink);
  if (gst_record_program_is_launcher ())
    gst_record_interrupt_request (pipeline, "A window was closed");
  else
    gst_element_post_message (pipeline, mark_as_closed (message));
}

void
gst_record_window_release (GstElement *element)
{
  g_object_set_qdata (G_OBJECT (element), opener_quark (), NULL);
  g_object_set_qdata (G_OBJECT (element), closed_quark (), NULL);
}
