/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclhistogram.h"

#include "compute/table/gstrowoptions.h"
#include "core/base/gstrecordbranches.h"
#include "core/base/gstrecordproperties.h"
#include "core/base/gstrecordtimer.h"
#include "core/tables/gstrecordsummary.h"
#include "gsthistogramanalysis.h"

/* A running result is put off while this many wait for downstream, so that a
 * slow sink does not hold up the input. */
#define MAX_PENDING 2

struct _GstClHistogram {
  GstClTableFilter parent;

  GstRowOptions *rows;
  gint clear_is_due; /* atomic */

  /* Under the object lock. */
  GstHistogramSettings settings;
  GstHistogramTotals totals; /* of the last result */

  /* It is kept through new caps. Changing it takes both the stream lock and
   * this one, which `stats` holds while it waits for the device. */
  GMutex analysis_lock;
  GstClAnalysis *analysis;

  /* Under the stream lock. */
  GstRecordTimer *timer;  /* only for running results */
  GstFlowReturn flow;     /* of the last job without input */
  gboolean has_coverage;  /* the input says where its records end */
  gboolean within_record; /* the rows so far may end inside a record */
};

G_DEFINE_TYPE (GstClHistogram, gst_cl_histogram, GST_TYPE_CL_TABLE_FILTER)
GST_ELEMENT_REGISTER_DEFINE (
    clhistogram, "clhistogram", GST_RANK_NONE, GST_TYPE_CL_HISTOGRAM);

/* Running results and `clear`. Both take effect only between two records. */

static void
clear_if_due (GstClHistogram *self)
{
  if (!self->within_record &&
      g_atomic_int_compare_and_exchange (&self->clear_is_due, TRUE, FALSE))
    gst_histogram_analysis_clear (self->analysis);
}

static gboolean
is_counting (GstClHistogram *self)
{
  return gst_record_element_has_begun (GST_RECORD_ELEMENT (self)) &&
      !gst_record_element_has_failed (GST_RECORD_ELEMENT (self));
}

static gboolean
take_snapshot (GstClElement *element, GstClJob *job, GstBufferList *results,
    GError **error)
{
  return gst_histogram_analysis_take_snapshot (
             GST_CL_HISTOGRAM (element)->analysis, job, results, error) &&
      gst_cl_table_element_finish_results (
          GST_CL_TABLE_ELEMENT (element), job, results, error);
}

static void
give_running_result (GstClHistogram *self)
{
  if (gst_histogram_analysis_count_pending (self->analysis) >= MAX_PENDING) {
    gst_record_timer_postpone (self->timer);
    return;
  }

  self->flow = gst_cl_element_run_job (GST_CL_ELEMENT (self), take_snapshot);
  gst_record_timer_restart (self->timer);
}

/* Call when the counts have changed, and the rows so far end with a record. */
static void
end_record (GstClHistogram *self)
{
  self->within_record = FALSE;
  clear_if_due (self);
  if (self->timer && gst_record_timer_note_change (self->timer))
    give_running_result (self);
}

/* Acts on the timer and on `clear` while the input pauses. Within a record,
 * that is left to the record's end. */
static void
catch_up (GstElement *element, gpointer unused)
{
  GstClHistogram *self = GST_CL_HISTOGRAM (element);
  GstPad *sinkpad = gst_record_element_get_sink_pad (GST_RECORD_ELEMENT (self));

  GST_PAD_STREAM_LOCK (sinkpad);
  if (gst_pad_is_active (sinkpad) && !GST_PAD_IS_EOS (sinkpad) &&
      is_counting (self) && !self->within_record) {
    if (g_atomic_int_get (&self->clear_is_due))
      end_record (self);
    else if (self->timer && gst_record_timer_has_expired (self->timer))
      give_running_result (self);
  }
  GST_PAD_STREAM_UNLOCK (sinkpad);
}

/* It does not wait for the stream lock, so a sink's callback may call it. */
static void
gst_cl_histogram_clear (GstClHistogram *self)
{
  g_atomic_int_set (&self->clear_is_due, TRUE);
  gst_element_call_async (GST_ELEMENT (self), catch_up, NULL, NULL);
}

/* Negotiation. */

/* @analysis: (transfer none) (nullable) */
static void
set_analysis (GstClHistogram *self, GstClAnalysis *analysis)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->analysis_lock);

  g_set_object (&self->analysis, analysis);
}

static GstHistogramPlan *
make_plan (GstClHistogram *self, const gchar *where, const GstCaps *caps,
    GError **error)
{
  g_auto (GstHistogramSettings) settings = { 0 };

  GST_OBJECT_LOCK (self);
  gst_histogram_settings_copy (&settings, &self->settings);
  GST_OBJECT_UNLOCK (self);
  return gst_histogram_plan_new (&settings, where, caps, error);
}

static gboolean
can_continue (GstClHistogram *self, const GstHistogramPlan *plan)
{
  return gst_histogram_plan_has_same_bins (
      gst_histogram_analysis_get_plan (self->analysis), plan);
}

static void
take_totals (const GstHistogramTotals *totals, const GstHistogramPlan *plan,
    gboolean is_final, gpointer self)
{
  GST_OBJECT_LOCK (self);
  GST_CL_HISTOGRAM (self)->totals = *totals;
  GST_OBJECT_UNLOCK (self);

  if (is_final)
    gst_histogram_totals_report (totals, plan, self);
}

static GstClAnalysis *
create_analysis (GstElement *element, const GstRowSettings *rows,
    gconstpointer user_data, GError **error)
{
  GstClHistogram *self = GST_CL_HISTOGRAM (element);
  const GstClTableSetup *setup = user_data;
  g_autoptr (GstHistogramPlan) plan =
      make_plan (self, rows->where, setup->caps, error);

  if (!plan)
    return NULL;

  /* Before the stream has begun, there are no counts to keep. */
  if (!gst_record_element_has_begun (GST_RECORD_ELEMENT (self)))
    set_analysis (self, NULL);
  if (self->analysis && !can_continue (self, plan)) {
    g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
        "The input's new caps would change the histogram's bins, channels, "
        "regions or settings, so it ends here: stop the pipeline to change "
        "them");
    return NULL;
  }
  return gst_histogram_analysis_new (setup->pool, g_steal_pointer (&plan),
      self->analysis, take_totals, self, error);
}

static GstClAnalysis *
gst_cl_histogram_create_analysis (
    GstClTableElement *element, const GstClTableSetup *setup, GError **error)
{
  GstClHistogram *self = GST_CL_HISTOGRAM (element);
  GstClAnalysis *analysis = gst_row_options_create_analysis (
      self->rows, create_analysis, setup, error);

  if (!analysis)
    return NULL;

  GST_OBJECT_LOCK (self);
  const gdouble interval = self->settings.interval;
  GST_OBJECT_UNLOCK (self);

  set_analysis (self, analysis);
  if (!self->timer && gst_histogram_analysis_get_plan (analysis)->running)
    self->timer = gst_record_timer_new (GST_ELEMENT (self), interval, catch_up);
  return analysis;
}

static void
gst_cl_histogram_describe_output (
    GstClTableElement *element, GstStructure *caps)
{
  const GstHistogramPlan *plan =
      gst_histogram_analysis_get_plan (GST_CL_HISTOGRAM (element)->analysis);

  gst_record_axes_write (&plan->axes, caps);
  if (plan->running)
    gst_structure_set (caps, "running", G_TYPE_BOOLEAN, TRUE, NULL);
}

/* The stream. */

static GstFlowReturn
gst_cl_histogram_process (
    GstRecordElement *element, GstBuffer *input, GError **error)
{
  GstClHistogram *self = GST_CL_HISTOGRAM (element);

  clear_if_due (self);
  self->within_record = TRUE;

  const GstFlowReturn flow =
      GST_RECORD_ELEMENT_CLASS (gst_cl_histogram_parent_class)
          ->process (element, input, error);

  if (flow == GST_FLOW_OK && !self->has_coverage)
    end_record (self);
  return flow == GST_FLOW_OK ? self->flow : flow;
}

static void
add_coverage (GstClHistogram *self, guint64 n_records)
{
  clear_if_due (self);
  self->has_coverage = TRUE;
  gst_histogram_analysis_add_records (self->analysis, n_records);
  if (n_records > 0 || self->within_record)
    end_record (self);
}

/* New caps with the same bins, as after a new sample rate, end no histogram. */
static gboolean
continues_with_next_caps (GstClHistogram *self)
{
  const GstCaps *caps =
      gst_record_element_get_next_caps (GST_RECORD_ELEMENT (self));
  g_autofree gchar *where = NULL;

  if (!caps)
    return FALSE;
  g_object_get (self, "where", &where, NULL);

  g_autoptr (GstHistogramPlan) plan = make_plan (self, where, caps, NULL);

  return plan && can_continue (self, plan);
}

static gboolean
gst_cl_histogram_drain (GstClElement *element, GstClJob *job,
    GstBufferList *results, GError **error)
{
  GstClHistogram *self = GST_CL_HISTOGRAM (element);

  if (!gst_record_element_has_begun (GST_RECORD_ELEMENT (self)) ||
      continues_with_next_caps (self))
    return TRUE;

  self->within_record = FALSE;
  clear_if_due (self);
  if (self->timer)
    gst_record_timer_reset (self->timer);
  return GST_CL_ELEMENT_CLASS (gst_cl_histogram_parent_class)
      ->drain (element, job, results, error);
}

static gboolean
gst_cl_histogram_push_event (GstRecordElement *element, GstEvent *event)
{
  GstClHistogram *self = GST_CL_HISTOGRAM (element);
  guint64 n_records;

  if (gst_event_parse_record_coverage (event, &n_records)) {
    gst_event_unref (event);
    if (is_counting (self))
      add_coverage (self, n_records);
    return TRUE;
  }

  /* An empty stream may only begin at its EOS, too late for the usual drain.
   * Another branch's error causes no drain, yet it ends the run. */
  if ((GST_EVENT_TYPE (event) == GST_EVENT_EOS ||
          gst_event_is_record_branch_failure (event)) &&
      is_counting (self))
    self->flow =
        gst_cl_element_run_job (GST_CL_ELEMENT (self), gst_cl_histogram_drain);
  return GST_RECORD_ELEMENT_CLASS (gst_cl_histogram_parent_class)
      ->push_event (element, event);
}

static void
restart (GstClHistogram *self)
{
  if (self->timer)
    gst_record_timer_reset (self->timer);
  self->flow = GST_FLOW_OK;
  self->has_coverage = self->within_record = FALSE;

  GST_OBJECT_LOCK (self);
  self->totals = (GstHistogramTotals){ 0 };
  GST_OBJECT_UNLOCK (self);
}

static void
gst_cl_histogram_reset (GstClElement *element)
{
  GST_CL_ELEMENT_CLASS (gst_cl_histogram_parent_class)->reset (element);
  restart (GST_CL_HISTOGRAM (element));
}

/* States and properties. */

static void
gst_cl_histogram_start (GstRecordElement *element)
{
  GST_RECORD_ELEMENT_CLASS (gst_cl_histogram_parent_class)->start (element);
  restart (GST_CL_HISTOGRAM (element));
}

static void
gst_cl_histogram_stop (GstRecordElement *element)
{
  GstClHistogram *self = GST_CL_HISTOGRAM (element);

  GST_RECORD_ELEMENT_CLASS (gst_cl_histogram_parent_class)->stop (element);
  g_clear_pointer (&self->timer, gst_record_timer_free);
  set_analysis (self, NULL);
}

/* After a stop, or a failure of the device, only the last result is known. */
static void
gst_cl_histogram_add_stats (GstClElement *element, GstStructure *stats)
{
  GstClHistogram *self = GST_CL_HISTOGRAM (element);

  GST_CL_ELEMENT_CLASS (gst_cl_histogram_parent_class)
      ->add_stats (element, stats);
  GST_OBJECT_LOCK (self);
  GstHistogramTotals totals = self->totals;
  const guint n_axes = self->settings.axes[1].expression ? 2 : 1;
  GST_OBJECT_UNLOCK (self);

  g_mutex_lock (&self->analysis_lock);
  if (self->analysis)
    gst_histogram_analysis_read_totals (self->analysis, &totals);
  g_mutex_unlock (&self->analysis_lock);
  gst_histogram_totals_write (&totals, n_axes, stats);
}

static void
gst_cl_histogram_set_property (
    GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GstClHistogram *self = GST_CL_HISTOGRAM (object);

  if (gst_row_options_set (self->rows, id, value))
    return;

  GST_OBJECT_LOCK (self);
  if (!gst_histogram_settings_set (&self->settings, id, value))
    G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
  GST_OBJECT_UNLOCK (self);
}

static void
gst_cl_histogram_get_property (
    GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GstClHistogram *self = GST_CL_HISTOGRAM (object);

  if (gst_row_options_get (self->rows, id, value))
    return;

  GST_OBJECT_LOCK (self);
  if (!gst_histogram_settings_get (&self->settings, id, value))
    G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
  GST_OBJECT_UNLOCK (self);
}

static void
gst_cl_histogram_finalize (GObject *object)
{
  gst_histogram_settings_clear (&GST_CL_HISTOGRAM (object)->settings);
  gst_row_options_free (GST_CL_HISTOGRAM (object)->rows);
  g_mutex_clear (&GST_CL_HISTOGRAM (object)->analysis_lock);

  G_OBJECT_CLASS (gst_cl_histogram_parent_class)->finalize (object);
}

static void
gst_cl_histogram_class_init (GstClHistogramClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstRecordElementClass *record_class = GST_RECORD_ELEMENT_CLASS (klass);
  GstClElementClass *cl_class = GST_CL_ELEMENT_CLASS (klass);
  GstClTableElementClass *table_class = GST_CL_TABLE_ELEMENT_CLASS (klass);

  object_class->finalize = gst_cl_histogram_finalize;
  object_class->set_property = gst_cl_histogram_set_property;
  object_class->get_property = gst_cl_histogram_get_property;
  record_class->process = gst_cl_histogram_process;
  record_class->push_event = gst_cl_histogram_push_event;
  record_class->start = gst_cl_histogram_start;
  record_class->stop = gst_cl_histogram_stop;
  cl_class->drain = gst_cl_histogram_drain;
  cl_class->reset = gst_cl_histogram_reset;
  cl_class->add_stats = gst_cl_histogram_add_stats;
  table_class->create_analysis = gst_cl_histogram_create_analysis;
  table_class->describe_output = gst_cl_histogram_describe_output;

  gst_histogram_settings_install (object_class);
  gst_row_options_install (object_class,
      "Counts only the rows for which this expression over their columns is "
      "true. While playing, its numbers may change",
      FALSE);

  /* Any thread may emit it. The histogram starts anew with the next record. */
  g_signal_new_class_handler ("clear", G_TYPE_FROM_CLASS (klass),
      G_SIGNAL_RUN_LAST | G_SIGNAL_ACTION, G_CALLBACK (gst_cl_histogram_clear),
      NULL, NULL, NULL, G_TYPE_NONE, 0);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "Histogram",
      "Filter/Analyzer/Records",
      "Counts a table's rows in the bins of one or two axes, on an OpenCL "
      "device",
      "The gst-clrecords authors");
  gst_record_properties_enforce_ranges (GST_ELEMENT_CLASS (klass));
}

static void
gst_cl_histogram_init (GstClHistogram *self)
{
  g_mutex_init (&self->analysis_lock);
  gst_histogram_settings_init (&self->settings);
  self->rows = gst_row_options_new (GST_ELEMENT (self), "rows");
  gst_row_options_set_cut_func (self->rows, gst_histogram_analysis_set_where);
}
