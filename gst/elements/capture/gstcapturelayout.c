/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstcapturelayout.h"

#include "core/records/gstrecordreport.h"
#include "core/records/gstrecordsize.h"
#include "gstcardoptions.h"

#define MIN_SLOTS 2

/* The host handles about 12,000 buffers a second, so they must be this large to
 * keep up with the fastest bus. Each record also has a trigger time and a row,
 * which limits the number of very short ones. */
#define BUFFER_SIZE (8 << 20)
#define MAX_BUFFER_RECORDS 65536

/* With a filter, a cut and a histogram, each buffer takes a dozen launches, and
 * the host handles only 2,500 a second. A GPU's buffers may therefore have up
 * to this size, as long as the backlog and the device hold so many of them. */
#define LARGE_BUFFER_SIZE (32 << 20)
#define LARGE_BUFFERS_IN_BACKLOG 32
#define LARGE_BUFFERS_IN_DEVICE 512

/* The number of records in a buffer is a multiple of this. A sum of 2, 4, 8 or
 * 16 records then never spans two buffers. */
#define BUFFER_RECORDS_STEP 16

/* The ring takes the card's records while the capture thread is not scheduled.
 * This size lasts for 64 ms at 4 GB/s. */
#define RING_SIZE (G_GUINT64_CONSTANT (256) << 20)
#define WANTED_RING_SLOTS 4

/* A slot occupies whole pages, so more slots than this would exceed the ring's
 * size. */
#define MAX_SMALL_SLOTS (RING_SIZE / 4096)

/* When the ring cannot reach its full size, a slot is still made to hold this
 * many records if possible. That applies to long records, and to a slot size
 * that has to divide `num-records`. */
#define LARGE_SLOT_RECORDS 80

/* Every buffer is an object in the driver, however small it is, so their number
 * is limited. */
#define MAX_BACKLOG_BUFFERS 65536

static guint64
divide_up (guint64 dividend, guint64 divisor)
{
  return (dividend + divisor - 1) / divisor;
}

static gboolean
read_backlog (
    const gchar *text, const GstClDevice *device, guint64 *size, GError **error)
{
  if (!gst_record_parse_size (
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

/* Returns: @records rounded down to a multiple of the step, but at least one
 * step */
static guint
round_down_to_step (const GstCaptureLayout *self, guint64 records)
{
  return MAX (records / self->step, 1) * self->step;
}

/* A CPU is faster with buffers that fit in its cache. The aperture is too small
 * for large ones, and users choose zero-copy for low latency. */
static guint64
choose_buffer_size (const GstCaptureLayout *self, const GstClDevice *device,
    const GstCaptureSettings *settings, gboolean in_aperture)
{
  if (!device->is_gpu || in_aperture || settings->zero_copy)
    return BUFFER_SIZE;
  return CLAMP (MIN (self->backlog_size / LARGE_BUFFERS_IN_BACKLOG,
                    device->memory_size / LARGE_BUFFERS_IN_DEVICE),
      BUFFER_SIZE, LARGE_BUFFER_SIZE);
}

/* Returns: the records of a buffer of about @size bytes, up to @most */
static guint
choose_buffer_records (const GstCaptureLayout *self, guint64 size, guint64 most)
{
  const guint fitting = CLAMP (size / self->record_size, 1, MAX_BUFFER_RECORDS);
  const guint step =
      MIN (1U << (g_bit_storage (fitting) - 1), BUFFER_RECORDS_STEP);

  return round_down_to_step (self, MIN (fitting - fitting % step, most));
}

/* A card that only delivers full slots would wait forever if exactly @n_records
 * triggers came and did not fill the last slot. Larger slots are tried first,
 * because they do not shrink the ring.
 * Returns: a number near @wanted that divides @n_records, or @wanted if there
 * is none */
static guint
find_dividing_records (
    const GstCaptureLayout *self, guint wanted, guint most, guint64 n_records)
{
  for (guint n = wanted; n <= MIN (2 * wanted, most); n += self->step) {
    if (n_records % n == 0)
      return n;
  }
  for (guint n = wanted; n >= MAX (MIN (wanted / 2, LARGE_SLOT_RECORDS), 1);
       n -= self->step) {
    if (n_records % n == 0)
      return n;
  }
  return wanted;
}

static guint
get_max_slots (const GstOpenCard *card, gboolean small)
{
  const GstCardSettings *limits = &card->settings;

  return MIN (limits->max_slots > 0 ? limits->max_slots : G_MAXUINT,
      small && limits->min_slot_size > 0 ? MAX_SMALL_SLOTS
                                         : GST_CAPTURE_MAX_RING_SLOTS);
}

/* Returns: @records rounded up to a multiple of the step, but at least one
 * step */
static guint64
round_up_to_step (const GstCaptureLayout *self, guint64 records)
{
  return divide_up (MAX (records, 1), self->step) * self->step;
}

/* Returns: how many records each of @n_slots slots must hold for the ring to
 * have its full size, or to hold a whole run of @n_records if that is less */
static guint64
get_min_slot_records (
    const GstCaptureLayout *self, guint n_slots, guint64 n_records)
{
  const guint64 ring_records = RING_SIZE / self->record_size;

  return divide_up (
      n_records > 0 ? MIN (n_records, ring_records) : ring_records, n_slots);
}

/* Chooses the slot size and the buffer size when `records-per-buffer` is not
 * set.
 * Returns: the most slots that the ring may have */
static guint
choose_sizes (GstCaptureLayout *self, const GstOpenCard *card,
    const GstClDevice *device, const GstCaptureSettings *settings,
    guint64 max_slot_size, gboolean in_aperture)
{
  const GstCard *functions = &card->functions;
  const guint64 n_records = settings->num_records;
  const guint64 room = MIN (MIN (max_slot_size, RING_SIZE / self->wanted_slots),
      self->backlog_size / MIN_SLOTS);
  const guint64 max_records = MIN (room / self->record_size,
      n_records > 0 ? MIN (n_records, GST_CAPTURE_MAX_SLOT_RECORDS)
                    : GST_CAPTURE_MAX_SLOT_RECORDS);

  /* A card without hand-back overwrites a slot once it has filled all the
   * others. The slots are made as large as possible, to give the most time for
   * a transfer. */
  if (!functions->post) {
    self->slot_records = round_down_to_step (self, max_records);
    return get_max_slots (card, FALSE);
  }

  const guint buffer_records = choose_buffer_records (self,
      choose_buffer_size (self, device, settings, in_aperture), max_records);

  /* Without a flush, a larger slot would keep slow records waiting longer. */
  const guint wanted_slot = functions->flush
      ? buffer_records
      : choose_buffer_records (self, BUFFER_SIZE, max_records);

  /* A transfer cannot overlap the GPU's wait for one of AMD's markers, so small
   * slots would limit the rate with those markers. */
  const gboolean small = !functions->flush &&
      !(in_aperture && gst_open_card_needs_amd_markers (card));
  const guint max_slots =
      get_max_slots (card, small && !in_aperture && !settings->zero_copy);
  const guint64 min_records = get_min_slot_records (self, max_slots, n_records);
  const guint large_slot = round_down_to_step (self,
      MAX (wanted_slot,
          MIN (MIN (min_records, LARGE_SLOT_RECORDS), max_records)));
  const guint64 small_slot = round_up_to_step (self,
      MAX (min_records, card->settings.min_slot_size / self->record_size));

  self->flushes = functions->flush != NULL;
  self->slot_records = small ? MIN (small_slot, large_slot) : large_slot;
  if (small && !settings->zero_copy)
    self->joined_records = buffer_records;
  if (n_records == 0)
    return max_slots;

  if (gst_open_card_gives_only_full_slots (card))
    self->slot_records = find_dividing_records (
        self, self->slot_records, MAX (max_records, self->step), n_records);

  /* A short run only needs the slots that it fills, and a few spare ones. */
  return MIN (max_slots,
      divide_up (n_records, self->slot_records) + self->wanted_slots);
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
    gboolean in_aperture, GError **error)
{
  const GstCardSettings *limits = &card->settings;
  const guint64 record_size = gst_open_card_get_stored_size (card);
  const guint64 max_slot_size = MIN (device->max_buffer_size,
      limits->max_slot_size > 0 ? limits->max_slot_size : G_MAXUINT64);
  const guint min_slots = MAX (limits->min_slots, MIN_SLOTS);
  guint max_slots = get_max_slots (card, FALSE);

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

  if (settings->records_per_buffer == 0)
    max_slots =
        choose_sizes (self, card, device, settings, max_slot_size, in_aperture);
  if (!check_slot_size (self, max_slot_size, error))
    return FALSE;

  self->ring_slots = CLAMP (RING_SIZE / gst_capture_layout_get_slot_size (self),
      min_slots, max_slots);
  return TRUE;
}

/* Slots stay in the ring while they wait to be joined. A buffer therefore takes
 * at most a quarter of the ring, which leaves the rest to the card. */
guint
gst_capture_layout_get_buffer_slots (const GstCaptureLayout *self)
{
  return MAX (MIN (self->joined_records / self->slot_records,
                  self->ring_slots / WANTED_RING_SLOTS),
      1);
}

gsize
gst_capture_layout_get_buffer_size (const GstCaptureLayout *self)
{
  return gst_capture_layout_get_buffer_slots (self) *
      gst_capture_layout_get_slot_size (self);
}

guint
gst_capture_layout_get_backlog_buffers (const GstCaptureLayout *self)
{
  return MIN (self->backlog_size / gst_capture_layout_get_buffer_size (self),
      MAX_BACKLOG_BUFFERS);
}
