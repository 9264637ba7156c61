/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Whole launch lines with default settings, from the simulator to a file: flat
 * out, and paced like a card. */

#include "benchmark.h"

#include <glib/gstdio.h>

/* Of the floor's uploads: the size of directgmasrc's largest buffers. */
#define UPLOAD_SIZE (32 << 20)

#define FLAT_OUT_ROUNDS 5
#define QUBIT_LENGTH 1024
#define PACED_RATE 4e9 /* bytes a second */

typedef struct {
  const gchar *name;
  Run (*build) (const Bench *bench, const gchar *source_settings,
      const gchar *analysis_settings, guint64 n_records);
  const gchar *analysis_settings;
  guint length;

  /* Flat out, the least ratio to the upload. Paced, the most percent of a core.
   * 0 is none. */
  gdouble target;

  const gchar *signal; /* (nullable): in place of random samples */
  gdouble sample_rate; /* 0 for the simulator's own */
} Line;

static gdouble
get_record_size (const Line *line)
{
  return (gdouble) line->length * sizeof (gint16);
}

/* @rate: bytes a second, or 0 for as fast as they are taken
 * @size: the bytes of the whole run */
static Run
start_run (const Bench *bench, const Line *line, gdouble rate, gdouble size)
{
  g_autofree gchar *settings =
      g_strdup_printf ("card-options=kind=%s,signal=%s,repeat=true,rate=%u "
                       "transport=%s length=%u sample-rate=%.0f",
          bench->kind, line->signal ? line->signal : "still",
          (guint) (rate / get_record_size (line) + 0.5), bench->transport,
          line->length, line->sample_rate);
  const Run run = line->build (bench, settings, line->analysis_settings,
      (guint64) (size / get_record_size (line)));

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

/* The bus is shared and its speed wanders, so each round has its own floor.
 * Returns: the ratio to that */
static gdouble
run_flat_out (const Bench *bench, const Line *line, gdouble duration)
{
  const gdouble upload_rate = measure_upload_rate (bench, UPLOAD_SIZE);
  g_autoptr (GstStructure) times = gst_structure_new_empty ("threads");
  Run run = start_run (bench, line, 0, duration * upload_rate);
  const gint64 start = await_first_records (&run);

  add_thread_times (times, -1);
  const gboolean ended =
      run_await_end (&run, (GstClockTime) (duration / 2 * GST_SECOND));
  add_thread_times (times, 1);

  const gdouble profiled = seconds_since (start);
  if (!ended)
    run_await_end (&run, GST_CLOCK_TIME_NONE);

  const gdouble rate =
      (gdouble) run.n_records * get_record_size (line) / seconds_since (start);

  g_print ("  %.1f of %.1f GB/s, backlog peak %.0f MB\n", rate / 1e9,
      upload_rate / 1e9,
      (gdouble) run_get_statistic (&run, "backlog-peak") / 1e6);
  report_threads (times, profiled);
  g_free (run_end (&run));
  return rate / upload_rate;
}

static void
benchmark_line (const Bench *bench, const Line *line)
{
  const gboolean on_gpu = bench->context->device.is_gpu;
  const gdouble duration = on_gpu ? 1 : 0.05;
  g_autofree gchar *what =
      g_strdup_printf ("%s, length %u", line->name, line->length);
  gdouble ratios[FLAT_OUT_ROUNDS];

  for (guint i = 0; i < FLAT_OUT_ROUNDS; i++)
    ratios[i] = run_flat_out (bench, line, duration);

  const gdouble ratio = find_median (ratios, FLAT_OUT_ROUNDS);
  report (what, duration / ratio, ratio, "pinned upload",
      on_gpu ? line->target : 0);
}

void
benchmark_pipeline (const Bench *bench)
{
  static const Line lines[] = {
    { "sums as CSV", run_new, "", 1024, 0.85 },
    { "sums as CSV", run_new, "", 6000, 0.85 },
    { "sums as CSV", run_new, "", 30000, 0.85 },
    { "sums as CSV", run_new, "", 50000, 0.85 },
    { "records as a table", run_new_without_sums, "output=table", 1024, 0.85 },
    { "records as a table", run_new_without_sums, "output=table", 128, 0.4 },
    { "records as CSV", run_new_without_sums, "", 1024, 0.85 },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (lines); i++)
    benchmark_line (bench, &lines[i]);
}

void
benchmark_qubit (const Bench *bench)
{
  g_autofree gchar *path = write_weights (QUBIT_LENGTH, 1);
  g_autofree gchar *settings = g_strdup_printf (
      "measure=\"state=dot('%s')@0>0\" batch=100000 cycle=50", path);

  benchmark_line (bench,
      &(Line){
          "qubit states", run_new_without_sums, settings, QUBIT_LENGTH, 0.9 });
  g_unlink (path);
}

void
benchmark_shaping (const Bench *bench)
{
  benchmark_line (bench,
      &(Line){ "the energy chain", run_new_shaped, "measure=max", 8192, 0.9 });
}

void
benchmark_histogram_lines (const Bench *bench)
{
  static const Line lines[] = {
    { "a histogram of the means", run_new_without_sums,
        "! clhistogram x=mean range=-8192:8192", 128, 0.85 },
#ifdef HAVE_CAIRO
    { "the whole energy line", run_new_energy, "", 8192, 0.9, "gammas",
        62.5e6 },
    { "the whole energy line", run_new_energy, "", 30000, 0.9, "gammas" },
#endif
  };

  for (gsize i = 0; i < G_N_ELEMENTS (lines); i++)
    benchmark_line (bench, &lines[i]);
}

/* Looks at the middle 80 % of the run. A loss would end it with an error. */
static void
run_paced (const Bench *bench, const Line *line)
{
  const GstClockTime tenth =
      (GstClockTime) (bench->paced_seconds * GST_SECOND / 10);
  g_autoptr (GstStructure) times = gst_structure_new_empty ("threads");
  Run run =
      start_run (bench, line, PACED_RATE, bench->paced_seconds * PACED_RATE);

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
  g_print ("%s, length %u, paced at 4 GB/s for %.0f s: %" G_GUINT64_FORMAT
           " records, %" G_GUINT64_FORMAT " lost, backlog peak %.0f MB\n",
      line->name, line->length, bench->paced_seconds,
      run_get_statistic (&run, "records"),
      run_get_statistic (&run, "records-lost"),
      (gdouble) run_get_statistic (&run, "backlog-peak") / 1e6);
  g_print ("  resident memory %.1f MiB, then %.1f MiB\n", memory_before,
      memory_after);

  const gdouble total = report_threads (times, seconds);

  g_print ("  all but the simulator's, the driver's too: %.1f %%", total);
  if (line->target > 0)
    g_print ("; target under %.0f%s", line->target,
        total < line->target ? "" : "  MISSED");
  g_print ("\n");
  g_free (run_end (&run));
}

void
benchmark_paced (const Bench *bench)
{
  static const Line lines[] = {
    { "sums as CSV", run_new, "", 30000, 25 },
    { "sums as CSV", run_new, "", 1024 },
    { "records as CSV", run_new_without_sums, "", 1024 },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (lines); i++)
    run_paced (bench, &lines[i]);
}
