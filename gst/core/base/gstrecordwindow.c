/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstrecordwindow.h"

#include "core/records/gstrecordreport.h"
#include "gstrecorddownstream.h"
#include "gstrecordinterrupt.h"

/* On the pad of a video sink: its own chain function. */
static G_DEFINE_QUARK (GstRecordWindowChain, chain)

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

/* GStreamer's sinks for X11, Wayland, OpenGL, GTK, Direct3D and macOS all use
 * this code, with different texts. */
gboolean
gst_record_window_is_closed_message (GstMessage *message)
{
  g_autoptr (GError) error = NULL;

  if (GST_MESSAGE_TYPE (message) != GST_MESSAGE_ERROR ||
      !is_video_sink (GST_MESSAGE_SRC (message)))
    return FALSE;
  gst_message_parse_error (message, &error, NULL);
  return g_error_matches (
      error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NOT_FOUND);
}

/* Some sinks learn of the closing while they show a frame, so a probe, which
 * cannot change that call's result, would not do. */
static GstFlowReturn
chain_until_closed (GstPad *pad, GstObject *sink, GstBuffer *frame)
{
  const GstPadChainFunction chain =
      g_object_get_qdata (G_OBJECT (pad), chain_quark ());
  const GstFlowReturn flow = chain (pad, sink, frame);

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

static void
end_run (GstElement *pipeline, gpointer unused)
{
  gst_record_interrupt_post (pipeline);
}

gboolean
gst_record_window_handle_closed (GstElement *sink)
{
  g_autoptr (GstElement) pipeline = gst_record_element_get_pipeline (sink);

  g_object_set_qdata (G_OBJECT (sink), closed_quark (), sink);
  if (!gst_record_program_is_launcher ())
    return TRUE;

  gst_record_report_info (
      pipeline, "A window was closed, which ends the run as Ctrl-C does");
  gst_element_call_async (pipeline, end_run, NULL, NULL);
  return FALSE;
}

void
gst_record_window_release (GstElement *element)
{
  g_object_set_qdata (G_OBJECT (element), closed_quark (), NULL);
}
