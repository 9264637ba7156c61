/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* How late a napping thread wakes. That shows a pause of the whole host, which
 * can explain a loss. It misses a pause of another thread alone. */

#include "benchmark.h"

#define NAP G_TIME_SPAN_MILLISECOND

struct _PauseWatch {
  GThread *thread;
  gint ending; /* atomic */
  gdouble longest;
};

static gpointer
watch (gpointer data)
{
  PauseWatch *self = data;

  for (gint64 last = g_get_monotonic_time ();
       !g_atomic_int_get (&self->ending);) {
    g_usleep (NAP);

    const gint64 now = g_get_monotonic_time ();
    self->longest =
        MAX (self->longest, (gdouble) (now - last - NAP) / G_USEC_PER_SEC);
    last = now;
  }
  return NULL;
}

PauseWatch *
pause_watch_start (void)
{
  PauseWatch *self = g_new0 (PauseWatch, 1);

  self->thread = g_thread_new ("pausewatch", watch, self);
  return self;
}

gdouble
pause_watch_end (PauseWatch *self)
{
  g_autofree PauseWatch *ended = self;

  g_atomic_int_set (&ended->ending, TRUE);
  g_thread_join (ended->thread);
  return ended->longest;
}
