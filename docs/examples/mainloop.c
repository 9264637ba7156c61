/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A GLib application round a pipeline. It prints each result, raises a
 * threshold while playing, tells of lost records, and on Ctrl-C ends with
 * nothing dropped.
 *
 *   cc mainloop.c $(pkg-config --cflags --libs gstreamer-clrecords-1.0)
 *   ./a.out ["directgmasrc card=..."] */

#include <gst/clrecords/gstclrecordstable.h>
#include <signal.h>

#define SOURCE "directgmasrc card=sim on-overrun=skip"
#define ANALYSIS \
  "clrecordaccum name=sum records=4 " \
  "! clanalyze measure=min,max output=table " \
  "! appsink name=results emit-signals=true sync=false"

#define ROWS_BEFORE_CHANGE 100
#define THRESHOLD 1000.0

typedef struct {
  GMainLoop *loop;
  GstElement *pipeline;
  gint n_rows; /* atomic */
  gboolean has_changed;
  int status;
} Application;

static volatile sig_atomic_t interrupted;

static void
interrupt (int number)
{
  interrupted = TRUE;
}

/* This is a streaming thread. Leave slow work to another, or records queue up.
 */
static GstFlowReturn
take_rows (GstElement *sink, Application *app)
{
  g_autoptr (GstSample) sample = NULL;
  g_autoptr (GError) error = NULL;

  g_signal_emit_by_name (sink, "pull-sample", &sample);
  if (!sample)
    return GST_FLOW_FLUSHING;

  g_autoptr (GArray) records =
      gst_clrecords_sample_get_integers (sample, "record", &error);
  g_autoptr (GArray) lows =
      records ? gst_clrecords_sample_get_doubles (sample, "min", &error) : NULL;
  g_autoptr (GArray) highs =
      lows ? gst_clrecords_sample_get_doubles (sample, "max", &error) : NULL;

  if (!highs) {
    gst_element_post_message (
        sink, gst_message_new_error (GST_OBJECT (sink), error, NULL));
    return GST_FLOW_ERROR;
  }
  for (guint i = 0; i < records->len; i++)
    g_print ("sum %" G_GINT64_FORMAT ": from %.0f to %.0f\n",
        g_array_index (records, gint64, i), g_array_index (lows, gdouble, i),
        g_array_index (highs, gdouble, i));
  g_atomic_int_add (&app->n_rows, records->len);
  return GST_FLOW_OK;
}

static gboolean
tick (gpointer data)
{
  Application *app = data;

  if (!app->has_changed &&
      g_atomic_int_get (&app->n_rows) >= ROWS_BEFORE_CHANGE) {
    g_autoptr (GstElement) sum =
        gst_bin_get_by_name (GST_BIN (app->pipeline), "sum");

    g_object_set (sum, "threshold", THRESHOLD, NULL);
    app->has_changed = TRUE;
  }

  /* The card stops, and all that it has captured is delivered before the EOS.
   */
  if (interrupted) {
    interrupted = FALSE;
    gst_element_send_event (app->pipeline, gst_event_new_eos ());
  }
  return G_SOURCE_CONTINUE;
}

static void
tell_of_loss (const GstStructure *loss)
{
  guint64 first;
  gint64 count; /* -1 if the card cannot tell */

  gst_structure_get (loss, "first", G_TYPE_UINT64, &first, "count",
      G_TYPE_INT64, &count, NULL);
  g_print ("lost %" G_GINT64_FORMAT " records from %" G_GUINT64_FORMAT "\n",
      count, first);
}

static gboolean
take_message (GstBus *bus, GstMessage *message, gpointer data)
{
  Application *app = data;
  g_autoptr (GError) error = NULL;

  if (gst_message_has_name (message, "records-lost")) {
    tell_of_loss (gst_message_get_structure (message));
  } else if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_WARNING) {
    gst_message_parse_warning (message, &error, NULL);
    g_printerr ("Warning: %s\n", error->message);
  } else if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR) {
    gst_message_parse_error (message, &error, NULL);
    g_printerr ("Error: %s\n", error->message);
    app->status = 1;
    g_main_loop_quit (app->loop);
  } else if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_EOS) {
    g_main_loop_quit (app->loop);
  }
  return G_SOURCE_CONTINUE;
}

int
main (int argc, char **argv)
{
  gst_init (&argc, &argv);

  g_autofree gchar *line =
      g_strconcat (argc > 1 ? argv[1] : SOURCE, " ! " ANALYSIS, NULL);
  g_autoptr (GError) error = NULL;
  g_autoptr (GstElement) pipeline = gst_parse_launch (line, &error);

  if (error) {
    g_printerr ("Error: %s\n", error->message);
    return 1;
  }

  g_autoptr (GMainLoop) loop = g_main_loop_new (NULL, FALSE);
  g_autoptr (GstBus) bus = gst_element_get_bus (pipeline);
  g_autoptr (GstElement) sink =
      gst_bin_get_by_name (GST_BIN (pipeline), "results");
  Application app = { loop, pipeline };

  g_signal_connect (sink, "new-sample", G_CALLBACK (take_rows), &app);
  gst_bus_add_watch (bus, take_message, &app);
  g_timeout_add (50, tick, &app);

  /* If that fails, the reason is on the bus. An OpenCL driver may install a
   * signal handler as it starts, so ours comes afterwards. */
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  signal (SIGINT, interrupt);
  g_main_loop_run (loop);

  gst_element_set_state (pipeline, GST_STATE_NULL);
  gst_bus_remove_watch (bus);
  return app.status;
}
