/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclkeeper.h"

#define LIFETIME (20 * GST_MSECOND)
#define N_IN_FLIGHT 2

/* Trial launches grow until they take long enough to be timed. */
#define FIRST_TRIAL_POLLS 256
#define MAX_TRIAL_POLLS (1 << 28)
#define MIN_TRIAL_TIME (LIFETIME / 5)

struct _GstClKeeper {
  GstClPool *pool;
  GstClKeeperFunc launch;
  gpointer user_data;
  cl_command_queue queue;
  guint max_polls;

  GThread *thread;
  gint closing;  /* atomic */
  guint n_ended; /* atomic; it wraps */
  GError *error; /* atomic; set once */
};

static GstClJob *
start_launch (GstClKeeper *self, GError **error)
{
  g_autoptr (GstClJob) job = gst_cl_job_new (self->pool, self->queue);

  return self->launch (job, self->max_polls, self->user_data, error) &&
          gst_cl_job_commit (job, error)
      ? g_steal_pointer (&job)
      : NULL;
}

/* @time: (out): by the device's clock, as the launch may have had to wait; by
 * ours if that does not run */
static gboolean
time_launch (GstClKeeper *self, GstClockTime *time, GError **error)
{
  const GstClockTime start = gst_util_get_timestamp ();
  g_autoptr (GstClJob) job = start_launch (self, error);

  if (!job || !gst_cl_fence_finish (gst_cl_job_get_fence (job), error) ||
      !gst_cl_fence_get_duration (gst_cl_job_get_fence (job), time, error))
    return FALSE;
  if (*time == 0)
    *time = MAX (gst_util_get_timestamp () - start, 1);
  return TRUE;
}

/* The shorter of two trials counts, since one may have been interrupted. */
static gboolean
calibrate (GstClKeeper *self, GError **error)
{
  GstClockTime time;

  for (self->max_polls = FIRST_TRIAL_POLLS;; self->max_polls *= 4) {
    GstClockTime again = GST_CLOCK_TIME_NONE;

    if (!time_launch (self, &time, error) ||
        (time >= MIN_TRIAL_TIME && !time_launch (self, &again, error)))
      return FALSE;
    time = MIN (time, again);
    if (time >= MIN_TRIAL_TIME || self->max_polls >= MAX_TRIAL_POLLS)
      break;
  }
  self->max_polls = gst_util_uint64_scale_ceil (
      self->max_polls, LIFETIME, MAX (time, MIN_TRIAL_TIME));
  return TRUE;
}

static gboolean
relaunch (GstClKeeper *self, GQueue *jobs, GError **error)
{
  while (jobs->length < N_IN_FLIGHT) {
    GstClJob *job = start_launch (self, error);

    if (!job)
      return FALSE;
    g_queue_push_tail (jobs, job);
  }

  g_autoptr (GstClJob) oldest = g_queue_pop_head (jobs);
  return gst_cl_fence_finish (gst_cl_job_get_fence (oldest), error);
}

static gpointer
keep (gpointer data)
{
  GstClKeeper *self = data;
  GQueue jobs = G_QUEUE_INIT;
  GError *error = NULL;

  while (!g_atomic_int_get (&self->closing) && relaunch (self, &jobs, &error))
    g_atomic_int_inc (&self->n_ended);

  g_atomic_pointer_set (&self->error, error);
  g_queue_clear_full (&jobs, (GDestroyNotify) gst_cl_job_free);
  return NULL;
}

GstClKeeper *
gst_cl_keeper_new (
    GstClPool *pool, GstClKeeperFunc launch, gpointer user_data, GError **error)
{
  g_autoptr (GstClKeeper) self = g_new (GstClKeeper, 1);

  *self = (GstClKeeper){ gst_object_ref (pool), launch, user_data,
    gst_cl_context_create_timed_queue (gst_cl_pool_get_context (pool), error) };
  if (!self->queue || !calibrate (self, error))
    return NULL;

  self->thread = g_thread_new ("clkeeper", keep, self);
  return g_steal_pointer (&self);
}

void
gst_cl_keeper_free (GstClKeeper *self)
{
  g_atomic_int_set (&self->closing, TRUE);
  g_clear_pointer (&self->thread, g_thread_join);
  g_clear_pointer (&self->queue, clReleaseCommandQueue);
  g_clear_error (&self->error);
  gst_object_unref (self->pool);
  g_free (self);
}

guint
gst_cl_keeper_mark (GstClKeeper *self)
{
  return g_atomic_int_get (&self->n_ended);
}

/* Those in flight at the mark may all have ended already, unseen. */
gboolean
gst_cl_keeper_has_run_since (GstClKeeper *self, guint mark)
{
  return gst_cl_keeper_mark (self) - mark > N_IN_FLIGHT;
}

gboolean
gst_cl_keeper_check (GstClKeeper *self, GError **error)
{
  const GError *failure = g_atomic_pointer_get (&self->error);

  if (failure)
    g_propagate_error (error, g_error_copy (failure));
  return !failure;
}
