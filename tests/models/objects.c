/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "objects.h"

#include <pthread.h>

typedef struct {
  ObjectKind kind;
  guint references;
  guint generation;
  bool marked;
} Object;

static GMutex lock;
static GHashTable *objects;
static atomic_llong live[N_OBJECT_KINDS];
static guint generation;

static void
enter_child (void)
{
  generation++;
}

void
objects_start (void)
{
  objects = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  pthread_atfork (NULL, NULL, enter_child);
}

void *
objects_ref (ObjectKind kind, void *handle)
{
  if (!handle)
    return NULL;

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  Object *object = g_hash_table_lookup (objects, handle);

  if (!object) {
    object = g_new (Object, 1);
    *object = (Object){ .kind = kind, .generation = generation };
    g_hash_table_insert (objects, handle, object);
  }
  object->references++;
  live[kind]++;
  return handle;
}

cl_int
objects_ref_event (const cl_event *event, cl_int status)
{
  if (event && status == CL_SUCCESS)
    objects_ref (OBJECT_EVENT, *event);
  return status;
}

void
objects_unref (ObjectKind kind, void *handle)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  Object *object = g_hash_table_lookup (objects, handle);

  if (object && --object->references == 0)
    g_hash_table_remove (objects, handle);
  live[kind]--;
}

bool
objects_has (void *handle)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  return g_hash_table_contains (objects, handle);
}

bool
objects_mark (void *handle)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  Object *object = g_hash_table_lookup (objects, handle);
  const bool first = object && !object->marked;

  if (first)
    object->marked = true;
  return first;
}

void
objects_foreach (ObjectFunc func, void *data)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  GHashTableIter iter;
  void *handle, *value;

  g_hash_table_iter_init (&iter, objects);
  while (g_hash_table_iter_next (&iter, &handle, &value)) {
    const Object *object = value;

    if (object->generation == generation)
      func (object->kind, handle, data);
  }
}

const char *
objects_get_kind_name (ObjectKind kind)
{
  static const char *const names[N_OBJECT_KINDS] = { "contexts", "queues",
    "mems", "programs", "kernels", "events" };

  return names[kind];
}

gint64
objects_count (ObjectKind kind)
{
  return live[kind];
}

void
objects_report (FILE *file)
{
  for (ObjectKind kind = 0; kind < N_OBJECT_KINDS; kind++)
    fprintf (
        file, "live_%s %lld\n", objects_get_kind_name (kind), live[kind] + 0);
}
