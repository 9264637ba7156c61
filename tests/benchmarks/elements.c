/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* One element, fed with records that are on the device already. The time is
 * from its sink pad to its finished output, so all the host's work counts. */

#include "benchmark.h"

#include "core/base/gstrecordbarrier.h"

#define LENGTH 30000
#define CYCLE 50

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

static void
await_jobs (gpointer data)
{
  g_autoptr (GstQuery) query = gst_query_new_drain ();

  require (gst_pad_peer_query (((const Rig *) data)->feed, query), NULL);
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

      gst_object_ref_sink (gst_parse_bin_from_description_full (description,
          TRUE, NULL, GST_PARSE_FLAG_NO_SINGLE_ELEMENT_BINS, NULL));

  g_autoptr (GstBus) bus = gst_bus_new ();

  share_context (bench, element);
  gst_bus_set_sync_handler (bus, end_on_error, NULL, NULL);
  gst_element_set_bus (element, bus);
  gst_element_set_state (element, GST_STATE_PLAYING);
  return element;
}

static gdouble
time_input (const Bench *bench, const gchar *description, GstCaps *caps,
    GstBuffer *input, void (*finish) (gpointer rig))
{
  g_autoptr (GstElement) element = start_element (bench, description);
  g_autoptr (GstPad) sinkpad = gst_element_get_static_pad (element, "sink");
  g_autoptr (GstPad) srcpad = gst_element_get_static_pad (element, "src");
  g_autoptr (GstPad) feed =
      gst_object_ref_sink (gst_pad_new ("feed", GST_PAD_SRC));
  g_autoptr (GstPad) drain =
      gst_object_ref_sink (gst_pad_new ("drain", GST_PAD_SINK));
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

  const gdouble seconds =
      time_work (&(Work){ push_input, finish, &(Rig){ feed, input, barrier } });
  gst_element_set_state (element, GST_STATE_NULL);
  return seconds;
}

gdouble
time_element (const Bench *bench, const gchar *description,
    const GstRecordInfo *info, GstBuffer *input)
{
  g_autoptr (GstCaps) caps = gst_record_info_to_caps (info, NULL);

  return time_input (bench, description, caps, input, await_output);
}

gdouble
time_table_input (const Bench *bench, const gchar *description, GstCaps *caps,
    GstBuffer *rows)
{
  return time_input (bench, description, caps, rows, await_jobs);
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
    g_autofree gchar *arguments = g_strdup_printf (
        "%u %u %u", bench->n_records, sum->length, sum->records);
    g_autofree gchar *output = run_peer (bench, "torch_sum.py", arguments);
    const gdouble peer = g_ascii_strtod (output, NULL);

    report ("  torch.compile", peer, peer / seconds, "our time", 1);
  }
}

/* Sums about as many bytes at any @length, so that they do not fit in a cache.
 * @cycle: 0 for none */
static void
benchmark_equal_bytes (
    const Bench *bench, guint length, guint cycle, guint records)
{
  const GstRecordInfo info = { gst_record_format_from_name ("S16LE"), length, 1,
    0, TRUE };
  const gsize size = (gsize) bench->n_records * (LENGTH / length) *
      gst_record_info_get_size (&info);
  const gdouble traffic =
      (gdouble) size * (records > 0 ? 1 + 2.0 / records : 1);
  g_autoptr (GstBuffer) input = make_random_records (bench, info.format, size);
  g_autofree gchar *element =
      g_strdup_printf ("clrecordaccum cycle=%u records=%u", cycle, records);
  g_autofree gchar *what = g_strdup_printf (
      "cycle=%u records=%u, length %u", cycle, records, length);
  const gdouble seconds = time_element (bench, element, &info, input);

  report (what, seconds, traffic / seconds / bench->copy_rate, "device copy",
      bench->context->device.is_gpu && cycle > 0 ? 0.9 : 0);
}

void
benchmark_sums (const Bench *bench)
{
  static const Sum sums[] = {
    { LENGTH, 4, 4, 0.95, TRUE },
    { LENGTH, 16, 16, 0.95, TRUE },
    { LENGTH, 100, 100, 0.95, TRUE },
    { LENGTH, 250, 250 },
    { LENGTH, 1000, 1000 },
    { LENGTH, 2, 2, 0.8 },
    { 6000, 4, 4, 0.8 },
    { 30001, 4, 4, 0.8 },
    { 50000, 4, 4, 0.8 },
    { 6000, 2, 2, 0.8 },
    { 30001, 2, 2, 0.8 },
    { 50000, 2, 2, 0.8 },
    { LENGTH, 100, 1, 0.6 },
  };
  static const guint cycle_records[] = { 4, 100, 0 };
  static const guint plain_records[] = { 4, 256, 1000 };

  for (gsize i = 0; i < G_N_ELEMENTS (sums); i++)
    benchmark_sum (bench, &sums[i]);
  for (gsize i = 0; i < G_N_ELEMENTS (cycle_records); i++) {
    benchmark_equal_bytes (bench, LENGTH, CYCLE, cycle_records[i]);
    benchmark_equal_bytes (bench, 1024, CYCLE, cycle_records[i]);
  }
  for (gsize i = 0; i < G_N_ELEMENTS (plain_records); i++) {
    benchmark_equal_bytes (bench, 1024, 0, plain_records[i]);
    benchmark_equal_bytes (bench, 64, 0, plain_records[i]);
  }
}
