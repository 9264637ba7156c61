/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gsthistogramplan.h"

#include "core/expression/gstrecordrange.h"
#include "core/records/gstrecordreport.h"

#include <float.h>
#include <math.h>

/* Rounding moves an edge by less than half a bin, as the kernel requires, if a
 * bin is at least this wide, relative to the larger end of the range. */
#define MIN_RELATIVE_WIDTH (8 * DBL_EPSILON)

static const struct {
  const gchar *expression, *range;
} property_names[] = {
  { "x", "range" },
  { "y", "y-range" },
};

static const struct {
  const gchar *column, *field;
  guint limit; /* for caps without the field */
} key_kinds[GST_HISTOGRAM_MAX_KEYS] = {
  { "channel", "channels", GST_RECORD_MAX_CHANNELS },
  { "region", "regions", 1024 },
  { "setting", "cycle", 1024 },
};

void
gst_histogram_plan_free (GstHistogramPlan *self)
{
  g_clear_pointer (&self->formulas, gst_row_formulas_unref);
  g_clear_pointer (&self->output, gst_record_table_unref);
  g_free (self);
}

/* Axes. */

static gboolean
check_required (const GstHistogramSettings *settings, GError **error)
{
  const GstHistogramAxisSettings *x = &settings->axes[0];
  const GstHistogramAxisSettings *y = &settings->axes[1];

  if (!x->expression)
    return gst_record_refuse_setting (error,
        "x is not set: give the column or the expression to count, as in "
        "x=max");
  if (!x->range)
    return gst_record_refuse_setting (error,
        "range is not set: give the outer edges of the bins, as in "
        "range=0:8192");
  if (y->expression && !y->range)
    return gst_record_refuse_setting (error,
        "y-range is not set: give the outer edges of the bins of y, as in "
        "y-range=0:1");
  if (y->expression || (!y->range && y->bins == GST_HISTOGRAM_DEFAULT_Y_BINS))
    return TRUE;

  const gchar *unused = y->range ? "y-range" : "y-bins";

  return gst_record_refuse_setting (error,
      "%s is set, but y is not: give the column or the expression for the "
      "second axis, or leave out %s",
      unused, unused);
}

/* @info: (nullable): without it, units are an error */
static gboolean
read_range (GstRecordAxis *axis, const gchar *text, const GstRecordInfo *info,
    GError **error)
{
  axis->from = axis->to = NAN;
  if (!gst_record_interval_parse (text, info, &axis->from, &axis->to, error))
    return FALSE;
  if (isnan (axis->from) || isnan (axis->to))
    return gst_record_refuse_setting (
        error, "both ends are needed, as in 0:8192");
  if (axis->from >= axis->to)
    return gst_record_refuse_setting (
        error, "the range is empty: it must end above its start");

  const gdouble width = (axis->to - axis->from) / axis->bins;

  if (isinf (width))
    return gst_record_refuse_setting (
        error, "the range is wider than the largest double");
  return (width >= DBL_MIN &&
             width >= MIN_RELATIVE_WIDTH *
                     fmax (fabs (axis->from), fabs (axis->to))) ||
      gst_record_refuse_setting (error,
          "doubles cannot tell %u bins apart in so narrow a range: subtract "
          "an offset in the expression, or use fewer bins",
          axis->bins);
}

/* Returns: TRUE if its arithmetic divides by a number with a unit, as in
 * argmax/1us-2. The parser's limits bound the recursion. */
static gboolean
/* NOLINTNEXTLINE(misc-no-recursion) */
divides_by_unit (const GstExpression *node)
{
  if (node->kind != GST_EXPRESSION_OPERATOR || !strchr ("+-*/", *node->name))
    return FALSE;

  for (guint i = 0; i < gst_expression_count_operands (node); i++) {
    const GstExpression *operand = node->operands->pdata[i];

    if (divides_by_unit (operand) ||
        (*node->name == '/' && i > 0 &&
            operand->kind == GST_EXPRESSION_NUMBER &&
            operand->number.unit != GST_EXPRESSION_UNIT_NONE))
      return TRUE;
  }
  return FALSE;
}

/* A unit gives samples, which the values of such an expression no longer are.
 * Call this for a @range that is well-formed. */
static gboolean
check_units (const GstExpression *tree, const GstExpressionValue *value,
    const gchar *range, GError **error)
{
  gdouble from = 0, to = 0;

  return value->has_unit || !divides_by_unit (tree) ||
      gst_record_interval_parse (range, NULL, &from, &to, NULL) ||
      gst_record_refuse_setting (error,
          "the axis is already divided by a unit, so its range takes none: "
          "write plain numbers, as in x=argmax/1us range=0:2");
}

static gboolean
add_axis (GstHistogramPlan *self, const GstHistogramAxisSettings *settings,
    const GstExpressionScope *scope, GError **error)
{
  const guint index = self->axes.n_axes++;
  GstRecordAxis *axis = &self->axes.axis[index];
  g_autoptr (GstExpression) tree =
      gst_expression_parse (settings->expression, error);
  GstExpressionValue value;

  if (!tree || !gst_expression_bind (tree, scope, &value, error) ||
      !gst_expression_value_make_step (&value, scope, error))
    return gst_record_blame_setting (
        error, property_names[index].expression, settings->expression);

  self->steps[index] = value.step;
  axis->expression = g_intern_string (settings->expression);
  axis->bins = settings->bins;
  return (read_range (axis, settings->range,
              value.in_seconds ? NULL : scope->info, error) &&
             check_units (tree, &value, settings->range, error)) ||
      gst_record_blame_setting (
          error, property_names[index].range, settings->range);
}

/* Keys. */

/* @count: (out): 0 if the caps do not say */
static gboolean
count_key_values (const GstRecordTable *input, const GstStructure *caps,
    const gchar *field, guint *count, GError **error)
{
  const gchar *const *regions = gst_record_table_get_regions (input);
  gint number = 0;

  if (g_str_equal (field, "regions")) {
    *count = regions ? g_strv_length ((GStrv) regions) : 0;
    return TRUE;
  }
  if (gst_structure_has_field (caps, field) &&
      (!gst_structure_get_int (caps, field, &number) || number < 1)) {
    g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
        "The input's caps have a %s that is no whole number above 0", field);
    return FALSE;
  }
  *count = number;
  return TRUE;
}

/* Makes the input's column with @index a key, if it is one. */
static gboolean
add_key (GstHistogramPlan *self, const GstStructure *caps, guint index,
    GError **error)
{
  const GstRecordTable *input = self->formulas->input;
  const GstRecordColumn *column = gst_record_table_get_column (input, index);

  if (column->type == GST_RECORD_COLUMN_FLOAT64 ||
      column->type == GST_RECORD_COLUMN_FLOAT32)
    return TRUE;

  for (guint i = 0; i < GST_HISTOGRAM_MAX_KEYS; i++) {
    GstExpressionValue value;
    guint count;

    if (!g_str_equal (column->name, key_kinds[i].column))
      continue;
    if (!count_key_values (input, caps, key_kinds[i].field, &count, error) ||
        !gst_row_formulas_read_input (self->formulas, index, &value, error))
      return FALSE;
    self->keys[self->n_keys++] = count > 0
        ? (GstHistogramKey){ key_kinds[i].column, value.step, count }
        : (GstHistogramKey){ key_kinds[i].column, value.step,
            key_kinds[i].limit, key_kinds[i].field };
  }
  return TRUE;
}

/* Returns: a double, since the product can pass 64 bits */
static gdouble
count_histograms (const GstHistogramPlan *self)
{
  gdouble count = 1;

  for (guint i = 0; i < self->n_keys; i++)
    count *= self->keys[i].count;
  return count;
}

/* Returns: (nullable): the key with the highest limit that can be lowered */
static GstHistogramKey *
find_highest_limit (GstHistogramPlan *self)
{
  GstHistogramKey *highest = NULL;

  for (guint i = 0; i < self->n_keys; i++) {
    if (self->keys[i].missing_field &&
        self->keys[i].count > (highest ? highest->count : 1))
      highest = &self->keys[i];
  }
  return highest;
}

static gboolean
fit_histograms (GstHistogramPlan *self, GError **error)
{
  const gdouble bins = (gdouble) gst_record_axes_count_bins (&self->axes);

  while (bins * count_histograms (self) > GST_RECORD_MAX_BINS) {
    GstHistogramKey *key = find_highest_limit (self);

    if (!key)
      return gst_record_refuse_setting (error,
          "%s: there would be %.0f bins in all, with %.0f in each histogram "
          "and one for each channel, region and setting, but at most %d are "
          "allowed",
          self->axes.n_axes > 1 ? "bins and y-bins" : "bins",
          bins * count_histograms (self), bins, GST_RECORD_MAX_BINS);
    key->count--;
  }
  self->n_bins = (guint) (bins * count_histograms (self));
  return TRUE;
}

/* The output. */

static GstRecordTable *
make_output (const GstHistogramPlan *self)
{
  static const gchar *const edges[][5] = {
    { "from", "to" },
    { "x_from", "x_to", "y_from", "y_to" },
  };
  const gchar *const *regions =
      gst_record_table_get_regions (self->formulas->input);
  GstRecordTable *table = gst_record_table_new_empty ();

  if (self->running)
    gst_record_table_add_column (
        table, "snapshot", GST_RECORD_COLUMN_INT64, NULL);
  for (guint i = 0; i < self->n_keys; i++) {
    if (regions && g_str_equal (self->keys[i].name, "region"))
      gst_record_table_add_regions (table, regions);
    else
      gst_record_table_add_column (
          table, self->keys[i].name, GST_RECORD_COLUMN_INT64, NULL);
  }
  for (const gchar *const *name = edges[self->axes.n_axes > 1]; *name; name++)
    gst_record_table_add_column (table, *name, GST_RECORD_COLUMN_FLOAT64, NULL);
  gst_record_table_add_column (table, "count", GST_RECORD_COLUMN_INT64, NULL);
  return table;
}

static gboolean
add_formulas (GstHistogramPlan *self, const GstHistogramSettings *settings,
    GstRecordTable *input, const GstCaps *caps, GError **error)
{
  const GstExpressionScope *scope =
      gst_row_formulas_start (self->formulas, input, NULL, error);

  if (!scope || !gst_row_formulas_keep_columns (self->formulas, error))
    return FALSE;

  /* This is the measure of that name, which must not be combined with units. */
  GstExpressionValue *time = g_hash_table_lookup (scope->names, "time");

  if (time)
    time->in_seconds = TRUE;

  for (guint i = 0; i < gst_record_table_get_n_columns (input); i++) {
    if (!add_key (self, gst_caps_get_structure (caps, 0), i, error))
      return FALSE;
  }
  return add_axis (self, &settings->axes[0], scope, error) &&
      (!settings->axes[1].expression ||
          add_axis (self, &settings->axes[1], scope, error)) &&
      gst_row_formulas_finish (self->formulas, error);
}

GstHistogramPlan *
gst_histogram_plan_new (const GstHistogramSettings *settings,
    const gchar *where, const GstCaps *caps, GError **error)
{
  g_autoptr (GstHistogramPlan) self = g_new0 (GstHistogramPlan, 1);
  g_autoptr (GstRecordTable) input = gst_record_table_from_caps (caps, error);
  GstRecordInfo info;

  if (!input || !gst_record_info_from_table_caps (&info, caps, error) ||
      !gst_record_info_check_not_running (&info, "A histogram", error) ||
      !check_required (settings, error))
    return NULL;

  self->running = settings->interval > 0;
  self->formulas =
      gst_row_formulas_new (&info, &(GstRowSettings){ .where = where }, error);
  if (!self->formulas || !add_formulas (self, settings, input, caps, error) ||
      !fit_histograms (self, error))
    return NULL;

  self->output = make_output (self);
  return g_steal_pointer (&self);
}

gboolean
gst_histogram_plan_has_same_bins (
    const GstHistogramPlan *self, const GstHistogramPlan *other)
{
  g_autoptr (GstCaps) columns = gst_record_table_to_caps (self->output);
  g_autoptr (GstCaps) others = gst_record_table_to_caps (other->output);

  gst_record_axes_write (&self->axes, gst_caps_get_structure (columns, 0));
  gst_record_axes_write (&other->axes, gst_caps_get_structure (others, 0));
  for (guint i = 0; i < self->n_keys; i++) {
    if (self->keys[i].count != other->keys[i].count)
      return FALSE;
  }
  return gst_caps_is_equal (columns, others);
}
