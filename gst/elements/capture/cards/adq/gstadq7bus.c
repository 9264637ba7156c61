/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* An ADQ7 that writes into the GPU. It fills two slots in turn without ever
 * waiting, and after each it writes a count to that slot's marker. */

#include "gstadqgen3.h"

#include "core/records/gstrecordreport.h"

#define N_SLOTS 2
#define DESTINATION_AMD 1
#define STREAM_OPTION_NO_HEADERS 5

/* The digitizer groups records into lines, and a second trigger can cut a line
 * short, which leaves stale data in the rest of it. That cannot happen to a
 * line of one record, so no buffer for the lines' validity is needed. */
#define LINE_RECORDS 1

/* This is repeated for each start, so that the markers count from 1 again. */
static gboolean
reset (GstAdqBoard *board, GError **error)
{
  static const gchar subject[] =
      "transport=directgma, which needs the two-channel FWDAQ firmware on PCIe";
  const GstCardRing *ring = board->ring;
  const GstCardSlot *slots = ring->slots;

  /* Each slot has an entry for its data, its marker and its validity. */
  guint64 addresses[] = { slots[0].bus_address, slots[0].marker_bus_address, 0,
    slots[1].bus_address, slots[1].marker_bus_address, 0 };
  guint64 sizes[] = { ring->slot_size, sizeof (guint32), 0, ring->slot_size,
    sizeof (guint32), 0 };

  return GST_ADQ_CALL (&board->device, error, subject, SetStreamConfig,
             STREAM_OPTION_NO_HEADERS, TRUE) &&
      GST_ADQ_CALL (&board->device, error, subject, SetupDMAP2p2D, addresses,
          sizes, board->length, LINE_RECORDS, ring->slot_records, 1,
          DESTINATION_AMD, NULL);
}

static GstCardStatus
bus_check (
    gpointer card, guint64 n_slots, GstCardResult *result, GError **error)
{
  return gst_adq_device_check_overflow (&((GstAdqBoard *) card)->device, error);
}

gboolean
gst_adq7_bus_install (
    GstAdqBoard *board, GstCardSettings *settings, GError **error)
{
  static const GstAdqTransport transport = { .reset = reset };

  /* For input A alone, a mask of the channels and their count are both 1. */
  if (board->options.inputs != 1)
    return gst_record_refuse_setting (error,
        "transport=directgma: an ADQ7 only sends input A to the GPU, because "
        "no public source says how it lays out others: set channels=1 and "
        "leave inputs out, or set transport=host");
  if (!board->device.api.SetupDMAP2p2D)
    return gst_record_refuse_setting (error,
        "transport=directgma: Teledyne's library has no function "
        "ADQ_SetupDMAP2p2D: set transport=host");

  gst_adq_board_set_transport (board, &transport, NULL);
  settings->flags = GST_CARD_BUS_MEMORY | GST_CARD_MARKERS;
  settings->min_slots = settings->max_slots = N_SLOTS;
  settings->functions->check = bus_check;
  return TRUE;
}
