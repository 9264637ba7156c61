/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstrecordupstream.h"

#include "core/records/gstrecordinfo.h"
#include "core/tables/gstrecordtable.h"
#include "gstrecorddownstream.h"
#include "gstrecordelement.h"
#include "gstrecordpad.h"

#include <gst/base/gstbasesrc.h>

static gboolean
is_of_allowed_type (GstPad *sinkpad, const GstCaps *caps)
{
  return caps && gst_caps_is_fixed (caps) &&
      gst_record_pad_allows (
          sinkpad, gst_structure_get_name (gst_caps_get_structure (caps, 0)));
}

gboolean
gst_record_upstream_answer_caps (GstPad *sinkpad, GstQuery *query)
{
  GstCaps *caps = NULL;

  if (GST_QUERY_TYPE (query) == GST_QUERY_ACCEPT_CAPS) {
    gst_query_parse_accept_caps (query, &caps);
    gst_query_set_accept_caps_result (
        query, is_of_allowed_type (sinkpad, caps));
    return TRUE;
  }

  if (GST_QUERY_TYPE (query) == GST_QUERY_CAPS)
    gst_query_parse_caps (query, &caps);
  if (!is_of_allowed_type (sinkpad, caps))
    return FALSE;
  gst_query_set_caps_result (query, caps);
  return TRUE;
}

GstCaps *
gst_record_upstream_ask_for_caps (GstPad *sinkpad, GError **error)
{
  g_autoptr (GstCaps) caps = gst_pad_peer_query_caps (sinkpad, NULL);

  if (is_of_allowed_type (sinkpad, caps))
    return g_steal_pointer (&caps);

  g_set_error (error, GST_CORE_ERROR, GST_CORE_ERROR_NEGOTIATION,
      "The input has no caps: %s",
      gst_record_pad_allows (sinkpad, GST_RECORD_MEDIA_TYPE)
          ? "put recordparse before this element, or describe bare records, as "
            "in filesrc ! " GST_RECORD_MEDIA_TYPE ",format=S16LE,length=30000"
          : "describe it, as in filesrc ! " GST_RECORD_TABLE_MEDIA_TYPE
            ",columns=record:int64");
  return NULL;
}

gboolean
gst_record_bytes_may_be_at (GstBuffer *buffer, guint64 offset)
{
  const guint64 stated = GST_BUFFER_OFFSET (buffer);
  const gboolean counts_bytes = GST_BUFFER_OFFSET_IS_VALID (buffer) &&
      GST_BUFFER_OFFSET_END (buffer) - stated == gst_buffer_get_size (buffer);

  return !counts_bytes || offset == GST_BUFFER_OFFSET_NONE || stated == offset;
}

gboolean
gst_record_upstream_is_a_file (GstPad *sinkpad)
{
  g_autoptr (GstQuery) query = gst_query_new_scheduling ();

  return gst_pad_peer_query (sinkpad, query) &&
      gst_query_has_scheduling_mode_with_flags (
          query, GST_PAD_MODE_PULL, GST_SCHEDULING_FLAG_SEEKABLE);
}

/* Returns: (transfer full) (nullable): the pad where the stream begins */
static GstPad *
find_first_pad (GstPad *sinkpad)
{
  g_autoptr (GstPad) srcpad = gst_pad_get_peer (sinkpad);

  while (srcpad) {
    g_autoptr (GstPad) input = gst_record_pad_get_input (srcpad);

    if (!input)
      break;
    gst_object_unref (srcpad);
    srcpad = gst_pad_get_peer (input);
  }
  return g_steal_pointer (&srcpad);
}

gboolean
gst_record_upstream_has_live_source (GstPad *sinkpad)
{
  g_autoptr (GstQuery) query = gst_query_new_latency ();
  gboolean live = FALSE;

  if (gst_pad_peer_query (sinkpad, query))
    gst_query_parse_latency (query, &live, NULL, NULL);
  return live;
}

/* A network source does not call itself live, whatever is at its other end. */
gboolean
gst_record_upstream_is_live (GstPad *sinkpad)
{
  g_autoptr (GstPad) first = find_first_pad (sinkpad);
  g_autoptr (GstElement) source =
      first ? gst_pad_get_parent_element (first) : NULL;
  const gchar *kind = source
      ? gst_element_get_metadata (source, GST_ELEMENT_METADATA_KLASS)
      : NULL;

  return gst_record_upstream_has_live_source (sinkpad) ||
      (kind && g_str_equal (kind, "Source/Network"));
}

/* A GstBaseSrc passes on the very EOS that it was sent. One that it makes
 * itself has a sequence number from before the stream's start, or that of the
 * last seek, which is also the segment's. */
static gboolean
was_sent_eos (GstPad *srcpad)
{
  g_autoptr (GstObject) source = gst_pad_get_parent (srcpad);
  g_autoptr (GstEvent) start =
      gst_pad_get_sticky_event (srcpad, GST_EVENT_STREAM_START, 0);
  g_autoptr (GstEvent) segment =
      gst_pad_get_sticky_event (srcpad, GST_EVENT_SEGMENT, 0);
  g_autoptr (GstEvent) eos =
      gst_pad_get_sticky_event (srcpad, GST_EVENT_EOS, 0);

  return GST_IS_BASE_SRC (source) && start && eos &&
      gst_util_seqnum_compare (
          GST_EVENT_SEQNUM (eos), GST_EVENT_SEQNUM (start)) > 0 &&
      (!segment || GST_EVENT_SEQNUM (eos) != GST_EVENT_SEQNUM (segment));
}

/* Ctrl-C also reaches a program that writes to our pipe, which may close it
 * before the source has been sent EOS. */
gboolean
gst_record_upstream_was_stopped (GstPad *sinkpad)
{
  g_autoptr (GstPad) first = find_first_pad (sinkpad);

  return gst_record_run_is_interrupted (GST_PAD_PARENT (sinkpad)) ||
      (first && was_sent_eos (first));
}

gboolean
gst_record_upstream_lacks_caps (GstPad *sinkpad)
{
  if (gst_pad_has_current_caps (sinkpad))
    return FALSE;

  g_autoptr (GstCaps) caps = gst_pad_peer_query_caps (sinkpad, NULL);
  return !gst_caps_is_fixed (caps);
}

/* A pad's last flow tells only until EOS has passed it, which with a second
 * queue on the way may have happened already. So identity is also asked. */
static gboolean
shows_refusal (GstPad *srcpad)
{
  g_autoptr (GstElement) element = gst_pad_get_parent_element (srcpad);
  gint eos_after = -1;

  if (element &&
      gst_record_element_has_property (element, "eos-after", G_TYPE_INT))
    g_object_get (element, "eos-after", &eos_after, NULL);
  if (eos_after >= 0)
    return TRUE;

  const GstFlowReturn flow = gst_pad_get_last_flow_return (srcpad);

  GST_OBJECT_LOCK (srcpad);
  const gboolean has_passed_eos = GST_PAD_IS_EOS (srcpad);
  GST_OBJECT_UNLOCK (srcpad);

  return flow == GST_FLOW_EOS && !has_passed_eos;
}

gboolean
gst_record_upstream_has_refused_records (GstPad *sinkpad)
{
  for (GstPad *next = gst_pad_get_peer (sinkpad); next;) {
    g_autoptr (GstPad) srcpad = next;
    g_autoptr (GstPad) input = gst_record_pad_get_input (srcpad);

    if (shows_refusal (srcpad))
      return TRUE;

    /* An element of ours makes announcements of its own. */
    next = input && !GST_IS_RECORD_ELEMENT (GST_OBJECT_PARENT (srcpad))
        ? gst_pad_get_peer (input)
        : NULL;
  }
  return FALSE;
}

static gboolean
has_any_caps (GstPad *pad)
{
  g_autoptr (GstCaps) caps = gst_pad_get_pad_template_caps (pad);

  return GST_IS_PROXY_PAD (pad) || gst_caps_is_any (caps);
}

GstElement *
gst_record_upstream_find (GstPad *sinkpad, const gchar *factory_name)
{
  for (GstPad *next = gst_pad_get_peer (sinkpad); next;) {
    g_autoptr (GstPad) srcpad = next;
    g_autoptr (GstElement) element = gst_pad_get_parent_element (srcpad);
    g_autoptr (GstPad) input = gst_record_pad_get_input (srcpad);

    if (element && gst_record_element_is_made_by (element, factory_name))
      return g_steal_pointer (&element);

    /* An element with several inputs, such as concat, has no single source. */
    next = input && has_any_caps (input) && has_any_caps (srcpad) &&
            (!element || GST_IS_BIN (element) || element->numsinkpads == 1)
        ? gst_pad_get_peer (input)
        : NULL;
  }
  return NULL;
}
