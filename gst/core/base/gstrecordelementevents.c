/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The part of GstRecordElement that handles the sink pad's events. */

#include "gstrecordelementprivate.h"

#include "core/records/gstrecordfile.h"
#include "core/records/gstrecordreport.h"
#include "gstrecordbarrier.h"
#include "gstrecordteardown.h"
#include "gstrecordupstream.h"

/* Negotiation. */

static gboolean
configure (GstRecordElement *self, GstCaps *caps, GError **error)
{
  GstRecordElementPrivate *priv = get_private (self);
  g_auto (GstRecordLayout) layout = { NULL };
  GstRecordFraming framing = { NULL };

  if (!gst_record_layout_read (&layout, caps, error))
    return FALSE;

  gst_record_files_set_reader (GST_ELEMENT (self));
  const gboolean configured =
      get_class (self)->configure (self, &layout, &framing, error);
  gst_record_files_set_reader (NULL);

  if (!configured)
    return FALSE;

  framing.gather =
      framing.gather && gst_record_upstream_is_a_file (priv->sinkpad);
  gst_record_input_configure (priv->input, &layout, &framing);
  return TRUE;
}

static gboolean
ensure_configured (GstRecordElement *self, GError **error)
{
  if (gst_record_element_get_layout (self)->caps)
    return TRUE;

  g_autoptr (GstCaps) caps =
      gst_record_upstream_ask_for_caps (get_private (self)->sinkpad, error);
  return caps && configure (self, caps, error);
}

/* The output's segment is always in time: upstream's bytes mean nothing to a
 * sink, which might even seek by them.
 * @event: (nullable): the input's segment, or its EOS if it had none */
gboolean
gst_record_element_start_segment (
    GstRecordElement *self, GstEvent *event, GError **error)
{
  GstRecordElementPrivate *priv = get_private (self);
  GstSegment segment;

  if (event && GST_EVENT_TYPE (event) == GST_EVENT_SEGMENT)
    gst_event_copy_segment (event, &segment);
  else
    gst_segment_init (&segment, GST_FORMAT_TIME);

  if (!ensure_configured (self, error) ||
      (!priv->begun && !gst_record_input_start (priv->input, &segment, error)))
    return FALSE;
  priv->timed = segment.format == GST_FORMAT_TIME;
  if (!priv->timed)
    gst_segment_init (&segment, GST_FORMAT_TIME);

  g_autoptr (GstEvent) output = gst_event_new_segment (&segment);
  if (event)
    gst_event_set_seqnum (output, gst_event_get_seqnum (event));
  if (priv->begun)
    get_class (self)->push_event (self, g_steal_pointer (&output));
  else
    priv->begun = get_class (self)->begin (self, output, error);
  return priv->begun;
}

/* Events. */

/* GDP repeats the announcement before each buffer, as an event that is not
 * sticky. So it is made anew, and only once. */
static void
note_uncounted_loss (GstRecordElement *self)
{
  GstRecordElementPrivate *priv = get_private (self);

  if (!priv->uncounted && priv->gives_records)
    get_class (self)->push_event (self, gst_event_new_record_uncounted ());
  priv->uncounted = TRUE;
}

static gboolean
brings_new_caps (GstRecordElement *self, GstEvent *event)
{
  const GstCaps *current = gst_record_element_get_layout (self)->caps;
  GstCaps *caps;

  if (GST_EVENT_TYPE (event) != GST_EVENT_CAPS)
    return FALSE;
  gst_event_parse_caps (event, &caps);
  return !current || !gst_caps_is_equal (caps, current);
}

static GstFlowReturn
drain_before_caps (
    GstRecordElement *self, GstEvent *event, GError **cut, GError **error)
{
  gst_event_parse_caps (event, &get_private (self)->next_caps);

  const GstFlowReturn flow = gst_record_element_drain (self, cut, error);

  get_private (self)->next_caps = NULL;
  return flow;
}

/* Deals with the input that came before a serialized @event. */
static GstFlowReturn
finish_earlier_input (GstRecordElement *self, GstEvent *event, GError **error)
{
  const GstEventType type = GST_EVENT_TYPE (event);
  g_autoptr (GError) cut = NULL;
  g_autoptr (GError) ignored = NULL;
  GstFlowReturn flow;

  /* A record that upstream's own failure has cut is no second error. */
  if (gst_event_is_record_barrier (event, GST_RECORD_BARRIER_CLOSE))
    return gst_record_element_drain (self, NULL, error);

  /* In a new stream, bytes go on being numbered. Parsed records start anew. */
  const gboolean continues = type == GST_EVENT_STREAM_START &&
      !gst_record_element_get_layout (self)->info.parsed;

  if (continues)
    flow = gst_record_element_close_input (self, &cut, error);
  else if (type == GST_EVENT_EOS || type == GST_EVENT_STREAM_START)
    flow = gst_record_element_drain (self, &cut, error);
  else if (brings_new_caps (self, event))
    flow = drain_before_caps (self, event, &cut, error);
  else
    flow = gst_record_element_process_input (self, TRUE, error);
  if (continues && flow == GST_FLOW_OK)
    gst_record_element_announce_output (self, GST_RECORD_BOUND_END);

  if (*error || !cut ||
      gst_record_upstream_was_stopped (get_private (self)->sinkpad))
    return flow;
  if (!accounts_for_records (self)) {
    gst_record_report_warning (self, "%s", cut->message);
    return flow;
  }
  if (continues || type == GST_EVENT_CAPS)
    gst_record_element_drain (self, NULL, &ignored);
  g_propagate_error (error, g_steal_pointer (&cut));
  return GST_FLOW_ERROR;
}

/* An input that was stopped, or has failed, is not blamed for its lack of caps.
 * Returns: TRUE if @eos goes on downstream */
static gboolean
handle_early_eos (GstRecordElement *self, GstEvent *eos, GError **error)
{
  GstPad *sinkpad = get_private (self)->sinkpad;

  if (gst_record_upstream_lacks_caps (sinkpad)) {
    if (gst_record_upstream_was_stopped (sinkpad))
      return TRUE;
    if (gst_record_run_has_failed (GST_ELEMENT (self)))
      return gst_record_should_forward_eos_after_error (sinkpad);
  }
  gst_record_element_start_segment (self, eos, error);
  return TRUE;
}

/* Returns: TRUE if @event goes on downstream */
static gboolean
handle_serialized (GstRecordElement *self, GstEvent *event, GError **error)
{
  GstRecordElementPrivate *priv = get_private (self);
  const GstFlowReturn flow = gst_record_element_get_layout (self)->caps
      ? finish_earlier_input (self, event, error)
      : GST_FLOW_OK;
  GstCaps *caps;

  if (*error)
    return TRUE;
  gst_record_element_check_last_flow (self, event, flow);

  if (gst_event_is_record_bound (event, GST_RECORD_BOUND_FIRST) ||
      gst_event_is_record_bound (event, GST_RECORD_BOUND_END)) {
    if (priv->begun && gst_record_element_get_layout (self)->info.parsed)
      gst_record_element_note_missing (self,
          gst_record_bounds_add_event (&priv->bounds, priv->sinkpad, event),
          error);
    return FALSE;
  }
  if (gst_event_is_record_uncounted (event)) {
    note_uncounted_loss (self);
    return FALSE;
  }

  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_STREAM_START:
      priv->uncounted = FALSE;
      gst_record_bounds_restart (&priv->bounds);
      priv->announced_first = NONE;
      return TRUE;
    case GST_EVENT_CAPS:
      gst_event_parse_caps (event, &caps);
      if (brings_new_caps (self, event))
        configure (self, caps, error);
      return FALSE;
    case GST_EVENT_SEGMENT:
      gst_record_element_start_segment (self, event, error);
      return FALSE;
    case GST_EVENT_EOS:
      return priv->begun || handle_early_eos (self, event, error);
    default:
      return TRUE;
  }
}

gboolean
gst_record_element_sink_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  GstRecordElement *self = GST_RECORD_ELEMENT (parent);
  const GstEventType type = GST_EVENT_TYPE (event);
  g_autoptr (GError) error = NULL;
  gboolean forward = TRUE;

  if (type == GST_EVENT_FLUSH_STOP) {
    gst_record_element_restart_stream (self);
    if (get_class (self)->flush)
      get_class (self)->flush (self);
  } else if (GST_EVENT_IS_SERIALIZED (event) &&
      !gst_record_element_has_failed (self)) {
    forward = handle_serialized (self, event, &error);
  }
  if (error)
    gst_record_element_fail_after_output (self, error);

  const gboolean failed = gst_record_element_has_failed (self);

  if (failed && GST_EVENT_IS_STICKY (event))
    forward = type == GST_EVENT_EOS &&
        gst_record_should_forward_eos_after_error (pad);
  if (forward)
    return gst_record_get_event_result (
        get_private (self)->srcpad, get_class (self)->push_event (self, event));

  gst_event_unref (event);
  return !failed;
}
