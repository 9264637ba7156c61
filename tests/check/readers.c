/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The readers on seeded damage. Whatever they make of a file, they must make
 * the same of it from a pipe, and stay within their memory. */

#include "expect.h"
#include "files/gstfilereader.h"
#include "specimens.h"

#define N_TRIALS 2500

typedef struct {
  GstFileOptions options;
  guint64 first;
  GstFileReader *reader;
  GString *samples;
  GString *times;
  GError *error;
} Reading;

static void
damage (GString *file, GRand *random)
{
  static const gchar telling[] =
      "\0\1\2\xff\x7f\x80\r\n,;\t .-e#\"0129()'><fiu48";
  const gsize reach = g_rand_boolean (random) ? 200 : file->len;
  const gsize most = (gsize) 1 << g_rand_int_range (random, 0, 6);
  const gsize at = g_rand_int (random) % MIN (file->len, reach);
  const gssize n = (gssize) MIN (file->len - at - 1, most);
  const gchar c = telling[g_rand_int_range (random, 0, sizeof telling - 1)];

  switch (g_rand_int_range (random, 0, 8)) {
    case 0:
      g_string_truncate (file, at + 1);
      break;
    case 1:
      g_string_erase (file, (gssize) at, n);
      break;
    case 2:
      g_string_insert_len (file, (gssize) at, file->str + at, n);
      break;
    case 3:
      memset (file->str + at, c, n);
      break;
    case 4:
      file->str[at] = (gchar) g_rand_int (random);
      break;
    default:
      file->str[at] = c;
  }
}

static GstFileOptions
choose_options (GRand *random, Specimen specimen)
{
  GstFileOptions options = GST_FILE_OPTIONS_INIT;

  options.default_length = SPECIMEN_LENGTH;
  if (specimen != SPECIMEN_BARE && g_rand_int_range (random, 0, 8) > 0)
    return options;

  options.length = g_rand_int_range (random, 0, 12);
  options.channels = g_rand_int_range (random, 0, 11);
  options.format = g_rand_int_range (random, 0, GST_SAMPLE_TYPE_F64BE + 1);
  if (specimen == SPECIMEN_BARE) {
    options.interleaved = g_rand_boolean (random);
    options.header_bytes = g_rand_int_range (random, -1, 300);
    options.record_header_bytes = g_rand_int_range (random, -1, 4);
    options.channel_header_bytes = g_rand_int_range (random, -1, 3);
    options.record_footer_bytes = g_rand_int_range (random, -1, 4);
  }
  return options;
}

/* Takes what @input has, three records at a time. */
static void
read_on (Reading *self, GstFileInput *input)
{
  if (!self->reader && !self->error)
    self->reader = gst_file_reader_open (input, &self->options, &self->error);

  for (GstFileReader *reader = self->reader; reader && !self->error;) {
    const guint64 first = reader->next;
    const gboolean skips = first < self->first;
    const guint64 count = MIN (
        gst_file_reader_get_ready (reader), skips ? self->first - first : 3);
    const gsize size = skips ? 0 : gst_record_info_get_size (&reader->info);
    g_autofree gchar *data = g_malloc (count * size);
    gdouble times[3] = { 0 };

    gst_file_reader_read (
        reader, (guint8 *) data, skips ? NULL : times, count, &self->error);
    if (reader->next == first)
      return;
    if (!skips) {
      g_string_append_len (
          self->samples, data, (gssize) ((reader->next - first) * size));
      g_string_append_len (self->times, (gchar *) times,
          (gssize) ((reader->next - first) * sizeof *times));
    }
  }
}

/* Returns: (transfer full): all that was said about the file */
static gchar *
conclude (Reading *self)
{
  GString *said = g_string_new (self->error ? self->error->message : NULL);

  expect (self->reader || self->error, "neither a reader nor an error");
  if (!self->error)
    gst_file_reader_finish (self->reader);
  for (gchar *text;
       self->reader && (text = gst_file_reader_pop_warning (self->reader));
       g_free (text))
    g_string_append (said, text);

  g_clear_pointer (&self->reader, gst_file_reader_free);
  g_clear_error (&self->error);
  return g_string_free (said, FALSE);
}

static gboolean
read_string (
    gpointer string, guint64 offset, guint8 *data, gsize size, GError **error)
{
  memcpy (data, ((GString *) string)->str + offset, size);
  return TRUE;
}

/* Returns: whether it gave records */
static gboolean
try_file (GString *file, Specimen specimen, GRand *random)
{
  g_autoptr (GString) samples = g_string_new (NULL),
                      piped_samples = g_string_new (NULL);
  g_autoptr (GString) times = g_string_new (NULL),
                      piped_times = g_string_new (NULL);
  g_autoptr (GstFileInput) input =
      gst_file_input_new (file->len, read_string, file);
  g_autoptr (GstFileInput) pipe = gst_file_input_new_pipe ();
  const GstFileOptions options = choose_options (random, specimen);
  const guint64 first = g_rand_int_range (random, 0, 3);
  Reading whole = { options, first, NULL, samples, times };
  Reading piped = { options, first, NULL, piped_samples, piped_times };

  read_on (&whole, input);
  while (!pipe->complete) {
    const gsize most = 1U << g_rand_int_range (random, 0, 8);

    pipe->complete = pipe->size == file->len;
    gst_file_input_append (pipe, (guint8 *) file->str + pipe->size,
        MIN (file->len - pipe->size, most));
    read_on (&piped, pipe);
  }

  g_autofree gchar *said = conclude (&whole);
  g_autofree gchar *piped_said = conclude (&piped);
  expect (g_str_equal (said, piped_said) || strstr (piped_said, "Fortran"),
      "'%s', but from a pipe '%s'", said, piped_said);
  expect (g_string_equal (samples, piped_samples) &&
          g_string_equal (times, piped_times),
      "a pipe gives other records");
  return samples->len > 0;
}

GST_START_TEST (test_damaged_files)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (__i__);
  guint n_read = 0;

  for (guint trial = 0; trial < N_TRIALS; trial++) {
    g_autoptr (GString) file = specimen_new (__i__);

    for (guint i = 0; i < trial % 4; i++)
      damage (file, random);
    n_read += try_file (file, __i__, random);
  }
  expect (
      n_read > N_TRIALS / 20, "only %u files got past their headers", n_read);
}
GST_END_TEST

static Suite *
readers_suite (void)
{
  Suite *suite = suite_create ("readers");

  tcase_add_loop_test (
      suite_add_case (suite, "fuzz"), test_damaged_files, 0, N_SPECIMENS);
  return suite;
}

SUITE_MAIN (readers)
