/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstopencard.h"

#include "core/records/gstrecordlog.h"
#include "core/records/gstrecordreport.h"
#include "gstcardoptions.h"
#include "gstcardregistry.h"

#include <math.h>

#define GST_CAT_DEFAULT GST_RECORD_LOG_CATEGORY (CAPTURE)

G_STATIC_ASSERT (GST_CARD_MAX_CHANNELS == GST_RECORD_MAX_CHANNELS);

#define KNOWN_FLAGS (2 * GST_CARD_ONLY_FULL_SLOTS - 1)
#define MAX_HEADER_SIZE (1 << 20)

gboolean
gst_open_card_check (
    const GstOpenCard *self, gboolean succeeded, GError **error)
{
  if (succeeded)
    return TRUE;
  if (error && !*error)
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_FAILED,
        "The card failed without saying why");
  g_prefix_error (error, "card=%s: ", self->functions.name);
  return FALSE;
}

static gboolean
open_card (GstOpenCard *self, const gchar *text, GError **error)
{
  g_autoptr (GstCardOptions) options = gst_card_options_parse (text, error);

  if (options)
    self->data = self->functions.open (options, error);
  if (gst_open_card_check (self,
          self->data && gst_card_options_check_all_known (options, error),
          error))
    return TRUE;

  if (error &&
      g_error_matches (*error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS))
    g_prefix_error (error, "card-options for ");
  return FALSE;
}

/* Returns: (nullable): what is wrong with the records that the card states */
static const gchar *
find_fault_in_records (const GstOpenCard *self)
{
  const GstCardSettings *settings = &self->settings;
  const GstRecordFormat *format = self->info.format;

  if (!format)
    return "a format that is not one of " GST_RECORD_FORMATS;
  if (settings->length < 1 || settings->length > GST_RECORD_MAX_LENGTH ||
      settings->channels < 1 || settings->channels > GST_RECORD_MAX_CHANNELS)
    return "a length or channels beyond the limits";
  if (!isfinite (settings->sample_rate) || settings->sample_rate < 0)
    return "an impossible sample rate";
  if (settings->padded_length < settings->length ||
      settings->padded_length > 2 * GST_RECORD_MAX_LENGTH)
    return "a padded_length below its length, or beyond the limits";
  if (settings->header_size % format->size != 0 ||
      settings->footer_size % format->size != 0 ||
      MAX (settings->header_size, settings->footer_size) > MAX_HEADER_SIZE)
    return "a header_size or footer_size that is not whole words, or is over 1 "
           "MiB";
  if (settings->shift >= (format->is_float ? 1 : 8 * format->size))
    return "a shift that its format has no room for";
  if (gst_open_card_has (self, GST_CARD_OFFSET_BINARY) &&
      (format->is_float || format->min == 0))
    return "offset binary, but not a signed integer format";
  return NULL;
}

/* Returns: (nullable): why a card of this kind cannot be driven */
static const gchar *
find_fault_in_kind (const GstOpenCard *self)
{
  const GstCard *card = &self->functions;
  const GstCardSettings *settings = &self->settings;

  if (settings->flags > KNOWN_FLAGS)
    return "a flag that this version of gst-clrecords does not know";
  if (!gst_open_card_has (self, GST_CARD_HOST_MEMORY | GST_CARD_BUS_MEMORY))
    return "neither GST_CARD_HOST_MEMORY nor GST_CARD_BUS_MEMORY";
  if (!card->wait &&
      !gst_open_card_has (self, GST_CARD_MARKERS | GST_CARD_AMD_MARKERS))
    return "neither wait nor markers, so nothing tells when a slot is full";
  if (card->wait && !card->post)
    return "wait without post, so nothing tells when a slot is overwritten";
  if (card->finish && !card->wait && !card->check)
    return "finish without wait or check, so nothing tells of its end";
  if (card->flush && !card->wait)
    return "flush without wait, so nothing tells how many records a slot has";
  if (card->allocate &&
      gst_open_card_has (self, GST_CARD_MARKERS | GST_CARD_AMD_MARKERS))
    return "both allocate and markers";
  if (gst_open_card_has (self, GST_CARD_CHANNEL_BUFFERS) &&
      (gst_open_card_has (self, GST_CARD_INTERLEAVED) || card->allocate ||
          settings->header_size > 0 || settings->footer_size > 0))
    return "channel buffers, but also interleaving, a header, a footer or "
           "allocate";
  if (settings->max_slots > 0 &&
      settings->max_slots < MAX (settings->min_slots, 2))
    return "a max_slots below its min_slots, or below 2";
  if (settings->slot_records_step > GST_CAPTURE_MAX_SLOT_RECORDS)
    return "a slot_records_step beyond the limits";
  if (settings->min_slots > GST_CAPTURE_MAX_RING_SLOTS)
    return "a min_slots above " G_STRINGIFY (GST_CAPTURE_MAX_RING_SLOTS);
  return NULL;
}

/* @bound: the format's limit on the same side
 * Returns: whether there is a limit to put into the caps */
static gboolean
find_limit (
    const GstOpenCard *self, gdouble stated, gdouble bound, gdouble *limit)
{
  const gint shift = (gint) self->settings.shift;

  *limit = isnan (stated) ? floor (ldexp (bound, -shift)) : stated;
  return !isnan (stated) || (shift > 0 && !self->description.limits_unknown);
}

/* Copies the card's description into `info`.
 * Returns: (nullable): what is wrong with it */
static const gchar *
read_description (GstOpenCard *self)
{
  const GstCardDescription *description = &self->description;
  const GstRecordFormat *format = self->info.format;
  GstRecordFields *fields = &self->info.fields;
  GstRecordLimits *limits = &fields->limits;

  for (guint i = 0; i < self->info.channels; i++) {
    const GstCardChannel *channel = &description->channels[i];

    if (!isfinite (channel->gain) || !isfinite (channel->offset))
      return "a gain or an offset that is not finite";
    fields->channels[i] = (GstRecordChannel){ channel->gain, channel->offset,
      gst_record_label_intern (channel->unit),
      gst_record_label_intern (channel->name) };
  }

  if (isinf (description->origin))
    return "an infinite origin";
  fields->has_origin = !isnan (description->origin);
  fields->origin = fields->has_origin ? description->origin : 0;

  limits->has_min =
      find_limit (self, description->sample_min, format->min, &limits->min);
  limits->has_max =
      find_limit (self, description->sample_max, format->max, &limits->max);
  limits->unknown = description->limits_unknown != FALSE;
  return gst_record_info_check_limits (&self->info, NULL)
      ? NULL
      : "a sample_min and a sample_max that are not two rising samples of its "
        "format";
}

static void
log_settings (const GstOpenCard *self)
{
  const GstCardSettings *settings = &self->settings;
  const GstCard *card = &self->functions;

  GST_INFO ("card=%s gives %u channels of %u %s samples at %g Hz. It stores %u "
            "samples, with a shift of %u, %u bytes before and %u after",
      card->name, settings->channels, settings->length,
      GST_STR_NULL (settings->format), settings->sample_rate,
      settings->padded_length, settings->shift, settings->header_size,
      settings->footer_size);
  GST_INFO ("It has the flags %#x and the functions start, stop%s%s%s%s%s%s%s",
      settings->flags, card->post ? ", post" : "", card->wait ? ", wait" : "",
      card->check ? ", check" : "", card->finish ? ", finish" : "",
      card->flush ? ", flush" : "", card->mark ? ", mark" : "",
      card->allocate ? ", allocate" : "");
  GST_INFO ("It takes %u to %u slots of %" G_GSIZE_FORMAT
            " to %" G_GUINT64_FORMAT
            " bytes, in steps of %u records, where 0 is no limit of its own",
      settings->min_slots, settings->max_slots, settings->min_slot_size,
      settings->max_slot_size, settings->slot_records_step);
}

static gboolean
configure (GstOpenCard *self, const GstCaptureSettings *requested,
    GstCardTransport transport, GError **error)
{
  GstCardSettings *settings = &self->settings;

  g_free (settings->warning);
  *settings = (GstCardSettings){
    .length = requested->length,
    .channels = requested->channels,
    .sample_rate = requested->sample_rate,
    .n_records = requested->num_records,
    .format = "S16LE",
    .first_marker = 1,
    .functions = &self->functions,
    .description = &self->description,
    .transport = transport,
    .requested_slot_records = requested->records_per_buffer,
  };
  self->description = (GstCardDescription){
    .origin = NAN, .sample_min = NAN, .sample_max = NAN
  };
  if (!self->functions.configure (self->data, settings, error))
    return FALSE;

  if (settings->padded_length == 0)
    settings->padded_length = settings->length;
  self->info = (GstRecordInfo){ gst_record_format_from_name (settings->format),
    settings->length, settings->channels, settings->sample_rate, TRUE };

  log_settings (self);

  const gchar *fault = find_fault_in_records (self);
  if (!fault)
    fault = find_fault_in_kind (self);
  if (!fault)
    fault = read_description (self);
  return !fault ||
      gst_record_refuse_setting (
          error, "the card states %s: correct its code", fault);
}

gboolean
gst_open_card_init (
    GstOpenCard *self, const GstCaptureSettings *settings, GError **error)
{
  return gst_card_find (settings->card, &self->functions, error) &&
      open_card (self, settings->card_options, error) &&
      gst_open_card_check (
          self, configure (self, settings, settings->transport, error), error);
}

gboolean
gst_open_card_reconfigure_for_host (
    GstOpenCard *self, const GstCaptureSettings *settings, GError **error)
{
  return gst_open_card_check (
      self, configure (self, settings, GST_CARD_TRANSPORT_HOST, error), error);
}

void
gst_open_card_clear (GstOpenCard *self)
{
  if (self->data)
    self->functions.close (g_steal_pointer (&self->data));
  g_clear_pointer (&self->settings.warning, g_free);
}

guint64
gst_open_card_get_stored_size (const GstOpenCard *self)
{
  return (guint64) self->settings.padded_length * self->info.channels *
      self->info.format->size +
      self->settings.header_size + self->settings.footer_size;
}

cl_context
gst_open_card_create_context (
    const GstCaptureSettings *settings, GError **error)
{
  g_autoptr (GstCardOptions) options =
      gst_card_options_parse (settings->card_options, NULL);
  GstCard card;

  if (!options || !gst_card_find (settings->card, &card, NULL) ||
      !card.create_context)
    return NULL;

  cl_context context = card.create_context (options, error);
  g_prefix_error (error, "card=%s: ", card.name);
  return context;
}
