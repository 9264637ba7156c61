/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gsttextheading.h"

#include <string.h>

/* These are lists for gst_text_is_among(). */
#define TIME_NAMES \
  " t time times zeit temps tiempo tempo tijd tid czas aika время 時間 时间 " \
  "시간 "
#define STAMP_NAMES \
  " timestamp timestamps timetag timetags triggertime trigtime " \
  "triggertimestamp triggertimetag eventtime "
#define X_NAMES " x xaxis xvalue xvalues xdata "
#define INDEX_NAMES \
  " index idx i n no nr num number sample sampleindex samplenumber sampleno " \
  "sequence seq point row unnamed "
#define EVENT_NAMES \
  " event evt record segment frame shot trigger acquisition id run flags " \
  "date label "
#define SOURCE_NAMES " board channel chan ch "
#define SAMPLES_NAMES " samples waveform wave trace data values "
#define CHANNEL_NAMES " ch chan channel kanal canal voie input in ai math ref "
#define RECORD_NAMES \
  " trace wave waveform wfm segment seg frame event record shot "
#define SIGNAL_UNITS " v mv uv volt volts ampere "
#define SIGNAL_NAMES \
  SIGNAL_UNITS "voltage ampl amplitude current spannung signal "

static const struct {
  const gchar *names;
  gdouble seconds;
} time_units[] = {
  { " s sec secs second seconds sekunde sekunden ", 1 },
  { " ms msec millisecond milliseconds ", 1e-3 },
  { " us µs μs usec µsec microsecond microseconds ", 1e-6 },
  { " ns nsec nanosecond nanoseconds ", 1e-9 },
  { " ps psec picosecond picoseconds ", 1e-12 },
  { " min minute minutes ", 60 },
  { " hour hours ", 3600 },
};

gboolean
gst_text_is_among (const gchar *word, const gchar *list)
{
  g_autofree gchar *spaced = g_strconcat (" ", word, " ", NULL);

  return !strchr (word, ' ') && strstr (list, spaced) != NULL;
}

gdouble
gst_text_unit_to_seconds (const gchar *unit)
{
  g_autofree gchar *word = g_strstrip (g_ascii_strdown (unit, -1));

  for (gsize i = 0; i < G_N_ELEMENTS (time_units); i++) {
    if (gst_text_is_among (word, time_units[i].names))
      return time_units[i].seconds;
  }
  return 0;
}

gdouble
gst_text_unit_to_hertz (const gchar *unit)
{
  static const gchar names[] = " hz s/s sa/s sps sa samples/s ";
  g_autofree gchar *word = g_strstrip (g_ascii_strdown (unit, -1));

  if (gst_text_is_among (word, names))
    return 1;
  if (!*word || !gst_text_is_among (word + 1, names))
    return 0;
  return *word == 'k' ? 1e3 : *word == 'm' ? 1e6 : *word == 'g' ? 1e9 : 0;
}

/* Returns: (transfer full): the runs of letters in @text, in lower case */
static GStrv
split_words (const gchar *text, gsize length)
{
  g_autofree gchar *lower = g_utf8_strdown (text, (gssize) length);
  GPtrArray *words = g_ptr_array_new ();

  for (const gchar *c = lower; *c;) {
    const gchar *start = c;

    while (g_unichar_isalpha (g_utf8_get_char (c)))
      c = g_utf8_next_char (c);
    if (c > start)
      g_ptr_array_add (words, g_strndup (start, c - start));
    else
      c = g_utf8_next_char (c);
  }
  g_ptr_array_add (words, NULL);
  return (GStrv) g_ptr_array_free (words, FALSE);
}

static GstTextHeadingKind
classify (GStrv words, gboolean has_digit)
{
  g_autofree gchar *name = g_strjoinv ("", words);
  const gchar *first = words[0] ? words[0] : "";
  const gboolean has_letter = words[0] && words[1] && strlen (words[1]) == 1;

  if (gst_text_is_among (name, STAMP_NAMES) ||
      g_str_has_prefix (name, "timesince"))
    return GST_TEXT_HEADING_STAMP;
  if (gst_text_is_among (first, TIME_NAMES) &&
      !(has_digit && strlen (first) == 1))
    return GST_TEXT_HEADING_TIME;
  if (gst_text_is_among (first, CHANNEL_NAMES) && (has_digit || has_letter))
    return GST_TEXT_HEADING_SIGNAL;
  if (has_digit)
    return g_str_equal (name, "unnamed") ? GST_TEXT_HEADING_INDEX
                                         : GST_TEXT_HEADING_UNKNOWN;
  if (gst_text_is_among (name, X_NAMES))
    return GST_TEXT_HEADING_X;
  if (gst_text_is_among (name, INDEX_NAMES))
    return GST_TEXT_HEADING_INDEX;
  if (gst_text_is_among (first, EVENT_NAMES))
    return GST_TEXT_HEADING_EVENT;
  if (gst_text_is_among (name, SOURCE_NAMES))
    return GST_TEXT_HEADING_SOURCE;
  if (gst_text_is_among (name, SAMPLES_NAMES))
    return GST_TEXT_HEADING_SAMPLES;
  return gst_text_is_among (first, SIGNAL_NAMES) ? GST_TEXT_HEADING_SIGNAL
                                                 : GST_TEXT_HEADING_UNKNOWN;
}

GstTextHeading
gst_text_heading_parse (const gchar *text)
{
  const gsize length = strcspn (text, "([");
  const gboolean has_digit = strcspn (text, G_CSET_DIGITS) < length;
  g_auto (GStrv) words = split_words (text, length);
  guint n_words = g_strv_length (words);
  g_autofree gchar *unit = NULL;
  GstTextHeading self = { GST_TEXT_HEADING_INDEX };

  if (!text[strspn (text, "# ")])
    return self;

  /* The unit is in brackets, or the last word, as in "time_ns" and "in s". */
  if (text[length]) {
    unit = g_strndup (text + length + 1, strcspn (text + length + 1, ")]"));
  } else if (n_words > 0 && !has_digit &&
      gst_text_unit_to_seconds (words[n_words - 1]) > 0) {
    unit = g_steal_pointer (&words[--n_words]);
    if (n_words > 0 && g_str_equal (words[n_words - 1], "in"))
      g_clear_pointer (&words[--n_words], g_free);
  }

  self.kind = classify (words, has_digit);
  self.unit = unit ? gst_text_unit_to_seconds (unit) : 0;
  if (self.unit > 0 && self.kind < GST_TEXT_HEADING_X)
    self.kind =
        n_words > 0 || has_digit ? GST_TEXT_HEADING_X : GST_TEXT_HEADING_TIME;
  if (unit && self.unit == 0) {
    g_autofree gchar *word = g_ascii_strdown (unit, -1);

    /* Other brackets may hold a remark, as in "Time (Channel 1)". */
    if (!strchr (unit, ' '))
      self.unit = GST_TEXT_OTHER_UNIT;
    if (gst_text_is_among (word, SIGNAL_NAMES " a ma "))
      self.kind = GST_TEXT_HEADING_SIGNAL;
  }

  self.has_unknown_words = self.kind == GST_TEXT_HEADING_UNKNOWN ||
      (unit && self.unit == 0) ||
      (self.kind == GST_TEXT_HEADING_TIME && (n_words > 1 || has_digit));

  /* "S" alone may as well stand for the sample's number. */
  if (g_ascii_strcasecmp (text, "s") == 0)
    self.unit = 0;

  /* CAEN's list files have time tags in picoseconds. */
  if (n_words == 1 && g_str_equal (words[0], "timetag"))
    self.assumed_unit = 1e-12;
  return self;
}

gboolean
gst_text_heading_names_record (const gchar *name)
{
  return gst_text_is_among (name, RECORD_NAMES);
}

gchar *
gst_text_heading_dup_signal_unit (const gchar *text)
{
  const gchar *bracket = strpbrk (text, "([");

  if (bracket)
    return g_utf8_strdown (bracket + 1, (gssize) strcspn (bracket + 1, ")]"));

  g_auto (GStrv) words = split_words (text, strlen (text));
  const guint n_words = g_strv_length (words);

  return n_words > 0 &&
          gst_text_is_among (words[n_words - 1], SIGNAL_UNITS "µv μv kv ma ")
      ? g_strdup (words[n_words - 1])
      : NULL;
}

gchar *
gst_text_heading_split_number (const gchar *text, gdouble *number)
{
  const gchar *end = text + strlen (text);

  while (end > text && !g_ascii_isdigit (end[-1]))
    end--;

  const gchar *start = end;
  while (start > text && g_ascii_isdigit (start[-1]))
    start--;
  if (start == end)
    return NULL;

  *number = (gdouble) g_ascii_strtoull (start, NULL, 10);

  GString *rest = g_string_new (NULL);
  for (const gchar *c = text; *c; c++) {
    if ((c < start || c >= end) && !strchr (" _-.[]()#", *c))
      g_string_append_c (rest, g_ascii_tolower (*c));
  }
  return g_string_free (rest, FALSE);
}
