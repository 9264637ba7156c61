/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstmeasuresyntax.h"

#include "records/gstrecordreport.h"

#include <math.h>
#include <string.h>

#define NON_ASCII \
  G_CSET_LATINS G_CSET_LATINC \
      "\327\367" \
      "\200\201\202\203\204\205\206\207\210\211\212\213\214\215\216\217" \
      "\220\221\222\223\224\225\226\227\230\231\232\233\234\235\236\237" \
      "\240\241\242\243\244\245\246\247\250\251\252\253\254\255\256\257" \
      "\260\261\262\263\264\265\266\267\270\271\272\273\274\275\276\277"

static GScanner *
scan_text (const gchar *text)
{
  static const GScannerConfig config = {
    .cset_skip_characters = (gchar *) " \t\r\n",
    .cset_identifier_first = (gchar *) G_CSET_a_2_z G_CSET_A_2_Z "_" NON_ASCII,
    .cset_identifier_nth =
        (gchar *) G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_" NON_ASCII,
    .case_sensitive = TRUE,
    .scan_identifier = TRUE,
    .scan_identifier_1char = TRUE,
    .scan_float = TRUE,
    .scan_hex = TRUE,
    .numbers_2_int = TRUE,
    .int_2_float = TRUE,
    .char_2_token = TRUE,
    .store_int64 = TRUE,
  };
  GScanner *scanner = g_scanner_new (&config);

  g_scanner_input_text (scanner, text, strlen (text));
  return scanner;
}

static gboolean
comes_next (GScanner *scanner, gint token)
{
  return (gint) g_scanner_peek_next_token (scanner) == token;
}

static gboolean
accept (GScanner *scanner, gint token)
{
  if (!comes_next (scanner, token))
    return FALSE;
  g_scanner_get_next_token (scanner);
  return TRUE;
}

static gboolean
expect (GScanner *scanner, gint token, const gchar *what, GError **error)
{
  if (accept (scanner, token))
    return TRUE;
  if (g_scanner_cur_token (scanner) == G_TOKEN_NONE)
    return gst_record_refuse_setting (error, "expected %s at the start", what);
  return gst_record_refuse_setting (error, "expected %s after character %u",
      what, g_scanner_cur_position (scanner));
}

static gboolean
number_comes_next (GScanner *scanner)
{
  return comes_next (scanner, '-') || comes_next (scanner, G_TOKEN_FLOAT);
}

static gboolean
parse_number (GScanner *scanner, gdouble *number, GError **error)
{
  const gboolean negative = accept (scanner, '-');

  if (!negative)
    accept (scanner, '+');
  if (!expect (scanner, G_TOKEN_FLOAT, "a number", error))
    return FALSE;

  *number = g_scanner_cur_value (scanner).v_float * (negative ? -1 : 1);
  return isfinite (*number) ||
      gst_record_refuse_setting (error, "a number is too large");
}

/* The part of a range from its colon on. */
static gboolean
finish_range (GScanner *scanner, gdouble from, guint length,
    GstMeasureRange *range, GError **error)
{
  gdouble to = length;

  if (!expect (scanner, ':', "':', as in the range 0:100,", error) ||
      (number_comes_next (scanner) && !parse_number (scanner, &to, error)))
    return FALSE;

  const gdouble start = from < 0 ? from + length : from;
  const gdouble end = to < 0 ? to + length : to;

  if (from != trunc (from) || to != trunc (to))
    return gst_record_refuse_setting (
        error, "a range counts samples, so its ends must be whole numbers");
  if (start < 0 || start >= length || end < 0 || end > length)
    return gst_record_refuse_setting (error,
        "the range %.0f:%.0f is outside the record, which has %u samples", from,
        to, length);
  if (start >= end)
    return gst_record_refuse_setting (error,
        "the range %.0f:%.0f is empty: it must end after it starts", from, to);

  *range = (GstMeasureRange){ (guint) start, (guint) end };
  return TRUE;
}

static gboolean
parse_range (
    GScanner *scanner, guint length, GstMeasureRange *range, GError **error)
{
  const gboolean bracketed = accept (scanner, '[');
  gdouble from = 0;

  return (!number_comes_next (scanner) ||
             parse_number (scanner, &from, error)) &&
      finish_range (scanner, from, length, range, error) &&
      (!bracketed || expect (scanner, ']', "']'", error));
}

static gboolean
parse_arguments (GScanner *scanner, GstMeasure *measure, GError **error)
{
  const GstMeasureKind *kind = measure->kind;

  if (!accept (scanner, '(') || accept (scanner, ')'))
    return TRUE;

  do {
    gdouble argument;

    if (!parse_number (scanner, &argument, error))
      return FALSE;
    if (measure->n_arguments < GST_MEASURE_MAX_ARGUMENTS)
      measure->arguments[measure->n_arguments] = argument;
    measure->n_arguments++;
  } while (accept (scanner, ','));

  if (!expect (scanner, ')', "')'", error))
    return FALSE;
  return measure->n_arguments == kind->n_arguments ||
      gst_record_refuse_setting (error,
          "%s takes %u arguments, not %u; a range is written as %s[0:100]",
          kind->name, kind->n_arguments, measure->n_arguments, kind->name);
}

static gboolean
check_arguments (const GstMeasure *measure, GError **error)
{
  const GstMeasureKind *kind = measure->kind;
  gboolean fit = !kind->usage || measure->n_arguments > 0;
  gdouble below = 0;

  for (guint i = 0; i < MIN (measure->n_arguments, kind->n_probes); i++) {
    if (kind->probes[i] == GST_MEASURE_PROBE_LEAD)
      fit &= measure->arguments[i] > below && measure->arguments[i] <= 1;
    below = measure->arguments[i];
  }
  return fit ||
      gst_record_refuse_setting (error, "%s needs %s", kind->name, kind->usage);
}

static gboolean
parse_measure (
    GScanner *scanner, guint length, GstMeasure *measure, GError **error)
{
  if (!expect (scanner, G_TOKEN_IDENTIFIER, "a measure's name", error))
    return FALSE;
  measure->label = g_strdup (g_scanner_cur_value (scanner).v_identifier);
  if (accept (scanner, '=') &&
      !expect (scanner, G_TOKEN_IDENTIFIER, "a measure's name", error))
    return FALSE;

  measure->kind =
      gst_measure_kind_find (g_scanner_cur_value (scanner).v_identifier, error);
  measure->range = (GstMeasureRange){ 0, length };
  if (!measure->kind || !parse_arguments (scanner, measure, error) ||
      !check_arguments (measure, error))
    return FALSE;

  measure->has_range = comes_next (scanner, '[');
  return !measure->has_range ||
      parse_range (scanner, length, &measure->range, error);
}

static void
clear_measure (gpointer measure)
{
  g_free (((GstMeasure *) measure)->label);
}

GArray *
gst_measure_parse_list (const gchar *text, guint length, GError **error)
{
  g_autoptr (GScanner) scanner = scan_text (text);
  g_autoptr (GArray) measures = g_array_new (FALSE, TRUE, sizeof (GstMeasure));

  g_array_set_clear_func (measures, clear_measure);
  do {
    if (measures->len == GST_MEASURE_MAX_MEASURES) {
      gst_record_refuse_setting (
          error, "at most %d measures are allowed", GST_MEASURE_MAX_MEASURES);
      return NULL;
    }
    g_array_set_size (measures, measures->len + 1);
    if (!parse_measure (scanner, length,
            &g_array_index (measures, GstMeasure, measures->len - 1), error))
      return NULL;
  } while (accept (scanner, ','));

  return expect (scanner, G_TOKEN_EOF, "',' or the end", error)
      ? g_steal_pointer (&measures)
      : NULL;
}

GArray *
gst_measure_parse_baseline (
    const gchar *text, guint length, gdouble *level, GError **error)
{
  g_autoptr (GScanner) scanner = scan_text (text);
  g_autoptr (GArray) ranges =
      g_array_new (FALSE, FALSE, sizeof (GstMeasureRange));
  const gboolean is_number = !strchr (text, ':');

  *level = 0;
  if (is_number)
    return parse_number (scanner, level, error) &&
            expect (scanner, G_TOKEN_EOF,
                "just a number, with a point for decimals, or a range such as "
                "0:100,",
                error)
        ? g_steal_pointer (&ranges)
        : NULL;

  do {
    GstMeasureRange range;

    if (ranges->len == GST_MEASURE_MAX_BASELINE_RANGES) {
      gst_record_refuse_setting (error, "at most %d ranges are allowed",
          GST_MEASURE_MAX_BASELINE_RANGES);
      return NULL;
    }
    if (!parse_range (scanner, length, &range, error))
      return NULL;
    g_array_append_val (ranges, range);
  } while (accept (scanner, '+'));

  return expect (scanner, G_TOKEN_EOF, "'+' or the end", error)
      ? g_steal_pointer (&ranges)
      : NULL;
}
