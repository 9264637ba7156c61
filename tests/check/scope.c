/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* recordscope where an application drives it. These frames are too small for
 * labels, so their panel is all of them. With SCOPE's range, a pixel is a unit,
 * and a record of make_records() is a level line at its number plus one. */

#include "device.h"
#include "rig.h"

#include "core/base/gstrecordbarrier.h"
#include "core/opencl/gstclmemory.h"
#include "elements/scope/gstscopemap.h"

#include <gst/app/gstappsrc.h>
#include <gst/video/video.h>
#include <math.h>

#define SCOPE "recordscope name=scope y-min=0.5 y-max=100.5"
#define FRAMES "video/x-raw,format=RGBA,width=32,height=100"
#define MOVING FRAMES ",framerate=100/1"
#define STILL FRAMES ",framerate=0/1"

#define FIRST_COLOUR "\x56\xb4\xe9\xff"

/* Takes @frame. Returns: the rows from its bottom edge up to the newest record,
 * or 0 if it shows none */
static guint
read_level (GstBuffer *frame, gsize width, gsize height)
{
  g_autoptr (GstBuffer) taken = frame;

  expect (taken, "no frame came");
  expect_equal (gst_buffer_get_size (taken), 4 * width * height);
  for (gsize y = 0; y < height; y++) {
    if (gst_buffer_memcmp (taken, 4 * (y * width + 2), FIRST_COLOUR, 4) == 0)
      return height - y;
  }
  return 0;
}

static guint
pull_level (GstHarness *harness)
{
  return read_level (gst_harness_pull (harness), 32, 100);
}

static GstHarness *
start_scope (const gchar *frames)
{
  GstHarness *harness = rig_harness (SCOPE, NULL);

  gst_harness_set_sink_caps_str (harness, frames);
  gst_harness_set_src_caps_str (harness, PARSED_CAPS);
  return harness;
}

static void
count_down (gpointer count, GstMiniObject *freed)
{
  g_atomic_int_add ((gint *) count, -1);
}

/* @n_held: counts it until it is freed */
static void
push_counted (GstHarness *harness, GstBuffer *records, gint *n_held)
{
  g_atomic_int_inc (n_held);
  gst_mini_object_weak_ref (GST_MINI_OBJECT (records), count_down, n_held);
  expect_equal (gst_harness_push (harness, records), GST_FLOW_OK);
}

static gboolean
push_barrier (GstHarness *harness, GstRecordBarrierKind kind)
{
  g_autoptr (GstRecordBarrier) barrier = gst_record_barrier_new ();

  return gst_record_barrier_cross (barrier, harness->srcpad, kind);
}

GST_START_TEST (test_a_blocked_sink_holds_up_nothing)
{
  g_autoptr (GstHarness) harness = start_scope (MOVING);
  g_autoptr (GstQuery) drain = gst_query_new_drain ();
  const gulong probe = gst_pad_add_probe (harness->sinkpad,
      GST_PAD_PROBE_TYPE_BLOCK | GST_PAD_PROBE_TYPE_BUFFER, NULL, NULL, NULL);
  gint n_held = 0;

  rig_push (harness, 0, 40);
  await (gst_pad_is_blocking (harness->sinkpad));
  for (guint i = 40; i < 80; i++)
    push_counted (harness, make_records (i, 1), &n_held);
  await (g_atomic_int_get (&n_held) == 0);

  push_counted (harness, make_records (80, 10), &n_held);
  fail_unless (gst_pad_peer_query (harness->srcpad, drain));
  expect_equal (g_atomic_int_get (&n_held), 0);
  fail_unless (push_barrier (harness, GST_RECORD_BARRIER_START));
  fail_unless (gst_harness_push_event (harness, gst_event_new_gap (0, 0)));
  fail_unless (gst_harness_push_event (harness, gst_event_new_eos ()));

  gst_pad_remove_probe (harness->sinkpad, probe);
  expect_equal (pull_level (harness), 40);
  expect_equal (pull_level (harness), 90);
}
GST_END_TEST

/* Returns: (transfer full): record 0, as a kernel will have written it once
 * @fence has ended */
static GstBuffer *
make_unfinished_record (GstClFence *fence)
{
  g_autoptr (GstClPool) pool = device_new_pool (NULL);
  GstMemory *memory = gst_cl_memory_new (pool, RECORD_SIZE, NULL);
  GstBuffer *record = gst_buffer_new ();

  gst_cl_memory_set_fence (memory, fence);
  gst_buffer_append_memory (record, memory);
  return record;
}

GST_START_TEST (test_a_busy_device_holds_up_nothing)
{
  g_autoptr (GstHarness) harness = start_scope (STILL);
  g_autoptr (GstClFence) fence = gst_cl_fence_new_deferred ();
  gint n_held = 0;

  gst_harness_push (harness, make_unfinished_record (fence));
  tempt ();
  for (guint i = 1; i < 70; i++) {
    push_counted (harness, make_records (i, 1), &n_held);
    fail_unless (g_atomic_int_get (&n_held) <= 2);
  }
  gst_cl_fence_signal (fence, NULL);
  rig_end (harness);
  expect_equal (pull_level (harness), 70);
}
GST_END_TEST

GST_START_TEST (test_a_failed_download_is_an_error)
{
  g_autoptr (GstHarness) harness = start_scope (MOVING);
  g_autoptr (GstClFence) fence = gst_cl_fence_new_deferred ();
  g_autoptr (GError) error =
      g_error_new_literal (GST_STREAM_ERROR, 0, "The kernel failed");

  gst_cl_fence_signal (fence, error);
  gst_harness_push (harness, make_unfinished_record (fence));
  rig_await_text (harness->element, GST_MESSAGE_ERROR, "could not be read");
  expect_equal (
      gst_harness_push (harness, make_records (1, 1)), GST_FLOW_ERROR);
  expect_equal (gst_harness_buffers_received (harness), 0);
}
GST_END_TEST

GST_START_TEST (test_a_new_size_or_range_needs_no_new_record)
{
  g_autoptr (GstHarness) harness = start_scope (MOVING);

  rig_push (harness, 29, 1);
  expect_equal (pull_level (harness), 30);

  g_object_set (harness->element, "y-min", 200.0, NULL);
  rig_await_text (harness->element, GST_MESSAGE_WARNING, "y-min=200 and");
  g_object_set (harness->element, "y-min", -199.5, NULL);
  expect_equal (pull_level (harness), 77);

  gst_harness_set_sink_caps_str (harness,
      "video/x-raw,format=RGBA,width=60,height=300,framerate=100/1;" MOVING);
  expect_equal (read_level (gst_harness_pull (harness), 60, 300), 230);

  rig_end (harness);
  expect_equal (gst_harness_buffers_received (harness), 3);
}
GST_END_TEST

GST_START_TEST (test_caps_and_their_defaults)
{
  static const struct {
    const gchar *caps;
    gint width, height, rate;
  } cases[] = {
    { "video/x-raw", 1280, 720, 25 },
    { "video/x-raw,width=640", 640, 360, 25 },
    { "video/x-raw,height=1080,framerate=60/1", 1920, 1080, 60 },
    { "video/x-raw,width=1,pixel-aspect-ratio=[1/9,9/1]", 1, 1, 25 },
    { "video/x-raw,width=[1,800],height=[1,300]", 800, 300, 25 },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GstHarness) harness = start_scope (cases[i].caps);
    GstVideoInfo info;

    await (gst_pad_has_current_caps (harness->sinkpad));

    g_autoptr (GstCaps) caps = gst_pad_get_current_caps (harness->sinkpad);
    fail_unless (gst_video_info_from_caps (&info, caps));
    expect_equal (info.width, cases[i].width);
    expect_equal (info.height, cases[i].height);
    expect_equal (info.fps_n, cases[i].rate);
    expect_equal (info.par_n, info.par_d);
  }
}
GST_END_TEST

/* Takes @frame. Returns: the rows that a record has marked */
static guint
count_inked_rows (GstBuffer *frame)
{
  g_autoptr (GstBuffer) taken = frame;
  guint8 pixel[4];
  guint count = 0;

  /* A record is bluer than the panel or the grid. */
  for (gsize y = 0; y < 100; y++) {
    gst_buffer_extract (taken, 4 * (y * 32 + 2), pixel, sizeof pixel);
    count += pixel[2] > 0x3a;
  }
  return count;
}

GST_START_TEST (test_a_flush_or_new_caps_empty_the_band)
{
  g_autoptr (GstHarness) harness = start_scope (MOVING);

  rig_push (harness, 50, 10);
  fail_unless (count_inked_rows (gst_harness_pull (harness)) >= 10);

  rig_flush (harness);
  rig_push (harness, 9, 1);
  fail_unless (count_inked_rows (gst_harness_pull (harness)) <= 3);

  gst_harness_set_src_caps_str (harness, PARSED_CAPS ",sample-rate=1e6");
  rig_push (harness, 79, 1);
  fail_unless (count_inked_rows (gst_harness_pull (harness)) <= 3);
}
GST_END_TEST

GST_START_TEST (test_a_still_is_drawn_once_before_an_error)
{
  g_autoptr (GstHarness) harness = start_scope (STILL);

  for (guint i = 0; i < 60; i += 3)
    rig_push (harness, i, 3);
  tempt ();
  expect_equal (gst_harness_buffers_received (harness), 0);

  fail_unless (push_barrier (harness, GST_RECORD_BARRIER_CLOSE));
  expect_equal (read_level (gst_harness_try_pull (harness), 32, 100), 60);
  rig_end (harness);
  expect_equal (gst_harness_buffers_received (harness), 1);
}
GST_END_TEST

static GstPadProbeReturn
refuse_frame (GstPad *pad, GstPadProbeInfo *info, gpointer flow)
{
  gst_buffer_unref (info->data);
  GST_PAD_PROBE_INFO_FLOW_RETURN (info) = GPOINTER_TO_INT (flow);
  return GST_PAD_PROBE_HANDLED;
}

GST_START_TEST (test_an_ended_branch_does_not_end_the_stream)
{
  g_autoptr (GstHarness) harness = start_scope (MOVING);
  gint n_held = 0;

  gst_pad_add_probe (harness->sinkpad, GST_PAD_PROBE_TYPE_BUFFER, refuse_frame,
      GINT_TO_POINTER (__i__ ? GST_FLOW_ERROR : GST_FLOW_EOS), NULL);
  rig_push (harness, 0, 1);
  await (GST_PAD_IS_EOS (harness->sinkpad));
  push_counted (harness, make_records (1, 1), &n_held);
  expect_equal (g_atomic_int_get (&n_held), 0);
  rig_expect_no_complaint (harness->element);
}
GST_END_TEST

/* With IMAGE's colours, record n has the nth of the bar's 256. */
#define IMAGE "recordscope view=image records=32 color-range=0.5:256.5"
#define BLANK G_MAXUINT

static GstHarness *
start_image (const gchar *frames, gboolean live)
{
  GstHarness *harness = rig_harness (IMAGE, NULL);

  gst_harness_set_live (harness, live);
  gst_harness_set_sink_caps_str (harness, frames);
  gst_harness_set_src_caps_str (harness, PARSED_CAPS);
  return harness;
}

static void
expect_column (GstBuffer *frame, gsize x, guint record)
{
  guint8 pixel[4];

  gst_buffer_extract (frame, 4 * x, pixel, sizeof pixel);
  expect_equal (GST_READ_UINT24_BE (pixel),
      gst_scope_map_get_colour (
          record == BLANK ? NAN : (record + 0.5) / 256, FALSE));
}

/* Only the image of a file holds every record, which here is four to a pixel.
 */
GST_START_TEST (test_a_blocked_sink_holds_up_no_image)
{
  const gboolean live = __i__;
  g_autoptr (GstHarness) harness = start_image (MOVING, live);
  const gulong probe = gst_pad_add_probe (harness->sinkpad,
      GST_PAD_PROBE_TYPE_BLOCK | GST_PAD_PROBE_TYPE_BUFFER, NULL, NULL, NULL);
  gint n_held = 0;

  rig_push (harness, 0, 1);
  await (gst_pad_is_blocking (harness->sinkpad));
  for (guint i = 1; i < 128; i++)
    push_counted (harness, make_records (i, 1), &n_held);
  await (g_atomic_int_get (&n_held) == 0);
  gst_pad_remove_probe (harness->sinkpad, probe);
  gst_buffer_unref (gst_harness_pull (harness));

  g_autoptr (GstBuffer) frame = gst_harness_pull (harness);
  for (guint x = 0; x < 32; x++)
    expect_column (frame, x, live ? 96 + x : 4 * x + 3);
}
GST_END_TEST

GST_START_TEST (test_a_busy_device_holds_up_no_live_image)
{
  g_autoptr (GstHarness) harness = start_image (STILL, TRUE);
  g_autoptr (GstClFence) fence = gst_cl_fence_new_deferred ();
  gint n_held = 0;

  gst_harness_push (harness, make_unfinished_record (fence));
  tempt ();
  for (guint i = 1; i < 201; i += 4) {
    push_counted (harness, make_records (i, 4), &n_held);
    fail_unless (g_atomic_int_get (&n_held) <= 16);
  }
  gst_cl_fence_signal (fence, NULL);
  rig_end (harness);

  g_autoptr (GstBuffer) frame = gst_harness_pull (harness);
  for (guint x = 0; x < 32; x++)
    expect_column (frame, x, 201 - 32 + x);
}
GST_END_TEST

GST_START_TEST (test_an_image_shows_gaps_and_goes_on_with_a_new_stream)
{
  g_autoptr (GstHarness) harness = start_image (STILL, __i__);

  rig_push (harness, 100, 8);
  rig_push (harness, 112, 10);
  gst_harness_push_event (harness, gst_event_new_stream_start ("second"));
  rig_push (harness, 0, 10);
  rig_end (harness);

  g_autoptr (GstBuffer) frame = gst_harness_pull (harness);
  for (guint x = 0; x < 32; x++)
    expect_column (frame, x, x >= 22 ? x - 22 : x / 4 == 2 ? BLANK : 100 + x);
}
GST_END_TEST

GST_START_TEST (test_an_image_spans_any_jump_in_the_numbers)
{
  g_autoptr (GstHarness) harness = start_image (STILL, FALSE);

  rig_push (harness, 5, 3);
  rig_push (harness, G_GUINT64_CONSTANT (1) << 61, 2);
  rig_end (harness);

  g_autoptr (GstBuffer) frame = gst_harness_pull (harness);
  for (guint x = 0; x < 32; x++)
    expect_column (frame, x, x == 0 ? 7 : x == 31 ? 1 : BLANK);
}
GST_END_TEST

GST_START_TEST (test_the_view_and_the_range_change_while_playing)
{
  g_autoptr (GstHarness) harness = start_scope (MOVING);

  rig_push (harness, 29, 1);
  expect_equal (pull_level (harness), 30);

  g_object_set (harness->element, "range", "0:1e9", NULL);
  rig_await_text (harness->element, GST_MESSAGE_WARNING, "outside the record");
  gst_util_set_object_arg (G_OBJECT (harness->element), "view", "image");
  rig_push (harness, 199, 1);

  g_autoptr (GstBuffer) frame = gst_harness_pull (harness);
  expect_column (frame, 0, 255);
}
GST_END_TEST

/* A sink that would show its frames. */
typedef GstVideoSink TestWindow;
typedef GstVideoSinkClass TestWindowClass;

GType test_window_get_type (void);
G_DEFINE_TYPE (TestWindow, test_window, GST_TYPE_VIDEO_SINK)

static void
test_window_class_init (TestWindowClass *klass)
{
  static GstStaticPadTemplate sink = GST_STATIC_PAD_TEMPLATE (
      "sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS (MOVING));

  gst_element_class_add_static_pad_template (GST_ELEMENT_CLASS (klass), &sink);
  gst_element_class_set_static_metadata (
      GST_ELEMENT_CLASS (klass), "Window", "Sink/Video", "For tests", "None");
}

static void
test_window_init (TestWindow *self)
{
  gst_base_sink_set_max_lateness (GST_BASE_SINK (self), -1);
}

static gint
get_shown_level (GstElement *pipeline)
{
  g_autoptr (GstSample) sample = gst_base_sink_get_last_sample (
      GST_BASE_SINK (rig_child (pipeline, "sink")));

  return sample ? (gint) read_level (
                      gst_buffer_ref (gst_sample_get_buffer (sample)), 32, 100)
                : -1;
}

static void
reach_state (GstElement *pipeline, GstState state)
{
  rig_set_state (pipeline, state);
  expect_equal (rig_await_state (pipeline), GST_STATE_CHANGE_SUCCESS);
}

/* Only a window gets a frame before the first record. */
GST_START_TEST (test_a_silent_stream_prerolls_pauses_and_restarts)
{
  gst_element_register (NULL, "testwindow", 0, test_window_get_type ());

  g_autofree gchar *description =
      g_strdup_printf ("appsrc name=source format=time caps=\"" PARSED_CAPS
                       "\" ! " SCOPE " ! " MOVING " ! %s name=sink",
          __i__ ? "testwindow" : "fakesink sync=true");
  g_autoptr (GstElement) pipeline = rig_parse (description);
  GstAppSrc *source = GST_APP_SRC (rig_child (pipeline, "source"));

  for (guint run = 0; run < 2; run++) {
    rig_set_state (pipeline, GST_STATE_PAUSED);
    gst_app_src_push_buffer (source, gst_buffer_new ());
    reach_state (pipeline, GST_STATE_PLAYING);
    expect_equal (get_shown_level (pipeline), __i__ ? 0 : -1);

    gst_app_src_push_buffer (source, make_records (0, 20));
    await (get_shown_level (pipeline) == 20);
    reach_state (pipeline, GST_STATE_PAUSED);
    reach_state (pipeline, GST_STATE_PLAYING);
    gst_app_src_push_buffer (source, make_records (20, 20));
    await (get_shown_level (pipeline) == 40);
    reach_state (pipeline, GST_STATE_PAUSED);
    rig_stop (pipeline);
  }
}
GST_END_TEST

static Suite *
scope_suite (void)
{
  Suite *suite = suite_create ("scope");
  TCase *tcase = suite_add_case (suite, "scope");

  tcase_add_test (tcase, test_a_blocked_sink_holds_up_nothing);
  tcase_add_test (tcase, test_a_busy_device_holds_up_nothing);
  tcase_add_test (tcase, test_a_failed_download_is_an_error);
  tcase_add_test (tcase, test_a_new_size_or_range_needs_no_new_record);
  tcase_add_test (tcase, test_caps_and_their_defaults);
  tcase_add_test (tcase, test_a_flush_or_new_caps_empty_the_band);
  tcase_add_test (tcase, test_a_still_is_drawn_once_before_an_error);
  tcase_add_loop_test (
      tcase, test_an_ended_branch_does_not_end_the_stream, 0, 2);
  tcase_add_loop_test (
      tcase, test_a_silent_stream_prerolls_pauses_and_restarts, 0, 2);
  tcase_add_loop_test (tcase, test_a_blocked_sink_holds_up_no_image, 0, 2);
  tcase_add_test (tcase, test_a_busy_device_holds_up_no_live_image);
  tcase_add_loop_test (
      tcase, test_an_image_shows_gaps_and_goes_on_with_a_new_stream, 0, 2);
  tcase_add_test (tcase, test_an_image_spans_any_jump_in_the_numbers);
  tcase_add_test (tcase, test_the_view_and_the_range_change_while_playing);
  return suite;
}

SUITE_MAIN (scope)
