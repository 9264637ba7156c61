/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The public functions that read a table's columns. */

#include "rig.h"

#include "clrecords/gstclrecordstable.h"

#define TABLE "application/x-record-table,columns="

static GstSample *
make_sample (const gchar *caps_text, gconstpointer data, gsize size)
{
  g_autoptr (GstCaps) caps = gst_caps_from_string (caps_text);
  g_autoptr (GstBuffer) buffer =
      size > 0 ? gst_buffer_new_memdup (data, size) : gst_buffer_new ();

  return gst_sample_new (buffer, caps, NULL, NULL);
}

/* Takes @values. */
static void
expect_array (GArray *values, gconstpointer right, gsize size)
{
  g_autoptr (GArray) got = values;

  expect (got, "no values");
  expect_equal (got->len * 8, size);
  expect (size == 0 || memcmp (got->data, right, size) == 0, "other values");
}

#define expect_values(values, type, ...) \
  expect_array ( \
      values, (type[]){ __VA_ARGS__ }, sizeof ((type[]){ __VA_ARGS__ }))

/* Takes @names. */
static void
expect_names (gchar **names, const gchar *right)
{
  g_auto (GStrv) got = names;
  g_autofree gchar *joined = g_strjoinv ("|", got);

  assert_equals_string (joined, right);
}

GST_START_TEST (test_columns_of_an_element_by_name)
{
  g_autoptr (GstHarness) h = rig_harness (
      "clanalyze output=table measure=top=max,argmin[2:] baseline=0.5",
      PARSED_CAPS ",channels=2");
  g_autoptr (GstBuffer) rows = gst_harness_push_and_pull (h, make_pairs (6, 1));
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (h->sinkpad);
  g_autoptr (GstSample) sample = gst_sample_new (rows, caps, NULL, NULL);

  expect_names (gst_clrecords_sample_get_columns (sample, NULL),
      "record|channel|top|argmin");
  expect_names (gst_clrecords_sample_get_regions (sample, NULL), "");
  expect_values (gst_clrecords_sample_get_doubles (sample, "top", NULL),
      gdouble, 6.5, 7.5);
  expect_values (
      gst_clrecords_sample_get_doubles (sample, "record", NULL), gdouble, 6, 6);
  expect_values (gst_clrecords_sample_get_integers (sample, "channel", NULL),
      gint64, 0, 1);
}
GST_END_TEST

GST_START_TEST (test_narrow_and_unsigned_columns)
{
  static const guint8 row[] = { 0xfe, 0xff, 0xff, 0xff, 0xff, 0, 0, 0xc0, 0x3f,
    0, 0, 0, 0, 0, 0, 0, 0x80, 1, 0, 0, 0, 0, 0, 0, 0x40 };
  g_autoptr (GstSample) sample = make_sample (
      TABLE "\"a:int8,b:uint32,c:float32,d:uint64,e:int64\"", row, sizeof row);
  g_autoptr (GError) error = NULL;

  expect_values (
      gst_clrecords_sample_get_integers (sample, "a", NULL), gint64, -2);
  expect_values (gst_clrecords_sample_get_integers (sample, "b", NULL), gint64,
      G_MAXUINT32);
  expect_values (
      gst_clrecords_sample_get_doubles (sample, "c", NULL), gdouble, 1.5);
  expect_values (
      gst_clrecords_sample_get_doubles (sample, "d", NULL), gdouble, 0x1p63);
  expect_values (gst_clrecords_sample_get_integers (sample, "e", NULL), gint64,
      (G_GINT64_CONSTANT (1) << 62) + 1);
  expect_refusal (
      gst_clrecords_sample_get_integers (sample, "c", &error), "float32");
  expect_refusal (
      gst_clrecords_sample_get_integers (sample, "d", &error), "uint64");
}
GST_END_TEST

GST_START_TEST (test_regions_and_no_rows)
{
  g_autoptr (GstSample) sample = make_sample (TABLE
      "\"record:int64,region:int64\",regions=<\"Na\",\"K, Ca\">",
      NULL, 0);

  expect_names (gst_clrecords_sample_get_regions (sample, NULL), "Na|K, Ca");
  expect_array (
      gst_clrecords_sample_get_integers (sample, "region", NULL), NULL, 0);
}
GST_END_TEST

GST_START_TEST (test_a_list_of_buffers_is_read_whole)
{
  g_autoptr (GstSample) sample = make_sample (TABLE "a:int8", NULL, 0);
  g_autoptr (GstBufferList) list = gst_buffer_list_new ();

  gst_buffer_list_add (list, gst_buffer_new_memdup ("\1\2", 2));
  gst_buffer_list_add (list, gst_buffer_new_memdup ("\3", 1));
  gst_sample_set_buffer (sample, NULL);
  gst_sample_set_buffer_list (sample, list);
  expect_values (
      gst_clrecords_sample_get_integers (sample, "a", NULL), gint64, 1, 2, 3);
}
GST_END_TEST

GST_START_TEST (test_what_is_not_such_a_table_is_refused)
{
  g_autoptr (GstSample) csv = make_sample ("text/csv", "a\n", 2);
  g_autoptr (GstSample) bare = gst_sample_new (NULL, NULL, NULL, NULL);
  g_autoptr (GstSample) cut =
      make_sample (TABLE "\"a:int16,b:int8\"", "abcd", 4);
  g_autoptr (GError) error = NULL;

  expect_refusal (
      gst_clrecords_sample_get_columns (csv, &error), "output=table");
  expect_refusal (
      gst_clrecords_sample_get_regions (bare, &error), "output=table");
  expect_refusal (
      gst_clrecords_sample_get_doubles (csv, "a", &error), "output=table");
  expect_refusal (
      gst_clrecords_sample_get_doubles (cut, "A", &error), "choose from a, b");
  expect_refusal (
      gst_clrecords_sample_get_doubles (cut, "a", &error), "whole rows of 3");
}
GST_END_TEST

static Suite *
table_suite (void)
{
  Suite *suite = suite_create ("table");
  TCase *tcase = suite_add_case (suite, "table");

  tcase_add_test (tcase, test_columns_of_an_element_by_name);
  tcase_add_test (tcase, test_narrow_and_unsigned_columns);
  tcase_add_test (tcase, test_regions_and_no_rows);
  tcase_add_test (tcase, test_a_list_of_buffers_is_read_whole);
  tcase_add_test (tcase, test_what_is_not_such_a_table_is_refused);
  return suite;
}

SUITE_MAIN (table)
