/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* clrecordselect under an application's control, and its parts. Its results are
 * compared with NumPy in tests/pipelines/test_selection.py. */

#include "collector.h"
#include "core/base/gstclinput.h"
#include "core/base/gstrecordbarrier.h"
#include "core/base/gstrecordpad.h"
#include "core/base/gstrecordselection.h"
#include "core/records/gstrecordmeta.h"
#include "device.h"
#include "elements/select/gstgatherkernel.h"
#include "rig.h"

#include <gst/app/gstappsrc.h>

/* Each sample of a record is its number plus one. */
#define FROM_10 "clrecordselect where=\"max>10\" "

/* Takes @buffer, which must hold @count records in device memory. They have the
 * offsets from @offset on, and had the numbers from @number on. */
static void
expect_kept (GstBuffer *buffer, guint64 offset, guint64 number, guint count)
{
  const guint64 *numbers = gst_buffer_get_record_numbers (buffer, count);
  g_autofree gdouble *values = g_new (gdouble, count);

  expect (gst_cl_buffer_is_in_context (buffer, NULL), "not on the device");
  expect (numbers, "the buffer lacks %u original numbers", count);
  for (guint i = 0; i < count; i++) {
    expect_equal (numbers[i], number + i);
    values[i] = (gdouble) (number + i + 1);
  }
  expect_records (buffer, S16, offset, values, count);
}

static void
note_freed (gpointer flag, GstMiniObject *object)
{
  g_atomic_int_set ((gint *) flag, TRUE);
}

GST_START_TEST (test_a_rare_record_leaves_at_once_and_alone)
{
  g_autoptr (GstHarness) harness =
      rig_harness ("clrecordselect where=\"max>19999\"", PARSED_CAPS);
  GstBuffer *input = make_records (0, 20000);
  gint is_freed = FALSE;
  gsize size;

  gst_mini_object_weak_ref (GST_MINI_OBJECT (input), note_freed, &is_freed);
  expect_equal (gst_harness_push (harness, input), GST_FLOW_OK);

  GstBuffer *output = gst_harness_pull (harness);
  cl_mem block =
      gst_cl_memory_get_handle (gst_buffer_peek_memory (output, 0), NULL);

  clGetMemObjectInfo (block, CL_MEM_SIZE, sizeof size, &size, NULL);
  expect (size <= 16 * RECORD_SIZE, "one record keeps %zu bytes", size);
  await (g_atomic_int_get (&is_freed));
  expect_kept (output, 0, 19999, 1);
}
GST_END_TEST

/* Returns: (transfer full): a pipeline from an appsrc to @elements */
static GstElement *
make_pipeline (const gchar *elements)
{
  g_autofree gchar *description = g_strconcat (
      "appsrc name=source caps=" PARSED_CAPS " ! ", elements, NULL);

  return rig_parse (description);
}

/* Pushes the records from @first to below @end, in buffers of four. */
static void
feed (GstElement *pipeline, guint first, guint end)
{
  for (; first < end; first += 4)
    gst_app_src_push_buffer (
        GST_APP_SRC (rig_child (pipeline, "source")), make_records (first, 4));
}

/* The work queue is held up, so that no buffer's count can be known. */
GST_START_TEST (test_input_does_not_wait_for_the_device)
{
  g_autoptr (GstElement) pipeline =
      make_pipeline (FROM_10 "name=in ! appsink name=sink async=false");
  Collector *sink = collector_attach (pipeline, "sink");

  rig_set_state (pipeline, GST_STATE_PLAYING);
  feed (pipeline, 12, 16);
  expect_kept (collector_pop (sink), 0, 12, 4);

  const GstClContext *context = rig_get_context (pipeline, "in");
  cl_event hold = clCreateUserEvent (context->handle, NULL);

  clEnqueueBarrierWithWaitList (context->work_queue, 1, &hold, NULL);
  feed (pipeline, 16, 32);
  await (rig_get_stat (rig_child (pipeline, "in"), "records") == 20);
  expect_equal (collector_count (sink), 0);

  clSetUserEventStatus (hold, CL_COMPLETE);
  clReleaseEvent (hold);
  for (guint first = 16; first < 32; first += 4)
    expect_kept (collector_pop (sink), first - 12, first, 4);
  rig_stop (pipeline);
}
GST_END_TEST

GST_START_TEST (test_a_loss_is_a_jump_and_a_flush_starts_anew)
{
  g_autoptr (GstHarness) harness = rig_harness (FROM_10, PARSED_CAPS);
  const struct {
    guint64 first, offset;
    gboolean is_discont;
  } pushes[] = { { 8, 0, TRUE }, { 12, 2, FALSE }, { 19, 9, TRUE } };

  rig_push (harness, 4, 4);
  for (gsize i = 0; i < G_N_ELEMENTS (pushes); i++) {
    const guint64 number = MAX (pushes[i].first, 10);

    rig_push (harness, pushes[i].first, 4);

    GstBuffer *output = gst_harness_pull (harness);

    expect_equal (GST_BUFFER_IS_DISCONT (output), pushes[i].is_discont);
    expect_kept (
        output, pushes[i].offset, number, pushes[i].first + 4 - number);
  }

  for (guint i = 0; i < 20; i++)
    rig_push (harness, 23 + i, 1);
  rig_flush (harness);
  while (gst_harness_buffers_in_queue (harness) > 0)
    gst_buffer_unref (gst_harness_pull (harness));
  rig_push (harness, 7, 5);
  expect_kept (gst_harness_pull (harness), 0, 10, 2);
}
GST_END_TEST

/* The second stream starts where the first has ended, or anew. */
GST_START_TEST (test_a_new_stream)
{
  g_autoptr (GstHarness) harness = rig_harness (FROM_10, PARSED_CAPS);
  const guint64 first = __i__ ? 13 : 11;

  rig_push (harness, 0, 13);
  gst_harness_push_event (harness, gst_event_new_stream_start ("second"));
  rig_push (harness, first, 2);
  expect_kept (gst_harness_pull (harness), 0, 10, 3);
  expect_kept (gst_harness_pull (harness), __i__ ? 3 : 0, first, 2);
}
GST_END_TEST

GST_START_TEST (test_where_changes_between_two_buffers)
{
  g_autoptr (GstHarness) harness = rig_harness (FROM_10, PARSED_CAPS);

  rig_push (harness, 0, 12);
  g_object_set (harness->element, "where", "max>20", NULL);
  rig_push (harness, 12, 12);
  g_object_set (harness->element, "where", "max>", NULL);
  rig_await_text (harness->element, GST_MESSAGE_WARNING, "the old cut stays");
  rig_push (harness, 24, 3);
  rig_end (harness);

  expect_kept (gst_harness_pull (harness), 0, 10, 2);
  expect_kept (gst_harness_pull (harness), 2, 20, 4);
  expect_kept (gst_harness_pull (harness), 6, 24, 3);
  expect_equal (rig_get_stat (harness->element, "rows-in"), 27);
  expect_equal (rig_get_stat (harness->element, "rows-kept"), 9);
}
GST_END_TEST

GST_START_TEST (test_a_drain_query_releases_the_input)
{
  g_autoptr (GstHarness) harness = rig_harness (FROM_10, PARSED_CAPS);
  g_autoptr (GstQuery) drain = gst_query_new_drain ();
  g_autoptr (GstBuffer) input = make_records (0, 20);

  gst_harness_push (harness, gst_buffer_ref (input));
  expect (gst_pad_peer_query (harness->srcpad, drain), "no answer");
  expect_equal (GST_MINI_OBJECT_REFCOUNT_VALUE (input), 1);
}
GST_END_TEST

GST_START_TEST (test_sinks_preroll_although_nothing_is_kept)
{
  g_autoptr (GstElement) pipeline =
      make_pipeline ("clrecordselect where=\"max>99\" ! fakesink");

  gst_element_set_state (pipeline, GST_STATE_PAUSED);
  feed (pipeline, 0, 24);
  for (guint i = 0; i < 4; i++) {
    gst_element_set_state (
        pipeline, i % 2 ? GST_STATE_PLAYING : GST_STATE_PAUSED);
    expect_equal (rig_await_state (pipeline), GST_STATE_CHANGE_SUCCESS);
  }
  rig_stop (pipeline);
}
GST_END_TEST

static const struct {
  const gchar *elements;
  gint n_buffers;       /* that reach the sink, with a CSV header */
  const gchar *dropped; /* (nullable) */
} stops[] = {
  { "clrecordselect name=in where=\"max>99\"", 0, NULL },
  { FROM_10 "name=in", 4, NULL },
  { FROM_10 "name=in", 0, "dropped 14 records, from record 10 on" },
  { FROM_10 "name=in", 2, "dropped 8 records, from record 16 on" },
  { FROM_10 "name=in ! clrecordaccum records=4", 3,
      "dropped 2 records, from record 22 on" },
  { FROM_10 "name=in ! clanalyze measure=max", 2,
      "dropped 12 records, from record 12 on" },
  { "clrecordselect name=in where=\"record%3==1\"", 1,
      "dropped 7 records, from record 4 on" },
  { "clrecordaccum name=in records=2 ! clrecordselect where=\"record%3==1\"", 1,
      "dropped 6 records, from record 8 on" },
  { "clrecordselect name=in where=\"record%3==1\" ! " FROM_10, 1,
      "dropped 4 records, from record 13 on" },
};

static GstPadProbeReturn
pass_or_drop (GstPad *pad, GstPadProbeInfo *info, gpointer n_to_pass)
{
  return (*(gint *) n_to_pass)-- > 0 ? GST_PAD_PROBE_OK : GST_PAD_PROBE_DROP;
}

GST_START_TEST (test_a_stop_counts_no_record_that_was_left_out)
{
  g_autofree gchar *elements = g_strconcat (stops[__i__].elements,
      " ! identity name=gate ! fakesink async=false", NULL);
  g_autoptr (GstElement) pipeline = make_pipeline (elements);
  g_autoptr (GstPad) gate =
      gst_element_get_static_pad (rig_child (pipeline, "gate"), "src");
  g_autoptr (GstPad) output =
      gst_element_get_static_pad (rig_child (pipeline, "source"), "src");
  gint n_to_pass = stops[__i__].n_buffers;

  gst_pad_add_probe (
      gate, GST_PAD_PROBE_TYPE_BUFFER, pass_or_drop, &n_to_pass, NULL);
  rig_set_state (pipeline, GST_STATE_PLAYING);
  feed (pipeline, 0, 24);
  await (rig_get_stat (rig_child (pipeline, "in"), "records") == 24);
  gst_record_barrier_cross_with (NULL, output, GST_RECORD_BARRIER_START,
      gst_record_pad_send_to_peer, output);

  rig_set_state (pipeline, GST_STATE_READY);
  if (stops[__i__].dropped)
    rig_await_text (pipeline, GST_MESSAGE_WARNING, stops[__i__].dropped);
  rig_expect_no_complaint (pipeline);
  rig_stop (pipeline);
}
GST_END_TEST

/* Every third record is kept, and the oldest of them are forgotten. */
GST_START_TEST (test_the_count_stays_exact_in_a_long_run)
{
  const guint64 n_kept = 200000;
  GstRecordSelection *selection = gst_record_selection_new ();

  for (guint64 i = 0; i < n_kept; i++)
    gst_record_selection_add (
        selection, (GstRecordSpan){ 3 * i, 3 * i + 3 }, i, &(guint32){ 1 }, 1);

  for (guint64 i = 0; i < n_kept; i += 9973) {
    const guint64 found = gst_record_selection_find_input (selection, i);

    expect_equal (
        3 * n_kept - gst_record_selection_count_settled (selection, i),
        n_kept - i);
    expect (n_kept - i < 30000 ? found == 3 * i + 1 : found <= 3 * i + 1,
        "kept record %" G_GUINT64_FORMAT " is not %" G_GUINT64_FORMAT, i,
        found);
  }
  gst_record_selection_free (selection);
}
GST_END_TEST

/* Each size of word, in records that are smaller and larger than a group. */
static const guint sizes[] = { 1, 8193, 16386, 36, 1000, 16, 24592 };

GST_START_TEST (test_gather)
{
  static const guint32 indices[] = { 0, 3, 4, 8 };
  const guint count = G_N_ELEMENTS (indices);
  const gsize size = sizes[__i__];
  const gsize offset = gst_cl_input_get_alignment (size);
  const gsize total = 2 * (offset + 9 * size);
  const GstRecordInfo info = { gst_record_format_from_name ("U8"), size, 1 };
  g_autoptr (GError) error = NULL;
  g_autoptr (GstClPool) pool = device_new_pool (NULL);
  g_autoptr (GstGatherKernel) kernel =
      gst_gather_kernel_new (pool, &info, &error);
  g_autofree guint8 *bytes = g_malloc (total);
  g_autoptr (GRand) rand = g_rand_new_with_seed (size);
  g_autoptr (GstClJob) job = gst_cl_job_new_for_work (pool);

  expect_ok (kernel);
  for (gsize i = 0; i < total; i++)
    bytes[i] = g_rand_int (rand);

  cl_mem input = gst_cl_job_upload_copy (job, bytes, total, &error);
  const gboolean has_pairs = size % sizeof (gfloat) == 0;
  GstMemory *output =
      gst_gather_kernel_enqueue (kernel, job, &(GstClSlice){ input, offset },
          has_pairs ? &(GstClSlice){ input, 2 * offset } : NULL, indices, count,
          &error);

  expect_ok (output && gst_cl_job_run (job, &error));
  for (gsize scale = 1; scale <= (has_pairs ? 2 : 1); scale++) {
    g_autoptr (GstMemory) memory =
        scale == 1 ? gst_memory_ref (output) : gst_cl_memory_get_pairs (output);
    GstMapInfo map;

    expect (gst_memory_map (memory, &map, GST_MAP_READ), "cannot map");
    expect_equal (map.size, scale * size * count);
    for (gsize i = 0; i < count; i++)
      expect_equal (
          memcmp (map.data + scale * i * size,
              bytes + scale * (offset + indices[i] * size), scale * size),
          0);
    gst_memory_unmap (memory, &map);
  }
}
GST_END_TEST

static Suite *
select_suite (void)
{
  Suite *suite = suite_create ("select");
  TCase *tcase = suite_add_case (suite, "element");

  tcase_add_test (tcase, test_a_rare_record_leaves_at_once_and_alone);
  tcase_add_test (tcase, test_input_does_not_wait_for_the_device);
  tcase_add_test (tcase, test_a_loss_is_a_jump_and_a_flush_starts_anew);
  tcase_add_loop_test (tcase, test_a_new_stream, 0, 2);
  tcase_add_test (tcase, test_where_changes_between_two_buffers);
  tcase_add_test (tcase, test_a_drain_query_releases_the_input);
  tcase_add_test (tcase, test_sinks_preroll_although_nothing_is_kept);
  tcase_add_loop_test (tcase, test_a_stop_counts_no_record_that_was_left_out, 0,
      G_N_ELEMENTS (stops));
  tcase_add_test (tcase, test_the_count_stays_exact_in_a_long_run);

  tcase = suite_add_case (suite, "gather");
  tcase_add_loop_test (tcase, test_gather, 0, G_N_ELEMENTS (sizes));
  return suite;
}

SUITE_MAIN (select)
