/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A barrier tells a source that every branch downstream has dealt with all
 * that was pushed before it. It is a serialized event, and the source waits
 * until that is freed. A drain query would reach only a tee's first branch.
 *
 * To cross a barrier is to push that event and wait. One thread at a time does
 * that, and any thread may set flushing. */

#pragma once

#include <gst/gst.h>

/* GDP files hold this event, so its name must stay. */
#define GST_RECORD_BARRIER_CLOSE_NAME "GstRecordBarrierClose"

typedef enum {
  GST_RECORD_BARRIER_START, /* data may follow: have everything built and
                               written */
  GST_RECORD_BARRIER_CLOSE, /* an error follows: give up what is held back */
} GstRecordBarrierKind;

typedef struct _GstRecordBarrier GstRecordBarrier;

GstRecordBarrier *gst_record_barrier_new (void);
void gst_record_barrier_unref (GstRecordBarrier *self);

/* Pushes a barrier event on @srcpad and waits for it.
 * @self: (nullable): only needed for gst_record_barrier_set_flushing()
 * Returns: FALSE if flushing cut the wait short */
gboolean gst_record_barrier_cross (
    GstRecordBarrier *self, GstPad *srcpad, GstRecordBarrierKind kind);

/* Takes @event, and pushes it on the source pad after the output so far. */
typedef gboolean (*GstRecordPushFunc) (GstEvent *event, gpointer user_data);

/* The same, for an element that has a queue in front of @srcpad. */
gboolean gst_record_barrier_cross_with (GstRecordBarrier *barrier,
    GstPad *srcpad, GstRecordBarrierKind kind, GstRecordPushFunc push,
    gpointer user_data);

/* Interrupts a wait, as a flush of the pad does. */
void gst_record_barrier_set_flushing (
    GstRecordBarrier *self, gboolean flushing);

gboolean gst_event_is_record_barrier (
    GstEvent *event, GstRecordBarrierKind kind);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstRecordBarrier, gst_record_barrier_unref)
