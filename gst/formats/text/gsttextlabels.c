/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gsttextlabels.h"

#include <string.h>

/* Longer text in brackets is a remark. */
#define MAX_UNIT_BYTES 12

/* The units that count as such without brackets, and their symbols. */
static const gchar *const known_units[][2] = {
  { " V v Volt volt VOLT Volts volts VOLTS ", "V" },
  { " mV mv ", "mV" },
  { " uV µV μV ", "µV" },
  { " kV ", "kV" },
  { " A Ampere ampere Amp Amps ", "A" },
  { " mA ", "mA" },
  { " W Watt ", "W" },
};

typedef struct {
  const GstTextHead *head;
  const GstTextColumns *columns;
  guint n_channels;
} Table;

/* Returns: (transfer none) (nullable) */
static const gchar *
find_symbol (const gchar *word)
{
  for (gsize i = 0; i < G_N_ELEMENTS (known_units); i++) {
    if (gst_text_is_among (word, known_units[i][0]))
      return known_units[i][1];
  }
  return NULL;
}

static const gchar *
intern_unit (const gchar *text)
{
  const gchar *symbol = find_symbol (text);

  return gst_record_label_intern (symbol ? symbol : text);
}

/* Takes the unit off the end of a heading such as "CH1 (mV)", "C1 in V" or
 * "pmt_mV". A single "A" there is a channel's letter, as in "Channel A".
 * Returns: (transfer none) (nullable): the unit */
static const gchar *
cut_unit (gchar *text)
{
  gchar *start = text + strlen (text);
  const gchar *unit = NULL;

  if (g_str_has_suffix (text, ")") || g_str_has_suffix (text, "]")) {
    start = strrchr (text, start[-1] == ')' ? '(' : '[');
    if (!start)
      return NULL;

    g_autofree gchar *inside = g_strndup (start + 1, strlen (start) - 2);
    if (!strchr (inside, ' ') && strlen (inside) <= MAX_UNIT_BYTES &&
        inside[strspn (inside, G_CSET_DIGITS)])
      unit = intern_unit (inside);
  } else {
    while (start > text && !strchr (" _/", start[-1]))
      start--;
    if (start > text && find_symbol (start) && !g_str_equal (start, "A"))
      unit = intern_unit (start--);
  }

  if (unit)
    *start = '\0';
  if (unit && g_str_has_suffix (g_strchomp (text), " in"))
    text[strlen (text) - strlen (" in")] = '\0';
  return unit;
}

/* East Asian keyboards type wide brackets. */
static gchar *
dup_heading (const Table *self, const GstTextRow *row, guint channel)
{
  g_autofree gchar *cell = gst_text_row_dup_cell (
      row, g_array_index (self->columns->samples, guint, channel));
  GString *text = g_string_new (cell);

  g_string_replace (text, "（", "(", 0);
  g_string_replace (text, "）", ")", 0);
  return g_string_free (text, FALSE);
}

/* Whether the headings are units alone, as in "Second,Volt,Volt". "Time,A" has
 * the name of a channel, and "s,A" its unit. */
static gboolean
has_only_units (const Table *self, const GstTextRow *row)
{
  g_autofree gchar *axis = gst_text_row_dup_cell (row, self->columns->axis);
  gboolean is_certain = gst_text_unit_to_seconds (axis) > 0;

  for (guint i = 0; i < self->n_channels; i++) {
    g_autofree gchar *text = dup_heading (self, row, i);

    if (!find_symbol (text))
      return FALSE;
    is_certain |= strlen (text) > 1 || *text == 'V';
  }
  return is_certain;
}

/* Headings such as "Trace 1" change from one record or file to the next. */
static gboolean
numbers_record (const gchar *name)
{
  gdouble number;
  g_autofree gchar *stem = gst_text_heading_split_number (name, &number);

  return stem && gst_text_heading_names_record (stem);
}

/* Splits one line of headings into names and units.
 * Returns: whether the names are all those of signals, as "CH1" is */
static gboolean
read_headings (const Table *self, const gchar *line, GstRecordChannel *found)
{
  g_auto (GstTextRow) row = { NULL };
  g_autofree gchar *cells =
      gst_text_row_parse_headings (&row, line, self->head->syntax);
  const gboolean only_units = has_only_units (self, &row);
  gboolean are_signals = !only_units;

  for (guint i = 0; i < self->n_channels; i++) {
    g_autofree gchar *text = dup_heading (self, &row, i);

    found[i] = (GstRecordChannel){ .unit = only_units ? intern_unit (text)
                                                      : cut_unit (text) };
    if (!only_units && !numbers_record (text))
      found[i].name = gst_record_label_intern (g_strstrip (text));
    are_signals &=
        gst_text_heading_parse (text).kind == GST_TEXT_HEADING_SIGNAL;
  }
  return are_signals;
}

/* Whether every channel has a name, and no two have the same. */
static gboolean
are_named (const Table *self, const GstRecordChannel *channels)
{
  for (guint i = 0; i < self->n_channels; i++) {
    for (guint other = 0; other < i; other++) {
      if (channels[other].name == channels[i].name)
        return FALSE;
    }
    if (!channels[i].name)
      return FALSE;
  }
  return TRUE;
}

/* The headings just above the table give names and units, the nearest first.
 * Further up in the header, only names such as "CH1" are taken, and only if the
 * headings do not tell the channels apart. */
static void
read_header (const Table *self, const GstTextSignals *signals,
    GstRecordChannel *channels)
{
  const GstTextHead *head = self->head;
  const guint n_lines = MIN (head->n_header_lines, GST_TEXT_MAX_TITLES);
  gboolean is_adjacent = TRUE;

  for (guint distance = 1; distance <= n_lines; distance++) {
    const gchar *line = head->lines->pdata[head->n_header_lines - distance];
    GstRecordChannel found[GST_RECORD_MAX_CHANNELS];

    if (!gst_text_signals_are_headed_by (signals, line)) {
      is_adjacent &= !line[strspn (line, " \t,;|")];
      continue;
    }

    const gboolean are_signals = read_headings (self, line, found);
    const gboolean renames =
        are_signals && are_named (self, found) && !are_named (self, channels);

    for (guint i = 0; i < self->n_channels; i++) {
      if (is_adjacent && !channels[i].unit)
        channels[i].unit = found[i].unit;
      if (renames || (is_adjacent && !channels[i].name))
        channels[i].name = found[i].name;
    }
  }
}

/* "Vertical Units,V,A" has a unit for each of the table's signals, whether they
 * are read or not. Which unit is whose shows only if they fill the columns. */
static const gchar *
find_stated_unit (const Table *self, GStrv units, guint channel)
{
  const GstTextRow *model = &self->head->model;
  const guint n_units = g_strv_length (units);
  const guint column = g_array_index (self->columns->samples, guint, channel);

  if (self->columns->axis == 0 && n_units + 1 == model->n_cells)
    return intern_unit (units[column - 1]);
  for (guint i = 1; i < n_units; i++) {
    if (!g_str_equal (units[i], units[0]))
      return NULL;
  }
  return n_units >= self->n_channels &&
          (n_units > 1 || model->n_numbers <= 2 ||
              self->columns->rows_are_records)
      ? intern_unit (units[0])
      : NULL;
}

void
gst_text_labels_read (GstRecordChannel *channels, const GstTextHead *head,
    const GstTextColumns *columns, const GstTextSettings *settings,
    const GstTextSignals *signals)
{
  const Table table = { head, columns,
    columns->rows_are_records ? 1 : columns->samples->len };
  const gchar *source = settings->source;
  g_auto (GStrv) units = g_strsplit (settings->units, ",", 0);

  if (!columns->rows_are_records)
    read_header (&table, signals, channels);
  for (guint i = 0; i < table.n_channels; i++) {
    if (!channels[i].unit)
      channels[i].unit = find_stated_unit (&table, units, i);
  }

  /* "Source,CH1" and "Channel: 0" name a channel, but "Channel Data" does not.
   */
  if (table.n_channels == 1 && !channels[0].name &&
      strpbrk (source, G_CSET_DIGITS)) {
    g_autofree gchar *name =
        g_strconcat (g_ascii_isdigit (*source) ? "CH" : "", source, NULL);

    channels[0].name = gst_record_label_intern (name);
  }
}
