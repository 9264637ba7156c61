/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstsimcard.h"

#include "gstsimmemory.h"
#include "gstsimsignal.h"

#define DEFAULT_RATE 1000
#define MAX_RATE 1e9

/* What a filled slot holds. */
typedef struct {
  guint64 first;
  guint count;
} Content;

typedef struct {
  gdouble rate; /* 0: a trigger whenever there is room */
  guint64 fifo_size;
  guint64 max_slots;
  GstSimSignal *signal;
  guint64 fifo_records;
  guint64 limit;

  const GstCardSlot *slots;
  guint n_slots;
  guint slot_records;
  Content *contents;
  gdouble *times; /* [slot][record] */
  GThread *thread;

  GMutex lock;
  GCond changed;
  gboolean running;
  gint64 start_time;
  GstSimMemory memory;
  GError *failure;
  guint64 reported; /* the records that `wait` has given, or told of as lost */

  /* Each slot passes these four stages in turn. They count slots since the
   * start, so that slot n is at n % n_slots. */
  guint64 posted, claimed, filled, collected;
} Sim;

/* Catches up with the clock. That is done before every change of the room, so
 * whether a record is lost does not depend on when this card's thread runs.
 * Call with the lock. */
static void
take_triggers (Sim *self)
{
  const guint64 in_slots = (self->posted - self->claimed) * self->slot_records;

  if (!self->running)
    return;

  if (self->rate == 0) {
    gst_sim_memory_trigger (&self->memory,
        self->memory.triggered - self->memory.held + in_slots, in_slots);
  } else {
    const gdouble seconds =
        (gdouble) (g_get_monotonic_time () - self->start_time) /
        G_TIME_SPAN_SECOND;

    gst_sim_memory_trigger (&self->memory, (guint64) (seconds * self->rate) + 1,
        in_slots + self->fifo_records);
  }
}

/* Sleeps until a slot might be filled. Call with the lock. */
static void
await_triggers (Sim *self)
{
  const GstSimMemory *memory = &self->memory;

  if (self->rate == 0 || self->posted == self->claimed ||
      memory->triggered == memory->limit) {
    g_cond_wait (&self->changed, &self->lock);
    return;
  }

  const guint64 last =
      MIN (memory->triggered - memory->held + self->slot_records,
          memory->limit) -
      1;
  const gdouble due = (gdouble) last / self->rate * G_TIME_SPAN_SECOND;

  g_cond_wait_until (&self->changed, &self->lock,
      self->start_time + (gint64) MIN (due + 1, 0x1p60));
}

static gboolean
fill_slot (Sim *self, guint index, GError **error)
{
  const Content *content = &self->contents[index];

  for (guint i = 0; self->times && i < content->count; i++)
    self->times[(gsize) index * self->slot_records + i] =
        (gdouble) (content->first + i) / self->rate;
  return gst_sim_signal_write (
      self->signal, &self->slots[index], content->first, content->count, error);
}

static gpointer
run_card (gpointer card)
{
  Sim *self = card;

  g_mutex_lock (&self->lock);
  while (self->running && !self->failure) {
    const guint index = self->claimed % self->n_slots;
    Content content = { 0 };
    GError *error = NULL;

    take_triggers (self);
    if (self->claimed < self->posted)
      content.count = gst_sim_memory_take (
          &self->memory, self->slot_records, &content.first);
    if (content.count == 0) {
      await_triggers (self);
      continue;
    }

    self->contents[index] = content;
    self->claimed++;
    g_mutex_unlock (&self->lock);

    const gboolean written = fill_slot (self, index, &error);

    g_mutex_lock (&self->lock);
    self->filled += written;
    self->failure = error;
    g_cond_broadcast (&self->changed);
  }
  g_mutex_unlock (&self->lock);
  return NULL;
}

static void
sim_close (gpointer card)
{
  Sim *self = card;

  g_clear_pointer (&self->signal, gst_sim_signal_free);
  gst_sim_memory_clear (&self->memory);
  g_mutex_clear (&self->lock);
  g_cond_clear (&self->changed);
  g_free (self->contents);
  g_free (self->times);
  g_free (self);
}

static gpointer
sim_open (GstCardOptions *options, GError **error)
{
  Sim *self = g_new0 (Sim, 1);

  g_mutex_init (&self->lock);
  g_cond_init (&self->changed);
  self->rate = DEFAULT_RATE;

  if (gst_card_options_get_number (
          options, "rate", 0, MAX_RATE, &self->rate, error) &&
      gst_card_options_get_size (options, "fifo", &self->fifo_size, error) &&
      gst_card_options_get_count (
          options, "slots", 2, G_MAXUINT16, &self->max_slots, error))
    self->signal = gst_sim_signal_new (options, error);

  if (!self->signal)
    g_clear_pointer (&self, sim_close);
  return self;
}

static gboolean
sim_configure (gpointer card, GstCardSettings *settings, GError **error)
{
  Sim *self = card;

  if (!gst_sim_signal_configure (self->signal, settings, error))
    return FALSE;

  settings->max_slots = self->max_slots;
  settings->waits = self->rate == 0;
  self->fifo_records =
      self->fifo_size / gst_record_info_get_size (&settings->info);
  self->limit =
      settings->n_records > 0 ? settings->n_records : GST_RECORD_MAX_NUMBER;
  return TRUE;
}

static gboolean
sim_attach (
    gpointer card, const GstCardSlot *slots, guint n_slots, GError **error)
{
  Sim *self = card;

  self->slots = slots;
  self->n_slots = n_slots;
  self->slot_records = slots[0].n_records;
  self->contents = g_new0 (Content, n_slots);
  if (self->rate > 0)
    self->times = g_new0 (gdouble, (gsize) n_slots * self->slot_records);

  for (guint i = 0; i < n_slots; i++)
    gst_sim_signal_prepare (self->signal, &slots[i]);
  return TRUE;
}

static gboolean
sim_post (gpointer card, guint index, GError **error)
{
  Sim *self = card;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  g_return_val_if_fail (index == self->posted % self->n_slots, FALSE);

  take_triggers (self);
  if (self->posted++ == self->claimed || self->rate == 0)
    g_cond_broadcast (&self->changed);
  return TRUE;
}

static gboolean
sim_start (gpointer card, GError **error)
{
  Sim *self = card;

  gst_sim_memory_init (&self->memory, self->limit);
  self->start_time = g_get_monotonic_time ();
  self->running = TRUE;
  self->thread = g_thread_try_new ("simcard", run_card, self, error);
  return self->thread != NULL;
}

static GstCardStatus
report_loss (Sim *self, guint64 next, GstCardResult *result)
{
  result->n_lost = (gint64) (next - self->reported);
  self->reported = next;
  return GST_CARD_OVERRUN;
}

/* Call with the lock. */
static GstCardStatus
collect (Sim *self, GstCardResult *result, GError **error)
{
  const GstSimMemory *memory = &self->memory;

  if (self->collected < self->filled) {
    const guint index = self->collected % self->n_slots;
    const Content *content = &self->contents[index];

    if (content->first > self->reported)
      return report_loss (self, content->first, result);

    result->n_records = content->count;
    result->times =
        self->times ? self->times + (gsize) index * self->slot_records : NULL;
    self->reported += content->count;
    self->collected++;
    return GST_CARD_FULL;
  }

  if (self->failure) {
    g_propagate_error (error, g_error_copy (self->failure));
    return GST_CARD_ERROR;
  }

  if (memory->triggered < memory->limit || memory->held > 0 ||
      self->filled < self->claimed)
    return GST_CARD_TIMEOUT;
  return self->reported < memory->limit
      ? report_loss (self, memory->limit, result)
      : GST_CARD_END;
}

static GstCardStatus
sim_wait (
    gpointer card, GTimeSpan timeout, GstCardResult *result, GError **error)
{
  Sim *self = card;
  const gint64 deadline = g_get_monotonic_time () + timeout;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  GstCardStatus status;

  do {
    status = collect (self, result, error);
  } while (status == GST_CARD_TIMEOUT && timeout > 0 &&
      g_cond_wait_until (&self->changed, &self->lock, deadline));
  return status;
}

static void
sim_finish (gpointer card)
{
  Sim *self = card;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  take_triggers (self);
  self->memory.limit = self->memory.triggered;
  g_cond_broadcast (&self->changed);
}

static void
sim_stop (gpointer card)
{
  Sim *self = card;

  g_mutex_lock (&self->lock);
  self->running = FALSE;
  g_cond_broadcast (&self->changed);
  g_mutex_unlock (&self->lock);

  g_clear_pointer (&self->thread, g_thread_join);
  g_clear_error (&self->failure);
  self->posted = self->claimed = self->filled = self->collected = 0;
  self->reported = 0;
}

const GstCard gst_sim_card = {
  .version = GST_CARD_VERSION,
  .size = sizeof (GstCard),
  .name = "sim",
  .open = sim_open,
  .configure = sim_configure,
  .attach = sim_attach,
  .post = sim_post,
  .start = sim_start,
  .wait = sim_wait,
  .finish = sim_finish,
  .stop = sim_stop,
  .close = sim_close,
};
