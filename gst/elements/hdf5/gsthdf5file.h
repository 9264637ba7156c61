/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* One HDF5 file that is being written: its root, `inputs` and `events`, and the
 * places of the streams' groups. Readers see nothing of a change before the
 * next commit.
 *
 * Not thread safe. Call with the library's lock. A function without a GError
 * that fails leaves the cause for gst_hdf5_file_check(). */

#pragma once

#include "core/records/gstrecordfile.h"
#include "gsthdf5library.h"

/* What each file of a run says about it. */
typedef struct {
  gchar *id;
  gchar *started;
  gchar *device;
  gchar *pipeline;
  gchar *directory;
} GstHdf5Run;

void gst_hdf5_run_clear (GstHdf5Run *run);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GstHdf5Run, gst_hdf5_run_clear)

/* A row of `events`, which docs/hdf5.md describes. No string is NULL. */
typedef struct {
  gint64 record, count;
  gdouble time;
  gchar *kind, *group, *element, *property, *value;
} GstHdf5Event;

void gst_hdf5_event_free (GstHdf5Event *event);

typedef struct _GstHdf5File GstHdf5File;

/* The first commit creates the file, and fails if there is one at @path.
 * Returns: (transfer full) */
GstHdf5File *gst_hdf5_file_new (
    const gchar *path, const GstHdf5Run *run, guint index, GError **error);

/* Leaves the file as the last commit did. Close its groups first. */
void gst_hdf5_file_free (GstHdf5File *self);

/* Does the same but for freeing @self, and fails if the system then reports a
 * failed write. */
gboolean gst_hdf5_file_close (GstHdf5File *self, GError **error);

/* Returns: its size after the next commit, in bytes */
guint64 gst_hdf5_file_get_size (const GstHdf5File *self);

/* Fails if a write has failed, or else if the library has: that is if
 * @succeeded is FALSE. */
gboolean gst_hdf5_file_check (
    GstHdf5File *self, gboolean succeeded, GError **error);

gboolean gst_hdf5_file_commit (GstHdf5File *self, GError **error);

/* Marks the file as complete, and commits that.
 * @continued: the series goes on in another file */
gboolean gst_hdf5_file_complete (
    GstHdf5File *self, gboolean continued, GError **error);

/* Returns: (transfer full): a group for a stream, which has no name yet, or a
 * negative number */
GstHdf5Id gst_hdf5_file_create_group (GstHdf5File *self);

/* Gives @group the name @path, in place of any group that has it. Readers see
 * one or the other. */
gboolean gst_hdf5_file_link_group (
    GstHdf5File *self, const gchar *path, hid_t group);

/* Stores @copy, unless the file has that path with that content already. */
gboolean gst_hdf5_file_add_input (
    GstHdf5File *self, const GstRecordFileCopy *copy);

gboolean gst_hdf5_file_add_event (GstHdf5File *self, const GstHdf5Event *event);
