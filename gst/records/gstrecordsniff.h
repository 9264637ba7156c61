/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Tells a file's type from its first bytes. The answer does not depend on how
 * many of them are given beyond those that were asked for. */

#pragma once

#include <gst/gst.h>

/* LeCroy's descriptor follows a prefix of at most this many bytes. */
#define GST_RECORD_LECROY_MAX_PREFIX 56
#define GST_RECORD_WAVEDUMP_HEADER_SIZE 24

typedef enum {
  GST_RECORD_FILE_BARE,
  GST_RECORD_FILE_NPY,
  GST_RECORD_FILE_LECROY,
  GST_RECORD_FILE_WAVEDUMP,
  GST_RECORD_FILE_TEXT,
  GST_RECORD_FILE_FOREIGN, /* known, but not read */
} GstRecordFileKind;

typedef struct {
  GstRecordFileKind kind;
  const gchar *name;   /* completes "The input is" */
  const gchar *advice; /* for a foreign file: how to convert it */
  gboolean doubtful;   /* bare data can look like that */
} GstRecordFileType;

typedef struct {
  const guint8 *data;
  gsize size;
  gboolean complete; /* the file has no more */
  gsize wanted;      /* (out): the size to come back with; under 33 MiB */
} GstRecordFileHead;

/* Returns: (transfer none): NULL if it takes more bytes to tell */
const GstRecordFileType *gst_record_sniff (GstRecordFileHead *head);

/* Returns: the offset of LeCroy's descriptor in @data, or -1 */
gssize gst_record_sniff_lecroy (const guint8 *data, gsize size);

typedef struct {
  guint mark_size; /* of the byte-order mark */
  guint unit_size; /* 2 for UTF-16, else 1 */
  gboolean big_endian;
} GstRecordTextEncoding;

/* Goes by the byte-order mark alone: without one, a unit is a byte. */
GstRecordTextEncoding gst_record_sniff_encoding (
    const guint8 *data, gsize size);

/* Returns: the code unit at @data, or 255 for any above that */
static inline guint8
gst_record_text_get_unit (
    const GstRecordTextEncoding *encoding, const guint8 *data)
{
  if (encoding->unit_size == 1)
    return *data;
  return data[!encoding->big_endian] ? G_MAXUINT8 : data[encoding->big_endian];
}
