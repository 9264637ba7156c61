/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The end of a run: each record from before it arrives, or is reported. */

#include "run.h"

#include <gst/app/gstappsink.h>

#define FIRST_LOST 5

/* The ring and the backlog together hold far fewer records than this. */
#define BURST 2000
#define SMALL_BACKLOG "num-records=0 backlog=64K on-overrun=skip"

static void
send_eos (void)
{
  gst_element_send_event (run.pipeline, gst_event_new_eos ());
}

/* Has the digitizer armed again, which takes the trigger times away. */
static void
play_without_times (guint route, const gchar *stand_in)
{
  g_autofree gchar *text =
      g_strdup_printf ("%s,lose=%d,reset-time", stand_in, FIRST_LOST);

  run_build (&routes[route], text, "", SMALL_BACKLOG);
  run_play ();
  stand_in_trigger (20);
  await (stand_in_get_run () == 2);
  rig_await_text (run.pipeline, GST_MESSAGE_WARNING, "lost in an overrun");
}

/* Sends @count triggers and EOS while the sink takes nothing, which lasts for
 * @milliseconds more. */
static void
end_while_stalled (guint count, guint milliseconds)
{
  GstElement *sink = rig_child (run.pipeline, "sink");

  g_object_set (sink, "max-buffers", 1, NULL);
  stand_in_trigger (count);
  send_eos ();
  g_usleep (milliseconds * G_TIME_SPAN_MILLISECOND);
  g_object_set (sink, "max-buffers", 0, NULL);
}

static const struct {
  guint route;
  const gchar *stand_in;
} untimed[] = {
  { ADQ3_HOST, "" },
  { ADQ3_HOST, "count=unsupported" },
  { ADQ14_HOST, "" },
};

GST_START_TEST (test_memory_arrives_without_times)
{
  play_without_times (untimed[__i__].route, untimed[__i__].stand_in);
  end_while_stalled (BURST + 1, 200);
  rig_await_eos (run.pipeline);
  run_receive_rest ();
  expect_equal (run.n_records, FIRST_LOST + BURST + 1);
  expect_equal (rig_get_stat (run.source, "overruns"), 1);
  run_end ();
}
GST_END_TEST

GST_START_TEST (test_uncounted_memory_that_takes_too_long_is_a_loss)
{
  if (__i__ == 0) {
    play_without_times (ADQ14_HOST, "");
  } else {
    run_build (&routes[ADQ3_BUS], "count=unsupported", "", SMALL_BACKLOG);
    run_play ();
  }
  end_while_stalled (BURST, 3500);
  rig_await_eos (run.pipeline);
  run_receive_rest ();
  expect (run.n_records < BURST, "the source was not held up");
  expect_equal (rig_get_stat (run.source, "overruns"), __i__ == 0 ? 2 : 1);
  run_end ();
}
GST_END_TEST

static const struct {
  const gchar *stand_in;
  guint n_unfinished;
  const gchar *warning;
} bus_ends[] = {
  { "", 0 },
  { "lag,list-once", 2, "those. 2 later records" },
  { "count=unsupported", 2, "Up to 3 later records" },
  { "count=zero", 2, "Up to 3 later records" },
};

GST_START_TEST (test_full_slots_of_the_memory_reach_the_gpu)
{
  run_build (&routes[ADQ3_BUS], bus_ends[__i__].stand_in, "", "num-records=0");
  run_play ();
  run_feed (SLOT);
  stand_in_trigger (BURST + bus_ends[__i__].n_unfinished);
  send_eos ();
  if (bus_ends[__i__].warning)
    rig_await_text (run.pipeline, GST_MESSAGE_WARNING, bus_ends[__i__].warning);
  run_receive (SLOT + BURST);
  await (gst_app_sink_is_eos (GST_APP_SINK (rig_child (run.pipeline, "sink"))));
  rig_expect_no_complaint (run.pipeline);
  expect_equal (run.n_records, SLOT + BURST);
  expect_equal (run.n_gaps, 0);
  run_end ();
}
GST_END_TEST

/* With the default slots, 1,000 triggers must be enough for 1,000 records. */
GST_START_TEST (test_slots_in_the_gpu_divide_num_records)
{
  run_build (&routes[ADQ3_BUS], "", "", "records-per-buffer=0 backlog=1M");
  run_complete (1000);
  run_end ();
}
GST_END_TEST

static const struct {
  guint route;
  const gchar *stand_in;
} overflowing[] = {
  { ADQ3_HOST, "lose=8" },
  { ADQ3_HOST, "lose=8,count=lost" },
  { ADQ3_BUS, "lose=8" },
};

GST_START_TEST (test_overflow_just_before_eos_is_reported)
{
  run_build (
      &routes[overflowing[__i__].route], overflowing[__i__].stand_in, "", "");
  run_play ();
  run_feed (8);
  stand_in_trigger (1);
  send_eos ();
  rig_await_text (run.pipeline, GST_MESSAGE_ERROR, "overrun, from record 8:");
  run_end ();
}
GST_END_TEST

static const struct {
  guint route;
  const gchar *stand_in;
  gboolean by_eos;
} withheld[] = {
  { ADQ3_HOST, "flush=fails", TRUE },
  { ADQ3_HOST, "flush=fails", FALSE },
  { ADQ3_BUS, "stuck", TRUE },
};

GST_START_TEST (test_records_that_are_not_sent_are_an_error)
{
  run_build (&routes[withheld[__i__].route], "", "",
      withheld[__i__].by_eos ? "" : "num-records=9");
  run_play ();
  run_feed (SLOT);
  run_change (withheld[__i__].stand_in);
  stand_in_trigger (5);
  if (withheld[__i__].by_eos)
    send_eos ();
  rig_await_text (run.pipeline, GST_MESSAGE_ERROR, "acquired 5 more records");
  run_end ();
}
GST_END_TEST

/* These do not count their records, so the trigger times end the run. */
GST_START_TEST (test_first_records_that_arrive_long_after_eos_are_kept)
{
  run_build (&routes[__i__ ? ADQ7_HOST : ADQ14_HOST], "flush-time=150", "", "");
  run_play ();
  stand_in_trigger (3);
  send_eos ();
  rig_await_eos (run.pipeline);
  run_receive_rest ();
  expect_equal (run.n_records, 3);
  run_end ();
}
GST_END_TEST

static const guint triggered[] = { ADQ3_HOST, ADQ3_BUS, ADQ14_HOST };

GST_START_TEST (test_run_ends_while_triggers_go_on)
{
  run_build (&routes[triggered[__i__]], "", "", "num-records=30000");
  run_play ();
  stand_in_trigger (SLOT + 1);

  const gint64 start = g_get_monotonic_time ();

  send_eos ();

  /* The source gets time to act on the EOS before its last slot fills. */
  g_usleep (3000);
  stand_in_trigger (SLOT - 1);

  const GTimeSpan delay = g_get_monotonic_time () - start;

  for (guint i = 0; stand_in_get_run () > 0; i++) {
    expect (i < 20000, "the run does not end");
    stand_in_trigger (1);
    g_usleep (1000);
  }
  rig_await_eos (run.pipeline);
  run_receive_rest ();

  /* Into the GPU, the triggers that fill the last slot must come in time. */
  if (triggered[__i__] != ADQ3_BUS || delay < 100 * G_TIME_SPAN_MILLISECOND)
    expect (run.n_records > SLOT, "a record from before EOS is missing");
  expect_equal (run.n_gaps, 0);
  run_end ();
}
GST_END_TEST

void
add_end_tests (Suite *suite)
{
  TCase *tcase = suite_add_case (suite, "ends");

  ADD_FOR_EACH (test_memory_arrives_without_times, untimed);
  tcase_add_loop_test (
      tcase, test_uncounted_memory_that_takes_too_long_is_a_loss, 0, 2);
  ADD_FOR_EACH (test_full_slots_of_the_memory_reach_the_gpu, bus_ends);
  tcase_add_test (tcase, test_slots_in_the_gpu_divide_num_records);
  ADD_FOR_EACH (test_overflow_just_before_eos_is_reported, overflowing);
  ADD_FOR_EACH (test_records_that_are_not_sent_are_an_error, withheld);
  tcase_add_loop_test (
      tcase, test_first_records_that_arrive_long_after_eos_are_kept, 0, 2);
  ADD_FOR_EACH (test_run_ends_while_triggers_go_on, triggered);
}
