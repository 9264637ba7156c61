/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstcapturelayout.h"

#include "gstcardoptions.h"
#include "records/gstrecordreport.h"

#define DEFAULT_SLOT_RECORDS 80
#define MIN_SLOTS 2

/* The ring bridges the times when the capture thread does not get to run: this
 * is 64 ms at 4 GB/s. */
#define RING_SIZE (G_GUINT64_CONSTANT (256) << 20)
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

/* A card without hand-back forgives a delay of all its slots but one, so they
 * are as large as they can be. */
static guint
choose_slot_records (const GstCaptureLayout *self, const GstOpenCard *card,
    guint64 max_slot_size, guint64 n_records)
{
  const guint64 room = MIN (MIN (max_slot_size, RING_SIZE / self->wanted_slots),
      self->backlog_size / MIN_SLOTS);
  guint64 most = DEFAULT_SLOT_RECORDS;

  if (!card->functions.post)
    most = MIN (
        n_records > 0 ? n_records : G_MAXUINT64, GST_CAPTURE_MAX_SLOT_RECORDS);
  return MAX (MIN (room / self->record_size, most) / self->step, 1) *
      self->step;
}

static gboolean
check_slot_size (
    const GstCaptureLayout *self, guint64 max_slot_size, GError **error)
{
  const guint64 slot_size = (guint64) self->slot_records * self->record_size;

  if (self->slot_records % self->step != 0)
    return gst_record_refuse_setting (error,
        "records-per-buffer=%u: this card needs a multiple of %u",
        self->slot_records, self->step);
  if (slot_size > max_slot_size)
    return gst_record_refuse_setting (error,
        "records-per-buffer=%u: a slot of this card and device holds at most "
        "%" G_GUINT64_FORMAT " records of %" G_GSIZE_FORMAT " bytes",
        self->slot_records, max_slot_size / self->record_size,
        self->record_size);
  return self->backlog_size / MIN_SLOTS >= slot_size ||
      gst_record_refuse_setting (error,
          "backlog: %" G_GUINT64_FORMAT
          " bytes are less than two slots of %" G_GUINT64_FORMAT
          ": raise backlog, or lower records-per-buffer",
          self->backlog_size, slot_size);
}

gboolean
gst_capture_layout_plan (GstCaptureLayout *self, const GstOpenCard *card,
    const GstClDevice *device, const GstCaptureSettings *settings,
    GError **error)
{
  const GstCardSettings *limits = &card->settings;
  const guint64 record_size = gst_open_card_get_stored_size (card);
  const guint64 max_slot_size = MIN (device->max_buffer_size,
      limits->max_slot_size > 0 ? limits->max_slot_size : G_MAXUINT64);
  const guint min_slots = MAX (limits->min_slots, MIN_SLOTS);
  const guint max_slots =
      MIN (limits->max_slots > 0 ? limits->max_slots : G_MAXUINT,
          GST_CAPTURE_MAX_RING_SLOTS);

  *self = (GstCaptureLayout){
    .record_size = record_size,
    .slot_records = settings->records_per_buffer,
    .may_shrink = settings->records_per_buffer == 0,
    .step = MAX (limits->slot_records_step, 1),
    .wanted_slots = CLAMP (WANTED_RING_SLOTS, min_slots, max_slots),
    .min_slots = min_slots,
  };
  if (!gst_cl_device_check_size (device, record_size, "A record", error) ||
      !read_backlog (settings->backlog, device, &self->backlog_size, error))
    return FALSE;

  if (self->may_shrink)
    self->slot_records =
        choose_slot_records (self, card, max_slot_size, settings->num_records);
  if (!check_slot_size (self, max_slot_size, error))
    return FALSE;

  self->ring_slots = CLAMP (RING_SIZE / gst_capture_layout_get_slot_size (self),
      min_slots, max_slots);
  return TRUE;
}

guint
gst_capture_layout_get_backlog_slots (const GstCaptureLayout *self)
{
  return MIN (self->backlog_size / gst_capture_layout_get_slot_size (self),
      MAX_BACKLOG_SLOTS);
}
