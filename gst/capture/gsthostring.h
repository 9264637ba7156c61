/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The host transport: a ring of slots in pinned host memory, which are uploaded
 * on a queue of their own. It uses transfers only, as those do not wait behind
 * a long kernel.
 *
 * One thread at a time. */

#pragma once

#include "gstcapturelayout.h"
#include "opencl/gstcljob.h"

typedef struct _GstHostRing GstHostRing;

GstHostRing *gst_host_ring_new (
    GstClPool *pool, const GstCaptureLayout *layout, GError **error);

/* No card may still be writing, and every transfer must have been freed. */
void gst_host_ring_free (GstHostRing *self);

/* Returns: (transfer none): as many as the layout's ring has */
const GstCardSlot *gst_host_ring_get_slots (const GstHostRing *self);

/* Starts to move the first @size bytes of slot @index to the device.
 * @memory: (out) (transfer none): where they go
 * Returns: (transfer full): the committed job, until whose end the slot is in
 * use */
GstClJob *gst_host_ring_transfer (GstHostRing *self, guint index, gsize size,
    GstMemory **memory, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstHostRing, gst_host_ring_free)
