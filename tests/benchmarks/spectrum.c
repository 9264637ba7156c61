/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* clrecordfft, on records that are on the device already. */

#include "benchmark.h"

#define LENGTH 30000
#define CPU_RECORDS 100

/* Of PyTorch's time over ours: ours may be half as long again. */
#define TARGET (1 / 1.5)

static GstRecordInfo
make_info (const gchar *format, guint length)
{
  return (GstRecordInfo){ gst_record_format_from_name (format), length, 1, 1e9,
    TRUE };
}

/* The ratio counts the bytes of the records alone. */
static gdouble
time_line (const Bench *bench, const gchar *what, const gchar *line,
    GstRecordInfo info, guint count)
{
  const gsize size = count * gst_record_info_get_size (&info);
  g_autoptr (GstBuffer) input = make_random_records (bench, info.format, size);
  const gdouble seconds = time_element (bench, line, &info, input);

  report (what, seconds, (gdouble) size / seconds / bench->copy_rate,
      "device copy", 0);
  return seconds;
}

static void
benchmark_mean (const Bench *bench, guint count)
{
  const GstRecordInfo info = make_info ("F32LE", LENGTH);
  g_autofree gchar *mean =
      g_strdup_printf ("clrecordaccum records=%u average=true", count);
  g_autofree gchar *line = g_strconcat ("clrecordfft ! ", mean, NULL);
  g_autofree gchar *what =
      g_strdup_printf ("mean spectrum of %u x %u", count, LENGTH);
  const gdouble seconds = time_line (bench, what, line, info, count);

  time_line (bench, "  the spectra alone", "clrecordfft", info, count);
  time_line (bench, "  their mean alone", mean,
      make_info ("F32LE", LENGTH / 2 + 1), count);

  if (bench->peer) {
    g_autofree gchar *arguments = g_strdup_printf ("%u %u", count, LENGTH);
    g_autofree gchar *output = run_peer (bench, "torch_spectrum.py", arguments);
    gchar *rest;
    const gdouble windowed = g_ascii_strtod (output, &rest);
    const gdouble bare = g_ascii_strtod (rest, NULL);

    report ("  PyTorch", windowed, windowed / seconds, "our time", TARGET);
    report ("  PyTorch with no window", bare, bare / seconds, "our time", 0);
  }
}

/* Every length comes in as many samples. */
void
benchmark_spectrum (const Bench *bench)
{
  static const guint lengths[] = { 4096, 20882, LENGTH, 50000 };
  const guint count =
      bench->context->device.is_gpu ? bench->n_records / 4 : CPU_RECORDS;

  benchmark_mean (bench, count);
  for (gsize i = 0; i < G_N_ELEMENTS (lengths); i++) {
    g_autofree gchar *what =
        g_strdup_printf ("spectra of S16LE, length %u", lengths[i]);

    time_line (bench, what, "clrecordfft", make_info ("S16LE", lengths[i]),
        count * LENGTH / lengths[i]);
  }
}
