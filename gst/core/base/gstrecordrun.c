/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstrecordrun.h"

#include "core/records/gstrecordreport.h"
#include "gstrecorddownstream.h"
#include "gstrecordinterrupt.h"
#include "gstrecordprogress.h"
#include "gstrecordsink.h"
#include "gstrecordwindow.h"

/* Reference counted: a message may still be handled when the run ends. */
typedef struct {
  GWeakRef pipeline;
  GstBus *bus;
  gulong handler;
  guint n_members; /* under the lock `runs` */

  /* Atomic. */
  gint interrupted; /* the sources have been sent EOS */
  gint has_ended;   /* the pipeline has posted EOS */
  gint has_failed;  /* an element has posted an error */
} Run;

/* An element's part in a run. */
typedef struct {
  Run *run;
  gulong probe; /* on its source pad */
} Member;

/* Guards the data under these two quarks. */
G_LOCK_DEFINE_STATIC (runs);

/* On a pipeline: its Run. */
static G_DEFINE_QUARK (GstRecordRun, run)

/* On an element: its Member. */
static G_DEFINE_QUARK (GstRecordRunMember, member)

/* Messages. */

static gboolean
is_over (gpointer data)
{
  Run *self = data;

  return g_atomic_int_get (&self->has_ended) ||
      g_atomic_int_get (&self->has_failed);
}

static void
handle_interrupt (Run *self)
{
  g_autoptr (GstElement) pipeline = g_weak_ref_get (&self->pipeline);

  if (!pipeline || is_over (self))
    return;
  if (g_atomic_int_compare_and_exchange (&self->interrupted, FALSE, TRUE))
    gst_record_interrupt_end_sources (GST_BIN (pipeline));
  gst_record_interrupt_await_end (GST_BIN (pipeline), is_over, self);
}

static void
handle_message (GstBus *bus, GstMessage *message, gpointer data)
{
  Run *self = data;

  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_EOS)
    g_atomic_int_set (&self->has_ended, TRUE);
  else if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR &&
      !gst_record_window_is_marked_error (message))
    g_atomic_int_set (&self->has_failed, TRUE);
  else if (gst_record_interrupt_is_message (message))
    handle_interrupt (self);
}

/* The start and the end of a run. */

static void
clear_run (gpointer data)
{
  g_weak_ref_clear (&((Run *) data)->pipeline);
}

static void
release_run (gpointer self, GClosure *unused)
{
  g_atomic_rc_box_release_full (self, clear_run);
}

/* Takes @bus. */
static Run *
begin_run (GstElement *pipeline, GstBus *bus)
{
  Run *self = g_atomic_rc_box_new0 (Run);

  g_weak_ref_init (&self->pipeline, pipeline);
  self->bus = bus;
  self->handler =
      g_signal_connect_data (bus, "sync-message", G_CALLBACK (handle_message),
          g_atomic_rc_box_acquire (self), release_run, 0);
  gst_bus_enable_sync_message_emission (bus);
  return self;
}

/* A pipeline empties its bus on reaching NULL, before the application can have
 * read what was posted on the way there. */
static gboolean
will_discard_messages (GstElement *pipeline)
{
  GST_OBJECT_LOCK (pipeline);
  const GstState target = GST_STATE_TARGET (pipeline);
  GST_OBJECT_UNLOCK (pipeline);

  return target == GST_STATE_NULL &&
      gst_record_element_has_set (pipeline, "auto-flush-bus");
}

/* After an error, the user already knows that the records end early. */
static void
report_dropped (Run *self, GstElement *pipeline, GstElement *reporter)
{
  g_autofree gchar *dropped = g_atomic_int_get (&self->has_failed)
      ? NULL
      : gst_record_progress_describe (GST_BIN (pipeline));

  if (!dropped)
    return;

  if (g_atomic_int_get (&self->interrupted)) {
    GST_ELEMENT_ERROR (reporter, STREAM, FAILED,
        ("%s stopped the run before it had finished, which dropped %s. To "
         "wait for as long as that takes, run gst-launch-1.0 -e",
            gst_record_interrupt_get_cause (pipeline), dropped),
        (NULL));
    return;
  }

  g_autofree gchar *text = g_strdup_printf (
      "The pipeline was stopped without EOS, which dropped %s. To keep all "
      "that the source can deliver, send EOS and wait for it on the bus before "
      "stopping",
      dropped);

  gst_record_report_warning (reporter, "%s", text);
  if (will_discard_messages (pipeline))
    g_message ("%s", text);
}

static void
release_sink (gpointer element, gpointer unused)
{
  gst_record_progress_unwatch_sink (element);
  gst_record_sink_release (element);
}

/* @pipeline: (nullable): NULL if it is being destroyed */
static void
end_run (Run *self, GstElement *pipeline, GstElement *last_member)
{
  gst_bus_disable_sync_message_emission (self->bus);
  g_signal_handler_disconnect (self->bus, self->handler);
  gst_clear_object (&self->bus);

  if (pipeline) {
    if (gst_object_has_as_ancestor (
            GST_OBJECT (last_member), GST_OBJECT (pipeline)))
      report_dropped (self, pipeline, last_member);
    gst_record_bin_foreach (GST_BIN (pipeline), release_sink, NULL);
  }
  release_run (self, NULL);
}

/* Sinks. */

static void
delay_errors (gpointer element, gpointer unused)
{
  gst_record_sink_delay_errors (element);
}

static void
prepare_sink (GstElement *element, GstPad *sinkpad, gpointer output)
{
  gst_record_progress_watch_sink (element, sinkpad);
  if (GPOINTER_TO_INT (output) == GST_RECORD_OUTPUT_STREAM)
    gst_record_sink_write_promptly (element);
}

static void
prepare_sinks (GstPad *srcpad, GstRecordOutput output)
{
  if (output != GST_RECORD_OUTPUT_PICTURES)
    gst_record_downstream_foreach (
        srcpad, prepare_sink, GINT_TO_POINTER (output));
}

/* Every new link downstream sends this event. */
static GstPadProbeReturn
watch_for_links (GstPad *srcpad, GstPadProbeInfo *info, gpointer output)
{
  if (GST_EVENT_TYPE (GST_PAD_PROBE_INFO_EVENT (info)) == GST_EVENT_RECONFIGURE)
    prepare_sinks (srcpad, GPOINTER_TO_INT (output));
  return GST_PAD_PROBE_OK;
}

/* Members. */

static void
join_run (GstElement *element, GstPad *srcpad, GstRecordOutput output)
{
  g_autoptr (GstElement) pipeline = gst_record_element_get_pipeline (element);
  g_autoptr (GstBus) bus = gst_element_get_bus (pipeline);

  gst_record_progress_reset (element);
  if (!GST_IS_BIN (pipeline) || !bus)
    return;

  Member *member = g_new0 (Member, 1);
  member->probe = gst_pad_add_probe (srcpad, GST_PAD_PROBE_TYPE_EVENT_UPSTREAM,
      watch_for_links, GINT_TO_POINTER (output), NULL);

  G_LOCK (runs);
  member->run = g_object_get_qdata (G_OBJECT (pipeline), run_quark ());
  if (!member->run) {
    member->run = begin_run (pipeline, g_steal_pointer (&bus));
    g_object_set_qdata (G_OBJECT (pipeline), run_quark (), member->run);
  }
  member->run->n_members++;
  g_object_set_qdata (G_OBJECT (element), member_quark (), member);
  G_UNLOCK (runs);

  gst_record_bin_foreach (GST_BIN (pipeline), delay_errors, NULL);
  prepare_sinks (srcpad, output);
}

static void
leave_run (GstElement *element, GstPad *srcpad)
{
  G_LOCK (runs);
  g_autofree Member *member =
      g_object_steal_qdata (G_OBJECT (element), member_quark ());
  const gboolean is_last = member && --member->run->n_members == 0;
  g_autoptr (GstElement) pipeline =
      is_last ? g_weak_ref_get (&member->run->pipeline) : NULL;
  if (pipeline)
    g_object_set_qdata (G_OBJECT (pipeline), run_quark (), NULL);
  G_UNLOCK (runs);

  if (member)
    gst_pad_remove_probe (srcpad, member->probe);
  if (is_last)
    end_run (member->run, pipeline, element);
}

GstStateChangeReturn
gst_record_run_change_state (GstElement *element, GstStateChange transition,
    gpointer parent_class, GstRecordOutput output)
{
  g_autoptr (GstPad) srcpad = gst_element_get_static_pad (element, "src");
  const gboolean starting = transition == GST_STATE_CHANGE_READY_TO_PAUSED;

  if (starting)
    join_run (element, srcpad, output);
  else if (transition == GST_STATE_CHANGE_PAUSED_TO_PLAYING &&
      GST_OBJECT_PARENT (element))
    prepare_sinks (srcpad, output);

  const GstStateChangeReturn result =
      GST_ELEMENT_CLASS (parent_class)->change_state (element, transition);

  if (transition == GST_STATE_CHANGE_PAUSED_TO_READY ||
      (starting && result == GST_STATE_CHANGE_FAILURE))
    leave_run (element, srcpad);
  return result;
}

gboolean
gst_record_run_is_interrupted (GstElement *element)
{
  G_LOCK (runs);
  const Member *member =
      g_object_get_qdata (G_OBJECT (element), member_quark ());
  const gboolean interrupted =
      member && g_atomic_int_get (&member->run->interrupted);
  G_UNLOCK (runs);

  return interrupted;
}

gboolean
gst_record_run_has_failed (GstElement *element)
{
  G_LOCK (runs);
  const Member *member =
      g_object_get_qdata (G_OBJECT (element), member_quark ());
  const gboolean failed = member && g_atomic_int_get (&member->run->has_failed);
  G_UNLOCK (runs);

  return failed;
}
