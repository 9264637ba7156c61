/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What capture withstands without a loss: long kernels, and a high rate. A run
 * ends at its first loss, and the next one asks for less. */

#include "benchmark.h"

#include <string.h>

#define LENGTH 25000
#define RECORD_SIZE (LENGTH * sizeof (gint16))
#define SLOT_RECORDS 80
#define CARD_RATE 80000 /* records a second: 4 GB/s */

#define BATCH_RECORDS 30000
#define KERNEL_SECONDS 0.2
#define FIFO_STEP_MIB 128
#define MAX_FIFO_MIB 2048

#define CEILING_SECONDS 20
#define CEILING_STEP 0.9
#define CEILING_TARGET 20e9

static Run
make_run (const Bench *bench, const gchar *signal, guint rate, guint fifo_mib,
    gdouble seconds)
{
  g_autofree gchar *settings = g_strdup_printf (
      "card-options=kind=%s,signal=%s,rate=%u,fifo=%uM transport=%s length=%d "
      "records-per-buffer=%d",
      bench->kind, signal, rate, fifo_mib, bench->transport, LENGTH,
      SLOT_RECORDS);
  Run run =
      run_new (bench, settings, "measure=min,max", (guint64) (seconds * rate));

  run.may_overrun = TRUE;
  return run;
}

/* Returns: TRUE if nothing was lost */
static gboolean
play (const Run *run)
{
  PauseWatch *watch = pause_watch_start ();

  gst_element_set_state (run->pipeline, GST_STATE_PLAYING);
  run_await_end (run, GST_CLOCK_TIME_NONE);

  const gdouble pause = pause_watch_end (watch);
  const gboolean whole = run_get_statistic (run, "overruns") == 0;
  g_print ("%" G_GUINT64_FORMAT " records, %s, backlog peak %.0f MB\n",
      run_get_statistic (run, "records"), whole ? "none lost" : "then a loss",
      (gdouble) run_get_statistic (run, "backlog-peak") / 1e6);
  g_print ("  the host's longest pause was %.1f ms\n", pause * 1e3);
  return whole;
}

/* With the least and the greatest sample of a sum right, all of them are. */
static void
check_counter (const gchar *table)
{
  gchar *cursor = strchr (table, '\n');

  for (guint64 sum = 0; cursor[1]; sum++) {
    const guint64 first = sum * RUN_SUM % 32768;
    const guint64 expected = first * RUN_SUM + RUN_SUM * (RUN_SUM - 1) / 2;

    require (g_ascii_strtoull (cursor + 1, &cursor, 10) == sum, NULL);
    for (guint i = 0; i < 2; i++)
      require (
          g_ascii_strtod (cursor + 1, &cursor) == (gdouble) expected, NULL);
  }
  g_print ("  every sample of every sum is right\n");
}

static GstPadProbeReturn
launch_after_batch (GstPad *pad, GstPadProbeInfo *info, gpointer load)
{
  const GstBuffer *buffer = GST_PAD_PROBE_INFO_BUFFER (info);

  if (buffer->offset / BATCH_RECORDS != buffer->offset_end / BATCH_RECORDS)
    load_launch (load);
  return GST_PAD_PROBE_OK;
}

static gboolean
survives_load (
    const Bench *bench, Load *load, const gchar *signal, guint fifo_mib)
{
  Run run = make_run (bench, signal, CARD_RATE, fifo_mib, bench->paced_seconds);
  g_autoptr (GstPad) pad = gst_element_get_static_pad (run.source, "src");
  gdouble seconds;

  gst_pad_add_probe (
      pad, GST_PAD_PROBE_TYPE_BUFFER, launch_after_batch, load, NULL);
  g_print ("4 GB/s with long kernels, transport=%s, kind=%s, signal=%s, "
           "fifo=%uM: ",
      bench->transport, bench->kind, signal, fifo_mib);

  const gboolean whole = play (&run);
  g_autofree gchar *table = run_end (&run);
  const guint n_kernels = load_collect (load, &seconds);

  g_print ("  %u kernels of %.1f ms\n", n_kernels, seconds * 1e3);
  if (g_str_equal (signal, "counter"))
    check_counter (table);
  return whole;
}

static void
find_least_fifo (const Bench *bench, Load *load, const gchar *signal)
{
  guint fifo_mib = bench->fifo_mib;

  while (fifo_mib <= MAX_FIFO_MIB &&
      !survives_load (bench, load, signal, fifo_mib))
    fifo_mib += FIFO_STEP_MIB;

  g_print ("signal=%s: ", signal);
  if (fifo_mib > MAX_FIFO_MIB)
    g_print ("no fifo up to %dM is enough", MAX_FIFO_MIB);
  else
    g_print (
        "%.0f s without a loss took fifo=%uM", bench->paced_seconds, fifo_mib);
  if (g_str_equal (bench->transport, "host"))
    g_print ("; target 0%s", fifo_mib > 0 ? "  MISSED" : "");
  g_print ("\n");
}

/* Still slots cost the host next to nothing, like a card's DMA. A counter shows
 * that the samples are right, but writing it can take a whole core, and then
 * the simulator itself falls behind. A peer cannot write one this fast. */
void
benchmark_stalls (const Bench *bench)
{
  Load *load = load_new (bench->context, KERNEL_SECONDS);

  find_least_fifo (bench, load, "still");
  if (g_str_equal (bench->transport, "host"))
    find_least_fifo (bench, load, "counter");
  load_free (load);
}

void
benchmark_ceiling (const Bench *bench)
{
  const gdouble upload_rate =
      measure_upload_rate (bench, SLOT_RECORDS * RECORD_SIZE);
  gdouble rate = upload_rate;
  gboolean whole = FALSE;

  while (!whole && rate > upload_rate / 20) {
    rate *= CEILING_STEP;

    Run run = make_run (
        bench, "still", (guint) (rate / RECORD_SIZE), 0, CEILING_SECONDS);

    g_print ("paced at %.1f GB/s, transport=%s, kind=%s: ", rate / 1e9,
        bench->transport, bench->kind);
    whole = play (&run);
    g_free (run_end (&run));
  }
  g_print ("highest rate held for %d s: %.1f GB/s, %.2f x pinned upload; "
           "target 20 GB/s%s\n",
      CEILING_SECONDS, whole ? rate / 1e9 : 0, whole ? rate / upload_rate : 0,
      whole && rate >= CEILING_TARGET ? "" : "  MISSED");
}
