/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The main job on a .npy file and an HDF5 file in RAM, against reading and
 * uploading their bytes, and against NumPy. */

#include "benchmark.h"

#include "core/base/gstclbinding.h"
#include "formats/gstparallelreader.h"

#include <glib/gstdio.h>
#include <stdlib.h>

#define LENGTH 30000
#define GPU_RECORDS 80000
#define CPU_RECORDS 12000
#define BLOCK_RECORDS 40
#define HEADER_SIZE 128
#define ROUNDS 5

/* The target is set against this many reading threads. */
#define FLOOR_THREADS 8

#define READ_SIZE (4 << 20)

#define NPY_TARGET 0.8
#define HDF5_TARGET 0.8
#define GPU_NUMPY_TARGET 3
#define CPU_NUMPY_TARGET 1.5

const gchar *
get_ram_folder (void)
{
  return g_file_test ("/dev/shm", G_FILE_TEST_IS_DIR) ? "/dev/shm"
                                                      : g_get_tmp_dir ();
}

static gchar *
make_folder (void)
{
  gchar *path = g_build_filename (get_ram_folder (), "clrecords-XXXXXX", NULL);

  require (g_mkdtemp (path) != NULL, NULL);
  return use_forward_slashes (path);
}

/* Returns: FALSE if there is no room for it */
static gboolean
write_records (const gchar *path, guint count)
{
  const gsize n_samples = (gsize) BLOCK_RECORDS * LENGTH;
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  g_autofree gint16 *block = g_new (gint16, n_samples);
  g_autofree gchar *header = g_strdup_printf (
      "{'descr': '<i2', 'fortran_order': False, 'shape': (%u, %d)}", count,
      LENGTH);
  FILE *file = g_fopen (path, "wb");

  if (!file)
    return FALSE;
  for (gsize i = 0; i < n_samples; i++)
    block[i] = (gint16) g_rand_int (random);

  fprintf (file, "\x93NUMPY\1%c%c%c%-*s\n", 0, HEADER_SIZE - 10, 0,
      HEADER_SIZE - 11, header);
  for (guint i = 0; i < count; i += BLOCK_RECORDS)
    fwrite (block, sizeof *block, n_samples, file);

  const gboolean failed = ferror (file);
  return fclose (file) == 0 && !failed;
}

typedef struct {
  const gchar *path;
  gint next; /* atomic: the block that is read next */
} Reading;

static gpointer
read_blocks (gpointer data)
{
  Reading *reading = data;
  g_autofree guint8 *block = g_malloc (READ_SIZE);
  FILE *file = g_fopen (reading->path, "rb");

  require (file != NULL && setvbuf (file, NULL, _IONBF, 0) == 0, NULL);
  while (fseek (file, (glong) g_atomic_int_add (&reading->next, 1) * READ_SIZE,
             SEEK_SET) == 0 &&
      fread (block, 1, READ_SIZE, file) == READ_SIZE)
    continue;
  require (feof (file) && fclose (file) == 0, NULL);
  return NULL;
}

/* Returns: the seconds that several threads take to read the file */
static gdouble
time_reading (const gchar *path, guint n_threads)
{
  const gint64 start = g_get_monotonic_time ();
  Reading reading = { path };
  g_autofree GThread **threads = g_new (GThread *, n_threads);

  for (guint i = 0; i < n_threads; i++)
    threads[i] = g_thread_new ("read", read_blocks, &reading);
  for (guint i = 0; i < n_threads; i++)
    g_thread_join (threads[i]);
  return seconds_since (start);
}

static GstPadProbeReturn
note_time (GstPad *pad, GstPadProbeInfo *info, gpointer time)
{
  *(gint64 *) time = g_get_monotonic_time ();
  return GST_PAD_PROBE_REMOVE;
}

/* @mebibytes: (out): the resident memory at EOS
 * Returns: the seconds from the first buffer of the element "first" to EOS */
static gdouble
time_pipeline (const Bench *bench, const gchar *description, gdouble *mebibytes)
{
  GError *error = NULL;
  g_autoptr (GstElement) pipeline = gst_parse_launch (description, &error);
  gint64 start = 0;

  require (error == NULL, &error);

  g_autoptr (GstElement) first =
      gst_bin_get_by_name (GST_BIN (pipeline), "first");
  g_autoptr (GstPad) pad = gst_element_get_static_pad (first, "src");

  share_context (bench, pipeline);
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, note_time, &start, NULL);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  run_await_end (&(Run){ pipeline }, GST_CLOCK_TIME_NONE);

  const gdouble seconds = seconds_since (start);
  *mebibytes = get_resident_mebibytes ();
  gst_element_set_state (pipeline, GST_STATE_NULL);
  return seconds;
}

/* Files that a failure left behind would go on taking up RAM. */
static gchar *folder;

static void
remove_files (void)
{
  g_autoptr (GDir) dir = folder ? g_dir_open (folder, 0, NULL) : NULL;

  for (const gchar *name; dir && (name = g_dir_read_name (dir));) {
    g_autofree gchar *path = g_build_filename (folder, name, NULL);

    g_unlink (path);
  }
  if (folder)
    g_rmdir (folder);
  g_clear_pointer (&folder, g_free);
}

/* The job on one file. */
typedef struct {
  gdouble rounds[ROUNDS];
  gdouble seconds, mebibytes;
} Job;

/* @source: the start of the launch line */
static void
run_job (
    const Bench *bench, const gchar *source, guint count, Job *job, guint round)
{
  g_autofree gchar *results = g_build_filename (folder, "results.csv", NULL);
  g_autofree gchar *description =
      g_strdup_printf ("%s name=first ! clrecordaccum records=%d ! clanalyze "
                       "! filesink location=\"%s\"",
          source, RUN_SUM, results);

  job->rounds[round] = time_pipeline (bench, description, &job->mebibytes);
  g_free (take_results (results, count));
}

typedef struct {
  Job npy, hdf5; /* the latter takes no time if it is not built */
  gdouble floor_threads_seconds, job_threads_seconds, numpy_seconds;
} Trial;

/* Returns: (transfer full) (nullable): the source for an HDF5 copy of @npy */
static gchar *
copy_to_hdf5 (const Bench *bench, const gchar *npy)
{
#ifdef HAVE_HDF5
  g_autofree gchar *description = g_strdup_printf (
      "%s name=first ! hdf5sink location=\"%s/records.h5\" overwrite=true", npy,
      folder);
  gdouble unused;

  time_pipeline (bench, description, &unused);
  return g_strdup_printf ("hdf5src location=\"%s/records.h5\"", folder);
#else
  return NULL;
#endif
}

static gdouble
time_numpy (const Bench *bench, const gchar *path, guint count)
{
  g_autofree gchar *results = g_build_filename (folder, "results.csv", NULL);
  g_autofree gchar *arguments =
      g_strdup_printf ("\"%s\" \"%s\" %d", path, results, RUN_SUM);
  g_autofree gchar *output = run_peer (bench, "numpy_file.py", arguments);

  g_free (take_results (results, count));
  return g_ascii_strtod (output, NULL);
}

/* Returns: FALSE if there is no room for the file */
static gboolean
run_trial (const Bench *bench, guint count, Trial *trial)
{
  g_autofree gchar *path = g_build_filename (folder, "records.npy", NULL);

  if (!write_records (path, count))
    return FALSE;

  g_autofree gchar *npy =
      g_strdup_printf ("filesrc location=\"%s\" ! recordparse", path);
  g_autofree gchar *hdf5 = copy_to_hdf5 (bench, npy);
  gdouble floor_threads[ROUNDS], job_threads[ROUNDS];

  *trial = (Trial){ 0 };
  run_job (bench, npy, count, &trial->npy, 0);
  for (guint i = 0; i < ROUNDS; i++) {
    floor_threads[i] = time_reading (path, FLOOR_THREADS);
    job_threads[i] = time_reading (path, GST_PARALLEL_READER_MAX_THREADS);
    run_job (bench, npy, count, &trial->npy, i);
    if (hdf5)
      run_job (bench, hdf5, count, &trial->hdf5, i);
  }

  trial->floor_threads_seconds = find_median (floor_threads, ROUNDS);
  trial->job_threads_seconds = find_median (job_threads, ROUNDS);
  trial->npy.seconds = find_median (trial->npy.rounds, ROUNDS);
  trial->hdf5.seconds = find_median (trial->hdf5.rounds, ROUNDS);
  trial->numpy_seconds = bench->peer ? time_numpy (bench, path, count) : 0;
  return TRUE;
}

static void
report_growth (const Job *tenth, const Job *whole)
{
  report ("  a tenth of the file", tenth->seconds,
      tenth->seconds / whole->seconds, "our time", 0);
  g_print ("  resident memory: %.0f MiB, and %.0f MiB for the tenth\n",
      whole->mebibytes, tenth->mebibytes);
}

static void
report_trials (
    const Bench *bench, guint count, const Trial *tenth, const Trial *whole)
{
  const gboolean is_gpu = bench->context->device.is_gpu;
  const gdouble size = 2.0 * count * LENGTH;
  const gdouble upload = size / measure_upload_rate (bench, READ_SIZE);
  const gdouble npy = whole->npy.seconds, hdf5 = whole->hdf5.seconds;

  g_print (
      "a file of %.2f GB: the job %.2f GB/s, %d reading threads %.2f GB/s, "
      "a pinned upload %.2f GB/s\n",
      size / 1e9, size / npy / 1e9, FLOOR_THREADS,
      size / whole->floor_threads_seconds / 1e9, size / upload / 1e9);
  report (".npy, sum of 4, measures, CSV", npy,
      MAX (whole->floor_threads_seconds, upload) / npy, "the lower floor",
      is_gpu ? NPY_TARGET : 0);
  report ("  " G_STRINGIFY (GST_PARALLEL_READER_MAX_THREADS) " reading threads",
      whole->job_threads_seconds, whole->job_threads_seconds / npy, "our time",
      0);
  report_growth (&tenth->npy, &whole->npy);
  if (bench->peer)
    report ("  NumPy", whole->numpy_seconds, whole->numpy_seconds / npy,
        "our time", is_gpu ? GPU_NUMPY_TARGET : CPU_NUMPY_TARGET);
  if (hdf5 > 0) {
    report (
        "the same from hdf5src", hdf5, npy / hdf5, "the .npy job", HDF5_TARGET);
    report_growth (&tenth->hdf5, &whole->hdf5);
  }
}

void
benchmark_file (const Bench *bench)
{
  const guint count = bench->context->device.is_gpu ? GPU_RECORDS : CPU_RECORDS;
  Trial tenth, whole;

  folder = make_folder ();
  call_on_giving_up (remove_files);
  if (run_trial (bench, count / 10, &tenth) && run_trial (bench, count, &whole))
    report_trials (bench, count, &tenth, &whole);
  else
    g_print ("file: skipped, as %s has no room for it\n", folder);
  remove_files ();
}
