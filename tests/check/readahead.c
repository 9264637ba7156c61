/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Reading a file with several requests in flight. */

#include "formats/gstreadahead.h"
#include "formats/gstreadpolicy.h"
#include "programfiles.h"

#include <glib/gstdio.h>

#define BLOCK GST_PARALLEL_READER_BLOCK_SIZE
#define FILE_SIZE (5 * BLOCK + 1234)

/* The policy. */

/* Reads @n_blocks from simulated storage with those rates, in GB/s.
 * Returns: the rate of it all */
static gdouble
simulate (
    GstReadPolicy *policy, guint n_blocks, gdouble serial, gdouble parallel)
{
  const gint64 start = policy->changed_at;
  gint64 now = start, idle = 0;
  guint done = 0;

  while (done < n_blocks) {
    const guint n = policy->is_parallel ? 8 : 1;
    const gdouble rate = policy->is_parallel ? parallel : serial;

    /* The time that downstream takes must not count against the storage. */
    now += 5000;
    idle += 5000;
    for (guint i = 0; i < n; i++)
      gst_read_policy_start_request (policy, now);
    for (guint i = 0; i < n; i++, done++) {
      now += (gint64) (BLOCK / rate / 1000);
      gst_read_policy_end_request (policy, BLOCK, now);
    }
  }
  return (gdouble) done * BLOCK / (gdouble) (now - start - idle) / 1000;
}

GST_START_TEST (test_each_kind_of_storage_is_read_at_its_best_rate)
{
  static const struct {
    gdouble serial, parallel, least;
  } kinds[] = {
    { 4.5, 28, 27 },      /* RAM */
    { 1.5, 6, 5.9 },      /* an NVMe SSD */
    { 0.25, 0.05, 0.25 }, /* a spinning disk */
    { 1.2, 0.5, 1.15 },   /* an array of them */
  };
  GstReadPolicy policy = { 0 };
  const gdouble rate =
      simulate (&policy, 5000, kinds[__i__].serial, kinds[__i__].parallel);

  expect (rate >= kinds[__i__].least, "%g GB/s", rate);
}
GST_END_TEST

GST_START_TEST (test_a_partly_cached_file_on_a_spinning_disk)
{
  GstReadPolicy policy = { 0 };

  simulate (&policy, 100, 4.5, 28);
  fail_unless (policy.is_parallel);
  simulate (&policy, 16, 0.25, 0.05);
  fail_unless (simulate (&policy, 1000, 0.25, 0.05) >= 0.25);
  simulate (&policy, 100, 4.5, 28);
  fail_unless (policy.is_parallel);
}
GST_END_TEST

/* The readers. */

static guint8 *content;
static guint64 pulled;

static void
write_input (void)
{
  content = g_malloc (FILE_SIZE);
  for (gsize i = 0; i < FILE_SIZE; i++)
    content[i] = (guint8) ((guint32) (i * 2654435761U) >> 24);
  folder_write ("input", (gchar *) content, FILE_SIZE);
  pulled = 0;
}

static void
free_input (void)
{
  g_free (content);
}

static GstBuffer *
allocate (gsize size)
{
  return gst_buffer_new_allocate (NULL, size, NULL);
}

static gboolean
pull (gpointer unused, guint64 offset, guint8 *data, gsize size, GError **error)
{
  pulled += size;
  memcpy (data, content + offset, size);
  return TRUE;
}

GST_START_TEST (test_requests_are_gathered_and_come_back_in_order)
{
  g_autoptr (GstParallelReader) reader = gst_parallel_reader_new ("input");
  g_autoptr (GError) error = NULL;
  const GstFileExtent beyond = { FILE_SIZE - 5, 10 };
  guint n;

  /* It has the file open, so the name no longer matters. Windows refuses to
   * rename such a file. */
  g_rename ("input", "moved");

  /* The room grows with the number of processors, up to 64 MiB. */
  for (n = 0; n < 6 || gst_parallel_reader_has_room (reader); n++) {
    const GstFileExtent extents[] = { { 3 * BLOCK + n, BLOCK - 1 }, { 7, 3 },
      { n, BLOCK + 99 } };

    fail_unless (2 * BLOCK * n < 64 << 20);
    gst_parallel_reader_submit (reader, allocate (2 * BLOCK + 101), extents, 3);
  }
  gst_parallel_reader_submit (reader, allocate (10), &beyond, 1);
  gst_parallel_reader_submit (reader, allocate (10), &beyond, 1);
  fail_if (gst_parallel_reader_has_room (reader));

  for (guint i = 0; i < n; i++) {
    g_autoptr (GstBuffer) buffer = gst_parallel_reader_take (reader, &error);

    expect_ok (buffer);
    fail_if (gst_buffer_memcmp (buffer, 0, content + 3 * BLOCK + i, BLOCK - 1));
    fail_if (gst_buffer_memcmp (buffer, BLOCK - 1, content + 7, 3));
    fail_if (gst_buffer_memcmp (buffer, BLOCK + 2, content + i, BLOCK + 99));
  }
  expect_refusal (gst_parallel_reader_take (reader, &error), "truncated");
  fail_unless (gst_parallel_reader_has_room (reader));
  fail_if (gst_parallel_reader_new ("missing"));
  fail_if (gst_parallel_reader_new ("."));
}
GST_END_TEST

static void
expect_copy (GstReadAhead *ahead, guint64 offset, gsize size)
{
  g_autofree guint8 *data = g_malloc (size);

  fail_unless (
      gst_read_ahead_copy (ahead, offset, data, size, FILE_SIZE, NULL));
  fail_if (memcmp (data, content + offset, size));
}

GST_START_TEST (test_copies_are_read_ahead_only_while_they_are_in_order)
{
  GstReadAhead *ahead = gst_read_ahead_new ("input", pull, NULL);

  /* The second pass starts with a jump, and its reads overlap. */
  for (gsize overlap = 0; overlap <= 50000; overlap += 50000) {
    pulled = 0;
    for (gsize at = 0; at < FILE_SIZE; at += 300001 - overlap)
      expect_copy (ahead, at, MIN (300001, FILE_SIZE - at));
    fail_unless (pulled > BLOCK && pulled < 3 * BLOCK / 2);
  }

  pulled = 0;
  for (gsize at = 0; at < 5 * BLOCK; at += BLOCK / 2)
    expect_copy (ahead, at, 24);
  expect_equal (pulled, 10 * 24);
  gst_read_ahead_free (ahead);
}
GST_END_TEST

GST_START_TEST (test_a_file_with_other_bytes_is_not_used)
{
  GstReadAhead *ahead = gst_read_ahead_new ("input", pull, NULL);
  GstRecordBlockPool *pool = gst_record_block_pool_new (NULL, BLOCK);
  const GstBlockRange range = { 0, FILE_SIZE, BLOCK, pool };

  for (gsize i = 0; i < FILE_SIZE; i++)
    content[i]++;
  fail_if (gst_read_ahead_take (ahead, &range));
  for (gsize at = 0; at < 5 * BLOCK; at += BLOCK)
    expect_copy (ahead, at, BLOCK);
  gst_read_ahead_free (ahead);
  gst_record_block_pool_free (pool);
}
GST_END_TEST

static Suite *
readahead_suite (void)
{
  Suite *suite = suite_create ("readahead");
  TCase *policy = suite_add_case (suite, "policy");
  TCase *readers = suite_add_case (suite, "readers");

  tcase_add_loop_test (
      policy, test_each_kind_of_storage_is_read_at_its_best_rate, 0, 4);
  tcase_add_test (policy, test_a_partly_cached_file_on_a_spinning_disk);

  tcase_add_checked_fixture (readers, folder_enter, folder_leave);
  tcase_add_checked_fixture (readers, write_input, free_input);
  tcase_add_test (readers, test_requests_are_gathered_and_come_back_in_order);
  tcase_add_test (
      readers, test_copies_are_read_ahead_only_while_they_are_in_order);
  tcase_add_test (readers, test_a_file_with_other_bytes_is_not_used);
  return suite;
}

SUITE_MAIN (readahead)
