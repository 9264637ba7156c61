/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The thread that moves each filled slot into the backlog, and hands the slot
 * back once that transfer has completed. Downstream can never block it: with a
 * full backlog it only leaves the card to its own memory.
 *
 * Under zero-copy a slot is lent instead, and handed back when it returns.
 *
 * Thread safe. */

#pragma once

#include "gstbacklog.h"
#include "gstslotfeed.h"

typedef struct _GstCaptureThread GstCaptureThread;

/* All of it must outlive the thread. */
typedef struct {
  const GstOpenCard *card;
  GstCaptureRing *ring;
  GstSlotFeed *feed;
  GstSlotLoans *loans; /* (nullable): for zero-copy */
  gsize min_loan_size; /* a slot with fewer bytes is copied even so */
  GstClFifo *backlog;
  guint backlog_slots;
  guint64 n_records;    /* record numbers in the run; 0 is endless */
  gboolean skip_losses; /* else the first loss ends the run */

  /* (nullable): called on the thread, the first time that downstream leaves it
   * no room */
  void (*on_full) (gpointer user_data);
  gpointer user_data;
} GstCapturePlan;

/* Arms the card. Whatever goes wrong from now on is the backlog's last item. */
GstCaptureThread *gst_capture_thread_start (const GstCapturePlan *plan);

/* Has the run end as soon as all that the card has is in the backlog. */
void gst_capture_thread_finish (GstCaptureThread *self);

/* Stops the card at once, and waits for the thread. */
void gst_capture_thread_free (GstCaptureThread *self);
