/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Sets up elements, and reads their messages. */

#include "rig.h"

#include "clrecords/gstclrecords.h"
#include "core/base/gstclbinding.h"

static void
register_elements (void)
{
  static gsize registered;

  if (g_once_init_enter (&registered)) {
    fail_unless (gst_clrecords_register (NULL));
    g_once_init_leave (&registered, 1);
  }
}

/* Ours are registered statically, and so are the only ones without a plugin. */
static gboolean
is_our_element (GstPluginFeature *feature, gpointer unused)
{
  g_autoptr (GstPlugin) plugin = gst_plugin_feature_get_plugin (feature);

  return GST_IS_ELEMENT_FACTORY (feature) && !plugin;
}

GList *
rig_list_factories (void)
{
  register_elements ();
  return gst_registry_feature_filter (
      gst_registry_get (), is_our_element, FALSE, NULL);
}

GstElement *
rig_parse (const gchar *description)
{
  g_autoptr (GError) error = NULL;

  register_elements ();

  GstElement *element = gst_parse_launch_full (
      description, NULL, GST_PARSE_FLAG_FATAL_ERRORS, &error);
  expect_ok (element);
  if (!GST_IS_PIPELINE (element)) {
    g_autoptr (GstBus) bus = gst_bus_new ();

    gst_element_set_bus (element, bus);
  }
  return gst_object_ref_sink (element);
}

/* Its messages refer to the element, which refers to the bus. */
static void
flush_bus (gpointer data)
{
  g_autoptr (GstBus) bus = data;

  gst_bus_set_flushing (bus, TRUE);
}

GstHarness *
rig_harness (const gchar *description, const gchar *caps)
{
  g_autoptr (GstElement) element = rig_parse (description);
  GstHarness *harness = gst_harness_new_with_element (element, "sink", "src");

  g_object_set_data_full (G_OBJECT (harness->sinkpad), "bus",
      gst_element_get_bus (element), flush_bus);
  if (caps)
    gst_harness_set_src_caps_str (harness, caps);
  return harness;
}

void
rig_push (GstHarness *harness, guint64 first, guint count)
{
  expect_equal (
      gst_harness_push (harness, make_records (first, count)), GST_FLOW_OK);
}

void
rig_flush (GstHarness *harness)
{
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  gst_harness_push_event (harness, gst_event_new_flush_start ());
  fail_unless (
      gst_harness_push_event (harness, gst_event_new_flush_stop (TRUE)));
  fail_unless (
      gst_harness_push_event (harness, gst_event_new_segment (&segment)));
}

void
rig_end (GstHarness *harness)
{
  fail_unless (gst_harness_push_event (harness, gst_event_new_eos ()));
  for (;;) {
    g_autoptr (GstEvent) event = gst_harness_pull_event (harness);

    expect (event, "no EOS came");
    if (GST_EVENT_TYPE (event) == GST_EVENT_EOS)
      return;
  }
}

/* Returns: (transfer none) */
static const gchar *
get_text (GstMessage *message)
{
  const GstStructure *content = gst_message_get_structure (message);
  const GValue *value =
      content ? gst_structure_get_value (content, "gerror") : NULL;

  return value ? ((GError *) g_value_get_boxed (value))->message : "";
}

static GstMessage *
pop_message (GstElement *element, GstMessageType types, GstClockTime timeout)
{
  g_autoptr (GstBus) bus = gst_element_get_bus (element);
  GstMessage *message;

  while ((message = gst_bus_timed_pop_filtered (bus, timeout, types)) &&
      (strstr (get_text (message), "no OpenCL GPU") ||
          strstr (get_text (message), "may hold up capture")))
    gst_message_unref (message);
  return message;
}

GstMessage *
rig_await (GstElement *element, GstMessageType type)
{
  GstMessage *message = pop_message (
      element, type | GST_MESSAGE_ERROR | GST_MESSAGE_EOS, 200 * GST_SECOND);

  expect (message, "no %s came", gst_message_type_get_name (type));
  expect (GST_MESSAGE_TYPE (message) == type, "%s came in place of %s: %s",
      GST_MESSAGE_TYPE_NAME (message), gst_message_type_get_name (type),
      get_text (message));
  return message;
}

void
rig_await_text (GstElement *element, GstMessageType type, const gchar *words)
{
  g_autoptr (GstMessage) message = rig_await (element, type);

  expect (strstr (get_text (message), words), "'%s' lacks '%s'",
      get_text (message), words);
}

void
rig_await_eos (GstElement *pipeline)
{
  gst_message_unref (rig_await (pipeline, GST_MESSAGE_EOS));
}

void
rig_expect_no_error (GstElement *element)
{
  GstMessage *message = pop_message (element, GST_MESSAGE_ERROR, 0);

  expect (!message, "%s", get_text (message));
}

void
rig_expect_no_complaint (GstElement *element)
{
  GstMessage *message =
      pop_message (element, GST_MESSAGE_ERROR | GST_MESSAGE_WARNING, 0);

  expect (!message, "%s", get_text (message));
}

GstElement *
rig_child (GstElement *pipeline, const gchar *name)
{
  g_autoptr (GstElement) child = gst_bin_get_by_name (GST_BIN (pipeline), name);

  expect (child, "there is no %s", name);
  return child;
}

GstClContext *
rig_get_context (GstElement *pipeline, const gchar *name)
{
  g_autoptr (GstPad) pad =
      gst_element_get_static_pad (rig_child (pipeline, name), "src");
  g_autoptr (GstQuery) query = gst_query_new_context (GST_CL_CONTEXT_TYPE);
  GstContext *wrapper = NULL;

  if (!gst_pad_query (pad, query))
    return NULL;
  gst_query_parse_context (query, &wrapper);
  return g_value_get_object (
      gst_structure_get_value (gst_context_get_structure (wrapper), "context"));
}

guint64
rig_get_stat (GstElement *element, const gchar *field)
{
  g_autoptr (GstStructure) stats = NULL;
  guint64 value = 0;

  g_object_get (element, "stats", &stats, NULL);
  expect (gst_structure_get_uint64 (stats, field, &value), "no %s", field);
  return value;
}

void
rig_start_flush (GstElement *pipeline, GstElement *source)
{
  GST_STATE_LOCK (pipeline);
  gst_element_send_event (source, gst_event_new_flush_start ());
  GST_STATE_UNLOCK (pipeline);
}

void
rig_set_state (GstElement *pipeline, GstState state)
{
  if (gst_element_set_state (pipeline, state) == GST_STATE_CHANGE_FAILURE) {
    rig_expect_no_complaint (pipeline);
    ck_abort_msg ("the change of state failed");
  }
}

/* With a timeout, gst_element_get_state() reports a failure if it is woken
 * early, as by the thread that has completed the previous change. */
GstStateChangeReturn
rig_await_state (GstElement *pipeline)
{
  GstStateChangeReturn result;

  await ((result = gst_element_get_state (pipeline, NULL, NULL, 0)) !=
      GST_STATE_CHANGE_ASYNC);
  if (result == GST_STATE_CHANGE_FAILURE) {
    rig_expect_no_error (pipeline);
    ck_abort_msg ("the change of state failed");
  }
  return result;
}

void
rig_stop (GstElement *pipeline)
{
  const gint64 start = g_get_monotonic_time ();

  rig_set_state (pipeline, GST_STATE_NULL);
  expect (g_get_monotonic_time () - start < G_TIME_SPAN_SECOND,
      "stopping took over a second");
}
