/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What a launch line cannot show of recordparse: numbers and trigger times,
 * queries, whose memory it fills, flushes and restarts. */

#include "collector.h"
#include "core/records/gstrecordmeta.h"
#include "programfiles.h"
#include "rig.h"
#include "specimens.h"

#include <gio/gio.h>

/* Records that are a buffer each. */
#define LARGE "format=S16LE length=4194304 header-bytes=0"
#define LARGE_SIZE (8 << 20)

static GstElement *
open_specimen (Specimen specimen, const gchar *between, const gchar *settings)
{
  g_autoptr (GString) file = specimen_new (specimen);
  g_autofree gchar *description =
      g_strdup_printf ("filesrc location=input %s ! recordparse name=parse "
                       "length=10 %s %s ! appsink name=sink",
          between, specimen == SPECIMEN_BARE ? "format=S16LE" : "", settings);

  folder_write ("input", file->str, (gssize) file->len);
  return rig_parse (description);
}

static GstElement *
open_large (const gchar *description)
{
  const gssize size = (gssize) 3 * LARGE_SIZE;
  g_autofree gchar *zeros = g_malloc0 (size);

  folder_write ("input", zeros, size);
  return rig_parse (description);
}

static void
expect_slice (Collector *sink, guint64 first, guint64 end, gboolean timed)
{
  for (guint64 next = first; next < end;) {
    g_autoptr (GstBuffer) buffer = collector_pop (sink);
    const gsize count = GST_BUFFER_OFFSET_END (buffer) - next;
    const gdouble *times = gst_buffer_get_record_times (buffer, count);

    expect_equal (GST_BUFFER_OFFSET (buffer), next);
    expect_equal (GST_BUFFER_PTS (buffer), GST_CLOCK_TIME_NONE);
    expect_equal (times != NULL, timed);
    for (gsize i = 0; times && i < count; i++)
      expect_equal (times[i], (next + i) * SPECIMEN_PERIOD);
    next += count;
  }
  expect_equal (collector_count (sink), 0);
}

GST_START_TEST (test_a_slice_keeps_numbers_and_times_in_every_run)
{
  const Specimen specimen = __i__ / 2;
  g_autoptr (GstElement) pipeline = open_specimen (specimen,
      __i__ % 2 ? "blocksize=7 ! queue" : "", "first-record=5 num-records=6");
  Collector *sink = collector_attach (pipeline, "sink");

  for (guint run = 0; run < 2; run++) {
    rig_set_state (pipeline, GST_STATE_PLAYING);
    rig_await_eos (pipeline);
    expect_slice (sink, 5, 11, specimen < SPECIMEN_NPY);
    rig_stop (pipeline);
  }
}
GST_END_TEST

static void
expect_progress (
    GstElement *element, GstFormat format, gint64 position, gint64 duration)
{
  gint64 value;

  fail_unless (gst_element_query_position (element, format, &value));
  expect_equal (value, position);
  fail_unless (gst_element_query_duration (element, format, &value));
  expect_equal (value, duration);
}

GST_START_TEST (test_position_and_duration)
{
  g_autoptr (GstElement) pipeline = open_large (
      "filesrc location=input ! recordparse name=parse first-record=1 " LARGE
      " ! appsink name=sink");
  GstElement *parse = rig_child (pipeline, "parse");
  Collector *sink = collector_attach (pipeline, "sink");

  collector_set_stalled (sink, TRUE);
  rig_set_state (pipeline, GST_STATE_PLAYING);
  await (collector_is_blocking (sink));
  expect_progress (parse, GST_FORMAT_DEFAULT, 0, 2);
  fail_if (gst_element_query_duration (parse, GST_FORMAT_TIME, NULL));

  collector_set_stalled (sink, FALSE);
  rig_await_eos (pipeline);
  expect_progress (parse, GST_FORMAT_DEFAULT, 2, 2);
  expect_progress (parse, GST_FORMAT_BYTES, 2L * LARGE_SIZE, 2L * LARGE_SIZE);
  expect_progress (parse, GST_FORMAT_PERCENT, GST_FORMAT_PERCENT_MAX,
      GST_FORMAT_PERCENT_MAX);
  rig_stop (pipeline);
}
GST_END_TEST

static GstPadProbeReturn
count_bytes (GstPad *pad, GstPadProbeInfo *info, gpointer total)
{
  *(gsize *) total += gst_buffer_get_size (info->data);
  return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn
propose_pool (GstPad *pad, GstPadProbeInfo *info, gpointer pool)
{
  if (GST_QUERY_TYPE (info->data) != GST_QUERY_ALLOCATION)
    return GST_PAD_PROBE_OK;
  gst_query_add_allocation_pool (info->data, pool, LARGE_SIZE, 0, 0);
  return GST_PAD_PROBE_HANDLED;
}

GST_START_TEST (test_the_file_is_read_ahead_into_downstreams_pool)
{
  g_autoptr (GstElement) pipeline =
      open_large ("filesrc location=input ! recordparse name=parse " LARGE
                  " ! appsink name=sink");
  g_autoptr (GstPad) in =
      gst_element_get_static_pad (rig_child (pipeline, "parse"), "sink");
  g_autoptr (GstPad) out =
      gst_element_get_static_pad (rig_child (pipeline, "sink"), "sink");
  g_autoptr (GstBufferPool) pool = gst_buffer_pool_new ();
  gsize pulled = 0;
  Collector *sink = collector_attach (pipeline, "sink");

  gst_pad_add_probe (in, GST_PAD_PROBE_TYPE_BUFFER, count_bytes, &pulled, NULL);
  gst_pad_add_probe (
      out, GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM, propose_pool, pool, NULL);
  rig_set_state (pipeline, GST_STATE_PLAYING);
  rig_await_eos (pipeline);

  fail_unless (pulled < 1000);
  for (guint i = 0; i < 3; i++) {
    g_autoptr (GstBuffer) buffer = collector_pop (sink);

    fail_unless (buffer->pool == pool);
  }
  rig_stop (pipeline);
}
GST_END_TEST

GST_START_TEST (test_a_file_that_shrinks_is_an_error)
{
  g_autoptr (GstElement) pipeline = open_large (
      "filesrc location=input ! recordparse " LARGE " ! appsink name=sink");
  Collector *sink = collector_attach (pipeline, "sink");

  collector_set_stalled (sink, TRUE);
  rig_set_state (pipeline, GST_STATE_PLAYING);
  await (collector_is_blocking (sink));

  /* The third record may have been read ahead already. */
  g_autoptr (GFile) file = g_file_new_for_path ("input");
  g_autoptr (GFileIOStream) stream = g_file_open_readwrite (file, NULL, NULL);
  fail_unless (g_seekable_truncate (
      G_SEEKABLE (stream), 2L * LARGE_SIZE + 100, NULL, NULL));

  collector_set_stalled (sink, FALSE);
  rig_await_text (pipeline, GST_MESSAGE_ERROR, "shortened");
  expect_equal (collector_count (sink), 2);
  rig_stop (pipeline);
}
GST_END_TEST

GST_START_TEST (test_eos_ends_a_file_that_has_been_read_ahead)
{
  g_autoptr (GstElement) pipeline = open_large (
      "filesrc location=input ! recordparse " LARGE " ! appsink name=sink");
  Collector *sink = collector_attach (pipeline, "sink");

  collector_set_stalled (sink, TRUE);
  rig_set_state (pipeline, GST_STATE_PLAYING);
  await (collector_is_blocking (sink));
  gst_element_send_event (pipeline, gst_event_new_eos ());
  collector_set_stalled (sink, FALSE);
  rig_await_eos (pipeline);
  expect_equal (collector_count (sink), 1);
  rig_stop (pipeline);
}
GST_END_TEST

GST_START_TEST (test_a_file_that_grows_is_read_to_its_new_end)
{
  g_autofree gchar *description = g_strdup_printf (
      "filesrc location=input %s ! recordparse name=parse " LARGE
      " ! appsink name=sink",
      __i__ ? "blocksize=100000 ! queue max-size-buffers=1" : "");
  g_autoptr (GstElement) pipeline = open_large (description);
  Collector *sink = collector_attach (pipeline, "sink");

  collector_set_stalled (sink, TRUE);
  rig_set_state (pipeline, GST_STATE_PLAYING);
  await (collector_is_blocking (sink));

  g_autoptr (GFile) file = g_file_new_for_path ("input");
  g_autoptr (GFileIOStream) stream = g_file_open_readwrite (file, NULL, NULL);
  fail_unless (
      g_seekable_truncate (G_SEEKABLE (stream), 5L * LARGE_SIZE, NULL, NULL));

  collector_set_stalled (sink, FALSE);
  rig_await_eos (pipeline);
  expect_equal (collector_count (sink), 5);
  expect_progress (rig_child (pipeline, "parse"), GST_FORMAT_DEFAULT, 5, 5);
  rig_stop (pipeline);
}
GST_END_TEST

GST_START_TEST (test_missing_events_are_a_discontinuity_and_count_as_progress)
{
  g_autoptr (GString) file = specimen_new (SPECIMEN_WAVEDUMP);
  const gssize stride = (gssize) file->len / SPECIMEN_RECORDS;
  g_autoptr (GstElement) pipeline = rig_parse (
      "filesrc location=input ! recordparse name=parse first-record=1 "
      "! appsink name=sink");
  Collector *sink = collector_attach (pipeline, "sink");
  static const guint64 runs[][2] = { { 1, 4 }, { 5, SPECIMEN_RECORDS } };

  g_string_erase (file, 4 * stride, stride);
  folder_write ("input", file->str, (gssize) file->len);
  rig_set_state (pipeline, GST_STATE_PLAYING);
  rig_await_eos (pipeline);

  for (gsize i = 0; i < G_N_ELEMENTS (runs); i++) {
    for (guint64 next = runs[i][0]; next < runs[i][1];) {
      g_autoptr (GstBuffer) buffer = collector_pop (sink);

      expect_equal (GST_BUFFER_OFFSET (buffer), next);
      expect_equal (GST_BUFFER_IS_DISCONT (buffer), next == runs[i][0]);
      next = GST_BUFFER_OFFSET_END (buffer);
    }
  }
  expect_progress (rig_child (pipeline, "parse"), GST_FORMAT_DEFAULT, 11, 11);
  rig_stop (pipeline);
}
GST_END_TEST

/* The file is cut in its header, or in its last record. */
GST_START_TEST (test_a_refusal_that_runs_on_is_one_error)
{
  g_autoptr (GString) file = specimen_new (SPECIMEN_NPY);
  g_autofree gchar *description =
      g_strdup_printf ("filesrc location=input %s ! recordparse ! npyenc ! "
                       "filesink location=out",
          __i__ % 2 ? "blocksize=7 ! queue" : "");
  g_autoptr (GstElement) pipeline = rig_parse (description);
  g_autoptr (GstBus) bus = gst_element_get_bus (pipeline);

  folder_write ("input", file->str, __i__ / 2 ? 20 : (gssize) file->len - 1);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);

  g_autoptr (GstMessage) first =
      gst_bus_timed_pop_filtered (bus, GST_CLOCK_TIME_NONE, GST_MESSAGE_ERROR);
  g_autoptr (GstMessage) second = gst_bus_timed_pop_filtered (
      bus, 1300 * GST_MSECOND, GST_MESSAGE_ERROR | GST_MESSAGE_EOS);

  fail_unless (g_str_has_prefix (GST_MESSAGE_SRC_NAME (first), "recordparse"));
  fail_if (second && GST_MESSAGE_TYPE (second) == GST_MESSAGE_ERROR);
  gst_element_set_state (pipeline, GST_STATE_NULL);
}
GST_END_TEST

GST_START_TEST (test_a_blocked_pull_flushes_and_stops)
{
  g_autoptr (GstElement) pipeline = open_specimen (SPECIMEN_WAVEDUMP, "", "");
  g_autoptr (GstPad) pad =
      gst_element_get_static_pad (rig_child (pipeline, "parse"), "sink");
  Collector *sink = collector_attach (pipeline, "sink");

  rig_set_state (pipeline, GST_STATE_PAUSED);
  rig_await_state (pipeline);
  gst_pad_send_event (pad, gst_event_new_flush_start ());
  gst_pad_send_event (pad, gst_event_new_flush_stop (TRUE));
  rig_set_state (pipeline, GST_STATE_PLAYING);
  rig_await_eos (pipeline);
  expect_slice (sink, 0, SPECIMEN_RECORDS, TRUE);
  rig_stop (pipeline);

  collector_set_stalled (sink, TRUE);
  rig_set_state (pipeline, GST_STATE_PLAYING);
  await (collector_is_blocking (sink));
  rig_stop (pipeline);
}
GST_END_TEST

static GstFlowReturn
push_bytes (GstHarness *harness, const GString *file, gsize size, guint flags)
{
  GstBuffer *buffer = gst_buffer_new_memdup (file->str, size);

  GST_BUFFER_FLAG_SET (buffer, flags);
  return gst_harness_push (harness, buffer);
}

static void
expect_buffer (GstHarness *harness, guint64 end)
{
  g_autoptr (GstBuffer) buffer = gst_harness_try_pull (harness);

  fail_unless (buffer);
  expect_equal (GST_BUFFER_OFFSET (buffer), 0);
  expect_equal (GST_BUFFER_OFFSET_END (buffer), end);
}

GST_START_TEST (test_pushed_files_start_anew_and_miss_no_bytes)
{
  g_autoptr (GstHarness) harness =
      rig_harness ("recordparse", "application/x-npy");
  g_autoptr (GString) file = specimen_new (SPECIMEN_NPY);

  expect_equal (push_bytes (harness, file, file->len - 1, 0), GST_FLOW_OK);
  expect_buffer (harness, SPECIMEN_RECORDS - 1);
  rig_flush (harness);
  expect_equal (push_bytes (harness, file, file->len, GST_BUFFER_FLAG_DISCONT),
      GST_FLOW_OK);
  expect_buffer (harness, SPECIMEN_RECORDS);
  gst_harness_push_event (harness, gst_event_new_stream_start ("next"));
  rig_expect_no_complaint (harness->element);

  expect_equal (
      push_bytes (harness, file, 20, GST_BUFFER_FLAG_DISCONT), GST_FLOW_OK);
  expect_equal (
      push_bytes (harness, file, 20, GST_BUFFER_FLAG_DISCONT), GST_FLOW_EOS);
  rig_await_text (harness->element, GST_MESSAGE_ERROR, "Bytes are missing");
}
GST_END_TEST

static Suite *
parse_suite (void)
{
  Suite *suite = suite_create ("parse");
  TCase *tcase = suite_add_case (suite, "parse");

  tcase_add_checked_fixture (tcase, folder_enter, folder_leave);
  tcase_add_loop_test (tcase, test_a_slice_keeps_numbers_and_times_in_every_run,
      0, 2 * N_SPECIMENS);
  tcase_add_test (tcase, test_position_and_duration);
  tcase_add_test (tcase, test_the_file_is_read_ahead_into_downstreams_pool);
  tcase_add_test (tcase, test_a_file_that_shrinks_is_an_error);
  tcase_add_test (tcase, test_eos_ends_a_file_that_has_been_read_ahead);
  tcase_add_loop_test (
      tcase, test_a_file_that_grows_is_read_to_its_new_end, 0, 2);
  tcase_add_test (
      tcase, test_missing_events_are_a_discontinuity_and_count_as_progress);
  tcase_add_loop_test (tcase, test_a_refusal_that_runs_on_is_one_error, 0, 4);
  tcase_add_test (tcase, test_a_blocked_pull_flushes_and_stops);
  tcase_add_test (tcase, test_pushed_files_start_anew_and_miss_no_bytes);
  return suite;
}

SUITE_MAIN (parse)
