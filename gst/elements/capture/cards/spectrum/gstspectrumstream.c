/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstspectrumstream.h"

#include "core/records/gstrecordsleep.h"

/* The microseconds between two polls, while the driver's wait is of no use. */
#define POLL_INTERVAL 500

/* What the board already holds arrives within this time, plus that which a slot
 * takes at the rate below. */
#define ARRIVAL_TIME (100 * G_TIME_SPAN_MILLISECOND)
#define MIN_BYTES_PER_USEC 100

/* Of a longer time between two polls, only this much counts as waiting for the
 * board. The rest was spent waiting for downstream, or for a processor. */
#define MAX_POLL_GAP (50 * G_TIME_SPAN_MILLISECOND)

/* The board ignores a forced trigger while it records, so several are sent at a
 * time. Filling a slot in this way may take FORCING_TIME, and for each record
 * FORCING_SLOWDOWN times its length. */
#define MAX_FORCED_AT_ONCE 256
#define FORCING_TIME G_TIME_SPAN_SECOND
#define FORCING_SLOWDOWN 20

static gboolean
command (const GstSpectrumStream *self, gint64 bits, GError **error)
{
  return gst_spectrum_device_set (&self->board->device, SPC_M2CMD, bits, error);
}

void
gst_spectrum_stream_clear (GstSpectrumStream *self)
{
  gst_spectrum_times_clear (&self->times);
  g_clear_pointer (&self->slot_times, g_free);
  g_clear_error (&self->finish_error);
}

void
gst_spectrum_stream_attach (GstSpectrumStream *self, const GstCardRing *ring)
{
  self->ring = ring;
  self->buffer = (GstSpectrumBuffer){ SPCM_BUF_DATA, SPC_DATA_AVAIL_USER_LEN,
    ring->slots[0].data, (guint64) ring->n_slots * ring->slot_size,
    ring->slot_size };
  self->slot_times =
      g_new (gdouble, (gsize) ring->n_slots * ring->slot_records);
}

/* An overflow means that the board's memory was full. All of that memory thus
 * lies between the bytes that had arrived before and the gap. Only half is
 * counted on, in case the board uses less than it has. */
static void
note_no_overflow (GstSpectrumStream *self)
{
  self->progress.sound = self->progress.written + self->board->memory_size / 2;
}

gboolean
gst_spectrum_stream_start (GstSpectrumStream *self, GError **error)
{
  const GstSpectrumDevice *device = &self->board->device;

  self->progress.is_started = TRUE;
  note_no_overflow (self);
  if (gst_spectrum_device_define (device, &self->buffer, error) &&
      gst_spectrum_times_start (&self->times, device, error) &&
      command (self,
          M2CMD_CARD_START | M2CMD_CARD_ENABLETRIGGER | M2CMD_DATA_STARTDMA,
          error))
    return TRUE;

  g_prefix_error (error, "arming the board: ");
  return FALSE;
}

gboolean
gst_spectrum_stream_stop (GstSpectrumStream *self, GError **error)
{
  const GstSpectrumDevice *device = &self->board->device;
  const gint64 stop = M2CMD_CARD_STOP | M2CMD_DATA_STOPDMA;

  /* The first attempt may only bring an overflow to light. */
  if (self->buffer.is_defined &&
      !((command (self, stop, NULL) || command (self, stop, error)) &&
          gst_spectrum_device_invalidate (device, &self->times.buffer, error) &&
          gst_spectrum_device_invalidate (device, &self->buffer, error))) {
    g_prefix_error (error, "stopping the board: ");
    return FALSE;
  }
  self->progress = (GstSpectrumProgress){ 0 };
  return TRUE;
}

/* Any call may be the one that tells of an overflow. That is no error, as it is
 * reported after the slots that precede it.
 * @failure: (transfer full) (nullable)
 * @halts: TRUE if the driver's buffers are in an unknown state after it */
static gboolean
accept_overflow (
    GstSpectrumStream *self, GError *failure, gboolean halts, GError **error)
{
  if (!failure)
    return TRUE;
  if (!gst_spectrum_error_is_overflow (failure)) {
    g_propagate_error (error, failure);
    return FALSE;
  }
  self->progress.has_overflowed = TRUE;
  self->progress.has_halted |= halts;
  g_error_free (failure);
  return TRUE;
}

/* Before the start the driver has the whole ring anyway. */
gboolean
gst_spectrum_stream_post (GstSpectrumStream *self, GError **error)
{
  GError *failure = NULL;

  self->progress.idle_since = g_get_monotonic_time ();
  if (self->progress.is_started && !self->progress.has_halted)
    gst_spectrum_device_hand_back (
        &self->board->device, &self->buffer, self->ring->slot_size, &failure);
  return accept_overflow (self, failure, TRUE, error);
}

/* Taking slots. */

static gdouble *
get_next_times (const GstSpectrumStream *self)
{
  return self->slot_times +
      self->progress.n_slots % self->ring->n_slots * self->ring->slot_records;
}

static gboolean
is_slot_full (const GstSpectrumStream *self)
{
  const GstSpectrumProgress *progress = &self->progress;

  return MIN (progress->written, progress->sound) / self->ring->slot_size >
      progress->n_slots;
}

/* Returns: the records that are still to be delivered, if that is known */
static guint64
count_remaining (const GstSpectrumStream *self)
{
  const GstSpectrumProgress *progress = &self->progress;

  return progress->is_finishing ? progress->n_triggers - progress->n_records
                                : G_MAXUINT64;
}

static gboolean
poll_board (GstSpectrumStream *self, GError **error)
{
  const GstSpectrumDevice *device = &self->board->device;
  GstSpectrumProgress *progress = &self->progress;
  gint64 status;

  if (!is_slot_full (self)) {
    if (!gst_spectrum_device_poll (
            device, &self->buffer, &progress->written, &status, error))
      return FALSE;
    if (status & M2STAT_DATA_ERROR) {
      g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_READ,
          "Spectrum's driver reports an internal error in the transfer");
      return FALSE;
    }
    progress->has_overflowed |= (status & M2STAT_DATA_OVERRUN) != 0;
    if (!progress->has_overflowed)
      note_no_overflow (self);
  }
  return gst_spectrum_times_collect (&self->times, device,
      get_next_times (self), &progress->n_times, self->ring->slot_records,
      error);
}

/* Returns: TRUE once the next slot's @count records have their times, or will
 * not get them */
static gboolean
await_times (GstSpectrumStream *self, guint count)
{
  GstSpectrumProgress *progress = &self->progress;

  if (progress->n_times >= count || !self->times.is_polling ||
      progress->has_halted)
    return TRUE;

  if (progress->full_since == 0)
    progress->full_since = progress->last_poll;
  if (progress->last_poll - progress->full_since < ARRIVAL_TIME)
    return FALSE;
  gst_spectrum_times_give_up (&self->times);
  return TRUE;
}

static GstCardStatus
take_slot (GstSpectrumStream *self, GstCardResult *result)
{
  GstSpectrumProgress *progress = &self->progress;
  const guint count = MIN (count_remaining (self), self->ring->slot_records);

  if (!await_times (self, count))
    return GST_CARD_TIMEOUT;

  /* Later stamps cannot be matched with their records if these lack theirs. */
  if (progress->n_times < count)
    gst_spectrum_times_give_up (&self->times);
  else
    result->times = get_next_times (self);
  result->n_records = count;

  progress->n_slots++;
  progress->n_records += count;
  progress->n_times = 0;
  progress->full_since = 0;
  progress->idle_since = g_get_monotonic_time ();
  self->records_left -= MIN (count, self->records_left);
  return GST_CARD_FULL;
}

/* Finishing. */

static gboolean
begin_finishing (GstSpectrumStream *self, GError **error)
{
  GstSpectrumProgress *progress = &self->progress;

  if (!command (self, M2CMD_CARD_DISABLETRIGGER, error) ||
      !gst_spectrum_device_get (&self->board->device, SPC_TRIGGERCOUNTER,
          &progress->n_triggers, error))
    return FALSE;
  if (progress->n_triggers < (gint64) progress->n_records) {
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_READ,
        "the board counts %" G_GINT64_FORMAT " triggers for %" G_GUINT64_FORMAT
        " records, so those that it still holds cannot be fetched",
        progress->n_triggers, progress->n_records);
    return FALSE;
  }
  progress->is_finishing = TRUE;
  progress->idle_since = g_get_monotonic_time ();
  return TRUE;
}

void
gst_spectrum_stream_finish (GstSpectrumStream *self)
{
  GError *failure = NULL;

  if (!self->progress.is_finishing && !self->progress.has_overflowed)
    begin_finishing (self, &failure);
  accept_overflow (self, failure, FALSE, &self->finish_error);
}

/* The last records of `num-records` need not wait for further triggers. */
static gboolean
finish_if_complete (GstSpectrumStream *self, GError **error)
{
  gint64 n_triggers;

  return self->records_left > self->ring->slot_records ||
      (gst_spectrum_device_get (
           &self->board->device, SPC_TRIGGERCOUNTER, &n_triggers, error) &&
          ((guint64) n_triggers <
                  self->progress.n_records + self->records_left ||
              begin_finishing (self, error)));
}

static gboolean
has_waited (const GstSpectrumStream *self, GTimeSpan extra)
{
  return self->progress.last_poll - self->progress.idle_since > ARRIVAL_TIME +
      (GTimeSpan) self->ring->slot_size / MIN_BYTES_PER_USEC + extra;
}

/* If the counter were too high, forced records would pass for real ones. So
 * either each counted trigger must first have a time stamp, or no more triggers
 * are forced than fill the slot if the counter is right.
 * @count: (out): how many to force now */
static gboolean
count_forced (const GstSpectrumStream *self, gint64 *count, GError **error)
{
  const GstSpectrumProgress *progress = &self->progress;
  const guint slot_records = self->ring->slot_records;
  gint64 n_triggers;

  if (self->times.is_polling) {
    *count = progress->n_times >= count_remaining (self) ? slot_records : 0;
    return TRUE;
  }
  if (!gst_spectrum_device_get (
          &self->board->device, SPC_TRIGGERCOUNTER, &n_triggers, error))
    return FALSE;
  *count = (gint64) progress->n_records + slot_records - n_triggers;
  return TRUE;
}

static gboolean
fill_last_slot (GstSpectrumStream *self, GError **error)
{
  gint64 count;

  if (has_waited (self,
          FORCING_TIME +
              (self->record_time + 2) * FORCING_SLOWDOWN *
                  self->ring->slot_records)) {
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_READ,
        "the board has counted %" G_GUINT64_FORMAT
        " more triggers, but does not deliver their records",
        count_remaining (self));
    return FALSE;
  }
  if (!count_forced (self, &count, error))
    return FALSE;

  for (gint i = 0; i < MIN (count, MAX_FORCED_AT_ONCE); i++) {
    self->progress.has_forced = TRUE;
    if (!command (self, M2CMD_CARD_FORCETRIGGER, error))
      return FALSE;
  }
  return TRUE;
}

/* Waiting. */

/* A loss uses up one of `num-records`. */
static GstCardStatus
report_overflow (GstSpectrumStream *self)
{
  self->records_left -= MIN (1, self->records_left);
  if (!self->times.has_origin)
    gst_spectrum_times_give_up (&self->times);
  return GST_CARD_OVERRUN;
}

static void
note_poll (GstSpectrumProgress *progress)
{
  const gint64 now = g_get_monotonic_time ();
  const GTimeSpan gap = now - MAX (progress->last_poll, progress->idle_since);
  const GTimeSpan absence = MAX (gap - MAX_POLL_GAP, 0);

  progress->idle_since += absence;
  if (progress->full_since)
    progress->full_since += absence;
  progress->last_poll = now;
}

/* A trigger counter that is too low would drop the last records unnoticed. It
 * may lack the one record that was being taken when it was read. */
static gboolean
check_counter (const GstSpectrumStream *self, GError **error)
{
  const GstSpectrumProgress *progress = &self->progress;

  if (!progress->is_finishing || progress->has_forced ||
      progress->n_times <= count_remaining (self) + 1)
    return TRUE;
  g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_READ,
      "the board counts %" G_GINT64_FORMAT " triggers for %" G_GUINT64_FORMAT
      " time stamps, so the records that it still holds cannot be fetched",
      progress->n_triggers, progress->n_records + progress->n_times);
  return FALSE;
}

static GstCardStatus
look (GstSpectrumStream *self, GstCardResult *result, GError **error)
{
  GstSpectrumProgress *progress = &self->progress;
  GError *failure = NULL;

  if (self->finish_error) {
    g_propagate_error (error, g_steal_pointer (&self->finish_error));
    return GST_CARD_ERROR;
  }
  note_poll (progress);
  if (!progress->has_halted)
    poll_board (self, &failure);
  if (!accept_overflow (self, g_steal_pointer (&failure), TRUE, error) ||
      !check_counter (self, error))
    return GST_CARD_ERROR;

  if (count_remaining (self) == 0)
    return progress->has_overflowed && !progress->has_forced
        ? report_overflow (self)
        : GST_CARD_END;
  if (is_slot_full (self))
    return take_slot (self, result);
  if (progress->has_overflowed)
    return progress->has_halted || progress->written > progress->sound ||
            has_waited (self, 0)
        ? report_overflow (self)
        : GST_CARD_TIMEOUT;

  if (progress->is_finishing)
    fill_last_slot (self, &failure);
  else
    finish_if_complete (self, &failure);
  return accept_overflow (self, failure, FALSE, error) ? GST_CARD_TIMEOUT
                                                       : GST_CARD_ERROR;
}

/* The driver's wait may end at once while any slot has not been handed back,
 * and it does not tell of time stamps or of the end. */
static gboolean
pause_briefly (GstSpectrumStream *self, GTimeSpan timeout, GError **error)
{
  const GstSpectrumProgress *progress = &self->progress;
  GError *failure = NULL;

  if (progress->written > self->buffer.returned || progress->has_overflowed ||
      progress->is_finishing) {
    gst_record_sleep (MIN (timeout, POLL_INTERVAL));
    return TRUE;
  }

  /* A timeout of 0 would be an endless wait. */
  if (gst_spectrum_device_set (&self->board->device, SPC_TIMEOUT,
          MAX (timeout / G_TIME_SPAN_MILLISECOND, 1), &failure))
    command (self, M2CMD_DATA_WAITDMA, &failure);
  return accept_overflow (self, failure, FALSE, error);
}

GstCardStatus
gst_spectrum_stream_wait (GstSpectrumStream *self, GTimeSpan timeout,
    GstCardResult *result, GError **error)
{
  GstCardStatus status = look (self, result, error);

  if (status == GST_CARD_TIMEOUT && timeout > 0)
    status = pause_briefly (self, timeout, error) ? look (self, result, error)
                                                  : GST_CARD_ERROR;
  if (status == GST_CARD_ERROR)
    g_prefix_error (error, "waiting for records: ");
  return status;
}
