/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gsttextsettings.h"

#include "gsttextheading.h"
#include "gsttextrow.h"

#include <math.h>
#include <string.h>

/* Settings are looked for in this many bytes at the start of a line. */
#define MAX_SCANNED 1024

typedef enum {
  OTHER,
  INTERVAL,
  RATE,
  LENGTH,
  N_SEGMENTS,
  EVENT_NUMBER,
  STAMP,
  TIME_TAG,
} Setting;

/* Names are compared by their letters alone, in lower case. */
static const gchar *const names[] = {
  [INTERVAL] = " sampleinterval samplinginterval sampleperiod samplingperiod "
               "timeinterval timestep timeincrement increment xincrement xinc "
               "tinc deltax deltat dt hresolution ",
  [RATE] = " samplerate samplingrate samplefrequency samplingfrequency "
           "acquisitionrate fs ",
  [LENGTH] = " recordlength memorylength segmentsize blocksize points samples "
             "datapoints numberofpoints numberofdatapoints numberofsamples ",
  [N_SEGMENTS] = " segments numberofsegments fastframecount blocknumber ",
  [EVENT_NUMBER] = " eventnumber ",
  [STAMP] = " timestamp triggertime ",
  [TIME_TAG] = " triggertimestamp triggertimetag ",
};

#define GAP "[\\s\":=,;|]+"
#define UNIT "(?:[a-z/]|\xc2\xb5|\xce\xbc)*+"

/* A name, perhaps a unit in brackets, a number, and perhaps a unit after it or
 * in the next cell. A label may precede the number, as in "Analog:1400". But
 * "Unnamed: 7" is what pandas calls a column without a heading. */
#define NUMBER_PATTERN \
  "(?:^|[,;\\t|])[\\s\"#%]*+(?<name>[a-z][a-z _.-]{0,40}?) *+" \
  "(?:[(\\[](?<bracket>[^)\\]]*)[)\\]])?" \
  "(?<gap>" GAP ")(?:(?<=[,;\\t])(?!unnamed)[a-z]\\w*: *)?\\(?" \
  "(?<number>[-+]?\\d++(?:[.,]\\d++)?+(?:e[-+]?\\d++)?+)(?![-:./])" \
  " *+(?<unit>" UNIT ")(?=[\\s\",;]*+(?<next>" UNIT "))"

#define WORD_PATTERN \
  "^[\\s\"#%]*(?:(?<source>channel|source)|(?:horizontal|x|h)[ _]?units?)" GAP \
  "(?<value>[^\\s\",;|]+)"

/* Some instruments repeat the name before each channel's unit. */
#define UNITS_NAME "(?:vertical|y|v)[ _]?units?"
#define UNITS_PATTERN "^[\\s\"#%]*" UNITS_NAME GAP "(?<value>.*)"

static GRegex *
compile_once (GRegex **regex, const gchar *pattern)
{
  if (g_once_init_enter (regex))
    g_once_init_leave (
        regex, g_regex_new (pattern, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL));
  return *regex;
}

/* Returns: (transfer full): the group's text, which may be empty */
static gchar *
fetch (const GMatchInfo *match, const gchar *group)
{
  gchar *text = g_match_info_fetch_named (match, group);

  return text ? text : g_strdup ("");
}

gchar *
gst_text_settings_get_key (const gchar *line)
{
  GString *key = g_string_new (NULL);

  for (gsize i = 0; i < MAX_SCANNED && !strchr (":=,;|\t", line[i]); i++) {
    const gboolean is_in_number = i > 0 && g_ascii_isdigit (line[i - 1]);

    if ((g_ascii_isalpha (line[i]) && !is_in_number) ||
        (guchar) line[i] >= 0x80)
      g_string_append_c (key, g_ascii_tolower (line[i]));
  }
  return g_string_free (key, FALSE);
}

static Setting
find_setting (const gchar *name)
{
  g_autofree gchar *key = gst_text_settings_get_key (name);

  for (Setting i = INTERVAL; i < G_N_ELEMENTS (names); i++) {
    if (gst_text_is_among (key, names[i]))
      return i;
  }
  return OTHER;
}

static void
set_count (guint64 *count, gdouble value, const gchar *unit)
{
  if (*count == 0 && value >= 1 && value <= G_MAXUINT32 &&
      value == floor (value) && (!*unit || strlen (unit) > 2))
    *count = (guint64) value;
}

/* @unit: as it stands with the number
 * @next: the word in the next cell, which may be a unit too */
static void
set (GstTextSettings *self, Setting setting, gdouble value, const gchar *unit,
    const gchar *next)
{
  const gchar *any = *unit ? unit : next;
  const gdouble scale = setting == RATE ? gst_text_unit_to_hertz (any)
                                        : gst_text_unit_to_seconds (any);

  if (setting == LENGTH)
    set_count (&self->length, value, unit);
  else if (setting == N_SEGMENTS)
    set_count (&self->n_segments, value, unit);
  if (*unit && scale == 0)
    return;

  if ((setting == RATE || setting == INTERVAL) && self->sample_rate == 0) {
    const gdouble scaled = scale > 0 ? value * scale : value;
    gchar text[G_ASCII_DTOSTR_BUF_SIZE];

    /* Fifteen digits leave out the error of the division. */
    if (isnormal (scaled) && scaled > 0)
      self->sample_rate =
          g_ascii_strtod (g_ascii_formatd (text, sizeof text, "%.15g",
                              setting == RATE ? scaled : 1 / scaled),
              NULL);
    self->rate_has_unit = scale > 0;
  } else if (setting == EVENT_NUMBER && value >= 0 && value <= G_MAXUINT32) {
    self->has_event_number = TRUE;
    self->event_number = (guint32) value;
  } else if ((setting == STAMP || setting == TIME_TAG) && !self->has_stamp) {
    self->has_stamp = TRUE;
    self->stamp = value;
    self->stamp_unit = scale;
    self->stamp_wraps = setting == TIME_TAG && scale == 0;
  }
}

static void
read_number (
    GstTextSettings *self, const GMatchInfo *match, const GstTextSyntax *syntax)
{
  g_autofree gchar *name = fetch (match, "name");
  const Setting setting = find_setting (name);

  if (setting == OTHER)
    return;

  g_autofree gchar *bracket = fetch (match, "bracket");
  g_autofree gchar *gap = fetch (match, "gap");
  g_autofree gchar *number = fetch (match, "number");
  g_autofree gchar *unit = fetch (match, "unit");
  g_autofree gchar *next = fetch (match, "next");
  gchar *comma = strchr (number, ',');

  if (comma && strchr (gap, ','))
    *comma = *unit = *next = '\0';
  else if (comma && (syntax->separator == ',' || strlen (comma) == 4))
    return; /* It may mark thousands. */
  else if (comma)
    *comma = '.';
  set (self, setting, g_ascii_strtod (number, NULL), *unit ? unit : bracket,
      next);
}

static void
read_word (GstTextSettings *self, const GMatchInfo *match)
{
  g_autofree gchar *source = fetch (match, "source");
  g_autofree gchar *value = fetch (match, "value");

  if (*source && !*self->source) {
    g_strlcpy (self->source, value, sizeof self->source);
  } else if (!*source && self->axis_unit == 0) {
    const gdouble seconds = gst_text_unit_to_seconds (value);

    self->axis_unit = seconds > 0 ? seconds : GST_TEXT_OTHER_UNIT;
  }
}

/* The units end at the first number, as rows of samples may stand beside them.
 * A list that is too long to keep counts as not stated. */
static void
read_units (GstTextSettings *self, const GMatchInfo *match)
{
  g_autofree gchar *value = fetch (match, "value");
  g_auto (GStrv) cells = g_regex_split_simple (
      "(?:" UNITS_NAME "|" GAP ")+", value, G_REGEX_CASELESS | G_REGEX_RAW, 0);
  g_autoptr (GString) units = g_string_new (NULL);

  for (guint i = 0; cells[i]; i++) {
    if (g_ascii_isdigit (cells[i][strspn (cells[i], "+-.")]))
      break;
    if (*cells[i])
      g_string_append_printf (units, "%s%s", units->len ? "," : "", cells[i]);
  }
  if (!*self->units && units->len < sizeof self->units)
    g_strlcpy (self->units, units->str, sizeof self->units);
}

void
gst_text_settings_read_line (
    GstTextSettings *self, const gchar *line, const GstTextSyntax *syntax)
{
  static GRegex *numbers, *words, *units;
  g_autofree gchar *start = g_strndup (line, MAX_SCANNED);
  g_autoptr (GMatchInfo) number = NULL, word = NULL, unit = NULL;

  g_regex_match (compile_once (&numbers, NUMBER_PATTERN), start, 0, &number);
  for (; g_match_info_matches (number); g_match_info_next (number, NULL))
    read_number (self, number, syntax);
  if (g_regex_match (compile_once (&words, WORD_PATTERN), start, 0, &word))
    read_word (self, word);
  if (g_regex_match (compile_once (&units, UNITS_PATTERN), start, 0, &unit))
    read_units (self, unit);
}

/* Takes the values that stand in @row below the names in @above.
 * Returns: the column in which a list of trigger times starts, or -1 */
static gint
read_below (GstTextSettings *self, const GstTextRow *above,
    const GstTextRow *row, gdouble *time_unit)
{
  for (guint i = 1; above->n_numbers == 0 && i < above->n_cells; i++) {
    if (!gst_text_row_has_number (row, i))
      continue;

    g_autofree gchar *name = gst_text_row_dup_cell (above, i);
    const GstTextHeading heading = gst_text_heading_parse (name);
    g_autofree gchar *next = gst_text_row_dup_cell (above, i + 1);

    if (g_ascii_strcasecmp (name, "start") == 0 &&
        find_setting (next) == INTERVAL) {
      self->start = row->cells[i].value;
      self->start_column = i;
    }
    if (find_setting (name) == INTERVAL)
      set (self, INTERVAL, row->cells[i].value, "", "");
    if (heading.kind == GST_TEXT_HEADING_STAMP && heading.unit >= 0) {
      *time_unit = heading.unit > 0 ? heading.unit : 1;
      return (gint) i;
    }
  }
  return -1;
}

GArray *
gst_text_settings_read_header (GstTextSettings *self, gchar *const *lines,
    guint n_lines, const GstTextSyntax *syntax)
{
  GArray *times = g_array_new (FALSE, FALSE, sizeof (gdouble));
  g_auto (GstTextRow) above = { NULL }, row = { NULL };
  gint time_column = -1;
  gdouble time_unit = 1;

  for (guint i = 0; i < n_lines; i++) {
    const GstTextRow spare = above;

    above = row;
    row = spare;
    gst_text_row_parse (
        &row, strlen (lines[i]) < MAX_SCANNED ? lines[i] : "", syntax);

    if (time_column < 0 || !gst_text_row_has_number (&row, time_column)) {
      gst_text_settings_read_line (self, lines[i], syntax);
      time_column = read_below (self, &above, &row, &time_unit);
    }
    if (time_column >= 0) {
      const gdouble time = row.cells[time_column].value * time_unit;

      g_array_append_val (times, time);
    }
  }
  return times;
}
