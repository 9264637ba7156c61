/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclfence.h"

/* Some drivers call nobody back for a command that failed. */
#define POLL_INTERVAL (20 * G_TIME_SPAN_MILLISECOND)

/* All that the driver's callback touches. It has a count of its own, so that
 * the callback never releases an event. */
typedef struct {
  GMutex lock;
  GCond ended;
  gint status; /* atomic; positive until the command ends */
} Outcome;

struct _GstClFence {
  cl_event event;
  cl_command_queue queue; /* only compared */
  Outcome *outcome;
  gint has_callback; /* atomic */
};

static void
clear_outcome (gpointer data)
{
  Outcome *outcome = data;

  g_mutex_clear (&outcome->lock);
  g_cond_clear (&outcome->ended);
}

static void CL_CALLBACK
command_ended (cl_event event, cl_int status, void *data)
{
  Outcome *outcome = data;

  g_mutex_lock (&outcome->lock);
  g_atomic_int_set (&outcome->status, MIN (status, CL_COMPLETE));
  g_cond_broadcast (&outcome->ended);
  g_mutex_unlock (&outcome->lock);
  g_atomic_rc_box_release_full (outcome, clear_outcome);
}

GstClFence *
gst_cl_fence_new (cl_event event, cl_command_queue queue)
{
  GstClFence *self = g_atomic_rc_box_new0 (GstClFence);

  self->event = event;
  self->queue = queue;
  self->outcome = g_atomic_rc_box_new0 (Outcome);
  self->outcome->status = CL_QUEUED;
  g_mutex_init (&self->outcome->lock);
  g_cond_init (&self->outcome->ended);
  return self;
}

GstClFence *
gst_cl_fence_ref (GstClFence *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear_fence (gpointer data)
{
  GstClFence *self = data;

  clReleaseEvent (self->event);
  g_atomic_rc_box_release_full (self->outcome, clear_outcome);
}

void
gst_cl_fence_unref (GstClFence *self)
{
  g_atomic_rc_box_release_full (self, clear_fence);
}

static cl_int
known_status (GstClFence *self)
{
  return g_atomic_int_get (&self->outcome->status);
}

cl_event
gst_cl_fence_get_event_for (GstClFence *self, cl_command_queue queue)
{
  return queue == self->queue || known_status (self) == CL_COMPLETE
      ? NULL
      : self->event;
}

static gboolean
poll_event (GstClFence *self)
{
  cl_int status = known_status (self);

  if (status > CL_COMPLETE) {
    const cl_int asked = clGetEventInfo (self->event,
        CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);

    if (asked != CL_SUCCESS)
      status = asked;
    if (status <= CL_COMPLETE)
      g_atomic_int_set (&self->outcome->status, status);
  }
  return status <= CL_COMPLETE;
}

/* Only a fence that somebody sleeps on pays for a callback. If the driver
 * refuses one, sleepers still wake at their timeout. */
static void
ask_for_callback (GstClFence *self)
{
  if (!g_atomic_int_compare_and_exchange (&self->has_callback, FALSE, TRUE))
    return;
  if (clSetEventCallback (self->event, CL_COMPLETE, command_ended,
          g_atomic_rc_box_acquire (self->outcome)) != CL_SUCCESS)
    g_atomic_rc_box_release_full (self->outcome, clear_outcome);
}

gboolean
gst_cl_fence_wait (GstClFence *self, GTimeSpan timeout)
{
  Outcome *outcome = self->outcome;

  if (poll_event (self))
    return TRUE;
  if (timeout == 0)
    return FALSE;

  const gint64 deadline = g_get_monotonic_time () + timeout;

  ask_for_callback (self);
  g_mutex_lock (&outcome->lock);
  while (known_status (self) > CL_COMPLETE &&
      g_cond_wait_until (&outcome->ended, &outcome->lock, deadline))
    continue;
  g_mutex_unlock (&outcome->lock);
  return poll_event (self);
}

gboolean
gst_cl_fence_finish (GstClFence *self, GError **error)
{
  while (!gst_cl_fence_wait (self, POLL_INTERVAL))
    continue;
  return gst_cl_check (known_status (self), "Work on the OpenCL device", error);
}
