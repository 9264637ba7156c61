/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstprogramrunner.h"

/* How long a busy queue is watched before looking for the next run. */
#define WATCH_TIME G_TIME_SPAN_MILLISECOND

/* Those of the batches, and of results that are being made into rows. */
#define N_READY_OUTPUTS (GST_PROGRAM_N_BATCHES + 2)

typedef struct {
  GstProgramRun run;
  GstMemory *memory; /* of its output */
  GstClFence *ended;
} Task;

struct _GstProgramRunner {
  GstProgramInstance *instance;
  GstClPool *pool;
  gsize output_size;
  GstProgramQueue *queue; /* the thread's, unless that is idle */
  GThread *thread;
  guint next_batch;

  GMutex lock;
  GCond changed;
  GQueue waiting;
  guint n_unfinished;
  gboolean idle; /* the thread has nothing to do */
  gboolean closing;
};

/* The thread. */

static void
end_task (GstProgramRun *run, const GError *error, gpointer data)
{
  GstProgramRunner *self = data;
  g_autofree Task *task = (Task *) run;

  g_queue_clear_full (&run->stretch.fills, (GDestroyNotify) gst_cl_fence_unref);
  gst_program_settings_unref (run->settings);
  gst_memory_unref (task->memory);
  gst_cl_fence_signal (task->ended, error);
  gst_cl_fence_unref (task->ended);

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  self->n_unfinished--;
  g_cond_broadcast (&self->changed);
}

/* Returns: (nullable): the next task; with @wait, NULL only when closing */
static Task *
take_task (GstProgramRunner *self, gboolean wait)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  self->idle = wait;
  if (wait)
    g_cond_broadcast (&self->changed);
  while (wait && self->waiting.length == 0 && !self->closing)
    g_cond_wait (&self->changed, &self->lock);
  self->idle = FALSE;
  return g_queue_pop_head (&self->waiting);
}

static gpointer
run_tasks (gpointer data)
{
  GstProgramRunner *self = data;

  for (gboolean idle = TRUE;;) {
    Task *task = take_task (self, idle);

    if (task)
      gst_program_queue_add (self->queue, &task->run);
    else if (idle)
      return NULL;
    idle = gst_program_queue_advance (self->queue, task ? 0 : WATCH_TIME);
  }
}

/* The submitter. */

cl_mem
gst_program_runner_claim (GstProgramRunner *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  while (self->n_unfinished == GST_PROGRAM_N_BATCHES)
    g_cond_wait (&self->changed, &self->lock);
  return self->instance->batches[self->next_batch];
}

void
gst_program_runner_drain (GstProgramRunner *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  while (self->n_unfinished > 0 || !self->idle)
    g_cond_wait (&self->changed, &self->lock);
}

gboolean
gst_program_runner_submit (GstProgramRunner *self, GstProgramStretch *stretch,
    GstProgramSettings *settings, GstBufferList *results, GError **error)
{
  const gsize size = self->output_size;
  GstClBlock *block =
      gst_cl_pool_acquire (self->pool, GST_CL_BLOCK_PINNED, size, error);

  if (!block)
    return FALSE;

  Task *task = g_new (Task, 1);
  task->run = (GstProgramRun){ *stretch, gst_program_settings_ref (settings),
    block->data };
  task->memory = gst_memory_new_wrapped (0, block->data, size, 0, size, block,
      (GDestroyNotify) gst_cl_block_release);
  task->ended = gst_cl_fence_new_deferred ();
  g_queue_init (&stretch->fills);
  gst_cl_results_add (results,
      &(GstClResult){
          task->memory, stretch->first, stretch->count, task->ended });
  self->next_batch = (self->next_batch + 1) % GST_PROGRAM_N_BATCHES;

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  g_queue_push_tail (&self->waiting, task);
  self->n_unfinished++;
  g_cond_broadcast (&self->changed);
  return TRUE;
}

void
gst_program_runner_interrupt (GstProgramRunner *self)
{
  gst_program_queue_interrupt (self->queue);
}

void
gst_program_runner_reset (GstProgramRunner *self)
{
  gst_program_runner_interrupt (self);
  gst_program_runner_drain (self);
  gst_program_queue_reset (self->queue);
}

static gsize
get_output_size (const GstProgramSettings *settings)
{
  const GPtrArray *results = settings->program->results;
  gsize size = sizeof (GstProgramOutput);

  for (guint i = 0; i < results->len; i++)
    size += gst_program_settings_get_size (settings, results->pdata[i]);
  return size;
}

static gboolean
reserve_outputs (GstClPool *pool, gsize size, GError **error)
{
  g_autoptr (GPtrArray) blocks =
      g_ptr_array_new_with_free_func ((GDestroyNotify) gst_cl_block_release);

  while (blocks->len < N_READY_OUTPUTS) {
    GstClBlock *block =
        gst_cl_pool_acquire (pool, GST_CL_BLOCK_PINNED, size, error);

    if (!block)
      return FALSE;
    g_ptr_array_add (blocks, block);
  }
  return TRUE;
}

GstProgramRunner *
gst_program_runner_new (GstProgramInstance *instance,
    const GstProgramSettings *settings, GstClPool *pool, GstProgramTimes *times,
    GError **error)
{
  g_autofree GstProgramRunner *self = g_new0 (GstProgramRunner, 1);

  self->instance = instance;
  self->output_size = get_output_size (settings);
  if (!reserve_outputs (pool, self->output_size, error))
    return NULL;
  self->queue = gst_program_queue_new (instance, times, end_task, self, error);
  if (!self->queue)
    return NULL;

  self->pool = gst_object_ref (pool);
  g_mutex_init (&self->lock);
  g_cond_init (&self->changed);
  self->thread = g_thread_new ("clprogram", run_tasks, self);
  return g_steal_pointer (&self);
}

void
gst_program_runner_free (GstProgramRunner *self)
{
  gst_program_runner_interrupt (self);

  g_mutex_lock (&self->lock);
  self->closing = TRUE;
  g_cond_broadcast (&self->changed);
  g_mutex_unlock (&self->lock);

  g_thread_join (self->thread);
  gst_program_queue_free (self->queue);
  gst_object_unref (self->pool);
  g_mutex_clear (&self->lock);
  g_cond_clear (&self->changed);
  g_free (self);
}
