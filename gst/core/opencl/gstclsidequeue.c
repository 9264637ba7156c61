/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclsidequeue.h"

gboolean
gst_cl_side_queue_init (GstClSideQueue *self, GstClContext *context,
    cl_command_queue on_cpu, gboolean timed, GError **error)
{
  self->is_own = !context->device.is_cpu;
  if (!self->is_own)
    self->handle = on_cpu;
  else if (timed)
    self->handle = gst_cl_context_create_timed_queue (context, error);
  else
    self->handle = gst_cl_context_create_queue (context, error);
  return self->handle != NULL;
}

void
gst_cl_side_queue_clear (GstClSideQueue *self)
{
  if (self->is_own && self->handle)
    gst_cl_release_queue (self->handle);
  self->handle = NULL;
}
