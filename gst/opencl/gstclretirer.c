/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclretirer.h"

#include "gstclfifo.h"

#define MAX_BYTES (G_GUINT64_CONSTANT (128) << 20)

/* However large the jobs, some are queued behind the running one. However
 * small, they do not pile up. */
#define MIN_JOBS 4
#define MAX_JOBS 32

struct _GstClRetirer {
  GstClFifo *jobs;
  GThread *thread;
  GstClFailureFunc on_failure;
  gpointer user_data;
};

static gpointer
retire_jobs (gpointer data)
{
  GstClRetirer *self = data;
  GstClJob *job;

  while ((job = gst_cl_fifo_peek (self->jobs, GST_CL_FIFO_FOREVER))) {
    GstClFence *fence = gst_cl_job_get_fence (job);
    g_autoptr (GError) error = NULL;

    if (fence && !gst_cl_fence_finish (fence, &error))
      self->on_failure (error, self->user_data);
    gst_cl_fifo_drop (self->jobs);
  }
  return NULL;
}

GstClRetirer *
gst_cl_retirer_new (GstClFailureFunc on_failure, gpointer user_data)
{
  GstClRetirer *self = g_new0 (GstClRetirer, 1);

  self->jobs = gst_cl_fifo_new (MAX_BYTES, (GDestroyNotify) gst_cl_job_free);
  self->on_failure = on_failure;
  self->user_data = user_data;
  self->thread = g_thread_new ("clretirer", retire_jobs, self);
  return self;
}

void
gst_cl_retirer_free (GstClRetirer *self)
{
  gst_cl_retirer_drain (self);
  gst_cl_fifo_interrupt (self->jobs, GST_CL_FIFO_READER);
  g_thread_join (self->thread);
  gst_cl_fifo_free (self->jobs);
  g_free (self);
}

void
gst_cl_retirer_add (GstClRetirer *self, GstClJob *job)
{
  const guint64 size = gst_cl_job_get_size (job);

  gst_cl_fifo_push (self->jobs, job,
      CLAMP (size, MAX_BYTES / MAX_JOBS, MAX_BYTES / MIN_JOBS));
  gst_cl_fifo_wait_room (self->jobs, GST_CL_FIFO_FOREVER);
}

void
gst_cl_retirer_drain (GstClRetirer *self)
{
  gst_cl_fifo_wait_empty (self->jobs);
}
