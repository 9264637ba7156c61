/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A card that plays a script, and checks how it is called. */

#include "scriptedcard.h"

#include "clrecords/gstcard.h"
#include "expect.h"

#define N_SLOTS 4
#define MAX_SLOT_RECORDS 80

typedef enum {
  OPEN,
  CONFIGURED,
  IDLE,
  POSTING,
  RUNNING,
} Phase;

typedef struct {
  gchar *script;
  gchar *failing;
  Phase phase;
  gboolean finishing;
  GThread *thread;

  guint width;
  const GstCardRing *ring;
  gdouble times[N_SLOTS][MAX_SLOT_RECORDS];
  guint n_posted, n_filled; /* since the start */
  guint64 next_record;
} Card;

static GMutex lock;
static gchar calls[256];
static gint position; /* atomic */
static gint released; /* atomic */

static gboolean
note (const Card *self, const gchar *call, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  if (!g_str_equal (call, "post")) {
    g_strlcat (calls, *calls ? " " : "", sizeof calls);
    g_strlcat (calls, call, sizeof calls);
  }
  if (g_strcmp0 (self->failing, call) != 0)
    return TRUE;
  g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_FAILED,
      "The script fails %s", call);
  return FALSE;
}

static void
expect_capture_thread (Card *self)
{
  if (!self->thread)
    self->thread = g_thread_self ();
  expect (self->thread == g_thread_self (), "a second thread drives the card");
}

static gpointer
card_open (GstCardOptions *options, GError **error)
{
  Card *self = g_new0 (Card, 1);
  const gchar *script = gst_card_options_get_string (options, "script");

  self->script = g_strdup (script ? script : "");
  self->failing = g_strdup (gst_card_options_get_string (options, "fail"));
  *calls = '\0';
  g_atomic_int_set (&position, 0);
  g_atomic_int_set (&released, FALSE);
  note (self, "open", NULL);
  return self;
}

static gboolean
card_configure (gpointer card, GstCardSettings *settings, GError **error)
{
  Card *self = card;

  expect (self->phase == OPEN, "configure out of order");
  self->phase = CONFIGURED;
  self->width = settings->length * settings->channels;
  settings->flags = GST_CARD_HOST_MEMORY;
  settings->max_slots = N_SLOTS;
  return note (self, "configure", error);
}

static gboolean
card_attach (gpointer card, const GstCardRing *ring, GError **error)
{
  Card *self = card;

  expect (self->phase == CONFIGURED, "attach out of order");
  expect (ring->n_slots == N_SLOTS && ring->slot_records <= MAX_SLOT_RECORDS,
      "not the ring that the card asked for");
  self->phase = IDLE;
  self->ring = ring;
  return note (self, "attach", error);
}

static gboolean
card_post (gpointer card, guint index, guint32 marker, GError **error)
{
  Card *self = card;

  expect_capture_thread (self);
  expect (self->phase >= IDLE, "post out of order");
  expect (
      index == self->n_posted % N_SLOTS, "slot %u posted out of turn", index);
  expect (++self->n_posted - self->n_filled <= N_SLOTS, "a slot posted twice");
  self->phase = MAX (self->phase, POSTING);

  /* From the end, which a transfer still under way would reach last. */
  gint16 *samples = (gint16 *) self->ring->slots[index].data;
  for (gsize i = (gsize) self->ring->slot_records * self->width; i > 0; i--)
    samples[i - 1] = -1;
  return note (self, "post", error);
}

static gboolean
card_start (gpointer card, GError **error)
{
  Card *self = card;

  expect_capture_thread (self);
  expect (self->phase == POSTING, "start out of order");
  self->phase = RUNNING;
  return note (self, "start", error);
}

static GstCardStatus
fill_slot (Card *self, guint count, GstCardResult *result)
{
  const guint index = self->n_filled++ % N_SLOTS;
  gint16 *sample = (gint16 *) self->ring->slots[index].data;

  for (guint i = 0; i < count; i++, self->next_record++) {
    self->times[index][i] = (gdouble) self->next_record / 1000;
    for (guint j = 0; j < self->width; j++)
      *sample++ = (gint16) (self->next_record % 32768);
  }
  result->n_records = count;
  result->times = self->times[index];
  return GST_CARD_FULL;
}

static gchar
next_letter (Card *self)
{
  if (self->script[position] == '|' && g_atomic_int_get (&released))
    g_atomic_int_inc (&position);

  const gchar letter = self->script[position];

  if (letter && letter != '|' && letter != '*')
    g_atomic_int_inc (&position);
  if (letter == '*' && self->finishing)
    return 'E';
  return letter;
}

static GstCardStatus
card_wait (
    gpointer card, GTimeSpan timeout, GstCardResult *result, GError **error)
{
  Card *self = card;

  expect_capture_thread (self);
  expect (self->phase == RUNNING, "wait out of order");
  expect (self->n_posted > self->n_filled, "wait with no slot posted");

  switch (next_letter (self)) {
    case 'F':
    case '*':
      return fill_slot (self, self->ring->slot_records, result);
    case 's':
      return fill_slot (self, 1, result);
    case '0':
      return fill_slot (self, 0, result);
    case 'L':
      self->next_record += result->n_lost = 3;
      return GST_CARD_OVERRUN;
    case 'U':
      self->next_record++;
      return GST_CARD_OVERRUN;
    case 'X':
      g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_READ,
          "The script fails wait");
      return GST_CARD_ERROR;
    case 'x':
      return GST_CARD_ERROR;
    case 'E':
      return GST_CARD_END;
    default:
      if (self->finishing)
        return GST_CARD_END;
      g_usleep (timeout);
      return GST_CARD_TIMEOUT;
  }
}

static void
card_finish (gpointer card)
{
  Card *self = card;

  expect_capture_thread (self);
  expect (self->phase == RUNNING, "finish out of order");
  self->finishing = TRUE;
  note (self, "finish", NULL);
}

static gboolean
card_stop (gpointer card, GError **error)
{
  Card *self = card;

  expect_capture_thread (self);
  expect (self->phase >= POSTING, "stop out of order");
  self->phase = IDLE;
  self->n_posted = self->n_filled = 0;
  return note (self, "stop", error);
}

static void
card_close (gpointer card)
{
  Card *self = card;

  expect (self->phase <= IDLE, "close without stop");
  note (self, "close", NULL);
  g_free (self->script);
  g_free (self->failing);
  g_free (self);
}

static gpointer
register_cards (gpointer unused)
{
  static const GstCard scripted = { GST_CARD_VERSION, sizeof (GstCard),
    "scripted", card_open, card_configure, card_attach, card_start, card_stop,
    card_close, card_post, card_wait, .finish = card_finish };
  static GstCard abrupt;
  g_autoptr (GError) error = NULL;

  abrupt = scripted;
  abrupt.name = "abrupt";
  abrupt.finish = NULL;
  expect_ok (gst_card_register (&scripted, &error));
  expect_ok (gst_card_register (&abrupt, &error));
  return NULL;
}

void
scripted_card_register (void)
{
  static GOnce once = G_ONCE_INIT;

  g_once (&once, register_cards, NULL);
}

void
scripted_card_release (void)
{
  g_atomic_int_set (&released, TRUE);
}

guint
scripted_card_get_position (void)
{
  return g_atomic_int_get (&position);
}

gchar *
scripted_card_get_calls (void)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  return g_strdup (calls);
}
