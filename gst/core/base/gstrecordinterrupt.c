/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstrecordinterrupt.h"

#include "core/records/gstrecordlog.h"
#include "core/records/gstrecordreport.h"
#include "core/records/gstrecordsleep.h"
#include "gstrecorddownstream.h"

#define GST_CAT_DEFAULT GST_RECORD_LOG_CATEGORY (RUN)

/* In seconds. A second Ctrl-C is not seen during the wait, so it must end. */
#define MAX_WAIT 60
#define MAX_STALL 10
#define QUIET_WAIT 2

#define POLL_INTERVAL (5 * G_TIME_SPAN_MILLISECOND)

#define MESSAGE_NAME "GstLaunchInterrupt"

/* On a pipeline: what first caused that message, as a static string. */
static G_DEFINE_QUARK (GstRecordInterruptCause, cause)

gboolean
gst_record_program_is_launcher (void)
{
  return g_strcmp0 (g_get_prgname (), "gst-launch-1.0") == 0;
}

gboolean
gst_record_interrupt_is_message (GstMessage *message)
{
  return GST_MESSAGE_TYPE (message) == GST_MESSAGE_APPLICATION &&
      gst_message_has_name (message, MESSAGE_NAME);
}

static void
post_message (GstElement *pipeline, gpointer unused)
{
  gst_element_post_message (pipeline,
      gst_message_new_application (
          GST_OBJECT (pipeline), gst_structure_new_empty (MESSAGE_NAME)));
}

/* Returns: FALSE if there was an earlier cause, which stays */
static gboolean
note_cause (gpointer pipeline, const gchar *cause)
{
  return g_object_replace_qdata (
      pipeline, cause_quark (), NULL, (gpointer) cause, NULL, NULL);
}

const gchar *
gst_record_interrupt_get_cause (GstElement *pipeline)
{
  return g_object_get_qdata (G_OBJECT (pipeline), cause_quark ());
}

void
gst_record_interrupt_request (GstElement *pipeline, const gchar *cause)
{
  if (!note_cause (pipeline, cause))
    return;

  gst_record_report_info (pipeline, "%s ends the run as Ctrl-C does", cause);
  gst_element_call_async (pipeline, post_message, NULL, NULL);
}

/* Detecting whether buffers still flow. */

/* The probe stays until its pad is freed, since the program is about to end.
 * @moved: an atomic flag */
static GstPadProbeReturn
note_movement (GstPad *pad, GstPadProbeInfo *info, gpointer moved)
{
  g_atomic_int_set ((gint *) moved, TRUE);
  return GST_PAD_PROBE_OK;
}

static gboolean
watch_pad (GstElement *element, GstPad *pad, gpointer moved)
{
  gst_pad_add_probe (pad,
      GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_BUFFER_LIST, note_movement,
      g_atomic_rc_box_acquire (moved), g_atomic_rc_box_release);
  return TRUE;
}

static void
watch_element (gpointer element, gpointer moved)
{
  gst_element_foreach_sink_pad (element, watch_pad, moved);
}

/* Sending EOS. A source takes it only once its last push has returned, so each
 * gets a thread. */

/* gst_element_send_event() would hold the state lock meanwhile, and so keep the
 * pipeline from leaving preroll, or from stopping after a stall. */
static void
end_source (GstElement *source, gpointer unused)
{
  if (GST_ELEMENT_GET_CLASS (source)->send_event)
    GST_ELEMENT_GET_CLASS (source)->send_event (source, gst_event_new_eos ());
}

/* An imagefreeze without num-buffers goes on for ever after its input's EOS. */
static void
end_still_picture (GstElement *imagefreeze, gpointer unused)
{
  g_autoptr (GstPad) srcpad = gst_element_get_static_pad (imagefreeze, "src");
  g_autoptr (GstPad) peer = gst_pad_get_peer (srcpad);
  gint num_buffers;

  g_object_get (imagefreeze, "num-buffers", &num_buffers, NULL);
  if (peer && num_buffers < 0)
    gst_pad_send_event (peer, gst_event_new_eos ());
}

static void
end_element (gpointer element, gpointer unused)
{
  if (!GST_IS_BIN (element) &&
      GST_OBJECT_FLAG_IS_SET (element, GST_ELEMENT_FLAG_SOURCE))
    gst_element_call_async (element, end_source, NULL, NULL);
  else if (gst_record_element_is_made_by (element, "imagefreeze"))
    gst_element_call_async (element, end_still_picture, NULL, NULL);
}

void
gst_record_interrupt_end_sources (GstBin *pipeline)
{
  GST_INFO_OBJECT (pipeline, "Sending EOS to every source");
  note_cause (pipeline, "Ctrl-C");
  gst_record_bin_foreach (pipeline, end_element, NULL);
}

/* Waiting. */

/* After Ctrl-C on Unix, this is the thread of gst-launch-1.0's main loop, which
 * still has to print messages, and to start a pipeline that was prerolling. */
static void
wait_briefly (void)
{
  GMainContext *context = g_main_context_default ();

  if (!g_main_context_is_owner (context) ||
      !g_main_context_iteration (context, FALSE))
    gst_record_sleep (POLL_INTERVAL);
}

static gboolean
has_passed (gint64 since, gint seconds)
{
  return g_get_monotonic_time () - since > seconds * G_TIME_SPAN_SECOND;
}

void
gst_record_interrupt_await_end (GstBin *pipeline,
    gboolean (*is_over) (gpointer user_data), gpointer user_data)
{
  const gint64 start = g_get_monotonic_time ();
  gint64 last_movement = start;
  gint *moved = g_atomic_rc_box_new0 (gint);
  gboolean announced = FALSE;

  gst_record_bin_foreach (pipeline, watch_element, moved);
  while (!is_over (user_data) && !has_passed (last_movement, MAX_STALL) &&
      !has_passed (start, MAX_WAIT)) {
    if (!announced && has_passed (start, QUIET_WAIT)) {
      gst_record_report_info (pipeline,
          "Waiting up to %d seconds for the last records to reach the sinks",
          MAX_WAIT);
      announced = TRUE;
    }
    wait_briefly ();
    if (g_atomic_int_compare_and_exchange (moved, TRUE, FALSE))
      last_movement = g_get_monotonic_time ();
  }
  GST_INFO_OBJECT (pipeline, "The run has %s",
      is_over (user_data) ? "ended" : "not ended in time");
  g_atomic_rc_box_release (moved);
}
