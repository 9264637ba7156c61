/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The rules for calling the HDF5 library.
 *
 * The library may be built without thread safety, so every use of it is made
 * under one lock. That includes its constants, such as H5T_STD_I16LE, which are
 * calls. The application may use the library too, so we leave no global setting
 * changed, and never close it. */

#pragma once

#include <gst/gst.h>
#include <hdf5.h>

typedef struct _GstHdf5Lock GstHdf5Lock;

/* Takes the lock, which is recursive, and keeps the library from printing
 * errors until it is released. Post no message and push nothing meanwhile. */
GstHdf5Lock *gst_hdf5_lock (void);
void gst_hdf5_unlock (GstHdf5Lock *lock);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstHdf5Lock, gst_hdf5_unlock)

/* Holds the lock until the end of the block. */
#define GST_HDF5_LOCK_SCOPE() \
  G_GNUC_UNUSED g_autoptr (GstHdf5Lock) hdf5_lock = gst_hdf5_lock ()

/* An identifier of any kind that we have to close, for use with g_auto().
 * Initialise it at once, if only with H5I_INVALID_HID. */
typedef hid_t GstHdf5Id;

/* Closes @id unless it is 0 or negative, and makes it invalid. This takes the
 * lock itself, and keeps the cause of an earlier failure. */
void gst_hdf5_id_clear (GstHdf5Id *id);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GstHdf5Id, gst_hdf5_id_clear)

/* Opens a file read-only. Call it under the lock.
 * Returns: (transfer full): a negative value on failure */
GstHdf5Id gst_hdf5_open_to_read (const gchar *path);

/* Keeps memory from growing with the size of @file, which is read or written in
 * order. Call it under the lock. */
void gst_hdf5_shrink_cache (hid_t file);

/* Sets @error, in the domain GST_RESOURCE_ERROR, to the text of @format, a
 * colon, and the cause of the library's last failure. Call it under the same
 * lock as the call that failed, and before any other call but
 * gst_hdf5_id_clear(), since each one forgets that cause.
 * Returns: FALSE */
gboolean gst_hdf5_fail (GError **error, GstResourceError code,
    const gchar *format, ...) G_GNUC_PRINTF (3, 4);
