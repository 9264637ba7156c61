/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstrecordelementprivate.h"

#include "core/records/gstrecordfile.h"
#include "core/records/gstrecordreport.h"
#include "gstrecordbarrier.h"
#include "gstrecordbranches.h"
#include "gstrecordfailure.h"
#include "gstrecordgdp.h"
#include "gstrecordpad.h"
#include "gstrecordupstream.h"

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (
    GstRecordElement, gst_record_element, GST_TYPE_ELEMENT)

GstRecordElementPrivate *
gst_record_element_get_private (GstRecordElement *self)
{
  return gst_record_element_get_instance_private (self);
}

GstPad *
gst_record_element_get_sink_pad (GstRecordElement *self)
{
  return get_private (self)->sinkpad;
}

GstPad *
gst_record_element_get_src_pad (GstRecordElement *self)
{
  return get_private (self)->srcpad;
}

const GstRecordLayout *
gst_record_element_get_layout (GstRecordElement *self)
{
  return gst_record_input_get_layout (get_private (self)->input);
}

void
gst_record_element_set_cycle (GstRecordElement *self, guint cycle)
{
  get_private (self)->cycle = cycle;
}

guint
gst_record_element_get_cycle (GstRecordElement *self)
{
  return get_private (self)->cycle;
}

const GstCaps *
gst_record_element_get_next_caps (GstRecordElement *self)
{
  return get_private (self)->next_caps;
}

gboolean
gst_record_element_has_begun (GstRecordElement *self)
{
  return get_private (self)->begun;
}

GstClockTime
gst_record_element_get_pts (GstRecordElement *self, GstBuffer *input)
{
  return get_private (self)->timed ? GST_BUFFER_PTS (input)
                                   : GST_CLOCK_TIME_NONE;
}

guint64
gst_record_element_get_position (GstRecordElement *self)
{
  return get_private (self)->position;
}

GstClockTime
gst_record_element_get_arrival (GstRecordElement *self)
{
  return get_private (self)->arrival;
}

/* Failure. */

gboolean
gst_record_element_has_failed (GstRecordElement *self)
{
  g_autoptr (GRecMutexLocker) locker =
      g_rec_mutex_locker_new (&get_private (self)->failure_lock);

  return get_private (self)->failed;
}

/* Before the first input there is no output to wait for, and the sinks may
 * never preroll. */
static gboolean
must_wait_before_error (GstRecordElement *self)
{
  return g_atomic_int_get (&get_private (self)->has_input) &&
      !gst_record_element_has_failed (self);
}

void
gst_record_element_fail (GstRecordElement *self, const GError *error)
{
  GstRecordElementPrivate *priv = get_private (self);

  if (must_wait_before_error (self)) {
    if (accounts_for_records (self))
      gst_record_branches_await_others (priv->srcpad);
    gst_record_failure_await_program (priv->srcpad);
  }

  g_rec_mutex_lock (&priv->failure_lock);
  if (!priv->failed) {
    priv->failed = TRUE;
    gst_record_report_error (self, error);
  }
  g_rec_mutex_unlock (&priv->failure_lock);
}

static gboolean
push_barrier (GstEvent *event, gpointer self)
{
  return get_class (self)->push_event (self, event);
}

/* Before the first input, gst_record_element_fail() does not wait for the
 * program, because a source could arm its card meanwhile. This thread may wait,
 * as the source's start barrier cannot pass it. */
void
gst_record_element_fail_after_output (
    GstRecordElement *self, const GError *error)
{
  GstPad *srcpad = get_private (self)->srcpad;

  if (must_wait_before_error (self))
    gst_record_barrier_cross_with (
        NULL, srcpad, GST_RECORD_BARRIER_CLOSE, push_barrier, self);
  else if (!gst_record_element_has_failed (self))
    gst_record_failure_await_program (srcpad);
  gst_record_element_fail (self, error);
}

void
gst_record_element_check_last_flow (
    GstRecordElement *self, GstEvent *event, GstFlowReturn flow)
{
  if (GST_EVENT_TYPE (event) == GST_EVENT_EOS &&
      (flow == GST_FLOW_NOT_LINKED || flow == GST_FLOW_NOT_NEGOTIATED))
    GST_ELEMENT_FLOW_ERROR (self, flow);
}

static gboolean
gst_record_element_pad_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  /* Unlike events and buffers, these reach an element that has stopped. */
  if (GST_QUERY_IS_SERIALIZED (query) && !gst_pad_is_active (pad))
    return FALSE;
  return get_class (parent)->query (GST_RECORD_ELEMENT (parent), pad, query);
}

/* The default virtual functions. */

static gboolean
gst_record_element_handle_missing (
    GstRecordElement *self, GstRecordSpan missing, GError **error)
{
  get_private (self)->n_missing += missing.end - missing.first;
  return TRUE;
}

static gboolean
gst_record_element_push_event (GstRecordElement *self, GstEvent *event)
{
  return gst_pad_push_event (get_private (self)->srcpad, event);
}

static gboolean
gst_record_element_query (GstRecordElement *self, GstPad *pad, GstQuery *query)
{
  if (GST_PAD_IS_SRC (pad))
    return gst_record_pad_deny_seeking (pad, GST_OBJECT (self), query);
  return GST_QUERY_TYPE (query) == GST_QUERY_ALLOCATION ||
      gst_record_upstream_answer_caps (pad, query) ||
      gst_pad_query_default (pad, GST_OBJECT (self), query);
}

/* States. */

void
gst_record_element_restart_stream (GstRecordElement *self)
{
  GstRecordElementPrivate *priv = get_private (self);

  gst_record_input_restart (priv->input, NULL);
  priv->begun = FALSE;
  priv->position = NONE;
  gst_record_bounds_init (&priv->bounds);
  priv->announced_first = NONE;
  priv->n_missing = 0;
}

static void
start (GstRecordElement *self)
{
  GstRecordElementPrivate *priv = get_private (self);

  priv->input = gst_record_input_new ();
  priv->failed = FALSE;
  priv->uncounted = FALSE;
  gst_record_element_restart_stream (self);
  g_atomic_int_set (&priv->has_input, FALSE);
  if (get_class (self)->start)
    get_class (self)->start (self);
}

/* The stream lock keeps out the calls that a subclass has left pending with
 * gst_element_call_async(). */
static void
stop (GstRecordElement *self)
{
  GstRecordElementPrivate *priv = get_private (self);

  GST_PAD_STREAM_LOCK (priv->sinkpad);
  priv->begun = FALSE;
  g_clear_pointer (&priv->input, gst_record_input_free);
  if (get_class (self)->stop)
    get_class (self)->stop (self);
  gst_record_files_forget (GST_ELEMENT (self));
  GST_PAD_STREAM_UNLOCK (priv->sinkpad);
}

static GstStateChangeReturn
gst_record_element_change_state (GstElement *element, GstStateChange transition)
{
  const gboolean starting = transition == GST_STATE_CHANGE_READY_TO_PAUSED;

  if (starting)
    start (GST_RECORD_ELEMENT (element));

  const GstStateChangeReturn result = gst_record_run_change_state (element,
      transition, gst_record_element_parent_class, get_class (element)->output);

  if (transition == GST_STATE_CHANGE_PAUSED_TO_READY ||
      (starting && result == GST_STATE_CHANGE_FAILURE))
    stop (GST_RECORD_ELEMENT (element));
  return result;
}

static GstPad *
add_pad (GstElement *element, const gchar *name)
{
  GstPad *pad = gst_pad_new_from_template (
      gst_element_get_pad_template (element, name), name);

  gst_pad_set_query_function (pad, gst_record_element_pad_query);
  gst_element_add_pad (element, pad);
  return pad;
}

static void
gst_record_element_constructed (GObject *object)
{
  GstRecordElementPrivate *priv = get_private (object);

  G_OBJECT_CLASS (gst_record_element_parent_class)->constructed (object);

  priv->sinkpad = add_pad (GST_ELEMENT (object), "sink");
  gst_pad_set_chain_function (priv->sinkpad, gst_record_element_chain);
  gst_pad_set_event_function (priv->sinkpad, gst_record_element_sink_event);
  gst_record_gdp_watch_input (priv->sinkpad);

  priv->srcpad = add_pad (GST_ELEMENT (object), "src");
  gst_pad_set_event_function (priv->srcpad, gst_record_pad_refuse_seeks);
  gst_pad_use_fixed_caps (priv->srcpad);
  priv->gives_records =
      gst_record_pad_allows (priv->srcpad, GST_RECORD_MEDIA_TYPE);
  if (priv->gives_records ||
      gst_record_pad_allows (priv->srcpad, GST_RECORD_TABLE_MEDIA_TYPE))
    gst_record_gdp_watch_output (priv->srcpad);
}

static void
gst_record_element_finalize (GObject *object)
{
  g_rec_mutex_clear (&get_private (object)->failure_lock);

  G_OBJECT_CLASS (gst_record_element_parent_class)->finalize (object);
}

static void
gst_record_element_class_init (GstRecordElementClass *klass)
{
  G_OBJECT_CLASS (klass)->constructed = gst_record_element_constructed;
  G_OBJECT_CLASS (klass)->finalize = gst_record_element_finalize;
  GST_ELEMENT_CLASS (klass)->change_state = gst_record_element_change_state;
  klass->handle_missing = gst_record_element_handle_missing;
  klass->push_event = gst_record_element_push_event;
  klass->query = gst_record_element_query;
}

static void
gst_record_element_init (GstRecordElement *self)
{
  g_rec_mutex_init (&get_private (self)->failure_lock);
}
