/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The streaming thread of directgmasrc. It arms the card, and sends the
 * backlog's records downstream, with the events and messages about their start,
 * their losses and their end. */

#pragma once

#include "core/base/gstrecordbarrier.h"
#include "gstcaptureaccount.h"

#include <gst/base/gstbasesrc.h>

typedef struct {
  GstBaseSrc *source;
  GstCaptureAccount account;
  GstRecordBarrier *barrier; /* the source unreferences it */

  /* These are atomic, and the source sets them. */
  gint was_paused;      /* the sinks have to preroll again */
  gint was_interrupted; /* by a pause or a flush, since `create` began */

  /* From a start until the source takes it, under the object lock. The
   * streaming thread needs no lock. */
  GstCapture *capture;

  /* Under the stream lock. */
  gboolean has_ended; /* with EOS or an error */
  GstBuffer *offered; /* in the backlog, and yet to pass the pad; or NULL */
  gboolean armed;
  gint64 armed_at; /* monotonic time */
  gboolean after_loss;
  guint64 end; /* the number after the last record that was sent or skipped */
  GstClockTime last_pts;
} GstCaptureOutput;

/* @self must be zeroed, and be a part of @source. */
void gst_capture_output_init (GstCaptureOutput *self, GstBaseSrc *source);

/* @capture: (transfer full): one that has not been armed */
void gst_capture_output_start (GstCaptureOutput *self, GstCapture *capture);

/* Does the work of GstPushSrc's `create`. */
GstFlowReturn gst_capture_output_create (
    GstCaptureOutput *self, const GstClDevice *device, GstBuffer **buffer);
