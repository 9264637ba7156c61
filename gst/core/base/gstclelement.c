/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclelement.h"

#include "core/opencl/gstcljobtracker.h"
#include "core/opencl/gstclpinned.h"
#include "core/records/gstrecordlog.h"
#include "gstclbinding.h"
#include "gstclinput.h"
#include "gstrecordframer.h"

#define GST_CAT_DEFAULT GST_RECORD_LOG_CATEGORY (ELEMENT)

typedef struct {
  GstClBinding binding;
  guint64 records;     /* under the object lock */
  gdouble largest_sum; /* of the output; under the object lock */
  gint gap_due;        /* atomic: preroll_again() is on its way */

  /* From READY to PAUSED, and back. */
  GstClPool *pool;
  GstAllocator *pinned;
  GstClInput *input;
  GstClJobTracker *tracker;

  /* Under the stream lock. */
  gboolean configured;
  GstRecordInfo info;
  GstClMode mode;
  GstClockTime position; /* for gaps */
} GstClElementPrivate;

enum {
  PROP_DEVICE = 1,
  PROP_STATS,
};

static GstStaticPadTemplate sink_template =
    GST_STATIC_PAD_TEMPLATE ("sink", GST_PAD_SINK, GST_PAD_ALWAYS,
        GST_STATIC_CAPS (GST_RECORD_CAPS_MAKE (GST_RECORD_FORMATS)));

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (
    GstClElement, gst_cl_element, GST_TYPE_RECORD_ELEMENT)

static GstClElementPrivate *
get_private (gpointer self)
{
  return gst_cl_element_get_instance_private (self);
}

const GstRecordInfo *
gst_cl_element_use_exact_sums (GstClElement *self, gdouble *largest_sum)
{
  GstClElementPrivate *priv = get_private (self);
  const gdouble largest = priv->info.format->is_float && priv->info.parsed
      ? gst_cl_input_query_largest_sum (priv->input)
      : 0;

  if (largest > GST_CL_MAX_EXACT_FLOAT) {
    GST_INFO_OBJECT (self, "Reading exact sums, which can reach %g", largest);
    priv->info.format = gst_cl_pair_format ();
  }
  if (largest_sum)
    *largest_sum = largest;
  return &priv->info;
}

/* Data flow. A function that sets its GError returns GST_FLOW_ERROR. */

/* Takes @job. */
static GstFlowReturn
dispatch (
    GstClElement *self, GstClJob *job, GstBufferList *outputs, GError **error)
{
  GstClJobTracker *tracker = get_private (self)->tracker;
  const gboolean has_output = gst_buffer_list_length (outputs) > 0;
  GstFlowReturn flow = GST_FLOW_OK;

  if (!gst_cl_job_tracker_commit (tracker, job, has_output, error)) {
    gst_cl_job_free (job);
    return GST_FLOW_ERROR;
  }

  GstClFence *job_fence = gst_cl_job_get_fence (job);
  g_autoptr (GstClFence) fence =
      job_fence ? gst_cl_fence_ref (job_fence) : NULL;

  /* A push may block, and the tracker's timer must then be able to free the
   * job. Low latency saves that step for a job without commands. */
  g_autoptr (GstClJob) spent =
      !fence && get_private (self)->mode != GST_CL_MODE_THROUGHPUT ? job : NULL;

  if (!spent)
    gst_cl_job_tracker_keep (tracker, job);
  while (flow == GST_FLOW_OK && gst_buffer_list_length (outputs) > 0) {
    GstBuffer *output = gst_buffer_ref (gst_buffer_list_get (outputs, 0));

    gst_buffer_list_remove (outputs, 0, 1);
    flow = GST_CL_ELEMENT_GET_CLASS (self)->push (self, output, fence);
  }

  /* This comes last, so that freeing jobs does not delay the output. */
  gst_cl_job_tracker_make_room (tracker);
  return flow;
}

/* Takes @job. */
static GstFlowReturn
submit (GstClElement *self, GstClJob *job, GstClSlice *records, GError **error)
{
  GstClElementPrivate *priv = get_private (self);
  g_autoptr (GstBufferList) outputs = gst_buffer_list_new ();

  GST_LOG_OBJECT (self, "%u records from %" G_GUINT64_FORMAT, records->count,
      records->first);
  GST_OBJECT_LOCK (self);
  priv->records += records->count;
  GST_OBJECT_UNLOCK (self);

  if (priv->mode != GST_CL_MODE_THROUGHPUT)
    gst_cl_job_set_low_latency (job);
  if (!GST_CL_ELEMENT_GET_CLASS (self)->submit (
          self, job, records, outputs, error)) {
    gst_cl_job_free (job);
    return GST_FLOW_ERROR;
  }
  return dispatch (self, job, outputs, error);
}

static GstFlowReturn
gst_cl_element_process (
    GstRecordElement *element, GstBuffer *input, GError **error)
{
  GstClElementPrivate *priv = get_private (element);
  const GstClockTime pts = gst_record_element_get_pts (element, input);
  GstFlowReturn flow = GST_FLOW_OK;
  GstClSlice records;
  GstClJob *job;

  if (GST_CLOCK_TIME_IS_VALID (pts))
    priv->position = pts;
  if (!gst_cl_input_push (priv->input, input, error))
    return GST_FLOW_ERROR;

  /* An unlinked branch of a tee still gets input, and must keep its place. */
  while ((flow == GST_FLOW_OK || flow == GST_FLOW_NOT_LINKED) &&
      (job = gst_cl_input_take (priv->input, &records, error))) {
    records.pts = pts;
    flow = submit (GST_CL_ELEMENT (element), job, &records, error);
  }
  gst_cl_input_discard (priv->input);
  return *error ? GST_FLOW_ERROR : flow;
}

static GstFlowReturn
run_job (GstClElement *self, GstClElementJobFunc func, GError **error)
{
  g_autoptr (GstBufferList) outputs = gst_buffer_list_new ();
  g_autoptr (GstClJob) job = gst_cl_job_new_for_work (get_private (self)->pool);

  if (!func (self, job, outputs, error))
    return GST_FLOW_ERROR;
  return dispatch (self, g_steal_pointer (&job), outputs, error);
}

GstFlowReturn
gst_cl_element_run_job (GstClElement *self, GstClElementJobFunc func)
{
  g_autoptr (GError) error = NULL;
  const GstFlowReturn flow = run_job (self, func, &error);

  if (error)
    gst_record_element_fail_after_output (GST_RECORD_ELEMENT (self), error);
  return flow;
}

/* Also waits until all the output so far is known to be good. */
static GstFlowReturn
gst_cl_element_drain (GstRecordElement *element, GError **error)
{
  GstClElement *self = GST_CL_ELEMENT (element);
  GstClElementPrivate *priv = get_private (self);
  const GstClElementJobFunc drain = GST_CL_ELEMENT_GET_CLASS (self)->drain;
  const GstFlowReturn flow = drain ? run_job (self, drain, error) : GST_FLOW_OK;

  gst_cl_job_tracker_drain (priv->tracker);
  return *error || !gst_cl_job_tracker_check (priv->tracker, error)
      ? GST_FLOW_ERROR
      : flow;
}

static void
gst_cl_element_flush (GstRecordElement *self)
{
  if (get_private (self)->configured)
    GST_CL_ELEMENT_GET_CLASS (self)->reset (GST_CL_ELEMENT (self));
}

/* Negotiation. */

static void
release (GstClElement *self)
{
  gst_cl_job_tracker_drain (get_private (self)->tracker);
  get_private (self)->configured = FALSE;
  if (GST_CL_ELEMENT_GET_CLASS (self)->release)
    GST_CL_ELEMENT_GET_CLASS (self)->release (self);
}

static gboolean
gst_cl_element_configure (GstRecordElement *element,
    const GstRecordLayout *layout, GstRecordFraming *framing, GError **error)
{
  GstClElement *self = GST_CL_ELEMENT (element);
  GstClElementClass *klass = GST_CL_ELEMENT_GET_CLASS (self);
  GstClElementPrivate *priv = get_private (self);
  const GstClDevice *device = &gst_cl_pool_get_context (priv->pool)->device;
  GstClConfiguration config = { priv->pool, layout->caps, &priv->info,
    layout->table };

  GST_INFO_OBJECT (
      self, "%" GST_PTR_FORMAT " on %s", layout->caps, device->name);

  release (self);
  priv->info = layout->info;
  priv->configured =
      gst_cl_device_check_size (
          device, gst_record_info_get_size (&priv->info), "A record", error) &&
      klass->configure (self, &config, error);

  g_autoptr (GstCaps) output_caps = config.output_caps;

  if (!priv->configured)
    return FALSE;
  if (config.mode != GST_CL_MODE_THROUGHPUT && !config.reads_host &&
      !gst_cl_job_reserve_staging (
          priv->pool, gst_record_info_get_size (&priv->info), error))
    return FALSE;

  GST_INFO_OBJECT (self,
      "A launch has up to %u records, and gives %" GST_PTR_FORMAT,
      config.launch_records, output_caps);
  priv->mode = config.mode;
  GST_OBJECT_LOCK (self);
  priv->largest_sum = config.largest_sum;
  GST_OBJECT_UNLOCK (self);
  framing->allocator = priv->pinned;
  framing->gather = config.mode == GST_CL_MODE_THROUGHPUT;
  gst_cl_input_configure (priv->input, &priv->info, config.launch_records,
      config.reads_host, config.queue);
  klass->push_event (self, gst_event_new_caps (output_caps));
  return TRUE;
}

/* Events and queries. */

static void
push_gap (GstClElement *self)
{
  GST_CL_ELEMENT_GET_CLASS (self)->push_event (
      self, gst_event_new_gap (get_private (self)->position, 0));
}

static gboolean
gst_cl_element_forward_event (GstRecordElement *self, GstEvent *event)
{
  if (GST_EVENT_TYPE (event) == GST_EVENT_SEGMENT) {
    const GstSegment *segment;

    gst_event_parse_segment (event, &segment);
    get_private (self)->position = segment->start;
  }
  return GST_CL_ELEMENT_GET_CLASS (self)->push_event (
      GST_CL_ELEMENT (self), event);
}

static gboolean
gst_cl_element_begin (GstRecordElement *self, GstEvent *segment, GError **error)
{
  gst_cl_element_forward_event (self, gst_event_ref (segment));
  GST_CL_ELEMENT_GET_CLASS (self)->preroll (GST_CL_ELEMENT (self));
  return TRUE;
}

/* Unparsed input is offered no pool, because filesrc would push the pool's
 * buffers at their full size, however little it had read. */
static void
propose_allocation (GstAllocator *pinned, GstQuery *query)
{
  GstRecordInfo info;
  GstCaps *caps;

  gst_query_parse_allocation (query, &caps, NULL);
  if (!caps || !gst_caps_is_fixed (caps) ||
      !gst_record_info_from_caps (&info, caps, NULL) || !info.parsed)
    return;

  const guint64 size = gst_record_info_get_size (&info);
  if (size <= G_MAXUINT)
    gst_cl_pinned_allocator_propose (
        pinned, query, MAX (GST_RECORD_FRAMER_BLOCK_SIZE / size, 1) * size);
}

static gboolean
gst_cl_element_query (GstRecordElement *self, GstPad *pad, GstQuery *query)
{
  GstClElementPrivate *priv = get_private (self);

  GST_OBJECT_LOCK (self);
  const gdouble largest_sum = priv->largest_sum;
  GST_OBJECT_UNLOCK (self);

  switch (GST_QUERY_TYPE (query)) {
    case GST_QUERY_ALLOCATION:
      propose_allocation (priv->pinned, query);
      return TRUE;
    case GST_QUERY_DRAIN:
      gst_cl_job_tracker_drain (priv->tracker);
      return TRUE;
    default:
      return gst_cl_input_answer_largest_sum (query, largest_sum) ||
          gst_cl_binding_answer (&priv->binding, query) ||
          GST_RECORD_ELEMENT_CLASS (gst_cl_element_parent_class)
              ->query (self, pad, query);
  }
}

/* How output leaves by default. */

static GstFlowReturn
gst_cl_element_push (GstClElement *self, GstBuffer *output, GstClFence *fence)
{
  return gst_pad_push (
      gst_record_element_get_src_pad (GST_RECORD_ELEMENT (self)), output);
}

static gboolean
gst_cl_element_push_event (GstClElement *self, GstEvent *event)
{
  return gst_pad_push_event (
      gst_record_element_get_src_pad (GST_RECORD_ELEMENT (self)), event);
}

/* States and properties. */

/* A stream that has gone silent would not notice that a job has failed. */
static void
report_failed_job (GstElement *element, gpointer unused)
{
  GstRecordElement *self = GST_RECORD_ELEMENT (element);
  GstPad *sinkpad = gst_record_element_get_sink_pad (self);
  g_autoptr (GError) error = NULL;

  GST_PAD_STREAM_LOCK (sinkpad);
  if (gst_pad_is_active (sinkpad) &&
      !gst_cl_job_tracker_check (get_private (self)->tracker, &error))
    gst_record_element_fail_after_output (self, error);
  GST_PAD_STREAM_UNLOCK (sinkpad);
}

static void
job_failed (const GError *error, gpointer self)
{
  gst_element_call_async (self, report_failed_job, NULL, NULL);
}

static void
gst_cl_element_start (GstRecordElement *self)
{
  GstClElementPrivate *priv = get_private (self);

  priv->pool = gst_cl_pool_new (
      gst_cl_binding_get_context (&priv->binding), GST_ELEMENT (self));
  priv->pinned = gst_cl_pinned_allocator_new (priv->pool);
  priv->input =
      gst_cl_input_new (priv->pool, gst_record_element_get_sink_pad (self));
  priv->tracker = gst_cl_job_tracker_new (job_failed, self);

  GST_OBJECT_LOCK (self);
  priv->records = 0;
  GST_OBJECT_UNLOCK (self);
}

static void
gst_cl_element_stop (GstRecordElement *self)
{
  GstClElementPrivate *priv = get_private (self);

  release (GST_CL_ELEMENT (self));
  g_clear_pointer (&priv->tracker, gst_cl_job_tracker_free);
  g_clear_pointer (&priv->input, gst_cl_input_free);
  gst_clear_object (&priv->pinned);
  gst_clear_object (&priv->pool);
}

/* After a pause the sinks have to preroll again. The gap cannot wait for more
 * input, as a tee may be blocked on another branch until then. Nor can the
 * thread that changes the state push it, as a sink would block that thread. */
static void
preroll_again (GstElement *element, gpointer unused)
{
  GstRecordElement *self = GST_RECORD_ELEMENT (element);
  GstPad *sinkpad = gst_record_element_get_sink_pad (self);

  GST_PAD_STREAM_LOCK (sinkpad);
  g_atomic_int_set (&get_private (self)->gap_due, FALSE);
  if (gst_pad_is_active (sinkpad) && gst_record_element_has_begun (self))
    push_gap (GST_CL_ELEMENT (self));
  GST_PAD_STREAM_UNLOCK (sinkpad);
}

static GstStateChangeReturn
gst_cl_element_change_state (GstElement *element, GstStateChange transition)
{
  GstClElementPrivate *priv = get_private (element);

  if (!gst_cl_binding_change_state (&priv->binding, transition))
    return GST_STATE_CHANGE_FAILURE;
  if (transition == GST_STATE_CHANGE_PLAYING_TO_PAUSED &&
      g_atomic_int_compare_and_exchange (&priv->gap_due, FALSE, TRUE))
    gst_element_call_async (element, preroll_again, NULL, NULL);
  return GST_ELEMENT_CLASS (gst_cl_element_parent_class)
      ->change_state (element, transition);
}

static void
gst_cl_element_set_property (
    GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  if (id == PROP_DEVICE)
    gst_cl_binding_set_device (&get_private (object)->binding, value);
  else
    G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
}

static GstStructure *
make_stats (GstClElement *self)
{
  GST_OBJECT_LOCK (self);
  const guint64 records = get_private (self)->records;
  GST_OBJECT_UNLOCK (self);

  GstStructure *stats =
      gst_cl_binding_make_stats (&get_private (self)->binding, records);

  if (GST_CL_ELEMENT_GET_CLASS (self)->add_stats)
    GST_CL_ELEMENT_GET_CLASS (self)->add_stats (self, stats);
  return stats;
}

static void
gst_cl_element_get_property (
    GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  switch (id) {
    case PROP_DEVICE:
      gst_cl_binding_get_device (&get_private (object)->binding, value);
      break;
    case PROP_STATS:
      g_value_take_boxed (value, make_stats (GST_CL_ELEMENT (object)));
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
  }
}

static void
gst_cl_element_finalize (GObject *object)
{
  gst_cl_binding_clear (&get_private (object)->binding);

  G_OBJECT_CLASS (gst_cl_element_parent_class)->finalize (object);
}

static void
gst_cl_element_class_init (GstClElementClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstRecordElementClass *record_class = GST_RECORD_ELEMENT_CLASS (klass);

  object_class->finalize = gst_cl_element_finalize;
  object_class->set_property = gst_cl_element_set_property;
  object_class->get_property = gst_cl_element_get_property;
  element_class->change_state = gst_cl_element_change_state;
  record_class->configure = gst_cl_element_configure;
  record_class->begin = gst_cl_element_begin;
  record_class->process = gst_cl_element_process;
  record_class->drain = gst_cl_element_drain;
  record_class->flush = gst_cl_element_flush;
  record_class->start = gst_cl_element_start;
  record_class->stop = gst_cl_element_stop;
  record_class->push_event = gst_cl_element_forward_event;
  record_class->query = gst_cl_element_query;
  klass->push = gst_cl_element_push;
  klass->push_event = gst_cl_element_push_event;
  klass->preroll = push_gap;

  g_object_class_install_property (
      object_class, PROP_DEVICE, gst_cl_binding_make_device_pspec ());
  g_object_class_install_property (object_class, PROP_STATS,
      g_param_spec_boxed ("stats", "Statistics",
          "The device's name and the records taken in; with a table, also "
          "its latency in nanoseconds, and a program's times in seconds",
          GST_TYPE_STRUCTURE, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));

  gst_element_class_add_static_pad_template (element_class, &sink_template);
}

static void
gst_cl_element_init (GstClElement *self)
{
  gst_cl_binding_init (&get_private (self)->binding, GST_ELEMENT (self));
}
