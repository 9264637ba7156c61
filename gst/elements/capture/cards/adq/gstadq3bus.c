/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* An ADQ3 that writes into the GPU. Each channel has its own buffer in every
 * slot. The digitizer locks a buffer when it has filled it, the library lists
 * the locked ones, and posting a slot unlocks its buffers. */

#include "gstadq3.h"

#include "core/records/gstrecordreport.h"
#include "core/records/gstrecordsleep.h"
#include "gstadq3section.h"
#include "gstadqfinish.h"

#define ADDRESS_KEY "channel.%d.record_buffer_bus_address.%u"

/* The library may list a buffer again and again until it is unlocked, and does
 * not wait then. This is the sleep between two such calls, in microseconds. */
#define POLL_INTERVAL 200

/* If no slot comes for this long after `finish`, the digitizer's memory holds
 * less than a slot. */
#define QUIET_TIME (100 * G_TIME_SPAN_MILLISECOND)

/* The layout of the transfer section's structure is only public for this
 * version. It is used if the JSON has no bus addresses. */
#define BINARY_VERSION 4

typedef struct {
  guint8 head[40];
  struct {
    guint64 addresses[GST_ADQ3_MAX_BUFFERS];
    guint8 rest[696];
  } inputs[GST_ADQ_MAX_CHANNELS];
  guint64 magic;
} BinarySection;

G_STATIC_ASSERT (sizeof (BinarySection) == 6640);

typedef struct {
  guint32 flags;
  gint32 count;
  gint16 buffers[GST_ADQ3_MAX_BUFFERS];
} Listing;

typedef struct {
  Listing inputs[GST_ADQ_MAX_CHANNELS];
  guint8 rest[1024]; /* 8 are used, and later versions may add more */
} Status;

typedef struct {
  guint64 filled[GST_ADQ_MAX_CHANNELS]; /* each channel's buffers so far */
  guint32 locked[GST_ADQ_MAX_CHANNELS]; /* those that we know of, as bits */
  guint64 taken;                        /* slots */
  gboolean overflowed;
  GstAdqFinish finish;
  gint64 quiet_since; /* when slots stopped coming after `finish`, or 0 */
} Bus;

/* Setting up the buffers. */

static guint64
get_address (const GstCardRing *ring, guint slot, guint channel)
{
  return ring->slots[slot].bus_address +
      (guint64) channel * ring->channel_stride;
}

static gboolean
has_address_keys (GstAdq3Section *section)
{
  return gst_adq3_section_has (section, ADDRESS_KEY, 0, 0);
}

static void
describe_buffers (const GstAdqBoard *board, GstAdq3Section *section)
{
  const GstCardRing *ring = board->ring;
  const gdouble record_size = (gdouble) board->length * sizeof (gint16);

  gst_adq3_section_set_name (
      section, "ADQ_MARKER_MODE_HOST_MANUAL", "common.marker_mode");
  gst_adq3_section_set_number (section, 1, "common.write_lock_enabled");
  if (gst_adq3_section_has (section, "common.record_buffer_memory_owner"))
    gst_adq3_section_set_name (
        section, "ADQ_MEMORY_OWNER_USER", "common.record_buffer_memory_owner");
  else
    gst_adq3_section_set_number (
        section, 0, "common.transfer_records_to_host_enabled");

  for (guint channel = 0; channel < board->channels; channel++) {
    const gint i = board->inputs[channel];

    gst_adq3_section_set_number (
        section, ring->n_slots, "channel.%d.nof_buffers", i);
    gst_adq3_section_set_number (
        section, record_size, "channel.%d.record_size", i);
    gst_adq3_section_set_number (section, ring->slot_records * record_size,
        "channel.%d.record_buffer_size", i);
    gst_adq3_section_set_number (section, 0, "channel.%d.metadata_enabled", i);
    for (guint slot = 0; has_address_keys (section) && slot < ring->n_slots;
         slot++)
      gst_adq3_section_set_number (section,
          (gdouble) get_address (ring, slot, channel), ADDRESS_KEY, i, slot);
  }
}

/* @binary: (out): the section as the digitizer has taken it */
static gboolean
write_binary_addresses (
    const GstAdqBoard *board, BinarySection *binary, GError **error)
{
  static const gchar subject[] = "transport=directgma";
  const GstAdqDevice *device = &board->device;

  if (!GST_ADQ_CALL (
          device, error, subject, GetParameters, GST_ADQ3_TRANSFER, binary))
    return FALSE;
  for (guint i = 0; i < board->channels; i++) {
    for (guint slot = 0; slot < board->ring->n_slots; slot++)
      binary->inputs[board->inputs[i]].addresses[slot] =
          get_address (board->ring, slot, i);
  }
  return GST_ADQ_CALL (device, error, subject, SetParameters, binary) &&
      GST_ADQ_CALL (
          device, error, subject, GetParameters, GST_ADQ3_TRANSFER, binary);
}

/* @binary: (nullable): has the addresses, unless @section does
 * Returns: TRUE if the digitizer has the ring's buffers, and will lock them */
static gboolean
has_taken_buffers (const GstAdqBoard *board, GstAdq3Section *section,
    const BinarySection *binary)
{
  const GstCardRing *ring = board->ring;
  gboolean same =
      gst_adq3_section_get_number (section, "common.write_lock_enabled") == 1;

  for (guint channel = 0; channel < board->channels; channel++) {
    const gint i = board->inputs[channel];

    same &= gst_adq3_section_get_number (
                section, "channel.%d.nof_buffers", i) == ring->n_slots &&
        gst_adq3_section_get_number (section, "channel.%d.record_buffer_size",
            i) * board->channels ==
            (gdouble) ring->slot_size;
    for (guint slot = 0; slot < ring->n_slots; slot++)
      same &= (gdouble) get_address (ring, slot, channel) ==
          (binary ? (gdouble) binary->inputs[i].addresses[slot]
                  : gst_adq3_section_get_number (
                        section, ADDRESS_KEY, i, slot));
  }
  return same;
}

/* A wrong address would make the digitizer overwrite other memory, so all are
 * read back before it is started. */
static gboolean
prepare (GstAdqBoard *board, GError **error)
{
  g_autoptr (GstAdq3Section) section =
      gst_adq3_section_new (&board->device, GST_ADQ3_TRANSFER);
  g_autofree BinarySection *binary =
      has_address_keys (section) ? NULL : g_new0 (BinarySection, 1);

  describe_buffers (board, section);
  gst_adq3_section_write (section, "transport=directgma or records-per-buffer");
  if (!gst_adq3_section_check (section, error) ||
      (binary && !write_binary_addresses (board, binary, error)))
    return FALSE;
  return has_taken_buffers (board, section, binary) ||
      gst_record_refuse_setting (error,
          "Teledyne's library has not taken the addresses and sizes of the "
          "buffers in the GPU: set transport=host");
}

/* Running. */

static gboolean
reset (GstAdqBoard *board, GError **error)
{
  *(Bus *) board->state = (Bus){ 0 };
  return TRUE;
}

/* All buffers are unlocked at the start. */
static gboolean
bus_post (gpointer card, guint index, guint32 marker, GError **error)
{
  const GstAdqBoard *board = card;
  const GstAdqDevice *device = &board->device;
  Bus *self = board->state;

  for (guint i = 0;
       board->is_running && !self->overflowed && i < board->channels; i++) {
    const gint code = device->api.UnlockP2pBuffers (GST_ADQ_UNIT (device),
        board->inputs[i], G_GUINT64_CONSTANT (1) << index);

    self->locked[i] &= ~(1U << index);
    self->overflowed = code == GST_ADQ_OVERFLOW;
    if (!self->overflowed &&
        !gst_adq_device_check (
            device, code, "UnlockP2pBuffers", "handing a slot back", error))
      return FALSE;
  }
  return TRUE;
}

/* Counts the buffers in @listing that were not known to be filled.
 * Returns: FALSE if they are not the next ones in turn */
static gboolean
count_buffers (Bus *self, guint channel, const Listing *listing, guint n_slots)
{
  guint32 fresh = 0;

  if ((guint) listing->count > n_slots)
    return FALSE;
  for (gint i = 0; i < listing->count; i++) {
    if ((guint) listing->buffers[i] >= n_slots)
      return FALSE;
    fresh |= (1U << listing->buffers[i]) & ~self->locked[channel];
  }

  self->locked[channel] |= fresh;
  while (fresh >> (self->filled[channel] % n_slots) & 1)
    fresh &= ~(1U << (self->filled[channel]++ % n_slots));
  return fresh == 0;
}

/* The records have no headers here, so nothing shows where a loss lies among
 * them. A buffer is only known to be whole if there was no overflow after it
 * was listed. */
static gboolean
poll_buffers (const GstAdqBoard *board, GTimeSpan timeout, GError **error)
{
  const GstAdqDevice *device = &board->device;
  Bus *self = board->state;
  Status status = { 0 };
  const gint code =
      device->api.WaitForP2pBuffers (GST_ADQ_UNIT (device), &status,
          (gint) ((timeout + G_TIME_SPAN_MILLISECOND - 1) /
              G_TIME_SPAN_MILLISECOND));

  if (code != GST_ADQ_TIMEOUT && code != GST_ADQ_OVERFLOW &&
      !gst_adq_device_check (
          device, code, "WaitForP2pBuffers", "waiting for records", error))
    return FALSE;

  const GstCardStatus overflow = code == GST_ADQ_OVERFLOW
      ? GST_CARD_OVERRUN
      : gst_adq_device_check_overflow (device, error);

  self->overflowed = overflow == GST_CARD_OVERRUN;
  if (overflow != GST_CARD_TIMEOUT || code == GST_ADQ_TIMEOUT)
    return overflow != GST_CARD_ERROR;

  for (guint i = 0; i < board->channels; i++) {
    if (!count_buffers (
            self, i, &status.inputs[board->inputs[i]], board->ring->n_slots)) {
      g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_READ,
          "input %c has not filled its buffers in turn, so the order of its "
          "records is unknown: set transport=host",
          'A' + board->inputs[i]);
      return FALSE;
    }
  }
  return TRUE;
}

static gboolean
has_full_slot (const GstAdqBoard *board)
{
  const Bus *self = board->state;

  for (guint i = 0; i < board->channels; i++) {
    if (self->filled[i] == self->taken)
      return FALSE;
  }
  return TRUE;
}

static GstCardStatus
take_slot (const GstAdqBoard *board, GTimeSpan timeout, GError **error)
{
  Bus *self = board->state;
  const gint64 deadline = g_get_monotonic_time () + timeout;

  for (gboolean is_first = TRUE; !has_full_slot (board); is_first = FALSE) {
    if (self->overflowed)
      return GST_CARD_OVERRUN;
    if (!is_first) {
      timeout = deadline - g_get_monotonic_time () - POLL_INTERVAL;
      if (timeout < 0)
        return GST_CARD_TIMEOUT;
      gst_record_sleep (POLL_INTERVAL);
    }
    if (!poll_buffers (board, timeout, error))
      return GST_CARD_ERROR;
  }
  self->taken++;
  self->quiet_since = 0;
  return GST_CARD_FULL;
}

static guint64
count_received (const GstAdqBoard *board)
{
  return ((const Bus *) board->state)->taken * board->ring->slot_records;
}

/* The last records from before `finish` only arrive if later triggers fill
 * their slot, because nothing tells how much a flushed buffer holds.
 * @now: from before the poll that gave no slot */
static GstCardStatus
handle_silence (
    const GstAdqBoard *board, gint64 now, GstCardResult *result, GError **error)
{
  Bus *self = board->state;
  const GstAdqFinish *finish = &self->finish;
  const guint64 n_received = count_received (board);

  if (!self->quiet_since)
    self->quiet_since = g_get_monotonic_time ();
  if (now - self->quiet_since < QUIET_TIME)
    return GST_CARD_TIMEOUT;
  if (!finish->is_counted)
    return GST_CARD_END;
  if (finish->n_records - n_received >= board->ring->slot_records)
    return gst_adq_finish_check_silence (
        finish, board, n_received, now - self->quiet_since, error);

  result->n_lost = (gint64) (finish->n_records - n_received);
  return GST_CARD_END;
}

static GstCardStatus
bus_wait (
    gpointer card, GTimeSpan timeout, GstCardResult *result, GError **error)
{
  const GstAdqBoard *board = card;
  const GstAdqFinish *finish = &((Bus *) board->state)->finish;

  if (!finish->time)
    return take_slot (board, timeout, error);

  GstCardStatus status =
      gst_adq_finish_check_count (finish, count_received (board));

  if (status == GST_CARD_END)
    result->n_lost = 0;
  if (status != GST_CARD_TIMEOUT)
    return status;

  const gint64 now = g_get_monotonic_time ();

  status = take_slot (board, timeout, error);
  if (status == GST_CARD_TIMEOUT)
    return handle_silence (board, now, result, error);
  return status == GST_CARD_FULL &&
          gst_adq_finish_is_overdue (finish, g_get_monotonic_time ())
      ? GST_CARD_OVERRUN
      : status;
}

static void
bus_finish (gpointer card)
{
  const GstAdqBoard *board = card;

  gst_adq_finish_begin (
      &((Bus *) board->state)->finish, board, count_received (board));
}

gboolean
gst_adq3_bus_install (
    GstAdqBoard *board, GstCardSettings *settings, GError **error)
{
  static const GstAdqTransport transport = { prepare, reset, g_free };
  g_autoptr (GstAdq3Section) section =
      gst_adq3_section_new (&board->device, GST_ADQ3_TRANSFER);

  if (!gst_adq3_section_check (section, error))
    return FALSE;
  if (!has_address_keys (section) && board->device.version != BINARY_VERSION)
    return gst_record_refuse_setting (error,
        "this version of Teledyne's library, API %d, has no bus addresses "
        "among its JSON parameters: set transport=host",
        board->device.version);

  gst_adq_board_set_transport (board, &transport, g_new0 (Bus, 1));
  settings->flags = GST_CARD_BUS_MEMORY | GST_CARD_HOST_MEMORY |
      GST_CARD_CHANNEL_BUFFERS | GST_CARD_RECONFIGURE_FOR_HOST |
      GST_CARD_ONLY_FULL_SLOTS;
  settings->max_slots = GST_ADQ3_MAX_BUFFERS;
  settings->functions->post = bus_post;
  settings->functions->wait = bus_wait;
  settings->functions->finish = bus_finish;
  return TRUE;
}
