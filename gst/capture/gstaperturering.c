/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The directgma transport's ring, in the GPU's aperture. No call tells how
 * large that is, so slots are allocated until it is full. */

#include "gstcapturering.h"

#include "records/gstrecordreport.h"

#define WHAT_TO_CHECK \
  "check that the driver is amdgpu-pro's legacy or PAL OpenCL (ROCm's has no " \
  "DirectGMA), that amdgpu was loaded with direct_gma_size=96, and that the " \
  "IOMMU is off or has iommu=pt"

static void
free_slots (GstCardRing *ring)
{
  for (guint i = 0; i < ring->n_slots; i++)
    g_clear_pointer (&ring->slots[i].memory, clReleaseMemObject);
  ring->n_slots = 0;
}

/* Replaces the slots with up to @count of @slot_records. */
static gboolean
allocate_slots (GstCaptureRing *self, const GstCaptureLayout *layout,
    guint slot_records, guint count, GError **error)
{
  GstCardRing *ring = &self->shared;
  g_autoptr (GError) failure = NULL;

  /* A driver may keep what was freed until its queue is idle. */
  free_slots (ring);
  if (!gst_cl_check (clFinish (self->queue), "clFinish", error))
    return FALSE;

  ring->slot_records = slot_records;
  ring->slot_size = slot_records * layout->record_size;
  while (ring->n_slots < count) {
    GstClBusAddress address;
    cl_mem memory = gst_cl_bus_allocate (
        &self->bus, self->queue, ring->slot_size, &address, &failure);

    if (!memory)
      break;
    ring->slots[ring->n_slots++] = (GstCardSlot){ .memory = memory,
      .bus_address = address.surface,
      .marker_bus_address = address.marker };
  }

  if (!failure)
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&failure));
  return FALSE;
}

/* @fitting: (out): the most records, below the layout's, of which @count slots
 * fit; 0 if none do */
static gboolean
find_fitting_records (GstCaptureRing *self, const GstCaptureLayout *layout,
    guint count, guint *fitting, GError **error)
{
  guint too_many = layout->slot_records;

  for (*fitting = 0; too_many - *fitting > 1;) {
    const guint tried = *fitting + (too_many - *fitting) / 2;

    if (!allocate_slots (self, layout, tried, count, error))
      return FALSE;
    if (self->shared.n_slots == count)
      *fitting = tried;
    else
      too_many = tried;
  }
  return TRUE;
}

static gboolean
refuse_size (
    GstCaptureRing *self, const GstCaptureLayout *layout, GError **error)
{
  guint fitting;

  if (!find_fitting_records (self, layout, layout->min_slots, &fitting, error))
    return FALSE;
  if (fitting > 0)
    return gst_record_refuse_setting (error,
        "the aperture has no room for %u slots of %u records: set "
        "records-per-buffer to %u or less, or raise direct_gma_size",
        layout->min_slots, layout->slot_records, fitting);
  return gst_record_refuse_setting (error,
      "the aperture has no room for %u records of %" G_GSIZE_FORMAT
      " bytes: lower length, raise direct_gma_size, or end what else uses it",
      layout->min_slots, layout->record_size);
}

static gboolean
fill_aperture (
    GstCaptureRing *self, const GstCaptureLayout *layout, GError **error)
{
  guint fitting;

  if (!allocate_slots (
          self, layout, layout->slot_records, layout->ring_slots, error))
    return FALSE;
  if (self->shared.n_slots < layout->wanted_slots && layout->may_shrink &&
      !(find_fitting_records (
            self, layout, layout->wanted_slots, &fitting, error) &&
          allocate_slots (
              self, layout, MAX (fitting, 1), layout->ring_slots, error)))
    return FALSE;
  return self->shared.n_slots >= layout->min_slots ||
      refuse_size (self, layout, error);
}

/* The room for our own markers comes first, and is the proof that DirectGMA
 * works: only bus addresses show that. */
static gboolean
probe (GstCaptureRing *self, GstClBusAddress *markers, GError **error)
{
  g_autoptr (GError) failure = NULL;

  if (gst_cl_bus_load (&self->bus, self->shared.device, &failure))
    self->bus_markers = gst_cl_bus_allocate (&self->bus, self->queue,
        (gsize) self->shared.n_slots * GST_CAPTURE_MARKER_STRIDE, markers,
        &failure);
  if (!self->bus_markers)
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NOT_FOUND,
        "%s gives no bus addresses (%s): " WHAT_TO_CHECK,
        gst_cl_pool_get_context (self->pool)->device.name,
        failure ? failure->message : "its aperture is missing, or full");
  return self->bus_markers != NULL;
}

static gboolean
allocate_ourselves (GstCaptureRing *self, const GstOpenCard *card,
    const GstCaptureLayout *layout, GError **error)
{
  GstClBusAddress markers;

  if (!probe (self, &markers, error))
    return FALSE;
  if (!gst_open_card_has (card, GST_CARD_MARKERS))
    g_clear_pointer (&self->bus_markers, clReleaseMemObject);
  if (!fill_aperture (self, layout, error))
    return FALSE;

  for (guint64 i = 0; self->bus_markers && i < self->shared.n_slots; i++)
    self->shared.slots[i].marker_bus_address =
        markers.surface + i * GST_CAPTURE_MARKER_STRIDE;
  return TRUE;
}

static gboolean
is_usable_slot (const GstCardRing *ring, cl_mem memory)
{
  cl_context context = NULL;
  gsize size = 0;

  if (memory) {
    clGetMemObjectInfo (memory, CL_MEM_CONTEXT, sizeof context, &context, NULL);
    clGetMemObjectInfo (memory, CL_MEM_SIZE, sizeof size, &size, NULL);
  }
  return context == ring->context && size >= ring->slot_size;
}

/* The card works on a copy, so that the ring holds only its own references. */
static gboolean
allocate_by_card (GstCaptureRing *self, const GstOpenCard *card,
    const GstCaptureLayout *layout, GError **error)
{
  GstCardRing *ring = &self->shared;
  g_autofree GstCardSlot *slots = g_new0 (GstCardSlot, ring->n_slots);
  GstCardRing offer = *ring;

  offer.slots = slots;
  if (!gst_open_card_check (
          card->functions.allocate (card->data, &offer, error), error))
    return FALSE;
  if (offer.n_slots < layout->min_slots || offer.n_slots > ring->n_slots)
    return gst_record_refuse_setting (error,
        "the card made %u slots of %u records, and needs %u: lower "
        "records-per-buffer",
        offer.n_slots, ring->slot_records, layout->min_slots);

  ring->n_slots = offer.n_slots;
  for (guint i = 0; i < ring->n_slots; i++) {
    if (!is_usable_slot (ring, slots[i].memory))
      return gst_record_refuse_setting (error,
          "the card's slots are too small, or not in the pipeline's OpenCL "
          "context: if it has a context of its own, set device on no element");
    if (!gst_cl_check (
            clRetainMemObject (slots[i].memory), "clRetainMemObject", error))
      return FALSE;
    ring->slots[i] = slots[i];
  }

  if (!offer.queue)
    return TRUE;
  if (!gst_cl_check (
          clRetainCommandQueue (offer.queue), "clRetainCommandQueue", error))
    return FALSE;
  clReleaseCommandQueue (self->queue);
  self->queue = ring->queue = offer.queue;
  return TRUE;
}

GstCaptureRing *
gst_capture_ring_new_in_aperture (GstClPool *pool, const GstOpenCard *card,
    GstCaptureLayout *layout, GError **error)
{
  g_autoptr (GstCaptureRing) self =
      gst_capture_ring_new_empty (pool, layout, error);

  if (!self ||
      !(card->functions.allocate
              ? allocate_by_card (self, card, layout, error)
              : allocate_ourselves (self, card, layout, error)))
    return NULL;

  layout->slot_records = self->shared.slot_records;
  layout->ring_slots = self->shared.n_slots;
  return g_steal_pointer (&self);
}
