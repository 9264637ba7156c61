/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstdirectgmasrc.h"

#include "core/base/gstclbinding.h"
#include "core/base/gstrecordproperties.h"
#include "core/base/gstrecordrun.h"
#include "core/records/gstrecordreport.h"
#include "gstcaptureoutput.h"
#include "gstopencard.h"

struct _GstDirectGmaSrc {
  GstPushSrc parent;

  GstClBinding binding;
  GstCaptureOutput output;
  GThread *pausing_thread; /* atomic */

  /* Under the object lock. */
  GstCaptureSettings settings;
  guint64 backlog_peak; /* once the capture is gone */
};

enum {
  PROP_DEVICE = GST_CAPTURE_SETTINGS_N_IDS,
  PROP_STATS,
};

static GstStaticPadTemplate src_template = GST_STATIC_PAD_TEMPLATE ("src",
    GST_PAD_SRC, GST_PAD_ALWAYS,
    GST_STATIC_CAPS (
        GST_RECORD_CAPS_MAKE (GST_RECORD_FORMATS) ", parsed = (boolean) true"));

G_DEFINE_TYPE (GstDirectGmaSrc, gst_direct_gma_src, GST_TYPE_PUSH_SRC)
GST_ELEMENT_REGISTER_DEFINE (
    directgmasrc, "directgmasrc", GST_RANK_NONE, GST_TYPE_DIRECT_GMA_SRC);

/* Streaming. */

static GstFlowReturn
gst_direct_gma_src_create (GstPushSrc *source, GstBuffer **buffer)
{
  GstDirectGmaSrc *self = GST_DIRECT_GMA_SRC (source);

  return gst_capture_output_create (&self->output,
      &gst_cl_binding_get_context (&self->binding)->device, buffer);
}

static void
set_flushing (GstDirectGmaSrc *self, gboolean flushing)
{
  gst_record_barrier_set_flushing (self->output.barrier, flushing);

  GST_OBJECT_LOCK (self);
  if (self->output.capture)
    gst_cl_fifo_interrupt (gst_capture_get_backlog (self->output.capture),
        flushing ? GST_CL_FIFO_READER : GST_CL_FIFO_NONE);
  GST_OBJECT_UNLOCK (self);
}

/* GstBaseSrc 1.26 also unlocks for a pause, and then stops for good if playing
 * resumes before create has returned. No wait here needs to end for a pause. */
static gboolean
gst_direct_gma_src_unlock (GstBaseSrc *source)
{
  GstDirectGmaSrc *self = GST_DIRECT_GMA_SRC (source);

  g_atomic_int_set (&self->output.was_interrupted, TRUE);
  if (g_atomic_pointer_get (&self->pausing_thread) != g_thread_self ())
    set_flushing (self, TRUE);
  return TRUE;
}

static gboolean
gst_direct_gma_src_unlock_stop (GstBaseSrc *source)
{
  set_flushing (GST_DIRECT_GMA_SRC (source), FALSE);
  return TRUE;
}

/* On EOS, GstBaseSrc would end the stream at once and drop the backlog. */
static gboolean
gst_direct_gma_src_send_event (GstElement *element, GstEvent *event)
{
  GstDirectGmaSrc *self = GST_DIRECT_GMA_SRC (element);

  GST_OBJECT_LOCK (self);
  const gboolean finishing = GST_EVENT_TYPE (event) == GST_EVENT_EOS &&
      self->output.capture && gst_capture_finish (self->output.capture);
  GST_OBJECT_UNLOCK (self);

  if (!finishing)
    return GST_ELEMENT_CLASS (gst_direct_gma_src_parent_class)
        ->send_event (element, event);
  gst_event_unref (event);
  return TRUE;
}

/* Negotiation. */

static GstCaps *
gst_direct_gma_src_get_caps (GstBaseSrc *source, GstCaps *filter)
{
  GstDirectGmaSrc *self = GST_DIRECT_GMA_SRC (source);

  GST_OBJECT_LOCK (self);
  g_autoptr (GstCaps) caps = self->output.capture
      ? gst_record_info_to_caps (
            &gst_capture_get_info (self->output.capture)->info, NULL)
      : gst_static_pad_template_get_caps (&src_template);
  GST_OBJECT_UNLOCK (self);

  return filter
      ? gst_caps_intersect_full (filter, caps, GST_CAPS_INTERSECT_FIRST)
      : g_steal_pointer (&caps);
}

static gboolean
gst_direct_gma_src_negotiate (GstBaseSrc *source)
{
  g_autoptr (GstCaps) caps = gst_direct_gma_src_get_caps (source, NULL);

  if (gst_pad_peer_query_accept_caps (GST_BASE_SRC_PAD (source), caps))
    return gst_base_src_set_caps (source, caps);

  g_autofree gchar *text = gst_caps_to_string (caps);
  GST_ELEMENT_ERROR (source, CORE, NEGOTIATION,
      ("Downstream does not take the card's records, which are %s: set length, "
       "channels and sample-rate on this element, not in caps",
          text),
      (NULL));
  return FALSE;
}

/* The backlog is the source's own pool, so it has no use for downstream's. */
static gboolean
gst_direct_gma_src_decide_allocation (GstBaseSrc *source, GstQuery *query)
{
  while (gst_query_get_n_allocation_pools (query) > 0)
    gst_query_remove_nth_allocation_pool (query, 0);
  return TRUE;
}

static gboolean
gst_direct_gma_src_query (GstBaseSrc *source, GstQuery *query)
{
  /* A buffer's timestamp is already in the past when it is pushed, and no sink
   * should delay it further. */
  if (GST_QUERY_TYPE (query) == GST_QUERY_LATENCY) {
    gst_query_set_latency (query, TRUE, 0, GST_CLOCK_TIME_NONE);
    return TRUE;
  }
  return gst_cl_binding_answer (&GST_DIRECT_GMA_SRC (source)->binding, query) ||
      GST_BASE_SRC_CLASS (gst_direct_gma_src_parent_class)
          ->query (source, query);
}

/* States. */

static GstCaptureSettings
copy_settings (GstDirectGmaSrc *self)
{
  GstCaptureSettings settings;

  GST_OBJECT_LOCK (self);
  gst_capture_settings_copy (&settings, &self->settings);
  GST_OBJECT_UNLOCK (self);
  return settings;
}

/* The card's own context must be published before the neighbours look for one.
 */
static gboolean
offer_context_of_card (GstDirectGmaSrc *self)
{
  g_auto (GstCaptureSettings) settings = copy_settings (self);
  g_autoptr (GError) error = NULL;
  cl_context context = gst_open_card_create_context (&settings, &error);

  if (context) {
    gst_cl_binding_offer (&self->binding, context, &error);
    clReleaseContext (context);
  }
  if (error)
    gst_record_report_error (self, error);
  return error == NULL;
}

static gboolean
gst_direct_gma_src_start (GstBaseSrc *source)
{
  GstDirectGmaSrc *self = GST_DIRECT_GMA_SRC (source);
  g_autoptr (GError) error = NULL;
  g_auto (GstCaptureSettings) settings = copy_settings (self);
  g_autoptr (GstClPool) pool = gst_cl_pool_new (
      gst_cl_binding_get_context (&self->binding), GST_ELEMENT (self));
  GstCapture *capture = gst_capture_new (pool, &settings, &error);

  if (!capture) {
    gst_record_report_error (self, error);
    return FALSE;
  }
  gst_capture_output_start (&self->output, capture);
  return TRUE;
}

static gboolean
gst_direct_gma_src_stop (GstBaseSrc *source)
{
  GstDirectGmaSrc *self = GST_DIRECT_GMA_SRC (source);

  GST_OBJECT_LOCK (self);
  g_autoptr (GstCapture) capture = g_steal_pointer (&self->output.capture);
  if (capture)
    self->backlog_peak = gst_capture_get_backlog_peak (capture);
  GST_OBJECT_UNLOCK (self);

  if (capture && !self->output.has_ended)
    gst_capture_account_add_undelivered (&self->output.account, capture);
  return TRUE;
}

static GstStateChangeReturn
gst_direct_gma_src_change_state (GstElement *element, GstStateChange transition)
{
  GstDirectGmaSrc *self = GST_DIRECT_GMA_SRC (element);

  if (!gst_cl_binding_change_state (&self->binding, transition) ||
      (transition == GST_STATE_CHANGE_NULL_TO_READY &&
          !gst_cl_binding_get_context (&self->binding) &&
          !offer_context_of_card (self)))
    return GST_STATE_CHANGE_FAILURE;
  if (transition == GST_STATE_CHANGE_PLAYING_TO_PAUSED) {
    g_atomic_int_set (&self->output.was_paused, TRUE);
    g_atomic_pointer_set (&self->pausing_thread, g_thread_self ());
  }

  const GstStateChangeReturn result = gst_record_run_change_state (element,
      transition, gst_direct_gma_src_parent_class, GST_RECORD_OUTPUT_STREAM);

  if (transition == GST_STATE_CHANGE_PLAYING_TO_PAUSED)
    g_atomic_int_set (&self->output.was_interrupted, TRUE);
  g_atomic_pointer_set (&self->pausing_thread, NULL);
  return result;
}

/* Properties. */

static GstStructure *
make_stats (GstDirectGmaSrc *self)
{
  GST_OBJECT_LOCK (self);
  const GstCaptureAccount stats = self->output.account;
  const guint64 backlog_peak = self->output.capture
      ? gst_capture_get_backlog_peak (self->output.capture)
      : self->backlog_peak;
  GST_OBJECT_UNLOCK (self);

  GstStructure *structure =
      gst_cl_binding_make_stats (&self->binding, stats.records);
  gst_structure_set (structure, "transport", G_TYPE_STRING,
      stats.transport ? stats.transport : "", "records-lost", G_TYPE_UINT64,
      stats.records_lost, "overruns", G_TYPE_UINT64, stats.overruns,
      "backlog-peak", G_TYPE_UINT64, backlog_peak, NULL);
  return structure;
}

static void
gst_direct_gma_src_set_property (
    GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GstDirectGmaSrc *self = GST_DIRECT_GMA_SRC (object);

  if (id == PROP_DEVICE) {
    gst_cl_binding_set_device (&self->binding, value);
    return;
  }

  GST_OBJECT_LOCK (self);
  if (!gst_capture_settings_set (&self->settings, id, value))
    G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
  GST_OBJECT_UNLOCK (self);
}

static void
gst_direct_gma_src_get_property (
    GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GstDirectGmaSrc *self = GST_DIRECT_GMA_SRC (object);

  if (id == PROP_DEVICE) {
    gst_cl_binding_get_device (&self->binding, value);
    return;
  }
  if (id == PROP_STATS) {
    g_value_take_boxed (value, make_stats (self));
    return;
  }

  GST_OBJECT_LOCK (self);
  if (!gst_capture_settings_get (&self->settings, id, value))
    G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
  GST_OBJECT_UNLOCK (self);
}

static void
gst_direct_gma_src_finalize (GObject *object)
{
  GstDirectGmaSrc *self = GST_DIRECT_GMA_SRC (object);

  gst_cl_binding_clear (&self->binding);
  gst_record_barrier_unref (self->output.barrier);
  gst_capture_settings_clear (&self->settings);

  G_OBJECT_CLASS (gst_direct_gma_src_parent_class)->finalize (object);
}

static void
gst_direct_gma_src_class_init (GstDirectGmaSrcClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstBaseSrcClass *source_class = GST_BASE_SRC_CLASS (klass);

  object_class->finalize = gst_direct_gma_src_finalize;
  object_class->set_property = gst_direct_gma_src_set_property;
  object_class->get_property = gst_direct_gma_src_get_property;
  element_class->change_state = gst_direct_gma_src_change_state;
  element_class->send_event = gst_direct_gma_src_send_event;
  source_class->start = gst_direct_gma_src_start;
  source_class->stop = gst_direct_gma_src_stop;
  source_class->get_caps = gst_direct_gma_src_get_caps;
  source_class->negotiate = gst_direct_gma_src_negotiate;
  source_class->decide_allocation = gst_direct_gma_src_decide_allocation;
  source_class->query = gst_direct_gma_src_query;
  source_class->unlock = gst_direct_gma_src_unlock;
  source_class->unlock_stop = gst_direct_gma_src_unlock_stop;
  GST_PUSH_SRC_CLASS (klass)->create = gst_direct_gma_src_create;

  gst_capture_settings_install (object_class);
  g_object_class_install_property (
      object_class, PROP_DEVICE, gst_cl_binding_make_device_pspec ());
  g_object_class_install_property (object_class, PROP_STATS,
      g_param_spec_boxed ("stats", "Statistics",
          "The device's name, the transport, records delivered and lost, "
          "overruns, and the backlog's peak in bytes",
          GST_TYPE_STRUCTURE, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));

  gst_element_class_add_static_pad_template (element_class, &src_template);
  gst_element_class_set_static_metadata (element_class, "Digitizer source",
      "Source/Records/Hardware",
      "Streams a digitizer card's records into an OpenCL device",
      "The gst-clrecords authors");
  gst_record_properties_enforce_ranges (element_class);
}

static void
gst_direct_gma_src_init (GstDirectGmaSrc *self)
{
  gst_cl_binding_init (&self->binding, GST_ELEMENT (self));
  gst_capture_output_init (&self->output, GST_BASE_SRC (self));
  gst_capture_settings_init (&self->settings);
  gst_base_src_set_live (GST_BASE_SRC (self), TRUE);
  gst_base_src_set_format (GST_BASE_SRC (self), GST_FORMAT_TIME);
}
