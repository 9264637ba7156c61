/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A queue for built-in kernels that are timed, or that should not wait behind
 * the work queue. On a CPU device it is one of the context's queues, because
 * elements share their builds, and two queues must not run one build there
 * (see gstclbuildnumber.h). */

#pragma once

#include "gstclcontext.h"

typedef struct {
  cl_command_queue handle;

  /*< private >*/
  gboolean is_own;
} GstClSideQueue;

/* @context must outlive the queue.
 * @on_cpu: the queue of @context on which a CPU device always runs these
 * kernels
 * @timed: TRUE if gst_cl_fence_get_duration() has to work, in which case
 * @on_cpu must be the work queue */
gboolean gst_cl_side_queue_init (GstClSideQueue *self, GstClContext *context,
    cl_command_queue on_cpu, gboolean timed, GError **error);

/* @self may also be all zeros. */
void gst_cl_side_queue_clear (GstClSideQueue *self);
