/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* How work is timed and reported. */

#include "benchmark.h"

#include <stdlib.h>

#define ROUNDS 7
#define ROUND_SECONDS 0.05

gdouble
seconds_since (gint64 start)
{
  return (gdouble) (g_get_monotonic_time () - start) / G_USEC_PER_SEC;
}

static gdouble
time_round (const Work *work, guint repetitions)
{
  const gint64 start = g_get_monotonic_time ();

  for (guint i = 0; i < repetitions; i++)
    work->start (work->data);
  work->finish (work->data);
  return seconds_since (start) / repetitions;
}

static int
compare_seconds (const void *a, const void *b)
{
  return (*(const gdouble *) a > *(const gdouble *) b) -
      (*(const gdouble *) a < *(const gdouble *) b);
}

gdouble
find_median (gdouble *seconds, guint count)
{
  qsort (seconds, count, sizeof *seconds, compare_seconds);
  return seconds[count / 2];
}

gdouble
time_work (const Work *work)
{
  gdouble seconds[ROUNDS];

  time_round (work, 8);

  const guint repetitions = (guint) (ROUND_SECONDS / time_round (work, 2)) + 1;
  for (guint i = 0; i < ROUNDS; i++)
    seconds[i] = time_round (work, repetitions);
  return find_median (seconds, ROUNDS);
}

void
report (const gchar *what, gdouble seconds, gdouble ratio, const gchar *of,
    gdouble target)
{
  g_print ("%-38s %9.3f ms %7.3f x %-14s", what, seconds * 1e3, ratio, of);
  if (target > 0)
    g_print (" target %.2f%s", target, ratio < target ? "  MISSED" : "");
  g_print ("\n");
}

void
give_up (GError **error)
{
  g_printerr ("%s\n",
      error && *error ? (*error)->message : "The benchmark's own check failed");
  quick_exit (EXIT_FAILURE);
}

void
require_cl (cl_int status)
{
  GError *error = NULL;

  require (gst_cl_check (status, "An OpenCL call", &error), &error);
}
