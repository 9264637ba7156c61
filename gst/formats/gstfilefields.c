/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstfilefields.h"

#include "gstfileformat.h"

#include <math.h>
#include <string.h>

/* Files often keep their numbers as floats. */
#define TOLERANCE 1e-6

/* A trigger falls anywhere between two samples, so an oscilloscope's origin
 * varies by up to one. The second is for times written with few digits. */
#define MAX_ORIGIN_SHIFT 2.0

gboolean
gst_file_origins_agree (gdouble a, gdouble b, gdouble sample_rate)
{
  return sample_rate > 0 ? fabs (a - b) * sample_rate <= MAX_ORIGIN_SHIFT
                         : a == b;
}

/* Reading the options. */

/* Takes a fraction such as 1/8192 too, as caps do.
 * Returns: NAN if @text is not a number */
static gdouble
read_number (const gchar *text)
{
  gchar *end;
  gdouble number = g_ascii_strtod (text, &end);

  if (end > text && *end == '/')
    number /= g_ascii_strtod (end + 1, &end);
  return end > text && !*end ? number : NAN;
}

/* A list with anything but numbers stays text, which the error then quotes.
 * @text: (nullable): values between commas, perhaps in <> as in caps */
static void
set_list (GstStructure *structure, const gchar *field, const gchar *text,
    gboolean are_numbers)
{
  if (!text)
    return;

  const gboolean has_brackets = text[0] == '<' && g_str_has_suffix (text, ">");
  g_autofree gchar *list = has_brackets
      ? g_utf8_make_valid (text + 1, (gssize) strlen (text) - 2)
      : g_utf8_make_valid (text, -1);
  g_auto (GStrv) items = g_strsplit (list, ",", 0);
  GValue array = G_VALUE_INIT;

  for (guint i = 0; items[i]; i++)
    are_numbers &= isfinite (read_number (g_strstrip (items[i]))) != 0;

  gst_value_array_init (&array, 0);
  for (guint i = 0; items[i]; i++) {
    GValue item = G_VALUE_INIT;

    if (are_numbers)
      g_value_set_double (
          g_value_init (&item, G_TYPE_DOUBLE), read_number (items[i]));
    else
      g_value_set_string (g_value_init (&item, G_TYPE_STRING), items[i]);
    gst_value_array_append_and_take_value (&array, &item);
  }
  gst_structure_take_value (structure, field, &array);
}

static gboolean
read_lists (const GstFileFieldOptions *options, guint n_channels,
    GstRecordFields *fields, GError **error)
{
  g_autoptr (GstStructure) structure = gst_structure_new_empty ("options");

  set_list (structure, "unit", options->unit, FALSE);
  set_list (structure, "gain", options->gain, TRUE);
  set_list (structure, "offset", options->offset, TRUE);
  set_list (structure, "channel-names", options->names, FALSE);
  return gst_record_fields_read (fields, structure, n_channels, error);
}

/* Joining them with the file's. */

/* Sets *@number to @given, unless the file states it.
 * @scale: the least size to which the tolerance applies
 * Returns: FALSE if the file states another number */
static gboolean
join_number (gdouble *number, gboolean is_stated, gdouble given, gdouble scale)
{
  if (!is_stated)
    *number = given;
  return fabs (*number - given) <= TOLERANCE * fmax (fabs (*number), scale);
}

/* Returns: (nullable): the field in which @given contradicts @own */
static const gchar *
join_channel (GstRecordChannel *own, const GstRecordChannel *given,
    const GstFileFieldOptions *options)
{
  const gboolean has_scale = own->gain != 0 || own->offset != 0;

  if (options->gain && !join_number (&own->gain, has_scale, given->gain, 0))
    return "gain";
  if (options->offset &&
      !join_number (&own->offset, has_scale, given->offset, fabs (own->gain)))
    return "offset";

  /* The user's gain may convert from the file's unit into another. */
  if (given->unit && own->unit && given->unit != own->unit &&
      (has_scale || !options->gain))
    return "unit";
  if (given->unit)
    own->unit = given->unit;
  if (given->name)
    own->name = given->name;
  return NULL;
}

/* Returns: (nullable): the field in which @given contradicts the file */
static const gchar *
join (GstFileReader *reader, const GstRecordFields *given,
    const GstFileFieldOptions *options)
{
  GstRecordFields *own = &reader->info.fields;
  GstRecordLimits *limits = &own->limits;

  for (guint i = 0; i < reader->info.channels; i++) {
    const gchar *field =
        join_channel (&own->channels[i], &given->channels[i], options);

    if (field)
      return field;
  }

  if (given->has_origin &&
      !join_number (&own->origin, own->has_origin && !reader->origin_is_assumed,
          given->origin, 0))
    return "origin";
  if (given->limits.has_min &&
      !join_number (&limits->min,
          limits->has_min && !reader->limits_are_assumed, given->limits.min, 0))
    return "sample-min";
  if (given->limits.has_max &&
      !join_number (&limits->max,
          limits->has_max && !reader->limits_are_assumed, given->limits.max, 0))
    return "sample-max";

  own->has_origin |= given->has_origin;
  limits->has_min |= given->limits.has_min;
  limits->has_max |= given->limits.has_max;
  return NULL;
}

static gboolean
refuse_contradiction (const GstRecordInfo *stated, const GstRecordInfo *given,
    const gchar *field, GError **error)
{
  g_autofree gchar *own_text = gst_record_info_describe_field (stated, field);
  g_autofree gchar *text = gst_record_info_describe_field (given, field);
  const gboolean can_convert =
      g_str_equal (field, "unit") && stated->fields.channels[0].gain == 0;

  return gst_file_refuse (error,
      "%s contradicts the input's own %s: leave %s out%s", text, own_text,
      field,
      can_convert ? ", or also set gain to the factor between the two" : "");
}

gboolean
gst_file_fields_add_options (
    GstFileReader *reader, const GstFileFieldOptions *options, GError **error)
{
  const GstRecordInfo stated = reader->info;
  GstRecordInfo given = reader->info;
  g_autoptr (GError) fault = NULL;

  if (read_lists (options, given.channels, &given.fields, &fault)) {
    given.fields.has_origin = isfinite (options->origin);
    given.fields.origin = options->origin;
    given.fields.limits = (GstRecordLimits){ isfinite (options->min),
      isfinite (options->max), options->min, options->max };

    const gchar *field = join (reader, &given.fields, options);

    if (field)
      return refuse_contradiction (&stated, &given, field, error);
    if (gst_record_info_check_limits (&reader->info, &fault))
      return TRUE;
  }
  return gst_file_refuse (error, "The settings have %s", fault->message);
}

/* A series. */

const gchar *
gst_file_fields_compare (GstRecordInfo *own, const GstRecordInfo *first,
    gchar **own_text, gchar **first_text)
{
  if (own->fields.has_origin && first->fields.has_origin &&
      gst_file_origins_agree (
          own->fields.origin, first->fields.origin, first->sample_rate))
    own->fields.origin = first->fields.origin;

  const gchar *field = gst_record_info_find_difference (own, first);

  if (field) {
    *own_text = gst_record_info_describe_field (own, field);
    *first_text = gst_record_info_describe_field (first, field);
  }
  return field;
}

gboolean
gst_file_fields_follow (
    GstFileReader *reader, const GstFileReader *previous, GError **error)
{
  g_autofree gchar *own_text = NULL, *first_text = NULL;
  const gchar *field = gst_file_fields_compare (
      &reader->info, &previous->info, &own_text, &first_text);

  if (!field)
    return TRUE;

  const gboolean can_be_set = g_str_equal (field, "channel-names") ||
      (g_str_equal (field, "origin") && reader->origin_is_assumed) ||
      (g_str_has_prefix (field, "sample-m") && reader->limits_are_assumed);
  g_autofree gchar *advice = can_be_set
      ? g_strdup_printf (", or set %s to give all files the same", field)
      : g_strdup ("");

  return gst_file_refuse (error,
      "This file has %s, and those before it have %s: read it in a run of its "
      "own%s",
      own_text, first_text, advice);
}
