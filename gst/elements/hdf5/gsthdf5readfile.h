/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* An HDF5 file that is open for reading, and its place in a run.
 *
 * The functions take the library's lock themselves. Their messages do not name
 * the file. */

#pragma once

#include "gsthdf5library.h"

#include <gio/gio.h>

typedef struct {
  gchar *path;
  GstHdf5Id id;

  /* The root's attributes, if hdf5sink wrote the file. */
  gchar *run; /* NULL for any other file */
  guint64 index;
  gboolean is_complete, is_continued;

  /* The caller sets this if a writer would replace the rows that it reads. */
  gboolean must_not_change;

  /*< private >*/
  GFileInputStream *stream;
  GFileInfo *status; /* at the opening */
} GstHdf5ReadFile;

/* Returns: (transfer full) */
GstHdf5ReadFile *gst_hdf5_read_file_open (const gchar *path, GError **error);
void gst_hdf5_read_file_free (GstHdf5ReadFile *self);

/* Fails if the file has become shorter, or has changed although it must not.
 * The library gives zeros for what lies past the end, so call this before
 * anything that was read is used. */
gboolean gst_hdf5_read_file_check (GstHdf5ReadFile *self, GError **error);

/* Returns: FALSE if `path` no longer leads to this file, so that whatever has
 * just opened it again may have another */
gboolean gst_hdf5_read_file_is_at_path (const GstHdf5ReadFile *self);

/* Returns: whether a run may still be writing it. The library must then keep
 * its whole cache, which holds the indices as they were at the opening. */
gboolean gst_hdf5_read_file_may_grow (const GstHdf5ReadFile *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstHdf5ReadFile, gst_hdf5_read_file_free)
