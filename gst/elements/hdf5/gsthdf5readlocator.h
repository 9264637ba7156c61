/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Finds where in a file the rows of a data set lie, so that they can be read
 * without the library, which runs on one thread at a time.
 *
 * The library's own call for that, H5Dget_chunk_info_by_coord(), walks through
 * all earlier chunks, so a file would take a time that grows with the square of
 * its size. Instead the file is opened again with a small driver, which notes
 * the address at which the library asks for a row's first item.
 *
 * Call with the library's lock. */

#pragma once

#include "formats/gstparallelreader.h"
#include "gsthdf5readarray.h"
#include "gsthdf5readfile.h"

typedef struct _GstHdf5ReadLocator GstHdf5ReadLocator;

/* @array: is in @file and `is_plain`. It must outlive the locator.
 * Returns: (transfer full) (nullable) */
GstHdf5ReadLocator *gst_hdf5_read_locator_new (
    const GstHdf5ReadFile *file, const GstHdf5ReadArray *array);
void gst_hdf5_read_locator_free (GstHdf5ReadLocator *self);

/* Sets @extents (element-type GstFileExtent) to the bytes of @count rows.
 * Returns: FALSE if some are not in the file, or cannot be found */
gboolean gst_hdf5_read_locator_find (
    GstHdf5ReadLocator *self, guint64 first, guint64 count, GArray *extents);
