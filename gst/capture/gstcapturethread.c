/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstcapturethread.h"

#include "records/gstrecordtimemeta.h"

/* No wait is longer, so that a request to finish or stop is seen. */
#define PATIENCE (20 * G_TIME_SPAN_MILLISECOND)

/* A rest lasts a microsecond for this many bytes of the ring, so a card at
 * 4 GB/s fills a sixteenth of the ring meanwhile. */
#define REST_RING_BYTES 64000
#define MIN_REST 1000
#define MAX_REST 4000

typedef struct {
  GstClJob *job;
  GstBacklogItem item;
} Transfer;

struct _GstCaptureThread {
  GstCapturePlan plan;
  GThread *thread;
  gint finish_requested; /* atomic */
  gint stop_requested;   /* atomic */

  /* The thread's own. */
  Transfer *transfers; /* for each slot */
  guint oldest;        /* the slot of the oldest transfer */
  guint n_transfers;
  guint64 next_record;
  gint64 epoch; /* the monotonic time of trigger time 0, or a little later */
  gboolean was_full;
  gboolean armed;
  gboolean finishing;
  guint slots_left; /* to collect, when finishing for a card that cannot */
  gboolean ended;
};

static guint
get_slot_after_oldest (const GstCaptureThread *self, guint distance)
{
  const guint n_slots = self->plan.layout.ring_slots;

  g_assert (n_slots > 0);
  return (self->oldest + distance) % n_slots;
}

static gboolean
arm (GstCaptureThread *self, GError **error)
{
  const GstCapturePlan *plan = &self->plan;

  self->armed = TRUE;
  self->oldest = 0;
  self->epoch = G_MAXINT64;
  for (guint i = 0; i < plan->layout.ring_slots; i++) {
    if (!plan->card->post (plan->card_data, i, error))
      return FALSE;
  }
  return plan->card->start (plan->card_data, error);
}

static void
disarm (GstCaptureThread *self)
{
  if (self->armed)
    self->plan.card->stop (self->plan.card_data);
  self->armed = FALSE;
}

/* Returns: how many of the next @count record numbers belong to the run */
static guint64
take_numbers (GstCaptureThread *self, guint64 count)
{
  const guint64 limit =
      self->plan.n_records > 0 ? self->plan.n_records : GST_RECORD_MAX_NUMBER;

  count = MIN (count, limit - self->next_record);
  self->next_record += count;
  self->ended |= self->next_record == limit;
  return count;
}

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

static gboolean
begin_transfer (
    GstCaptureThread *self, const GstCardResult *result, GError **error)
{
  const GstCaptureLayout *layout = &self->plan.layout;
  const guint slot = get_slot_after_oldest (self, self->n_transfers);
  Transfer *transfer = &self->transfers[slot];
  GstMemory *memory;

  if (result->n_records < 1 || result->n_records > layout->slot_records) {
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_READ,
        "The card claims %u records in a slot of %u: its driver is at fault",
        result->n_records, layout->slot_records);
    return FALSE;
  }

  const guint64 first = self->next_record;
  const guint count = take_numbers (self, result->n_records);

  transfer->job = gst_host_ring_transfer (
      self->plan.ring, slot, count * layout->record_size, &memory, error);
  if (!transfer->job)
    return FALSE;

  GstBuffer *buffer = gst_buffer_new ();
  gst_buffer_append_memory (buffer, gst_memory_ref (memory));
  GST_BUFFER_OFFSET (buffer) = first;
  GST_BUFFER_OFFSET_END (buffer) = first + count;
  if (result->times)
    gst_buffer_add_record_times (buffer, result->times, count);

  transfer->item = (GstBacklogItem){ GST_BACKLOG_RECORDS, buffer,
    get_capture_time (self, result) };
  self->n_transfers++;
  return TRUE;
}

/* Returns: the oldest transfer, which has ended by then */
static GstBacklogItem
pop_transfer (GstCaptureThread *self)
{
  Transfer *transfer = &self->transfers[self->oldest];

  g_clear_pointer (&transfer->job, gst_cl_job_free);
  self->oldest = get_slot_after_oldest (self, 1);
  self->n_transfers--;
  return transfer->item;
}

static GstClFence *
get_oldest_fence (const GstCaptureThread *self)
{
  return gst_cl_job_get_fence (self->transfers[self->oldest].job);
}

/* After a failed transfer no later one is passed on, so there is no gap. */
static gboolean
complete_transfer (GstCaptureThread *self, GError **error)
{
  const GstCapturePlan *plan = &self->plan;
  const guint slot = self->oldest;

  if (!gst_cl_fence_finish (get_oldest_fence (self), error)) {
    while (self->n_transfers > 0)
      gst_buffer_unref (pop_transfer (self).buffer);
    return FALSE;
  }

  const GstBacklogItem item = pop_transfer (self);
  gst_backlog_push (plan->backlog, &item);
  return !self->armed || plan->card->post (plan->card_data, slot, error);
}

static gboolean
complete_all_transfers (GstCaptureThread *self, GError **error)
{
  while (self->n_transfers > 0) {
    if (!complete_transfer (self, error))
      return FALSE;
  }
  return TRUE;
}

/* A loss without a count takes up one record number, so that the jump shows. */
static gboolean
note_loss (GstCaptureThread *self, gint64 n_lost, GError **error)
{
  const gboolean counted = n_lost > 0;
  GstBacklogItem loss = { GST_BACKLOG_LOSS, .first = self->next_record };
  const guint64 skipped = take_numbers (self, counted ? n_lost : 1);

  self->ended |= !self->plan.skip_losses || (!counted && self->finishing);
  if (self->ended || !counted)
    disarm (self);
  if (!complete_all_transfers (self, error))
    return FALSE;

  loss.count = counted ? (gint64) skipped : GST_CARD_UNCOUNTED;
  gst_backlog_push (self->plan.backlog, &loss);
  return self->ended || self->armed || arm (self, error);
}

/* Asks the card for the next slot.
 * @idle: (out): it had nothing to tell */
static gboolean
consult_card (GstCaptureThread *self, gboolean *idle, GError **error)
{
  const GstCapturePlan *plan = &self->plan;
  const gboolean sweeping = self->finishing && !plan->card->finish;
  GstCardResult result = { .n_records = plan->layout.slot_records,
    .n_lost = GST_CARD_UNCOUNTED };
  const GstCardStatus status = plan->card->wait (plan->card_data,
      sweeping || self->n_transfers > 0 ? 0 : PATIENCE, &result, error);

  *idle = status == GST_CARD_TIMEOUT;
  switch (status) {
    case GST_CARD_FULL:
      self->ended |= sweeping && --self->slots_left == 0;
      return begin_transfer (self, &result, error);
    case GST_CARD_OVERRUN:
      return note_loss (self, result.n_lost, error);
    case GST_CARD_TIMEOUT:
      self->ended |= sweeping;
      return TRUE;
    case GST_CARD_END:
      self->ended = TRUE;
      return TRUE;
    default:
      return FALSE;
  }
}

static gboolean
can_take_slot (const GstCaptureThread *self)
{
  const GstCapturePlan *plan = &self->plan;

  return self->n_transfers < plan->layout.ring_slots &&
      gst_cl_fifo_get_level (plan->backlog, NULL) + self->n_transfers <
      plan->layout.backlog_slots;
}

/* Waking costs a thread, and those downstream, more than a slot does. After a
 * rest they deal with several at once. The ring has to be large for that. */
static void
rest (const GstCaptureLayout *layout)
{
  const guint64 time =
      (guint64) layout->ring_slots * layout->slot_size / REST_RING_BYTES;

  if (time >= MIN_REST)
    g_usleep (MIN (time, MAX_REST));
}

static gboolean
step (GstCaptureThread *self, GError **error)
{
  const GstCapturePlan *plan = &self->plan;
  const gboolean has_room = can_take_slot (self);
  gboolean idle = TRUE;

  if (!self->finishing && g_atomic_int_get (&self->finish_requested)) {
    self->finishing = TRUE;
    /* One more than the ring, to learn of an overflow behind it. */
    self->slots_left = plan->layout.ring_slots + 1;
    if (plan->card->finish)
      plan->card->finish (plan->card_data);
  }

  if (has_room) {
    if (!consult_card (self, &idle, error))
      return FALSE;
  } else if (self->n_transfers == 0) {
    if (!self->was_full && plan->on_full)
      plan->on_full (plan->user_data);
    self->was_full = TRUE;
    gst_cl_fifo_wait_room (plan->backlog, PATIENCE);
  }

  /* A transfer is short, so with one under way that is what is waited for. */
  if (self->n_transfers == 0 ||
      !gst_cl_fence_wait (get_oldest_fence (self), idle ? PATIENCE : 0))
    return TRUE;
  if (!complete_transfer (self, error))
    return FALSE;

  if (has_room && idle && self->n_transfers == 0)
    rest (&plan->layout);
  return TRUE;
}

static gpointer
capture (gpointer data)
{
  GstCaptureThread *self = data;
  GstBacklogItem end = { GST_BACKLOG_END };
  gboolean healthy = arm (self, &end.error);

  while (healthy && !self->ended && !g_atomic_int_get (&self->stop_requested))
    healthy = step (self, &end.error);

  if (!healthy && !end.error)
    end.error = g_error_new_literal (GST_RESOURCE_ERROR,
        GST_RESOURCE_ERROR_FAILED, "The card failed without saying why");

  disarm (self);
  complete_all_transfers (self, end.error ? NULL : &end.error);
  gst_backlog_push (self->plan.backlog, &end);
  return NULL;
}

GstCaptureThread *
gst_capture_thread_start (const GstCapturePlan *plan)
{
  GstCaptureThread *self = g_new0 (GstCaptureThread, 1);

  self->plan = *plan;
  self->transfers = g_new0 (Transfer, plan->layout.ring_slots);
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
  g_free (self->transfers);
  g_free (self);
}
