/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstrecorddownstream.h"

typedef struct {
  GstRecordElementTest test;  /* (nullable) */
  GstRecordElementFunc visit; /* (nullable) */
  gpointer user_data;
  GstElement *found;
} Search;

static gboolean
search_downstream (GstPad *srcpad, gpointer data)
{
  Search *search = data;
  g_autoptr (GstPad) peer = gst_pad_get_peer (srcpad);

  if (!peer)
    return FALSE;

  if (!GST_IS_PROXY_PAD (peer)) {
    g_autoptr (GstElement) element = gst_pad_get_parent_element (peer);
    g_autoptr (GstCaps) taken = gst_pad_get_pad_template_caps (peer);

    if (element && search->visit)
      search->visit (element, peer, search->user_data);
    if (element && search->test && search->test (element)) {
      search->found = g_steal_pointer (&element);
      return TRUE;
    }
    if (!element || !gst_caps_is_any (taken))
      return FALSE;
  }
  return gst_pad_forward (peer, search_downstream, search);
}

GstElement *
gst_record_downstream_find (GstPad *srcpad, GstRecordElementTest test)
{
  Search search = { test };

  search_downstream (srcpad, &search);
  return search.found;
}

void
gst_record_downstream_foreach (
    GstPad *srcpad, GstRecordElementFunc func, gpointer user_data)
{
  search_downstream (
      srcpad, &(Search){ .visit = func, .user_data = user_data });
}

static void
collect_element (const GValue *item, gpointer elements)
{
  g_ptr_array_add (elements, g_value_dup_object (item));
}

void
gst_record_bin_foreach (GstBin *bin, GFunc func, gpointer user_data)
{
  g_autoptr (GstIterator) iterator = gst_bin_iterate_recurse (bin);
  g_autoptr (GPtrArray) elements =
      g_ptr_array_new_with_free_func (gst_object_unref);

  while (gst_iterator_foreach (iterator, collect_element, elements) ==
      GST_ITERATOR_RESYNC) {
    gst_iterator_resync (iterator);
    g_ptr_array_set_size (elements, 0);
  }
  g_ptr_array_foreach (elements, func, user_data);
}

GstElement *
gst_record_element_get_pipeline (GstElement *element)
{
  GstObject *top = gst_object_ref (element);

  for (GstObject *parent; (parent = gst_object_get_parent (top)); top = parent)
    gst_object_unref (top);
  return GST_ELEMENT (top);
}

gboolean
gst_record_element_is_payloader (GstElement *element)
{
  return gst_record_element_is_made_by (element, "gdppay");
}

gboolean
gst_record_element_is_made_by (GstElement *element, const gchar *factory_name)
{
  GstElementFactory *factory = gst_element_get_factory (element);

  return factory && g_str_equal (GST_OBJECT_NAME (factory), factory_name);
}

gboolean
gst_record_element_has_property (
    GstElement *element, const gchar *name, GType type)
{
  const GParamSpec *property =
      g_object_class_find_property (G_OBJECT_GET_CLASS (element), name);

  return property && property->value_type == type;
}

gboolean
gst_record_element_has_set (GstElement *element, const gchar *name)
{
  gboolean value = FALSE;

  if (gst_record_element_has_property (element, name, G_TYPE_BOOLEAN))
    g_object_get (element, name, &value, NULL);
  return value;
}

gboolean
gst_record_downstream_check_caps (GstPad *srcpad, GstCaps *caps, GError **error)
{
  g_autoptr (GstCaps) wanted = gst_pad_peer_query_caps (srcpad, NULL);
  g_autofree gchar *text = gst_caps_to_string (caps);

  if (gst_caps_can_intersect (caps, wanted))
    return TRUE;
  g_set_error (error, GST_CORE_ERROR, GST_CORE_ERROR_NEGOTIATION,
      "Downstream does not take the output, which is %s: correct the caps "
      "after this element",
      text);
  return FALSE;
}
