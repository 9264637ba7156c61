/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A long kernel that fills the device, on a queue of its own, as a lab's batch
 * analysis does. */

#include "benchmark.h"

#define ITEMS_PER_UNIT 8192
#define GROUP 256
#define CALIBRATIONS 4

struct _Load {
  cl_command_queue queue;
  cl_kernel kernel;
  cl_mem results;
  gsize items;
  GArray *events;
};

static const gchar *text =
    "kernel void load (global float *results, uint rounds) {\n"
    "  float x = get_global_id (0) * 1e-9f, y = 0;\n"
    "  for (uint i = 0; i < rounds; i++) {\n"
    "    y = y * 0.5f + x;\n"
    "    x = x * 0.25f + y * 0.125f + 1;\n"
    "  }\n"
    "  results[get_global_id (0)] = x;\n"
    "}\n";

void
load_launch (Load *self)
{
  const gsize group = GROUP;
  cl_event event;

  require_cl (clEnqueueNDRangeKernel (self->queue, self->kernel, 1, NULL,
      &self->items, &group, 0, NULL, &event));
  require_cl (clFlush (self->queue));
  g_array_append_val (self->events, event);
}

guint
load_collect (Load *self, gdouble *mean_seconds)
{
  const guint count = self->events->len;

  require_cl (clFinish (self->queue));
  *mean_seconds = 0;
  for (guint i = 0; i < count; i++) {
    cl_event event = g_array_index (self->events, cl_event, i);
    cl_ulong start, end;

    require_cl (clGetEventProfilingInfo (
        event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL));
    require_cl (clGetEventProfilingInfo (
        event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL));
    *mean_seconds += (gdouble) (end - start) / 1e9 / count;
    clReleaseEvent (event);
  }
  g_array_set_size (self->events, 0);
  return count;
}

static void
calibrate (Load *self, gdouble seconds)
{
  cl_uint rounds = 1000;

  require_cl (
      clSetKernelArg (self->kernel, 0, sizeof (cl_mem), &self->results));
  for (guint i = 0; i < CALIBRATIONS; i++) {
    gdouble taken;

    require_cl (clSetKernelArg (self->kernel, 1, sizeof rounds, &rounds));
    load_launch (self);
    load_collect (self, &taken);
    rounds = (cl_uint) (rounds * seconds / taken) + 1;
  }
  require_cl (clSetKernelArg (self->kernel, 1, sizeof rounds, &rounds));
}

Load *
load_new (GstClContext *context, gdouble seconds)
{
  Load *self = g_new0 (Load, 1);
  GError *error = NULL;
  cl_int status;

  self->events = g_array_new (FALSE, FALSE, sizeof (cl_event));
  self->items = (gsize) context->device.compute_units * ITEMS_PER_UNIT;
  self->results = gst_cl_context_create_buffer (
      context, self->items * sizeof (cl_float), &error);
  require (self->results != NULL, &error);
  self->queue = clCreateCommandQueue (
      context->handle, context->device.id, CL_QUEUE_PROFILING_ENABLE, &status);
  require_cl (status);
  self->kernel = build_kernel (context, text, "load");
  calibrate (self, seconds);
  return self;
}

void
load_free (Load *self)
{
  clReleaseKernel (self->kernel);
  clReleaseMemObject (self->results);
  clReleaseCommandQueue (self->queue);
  g_array_unref (self->events);
  g_free (self);
}
