/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The public functions that share a context and device memory. */

#include "rig.h"

#include "clrecords/gstclrecordsopencl.h"
#include "collector.h"
#include "device.h"

#include <gst/app/app.h>

#define N_RECORDS 4
#define SIZE (N_RECORDS * RECORD_SIZE)
#define SOURCE "appsrc name=source caps=" PARSED_CAPS

/* What an application has of its own. */
typedef struct {
  cl_device_id device;
  cl_context context;
  cl_command_queue queue;
  cl_mem memory;
  gint n_returned; /* atomic */
} Own;

static Own
own_new (void)
{
  Own own = { device_get_default ().id };

  own.context = clCreateContext (NULL, 1, &own.device, NULL, NULL, NULL);
  own.queue = clCreateCommandQueue (own.context, own.device, 0, NULL);
  own.memory =
      clCreateBuffer (own.context, CL_MEM_READ_WRITE, 2 * SIZE, NULL, NULL);
  expect (own.memory, "no memory");
  return own;
}

static void
own_clear (Own *own)
{
  clReleaseMemObject (own->memory);
  clReleaseCommandQueue (own->queue);
  clReleaseContext (own->context);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Own, own_clear)

static void
count_return (gpointer own)
{
  g_atomic_int_inc (&((Own *) own)->n_returned);
}

static GstElement *
parse_in (const Own *own, const gchar *description)
{
  GstElement *pipeline = rig_parse (description);
  g_autoptr (GError) error = NULL;

  expect_ok (
      gst_clrecords_set_context (pipeline, own->context, own->device, &error));
  return pipeline;
}

static GstBuffer *
wrap (Own *own, GstElement *pipeline, gsize offset, gsize size,
    cl_event written, GError **error)
{
  return gst_clrecords_buffer_new_wrapped (rig_child (pipeline, "source"),
      own->memory, offset, size, written, own, count_return, error);
}

/* Pushes records valued from 1, which are only written once @gate is open. */
static void
push_gated (Own *own, GstElement *pipeline, gsize offset, cl_event gate)
{
  static gint16 samples[N_RECORDS * LENGTH];
  g_autoptr (GstBuffer) records = make_records (0, N_RECORDS);
  g_autoptr (GError) error = NULL;
  cl_event written;

  gst_buffer_extract (records, 0, samples, SIZE);
  expect_equal (clEnqueueWriteBuffer (own->queue, own->memory, CL_FALSE, offset,
                    SIZE, samples, 1, &gate, &written),
      CL_SUCCESS);

  GstBuffer *buffer = wrap (own, pipeline, offset, SIZE, written, &error);
  expect_ok (buffer);
  clReleaseEvent (written);
  gst_app_src_push_buffer (
      GST_APP_SRC (rig_child (pipeline, "source")), buffer);
}

/* The second offset is one at which kernels cannot read. */
GST_START_TEST (test_own_memory_in_and_device_memory_out)
{
  g_auto (Own) own = own_new ();
  g_autoptr (GstElement) pipeline =
      parse_in (&own, SOURCE " ! clrecordaccum records=2 ! appsink name=sink");
  Collector *sums = collector_attach (pipeline, "sink");
  cl_event gate = clCreateUserEvent (own.context, NULL);

  rig_set_state (pipeline, GST_STATE_PLAYING);
  push_gated (&own, pipeline, __i__ == 0 ? 32 : 6, gate);
  tempt ();
  expect_equal (g_atomic_int_get (&own.n_returned), 0);
  clSetUserEventStatus (gate, CL_COMPLETE);
  clReleaseEvent (gate);

  g_autoptr (GstBuffer) both = collector_pop (sums);
  g_autoptr (GstBuffer) second = gst_buffer_copy_region (
      both, GST_BUFFER_COPY_MEMORY, sizeof (gfloat[LENGTH]), -1);
  gfloat samples[LENGTH];
  cl_event written;
  gsize offset;
  cl_mem memory = gst_clrecords_buffer_get_memory (second, &offset, &written);

  expect (memory && written, "the sums are not on the device");
  expect_equal (clEnqueueReadBuffer (own.queue, memory, CL_TRUE, offset,
                    sizeof samples, samples, 1, &written, NULL),
      CL_SUCCESS);
  clReleaseEvent (written);
  for (guint i = 0; i < LENGTH; i++)
    expect_equal (samples[i], 3 + 4);

  await (g_atomic_int_get (&own.n_returned) == 1);
  rig_expect_no_complaint (pipeline);
  rig_stop (pipeline);
}
GST_END_TEST

GST_START_TEST (test_the_context_outlasts_a_restart)
{
  g_auto (Own) own = own_new ();
  g_autoptr (GstElement) pipeline = parse_in (&own,
      "directgmasrc name=source card=sim length=8 num-records=4 "
      "! clrecordaccum name=sum ! fakesink");
  g_autoptr (GError) error = NULL;

  for (guint run = 0; run < 2; run++) {
    rig_set_state (pipeline, GST_STATE_PLAYING);
    rig_await_eos (pipeline);
    expect_refusal (
        gst_clrecords_set_context (pipeline, own.context, own.device, &error),
        "NULL state");
    expect (rig_get_context (pipeline, "source")->handle == own.context &&
            rig_get_context (pipeline, "sum")->handle == own.context,
        "an element has another context");
    rig_stop (pipeline);
  }
}
GST_END_TEST

/* A sink would skip what it cannot map, and say nothing. */
GST_START_TEST (test_memory_that_was_never_written_is_an_error)
{
  g_auto (Own) own = own_new ();
  g_autoptr (GstElement) pipeline = parse_in (&own, SOURCE " ! fakesink");
  cl_event failed = clCreateUserEvent (own.context, NULL);
  g_autoptr (GstBuffer) buffer = wrap (&own, pipeline, 0, SIZE, failed, NULL);
  GstMapInfo map;

  rig_set_state (pipeline, GST_STATE_READY);
  clSetUserEventStatus (failed, CL_OUT_OF_RESOURCES);
  clReleaseEvent (failed);
  expect (!gst_buffer_map (buffer, &map, GST_MAP_READ), "it was mapped");
  rig_await_text (pipeline, GST_MESSAGE_ERROR, "Work on the OpenCL device");
  rig_stop (pipeline);
}
GST_END_TEST

GST_START_TEST (test_host_memory_has_no_handle)
{
  g_autoptr (GstBuffer) buffer = make_records (0, 1);
  cl_event written;
  gsize offset;

  expect (
      !gst_clrecords_buffer_get_memory (buffer, &offset, &written) && !written,
      "host memory has a handle");
}
GST_END_TEST

GST_START_TEST (test_memory_that_cannot_be_used_is_refused_and_given_back)
{
  g_auto (Own) own = own_new ();
  g_auto (Own) other = own_new ();
  g_autoptr (GstElement) without = rig_parse (SOURCE " ! fakesink");
  g_autoptr (GstElement) pipeline = parse_in (&own, SOURCE " ! fakesink");
  g_autoptr (GError) error = NULL;
  cl_event foreign = clCreateUserEvent (other.context, NULL);

  expect_refusal (wrap (&own, without, 0, SIZE, NULL, &error), "set_context");
  expect_refusal (
      wrap (&other, pipeline, 0, SIZE, NULL, &error), "cl_mem is not of");
  expect_refusal (
      wrap (&own, pipeline, 0, SIZE, foreign, &error), "cl_event is not of");
  expect_refusal (
      wrap (&own, pipeline, SIZE + 1, SIZE, NULL, &error), "which has 128");
  expect_refusal (
      wrap (&own, pipeline, G_MAXSIZE, 2, NULL, &error), "not a part");
  expect_refusal (wrap (&own, pipeline, 0, 0, NULL, &error), "not a part");
  clReleaseMemObject (own.memory);
  own.memory =
      clCreateBuffer (own.context, CL_MEM_WRITE_ONLY, SIZE, NULL, NULL);
  expect_refusal (wrap (&own, pipeline, 0, SIZE, NULL, &error), "WRITE_ONLY");
  clReleaseMemObject (own.memory);
  own.memory =
      clCreateBuffer (own.context, CL_MEM_HOST_NO_ACCESS, SIZE, NULL, NULL);
  expect_refusal (wrap (&own, pipeline, 0, SIZE, NULL, &error), "by the host");
  clReleaseMemObject (own.memory);
  own.memory = clCreateImage (own.context, CL_MEM_READ_WRITE,
      &(cl_image_format){ CL_RGBA, CL_SIGNED_INT16 },
      &(cl_image_desc){ CL_MEM_OBJECT_IMAGE2D, SIZE, SIZE }, NULL, NULL);
  expect_refusal (wrap (&own, pipeline, 0, SIZE, NULL, &error), "not a buffer");
  expect_equal (own.n_returned + other.n_returned, 9);
  clSetUserEventStatus (foreign, CL_COMPLETE);
  clReleaseEvent (foreign);
}
GST_END_TEST

static Suite *
interop_suite (void)
{
  Suite *suite = suite_create ("interop");
  TCase *tcase = suite_add_case (suite, "interop");

  tcase_add_loop_test (tcase, test_own_memory_in_and_device_memory_out, 0, 2);
  tcase_add_test (tcase, test_the_context_outlasts_a_restart);
  tcase_add_test (tcase, test_memory_that_was_never_written_is_an_error);
  tcase_add_test (tcase, test_host_memory_has_no_handle);
  tcase_add_test (
      tcase, test_memory_that_cannot_be_used_is_refused_and_given_back);
  return suite;
}

SUITE_MAIN (interop)
