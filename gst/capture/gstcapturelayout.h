/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* How large the slots are, and how many of them the ring and the backlog have.
 */

#pragma once

#include "gstcard.h"
#include "opencl/gstcldevice.h"

#define GST_CAPTURE_DEFAULT_BACKLOG "1G"
#define GST_CAPTURE_MAX_SLOT_RECORDS (1 << 20)

typedef struct {
  gsize record_size;
  guint slot_records;
  gsize slot_size;
  guint ring_slots;
  guint backlog_slots;
} GstCaptureLayout;

/* @card: as the card left them
 * @slot_records: 0 for the default, or fewer if they do not fit
 * @backlog: (nullable): its size as text; NULL for the default, or less if the
 *     device is small */
gboolean gst_capture_layout_plan (GstCaptureLayout *self,
    const GstCardSettings *card, const GstClDevice *device, guint slot_records,
    const gchar *backlog, GError **error);
