/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstcltableelement.h"

#include "core/records/gstrecordlog.h"
#include "core/records/gstrecordreport.h"
#include "core/tables/gstrecordcsv.h"
#include "core/tables/gstrecordsummary.h"
#include "gstcloutputqueue.h"
#include "gstrecorddownstream.h"

#define GST_CAT_DEFAULT GST_RECORD_LOG_CATEGORY (ELEMENT)

/* A job with at most this many bytes of memory counts as quick. */
#define MAX_QUICK_JOB_SIZE (256 << 10)

typedef enum {
  OUTPUT_CSV,
  OUTPUT_TABLE,
  OUTPUT_AUTO,
} Output;

typedef struct {
  Output output_setting; /* under the object lock */
  GstClOutputQueue *queue;

  /* Changed under both the sink pad's stream lock and the object lock. */
  GstClAnalysis *analysis;

  /* These do not change from the first caps until the element stops. */
  GstCaps *caps; /* only what they say of the columns */
  Output output;

  /* These are under the sink pad's stream lock. */
  GstClPool *pool; /* the parent's, while there is an analysis */
  GstClRowsPlace place;
  GstClockTime segment_start;
  gboolean job_is_quick;   /* the last one that was submitted */
  gboolean tells_coverage; /* see gstrecordsummary.h */
  guint64 n_records;       /* submitted since the last flush */
  guint64 end;             /* the number after the last of them */
} GstClTableElementPrivate;

enum {
  PROP_OUTPUT = 1,
};

static GstStaticPadTemplate src_template =
    GST_STATIC_PAD_TEMPLATE ("src", GST_PAD_SRC, GST_PAD_ALWAYS,
        GST_STATIC_CAPS (
            GST_RECORD_CSV_MEDIA_TYPE "; " GST_RECORD_TABLE_MEDIA_TYPE));

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (
    GstClTableElement, gst_cl_table_element, GST_TYPE_CL_ELEMENT)

static GstClTableElementPrivate *
get_private (gpointer self)
{
  return gst_cl_table_element_get_instance_private (self);
}

/* Takes @analysis (nullable). */
static void
set_analysis (GstClElement *self, GstClAnalysis *analysis)
{
  g_autoptr (GstClAnalysis) old = get_private (self)->analysis;

  GST_OBJECT_LOCK (self);
  get_private (self)->analysis = analysis;
  GST_OBJECT_UNLOCK (self);
}

static void
interrupt_analysis (GstClElement *self)
{
  GST_OBJECT_LOCK (self);
  if (get_private (self)->analysis)
    gst_cl_analysis_interrupt (get_private (self)->analysis);
  GST_OBJECT_UNLOCK (self);
}

static gboolean
gst_cl_table_element_activate_mode (
    GstPad *pad, GstObject *parent, GstPadMode mode, gboolean active)
{
  if (mode != GST_PAD_MODE_PUSH)
    return FALSE;
  if (active)
    return gst_cl_output_queue_start (get_private (parent)->queue);

  gst_cl_output_queue_interrupt (get_private (parent)->queue);
  interrupt_analysis (GST_CL_ELEMENT (parent));
  return gst_pad_stop_task (pad);
}

/* The sink pad's thread. */

static GstFlowReturn
gst_cl_table_element_push (
    GstClElement *self, GstBuffer *result, GstClFence *fence)
{
  GstClTableElementPrivate *priv = get_private (self);
  GstClFence *own_fence = gst_buffer_get_cl_result (result)->fence;

  return gst_cl_output_queue_push_result (priv->queue, result,
      &(GstClPendingResult){ priv->analysis, priv->pool, priv->place,
          priv->output == OUTPUT_CSV, own_fence ? own_fence : fence,
          gst_record_element_get_arrival (GST_RECORD_ELEMENT (self)),
          priv->job_is_quick, priv->tells_coverage ? priv->n_records : 0,
          priv->end });
}

static GstClLatencySummary
summarise_latency (GstClElement *self)
{
  return gst_cl_latency_summarise (
      gst_cl_output_queue_get_latency (get_private (self)->queue));
}

/* gst-launch-1.0 does not show `stats`, so this posts a message. */
static void
report_latency (GstClElement *self)
{
  GstClAnalysis *analysis = get_private (self)->analysis;
  const GstClLatencySummary latency = summarise_latency (self);

  if (analysis && analysis->info.mode != GST_CL_MODE_THROUGHPUT &&
      latency.count > 0)
    gst_record_report_info (self,
        "Latency of %" G_GUINT64_FORMAT
        " results, in microseconds: median %" G_GUINT64_FORMAT
        ", 99th percentile %" G_GUINT64_FORMAT ", maximum %" G_GUINT64_FORMAT,
        latency.count, GST_TIME_AS_USECONDS (latency.median),
        GST_TIME_AS_USECONDS (latency.p99), GST_TIME_AS_USECONDS (latency.max));
}

static gboolean
gst_cl_table_element_push_event (GstClElement *self, GstEvent *event)
{
  GstClOutputQueue *queue = get_private (self)->queue;
  const GstEventType type = GST_EVENT_TYPE (event);

  /* That is about the input's rows. */
  if (gst_event_is_record_summary (event)) {
    gst_event_unref (event);
    return TRUE;
  }

  if (type == GST_EVENT_EOS)
    report_latency (self);
  if (type == GST_EVENT_SEGMENT) {
    const GstSegment *segment;

    gst_event_parse_segment (event, &segment);
    get_private (self)->segment_start = segment->start;
  }

  /* No event may follow the results that the analysis gives up. */
  if (type == GST_EVENT_FLUSH_START) {
    gst_cl_output_queue_interrupt (queue);
    interrupt_analysis (self);
  }
  return gst_cl_output_queue_push_event (queue, event);
}

static void
gst_cl_table_element_preroll (GstClElement *self)
{
  GstClTableElementPrivate *priv = get_private (self);

  if (priv->output == OUTPUT_CSV)
    gst_cl_output_queue_push (priv->queue,
        gst_record_csv_write_header (
            priv->analysis->info.table, priv->segment_start));
  else
    GST_CL_ELEMENT_CLASS (gst_cl_table_element_parent_class)->preroll (self);
  if (priv->tells_coverage)
    gst_cl_output_queue_push_event (
        priv->queue, gst_event_new_record_coverage (0));
}

/* Negotiation. */

static gboolean
is_tee (GstElement *element)
{
  return gst_record_element_is_made_by (element, "tee");
}

static gboolean
is_cl_element (GstElement *element)
{
  return GST_IS_CL_ELEMENT (element);
}

static gboolean
has_downstream (GstClElement *self, GstRecordElementTest test)
{
  g_autoptr (GstElement) found = gst_record_downstream_find (
      gst_record_element_get_src_pad (GST_RECORD_ELEMENT (self)), test);

  return found != NULL;
}

/* A tee reports only the caps that all its branches take. If `auto` followed
 * those, a branch that needs a table would turn the CSV file of another branch
 * into binary rows. */
static Output
choose_output (GstClElement *self, const GstCaps *wanted)
{
  g_autoptr (GstCaps) csv =
      gst_caps_new_empty_simple (GST_RECORD_CSV_MEDIA_TYPE);

  if (get_private (self)->output != OUTPUT_AUTO)
    return get_private (self)->output;
  return gst_caps_can_intersect (wanted, csv) || has_downstream (self, is_tee)
      ? OUTPUT_CSV
      : OUTPUT_TABLE;
}

static gboolean
check_downstream (
    GstClElement *self, GstCaps *caps, const GstCaps *wanted, GError **error)
{
  g_autoptr (GstCaps) table =
      gst_caps_new_empty_simple (GST_RECORD_TABLE_MEDIA_TYPE);
  g_autofree gchar *text = gst_caps_to_string (wanted);

  if (gst_caps_can_intersect (caps, wanted))
    return TRUE;
  g_set_error (error, GST_CORE_ERROR, GST_CORE_ERROR_NEGOTIATION,
      "output: downstream wants %s, which these rows are not: %s", text,
      get_private (self)->output == OUTPUT_CSV &&
              gst_caps_can_intersect (table, wanted)
          ? "set output=table, and put csvenc before each sink that is to get "
            "CSV"
          : "output=csv gives " GST_RECORD_CSV_MEDIA_TYPE
            ", and output=table gives " GST_RECORD_TABLE_MEDIA_TYPE);
  return FALSE;
}

/* Adds what the input says of its records to the @caps of a table. Elements
 * downstream need that for units, and to know that results replace each other.
 */
static void
describe_records (GstCaps *caps, const GstClConfiguration *config)
{
  static const gchar *const fields[] = { "sample-rate", "bin-width", "origin",
    "running" };
  g_autoptr (GstCaps) input = config->table
      ? gst_caps_copy (config->caps)
      : gst_record_info_to_caps (config->info, NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (fields); i++) {
    const GValue *value =
        gst_structure_get_value (gst_caps_get_structure (input, 0), fields[i]);

    if (value)
      gst_caps_set_value (caps, fields[i], value);
  }
}

/* Adds to the output's caps how many values its channel and setting take. */
static void
describe_keys (GstClElement *self, const GstClConfiguration *config)
{
  const GstRecordTable *table = get_private (self)->analysis->info.table;
  const GstStructure *input = gst_caps_get_structure (config->caps, 0);
  gint channels = 0, cycle = 0;

  if (config->table) {
    gst_structure_get_int (input, "channels", &channels);
    gst_structure_get_int (input, "cycle", &cycle);
  } else {
    /* A program has only the key `record`, whatever it names its results. */
    if (gst_record_table_get_n_keys (table) > 1 && config->info->channels > 1)
      channels = (gint) config->info->channels;
    cycle = (gint) gst_record_element_get_cycle (GST_RECORD_ELEMENT (self));
  }

  if (channels > 0 && gst_record_table_find_column (table, "channel"))
    gst_caps_set_simple (
        config->output_caps, "channels", G_TYPE_INT, channels, NULL);
  if (cycle > 0 && gst_record_table_find_column (table, "setting"))
    gst_caps_set_simple (config->output_caps, "cycle", G_TYPE_INT, cycle, NULL);
}

static void
describe_output (GstClElement *self, GstClConfiguration *config)
{
  const GstClTableElementClass *klass = GST_CL_TABLE_ELEMENT_GET_CLASS (self);

  describe_records (config->output_caps, config);
  describe_keys (self, config);
  if (klass->describe_output)
    klass->describe_output (GST_CL_TABLE_ELEMENT (self),
        gst_caps_get_structure (config->output_caps, 0));
}

static gboolean
gst_cl_table_element_configure (
    GstClElement *self, GstClConfiguration *config, GError **error)
{
  GstClTableElementPrivate *priv = get_private (self);
  g_autoptr (GstCaps) wanted = gst_pad_peer_query_caps (
      gst_record_element_get_src_pad (GST_RECORD_ELEMENT (self)), NULL);

  priv->pool = config->pool;
  priv->output = choose_output (self, wanted);
  priv->place =
      priv->output == OUTPUT_TABLE && has_downstream (self, is_cl_element)
      ? GST_CL_ROWS_ON_DEVICE
      : GST_CL_ROWS_ON_HOST;
  priv->tells_coverage = !config->table && priv->output == OUTPUT_TABLE &&
      (priv->place == GST_CL_ROWS_ON_DEVICE ||
          has_downstream (self, gst_record_element_is_payloader));
  GST_INFO_OBJECT (self,
      "The rows leave as %s, and are needed on the %s, since downstream takes "
      "%" GST_PTR_FORMAT,
      priv->output == OUTPUT_CSV ? "CSV" : "a table",
      priv->place == GST_CL_ROWS_ON_DEVICE ? "device" : "host", wanted);

  set_analysis (self,
      GST_CL_TABLE_ELEMENT_GET_CLASS (self)->create_analysis (
          GST_CL_TABLE_ELEMENT (self),
          &(GstClTableSetup){ config->pool, config->caps, config->info,
              config->table, priv->place },
          error));
  if (!priv->analysis)
    return FALSE;

  const GstClAnalysisInfo *info = &priv->analysis->info;
  g_autoptr (GstCaps) caps = priv->output == OUTPUT_CSV
      ? gst_record_csv_make_caps (info->table)
      : gst_record_table_to_caps (info->table);

  if (priv->caps && !gst_caps_is_equal (caps, priv->caps)) {
    g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
        "The input's new caps would change the columns in the middle of the "
        "table: stop the pipeline to change channels or measures");
    return FALSE;
  }

  config->output_caps = gst_caps_copy (caps);
  if (priv->output == OUTPUT_TABLE)
    describe_output (self, config);
  if (!check_downstream (self, config->output_caps, wanted, error))
    return FALSE;

  gst_cl_output_queue_set_depth (priv->queue, info->depth);
  gst_caps_replace (&priv->caps, caps);
  config->launch_records = info->launch_records;
  config->mode = info->mode;
  config->reads_host = info->reads_host;
  return TRUE;
}

/* The analysis. */

static gboolean
gst_cl_table_element_submit (GstClElement *self, GstClJob *job,
    const GstClSlice *records, GstBufferList *outputs, GError **error)
{
  GstClTableElementPrivate *priv = get_private (self);

  if (!gst_cl_analysis_enqueue (priv->analysis, job, records, outputs, error) ||
      !gst_cl_download_start (job, outputs, priv->place, error))
    return FALSE;

  priv->n_records += records->count;
  priv->end = records->first + records->count;
  priv->job_is_quick = gst_cl_job_get_size (job) <= MAX_QUICK_JOB_SIZE;
  for (guint i = 0; i < gst_buffer_list_length (outputs); i++)
    GST_BUFFER_PTS (gst_buffer_list_get (outputs, i)) = records->pts;
  return TRUE;
}

gboolean
gst_cl_table_element_finish_results (GstClTableElement *self, GstClJob *job,
    GstBufferList *results, GError **error)
{
  for (guint i = 0; i < gst_buffer_list_length (results); i++)
    GST_BUFFER_OFFSET_END (gst_buffer_list_get (results, i)) =
        gst_record_element_get_position (GST_RECORD_ELEMENT (self));
  return gst_cl_download_start (job, results, get_private (self)->place, error);
}

static gboolean
gst_cl_table_element_drain (
    GstClElement *self, GstClJob *job, GstBufferList *outputs, GError **error)
{
  return gst_cl_analysis_drain (
             get_private (self)->analysis, job, outputs, error) &&
      gst_cl_table_element_finish_results (
          GST_CL_TABLE_ELEMENT (self), job, outputs, error);
}

static void
gst_cl_table_element_reset (GstClElement *self)
{
  interrupt_analysis (self);
  gst_cl_output_queue_pause (get_private (self)->queue);
  gst_cl_analysis_reset (get_private (self)->analysis);
  get_private (self)->n_records = 0;
}

static void
gst_cl_table_element_release (GstClElement *self)
{
  set_analysis (self, NULL);
}

/* States and properties. */

static void
gst_cl_table_element_add_stats (GstClElement *self, GstStructure *stats)
{
  const GstClLatencySummary latency = summarise_latency (self);

  gst_structure_set (stats, "latency-median", G_TYPE_UINT64, latency.median,
      "latency-99", G_TYPE_UINT64, latency.p99, "latency-max", G_TYPE_UINT64,
      latency.max, NULL);
}

static GstStateChangeReturn
gst_cl_table_element_change_state (
    GstElement *element, GstStateChange transition)
{
  GstClTableElementPrivate *priv = get_private (element);

  if (transition == GST_STATE_CHANGE_READY_TO_PAUSED) {
    GST_OBJECT_LOCK (element);
    priv->output = priv->output_setting;
    GST_OBJECT_UNLOCK (element);
    gst_cl_latency_reset (gst_cl_output_queue_get_latency (priv->queue));
  }

  const GstStateChangeReturn result =
      GST_ELEMENT_CLASS (gst_cl_table_element_parent_class)
          ->change_state (element, transition);

  if (transition == GST_STATE_CHANGE_PAUSED_TO_READY) {
    gst_cl_output_queue_discard (priv->queue);
    gst_clear_caps (&priv->caps);
    priv->n_records = 0;
  }
  return result;
}

static void
gst_cl_table_element_set_property (
    GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GST_OBJECT_LOCK (object);
  if (id == PROP_OUTPUT)
    get_private (object)->output_setting = g_value_get_enum (value);
  else
    G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
  GST_OBJECT_UNLOCK (object);
}

static void
gst_cl_table_element_get_property (
    GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GST_OBJECT_LOCK (object);
  if (id == PROP_OUTPUT)
    g_value_set_enum (value, get_private (object)->output_setting);
  else
    G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
  GST_OBJECT_UNLOCK (object);
}

static void
gst_cl_table_element_constructed (GObject *object)
{
  G_OBJECT_CLASS (gst_cl_table_element_parent_class)->constructed (object);

  get_private (object)->queue =
      gst_cl_output_queue_new (GST_RECORD_ELEMENT (object), NULL);
  gst_pad_set_activatemode_function (
      gst_record_element_get_src_pad (GST_RECORD_ELEMENT (object)),
      gst_cl_table_element_activate_mode);
}

static void
gst_cl_table_element_finalize (GObject *object)
{
  gst_cl_output_queue_free (get_private (object)->queue);

  G_OBJECT_CLASS (gst_cl_table_element_parent_class)->finalize (object);
}

static void
gst_cl_table_element_class_init (GstClTableElementClass *klass)
{
  static const GEnumValue outputs[] = {
    { OUTPUT_CSV, "Text, with a header line", "csv" },
    { OUTPUT_TABLE, "Binary rows, which the caps describe", "table" },
    { OUTPUT_AUTO, "A table if the next element takes no CSV, and else CSV",
        "auto" },
    { 0 },
  };
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstClElementClass *cl_class = GST_CL_ELEMENT_CLASS (klass);

  object_class->constructed = gst_cl_table_element_constructed;
  object_class->finalize = gst_cl_table_element_finalize;
  object_class->set_property = gst_cl_table_element_set_property;
  object_class->get_property = gst_cl_table_element_get_property;
  element_class->change_state = gst_cl_table_element_change_state;
  cl_class->configure = gst_cl_table_element_configure;
  cl_class->submit = gst_cl_table_element_submit;
  cl_class->drain = gst_cl_table_element_drain;
  cl_class->reset = gst_cl_table_element_reset;
  cl_class->release = gst_cl_table_element_release;
  cl_class->add_stats = gst_cl_table_element_add_stats;
  cl_class->push = gst_cl_table_element_push;
  cl_class->push_event = gst_cl_table_element_push_event;
  cl_class->preroll = gst_cl_table_element_preroll;

  g_object_class_install_property (object_class, PROP_OUTPUT,
      g_param_spec_enum ("output", "Output", "How the rows are written",
          g_enum_register_static ("GstClTableOutput", outputs), OUTPUT_AUTO,
          G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS |
              GST_PARAM_MUTABLE_READY));

  gst_element_class_add_static_pad_template (element_class, &src_template);
}

static void
gst_cl_table_element_init (GstClTableElement *self)
{
  get_private (self)->output_setting = OUTPUT_AUTO;
}
