/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclrecordfilter.h"

#include "core/base/gstrecordproperties.h"
#include "core/records/gstrecordreport.h"
#include "gstfilterchain.h"
#include "gstfilterprogram.h"

struct _GstClRecordFilter {
  GstClTransform parent;

  /* Under the object lock. */
  gchar *steps; /* the property `chain` */
  guint batch;
  GstClMode mode;

  GstProgramOptions *options;
  GstFilterProgram *program;
  GstFilterChain *chain; /* under the stream lock */

  /* This is set before the pads become active, and stays while they are. */
  gboolean runs_program;
};

enum {
  PROP_CHAIN = 1,
  PROP_BATCH,
  PROP_MODE,
};

static GstStaticPadTemplate src_template = GST_STATIC_PAD_TEMPLATE ("src",
    GST_PAD_SRC, GST_PAD_ALWAYS,
    GST_STATIC_CAPS (
        GST_RECORD_CAPS_MAKE (GST_RECORD_FORMATS) ", parsed = (boolean) true"));

G_DEFINE_TYPE (GstClRecordFilter, gst_cl_record_filter, GST_TYPE_CL_TRANSFORM)
GST_ELEMENT_REGISTER_DEFINE (
    clrecordfilter, "clrecordfilter", GST_RANK_NONE, GST_TYPE_CL_RECORD_FILTER);

static GstClElementClass *
get_parent_class (void)
{
  return gst_cl_record_filter_parent_class;
}

/* Returns: (transfer none) (nullable): the program, if the element runs one */
static GstFilterProgram *
get_program (gpointer element)
{
  GstClRecordFilter *self = element;

  return self->runs_program ? self->program : NULL;
}

/* Negotiation. */

/* Times need a side queue, and on a GPU waiting for that adds latency. */
static gboolean
configure_chain (GstClRecordFilter *self, const gchar *steps,
    GstClConfiguration *config, GError **error)
{
  self->chain = gst_filter_chain_new (config->pool, steps,
      gst_cl_element_use_exact_sums (GST_CL_ELEMENT (self), NULL),
      config->mode == GST_CL_MODE_THROUGHPUT, error);
  if (!self->chain)
    return FALSE;

  if (config->mode == GST_CL_MODE_RESIDENT)
    gst_record_report_warning (
        self, GST_CL_MODE_FALL_BACK "a chain's kernels have to be launched");
  gst_program_options_set_times (
      self->options, gst_filter_chain_get_times (self->chain));
  config->queue = gst_filter_chain_get_queue (self->chain);
  config->launch_records = gst_filter_chain_get_launch_records (self->chain);
  config->output_caps = gst_record_info_to_caps (
      gst_filter_chain_get_output (self->chain), config->caps);
  return TRUE;
}

static gboolean
gst_cl_record_filter_configure (
    GstClTransform *transform, GstClConfiguration *config, GError **error)
{
  GstClRecordFilter *self = GST_CL_RECORD_FILTER (transform);

  GST_OBJECT_LOCK (self);
  g_autofree gchar *steps =
      self->steps && *self->steps ? g_strdup (self->steps) : NULL;
  const guint batch = self->batch;
  config->mode = self->mode;
  GST_OBJECT_UNLOCK (self);

  if (self->runs_program && steps)
    return gst_record_refuse_setting (error,
        "chain and program are both set: give each its own clrecordfilter");
  if (self->runs_program)
    return gst_filter_program_configure (self->program, batch, config, error);
  if (!gst_program_options_check_unused (self->options, error))
    return FALSE;
  if (!steps)
    return gst_record_refuse_setting (error,
        "neither chain nor program is set: list steps, as in "
        "chain=\"baseline(0:100),smooth(21)\", or name a file of OpenCL "
        "kernels, as in program=file.cl batch=1000");
  if (batch > 0)
    return gst_record_refuse_setting (error,
        "batch: only a program has batches, and a chain takes each record "
        "alone");
  return configure_chain (self, steps, config, error);
}

static void
gst_cl_record_filter_release (GstClElement *element)
{
  GstClRecordFilter *self = GST_CL_RECORD_FILTER (element);

  gst_filter_program_release (self->program);
  g_clear_pointer (&self->chain, gst_filter_chain_free);
}

static GstMemory *
gst_cl_record_filter_enqueue (GstClTransform *transform, GstClJob *job,
    const GstClSlice *records, GError **error)
{
  return gst_filter_chain_enqueue (
      GST_CL_RECORD_FILTER (transform)->chain, job, records, error);
}

/* The functions that a program takes over. */

static gboolean
gst_cl_record_filter_submit (GstClElement *self, GstClJob *job,
    const GstClSlice *records, GstBufferList *outputs, GError **error)
{
  GstFilterProgram *program = get_program (self);

  return program
      ? gst_filter_program_submit (program, job, records, outputs, error)
      : get_parent_class ()->submit (self, job, records, outputs, error);
}

static gboolean
gst_cl_record_filter_drain (GstClElement *element, GstClJob *job,
    GstBufferList *outputs, GError **error)
{
  GstClRecordFilter *self = GST_CL_RECORD_FILTER (element);

  if (self->runs_program)
    return gst_filter_program_drain (self->program, job, outputs, error);

  gst_filter_chain_finish (self->chain);
  gst_program_options_report (self->options, TRUE);
  return TRUE;
}

static void
gst_cl_record_filter_reset (GstClElement *self)
{
  GstFilterProgram *program = get_program (self);

  if (program)
    gst_filter_program_reset (program);
  else
    get_parent_class ()->reset (self);
}

static GstFlowReturn
gst_cl_record_filter_push (
    GstClElement *self, GstBuffer *output, GstClFence *fence)
{
  GstFilterProgram *program = get_program (self);

  return program ? gst_filter_program_push (program, output, fence)
                 : get_parent_class ()->push (self, output, fence);
}

static gboolean
gst_cl_record_filter_push_event (GstClElement *self, GstEvent *event)
{
  GstFilterProgram *program = get_program (self);

  return program ? gst_filter_program_push_event (program, event)
                 : get_parent_class ()->push_event (self, event);
}

static gboolean
gst_cl_record_filter_activate_mode (
    GstPad *pad, GstObject *parent, GstPadMode mode, gboolean active)
{
  GstFilterProgram *program = get_program (parent);

  return mode == GST_PAD_MODE_PUSH &&
      (!program || gst_filter_program_set_active (program, active));
}

/* States. */

static void
gst_cl_record_filter_start (GstRecordElement *element)
{
  GstClRecordFilter *self = GST_CL_RECORD_FILTER (element);

  GST_RECORD_ELEMENT_CLASS (get_parent_class ())->start (element);
  gst_program_options_reset (self->options);
  self->runs_program = gst_program_options_has_program (self->options);
}

static void
gst_cl_record_filter_stop (GstRecordElement *element)
{
  GST_RECORD_ELEMENT_CLASS (get_parent_class ())->stop (element);
  gst_filter_program_stop (GST_CL_RECORD_FILTER (element)->program);
}

/* Properties. */

static void
gst_cl_record_filter_add_stats (GstClElement *element, GstStructure *stats)
{
  gst_program_options_add_stats (
      GST_CL_RECORD_FILTER (element)->options, stats);
}

static void
gst_cl_record_filter_set_property (
    GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GstClRecordFilter *self = GST_CL_RECORD_FILTER (object);

  if (gst_program_options_set (self->options, id, value))
    return;

  GST_OBJECT_LOCK (self);
  switch (id) {
    case PROP_CHAIN:
      g_free (self->steps);
      self->steps = g_value_dup_string (value);
      break;
    case PROP_BATCH:
      self->batch = g_value_get_uint (value);
      break;
    case PROP_MODE:
      self->mode = g_value_get_enum (value);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
  }
  GST_OBJECT_UNLOCK (self);
}

static void
gst_cl_record_filter_get_property (
    GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GstClRecordFilter *self = GST_CL_RECORD_FILTER (object);

  if (gst_program_options_get (self->options, id, value))
    return;

  GST_OBJECT_LOCK (self);
  switch (id) {
    case PROP_CHAIN:
      g_value_set_string (value, self->steps);
      break;
    case PROP_BATCH:
      g_value_set_uint (value, self->batch);
      break;
    case PROP_MODE:
      g_value_set_enum (value, self->mode);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
  }
  GST_OBJECT_UNLOCK (self);
}

static void
gst_cl_record_filter_constructed (GObject *object)
{
  GstClRecordFilter *self = GST_CL_RECORD_FILTER (object);

  G_OBJECT_CLASS (get_parent_class ())->constructed (object);

  self->program = gst_filter_program_new (GST_CL_ELEMENT (self), self->options);
  gst_pad_set_activatemode_function (
      gst_record_element_get_src_pad (GST_RECORD_ELEMENT (self)),
      gst_cl_record_filter_activate_mode);
}

static void
gst_cl_record_filter_finalize (GObject *object)
{
  GstClRecordFilter *self = GST_CL_RECORD_FILTER (object);

  g_free (self->steps);
  gst_filter_program_free (self->program);
  gst_program_options_free (self->options);

  G_OBJECT_CLASS (get_parent_class ())->finalize (object);
}

static void
gst_cl_record_filter_class_init (GstClRecordFilterClass *klass)
{
  const GParamFlags flags =
      G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_READY;
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstClElementClass *cl_class = GST_CL_ELEMENT_CLASS (klass);

  object_class->constructed = gst_cl_record_filter_constructed;
  object_class->finalize = gst_cl_record_filter_finalize;
  object_class->set_property = gst_cl_record_filter_set_property;
  object_class->get_property = gst_cl_record_filter_get_property;
  GST_RECORD_ELEMENT_CLASS (klass)->start = gst_cl_record_filter_start;
  GST_RECORD_ELEMENT_CLASS (klass)->stop = gst_cl_record_filter_stop;
  cl_class->submit = gst_cl_record_filter_submit;
  cl_class->drain = gst_cl_record_filter_drain;
  cl_class->reset = gst_cl_record_filter_reset;
  cl_class->release = gst_cl_record_filter_release;
  cl_class->add_stats = gst_cl_record_filter_add_stats;
  cl_class->push = gst_cl_record_filter_push;
  cl_class->push_event = gst_cl_record_filter_push_event;
  GST_CL_TRANSFORM_CLASS (klass)->configure = gst_cl_record_filter_configure;
  GST_CL_TRANSFORM_CLASS (klass)->enqueue = gst_cl_record_filter_enqueue;

  g_object_class_install_property (object_class, PROP_CHAIN,
      g_param_spec_string ("chain", "Chain",
          "The steps that each record goes through, such as "
          "baseline(0:100),lowpass(5MHz). Set either this or program",
          NULL, flags));
  gst_program_options_install (object_class,
      "An OpenCL C file whose kernels run on each batch, as its //! lines "
      "say, and whose output becomes the records");
  g_object_class_install_property (object_class, PROP_BATCH,
      g_param_spec_uint ("batch", "Batch",
          "Record numbers for each run of the program, which needs this", 0,
          G_MAXUINT, 0, flags));
  g_object_class_install_property (object_class, PROP_MODE,
      g_param_spec_enum ("mode", "Mode",
          "Whether to aim at records a second, or at the time from a buffer to "
          "its output, which keeps a processor core busy",
          GST_TYPE_CL_MODE, GST_CL_MODE_THROUGHPUT, flags));

  gst_element_class_add_static_pad_template (element_class, &src_template);
  gst_element_class_set_static_metadata (element_class, "Record filter",
      "Filter/Records", "Shapes records on an OpenCL device",
      "The gst-clrecords authors");
  gst_record_properties_enforce_ranges (element_class);
}

static void
gst_cl_record_filter_init (GstClRecordFilter *self)
{
  self->options = gst_program_options_new (GST_ELEMENT (self));
}
