/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The control for ThreadSanitizer: two threads count under GLib's locks. With
 * the argument "race" each takes a lock of its own, which must be reported. */

#include <glib.h>

/* The sanitizer remembers only a few accesses to each 8 bytes, so this shares
 * them with nothing. */
static guint64 count;

/* The threads take turns, because the sanitizer can miss two accesses at the
 * same moment. It does not take a relaxed atomic for synchronization. */
static gint turn;

static void
await_turn (gint wanted)
{
  while (__atomic_load_n (&turn, __ATOMIC_RELAXED) != wanted)
    g_thread_yield ();
}

static void
add (GMutex *lock)
{
  g_mutex_lock (lock);
  count++;
  g_mutex_unlock (lock);
  __atomic_fetch_add (&turn, 1, __ATOMIC_RELAXED);
}

static gpointer
add_second (gpointer lock)
{
  await_turn (1);
  add (lock);
  return NULL;
}

int
main (int argc, char **argv)
{
  static GMutex locks[2];
  GThread *thread = g_thread_new ("other", add_second, &locks[0]);

  add (&locks[argc > 1 && g_str_equal (argv[1], "race")]);
  await_turn (2);
  g_thread_join (thread);
  return count == 0;
}
