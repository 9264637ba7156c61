/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* One element, fed with records that are on the device already. The time is
 * from its sink pad to its finished output, so all the host's work counts. */

#include "benchmark.h"

#include "analyze/gstmeasurekernel.h"
#include "opencl/gstclbinding.h"
#include "opencl/gstclretirer.h"
#include "records/gstrecordbarrier.h"

#include <math.h>

#define LENGTH 30000

typedef struct {
  GstPad *feed;
  GstBuffer *input;
  GstRecordBarrier *barrier;
} Rig;

static GstFlowReturn
drop_buffer (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  gst_buffer_unref (buffer);
  return GST_FLOW_OK;
}

static void
push_input (gpointer data)
{
  const Rig *rig = data;

  require (
      gst_pad_push (rig->feed, gst_buffer_copy (rig->input)) == GST_FLOW_OK,
      NULL);
}

static void
await_output (gpointer data)
{
  const Rig *rig = data;

  gst_record_barrier_cross (rig->barrier, rig->feed, GST_RECORD_BARRIER_CLOSE);
}

static GstBusSyncReply
end_on_error (GstBus *bus, GstMessage *message, gpointer unused)
{
  GError *error = NULL;

  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR)
    gst_message_parse_error (message, &error, NULL);
  require (error == NULL, &error);
  gst_message_unref (message);
  return GST_BUS_DROP;
}

static GstElement *
start_element (const Bench *bench, const gchar *description)
{
  GstElement *element =
      gst_object_ref_sink (gst_parse_launch (description, NULL));
  g_autoptr (GstContext) context = gst_context_new (GST_CL_CONTEXT_TYPE, TRUE);
  g_autoptr (GstBus) bus = gst_bus_new ();

  gst_structure_set (gst_context_writable_structure (context), "context",
      GST_TYPE_CL_CONTEXT, bench->context, NULL);
  gst_element_set_context (element, context);
  gst_bus_set_sync_handler (bus, end_on_error, NULL, NULL);
  gst_element_set_bus (element, bus);
  gst_element_set_state (element, GST_STATE_PLAYING);
  return element;
}

static gdouble
time_element (const Bench *bench, const gchar *description,
    const GstRecordInfo *info, GstBuffer *input)
{
  g_autoptr (GstElement) element = start_element (bench, description);
  g_autoptr (GstPad) sinkpad = gst_element_get_static_pad (element, "sink");
  g_autoptr (GstPad) srcpad = gst_element_get_static_pad (element, "src");
  g_autoptr (GstPad) feed =
      gst_object_ref_sink (gst_pad_new ("feed", GST_PAD_SRC));
  g_autoptr (GstPad) drain =
      gst_object_ref_sink (gst_pad_new ("drain", GST_PAD_SINK));
  g_autoptr (GstCaps) caps = gst_record_info_to_caps (info, NULL);
  g_autoptr (GstRecordBarrier) barrier = gst_record_barrier_new ();
  GstSegment segment;

  gst_pad_set_chain_function (drain, drop_buffer);
  gst_pad_link_full (feed, sinkpad, GST_PAD_LINK_CHECK_NOTHING);
  gst_pad_link_full (srcpad, drain, GST_PAD_LINK_CHECK_NOTHING);
  gst_pad_set_active (feed, TRUE);
  gst_pad_set_active (drain, TRUE);
  gst_segment_init (&segment, GST_FORMAT_TIME);
  gst_pad_push_event (feed, gst_event_new_stream_start ("benchmark"));
  gst_pad_push_event (feed, gst_event_new_caps (caps));
  gst_pad_push_event (feed, gst_event_new_segment (&segment));

  const gdouble seconds = time_work (
      &(Work){ push_input, await_output, &(Rig){ feed, input, barrier } });
  gst_element_set_state (element, GST_STATE_NULL);
  return seconds;
}

typedef struct {
  guint length, records, step;
  gdouble target; /* of the device copy's bandwidth, on a GPU */
  gboolean has_rivals;
} Sum;

static void
benchmark_sum (const Bench *bench, const Sum *sum)
{
  const GstRecordInfo info = { gst_record_format_from_name ("S16LE"),
    sum->length, 1, 0, TRUE };
  const gboolean on_gpu = bench->context->device.is_gpu;
  const gsize size = bench->n_records * gst_record_info_get_size (&info);
  const gdouble traffic = (gdouble) size * (1 + 2.0 / sum->step);
  g_autoptr (GstBuffer) input = make_random_records (bench, info.format, size);
  g_autofree gchar *element = g_strdup_printf (
      "clrecordaccum records=%u step=%u", sum->records, sum->step);
  g_autofree gchar *what = g_strdup_printf ("%s of %u, length %u",
      sum->step < sum->records ? "sliding sum" : "sum", sum->records,
      sum->length);
  const gdouble seconds = time_element (bench, element, &info, input);
  const gdouble cpu_target = sum->has_rivals && sum->records == 4 ? 0.6 : 0;

  report (what, seconds, traffic / seconds / bench->copy_rate, "device copy",
      on_gpu ? sum->target : cpu_target);

  if (sum->has_rivals && on_gpu) {
    const gdouble plain =
        time_plain_sum (bench, input, sum->length, sum->records);

    report ("  the plain kernel", plain, plain / seconds, "our time", 10);
  }
  if (sum->has_rivals && bench->peer) {
    const gdouble peer = time_peer_sum (bench, sum->length, sum->records);

    report ("  torch.compile", peer, peer / seconds, "our time", 1);
  }
}

void
benchmark_sums (const Bench *bench)
{
  static const Sum sums[] = {
    { LENGTH, 4, 4, 0.95, TRUE },
    { LENGTH, 16, 16, 0.95, TRUE },
    { LENGTH, 100, 100, 0.95, TRUE },
    { LENGTH, 2, 2, 0.8 },
    { 6000, 4, 4, 0.8 },
    { 30001, 4, 4, 0.8 },
    { 50000, 4, 4, 0.8 },
    { 6000, 2, 2, 0.8 },
    { 30001, 2, 2, 0.8 },
    { 50000, 2, 2, 0.8 },
    { LENGTH, 100, 1, 0.6 },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (sums); i++)
    benchmark_sum (bench, &sums[i]);
}

typedef struct {
  GstClPool *pool;
  GstMeasureKernel *kernel;
  GstClRetirer *retirer;
  GstClRecords records;
} KernelRig;

static void
enqueue_measures (gpointer data)
{
  const KernelRig *rig = data;
  GstClJob *job = gst_cl_job_new (
      rig->pool, gst_cl_pool_get_context (rig->pool)->work_queue);
  GError *error = NULL;

  require (
      gst_measure_kernel_enqueue (rig->kernel, job, &rig->records, &error) &&
          gst_cl_job_commit (job, &error),
      &error);
  gst_cl_retirer_add (rig->retirer, job);
}

static void
await_measures (gpointer rig)
{
  gst_cl_retirer_drain (((KernelRig *) rig)->retirer);
}

static void
end_on_failure (const GError *error, gpointer unused)
{
  give_up ((GError **) &error);
}

/* The kernel and the download of its results, without making rows of them. */
static gdouble
time_measure_kernel (
    const Bench *bench, const GstRecordInfo *info, GstBuffer *input)
{
  GstMeasureWindow window = { 0, info->length, { .real = NAN },
    { .real = NAN } };
  g_autoptr (GstClRetirer) retirer = gst_cl_retirer_new (end_on_failure, NULL);
  GError *error = NULL;

  if (!info->format->is_float)
    window =
        (GstMeasureWindow){ 0, info->length, { G_MININT32 }, { G_MAXINT32 } };

  g_autoptr (GstMeasureKernel) kernel =
      gst_measure_kernel_new (bench->pool, info, &window, 1, &error);
  const GstClRecords records = {
    .handle =
        gst_cl_memory_get_handle (gst_buffer_peek_memory (input, 0), NULL),
    .count = gst_buffer_get_size (input) / gst_record_info_get_size (info),
  };

  require (kernel != NULL, &error);
  return time_work (&(Work){ enqueue_measures, await_measures,
      &(KernelRig){ bench->pool, kernel, retirer, records } });
}

void
benchmark_measures (const Bench *bench)
{
  static const struct {
    const gchar *format;
    guint length;
    gdouble target;
  } cases[] = {
    { "F32LE", LENGTH, 0.75 },
    { "F32LE", 30001 },
    { "S16LE", LENGTH },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    const GstRecordInfo info = { gst_record_format_from_name (cases[i].format),
      cases[i].length, 1, 0, TRUE };
    const gsize size = bench->n_records / 4 * gst_record_info_get_size (&info);
    g_autoptr (GstBuffer) input =
        make_random_records (bench, info.format, size);
    g_autofree gchar *what = g_strdup_printf (
        "five measures of %s, length %u", info.format->name, info.length);
    const gdouble seconds =
        time_element (bench, "clanalyze output=table", &info, input);

    report (what, seconds, (gdouble) size / seconds / bench->copy_rate,
        "device copy", bench->context->device.is_gpu ? cases[i].target : 0);

    const gdouble on_device = time_measure_kernel (bench, &info, input);
    report ("  the device's part", on_device,
        (gdouble) size / on_device / bench->copy_rate, "device copy", 0);
  }
}
