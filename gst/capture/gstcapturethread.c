/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstcapturethread.h"

#include "gstbacklogwriter.h"
#include "records/gstrecordtimemeta.h"

/* No wait is longer, so that a request to finish or stop is seen. */
#define PATIENCE (20 * G_TIME_SPAN_MILLISECOND)

/* While slots are lent, each may come back at any moment. */
#define LOAN_PATIENCE G_TIME_SPAN_MILLISECOND

/* For downstream to return a slot that the card cannot go on without. */
#define RECALL_DEADLINE (5 * G_TIME_SPAN_SECOND)

/* The time that a card which cannot finish gets, in all, to show its full
 * slots. */
#define SWEEP_TIME (200 * G_TIME_SPAN_MILLISECOND)

/* A rest lasts a microsecond for this many bytes of the ring, so a card at
 * 4 GB/s fills a sixteenth of the ring meanwhile. */
#define REST_RING_BYTES 64000
#define MIN_REST 1000
#define MAX_REST 4000

typedef struct {
  GstClJob *job;
  guint64 slot_number;
  GstBacklogItem item;
} Transfer;

struct _GstCaptureThread {
  GstCapturePlan plan;
  GThread *thread;
  gint finish_requested; /* atomic */
  gint stop_requested;   /* atomic */

  /* The thread's own. */
  GQueue transfers;
  GstBacklogWriter writer;
  gint64 epoch; /* the monotonic time of trigger time 0, or a little later */
  gboolean announced_full;
  gboolean held_up;    /* by downstream, since the card last had nothing */
  GTimeSpan loan_wait; /* for one lent slot, so far */
  gboolean ended;
  GPtrArray *warnings;

  gboolean finishing;
  guint slots_left; /* to collect, when finishing for a card that cannot */
  GTimeSpan time_left;
};

static gboolean
has_ended (const GstCaptureThread *self)
{
  return self->ended || self->writer.ended;
}

/* Transfers. */

/* A slot may have waited in the ring. The one that waited least tells best how
 * the card's clock relates to ours. */
static gint64
get_capture_time (GstCaptureThread *self, const GstCardResult *result)
{
  const gint64 now = g_get_monotonic_time ();

  if (!result->times)
    return now;
  self->epoch = MIN (self->epoch,
      now -
          (gint64) (result->times[result->n_records - 1] * G_TIME_SPAN_SECOND));
  return self->epoch + (gint64) (result->times[0] * G_TIME_SPAN_SECOND);
}

static void
free_transfer (gpointer data)
{
  g_autofree Transfer *transfer = data;

  gst_cl_job_free (transfer->job);
  gst_clear_buffer (&transfer->item.buffer);
}

static GstClFence *
get_oldest_fence (GstCaptureThread *self)
{
  const Transfer *oldest = g_queue_peek_head (&self->transfers);

  return gst_cl_job_get_fence (oldest->job);
}

/* After a failed transfer no later one is passed on, so there is no gap. */
static gboolean
complete_transfer (GstCaptureThread *self, GError **error)
{
  Transfer *oldest = g_queue_peek_head (&self->transfers);
  GstBacklogItem item = oldest->item;
  const guint64 first = GST_BUFFER_OFFSET (item.buffer);
  gboolean intact;

  if (!gst_cl_fence_finish (get_oldest_fence (self), error) ||
      !gst_slot_feed_verify (
          self->plan.feed, oldest->slot_number, &intact, error)) {
    g_queue_clear_full (&self->transfers, free_transfer);
    return FALSE;
  }

  if (intact)
    oldest->item.buffer = NULL;
  else
    gst_backlog_writer_add_loss (&self->writer, first,
        (gint64) (GST_BUFFER_OFFSET_END (item.buffer) - first),
        GST_LOSS_OVERWRITTEN);

  free_transfer (g_queue_pop_head (&self->transfers));
  if (intact)
    gst_backlog_writer_push (&self->writer, &item);
  return TRUE;
}

static gboolean
complete_all_transfers (GstCaptureThread *self, GError **error)
{
  while (self->transfers.length > 0) {
    if (!complete_transfer (self, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
take_slot (GstCaptureThread *self, const GstFedSlot *slot, GError **error)
{
  const GstCapturePlan *plan = &self->plan;
  const guint index = slot->number % plan->ring->shared.n_slots;
  const guint64 first = self->writer.next_record;
  const guint count =
      gst_backlog_writer_take_numbers (&self->writer, slot->result.n_records);
  const gsize size = count * gst_open_card_get_stored_size (plan->card);
  Transfer transfer = { .slot_number = slot->number };
  GstMemory *memory = NULL;

  if (!plan->loans || size < plan->min_loan_size)
    transfer.job =
        gst_capture_ring_transfer (plan->ring, index, size, &memory, error);
  else if (complete_all_transfers (self, error))
    memory =
        gst_capture_ring_lend (plan->ring, index, size, plan->loans, error);
  if (!memory)
    return FALSE;

  GstBuffer *buffer = gst_buffer_new ();
  gst_buffer_append_memory (buffer, memory);
  GST_BUFFER_OFFSET (buffer) = first;
  GST_BUFFER_OFFSET_END (buffer) = first + count;
  if (slot->result.times)
    gst_buffer_add_record_times (buffer, slot->result.times, count);

  transfer.item = (GstBacklogItem){ GST_BACKLOG_RECORDS, buffer,
    get_capture_time (self, &slot->result) };
  if (transfer.job)
    g_queue_push_tail (
        &self->transfers, g_memdup2 (&transfer, sizeof transfer));
  else
    gst_backlog_writer_push (&self->writer, &transfer.item);
  return TRUE;
}

/* The card. */

static gboolean
hand_back_slots (GstCaptureThread *self, GError **error)
{
  const GstCapturePlan *plan = &self->plan;

  while (gst_slot_feed_get_n_owed (plan->feed) > self->transfers.length &&
      (!plan->loans ||
          gst_slot_loans_await (
              plan->loans, gst_slot_feed_get_oldest_owed (plan->feed), 0))) {
    self->loan_wait = 0;
    if (!gst_slot_feed_post (plan->feed, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
arm (GstCaptureThread *self, GError **error)
{
  self->epoch = G_MAXINT64;
  return gst_slot_feed_arm (self->plan.feed, error);
}

/* Downstream may be waiting for more before it lets go, as a sink that gathers
 * its writes does. Time counts only once it has been given all there is.
 * @returned: (out) */
static gboolean
await_loan (
    GstCaptureThread *self, guint index, gboolean *returned, GError **error)
{
  *returned = gst_slot_loans_await (self->plan.loans, index, PATIENCE);
  if (*returned || gst_cl_fifo_get_level (self->plan.backlog, NULL) > 0)
    self->loan_wait = 0;
  else
    self->loan_wait += PATIENCE;
  if (self->loan_wait <= RECALL_DEADLINE)
    return TRUE;

  g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_BUSY,
      "zero-copy=true: the card cannot go on, as downstream keeps a slot: have "
      "it let go of its buffers, or unset zero-copy");
  return FALSE;
}

/* A card starts with all of its ring. The run may end meanwhile. */
static gboolean
recall_slots (GstCaptureThread *self, GError **error)
{
  gboolean returned;

  for (guint i = 0; i < self->plan.ring->shared.n_slots && !has_ended (self);
       i += returned) {
    if (!await_loan (self, i, &returned, error))
      return FALSE;
    self->ended = g_atomic_int_get (&self->stop_requested) ||
        g_atomic_int_get (&self->finish_requested);
  }
  return TRUE;
}

static GstLossCause
get_cause_of_overrun (const GstCaptureThread *self)
{
  if (self->plan.loans)
    return GST_LOSS_SLOTS_KEPT;
  return self->plan.card->functions.post ? GST_LOSS_NO_ROOM
                                         : GST_LOSS_OVERWRITTEN;
}

/* A loss without a count takes up one record number, so that the jump shows. */
static gboolean
note_overrun (GstCaptureThread *self, gint64 n_lost, GError **error)
{
  const gboolean counted = n_lost > 0;
  const guint64 first = self->writer.next_record;
  const gint64 skipped = (gint64) gst_backlog_writer_take_numbers (
      &self->writer, counted ? n_lost : 1);

  self->ended |= !counted && self->finishing;
  if (!complete_all_transfers (self, error))
    return FALSE;

  gst_backlog_writer_add_loss (&self->writer, first,
      counted ? skipped : GST_CARD_UNCOUNTED, get_cause_of_overrun (self));
  if (counted)
    return TRUE;

  gst_backlog_writer_close_loss (&self->writer);
  return gst_slot_feed_disarm (self->plan.feed, error) &&
      (!self->plan.loans || recall_slots (self, error)) &&
      (has_ended (self) || arm (self, error));
}

static gboolean
has_room_in_backlog (const GstCaptureThread *self)
{
  return gst_cl_fifo_get_level (self->plan.backlog, NULL) +
      self->transfers.length <
      self->plan.backlog_slots;
}

static gboolean
is_sweeping (const GstCaptureThread *self)
{
  return self->finishing && !self->plan.card->functions.finish;
}

static GTimeSpan
choose_timeout (const GstCaptureThread *self)
{
  if (self->transfers.length > 0)
    return 0;
  return gst_slot_feed_get_n_owed (self->plan.feed) > 0 && !is_sweeping (self)
      ? LOAN_PATIENCE
      : PATIENCE;
}

/* A card that cannot finish is done once it has been left waiting for a while,
 * or has given a lap of the ring. */
static void
advance_sweep (GstCaptureThread *self, gboolean idle, GTimeSpan waited)
{
  if (self->transfers.length == 0 &&
      !gst_slot_feed_is_expecting (self->plan.feed)) {
    self->time_left -= waited;
    self->ended |= idle && self->time_left <= 0;
  }
  if (idle || --self->slots_left > 0)
    return;

  self->ended = TRUE;
  if (self->held_up)
    g_ptr_array_add (self->warnings,
        g_strdup ("The card cannot be told to finish, and downstream was "
                  "behind: what the card's own memory still held is dropped, "
                  "with any overrun among it"));
}

static void
note_end_of_card (GstCaptureThread *self)
{
  self->ended = TRUE;
  if (!self->finishing && self->plan.n_records > 0)
    g_ptr_array_add (self->warnings,
        g_strdup_printf ("num-records=%" G_GUINT64_FORMAT
                         ": the card ended after only %" G_GUINT64_FORMAT,
            self->plan.n_records, self->writer.next_record));
}

/* Asks the card for the next slot.
 * @idle: (out): it had nothing to tell */
static gboolean
consult_card (GstCaptureThread *self, gboolean *idle, GError **error)
{
  const GstCapturePlan *plan = &self->plan;
  const gint64 start = g_get_monotonic_time ();
  GstFedSlot slot;
  const GstCardStatus status =
      gst_slot_feed_next (plan->feed, choose_timeout (self), &slot, error);

  *idle = status == GST_CARD_TIMEOUT;
  if (*idle && !gst_slot_feed_is_expecting (plan->feed))
    self->held_up = FALSE;
  if (is_sweeping (self))
    advance_sweep (self, *idle, g_get_monotonic_time () - start);

  switch (status) {
    case GST_CARD_FULL:
      return has_room_in_backlog (self)
          ? take_slot (self, &slot, error)
          : note_overrun (self, slot.result.n_records, error);
    case GST_CARD_OVERRUN:
      return note_overrun (self, slot.result.n_lost, error);
    case GST_CARD_TIMEOUT:
      return TRUE;
    case GST_CARD_END:
      note_end_of_card (self);
      return TRUE;
    default:
      return FALSE;
  }
}

static gboolean
can_consult_card (const GstCaptureThread *self)
{
  const GstSlotFeed *feed = self->plan.feed;

  return gst_slot_feed_has_slot (feed) &&
      !(self->transfers.length > 0 && gst_slot_feed_blocks_queue (feed)) &&
      (has_room_in_backlog (self) || gst_slot_feed_is_unverifiable (feed));
}

/* The loop. */

static gboolean
await_downstream (GstCaptureThread *self, GError **error)
{
  const GstCapturePlan *plan = &self->plan;
  gboolean returned;

  if (!self->announced_full && plan->on_full)
    plan->on_full (plan->user_data);
  self->announced_full = self->held_up = TRUE;

  if (plan->loans)
    return await_loan (
        self, gst_slot_feed_get_oldest_owed (plan->feed), &returned, error);
  gst_cl_fifo_wait_room (plan->backlog, PATIENCE);
  return TRUE;
}

/* Waking costs a thread, and those downstream, more than a slot does. After a
 * rest they deal with several at once. The ring has to be large for that, and
 * the card must leave its slots alone. Whoever asks for single records or for
 * zero-copy wants them at once. */
static void
rest (const GstCapturePlan *plan)
{
  const GstCardRing *ring = &plan->ring->shared;
  const guint64 time =
      (guint64) ring->n_slots * ring->slot_size / REST_RING_BYTES;

  if (time >= MIN_REST && plan->card->functions.post &&
      ring->slot_records > 1 && !plan->loans)
    g_usleep (MIN (time, MAX_REST));
}

static void
begin_finishing (GstCaptureThread *self)
{
  const GstOpenCard *card = self->plan.card;

  self->finishing = TRUE;
  /* One more than the ring, to learn of an overflow behind it. */
  self->slots_left = self->plan.ring->shared.n_slots + 1;
  self->time_left = SWEEP_TIME;
  if (card->functions.finish)
    card->functions.finish (card->data);
}

static gboolean
step (GstCaptureThread *self, GError **error)
{
  const gboolean consulting = can_consult_card (self);
  gboolean idle = TRUE;

  if (!self->finishing && g_atomic_int_get (&self->finish_requested))
    begin_finishing (self);

  if (consulting && !consult_card (self, &idle, error))
    return FALSE;
  if (!consulting && self->transfers.length == 0 &&
      !await_downstream (self, error))
    return FALSE;
  if (idle && has_room_in_backlog (self))
    gst_backlog_writer_close_loss (&self->writer);

  /* A transfer is short, so with one under way that is what is waited for. */
  const gboolean arrived = self->transfers.length > 0 &&
      gst_cl_fence_wait (get_oldest_fence (self), idle ? PATIENCE : 0);

  if ((arrived && !complete_transfer (self, error)) ||
      !hand_back_slots (self, error))
    return FALSE;

  if (arrived && consulting && idle && self->transfers.length == 0)
    rest (&self->plan);
  return TRUE;
}

static gpointer
capture (gpointer data)
{
  GstCaptureThread *self = data;
  GstBacklogItem end = { GST_BACKLOG_END };
  gboolean healthy = arm (self, &end.error);

  while (
      healthy && !has_ended (self) && !g_atomic_int_get (&self->stop_requested))
    healthy = step (self, &end.error);

  gst_slot_feed_disarm (self->plan.feed, end.error ? NULL : &end.error);
  complete_all_transfers (self, end.error ? NULL : &end.error);
  if (gst_slot_feed_has_abandoned (self->plan.feed))
    g_ptr_array_add (self->warnings,
        g_strdup (
            "The GPU still waits for a marker that the card cannot write, so a "
            "slot of the aperture stays taken until this program ends"));

  end.warnings = self->warnings;
  gst_backlog_writer_push (&self->writer, &end);
  return NULL;
}

GstCaptureThread *
gst_capture_thread_start (const GstCapturePlan *plan)
{
  GstCaptureThread *self = g_new0 (GstCaptureThread, 1);

  self->plan = *plan;
  gst_backlog_writer_init (
      &self->writer, plan->backlog, plan->n_records, plan->skip_losses);
  self->warnings = g_ptr_array_new_with_free_func (g_free);
  self->thread = g_thread_new ("capture", capture, self);
  return self;
}

void
gst_capture_thread_finish (GstCaptureThread *self)
{
  g_atomic_int_set (&self->finish_requested, TRUE);
}

void
gst_capture_thread_free (GstCaptureThread *self)
{
  g_atomic_int_set (&self->stop_requested, TRUE);
  g_thread_join (self->thread);
  g_free (self);
}
