/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclcontext.h"

#include "gstclbuildnumber.h"
#include "gstclzero.h"

G_DEFINE_TYPE (GstClContext, gst_cl_context, GST_TYPE_OBJECT)

static void
release_context (gpointer handle)
{
  clReleaseContext (handle);
}

static void
gst_cl_context_finalize (GObject *object)
{
  GstClContext *self = GST_CL_CONTEXT (object);

  gst_cl_program_cache_free (self->programs);
  gst_cl_build_number_release (self->build_number);
  g_clear_pointer (&self->work_queue, gst_cl_release_queue);
  g_clear_pointer (&self->host_queue, gst_cl_release_queue);
  g_clear_pointer (&self->download_queue, gst_cl_release_queue);
  if (self->handle)
    gst_cl_release_later (release_context, self->handle);

  G_OBJECT_CLASS (gst_cl_context_parent_class)->finalize (object);
}

static void
gst_cl_context_class_init (GstClContextClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = gst_cl_context_finalize;
}

static void
gst_cl_context_init (GstClContext *self)
{
  self->programs = gst_cl_program_cache_new ();
}

GstClContext *
gst_cl_context_new (const GstClDevice *device, GError **error)
{
  cl_int status;
  cl_context handle =
      clCreateContext (NULL, 1, &device->id, NULL, NULL, &status);

  if (!gst_cl_check (status, "clCreateContext", error))
    return NULL;

  GstClContext *self = gst_cl_context_new_wrapped (handle, device, error);
  clReleaseContext (handle);
  return self;
}

GstClContext *
gst_cl_context_new_wrapped (
    cl_context handle, const GstClDevice *device, GError **error)
{
  g_autoptr (GstClContext) self =
      gst_object_ref_sink (g_object_new (GST_TYPE_CL_CONTEXT, NULL));

  if (!gst_cl_check (clRetainContext (handle), "clRetainContext", error))
    return NULL;
  self->handle = handle;
  self->device = *device;
  self->build_number = gst_cl_build_number_claim (device);

  self->work_queue = device->is_cpu
      ? gst_cl_context_create_timed_queue (self, error)
      : gst_cl_context_create_queue (self, error);
  if (!self->work_queue)
    return NULL;
  self->host_queue = gst_cl_context_create_queue (self, error);
  if (!self->host_queue)
    return NULL;
  if (device->is_gpu) {
    self->download_queue = gst_cl_context_create_queue (self, error);
    if (!self->download_queue)
      return NULL;
  }
  return g_steal_pointer (&self);
}

static cl_command_queue
create_queue (
    GstClContext *self, cl_command_queue_properties properties, GError **error)
{
  cl_int status = CL_SUCCESS;
  cl_command_queue queue =
      gst_cl_release_reuse_queue (self->handle, self->device.id, properties);

  if (!queue)
    queue = clCreateCommandQueue (
        self->handle, self->device.id, properties, &status);
  return gst_cl_check (status, "clCreateCommandQueue", error) ? queue : NULL;
}

cl_command_queue
gst_cl_context_create_queue (GstClContext *self, GError **error)
{
  return create_queue (self, 0, error);
}

cl_command_queue
gst_cl_context_create_timed_queue (GstClContext *self, GError **error)
{
  return create_queue (self, CL_QUEUE_PROFILING_ENABLE, error);
}

cl_mem
gst_cl_context_create_buffer (GstClContext *self, gsize size, GError **error)
{
  cl_int status;
  cl_mem buffer =
      clCreateBuffer (self->handle, CL_MEM_READ_WRITE, size, NULL, &status);

  if (!gst_cl_check (status, "Allocating device memory", error))
    return NULL;

  GST_OBJECT_LOCK (self);
  self->allocated += size;
  GST_OBJECT_UNLOCK (self);
  return buffer;
}

guint64
gst_cl_context_get_allocated (GstClContext *self)
{
  GST_OBJECT_LOCK (self);
  const guint64 allocated = self->allocated;
  GST_OBJECT_UNLOCK (self);

  return allocated;
}

static gboolean
fill (GstClContext *self, cl_mem buffer, gconstpointer data, gsize size,
    GError **error)
{
  cl_command_queue queue = self->host_queue;

  if (data)
    return gst_cl_check (clEnqueueWriteBuffer (queue, buffer, CL_TRUE, 0, size,
                             data, 0, NULL, NULL),
               "Filling device memory", error) &&
        gst_cl_check (clFinish (queue), "Filling device memory", error);

  g_autoptr (GstClFence) zeroed = gst_cl_zero (queue, buffer, size, 1, error);
  return zeroed &&
      gst_cl_check (clFinish (queue), "Zeroing device memory", error) &&
      gst_cl_fence_finish (zeroed, error);
}

cl_mem
gst_cl_context_create_filled (
    GstClContext *self, gconstpointer data, gsize size, GError **error)
{
  cl_mem buffer = gst_cl_context_create_buffer (self, size, error);

  if (buffer && !fill (self, buffer, data, size, error))
    g_clear_pointer (&buffer, gst_cl_release_buffer);
  return buffer;
}
