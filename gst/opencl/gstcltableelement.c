/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstcltableelement.h"

#include "gstclfifo.h"
#include "records/gstrecordbarrier.h"
#include "records/gstrecordcsv.h"

#include <gio/gio.h>

#define MAX_WAITING 32

typedef enum {
  OUTPUT_CSV,
  OUTPUT_TABLE,
} Output;

/* What waits in the FIFO. */
typedef struct {
  GstMiniObject *object; /* an event or a buffer */

  /* If set, the buffer holds results to finish, or is empty to close. */
  GstClAnalysis *analysis;
  GstClFence *fence;
} Item;

typedef struct {
  Output output_setting; /* under the object lock */
  GstClFifo *fifo;
  gint flow;       /* atomic: the last that the task got */
  gboolean failed; /* the task has posted an error */

  /* Changed under both the sink pad's stream lock and the object lock. */
  GstClAnalysis *analysis;

  /* Fixed while the source pad is active, once there are caps. */
  GstCaps *caps;
  Output output;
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
free_item (gpointer data)
{
  Item *item = data;

  g_clear_pointer (&item->object, gst_mini_object_unref);
  g_clear_pointer (&item->fence, gst_cl_fence_unref);
  g_clear_object (&item->analysis);
  g_free (item);
}

/* The source pad's task. */

static GstBuffer *
encode_rows (Output output, const GstRecordTable *table, GArray *rows)
{
  return output == OUTPUT_CSV ? gst_record_csv_write_rows (table, rows)
                              : gst_record_table_write_rows (table, rows);
}

static gboolean
make_rows (const Item *item, GArray *rows, GError **error)
{
  GstBuffer *results = GST_BUFFER (item->object);
  const guint64 first = GST_BUFFER_OFFSET (results);
  GstMapInfo map;

  if (item->fence && !gst_cl_fence_finish (item->fence, error))
    return FALSE;

  if (gst_buffer_n_memory (results) == 0) {
    gst_cl_analysis_close (item->analysis, rows);
  } else if (gst_buffer_map (results, &map, GST_MAP_READ)) {
    gst_cl_analysis_finish (item->analysis, map.data, first,
        GST_BUFFER_OFFSET_END (results) - first, rows);
    gst_buffer_unmap (results, &map);
  } else {
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_READ,
        "The memory with the results could not be read");
    return FALSE;
  }
  return TRUE;
}

/* The rows before the error reach the sinks first. */
static GstFlowReturn
deliver_error (GstClElement *self, const GError *error)
{
  g_autoptr (GstRecordBarrier) barrier = gst_record_barrier_new ();

  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    return GST_FLOW_FLUSHING;

  gst_record_barrier_cross (
      barrier, gst_cl_element_get_src_pad (self), GST_RECORD_BARRIER_CLOSE);
  gst_cl_element_fail (self, error);
  get_private (self)->failed = TRUE;
  return GST_FLOW_ERROR;
}

static GstFlowReturn
deliver_results (GstClElement *self, const Item *item)
{
  GstClTableElementPrivate *priv = get_private (self);
  const GstRecordTable *table = gst_cl_analysis_get_table (item->analysis);
  g_autoptr (GArray) rows = gst_record_table_new_rows (table);
  g_autoptr (GError) error = NULL;

  if (!make_rows (item, rows, &error))
    return deliver_error (self, error);
  if (rows->len == 0)
    return g_atomic_int_get (&priv->flow);

  GstBuffer *buffer = encode_rows (priv->output, table, rows);
  GST_BUFFER_PTS (buffer) = GST_BUFFER_PTS (item->object);
  return gst_pad_push (gst_cl_element_get_src_pad (self), buffer);
}

static void
deliver_next (gpointer data)
{
  GstClElement *self = data;
  GstClTableElementPrivate *priv = get_private (self);
  GstPad *srcpad = gst_cl_element_get_src_pad (self);
  Item *item = gst_cl_fifo_peek (priv->fifo, GST_CL_FIFO_FOREVER);

  if (!item) {
    gst_pad_pause_task (srcpad);
    return;
  }

  /* Once a row is refused or lost, later ones would leave a hole. */
  const GstFlowReturn flow = g_atomic_int_get (&priv->flow);
  const gboolean wanted = flow == GST_FLOW_OK || flow == GST_FLOW_NOT_LINKED;

  if (GST_IS_EVENT (item->object)) {
    if (priv->failed && GST_EVENT_TYPE (item->object) == GST_EVENT_EOS)
      gst_record_await_teardown (srcpad);
    gst_cl_element_check_last_flow (self, GST_EVENT (item->object), flow);
    gst_pad_push_event (srcpad, GST_EVENT (g_steal_pointer (&item->object)));
  } else if (wanted && item->analysis) {
    g_atomic_int_set (&priv->flow, deliver_results (self, item));
  } else if (wanted) {
    g_atomic_int_set (&priv->flow,
        gst_pad_push (srcpad, GST_BUFFER (g_steal_pointer (&item->object))));
  }
  gst_cl_fifo_drop (priv->fifo);
}

static gboolean
start_task (GstClElement *self)
{
  GstClTableElementPrivate *priv = get_private (self);

  priv->failed = FALSE;
  g_atomic_int_set (&priv->flow, GST_FLOW_OK);
  gst_cl_fifo_interrupt (priv->fifo, GST_CL_FIFO_NOBODY);
  return gst_pad_start_task (
      gst_cl_element_get_src_pad (self), deliver_next, self, NULL);
}

static void
interrupt_analysis (GstClElement *self)
{
  GST_OBJECT_LOCK (self);
  if (get_private (self)->analysis)
    gst_cl_analysis_interrupt (get_private (self)->analysis);
  GST_OBJECT_UNLOCK (self);
}

static void
pause_task (GstClElement *self)
{
  gst_cl_fifo_interrupt (get_private (self)->fifo, GST_CL_FIFO_BOTH);
  gst_pad_pause_task (gst_cl_element_get_src_pad (self));
}

/* Call while neither the task nor the sink pad runs. Events that outlast a
 * flush stay on the pad, if that is active. */
static void
discard_items (GstClElement *self)
{
  GstClFifo *fifo = get_private (self)->fifo;
  const Item *item;

  gst_cl_fifo_interrupt (fifo, GST_CL_FIFO_WRITER);
  while ((item = gst_cl_fifo_peek (fifo, 0))) {
    GstEvent *event =
        GST_IS_EVENT (item->object) ? GST_EVENT (item->object) : NULL;

    if (event && GST_EVENT_IS_STICKY (event) &&
        GST_EVENT_TYPE (event) != GST_EVENT_SEGMENT &&
        GST_EVENT_TYPE (event) != GST_EVENT_EOS)
      gst_pad_store_sticky_event (gst_cl_element_get_src_pad (self), event);
    gst_cl_fifo_drop (fifo);
  }
}

static gboolean
gst_cl_table_element_activate_mode (
    GstPad *pad, GstObject *parent, GstPadMode mode, gboolean active)
{
  if (mode != GST_PAD_MODE_PUSH)
    return FALSE;
  if (active)
    return start_task (GST_CL_ELEMENT (parent));

  gst_cl_fifo_interrupt (get_private (parent)->fifo, GST_CL_FIFO_BOTH);
  interrupt_analysis (GST_CL_ELEMENT (parent));
  return gst_pad_stop_task (pad);
}

/* The sink pad's thread. */

/* Takes what @item holds. */
static GstFlowReturn
enqueue_item (GstClElement *self, const Item *item)
{
  GstClTableElementPrivate *priv = get_private (self);

  gst_cl_fifo_push (priv->fifo, g_memdup2 (item, sizeof *item), 1);
  if (!gst_cl_fifo_wait_room (priv->fifo, GST_CL_FIFO_FOREVER))
    return GST_FLOW_FLUSHING;
  return g_atomic_int_get (&priv->flow);
}

static GstFlowReturn
gst_cl_table_element_push (
    GstClElement *self, GstBuffer *results, GstClFence *fence)
{
  if (gst_cl_result_get_fence (results))
    fence = gst_cl_result_get_fence (results);
  return enqueue_item (self,
      &(Item){ GST_MINI_OBJECT (results),
          g_object_ref (get_private (self)->analysis),
          fence ? gst_cl_fence_ref (fence) : NULL });
}

static gboolean
gst_cl_table_element_push_event (GstClElement *self, GstEvent *event)
{
  const GstEventType type = GST_EVENT_TYPE (event);

  if (GST_EVENT_IS_SERIALIZED (event) && type != GST_EVENT_FLUSH_STOP)
    return enqueue_item (self, &(Item){ GST_MINI_OBJECT (event) }) !=
        GST_FLOW_FLUSHING;

  const gboolean pushed =
      gst_pad_push_event (gst_cl_element_get_src_pad (self), event);

  if (type == GST_EVENT_FLUSH_START)
    interrupt_analysis (self);
  if (type == GST_EVENT_FLUSH_START || type == GST_EVENT_FLUSH_STOP)
    pause_task (self);
  if (type == GST_EVENT_FLUSH_STOP &&
      gst_pad_is_active (gst_cl_element_get_src_pad (self))) {
    discard_items (self);
    start_task (self);
  }
  return pushed;
}

static void
gst_cl_table_element_preroll (GstClElement *self)
{
  GstClTableElementPrivate *priv = get_private (self);

  if (priv->output == OUTPUT_CSV)
    enqueue_item (self,
        &(Item){ GST_MINI_OBJECT (gst_record_csv_write_header (
            gst_cl_analysis_get_table (priv->analysis))) });
  else
    GST_CL_ELEMENT_CLASS (gst_cl_table_element_parent_class)->preroll (self);
}

static gboolean
check_downstream (GstClElement *self, GstCaps *caps, GError **error)
{
  g_autoptr (GstCaps) wanted =
      gst_pad_peer_query_caps (gst_cl_element_get_src_pad (self), NULL);
  g_autofree gchar *text = gst_caps_to_string (wanted);

  if (gst_caps_can_intersect (caps, wanted))
    return TRUE;
  g_set_error (error, GST_CORE_ERROR, GST_CORE_ERROR_NEGOTIATION,
      "output: downstream wants %s, which these rows are not: output=csv "
      "gives " GST_RECORD_CSV_MEDIA_TYPE
      ", and output=table gives " GST_RECORD_TABLE_MEDIA_TYPE,
      text);
  return FALSE;
}

static gboolean
gst_cl_table_element_configure (
    GstClElement *self, GstClConfiguration *config, GError **error)
{
  GstClTableElementPrivate *priv = get_private (self);
  GstClTableElement *element = GST_CL_TABLE_ELEMENT (self);

  set_analysis (self,
      GST_CL_TABLE_ELEMENT_GET_CLASS (self)->create_analysis (
          element, config->pool, config->info, error));
  if (!priv->analysis)
    return FALSE;

  const GstRecordTable *table = gst_cl_analysis_get_table (priv->analysis);
  g_autoptr (GstCaps) caps = priv->output == OUTPUT_CSV
      ? gst_record_csv_make_caps (table)
      : gst_record_table_to_caps (table);

  if (priv->caps && !gst_caps_is_equal (caps, priv->caps)) {
    g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
        "The input's new caps would change the columns in the middle of the "
        "table: stop the pipeline to change channels or measures");
    return FALSE;
  }
  if (!check_downstream (self, caps, error))
    return FALSE;

  gst_caps_replace (&priv->caps, caps);
  config->output_caps = g_steal_pointer (&caps);
  config->launch_records = gst_cl_analysis_get_launch_records (priv->analysis);
  return TRUE;
}

static gboolean
gst_cl_table_element_submit (GstClElement *self, GstClJob *job,
    const GstClRecords *records, GstBufferList *outputs, GError **error)
{
  if (!gst_cl_analysis_enqueue (
          get_private (self)->analysis, job, records, outputs, error))
    return FALSE;

  for (guint i = 0; i < gst_buffer_list_length (outputs); i++)
    GST_BUFFER_PTS (gst_buffer_list_get (outputs, i)) = records->pts;
  return TRUE;
}

static gboolean
gst_cl_table_element_drain (
    GstClElement *self, GstClJob *job, GstBufferList *outputs, GError **error)
{
  if (!gst_cl_analysis_drain (
          get_private (self)->analysis, job, outputs, error))
    return FALSE;
  gst_buffer_list_add (outputs, gst_buffer_new ());
  return TRUE;
}

static void
gst_cl_table_element_reset (GstClElement *self)
{
  interrupt_analysis (self);
  pause_task (self);
  gst_cl_analysis_reset (get_private (self)->analysis);
}

static void
gst_cl_table_element_release (GstClElement *self)
{
  set_analysis (self, NULL);
}

/* States and properties. */

static GstStateChangeReturn
gst_cl_table_element_change_state (
    GstElement *element, GstStateChange transition)
{
  GstClTableElementPrivate *priv = get_private (element);

  if (transition == GST_STATE_CHANGE_READY_TO_PAUSED) {
    GST_OBJECT_LOCK (element);
    priv->output = priv->output_setting;
    GST_OBJECT_UNLOCK (element);
  }

  const GstStateChangeReturn result =
      GST_ELEMENT_CLASS (gst_cl_table_element_parent_class)
          ->change_state (element, transition);

  if (transition == GST_STATE_CHANGE_PAUSED_TO_READY) {
    discard_items (GST_CL_ELEMENT (element));
    gst_clear_caps (&priv->caps);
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

  gst_pad_set_activatemode_function (
      gst_cl_element_get_src_pad (GST_CL_ELEMENT (object)),
      gst_cl_table_element_activate_mode);
}

static void
gst_cl_table_element_finalize (GObject *object)
{
  gst_cl_fifo_free (get_private (object)->fifo);

  G_OBJECT_CLASS (gst_cl_table_element_parent_class)->finalize (object);
}

static void
gst_cl_table_element_class_init (GstClTableElementClass *klass)
{
  static const GEnumValue outputs[] = {
    { OUTPUT_CSV, "Text, with a header line", "csv" },
    { OUTPUT_TABLE, "Binary rows, which the caps describe", "table" },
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
  cl_class->push = gst_cl_table_element_push;
  cl_class->push_event = gst_cl_table_element_push_event;
  cl_class->preroll = gst_cl_table_element_preroll;

  g_object_class_install_property (object_class, PROP_OUTPUT,
      g_param_spec_enum ("output", "Output", "How the rows are written",
          g_enum_register_static ("GstClTableOutput", outputs), OUTPUT_CSV,
          G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS |
              GST_PARAM_MUTABLE_READY));

  gst_element_class_add_static_pad_template (element_class, &src_template);
}

static void
gst_cl_table_element_init (GstClTableElement *self)
{
  get_private (self)->fifo = gst_cl_fifo_new (MAX_WAITING, free_item);
}
