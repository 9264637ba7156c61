/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The control for ThreadSanitizer: two threads count under GLib's locks. With
 * the argument "race" each takes a lock of its own, which must be reported. */

#include <glib.h>

static guint count;

static gpointer
add (gpointer lock)
{
  g_mutex_lock (lock);
  count++;
  g_mutex_unlock (lock);
  return NULL;
}

int
main (int argc, char **argv)
{
  static GMutex locks[2];
  GThread *thread = g_thread_new ("other", add, &locks[0]);

  add (&locks[argc > 1 && g_str_equal (argv[1], "race")]);
  g_thread_join (thread);
  return count == 0;
}
