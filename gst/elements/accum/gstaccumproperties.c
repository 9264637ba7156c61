/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstaccumproperties.h"

#define DEFAULT_RECORDS 4
#define MAX_RECORDS (1 << 30)
#define MAX_CYCLE (1 << 20)
#define MAX_INTERVAL 1e6

enum {
  PROP_RECORDS = 1,
  PROP_STEP,
  PROP_CYCLE,
  PROP_INTERVAL,
  PROP_AVERAGE,
  PROP_THRESHOLD,
  PROP_POLARITY,
  PROP_FILL,
};

void
gst_accum_properties_init (GstAccumProperties *self)
{
  *self = (GstAccumProperties){ .records = DEFAULT_RECORDS,
    .threshold = {
        GST_ACCUM_UNSET, GST_ACCUM_UNSET, GST_RECORD_POLARITY_POSITIVE } };
}

gboolean
gst_accum_properties_set (
    GstAccumProperties *self, guint id, const GValue *value)
{
  switch (id) {
    case PROP_RECORDS:
      self->records = g_value_get_uint (value);
      break;
    case PROP_STEP:
      self->step = g_value_get_uint (value);
      break;
    case PROP_CYCLE:
      self->cycle = g_value_get_uint (value);
      break;
    case PROP_INTERVAL:
      self->interval = g_value_get_double (value);
      break;
    case PROP_AVERAGE:
      self->average = g_value_get_boolean (value);
      break;
    case PROP_THRESHOLD:
      self->threshold.level = g_value_get_double (value);
      break;
    case PROP_POLARITY:
      self->threshold.polarity = g_value_get_enum (value);
      break;
    case PROP_FILL:
      self->threshold.fill = g_value_get_double (value);
      break;
    default:
      return FALSE;
  }
  return TRUE;
}

gboolean
gst_accum_properties_get (
    const GstAccumProperties *self, guint id, GValue *value)
{
  switch (id) {
    case PROP_RECORDS:
      g_value_set_uint (value, self->records);
      break;
    case PROP_STEP:
      g_value_set_uint (value, self->step);
      break;
    case PROP_CYCLE:
      g_value_set_uint (value, self->cycle);
      break;
    case PROP_INTERVAL:
      g_value_set_double (value, self->interval);
      break;
    case PROP_AVERAGE:
      g_value_set_boolean (value, self->average);
      break;
    case PROP_THRESHOLD:
      g_value_set_double (value, self->threshold.level);
      break;
    case PROP_POLARITY:
      g_value_set_enum (value, self->threshold.polarity);
      break;
    case PROP_FILL:
      g_value_set_double (value, self->threshold.fill);
      break;
    default:
      return FALSE;
  }
  return TRUE;
}

void
gst_accum_properties_install (GObjectClass *object_class)
{
  const GParamFlags ready =
      G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_READY;
  const GParamFlags playing =
      G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_PLAYING;

  g_object_class_install_property (object_class, PROP_RECORDS,
      g_param_spec_uint ("records", "Records",
          "Records in a sum (0 = all that arrive, in one sum at the end)", 0,
          MAX_RECORDS, DEFAULT_RECORDS, ready));
  g_object_class_install_property (object_class, PROP_STEP,
      g_param_spec_uint ("step", "Step",
          "Records from the start of one sum to the next (0 = records, 1 = a "
          "sliding window)",
          0, MAX_RECORDS, 0, ready));
  g_object_class_install_property (object_class, PROP_CYCLE,
      g_param_spec_uint ("cycle", "Cycle",
          "Settings that are summed apart; a record's setting is its number "
          "modulo this (0 = none)",
          0, MAX_CYCLE, 0, ready));
  g_object_class_install_property (object_class, PROP_INTERVAL,
      g_param_spec_double ("interval", "Interval",
          "With records=0, seconds between results that give the sums so far "
          "(0 = one result, at the end)",
          0, MAX_INTERVAL, 0, ready));
  g_object_class_install_property (object_class, PROP_AVERAGE,
      g_param_spec_boolean ("average", "Average",
          "Divide each sum by its number of records", FALSE, ready));
  g_object_class_install_property (object_class, PROP_THRESHOLD,
      g_param_spec_double ("threshold", "Threshold",
          "A sample below this, or above it with negative polarity, becomes "
          "the fill; in the input's units (-inf = none)",
          GST_ACCUM_UNSET, G_MAXDOUBLE, GST_ACCUM_UNSET, playing));
  g_object_class_install_property (object_class, PROP_POLARITY,
      g_param_spec_enum ("polarity", "Polarity",
          "Which side of the threshold is signal", GST_TYPE_RECORD_POLARITY,
          GST_RECORD_POLARITY_POSITIVE, playing));
  g_object_class_install_property (object_class, PROP_FILL,
      g_param_spec_double ("fill", "Fill",
          "What replaces a sample, in the input's units (-inf = the threshold)",
          GST_ACCUM_UNSET, G_MAXDOUBLE, GST_ACCUM_UNSET, playing));
}
