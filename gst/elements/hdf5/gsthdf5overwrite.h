/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What happens to the files that are where a recording is to go. */

#pragma once

#include <glib.h>

/* Fails if there is something at @path, unless @overwrite is set and it is a
 * regular file that may be written and removed. */
gboolean gst_hdf5_check_may_write (
    const gchar *path, gboolean overwrite, GError **error);

/* The file is removed and not emptied, so whoever is reading it can go on. */
gboolean gst_hdf5_remove_old_file (const gchar *path, GError **error);

/* Fails if @location names a series, and any file of that exists. It would
 * otherwise end the run hours after its start. */
gboolean gst_hdf5_check_series_is_new (const gchar *location, GError **error);

/* Fails if a source among @elements reads a file of @location. */
gboolean gst_hdf5_check_is_not_read (
    const gchar *location, const GPtrArray *elements, GError **error);
