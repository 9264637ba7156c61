/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Writes docs/reference.md from the plugin that GStreamer finds.
 *
 * The text must not depend on GStreamer's version. So it leaves out what the
 * base classes add, and spells caps and numbers itself. */

#include <gst/gst.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* From here on, a power of two is written as one. */
#define LARGE 65536

static const gchar preface[] =
    "# Reference\n\n"
    "<!-- Written from the plugin by `meson compile -C build reference`. -->\n"
    "\n"
    "Every element, with its pads and properties. [Elements](elements.md) "
    "explains them, and\n"
    "[Limits](limits.md) has the bounds that are not those of one property.\n\n"
    "*Set* is the highest state in which a property may change: NULL, READY "
    "(before the\n"
    "pipeline starts), or PLAYING (at any time). What GStreamer's base classes "
    "add is left out.\n";

/* Escapes what Markdown would take for markup, or for the end of a cell. */
static void
append_text (GString *page, const gchar *text)
{
  for (; *text; text++) {
    if (strchr ("\\`*[]<|", *text))
      g_string_append_c (page, '\\');
    g_string_append_c (page, *text);
  }
}

static void
append_double (GString *page, gdouble number)
{
  gchar text[G_ASCII_DTOSTR_BUF_SIZE];

  if (isinf (number))
    g_string_append (page, number < 0 ? "-inf" : "inf");
  else
    g_string_append (
        page, g_ascii_formatd (text, sizeof text, "%.16g", number));
}

static void
append_scalar (GString *page, const GValue *value)
{
  if (G_VALUE_HOLDS_DOUBLE (value)) {
    append_double (page, g_value_get_double (value));
  } else if (G_VALUE_HOLDS_STRING (value)) {
    g_string_append (page, g_value_get_string (value));
  } else {
    g_autofree gchar *text = gst_value_serialize (value);

    g_string_append (page, text);
  }
}

static void
append_field (GString *page, const GValue *value)
{
  if (GST_VALUE_HOLDS_LIST (value)) {
    for (guint i = 0; i < gst_value_list_get_size (value); i++) {
      g_string_append_c (page, i == 0 ? '{' : ',');
      append_scalar (page, gst_value_list_get_value (value, i));
    }
    g_string_append_c (page, '}');
  } else if (GST_VALUE_HOLDS_INT_RANGE (value)) {
    g_string_append_printf (page, "[%d,%d]",
        gst_value_get_int_range_min (value),
        gst_value_get_int_range_max (value));
  } else if (GST_VALUE_HOLDS_FRACTION_RANGE (value)) {
    g_string_append_c (page, '[');
    append_scalar (page, gst_value_get_fraction_range_min (value));
    g_string_append_c (page, ',');
    append_scalar (page, gst_value_get_fraction_range_max (value));
    g_string_append_c (page, ']');
  } else {
    append_scalar (page, value);
  }
}

static void
append_pad (GString *page, GstElementClass *klass, const gchar *name)
{
  GstPadTemplate *pad = gst_element_class_get_pad_template (klass, name);

  if (!pad)
    return;

  g_autoptr (GstCaps) caps = gst_pad_template_get_caps (pad);

  g_string_append_printf (
      page, "| `%s` | %s", name, gst_caps_is_any (caps) ? "Any" : "");
  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    const GstStructure *s = gst_caps_get_structure (caps, i);

    g_string_append_printf (
        page, "%s`%s", i > 0 ? " or " : "", gst_structure_get_name (s));
    for (gint j = 0; j < gst_structure_n_fields (s); j++) {
      const gchar *field = gst_structure_nth_field_name (s, (guint) j);

      g_string_append_printf (page, ", %s=", field);
      append_field (page, gst_structure_get_value (s, field));
    }
    g_string_append_c (page, '`');
  }
  g_string_append (page, " |\n");
}

/* No bound of a property needs more than a double's precision. */
static void
append_bound (GString *page, const gchar *word, gdouble bound)
{
  g_string_append (page, word);
  if (bound >= LARGE && isfinite (bound) && exp2 (logb (bound)) == bound)
    g_string_append_printf (page, "2<sup>%d</sup>", ilogb (bound));
  else
    append_double (page, bound);
}

/* Leaves out a bound that is only the type's own. */
static void
append_number_type (GString *page, const gchar *name, gdouble minimum,
    gdouble maximum, gdouble type_maximum)
{
  g_string_append (page, name);
  if (minimum > -type_maximum)
    append_bound (page, " from ", minimum);
  if (maximum < type_maximum)
    append_bound (page, " to ", maximum);
}

static void
append_type (GString *page, GParamSpec *spec)
{
  if (G_IS_PARAM_SPEC_INT (spec)) {
    const GParamSpecInt *range = G_PARAM_SPEC_INT (spec);

    append_number_type (page, "int", range->minimum, range->maximum, G_MAXINT);
  } else if (G_IS_PARAM_SPEC_UINT (spec)) {
    const GParamSpecUInt *range = G_PARAM_SPEC_UINT (spec);

    append_number_type (
        page, "uint", range->minimum, range->maximum, G_MAXUINT);
  } else if (G_IS_PARAM_SPEC_UINT64 (spec)) {
    const GParamSpecUInt64 *range = G_PARAM_SPEC_UINT64 (spec);

    append_number_type (page, "uint64", (gdouble) range->minimum,
        (gdouble) range->maximum, (gdouble) G_MAXUINT64);
  } else if (G_IS_PARAM_SPEC_INT64 (spec)) {
    const GParamSpecInt64 *range = G_PARAM_SPEC_INT64 (spec);

    append_number_type (page, "int64", (gdouble) range->minimum,
        (gdouble) range->maximum, (gdouble) G_MAXINT64);
  } else if (G_IS_PARAM_SPEC_DOUBLE (spec)) {
    const GParamSpecDouble *range = G_PARAM_SPEC_DOUBLE (spec);

    append_number_type (
        page, "double", range->minimum, range->maximum, G_MAXDOUBLE);
  } else if (G_IS_PARAM_SPEC_BOOLEAN (spec)) {
    g_string_append (page, "boolean");
  } else if (G_IS_PARAM_SPEC_STRING (spec)) {
    g_string_append (page, "string");
  } else if (G_IS_PARAM_SPEC_ENUM (spec)) {
    g_string_append (page, "enum");
  } else if (spec->value_type == GST_TYPE_STRUCTURE) {
    g_string_append (page, "structure");
  } else {
    g_error (
        "append_type() has no case for a %s", g_type_name (spec->value_type));
  }
}

static void
append_default (GString *page, GParamSpec *spec)
{
  const GValue *value = g_param_spec_get_default_value (spec);

  if (!(spec->flags & G_PARAM_WRITABLE) ||
      (G_VALUE_HOLDS_STRING (value) && !g_value_get_string (value)))
    return;

  g_string_append_c (page, '`');
  if (G_IS_PARAM_SPEC_ENUM (spec)) {
    const GEnumValue *choice = g_enum_get_value (
        G_PARAM_SPEC_ENUM (spec)->enum_class, g_value_get_enum (value));

    g_string_append (page, choice->value_nick);
  } else {
    append_scalar (page, value);
  }
  g_string_append_c (page, '`');
}

static const gchar *
get_highest_state (GParamSpec *spec)
{
  if (!(spec->flags & G_PARAM_WRITABLE))
    return "Read-only";
  if (spec->flags & GST_PARAM_MUTABLE_PLAYING)
    return "PLAYING";
  if (spec->flags & GST_PARAM_MUTABLE_PAUSED)
    return "PAUSED";
  return spec->flags & GST_PARAM_MUTABLE_READY ? "READY" : "NULL";
}

static void
append_choices (GString *page, const GEnumClass *choices)
{
  for (guint i = 0; i < choices->n_values; i++) {
    const GEnumValue *choice = &choices->values[i];
    const gboolean is_explained =
        !g_str_equal (choice->value_name, choice->value_nick);

    g_string_append_printf (page, "%s`%s`",
        is_explained || i == 0 ? "<br>" : ", ", choice->value_nick);
    if (is_explained) {
      g_string_append (page, ": ");
      append_text (page, choice->value_name);
    }
  }
}

static void
append_property (GString *page, GParamSpec *spec)
{
  g_string_append_printf (page, "| `%s` | ", spec->name);
  append_type (page, spec);
  g_string_append (page, " | ");
  append_default (page, spec);
  g_string_append_printf (page, " | %s | ", get_highest_state (spec));
  append_text (page, g_param_spec_get_blurb (spec));
  if (G_IS_PARAM_SPEC_ENUM (spec))
    append_choices (page, G_PARAM_SPEC_ENUM (spec)->enum_class);
  g_string_append (page, " |\n");
}

/* An element has its own copy of each numeric property that it inherits, so
 * this looks for the class that first had the name. */
static gboolean
is_from_gstreamer (GParamSpec *spec)
{
  GType owner = spec->owner_type;

  while (g_type_parent (owner) &&
      g_object_class_find_property (
          g_type_class_peek (g_type_parent (owner)), spec->name))
    owner = g_type_parent (owner);
  return g_type_is_a (GST_TYPE_BIN, owner) ||
      g_str_has_prefix (g_type_name (owner), "GstBase");
}

static gint
compare_properties (gconstpointer a, gconstpointer b)
{
  return strcmp (
      (*(GParamSpec *const *) a)->name, (*(GParamSpec *const *) b)->name);
}

static void
append_properties (GString *page, GObjectClass *klass)
{
  const gchar *header = "\n| Property | Type | Default | Set | Description |\n"
                        "|---|---|---|---|---|\n";
  guint count = 0;
  g_autofree GParamSpec **specs =
      g_object_class_list_properties (klass, &count);

  qsort (specs, count, sizeof (GParamSpec *), compare_properties);
  for (guint i = 0; i < count; i++) {
    if (is_from_gstreamer (specs[i]))
      continue;
    g_string_append (page, header);
    header = "";
    append_property (page, specs[i]);
  }
}

static void
append_element (GString *page, GstElementFactory *factory)
{
  g_autoptr (GstElement) element =
      gst_object_ref_sink (gst_element_factory_create (factory, NULL));
  GstElementClass *klass = GST_ELEMENT_GET_CLASS (element);

  g_string_append_printf (page, "\n## %s\n\n", GST_OBJECT_NAME (factory));
  append_text (page,
      gst_element_class_get_metadata (klass, GST_ELEMENT_METADATA_DESCRIPTION));
  g_string_append (page, ".\n\n| Pad | Caps |\n|---|---|\n");
  append_pad (page, klass, "sink");
  append_pad (page, klass, "src");
  append_properties (page, G_OBJECT_CLASS (klass));
}

static gint
compare_features (gconstpointer a, gconstpointer b)
{
  return strcmp (GST_OBJECT_NAME (a), GST_OBJECT_NAME (b));
}

int
main (int argc, char **argv)
{
  gst_init (&argc, &argv);

  g_autoptr (GString) page = g_string_new (preface);
  g_autoptr (GError) error = NULL;
  g_autolist (GstObject) features =
      g_list_sort (gst_registry_get_feature_list_by_plugin (
                       gst_registry_get (), "clrecords"),
          compare_features);

  if (argc != 2 || !features) {
    g_printerr ("Usage: GST_PLUGIN_PATH=FOLDER %s PAGE\n", argv[0]);
    return EXIT_FAILURE;
  }

  for (GList *item = features; item; item = item->next) {
    if (GST_IS_ELEMENT_FACTORY (item->data))
      append_element (page, item->data);
  }

  if (!g_file_set_contents (argv[1], page->str, -1, &error)) {
    g_printerr ("%s\n", error->message);
    return EXIT_FAILURE;
  }
  return EXIT_SUCCESS;
}
