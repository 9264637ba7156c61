/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstrecordmeta.h"

#define SELECTED_FIELD "selected"
#define TIMES_FIELD "times"
#define NUMBERS_FIELD "numbers"

static gboolean transform_meta (GstBuffer *dest, GstCustomMeta *meta,
    GstBuffer *source, GQuark type, gpointer data, gpointer unused);

static gpointer
register_meta (gpointer unused)
{
  static const gchar *tags[] = { NULL };

  return (gpointer) gst_meta_register_custom (
      "GstRecordMeta", tags, transform_meta, NULL, NULL);
}

static const GstMetaInfo *
get_meta_info (void)
{
  static GOnce once = G_ONCE_INIT;

  return g_once (&once, register_meta, NULL);
}

/* @bytes: (nullable) */
static void
set_values (GstBuffer *buffer, const gchar *field, GBytes *bytes)
{
  if (!bytes)
    return;

  GstMeta *meta = gst_buffer_get_meta (buffer, get_meta_info ()->api);

  if (!meta)
    meta = gst_buffer_add_meta (buffer, get_meta_info (), NULL);
  gst_structure_set (gst_custom_meta_get_structure ((GstCustomMeta *) meta),
      field, G_TYPE_BYTES, bytes, NULL);
}

/* Returns: (transfer none) (nullable) */
static GBytes *
get_values (GstBuffer *buffer, const gchar *field)
{
  GstMeta *meta = gst_buffer_get_meta (buffer, get_meta_info ()->api);
  const GValue *value = meta
      ? gst_structure_get_value (
            gst_custom_meta_get_structure ((GstCustomMeta *) meta), field)
      : NULL;

  return G_VALUE_HOLDS (value, G_TYPE_BYTES) ? g_value_get_boxed (value) : NULL;
}

static gconstpointer
get_data (GstBuffer *buffer, const gchar *field, gsize size)
{
  GBytes *bytes = get_values (buffer, field);

  return bytes && g_bytes_get_size (bytes) == size
      ? g_bytes_get_data (bytes, NULL)
      : NULL;
}

static gboolean
transform_meta (GstBuffer *dest, GstCustomMeta *meta, GstBuffer *source,
    GQuark type, gpointer data, gpointer unused)
{
  const GstMetaTransformCopy *copy = data;

  if (!GST_META_TRANSFORM_IS_COPY (type) || copy->region)
    return FALSE;

  set_values (dest, TIMES_FIELD, get_values (source, TIMES_FIELD));
  set_values (dest, NUMBERS_FIELD, get_values (source, NUMBERS_FIELD));
  return TRUE;
}

void
gst_buffer_add_record_times (
    GstBuffer *buffer, const gdouble *times, gsize n_records)
{
  g_autoptr (GBytes) bytes = g_bytes_new (times, n_records * sizeof *times);

  set_values (buffer, TIMES_FIELD, bytes);
}

void
gst_buffer_add_record_numbers (
    GstBuffer *buffer, const guint64 *numbers, gsize n_records)
{
  g_autoptr (GBytes) bytes = g_bytes_new (numbers, n_records * sizeof *numbers);

  set_values (buffer, NUMBERS_FIELD, bytes);
}

const gdouble *
gst_buffer_get_record_times (GstBuffer *buffer, gsize n_records)
{
  return get_data (buffer, TIMES_FIELD, n_records * sizeof (gdouble));
}

const guint64 *
gst_buffer_get_record_numbers (GstBuffer *buffer, gsize n_records)
{
  return get_data (buffer, NUMBERS_FIELD, n_records * sizeof (guint64));
}

gboolean
gst_record_caps_are_selected (const GstCaps *caps)
{
  gboolean selected = FALSE;

  gst_structure_get_boolean (
      gst_caps_get_structure (caps, 0), SELECTED_FIELD, &selected);
  return selected;
}

void
gst_record_caps_set_selected (GstCaps *caps, gboolean selected)
{
  GstStructure *structure = gst_caps_get_structure (caps, 0);

  if (selected)
    gst_structure_set (structure, SELECTED_FIELD, G_TYPE_BOOLEAN, TRUE, NULL);
  else
    gst_structure_remove_field (structure, SELECTED_FIELD);
}
