/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstrecordbranches.h"

#include "core/records/gstrecordsleep.h"
#include "gstrecordbarrier.h"
#include "gstrecorddownstream.h"
#include "gstrecordpad.h"
#include "gstrecordteardown.h"

#define MAX_WAIT (30 * G_TIME_SPAN_SECOND)
#define MAX_START_WAIT (500 * G_TIME_SPAN_MILLISECOND)

/* Reference counted, because the waiting thread shares it with the thread that
 * sends the barrier. */
typedef struct {
  GstPad *start;       /* a source pad of a tee */
  gint barrier_passed; /* atomic */
} Branch;

typedef struct {
  GstPad *own; /* the tee's source pad that leads to the failed element */
  GPtrArray *branches;
} Search;

/* Set on a source pad while its element waits here. */
static G_DEFINE_QUARK (GstRecordBranchIsWaiting, waiting)

/* Set on the barriers of this file. Unlike a field, it does not get into a GDP
 * file, whose replay has no such error. */
static G_DEFINE_QUARK (GstRecordOtherBranchHasFailed, failure)

gboolean
gst_event_is_record_branch_failure (GstEvent *event)
{
  return gst_mini_object_get_qdata (
             GST_MINI_OBJECT (event), failure_quark ()) != NULL;
}

static void
clear_branch (gpointer data)
{
  gst_object_unref (((Branch *) data)->start);
}

static void
release_branch (gpointer branch)
{
  g_atomic_rc_box_release_full (branch, clear_branch);
}

static gboolean
send_marked_event (GstEvent *event, gpointer srcpad)
{
  gst_mini_object_set_qdata (
      GST_MINI_OBJECT (event), failure_quark (), event, NULL);
  return gst_record_pad_send_to_peer (event, srcpad);
}

/* The tee's own thread may be blocked in the failed branch, so the barrier goes
 * straight to the pad's peer. */
static void
send_barrier_down_branch (GstElement *tee, gpointer data)
{
  Branch *branch = data;

  gst_record_barrier_cross_with (NULL, branch->start, GST_RECORD_BARRIER_START,
      send_marked_event, branch->start);
  g_atomic_int_set (&branch->barrier_passed, TRUE);
}

/* Returns FALSE, so that gst_pad_forward() continues. */
static gboolean
start_branch_barrier (GstPad *srcpad, gpointer data)
{
  const Search *search = data;
  g_autoptr (GstElement) tee = gst_pad_get_parent_element (srcpad);

  if (tee && srcpad != search->own) {
    Branch *branch = g_atomic_rc_box_new0 (Branch);

    branch->start = gst_object_ref (srcpad);
    g_ptr_array_add (search->branches, branch);
    gst_element_call_async (tee, send_barrier_down_branch,
        g_atomic_rc_box_acquire (branch), release_branch);
  }
  return FALSE;
}

/* Returns: (transfer full): a Branch for each other branch, down which a
 * barrier is being sent */
static GPtrArray *
send_barriers_to_others (GstPad *srcpad)
{
  GPtrArray *branches = g_ptr_array_new_with_free_func (release_branch);

  for (GstPad *next = gst_object_ref (srcpad); next;) {
    g_autoptr (GstPad) own = next;
    g_autoptr (GstPad) sinkpad = gst_record_pad_get_input (own);

    if (sinkpad)
      gst_pad_forward (
          sinkpad, start_branch_barrier, &(Search){ own, branches });
    next = sinkpad ? gst_pad_get_peer (sinkpad) : NULL;
  }
  return branches;
}

/* An element that is itself waiting in this file passes no barrier on. */
static gboolean
leads_to_waiting_element (GstPad *srcpad, gpointer unused)
{
  g_autoptr (GstPad) peer = gst_pad_get_peer (srcpad);

  return g_object_get_qdata (G_OBJECT (srcpad), waiting_quark ()) ||
      (peer && gst_pad_forward (peer, leads_to_waiting_element, NULL));
}

static gboolean
leads_to_sink_without_eos (GstPad *srcpad, gpointer unused)
{
  g_autoptr (GstPad) peer = gst_pad_get_peer (srcpad);
  g_autoptr (GstElement) element =
      peer ? gst_pad_get_parent_element (peer) : NULL;

  if (element && !GST_IS_BIN (element) &&
      GST_OBJECT_FLAG_IS_SET (element, GST_ELEMENT_FLAG_SINK))
    return !GST_PAD_IS_EOS (peer);
  return peer && gst_pad_forward (peer, leads_to_sink_without_eos, NULL);
}

/* A branch that has been given EOS refuses the barrier, and is done once that
 * EOS has reached its sinks. */
static gboolean
is_done (Branch *branch)
{
  return leads_to_waiting_element (branch->start, NULL) ||
      (g_atomic_int_get (&branch->barrier_passed) &&
          !(GST_PAD_IS_EOS (branch->start) &&
              leads_to_sink_without_eos (branch->start, NULL)));
}

/* @is_starting: (out) (optional): it is on its way there from PAUSED
 * Returns: TRUE if @pipeline is in PLAYING, and is to stay there */
static gboolean
is_playing (GstElement *pipeline, gboolean *is_starting)
{
  GST_OBJECT_LOCK (pipeline);
  const gboolean is_target = GST_STATE_TARGET (pipeline) == GST_STATE_PLAYING;
  const gboolean is_current = GST_STATE (pipeline) == GST_STATE_PLAYING;

  if (is_starting)
    *is_starting = is_target && GST_STATE_NEXT (pipeline) == GST_STATE_PLAYING;
  GST_OBJECT_UNLOCK (pipeline);
  return is_target && is_current;
}

/* @pipeline: (nullable): the wait also ends when this stops playing */
static void
await_others (GstPad *srcpad, GstElement *pipeline)
{
  const gint64 deadline = g_get_monotonic_time () + MAX_WAIT;
  g_autoptr (GPtrArray) branches = send_barriers_to_others (srcpad);

  g_object_set_qdata (G_OBJECT (srcpad), waiting_quark (), srcpad);
  for (guint i = 0; i < branches->len; i++) {
    while (!is_done (branches->pdata[i]) && !gst_record_is_flushing (srcpad) &&
        (!pipeline || is_playing (pipeline, NULL)) &&
        g_get_monotonic_time () < deadline)
      gst_record_sleep (GST_RECORD_FLUSH_POLL);
  }
  g_object_set_qdata (G_OBJECT (srcpad), waiting_quark (), NULL);
}

void
gst_record_branches_await_others (GstPad *srcpad)
{
  await_others (srcpad, NULL);
}

void
gst_record_branches_await_for_sink (GstElement *sink)
{
  const gint64 deadline = g_get_monotonic_time () + MAX_START_WAIT;
  g_autoptr (GstElement) pipeline = gst_record_element_get_pipeline (sink);
  g_autoptr (GstPad) sinkpad = gst_element_get_static_pad (sink, "sink");
  g_autoptr (GstPad) peer = sinkpad ? gst_pad_get_peer (sinkpad) : NULL;
  gboolean is_starting;

  if (!peer)
    return;

  /* A sink gets its first buffer a moment before the pipeline is playing. */
  while (!is_playing (pipeline, &is_starting)) {
    if (!is_starting || g_get_monotonic_time () >= deadline)
      return;
    gst_record_sleep (GST_RECORD_FLUSH_POLL);
  }
  await_others (peer, pipeline);
}
