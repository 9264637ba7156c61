/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What a digitizer card must do for directgmasrc.
 *
 * A card fills a ring of slots, in the order in which they were posted. Its
 * functions are called in this order, never two at once:
 *
 *   open configure attach { post... start { wait | post | finish } stop } close
 *
 * Those in braces are all called from the capture thread, and none but `wait`
 * may take long: each delays every slot. A card knows nothing of OpenCL or of
 * pads. How its slots reach the device is the transport's business.
 *
 * The structures only ever grow at their ends. A card's `size` tells which of
 * the functions it was built with. */

#pragma once

#include "gstcardoptions.h"
#include "records/gstrecordinfo.h"

#define GST_CARD_VERSION 1

/* The count of a loss that the card cannot count. */
#define GST_CARD_UNCOUNTED (-1)

typedef struct {
  /* (inout): what was asked for, then what the card will give. The format comes
   * unset, and a sample rate of 0 asks for the card's own. */
  GstRecordInfo info;

  /* The run ends after this many triggers; 0 is never. A card may ignore it. */
  guint64 n_records;

  /* (out): the card's limits for the ring, or 0 where it has none. */
  guint max_slots;
  guint64 max_slot_size;

  /* (out): the card waits for slots, rather than losing records. */
  gboolean waits;

  /* (out) (transfer full) (nullable): something that the user should know */
  gchar *warning;
} GstCardSettings;

typedef struct {
  guint8 *data;    /* pinned host memory */
  guint n_records; /* that it holds */
} GstCardSlot;

typedef enum {
  GST_CARD_FULL,    /* the oldest posted slot is ready */
  GST_CARD_TIMEOUT, /* it is not, yet */
  GST_CARD_OVERRUN, /* records were lost between the last slot and the next */
  GST_CARD_END,     /* no more will come */
  GST_CARD_ERROR,
} GstCardStatus;

/* `wait` gets this filled in for the usual case. */
typedef struct {
  /* For GST_CARD_FULL: fewer than the slot holds only before a loss or the end.
   */
  guint n_records;

  /* For GST_CARD_FULL: (nullable): their triggers, in seconds from the run's
   * first. Valid until the slot is posted again. */
  const gdouble *times;

  /* For GST_CARD_OVERRUN. A card that can count goes on by itself. One that
   * leaves this at GST_CARD_UNCOUNTED is stopped, and maybe started again. */
  gint64 n_lost;
} GstCardResult;

typedef struct {
  guint version; /* GST_CARD_VERSION */
  gsize size;    /* sizeof (GstCard) */
  const gchar *name;

  /* Asks for every option that it knows, even if it then has no use for it.
   * Returns: the `card` of the other functions */
  gpointer (*open) (GstCardOptions *options, GError **error);

  gboolean (*configure) (
      gpointer card, GstCardSettings *settings, GError **error);

  /* @slots, which are all of one size, stay valid until `close`. */
  gboolean (*attach) (
      gpointer card, const GstCardSlot *slots, guint n_slots, GError **error);

  /* Hands slot @index to the card. Each start begins with slot 0. */
  gboolean (*post) (gpointer card, guint index, GError **error);

  gboolean (*start) (gpointer card, GError **error);

  /* Waits for at most @timeout microseconds, which may be 0. At least one slot
   * is posted. */
  GstCardStatus (*wait) (
      gpointer card, GTimeSpan timeout, GstCardResult *result, GError **error);

  /* Optional. Takes no more triggers; `wait` gives what the card's own memory
   * holds, then GST_CARD_END. Without it, only full slots are collected. */
  void (*finish) (gpointer card);

  /* Ends all writing to the slots, and takes back the posts. Also called if a
   * `post` or `start` failed. */
  void (*stop) (gpointer card);

  void (*close) (gpointer card);
} GstCard;

/* Makes @card, which must stay valid for good, known to `card=`. Thread safe.
 */
gboolean gst_card_register (const GstCard *card, GError **error);

/* Returns: (transfer none) */
const GstCard *gst_card_find (const gchar *name, GError **error);
