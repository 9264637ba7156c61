/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gsttextcolumns.h"

#include "formats/gstfileformat.h"
#include "gsttextadvice.h"

#include <math.h>

/* More numbered "channels" than this may be the bins of a spectrum. */
#define MAX_NUMBERED_CHANNELS 16

/* Two columns are on one scale if they change by amounts within this factor. */
#define MAX_SCALE_RATIO 10

static gboolean
are_channels_named (const GstTextReadings *self)
{
  for (guint i = 0; i < self->channels->len; i++) {
    if (gst_text_readings_get_kind (
            self, g_array_index (self->channels, guint, i)) !=
        GST_TEXT_HEADING_SIGNAL)
      return FALSE;
  }
  return TRUE;
}

/* Whether a channel rises or falls steadily on the same scale as the axis, so
 * that both may be samples of records that change from row to row. */
static gboolean
channel_resembles_axis (const GstTextReadings *self)
{
  const gdouble change =
      fabs (gst_text_readings_get_column (self, self->axis)->change);

  for (guint i = 0; i < self->channels->len; i++) {
    const GstTextColumn *channel = gst_text_readings_get_column (
        self, g_array_index (self->channels, guint, i));

    if (channel->trend != 0 &&
        fabs (channel->change) < change * MAX_SCALE_RATIO &&
        fabs (channel->change) > change / MAX_SCALE_RATIO)
      return TRUE;
  }
  return FALSE;
}

/* Whether an axis that has no name can only be that of a trace. */
static gboolean
is_unnamed_trace (const GstTextReadings *self)
{
  const GstTextAxis *axis =
      &gst_text_readings_get_column (self, self->axis)->axis;
  const guint n_channels = self->channels->len;

  if (self->head->has_side_settings &&
      (self->settings->length > 0 || self->settings->sample_rate > 0))
    return TRUE;
  if (axis->count < GST_TEXT_MIN_CONVINCING_ROWS)
    return FALSE;

  /* A column that starts below 0 cannot hold trigger times, so it is a trace's
   * time axis. */
  return n_channels == 1 ||
      (!axis->is_falling && axis->first < 0 &&
          n_channels <= GST_TEXT_MAX_USUAL_CHANNELS &&
          !channel_resembles_axis (self));
}

/* Whether even times or the like may make the rows samples, although their
 * headings are numbered. Only a long run from "sample0" rules that out. */
static gboolean
has_axis_beside_run (const GstTextReadings *self)
{
  const GstTextColumn *axis = gst_text_readings_get_column (self, self->axis);

  return axis->heading.kind != GST_TEXT_HEADING_INDEX && axis->is_even &&
      self->profile->n_rows > 2 &&
      !(self->profile->is_numbered_from_zero &&
          gst_text_readings_has_long_run (self) &&
          gst_text_readings_has_stem (self, GST_TEXT_SAMPLE_STEMS));
}

/* Whether the headings of a long, narrow table may name different signals. */
static gboolean
may_name_signals (const GstTextReadings *self)
{
  const GstTextProfile *profile = self->profile;
  const GstTextColumn *first =
      gst_text_readings_get_column (self, self->head->first_column);

  if (profile->n_headings == 0 || self->options->channels > 0 ||
      profile->n_rows < GST_TEXT_MIN_CONVINCING_ROWS)
    return FALSE;
  if (!self->record_is_named)
    return profile->numbered.to == 0 ||
        profile->width <= GST_TEXT_MAX_USUAL_CHANNELS;

  /* The first column may be their axis, even if its steps are not even. */
  return *profile->stem &&
      !(gst_text_readings_has_long_run (self) &&
          gst_text_readings_has_sample_stem (self)) &&
      self->has_metadata && first->trend != 0 &&
      (first->heading.kind == GST_TEXT_HEADING_UNKNOWN ||
          first->heading.kind == GST_TEXT_HEADING_INDEX);
}

/* For a table that has an axis and few enough other columns for channels. */
static GstTextRows
guess_with_axis (const GstTextReadings *self)
{
  const GstTextColumn *axis = gst_text_readings_get_column (self, self->axis);
  const GstTextHeadingKind kind = axis->heading.kind;
  const guint n_channels = self->channels->len;

  if (kind <= GST_TEXT_HEADING_UNKNOWN && !self->record_is_named)
    return is_unnamed_trace (self) ? GST_TEXT_ROWS_SAMPLES : GST_TEXT_ROWS_AUTO;
  if (n_channels == 1 ||
      (kind == GST_TEXT_HEADING_X && !gst_text_readings_has_long_run (self)))
    return GST_TEXT_ROWS_SAMPLES;
  if (!self->record_is_named)
    return kind == GST_TEXT_HEADING_TIME && axis->is_even
        ? GST_TEXT_ROWS_SAMPLES
        : GST_TEXT_ROWS_AUTO;

  /* "time,s1,s2" may be sensors, and ",0,1" a time and a signal. */
  return n_channels < 3 || !gst_text_readings_has_sample_stem (self) ||
          gst_text_readings_looks_like_axis (self, self->record.from) ||
          has_axis_beside_run (self) || may_name_signals (self)
      ? GST_TEXT_ROWS_AUTO
      : GST_TEXT_ROWS_RECORDS;
}

/* For a table with more columns than there can be channels. */
static gboolean
may_have_traces_in_columns (const GstTextReadings *self)
{
  const GstTextColumn *first =
      gst_text_readings_get_column (self, self->head->first_column);

  if (self->chosen.to > 0)
    return FALSE;
  if (self->profile->numbered.to > 0 &&
      gst_text_heading_names_record (self->profile->stem))
    return TRUE;
  if (self->axis == GST_TEXT_NO_COLUMN)
    return first->heading.kind == GST_TEXT_HEADING_UNKNOWN &&
        may_name_signals (self) && self->record_is_named;
  return !self->record_is_named ||
      (has_axis_beside_run (self) && !gst_text_readings_has_stem (self, " s "));
}

/* For a header that states a rate, and a length that is not that of a row. The
 * length may count anything, so the table must look like a trace as well. */
static gboolean
is_stated_trace (const GstTextReadings *self)
{
  const GstTextColumn *axis = gst_text_readings_get_column (self, self->axis);
  const gdouble unit = axis->heading.unit > 0 ? axis->heading.unit : 1;
  const gboolean names_signals = self->profile->n_headings > 0 &&
      !self->profile->headings_are_comment && !self->record_is_named;

  if (self->axis != GST_TEXT_NO_COLUMN)
    return names_signals ||
        (!self->record_is_named &&
            self->channels->len <= GST_TEXT_MAX_USUAL_CHANNELS &&
            axis->axis.count >= GST_TEXT_MIN_CONVINCING_ROWS &&
            !channel_resembles_axis (self)) ||
        (axis->is_even &&
            gst_text_axis_has_step (
                &axis->axis, 1 / self->settings->sample_rate / unit, 0.01));

  /* Instruments leave columns empty, which a plain table does not. */
  return self->head->model.n_numbers < self->profile->width ||
      (!self->has_metadata && (names_signals || self->channels->len <= 2));
}

/* For a table whose columns are all headed as channels. */
static gboolean
has_too_many_channels (const GstTextReadings *self)
{
  return gst_text_readings_has_long_run (self) && self->chosen.to == 0 &&
      (self->channels->len > MAX_NUMBERED_CHANNELS ||
          (self->axis == GST_TEXT_NO_COLUMN &&
              self->settings->sample_rate == 0));
}

/* Returns: GST_TEXT_ROWS_AUTO if they can be either */
static GstTextRows
guess_rows (const GstTextReadings *self)
{
  const GstFileOptions *options = self->options;
  const GstTextSettings *settings = self->settings;
  const guint n_channels = self->channels->len;
  const guint n_samples = self->record.to - self->record.from;
  const guint64 per_length = MAX (options->channels, 1);
  const gboolean is_plain = !self->has_metadata || self->record_is_named;

  if (self->profile->n_leading_headings > 0)
    return is_plain ? GST_TEXT_ROWS_RECORDS : GST_TEXT_ROWS_AUTO;
  if (n_channels == options->channels ||
      (n_channels == 1 &&
          (self->chosen.to > 0 ||
              (self->axis == GST_TEXT_NO_COLUMN && !self->head->has_labels))))
    return GST_TEXT_ROWS_SAMPLES;
  if (is_plain && options->length * per_length == n_samples)
    return GST_TEXT_ROWS_RECORDS;
  if (n_channels > GST_RECORD_MAX_CHANNELS)
    return is_plain && !may_have_traces_in_columns (self)
        ? GST_TEXT_ROWS_RECORDS
        : GST_TEXT_ROWS_AUTO;

  /* The labels may be times, which cannot be checked for missing rows. */
  if (self->head->has_labels && self->axis == GST_TEXT_NO_COLUMN &&
      self->chosen.to == 0)
    return gst_text_readings_has_sample_stem (self) ? GST_TEXT_ROWS_RECORDS
                                                    : GST_TEXT_ROWS_AUTO;

  const gboolean is_longer = settings->length > 0 &&
      settings->length * per_length != n_samples &&
      settings->length * per_length != n_channels;
  if (is_longer && settings->sample_rate > 0 && is_stated_trace (self))
    return GST_TEXT_ROWS_SAMPLES;
  if (are_channels_named (self))
    return has_too_many_channels (self) ? GST_TEXT_ROWS_AUTO
                                        : GST_TEXT_ROWS_SAMPLES;
  if (self->axis != GST_TEXT_NO_COLUMN)
    return guess_with_axis (self);
  return is_plain && !is_longer && n_samples > 2 && !may_name_signals (self)
      ? GST_TEXT_ROWS_RECORDS
      : GST_TEXT_ROWS_AUTO;
}

/* Channels share one sample rate. */
static gboolean
check_other_times (const GstTextReadings *self, GError **error)
{
  const GstTextColumn *axis = gst_text_readings_get_column (self, self->axis);

  for (guint i = 0; self->chosen.to == 0 && i < self->profile->n_described;
       i++) {
    const GstTextColumn *column = gst_text_readings_get_column (self, i);

    if (i != self->axis && column->heading.kind == axis->heading.kind &&
        column->heading.unit == axis->heading.unit && column->is_even &&
        gst_text_heading_is_metadata (&column->heading) &&
        !gst_text_axis_has_step (
            &column->axis, gst_text_axis_get_step (&axis->axis), 0.01))
      return gst_file_refuse (error,
          "columns %u and %u have times with different steps: set columns to "
          "a range of channels that share their times",
          self->axis + 1, i + 1);
  }
  return TRUE;
}

static guint
find_metadata (const GstTextReadings *self, guint end, GstTextHeadingKind kind)
{
  while (end-- > self->head->first_column) {
    if (gst_text_readings_is_number (self, end) &&
        gst_text_readings_get_kind (self, end) == kind)
      return end;
  }
  return GST_TEXT_NO_COLUMN;
}

static gboolean
choose_samples (
    GstTextColumns *self, const GstTextReadings *table, GError **error)
{
  const GArray *channels = table->channels;

  if (channels->len == 0 || gst_text_readings_doubts_first_channel (table))
    return gst_text_refuse_to_guess (table, error);
  if (channels->len > GST_RECORD_MAX_CHANNELS)
    return gst_file_refuse (error,
        "its %u columns are beyond the limit of %d channels: set columns to a "
        "range of them, or \"rows=records\" if a row is a record",
        channels->len, GST_RECORD_MAX_CHANNELS);
  g_array_append_vals (self->samples, channels->data, channels->len);

  /* Each channel may have its own times just before it. */
  const guint first = g_array_index (channels, guint, 0);
  const guint own = table->axis == GST_TEXT_NO_COLUMN
      ? GST_TEXT_NO_COLUMN
      : find_metadata (
            table, first, gst_text_readings_get_kind (table, table->axis));

  self->axis = own != GST_TEXT_NO_COLUMN &&
          gst_text_readings_get_column (table, own)->is_even
      ? own
      : table->axis;
  return self->axis == GST_TEXT_NO_COLUMN || check_other_times (table, error);
}

/* Whether only a guess says that a column beside the record is no sample. */
static gboolean
omits_by_guess (const GstTextReadings *self)
{
  for (guint i = 0; !self->record_is_named && i < self->profile->width; i++) {
    if ((i < self->record.from || i >= self->record.to) &&
        gst_text_readings_is_number (self, i) &&
        (self->profile->headings_are_comment ||
            !gst_text_heading_is_metadata (
                &gst_text_readings_get_column (self, i)->heading)))
      return TRUE;
  }
  return FALSE;
}

static gboolean
choose_records (
    GstTextColumns *self, const GstTextReadings *table, GError **error)
{
  GstRecordRange range = table->record;

  /* If the columns have no names, rows=records takes them all as samples. */
  if (table->chosen.to == 0 && table->profile->n_headings == 0 &&
      table->profile->n_leading_headings == 0)
    range.from = table->head->first_column;
  else if (table->chosen.to == 0 && omits_by_guess (table))
    return gst_text_refuse_to_guess (table, error);

  self->rows_are_records = TRUE;
  for (guint i = range.from; i < range.to; i++)
    g_array_append_val (self->samples, i);
  self->stamp = find_metadata (table, range.from, GST_TEXT_HEADING_STAMP);
  if (self->stamp == GST_TEXT_NO_COLUMN)
    self->stamp = find_metadata (table, range.from, GST_TEXT_HEADING_TIME);
  return TRUE;
}

/* Columns of words are left out, unless they seem to hold a signal or the user
 * has chosen them.
 * @range: the cells that may be samples */
static gboolean
check_words (const GstTextReadings *self, GstRecordRange range, GError **error)
{
  const GstTextHead *head = self->head;
  g_auto (GstTextRow) row = { NULL };

  gst_text_head_parse (head, head->n_header_lines, &row);
  for (guint i = range.from; i < MIN (range.to, GST_TEXT_PROFILE_COLUMNS);
       i++) {
    const GstTextHeading *heading =
        &gst_text_readings_get_column (self, i)->heading;

    if (gst_text_row_get_kind (&head->model, i) == GST_TEXT_CELL_WORD &&
        gst_text_row_get_kind (&row, i) == GST_TEXT_CELL_WORD &&
        (heading->kind == GST_TEXT_HEADING_SIGNAL ||
            range.from >= self->profile->width ||
            (gst_text_row_has_quantity (&row, i) &&
                !gst_text_heading_is_metadata (heading))))
      return gst_text_row_refuse_cell (
          &row, i, head->first_number + head->n_header_lines, error);
  }
  return TRUE;
}

/* Reads the `columns` property. */
static gboolean
find_chosen (GstTextReadings *self, GError **error)
{
  const gchar *columns = self->options->text.columns;
  const guint n_cells = self->head->model.n_cells;
  GstRecordRange range = { 0, n_cells };

  if (*columns && !gst_record_range_parse_indices (columns, n_cells, &range))
    return gst_file_refuse (error,
        "\"columns=%s\" is not a range within its rows of %u cells: write "
        "from:to, as in \"columns=1:\" for all but the first or "
        "\"columns=1:2\" for the second",
        columns, n_cells);

  /* A range ends before any remarks that follow the numbers. */
  if (*columns)
    self->chosen = (GstRecordRange){ range.from,
      MAX (MIN (range.to, self->profile->width), range.from + 1) };
  return check_words (self, range, error);
}

gboolean
gst_text_columns_choose (GstTextColumns *self, const GstTextHead *head,
    const GstTextProfile *profile, const GstTextSettings *settings,
    const GstFileOptions *options, GError **error)
{
  g_autoptr (GArray) channels = g_array_new (FALSE, FALSE, sizeof (guint));
  GstTextReadings table = { head, profile, settings, options,
    .channels = channels };

  *self = (GstTextColumns){ FALSE, g_array_new (FALSE, FALSE, sizeof (guint)),
    GST_TEXT_NO_COLUMN, GST_TEXT_NO_COLUMN };
  if (!find_chosen (&table, error))
    return FALSE;

  gst_text_readings_find (&table);
  switch (options->text.rows ? options->text.rows : guess_rows (&table)) {
    case GST_TEXT_ROWS_RECORDS:
      return choose_records (self, &table, error);
    case GST_TEXT_ROWS_SAMPLES:
      return choose_samples (self, &table, error);
    default:
      return gst_text_refuse_to_guess (&table, error);
  }
}

gchar *
gst_text_columns_dup_settings (const GstTextColumns *self, guint width)
{
  const guint from = g_array_index (self->samples, guint, 0);
  GstRecordRange range = { from, from + 1 };

  while (range.to - from < self->samples->len &&
      g_array_index (self->samples, guint, range.to - from) == range.to)
    range.to++;
  return gst_text_quote_settings (self->rows_are_records, range, width);
}
