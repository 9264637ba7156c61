/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* `configure` sets the digitizer up, and then installs one of three
 * transports, which adds its optional functions to the run's copy of the card:
 *
 *   gstadqhost.c    through host memory, with a reader for the model
 *   gstadq3bus.c    an ADQ3 into the GPU
 *   gstadq7bus.c    an ADQ7 into the GPU */

#include "gstadqcard.h"

#include "core/records/gstrecordreport.h"
#include "gstadq3.h"
#include "gstadqgen3.h"

#ifdef G_OS_WIN32
#define GET_JSON_GLIB \
  "build it again with that library, as docs/windows.md says"
#else
#define GET_JSON_GLIB "install libjson-glib-dev, and build it again"
#endif

static void
adq_close (gpointer card)
{
  g_autofree GstAdqBoard *self = card;

  gst_adq_board_set_transport (self, NULL, NULL);
  gst_adq_device_close (&self->device);
}

static gpointer
adq_open (GstCardOptions *options, GError **error)
{
  GstAdqBoard *self = g_new0 (GstAdqBoard, 1);
  GstBoardAddress address;

  if (gst_board_address_read (&address, options, error) &&
      gst_adq_board_read_options (self, options, error) &&
      gst_adq_device_open (&self->device, address, error))
    return self;
  adq_close (self);
  return NULL;
}

static gboolean
configure_adq3 (GstAdqBoard *self, GstCardSettings *settings, GError **error)
{
#ifdef HAVE_JSON_GLIB
  g_autoptr (GError) obstacle = NULL;

  if (!gst_adq3_set_up (self, settings, error))
    return FALSE;
  if (settings->transport != GST_CARD_TRANSPORT_HOST &&
      gst_adq3_bus_install (self, settings, &obstacle))
    return TRUE;
  if (settings->transport == GST_CARD_TRANSPORT_DIRECTGMA) {
    g_propagate_prefixed_error (
        error, g_steal_pointer (&obstacle), "transport=directgma: ");
    return FALSE;
  }
  if (obstacle)
    settings->warning = g_strconcat (
        "card=adq cannot use DirectGMA: ", obstacle->message, NULL);
  gst_adq_host_install (self, &gst_adq3_reader, settings);
  return TRUE;
#else
  g_set_error (error, GST_CORE_ERROR, GST_CORE_ERROR_DISABLED,
      "the ADQ3 series needs json-glib, which this build of gst-clrecords "
      "lacks: " GET_JSON_GLIB);
  return FALSE;
#endif
}

/* An ADQ7 only writes to the GPU on request. It has no hand-back there, so it
 * loses records where it would otherwise keep them in its own memory. */
static gboolean
configure_gen3 (GstAdqBoard *self, GstCardSettings *settings, GError **error)
{
  const gboolean is_adq7 = self->device.model == GST_ADQ_MODEL_ADQ7;

  if (settings->transport == GST_CARD_TRANSPORT_DIRECTGMA && !is_adq7)
    return gst_record_refuse_setting (error,
        "transport=directgma is not available on the ADQ14, because no public "
        "source describes its markers or when it reuses a buffer: set "
        "transport=host");
  if (settings->transport == GST_CARD_TRANSPORT_DIRECTGMA)
    return gst_adq7_bus_install (self, settings, error) &&
        gst_adq_gen3_set_up (self, settings, GST_ADQ7_BUS_LENGTH_STEP, error);

  gst_adq_host_install (self, &gst_adq_gen3_reader, settings);
  if (is_adq7)
    settings->flags |= GST_CARD_BUS_MEMORY | GST_CARD_PREFERS_HOST;
  return gst_adq_gen3_set_up (self, settings, 1, error);
}

static gboolean
adq_configure (gpointer card, GstCardSettings *settings, GError **error)
{
  GstAdqBoard *self = card;

  if (!gst_adq_board_fit (self, settings, error) ||
      !(self->device.model == GST_ADQ_MODEL_ADQ3
              ? configure_adq3 (self, settings, error)
              : configure_gen3 (self, settings, error)))
    return FALSE;
  gst_adq_board_describe (self, settings);
  return TRUE;
}

static gboolean
adq_attach (gpointer card, const GstCardRing *ring, GError **error)
{
  GstAdqBoard *self = card;

  self->ring = ring;
  return !self->transport->prepare || self->transport->prepare (self, error);
}

static gboolean
adq_start (gpointer card, GError **error)
{
  GstAdqBoard *self = card;

  self->is_running = self->transport->reset (self, error) &&
      gst_adq_device_start (&self->device, error);
  return self->is_running;
}

static gboolean
adq_stop (gpointer card, GError **error)
{
  GstAdqBoard *self = card;

  self->is_running = FALSE;
  return gst_adq_device_stop (&self->device, error);
}

const GstCard gst_adq_card = {
  .version = GST_CARD_VERSION,
  .size = sizeof (GstCard),
  .name = "adq",
  .open = adq_open,
  .configure = adq_configure,
  .attach = adq_attach,
  .start = adq_start,
  .stop = adq_stop,
  .close = adq_close,
  .probe = gst_adq_device_probe,
};
