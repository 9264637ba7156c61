/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstrecordfields.h"

#include <math.h>

#define MAX_LABEL_TEXT G_STRINGIFY (GST_RECORD_MAX_LABEL)
#define LABEL_ADVICE \
  "text of up to " MAX_LABEL_TEXT " characters, without control characters " \
  "(write (string) before text that looks like a number or a boolean)"

/* A caps field that has a value for each channel. */
typedef struct {
  const gchar *name;
  const gchar *wanted; /* what each value must be, for an error */
  const gchar *example;
  gboolean can_be_shared; /* one value may stand for all the channels */
  gboolean (*read) (const GValue *value, GstRecordChannel *channel);
  /* Returns: whether @channel has the field. @value is set in either case. */
  gboolean (*write) (const GstRecordChannel *channel, GValue *value);
} ChannelField;

const gchar *
gst_record_label_intern (const gchar *text)
{
  if (!text || !*text)
    return NULL;

  g_autofree gchar *valid = g_utf8_make_valid (text, -1);
  g_autoptr (GString) label = g_string_new (NULL);
  const gchar *next = valid;

  for (guint i = 0; *next && i < GST_RECORD_MAX_LABEL; i++) {
    const gunichar c = g_utf8_get_char (next);

    g_string_append_unichar (label, g_unichar_iscntrl (c) ? ' ' : c);
    next = g_utf8_next_char (next);
  }
  return g_intern_string (label->str);
}

/* Single values. */

/* Takes integers and fractions too, as users write them on a launch line. */
static gboolean
read_number (const GValue *value, gdouble *number)
{
  g_auto (GValue) result = G_VALUE_INIT;

  g_value_init (&result, G_TYPE_DOUBLE);
  if (!g_value_transform (value, &result))
    return FALSE;
  *number = g_value_get_double (&result);
  return isfinite (*number);
}

static gboolean
read_label (const GValue *value, const gchar **label)
{
  if (!G_VALUE_HOLDS_STRING (value))
    return FALSE;

  const gchar *text = g_value_get_string (value);

  *label = gst_record_label_intern (text);
  return g_str_equal (*label ? *label : "", text ? text : "");
}

static gboolean
write_label (const gchar *label, GValue *value)
{
  g_value_set_string (g_value_init (value, G_TYPE_STRING), label ? label : "");
  return label != NULL;
}

static gboolean
read_unit (const GValue *value, GstRecordChannel *channel)
{
  return read_label (value, &channel->unit);
}

static gboolean
write_unit (const GstRecordChannel *channel, GValue *value)
{
  return write_label (channel->unit, value);
}

static gboolean
read_name (const GValue *value, GstRecordChannel *channel)
{
  return read_label (value, &channel->name);
}

static gboolean
write_name (const GstRecordChannel *channel, GValue *value)
{
  return write_label (channel->name, value);
}

static gboolean
read_gain (const GValue *value, GstRecordChannel *channel)
{
  return read_number (value, &channel->gain) && channel->gain != 0;
}

static gboolean
write_gain (const GstRecordChannel *channel, GValue *value)
{
  g_value_set_double (g_value_init (value, G_TYPE_DOUBLE),
      gst_record_channel_get_gain (channel));
  return channel->gain != 0 || channel->offset != 0;
}

static gboolean
read_offset (const GValue *value, GstRecordChannel *channel)
{
  return read_number (value, &channel->offset);
}

/* Adding 0 turns -0 into 0. */
static gboolean
write_offset (const GstRecordChannel *channel, GValue *value)
{
  g_value_set_double (g_value_init (value, G_TYPE_DOUBLE), channel->offset + 0);
  return channel->gain != 0 || channel->offset != 0;
}

static const ChannelField channel_fields[] = {
  { "unit", LABEL_ADVICE, "<V,A>", TRUE, read_unit, write_unit },
  { "gain", "a number other than 0", "<0.5,0.25>", TRUE, read_gain,
      write_gain },
  { "offset", "a number", "<0.5,0.25>", TRUE, read_offset, write_offset },
  { "channel-names", LABEL_ADVICE, "<anode,dynode>", FALSE, read_name,
      write_name },
};

/* Reading. */

static gboolean
refuse (const GstStructure *structure, const gchar *field, const gchar *wanted,
    GError **error)
{
  g_autofree gchar *text =
      gst_value_serialize (gst_structure_get_value (structure, field));

  g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
      "%s=%s, but %s must be %s", field, GST_STR_NULL (text), field, wanted);
  return FALSE;
}

static gboolean
read_channel_field (const ChannelField *field, const GstStructure *structure,
    GstRecordChannel *channels, guint n_channels, GError **error)
{
  const GValue *value = gst_structure_get_value (structure, field->name);

  if (!value)
    return TRUE;

  const gboolean is_array = GST_VALUE_HOLDS_ARRAY (value);
  const guint n_values = is_array ? gst_value_array_get_size (value) : 1;

  if (n_values != n_channels && (n_values != 1 || !field->can_be_shared)) {
    g_autofree gchar *wanted = g_strdup_printf (
        "%sa list such as %s with one value for each channel, and the stream "
        "has %u",
        field->can_be_shared ? "one value, or " : "", field->example,
        n_channels);

    return refuse (structure, field->name, wanted, error);
  }

  for (guint i = 0; i < n_channels; i++) {
    const GValue *item =
        is_array ? gst_value_array_get_value (value, i % n_values) : value;

    if (!field->read (item, &channels[i]))
      return refuse (structure, field->name, field->wanted, error);
  }
  return TRUE;
}

static gboolean
read_optional_number (const GstStructure *structure, const gchar *field,
    gboolean *is_given, gdouble *number, GError **error)
{
  const GValue *value = gst_structure_get_value (structure, field);

  *is_given = value != NULL;
  return !value || read_number (value, number) ||
      refuse (structure, field, "one number", error);
}

static gboolean
read_limits (
    GstRecordLimits *limits, const GstStructure *structure, GError **error)
{
  if (!read_optional_number (
          structure, "sample-min", &limits->has_min, &limits->min, error) ||
      !read_optional_number (
          structure, "sample-max", &limits->has_max, &limits->max, error))
    return FALSE;

  if (!gst_structure_has_field (structure, "sample-limits"))
    return TRUE;
  if (g_strcmp0 (
          gst_structure_get_string (structure, "sample-limits"), "unknown"))
    return refuse (structure, "sample-limits",
        "unknown, or left out: give known limits as sample-min and sample-max",
        error);
  limits->unknown = !limits->has_min || !limits->has_max;
  return TRUE;
}

gboolean
gst_record_fields_read (GstRecordFields *fields, const GstStructure *structure,
    guint n_channels, GError **error)
{
  *fields = (GstRecordFields){ 0 };

  for (gsize i = 0; i < G_N_ELEMENTS (channel_fields); i++) {
    if (!read_channel_field (
            &channel_fields[i], structure, fields->channels, n_channels, error))
      return FALSE;
  }
  return read_optional_number (structure, "origin", &fields->has_origin,
             &fields->origin, error) &&
      read_limits (&fields->limits, structure, error);
}

/* Writing. */

static void
write_channel_field (const ChannelField *field, GstStructure *structure,
    const GstRecordChannel *channels, guint n_channels)
{
  g_auto (GValue) array = G_VALUE_INIT;
  gboolean is_given = FALSE, is_shared = field->can_be_shared;

  gst_value_array_init (&array, n_channels);
  for (guint i = 0; i < n_channels; i++) {
    GValue item = G_VALUE_INIT;

    is_given |= field->write (&channels[i], &item);
    is_shared &= i == 0 ||
        gst_value_compare (&item, gst_value_array_get_value (&array, 0)) ==
            GST_VALUE_EQUAL;
    gst_value_array_append_and_take_value (&array, &item);
  }

  if (is_given)
    gst_structure_set_value (structure, field->name,
        is_shared ? gst_value_array_get_value (&array, 0) : &array);
  else
    gst_structure_remove_field (structure, field->name);
}

static void
write_optional_number (GstStructure *structure, const gchar *field,
    gboolean is_given, gdouble number)
{
  if (is_given)
    gst_structure_set (structure, field, G_TYPE_DOUBLE, number + 0, NULL);
  else
    gst_structure_remove_field (structure, field);
}

void
gst_record_fields_write (
    const GstRecordFields *fields, GstStructure *structure, guint n_channels)
{
  const GstRecordLimits *limits = &fields->limits;

  write_optional_number (
      structure, "origin", fields->has_origin, fields->origin);
  for (gsize i = 0; i < G_N_ELEMENTS (channel_fields); i++)
    write_channel_field (
        &channel_fields[i], structure, fields->channels, n_channels);

  write_optional_number (structure, "sample-min", limits->has_min, limits->min);
  write_optional_number (structure, "sample-max", limits->has_max, limits->max);
  if (limits->unknown && !(limits->has_min && limits->has_max))
    gst_structure_set (
        structure, "sample-limits", G_TYPE_STRING, "unknown", NULL);
  else
    gst_structure_remove_field (structure, "sample-limits");
}

/* Comparing. */

static const gchar *
compare_channels (const GstRecordChannel *a, const GstRecordChannel *b)
{
  if (a->unit != b->unit)
    return "unit";
  if (gst_record_channel_get_gain (a) != gst_record_channel_get_gain (b))
    return "gain";
  if (a->offset != b->offset)
    return "offset";
  return a->name != b->name ? "channel-names" : NULL;
}

static const gchar *
compare_limits (const GstRecordLimits *a, const GstRecordLimits *b)
{
  if (a->has_min != b->has_min || (a->has_min && a->min != b->min))
    return "sample-min";
  if (a->has_max != b->has_max || (a->has_max && a->max != b->max))
    return "sample-max";
  return a->unknown != b->unknown && !(a->has_min && a->has_max)
      ? "sample-limits"
      : NULL;
}

const gchar *
gst_record_fields_find_difference (
    const GstRecordFields *a, const GstRecordFields *b, guint n_channels)
{
  for (guint i = 0; i < n_channels; i++) {
    const gchar *field = compare_channels (&a->channels[i], &b->channels[i]);

    if (field)
      return field;
  }
  if (a->has_origin != b->has_origin ||
      (a->has_origin && a->origin != b->origin))
    return "origin";
  return compare_limits (&a->limits, &b->limits);
}

/* Updating. */

void
gst_record_fields_remove_calibration (GstRecordFields *fields)
{
  for (guint i = 0; i < GST_RECORD_MAX_CHANNELS; i++)
    fields->channels[i] =
        (GstRecordChannel){ .name = fields->channels[i].name };
}
