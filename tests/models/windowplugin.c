/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A plugin with `testwindow`, a video sink that needs no display. It acts on
 * the files in its working folder:
 *
 *   close   The user closes the window. As Direct3D's sinks do, it posts an
 *           error from within the frame, and fails.
 *   break   The sink fails for another reason. */

#include <gst/video/video.h>

typedef GstVideoSink TestWindow;
typedef GstVideoSinkClass TestWindowClass;

GType test_window_get_type (void);
G_DEFINE_TYPE (TestWindow, test_window, GST_TYPE_VIDEO_SINK)

static GstFlowReturn
test_window_show_frame (GstVideoSink *self, GstBuffer *frame)
{
  if (g_file_test ("close", G_FILE_TEST_EXISTS))
    GST_ELEMENT_ERROR (self, RESOURCE, NOT_FOUND, ("No window"), (NULL));
  else if (g_file_test ("break", G_FILE_TEST_EXISTS))
    GST_ELEMENT_ERROR (self, RESOURCE, WRITE, ("The display failed"), (NULL));
  else
    return GST_FLOW_OK;
  return GST_FLOW_ERROR;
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
