/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstscopeelement.h"

#include "core/base/gstrecordbarrier.h"
#include "core/base/gstrecordbranches.h"
#include "core/base/gstrecordteardown.h"
#include "core/records/gstrecordreport.h"
#include "gstscopedownstream.h"
#include "gstscopeoutput.h"
#include "gstscopescreen.h"

typedef struct {
  GstScopeOutput *output;
  gboolean branch_has_failed; /* under the stream lock */

  /* Under the object lock. */
  GstScopeSettings settings; /* as they were set */
  GstScopeSettings applied;  /* the last ones to pass their check */
  GstRecordLayout layout;    /* its caps are NULL until there is input */
  GstScopeHistory *history;  /* (nullable): what the input is read into */
} GstScopeElementPrivate;

enum {
  PROP_TITLE = 1,
  PROP_LOGARITHMIC,
  PROP_Y_MIN,
  PROP_Y_MAX,
  PROP_RANGE,
  PROP_COLOR_RANGE,
};

static GstStaticPadTemplate src_template = GST_STATIC_PAD_TEMPLATE ("src",
    GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS (GST_SCOPE_SCREEN_CAPS));

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (
    GstScopeElement, gst_scope_element, GST_TYPE_RECORD_ELEMENT)

static GstScopeElementPrivate *
get_private (gpointer self)
{
  return gst_scope_element_get_instance_private (self);
}

void
gst_scope_element_restart (GstScopeElement *self)
{
  g_clear_pointer (&get_private (self)->history, gst_scope_history_unref);
}

/* The sink pad. */

static gboolean
gst_scope_element_configure (GstRecordElement *element,
    const GstRecordLayout *layout, GstRecordFraming *framing, GError **error)
{
  GstScopeElement *self = GST_SCOPE_ELEMENT (element);
  const GstScopeElementClass *klass = GST_SCOPE_ELEMENT_GET_CLASS (self);
  GstScopeElementPrivate *priv = get_private (self);

  GST_OBJECT_LOCK (self);
  gst_scope_element_restart (self);
  gst_record_layout_clear (&priv->layout);

  const gboolean valid = klass->check (&priv->applied, layout, error) &&
      gst_record_layout_read (&priv->layout, layout->caps, error);
  const gchar *warning =
      valid ? klass->find_unused (self, &priv->applied, layout) : NULL;
  GST_OBJECT_UNLOCK (self);

  if (warning)
    gst_record_report_warning (self, "%s", warning);
  return valid;
}

static gboolean
gst_scope_element_begin (
    GstRecordElement *element, GstEvent *segment, GError **error)
{
  GST_OBJECT_LOCK (element);
  gst_scope_element_restart (GST_SCOPE_ELEMENT (element));
  GST_OBJECT_UNLOCK (element);

  get_private (element)->branch_has_failed = FALSE;
  gst_scope_output_request (get_private (element)->output, GST_SCOPE_BEGIN);
  return TRUE;
}

/* An end or a failure further downstream is not passed upstream, because a tee
 * would stop all its branches for it. */
GstFlowReturn
gst_scope_element_offer (GstScopeElement *self, GstBuffer *input)
{
  GstScopeElementPrivate *priv = get_private (self);

  GST_OBJECT_LOCK (self);
  if (!priv->history)
    priv->history = GST_SCOPE_ELEMENT_GET_CLASS (self)->create_history (
        self, &priv->applied, &priv->layout);

  g_autoptr (GstScopeHistory) history = gst_scope_history_ref (priv->history);
  GST_OBJECT_UNLOCK (self);

  gst_scope_output_offer (priv->output, input, history);
  return gst_scope_output_is_running (priv->output) ? GST_FLOW_OK
                                                    : GST_FLOW_FLUSHING;
}

/* Serialized events do not go on: most mean nothing to video, and an encoder
 * would keep a barrier until its next frame. */
static gboolean
gst_scope_element_push_event (GstRecordElement *element, GstEvent *event)
{
  GstScopeElementPrivate *priv = get_private (element);
  GstScopeOutput *output = priv->output;
  GstPad *srcpad = gst_record_element_get_src_pad (element);
  const GstEventType type = GST_EVENT_TYPE (event);

  if (type == GST_EVENT_FLUSH_STOP || !GST_EVENT_IS_SERIALIZED (event)) {
    const gboolean pushed = gst_pad_push_event (srcpad, event);

    if (type == GST_EVENT_FLUSH_START || type == GST_EVENT_FLUSH_STOP)
      gst_scope_output_stop (output);
    if (type == GST_EVENT_FLUSH_STOP && gst_pad_is_active (srcpad))
      gst_scope_output_start (output);
    return pushed;
  }

  /* After another branch's error, input goes on until the application stops the
   * pipeline. A file of one picture must not get a second meanwhile. */
  if (type == GST_EVENT_EOS) {
    if (!priv->branch_has_failed || !gst_record_await_teardown (srcpad))
      gst_scope_output_request (output, GST_SCOPE_CLOSE | GST_SCOPE_END);
  } else if (!priv->branch_has_failed) {
    priv->branch_has_failed = gst_event_is_record_branch_failure (event);
    if (priv->branch_has_failed ||
        gst_event_is_record_barrier (event, GST_RECORD_BARRIER_CLOSE))
      gst_scope_output_close (output);
  }
  gst_event_unref (event);
  return TRUE;
}

/* A serialized query would wait for a sink that is blocked, so none goes on. */
static gboolean
gst_scope_element_query (
    GstRecordElement *element, GstPad *pad, GstQuery *query)
{
  switch (GST_QUERY_TYPE (query)) {
    case GST_QUERY_DRAIN:
      gst_scope_output_release_input (get_private (element)->output);
      return TRUE;
    case GST_QUERY_ALLOCATION:
      return TRUE;
    default:
      return !GST_QUERY_IS_SERIALIZED (query) &&
          GST_RECORD_ELEMENT_CLASS (gst_scope_element_parent_class)
              ->query (element, pad, query);
  }
}

/* The source pad. */

/* Events from downstream concern the frames, and must not affect the records.
 */
static gboolean
gst_scope_element_src_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  const GstEventType type = GST_EVENT_TYPE (event);

  if (type == GST_EVENT_LATENCY)
    return gst_pad_event_default (pad, parent, event);
  if (type == GST_EVENT_RECONFIGURE)
    gst_scope_output_request (
        get_private (parent)->output, GST_SCOPE_RECONFIGURE);
  gst_event_unref (event);
  return type == GST_EVENT_RECONFIGURE || type == GST_EVENT_QOS;
}

static gboolean
gst_scope_element_src_activate_mode (
    GstPad *pad, GstObject *parent, GstPadMode mode, gboolean active)
{
  GstScopeOutput *output = get_private (parent)->output;

  return mode == GST_PAD_MODE_PUSH &&
      (active ? gst_scope_output_start (output)
              : gst_scope_output_stop (output));
}

/* States and properties. */

static gboolean
apply_settings (GstScopeElement *self, GError **error)
{
  const GstScopeElementClass *klass = GST_SCOPE_ELEMENT_GET_CLASS (self);
  GstScopeElementPrivate *priv = get_private (self);

  GST_OBJECT_LOCK (self);
  const gboolean valid = klass->check (
      &priv->settings, priv->layout.caps ? &priv->layout : NULL, error);

  if (valid && klass->reads_only_range &&
      g_strcmp0 (priv->settings.range, priv->applied.range) != 0)
    gst_scope_element_restart (self);
  if (valid) {
    gst_scope_settings_copy (&priv->applied, &priv->settings);
    gst_scope_output_configure (priv->output, &priv->applied);
  }
  GST_OBJECT_UNLOCK (self);

  return valid;
}

static void
gst_scope_element_stop (GstRecordElement *element)
{
  GST_OBJECT_LOCK (element);
  gst_scope_element_restart (GST_SCOPE_ELEMENT (element));
  gst_record_layout_clear (&get_private (element)->layout);
  GST_OBJECT_UNLOCK (element);
}

static GstStateChangeReturn
gst_scope_element_change_state (GstElement *element, GstStateChange transition)
{
  GstScopeElement *self = GST_SCOPE_ELEMENT (element);
  g_autoptr (GError) error = NULL;

  if (transition == GST_STATE_CHANGE_READY_TO_PAUSED &&
      !apply_settings (self, &error)) {
    gst_record_report_error (self, error);
    return GST_STATE_CHANGE_FAILURE;
  }
  if (transition == GST_STATE_CHANGE_NULL_TO_READY)
    gst_scope_downstream_disable_preroll (
        gst_record_element_get_src_pad (GST_RECORD_ELEMENT (self)));
  if (transition == GST_STATE_CHANGE_PLAYING_TO_PAUSED)
    gst_scope_output_request (get_private (self)->output, GST_SCOPE_PREROLL);
  return GST_ELEMENT_CLASS (gst_scope_element_parent_class)
      ->change_state (element, transition);
}

static void
set_text (gchar **text, const GValue *value)
{
  const gchar *given = g_value_get_string (value);

  g_free (*text);
  *text = given && *given ? g_strdup (given) : NULL;
}

/* An invalid setting only gives a warning while the pipeline runs, so that a
 * mistake does not end a measurement. */
static void
gst_scope_element_set_property (
    GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GstScopeElementPrivate *priv = get_private (object);
  g_autoptr (GError) error = NULL;

  GST_OBJECT_LOCK (object);
  if (id == PROP_TITLE)
    set_text (&priv->settings.title, value);
  else if (id == PROP_LOGARITHMIC)
    priv->settings.y.logarithmic = g_value_get_boolean (value);
  else if (id == PROP_Y_MIN)
    priv->settings.y.min = g_value_get_double (value);
  else if (id == PROP_Y_MAX)
    priv->settings.y.max = g_value_get_double (value);
  else if (id == PROP_RANGE)
    set_text (&priv->settings.range, value);
  else if (id == PROP_COLOR_RANGE)
    set_text (&priv->settings.color_range, value);
  else
    G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
  GST_OBJECT_UNLOCK (object);

  if (!apply_settings (GST_SCOPE_ELEMENT (object), &error) &&
      gst_scope_output_is_running (priv->output))
    gst_record_report_warning (
        object, "%s. Until then the picture keeps its axes", error->message);
}

static void
gst_scope_element_get_property (
    GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  const GstScopeSettings *settings = &get_private (object)->settings;

  GST_OBJECT_LOCK (object);
  if (id == PROP_TITLE)
    g_value_set_string (value, settings->title);
  else if (id == PROP_LOGARITHMIC)
    g_value_set_boolean (value, settings->y.logarithmic);
  else if (id == PROP_Y_MIN)
    g_value_set_double (value, settings->y.min);
  else if (id == PROP_Y_MAX)
    g_value_set_double (value, settings->y.max);
  else if (id == PROP_RANGE)
    g_value_set_string (value, settings->range);
  else if (id == PROP_COLOR_RANGE)
    g_value_set_string (value, settings->color_range);
  else
    G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
  GST_OBJECT_UNLOCK (object);
}

static void
gst_scope_element_constructed (GObject *object)
{
  G_OBJECT_CLASS (gst_scope_element_parent_class)->constructed (object);

  GstPad *srcpad = gst_record_element_get_src_pad (GST_RECORD_ELEMENT (object));

  GST_OBJECT_FLAG_UNSET (srcpad, GST_PAD_FLAG_FIXED_CAPS);
  gst_pad_set_event_function (srcpad, gst_scope_element_src_event);
  gst_pad_set_activatemode_function (
      srcpad, gst_scope_element_src_activate_mode);
  get_private (object)->output =
      gst_scope_output_new (GST_RECORD_ELEMENT (object),
          GST_SCOPE_ELEMENT_GET_CLASS (object)->waiting_text);
}

static void
gst_scope_element_finalize (GObject *object)
{
  GstScopeElementPrivate *priv = get_private (object);

  gst_scope_output_free (priv->output);
  gst_scope_settings_clear (&priv->settings);
  gst_scope_settings_clear (&priv->applied);

  G_OBJECT_CLASS (gst_scope_element_parent_class)->finalize (object);
}

static void
gst_scope_element_class_init (GstScopeElementClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstRecordElementClass *record_class = GST_RECORD_ELEMENT_CLASS (klass);
  const GParamFlags flags =
      G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_PLAYING;

  object_class->set_property = gst_scope_element_set_property;
  object_class->get_property = gst_scope_element_get_property;
  object_class->constructed = gst_scope_element_constructed;
  object_class->finalize = gst_scope_element_finalize;
  element_class->change_state = gst_scope_element_change_state;
  record_class->output = GST_RECORD_OUTPUT_PICTURES;
  record_class->configure = gst_scope_element_configure;
  record_class->begin = gst_scope_element_begin;
  record_class->stop = gst_scope_element_stop;
  record_class->push_event = gst_scope_element_push_event;
  record_class->query = gst_scope_element_query;

  g_object_class_install_property (object_class, PROP_TITLE,
      g_param_spec_string (
          "title", "Title", "A line of text above the picture", NULL, flags));
  g_object_class_install_property (object_class, PROP_LOGARITHMIC,
      g_param_spec_boolean ("logarithmic", "Logarithmic",
          "Give the values or counts a logarithmic scale, on the vertical axis "
          "or the colour bar",
          FALSE, flags));
  g_object_class_install_property (object_class, PROP_Y_MIN,
      g_param_spec_double ("y-min", "Y minimum",
          "The value at the bottom of the vertical axis, or of the colour bar "
          "of view=image, before any gain and offset (-inf = follow the data)",
          -INFINITY, G_MAXDOUBLE, -INFINITY, flags));
  g_object_class_install_property (object_class, PROP_Y_MAX,
      g_param_spec_double ("y-max", "Y maximum",
          "The value at the top of the vertical axis, or of the colour bar of "
          "view=image, before any gain and offset (inf = follow the data)",
          -G_MAXDOUBLE, INFINITY, INFINITY, flags));
  g_object_class_install_property (object_class, PROP_RANGE,
      g_param_spec_string ("range", "Range",
          "The part to show, as from:to: samples of a record, such as 100:500 "
          "or 2us:, or values of a histogram's x (empty = all)",
          NULL, flags));
  g_object_class_install_property (object_class, PROP_COLOR_RANGE,
      g_param_spec_string ("color-range", "Colour range",
          "The ends of the colour bar, as from:to: counts, samples before gain "
          "and offset, or the decibels of a logarithmic image (an end that is "
          "left out follows the data)",
          NULL, flags));

  gst_element_class_add_static_pad_template (element_class, &src_template);
}

static void
gst_scope_element_init (GstScopeElement *self)
{
  GstScopeElementPrivate *priv = get_private (self);

  priv->settings.y = priv->applied.y = GST_SCOPE_NO_LIMITS;
}
