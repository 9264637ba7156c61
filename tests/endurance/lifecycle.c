/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Each element through round after round of state changes and flushes, with new
 * caps for each. Nothing of an earlier round, or from before a flush, may show
 * in its output, and nothing may be left at the end. */

#include "census.h"
#include "programfiles.h"
#include "rig.h"
#include "setting.h"
#include "subjects.h"

#include <glib/gstdio.h>
#include <gst/app/gstappsrc.h>

typedef struct {
  const Subject *subject;
  guint seed, n_rounds;

  GstElement *pipeline, *source;
  gchar *input, *output;
  GRand *rand;
  Shape shape;
} Trial;

/* After a restart, appsrc itself would first send its old caps. */
static const gchar *const sources[] = {
  [INPUT_RECORDS] = "appsrc name=source ! capsfilter name=caps !",
  [INPUT_TABLE] = "appsrc name=source ! capsfilter name=caps !",
  [INPUT_BYTES] = "appsrc name=source !",
  [INPUT_FILE] = "filesrc name=source !",
  [INPUT_HDF5] = "",
  [INPUT_CARD] = "",
};

static gboolean
is_pushed (const Trial *self)
{
  return self->subject->input < INPUT_FILE;
}

/* Each format costs a compilation, so the first rounds keep to one. */
static void
choose_shape (Trial *self, guint round)
{
  self->shape = (Shape){
    .format = self->subject->needs_s16 ? S16 : (S16 + round / 6) % N_FORMATS,
    .length = 16 + (7 * round + self->seed) % 50,
    .channels = 1 + (round + self->seed) % 3,
  };
}

static GstCaps *
make_table_caps (const Shape *shape)
{
  static const gchar *const types[N_FORMATS] = { "int8", "uint8", "int16",
    "uint16", "int32", "float32" };
  g_autoptr (GString) columns = g_string_new (NULL);

  for (guint i = 0; i < shape->length; i++)
    g_string_append_printf (
        columns, "%sc%u:%s", i ? "," : "", i, types[shape->format]);
  return gst_caps_new_simple ("application/x-record-table", "columns",
      G_TYPE_STRING, columns->str, NULL);
}

static void
write_input (Trial *self)
{
  g_autoptr (GstBuffer) all = shape_make_records (&self->shape, 0, N_RECORDS);
  g_autofree gpointer data = NULL;
  gsize size;

  gst_buffer_extract_dup (all, 0, gst_buffer_get_size (all), &data, &size);
  g_unlink (self->input);
  folder_write (self->input, data, (gssize) size);
  g_object_set (self->source, "location", self->input, NULL);
}

static void
apply_shape (Trial *self)
{
  const Shape *shape = &self->shape;
  const Input input = self->subject->input;
  const gchar *format = formats[shape->format].name;

  if (input == INPUT_RECORDS || input == INPUT_TABLE) {
    g_autoptr (GstCaps) caps = input == INPUT_TABLE
        ? make_table_caps (shape)
        : gst_caps_new_simple ("application/x-records", "format", G_TYPE_STRING,
              format, "length", G_TYPE_INT, shape->length, "channels",
              G_TYPE_INT, shape->channels, "parsed", G_TYPE_BOOLEAN, TRUE,
              NULL);

    g_object_set (rig_child (self->pipeline, "caps"), "caps", caps, NULL);
    return;
  }

  if (input == INPUT_HDF5) {
    shape_write_hdf5 (shape, self->input);
    g_object_set (self->source, "location", self->input, NULL);
    return;
  }

  GObject *subject = G_OBJECT (rig_child (self->pipeline, "subject"));
  g_object_set (
      subject, "length", shape->length, "channels", shape->channels, NULL);
  if (input != INPUT_CARD) {
    gst_util_set_object_arg (subject, "format", format);
    gst_util_set_object_arg (subject, "header-bytes", "0");
  }
  if (input == INPUT_FILE)
    write_input (self);
}

static void
push (Trial *self, guint first, guint end)
{
  for (guint i = first; i < end && is_pushed (self); i++)
    expect_equal (gst_app_src_push_buffer (GST_APP_SRC (self->source),
                      shape_make_records (&self->shape, i, 1)),
        GST_FLOW_OK);
}

/* The next step comes at once, or when the last may have got somewhere. */
static void
dawdle (Trial *self)
{
  if (g_rand_boolean (self->rand))
    g_usleep (g_rand_int_range (self->rand, 0, 3000));
}

static void
change_state (Trial *self, GstState state)
{
  dawdle (self);
  rig_set_state (self->pipeline, state);
}

/* A filesink that is paused in a write never finishes a change of state that
 * was still pending. */
static void
pause_playing (Trial *self)
{
  rig_await_state (self->pipeline);
  change_state (self, GST_STATE_PAUSED);
}

static void
await_more_records (Trial *self)
{
  const guint64 before = rig_get_stat (self->source, "records");

  await (rig_get_stat (self->source, "records") > before + 4);
}

/* Nothing sends a file again after a flush. */
static void
flush (Trial *self)
{
  if (self->subject->input == INPUT_FILE || self->subject->input == INPUT_HDF5)
    return;

  dawdle (self);
  rig_start_flush (self->pipeline, self->source);
  dawdle (self);
  gst_element_send_event (self->source, gst_event_new_flush_stop (FALSE));
}

/* Leaves a sum and a batch open, of records that are not in the result. */
static void
disturb (Trial *self)
{
  change_state (self, GST_STATE_PAUSED);
  push (self, 50, 55);
  change_state (self, GST_STATE_PLAYING);
  for (guint i = 0; i < 2; i++) {
    pause_playing (self);
    if (g_rand_boolean (self->rand))
      change_state (self, GST_STATE_PLAYING);
    flush (self);
    push (self, 60, 67);
    change_state (self, GST_STATE_PLAYING);
  }
}

static void
finish (Trial *self)
{
  g_autoptr (GError) error = NULL;
  g_autofree gchar *output = NULL;
  gsize size;

  flush (self);
  push (self, 0, 5);
  pause_playing (self);
  push (self, 5, N_RECORDS);
  change_state (self, GST_STATE_PLAYING);

  if (is_pushed (self)) {
    gst_app_src_end_of_stream (GST_APP_SRC (self->source));
  } else if (self->subject->input == INPUT_CARD) {
    await_more_records (self);
    gst_element_send_event (self->source, gst_event_new_eos ());
  }
  rig_await_eos (self->pipeline);
  expect_ok (g_file_get_contents (self->output, &output, &size, &error));
  self->subject->check (&self->shape, output, size);
}

/* A capsfilter that is stopped during its first events refuses them, which its
 * appsrc reports. */
static void
stop (Trial *self)
{
  GstBus *bus = GST_ELEMENT_BUS (self->pipeline);
  GstMessage *error;

  dawdle (self);
  rig_expect_no_error (self->pipeline);
  rig_set_state (self->pipeline, GST_STATE_READY);
  while ((error = gst_bus_pop_filtered (bus, GST_MESSAGE_ERROR))) {
    expect (GST_IS_APP_SRC (GST_MESSAGE_SRC (error)), "%s failed in a stop",
        GST_MESSAGE_SRC_NAME (error));
    gst_message_unref (error);
  }
}

/* Every third round is stopped in full flow. */
static void
play_round (Trial *self, guint round)
{
  choose_shape (self, round);
  apply_shape (self);
  disturb (self);
  if (round % 3 != 1)
    finish (self);
  stop (self);

  /* Only from NULL does the sink start a new file. */
  rig_set_state (
      round % 2 ? rig_child (self->pipeline, "sink") : self->pipeline,
      GST_STATE_NULL);
}

static gpointer
run_trial (gpointer data)
{
  Trial *self = data;
  const gboolean is_source = self->subject->input == INPUT_CARD;
  g_autofree gchar *input = g_strdup_printf ("in%u", self->seed);
  g_autofree gchar *output = g_strdup_printf ("out%u", self->seed);
  g_autofree gchar *line = g_strdup_printf ("%s %s ! %s name=sink location=%s",
      sources[self->subject->input], self->subject->description,
      self->subject->sink ? self->subject->sink
                          : "filesink buffer-mode=unbuffered",
      output);
  g_autoptr (GstElement) pipeline = rig_parse (line);
  g_autoptr (GRand) rand = g_rand_new_with_seed (self->seed);

  self->pipeline = pipeline;
  self->source = rig_child (pipeline, is_source ? "subject" : "source");
  self->input = input;
  self->output = output;
  self->rand = rand;
  for (guint round = 0; round < self->n_rounds; round++)
    play_round (self, round);
  rig_set_state (pipeline, GST_STATE_NULL);
  return NULL;
}

/* The second pipeline has a thread of its own, and fewer rounds. */
GST_START_TEST (test_rounds_beside_another_pipeline)
{
  Trial first = { &subjects[__i__], 0, get_setting ("CLRECORDS_ROUNDS", 3) };
  Trial second = { &subjects[__i__], 1, 1 + first.n_rounds / 20 };

  subjects_prepare ();

  GThread *thread = g_thread_new ("second", run_trial, &second);
  run_trial (&first);
  g_thread_join (thread);
  census_expect_no_objects ();
}
GST_END_TEST

static gboolean
is_in_a_subject (const gchar *element)
{
  for (guint i = 0; i < n_subjects; i++) {
    g_autofree gchar *line =
        g_strjoin (" ", subjects[i].description, subjects[i].sink, NULL);
    g_auto (GStrv) words = g_strsplit (line, " ", -1);

    if (g_strv_contains ((const gchar *const *) words, element))
      return TRUE;
  }
  return FALSE;
}

GST_START_TEST (test_no_element_is_left_out)
{
  g_autolist (GstObject) factories = rig_list_factories ();

  expect (factories, "none of our elements was found");
  for (const GList *link = factories; link; link = link->next) {
    const gchar *name = GST_OBJECT_NAME (link->data);

    expect (is_in_a_subject (name), "subjects.c lacks %s", name);
  }
}
GST_END_TEST

static Suite *
lifecycle_suite (void)
{
  Suite *suite = suite_create ("lifecycle");

  tcase_add_test (
      suite_add_case (suite, "subjects"), test_no_element_is_left_out);
  for (gint i = 0; i < (gint) n_subjects; i++) {
    TCase *tcase = suite_add_case (suite, subjects[i].name);

    tcase_set_timeout (tcase, 240 + 10.0 * get_setting ("CLRECORDS_ROUNDS", 3));
    tcase_add_checked_fixture (tcase, folder_enter, folder_leave);
    tcase_add_loop_test (tcase, test_rounds_beside_another_pipeline, i, i + 1);
  }
  return suite;
}

SUITE_MAIN (lifecycle)
