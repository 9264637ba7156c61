/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Samples as files store them, and their conversion to a stream's format. */

#pragma once

#include "records/gstrecordinfo.h"

typedef enum {
  GST_SAMPLE_TYPE_UNSET,
  GST_SAMPLE_TYPE_S8,
  GST_SAMPLE_TYPE_U8,
  GST_SAMPLE_TYPE_S16LE,
  GST_SAMPLE_TYPE_S16BE,
  GST_SAMPLE_TYPE_U16LE,
  GST_SAMPLE_TYPE_U16BE,
  GST_SAMPLE_TYPE_S32LE,
  GST_SAMPLE_TYPE_S32BE,
  GST_SAMPLE_TYPE_U32LE,
  GST_SAMPLE_TYPE_U32BE,
  GST_SAMPLE_TYPE_S64LE,
  GST_SAMPLE_TYPE_S64BE,
  GST_SAMPLE_TYPE_U64LE,
  GST_SAMPLE_TYPE_U64BE,
  GST_SAMPLE_TYPE_F32LE,
  GST_SAMPLE_TYPE_F32BE,
  GST_SAMPLE_TYPE_F64LE,
  GST_SAMPLE_TYPE_F64BE,
} GstSampleType;

#define GST_TYPE_SAMPLE_TYPE (gst_sample_type_get_type ())
GType gst_sample_type_get_type (void);

/* @letter: 'S', 'U' or 'F'
 * Returns: GST_SAMPLE_TYPE_UNSET if there is no such type */
GstSampleType gst_sample_type_find (
    gchar letter, guint size, gboolean big_endian);

const gchar *gst_sample_type_get_name (GstSampleType type);
guint gst_sample_type_get_size (GstSampleType type);

/* Returns: (transfer none): the format that it is converted to */
const GstRecordFormat *gst_sample_type_get_format (GstSampleType type);

/* Whether it is its format, byte for byte. */
gboolean gst_sample_type_is_native (GstSampleType type);

/* Whether its format holds all its values. */
gboolean gst_sample_type_is_exact (GstSampleType type);

/* Converts @count samples that lie @stride bytes apart, at any alignment.
 * Integers are clipped, and floats rounded.
 * Returns: TRUE if no value changed */
gboolean gst_sample_type_convert (GstSampleType type, guint8 *dest,
    const guint8 *source, gsize stride, gsize count);
