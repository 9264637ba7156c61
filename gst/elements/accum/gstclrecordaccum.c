/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclrecordaccum.h"

#include "core/base/gstrecordprogress.h"
#include "core/base/gstrecordproperties.h"
#include "core/base/gstrecordtimer.h"
#include "core/records/gstrecorddecimal.h"
#include "core/records/gstrecordmeta.h"
#include "core/records/gstrecordreport.h"
#include "gstaccumcaps.h"
#include "gstaccumproperties.h"
#include "gstaccumreport.h"
#include "gstaccumulator.h"

struct _GstClRecordAccum {
  GstClElement parent;

  /* Under the object lock. */
  GstAccumProperties properties;
  GstAccumThreshold committed; /* its values after the last g_object_set() */
  gboolean threshold_changed;

  /* Under the stream lock. */
  GstAccumSettings settings;
  GstAccumulator *accumulator;
  GstRecordTimer *timer; /* only for running sums */
  gboolean selected;     /* a cycle gets selected records */
  guint64 next_sum;      /* as mark_progress() has last noted it */
  gboolean has_started;
  /* Whether the count of records=0 has been posted since the start or the last
   * flush. */
  gboolean has_reported;
};

static GstStaticPadTemplate src_template = GST_STATIC_PAD_TEMPLATE ("src",
    GST_PAD_SRC, GST_PAD_ALWAYS,
    GST_STATIC_CAPS (
        GST_RECORD_CAPS_MAKE ("{ F32LE, S32LE }") ", parsed = (boolean) true"));

G_DEFINE_TYPE (GstClRecordAccum, gst_cl_record_accum, GST_TYPE_CL_ELEMENT)
GST_ELEMENT_REGISTER_DEFINE (
    clrecordaccum, "clrecordaccum", GST_RANK_NONE, GST_TYPE_CL_RECORD_ACCUM);

static gboolean
update_gate (GstClRecordAccum *self, GError **error)
{
  GstAccumGate gate;

  GST_OBJECT_LOCK (self);
  const GstAccumThreshold threshold = self->committed;
  const gboolean changed = self->threshold_changed;
  self->threshold_changed = FALSE;
  GST_OBJECT_UNLOCK (self);

  if (!changed)
    return TRUE;
  if (!gst_accum_threshold_to_gate (
          &threshold, self->settings.input.format, &gate, error))
    return FALSE;
  gst_accumulator_set_gate (self->accumulator, &gate);
  return TRUE;
}

/* Numbers. */

/* Returns: (transfer none) (nullable): NULL for sums without a cycle */
static const GstAccumCycleState *
get_cycle_state (GstClRecordAccum *self)
{
  const GstAccumCycle *cycle = gst_accumulator_get_cycle (self->accumulator);

  return cycle ? gst_accum_cycle_get_state (cycle) : NULL;
}

/* Forgets the records so far, and tells the base class how sums are numbered.
 * @next_sum: 0 unless the same stream goes on */
static void
restart (GstClRecordAccum *self, guint64 next_sum)
{
  const GstAccumSettings *settings = &self->settings;
  const guint n_sums = MAX (settings->cycle, 1);

  gst_accumulator_reset (self->accumulator, next_sum);
  if (self->timer)
    gst_record_timer_reset (self->timer);
  self->next_sum = next_sum;
  self->selected = FALSE;
  if (next_sum > 0)
    return;

  if (settings->records == 0)
    gst_record_progress_mark_records (GST_ELEMENT (self), 0, 0);
  else
    gst_record_progress_set_sums (GST_ELEMENT (self),
        (guint64) settings->records * n_sums,
        gst_accum_settings_get_period (settings), n_sums);
}

/* Notes any new numbers, if they do not follow from those of the input.
 * @end: the record after the last that has been added */
static void
mark_progress (GstClRecordAccum *self, guint64 end)
{
  const GstAccumCycleState *state = get_cycle_state (self);
  const gboolean has_blocks = self->settings.records > 0;

  if (!state || (has_blocks && !self->selected) ||
      state->next_sum == self->next_sum)
    return;
  self->next_sum = state->next_sum;
  gst_record_progress_mark_records (GST_ELEMENT (self), self->next_sum,
      has_blocks ? end - state->n_open : end);
}

/* Results of records=0. */

/* Takes @message, which counts the records of the last result. */
static void
post_counts (GstClRecordAccum *self, GstStructure *message)
{
  const guint n_sums = gst_accum_settings_get_cycle (&self->settings);

  if (self->settings.running && self->next_sum > 0)
    gst_structure_set (
        message, "first", G_TYPE_UINT64, self->next_sum - n_sums, NULL);
  gst_record_report_structure (self, message);
}

/* @end: as for mark_progress() */
static gboolean
give_running_sums (GstClRecordAccum *self, GstClJob *job, guint64 end,
    GstBufferList *outputs, GError **error)
{
  if (!gst_accumulator_give (self->accumulator, job, outputs, error))
    return FALSE;
  mark_progress (self, end);
  post_counts (self,
      gst_accum_report_make_counts (&self->settings, get_cycle_state (self)));
  return TRUE;
}

static gboolean
give_sums_so_far (GstClElement *element, GstClJob *job, GstBufferList *outputs,
    GError **error)
{
  return give_running_sums (GST_CL_RECORD_ACCUM (element), job,
      gst_record_element_get_position (GST_RECORD_ELEMENT (element)), outputs,
      error);
}

/* Gives the running sums while the input pauses. */
static void
give_while_idle (GstElement *element, gpointer unused)
{
  GstClRecordAccum *self = GST_CL_RECORD_ACCUM (element);
  GstRecordElement *base = GST_RECORD_ELEMENT (element);
  GstPad *sinkpad = gst_record_element_get_sink_pad (base);

  GST_PAD_STREAM_LOCK (sinkpad);
  if (gst_pad_is_active (sinkpad) && !gst_record_element_has_failed (base) &&
      self->timer && gst_record_timer_has_expired (self->timer))
    gst_cl_element_run_job (GST_CL_ELEMENT (self), give_sums_so_far);
  GST_PAD_STREAM_UNLOCK (sinkpad);
}

/* The stream. */

static gboolean
check_settings (
    GstClRecordAccum *self, guint step, gdouble interval, GError **error)
{
  const GstAccumSettings *settings = &self->settings;

  if (step > 0 && settings->cycle > 0)
    return gst_record_refuse_setting (error,
        "step=%u: with cycle=%u, each block of sums starts where the last one "
        "ends; leave out step",
        step, settings->cycle);
  if (step > 0 && settings->records == 0)
    return gst_record_refuse_setting (error,
        "step=%u: records=0 gives only one sum; leave out step, or set records",
        step);
  if (interval > 0 && settings->records > 0)
    return gst_record_refuse_setting (error,
        "interval=%s: sums of records=%u leave as soon as they are complete; "
        "set records=0 for running sums, or leave out interval",
        GST_RECORD_DECIMAL ("%g", interval), settings->records);
  return gst_record_info_check_not_running (&settings->input, "A sum", error);
}

static gboolean
gst_cl_record_accum_configure (
    GstClElement *element, GstClConfiguration *config, GError **error)
{
  GstClRecordAccum *self = GST_CL_RECORD_ACCUM (element);
  GstRecordElement *base = GST_RECORD_ELEMENT (element);
  gdouble largest_input;
  const GstRecordInfo *input =
      gst_cl_element_use_exact_sums (element, &largest_input);

  GST_OBJECT_LOCK (self);
  const guint step = self->properties.step;
  const gdouble interval = self->properties.interval;
  self->settings = (GstAccumSettings){
    .input = *input,
    .largest_input = largest_input,
    .records = self->properties.records,
    .step = step > 0 ? step : self->properties.records,
    .average = self->properties.average,
    .cycle = self->properties.cycle,
    .running = interval > 0,
  };
  self->threshold_changed = TRUE;
  GST_OBJECT_UNLOCK (self);

  if (!check_settings (self, step, interval, error))
    return FALSE;

  g_autoptr (GstCaps) caps = gst_accum_caps_negotiate (
      &self->settings, config, gst_record_element_get_src_pad (base), error);
  if (!caps)
    return FALSE;

  self->accumulator =
      gst_accumulator_new (config->pool, &self->settings, error);
  if (!self->accumulator || !update_gate (self, error))
    return FALSE;

  if (self->settings.running)
    self->timer =
        gst_record_timer_new (GST_ELEMENT (self), interval, give_while_idle);
  restart (self, self->next_sum);
  gst_record_element_set_cycle (base, self->settings.cycle);
  config->output_caps = g_steal_pointer (&caps);
  config->largest_sum = gst_accum_settings_get_largest_sum (&self->settings);
  config->launch_records =
      gst_accumulator_get_launch_records (self->accumulator);
  return TRUE;
}

static gboolean
gst_cl_record_accum_handle_missing (
    GstRecordElement *element, GstRecordSpan missing, GError **error)
{
  GstAccumCycle *cycle =
      gst_accumulator_get_cycle (GST_CL_RECORD_ACCUM (element)->accumulator);

  if (cycle)
    gst_accum_cycle_note_loss (cycle, missing.end);
  return GST_RECORD_ELEMENT_CLASS (gst_cl_record_accum_parent_class)
      ->handle_missing (element, missing, error);
}

/* Returns: (transfer full): @count of the selected @records, from @first on */
static GstBuffer *
share_records (GstBuffer *records, gsize first, gsize count)
{
  const gsize total =
      GST_BUFFER_OFFSET_END (records) - GST_BUFFER_OFFSET (records);
  const gsize size = gst_buffer_get_size (records) / total;
  const gdouble *times = gst_buffer_get_record_times (records, total);
  GstBuffer *part = gst_buffer_copy_region (
      records, GST_BUFFER_COPY_MEMORY, first * size, count * size);

  GST_BUFFER_PTS (part) = GST_BUFFER_PTS (records);
  GST_BUFFER_OFFSET (part) = GST_BUFFER_OFFSET (records) + first;
  GST_BUFFER_OFFSET_END (part) = GST_BUFFER_OFFSET (part) + count;
  gst_buffer_add_record_numbers (
      part, gst_buffer_get_record_numbers (records, total) + first, count);
  if (times)
    gst_buffer_add_record_times (part, times + first, count);
  return part;
}

/* Cuts selected records into parts whose sums fit in one launch. */
static GstFlowReturn
gst_cl_record_accum_process (
    GstRecordElement *element, GstBuffer *buffer, GError **error)
{
  GstClRecordAccum *self = GST_CL_RECORD_ACCUM (element);
  GstRecordElementClass *parent = gst_cl_record_accum_parent_class;
  g_autoptr (GstBuffer) input = buffer;
  const gsize count = GST_BUFFER_OFFSET_END (input) - GST_BUFFER_OFFSET (input);
  const guint64 *numbers = gst_buffer_get_record_numbers (input, count);
  GstFlowReturn flow = GST_FLOW_OK;

  self->selected = numbers && self->settings.cycle > 0;
  if (!self->selected || self->settings.records == 0 ||
      gst_accumulator_count_launch (self->accumulator, numbers, count) == count)
    return parent->process (element, g_steal_pointer (&input), error);

  for (gsize from = 0, n;
       from < count && (flow == GST_FLOW_OK || flow == GST_FLOW_NOT_LINKED);
       from += n) {
    n = gst_accumulator_count_launch (
        self->accumulator, numbers + from, count - from);
    flow = parent->process (element, share_records (input, from, n), error);
  }
  return flow;
}

static gboolean
gst_cl_record_accum_submit (GstClElement *element, GstClJob *job,
    const GstClSlice *records, GstBufferList *outputs, GError **error)
{
  GstClRecordAccum *self = GST_CL_RECORD_ACCUM (element);
  const guint64 end = records->first + records->count;
  g_autoptr (GError) refusal = NULL;

  if (!self->has_started && !self->selected)
    gst_accum_report_start (self, &self->settings, records->first);
  self->has_started = TRUE;

  /* An invalid setting that is made while playing must not end the acquisition,
   * so it is only a warning. */
  if (!update_gate (self, &refusal))
    gst_record_report_warning (
        self, "%s. The settings before it stay in use", refusal->message);
  if (!gst_accumulator_add (self->accumulator, job, records, outputs, error))
    return FALSE;

  mark_progress (self, end);
  return !self->timer || !gst_record_timer_note_change (self->timer) ||
      give_running_sums (self, job, end, outputs, error);
}

static gboolean
gst_cl_record_accum_drain (GstClElement *element, GstClJob *job,
    GstBufferList *outputs, GError **error)
{
  GstClRecordAccum *self = GST_CL_RECORD_ACCUM (element);
  const guint64 end =
      gst_record_element_get_position (GST_RECORD_ELEMENT (self));
  guint64 count;

  g_autoptr (GstStructure) counts = self->settings.records == 0
      ? gst_accum_report_make_counts (&self->settings, get_cycle_state (self))
      : NULL;

  if (self->timer)
    gst_record_timer_reset (self->timer);
  if (!gst_accumulator_close (self->accumulator, job, outputs, &count, error))
    return FALSE;
  mark_progress (self, end);

  if (counts && (count > 0 || !self->has_reported)) {
    self->has_reported = TRUE;
    gst_record_report_info (
        self, "Summed %" G_GUINT64_FORMAT " records", count);
    post_counts (self, g_steal_pointer (&counts));
  } else if (count > 0) {
    gst_accum_report_left_over (self, &self->settings, count);
  }
  return TRUE;
}

/* An interval starts when the push has returned, so that a sink which is slower
 * than the interval does not get a result for every launch. */
static GstFlowReturn
gst_cl_record_accum_push (
    GstClElement *element, GstBuffer *output, GstClFence *fence)
{
  GstClRecordAccum *self = GST_CL_RECORD_ACCUM (element);
  const GstFlowReturn flow =
      GST_CL_ELEMENT_CLASS (gst_cl_record_accum_parent_class)
          ->push (element, output, fence);

  if (self->timer && get_cycle_state (self)->n_open > 0)
    gst_record_timer_restart (self->timer);
  return flow;
}

/* In a new stream, parsed records are numbered anew, and so are their sums. */
static gboolean
gst_cl_record_accum_push_event (GstClElement *element, GstEvent *event)
{
  GstClRecordAccum *self = GST_CL_RECORD_ACCUM (element);

  if (GST_EVENT_TYPE (event) == GST_EVENT_STREAM_START && self->accumulator &&
      self->settings.input.parsed)
    restart (self, 0);
  return GST_CL_ELEMENT_CLASS (gst_cl_record_accum_parent_class)
      ->push_event (element, event);
}

static void
gst_cl_record_accum_reset (GstClElement *element)
{
  GstClRecordAccum *self = GST_CL_RECORD_ACCUM (element);

  restart (self, 0);
  self->has_reported = FALSE;
}

static void
gst_cl_record_accum_release (GstClElement *element)
{
  GstClRecordAccum *self = GST_CL_RECORD_ACCUM (element);

  g_clear_pointer (&self->timer, gst_record_timer_free);
  g_clear_pointer (&self->accumulator, gst_accumulator_free);
}

/* States and properties. */

static GstStateChangeReturn
gst_cl_record_accum_change_state (
    GstElement *element, GstStateChange transition)
{
  GstClRecordAccum *self = GST_CL_RECORD_ACCUM (element);

  if (transition == GST_STATE_CHANGE_READY_TO_PAUSED) {
    self->has_started = self->has_reported = FALSE;
    self->next_sum = 0;
  }
  return GST_ELEMENT_CLASS (gst_cl_record_accum_parent_class)
      ->change_state (element, transition);
}

static void
gst_cl_record_accum_set_property (
    GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GstClRecordAccum *self = GST_CL_RECORD_ACCUM (object);

  GST_OBJECT_LOCK (self);
  if (!gst_accum_properties_set (&self->properties, id, value))
    G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
  GST_OBJECT_UNLOCK (self);
}

/* Runs once for all the properties of one g_object_set(), so that the stream
 * never sees a new threshold with the old fill. */
static void
gst_cl_record_accum_dispatch_properties_changed (
    GObject *object, guint n_pspecs, GParamSpec **pspecs)
{
  GstClRecordAccum *self = GST_CL_RECORD_ACCUM (object);

  GST_OBJECT_LOCK (self);
  self->committed = self->properties.threshold;
  self->threshold_changed = TRUE;
  GST_OBJECT_UNLOCK (self);

  G_OBJECT_CLASS (gst_cl_record_accum_parent_class)
      ->dispatch_properties_changed (object, n_pspecs, pspecs);
}

static void
gst_cl_record_accum_get_property (
    GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GstClRecordAccum *self = GST_CL_RECORD_ACCUM (object);

  GST_OBJECT_LOCK (self);
  if (!gst_accum_properties_get (&self->properties, id, value))
    G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
  GST_OBJECT_UNLOCK (self);
}

static void
gst_cl_record_accum_class_init (GstClRecordAccumClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstRecordElementClass *record_class = GST_RECORD_ELEMENT_CLASS (klass);
  GstClElementClass *cl_class = GST_CL_ELEMENT_CLASS (klass);

  object_class->set_property = gst_cl_record_accum_set_property;
  object_class->get_property = gst_cl_record_accum_get_property;
  object_class->dispatch_properties_changed =
      gst_cl_record_accum_dispatch_properties_changed;
  element_class->change_state = gst_cl_record_accum_change_state;
  record_class->handle_missing = gst_cl_record_accum_handle_missing;
  record_class->process = gst_cl_record_accum_process;
  cl_class->configure = gst_cl_record_accum_configure;
  cl_class->submit = gst_cl_record_accum_submit;
  cl_class->drain = gst_cl_record_accum_drain;
  cl_class->push = gst_cl_record_accum_push;
  cl_class->push_event = gst_cl_record_accum_push_event;
  cl_class->reset = gst_cl_record_accum_reset;
  cl_class->release = gst_cl_record_accum_release;

  gst_accum_properties_install (object_class);

  gst_element_class_add_static_pad_template (element_class, &src_template);
  gst_element_class_set_static_metadata (element_class, "Record accumulator",
      "Filter/Records", "Sums neighbouring records on an OpenCL device",
      "The gst-clrecords authors");
  gst_record_properties_enforce_ranges (element_class);
}

static void
gst_cl_record_accum_init (GstClRecordAccum *self)
{
  gst_accum_properties_init (&self->properties);
  self->committed = self->properties.threshold;
}
