/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gsttextreadings.h"

#include <math.h>
#include <string.h>

/* Columns without headings are looked at for metadata up to here. */
#define MAX_UNNAMED_METADATA 8

static gboolean
is_chosen (const GstTextReadings *self, guint column)
{
  return column >= self->chosen.from && column < self->chosen.to;
}

gboolean
gst_text_readings_looks_like_axis (const GstTextReadings *self, guint index)
{
  const GstTextColumn *column = gst_text_readings_get_column (self, index);
  const gdouble step = gst_text_axis_get_step (&column->axis);

  if (!column->is_even || column->axis.count < 3 ||
      column->heading.kind == GST_TEXT_HEADING_SIGNAL ||
      (index == 0 && self->profile->starts_smoothly) ||
      gst_text_profile_is_ramp (self->profile, index))
    return FALSE;
  return column->axis.count >= GST_TEXT_MIN_CONVINCING_ROWS ||
      step != floor (step) || column->axis.first == 0 ||
      (column->axis.first == 1 && step == 1);
}

/* A column that is called a time is the axis even if it is uneven, so that the
 * error can say so. Other names need even values. */
static guint
find_axis (const GstTextReadings *self)
{
  const guint first = self->head->first_column;
  guint best = GST_TEXT_NO_COLUMN;

  if (self->head->model.n_numbers == 1)
    return GST_TEXT_NO_COLUMN;

  for (guint i = first; i < self->profile->n_described; i++) {
    const GstTextHeadingKind kind = gst_text_readings_get_kind (self, i);

    if (gst_text_readings_is_number (self, i) && !is_chosen (self, i) &&
        kind >= GST_TEXT_HEADING_INDEX && kind <= GST_TEXT_HEADING_TIME &&
        (gst_text_readings_get_column (self, i)->is_even ||
            (kind >= GST_TEXT_HEADING_STAMP && i + 1 < self->profile->width &&
                gst_text_readings_get_kind (self, i + 1) != kind)) &&
        (best == GST_TEXT_NO_COLUMN ||
            kind > gst_text_readings_get_kind (self, best)))
      best = i;
  }
  if (best != GST_TEXT_NO_COLUMN || is_chosen (self, first) ||
      gst_text_readings_get_kind (self, first) > GST_TEXT_HEADING_UNKNOWN)
    return best;
  if (self->chosen.to > 0)
    return gst_text_readings_get_column (self, first)->is_even
        ? first
        : GST_TEXT_NO_COLUMN;
  return gst_text_readings_looks_like_axis (self, first) &&
          self->options->channels != self->head->model.n_numbers
      ? first
      : GST_TEXT_NO_COLUMN;
}

/* Whether a column has the axis' values again, or counts along with it. */
static gboolean
repeats_axis (const GstTextReadings *self, guint index)
{
  const GstTextColumn *column = gst_text_readings_get_column (self, index);
  const GstTextAxis *axis =
      &gst_text_readings_get_column (self, self->axis)->axis;

  if (gst_text_heading_is_metadata (&column->heading))
    return index < self->axis || column->is_even ||
        (column->heading.kind <= GST_TEXT_HEADING_EVENT && column->is_constant);
  return column->is_even && column->heading.kind != GST_TEXT_HEADING_SIGNAL &&
      index + 1 < self->profile->width &&
      gst_text_axis_is_parallel (&column->axis, axis);
}

static void
find_channels (GstTextReadings *self)
{
  self->axis = find_axis (self);
  for (guint i = 0; i < self->profile->width; i++) {
    if (self->chosen.to > 0
            ? is_chosen (self, i)
            : gst_text_readings_is_number (self, i) && i != self->axis &&
                (self->axis == GST_TEXT_NO_COLUMN || !repeats_axis (self, i)))
      g_array_append_val (self->channels, i);
  }
}

gboolean
gst_text_readings_has_stem (const GstTextReadings *self, const gchar *stems)
{
  return self->profile->numbered.to > 0 &&
      gst_text_is_among (self->profile->stem, stems);
}

gboolean
gst_text_readings_has_long_run (const GstTextReadings *self)
{
  const GstRecordRange *run = &self->profile->numbered;

  return run->to - run->from > GST_TEXT_MAX_USUAL_CHANNELS;
}

gboolean
gst_text_readings_has_sample_stem (const GstTextReadings *self)
{
  return gst_text_readings_has_stem (self, "  s pt point bin t x ns us ") ||
      (self->profile->is_numbered_from_zero &&
          gst_text_readings_has_stem (self, GST_TEXT_SAMPLE_STEMS));
}

/* Whether the numbered headings are the samples, if rows are records. */
static gboolean
numbers_samples (const GstTextReadings *self)
{
  return gst_text_readings_has_long_run (self) ||
      gst_text_readings_has_sample_stem (self) ||
      gst_text_readings_has_stem (self, GST_TEXT_SAMPLE_STEMS);
}

/* Whether a column's heading or values suggest that the samples come after it.
 */
static gboolean
precedes_samples (const GstTextReadings *self, guint index)
{
  const GstTextColumn *column = gst_text_readings_get_column (self, index);
  const GstTextColumn *last = &self->profile->last_column;

  if ((gst_text_heading_is_metadata (&column->heading) &&
          (column->heading.kind != GST_TEXT_HEADING_X || column->is_even)) ||
      (column->spellings & ~last->spellings & GST_TEXT_HEXADECIMAL))
    return TRUE;
  return index < MAX_UNNAMED_METADATA &&
      (index == self->axis || column->stands_apart ||
          (column->trend != 0 && column->trend != last->trend &&
              column->trend !=
                  gst_text_readings_get_column (self, index + 2)->trend));
}

/* Leaves out the columns at either end that seem not to be samples. */
static void
trim_record (GstTextReadings *self)
{
  const GstTextProfile *profile = self->profile;
  GstRecordRange *record = &self->record;

  for (guint i = record->from; i + 1 < profile->n_described; i++) {
    if (precedes_samples (self, i))
      record->from = i + 1;
  }

  const GstTextHeadingKind last =
      gst_text_readings_get_kind (self, record->to - 1);
  if (profile->all_numbered.to > record->from) {
    record->from = MAX (record->from, profile->all_numbered.from);
    record->to = profile->all_numbered.to;
  } else if (record->to - record->from > 1 &&
      (last == GST_TEXT_HEADING_STAMP || last == GST_TEXT_HEADING_TIME)) {
    record->to--;
  }
  self->has_metadata = self->head->has_labels ||
      record->from > self->head->first_column || record->to < profile->width;
}

static void
find_record (GstTextReadings *self)
{
  const GstTextProfile *profile = self->profile;
  const guint n_leading = profile->n_leading_headings;

  self->record = (GstRecordRange){ self->head->first_column, profile->width };
  if (self->chosen.to > 0) {
    self->record = self->chosen;
  } else if (n_leading > 0) {
    self->record.from = MAX (n_leading - 1, self->record.from);
    self->record_is_named = gst_text_readings_get_kind (self, n_leading - 1) ==
        GST_TEXT_HEADING_SAMPLES;
    self->has_metadata = TRUE;
  } else if (numbers_samples (self)) {
    self->has_metadata = profile->numbered.from > self->record.from;
    self->record = profile->numbered;
    self->record_is_named = TRUE;
  } else {
    trim_record (self);
  }
}

void
gst_text_readings_find (GstTextReadings *self)
{
  find_channels (self);
  find_record (self);
}

gboolean
gst_text_readings_may_be_one_column (const GstTextReadings *self)
{
  const GstTextHead *head = self->head;
  const gchar *text = head->model.text;

  return head->syntax.separator == ',' && self->profile->width == 2 &&
      head->syntax.decimal_mark == GST_TEXT_DECIMAL_AUTO &&
      self->profile->n_headings == 0 && !strpbrk (text, "\".") &&
      g_ascii_isdigit (strchr (text, ',')[1]) &&
      !((gst_text_readings_get_column (self, 0)->spellings |
            gst_text_readings_get_column (self, 1)->spellings) &
          GST_TEXT_HAS_POINT);
}

gboolean
gst_text_readings_doubts_first_channel (const GstTextReadings *self)
{
  const guint first = self->head->first_column;
  const GstTextColumn *column = gst_text_readings_get_column (self, first);

  /* A column before the times is likely to number the traces. */
  if (self->axis != GST_TEXT_NO_COLUMN && self->chosen.to == 0) {
    const guint channel = g_array_index (self->channels, guint, 0);

    return channel < self->axis && self->channels->len > 1 &&
        gst_text_readings_get_kind (self, channel) != GST_TEXT_HEADING_SIGNAL;
  }
  if (self->chosen.to > 0 || self->channels->len == 1 ||
      self->channels->len == self->options->channels ||
      column->heading.kind == GST_TEXT_HEADING_SIGNAL)
    return FALSE;
  return gst_text_heading_is_metadata (&column->heading) ||
      gst_text_readings_may_be_one_column (self) ||
      ((column->trend != 0 || (column->is_even && column->axis.count >= 3)) &&
          !gst_text_profile_is_ramp (self->profile, first));
}
