/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstadqhost.h"

#include "core/records/gstrecordsleep.h"
#include "gstadqfinish.h"

#include <string.h>

/* The sleep between two looks for records, in microseconds. */
#define POLL_INTERVAL 200

/* The digitizer only sends full buffers, so it is flushed when no record has
 * come for this long. If none comes in this time after that, its memory is
 * empty. */
#define QUIET_TIME (40 * G_TIME_SPAN_MILLISECOND)

/* If the digitizer does not count its records, a run ends at a trigger that
 * comes at least this long after `finish`. The margin covers the error in
 * relating the digitizer's clock to ours. */
#define FINISH_MARGIN (100 * G_TIME_SPAN_MILLISECOND)

typedef struct {
  const GstAdqReader *functions;
  gpointer reader;
  guint64 records_left; /* the record numbers until the run ends */
  GstAdqFinish finish;

  /* The trigger times. They count from the first record of all. */
  gdouble *times; /* for each record in the ring */
  gboolean has_first, has_times;
  guint64 first_timestamp, last_timestamp;
  gint64 epoch; /* the monotonic time of that record, or earlier */

  /* The rest starts anew each time that the digitizer is armed. */
  guint slot;
  guint n_records; /* in that slot */
  gboolean must_flush_slot;
  gboolean has_number;
  guint32 next_number;
  guint64 n_received;
  gint64 quiet_since;   /* when records stopped or were flushed, or 0 */
  gint64 missing_since; /* when counted records stopped coming, or 0 */
  gboolean was_flushed; /* the digitizer, since its last record or `finish` */
  gint64 flush_time;    /* when that flush began */
  gboolean had_overflowed; /* as read just before that flush */

  /* What follows the records so far, or GST_CARD_TIMEOUT for more records. */
  GstCardStatus outcome;
  GError *failure;
} Host;

static Host *
get_host (gpointer card)
{
  return ((GstAdqBoard *) card)->state;
}

static void
free_host (gpointer data)
{
  g_autofree Host *self = data;

  if (self->reader)
    self->functions->free (self->reader);
  g_clear_error (&self->failure);
  g_free (self->times);
}

static gboolean
prepare (GstAdqBoard *board, GError **error)
{
  Host *self = board->state;

  self->times =
      g_new (gdouble, (gsize) board->ring->n_slots * board->ring->slot_records);
  self->reader = self->functions->create (board, error);
  return self->reader != NULL;
}

/* Takes a time at which the digitizer was empty as that of the first trigger.
 * The time at which its record is read may be much later, and would end a run
 * before its last records.
 * @time: monotonic */
static void
note_empty (Host *self, gint64 time)
{
  if (!self->has_first)
    self->epoch = time;
}

static gboolean
reset (GstAdqBoard *board, GError **error)
{
  Host *self = board->state;

  /* The source leaves out one record number for a loss. */
  if (self->outcome == GST_CARD_OVERRUN && self->records_left > 1)
    self->records_left--;

  self->slot = self->n_records = 0;
  self->n_received = 0;
  self->must_flush_slot = self->has_number = self->was_flushed = FALSE;
  self->quiet_since = 0;
  self->outcome = GST_CARD_TIMEOUT;
  note_empty (self, g_get_monotonic_time ());
  self->functions->reset (self->reader);
  return TRUE;
}

/* Returns: TRUE if every channel has the record that follows the last one */
static gboolean
is_next (Host *self, const GstAdqRecord *records, guint channels)
{
  const guint32 number = self->has_number ? self->next_number : records->number;

  self->has_number = TRUE;
  self->next_number = number + 1;
  for (guint i = 0; i < channels; i++) {
    if (records[i].number != number)
      return FALSE;
  }
  return TRUE;
}

/* If the timestamps ever fail to rise, as they would if arming the digitizer
 * reset its counter, the run has no more times.
 * @time: (out): seconds since the first record
 * Returns: the monotonic time of the trigger or earlier, or 0 */
static gint64
read_time (Host *self, const GstAdqRecord *record, gint64 now, gdouble *time)
{
  if (!self->has_first)
    self->first_timestamp = record->timestamp;
  self->has_times &= record->time_unit > 0 &&
      (!self->has_first || record->timestamp > self->last_timestamp);
  self->has_first = TRUE;
  self->last_timestamp = record->timestamp;
  if (!self->has_times)
    return 0;

  *time =
      (gdouble) (record->timestamp - self->first_timestamp) * record->time_unit;

  const gint64 elapsed = (gint64) (*time * G_TIME_SPAN_SECOND);

  /* The digitizer's clock may run faster than ours. */
  self->epoch = MIN (self->epoch, now - elapsed);
  return self->epoch + elapsed;
}

/* Returns: the new outcome */
static GstCardStatus
store_record (const GstAdqBoard *board, const GstAdqRecord *records, gint64 now)
{
  Host *self = board->state;
  const gsize size = board->length * sizeof (gint16);
  const gsize place =
      (gsize) self->slot * board->ring->slot_records + self->n_records;
  guint8 *data = board->ring->slots[self->slot].data +
      size * board->channels * self->n_records;

  if (!is_next (self, records, board->channels))
    return GST_CARD_OVERRUN;

  const gint64 triggered = read_time (self, records, now, &self->times[place]);

  if (self->finish.time && !self->finish.is_counted &&
      triggered > self->finish.time + FINISH_MARGIN)
    return GST_CARD_END;
  if (!self->has_times && gst_adq_finish_is_overdue (&self->finish, now))
    return GST_CARD_OVERRUN;

  for (guint i = 0; i < board->channels; i++)
    memcpy (data + i * size, records[i].samples, size);
  self->n_records++;
  self->n_received++;
  self->quiet_since = self->missing_since = 0;

  /* One flush after `finish` sends all the records from before it. */
  if (!self->finish.time)
    self->was_flushed = FALSE;
  return --self->records_left > 0
      ? gst_adq_finish_check_count (&self->finish, self->n_received)
      : GST_CARD_END;
}

static void
host_finish (gpointer card)
{
  Host *self = get_host (card);

  gst_adq_finish_begin (&self->finish, card, self->n_received);
  self->was_flushed = FALSE;
  if (self->outcome == GST_CARD_TIMEOUT)
    self->outcome =
        gst_adq_finish_check_count (&self->finish, self->n_received);
}

/* An ADQ3's flush can fail without saying so. Its count shows that, if the run
 * is only waiting for records that have already been acquired.
 * Returns: the new outcome */
static GstCardStatus
check_end_after_flush (const GstAdqBoard *board, gint64 now)
{
  Host *self = board->state;
  guint32 n_waiting;

  if (!self->finish.time && self->records_left <= G_MAXINT32 &&
      gst_adq_board_count_waiting (board, self->n_received, &n_waiting) &&
      n_waiting >= self->records_left)
    gst_adq_finish_begin (&self->finish, board, self->n_received);
  if (!self->finish.is_counted)
    return self->finish.time ? GST_CARD_END : GST_CARD_TIMEOUT;

  if (!self->missing_since)
    self->missing_since = now;
  return gst_adq_finish_check_silence (&self->finish, board, self->n_received,
      now - self->missing_since, &self->failure);
}

/* Returns: the new outcome */
static GstCardStatus
flush_digitizer (const GstAdqBoard *board)
{
  Host *self = board->state;
  const GstCardStatus overflow =
      gst_adq_device_check_overflow (&board->device, &self->failure);

  self->flush_time = g_get_monotonic_time ();
  if (overflow == GST_CARD_ERROR ||
      !gst_adq_device_flush (&board->device, &self->failure))
    return GST_CARD_ERROR;

  self->had_overflowed = overflow == GST_CARD_OVERRUN;
  self->was_flushed = TRUE;
  self->quiet_since = g_get_monotonic_time ();
  return GST_CARD_TIMEOUT;
}

/* An overflow is only reported once the digitizer's memory is empty, because
 * the records in it came before the loss.
 * @now: from before the read that gave no record
 * Returns: the new outcome */
static GstCardStatus
handle_silence (const GstAdqBoard *board, gint64 now)
{
  Host *self = board->state;

  if (!self->quiet_since)
    self->quiet_since = now;
  if (now - self->quiet_since < QUIET_TIME)
    return GST_CARD_TIMEOUT;
  if (!self->was_flushed)
    return flush_digitizer (board);

  note_empty (self, self->flush_time);

  const GstCardStatus status = self->had_overflowed
      ? GST_CARD_OVERRUN
      : check_end_after_flush (board, now);

  return status == GST_CARD_TIMEOUT ? flush_digitizer (board) : status;
}

/* Copies records until the slot is full, there is an outcome, or none is there
 * at @deadline. */
static void
fill_slot (const GstAdqBoard *board, gint64 deadline)
{
  Host *self = board->state;
  GstAdqRecord records[GST_ADQ_MAX_CHANNELS];

  while (self->outcome == GST_CARD_TIMEOUT &&
      self->n_records < board->ring->slot_records) {
    const gint64 now = g_get_monotonic_time ();
    const GstCardStatus status =
        self->functions->read (self->reader, records, &self->failure);

    if (status == GST_CARD_FULL) {
      self->outcome = store_record (board, records, now);
    } else if (status != GST_CARD_TIMEOUT) {
      self->outcome = status;
    } else {
      self->outcome = handle_silence (board, now);
      if (now >= deadline || self->must_flush_slot)
        return;
      gst_record_sleep (POLL_INTERVAL);
    }
  }
}

static GstCardStatus
host_wait (
    gpointer card, GTimeSpan timeout, GstCardResult *result, GError **error)
{
  const GstCardRing *ring = ((GstAdqBoard *) card)->ring;
  Host *self = get_host (card);

  fill_slot (card, g_get_monotonic_time () + timeout);

  const gboolean is_complete = self->n_records == ring->slot_records ||
      self->must_flush_slot || self->outcome != GST_CARD_TIMEOUT;

  self->must_flush_slot = FALSE;
  if (is_complete && self->n_records > 0) {
    result->n_records = self->n_records;
    if (self->has_times)
      result->times = self->times + (gsize) self->slot * ring->slot_records;
    self->slot = (self->slot + 1) % ring->n_slots;
    self->n_records = 0;
    return GST_CARD_FULL;
  }

  if (self->failure)
    g_propagate_error (error, g_steal_pointer (&self->failure));
  return self->outcome;
}

/* Only `wait` writes to a slot, and then the oldest one is always posted. */
static gboolean
host_post (gpointer card, guint index, guint32 marker, GError **error)
{
  return TRUE;
}

static gboolean
host_flush (gpointer card, GError **error)
{
  get_host (card)->must_flush_slot = TRUE;
  return TRUE;
}

void
gst_adq_host_install (
    GstAdqBoard *board, const GstAdqReader *reader, GstCardSettings *settings)
{
  static const GstAdqTransport transport = { prepare, reset, free_host };
  Host *self = g_new (Host, 1);

  *self = (Host){
    .functions = reader,
    .records_left = settings->n_records > 0 ? settings->n_records : G_MAXUINT64,
    .has_times = TRUE,
    .outcome = GST_CARD_TIMEOUT,
  };
  gst_adq_board_set_transport (board, &transport, self);

  settings->flags = GST_CARD_HOST_MEMORY;
  settings->functions->post = host_post;
  settings->functions->wait = host_wait;
  settings->functions->flush = host_flush;
  settings->functions->finish = host_finish;
}

GstCardStatus
gst_adq_host_refuse_record (const GstAdqBoard *board, guint channel,
    guint stated_length, GError **error)
{
  g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_READ,
      "a record of input %c is not the %u 16-bit samples that were asked for, "
      "and its header states %u: this firmware or version of the library "
      "cannot be used",
      'A' + board->inputs[channel], board->length, stated_length);
  return GST_CARD_ERROR;
}
