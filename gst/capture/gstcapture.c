/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstcapture.h"

#include "gstcapturethread.h"
#include "records/gstrecordreport.h"

/* More are only needed for tiny slots, which are quick to allocate. */
#define MAX_RESERVED_SLOTS 1024

/* Slots that downstream is expected to hold, on top of the backlog. */
#define DOWNSTREAM_SLOTS 32
#define DOWNSTREAM_SIZE (G_GUINT64_CONSTANT (128) << 20)

struct _GstCapture {
  GstCapturePlan plan;
  GstCardSettings card_settings;

  GMutex lock;
  GstCaptureThread *thread;
  gboolean finished;
};

static gboolean
open_card (GstCapture *self, const GstCaptureSettings *settings, GError **error)
{
  GstCapturePlan *plan = &self->plan;

  plan->card = gst_card_find (settings->card, error);
  if (!plan->card)
    return FALSE;

  g_autoptr (GstCardOptions) options =
      gst_card_options_parse (settings->card_options, error);
  if (options)
    plan->card_data = plan->card->open (options, error);
  if (plan->card_data && gst_card_options_check_all_known (options, error))
    return TRUE;

  g_prefix_error (error, "card-options for card=%s: ", plan->card->name);
  return FALSE;
}

static gboolean
configure_card (
    GstCapture *self, const GstCaptureSettings *settings, GError **error)
{
  self->card_settings = (GstCardSettings){
    .info = { NULL, settings->length, settings->channels, settings->sample_rate,
        TRUE },
    .n_records = settings->num_records,
  };
  if (self->plan.card->configure (
          self->plan.card_data, &self->card_settings, error))
    return TRUE;

  g_prefix_error (error, "card=%s: ", self->plan.card->name);
  return FALSE;
}

static gboolean
check_transport (const GstCaptureSettings *settings, GError **error)
{
  return settings->transport != GST_CAPTURE_TRANSPORT_DIRECTGMA ||
      gst_record_refuse_setting (error,
          "transport=directgma: card=%s only writes to host memory; set "
          "transport=host",
          settings->card);
}

static gboolean
allocate (GstCapture *self, GstClPool *pool, GError **error)
{
  GstCapturePlan *plan = &self->plan;
  const GstCaptureLayout *layout = &plan->layout;
  guint64 reserved = layout->backlog_slots +
      MIN (DOWNSTREAM_SIZE / layout->slot_size, DOWNSTREAM_SLOTS);

  if (plan->n_records > 0)
    reserved = MIN (reserved, plan->n_records / layout->slot_records + 1);

  plan->backlog = gst_backlog_new (layout->backlog_slots);
  if (!gst_cl_pool_reserve (
          pool, layout->slot_size, MIN (reserved, MAX_RESERVED_SLOTS), error)) {
    g_prefix_error (error, "backlog: ");
    return FALSE;
  }

  plan->ring = gst_host_ring_new (pool, layout, error);
  return plan->ring &&
      plan->card->attach (plan->card_data, gst_host_ring_get_slots (plan->ring),
          layout->ring_slots, error);
}

GstCapture *
gst_capture_new (
    GstClPool *pool, const GstCaptureSettings *settings, GError **error)
{
  const GstClDevice *device = &gst_cl_pool_get_context (pool)->device;
  g_autoptr (GstCapture) self = g_new0 (GstCapture, 1);

  g_mutex_init (&self->lock);
  self->plan.n_records = settings->num_records;
  self->plan.skip_losses = settings->on_overrun == GST_CAPTURE_ON_OVERRUN_SKIP;

  if (!open_card (self, settings, error) ||
      !check_transport (settings, error) ||
      !configure_card (self, settings, error) ||
      !gst_capture_layout_plan (&self->plan.layout, &self->card_settings,
          device, settings->records_per_buffer, settings->backlog, error) ||
      !allocate (self, pool, error))
    return NULL;
  return g_steal_pointer (&self);
}

void
gst_capture_free (GstCapture *self)
{
  g_clear_pointer (&self->thread, gst_capture_thread_free);
  if (self->plan.card_data)
    self->plan.card->close (self->plan.card_data);
  g_clear_pointer (&self->plan.ring, gst_host_ring_free);
  g_clear_pointer (&self->plan.backlog, gst_cl_fifo_free);
  g_free (self->card_settings.warning);
  g_mutex_clear (&self->lock);
  g_free (self);
}

const GstCardSettings *
gst_capture_get_card_settings (const GstCapture *self)
{
  return &self->card_settings;
}

GstClFifo *
gst_capture_get_backlog (const GstCapture *self)
{
  return self->plan.backlog;
}

guint64
gst_capture_get_backlog_peak (const GstCapture *self)
{
  guint64 slots;

  gst_cl_fifo_get_level (self->plan.backlog, &slots);
  return slots * self->plan.layout.slot_size;
}

void
gst_capture_arm (
    GstCapture *self, void (*on_full) (gpointer user_data), gpointer user_data)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  self->plan.on_full = self->card_settings.waits ? NULL : on_full;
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
gst_capture_abandon (GstCapture *self)
{
  g_clear_pointer (&self->thread, gst_capture_thread_free);
  gst_cl_fifo_interrupt (self->plan.backlog, GST_CL_FIFO_NOBODY);
}

gboolean
gst_capture_skips_losses (const GstCapture *self)
{
  return self->plan.skip_losses;
}
