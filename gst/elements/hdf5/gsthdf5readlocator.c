/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gsthdf5readlocator.h"

#include <gio/gio.h>
#include <string.h>

/* A file that is open with the driver. */
typedef struct {
  H5FD_t parent;
  GFileInputStream *stream;
  haddr_t size;
  haddr_t allocated; /* the size that the library has set */

  /* A read into `item` reads nothing, and sets `item_address`. */
  guint64 item;
  haddr_t item_address;
} DriverFile;

struct _GstHdf5ReadLocator {
  const GstHdf5ReadArray *array;
  guint64 row_size;
  GstHdf5Id driver, file, dataset, type, space, item_space;
  DriverFile *driver_file;
};

/* The driver. */

static H5FD_t *
driver_open (const gchar *path, guint flags, hid_t access, haddr_t max_address)
{
  g_autoptr (GFile) file = g_vfs_get_file_for_path (g_vfs_get_local (), path);
  g_autoptr (GFileInputStream) stream = g_file_read (file, NULL, NULL);

  if (!stream ||
      !g_seekable_seek (G_SEEKABLE (stream), 0, G_SEEK_END, NULL, NULL))
    return NULL;

  DriverFile *self = g_new0 (DriverFile, 1);
  self->size = g_seekable_tell (G_SEEKABLE (stream));
  self->stream = g_steal_pointer (&stream);
  return &self->parent;
}

static herr_t
driver_close (H5FD_t *file)
{
  g_object_unref (((DriverFile *) file)->stream);
  g_free (file);
  return 0;
}

static haddr_t
driver_get_eoa (const H5FD_t *file, H5FD_mem_t kind)
{
  return ((const DriverFile *) file)->allocated;
}

static herr_t
driver_set_eoa (H5FD_t *file, H5FD_mem_t kind, haddr_t address)
{
  ((DriverFile *) file)->allocated = address;
  return 0;
}

static haddr_t
driver_get_eof (const H5FD_t *file, H5FD_mem_t kind)
{
  return ((const DriverFile *) file)->size;
}

static herr_t
driver_get_handle (H5FD_t *file, hid_t access, gpointer *handle)
{
  *handle = file;
  return 0;
}

static herr_t
driver_read (H5FD_t *file, H5FD_mem_t kind, hid_t transfer, haddr_t address,
    gsize size, gpointer data)
{
  DriverFile *self = (DriverFile *) file;
  gsize done = 0;

  if (data == &self->item) {
    self->item_address = address;
    return 0;
  }
  return g_seekable_seek (G_SEEKABLE (self->stream), (goffset) address,
             G_SEEK_SET, NULL, NULL) &&
          g_input_stream_read_all (
              G_INPUT_STREAM (self->stream), data, size, &done, NULL, NULL) &&
          done == size
      ? 0
      : -1;
}

static herr_t
driver_write (H5FD_t *file, H5FD_mem_t kind, hid_t transfer, haddr_t address,
    gsize size, gconstpointer data)
{
  return -1;
}

/* It asks for no features, so the library puts no buffer in between. */
static const H5FD_class_t driver_class = {
#ifdef H5FD_CLASS_VERSION
  .version = H5FD_CLASS_VERSION,
  .value = H5_VFD_RESERVED,
#endif
  .name = PACKAGE "-locator",
  .maxaddr = G_MAXINT64,
  .fc_degree = H5F_CLOSE_WEAK,
  .open = driver_open,
  .close = driver_close,
  .get_eoa = driver_get_eoa,
  .set_eoa = driver_set_eoa,
  .get_eof = driver_get_eof,
  .get_handle = driver_get_handle,
  .read = driver_read,
  .write = driver_write,
};

/* The locator. */

/* Returns: HADDR_UNDEF if the library does not read the row from this file */
static haddr_t
find_row (GstHdf5ReadLocator *self, guint64 row)
{
  const hsize_t start[GST_HDF5_READ_MAX_RANK] = { row };
  const hsize_t ones[GST_HDF5_READ_MAX_RANK] = { 1, 1, 1 };
  DriverFile *file = self->driver_file;

  file->item_address = HADDR_UNDEF;
  return H5Sselect_hyperslab (
             self->space, H5S_SELECT_SET, start, NULL, ones, NULL) >= 0 &&
          H5Dread (self->dataset, self->type, self->item_space, self->space,
              H5P_DEFAULT, &file->item) >= 0
      ? file->item_address
      : HADDR_UNDEF;
}

GstHdf5ReadLocator *
gst_hdf5_read_locator_new (
    const GstHdf5ReadFile *file, const GstHdf5ReadArray *array)
{
  GstHdf5ReadLocator *self = g_new0 (GstHdf5ReadLocator, 1);
  g_auto (GstHdf5Id) file_access = H5Pcreate (H5P_FILE_ACCESS);
  g_auto (GstHdf5Id) access = H5Pcreate (H5P_DATASET_ACCESS);
  gpointer handle = NULL;

  self->array = array;
  self->row_size = gst_sample_type_get_size (array->type);
  for (guint i = 1; i < array->rank; i++)
    self->row_size *= array->shape[i];

  /* Without a cache, the library reads an item alone, and not its chunk. */
  H5Pset_chunk_cache (access, 0, 0, H5D_CHUNK_CACHE_W0_DEFAULT);
  self->driver = H5FDregister (&driver_class);
  if (H5Pset_driver (file_access, self->driver, NULL) >= 0)
    self->file = H5Fopen (file->path, H5F_ACC_RDONLY, file_access);
  self->dataset = H5Dopen2 (self->file, array->name, access);
  self->type = H5Dget_type (self->dataset);
  self->space = H5Dget_space (self->dataset);
  self->item_space = H5Screate (H5S_SCALAR);

  /* The name may stand for another file by now. */
  if (H5Tget_size (self->type) != gst_sample_type_get_size (array->type) ||
      H5Sget_simple_extent_ndims (self->space) != (gint) array->rank ||
      H5Fget_vfd_handle (self->file, file_access, &handle) < 0) {
    gst_hdf5_read_locator_free (self);
    return NULL;
  }
  self->driver_file = handle;

  /* Finding the last row loads the only part of the chunks' index that a later
   * commit changes. */
  if (!gst_hdf5_read_file_may_grow (file))
    gst_hdf5_shrink_cache (self->file);
  else if (array->shape[0] > 0)
    find_row (self, array->shape[0] - 1);
  return self;
}

void
gst_hdf5_read_locator_free (GstHdf5ReadLocator *self)
{
  gst_hdf5_id_clear (&self->item_space);
  gst_hdf5_id_clear (&self->space);
  gst_hdf5_id_clear (&self->type);
  gst_hdf5_id_clear (&self->dataset);
  gst_hdf5_id_clear (&self->file);
  gst_hdf5_id_clear (&self->driver);
  g_free (self);
}

gboolean
gst_hdf5_read_locator_find (
    GstHdf5ReadLocator *self, guint64 first, guint64 count, GArray *extents)
{
  const guint64 chunk = self->array->chunk[0];
  const guint64 end = first + count;

  g_array_set_size (extents, 0);
  for (guint64 row = first, n; row < end; row += n) {
    n = chunk > 0 ? MIN (chunk - row % chunk, end - row) : count;

    const GstFileExtent extent = { find_row (self, row), n * self->row_size };
    GstFileExtent *last = extents->len > 0
        ? &g_array_index (extents, GstFileExtent, extents->len - 1)
        : NULL;

    if (extent.offset == HADDR_UNDEF)
      return FALSE;
    if (last && last->offset + last->size == extent.offset)
      last->size += extent.size;
    else
      g_array_append_val (extents, extent);
  }
  return TRUE;
}
