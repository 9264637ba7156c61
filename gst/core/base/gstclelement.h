/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The base class of elements that process records on an OpenCL device.
 *
 * It finds the context, uploads the input, cuts it into short launches, bounds
 * the work in flight and pushes the results without waiting for the device. A
 * subclass has properties, caps and a function that enqueues.
 *
 * The virtual functions are called with the sink pad's stream lock, or while
 * the pads are inactive. Only `push_event` also gets events out of band. */

#pragma once

#include "core/opencl/gstclmode.h"
#include "core/opencl/gstclslice.h"
#include "gstrecordelement.h"

#define GST_TYPE_CL_ELEMENT (gst_cl_element_get_type ())
G_DECLARE_DERIVABLE_TYPE (
    GstClElement, gst_cl_element, GST, CL_ELEMENT, GstRecordElement)

typedef struct {
  GstClPool *pool;
  const GstCaps *caps;
  const GstRecordInfo *info;
  GstRecordTable *table; /* describes the input if that is a table; else NULL */

  GstCaps *output_caps; /* (out) (transfer full) */
  guint launch_records; /* (out): the most records for one `submit` */
  GstClMode mode;       /* (out) (optional) */
  gboolean reads_host;  /* (out) (optional): see `data` in GstClSlice */

  /* (out) (optional): the queue for the jobs of `submit`, in place of the work
   * queue. It must last until `release`. */
  cl_command_queue queue;

  /* (out) (optional): if the output's samples are sums of integers, the largest
   * magnitude that they can have */
  gdouble largest_sum;
} GstClConfiguration;

/* Adds commands without input to @job, and zero or more buffers to @outputs. */
typedef gboolean (*GstClElementJobFunc) (
    GstClElement *self, GstClJob *job, GstBufferList *outputs, GError **error);

struct _GstClElementClass {
  GstRecordElementClass parent_class;

  /* Builds all that the stream needs. `release` has been called before. */
  gboolean (*configure) (
      GstClElement *self, GstClConfiguration *config, GError **error);

  /* Adds commands to @job, and zero or more buffers to @outputs. */
  gboolean (*submit) (GstClElement *self, GstClJob *job,
      const GstClSlice *records, GstBufferList *outputs, GError **error);

  /* Optional. Does the same for what was held back until more input came. */
  GstClElementJobFunc drain;

  /* Forgets the records so far, before a flush ends downstream. */
  void (*reset) (GstClElement *self);

  /* Frees what `configure` built, if anything. Optional. */
  void (*release) (GstClElement *self);

  /* Optional, and for any thread: adds fields to the `stats` property. */
  void (*add_stats) (GstClElement *self, GstStructure *stats);

  /* The remaining functions send the output. By default it is pushed at once.
   */

  /* Takes @output, whose content is there once @fence (nullable) has ended. */
  GstFlowReturn (*push) (
      GstClElement *self, GstBuffer *output, GstClFence *fence);

  /* Takes @event. */
  gboolean (*push_event) (GstClElement *self, GstEvent *event);

  /* Lets the sinks preroll at the start, by default with a gap. */
  void (*preroll) (GstClElement *self);
};

/* Call from `configure` if the element's kernels can read gst_cl_pair_format().
 * If the input has exact sums, `submit` then gets those in place of the floats.
 * @largest_sum: (out) (optional): as in upstream's GstClConfiguration
 * Returns: (transfer none): the records that `submit` will get */
const GstRecordInfo *gst_cl_element_use_exact_sums (
    GstClElement *self, gdouble *largest_sum);

/* Runs a job without input, such as one that gives a running result, and sends
 * its output. If that fails, the error is posted as for a virtual function.
 * Call with the sink pad's stream lock, once the stream has begun. */
GstFlowReturn gst_cl_element_run_job (
    GstClElement *self, GstClElementJobFunc func);
