/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What the three source files of GstRecordElement share. Its functions need the
 * sink pad's stream lock, and are described where they are defined. */

#pragma once

#include "gstrecordelement.h"

#define NONE GST_BUFFER_OFFSET_NONE

typedef struct {
  GstPad *sinkpad;
  GstPad *srcpad;
  gboolean gives_records;
  gint has_input; /* atomic */

  /* Held while the error is posted. Upstream must not learn of the failure
   * before that, or its own vague error might be the first on the bus. */
  GRecMutex failure_lock;
  gboolean failed;

  /* Under the stream lock. */
  GstRecordInput *input; /* from READY to PAUSED, and back */
  gboolean begun;
  gboolean timed; /* the input's segment is in time */
  GstClockTime arrival;
  guint64 position;
  GstRecordBounds bounds;
  guint64 announced_first; /* of the output, or NONE */
  guint64 n_missing;
  guint cycle;
  GstCaps *next_caps; /* (nullable): of the event that is being handled */
  gboolean uncounted; /* the stream has had a loss of unknown size */
} GstRecordElementPrivate;

GstRecordElementPrivate *gst_record_element_get_private (
    GstRecordElement *self);

static inline GstRecordElementPrivate *
get_private (gpointer self)
{
  return gst_record_element_get_private (self);
}

static inline const GstRecordElementClass *
get_class (gpointer self)
{
  return GST_RECORD_ELEMENT_GET_CLASS (self);
}

/* A picture shows only a few of the records anyway. */
static inline gboolean
accounts_for_records (GstRecordElement *self)
{
  return get_class (self)->output != GST_RECORD_OUTPUT_PICTURES;
}

/* In gstrecordelement.c. */
void gst_record_element_restart_stream (GstRecordElement *self);

/* In gstrecordelementinput.c. */
gboolean gst_record_element_note_missing (
    GstRecordElement *self, GstRecordSpan missing, GError **error);
void gst_record_element_announce_output (
    GstRecordElement *self, GstRecordBound bound);
GstFlowReturn gst_record_element_process_input (
    GstRecordElement *self, gboolean force, GError **error);
GstFlowReturn gst_record_element_close_input (
    GstRecordElement *self, GError **cut, GError **error);
GstFlowReturn gst_record_element_drain (
    GstRecordElement *self, GError **cut, GError **error);
GstFlowReturn gst_record_element_chain (
    GstPad *pad, GstObject *parent, GstBuffer *buffer);

/* In gstrecordelementevents.c. */
gboolean gst_record_element_start_segment (
    GstRecordElement *self, GstEvent *event, GError **error);
gboolean gst_record_element_sink_event (
    GstPad *pad, GstObject *parent, GstEvent *event);
