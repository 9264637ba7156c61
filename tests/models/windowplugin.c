/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A plugin with `testwindow`, a video sink that needs no display. It acts on
 * the files in its working folder:
 *
 *   close   The user closes the window. As with X11's sinks, another thread
 *           posts an error, and frames then fail.
 *   absent  That error comes from within the frame. With Direct3D's sinks, it
 *           means a closed window, or at the first frame, that none would open.
 *   break   The sink fails for another reason.
 *
 * It writes the file `shown` once it is done with a frame. */

#include <gst/video/video.h>

typedef GstVideoSink TestWindow;
typedef GstVideoSinkClass TestWindowClass;

GType test_window_get_type (void);
G_DEFINE_TYPE (TestWindow, test_window, GST_TYPE_VIDEO_SINK)

static gpointer
report_no_window (gpointer self)
{
  GST_ELEMENT_ERROR (self, RESOURCE, NOT_FOUND, ("No window"), (NULL));
  return NULL;
}

static GstFlowReturn
test_window_show_frame (GstVideoSink *self, GstBuffer *frame)
{
  if (g_file_test ("close", G_FILE_TEST_EXISTS))
    g_thread_join (g_thread_new ("events", report_no_window, self));
  else if (g_file_test ("absent", G_FILE_TEST_EXISTS))
    report_no_window (self);
  else if (g_file_test ("break", G_FILE_TEST_EXISTS))
    GST_ELEMENT_ERROR (self, RESOURCE, WRITE, ("The display failed"), (NULL));
  else
    return GST_FLOW_OK;
  return GST_FLOW_ERROR;
}

static GstFlowReturn
test_window_render (GstBaseSink *self, GstBuffer *frame)
{
  const GstFlowReturn flow =
      GST_BASE_SINK_CLASS (test_window_parent_class)->render (self, frame);

  g_file_set_contents ("shown", "", 0, NULL);
  return flow;
}

static void
test_window_class_init (TestWindowClass *klass)
{
  static GstStaticPadTemplate sink =
      GST_STATIC_PAD_TEMPLATE ("sink", GST_PAD_SINK, GST_PAD_ALWAYS,
          GST_STATIC_CAPS ("video/x-raw,width=320,height=240"));

  gst_element_class_add_static_pad_template (GST_ELEMENT_CLASS (klass), &sink);
  gst_element_class_set_static_metadata (
      GST_ELEMENT_CLASS (klass), "Window", "Sink/Video", "For tests", "None");
  GST_BASE_SINK_CLASS (klass)->render = test_window_render;
  GST_VIDEO_SINK_CLASS (klass)->show_frame = test_window_show_frame;
}

static void
test_window_init (TestWindow *self)
{
  gst_base_sink_set_max_lateness (GST_BASE_SINK (self), -1);
}

static gboolean
plugin_init (GstPlugin *plugin)
{
  return gst_element_register (
      plugin, "testwindow", GST_RANK_NONE, test_window_get_type ());
}

GST_PLUGIN_DEFINE (GST_VERSION_MAJOR, GST_VERSION_MINOR, testwindow,
    "A window for tests", plugin_init, "1", "LGPL", PACKAGE, "None")
