/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstcapturesettings.h"

#include "core/records/gstrecordinfo.h"

#define DEFAULT_CARD "auto"

enum {
  PROP_CARD = 1,
  PROP_CARD_OPTIONS,
  PROP_LENGTH,
  PROP_CHANNELS,
  PROP_SAMPLE_RATE,
  PROP_RECORDS_PER_BUFFER,
  PROP_NUM_RECORDS,
  PROP_TRANSPORT,
  PROP_BACKLOG,
  PROP_ZERO_COPY,
  PROP_ON_OVERRUN,
  N_IDS,
};

G_STATIC_ASSERT (N_IDS == GST_CAPTURE_SETTINGS_N_IDS);

void
gst_capture_settings_init (GstCaptureSettings *self)
{
  *self = (GstCaptureSettings){ .card = g_strdup (DEFAULT_CARD),
    .length = GST_CAPTURE_DEFAULT_LENGTH,
    .channels = 1 };
}

void
gst_capture_settings_copy (
    GstCaptureSettings *self, const GstCaptureSettings *source)
{
  *self = *source;
  self->card = g_strdup (source->card);
  self->card_options = g_strdup (source->card_options);
  self->backlog = g_strdup (source->backlog);
}

void
gst_capture_settings_clear (GstCaptureSettings *self)
{
  g_clear_pointer (&self->card, g_free);
  g_clear_pointer (&self->card_options, g_free);
  g_clear_pointer (&self->backlog, g_free);
}

static void
set_text (gchar **text, const GValue *value)
{
  g_free (*text);
  *text = g_value_dup_string (value);
}

gboolean
gst_capture_settings_set (
    GstCaptureSettings *self, guint id, const GValue *value)
{
  switch (id) {
    case PROP_CARD:
      set_text (&self->card, value);
      if (!self->card)
        self->card = g_strdup (DEFAULT_CARD);
      break;
    case PROP_CARD_OPTIONS:
      set_text (&self->card_options, value);
      break;
    case PROP_LENGTH:
      self->length = g_value_get_uint (value);
      break;
    case PROP_CHANNELS:
      self->channels = g_value_get_uint (value);
      break;
    case PROP_SAMPLE_RATE:
      self->sample_rate = g_value_get_double (value);
      break;
    case PROP_RECORDS_PER_BUFFER:
      self->records_per_buffer = g_value_get_uint (value);
      break;
    case PROP_NUM_RECORDS:
      self->num_records = g_value_get_uint64 (value);
      break;
    case PROP_TRANSPORT:
      self->transport = g_value_get_enum (value);
      break;
    case PROP_BACKLOG:
      set_text (&self->backlog, value);
      break;
    case PROP_ZERO_COPY:
      self->zero_copy = g_value_get_boolean (value);
      break;
    case PROP_ON_OVERRUN:
      self->on_overrun = g_value_get_enum (value);
      break;
    default:
      return FALSE;
  }
  return TRUE;
}

gboolean
gst_capture_settings_get (
    const GstCaptureSettings *self, guint id, GValue *value)
{
  switch (id) {
    case PROP_CARD:
      g_value_set_string (value, self->card);
      break;
    case PROP_CARD_OPTIONS:
      g_value_set_string (value, self->card_options);
      break;
    case PROP_LENGTH:
      g_value_set_uint (value, self->length);
      break;
    case PROP_CHANNELS:
      g_value_set_uint (value, self->channels);
      break;
    case PROP_SAMPLE_RATE:
      g_value_set_double (value, self->sample_rate);
      break;
    case PROP_RECORDS_PER_BUFFER:
      g_value_set_uint (value, self->records_per_buffer);
      break;
    case PROP_NUM_RECORDS:
      g_value_set_uint64 (value, self->num_records);
      break;
    case PROP_TRANSPORT:
      g_value_set_enum (value, self->transport);
      break;
    case PROP_BACKLOG:
      g_value_set_string (
          value, self->backlog ? self->backlog : GST_CAPTURE_DEFAULT_BACKLOG);
      break;
    case PROP_ZERO_COPY:
      g_value_set_boolean (value, self->zero_copy);
      break;
    case PROP_ON_OVERRUN:
      g_value_set_enum (value, self->on_overrun);
      break;
    default:
      return FALSE;
  }
  return TRUE;
}

void
gst_capture_settings_install (GObjectClass *object_class)
{
  static const GEnumValue transports[] = {
    { GST_CARD_TRANSPORT_AUTO, "The first that works", "auto" },
    { GST_CARD_TRANSPORT_DIRECTGMA, "Straight into the GPU's aperture",
        "directgma" },
    { GST_CARD_TRANSPORT_HOST, "Through pinned host memory", "host" },
    { 0 },
  };
  static const GEnumValue reactions[] = {
    { GST_CAPTURE_ON_OVERRUN_ERROR, "Deliver all before the loss, then fail",
        "error" },
    { GST_CAPTURE_ON_OVERRUN_SKIP,
        "Go on, with a warning and a records-lost message", "skip" },
    { 0 },
  };
  const GParamFlags flags =
      G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_READY;
  GParamSpec *pspecs[] = {
    [PROP_CARD] = g_param_spec_string ("card", "Card",
        "The card: 'sim' for the simulator, 'adq', 'alazar', 'spectrum', a "
        "module's path, a registered name, or 'auto' for the first real one "
        "that is found",
        DEFAULT_CARD, flags),
    [PROP_CARD_OPTIONS] = g_param_spec_string ("card-options", "Card options",
        "The card's own settings, as key=value,... An unknown key is an error "
        "that lists the known ones",
        NULL, flags),
    [PROP_LENGTH] = g_param_spec_uint ("length", "Length",
        "Samples in each channel of a record", 1, GST_RECORD_MAX_LENGTH,
        GST_CAPTURE_DEFAULT_LENGTH, flags),
    [PROP_CHANNELS] = g_param_spec_uint ("channels", "Channels",
        "Channels in a record", 1, GST_RECORD_MAX_CHANNELS, 1, flags),
    [PROP_SAMPLE_RATE] = g_param_spec_double ("sample-rate", "Sample rate",
        "In hertz (0 = the card's)", 0, G_MAXDOUBLE, 0, flags),
    [PROP_RECORDS_PER_BUFFER] = g_param_spec_uint ("records-per-buffer",
        "Records per buffer",
        "Records in each buffer, and in a slot of the ring (0 = 8 to 32 MiB of "
        "them, and fewer at a low trigger rate where the card allows that)",
        0, GST_CAPTURE_MAX_SLOT_RECORDS, 0, flags),
    [PROP_NUM_RECORDS] = g_param_spec_uint64 ("num-records",
        "Number of records",
        "End after this many record numbers, lost ones included (0 = endless)",
        0, GST_RECORD_MAX_NUMBER, 0, flags),
    [PROP_TRANSPORT] = g_param_spec_enum ("transport", "Transport",
        "How records reach the device",
        g_enum_register_static ("GstDirectGmaSrcTransport", transports),
        GST_CARD_TRANSPORT_AUTO, flags),
    [PROP_BACKLOG] = g_param_spec_string ("backlog", "Backlog",
        "Bytes of device memory that may wait for downstream; takes K, M and "
        "G (powers of 1024). Unless it is set, at most a quarter of the device",
        GST_CAPTURE_DEFAULT_BACKLOG, flags),
    [PROP_ZERO_COPY] = g_param_spec_boolean ("zero-copy", "Zero copy",
        "Pass the ring's slots themselves downstream: least latency, no "
        "backlog. Needs a card with hand-back",
        FALSE, flags),
    [PROP_ON_OVERRUN] = g_param_spec_enum ("on-overrun", "On overrun",
        "What to do when records are lost",
        g_enum_register_static ("GstDirectGmaSrcOnOverrun", reactions),
        GST_CAPTURE_ON_OVERRUN_ERROR, flags),
  };

  for (guint id = PROP_CARD; id < G_N_ELEMENTS (pspecs); id++)
    g_object_class_install_property (object_class, id, pspecs[id]);
}
