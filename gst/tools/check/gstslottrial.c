/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstslottrial.h"

#include "core/records/gstrecordsleep.h"
#include "gstsetup.h"
#include "gstslotpattern.h"

/* A card that has been idle for this long is flushed, as in capture. */
#define IDLE_TIME (100 * G_TIME_SPAN_MILLISECOND)

/* Any write that is on its way to a slot arrives within this time. */
#define WRITE_TIME (200 * G_TIME_SPAN_MILLISECOND)

/* The run is extended by this much for a marker or a slot that is still due. */
#define EXTRA_TIME (2 * G_TIME_SPAN_SECOND)

typedef struct {
  GstSlotTrial *trial;
  const GstOpenCard *card;
  const GstCardRing *ring;
  GstSlotFeed *feed;
  GstSlotPattern *pattern;

  /* For each slot: the pattern was complete before the card began to fill it.
   */
  gboolean *is_prepared;

  GTimeSpan duration;
  gint64 deadline; /* 0 until the card is first armed */
  gboolean is_finishing;
  gboolean has_ended;
} Run;

/* A card that has given nothing is asked to finish before the run ends. */
static gboolean
has_yet_to_finish (const Run *self)
{
  return self->trial->n_full == 0 && self->trial->n_overruns == 0 &&
      self->card->functions.finish && !self->is_finishing;
}

static gboolean
is_over (const Run *self)
{
  const GTimeSpan extension =
      self->is_finishing || gst_slot_feed_is_marker_pending (self->feed)
      ? EXTRA_TIME
      : 0;

  return self->has_ended || self->trial->fault != GST_SLOT_FAULT_NONE ||
      gst_setup_is_interrupted () ||
      (self->deadline &&
          g_get_monotonic_time () >= self->deadline + extension &&
          !has_yet_to_finish (self));
}

/* The slots that are filled first are prepared last, so that they are the most
 * likely to be in a cache. */
static gboolean
prepare_ring (Run *self, GError **error)
{
  for (guint i = self->ring->n_slots; i-- > 0;) {
    if (!gst_slot_pattern_write (
            self->pattern, i, &self->is_prepared[i], error))
      return FALSE;
    if (!self->is_prepared[i])
      self->trial->fault = GST_SLOT_FAULT_PATTERN_LOST;
  }
  return TRUE;
}

/* A card without hand-back may begin to fill the slot while the pattern is
 * written. Its markers show that, and that lap of the slot is then left out. If
 * they cannot be read, only the first lap can be checked. */
static gboolean
prepare_again (Run *self, guint64 number, GError **error)
{
  const guint index = number % self->ring->n_slots;
  gboolean is_visible;

  if (gst_slot_feed_is_unverifiable (self->feed)) {
    self->has_ended = number + 1 >= self->ring->n_slots;
    return TRUE;
  }
  if (!gst_slot_pattern_write (self->pattern, index, &is_visible, error) ||
      !gst_slot_feed_verify (
          self->feed, number, &self->is_prepared[index], error))
    return FALSE;

  if (self->is_prepared[index] && !is_visible)
    self->trial->fault = GST_SLOT_FAULT_PATTERN_LOST;
  return !self->card->functions.post || gst_slot_feed_post (self->feed, error);
}

static gboolean
compare_slot (Run *self, guint index, guint n_records, GError **error)
{
  GstSlotTrial *trial = self->trial;
  gsize missing;

  trial->slot_bytes = gst_slot_pattern_get_size (self->pattern, n_records);
  if (!gst_slot_pattern_find (self->pattern, index, n_records,
          GST_SLOT_READ_AS_CAPTURE, &trial->bad_bytes, error))
    return FALSE;
  if (trial->bad_bytes == 0) {
    trial->n_good++;
    trial->good_bytes += trial->slot_bytes;
    return TRUE;
  }

  gst_record_sleep (WRITE_TIME);
  if (!gst_slot_pattern_find (self->pattern, index, n_records,
          GST_SLOT_READ_DIRECTLY, &missing, error))
    return FALSE;
  trial->fault = missing < trial->bad_bytes ? GST_SLOT_FAULT_STALE
                                            : GST_SLOT_FAULT_NOT_WRITTEN;
  return TRUE;
}

static gboolean
check_slot (Run *self, const GstSlotFeedResult *slot, GError **error)
{
  const guint index = slot->number % self->ring->n_slots;

  self->trial->n_full++;
  if (self->is_prepared[index] &&
      !compare_slot (self, index, slot->result.n_records, error))
    return FALSE;
  return self->trial->fault != GST_SLOT_FAULT_NONE ||
      prepare_again (self, slot->number, error);
}

static gboolean
flush_card (Run *self, GError **error)
{
  const GstOpenCard *card = self->card;

  return !self->ring->is_flushed || self->is_finishing ||
      gst_slot_feed_is_marker_pending (self->feed) ||
      gst_open_card_check (
          card, card->functions.flush (card->data, error), error);
}

/* If the triggers were too slow to fill a slot, the card may still give the
 * unfinished one, or count its records. */
static void
finish_if_empty (Run *self)
{
  if (self->trial->n_full > 0 || self->is_finishing ||
      g_get_monotonic_time () < self->deadline || !self->card->functions.finish)
    return;

  self->is_finishing = TRUE;
  self->card->functions.finish (self->card->data);

  /* The extra time counts from now, however long the last wait took. */
  self->deadline = g_get_monotonic_time ();
}

/* Returns early after a loss that the card cannot count, because it must then
 * be armed again. */
static gboolean
check_slots (Run *self, GError **error)
{
  gboolean ok = TRUE;

  if (!self->deadline)
    self->deadline = g_get_monotonic_time () + self->duration;
  while (ok && !is_over (self)) {
    GstSlotFeedResult slot;

    switch (gst_slot_feed_next (self->feed, IDLE_TIME, &slot, error)) {
      case GST_CARD_FULL:
        ok = check_slot (self, &slot, error);
        break;
      case GST_CARD_TIMEOUT:
        ok = flush_card (self, error);
        finish_if_empty (self);
        break;
      case GST_CARD_OVERRUN:
        self->trial->n_overruns++;
        self->has_ended = self->is_finishing;
        if (slot.result.n_lost <= 0)
          return TRUE;
        break;
      case GST_CARD_END:
        self->has_ended = TRUE;
        self->trial->has_records = slot.result.n_lost > 0 &&
            slot.result.n_lost < self->ring->slot_records;
        break;
      default:
        ok = FALSE;
    }
  }
  return ok;
}

static gboolean
arm_and_check (Run *self, GError **error)
{
  const gboolean ok =
      gst_slot_feed_arm (self->feed, error) && check_slots (self, error);

  if (gst_slot_feed_is_marker_pending (self->feed) &&
      !gst_setup_is_interrupted ())
    self->trial->fault = GST_SLOT_FAULT_NO_MARKER;
  return gst_slot_feed_disarm (self->feed, ok ? error : NULL) && ok;
}

/* If only markers tell of a full slot and none has come, the pattern still
 * shows how far the card has got. A card that has filled the second slot must
 * have announced the first. */
static gboolean
look_for_writes (Run *self, GError **error)
{
  const guint n_records = self->ring->slot_records;
  const gsize size = gst_slot_pattern_get_size (self->pattern, n_records);
  gsize first, second;

  if (!gst_slot_pattern_find (
          self->pattern, 0, n_records, GST_SLOT_READ_DIRECTLY, &first, error) ||
      !gst_slot_pattern_find (
          self->pattern, 1, n_records, GST_SLOT_READ_DIRECTLY, &second, error))
    return FALSE;

  self->trial->has_records = first < size;
  if (self->trial->has_records && second == 0)
    self->trial->fault = GST_SLOT_FAULT_NO_MARKER;
  return TRUE;
}

static gboolean
run (Run *self, GError **error)
{
  const GstSlotTrial *trial = self->trial;

  if (!prepare_ring (self, error))
    return FALSE;

  while (!is_over (self)) {
    if (!arm_and_check (self, error) ||
        (!is_over (self) && !prepare_ring (self, error)))
      return FALSE;
  }
  return self->card->functions.wait || trial->n_full > 0 ||
      trial->n_overruns > 0 || trial->fault != GST_SLOT_FAULT_NONE ||
      gst_setup_is_interrupted () ||
      gst_slot_feed_has_abandoned_wait (self->feed) ||
      look_for_writes (self, error);
}

gboolean
gst_slot_trial_run (GstSlotTrial *self, const GstCapturePlan *plan,
    GTimeSpan duration, GError **error)
{
  const GstCardRing *ring = &plan->ring->shared;
  g_autoptr (GstSlotPattern) pattern =
      gst_slot_pattern_new (plan->card, plan->ring);
  g_autofree gboolean *is_prepared = g_new (gboolean, ring->n_slots);
  Run state = { self, plan->card, ring, plan->feed, pattern, is_prepared,
    duration };

  *self = (GstSlotTrial){ 0 };
  return run (&state, error);
}
