/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstcaptureoutput.h"

#include "core/base/gstrecordbounds.h"
#include "core/base/gstrecordfailure.h"
#include "core/base/gstrecordgdp.h"
#include "core/base/gstrecordpad.h"
#include "core/base/gstrecordrun.h"
#include "core/base/gstrecordteardown.h"
#include "core/records/gstrecordreport.h"

/* After any live source, a synchronising sink waits this long past a buffer's
 * running time, which is GstBaseSink's default processing-deadline. The
 * segment's offset cancels that, so that records are not delayed. */
#define SINK_DEADLINE (20 * GST_MSECOND)

static GstPad *
get_pad (const GstCaptureOutput *self)
{
  return GST_BASE_SRC_PAD (self->source);
}

static gboolean
cross_barrier (GstCaptureOutput *self, GstRecordBarrierKind kind)
{
  return gst_record_barrier_cross (self->barrier, get_pad (self), kind);
}

/* Sends a gap for the sinks to preroll on. No sink plays until all have
 * prerolled, so a sink that waited for records would block the barrier at
 * another sink. */
static void
preroll_sinks (GstCaptureOutput *self)
{
  g_atomic_int_set (&self->was_paused, FALSE);
  gst_pad_push_event (get_pad (self), gst_event_new_gap (self->last_pts, 0));
}

/* A loss is only reported when the stream reaches it, which may take long. */
static void
report_full_backlog (gpointer source)
{
  gst_record_report_info (source,
      "The backlog is full: unless downstream catches up, the card will run "
      "out of room");
}

static void
report_slot_held (gpointer source)
{
  gst_record_report_info (source,
      "zero-copy=true: the card's next slot is still downstream: unless that "
      "lets go of it, the card will run out of room");
}

static gboolean
has_segment (GstPad *pad)
{
  g_autoptr (GstEvent) segment =
      gst_pad_get_sticky_event (pad, GST_EVENT_SEGMENT, 0);

  return segment != NULL;
}

/* The segment goes ahead of GstBaseSrc's own, so that headers are written
 * without waiting for a trigger. */
static void
send_segment (GstCaptureOutput *self)
{
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  segment.offset = SINK_DEADLINE;
  gst_base_src_new_segment (self->source, &segment);
  gst_pad_push_event (get_pad (self), gst_event_new_segment (&segment));
}

/* GstBaseSrc sends its segment with a lock that a pause needs. If that waited
 * behind a sink's preroll, the pause would never end. */
static GstPadProbeReturn
drop_repeated_segment (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  const GstCaptureOutput *self = data;

  if (GST_EVENT_TYPE (info->data) != GST_EVENT_SEGMENT || !self->armed)
    return GST_PAD_PROBE_OK;

  g_autoptr (GstPad) peer = gst_pad_get_peer (pad);

  return peer && has_segment (peer) ? GST_PAD_PROBE_DROP : GST_PAD_PROBE_OK;
}

/* Arms the card once everything downstream is built. */
static gboolean
arm (GstCaptureOutput *self)
{
  send_segment (self);
  gst_record_bound_announce (get_pad (self), GST_RECORD_BOUND_FIRST, 0);
  preroll_sinks (self);
  if (!cross_barrier (self, GST_RECORD_BARRIER_START))
    return FALSE;

  /* A mistake in one branch must not leave a few records in another's file. */
  if (gst_record_run_has_failed (GST_ELEMENT (self->source)) &&
      gst_record_await_teardown (get_pad (self)))
    return FALSE;

  self->armed = TRUE;
  self->armed_at = g_get_monotonic_time ();
  gst_capture_arm (self->capture,
      gst_capture_get_info (self->capture)->zero_copy ? report_slot_held
                                                      : report_full_backlog,
      self->source);
  return TRUE;
}

/* The running time that it was at monotonic time @then. */
static GstClockTime
get_running_time_at (GstCaptureOutput *self, gint64 then)
{
  const GstClockTime now =
      gst_element_get_current_running_time (GST_ELEMENT (self->source));
  const GstClockTime age = (g_get_monotonic_time () - then) * GST_USECOND;

  return GST_CLOCK_TIME_IS_VALID (now) && now > age ? now - age : 0;
}

/* The records stay in the backlog until they pass the pad: GstBaseSrc 1.26
 * throws away a buffer that was created during a pause, and asks again. */
static GstBuffer *
offer_records (GstCaptureOutput *self, const GstBacklogItem *item)
{
  GstBuffer *buffer = gst_buffer_copy (item->buffer);
  const GstClockTime pts = get_running_time_at (self, item->captured);

  GST_BUFFER_PTS (buffer) = self->last_pts = MAX (pts, self->last_pts);
  if (self->after_loss)
    GST_BUFFER_FLAG_SET (buffer, GST_BUFFER_FLAG_DISCONT);
  self->offered = item->buffer;
  return buffer;
}

/* @passed: they went on through the pad, so that they leave no gap */
static void
remove_offered_records (GstCaptureOutput *self, gboolean passed)
{
  gst_capture_account_add_records (&self->account, self->offered);
  self->end = GST_BUFFER_OFFSET_END (self->offered);
  self->offered = NULL;
  self->after_loss = !passed;
  gst_cl_fifo_drop (gst_capture_get_backlog (self->capture));
}

static GstPadProbeReturn
note_records_sent (GstPad *pad, GstPadProbeInfo *info, gpointer self)
{
  remove_offered_records (self, TRUE);
  return GST_PAD_PROBE_OK;
}

/* An application's blocking probe comes before ours. Records that never reached
 * ours were dropped by such a probe, unless a pause or a flush explains it. */
static void
check_last_offer (GstCaptureOutput *self)
{
  const gboolean was_interrupted =
      g_atomic_int_compare_and_exchange (&self->was_interrupted, TRUE, FALSE);

  if (self->offered && !was_interrupted)
    remove_offered_records (self, FALSE);
  self->offered = NULL;
}

/* Under zero-copy, a card that is armed again needs its whole ring back. */
static void
skip_loss (GstCaptureOutput *self, const GstBacklogItem *loss)
{
  g_autofree gchar *text = gst_capture_account_add_loss (&self->account, loss);

  gst_record_report_warning (self->source, "%s", text);
  self->after_loss = TRUE;
  self->end =
      loss->first + (loss->count == GST_CARD_UNCOUNTED ? 1 : loss->count);
  if (loss->count == GST_CARD_UNCOUNTED)
    gst_pad_push_event (get_pad (self), gst_event_new_record_uncounted ());
  if (loss->cause == GST_LOSS_SLOTS_KEPT && loss->count == GST_CARD_UNCOUNTED) {
    g_autoptr (GstQuery) drain = gst_query_new_drain ();

    gst_pad_peer_query (get_pad (self), drain);
  }
}

static void
announce_end (GstCaptureOutput *self)
{
  gst_record_bound_announce (get_pad (self), GST_RECORD_BOUND_END, self->end);
}

/* After `num-buffers`, GstBaseSrc sends EOS without asking this element. The
 * pad takes no other event by then, so the announcement goes to its peer. */
static GstPadProbeReturn
announce_end_of_buffers (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  GstCaptureOutput *self = data;

  if (GST_EVENT_TYPE (info->data) == GST_EVENT_EOS && !self->has_ended &&
      self->source->num_buffers_left == 0)
    gst_record_pad_send_to_peer (
        gst_event_new_record_bound (GST_RECORD_BOUND_END, self->end), pad);
  return GST_PAD_PROBE_OK;
}

/* The application may tear the pipeline down as soon as it sees the error, so
 * that waits until every branch has written what came before. */
static GstFlowReturn
fail (GstCaptureOutput *self, const GstBacklogItem *item)
{
  if (g_atomic_int_get (&self->was_paused))
    preroll_sinks (self);
  announce_end (self);
  if (!cross_barrier (self, GST_RECORD_BARRIER_CLOSE))
    return GST_FLOW_FLUSHING;

  self->has_ended = TRUE;
  if (item->error) {
    gst_record_failure_post (get_pad (self), item->error);
  } else {
    g_autofree gchar *text =
        gst_capture_account_add_loss (&self->account, item);

    gst_record_failure_await_program (get_pad (self));
    GST_ELEMENT_ERROR (self->source, RESOURCE, READ,
        ("%s, or set on-overrun=skip to go on", text), (NULL));
  }
  return gst_record_await_teardown (get_pad (self)) ? GST_FLOW_FLUSHING
                                                    : GST_FLOW_ERROR;
}

GstFlowReturn
gst_capture_output_create (
    GstCaptureOutput *self, const GstClDevice *device, GstBuffer **buffer)
{
  GstClFifo *backlog = gst_capture_get_backlog (self->capture);
  GstBacklogItem *item;

  if (!self->armed && !arm (self))
    return GST_FLOW_FLUSHING;
  check_last_offer (self);

  /* A flush has removed it. */
  if (!has_segment (get_pad (self)))
    send_segment (self);

  /* The item that ends the run stays in the backlog, so that it is found again
   * after a flush. */
  while ((item = gst_cl_fifo_peek (backlog, GST_CL_FIFO_FOREVER))) {
    gst_capture_unpack (self->capture, item);
    if (item->buffer) {
      *buffer = offer_records (self, item);
      return GST_FLOW_OK;
    }
    gst_capture_account_add_end (&self->account, item);
    if (item->error ||
        (item->kind == GST_BACKLOG_LOSS &&
            !gst_capture_get_info (self->capture)->skips_losses))
      return fail (self, item);
    if (item->kind == GST_BACKLOG_END) {
      self->has_ended = TRUE;
      announce_end (self);
      gst_capture_account_close (&self->account, self->capture, device->name,
          g_get_monotonic_time () - self->armed_at);
      return GST_FLOW_EOS;
    }

    skip_loss (self, item);
    gst_cl_fifo_drop (backlog);
  }
  return GST_FLOW_FLUSHING;
}

void
gst_capture_output_start (GstCaptureOutput *self, GstCapture *capture)
{
  gst_capture_account_open (&self->account, capture);
  self->armed = FALSE;
  self->has_ended = FALSE;
  self->offered = NULL;
  self->after_loss = FALSE;
  self->end = 0;
  self->last_pts = 0;

  GST_OBJECT_LOCK (self->source);
  self->capture = capture;
  GST_OBJECT_UNLOCK (self->source);
}

void
gst_capture_output_init (GstCaptureOutput *self, GstBaseSrc *source)
{
  self->source = source;
  self->account.element = GST_ELEMENT (source);
  self->barrier = gst_record_barrier_new ();

  gst_pad_add_probe (
      get_pad (self), GST_PAD_PROBE_TYPE_BUFFER, note_records_sent, self, NULL);
  gst_pad_add_probe (get_pad (self), GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM,
      announce_end_of_buffers, self, NULL);
  gst_pad_add_probe (get_pad (self), GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM,
      drop_repeated_segment, self, NULL);
  gst_record_gdp_watch_output (get_pad (self));
}
