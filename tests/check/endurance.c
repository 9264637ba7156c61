/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Long streams and many restarts leave nothing behind. */

#include "census.h"
#include "collector.h"
#include "core/opencl/gstclmemory.h"
#include "rig.h"

#define N_BUFFERS 100000

#define SOURCE \
  "directgmasrc name=source card=sim length=8 " \
  "card-options=\"signal=counter,rate=0,slots=4\" "

static GstPadProbeReturn
note_block (GstPad *pad, GstPadProbeInfo *info, gpointer blocks)
{
  g_hash_table_add (blocks,
      gst_cl_memory_get_handle (gst_buffer_peek_memory (info->data, 0), NULL));
  return GST_PAD_PROBE_OK;
}

/* AddressSanitizer keeps what is freed, and finds leaks by itself. */
static void
check_memory (guint n_rows)
{
#ifndef __SANITIZE_ADDRESS__
  static gint64 early;

  if (n_rows == N_BUFFERS / 16)
    early = census_take (CENSUS_RESIDENT_KIB);
  else if (n_rows == N_BUFFERS / 4)
    expect (census_take (CENSUS_RESIDENT_KIB) - early < 2048,
        "the memory has grown");
#endif
}

static void
check_row (GstElement *sink, GstBuffer *buffer, GstPad *pad, guint *n_rows)
{
  struct {
    gint64 record;
    gdouble max;
  } row;

  expect (gst_buffer_get_size (buffer) == sizeof row, "not one row");
  gst_buffer_extract (buffer, 0, &row, sizeof row);
  expect (row.record == *n_rows && row.max == 4 * (4 * *n_rows % 32768) + 6,
      "row %u is wrong", *n_rows);
  check_memory (++*n_rows);
}

static GHashTable *
watch_blocks (GstElement *pipeline, const gchar *name)
{
  g_autoptr (GstPad) pad =
      gst_element_get_static_pad (rig_child (pipeline, name), "src");
  GHashTable *blocks = g_hash_table_new (NULL, NULL);

  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, note_block, blocks, NULL);
  return blocks;
}

GST_START_TEST (test_many_buffers_reuse_a_few_blocks)
{
  g_autoptr (GstElement) pipeline = rig_parse (
      SOURCE "records-per-buffer=1 backlog=256 num-records=" G_STRINGIFY (
          N_BUFFERS) " ! clrecordaccum name=accum ! clanalyze measure=max "
                     "output=table "
                     "! fakesink name=sink signal-handoffs=true");
  g_autoptr (GHashTable) of_records = watch_blocks (pipeline, "source");
  g_autoptr (GHashTable) of_sums = watch_blocks (pipeline, "accum");
  guint n_rows = 0;

  g_signal_connect (
      rig_child (pipeline, "sink"), "handoff", G_CALLBACK (check_row), &n_rows);
  rig_set_state (pipeline, GST_STATE_PLAYING);
  rig_await_eos (pipeline);
  rig_stop (pipeline);

  expect_equal (4 * n_rows, N_BUFFERS);
  fail_unless (g_hash_table_size (of_records) < 200);
  fail_unless (g_hash_table_size (of_sums) < 200);
  gst_clear_object (&pipeline);
  census_expect_no_objects ();
}
GST_END_TEST

/* Every pool, and so every block, refers to the context. */
static void
restart (const gchar *description, guint n_starts)
{
  g_autoptr (GstElement) pipeline = rig_parse (description);
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  GWeakRef context;

  g_weak_ref_init (&context, NULL);
  for (guint i = 0; i < n_starts; i++) {
    Collector *sink = collector_attach (pipeline, "sink");

    /* Stop at once, in the first moments, or in full flow. */
    rig_set_state (pipeline, GST_STATE_PLAYING);
    if (i % 3 == 0)
      await (collector_count (sink) > 2);
    else if (i % 3 == 1)
      g_usleep (g_rand_int_range (rand, 0, 2000));
    rig_set_state (pipeline, GST_STATE_READY);
    g_weak_ref_set (&context, rig_get_context (pipeline, "source"));
  }

  rig_expect_no_error (pipeline);
  rig_stop (pipeline);
  gst_clear_object (&pipeline);

  /* A thread of GStreamer's may still hold the pipeline, from a change of
   * state. */
  gst_task_cleanup_all ();
  fail_if (g_weak_ref_get (&context), "the context is still in use");
  g_weak_ref_clear (&context);
  census_expect_no_objects ();
}

GST_START_TEST (test_source_starts_and_stops)
{
  restart (SOURCE "backlog=8K ! queue ! appsink name=sink", 200);
}
GST_END_TEST

/* Fewer, as each start builds the kernels again. */
GST_START_TEST (test_pipeline_starts_and_stops)
{
  restart (SOURCE "backlog=8K ! clrecordaccum ! queue ! clanalyze "
                  "! appsink name=sink",
      30);
}
GST_END_TEST

static const struct {
  const gchar *description, *caps;
} filters[] = {
  { "clrecordaccum", PARSED_CAPS },
  { "clanalyze", PARSED_CAPS },
  { "clrecordselect where=max>0", PARSED_CAPS },
  { "csvenc", "application/x-record-table,columns=value:int16" },
  { "recordparse format=S16LE length=1", "application/octet-stream" },
#ifdef HAVE_CAIRO
  { "recordscope", PARSED_CAPS },
#endif
};

/* The moment when an element has stopped its source pad, but not its sink. */
GST_START_TEST (test_a_stop_in_the_first_events_is_no_error)
{
  g_autoptr (GstHarness) h = rig_harness (filters[__i__].description, NULL);
  g_autoptr (GstPad) srcpad = gst_element_get_static_pad (h->element, "src");

  fail_unless (gst_pad_set_active (srcpad, FALSE));
  gst_harness_push_event (h, gst_event_new_stream_start ("late"));
  gst_harness_set_src_caps_str (h, filters[__i__].caps);

  const GstFlowReturn flow = gst_harness_push (h, make_records (0, 1));
  expect (flow == GST_FLOW_OK || flow == GST_FLOW_FLUSHING, "the flow is %s",
      gst_flow_get_name (flow));
  rig_expect_no_error (h->element);
}
GST_END_TEST

static Suite *
endurance_suite (void)
{
  Suite *suite = suite_create ("endurance");
  TCase *tcase = suite_add_case (suite, "endurance");

  tcase_add_test (tcase, test_many_buffers_reuse_a_few_blocks);
  tcase_add_test (tcase, test_source_starts_and_stops);
  tcase_add_test (tcase, test_pipeline_starts_and_stops);
  tcase_add_loop_test (tcase, test_a_stop_in_the_first_events_is_no_error, 0,
      G_N_ELEMENTS (filters));
  return suite;
}

SUITE_MAIN (endurance)
