/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstrecordgdpseries.h"

#include "gstrecordbarrier.h"
#include "gstrecordbounds.h"
#include "gstrecorddownstream.h"
#include "gstrecordgdpevents.h"

#include <string.h>

#define DATA_KEY "gst-record-gdp-series"

/* A packet's header in GDP 1.0, and the offsets in it. */
enum {
  PAYLOAD_TYPE = 4,
  PAYLOAD_SIZE = 6,
  HEADER_SIZE = 62,
};

enum {
  PAYLOAD_BUFFER = 1,
  PAYLOAD_EVENT = 64, /* plus the event's type */
};

typedef struct {
  GstBuffer *held;  /* (nullable) */
  gboolean is_open; /* that has the opening mark */
  gboolean has_failed;
  gboolean has_first_number;
} Series;

/* Returns: (transfer full): the packet of an event without fields */
static GstBuffer *
make_mark (const gchar *name)
{
  const gsize size = strlen (name) + sizeof ";";
  const guint16 type =
      GUINT16_TO_BE ((guint16) (PAYLOAD_EVENT + GST_EVENT_CUSTOM_DOWNSTREAM));
  const guint32 payload_size = GUINT32_TO_BE (size);
  guint8 *packet = g_malloc0 (HEADER_SIZE + size);

  packet[0] = 1;
  memcpy (packet + PAYLOAD_TYPE, &type, sizeof type);
  memcpy (packet + PAYLOAD_SIZE, &payload_size, sizeof payload_size);
  g_snprintf ((gchar *) packet + HEADER_SIZE, size, "%s;", name);
  return gst_buffer_new_wrapped (packet, HEADER_SIZE + size);
}

/* Takes @packet. */
static void
hold (Series *self, GstBuffer *packet)
{
  self->held =
      gst_buffer_append (self->held ? self->held : gst_buffer_new (), packet);
}

static gboolean
has_event_name (GstBuffer *packet, const gchar *name)
{
  return gst_buffer_memcmp (packet, HEADER_SIZE, name, strlen (name)) == 0;
}

static GstPadProbeReturn
gather_packet (Series *self, GstPadProbeInfo *info)
{
  static const guint8 buffer_type[] = { 0, PAYLOAD_BUFFER };
  g_autoptr (GstBuffer) packet = info->data;
  const gboolean is_data =
      gst_buffer_memcmp (packet, PAYLOAD_TYPE, buffer_type, 2) == 0;
  const gboolean is_failure =
      !is_data && has_event_name (packet, GST_RECORD_BARRIER_CLOSE_NAME);

  /* Only the first file says where the run starts. A later one that is read
   * alone must not count the records of the others as missing. */
  if (!is_data && has_event_name (packet, GST_RECORD_BOUND_FIRST_NAME)) {
    if (self->has_first_number)
      return GST_PAD_PROBE_HANDLED;
    self->has_first_number = TRUE;
  }

  /* The stream's own first events stay in front. */
  if (!self->is_open &&
      (is_data || !GST_BUFFER_FLAG_IS_SET (packet, GST_BUFFER_FLAG_HEADER))) {
    hold (self, make_mark (GST_RECORD_GDP_AHEAD));
    self->is_open = TRUE;
  }
  hold (self, gst_buffer_ref (packet));
  if (!is_data && !is_failure)
    return GST_PAD_PROBE_HANDLED;

  /* The last file of a run that has failed must not look whole. */
  self->has_failed |= is_failure;
  if (!self->has_failed)
    hold (self, make_mark (GST_RECORD_GDP_PART_END));
  gst_buffer_copy_into (self->held, packet,
      GST_BUFFER_COPY_FLAGS | GST_BUFFER_COPY_TIMESTAMPS, 0, -1);
  info->data = g_steal_pointer (&self->held);
  self->is_open = FALSE;
  return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn
watch_packets (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Series *self = data;

  if (info->type & GST_PAD_PROBE_TYPE_BUFFER)
    return gather_packet (self, info);
  if (GST_EVENT_TYPE (info->data) == GST_EVENT_STREAM_START) {
    gst_clear_buffer (&self->held);
    *self = (Series){ NULL };
  }
  return GST_PAD_PROBE_OK;
}

static void
free_series (gpointer data)
{
  g_autofree Series *self = data;

  gst_clear_buffer (&self->held);
}

/* The marks are added at the sink itself. In another branch of a tee they would
 * make a stream that was cut look whole. */
static void
watch_sink (GstElement *sink, GstPad *sinkpad, gpointer unused)
{
  if (!gst_record_element_is_made_by (sink, "multifilesink") ||
      g_object_get_data (G_OBJECT (sinkpad), DATA_KEY))
    return;

  Series *self = g_new0 (Series, 1);
  g_object_set_data (G_OBJECT (sinkpad), DATA_KEY, self);
  gst_pad_add_probe (sinkpad,
      GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM,
      watch_packets, self, free_series);
}

void
gst_record_gdp_series_watch (GstElement *payloader)
{
  g_autoptr (GstPad) srcpad = gst_element_get_static_pad (payloader, "src");

  gst_record_downstream_foreach (srcpad, watch_sink, NULL);
}
