/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Tests whole pipelines with a live source: fast, slow and blocked sinks,
 * changes while playing, and stops at difficult moments. */

#include "collector.h"
#include "rig.h"
#include "scriptedcard.h"

#include <gst/base/gstbasesink.h>
#include <gst/base/gstbasesrc.h>

#define SCRIPTED(script) \
  "directgmasrc name=source card=scripted length=8 records-per-buffer=2 " \
  "backlog=1K card-options=\"script=" script "\" "

static GstElement *pipeline;

static void
set_up (void)
{
  scripted_card_register ();
}

/* This cannot be a fixture, because gstcheck waits for all tasks to end before
 * it runs a fixture's teardown. */
static void
clean_up (void)
{
  rig_stop (pipeline);
  gst_clear_object (&pipeline);
}

static Collector *
play (const gchar *description)
{
  pipeline = rig_parse (description);

  Collector *sink = collector_attach (pipeline, "sink");
  rig_set_state (pipeline, GST_STATE_PLAYING);
  return sink;
}

static void
expect_table (Collector *sink, const gchar *expected)
{
  g_autofree gchar *text = collector_take_text (sink);

  assert_equals_string (text, expected);
}

GST_START_TEST (test_appsink_has_the_sums_before_an_overrun)
{
  Collector *sink =
      play (SCRIPTED ("FFFL") "! clrecordaccum records=0 ! appsink name=sink");

  rig_await_text (pipeline, GST_MESSAGE_ERROR, "overrun");
  expect_equal (collector_count (sink), 1);
  expect_sums (collector_pop (sink), 0, 15);
  clean_up ();
}
GST_END_TEST

GST_START_TEST (test_appsink_has_the_rows_before_an_overrun)
{
  Collector *sink = play (
      SCRIPTED ("FFFL") "! clanalyze measure=max batch=4 ! appsink name=sink");

  rig_await_text (pipeline, GST_MESSAGE_ERROR, "overrun");
  expect_table (sink,
      "record,records,max_mean,max_std,max_min,max_max\n"
      "0,4,1.5,1.1180339887498949,0,3\n4,2,4.5,0.5,4,5\n");
  clean_up ();
}
GST_END_TEST

GST_START_TEST (test_error_waits_for_a_slow_branch)
{
  pipeline = rig_parse (SCRIPTED ("FFL") "! tee name=t "
                                         "t. ! queue ! fakesink async=false "
                                         "t. ! queue ! clanalyze measure=max "
                                         "output=table ! appsink name=sink");

  Collector *sink = collector_attach (pipeline, "sink");
  collector_set_stalled (sink, TRUE);
  rig_set_state (pipeline, GST_STATE_PLAYING);
  await (collector_is_blocking (sink));
  await (scripted_card_get_position () == 3);
  tempt ();
  rig_expect_no_complaint (pipeline);
  collector_set_stalled (sink, FALSE);
  rig_await_text (pipeline, GST_MESSAGE_ERROR, "overrun");
  expect_equal (collector_count (sink), 2);
  clean_up ();
}
GST_END_TEST

GST_START_TEST (test_rows_leave_while_the_card_is_silent)
{
  Collector *sink =
      play (SCRIPTED ("|FFs") "! clrecordaccum "
                              "! clanalyze measure=max ! appsink name=sink");

  expect_text (collector_pop (sink), "record,max\n");
  scripted_card_release ();
  expect_text (collector_pop (sink), "0,6\n");
  clean_up ();
}
GST_END_TEST

GST_START_TEST (test_loss_is_left_out_all_the_way)
{
  Collector *sink =
      play (SCRIPTED ("FsLFFE") "on-overrun=skip "
                                "! clrecordaccum records=2 ! clanalyze "
                                "measure=max ! appsink name=sink");

  rig_await_eos (pipeline);
  expect_table (sink, "record,max\n0,1\n3,13\n4,17\n");
  clean_up ();
}
GST_END_TEST

/* Returns: the running time until which @sink holds a buffer of @pts */
static GstClockTimeDiff
get_due_time (GstBaseSink *sink, GstClockTime pts)
{
  g_autoptr (GstEvent) event =
      gst_pad_get_sticky_event (GST_BASE_SINK_PAD (sink), GST_EVENT_SEGMENT, 0);
  const GstSegment *segment;
  GstClockTime time;

  gst_event_parse_segment (event, &segment);

  const gint sign =
      gst_segment_to_running_time_full (segment, GST_FORMAT_TIME, pts, &time);
  return sign * (GstClockTimeDiff) time +
      (GstClockTimeDiff) gst_base_sink_get_latency (sink);
}

GST_START_TEST (test_synchronising_sink_holds_nothing_back)
{
  Collector *sink = play (SCRIPTED ("|FFFF") "! clrecordaccum records=2 "
                                             "! appsink name=sink sync=true");
  GstClockTime last = 0;

  expect_equal (rig_await_state (pipeline), GST_STATE_CHANGE_SUCCESS);
  fail_unless (gst_bin_recalculate_latency (GST_BIN (pipeline)));
  scripted_card_release ();
  for (guint i = 0; i < 4; i++) {
    g_autoptr (GstBuffer) sums = collector_pop (sink);

    fail_unless (sums->pts >= last &&
        sums->pts <= gst_element_get_current_running_time (pipeline));
    fail_unless (get_due_time (GST_BASE_SINK (rig_child (pipeline, "sink")),
                     sums->pts) <= (GstClockTimeDiff) sums->pts);
    last = sums->pts;
  }
  rig_expect_no_complaint (pipeline);
  clean_up ();
}
GST_END_TEST

/* Setting s, from 1 up, has the threshold 100 s and the fill -s. */
static void
choose_setting (const gchar *name, guint setting)
{
  g_object_set (rig_child (pipeline, name), "threshold", 100.0 * setting,
      "fill", -1.0 * setting, NULL);
}

static gboolean
is_sum_of_one_setting (gdouble sum, guint first, guint n_settings)
{
  for (guint setting = 1; setting <= n_settings; setting++) {
    gint total = 0;

    for (guint i = 0; i < 5; i++) {
      const guint sample = (first + i) % 32768;

      total += sample < 100 * setting ? -(gint) setting : (gint) sample;
    }
    if (sum == total)
      return TRUE;
  }
  return FALSE;
}

GST_START_TEST (test_threshold_changes_while_two_branches_run)
{
  const guint n_settings = 40;

  pipeline = rig_parse (SCRIPTED (
      "*") "num-records=4000 ! tee name=t "
           "t. ! queue ! clrecordaccum name=blocks records=5 ! appsink name=a "
           "t. ! queue ! clrecordaccum name=sliding records=5 step=1 "
           "! appsink name=b");

  Collector *sinks[] = { collector_attach (pipeline, "a"),
    collector_attach (pipeline, "b") };

  for (guint i = 0; collector_count (sinks[0]) < 800; i++) {
    choose_setting ("blocks", 1 + i * 7 % n_settings);
    choose_setting ("sliding", 1 + i * 11 % n_settings);
    if (i == 0)
      rig_set_state (pipeline, GST_STATE_PLAYING);
    g_usleep (50);
  }
  rig_await_eos (pipeline);

  for (guint branch = 0; branch < 2; branch++) {
    const guint step = branch == 0 ? 5 : 1;
    guint next = 0;

    while (collector_count (sinks[branch]) > 0) {
      g_autoptr (GstBuffer) sums = collector_pop (sinks[branch]);

      for (guint i = 0; next < sums->offset_end; i++, next++)
        expect (is_sum_of_one_setting (
                    get_record_value (sums, F32, i), next * step, n_settings),
            "sum %u of branch %u mixes settings", next, branch);
    }
    expect_equal (next, branch == 0 ? 800 : 3996);
  }
  clean_up ();
}
GST_END_TEST

static const gchar *const blocked[] = {
  SCRIPTED ("*") "! appsink name=sink",
  SCRIPTED ("*") "! clrecordaccum ! appsink name=sink",
  SCRIPTED ("*") "! clanalyze output=table ! appsink name=sink",
  SCRIPTED ("*") "! clanalyze ! appsink name=sink", /* in the first barrier */
  SCRIPTED ("FL") "! queue ! appsink name=sink",    /* in the last */
  "fakesrc sizetype=fixed sizemax=100 filltype=zero ! " BYTES_CAPS
  " ! clrecordaccum ! queue ! clanalyze ! appsink name=sink",
};

GST_START_TEST (test_stops_while_blocked_and_starts_again)
{
  pipeline = rig_parse (blocked[__i__]);

  Collector *sink = collector_attach (pipeline, "sink");
  collector_set_stalled (sink, TRUE);
  rig_set_state (pipeline, GST_STATE_PLAYING);
  await (collector_is_blocking (sink));

  tempt ();
  rig_expect_no_complaint (pipeline);
  rig_stop (pipeline);
  expect_equal (collector_count (sink), 0);

  collector_set_stalled (sink, FALSE);
  rig_set_state (pipeline, GST_STATE_PLAYING);
  await (collector_count (sink) > 0);
  clean_up ();
}
GST_END_TEST

GST_START_TEST (test_pauses_lose_no_row)
{
  Collector *sink =
      play (SCRIPTED ("*") "num-records=2000 "
                           "! clrecordaccum records=2 ! clanalyze measure=max "
                           "! appsink name=sink");
  g_autoptr (GString) expected = g_string_new ("record,max\n");

  for (guint i = 0; i < 20; i++) {
    await (collector_count (sink) > 10 * i);
    rig_set_state (pipeline, GST_STATE_PAUSED);
    rig_set_state (pipeline, GST_STATE_PLAYING);
  }
  rig_await_eos (pipeline);
  for (guint i = 0; i < 1000; i++)
    g_string_append_printf (expected, "%u,%u\n", i, 4 * i + 1);

  g_autofree gchar *text = collector_take_text (sink);
  fail_unless (g_str_equal (text, expected->str));
  clean_up ();
}
GST_END_TEST

static const gchar *const silent_branches[] = {
  "clrecordaccum records=0",
  "clanalyze batch=100000",
  "clrecordaccum records=0 ! clanalyze",
};

GST_START_TEST (test_silent_branch_prerolls_again_after_a_pause)
{
  g_autofree gchar *description = g_strdup_printf (
      SCRIPTED (
          "*") "! tee name=t "
               "t. ! queue max-size-buffers=2 ! %s ! fakesink name=silent "
               "t. ! queue max-size-buffers=2 ! appsink name=sink",
      silent_branches[__i__]);
  Collector *sink = play (description);

  await (collector_count (sink) > 10);
  rig_set_state (pipeline, GST_STATE_PAUSED);
  await (gst_element_get_state (rig_child (pipeline, "silent"), NULL, NULL,
             0) == GST_STATE_CHANGE_SUCCESS);
  rig_set_state (pipeline, GST_STATE_PLAYING);

  const guint before = collector_count (sink);
  await (collector_count (sink) > before + 100);
  clean_up ();
}
GST_END_TEST

GST_START_TEST (test_time_is_the_triggers_though_a_slot_waited)
{
  Collector *sink = play ("directgmasrc card=sim length=8 records-per-buffer=1 "
                          "backlog=32 num-records=20 ! identity "
                          "sleep-time=30000 ! appsink name=sink");

  rig_await_eos (pipeline);

  /* The triggers span 19 ms, but delivering them takes over 500 ms. */
  g_autoptr (GstBuffer) first = collector_pop (sink);
  for (guint i = 1; i < 20; i++) {
    g_autoptr (GstBuffer) later = collector_pop (sink);

    fail_unless (later->pts < first->pts + 200 * GST_MSECOND);
  }
  clean_up ();
}
GST_END_TEST

static gint n_segments;

static GstPadProbeReturn
count_segment (GstPad *pad, GstPadProbeInfo *info, gpointer source)
{
  if (GST_EVENT_TYPE (info->data) == GST_EVENT_SEGMENT) {
    await (g_mutex_trylock (&GST_BASE_SRC (source)->live_lock));
    g_mutex_unlock (&GST_BASE_SRC (source)->live_lock);
    g_atomic_int_inc (&n_segments);
  }
  return GST_PAD_PROBE_OK;
}

/* A pause needs that lock, and downstream may wait for preroll at a segment. */
GST_START_TEST (test_no_segment_leaves_under_the_live_lock)
{
  g_autoptr (GstElement) line = rig_parse (
      "directgmasrc name=source card=sim length=16 records-per-buffer=1 "
      "backlog=1M on-overrun=skip ! fakesink name=sink");
  GstElement *source = rig_child (line, "source");
  g_autoptr (GstPad) pad =
      gst_element_get_static_pad (rig_child (line, "sink"), "sink");

  n_segments = 0;
  gst_pad_add_probe (
      pad, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, count_segment, source, NULL);
  rig_set_state (line, GST_STATE_PLAYING);
  for (gint round = 1; round <= 2; round++) {
    const guint64 before = rig_get_stat (source, "records");

    await (rig_get_stat (source, "records") > before + 2);
    expect_equal (g_atomic_int_get (&n_segments), round);
    if (round == 1) {
      rig_start_flush (line, source);
      gst_element_send_event (source, gst_event_new_flush_stop (FALSE));
    }
  }
  rig_stop (line);
}
GST_END_TEST

static Suite *
live_suite (void)
{
  Suite *suite = suite_create ("live");
  TCase *tcase = suite_add_case (suite, "live");

  tcase_add_checked_fixture (tcase, set_up, NULL);
  tcase_add_test (tcase, test_appsink_has_the_sums_before_an_overrun);
  tcase_add_test (tcase, test_appsink_has_the_rows_before_an_overrun);
  tcase_add_test (tcase, test_error_waits_for_a_slow_branch);
  tcase_add_test (tcase, test_rows_leave_while_the_card_is_silent);
  tcase_add_test (tcase, test_loss_is_left_out_all_the_way);
  tcase_add_test (tcase, test_synchronising_sink_holds_nothing_back);
  tcase_add_test (tcase, test_threshold_changes_while_two_branches_run);
  tcase_add_loop_test (tcase, test_stops_while_blocked_and_starts_again, 0,
      G_N_ELEMENTS (blocked));
  tcase_add_test (tcase, test_pauses_lose_no_row);
  tcase_add_loop_test (tcase, test_silent_branch_prerolls_again_after_a_pause,
      0, G_N_ELEMENTS (silent_branches));
  tcase_add_test (tcase, test_time_is_the_triggers_though_a_slot_waited);
  tcase_add_test (tcase, test_no_segment_leaves_under_the_live_lock);
  return suite;
}

SUITE_MAIN (live)
