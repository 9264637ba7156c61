/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* An application that stops a pipeline without EOS, or drops buffers in a
 * probe. Ctrl-C and signals are in tests/pipelines/test_stopping.py. */

#include "collector.h"
#include "core/base/gstrecordbarrier.h"
#include "core/base/gstrecordpad.h"
#include "core/records/gstrecordmeta.h"
#include "rig.h"
#include "scriptedcard.h"

#include <glib/gstdio.h>
#include <gst/app/gstappsrc.h>

/* Ten slots of two records, and then no more triggers. */
#define N_SLOTS 10
#define CARD \
  "directgmasrc name=source card=scripted card-options=script=FFFFFFFFFF " \
  "length=8 records-per-buffer=2 backlog=1K "

static void
set_up (void)
{
  scripted_card_register ();
}

static void
expect_one_warning (GstElement *pipeline, const gchar *words)
{
  rig_set_state (pipeline, GST_STATE_READY);
  rig_await_text (pipeline, GST_MESSAGE_WARNING, words);
  rig_expect_no_complaint (pipeline);
  rig_stop (pipeline);
}

/* Waits until all that has been given to the peer of @srcpad is dealt with. */
static void
await_downstream (GstPad *srcpad)
{
  gst_record_barrier_cross_with (NULL, srcpad, GST_RECORD_BARRIER_START,
      gst_record_pad_send_to_peer, srcpad);
}

/* Counts the buffers that a sink gets, and stops all after the first few. */
typedef struct {
  gint n_to_pass;
  gint n_passed; /* atomic */
} Gate;

static GstPadProbeReturn
pass_or_block (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Gate *gate = data;

  if (g_atomic_int_get (&gate->n_passed) == gate->n_to_pass)
    return GST_PAD_PROBE_OK;
  g_atomic_int_inc (&gate->n_passed);
  return GST_PAD_PROBE_PASS;
}

static const struct {
  const gchar *elements;
  gint n_buffers; /* that reach the sink, with a CSV header */
  gboolean has_more;
  const gchar *dropped;
} stops[] = {
  { "identity", 3, TRUE,
      "dropped 14 records, from record 6 on, on their way to sink." },
  { "clrecordaccum records=6", 2, TRUE,
      "dropped 8 records, from record 12 on" },
  { "clrecordaccum records=6 step=2", 2, TRUE,
      "dropped 12 records, from record 8" },
  { "clrecordaccum records=0", 0, FALSE,
      "dropped 20 records, from record 0 on" },
  { "clrecordaccum cycle=3 records=2", 2, TRUE,
      "dropped 8 records, from record 12 on" },
  { "clrecordaccum records=0 cycle=3 interval=1e-10", 2, TRUE,
      "dropped 16 records, from record 4 on" },
  { "clanalyze", 3, TRUE, "dropped 16 records, from record 4 on" },
  { "clanalyze output=table ! queue ! csvenc", 3, TRUE, "dropped 16 records" },
  { "clanalyze batch=8", 3, FALSE, "dropped 4 records, from record 16 on" },
  { "clrecordaccum records=2 ! clanalyze batch=3", 2, TRUE,
      "dropped 14 records" },
  { "clrecordpeaks height=100", 1, FALSE,
      "dropped 0 records, from record 20 on" },
};

/* The rest of the twenty records wait in a queue, a sum or a batch. */
GST_START_TEST (test_stop_counts_what_it_drops)
{
  g_autofree gchar *description = g_strdup_printf (CARD
      "! %s ! queue name=queue ! fakesink name=sink async=false",
      stops[__i__].elements);
  g_autoptr (GstElement) pipeline = rig_parse (description);
  g_autoptr (GstPad) pad =
      gst_element_get_static_pad (rig_child (pipeline, "queue"), "src");
  g_autoptr (GstPad) output =
      gst_element_get_static_pad (rig_child (pipeline, "source"), "src");
  Gate gate = { stops[__i__].n_buffers };

  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BLOCK | GST_PAD_PROBE_TYPE_BUFFER,
      pass_or_block, &gate, NULL);
  rig_set_state (pipeline, GST_STATE_PLAYING);
  await (rig_get_stat (rig_child (pipeline, "source"), "records") == 20);
  await (g_atomic_int_get (&gate.n_passed) == gate.n_to_pass);

  /* Either the gate holds the next buffer, or there is none to come. */
  if (stops[__i__].has_more) {
    await (gst_pad_is_blocking (pad));
  } else {
    /* The source counts a buffer before the next element has it. */
    await (
        rig_get_stat (GST_PAD_PARENT (GST_PAD_PEER (output)), "records") == 20);
    await_downstream (output);
  }
  expect_one_warning (pipeline, stops[__i__].dropped);
}
GST_END_TEST

/* Pushes @count records of @length zeros from offset @first. If @step is not 1,
 * they are what is left when one record in @step has been selected. */
static void
push_zeros (
    GstElement *pipeline, guint length, guint first, guint count, guint step)
{
  GstAppSrc *source = GST_APP_SRC (rig_child (pipeline, "source"));
  const gsize size = (gsize) length * count;
  g_autoptr (GstCaps) caps = gst_caps_new_simple ("application/x-records",
      "format", G_TYPE_STRING, "U8", "length", G_TYPE_INT, length, "parsed",
      G_TYPE_BOOLEAN, TRUE, NULL);
  g_autofree guint64 *numbers = g_new (guint64, count);
  GstBuffer *buffer = gst_buffer_new_wrapped (g_malloc0 (size), size);

  for (guint64 i = 0; i < count; i++)
    numbers[i] = (first + i) * step;
  if (step != 1)
    gst_buffer_add_record_numbers (buffer, numbers, count);
  GST_BUFFER_OFFSET (buffer) = first;
  gst_app_src_set_caps (source, caps);
  gst_app_src_push_buffer (source, buffer);
}

/* The host tallies a batch of 6, and the device a larger one. */
static const struct {
  const gchar *elements;
  guint step;
  const gchar *dropped;
} short_batches[] = {
  { "batch=6", 1, "dropped 3 records, from record 102 on" },
  { "batch=100", 1, "dropped 5 records, from record 100 on" },
  { "batch=1000", 1, "dropped 35 records, from record 70 on" },
  { "batch=1000 ! csvenc", 1, "dropped 35 records, from record 70 on" },
  { "batch=6", 2, "dropped 3 records, from record 102 on" },
  { "batch=900", 10, "dropped 15 records, from record 90 on" },
};

/* Each change of caps ends a batch early, which is no loss. */
GST_START_TEST (test_stop_counts_the_open_batch)
{
  g_autofree gchar *description = g_strdup_printf (
      "appsrc name=source ! clanalyze name=analysis %s ! fakesink async=false",
      short_batches[__i__].elements);
  g_autoptr (GstElement) pipeline = rig_parse (description);
  g_autoptr (GstPad) output =
      gst_element_get_static_pad (rig_child (pipeline, "source"), "src");

  rig_set_state (pipeline, GST_STATE_PLAYING);
  for (guint i = 0; i < 3; i++)
    push_zeros (pipeline, 16 << i % 2, 35 * i, 35, short_batches[__i__].step);
  await (rig_get_stat (rig_child (pipeline, "analysis"), "records") == 105);
  await_downstream (output);
  expect_one_warning (pipeline, short_batches[__i__].dropped);
}
GST_END_TEST

/* The rows leave in several buffers, of which the sink gets only the first.
 * With selected records, all of that launch then count as dropped. */
GST_START_TEST (test_stop_counts_selected_records)
{
  g_autoptr (GstElement) pipeline =
      rig_parse ("appsrc name=source ! clanalyze ! queue name=queue ! fakesink "
                 "async=false");
  g_autoptr (GstPad) pad =
      gst_element_get_static_pad (rig_child (pipeline, "queue"), "src");
  Gate gate = { 2 };

  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BLOCK | GST_PAD_PROBE_TYPE_BUFFER,
      pass_or_block, &gate, NULL);
  rig_set_state (pipeline, GST_STATE_PLAYING);
  push_zeros (pipeline, 16, 0, 6000, 10);
  await (g_atomic_int_get (&gate.n_passed) == gate.n_to_pass &&
      gst_pad_is_blocking (pad));
  expect_one_warning (pipeline, "dropped 6000 records, from record 0 on");
}
GST_END_TEST

/* The backlog holds two slots, and the card keeps the rest to itself. */
GST_START_TEST (test_stop_counts_the_backlog_and_the_card)
{
  g_autoptr (GstElement) pipeline =
      rig_parse (CARD "backlog=64 ! appsink name=sink sync=false");
  Collector *sink = collector_attach (pipeline, "sink");

  collector_set_stalled (sink, TRUE);
  rig_set_state (pipeline, GST_STATE_PLAYING);
  await (collector_is_blocking (sink) && scripted_card_get_position () >= 3);
  expect_one_warning (pipeline, "dropped 20 records, from record 0 on");
}
GST_END_TEST

GST_START_TEST (test_stop_tells_what_an_unfinished_slot_may_hold)
{
  g_autoptr (GstElement) pipeline =
      rig_parse (CARD "card=abrupt ! fakesink name=sink async=false");

  rig_set_state (pipeline, GST_STATE_PLAYING);
  await (rig_get_stat (rig_child (pipeline, "source"), "records") == 20);
  rig_set_state (pipeline, GST_STATE_READY);
  rig_await_text (pipeline, GST_MESSAGE_WARNING, "gives only full slots");
  rig_await_text (
      pipeline, GST_MESSAGE_WARNING, "up to 1 more in the card's unfinished");
  rig_stop (pipeline);
}
GST_END_TEST

GST_START_TEST (test_one_warning_covers_all_branches)
{
  g_autoptr (GstElement) pipeline = rig_parse (CARD
      "! tee name=t t. ! queue ! clrecordaccum records=0 ! fakesink name=total "
      "t. ! ( queue ! clrecordaccum records=16 ! appsink name=sums sync=false "
      ")");
  Collector *sums = collector_attach (pipeline, "sums");
  g_autoptr (GError) warning = NULL;

  rig_set_state (pipeline, GST_STATE_PLAYING);
  await (
      collector_count (sums) == 1 && scripted_card_get_position () == N_SLOTS);
  rig_set_state (pipeline, GST_STATE_READY);

  g_autoptr (GstMessage) message = rig_await (pipeline, GST_MESSAGE_WARNING);
  gst_message_parse_warning (message, &warning, NULL);
  expect (strstr (warning->message,
              "20 records, from record 0 on, on their way to total") &&
          strstr (warning->message,
              "4 records, from record 16 on, on their way to sums"),
      "%s", warning->message);
  rig_expect_no_complaint (pipeline);
  rig_stop (pipeline);
}
GST_END_TEST

GST_START_TEST (test_stop_counts_records_before_a_payloader)
{
  g_autoptr (GstElementFactory) factory = gst_element_factory_find ("gdppay");

  if (!factory)
    return;

  g_autoptr (GstElement) pipeline =
      rig_parse (CARD "! clrecordaccum records=6 ! gdppay name=pay ! fakesink");
  g_autoptr (GstPad) output =
      gst_element_get_static_pad (rig_child (pipeline, "source"), "src");

  rig_set_state (pipeline, GST_STATE_PLAYING);
  await (rig_get_stat (rig_child (pipeline, "source"), "records") == 20);
  await_downstream (output);
  expect_one_warning (
      pipeline, "dropped 2 records, from record 18 on, on their way to pay.");
}
GST_END_TEST

static guint
count_lines (const gchar *path)
{
  g_autofree gchar *text = NULL;
  guint count = 0;

  g_file_get_contents (path, &text, NULL, NULL);
  for (const gchar *c = text; c && *c; c++)
    count += *c == '\n';
  return count;
}

static void
keep_log_message (
    const gchar *domain, GLogLevelFlags level, const gchar *text, gpointer log)
{
  g_string_append (log, text);
}

/* The pipeline empties its bus at NULL, so the warning is logged as well. */
GST_START_TEST (test_null_leaves_the_rows_and_logs_the_rest)
{
  g_autofree gchar *path = NULL;
  g_autoptr (GString) log = g_string_new (NULL);
  g_autoptr (GstElement) pipeline = rig_parse (CARD
      "! clrecordaccum records=6 ! clanalyze ! queue ! filesink name=sink");

  g_close (g_file_open_tmp (NULL, &path, NULL), NULL);
  g_object_set (rig_child (pipeline, "sink"), "location", path, NULL);
  rig_set_state (pipeline, GST_STATE_PLAYING);
  await (count_lines (path) == 4 && scripted_card_get_position () == N_SLOTS);

  const guint handler =
      g_log_set_handler (NULL, G_LOG_LEVEL_MESSAGE, keep_log_message, log);
  rig_stop (pipeline);
  g_log_remove_handler (NULL, handler);
  expect (strstr (log->str, "dropped 2 records, from record 18 on"), "%s",
      log->str);
  expect_equal (count_lines (path), 4);
  g_unlink (path);
}
GST_END_TEST

GST_START_TEST (test_sink_that_is_added_later_writes_at_once)
{
  g_autofree gchar *path = NULL;
  g_autoptr (GstElement) pipeline = rig_parse (
      "directgmasrc card=scripted card-options=\"script=F|FF\" length=8 "
      "records-per-buffer=2 backlog=1K ! clanalyze ! tee name=t "
      "! appsink name=first sync=false");
  Collector *first = collector_attach (pipeline, "first");
  GstElement *sink = gst_element_factory_make ("filesink", NULL);
  guint size_before, size_after;

  g_close (g_file_open_tmp (NULL, &path, NULL), NULL);
  g_object_set (sink, "location", path, "async", FALSE, NULL);
  g_object_get (sink, "buffer-size", &size_before, NULL);
  rig_set_state (pipeline, GST_STATE_PLAYING);
  await (collector_count (first) == 2);

  gst_bin_add (GST_BIN (pipeline), sink);
  fail_unless (gst_element_link (rig_child (pipeline, "t"), sink));
  fail_unless (gst_element_sync_state_with_parent (sink));
  scripted_card_release ();
  await (count_lines (path) == 4);

  rig_stop (pipeline);
  g_object_get (sink, "buffer-size", &size_after, NULL);
  expect_equal (size_after, size_before);
  g_unlink (path);
}
GST_END_TEST

/* The blocks end in the middle of a record, but the file itself is whole. */
GST_START_TEST (test_eos_in_the_middle_of_a_file_is_no_truncation)
{
  const gsize size = 100000 * RECORD_SIZE;
  g_autofree gchar *zeros = g_malloc0 (size);
  g_autofree gchar *path = NULL;
  g_autoptr (GstElement) pipeline = rig_parse (
      "filesrc name=file blocksize=1001 ! identity sleep-time=20000 "
      "! " BYTES_CAPS " ! queue ! clanalyze name=analysis device=0 ! fakesink");

  g_close (g_file_open_tmp (NULL, &path, NULL), NULL);
  fail_unless (g_file_set_contents (path, zeros, (gssize) size, NULL));
  g_object_set (rig_child (pipeline, "file"), "location", path, NULL);
  rig_set_state (pipeline, GST_STATE_PLAYING);
  rig_await_state (pipeline);
  await (rig_get_stat (rig_child (pipeline, "analysis"), "records") > 0);
  gst_element_send_event (pipeline, gst_event_new_eos ());

  g_autoptr (GstBus) bus = gst_element_get_bus (pipeline);
  g_autoptr (GstMessage) end =
      gst_bus_timed_pop_filtered (bus, GST_CLOCK_TIME_NONE,
          GST_MESSAGE_EOS | GST_MESSAGE_WARNING | GST_MESSAGE_ERROR);
  expect_equal (GST_MESSAGE_TYPE (end), GST_MESSAGE_EOS);
  rig_stop (pipeline);
  g_unlink (path);
}
GST_END_TEST

static GstBusSyncReply
count_eos (GstBus *bus, GstMessage *message, gpointer count)
{
  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_EOS)
    g_atomic_int_inc ((gint *) count);
  return GST_BUS_PASS;
}

GST_START_TEST (test_bus_stays_the_applications)
{
  g_autoptr (GstElement) pipeline = rig_parse (CARD "! clanalyze ! fakesink");
  g_autoptr (GstBus) bus = gst_element_get_bus (pipeline);
  const guint sync_message = g_signal_lookup ("sync-message", GST_TYPE_BUS);
  gint n_eos = 0;

  gst_bus_set_sync_handler (bus, count_eos, &n_eos, NULL);
  for (gint run = 1; run <= 2; run++) {
    rig_set_state (pipeline, GST_STATE_PLAYING);
    await (scripted_card_get_position () == N_SLOTS);
    gst_element_send_event (pipeline, gst_event_new_eos ());
    rig_await_eos (pipeline);
    rig_set_state (pipeline, GST_STATE_READY);

    rig_expect_no_complaint (pipeline);
    expect_equal (g_atomic_int_get (&n_eos), run);
    fail_if (g_signal_has_handler_pending (bus, sync_message, 0, TRUE));
  }
  rig_stop (pipeline);
}
GST_END_TEST

static GstPadProbeReturn
drop_record_4 (GstPad *pad, GstPadProbeInfo *info, gpointer n_drops)
{
  if (GST_BUFFER_OFFSET (GST_PAD_PROBE_INFO_BUFFER (info)) != 4)
    return GST_PAD_PROBE_PASS;
  g_atomic_int_inc ((gint *) n_drops);
  return GST_PAD_PROBE_DROP;
}

GST_START_TEST (test_blocking_probe_drops_a_buffer_once)
{
  g_autoptr (GstElement) pipeline =
      rig_parse (CARD "num-records=8 ! appsink name=sink sync=false");
  g_autoptr (GstPad) pad =
      gst_element_get_static_pad (rig_child (pipeline, "source"), "src");
  Collector *sink = collector_attach (pipeline, "sink");
  const guint64 offsets[] = { 0, 2, 6 };
  gint n_drops = 0;

  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BLOCK | GST_PAD_PROBE_TYPE_BUFFER,
      drop_record_4, &n_drops, NULL);
  rig_set_state (pipeline, GST_STATE_PLAYING);
  rig_await_eos (pipeline);

  expect_equal (g_atomic_int_get (&n_drops), 1);
  expect_equal (collector_count (sink), 3);
  for (guint i = 0; i < G_N_ELEMENTS (offsets); i++) {
    g_autoptr (GstBuffer) buffer = collector_pop (sink);

    expect_equal (GST_BUFFER_OFFSET (buffer), offsets[i]);
    expect_equal (GST_BUFFER_IS_DISCONT (buffer), offsets[i] != 2);
  }
  rig_stop (pipeline);
}
GST_END_TEST

static Suite *
stopping_suite (void)
{
  Suite *suite = suite_create ("stopping");
  TCase *tcase = suite_add_case (suite, "general");

  tcase_add_checked_fixture (tcase, set_up, NULL);
  tcase_add_loop_test (
      tcase, test_stop_counts_what_it_drops, 0, G_N_ELEMENTS (stops));
  tcase_add_loop_test (
      tcase, test_stop_counts_the_open_batch, 0, G_N_ELEMENTS (short_batches));
  tcase_add_test (tcase, test_stop_counts_selected_records);
  tcase_add_test (tcase, test_stop_counts_the_backlog_and_the_card);
  tcase_add_test (tcase, test_stop_tells_what_an_unfinished_slot_may_hold);
  tcase_add_test (tcase, test_one_warning_covers_all_branches);
  tcase_add_test (tcase, test_stop_counts_records_before_a_payloader);
  tcase_add_test (tcase, test_null_leaves_the_rows_and_logs_the_rest);
  tcase_add_test (tcase, test_sink_that_is_added_later_writes_at_once);
  tcase_add_test (tcase, test_eos_in_the_middle_of_a_file_is_no_truncation);
  tcase_add_test (tcase, test_bus_stays_the_applications);
  tcase_add_test (tcase, test_blocking_probe_drops_a_buffer_once);
  return suite;
}

SUITE_MAIN (stopping)
