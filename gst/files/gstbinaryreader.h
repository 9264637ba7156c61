/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Records of one size that follow each other: the base of every binary format.
 * Where they are stored as a stream has them, they are read into place. */

#pragma once

#include "gstfileformat.h"

typedef struct _GstBinaryReader GstBinaryReader;

/* Sizes are in bytes. */
typedef struct {
  guint64 start;
  guint record_header;
  guint channel_header;
  guint record_footer;
  gboolean interleaved;

  guint64 n_stated; /* records that a header promises, or GST_FILE_UNKNOWN */
  guint trailer;    /* the most that may follow those without a warning */

  /* (nullable): sees the header of record `next`, even if that is passed over
   */
  gboolean (*visit) (GstBinaryReader *self, const guint8 *header, gdouble *time,
      GError **error);
} GstBinaryLayout;

struct _GstBinaryReader {
  GstFileReader parent;
  GstBinaryLayout layout;
  guint64 stride; /* from record to record */
  GstFileScratch scratch;
  gboolean has_changed_values;
};

/* @size: of the format's own structure, which starts with this one
 * Returns: (transfer full): fails as gst_file_shape_to_info() */
GstFileReader *gst_binary_reader_new (gsize size, GstFileInput *input,
    const GstFileShape *shape, const GstBinaryLayout *layout,
    const GstFileOptions *options, GError **error);

/* Converts a channel of record `next`, and warns of the first that changes. */
void gst_binary_reader_convert (GstBinaryReader *self, guint8 *record,
    guint channel, const guint8 *source, gsize stride);

/* Its class's functions, for a format that replaces some of them. */
guint64 gst_binary_reader_count (
    const GstFileReader *reader, guint64 file_size);
guint64 gst_binary_reader_get_ready (const GstFileReader *reader);
gboolean gst_binary_reader_read (GstFileReader *reader, guint8 *data,
    gdouble *times, guint64 count, GError **error);
void gst_binary_reader_finish (GstFileReader *reader);
void gst_binary_reader_clear (GstFileReader *reader);
