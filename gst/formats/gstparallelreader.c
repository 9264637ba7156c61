/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstparallelreader.h"

#include "core/records/gstrecordlog.h"
#include "gstreadpolicy.h"

#include <gio/gio.h>

#define GST_CAT_DEFAULT GST_RECORD_LOG_CATEGORY (FILE)

/* These wait beside those being read, so that a thread which finishes out of
 * turn finds more to do. */
#define SPARE_BLOCKS 4

/* The limit for requests that are much smaller than a block. */
#define MAX_REQUESTS 64

typedef struct {
  GstBuffer *buffer;
  GstMapInfo map; /* its `data` is NULL if the buffer cannot be written */
  gsize size;
  GstFileExtent *extents;

  /* Under the reader's lock. */
  guint n_tasks; /* that have not ended */
  GError *error;
} Request;

/* The bytes of a request's buffer that one thread reads. */
typedef struct {
  Request *request;
  gsize start, size;
} Task;

struct _GstParallelReader {
  GThreadPool *pool;
  guint n_threads;

  GQueue requests; /* the oldest first */
  guint64 requested_bytes;

  GMutex lock;
  GCond request_ended;

  /* Under the lock. A stream has a position, so each thread needs its own. The
   * last one used is used next, since the system reads ahead for each stream.
   */
  GQueue idle_streams;
  GstReadPolicy policy;
  gboolean is_discarding;
};

/* The threads. */

static gboolean
read_bytes (GInputStream *stream, guint64 offset, guint8 *data, gsize size,
    GError **error)
{
  g_autoptr (GError) cause = NULL;
  gsize done = 0;

  if (g_seekable_seek (
          G_SEEKABLE (stream), (goffset) offset, G_SEEK_SET, NULL, &cause) &&
      g_input_stream_read_all (stream, data, size, &done, NULL, &cause) &&
      done == size)
    return TRUE;

  g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_READ,
      "The file cannot be read from byte %" G_GUINT64_FORMAT " on: %s",
      offset + done,
      cause ? cause->message
            : "it is truncated, or was shortened while it was being read");
  return FALSE;
}

static gboolean
read_task (const Task *task, GInputStream *stream, GError **error)
{
  const GstFileExtent *extent = task->request->extents;
  guint8 *data = task->request->map.data + task->start;
  gsize skipped = task->start;

  for (; skipped >= extent->size; extent++)
    skipped -= extent->size;
  for (gsize done = 0; done < task->size; extent++, skipped = 0) {
    const gsize size = MIN (extent->size - skipped, task->size - done);

    if (!read_bytes (
            stream, extent->offset + skipped, data + done, size, error))
      return FALSE;
    done += size;
  }
  return TRUE;
}

/* Call with the lock, which it releases while it reads. */
static void
run_task_locked (GstParallelReader *self, const Task *task)
{
  GInputStream *stream = g_queue_pop_head (&self->idle_streams);
  g_autoptr (GError) error = NULL;

  gst_read_policy_start_request (&self->policy, g_get_monotonic_time ());
  g_mutex_unlock (&self->lock);
  read_task (task, stream, &error);
  g_mutex_lock (&self->lock);

  g_queue_push_head (&self->idle_streams, stream);
  if (!task->request->error)
    task->request->error = g_steal_pointer (&error);

  const gboolean was_parallel = self->policy.is_parallel;
  gst_read_policy_end_request (
      &self->policy, task->size, g_get_monotonic_time ());
  if (self->policy.is_parallel != was_parallel) {
    const gint n_threads = was_parallel ? 1 : (gint) self->n_threads;

    GST_DEBUG ("Requests now run %d at a time", n_threads);
    g_thread_pool_set_max_threads (self->pool, n_threads, NULL);
  }
}

static void
run_task (gpointer data, gpointer reader)
{
  GstParallelReader *self = reader;
  g_autofree Task *task = data;

  g_mutex_lock (&self->lock);
  if (!self->is_discarding)
    run_task_locked (self, task);
  if (--task->request->n_tasks == 0)
    g_cond_signal (&self->request_ended);
  g_mutex_unlock (&self->lock);
}

/* The caller's thread. */

/* @id: (inout): of the file that the earlier streams have, or NULL
 * Returns: (transfer full) (nullable) */
static GFileInputStream *
open_stream (GFile *file, gchar **id)
{
  g_autoptr (GFileInputStream) stream = g_file_read (file, NULL, NULL);
  g_autoptr (GFileInfo) info = stream
      ? g_file_input_stream_query_info (
            stream, G_FILE_ATTRIBUTE_ID_FILE, NULL, NULL)
      : NULL;

  if (!info)
    return NULL;

  const gchar *own =
      g_file_info_get_attribute_string (info, G_FILE_ATTRIBUTE_ID_FILE);
  if (!*id)
    *id = g_strdup (own);
  return g_strcmp0 (own, *id) == 0 ? g_steal_pointer (&stream) : NULL;
}

GstParallelReader *
gst_parallel_reader_new (const gchar *path)
{
  if (!g_file_test (path, G_FILE_TEST_IS_REGULAR))
    return NULL;

  g_autoptr (GFile) file = g_vfs_get_file_for_path (g_vfs_get_local (), path);
  g_autoptr (GstParallelReader) self = g_new0 (GstParallelReader, 1);
  g_autofree gchar *id = NULL;

  g_mutex_init (&self->lock);
  g_cond_init (&self->request_ended);
  self->n_threads =
      MIN (g_get_num_processors (), GST_PARALLEL_READER_MAX_THREADS);
  self->pool = g_thread_pool_new (run_task, self, 1, FALSE, NULL);
  for (guint i = 0; i < self->n_threads; i++) {
    GFileInputStream *stream = open_stream (file, &id);

    if (!stream)
      return NULL;
    g_queue_push_head (&self->idle_streams, stream);
  }
  GST_INFO ("%s is read by up to %u threads", path, self->n_threads);
  return g_steal_pointer (&self);
}

void
gst_parallel_reader_free (GstParallelReader *self)
{
  gst_parallel_reader_discard (self);
  g_thread_pool_free (self->pool, FALSE, TRUE);
  g_queue_clear_full (&self->idle_streams, g_object_unref);
  g_cond_clear (&self->request_ended);
  g_mutex_clear (&self->lock);
  g_free (self);
}

gboolean
gst_parallel_reader_has_room (const GstParallelReader *self)
{
  return self->requests.length < MAX_REQUESTS &&
      self->requested_bytes <
      (self->n_threads + SPARE_BLOCKS) * GST_PARALLEL_READER_BLOCK_SIZE;
}

void
gst_parallel_reader_submit (GstParallelReader *self, GstBuffer *buffer,
    const GstFileExtent *extents, guint n_extents)
{
  const gsize most = GST_PARALLEL_READER_BLOCK_SIZE;
  Request *request = g_new0 (Request, 1);

  request->buffer = buffer;
  request->size = gst_buffer_get_size (buffer);
  request->extents = g_memdup2 (extents, n_extents * sizeof *extents);
  g_queue_push_tail (&self->requests, request);
  self->requested_bytes += request->size;

  if (!gst_buffer_map (buffer, &request->map, GST_MAP_WRITE)) {
    request->map.data = NULL;
    g_set_error (&request->error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_WRITE,
        "The memory that downstream offers cannot be written to");
    return;
  }

  request->n_tasks = (request->size + most - 1) / most;
  for (gsize start = 0; start < request->size; start += most) {
    const Task task = { request, start, MIN (request->size - start, most) };

    g_thread_pool_push (self->pool, g_memdup2 (&task, sizeof task), NULL);
  }
}

GstBuffer *
gst_parallel_reader_take (GstParallelReader *self, GError **error)
{
  g_autofree Request *request = g_queue_pop_head (&self->requests);

  g_mutex_lock (&self->lock);
  while (request->n_tasks > 0)
    g_cond_wait (&self->request_ended, &self->lock);
  g_mutex_unlock (&self->lock);

  self->requested_bytes -= request->size;
  g_free (request->extents);
  if (request->map.data)
    gst_buffer_unmap (request->buffer, &request->map);
  if (!request->error)
    return request->buffer;

  gst_buffer_unref (request->buffer);
  g_propagate_error (error, request->error);
  return NULL;
}

static void
set_discarding (GstParallelReader *self, gboolean is_discarding)
{
  g_mutex_lock (&self->lock);
  self->is_discarding = is_discarding;
  g_mutex_unlock (&self->lock);
}

void
gst_parallel_reader_discard (GstParallelReader *self)
{
  set_discarding (self, TRUE);
  while (self->requests.length > 0) {
    GstBuffer *buffer = gst_parallel_reader_take (self, NULL);

    gst_clear_buffer (&buffer);
  }
  set_discarding (self, FALSE);
}
