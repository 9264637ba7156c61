/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gsthdf5pipeline.h"

#include "core/base/gstrecorddownstream.h"

#include <float.h>
#include <gst/base/gstbasesrc.h>
#include <string.h>

/* Elements. */

static gboolean
is_plain_bin (GstElement *element)
{
  return GST_IS_BIN (element) &&
      (!gst_element_get_factory (element) || GST_IS_PIPELINE (element) ||
          gst_record_element_is_made_by (element, "bin"));
}

/* Returns: (transfer full): the children of @bin, the newest first */
static GList *
get_children (GstElement *bin)
{
  GST_OBJECT_LOCK (bin);
  GList *children = g_list_copy (GST_BIN_CHILDREN (bin));
  for (GList *link = children; link; link = link->next)
    gst_object_ref (link->data);
  GST_OBJECT_UNLOCK (bin);

  return children;
}

GPtrArray *
gst_hdf5_pipeline_list_elements (GstElement *element)
{
  GPtrArray *elements = g_ptr_array_new_with_free_func (gst_object_unref);
  GstObject *top = gst_object_ref (element);

  for (GstObject *parent; (parent = gst_object_get_parent (top)); top = parent)
    gst_object_unref (top);

  for (GList *pending = g_list_prepend (NULL, top); pending;) {
    g_autoptr (GstElement) next = pending->data;

    pending = g_list_delete_link (pending, pending);
    if (is_plain_bin (next))
      pending = g_list_concat (g_list_reverse (get_children (next)), pending);
    else
      g_ptr_array_add (elements, g_steal_pointer (&next));
  }
  return elements;
}

static gboolean
is_ours (GstElement *element)
{
  GstElementFactory *factory = gst_element_get_factory (element);
  g_autoptr (GstElementFactory) sink = gst_element_factory_find ("hdf5sink");

  return factory && sink &&
      g_strcmp0 (
          gst_plugin_feature_get_plugin_name (GST_PLUGIN_FEATURE (factory)),
          gst_plugin_feature_get_plugin_name (GST_PLUGIN_FEATURE (sink))) == 0;
}

gchar *
gst_hdf5_pipeline_get_devices (const GPtrArray *elements)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);

  for (guint i = 0; i < elements->len; i++) {
    GstElement *element = elements->pdata[i];
    g_autoptr (GstStructure) stats = NULL;

    if (is_ours (element) &&
        gst_record_element_has_property (element, "stats", GST_TYPE_STRUCTURE))
      g_object_get (element, "stats", &stats, NULL);

    const gchar *name =
        stats ? gst_structure_get_string (stats, "device") : NULL;

    if (name &&
        !g_ptr_array_find_with_equal_func (names, name, g_str_equal, NULL))
      g_ptr_array_add (names, g_strdup (name));
  }
  g_ptr_array_add (names, NULL);
  return g_strjoinv (", ", (GStrv) names->pdata);
}

/* Settings. */

/* Returns: (transfer full): no more digits than it takes to give @number back
 */
static gchar *
format_double (gdouble number)
{
  gchar text[G_ASCII_DTOSTR_BUF_SIZE];

  g_ascii_formatd (text, sizeof text, "%." G_STRINGIFY (DBL_DIG) "g", number);
  if (g_ascii_strtod (text, NULL) != number)
    g_ascii_dtostr (text, sizeof text, number);
  return g_strdup (text);
}

gchar *
gst_hdf5_pipeline_get_setting (GstElement *element, GParamSpec *pspec)
{
  g_auto (GValue) value = G_VALUE_INIT;

  if ((pspec->flags & G_PARAM_READWRITE) != G_PARAM_READWRITE ||
      (pspec->flags & G_PARAM_DEPRECATED) ||
      pspec->owner_type == GST_TYPE_OBJECT || G_IS_PARAM_SPEC_OBJECT (pspec) ||
      G_IS_PARAM_SPEC_POINTER (pspec))
    return NULL;

  g_object_get_property (G_OBJECT (element), pspec->name, &value);
  if (G_VALUE_HOLDS_STRING (&value))
    return g_value_dup_string (&value);
  if (G_VALUE_HOLDS_DOUBLE (&value))
    return format_double (g_value_get_double (&value));
  if (G_VALUE_HOLDS_BOXED (&value) && !g_value_get_boxed (&value))
    return NULL;
  if (GST_VALUE_HOLDS_CAPS (&value))
    return gst_caps_to_string (gst_value_get_caps (&value));

  const GEnumValue *choice = G_IS_PARAM_SPEC_ENUM (pspec)
      ? g_enum_get_value (
            G_PARAM_SPEC_ENUM (pspec)->enum_class, g_value_get_enum (&value))
      : NULL;

  return choice ? g_strdup (choice->value_nick) : gst_value_serialize (&value);
}

/* GStreamer's parser and a shell both drop a backslash before these. */
static void
append_setting (GString *line, const gchar *name, const gchar *value)
{
  static const gchar plain[] =
      G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_-+.,:/%@=";
  const gchar *quote = *value && !value[strspn (value, plain)] ? "" : "\"";

  g_string_append_printf (line, " %s=%s", name, quote);
  for (; *value; value++) {
    if (strchr ("\"\\$`", *value))
      g_string_append_c (line, '\\');
    g_string_append_c (line, *value);
  }
  g_string_append (line, quote);
}

/* Our own settings are given even at their defaults, which a later version may
 * change. Text is an exception: for `measure` and `backlog`, being unset is not
 * the same as being set to the default. */
static gboolean
is_always_given (GstElement *element, GParamSpec *pspec)
{
  const GType base =
      GST_IS_BASE_SRC (element) ? GST_TYPE_BASE_SRC : GST_TYPE_BIN;

  return !G_IS_PARAM_SPEC_STRING (pspec) && is_ours (element) &&
      !g_object_class_find_property (g_type_class_peek (base), pspec->name);
}

/* An element's real defaults are not always those of its GParamSpecs, so it is
 * compared with a new one.
 * Returns: (transfer full): the settings, each after a space */
static gchar *
format_settings (GstElement *element)
{
  GString *line = g_string_new (NULL);
  GstElementFactory *factory = gst_element_get_factory (element);
  g_autoptr (GstElement) fresh =
      factory ? gst_element_factory_create (factory, NULL) : NULL;
  guint count;
  g_autofree GParamSpec **pspecs =
      g_object_class_list_properties (G_OBJECT_GET_CLASS (element), &count);

  for (guint i = 0; i < count; i++) {
    g_autofree gchar *value =
        gst_hdf5_pipeline_get_setting (element, pspecs[i]);
    g_autofree gchar *usual =
        fresh ? gst_hdf5_pipeline_get_setting (fresh, pspecs[i]) : NULL;

    if (value &&
        (g_strcmp0 (value, usual) != 0 || is_always_given (element, pspecs[i])))
      append_setting (line, pspecs[i]->name, value);
  }
  return g_string_free (line, FALSE);
}

GHashTable *
gst_hdf5_pipeline_save_settings (const GPtrArray *elements)
{
  GHashTable *saved =
      g_hash_table_new_full (NULL, NULL, gst_object_unref, g_free);

  for (guint i = 0; i < elements->len; i++) {
    GstElement *element = elements->pdata[i];

    if (!is_ours (element))
      g_hash_table_insert (
          saved, gst_object_ref (element), format_settings (element));
  }
  return saved;
}

/* Links. */

typedef struct {
  GString *text;
  GHashTable *names;   /* of all elements; each is unique */
  GHashTable *written; /* the elements that the text has */
  GHashTable *saved;   /* the settings of some elements */
  GList *branches;     /* source pads whose links it lacks */
} Line;

/* Returns: (transfer full) (nullable): the pad that @srcpad leads to, past the
 * ghost pads of plain bins */
static GstPad *
find_peer (const Line *self, GstPad *srcpad)
{
  g_autoptr (GstPad) peer = gst_pad_get_peer (srcpad);

  while (peer && !g_hash_table_contains (self->names, GST_PAD_PARENT (peer))) {
    g_autoptr (GstPad) proxy = g_steal_pointer (&peer);
    g_autoptr (GstPad) inner = GST_IS_PROXY_PAD (proxy)
        ? GST_PAD (gst_proxy_pad_get_internal (GST_PROXY_PAD (proxy)))
        : NULL;

    peer = inner ? gst_pad_get_peer (inner) : NULL;
  }
  return g_steal_pointer (&peer);
}

/* The parser requests such a pad itself. */
static gboolean
is_requested (GstPad *pad)
{
  g_autoptr (GstPadTemplate) template = gst_pad_get_pad_template (pad);

  return template && GST_PAD_TEMPLATE_PRESENCE (template) == GST_PAD_REQUEST;
}

static void
append_reference (Line *self, GstPad *pad)
{
  g_string_append_printf (self->text, "%s.%s",
      (const gchar *) g_hash_table_lookup (self->names, GST_PAD_PARENT (pad)),
      GST_PAD_IS_SRC (pad) && is_requested (pad) ? "" : GST_PAD_NAME (pad));
}

static gboolean
add_branch (GstElement *element, GstPad *srcpad, gpointer pads)
{
  *(GList **) pads = g_list_append (*(GList **) pads, gst_object_ref (srcpad));
  return TRUE;
}

/* Its links come next, so that each branch is written in one piece. An appsink
 * would hang the line without its application. */
static void
append_node (Line *self, GstElement *element)
{
  GstElementFactory *factory = gst_element_get_factory (element);
  const gchar *kind =
      factory ? GST_OBJECT_NAME (factory) : G_OBJECT_TYPE_NAME (element);
  const gchar *saved = g_hash_table_lookup (self->saved, element);
  g_autofree gchar *present = saved ? NULL : format_settings (element);
  GList *pads = NULL;

  if (gst_record_element_is_made_by (element, "appsink")) {
    kind = "fakesink";
    saved = "";
  }
  g_string_append (self->text, kind);
  append_setting (
      self->text, "name", g_hash_table_lookup (self->names, element));
  g_string_append (self->text, saved ? saved : present);
  gst_element_foreach_src_pad (element, add_branch, (gpointer) &pads);
  self->branches = g_list_concat (pads, self->branches);
}

/* @last: (nullable): the element that the text ends with
 * Returns: (transfer none) (nullable): the one that it then ends with */
static GstElement *
append_link (Line *self, GstPad *srcpad, GstElement *last)
{
  g_autoptr (GstPad) peer = find_peer (self, srcpad);

  if (!peer)
    return last;

  GstElement *next = GST_PAD_PARENT (peer);

  if (GST_PAD_PARENT (srcpad) != last || last->numsrcpads > 1) {
    g_string_append_c (self->text, ' ');
    append_reference (self, srcpad);
  }
  g_string_append (self->text, " ! ");
  if (next->numsinkpads > 1 || !g_hash_table_add (self->written, next)) {
    append_reference (self, peer);
    return NULL;
  }
  append_node (self, next);
  return next;
}

/* Appends @element and all that follows it, unless the text has it already. */
static void
append_tree (Line *self, GstElement *element)
{
  if (!g_hash_table_add (self->written, element))
    return;

  if (self->text->len > 0)
    g_string_append_c (self->text, ' ');
  append_node (self, element);

  while (self->branches) {
    g_autoptr (GstPad) srcpad = self->branches->data;

    self->branches = g_list_delete_link (self->branches, self->branches);
    element = append_link (self, srcpad, element);
  }
}

/* Elements in different bins may have the same name.
 * Returns: (transfer full): a name for each element */
static GHashTable *
choose_names (const GPtrArray *elements)
{
  GHashTable *names = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  g_autoptr (GHashTable) taken = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < elements->len; i++) {
    g_autofree gchar *own = gst_object_get_name (elements->pdata[i]);

    g_strcanon (own, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_-", '_');

    gchar *name = g_hash_table_contains (taken, own)
        ? g_strdup_printf ("%s-%u", own, i)
        : g_strdup (own);

    g_hash_table_add (taken, name);
    g_hash_table_insert (names, elements->pdata[i], name);
  }
  return names;
}

gchar *
gst_hdf5_pipeline_get_launch_line (const GPtrArray *elements, GHashTable *saved)
{
  g_autoptr (GHashTable) names = choose_names (elements);
  g_autoptr (GHashTable) written = g_hash_table_new (NULL, NULL);
  Line line = { g_string_new (NULL), names, written, saved };

  for (guint i = 0; i < elements->len; i++) {
    if (GST_ELEMENT (elements->pdata[i])->numsinkpads == 0)
      append_tree (&line, elements->pdata[i]);
  }
  for (guint i = 0; i < elements->len; i++)
    append_tree (&line, elements->pdata[i]);
  return g_string_free (line.text, FALSE);
}
