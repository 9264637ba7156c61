/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Preloaded, this tells ThreadSanitizer how GLib and GStreamer order threads.
 * They are not instrumented, and use futexes and atomics that it cannot see.
 * Each function stands in front of the one of its name. */

#define _GNU_SOURCE

#include <dlfcn.h>
#include <gst/gst.h>
#include <sanitizer/tsan_interface.h>

/* The library's own function. */
#define NEXT(name) \
  ({ \
    static void *found; \
    void *next = __atomic_load_n (&found, __ATOMIC_RELAXED); \
    if (!next) { \
      next = dlsym (RTLD_NEXT, #name); \
      __atomic_store_n (&found, next, __ATOMIC_RELAXED); \
    } \
    (__typeof__ (&(name))) next; \
  })

void
g_mutex_lock (GMutex *mutex)
{
  NEXT (g_mutex_lock) (mutex);
  __tsan_acquire (mutex);
}

gboolean
g_mutex_trylock (GMutex *mutex)
{
  const gboolean locked = NEXT (g_mutex_trylock) (mutex);

  if (locked)
    __tsan_acquire (mutex);
  return locked;
}

void
g_mutex_unlock (GMutex *mutex)
{
  __tsan_release (mutex);
  NEXT (g_mutex_unlock) (mutex);
}

void
g_rec_mutex_lock (GRecMutex *mutex)
{
  NEXT (g_rec_mutex_lock) (mutex);
  __tsan_acquire (mutex);
}

gboolean
g_rec_mutex_trylock (GRecMutex *mutex)
{
  const gboolean locked = NEXT (g_rec_mutex_trylock) (mutex);

  if (locked)
    __tsan_acquire (mutex);
  return locked;
}

void
g_rec_mutex_unlock (GRecMutex *mutex)
{
  __tsan_release (mutex);
  NEXT (g_rec_mutex_unlock) (mutex);
}

void
g_cond_wait (GCond *cond, GMutex *mutex)
{
  __tsan_release (mutex);
  NEXT (g_cond_wait) (cond, mutex);
  __tsan_acquire (mutex);
}

gboolean
g_cond_wait_until (GCond *cond, GMutex *mutex, gint64 end)
{
  __tsan_release (mutex);

  const gboolean signalled = NEXT (g_cond_wait_until) (cond, mutex, end);
  __tsan_acquire (mutex);
  return signalled;
}

gboolean (g_once_init_enter) (volatile void *location)
{
  const gboolean is_first = NEXT (g_once_init_enter) (location);

  __tsan_acquire ((void *) location);
  return is_first;
}

void (g_once_init_leave) (volatile void *location, gsize result)
{
  __tsan_release ((void *) location);
  NEXT (g_once_init_leave) (location, result);
}

static gpointer
acquire (gpointer item)
{
  if (item)
    __tsan_acquire (item);
  return item;
}

void
g_async_queue_push (GAsyncQueue *queue, gpointer item)
{
  __tsan_release (item);
  NEXT (g_async_queue_push) (queue, item);
}

gpointer
g_async_queue_pop (GAsyncQueue *queue)
{
  return acquire (NEXT (g_async_queue_pop) (queue));
}

gpointer
g_async_queue_try_pop (GAsyncQueue *queue)
{
  return acquire (NEXT (g_async_queue_try_pop) (queue));
}

gpointer
g_async_queue_timeout_pop (GAsyncQueue *queue, guint64 timeout)
{
  return acquire (NEXT (g_async_queue_timeout_pop) (queue, timeout));
}

typedef struct {
  GFunc func;
  gpointer data;
} Work;

static void
do_work (gpointer item, gpointer data)
{
  const Work *work = data;

  __tsan_acquire (item);
  work->func (item, work->data);
  __tsan_release (data);
}

GThreadPool *
g_thread_pool_new (GFunc func, gpointer user_data, gint max_threads,
    gboolean exclusive, GError **error)
{
  Work *work = g_memdup2 (&(Work){ func, user_data }, sizeof *work);

  return NEXT (g_thread_pool_new) (
      do_work, work, max_threads, exclusive, error);
}

gboolean
g_thread_pool_push (GThreadPool *pool, gpointer data, GError **error)
{
  __tsan_release (data);
  return NEXT (g_thread_pool_push) (pool, data, error);
}

void
g_thread_pool_free (GThreadPool *pool, gboolean immediate, gboolean wait_)
{
  gpointer work = pool->user_data;

  NEXT (g_thread_pool_free) (pool, immediate, wait_);
  if (wait_)
    g_free (acquire (work));
}

/* Whoever frees an object comes after all who held it. */

static _Thread_local GDestroyNotify clear_box;

static void
acquire_and_clear (gpointer box)
{
  __tsan_acquire (box);
  if (clear_box)
    clear_box (box);
}

void
g_atomic_rc_box_release_full (gpointer box, GDestroyNotify clear)
{
  __tsan_release (box);
  clear_box = clear;
  NEXT (g_atomic_rc_box_release_full) (box, acquire_and_clear);
}

/* Returns: FALSE, and leaves @count alone, for the last reference */
static gboolean
drop_unless_last (gint *count)
{
  for (gint seen; (seen = g_atomic_int_get (count)) > 1;)
    if (g_atomic_int_compare_and_exchange (count, seen, seen - 1))
      return TRUE;
  return FALSE;
}

/* GStreamer's calls to itself pass these functions by, as when a buffer lets go
 * of its memory. */

static void
acquire_count (gpointer unused, GstMiniObject *object)
{
  __tsan_acquire (&object->refcount);
}

void
gst_memory_init (GstMemory *mem, GstMemoryFlags flags, GstAllocator *allocator,
    GstMemory *parent, gsize maxsize, gsize align, gsize offset, gsize size)
{
  NEXT (gst_memory_init)
  (mem, flags, allocator, parent, maxsize, align, offset, size);
  gst_mini_object_weak_ref (GST_MINI_OBJECT (mem), acquire_count, NULL);
}

static void
release_memories (GstBuffer *buffer)
{
  for (guint i = 0; i < gst_buffer_n_memory (buffer); i++) {
    GstMemory *memory = gst_buffer_peek_memory (buffer, i);

    if (memory->parent)
      __tsan_release (&memory->parent->mini_object.refcount);
    __tsan_release (&memory->mini_object.refcount);
  }
}

void
gst_mini_object_unref (GstMiniObject *object)
{
  if (GST_IS_BUFFER (object))
    release_memories (GST_BUFFER (object));
  if (!drop_unless_last (&object->refcount))
    NEXT (gst_mini_object_unref) (object);
}

void
g_object_unref (gpointer object)
{
  if (!drop_unless_last ((gint *) &((GObject *) object)->ref_count))
    NEXT (g_object_unref) (object);
}
