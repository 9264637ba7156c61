/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Every kind of card on both transports, stopped and started in one process,
 * over the model of AMD's driver. That keeps markers from run to run, and fails
 * a test that leaks an object or frees one under a wait. */

#include "collector.h"
#include "elements/capture/gstcardregistry.h"
#include "rig.h"

static const gchar *const kinds[] = { "ideal", "bus", "vendor", "uncounted",
  "amd-marker", "marker-only", "unverifiable", "host" };

/* The last kind has only the first transport. */
#define N_CASES (2 * G_N_ELEMENTS (kinds) - 1)
#define N_WITH_HAND_BACK 10
#define UNVERIFIABLE_IN_APERTURE 13

static GstElement *pipeline;
static GstElement *source;
static Collector *sink;

static void
build (guint which, const gchar *settings)
{
  g_autofree gchar *description = g_strdup_printf (
      "directgmasrc name=source card=sim transport=%s length=100 backlog=8M %s "
      "! appsink name=sink sync=false",
      which % 2 ? "directgma" : "host", settings);

  pipeline = rig_parse (description);
  source = rig_child (pipeline, "source");
  sink = collector_attach (pipeline, "sink");
}

static void
play (guint which, const gchar *options)
{
  g_autofree gchar *text =
      g_strdup_printf ("kind=%s,signal=counter,%s", kinds[which / 2], options);

  g_object_set (source, "card-options", text, NULL);
  rig_set_state (pipeline, GST_STATE_PLAYING);
}

static void
clean_up (void)
{
  rig_stop (pipeline);
  gst_clear_object (&pipeline);
}

/* Fast with hand-back; else a slot of 40 records takes 200 ms. */
static const gchar *
choose_pace (guint which)
{
  return which < N_WITH_HAND_BACK || which == N_CASES - 1 ? "rate=0,slots=3"
                                                          : "rate=200,slots=4";
}

GST_START_TEST (test_second_run_is_not_misled_by_the_first)
{
  build (__i__, "records-per-buffer=40 num-records=190");
  for (guint run = 0; run < 2; run++) {
    play (__i__, choose_pace (__i__));
    if (run > 0 && __i__ == UNVERIFIABLE_IN_APERTURE) {
      rig_await_text (pipeline, GST_MESSAGE_ERROR, "stale");
      expect_equal (collector_count (sink), 0);
    } else {
      rig_await_eos (pipeline);
      expect_equal (collector_take_counter (sink, 0), 190);
    }
    rig_set_state (pipeline, GST_STATE_READY);
  }
  clean_up ();
}
GST_END_TEST

GST_START_TEST (test_silent_card_stops_and_starts_again)
{
  build (__i__, "records-per-buffer=40 num-records=80");
  play (__i__, "rate=1e-6");
  g_usleep (300 * G_TIME_SPAN_MILLISECOND);
  rig_stop (pipeline);
  expect_equal (collector_count (sink), 0);

  play (__i__, choose_pace (__i__));
  rig_await_eos (pipeline);
  expect_equal (collector_take_counter (sink, 0), 80);
  clean_up ();
}
GST_END_TEST

/* One for each way of learning that a slot is full, with and without loans. */
static const struct {
  guint which;
  const gchar *settings;
  const gchar *options;
} busy[] = {
  { 3, "", "rate=0,slots=4" },
  { 5, "zero-copy=true", "rate=0,slots=8" },
  { 9, "", "rate=0,slots=4" },
  { 9, "zero-copy=true", "rate=0,slots=8" },
  { 11, "records-per-buffer=80 on-overrun=skip", "rate=20000" },
};

GST_START_TEST (test_many_stops_in_full_flow)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);

  build (busy[__i__].which, busy[__i__].settings);
  for (guint run = 0; run < 40; run++) {
    play (busy[__i__].which, busy[__i__].options);
    if (run % 2 == 0)
      await (collector_count (sink) > 2);
    else
      g_usleep (g_rand_int_range (rand, 0, 3000));
    rig_expect_no_error (pipeline);
    rig_set_state (pipeline, GST_STATE_READY);

    while (collector_count (sink) > 0) {
      g_autoptr (GstBuffer) buffer = collector_pop (sink);

      fail_unless (holds_counter (buffer));
    }
  }
  clean_up ();
}
GST_END_TEST

GST_START_TEST (test_lent_slot_stays_as_it_is_and_outlasts_the_pipeline)
{
  build (__i__, "zero-copy=true records-per-buffer=80");
  play (__i__, "rate=0,slots=8");

  g_autoptr (GstBuffer) oldest = collector_pop (sink);
  await (collector_count (sink) == 7);
  expect_equal (collector_take_counter (sink, 80), 640);
  tempt ();
  expect_equal (collector_count (sink), 0);
  fail_unless (holds_counter (oldest));

  gst_clear_buffer (&oldest);
  oldest = collector_pop (sink);
  clean_up ();
  expect_equal (oldest->offset, 640);
  fail_unless (holds_counter (oldest));
}
GST_END_TEST

/* One slot returns, after the card has overflowed, and the other never. */
GST_START_TEST (test_slots_that_never_return_end_the_run)
{
  build (7, "zero-copy=true on-overrun=skip records-per-buffer=400");
  play (7, "rate=20000,slots=2");
  await (collector_count (sink) == 2);
  g_usleep (100 * G_TIME_SPAN_MILLISECOND);
  gst_buffer_unref (collector_pop (sink));
  rig_await_text (pipeline, GST_MESSAGE_ERROR, "downstream keeps a slot");
  expect_equal (collector_take_counter (sink, 400), 800);
  clean_up ();
}
GST_END_TEST

GST_START_TEST (test_ring_that_downstream_keeps_ends_the_run)
{
  build (3, "zero-copy=true records-per-buffer=80");
  play (3, "rate=0,slots=8");
  rig_await_text (pipeline, GST_MESSAGE_ERROR, "downstream keeps a slot");
  expect_equal (collector_take_counter (sink, 0), 640);
  clean_up ();
}
GST_END_TEST

static gboolean (*configure_simulator) (
    gpointer card, GstCardSettings *settings, GError **error);

static gboolean
configure_without_finish (
    gpointer card, GstCardSettings *settings, GError **error)
{
  settings->functions->finish = NULL;
  return configure_simulator (card, settings, error);
}

/* The card fills its whole ring at once, and each copy takes longer than a
 * silent card is waited for. */
GST_START_TEST (test_eos_takes_the_full_slots_however_slow_the_copies)
{
  static GstCard card;

  g_setenv ("CL_AMD_MODEL", "slow-copy=300000", TRUE);
  fail_unless (gst_card_find ("sim", &card, NULL));
  card.name = "abrupt";
  configure_simulator = card.configure;
  card.configure = configure_without_finish;
  fail_unless (gst_card_register (&card, NULL));

  build (3, "card=abrupt records-per-buffer=100");
  play (3, "rate=0,slots=4");
  await (collector_count (sink) > 0);
  fail_unless (gst_element_send_event (pipeline, gst_event_new_eos ()));
  rig_await_eos (pipeline);
  fail_unless (collector_take_counter (sink, 0) >= 400);
  clean_up ();
}
GST_END_TEST

GST_START_TEST (test_context_of_the_card_is_there_from_ready)
{
  pipeline = rig_parse ("directgmasrc name=source card=sim num-records=1 "
                        "card-options=kind=vendor,rate=0 "
                        "! clrecordaccum name=sum ! fakesink");
  rig_set_state (pipeline, GST_STATE_READY);

  const GstClContext *context = rig_get_context (pipeline, "source");
  fail_unless (context != NULL);
  rig_set_state (pipeline, GST_STATE_PLAYING);
  rig_await_eos (pipeline);
  fail_unless (rig_get_context (pipeline, "sum") == context);
  fail_unless (rig_get_context (pipeline, "source") == context);
  clean_up ();
}
GST_END_TEST

static Suite *
restarts_suite (void)
{
  Suite *suite = suite_create ("restarts");
  TCase *tcase = suite_add_case (suite, "restarts");

  tcase_add_loop_test (
      tcase, test_second_run_is_not_misled_by_the_first, 0, N_CASES);
  tcase_add_loop_test (
      tcase, test_silent_card_stops_and_starts_again, 0, N_CASES);
  tcase_add_loop_test (
      tcase, test_many_stops_in_full_flow, 0, G_N_ELEMENTS (busy));
  tcase_add_loop_test (
      tcase, test_lent_slot_stays_as_it_is_and_outlasts_the_pipeline, 0, 2);
  tcase_add_test (tcase, test_slots_that_never_return_end_the_run);
  tcase_add_test (tcase, test_ring_that_downstream_keeps_ends_the_run);
  tcase_add_test (tcase, test_eos_takes_the_full_slots_however_slow_the_copies);
  tcase_add_test (tcase, test_context_of_the_card_is_there_from_ready);
  return suite;
}

SUITE_MAIN (restarts)
