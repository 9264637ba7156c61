/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A device, its OpenCL context, and the command queues that elements share.
 *
 * Thread safe. The public fields never change. */

#pragma once

#include "gstcldevice.h"
#include "gstclprogramcache.h"
#include "gstclrelease.h"

#define GST_TYPE_CL_CONTEXT (gst_cl_context_get_type ())
G_DECLARE_FINAL_TYPE (GstClContext, gst_cl_context, GST, CL_CONTEXT, GstObject)

struct _GstClContext {
  GstObject parent;

  GstClDevice device;
  cl_context handle;

  /* An in-order queue for all short steps that depend on each other. They share
   * one queue because waiting for an event of another queue is slow. On a CPU
   * device it is timed, for GstClSideQueue. */
  cl_command_queue work_queue;

  /* A queue for blocking maps and transfers, which must not wait behind the
   * work queue. */
  cl_command_queue host_queue;

  /* (nullable): A GPU has a queue for the results of long jobs, so that their
   * downloads overlap with the next job's kernels. */
  cl_command_queue download_queue;

  /* These are for gst_cl_program_build(). */
  GstClProgramCache *programs;
  guint build_number;

  /*< private >*/
  guint64 allocated; /* under the object lock */
};

/* Returns: (transfer full) */
GstClContext *gst_cl_context_new (const GstClDevice *device, GError **error);

/* Wraps and retains a context that was created elsewhere.
 * Returns: (transfer full) */
GstClContext *gst_cl_context_new_wrapped (
    cl_context handle, const GstClDevice *device, GError **error);

/* Returns: (transfer full): a new in-order queue */
cl_command_queue gst_cl_context_create_queue (
    GstClContext *self, GError **error);

/* Like gst_cl_context_create_queue(), but with profiling enabled, which
 * gst_cl_fence_get_duration() needs. */
cl_command_queue gst_cl_context_create_timed_queue (
    GstClContext *self, GError **error);

/* Allocates device memory, without waiting for any queue.
 * Returns: (transfer full) */
cl_mem gst_cl_context_create_buffer (
    GstClContext *self, gsize size, GError **error);

/* Returns: the total bytes of all buffers that have been created, including
 * those that have since been freed */
guint64 gst_cl_context_get_allocated (GstClContext *self);

/* Like gst_cl_context_create_buffer(), but also copies @data into the buffer
 * and waits for that copy.
 * @data: (nullable): NULL fills the buffer with zeros */
cl_mem gst_cl_context_create_filled (
    GstClContext *self, gconstpointer data, gsize size, GError **error);
