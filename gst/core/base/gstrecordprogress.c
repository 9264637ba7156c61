/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstrecordprogress.h"

#include "gstrecorddownstream.h"
#include "gstrecordpad.h"
#include "gstrecordselection.h"

#define NONE GST_BUFFER_OFFSET_NONE

/* If a sink is further behind than this, all the input counts as dropped. A
 * queue holds 200 buffers by default. */
#define MAX_MARKS 256

typedef struct {
  guint64 output_end, input_end;
} Mark;

/* The progress of one of our elements, under its object lock. */
typedef struct {
  guint64 first, end; /* of the input; `first` is NONE until there is some */
  gboolean card_was_running;
  gboolean card_has_more;
  guint card_unfinished;

  guint64 sum_records;
  guint64 sum_step; /* 0 unless the output is sums of a fixed size */
  guint n_sums;

  Mark marks[MAX_MARKS]; /* a ring */
  guint64 n_marks; /* if this is not 0, the marks count and not the sums */
  gboolean translates_bounds; /* the marks do not change the output's span */

  guint64 last_rows; /* the position on the last rows that were pushed */
  guint64 finished;  /* the same, or further if later records gave no rows */

  GstRecordSelection *selection; /* (nullable) */
} Progress;

/* How much of a stream has been dealt with. Either may be NONE. The two differ
 * only upstream of a selection. */
typedef struct {
  guint64 position; /* the first record that has not reached the sink */
  guint64 settled;  /* that, plus the later records that were left out */
} Trace;

/* What has reached a sink's pad, under the pad's object lock. The pad's probe
 * owns it. */
typedef struct {
  gulong probe;
  guint64 arrived; /* the position on the last buffer */
  guint64 taken;   /* the same, unless that buffer waits for the sink to play */
  gboolean has_ended;
} Watch;

static G_DEFINE_QUARK (GstRecordProgress, progress)
static G_DEFINE_QUARK (GstRecordProgressWatch, watch)

/* Elements. */

static Progress *
get_progress (GstElement *element)
{
  return g_object_get_qdata (G_OBJECT (element), progress_quark ());
}

static void
free_progress (gpointer data)
{
  g_autofree Progress *self = data;

  g_clear_pointer (&self->selection, gst_record_selection_free);
}

void
gst_record_progress_reset (GstElement *element)
{
  const Progress progress = { NONE, .last_rows = NONE, .finished = NONE };

  g_object_set_qdata_full (G_OBJECT (element), progress_quark (),
      g_memdup2 (&progress, sizeof progress), free_progress);
}

void
gst_record_progress_add_input (GstElement *element, guint64 first, guint64 end)
{
  GST_OBJECT_LOCK (element);
  Progress *self = get_progress (element);
  self->first = MIN (self->first, first);
  self->end = end;
  GST_OBJECT_UNLOCK (element);
}

guint64
gst_record_progress_get_input_end (GstElement *element)
{
  GST_OBJECT_LOCK (element);
  const Progress *self = get_progress (element);
  const guint64 end = self && self->first != NONE ? self->end : NONE;
  GST_OBJECT_UNLOCK (element);

  return end;
}

void
gst_record_progress_note_running_card (
    GstElement *element, gboolean has_more, guint unfinished)
{
  GST_OBJECT_LOCK (element);
  get_progress (element)->card_was_running = TRUE;
  get_progress (element)->card_has_more = has_more;
  get_progress (element)->card_unfinished = unfinished;
  GST_OBJECT_UNLOCK (element);
}

void
gst_record_progress_set_sums (
    GstElement *element, guint64 records, guint64 step, guint n_sums)
{
  GST_OBJECT_LOCK (element);
  Progress *self = get_progress (element);
  self->sum_records = records;
  self->sum_step = step;
  self->n_sums = n_sums;
  self->n_marks = 0;
  GST_OBJECT_UNLOCK (element);
}

static const Mark *
get_mark (const Progress *self, guint age)
{
  return &self->marks[(self->n_marks - 1 - age) % MAX_MARKS];
}

void
gst_record_progress_mark_records (
    GstElement *element, guint64 output_end, guint64 input_end)
{
  GST_OBJECT_LOCK (element);
  Progress *self = get_progress (element);
  if (self->n_marks > 0 && get_mark (self, 0)->output_end >= output_end)
    self->n_marks =
        get_mark (self, 0)->output_end == output_end ? self->n_marks - 1 : 0;
  self->marks[self->n_marks++ % MAX_MARKS] = (Mark){ output_end, input_end };
  GST_OBJECT_UNLOCK (element);
}

void
gst_record_progress_mark_batch (
    GstElement *element, guint64 output_end, guint64 input_end)
{
  GST_OBJECT_LOCK (element);
  get_progress (element)->translates_bounds = TRUE;
  GST_OBJECT_UNLOCK (element);
  gst_record_progress_mark_records (element, output_end, input_end);
}

static GstRecordSpan
get_output_span (const Progress *self, GstRecordSpan input)
{
  if (self->n_marks > 0 && !self->translates_bounds) {
    const guint64 next = get_mark (self, 0)->output_end;

    return (GstRecordSpan){ next, next };
  }
  if (self->sum_step == 0)
    return input;

  const guint64 first = (input.first + self->sum_step - 1) / self->sum_step;
  const guint64 end = input.end < self->sum_records
      ? 0
      : (input.end - self->sum_records) / self->sum_step + 1;

  return (
      GstRecordSpan){ first * self->n_sums, MAX (first, end) * self->n_sums };
}

GstRecordSpan
gst_record_progress_get_output_span (GstElement *element, GstRecordSpan input)
{
  GST_OBJECT_LOCK (element);
  const GstRecordSpan output = get_output_span (get_progress (element), input);
  GST_OBJECT_UNLOCK (element);

  return output;
}

void
gst_record_progress_mark_rows (
    GstElement *element, GstBuffer *rows, guint64 end)
{
  if (end == NONE)
    return;
  GST_BUFFER_OFFSET_END (rows) = end;

  GST_OBJECT_LOCK (element);
  Progress *self = get_progress (element);
  self->finished = end;
  if (gst_buffer_get_size (rows) > 0)
    self->last_rows = end;
  GST_OBJECT_UNLOCK (element);
}

void
gst_record_progress_add_selection (GstElement *element, GstRecordSpan input,
    guint64 output, const guint32 *kept, guint n_kept)
{
  GST_OBJECT_LOCK (element);
  Progress *self = get_progress (element);
  if (!self->selection)
    self->selection = gst_record_selection_new ();
  gst_record_selection_add (self->selection, input, output, kept, n_kept);
  GST_OBJECT_UNLOCK (element);
}

/* Sinks. */

static gboolean
is_to_play (GstElement *sink)
{
  GST_OBJECT_LOCK (sink);
  const GstState target = GST_STATE_TARGET (sink);
  GST_OBJECT_UNLOCK (sink);

  return target == GST_STATE_PLAYING;
}

/* A paused sink holds its buffer back, and gets nothing more until it plays. */
static GstPadProbeReturn
watch_data (GstPad *sinkpad, GstPadProbeInfo *info, gpointer data)
{
  Watch *self = data;
  const gboolean is_buffer = (info->type & GST_PAD_PROBE_TYPE_BUFFER) != 0;
  const gboolean is_playing = is_to_play (GST_PAD_PARENT (sinkpad));

  GST_OBJECT_LOCK (sinkpad);
  if (is_buffer) {
    self->taken = self->arrived;
    if (GST_BUFFER_OFFSET_END_IS_VALID (info->data))
      self->arrived = GST_BUFFER_OFFSET_END (info->data);
    if (is_playing)
      self->taken = self->arrived;
  } else if (GST_EVENT_IS_SERIALIZED (info->data)) {
    self->taken = self->arrived;
    self->has_ended = GST_EVENT_TYPE (info->data) == GST_EVENT_EOS;
  }
  GST_OBJECT_UNLOCK (sinkpad);
  return GST_PAD_PROBE_OK;
}

void
gst_record_progress_watch_sink (GstElement *sink, GstPad *sinkpad)
{
  if (!GST_OBJECT_FLAG_IS_SET (sink, GST_ELEMENT_FLAG_SINK) &&
      !gst_record_element_is_payloader (sink))
    return;

  const gboolean is_playing = is_to_play (sink);

  GST_OBJECT_LOCK (sinkpad);
  Watch *self = g_object_get_qdata (G_OBJECT (sinkpad), watch_quark ());
  const gboolean is_new = !self;
  if (is_new) {
    self = g_new (Watch, 1);
    *self = (Watch){ .arrived = NONE, .taken = NONE };
    g_object_set_qdata (G_OBJECT (sinkpad), watch_quark (), self);
  }
  if (is_playing)
    self->taken = self->arrived;
  GST_OBJECT_UNLOCK (sinkpad);

  if (is_new)
    self->probe = gst_pad_add_probe (sinkpad,
        GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM,
        watch_data, self, g_free);
}

static gboolean
unwatch_pad (GstElement *sink, GstPad *sinkpad, gpointer unused)
{
  GST_OBJECT_LOCK (sinkpad);
  const Watch *self = g_object_steal_qdata (G_OBJECT (sinkpad), watch_quark ());
  GST_OBJECT_UNLOCK (sinkpad);

  if (self)
    gst_pad_remove_probe (sinkpad, self->probe);
  return TRUE;
}

void
gst_record_progress_unwatch_sink (GstElement *element)
{
  gst_element_foreach_sink_pad (element, unwatch_pad, NULL);
}

/* Counting. */

/* Returns: the first input record that is not covered by the output below
 * @position, or NONE if no output has been taken */
static guint64
translate_position (const Progress *self, guint64 position)
{
  if (position == self->last_rows && self->finished != NONE)
    position = self->finished;
  if (position == NONE || position == 0)
    return position;

  if (self->n_marks > 0) {
    for (guint age = 0; age < MIN (self->n_marks, MAX_MARKS); age++) {
      if (get_mark (self, age)->output_end <= position)
        return get_mark (self, age)->input_end;
    }
    return NONE;
  }
  if (self->sum_step == 0)
    return position;
  if (position < self->n_sums)
    return NONE;
  return (position / self->n_sums - 1) * self->sum_step +
      MAX (self->sum_records, self->sum_step);
}

static Trace
translate_trace (const Progress *self, Trace output)
{
  if (self->selection)
    return (Trace){
      gst_record_selection_find_input (self->selection, output.position),
      gst_record_selection_count_settled (self->selection, output.settled),
    };
  return (Trace){ translate_position (self, output.position),
    translate_position (self, output.settled) };
}

/* Follows the stream from @sinkpad up to the first of our elements.
 * @trace: (inout): at the sink, and then in that element's input
 * Returns: that element's progress */
static Progress
trace_upstream (GstPad *sinkpad, Trace *trace)
{
  Progress origin = { NONE };

  for (GstPad *next = gst_pad_get_peer (sinkpad); next;) {
    g_autoptr (GstPad) srcpad = next;
    g_autoptr (GstObject) parent = gst_pad_get_parent (srcpad);
    g_autoptr (GstPad) input = gst_record_pad_get_input (srcpad);

    if (GST_IS_ELEMENT (parent) && get_progress (GST_ELEMENT (parent))) {
      GST_OBJECT_LOCK (parent);
      origin = *get_progress (GST_ELEMENT (parent));
      *trace = translate_trace (&origin, *trace);
      GST_OBJECT_UNLOCK (parent);
    }
    next = input &&
            !(GST_IS_ELEMENT (parent) &&
                gst_record_element_is_payloader (GST_ELEMENT (parent)))
        ? gst_pad_get_peer (input)
        : NULL;
  }
  return origin;
}

static guint64
clamp_to_input (const Progress *self, guint64 position)
{
  return MIN (
      position == NONE ? self->first : MAX (position, self->first), self->end);
}

static gboolean
describe_pad (GstElement *sink, GstPad *sinkpad, gpointer text)
{
  GST_OBJECT_LOCK (sinkpad);
  const Watch *watch = g_object_get_qdata (G_OBJECT (sinkpad), watch_quark ());
  const gboolean was_cut_short = watch && !watch->has_ended;
  const guint64 taken = watch ? watch->taken : NONE;
  GST_OBJECT_UNLOCK (sinkpad);

  if (!was_cut_short)
    return TRUE;

  Trace trace = { taken, taken };
  const Progress origin = trace_upstream (sinkpad, &trace);
  const guint64 first = clamp_to_input (&origin, trace.position);
  const guint64 count = origin.end - clamp_to_input (&origin, trace.settled);

  if (count > 0 || origin.card_was_running)
    g_string_append_printf (text,
        "%s%s%" G_GUINT64_FORMAT " %s, from record %" G_GUINT64_FORMAT
        " on, on their way to %s",
        ((GString *) text)->len > 0 ? "; and " : "",
        origin.card_has_more ? "at least " : "", count,
        count == 1 ? "record" : "records", first, GST_ELEMENT_NAME (sink));
  if (origin.card_unfinished > 0)
    g_string_append_printf (text,
        ", and up to %u more in the card's unfinished slot",
        origin.card_unfinished);
  return TRUE;
}

static void
describe_sink (gpointer element, gpointer text)
{
  gst_element_foreach_sink_pad (element, describe_pad, text);
}

gchar *
gst_record_progress_describe (GstBin *pipeline)
{
  GString *text = g_string_new (NULL);

  gst_record_bin_foreach (pipeline, describe_sink, text);
  return g_string_free (text, text->len == 0);
}
