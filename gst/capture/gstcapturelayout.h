/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* How large the slots are, and how many the ring and the backlog have. */

#pragma once

#include "gstopencard.h"
#include "opencl/gstcldevice.h"

typedef struct {
  gsize record_size; /* as the card stores it */
  guint slot_records;
  guint ring_slots;
  guint64 backlog_size;

  /* For a ring that has less room than planned. Slots shrink, unless the user
   * set their size, until there are `wanted_slots`. */
  gboolean may_shrink;
  guint step; /* of `slot_records` */
  guint wanted_slots;
  guint min_slots;
} GstCaptureLayout;

/* Plans a ring that has all the room that it wants. Of @settings it takes
 * `records_per_buffer`, `num_records` and `backlog`. */
gboolean gst_capture_layout_plan (GstCaptureLayout *self,
    const GstOpenCard *card, const GstClDevice *device,
    const GstCaptureSettings *settings, GError **error);

static inline gsize
gst_capture_layout_get_slot_size (const GstCaptureLayout *self)
{
  return self->slot_records * self->record_size;
}

guint gst_capture_layout_get_backlog_slots (const GstCaptureLayout *self);
