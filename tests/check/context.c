/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* How elements choose a device and share its context. */

#include "collector.h"
#include "core/base/gstclbinding.h"
#include "core/opencl/gstclmemory.h"
#include "core/opencl/gstclprogram.h"
#include "device.h"
#include "rig.h"

#define SOURCE \
  "directgmasrc name=source card=sim card-options=\"signal=counter,rate=0\" " \
  "length=8 num-records=8 backlog=64K "
#define BRANCHES \
  SOURCE "! tee name=t t. ! queue ! clrecordaccum name=accum " \
         "! appsink name=sink t. ! queue ! clanalyze name=analyze ! fakesink"

static const gchar *const names[] = { "source", "accum", "analyze" };

/* Runs BRANCHES, all of whose elements must use @context, or if that is NULL,
 * the same one. */
static void
run_in_context (GstElement *pipeline, GstClContext *context)
{
  Collector *sink = collector_attach (pipeline, "sink");

  rig_set_state (pipeline, GST_STATE_PLAYING);
  rig_await_eos (pipeline);
  if (!context)
    context = rig_get_context (pipeline, "source");
  fail_unless (context);

  for (guint i = 0; i < G_N_ELEMENTS (names); i++) {
    g_autoptr (GstStructure) stats = NULL;

    fail_unless (
        rig_get_context (pipeline, names[i]) == context, "%s", names[i]);
    g_object_get (rig_child (pipeline, names[i]), "stats", &stats, NULL);
    assert_equals_string (
        gst_structure_get_string (stats, "device"), context->device.name);
    expect_equal (rig_get_stat (rig_child (pipeline, names[i]), "records"), 8);
  }

  GstBuffer *sums = collector_pop (sink);
  fail_unless (
      gst_cl_memory_is_in_context (gst_buffer_peek_memory (sums, 0), context));

  /* Memory outlives the pipeline's use of the context. */
  rig_stop (pipeline);
  expect_sums (sums, 0, 6, 22);
}

static void
offer_context (GstElement *element, GstClContext *context)
{
  g_autoptr (GstContext) wrapper = gst_context_new (GST_CL_CONTEXT_TYPE, TRUE);

  gst_structure_set (gst_context_writable_structure (wrapper), "context",
      GST_TYPE_CL_CONTEXT, context, NULL);
  gst_element_set_context (element, wrapper);
}

GST_START_TEST (test_branches_share_a_context)
{
  g_autoptr (GstElement) pipeline = rig_parse (BRANCHES);

  run_in_context (pipeline, NULL);
}
GST_END_TEST

GST_START_TEST (test_one_explicit_device_holds_for_all)
{
  const GstClDevice device = device_get_default ();
  g_autofree gchar *before = g_strdup (g_getenv ("GST_CL_DEVICE"));
  g_autoptr (GstElement) pipeline = rig_parse (BRANCHES);

  /* An element that chose for itself would fail. */
  g_setenv ("GST_CL_DEVICE", "no such device", TRUE);
  g_object_set (
      rig_child (pipeline, names[__i__]), "device", device.name, NULL);
  rig_set_state (pipeline, GST_STATE_READY);
  run_in_context (pipeline, rig_get_context (pipeline, names[__i__]));

  if (before)
    g_setenv ("GST_CL_DEVICE", before, TRUE);
  else
    g_unsetenv ("GST_CL_DEVICE");
}
GST_END_TEST

GST_START_TEST (test_application_brings_its_own_context)
{
  const GstClDevice device = device_get_default ();
  g_autoptr (GstElement) pipeline = rig_parse (BRANCHES);
  g_autoptr (GError) error = NULL;
  cl_context handle = clCreateContext (NULL, 1, &device.id, NULL, NULL, NULL);
  g_autoptr (GstClContext) context =
      gst_cl_context_new_wrapped (handle, &device, &error);

  expect_ok (context);
  clReleaseContext (handle);
  offer_context (pipeline, context);
  run_in_context (pipeline, context);
}
GST_END_TEST

GST_START_TEST (test_records_cross_from_another_context)
{
  g_autoptr (GstHarness) first =
      rig_harness ("clrecordaccum records=2", PARSED_CAPS);
  g_autoptr (GstHarness) second = rig_harness ("clanalyze measure=max",
      "application/x-records,format=F32LE,length=8,parsed=true");

  gst_buffer_unref (gst_harness_pull (second));
  gst_harness_push (
      second, gst_harness_push_and_pull (first, make_records (2, 4)));
  expect_text (gst_harness_pull (second), "1,7\n2,11\n");
}
GST_END_TEST

GST_START_TEST (test_device_is_chosen_by_index_kind_or_name)
{
  const GstClDevice usual = device_get_default ();
  g_autofree gchar *part = g_ascii_strup (usual.name + 1, -1);
  g_autoptr (GError) error = NULL;
  GstClDevice device;

  expect_ok (gst_cl_device_choose (&device, "0", &error));
  expect_ok (gst_cl_device_choose (&device, part, &error));
  assert_equals_string (device.name, usual.name);
  expect_ok (
      gst_cl_device_choose (&device, usual.is_gpu ? "gpu" : "cpu", &error));
  expect_equal (device.is_gpu, usual.is_gpu);
  expect_refusal (gst_cl_device_choose (&device, "99", &error), usual.name);
}
GST_END_TEST

static cl_program
find_or_add (GstClContext *context, guint number, const gchar *options)
{
  g_autofree gchar *text = g_strdup_printf ("/* %u */", number);
  cl_program program =
      gst_cl_program_cache_find (context->programs, text, options);

  /* The cache does not look at a program, so this saves the time of a build. */
  if (!program) {
    program = clCreateProgramWithSource (
        context->handle, 1, (const gchar **) &text, NULL, NULL);
    gst_cl_program_cache_add (context->programs, text, options, program);
  }
  return program;
}

static gboolean
is_kept (GstClContext *context, cl_program program, guint number,
    const gchar *options)
{
  cl_program again = find_or_add (context, number, options);

  gst_cl_release_program (again);
  return again == program;
}

GST_START_TEST (test_a_context_keeps_the_programs_that_were_used_last)
{
  const GstClDevice device = device_get_default ();
  g_autoptr (GError) error = NULL;
  g_autoptr (GstClContext) context = gst_cl_context_new (&device, &error);

  expect_ok (context);

  cl_program used = find_or_add (context, 0, "");
  cl_program unused = find_or_add (context, 1, "");

  expect (!is_kept (context, used, 0, "-w"), "the options are ignored");
  for (guint i = 2; i < GST_CL_PROGRAM_CACHE_SIZE; i++) {
    expect (is_kept (context, used, 0, ""), "a program in use was dropped");
    expect (!is_kept (context, used, i, ""), "the text is ignored");
  }
  expect (!is_kept (context, unused, 1, ""), "the cache has no bound");
  gst_cl_release_program (used);
  gst_cl_release_program (unused);
}
GST_END_TEST

/* Returns: (transfer full): the options that the driver gets for a build */
static gchar *
get_build_options (GstClContext *context)
{
  g_autoptr (GError) error = NULL;
  g_autofree gchar *log = NULL;
  gchar options[256] = "";
  cl_program program = gst_cl_program_build (
      context, "kernel void k (int x) { }", "-w", &log, &error);

  expect_ok (program);
  clGetProgramBuildInfo (program, context->device.id, CL_PROGRAM_BUILD_OPTIONS,
      sizeof options, options, NULL);
  gst_cl_release_program (program);
  return g_strdup (options);
}

/* PoCL aborts now and then if two contexts run one build at once. */
GST_START_TEST (test_only_live_contexts_on_a_cpu_have_different_builds)
{
  const GstClDevice device = device_get_default ();
  g_autoptr (GstClContext) first = gst_cl_context_new (&device, NULL);
  g_autoptr (GstClContext) second = gst_cl_context_new (&device, NULL);
  g_autofree gchar *of_first = get_build_options (first);
  g_autofree gchar *of_second = get_build_options (second);

  expect (g_str_equal (of_first, of_second) == !device.is_cpu,
      "the options are %s and %s", of_first, of_second);

  gst_clear_object (&first);

  g_autoptr (GstClContext) third = gst_cl_context_new (&device, NULL);
  g_autofree gchar *of_third = get_build_options (third);

  expect (g_str_equal (of_third, of_first), "the number was not used again");
}
GST_END_TEST

static Suite *
context_suite (void)
{
  Suite *suite = suite_create ("context");
  TCase *tcase = suite_add_case (suite, "context");

  tcase_add_test (tcase, test_branches_share_a_context);
  tcase_add_loop_test (
      tcase, test_one_explicit_device_holds_for_all, 0, G_N_ELEMENTS (names));
  tcase_add_test (tcase, test_application_brings_its_own_context);
  tcase_add_test (tcase, test_records_cross_from_another_context);
  tcase_add_test (tcase, test_device_is_chosen_by_index_kind_or_name);
  tcase_add_test (tcase, test_a_context_keeps_the_programs_that_were_used_last);
  tcase_add_test (
      tcase, test_only_live_contexts_on_a_cpu_have_different_builds);
  return suite;
}

SUITE_MAIN (context)
