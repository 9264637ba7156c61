/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The base class of every element that takes records or a table.
 *
 * It makes the pads "sink" and "src" from the subclass's templates. It frames
 * the input (gstrecordinput.h), counts missing records, takes streams from GDP,
 * and handles flushes, barriers and EOS. When a virtual function fails, it lets
 * the output so far reach the sinks, posts the error, and refuses further
 * input.
 *
 * If the output is records, it announces their first and last number
 * (gstrecordbounds.h). They are those of the input, unless the subclass has
 * called gst_record_progress_set_sums().
 *
 * The virtual functions are called with the sink pad's stream lock, or while
 * the pads are inactive. The exceptions are `query`, and `push_event` for an
 * event that is not serialized. A function that returns a GstFlowReturn and
 * sets its GError returns GST_FLOW_ERROR. */

#pragma once

#include "gstrecordbounds.h"
#include "gstrecordinput.h"
#include "gstrecordrun.h"

#define GST_TYPE_RECORD_ELEMENT (gst_record_element_get_type ())
G_DECLARE_DERIVABLE_TYPE (
    GstRecordElement, gst_record_element, GST, RECORD_ELEMENT, GstElement)

struct _GstRecordElementClass {
  GstElementClass parent_class;

  /* By default GST_RECORD_OUTPUT_STREAM. An element that gives pictures does
   * not count missing records, and only warns of an incomplete last one. */
  GstRecordOutput output;

  /* Prepares for input of @layout. Caps that change later are preceded by
   * `drain`. Sending the output's caps is up to the subclass. The files that
   * settings name must be read here, for a recording to store them
   * (gstrecordfile.h).
   * @framing: (out): all zeros on entry */
  gboolean (*configure) (GstRecordElement *self, const GstRecordLayout *layout,
      GstRecordFraming *framing, GError **error);

  /* Starts the output, after `configure` and again after each flush. It must
   * let the sinks preroll, since a silent branch would hang a tee.
   * @segment: (transfer none): an event, whose format is time */
  gboolean (*begin) (GstRecordElement *self, GstEvent *segment, GError **error);

  /* Takes @input: one or more whole records or rows, which its offsets number.
   * A table's buffer is writable, and may hold device memory. */
  GstFlowReturn (*process) (
      GstRecordElement *self, GstBuffer *input, GError **error);

  /* The rest is optional. */

  /* Gives up all output that was held back for more input. It is called at EOS,
   * before new caps or a new stream, and before an error in or upstream of the
   * input. More input may follow. */
  GstFlowReturn (*drain) (GstRecordElement *self, GError **error);

  /* Is told of each run of @missing records as soon as that is known, which is
   * before any later record. By default they are counted, in one warning before
   * the next `drain`. */
  gboolean (*handle_missing) (
      GstRecordElement *self, GstRecordSpan missing, GError **error);

  /* Forgets the input so far, before a flush ends downstream. */
  void (*flush) (GstRecordElement *self);

  /* At READY to PAUSED, before the pads are active, and at the way back. */
  void (*start) (GstRecordElement *self);
  void (*stop) (GstRecordElement *self);

  /* Takes @event, and sends it downstream behind the output so far. It gets all
   * events but the input's caps, first segment and bounds, and it gets the
   * output's bounds. By default it pushes. */
  gboolean (*push_event) (GstRecordElement *self, GstEvent *event);

  /* Answers a query on either pad. Chain up for those that are left. */
  gboolean (*query) (GstRecordElement *self, GstPad *pad, GstQuery *query);
};

/* Returns: (transfer none): the pad, from the time that `constructed` has
 * chained up */
GstPad *gst_record_element_get_sink_pad (GstRecordElement *self);
GstPad *gst_record_element_get_src_pad (GstRecordElement *self);

/* These need the sink pad's stream lock, and an active pad. */

/* Returns: (transfer none): what `configure` has last accepted */
const GstRecordLayout *gst_record_element_get_layout (GstRecordElement *self);

/* Call from `configure` if the element takes a record's number modulo @cycle as
 * its setting. If @cycle is above 1, a record that follows a loss of unknown
 * size is then an error, which is posted after `drain`. */
void gst_record_element_set_cycle (GstRecordElement *self, guint cycle);
guint gst_record_element_get_cycle (GstRecordElement *self);

/* Returns: (transfer none) (nullable): during a `drain` that new caps have
 * caused, those caps */
const GstCaps *gst_record_element_get_next_caps (GstRecordElement *self);

/* Returns: TRUE from `begin` until the next flush or stop */
gboolean gst_record_element_has_begun (GstRecordElement *self);

/* Returns: the PTS of @input, or GST_CLOCK_TIME_NONE if the input's segment is
 * not in time */
GstClockTime gst_record_element_get_pts (
    GstRecordElement *self, GstBuffer *input);

/* Returns: the OFFSET_END for output that covers all that `process` has been
 * given: see gstrecordprogress.h */
guint64 gst_record_element_get_position (GstRecordElement *self);

/* Returns: when the latest buffer came or `drain` began, as
 * gst_util_get_timestamp() */
GstClockTime gst_record_element_get_arrival (GstRecordElement *self);

/* Fails as a virtual function would: the output so far reaches the sinks, and
 * then @error is posted. */
void gst_record_element_fail_after_output (
    GstRecordElement *self, const GError *error);

/* These are for any thread. */

/* Posts @error, unless the stream has failed already, and refuses all further
 * input. The caller has made sure that its good output is written. This first
 * waits for the other branches of a tee to write theirs, and for the program:
 * see gstrecordfailure.h. */
void gst_record_element_fail (GstRecordElement *self, const GError *error);

gboolean gst_record_element_has_failed (GstRecordElement *self);

/* If @event is EOS, no chain function is left to return @flow upstream. This
 * posts the error that upstream would have posted for it. */
void gst_record_element_check_last_flow (
    GstRecordElement *self, GstEvent *event, GstFlowReturn flow);
