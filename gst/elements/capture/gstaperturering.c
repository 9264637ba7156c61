/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Builds the ring of the directgma transport in the GPU's aperture. OpenCL has
 * no query for the aperture's size, so slots are allocated until it is full. */

#include "gstcapturering.h"

#include "core/records/gstrecordreport.h"

#ifdef G_OS_WIN32
#define ENLARGE_APERTURE "enlarge the aperture in AMD's control panel"
#else
#define ENLARGE_APERTURE "raise direct_gma_size"
#endif

/* The time for another card to end its marker wait, so that memory can be
 * freed. */
#define RELEASE_TIMEOUT G_TIME_SPAN_SECOND

typedef struct {
  GstCaptureRing *ring;
  const GstOpenCard *card;
  const GstCaptureLayout *layout;
} Builder;

static void
free_slots (GstCardRing *ring)
{
  for (guint i = 0; i < ring->n_slots; i++)
    g_clear_pointer (&ring->slots[i].memory, gst_cl_release_buffer);
  ring->n_slots = 0;
}

static gboolean
allocate_ourselves (GstCaptureRing *self, guint count, GError **error)
{
  GstCardRing *ring = &self->shared;
  const gsize size =
      MAX (ring->slot_size, self->channels * ring->channel_stride);
  GError *failure = NULL;

  while (ring->n_slots < count) {
    GstClBusAddress address;
    cl_mem memory =
        gst_cl_bus_allocate (&self->bus, self->queue, size, &address, &failure);

    if (!memory)
      break;
    ring->slots[ring->n_slots++] = (GstCardSlot){ .memory = memory,
      .bus_address = address.surface,
      .marker_bus_address = address.marker };
  }
  if (failure)
    g_propagate_error (error, failure);
  return failure == NULL;
}

static gboolean
retain_card_slot (GstCardRing *ring, const GstCardSlot *slot, GError **error)
{
  cl_context context = NULL;
  gsize size = 0;
  cl_int status = clGetMemObjectInfo (
      slot->memory, CL_MEM_CONTEXT, sizeof context, &context, NULL);

  if (status == CL_SUCCESS)
    status = clGetMemObjectInfo (
        slot->memory, CL_MEM_SIZE, sizeof size, &size, NULL);
  if (status == CL_SUCCESS &&
      (context != ring->context || size < ring->slot_size))
    return gst_record_refuse_setting (error,
        "the card's slots are too small, or not in the pipeline's OpenCL "
        "context: if it has a context of its own, set device on no element");
  if (status == CL_SUCCESS)
    status = clRetainMemObject (slot->memory);
  if (status == CL_SUCCESS)
    ring->slots[ring->n_slots++] = *slot;
  return gst_cl_check (status, "Taking one of the card's slots", error);
}

/* The card's `allocate` function gets a copy of the ring, so that the real ring
 * only ever holds references that we own. */
static gboolean
allocate_by_card (
    GstCardRing *ring, const GstOpenCard *card, guint count, GError **error)
{
  g_autofree GstCardSlot *slots = g_new0 (GstCardSlot, count);
  GstCardRing request = *ring;

  request.slots = slots;
  request.n_slots = count;
  request.queue = NULL;
  if (!gst_open_card_check (
          card, card->functions.allocate (card->data, &request, error), error))
    return FALSE;

  ring->queue = request.queue;
  for (guint i = 0; i < MIN (request.n_slots, count); i++) {
    if (!retain_card_slot (ring, &slots[i], error))
      return FALSE;
  }
  return TRUE;
}

/* Sets the slots' size, and adds slots until the ring has @count or the
 * aperture is full. Any that it has already must be at least as large. */
static gboolean
add_slots (const Builder *self, guint slot_records, guint count, GError **error)
{
  GstCardRing *ring = &self->ring->shared;

  ring->slot_records = slot_records;
  ring->slot_size = slot_records * self->layout->record_size;
  self->ring->channels = self->card->info.channels;
  if (self->ring->channels > 1 &&
      gst_open_card_has (self->card, GST_CARD_CHANNEL_BUFFERS))
    ring->channel_stride = GST_ROUND_UP_N (
        ring->slot_size / self->ring->channels, (gsize) GST_CL_BUS_PAGE_SIZE);
  return self->card->functions.allocate
      ? allocate_by_card (ring, self->card, count, error)
      : allocate_ourselves (self->ring, count, error);
}

/* Replaces the ring's slots with up to @count new ones of @slot_records records
 * each. */
static gboolean
allocate_slots (
    const Builder *self, guint slot_records, guint count, GError **error)
{
  /* A driver may not free the memory until its queue is idle. */
  free_slots (&self->ring->shared);
  return gst_cl_check (clFinish (self->ring->queue), "clFinish", error) &&
      add_slots (self, slot_records, count, error);
}

/* Searches for the largest slot size, below the planned one, at which @count
 * slots fit.
 * @fitting: (out): the records in such a slot, or 0 if no size fits */
static gboolean
find_fitting_records (
    const Builder *self, guint count, guint *fitting, GError **error)
{
  const guint step = self->layout->step;
  guint too_many = self->layout->slot_records;

  for (*fitting = 0; too_many - *fitting > step;) {
    const guint tried = *fitting + (too_many - *fitting) / step / 2 * step;

    if (!allocate_slots (self, tried, count, error))
      return FALSE;
    if (self->ring->shared.n_slots == count)
      *fitting = tried;
    else
      too_many = tried;
  }
  return TRUE;
}

static gboolean
fail_with_fitting_size (const Builder *self, GError **error)
{
  const GstCaptureLayout *layout = self->layout;
  guint fitting;

  if (!find_fitting_records (self, layout->min_slots, &fitting, error))
    return FALSE;
  if (fitting > 0)
    return gst_record_refuse_setting (error,
        "the aperture has no room for %u slots of %u records: set "
        "records-per-buffer to %u or less, or " ENLARGE_APERTURE,
        layout->min_slots, layout->slot_records, fitting);
  return gst_record_refuse_setting (error,
      "the aperture has no room for %u records of %" G_GSIZE_FORMAT
      " bytes: lower length, " ENLARGE_APERTURE ", or stop other programs "
      "that use the aperture",
      layout->min_slots * layout->step, layout->record_size);
}

/* While another card runs, no slot can be freed to try another size. The size
 * is halved instead, and the larger slots are kept. A card's library
 * replaces all its slots, whose space is then lost. So it is only asked again
 * if it gave too few to run with, and for a quarter of the size. */
static gboolean
shrink_without_freeing (const Builder *self, GError **error)
{
  const GstCaptureLayout *layout = self->layout;
  const GstCardRing *ring = &self->ring->shared;
  const gboolean by_card = self->card->functions.allocate != NULL;
  const guint enough = by_card ? layout->min_slots : layout->wanted_slots;

  while (layout->may_shrink && ring->n_slots < enough &&
      ring->slot_records > layout->step) {
    const guint steps =
        MAX (ring->slot_records / layout->step / (by_card ? 4 : 2), 1);

    if (by_card)
      free_slots (&self->ring->shared);
    if (!add_slots (self, steps * layout->step, layout->ring_slots, error))
      return FALSE;
  }
  return ring->n_slots >= layout->min_slots ||
      gst_record_refuse_setting (error,
          "the aperture has no room for %u slots of %u records: lower "
          "records-per-buffer on each card, or start the cards together",
          layout->min_slots, ring->slot_records);
}

static gboolean
fill_aperture (const Builder *self, GError **error)
{
  const GstCaptureLayout *layout = self->layout;
  const GstCardRing *ring = &self->ring->shared;
  guint fitting;

  if (!allocate_slots (self, layout->slot_records, layout->ring_slots, error))
    return FALSE;
  if (gst_cl_release_is_postponed ())
    return shrink_without_freeing (self, error);
  if (ring->n_slots < layout->wanted_slots && layout->may_shrink &&
      !(find_fitting_records (self, layout->wanted_slots, &fitting, error) &&
          allocate_slots (
              self, MAX (fitting, layout->step), layout->ring_slots, error)))
    return FALSE;
  return ring->n_slots >= layout->min_slots ||
      fail_with_fitting_size (self, error);
}

/* Tests whether DirectGMA works. The buffer from that test is kept to hold our
 * own markers. */
static gboolean
probe (GstCaptureRing *self, GstClBusAddress *markers, GError **error)
{
  self->bus_markers = gst_cl_bus_probe (&self->bus,
      &gst_cl_pool_get_context (self->pool)->device, self->queue,
      (gsize) self->shared.n_slots * GST_CAPTURE_MARKER_STRIDE, markers, error);
  return self->bus_markers != NULL;
}

static gboolean
build_ourselves (const Builder *self, GError **error)
{
  GstCaptureRing *ring = self->ring;
  GstClBusAddress markers = { 0 };

  if (!probe (ring, &markers, error))
    return FALSE;
  if (!gst_open_card_has (self->card, GST_CARD_MARKERS))
    g_clear_pointer (&ring->bus_markers, gst_cl_release_buffer);
  if (!fill_aperture (self, error))
    return FALSE;

  for (guint64 i = 0; ring->bus_markers && i < ring->shared.n_slots; i++)
    ring->shared.slots[i].marker_bus_address =
        markers.surface + i * GST_CAPTURE_MARKER_STRIDE;
  return TRUE;
}

/* The card's library may already have allocated the whole aperture, which makes
 * the probe fail. The probe's error is therefore only used to explain a failure
 * of the card's own allocation. */
static gboolean
build_by_card (const Builder *self, GError **error)
{
  GstCaptureRing *ring = self->ring;
  g_autoptr (GError) diagnosis = NULL;
  g_autoptr (GError) failure = NULL;
  GstClBusAddress unused;

  probe (ring, &unused, &diagnosis);
  g_clear_pointer (&ring->bus_markers, gst_cl_release_buffer);
  if (!fill_aperture (self, &failure)) {
    if (diagnosis)
      g_prefix_error (&failure, "%s; ", diagnosis->message);
    g_propagate_error (error, g_steal_pointer (&failure));
    return FALSE;
  }

  if (!ring->shared.queue)
    return TRUE;
  if (!gst_cl_check (clRetainCommandQueue (ring->shared.queue),
          "Taking the card's queue", error))
    return FALSE;
  gst_cl_release_queue (ring->queue);
  ring->queue = ring->shared.queue;
  return TRUE;
}

static GstCaptureRing *
build (GstClPool *pool, const GstOpenCard *card, const GstCaptureLayout *layout,
    GError **error)
{
  g_autoptr (GstCaptureRing) self =
      gst_capture_ring_new_empty (pool, layout, error);
  const Builder builder = { self, card, layout };

  return self &&
          (card->functions.allocate ? build_by_card (&builder, error)
                                    : build_ourselves (&builder, error))
      ? g_steal_pointer (&self)
      : NULL;
}

static gboolean
is_as_planned (const GstCaptureRing *self, const GstCaptureLayout *layout)
{
  return self && self->shared.slot_records == layout->slot_records &&
      self->shared.n_slots >= layout->wanted_slots;
}

/* The ring of a card that has stopped stays in the aperture while another card
 * runs. It is only freed before that if this ring needs its space. A
 * smaller ring is kept unless that has worked, because its own space could not
 * be used again either. */
GstCaptureRing *
gst_capture_ring_new_in_aperture (GstClPool *pool, const GstOpenCard *card,
    GstCaptureLayout *layout, GError **error)
{
  const gboolean can_make_room =
      gst_cl_release_has_unused (GST_CL_BUS_ADDRESSABLE);
  GError *failure = NULL;
  GstCaptureRing *self = build (pool, card, layout, &failure);

  if (can_make_room && !is_as_planned (self, layout) &&
      gst_cl_release_force (RELEASE_TIMEOUT)) {
    g_clear_error (&failure);
    g_clear_pointer (&self, gst_capture_ring_free);
    gst_cl_release_force (RELEASE_TIMEOUT);
    self = build (pool, card, layout, &failure);
  }
  if (!self) {
    if (gst_cl_release_is_postponed ())
      g_prefix_error (&failure,
          "this program uses the aperture for another card, or has abandoned "
          "a marker wait in it, and ");
    g_propagate_error (error, failure);
    return NULL;
  }

  layout->slot_records = self->shared.slot_records;
  layout->ring_slots = self->shared.n_slots;
  return self;
}
