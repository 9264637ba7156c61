/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstrecordpad.h"

#include "gstrecordinfo.h"

static gboolean
is_of_records (const GstCaps *caps)
{
  return caps && gst_caps_is_fixed (caps) &&
      gst_structure_has_name (
          gst_caps_get_structure (caps, 0), GST_RECORD_MEDIA_TYPE);
}

gboolean
gst_record_pad_answer_caps (GstQuery *query)
{
  GstCaps *caps;

  switch (GST_QUERY_TYPE (query)) {
    case GST_QUERY_CAPS:
      gst_query_parse_caps (query, &caps);
      if (!is_of_records (caps))
        return FALSE;
      gst_query_set_caps_result (query, caps);
      return TRUE;
    case GST_QUERY_ACCEPT_CAPS:
      gst_query_parse_accept_caps (query, &caps);
      gst_query_set_accept_caps_result (query, is_of_records (caps));
      return TRUE;
    default:
      return FALSE;
  }
}

gboolean
gst_record_pad_refuse_seeks (GstPad *pad, GstObject *parent, GstEvent *event)
{
  if (GST_EVENT_TYPE (event) != GST_EVENT_SEEK)
    return gst_pad_event_default (pad, parent, event);
  gst_event_unref (event);
  return FALSE;
}

gboolean
gst_record_pad_answer_seeking (GstQuery *query)
{
  GstFormat format;

  if (GST_QUERY_TYPE (query) != GST_QUERY_SEEKING)
    return FALSE;
  gst_query_parse_seeking (query, &format, NULL, NULL, NULL);
  gst_query_set_seeking (query, format, FALSE, -1, -1);
  return TRUE;
}
