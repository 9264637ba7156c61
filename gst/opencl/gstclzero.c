/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclzero.h"

/* NVIDIA's driver hangs in a fill of 2 GiB or more. */
#define MAX_FILL_SIZE ((gsize) 256 << 20)

GstClFence *
gst_cl_zero (cl_command_queue queue, cl_mem buffer, gsize n_items,
    gsize item_size, GError **error)
{
  static const cl_ulong zero = 0;
  const gsize size = n_items * item_size;
  g_autoptr (GstClFence) last = NULL;

  for (gsize offset = 0; offset < size; offset += MAX_FILL_SIZE) {
    cl_event event;
    const cl_int status = clEnqueueFillBuffer (queue, buffer, &zero, item_size,
        offset, MIN (size - offset, MAX_FILL_SIZE), 0, NULL, &event);

    if (!gst_cl_check (status, "Zeroing device memory", error))
      return NULL;

    GstClFence *fence = gst_cl_fence_new (event, queue);
    if (last)
      gst_cl_fence_set_causes (fence, g_slist_prepend (NULL, last));
    last = fence;
  }
  return g_steal_pointer (&last);
}
