/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What a simulated card's records hold. But for `still`, that depends only on
 * the options and the record's number.
 *
 * One thread at a time. */

#pragma once

#include "capture/gstcard.h"

typedef struct _GstSimSignal GstSimSignal;

/* Reads the options `signal`, `seed` and `file`. */
GstSimSignal *gst_sim_signal_new (GstCardOptions *options, GError **error);
void gst_sim_signal_free (GstSimSignal *self);

gboolean gst_sim_signal_configure (
    GstSimSignal *self, GstCardSettings *settings, GError **error);

/* Call once for each slot, before any record is written to it. */
void gst_sim_signal_prepare (GstSimSignal *self, const GstCardSlot *slot);

/* Writes @count records, from number @first, to the start of @slot. */
gboolean gst_sim_signal_write (GstSimSignal *self, const GstCardSlot *slot,
    guint64 first, guint count, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstSimSignal, gst_sim_signal_free)
