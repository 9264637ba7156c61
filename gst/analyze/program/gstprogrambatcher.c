/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstprogrambatcher.h"

struct _GstProgramBatcher {
  guint batch;
  gsize record_size;
  const GstProgramBatcherFuncs *funcs;
  gpointer user_data;
  GstProgramStretch stretch;
};

GstProgramBatcher *
gst_program_batcher_new (guint batch, gsize record_size,
    const GstProgramBatcherFuncs *funcs, gpointer user_data)
{
  GstProgramBatcher *self = g_new (GstProgramBatcher, 1);

  *self = (GstProgramBatcher){ batch, record_size, funcs, user_data };
  return self;
}

void
gst_program_batcher_free (GstProgramBatcher *self)
{
  gst_program_batcher_reset (self);
  g_free (self);
}

void
gst_program_batcher_reset (GstProgramBatcher *self)
{
  g_queue_clear_full (
      &self->stretch.fills, (GDestroyNotify) gst_cl_fence_unref);
  self->stretch.count = 0;
}

gboolean
gst_program_batcher_close (
    GstProgramBatcher *self, GstBufferList *results, GError **error)
{
  const gboolean delivered = self->stretch.count == 0 ||
      self->funcs->deliver (self->user_data, &self->stretch, results, error);

  gst_program_batcher_reset (self);
  return delivered;
}

/* A batch may be made of many thousands of copies. */
static void
forget_good_fills (GQueue *fills)
{
  GstClFence *fill;

  while ((fill = g_queue_peek_head (fills)) && gst_cl_fence_wait (fill, 0) &&
      gst_cl_fence_finish (fill, NULL))
    gst_cl_fence_unref (g_queue_pop_head (fills));
}

static gboolean
append (GstProgramBatcher *self, GstClJob *job, const GstClRecords *records,
    guint skip, guint count, GError **error)
{
  GstProgramStretch *stretch = &self->stretch;
  const gsize size = self->record_size;

  if (stretch->count == 0) {
    stretch->memory = self->funcs->claim (self->user_data);
    stretch->first = records->first + skip;
  }
  if (!gst_cl_job_copy (job, records->handle, records->offset + skip * size,
          stretch->memory, stretch->count * size, count * size, error))
    return FALSE;

  GstClFence *fill = gst_cl_job_flush (job, error);
  if (!fill)
    return FALSE;

  forget_good_fills (&stretch->fills);
  g_queue_push_tail (&stretch->fills, fill);
  stretch->count += count;
  return TRUE;
}

gboolean
gst_program_batcher_add (GstProgramBatcher *self, GstClJob *job,
    const GstClRecords *records, GstBufferList *results, GError **error)
{
  if (records->first != self->stretch.first + self->stretch.count &&
      !gst_program_batcher_close (self, results, error))
    return FALSE;

  for (guint done = 0; done < records->count;) {
    const guint room = self->batch - (records->first + done) % self->batch;
    const guint count = MIN (room, records->count - done);

    if (!append (self, job, records, done, count, error) ||
        (count == room && !gst_program_batcher_close (self, results, error)))
      return FALSE;
    done += count;
  }
  return TRUE;
}
