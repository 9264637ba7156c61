/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The settings of a capture, and the GObject properties through which users set
 * them. */

#pragma once

#include "clrecords/gstcard.h"

#include <gst/gst.h>

#define GST_CAPTURE_DEFAULT_LENGTH 30000
#define GST_CAPTURE_DEFAULT_BACKLOG "1G"
#define GST_CAPTURE_MAX_SLOT_RECORDS (1 << 20)

typedef enum {
  GST_CAPTURE_ON_OVERRUN_ERROR,
  GST_CAPTURE_ON_OVERRUN_SKIP,
} GstCaptureOnOverrun;

typedef struct {
  gchar *card;
  gchar *card_options; /* (nullable) */
  guint length;
  guint channels;
  gdouble sample_rate;
  guint records_per_buffer;
  guint64 num_records;
  GstCardTransport transport;
  gchar *backlog; /* NULL unless the user has set it */
  gboolean zero_copy;
  GstCaptureOnOverrun on_overrun;
} GstCaptureSettings;

/* The property ids start at 1 and are less than this. */
#define GST_CAPTURE_SETTINGS_N_IDS 12

void gst_capture_settings_init (GstCaptureSettings *self);
void gst_capture_settings_copy (
    GstCaptureSettings *self, const GstCaptureSettings *source);
void gst_capture_settings_clear (GstCaptureSettings *self);

/* Installs the properties. This registers their enum types, so it can only be
 * called for one class. */
void gst_capture_settings_install (GObjectClass *object_class);

/* Both return FALSE if @id is not one of these properties. */
gboolean gst_capture_settings_set (
    GstCaptureSettings *self, guint id, const GValue *value);
gboolean gst_capture_settings_get (
    const GstCaptureSettings *self, guint id, GValue *value);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (
    GstCaptureSettings, gst_capture_settings_clear)
