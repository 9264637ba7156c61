/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* One run of a card: the card, its ring, the backlog and the capture thread,
 * set up and torn down in the right order. It knows no pads.
 *
 * Thread safe, with the backlog's items left to one reader. */

#pragma once

#include "gstbacklog.h"
#include "gstcapturelayout.h"
#include "gstcapturesettings.h"
#include "opencl/gstclpool.h"

typedef struct _GstCapture GstCapture;

/* Allocates all that the run needs, but does not arm the card. */
GstCapture *gst_capture_new (
    GstClPool *pool, const GstCaptureSettings *settings, GError **error);
void gst_capture_free (GstCapture *self);

/* Returns: (transfer none): what the card gives, and any warning of its */
const GstCardSettings *gst_capture_get_card_settings (const GstCapture *self);

/* Returns: (transfer none): a FIFO of GstBacklogItem, for the caller to read */
GstClFifo *gst_capture_get_backlog (const GstCapture *self);

/* Returns: the most bytes that have waited in the backlog, in whole slots */
guint64 gst_capture_get_backlog_peak (const GstCapture *self);

gboolean gst_capture_skips_losses (const GstCapture *self);

/* Call once. The capture thread calls @on_full the first time that the backlog
 * is full, if the card can lose records by that. */
void gst_capture_arm (
    GstCapture *self, void (*on_full) (gpointer user_data), gpointer user_data);

/* Ends the run after all that the card has so far.
 * Returns: FALSE if the card is not armed; it then never will be */
gboolean gst_capture_finish (GstCapture *self);

/* Stops the card at once, and leaves the backlog to be read. Call when no other
 * thread uses the capture any more. */
void gst_capture_abandon (GstCapture *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstCapture, gst_capture_free)
