/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gsthostring.h"

#define SLOT_ALIGNMENT 4096

struct _GstHostRing {
  GstClPool *pool;
  cl_command_queue queue;
  GPtrArray *blocks;
  GstCardSlot *slots;
};

GstHostRing *
gst_host_ring_new (
    GstClPool *pool, const GstCaptureLayout *layout, GError **error)
{
  GstClContext *context = gst_cl_pool_get_context (pool);
  g_autoptr (GstHostRing) self = g_new0 (GstHostRing, 1);

  self->pool = gst_object_ref (pool);
  self->blocks =
      g_ptr_array_new_with_free_func ((GDestroyNotify) gst_cl_block_release);
  self->slots = g_new0 (GstCardSlot, layout->ring_slots);
  self->queue = gst_cl_context_create_queue (context, error);
  if (!self->queue)
    return NULL;

  /* Pinned blocks are slow to make and to free, so slots share them. */
  const guint64 stride =
      GST_ROUND_UP_N (layout->slot_size, (gsize) SLOT_ALIGNMENT);
  const guint per_block =
      CLAMP (context->device.max_buffer_size / stride, 1, layout->ring_slots);

  for (guint first = 0; first < layout->ring_slots; first += per_block) {
    const guint count = MIN (layout->ring_slots - first, per_block);
    GstClBlock *block = gst_cl_pool_acquire (pool, GST_CL_BLOCK_PINNED,
        (count - 1) * stride + layout->slot_size, error);

    if (!block)
      return NULL;
    g_ptr_array_add (self->blocks, block);
    for (guint i = 0; i < count; i++)
      self->slots[first + i] =
          (GstCardSlot){ (guint8 *) block->data + i * stride,
            layout->slot_records };
  }
  return g_steal_pointer (&self);
}

void
gst_host_ring_free (GstHostRing *self)
{
  g_clear_pointer (&self->queue, clReleaseCommandQueue);
  g_ptr_array_unref (self->blocks);
  gst_object_unref (self->pool);
  g_free (self->slots);
  g_free (self);
}

const GstCardSlot *
gst_host_ring_get_slots (const GstHostRing *self)
{
  return self->slots;
}

GstClJob *
gst_host_ring_transfer (GstHostRing *self, guint index, gsize size,
    GstMemory **memory, GError **error)
{
  g_autoptr (GstClJob) job = gst_cl_job_new (self->pool, self->queue);

  *memory = gst_cl_job_upload (job, self->slots[index].data, size, error);
  return *memory && gst_cl_job_commit (job, error) ? g_steal_pointer (&job)
                                                   : NULL;
}
