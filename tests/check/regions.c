/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The `regions` file in the forms that spreadsheets give it. */

#include "compute/measure/gstmeasureregions.h"
#include "core/tables/gstrecordsheet.h"
#include "expect.h"

#include <glib/gstdio.h>

#define LENGTH 5000
#define INFO \
  (&(GstRecordInfo){ gst_record_format_from_name ("S16LE"), LENGTH, 2, 1e9 })
#define HEADER "name,from,to,baseline\n"
#define SEMICOLONS "name;from;to;baseline\n"
#define NBSP "\302\240"

static GArray *
read_bytes (const gchar *bytes, gssize size, GError **error)
{
  g_autofree gchar *path = NULL;

  g_close (g_file_open_tmp (NULL, &path, NULL), NULL);
  expect (g_file_set_contents_full (
              path, bytes, size, G_FILE_SET_CONTENTS_NONE, 0600, NULL),
      "cannot write %s", path);

  GArray *regions = gst_measure_regions_read (path, INFO, error);
  g_remove (path);
  return regions;
}

static void
spell_region (GString *text, const GstMeasureRegion *region)
{
  const GArray *ranges = region->baseline_ranges;

  g_string_append_printf (
      text, "<%s>%u:%u", region->name, region->range.from, region->range.to);
  if (ranges && ranges->len == 0)
    g_string_append_printf (text, "=%.10g", region->baseline_level);
  for (guint i = 0; ranges && i < ranges->len; i++)
    g_string_append_printf (text, "+%u:%u",
        g_array_index (ranges, GstRecordRange, i).from,
        g_array_index (ranges, GstRecordRange, i).to);
}

static void
expect_regions (const gchar *bytes, gssize size, const gchar *expected)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GArray) regions = read_bytes (bytes, size, &error);
  g_autoptr (GString) text = g_string_new (NULL);

  expect (regions, "%s\nis refused: %s", bytes, error->message);
  for (guint i = 0; i < regions->len; i++)
    spell_region (text, &g_array_index (regions, GstMeasureRegion, i));
  expect (g_str_equal (text->str, expected), "%s\ngives %s", bytes, text->str);
}

static void
expect_error (const gchar *bytes, gssize size, guint line, const gchar *words)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GArray) regions = read_bytes (bytes, size, &error);
  g_autofree gchar *start = g_strdup_printf ("line %u: ", line);

  expect (!regions, "%.200s\npasses", bytes);
  expect (strstr (error->message, words) &&
          (line == 0 || g_str_has_prefix (error->message, start)),
      "%.200s\ngives '%s'", bytes, error->message);
}

GST_START_TEST (test_every_form_gives_the_same)
{
  static const gchar *const forms[] = {
    HEADER "a,10,20,0:5+25:30\nb,-100,5000,-1.5\nc,0,-1,\n",
    HEADER "a,10,20,0:5+25:30\r\nb,-100,5000,-1.5\rc,0,-1",
    HEADER "a,10,20,0:5+25:30,\nb,-100,5000,-1.5,\nc,0,-1,,\n\x1a",
    HEADER "a,10.0,2e1,'00:05+25:30\nb,-100.00,5.00E+03,'-1.5\nc,0.000,-1,'\n",
    HEADER "a,\"10,0\",+20,0:5 + 25:30\nb,\342\210\222100,5000,\"-1,5\"\n"
           "c,0,-1,\n",
    SEMICOLONS ";;;\na;10,0;20;0:5+25:30\n\n b ;-100;5000,000;-1,5\nc;0;-1;;;",
    "sep=;\r\n" SEMICOLONS "a;10;20;0:5+25:30\nb;-100;5000;-1.50\nc;0;-1\n",
    "sep=|\nname|from|to|baseline\na|10|20|0:5+25:30\nb|-100|5000|-1,5\nc|0|-1",
    "\tTo\tBASELINE\tName\tfrom\n\t20\t0:5+25:30\ta\t10\n"
    "\t5000\t-1,5\tb\t-100\n\t-1\t\tc\t0\n\t\t\t\t\n",
    "\"Run 5\" regions; from, to\n\"never closed\n,,,\n" HEADER
    "a,10,20,0:5+25:30\nb,-100,5000,-1.5\nc,0,-1,\n",
    "\357\273\277\"name\",\"a\nnote\",\"from\", \"to\" ,baseline,note,note\n"
    "\"a\",\"1,2;\"\"3\"\"\r\n4\",\"10\",\" 20 \",\"0:5+25:30\",,\n"
    "b,5\" pipe,-100,5000,-1.5\n" NBSP "c" NBSP ",," NBSP "0,-1 ," NBSP "\n",
  };

  for (guint i = 0; i < G_N_ELEMENTS (forms); i++)
    expect_regions (
        forms[i], -1, "<a>10:20+0:5+25:30<b>4900:5000=-1.5<c>0:4999");
}
GST_END_TEST

GST_START_TEST (test_encodings)
{
  static const gchar *const encodings[] = { "UTF-8", "UTF-16LE", "UTF-16BE" };
  static const gchar marked[] =
      "\357\273\277name\tfrom\tto\r\n\302\265\360\235\233\274\t1\t2\r\n";

  /* The variable by which GStreamer's tag readers are told an encoding. */
  g_setenv ("GST_TAG_ENCODING", "KOI8-R", TRUE);

  for (guint i = 0; i < G_N_ELEMENTS (encodings); i++) {
    gsize size;
    g_autofree gchar *bytes =
        g_convert (marked, -1, encodings[i], "UTF-8", NULL, &size, NULL);

    expect_regions (bytes, (gssize) size, "<\302\265\360\235\233\274>1:2");
    if (i > 0) {
      expect_regions (
          bytes, (gssize) size - 4, "<\302\265\360\235\233\274>1:2");
      expect_error (bytes, (gssize) size - 1, 3, "UTF-16");
      expect_error (bytes + 2, (gssize) size - 2, 1, "byte-order mark");
    }
  }
  expect_regions (HEADER "\265\200,1\240,2", -1, "<\302\265\342\202\254>1:2");
  expect_error ("\357\273\277" HEADER "a,1,2\n\265,1,2", -1, 3, "UTF-8");
  expect_error (HEADER "a,1,2\n\0b,1,2", sizeof HEADER + 11, 3, "NUL");
  expect_error (HEADER "\033[1ma,1,2", -1, 2, "0x1b");
  expect_error ("\377\376\0\0n\0\0\0", 8, 1, "CSV");
}
GST_END_TEST

GST_START_TEST (test_names_are_kept_as_they_are)
{
  expect_regions (HEADER "\"a,\"\"b\"\"\r\nc\",1,2\n007,1,2\n'x,1,2\n=1+1,1,2\n"
                         "#5,1,2\nCo,1,2\nCO,1,2\nname,1,2",
      -1,
      "<a,\"b\"\nc>1:2<007>1:2<'x>1:2<=1+1>1:2<#5>1:2<Co>1:2<CO>1:2<name>1:2");
}
GST_END_TEST

GST_START_TEST (test_levels_that_cannot_be_mistaken)
{
  expect_regions (HEADER "a,1,2,300.125\nb,1,2,0.0625e0\nc,1,2,2728.5977123\n"
                         "d,1,2,0.51\ne,1,2,0\nf,1,2,-0.5",
      -1,
      "<a>1:2=300.125<b>1:2=0.0625<c>1:2=2728.597712<d>1:2=0.51<e>1:2=0<f>1:2=-"
      "0.5");
  expect_regions (SEMICOLONS "a;1;2;0,125e0\nb;1;2;1000,125\nc;1;2;1,250E+03",
      -1, "<a>1:2=0.125<b>1:2=1000.125<c>1:2=1250");
}
GST_END_TEST

GST_START_TEST (test_other_names_for_the_baseline)
{
  expect_regions ("name,from,to,Background\na,1,2,0:90", -1, "<a>1:2+0:90");
  expect_regions ("BG,name,from,to\n[0:90],a,1,2", -1, "<a>1:2+0:90");
  expect_regions ("name,from,to,pedestal,mass\na,1,2,7,23", -1, "<a>1:2=7");
  expect_regions ("name,from,to,ratio,baseline\na,1,2,1:2,", -1, "<a>1:2");
  expect_regions ("name,from,to,noted\na,1,2,10:20:30", -1, "<a>1:2");
}
GST_END_TEST

GST_START_TEST (test_regions_know_their_lines)
{
  g_autoptr (GArray) regions = read_bytes (
      "Title\r\n\r" HEADER "\"a\r\nb\",1,2\n\n,,,\rc,1,2\n", -1, NULL);

  expect_equal (g_array_index (regions, GstMeasureRegion, 0).line, 4);
  expect_equal (g_array_index (regions, GstMeasureRegion, 1).line, 8);
}
GST_END_TEST

GST_START_TEST (test_errors_name_line_and_cause)
{
  static const struct {
    const gchar *text;
    guint line;
    const gchar *words;
  } cases[] = {
    { "", 1, "name,from,to,baseline" },
    { "a,1,2\n", 1, "no header" },
    { "Title\nname;start;to\na;1;2", 2, "no column 'from'" },
    { HEADER ",,,\n", 1, "no rows" },
    { "name,from,to,To\na,1,2,3", 1, "two columns" },
    { "name,from,to,Base line\na,1,2,3", 1, "'Base line'" },
    { "name,from,to,baseline_from\na,1,2,3", 1, "ignored" },
    { "name,from,to,baseline,baseline2\na,3,4,0:2,5:7", 1, "ignored" },
    { "name,from,to,basleine\na,1,2,3", 1, "ignored" },
    { "name,from,to,backgound\na,1,2,3", 1, "ignored" },
    { "name,from,to,bg_from,bg_to\na,1,2,3,4", 1, "ignored" },
    { "name,from,to,Untergrund\na,1,2,3", 1, "ignored" },
    { "name,from,to,Offset (mV)\na,1,2,3", 1, "ignored" },
    { "name,from,to,baseline,background\na,1,2,3,4", 1, "two columns" },
    { "name,from,to,quiet\na,1,2,\nb,1,2,0:9+20:30", 3, "'quiet'" },
    { "Title\na,1,2,\n" HEADER "z,3,4,", 2, "above the header" },
    { HEADER "a,1,2\n" HEADER, 3, "expected a number" },
    { HEADER "a,1,2\n\n a ,3,4", 4, "line 2 has that name" },
    { HEADER ",1,2", 2, "'name' is blank" },
    { HEADER "a,,2", 2, "'from' is blank" },
    { HEADER "a,1", 2, "'to' is blank" },
    { HEADER "a;1;2", 2, "blank" },
    { HEADER "a,1,2,1,5", 2, "5 cells" },
    { HEADER "a,1,2,\nb,1,200,1300,", 3, "5 cells" },
    { "name,from,to,note,baseline\na,1,2,0:5", 2, "4 cells" },
    { HEADER "a,1,2\n\"b,1,2\nc,1,2", 3, "never closed" },
    { HEADER "\"a,1,2\n\"b\",1,2", 2, "closing quote" },
    { HEADER "a,5,5", 2, "empty" },
    { HEADER "a,-10,0", 2, "empty" },
    { HEADER "a,0,5001", 2, "outside" },
    { HEADER "a,-5001,5", 2, "outside" },
    { HEADER "a,0,4294967297", 2, "outside" },
    { HEADER "a,0,1e999", 2, "too large" },
    { HEADER "a,0.5,2", 2, "whole" },
    { HEADER "a,0x10,20", 2, "from is \"0x10\"" },
    { HEADER "a,1,nan", 2, "to is \"nan\"" },
    { HEADER "a,1:2,3", 2, "number" },
    { HEADER "a,0,1.000", 2, "thousands" },
    { HEADER "a,0,\"1,000\"", 2, "thousands" },
    { HEADER "a,0,1" NBSP "000", 2, "thousands" },
    { HEADER "a,0,1'000", 2, "thousands" },
    { HEADER "a,0,9,\"3,000\"", 2, "thousands" },
    { HEADER "a,0,9,1.000:2.000", 2, "thousands" },
    { SEMICOLONS "a;-1.000;-1", 2, "thousands" },
    { SEMICOLONS "a;0;9;3.000", 2, "thousands" },
    { SEMICOLONS "a;0;9;3,000", 2, "thousands" },
    { SEMICOLONS "a;0;9;3.000,5", 2, "thousands" },
    { HEADER "a,0,9,10:20:00", 2, "time" },
    { HEADER "a,0,9,10:20 AM", 2, "time" },
    { HEADER "a,0,9,1/1/1900 6:20", 2, "time" },
    { HEADER "a,0,9,01:30.0", 2, "time" },
    { HEADER "a,0,9,0.0625", 2, "0.0625e0" },
    { HEADER "a,0,9,4.25", 2, "[10:20]" },
    { HEADER "a,0,9,0.069444", 2, "time" },
    { HEADER "a,0,9,0.069444444", 2, "time" },
    { SEMICOLONS "a;0;9;4,305555556", 2, "time" },
    { HEADER "a,0,9,10-20", 2, "0:10+30:40" },
    { HEADER "a,0,9,#NAME?", 2, "baseline is \"#NAME?\"" },
    { HEADER "a,0,9,0:5001", 2, "outside" },
    { "PK\3\4\24", 0, ".xlsx" },
    { "\320\317\021\340\241", 0, ".xls" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    expect_error (cases[i].text, -1, cases[i].line, cases[i].words);
}
GST_END_TEST

static void
expect_error_with_many (const gchar *start, gsize count, gchar filler,
    const gchar *end, guint line, const gchar *words)
{
  g_autofree gchar *many = g_strnfill (count, filler);
  g_autofree gchar *text = g_strconcat (start, many, end, NULL);

  expect_error (text, -1, line, words);
}

GST_START_TEST (test_limits)
{
  g_autoptr (GString) text = g_string_new (HEADER);

  for (guint i = 0; i < GST_MEASURE_MAX_REGIONS; i++)
    g_string_append_printf (text, "r%u,%u,%u\n", i, i, i + 1);

  g_autoptr (GArray) regions = read_bytes (text->str, -1, NULL);
  expect_equal (regions->len, GST_MEASURE_MAX_REGIONS);
  g_string_append (text, "more,1,2\n");
  expect_error (text->str, -1, GST_MEASURE_MAX_REGIONS + 2, "4096");

  expect_error_with_many (HEADER, 257, 'a', ",1,2", 2, "256 characters");
  expect_error_with_many (
      HEADER "a,1,2", GST_RECORD_SHEET_MAX_COLUMNS, ',', "", 2, "columns");
  expect_error_with_many ("", GST_RECORD_SHEET_MAX_HEADER_LINE, '\n',
      HEADER "a,1,2", 1, "100 lines");
  expect_error_with_many (
      HEADER "a,1,2", GST_RECORD_SHEET_MAX_MIB << 20, '\n', "", 0, "MiB");
}
GST_END_TEST

GST_START_TEST (test_what_is_no_file)
{
  g_autoptr (GError) error = NULL;

  expect_refusal (
      gst_measure_regions_read (g_get_tmp_dir (), INFO, &error), "folder");
  expect_refusal (
      gst_measure_regions_read ("no/such.csv", INFO, &error), "no such file");
#ifdef G_OS_UNIX
  expect_refusal (
      gst_measure_regions_read ("/dev/zero", INFO, &error), "device");
#endif
}
GST_END_TEST

static Suite *
regions_suite (void)
{
  Suite *suite = suite_create ("regions");
  TCase *tcase = suite_add_case (suite, "regions");

  tcase_add_test (tcase, test_every_form_gives_the_same);
  tcase_add_test (tcase, test_encodings);
  tcase_add_test (tcase, test_names_are_kept_as_they_are);
  tcase_add_test (tcase, test_levels_that_cannot_be_mistaken);
  tcase_add_test (tcase, test_other_names_for_the_baseline);
  tcase_add_test (tcase, test_regions_know_their_lines);
  tcase_add_test (tcase, test_errors_name_line_and_cause);
  tcase_add_test (tcase, test_limits);
  tcase_add_test (tcase, test_what_is_no_file);
  return suite;
}

SUITE_MAIN (regions)
