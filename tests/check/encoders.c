/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A table's caps, and npyenc where an application drives it. */

#include "rig.h"

#include "core/tables/gstrecordtable.h"

#include <glib/gstdio.h>
#include <gst/app/gstappsrc.h>

#define NPY_HEADER_SIZE 128

GST_START_TEST (test_bad_caps_of_a_table)
{
  static const gchar *const cases[][2] = {
    { "columns=5", "no columns" },
    { "columns=(string)\"\"", "no columns" },
    { "columns=a", "column 'a'" },
    { "columns=\"a:int64,\"", "column ''" },
    { "columns=:int64", "column ':int64'" },
    { "columns=a:int128", "column 'a:int128'" },
    { "columns=\"a:int8,a:int8\"", "name of its own" },
    { "columns=\"a'b:int8\"", "letters, digits" },
    { "columns=region:int64,regions=a", "no list of names" },
    { "columns=region:int64,regions=<>", "no list of names" },
    { "columns=region:int64,regions=<1,2>", "no list of names" },
    { "columns=region:int8,regions=<a>", "region:int64" },
  };
  g_autoptr (GError) error = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree gchar *text =
        g_strconcat (GST_RECORD_TABLE_MEDIA_TYPE ",", cases[i][0], NULL);
    g_autoptr (GstCaps) caps = gst_caps_from_string (text);

    expect_refusal (gst_record_table_from_caps (caps, &error), cases[i][1]);
  }
}
GST_END_TEST

static gchar *path;

static void
make_path (void)
{
  g_close (g_file_open_tmp ("clrecords-XXXXXX.npy", &path, NULL), NULL);
}

static void
remove_path (void)
{
  g_unlink (path);
  g_clear_pointer (&path, g_free);
}

static GstElement *
start_recorder (void)
{
  GstElement *pipeline =
      rig_parse ("appsrc name=source format=time "
                 "caps=\"" PARSED_CAPS "\" "
                 "! npyenc name=encoder ! filesink name=sink");

  g_object_set (rig_child (pipeline, "sink"), "location", path, NULL);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  return pipeline;
}

static void
feed (GstElement *pipeline, guint64 first, guint count)
{
  gst_app_src_push_buffer (GST_APP_SRC (rig_child (pipeline, "source")),
      make_records (first, count));
}

/* Returns: TRUE if the file is exactly the first @count records */
static gboolean
file_has (guint count)
{
  g_autofree gchar *shape = g_strdup_printf ("(%u, %d)", count, LENGTH);
  g_autoptr (GstBuffer) records = make_records (0, count);
  g_autofree gchar *content = NULL;
  gsize size = 0;

  return g_file_get_contents (path, &content, &size, NULL) &&
      size == NPY_HEADER_SIZE + count * RECORD_SIZE &&
      g_strstr_len (content + 10, NPY_HEADER_SIZE - 10, shape) &&
      gst_buffer_memcmp (
          records, 0, content + NPY_HEADER_SIZE, count * RECORD_SIZE) == 0;
}

GST_START_TEST (test_each_run_starts_a_file)
{
  g_autoptr (GstElement) pipeline = start_recorder ();

  feed (pipeline, 0, 3);
  await (file_has (3));
  feed (pipeline, 3, 2);
  rig_stop (pipeline);

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  feed (pipeline, 0, 2);
  gst_app_src_end_of_stream (GST_APP_SRC (rig_child (pipeline, "source")));
  rig_await_eos (pipeline);
  fail_unless (file_has (2));
  rig_stop (pipeline);
}
GST_END_TEST

GST_START_TEST (test_a_flush_starts_the_file_anew)
{
  g_autoptr (GstElement) pipeline = start_recorder ();
  GstElement *source = rig_child (pipeline, "source");

  feed (pipeline, 0, 3);
  await (file_has (3));
  rig_start_flush (pipeline, source);
  gst_element_send_event (source, gst_event_new_flush_stop (TRUE));
  rig_await_text (pipeline, GST_MESSAGE_WARNING, "without its 3 rows");
  feed (pipeline, 0, 2);
  await (file_has (2));
  rig_stop (pipeline);
}
GST_END_TEST

static void
send_gap (GstElement *encoder, gpointer pad)
{
  gst_pad_send_event (pad, gst_event_new_gap (0, 0));
}

/* The gap lets the sink preroll, wherever in the file it has got to. */
GST_START_TEST (test_a_pause_without_input)
{
  g_autoptr (GstElement) pipeline = start_recorder ();
  g_autoptr (GstPad) pad =
      gst_element_get_static_pad (rig_child (pipeline, "encoder"), "sink");

  feed (pipeline, 0, 3);
  await (file_has (3));
  gst_element_set_state (pipeline, GST_STATE_PAUSED);
  gst_element_call_async (rig_child (pipeline, "encoder"), send_gap, pad, NULL);
  expect_equal (rig_await_state (pipeline), GST_STATE_CHANGE_SUCCESS);

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  feed (pipeline, 3, 2);
  await (file_has (5));
  rig_stop (pipeline);
}
GST_END_TEST

static Suite *
encoders_suite (void)
{
  Suite *suite = suite_create ("encoders");
  TCase *tcase = suite_add_case (suite, "encoders");

  tcase_add_checked_fixture (tcase, make_path, remove_path);
  tcase_add_test (tcase, test_bad_caps_of_a_table);
  tcase_add_test (tcase, test_each_run_starts_a_file);
  tcase_add_test (tcase, test_a_flush_starts_the_file_anew);
  tcase_add_test (tcase, test_a_pause_without_input);
  return suite;
}

SUITE_MAIN (encoders)
