/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The main job, from the simulator to a CSV file: flat out, and paced like a
 * card. The threads' times and the memory are read from Linux's /proc. */

#include "benchmark.h"

#include <string.h>

#define RECORD_SIZE 60000
#define SLOT_SIZE (G_GUINT64_CONSTANT (80) * RECORD_SIZE)
#define FLAT_OUT_SECONDS 2
#define FLAT_OUT_ROUNDS 5
#define PACED_RATE 66667 /* records a second: 4 GB/s */
#define SIMULATOR_THREAD "simcard"

static Run
start_run (const Bench *bench, guint rate, guint64 n_records)
{
  g_autofree gchar *settings = g_strdup_printf (
      "card-options=signal=still,rate=%u length=30000 records-per-buffer=80",
      rate);
  const Run run = run_new (bench, settings, "", n_records);

  gst_element_set_state (run.pipeline, GST_STATE_PLAYING);
  return run;
}

/* Returns: the monotonic time at which the first records left the source */
static gint64
await_first_records (const Run *run)
{
  while (run_get_statistic (run, "records") == 0)
    run_await_end (run, 200 * GST_USECOND);
  return g_get_monotonic_time ();
}

static gchar *
read_proc (const gchar *folder, const gchar *name)
{
  g_autofree gchar *path = g_build_filename (folder, name, NULL);
  gchar *text = NULL;

  return g_file_get_contents (path, &text, NULL, NULL) ? g_strchomp (text)
                                                       : g_strdup ("");
}

/* Adds @sign times each thread's processor seconds to its name in @times. */
static void
add_thread_times (GstStructure *times, gdouble sign)
{
  g_autoptr (GDir) threads = g_dir_open ("/proc/self/task", 0, NULL);
  const gchar *id;

  require (threads != NULL, NULL);
  while ((id = g_dir_read_name (threads))) {
    g_autofree gchar *folder = g_build_filename ("/proc/self/task", id, NULL);
    g_autofree gchar *name = read_proc (folder, "comm");
    g_autofree gchar *status = read_proc (folder, "stat");
    g_auto (GStrv) fields =
        g_strsplit (strrchr (status, ')') ? strrchr (status, ')') : "", " ", 0);
    gdouble total = 0;

    /* After the name come the user and system times, in hundredths. */
    if (g_strv_length (fields) < 14)
      continue;
    gst_structure_get_double (times, name, &total);
    total += sign *
        (g_ascii_strtod (fields[12], NULL) +
            g_ascii_strtod (fields[13], NULL)) /
        100;
    gst_structure_set (times, name, G_TYPE_DOUBLE, total, NULL);
  }
}

static gdouble
get_resident_mebibytes (void)
{
  g_autofree gchar *status = read_proc ("/proc/self", "status");
  const gchar *field = strstr (status, "VmRSS:");

  return field ? g_ascii_strtod (field + strlen ("VmRSS:"), NULL) / 1024 : 0;
}

/* Returns: the percent of a core that all but the simulator's thread took */
static gdouble
report_threads (const GstStructure *times, gdouble seconds)
{
  gdouble total = 0;

  g_print ("  %% of a core:");
  for (gint i = 0; i < gst_structure_n_fields (times); i++) {
    const gchar *name = gst_structure_nth_field_name (times, i);
    const gdouble share = 100 *
        g_value_get_double (gst_structure_get_value (times, name)) / seconds;

    if (share > 0)
      g_print ("  %s %.1f", name, share);
    if (!g_str_equal (name, SIMULATOR_THREAD))
      total += share;
  }
  g_print ("\n");
  return total;
}

/* The bus is shared and its speed wanders, so each round has its own floor. */
static void
run_flat_out (const Bench *bench)
{
  const gboolean on_gpu = bench->context->device.is_gpu;
  const gdouble upload_rate = measure_upload_rate (bench, SLOT_SIZE);
  const gdouble duration = on_gpu ? FLAT_OUT_SECONDS : 0.2;
  g_autoptr (GstStructure) times = gst_structure_new_empty ("threads");
  Run run =
      start_run (bench, 0, (guint64) (duration * upload_rate / RECORD_SIZE));
  const gint64 start = await_first_records (&run);

  add_thread_times (times, -1);
  const gboolean ended =
      run_await_end (&run, (GstClockTime) (duration / 2 * GST_SECOND));
  add_thread_times (times, 1);

  const gdouble profiled = seconds_since (start);
  if (!ended)
    run_await_end (&run, GST_CLOCK_TIME_NONE);

  const gdouble seconds = seconds_since (start);
  const gdouble rate = (gdouble) run.n_records * RECORD_SIZE / seconds;
  g_autofree gchar *what = g_strdup_printf (
      "whole pipeline, %.1f of %.1f GB/s", rate / 1e9, upload_rate / 1e9);

  report (
      what, seconds, rate / upload_rate, "pinned upload", on_gpu ? 0.85 : 0);
  g_print ("  backlog peak %.0f MB\n",
      (gdouble) run_get_statistic (&run, "backlog-peak") / 1e6);
  report_threads (times, profiled);
  g_free (run_end (&run));
}

void
benchmark_pipeline (const Bench *bench)
{
  for (guint i = 0; i < FLAT_OUT_ROUNDS; i++)
    run_flat_out (bench);
}

/* Looks at the middle 80 % of the run. A loss would end it with an error. */
void
benchmark_paced (const Bench *bench)
{
  const GstClockTime tenth =
      (GstClockTime) (bench->paced_seconds * GST_SECOND / 10);
  g_autoptr (GstStructure) times = gst_structure_new_empty ("threads");
  Run run = start_run (
      bench, PACED_RATE, (guint64) (bench->paced_seconds * PACED_RATE));

  await_first_records (&run);
  run_await_end (&run, tenth);

  const gint64 start = g_get_monotonic_time ();
  const gdouble memory_before = get_resident_mebibytes ();

  add_thread_times (times, -1);
  run_await_end (&run, 8 * tenth);
  add_thread_times (times, 1);

  const gdouble seconds = seconds_since (start);
  const gdouble memory_after = get_resident_mebibytes ();

  run_await_end (&run, GST_CLOCK_TIME_NONE);
  g_print ("paced at 4 GB/s for %.0f s: %" G_GUINT64_FORMAT
           " records, %" G_GUINT64_FORMAT " lost, backlog peak %.0f MB\n",
      bench->paced_seconds, run_get_statistic (&run, "records"),
      run_get_statistic (&run, "records-lost"),
      (gdouble) run_get_statistic (&run, "backlog-peak") / 1e6);
  g_print ("  resident memory %.1f MiB, then %.1f MiB\n", memory_before,
      memory_after);

  const gdouble total = report_threads (times, seconds);
  g_print ("  all but the simulator's, the driver's too: %.1f %%; target under "
           "25%s\n",
      total, total < 25 ? "" : "  MISSED");
  g_free (run_end (&run));
}
