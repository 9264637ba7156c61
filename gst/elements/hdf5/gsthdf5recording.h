/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The file, or the series of files, that a run's streams are written to. All
 * streams go on to the next file together.
 *
 * A commit first stores the rows so far, and then makes them valid. After any
 * failure the file stays as the last commit left it, and every call fails with
 * the same error.
 *
 * Not thread safe: see gsthdf5destination.h. It takes the library's lock
 * itself. */

#pragma once

#include "gsthdf5stream.h"
#include "gsthdf5watch.h"

typedef struct {
  gchar *location;
  gboolean overwrite;
  guint64 max_size;   /* of a file, in bytes; 0 for no limit */
  GTimeSpan max_time; /* likewise */
} GstHdf5FileSettings;

typedef struct _GstHdf5Recording GstHdf5Recording;

/* Starts the first file. An older one in its place stays until there are rows
 * of records to write, or the recording is completed.
 * @elements: those of the pipeline, whose inputs are stored
 * @run: its strings are taken, and it is left empty
 * Returns: (transfer full) (nullable) */
GstHdf5Recording *gst_hdf5_recording_new (const GstHdf5FileSettings *settings,
    GPtrArray *elements, GstHdf5Run *run, GError **error);

/* Leaves the file as the last commit did.
 * @discard: removes the file if it has neither rows nor events, and is not
 *   complete */
void gst_hdf5_recording_free (GstHdf5Recording *self, gboolean discard);

/* Takes @stream and @watch, even if it fails. They stay until the end. */
gboolean gst_hdf5_recording_add_stream (GstHdf5Recording *self,
    GstHdf5Stream *stream, GstHdf5Watch *watch, GError **error);

/* Returns: FALSE once it is complete, and after a failure */
gboolean gst_hdf5_recording_is_open (const GstHdf5Recording *self);

/* Returns: TRUE until it has replaced the older file */
gboolean gst_hdf5_recording_keeps_old_file (const GstHdf5Recording *self);

/* Commits, and goes on to the next file, as that becomes due. */
gboolean gst_hdf5_recording_write (GstHdf5Recording *self,
    GstHdf5Stream *stream, const GstHdf5Rows *rows, guint64 position,
    GError **error);

/* Returns: the monotonic time at which the next commit is due */
gint64 gst_hdf5_recording_get_deadline (const GstHdf5Recording *self);

gboolean gst_hdf5_recording_commit (GstHdf5Recording *self, GError **error);

/* Commits, marks the file as complete, and closes it. From then on a commit
 * does nothing, and adding a stream or rows fails. */
gboolean gst_hdf5_recording_complete (GstHdf5Recording *self, GError **error);
