/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gsttextsequence.h"

#include "core/records/gstrecorddecimal.h"
#include "core/records/gstrecordwavedump.h"
#include "formats/gstfilefields.h"
#include "formats/gstfileformat.h"

#include <math.h>

/* The time tags of CAEN's digitizers wrap after this many ticks. */
#define TIME_TAG_PERIOD 2147483648.0

/* By how much the steps of two segments may differ, beyond rounding. */
#define STEP_TOLERANCE 0.01

void
gst_text_sequence_init (GstTextSequence *self, const GstTextLayout *layout,
    const GstTextSurvey *survey)
{
  *self = (GstTextSequence){ .layout = layout,
    .survey = survey,
    .axis = { layout->axis_is_falling },
    .rows_per_record = layout->columns.rows_are_records ? 1 : survey->length };
}

static gboolean
follows_axis (const GstTextSequence *self)
{
  return self->layout->columns.axis != GST_TEXT_NO_COLUMN &&
      self->survey->uneven_line == 0;
}

/* In a single column, a blank line is how a missing sample looks. */
static gboolean
has_blank (const GstTextSequence *self, const GstTextTable *table)
{
  return table->gap.blank_line > 0 && table->gap.block_line == 0 &&
      self->layout->width == 1;
}

static gboolean
refuse_blank (guint64 line, GError **error)
{
  return gst_file_refuse (error,
      GST_TEXT_LINE " is blank: write nan there if a sample is missing, or "
                    "else remove the line",
      line);
}

static gboolean
refuse_length (const GstTextSequence *self, const gchar *comparison,
    guint64 line, GError **error)
{
  return gst_file_refuse (error,
      "the trace that starts on " GST_TEXT_LINE
      " has %s than %u samples, as " GST_TEXT_LINE " shows: %s",
      self->top_line, comparison, self->rows_per_record, line,
      self->survey->has_segments
          ? "all traces must be as long as the first, so split the file there"
          : "leave length out, or set it to a divisor of the traces' length");
}

gboolean
gst_text_sequence_needs_end (const GstTextSequence *self)
{
  return self->has_blanks ||
      (self->survey->has_segments &&
          self->survey->length != self->layout->settings.length);
}

gboolean
gst_text_sequence_check_end (
    GstTextSequence *self, const GstTextTable *table, GError **error)
{
  const gboolean is_blank = has_blank (self, table);

  if (self->n_records == 1)
    self->has_blanks = is_blank && self->rows_per_record > 1;
  if (is_blank && !self->has_blanks)
    return refuse_blank (table->gap.blank_line, error);
  if (self->has_blanks && !is_blank && table->gap.block_line == 0)
    return refuse_blank (self->first_blank_line, error);
  if (self->n_records == 1)
    self->first_blank_line = table->gap.blank_line;

  if (!self->survey->has_segments || table->gap.block_line > 0)
    return TRUE;

  GstTextAxis axis = self->axis;
  return (follows_axis (self) &&
             gst_text_axis_add (&axis, &table->row,
                 self->layout->columns.axis) != GST_TEXT_AXIS_EVEN) ||
      refuse_length (self, "more", table->line, error);
}

static gboolean
refuse_mixture (const GstTextSequence *self, guint64 line, GError **error)
{
  g_autofree gchar *settings = gst_text_columns_dup_settings (
      &self->layout->columns, self->layout->width);

  return gst_file_refuse (error,
      "the channel changes at " GST_TEXT_LINE
      ": split the file, or set %s to take all its records as one series",
      line, settings);
}

static gboolean
refuse_change (const gchar *what, guint64 line, GError **error)
{
  return gst_file_refuse (error,
      "its %s changes at " GST_TEXT_LINE ": split the file there", what, line);
}

static gboolean
check_block (GstTextSequence *self, const GstTextSettings *block, guint64 line,
    GError **error)
{
  const GstTextSettings *first = &self->layout->settings;

  if (block->sample_rate > 0 && first->sample_rate > 0 &&
      fabs (block->sample_rate / first->sample_rate - 1) > 1e-6)
    return refuse_change ("sample rate", line, error);
  if (*block->units && *first->units &&
      !g_str_equal (block->units, first->units))
    return refuse_change ("unit", line, error);
  return self->layout->is_stated || !*block->source ||
      g_str_equal (block->source, first->source) ||
      refuse_mixture (self, line, error);
}

/* The caps have one origin for all records. A record's times may also count
 * from the first record's trigger, or run on through the segments that the
 * header states. */
static gboolean
check_origin (const GstTextSequence *self, GError **error)
{
  const GstTextSurvey *survey = self->survey;
  const gdouble rate = survey->sample_rate, first = survey->origin;

  if (survey->origin_unit == 0)
    return TRUE;

  const gdouble own = self->start + self->axis.first * survey->origin_unit;
  const gdouble elapsed =
      (gdouble) (self->n_records - 1) * survey->length / rate;

  return gst_file_origins_agree (own, first, rate) ||
      gst_file_origins_agree (own - self->time, first, rate) ||
      (self->layout->settings.n_segments > 1 &&
          gst_file_origins_agree (own - elapsed, first, rate)) ||
      gst_file_refuse (error,
          "the trace on " GST_TEXT_LINE
          " starts at %s s, and the first at %s s: "
          "split the file there, or set \"origin=%s\" to take all traces as "
          "starting alike",
          self->top_line, GST_RECORD_DECIMAL ("%g", own),
          GST_RECORD_DECIMAL ("%g", first), GST_RECORD_DECIMAL ("%g", first));
}

/* After the event counter restarts, trigger times can no longer be related to
 * the first record's. */
static void
count_event (GstTextSequence *self, guint32 number)
{
  const GstRecordWavedumpEvent last = { .counter = self->event_number };
  const GstRecordWavedumpEvent event = { .counter = number };
  const guint32 step = gst_record_wavedump_count (&last, &event);

  self->event_number = number;
  if (self->n_records > 0 && step == 0)
    self->first_stamp = NAN;
  else if (self->n_records > 0)
    self->n_missing += step - 1;
}

/* Returns: the trigger time in the file's unit, or NAN */
static gdouble
read_stamp (
    GstTextSequence *self, const GstTextRow *row, const GstTextSettings *block)
{
  const GstTextLayout *layout = self->layout;

  switch (self->survey->times) {
    case GST_TEXT_TIMES_COLUMN:
      return row->cells[layout->columns.stamp].value;
    case GST_TEXT_TIMES_AXIS:
      return row->cells[layout->columns.axis].value;
    case GST_TEXT_TIMES_LIST:
      return self->n_records < layout->segment_times->len
          ? g_array_index (layout->segment_times, gdouble, self->n_records)
          : NAN;
    case GST_TEXT_TIMES_BLOCKS:
      break;
    default:
      return NAN;
  }

  if (!block->has_stamp || !block->stamp_wraps)
    return block->has_stamp ? block->stamp : NAN;

  const gdouble ticks = fmod (block->stamp, TIME_TAG_PERIOD);
  if (ticks < self->last_ticks)
    self->wrapped_ticks += TIME_TAG_PERIOD;
  self->last_ticks = ticks;
  return self->wrapped_ticks + ticks;
}

static gboolean
start_record (GstTextSequence *self, const GstTextTable *table, GError **error)
{
  const GstTextSettings *block =
      self->n_records == 0 ? &self->layout->settings : &table->gap.settings;

  if ((self->n_records == 0 || table->gap.block_line > 0) &&
      !check_block (self, block, table->gap.block_line, error))
    return FALSE;

  if (block->start_column > 0)
    self->start = block->start;
  if (block->has_event_number && self->survey->is_whole)
    count_event (self, block->event_number);

  const gdouble stamp = read_stamp (self, &table->row, block);
  if (self->n_records++ == 0)
    self->first_stamp = stamp;
  self->time = (stamp - self->first_stamp) * self->survey->time_unit;
  self->top_line = table->line;
  self->n_rows = 0;
  self->axis.count = 0;
  return TRUE;
}

static gboolean
follow_axis (GstTextSequence *self, const GstTextTable *table, GError **error)
{
  const GstTextAxisStep step =
      gst_text_axis_add (&self->axis, &table->row, self->layout->columns.axis);

  if (step == GST_TEXT_AXIS_RESTART)
    return refuse_length (self, "fewer", table->line, error);
  if (step != GST_TEXT_AXIS_EVEN && self->n_records == 1)
    return gst_text_refuse_uneven (
        self->layout, step, table->line, self->n_rows, error);
  if (step != GST_TEXT_AXIS_EVEN)
    return gst_file_refuse (error,
        "its column %u is not evenly spaced at " GST_TEXT_LINE
        ", so rows may be missing: correct the file, or split it there",
        self->layout->columns.axis + 1, table->line);

  return self->n_rows + 1 < self->rows_per_record || self->survey->step == 0 ||
      gst_text_axis_has_step (
          &self->axis, self->survey->step, STEP_TOLERANCE) ||
      refuse_change ("sample rate", self->top_line, error);
}

gboolean
gst_text_sequence_add (
    GstTextSequence *self, const GstTextTable *table, GError **error)
{
  const GstTextGap *gap = &table->gap;

  if (!gst_text_signals_match_row (self->layout->signals, &table->row))
    return refuse_mixture (self, table->line, error);
  if (gap->other_signals_line > 0)
    return gst_file_refuse (error,
        GST_TEXT_LINE " names other channels or units than the first header: "
                      "split the file where the header comes again",
        gap->other_signals_line);

  if (self->n_records == 0 || gst_text_sequence_is_full (self)) {
    if (!start_record (self, table, error))
      return FALSE;
  } else if (has_blank (self, table)) {
    return refuse_blank (gap->blank_line, error);
  } else if (gap->block_line > 0 &&
      (!gap->block_is_comments || self->survey->has_segments)) {
    return refuse_length (self, "fewer", gap->block_line, error);
  }

  if (follows_axis (self) && !follow_axis (self, table, error))
    return FALSE;
  self->n_rows++;
  return !gst_text_sequence_is_full (self) || check_origin (self, error);
}

gboolean
gst_text_sequence_finish (
    const GstTextSequence *self, const GstTextTable *table, GError **error)
{
  const GstTextSettings *settings = &self->layout->settings;

  if (!gst_text_sequence_is_full (self))
    return gst_file_refuse (error,
        "it ends after %u of the %u samples of the record that starts "
        "on " GST_TEXT_LINE ": it is cut short%s",
        self->n_rows, self->rows_per_record, self->top_line,
        self->survey->has_segments ? "" : ", or length is wrong");
  if (table->gap.block_line > 0 && !table->gap.block_is_comments)
    return gst_file_refuse (error,
        "no samples follow the header that starts on " GST_TEXT_LINE
        ": it is cut short",
        table->gap.block_line);
  return self->n_records >= settings->n_segments ||
      self->survey->length != settings->length ||
      self->layout->columns.rows_are_records || self->layout->is_stated ||
      settings->n_segments == self->layout->columns.samples->len ||
      gst_file_refuse (error,
          "it has %" G_GUINT64_FORMAT " of the %" G_GUINT64_FORMAT
          " segments that its header states: it is cut short",
          self->n_records, settings->n_segments);
}
