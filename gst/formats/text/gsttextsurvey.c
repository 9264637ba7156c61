/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gsttextsurvey.h"

#include "formats/gstfileformat.h"

#include <math.h>

/* Where `length` cuts a trace, this many rows still tell its sample rate. */
#define MIN_ROWS_FOR_RATE 4096

/* Times without a name are taken for seconds if their step is at most this. */
#define MAX_UNNAMED_STEP 1.001e-3

/* Oscilloscopes delay by at most this many lengths of a trace. A first time
 * that is further from 0 is that of a clock, and does not count from a trigger.
 */
#define MAX_DELAY 1e4

/* The clock of the commonest CAEN digitizers' time tags. */
#define DEFAULT_TIME_TAG_RATE 125e6

/* The rows up to the first sign that another record starts. */
typedef struct {
  guint64 n_rows;
  GstTextAxis axis;
  GstTextAxisStep step; /* that ended it */
  gboolean ends_at_block, ends_at_blank;
  guint64 end_line;
} Trace;

gboolean
gst_text_refuse_uneven (const GstTextLayout *layout, GstTextAxisStep step,
    guint64 line, guint64 n_rows, GError **error)
{
  g_autofree gchar *settings =
      gst_text_columns_dup_settings (&layout->columns, layout->width);
  g_autofree gchar *segments = step == GST_TEXT_AXIS_JUMP && n_rows > 2
      ? g_strdup_printf ("\"length=%" G_GUINT64_FORMAT
                         "\" if a segment starts there, or ",
            n_rows)
      : g_strdup ("");

  return gst_file_refuse (error,
      "its column %u is not evenly spaced at " GST_TEXT_LINE
      ", so rows may be missing: set %s%s to take the rows as they are, "
      "without their times",
      layout->columns.axis + 1, line, segments, settings);
}

static gboolean
ends_before_row (Trace *self, const GstTextTable *table,
    const GstTextLayout *layout, gboolean has_length, gboolean follows_axis)
{
  const GstTextGap *gap = &table->gap;

  self->end_line = table->line;
  if (gap->block_line > 0 && !(has_length && gap->block_is_comments)) {
    self->ends_at_block = TRUE;
  } else if (follows_axis) {
    self->step =
        gst_text_axis_add (&self->axis, &table->row, layout->columns.axis);
  } else if (gap->blank_line > 0 &&
      layout->columns.axis == GST_TEXT_NO_COLUMN) {
    self->ends_at_blank = TRUE;
    self->end_line = gap->blank_line;
  }
  return self->ends_at_block || self->ends_at_blank ||
      self->step != GST_TEXT_AXIS_EVEN;
}

/* With a length from the user, a fault ends the trace, and is reported later.
 */
static gboolean
measure_trace (Trace *self, const GstTextLayout *layout, GstFileInput *input,
    guint length, gboolean follows_axis, GError **error)
{
  const guint64 limit = length == 0 ? GST_RECORD_MAX_LENGTH
      : follows_axis                ? MAX (length, MIN_ROWS_FOR_RATE)
                                    : 0;
  g_auto (GstTextTable) table = { { NULL } };
  gboolean has_row;

  *self = (Trace){ .axis = { layout->axis_is_falling } };
  gst_text_table_init (&table, layout, input);
  for (; self->n_rows <= limit; self->n_rows++) {
    if (!gst_text_table_next (&table, &has_row, length > 0 ? NULL : error))
      return length > 0;
    if (!has_row)
      return gst_text_await_more (input);
    if (ends_before_row (self, &table, layout, length > 0, follows_axis))
      break;
  }
  return TRUE;
}

/* Whether anything says that a table without an axis is a whole trace. */
static gboolean
is_one_trace (const GstTextLayout *layout, const GstFileOptions *options)
{
  return options->text.rows == GST_TEXT_ROWS_SAMPLES ||
      layout->settings.length > 0 || layout->settings.sample_rate > 0 ||
      (layout->width > 1 && options->channels == 0);
}

static gboolean
ask_for_length (
    GstTextSurvey *self, const GstFileOptions *options, GError **error)
{
  self->length = options->default_length;
  return self->length > 0 ||
      gst_file_refuse (error,
          "it has a sample on each line: set length to the number in a record, "
          "or \"rows=samples\" if the file is one record. If its first numbers "
          "are a header, also set skip-lines to the number of lines above the "
          "samples");
}

static gboolean
find_length (GstTextSurvey *self, const Trace *trace,
    const GstTextLayout *layout, const GstFileOptions *options, GError **error)
{
  const gboolean has_axis = layout->columns.axis != GST_TEXT_NO_COLUMN;
  const guint64 stated = layout->settings.length, n_rows = trace->n_rows;

  if (stated > 0 && stated <= GST_RECORD_MAX_LENGTH && n_rows > stated &&
      layout->settings.n_segments > 1) {
    self->length = stated;
    return TRUE;
  }
  if (trace->step == GST_TEXT_AXIS_UNEVEN ||
      (trace->step == GST_TEXT_AXIS_JUMP && n_rows != stated))
    return gst_text_refuse_uneven (
        layout, trace->step, trace->end_line, n_rows, error);
  if (trace->ends_at_blank)
    return gst_file_refuse (error,
        GST_TEXT_LINE " is blank: write nan there if a sample is missing, and "
                      "set length to the number of samples in a record",
        trace->end_line);
  if (!has_axis && !trace->ends_at_block && !is_one_trace (layout, options))
    return ask_for_length (self, options, error);
  if (n_rows > GST_RECORD_MAX_LENGTH)
    return gst_file_refuse (error,
        "its trace is beyond the limit of %d samples: set length to cut it "
        "into records",
        GST_RECORD_MAX_LENGTH);
  if (n_rows < stated)
    return gst_file_refuse (error,
        "its header states %" G_GUINT64_FORMAT " samples, and the trace that "
        "starts on " GST_TEXT_LINE " has %" G_GUINT64_FORMAT ", so it is cut "
        "short: get the whole file, or set \"length=%" G_GUINT64_FORMAT
        "\" to read that part",
        stated, layout->top_line, n_rows, n_rows);
  if (n_rows > stated && stated > 0 && !has_axis && !trace->ends_at_block)
    return gst_file_refuse (error,
        "its header states %" G_GUINT64_FORMAT
        " samples, and %" G_GUINT64_FORMAT
        " rows follow: set length to the number in a record",
        stated, n_rows);

  self->length = n_rows;
  self->has_segments = TRUE;
  return TRUE;
}

/* @is_assumed: (out): nothing states the unit
 * Returns: the seconds in a unit of the axis, or 0 if it is not time */
static gdouble
find_axis_unit (const GstTextLayout *layout, const GstTextAxis *axis,
    const GstFileOptions *options, gboolean *is_assumed)
{
  const GstTextHeading *heading = &layout->axis_heading;
  const gdouble step = gst_text_axis_get_step (axis);
  const gdouble unit =
      heading->unit != 0 ? heading->unit : layout->settings.axis_unit;
  const gboolean counts = step >= 1 && step == floor (step);

  *is_assumed = unit == 0;
  if (axis->is_falling || (heading->kind == GST_TEXT_HEADING_INDEX && counts))
    return 0;
  if (unit != 0 && (heading->unit != 0 || step != 1))
    return MAX (unit, 0);
  if (heading->has_unknown_words)
    return 0;
  if (heading->kind >= GST_TEXT_HEADING_STAMP)
    return counts ? 0 : 1;

  /* Lines that were skipped may have had the unit. */
  return step <= MAX_UNNAMED_STEP && options->text.skip_lines == 0 ? 1 : 0;
}

/* Whether an axis whose unit is not known may be that of samples at the
 * header's rate. It then counts them, or is in seconds or a part such as ms. */
static gboolean
allows_stated_rate (const GstTextSurvey *self, const GstTextLayout *layout,
    const GstTextAxis *axis)
{
  if (layout->settings.axis_unit < 0 || layout->axis_heading.unit < 0 ||
      layout->axis_is_falling || self->uneven_line > 0)
    return FALSE;
  if (self->step == 0 || self->step == 1 || layout->settings.sample_rate == 0)
    return TRUE;

  const gdouble interval = 1 / layout->settings.sample_rate;
  const gdouble scale = pow (1000, round (log10 (self->step / interval) / 3));
  return scale >= 1 &&
      (layout->axis_heading.kind != GST_TEXT_HEADING_INDEX || self->step < 1) &&
      gst_text_axis_has_step (axis, interval * scale, 0.01);
}

/* The column of times has priority, since a header may give the rate before
 * decimation. If the user's or the header's rate fits the times, that exact
 * value is used. */
static void
find_rate (GstTextSurvey *self, const GstTextLayout *layout,
    const GstTextAxis *axis, const GstFileOptions *options)
{
  const GstTextSettings *settings = &layout->settings;
  const gdouble written[] = { options->sample_rate, settings->sample_rate };
  gboolean is_assumed = TRUE;
  const gdouble unit =
      self->step > 0 ? find_axis_unit (layout, axis, options, &is_assumed) : 0;

  if (unit > 0) {
    self->sample_rate = gst_text_axis_get_rate (axis, unit);
    self->time_unit = unit;
    for (gsize i = 0; i < G_N_ELEMENTS (written); i++) {
      if (written[i] > 0 &&
          gst_text_axis_has_step (axis, 1 / written[i] / unit, 1e-6)) {
        self->sample_rate = written[i];
        is_assumed = FALSE;
        break;
      }
    }
  } else if (allows_stated_rate (self, layout, axis)) {
    self->sample_rate = settings->sample_rate;
    is_assumed = !settings->rate_has_unit && settings->axis_unit == 0;
  }
  if (is_assumed && options->sample_rate > 0)
    self->sample_rate = options->sample_rate;
}

/* Call after find_rate(), which sets `time_unit` if the axis has times. An axis
 * that counts the samples needs the header's start time. */
static void
find_origin (GstTextSurvey *self, const GstTextLayout *layout,
    const GstTextAxis *axis, const GstFileOptions *options)
{
  const GstTextSettings *settings = &layout->settings;
  const gdouble rate = self->sample_rate;

  if (!self->is_whole || rate == 0 || axis->is_falling ||
      isfinite (options->fields.origin))
    return;

  const gdouble unit = settings->start_column > 0 ? 1 / rate : self->time_unit;
  const gdouble origin = settings->start + axis->first * unit;

  /* The user's sample-rate may have shown the assumed unit to be wrong. */
  if (!(fabs (self->step * unit * rate - 1) < 0.01))
    return;
  self->origin = origin;
  if (fabs (origin) * rate <= MAX_DELAY * self->length)
    self->origin_unit = unit;
}

static void
find_times_of_rows (GstTextSurvey *self, const GstTextLayout *layout,
    const GstFileOptions *options)
{
  const GstTextHeading *heading = &layout->stamp_heading;

  if (heading->unit != 0)
    self->time_unit = heading->unit;
  else if (options->time_tag_rate > 0)
    self->time_unit = 1 / options->time_tag_rate;
  else if (layout->stamp_has_fraction && !heading->has_unknown_words)
    self->time_unit = 1;
  else
    self->time_unit = heading->assumed_unit;

  if (layout->columns.stamp != GST_TEXT_NO_COLUMN && self->time_unit > 0)
    self->times = GST_TEXT_TIMES_COLUMN;
}

static void
find_times_of_traces (GstTextSurvey *self, const Trace *trace,
    const GstTextLayout *layout, const GstFileOptions *options)
{
  const GstTextSettings *settings = &layout->settings;
  const gdouble tag_rate = options->time_tag_rate > 0 ? options->time_tag_rate
      : settings->stamp_wraps                         ? DEFAULT_TIME_TAG_RATE
                                                      : 0;

  /* The parts of a trace that `length` cuts have no triggers of their own. */
  if (!self->is_whole)
    return;

  if (layout->segment_times->len >= MAX (settings->n_segments, 2)) {
    self->times = GST_TEXT_TIMES_LIST;
    self->time_unit = 1;
  } else if (settings->has_stamp &&
      (settings->stamp_unit > 0 || tag_rate > 0)) {
    self->times = GST_TEXT_TIMES_BLOCKS;
    self->time_unit =
        settings->stamp_unit > 0 ? settings->stamp_unit : 1 / tag_rate;
  } else if (trace->step == GST_TEXT_AXIS_JUMP && self->time_unit > 0) {
    self->times = GST_TEXT_TIMES_AXIS;
  }
}

static gboolean
survey_records (GstTextSurvey *self, const GstTextLayout *layout,
    const GstFileOptions *options, GError **error)
{
  const guint count = layout->columns.samples->len;
  const guint channels = MAX (options->channels, 1);

  self->length = count / channels;
  if (count % channels != 0 ||
      (options->length > 0 && options->length != self->length))
    return gst_file_refuse (error,
        "length or channels contradicts its rows of %u samples: leave both out "
        "if a row is a record, or set \"rows=samples\" if a column is a "
        "channel",
        count);

  find_rate (self, layout, &(GstTextAxis){ 0 }, options);
  find_times_of_rows (self, layout, options);
  return TRUE;
}

gboolean
gst_text_survey (GstTextSurvey *self, const GstTextLayout *layout,
    GstFileInput *input, const GstFileOptions *options, GError **error)
{
  const gboolean has_axis = layout->columns.axis != GST_TEXT_NO_COLUMN;
  const guint length = options->length;
  Trace trace;

  *self = (GstTextSurvey){ length };
  if (layout->columns.rows_are_records)
    return survey_records (self, layout, options, error);
  if (length == 0 && !has_axis && g_hash_table_size (layout->keys) == 0 &&
      !is_one_trace (layout, options))
    return ask_for_length (self, options, error);

  if (!measure_trace (&trace, layout, input, length, has_axis, error))
    return FALSE;

  const guint64 expected = length > 0 ? length : layout->settings.length;
  const gboolean is_uneven = trace.step == GST_TEXT_AXIS_UNEVEN ||
      (trace.step == GST_TEXT_AXIS_JUMP &&
          (expected == 0 || trace.n_rows % expected != 0));

  if (layout->is_stated && is_uneven) {
    self->uneven_line = trace.end_line;
    if (!measure_trace (&trace, layout, input, length, FALSE, error))
      return FALSE;
  }
  if (length == 0 && !find_length (self, &trace, layout, options, error))
    return FALSE;

  self->is_whole = self->length == layout->settings.length ||
      (self->length == trace.n_rows && (length == 0 || has_axis));
  self->step = gst_text_axis_get_step (&trace.axis);
  find_rate (self, layout, &trace.axis, options);
  find_origin (self, layout, &trace.axis, options);
  find_times_of_traces (self, &trace, layout, options);
  return TRUE;
}
