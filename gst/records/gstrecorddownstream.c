/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstrecorddownstream.h"

typedef struct {
  GstRecordElementTest test;
  GstElement *found;
} Search;

static gboolean
look_after (GstPad *srcpad, gpointer data)
{
  Search *search = data;
  g_autoptr (GstPad) peer = gst_pad_get_peer (srcpad);

  if (!peer)
    return FALSE;

  if (!GST_IS_PROXY_PAD (peer)) {
    g_autoptr (GstElement) element = gst_pad_get_parent_element (peer);
    g_autoptr (GstCaps) taken = gst_pad_get_pad_template_caps (peer);

    if (element && search->test (element)) {
      search->found = g_steal_pointer (&element);
      return TRUE;
    }
    if (!element || !gst_caps_is_any (taken))
      return FALSE;
  }
  return gst_pad_forward (peer, look_after, search);
}

GstElement *
gst_record_downstream_find (GstPad *srcpad, GstRecordElementTest test)
{
  Search search = { test };

  look_after (srcpad, &search);
  return search.found;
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
