/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The part of GstRecordElement that takes buffers, and counts their records. */

#include "gstrecordelementprivate.h"

#include "core/records/gstrecordlog.h"
#include "core/records/gstrecordreport.h"
#include "gstrecordprogress.h"

#define GST_CAT_DEFAULT GST_RECORD_LOG_CATEGORY (ELEMENT)

/* Record numbers. */

gboolean
gst_record_element_note_missing (
    GstRecordElement *self, GstRecordSpan missing, GError **error)
{
  if (missing.first == missing.end || !accounts_for_records (self))
    return TRUE;

  GST_INFO_OBJECT (self,
      "The records from %" G_GUINT64_FORMAT " to below %" G_GUINT64_FORMAT
      " are missing",
      missing.first, missing.end);
  gst_record_report_structure (self,
      gst_structure_new ("records-missing", "first", G_TYPE_UINT64,
          missing.first, "count", G_TYPE_UINT64, missing.end - missing.first,
          NULL));
  g_atomic_int_set (&get_private (self)->has_input, TRUE);
  return get_class (self)->handle_missing (self, missing, error);
}

static void
announce (GstRecordElement *self, GstRecordBound bound, guint64 record)
{
  if (gst_record_bound_is_wanted (get_private (self)->srcpad))
    get_class (self)->push_event (
        self, gst_event_new_record_bound (bound, record));
}

/* The first number is announced again if it turns out to be lower. */
void
gst_record_element_announce_output (
    GstRecordElement *self, GstRecordBound bound)
{
  GstRecordElementPrivate *priv = get_private (self);

  if (!priv->gives_records || priv->bounds.known.first == NONE)
    return;

  const GstRecordSpan output = gst_record_progress_get_output_span (
      GST_ELEMENT (self), priv->bounds.known);

  if (output.first < priv->announced_first) {
    priv->announced_first = output.first;
    announce (self, GST_RECORD_BOUND_FIRST, output.first);
  }
  if (bound == GST_RECORD_BOUND_END)
    announce (self, bound, output.end);
}

static gboolean
check_settings_are_known (
    GstRecordElement *self, GstBuffer *input, GError **error)
{
  GstRecordElementPrivate *priv = get_private (self);

  if (!priv->uncounted || priv->cycle <= 1 || gst_buffer_get_size (input) == 0)
    return TRUE;

  g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FAILED,
      "cycle=%u: an unknown number of records were lost, so the settings of "
      "the later ones are not known. The results end before that loss. Raise "
      "the source's backlog, or speed up the pipeline",
      priv->cycle);
  return FALSE;
}

static gboolean
count_input (GstRecordElement *self, GstBuffer *input, GError **error)
{
  GstRecordElementPrivate *priv = get_private (self);
  const GstRecordSpan span = { GST_BUFFER_OFFSET (input),
    GST_BUFFER_OFFSET_END (input) };

  g_atomic_int_set (&priv->has_input, TRUE);

  /* The rows of an analysis are marked with the position of its records. */
  priv->position = gst_record_input_get_table_position (priv->input);
  if (priv->position != NONE)
    return TRUE;

  priv->position = span.end;
  gst_record_progress_add_input (GST_ELEMENT (self), span.first, span.end);

  /* The offsets of a table only count the rows that have come. */
  if (gst_record_element_get_layout (self)->table)
    return TRUE;
  if (!gst_record_element_note_missing (
          self, gst_record_bounds_add_records (&priv->bounds, span), error))
    return FALSE;
  gst_record_element_announce_output (self, GST_RECORD_BOUND_FIRST);
  return TRUE;
}

/* Input. A function that sets its GError returns GST_FLOW_ERROR. */

/* Takes @buffer. */
static gboolean
accept_input (GstRecordElement *self, GstBuffer *buffer, GError **error)
{
  if (check_settings_are_known (self, buffer, error))
    return gst_record_input_push (get_private (self)->input, buffer, error);

  gst_buffer_unref (buffer);
  return FALSE;
}

/* Processes the records that are ready, or with @force all whole ones. */
GstFlowReturn
gst_record_element_process_input (
    GstRecordElement *self, gboolean force, GError **error)
{
  GstRecordInput *input = get_private (self)->input;
  GstFlowReturn flow = GST_FLOW_OK;

  /* An unlinked branch of a tee still gets input, and must keep its place. */
  while (flow == GST_FLOW_OK || flow == GST_FLOW_NOT_LINKED) {
    g_autoptr (GstBuffer) records = NULL;

    if (!gst_record_input_pop (input, force, &records, error))
      return GST_FLOW_ERROR;
    if (!records)
      return flow;
    if (!count_input (self, records, error))
      return GST_FLOW_ERROR;
    flow = get_class (self)->process (self, g_steal_pointer (&records), error);
  }
  gst_record_input_restart (input, NULL);
  return flow;
}

/* Processes the last whole records, so that the next byte starts a record.
 * @cut: (optional): is set if a part of a record was left over */
GstFlowReturn
gst_record_element_close_input (
    GstRecordElement *self, GError **cut, GError **error)
{
  GstRecordElementPrivate *priv = get_private (self);

  if (!gst_record_input_check_end (priv->input, error))
    return GST_FLOW_ERROR;

  const GstFlowReturn flow =
      gst_record_element_process_input (self, TRUE, error);

  gst_record_input_restart (priv->input, cut);
  if (priv->n_missing > 0)
    gst_record_report_warning (self,
        "%" G_GUINT64_FORMAT
        " record numbers were missing from the input, so the output has gaps",
        priv->n_missing);
  priv->n_missing = 0;
  return flow;
}

/* Closes the input, and has the subclass give up all that it holds. */
GstFlowReturn
gst_record_element_drain (GstRecordElement *self, GError **cut, GError **error)
{
  get_private (self)->arrival = gst_util_get_timestamp ();

  GstFlowReturn flow = gst_record_element_close_input (self, cut, error);

  if (flow == GST_FLOW_OK && get_class (self)->drain)
    flow = get_class (self)->drain (self, error);
  if (flow == GST_FLOW_OK)
    gst_record_element_announce_output (self, GST_RECORD_BOUND_END);
  return flow;
}

GstFlowReturn
gst_record_element_chain (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  GstRecordElement *self = GST_RECORD_ELEMENT (parent);
  GstRecordElementPrivate *priv = get_private (self);
  g_autoptr (GError) error = NULL;
  g_autoptr (GError) ignored = NULL;
  GstFlowReturn flow = GST_FLOW_ERROR;

  priv->arrival = gst_util_get_timestamp ();
  if (gst_record_element_has_failed (self) ||
      (!priv->begun && !gst_record_element_start_segment (self, NULL, &error)))
    gst_buffer_unref (buffer);
  else if (accept_input (self, buffer, &error))
    flow = gst_record_element_process_input (self, FALSE, &error);
  else
    gst_record_element_drain (self, NULL, &ignored);

  if (error)
    gst_record_element_fail_after_output (self, error);
  return flow;
}
