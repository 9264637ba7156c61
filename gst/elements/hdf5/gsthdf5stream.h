/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* One sink's stream, through all the files of a recording.
 *
 * Rows are appended to its group. A running result is not: each is written to a
 * second group that readers cannot reach, and then the two are exchanged.
 *
 * Not thread safe. The functions that take a file or write rows need the
 * library's lock, and leave the cause of a failure for gst_hdf5_file_check().
 */

#pragma once

#include "gsthdf5file.h"
#include "gsthdf5group.h"

typedef struct _GstHdf5Stream GstHdf5Stream;

/* @layout: is copied
 * @records_in_result: as in gsthdf5results.h */
GstHdf5Stream *gst_hdf5_stream_new (const gchar *path,
    const GstRecordLayout *layout, gboolean compressed,
    guint records_in_result);
void gst_hdf5_stream_free (GstHdf5Stream *self);

/* Makes the stream's group in @file, which must stay until it is closed. */
gboolean gst_hdf5_stream_open (
    GstHdf5Stream *self, GstHdf5File *file, gsize max_chunk_size);

/* Does nothing if the stream is not open. */
void gst_hdf5_stream_close (GstHdf5Stream *self);

/* Returns: TRUE if only the latest result is kept, so that rows do not make the
 * file grow */
gboolean gst_hdf5_stream_is_running (const GstHdf5Stream *self);

/* Returns: FALSE if the rows of a buffer belong in one file, as do those of a
 * running result or of a histogram */
gboolean gst_hdf5_stream_may_be_divided (const GstHdf5Stream *self);

/* Returns: TRUE if the rows that follow stand for no record, as those of the
 * histogram before an error at the start */
gboolean gst_hdf5_stream_is_empty_summary (const GstHdf5Stream *self);

/* Returns: (transfer none): the group that readers see */
const GstHdf5Group *gst_hdf5_stream_get_group (const GstHdf5Stream *self);

/* @position: how far the stream has come, as in gstrecordprogress.h */
gboolean gst_hdf5_stream_write (
    GstHdf5Stream *self, const GstHdf5Rows *rows, guint64 position);

/* Takes note of an announcement of gstrecordbounds.h, a summary or a flush.
 * Other events are ignored. */
void gst_hdf5_stream_handle_event (GstHdf5Stream *self, GstEvent *event);

/* Call at EOS.
 * @sums_end: as in gsthdf5results.h */
void gst_hdf5_stream_end (GstHdf5Stream *self, guint64 sums_end);

/* The two halves of a commit. The file must be committed after each.
 * @is_last: this file gets no more rows */
gboolean gst_hdf5_stream_flush (GstHdf5Stream *self, gboolean is_last);
gboolean gst_hdf5_stream_publish (GstHdf5Stream *self);
