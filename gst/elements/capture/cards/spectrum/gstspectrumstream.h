/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The records of a Spectrum board, from each start to its stop.
 *
 * The driver fills one ring with a stream of bytes, and gives it out in whole
 * blocks. Here a block is a slot. To fetch the records of an unfinished slot at
 * the end, triggers are disabled and counted, and the slot is filled up with
 * forced ones, whose records are left out. */

#pragma once

#include "gstspectrumboard.h"
#include "gstspectrumtimes.h"

/* What is counted since the last start. */
typedef struct {
  gboolean is_started;
  guint64 written;   /* the bytes that have arrived */
  guint64 n_slots;   /* that were delivered */
  guint64 n_records; /* in those */
  guint n_times;     /* that the next slot has so far */
  gint64 idle_since; /* monotonic: the last start, finish, slot or post */
  gint64 last_poll;  /* monotonic: when the last poll began */
  gint64 full_since; /* monotonic: when the next slot began to wait for times */

  gboolean has_overflowed;
  gboolean has_halted; /* the driver answers nothing but the overflow */
  guint64 sound;       /* the bytes that surely precede an overflow */

  gboolean is_finishing;
  gboolean has_forced;
  gint64 n_triggers; /* all that there were, once it is finishing */
} GstSpectrumProgress;

typedef struct {
  /* For the card to set, in a zeroed stream. */
  const GstSpectrumBoard *board;
  GstSpectrumTimes times;
  GTimeSpan record_time; /* from a trigger to the end of its record */
  guint64 records_left;  /* of `num-records`; G_MAXUINT64 without it */

  /*< private >*/
  const GstCardRing *ring;
  GstSpectrumBuffer buffer;
  gdouble *slot_times; /* [slot][record] */
  GstSpectrumProgress progress;
  GError *finish_error;
} GstSpectrumStream;

/* Call this after the board's device has been closed. */
void gst_spectrum_stream_clear (GstSpectrumStream *self);

/* These are the functions of a GstCard. The slots must be whole pages. */
void gst_spectrum_stream_attach (
    GstSpectrumStream *self, const GstCardRing *ring);
gboolean gst_spectrum_stream_post (GstSpectrumStream *self, GError **error);
gboolean gst_spectrum_stream_start (GstSpectrumStream *self, GError **error);
GstCardStatus gst_spectrum_stream_wait (GstSpectrumStream *self,
    GTimeSpan timeout, GstCardResult *result, GError **error);
void gst_spectrum_stream_finish (GstSpectrumStream *self);
gboolean gst_spectrum_stream_stop (GstSpectrumStream *self, GError **error);
