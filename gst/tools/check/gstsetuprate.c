/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The third step: the rate and the losses of a pipeline that sums and measures
 * the card's records. */

#include "core/records/gstrecorddecimal.h"
#include "elements/capture/gstdirectgmasrc.h"
#include "gstsetup.h"
#include "tools/gstdevicefacts.h"

#include <gst/base/gstbasesink.h>
#include <string.h>

#define ANALYSIS "clrecordaccum ! clanalyze"

#define POLL_INTERVAL (20 * GST_MSECOND)

/* The backlog and the card's own memory hide a rate that is too high until they
 * are full. It shows in how long records keep coming after the run was told to
 * end. The pipeline has not kept up if that is longer than MAX_LAG. It is
 * stopped after MAX_DRAIN_TIME. */
#define MAX_LAG G_TIME_SPAN_SECOND
#define MAX_DRAIN_TIME (5 * G_TIME_SPAN_SECOND)

/* The source's warning if a card may have had more records at the end. */
#define UNDRAINED_WARNING "still had slots ready"

/* A sink that drops its buffers. The command loads no plugins, so it has no
 * fakesink. */

typedef GstBaseSink GstSetupSink;
typedef GstBaseSinkClass GstSetupSinkClass;

static GType gst_setup_sink_get_type (void);
G_DEFINE_TYPE (GstSetupSink, gst_setup_sink, GST_TYPE_BASE_SINK)

static void
gst_setup_sink_class_init (GstSetupSinkClass *klass)
{
  static GstStaticPadTemplate sink_template = GST_STATIC_PAD_TEMPLATE (
      "sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS ("text/csv"));

  gst_element_class_add_static_pad_template (
      GST_ELEMENT_CLASS (klass), &sink_template);
}

static void
gst_setup_sink_init (GstSetupSink *self)
{
  gst_base_sink_set_sync (self, FALSE);
}

/* The run. All times are monotonic, and 0 until they are known. */

typedef struct {
  /* The streaming thread writes these under the lock. */
  GMutex lock;
  gint64 start_time; /* the kernels are built, and the card is being armed */
  gint64 first_time, last_time; /* of the first and the last buffer */
  guint64 n_records, n_bytes;   /* in all buffers but the first */

  gint64 finish_time; /* when the run was told to end */
  gboolean has_ended;
  gboolean is_undrained;
  gboolean has_uncounted_loss;
  gchar *first_loss; /* (nullable): the source's warning */
  GError *error;
} Run;

static GstPadProbeReturn
watch_source (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Run *self = data;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  const gint64 now = g_get_monotonic_time ();

  if (!(info->type & GST_PAD_PROBE_TYPE_BUFFER)) {
    if (GST_EVENT_TYPE (info->data) == GST_EVENT_SEGMENT && !self->start_time)
      self->start_time = now;
    return GST_PAD_PROBE_OK;
  }

  if (self->first_time) {
    self->n_records +=
        GST_BUFFER_OFFSET_END (info->data) - GST_BUFFER_OFFSET (info->data);
    self->n_bytes += gst_buffer_get_size (info->data);
  } else {
    self->first_time = now;
  }
  self->last_time = now;
  return GST_PAD_PROBE_OK;
}

static void
handle_warning (Run *self, GstMessage *message)
{
  g_autoptr (GError) warning = NULL;

  gst_message_parse_warning (message, &warning, NULL);
  if (strstr (warning->message, UNDRAINED_WARNING))
    self->is_undrained = TRUE;
  else if (!strstr (warning->message, "lost in an overrun"))
    gst_setup_report_fact ("Warning", "%s", warning->message);
  else if (!self->first_loss)
    self->first_loss = g_strdup (warning->message);
}

static void
handle_message (Run *self, GstMessage *message)
{
  gint64 count;

  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR && !self->error)
    gst_message_parse_error (message, &self->error, NULL);
  else if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_EOS)
    self->has_ended = TRUE;
  else if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_WARNING &&
      GST_IS_DIRECT_GMA_SRC (GST_MESSAGE_SRC (message)))
    handle_warning (self, message);
  else if (gst_message_has_name (message, "records-lost") &&
      gst_structure_get_int64 (
          gst_message_get_structure (message), "count", &count))
    self->has_uncounted_loss |= count < 0;
}

static gboolean
is_due_to_finish (Run *self, GTimeSpan duration)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return self->start_time &&
      (g_get_monotonic_time () >= self->start_time + duration ||
          gst_setup_is_interrupted ());
}

static void
play (Run *self, GstElement *pipeline, GTimeSpan duration)
{
  g_autoptr (GstBus) bus = gst_element_get_bus (pipeline);

  /* The previous step has reported the warnings that the source gives here. */
  gst_element_set_state (pipeline, GST_STATE_PAUSED);

  g_autoptr (GstMessage) error = gst_bus_pop_filtered (bus, GST_MESSAGE_ERROR);
  if (error) {
    handle_message (self, error);
    return;
  }

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  while (!self->has_ended && !self->error &&
      (!self->finish_time ||
          g_get_monotonic_time () < self->finish_time + MAX_DRAIN_TIME)) {
    g_autoptr (GstMessage) message = gst_bus_timed_pop (bus, POLL_INTERVAL);

    if (message)
      handle_message (self, message);
    if (!self->finish_time && is_due_to_finish (self, duration)) {
      self->finish_time = g_get_monotonic_time ();
      gst_element_send_event (pipeline, gst_event_new_eos ());
    }
  }
}

static void
run_pipeline (Run *self, const GstSetup *setup)
{
  g_autoptr (GstElement) pipeline =
      gst_object_ref_sink (gst_pipeline_new (NULL));
  g_autoptr (GstPad) pad = gst_element_get_static_pad (setup->source, "src");
  GstElement *sums = gst_element_factory_make ("clrecordaccum", NULL);
  GstElement *measures = gst_element_factory_make ("clanalyze", NULL);
  GstElement *sink = g_object_new (gst_setup_sink_get_type (), NULL);

  gst_bin_add_many (
      GST_BIN (pipeline), setup->source, sums, measures, sink, NULL);
  gst_element_link_many (setup->source, sums, measures, sink, NULL);
  gst_pad_add_probe (pad,
      GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM,
      watch_source, self, NULL);

  play (self, pipeline, setup->duration);
  gst_element_set_state (pipeline, GST_STATE_NULL);
}

/* The report. */

static gdouble
to_seconds (GTimeSpan time)
{
  return (gdouble) time / G_TIME_SPAN_SECOND;
}

static guint64
get_count (const GstStructure *stats, const gchar *name)
{
  return g_value_get_uint64 (gst_structure_get_value (stats, name));
}

/* Returns: (transfer full) */
static gchar *
describe_rate (const Run *self, const GstStructure *stats)
{
  const gdouble seconds = to_seconds (self->last_time - self->first_time);
  g_autofree gchar *peak =
      gst_device_facts_format_size (get_count (stats, "backlog-peak"));

  return g_strdup_printf ("%s records a second, or %s MB/s, for %s s through "
                          "%s. The backlog peaked at %s",
      GST_RECORD_DECIMAL ("%.1f", (gdouble) self->n_records / seconds),
      GST_RECORD_DECIMAL ("%.1f", (gdouble) self->n_bytes / seconds / 1e6),
      GST_RECORD_DECIMAL ("%.1f", seconds), ANALYSIS, peak);
}

static guint
report_rate (const Run *self, const GstSetup *setup, const GstStructure *stats)
{
  if (self->last_time == self->first_time) {
    gst_setup_report (GST_SETUP_UNKNOWN, "Rate",
        "Fewer than two buffers came, which gives no rate");
    gst_setup_report_advice (
        setup->settings.num_records > 0 && !self->finish_time
            ? "Leave out num-records"
            : "Lower records-per-buffer, or raise the trigger rate or "
              "--duration");
    return GST_SETUP_UNKNOWN;
  }

  g_autofree gchar *rate = describe_rate (self, stats);
  const GTimeSpan lag =
      self->finish_time ? self->last_time - self->finish_time : 0;

  if (setup->findings & GST_SETUP_CARD_WAITS)
    return gst_setup_report (GST_SETUP_OK, "Rate",
        "%s. The card waits for its slots, so it cannot overrun", rate);

  if (lag > MAX_LAG || (self->finish_time && !self->has_ended)) {
    gst_setup_report (GST_SETUP_FAILED, "Rate",
        "%s. The pipeline was %s%s s behind the card at the end, so a longer "
        "run would lose records",
        rate, self->has_ended ? "" : "at least ",
        GST_RECORD_DECIMAL (
            "%.1f", to_seconds (self->has_ended ? lag : MAX_DRAIN_TIME)));
    gst_setup_report_advice ("Lower the trigger rate or length, and check the "
                             "PCIe links of the card and the GPU");
    return GST_SETUP_FAILED;
  }
  if (get_count (stats, "overruns") > 0) {
    gst_setup_report_fact ("Rate", "%s", rate);
    return GST_SETUP_OK;
  }
  if (!self->is_undrained)
    return gst_setup_report (GST_SETUP_OK, "Rate", "%s", rate);

  gst_setup_report (GST_SETUP_UNKNOWN, "Rate",
      "%s. The card still had slots ready at the end, so its own memory may "
      "have been filling up",
      rate);
  gst_setup_report_advice ("Raise --duration until that memory would be full");
  return GST_SETUP_UNKNOWN;
}

static guint
report_losses (const Run *self, const GstStructure *stats)
{
  const guint64 delivered = get_count (stats, "records");
  const guint64 overruns = get_count (stats, "overruns");

  if (overruns == 0 && delivered == 0)
    return gst_setup_report (
        GST_SETUP_UNKNOWN, "Losses", "No record came in this run");
  if (overruns == 0)
    return gst_setup_report (GST_SETUP_OK, "Losses",
        "None was reported in %" G_GUINT64_FORMAT " records", delivered);

  gst_setup_report (GST_SETUP_FAILED, "Losses",
      "%s%" G_GUINT64_FORMAT " records were lost in %" G_GUINT64_FORMAT
      " overruns, and %" G_GUINT64_FORMAT " were delivered",
      self->has_uncounted_loss ? "At least " : "",
      get_count (stats, "records-lost"), overruns, delivered);
  if (self->first_loss)
    gst_setup_report_fact ("", "The first: %s", self->first_loss);
  gst_setup_report_advice ("Lower the trigger rate or length, and stop other "
                           "programs. docs/losses.md has more");
  return GST_SETUP_FAILED;
}

guint
gst_setup_check_rate (const GstSetup *self)
{
  g_autoptr (GstStructure) stats = NULL;
  Run run = { 0 };
  guint findings;

  g_mutex_init (&run.lock);
  run_pipeline (&run, self);
  g_object_get (self->source, "stats", &stats, NULL);

  if (run.error) {
    findings =
        gst_setup_report (GST_SETUP_FAILED, "Rate", "%s", run.error->message);
    gst_setup_report_advice (
        "Correct what the message names. docs/troubleshooting.md has more");
  } else {
    findings = report_rate (&run, self, stats);
    findings |= report_losses (&run, stats);
  }

  g_mutex_clear (&run.lock);
  g_clear_error (&run.error);
  g_free (run.first_loss);
  return findings;
}
