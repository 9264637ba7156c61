/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* One file's way from a reader to a source pad: the caps, the records that were
 * asked for, in downstream's memory, and the warnings.
 *
 * For the streaming thread alone. */

#pragma once

#include "gstparsesettings.h"

/* The file has more records to come, once more of it has arrived. */
#define GST_PARSE_FLOW_STARVED GST_FLOW_CUSTOM_SUCCESS

typedef struct _GstParseStream GstParseStream;

/* How much of what was asked for has been pushed. -1 is unknown. */
typedef struct {
  gint64 records, n_records;
  gint64 bytes, n_bytes;
} GstParseProgress;

#define GST_PARSE_PROGRESS_INIT ((GstParseProgress){ 0, -1, 0, -1 })

/* @srcpad: whose stream has been started, and whose element posts the warnings
 * @input: must outlive it
 * @file_size: GST_FILE_UNKNOWN for input that may pause, whose records then
 * leave as soon as they are whole */
GstParseStream *gst_parse_stream_new (GstPad *srcpad, GstFileInput *input,
    guint64 file_size, const GstParseSettings *settings);
void gst_parse_stream_free (GstParseStream *self);

/* Pushes the caps, or else at most one buffer. Records before a fault are
 * pushed before it fails. After GST_FLOW_OK, a push may still be under way.
 * Returns: GST_FLOW_EOS after the last record; GST_FLOW_ERROR with @error, if
 * the failure is its own; GST_PARSE_FLOW_STARVED; or what downstream says */
GstFlowReturn gst_parse_stream_advance (GstParseStream *self, GError **error);

GstParseProgress gst_parse_stream_get_progress (const GstParseStream *self);
