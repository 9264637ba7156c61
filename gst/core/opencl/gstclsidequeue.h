/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A queue for built-in kernels that are timed, or that should not wait behind
 * the work queue. A CPU device uses the work queue after all, because elements
 * share their builds, and gstclbuildnumber.h says why two queues must not. */

#pragma once

#include "gstclcontext.h"

typedef struct {
  cl_command_queue handle;

  /*< private >*/
  gboolean is_own;
} GstClSideQueue;

/* @context must outlive the queue.
 * @timed: TRUE if gst_cl_fence_get_duration() has to work */
gboolean gst_cl_side_queue_init (GstClSideQueue *self, GstClContext *context,
    gboolean timed, GError **error);

/* @self may also be all zeros. */
void gst_cl_side_queue_clear (GstClSideQueue *self);
