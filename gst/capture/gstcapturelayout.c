/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstcapturelayout.h"

#include "records/gstrecordreport.h"

#define DEFAULT_SLOT_RECORDS 80
#define MIN_SLOTS 2

/* The ring bridges the times when the capture thread does not get to run: this
 * is 64 ms at 4 GB/s. */
#define RING_SIZE (G_GUINT64_CONSTANT (256) << 20)
#define MAX_RING_SLOTS 256
#define WANTED_RING_SLOTS 4

/* Each is an object of the driver's, however small. */
#define MAX_BACKLOG_SLOTS 65536

static gboolean
read_backlog (
    const gchar *text, const GstClDevice *device, guint64 *size, GError **error)
{
  if (!gst_card_parse_size (
          text ? text : GST_CAPTURE_DEFAULT_BACKLOG, size, error)) {
    g_prefix_error (error, "backlog: ");
    return FALSE;
  }
  if (!text)
    *size = MIN (*size, device->memory_size / 4);
  return *size <= device->memory_size ||
      gst_record_refuse_setting (error,
          "backlog=%s is more than the %" G_GUINT64_FORMAT
          "M of memory that %s has: lower it",
          text, device->memory_size >> 20, device->name);
}

gboolean
gst_capture_layout_plan (GstCaptureLayout *self, const GstCardSettings *card,
    const GstClDevice *device, guint slot_records, const gchar *backlog,
    GError **error)
{
  const guint64 record_size = gst_record_info_get_size (&card->info);
  const guint64 max_slot_size = MIN (device->max_buffer_size,
      card->max_slot_size > 0 ? card->max_slot_size : G_MAXUINT64);
  guint64 backlog_size;

  if (!gst_cl_device_check_size (device, record_size, "A record", error) ||
      !read_backlog (backlog, device, &backlog_size, error))
    return FALSE;

  if (slot_records == 0) {
    const guint64 room =
        MIN (MIN (max_slot_size, RING_SIZE / WANTED_RING_SLOTS),
            backlog_size / MIN_SLOTS);

    slot_records = CLAMP (room / record_size, 1, DEFAULT_SLOT_RECORDS);
  }

  const guint64 slot_size = slot_records * record_size;

  if (slot_size > max_slot_size)
    return gst_record_refuse_setting (error,
        "records-per-buffer=%u: a slot of this card and device holds at most "
        "%" G_GUINT64_FORMAT " records of %" G_GUINT64_FORMAT " bytes",
        slot_records, max_slot_size / record_size, record_size);
  if (backlog_size / MIN_SLOTS < slot_size)
    return gst_record_refuse_setting (error,
        "backlog: %" G_GUINT64_FORMAT
        " bytes are less than two slots of %" G_GUINT64_FORMAT
        ": raise backlog, or lower records-per-buffer",
        backlog_size, slot_size);

  const guint ring_slots =
      CLAMP (RING_SIZE / slot_size, MIN_SLOTS, MAX_RING_SLOTS);

  *self = (GstCaptureLayout){
    .record_size = record_size,
    .slot_records = slot_records,
    .slot_size = slot_size,
    .ring_slots =
        card->max_slots > 0 ? MIN (ring_slots, card->max_slots) : ring_slots,
    .backlog_slots = MIN (backlog_size / slot_size, MAX_BACKLOG_SLOTS),
  };
  return TRUE;
}
