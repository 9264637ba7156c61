/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Values outside the range of a property, for every numeric property of every
 * element that the plugin has. */

#include "rig.h"

#include <math.h>

/* Returns: (transfer full): an instance of each of the plugin's elements */
static GPtrArray *
make_all_elements (void)
{
  GPtrArray *elements = g_ptr_array_new_with_free_func (gst_object_unref);
  g_autolist (GstObject) factories = rig_list_factories ();

  for (GList *item = factories; item; item = item->next)
    g_ptr_array_add (elements, rig_parse (GST_OBJECT_NAME (item->data)));
  return elements;
}

static void
add_double (GPtrArray *values, const GParamSpecDouble *range, gdouble value)
{
  gchar text[G_ASCII_DTOSTR_BUF_SIZE];

  if (!(value >= range->minimum && value <= range->maximum))
    g_ptr_array_add (
        values, g_strdup (g_ascii_formatd (text, sizeof text, "%.15g", value)));
}

static void
add_signed (GPtrArray *values, gint64 minimum, gint64 maximum, gint64 limit)
{
  if (minimum >= -limit)
    g_ptr_array_add (
        values, g_strdup_printf ("%" G_GINT64_FORMAT, minimum - 1));
  if (maximum < limit)
    g_ptr_array_add (
        values, g_strdup_printf ("%" G_GINT64_FORMAT, maximum + 1));
}

static void
add_unsigned (GPtrArray *values, guint64 minimum, guint64 maximum)
{
  g_ptr_array_add (values, g_strdup ("-1"));
  g_ptr_array_add (values, g_strdup ("-1000"));
  if (minimum > 0)
    g_ptr_array_add (
        values, g_strdup_printf ("%" G_GUINT64_FORMAT, minimum - 1));
  g_ptr_array_add (values, g_strdup_printf ("%" G_GUINT64_FORMAT, maximum + 1));
}

/* Returns: (transfer full): values outside the range, as a user writes them */
static GPtrArray *
list_wrong_values (GParamSpec *pspec)
{
  GPtrArray *values = g_ptr_array_new_with_free_func (g_free);

  switch (pspec->value_type) {
    case G_TYPE_INT:
      add_signed (values, G_PARAM_SPEC_INT (pspec)->minimum,
          G_PARAM_SPEC_INT (pspec)->maximum, G_MAXINT);
      break;
    case G_TYPE_INT64:
      add_signed (values, G_PARAM_SPEC_INT64 (pspec)->minimum,
          G_PARAM_SPEC_INT64 (pspec)->maximum, G_MAXINT64);
      break;
    case G_TYPE_UINT:
      add_unsigned (values, G_PARAM_SPEC_UINT (pspec)->minimum,
          G_PARAM_SPEC_UINT (pspec)->maximum);
      break;
    case G_TYPE_UINT64:
      add_unsigned (values, G_PARAM_SPEC_UINT64 (pspec)->minimum,
          G_PARAM_SPEC_UINT64 (pspec)->maximum);
      break;
    case G_TYPE_DOUBLE: {
      const GParamSpecDouble *range = G_PARAM_SPEC_DOUBLE (pspec);
      const gdouble candidates[] = { range->minimum - 0.5, range->maximum + 0.5,
        -INFINITY, INFINITY, NAN };

      for (guint i = 0; i < G_N_ELEMENTS (candidates); i++)
        add_double (values, range, candidates[i]);
      break;
    }
    default:
      expect (pspec->value_type == G_TYPE_BOOLEAN ||
              G_TYPE_IS_ENUM (pspec->value_type) ||
              !g_value_type_transformable (pspec->value_type, G_TYPE_DOUBLE),
          "%s has a numeric type whose range is not enforced", pspec->name);
  }
  return values;
}

static void
expect_refused_start (GstElement *element, GParamSpec *pspec, const gchar *text)
{
  g_autofree gchar *start = g_strconcat (pspec->name, "=", NULL);
  g_autoptr (GError) error = NULL;

  gst_util_set_object_arg (G_OBJECT (element), pspec->name, text);
  expect (gst_element_set_state (element, GST_STATE_READY) ==
          GST_STATE_CHANGE_FAILURE,
      "%s takes %s=%s", GST_OBJECT_NAME (element), pspec->name, text);

  g_autoptr (GstMessage) message = rig_await (element, GST_MESSAGE_ERROR);
  gst_message_parse_error (message, &error, NULL);
  expect (g_str_has_prefix (error->message, start) &&
          strstr (error->message, text) &&
          strstr (error->message, "outside the range from"),
      "%s%s gave '%s'", start, text, error->message);
}

static void
drop_messages (GstElement *element)
{
  g_autoptr (GstBus) bus = gst_element_get_bus (element);

  gst_bus_set_flushing (bus, TRUE);
}

GST_START_TEST (test_every_property_refuses_both_ends)
{
  g_autoptr (GPtrArray) elements = make_all_elements ();
  guint n_tried = 0;

  for (guint i = 0; i < elements->len; i++) {
    GstElement *element = elements->pdata[i];
    guint n_pspecs;
    g_autofree GParamSpec **pspecs = g_object_class_list_properties (
        G_OBJECT_GET_CLASS (element), &n_pspecs);

    if (g_object_class_find_property (G_OBJECT_GET_CLASS (element), "card"))
      g_object_set (element, "card", "sim", NULL);
    for (guint j = 0; j < n_pspecs; j++) {
      g_autoptr (GPtrArray) values = list_wrong_values (pspecs[j]);

      if (!(pspecs[j]->flags & G_PARAM_WRITABLE) || values->len == 0)
        continue;
      for (guint k = 0; k < values->len; k++)
        expect_refused_start (element, pspecs[j], values->pdata[k]);
      g_object_set_property (G_OBJECT (element), pspecs[j]->name,
          g_param_spec_get_default_value (pspecs[j]));
      n_tried++;
    }

    /* The valid values have cleared every fault. */
    rig_set_state (element, GST_STATE_READY);
    rig_set_state (element, GST_STATE_NULL);
    drop_messages (element);
  }
  expect (n_tried >= 20, "only %u properties were found", n_tried);
}
GST_END_TEST

GST_START_TEST (test_error_names_the_range)
{
  g_autoptr (GstElement) source = rig_parse ("directgmasrc card=sim");
  guint channels;

  g_object_set (source, "channels", 64, NULL);
  rig_set_state (source, GST_STATE_READY);
  g_object_set (source, "channels", 65, NULL);
  g_object_get (source, "channels", &channels, NULL);
  expect_equal (channels, 64);

  expect_equal (gst_element_set_state (source, GST_STATE_PAUSED),
      GST_STATE_CHANGE_FAILURE);
  rig_await_text (source, GST_MESSAGE_ERROR,
      "channels=65 is outside the range from 1 to 64");
  rig_set_state (source, GST_STATE_NULL);
  drop_messages (source);
}
GST_END_TEST

GST_START_TEST (test_inherited_property_still_works)
{
  g_autoptr (GstElement) pipeline = rig_parse (
      "directgmasrc name=source card=sim card-options=rate=0 length=8 "
      "records-per-buffer=2 backlog=1K num-buffers=3 ! fakesink");
  GstElement *source = rig_child (pipeline, "source");
  gint num_buffers;

  g_object_get (source, "num-buffers", &num_buffers, NULL);
  expect_equal (num_buffers, 3);
  rig_set_state (pipeline, GST_STATE_PLAYING);
  rig_await_eos (pipeline);
  expect_equal (rig_get_stat (source, "records"), 6);
  rig_set_state (pipeline, GST_STATE_NULL);
}
GST_END_TEST

GST_START_TEST (test_running_element_keeps_its_value)
{
  g_autoptr (GstHarness) harness =
      rig_harness ("clrecordaccum records=2 threshold=2 fill=0", PARSED_CAPS);
  GstElement *accum = harness->element;

  g_object_set (accum, "threshold", NAN, NULL);
  rig_await_text (accum, GST_MESSAGE_WARNING, "threshold=nan is outside");
  rig_push (harness, 0, 2);
  expect_sums (gst_harness_pull (harness), 0, 2);

  /* This one would only take effect at the next start, which it prevents. */
  g_object_set (accum, "records", -4, NULL);
  rig_await_text (accum, GST_MESSAGE_WARNING, "(or -4) is outside");
  rig_set_state (accum, GST_STATE_READY);
  expect_equal (gst_element_set_state (accum, GST_STATE_PAUSED),
      GST_STATE_CHANGE_FAILURE);
  rig_await_text (accum, GST_MESSAGE_ERROR, "(or -4) is outside");
}
GST_END_TEST

static Suite *
ranges_suite (void)
{
  Suite *suite = suite_create ("ranges");
  TCase *tcase = suite_add_case (suite, "general");

  tcase_add_test (tcase, test_every_property_refuses_both_ends);
  tcase_add_test (tcase, test_error_names_the_range);
  tcase_add_test (tcase, test_inherited_property_still_works);
  tcase_add_test (tcase, test_running_element_keeps_its_value);
  return suite;
}

SUITE_MAIN (ranges)
