/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstcapture.h"

#include "core/records/gstrecorddecimal.h"
#include "core/records/gstrecordlog.h"
#include "core/records/gstrecordreport.h"
#include "gstcapturethread.h"
#include "gstunpacker.h"

#define GST_CAT_DEFAULT GST_RECORD_LOG_CATEGORY (CAPTURE)

/* The most buffers that are allocated before the card is armed. A backlog only
 * has more if its buffers are tiny, and those are quick to allocate later. */
#define MAX_RESERVED_BUFFERS 1024

/* Downstream is expected to hold this many buffers, or this many bytes if that
 * is less, in addition to the backlog. */
#define DOWNSTREAM_BUFFERS 32
#define DOWNSTREAM_SIZE (G_GUINT64_CONSTANT (128) << 20)

/* filesink keeps buffers until it has this many bytes. */
#define SINK_BUFFER_SIZE 65536

struct _GstCapture {
  GstOpenCard card;
  GstCapturePlan plan;
  GstUnpacker *unpacker; /* (nullable) */
  GstCaptureInfo run_info;

  GMutex lock;
  GstCaptureThread *thread;
  gboolean finished;
};

/* Returns: (nullable): the reason why the card must use the host transport, as
 * the end of a sentence that starts with the card's name */
static const gchar *
find_reason_for_host (const GstOpenCard *card, GstCardTransport requested)
{
  if (!gst_open_card_has (card, GST_CARD_BUS_MEMORY))
    return "only writes to host memory";
  if (requested != GST_CARD_TRANSPORT_AUTO ||
      !gst_open_card_has (card, GST_CARD_HOST_MEMORY))
    return NULL;
  if (gst_open_card_has (card, GST_CARD_PREFERS_HOST))
    return "prefers host memory unless transport=directgma is set";
  if (gst_open_card_needs_amd_markers (card) && !card->functions.wait &&
      !(card->functions.post && card->functions.mark))
    return "could lose records unnoticed in the aperture, where its markers "
           "cannot be read";
  return NULL;
}

/* Creates the ring in the aperture. It succeeds without creating a ring if the
 * host transport should be used instead.
 * @layout: (out): is only set if a ring was created */
static gboolean
try_aperture (GstCapture *self, GstClPool *pool,
    const GstCaptureSettings *settings, GstCaptureLayout *layout,
    GError **error)
{
  const GstCardTransport requested = settings->transport;
  GstCaptureLayout fitted;
  const GstOpenCard *card = &self->card;
  const gchar *name = card->functions.name;
  const gchar *reason = find_reason_for_host (card, requested);
  g_autoptr (GError) failure = NULL;

  if (reason && requested == GST_CARD_TRANSPORT_DIRECTGMA)
    return gst_record_refuse_setting (error,
        "transport=directgma: card=%s %s; set transport=host", name, reason);
  if (reason) {
    g_ptr_array_add (self->run_info.notes,
        g_strdup_printf (
            "Using transport=host, not DirectGMA: card=%s %s", name, reason));
    return TRUE;
  }

  if (gst_capture_layout_plan (&fitted, card,
          &gst_cl_pool_get_context (pool)->device, settings, TRUE, &failure))
    self->plan.ring =
        gst_capture_ring_new_in_aperture (pool, card, &fitted, &failure);
  if (self->plan.ring) {
    *layout = fitted;
    return TRUE;
  }

  if (requested == GST_CARD_TRANSPORT_DIRECTGMA)
    g_propagate_prefixed_error (
        error, g_steal_pointer (&failure), "transport=directgma: ");
  else if (!gst_open_card_has (card, GST_CARD_HOST_MEMORY))
    g_propagate_prefixed_error (
        error, g_steal_pointer (&failure), "card=%s needs DirectGMA: ", name);
  else
    g_ptr_array_add (self->run_info.warnings,
        g_strdup_printf (
            "Using transport=host, not DirectGMA: %s", failure->message));
  return failure != NULL;
}

/* @layout: (inout): on entry, the layout for a ring on the host */
static gboolean
make_ring (GstCapture *self, GstClPool *pool,
    const GstCaptureSettings *settings, GstCaptureLayout *layout,
    GError **error)
{
  GstCapturePlan *plan = &self->plan;

  if (settings->transport != GST_CARD_TRANSPORT_HOST &&
      !try_aperture (self, pool, settings, layout, error))
    return FALSE;

  self->run_info.transport = plan->ring ? "directgma" : "host";
  if (plan->ring) {
    g_ptr_array_add (self->run_info.notes,
        g_strdup_printf ("Using transport=directgma, with %u slots of %u "
                         "records in %s MiB of the aperture",
            layout->ring_slots, layout->slot_records,
            GST_RECORD_DECIMAL ("%.1f",
                (gdouble) plan->ring->shared.slot_size * layout->ring_slots /
                    (1 << 20))));
    return TRUE;
  }

  if (settings->transport == GST_CARD_TRANSPORT_AUTO &&
      gst_open_card_has (&self->card, GST_CARD_RECONFIGURE_FOR_HOST) &&
      !(gst_open_card_reconfigure_for_host (&self->card, settings, error) &&
          gst_capture_layout_plan (layout, &self->card,
              &gst_cl_pool_get_context (pool)->device, settings, FALSE, error)))
    return FALSE;

  if (!gst_open_card_has (&self->card, GST_CARD_HOST_MEMORY))
    return gst_record_refuse_setting (error,
        "transport=host: card=%s only writes to the GPU's aperture; set "
        "transport=directgma",
        self->card.functions.name);
  plan->ring = gst_capture_ring_new_on_host (pool, &self->card, layout, error);
  return plan->ring != NULL;
}

static gboolean
check_zero_copy (
    const GstOpenCard *card, const GstCaptureSettings *settings, GError **error)
{
  return !settings->zero_copy || card->functions.post ||
      gst_record_refuse_setting (error,
          "zero-copy=true: card=%s has no hand-back, so it would overwrite "
          "records that are downstream; unset zero-copy",
          card->functions.name);
}

/* Zero-copy is only safe if a sink cannot keep too many slots. A sink that kept
 * the whole ring would stop the card permanently. A sink that kept even one
 * slot would prevent the card from being armed again after a loss. */
static void
choose_zero_copy (GstCapture *self)
{
  GstCapturePlan *plan = &self->plan;
  const GstCardRing *ring = &plan->ring->shared;
  const guint64 kept_by_sink = self->unpacker ? 0 : SINK_BUFFER_SIZE;

  if (ring->channel_stride > 0) {
    g_ptr_array_add (self->run_info.warnings,
        g_strdup_printf (
            "zero-copy=true: the slots are copied after all, because card=%s "
            "puts each channel into a buffer of its own: set channels=1",
            self->card.functions.name));
    return;
  }

  if (plan->skip_losses &&
      !gst_open_card_has (&self->card, GST_CARD_COUNTS | GST_CARD_WAITS))
    plan->min_zero_copy_size = kept_by_sink;

  self->run_info.zero_copy = ring->slot_size >= plan->min_zero_copy_size &&
      (guint64) (ring->n_slots - 1) * ring->slot_size >= kept_by_sink;
  if (self->run_info.zero_copy)
    plan->downstream_slots = gst_downstream_slots_new (ring->n_slots);
  else
    g_ptr_array_add (self->run_info.warnings,
        g_strdup_printf (
            "zero-copy=true: the slots are copied after all, because a sink "
            "may hold on to 64 KiB of them, and the %u slots have only "
            "%" G_GSIZE_FORMAT " bytes each: raise records-per-buffer",
            ring->n_slots, ring->slot_size));
}

static gboolean
make_backlog (GstCapture *self, GstClPool *pool, const GstCaptureLayout *layout,
    GError **error)
{
  GstCapturePlan *plan = &self->plan;
  const gsize size = gst_capture_layout_get_buffer_size (layout);
  guint64 reserved = 0;

  plan->buffer_slots = gst_capture_layout_get_buffer_slots (layout);
  plan->backlog_buffers = plan->downstream_slots
      ? G_MAXUINT
      : gst_capture_layout_get_backlog_buffers (layout);
  plan->backlog = gst_backlog_new (plan->backlog_buffers);

  GST_INFO ("transport=%s: the ring has %u slots of %u records, a size that %s",
      self->run_info.transport, layout->ring_slots, layout->slot_records,
      layout->may_shrink ? "suits the card" : "records-per-buffer sets");
  GST_INFO ("A buffer has up to %u slots and %" G_GSIZE_FORMAT
            " bytes, and unfinished slots are %s",
      plan->buffer_slots, size, layout->flushes ? "flushed" : "not flushed");
  if (plan->downstream_slots)
    GST_INFO ("The slots are passed downstream without a copy, so there is no "
              "backlog");
  else
    GST_INFO ("The backlog holds %u buffers", plan->backlog_buffers);

  if (!plan->downstream_slots)
    reserved = plan->backlog_buffers +
        MIN (DOWNSTREAM_SIZE / size, DOWNSTREAM_BUFFERS);
  if (plan->n_records > 0)
    reserved =
        MIN (reserved, plan->n_records / (size / layout->record_size) + 1);
  if (gst_cl_pool_reserve (
          pool, size, MIN (reserved, MAX_RESERVED_BUFFERS), error))
    return TRUE;

  g_prefix_error (error, "backlog: ");
  return FALSE;
}

static void
add_card_notes (GstCapture *self, const GstCaptureSettings *requested)
{
  const GstRecordInfo *info = &self->card.info;
  const guint slot_records = self->plan.ring->shared.slot_records;
  const guint remainder = requested->num_records % slot_records;

  if (remainder > 0 && gst_open_card_gives_only_full_slots (&self->card))
    g_ptr_array_add (self->run_info.notes,
        g_strdup_printf (
            "card=%s gives only full slots of %u records, so the run ends only "
            "after %u triggers more than num-records",
            self->card.functions.name, slot_records, slot_records - remainder));

  if (gst_open_card_gives_only_full_slots (&self->card))
    self->run_info.max_unfinished = slot_records - 1;
  if (requested->num_records == 0 && self->run_info.max_unfinished > 0)
    g_ptr_array_add (self->run_info.notes,
        g_strdup_printf (
            "card=%s gives only full slots of %u records, and drops an "
            "unfinished one at the end: if triggers are slow, lower "
            "records-per-buffer",
            self->card.functions.name, slot_records));
  if (info->length != requested->length ||
      info->channels != requested->channels)
    g_ptr_array_add (self->run_info.notes,
        g_strdup_printf ("card=%s gives length=%u and channels=%u",
            self->card.functions.name, info->length, info->channels));
}

static gboolean
attach_card (GstCapture *self, GError **error)
{
  GstOpenCard *card = &self->card;
  GstCapturePlan *plan = &self->plan;

  if (!gst_open_card_check (card,
          card->functions.attach (card->data, &plan->ring->shared, error),
          error))
    return FALSE;
  plan->feed = gst_slot_feed_new (card, plan->ring);
  if (plan->downstream_slots && plan->ring->shared.slot_records == 1)
    gst_slot_feed_enable_busy_wait (plan->feed);

  const gchar *reason = gst_slot_feed_explain_undetected_loss (plan->feed);
  if (reason)
    g_ptr_array_add (self->run_info.warnings,
        g_strdup_printf ("card=%s is unverifiable, and records may be lost or "
                         "wrong without notice: %s",
            card->functions.name, reason));
  if (card->settings.warning)
    g_ptr_array_add (
        self->run_info.warnings, g_steal_pointer (&card->settings.warning));
  return TRUE;
}

GstCapture *
gst_capture_new (
    GstClPool *pool, const GstCaptureSettings *settings, GError **error)
{
  const GstClDevice *device = &gst_cl_pool_get_context (pool)->device;
  g_autoptr (GstCapture) self = g_new0 (GstCapture, 1);
  GstCaptureLayout layout;

  g_mutex_init (&self->lock);
  self->plan.card = &self->card;
  self->plan.n_records = settings->num_records;
  self->plan.skip_losses = self->run_info.skips_losses =
      settings->on_overrun == GST_CAPTURE_ON_OVERRUN_SKIP;
  self->run_info.notes = g_ptr_array_new_with_free_func (g_free);
  self->run_info.warnings = g_ptr_array_new_with_free_func (g_free);

  if (!gst_open_card_init (&self->card, settings, error) ||
      !check_zero_copy (&self->card, settings, error) ||
      !gst_capture_layout_plan (
          &layout, &self->card, device, settings, FALSE, error) ||
      !make_ring (self, pool, settings, &layout, error))
    return NULL;

  self->run_info.info = self->card.info;
  add_card_notes (self, settings);
  if (gst_unpacker_is_needed (&self->card)) {
    self->unpacker = gst_unpacker_new (pool, &self->card, error);
    if (!self->unpacker)
      return NULL;
  }
  if (settings->zero_copy)
    choose_zero_copy (self);

  return make_backlog (self, pool, &layout, error) && attach_card (self, error)
      ? g_steal_pointer (&self)
      : NULL;
}

void
gst_capture_free (GstCapture *self)
{
  GstCapturePlan *plan = &self->plan;

  g_clear_pointer (&self->thread, gst_capture_thread_free);
  g_clear_pointer (&self->unpacker, gst_unpacker_free);
  g_clear_pointer (&plan->backlog, gst_cl_fifo_free);
  g_clear_pointer (&plan->feed, gst_slot_feed_free);
  gst_open_card_clear (&self->card);
  g_clear_pointer (&plan->ring, gst_capture_ring_free);
  g_clear_pointer (&plan->downstream_slots, gst_downstream_slots_unref);
  g_ptr_array_unref (self->run_info.notes);
  g_ptr_array_unref (self->run_info.warnings);
  g_mutex_clear (&self->lock);
  g_free (self);
}

const GstCaptureInfo *
gst_capture_get_info (const GstCapture *self)
{
  return &self->run_info;
}

const GstCapturePlan *
gst_capture_get_plan (const GstCapture *self)
{
  return &self->plan;
}

GstClFifo *
gst_capture_get_backlog (const GstCapture *self)
{
  return self->plan.backlog;
}

void
gst_capture_unpack (GstCapture *self, GstBacklogItem *item)
{
  if (!self->unpacker || !item->buffer || item->unpacked)
    return;

  g_autoptr (GstBuffer) stored = item->buffer;
  item->buffer = gst_unpacker_unpack (self->unpacker, stored, &item->error);
  item->unpacked = TRUE;
}

guint64
gst_capture_get_backlog_peak (const GstCapture *self)
{
  guint64 buffers;

  gst_cl_fifo_get_level (self->plan.backlog, &buffers);
  return buffers * self->plan.buffer_slots * self->plan.ring->shared.slot_size;
}

void
gst_capture_arm (
    GstCapture *self, void (*on_full) (gpointer user_data), gpointer user_data)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  self->plan.on_full =
      gst_open_card_has (&self->card, GST_CARD_WAITS) ? NULL : on_full;
  self->plan.user_data = user_data;

  if (self->finished)
    gst_backlog_push (self->plan.backlog, &(GstBacklogItem){ GST_BACKLOG_END });
  else
    self->thread = gst_capture_thread_start (&self->plan);
}

gboolean
gst_capture_finish (GstCapture *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  self->finished = TRUE;
  if (self->thread)
    gst_capture_thread_finish (self->thread);
  return self->thread != NULL;
}

void
gst_capture_abort (GstCapture *self)
{
  g_clear_pointer (&self->thread, gst_capture_thread_free);
  gst_cl_fifo_interrupt (self->plan.backlog, GST_CL_FIFO_NONE);
}
