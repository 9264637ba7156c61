/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstrecordwindow.h"

#include "gstrecorddownstream.h"
#include "gstrecordinterrupt.h"

#define CLOSED_DETAILS "window-closed"

typedef struct {
  GstPadChainFunction chain; /* the sink's own */

  /* Atomic. */
  GThread *thread; /* the one that gives the sink its frames */
  gint has_taken_frame;
  gint is_closed;
} Window;

/* On a video sink: its Window. */
static G_DEFINE_QUARK (GstRecordWindow, window)

/* Returns: (transfer none) (nullable): NULL unless @object is being watched */
static Window *
get_window (gpointer object)
{
  return g_object_get_qdata (object, window_quark ());
}

static gboolean
is_video_sink (GstElement *element)
{
  GstElementFactory *factory = gst_element_get_factory (element);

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
  Window *window = get_window (sink);
  g_autoptr (GstPad) pad = gst_element_get_static_pad (sink, "sink");

  return pad && gst_pad_has_current_caps (pad) &&
      (g_atomic_int_get (&window->has_taken_frame) ||
          g_atomic_pointer_get (&window->thread) != g_thread_self ());
}

/* GStreamer's sinks for X11, Wayland, OpenGL, GTK, Direct3D and macOS all use
 * this code, with different texts. Several also use it for a window or a device
 * that they cannot open. */
gboolean
gst_record_window_is_closed_message (GstMessage *message)
{
  g_autoptr (GError) error = NULL;

  if (GST_MESSAGE_TYPE (message) != GST_MESSAGE_ERROR ||
      !GST_MESSAGE_SRC (message) || !get_window (GST_MESSAGE_SRC (message)))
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
  Window *window = get_window (sink);

  g_atomic_pointer_set (&window->thread, g_thread_self ());
  const GstFlowReturn flow = window->chain (pad, sink, frame);
  if (flow == GST_FLOW_OK)
    g_atomic_int_set (&window->has_taken_frame, TRUE);

  return flow == GST_FLOW_ERROR && g_atomic_int_get (&window->is_closed)
      ? GST_FLOW_EOS
      : flow;
}

void
gst_record_window_watch (GstElement *sink)
{
  g_autoptr (GstPad) pad = gst_element_get_static_pad (sink, "sink");

  if (!pad || !is_video_sink (sink) || !GST_PAD_CHAINFUNC (pad))
    return;

  Window *window = g_new (Window, 1);

  *window = (Window){ GST_PAD_CHAINFUNC (pad) };
  if (g_object_replace_qdata (
          G_OBJECT (sink), window_quark (), NULL, window, g_free, NULL))
    GST_PAD_CHAINFUNC (pad) = chain_until_closed;
  else
    g_free (window);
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
      debug, gst_structure_new_empty (CLOSED_DETAILS));
}

gboolean
gst_record_window_is_marked_error (GstMessage *error)
{
  const GstStructure *details = NULL;

  gst_message_parse_error_details (error, &details);
  return details && gst_structure_has_name (details, CLOSED_DETAILS);
}

/* An application's message goes past the bins. One that has seen an error never
 * finishes its preroll, and so would never post EOS. */
void
gst_record_window_handle_closed (GstMessage *message)
{
  GstElement *sink = GST_ELEMENT (GST_MESSAGE_SRC (message));
  g_autoptr (GstElement) pipeline = gst_record_element_get_pipeline (sink);

  g_atomic_int_set (&get_window (sink)->is_closed, TRUE);
  if (gst_record_program_is_launcher ())
    gst_record_interrupt_request (pipeline, "Closing a window");
  else
    gst_element_post_message (pipeline, mark_as_closed (message));
}

void
gst_record_window_release (GstElement *element)
{
  Window *window = get_window (element);

  if (!window)
    return;
  g_atomic_pointer_set (&window->thread, NULL);
  g_atomic_int_set (&window->has_taken_frame, FALSE);
  g_atomic_int_set (&window->is_closed, FALSE);
}
