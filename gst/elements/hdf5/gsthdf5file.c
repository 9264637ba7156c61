/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gsthdf5file.h"

#include "gsthdf5attributes.h"
#include "gsthdf5column.h"
#include "gsthdf5driver.h"
#include "gsthdf5layout.h"
#include "gsthdf5types.h"

/* The most links that a group keeps in its own header, where one write adds or
 * replaces a link. Those of a stream's group never change, and a wide table is
 * faster with an index. */
#define MAX_LINKS 65535
#define MAX_STREAM_LINKS 32

/* The header's first block is sized for these links, which is just under a
 * page. It holds the attributes too. */
#define EXPECTED_LINKS 32
#define EXPECTED_NAME_LENGTH 90

#define EVENTS_IN_CHUNK 64

struct _GstHdf5File {
  gchar *path;
  GstHdf5Storage *storage;
  GstHdf5Id driver;
  GstHdf5Id id;

  GstHdf5Id inputs;
  GArray *copies; /* of GstRecordFileCopy: those that `inputs` has */

  GstHdf5Id event_type;
  GstHdf5Column *events;
};

gboolean
gst_hdf5_file_check (GstHdf5File *self, gboolean succeeded, GError **error)
{
  return gst_hdf5_storage_check (self->storage, error) &&
      (succeeded ||
          gst_hdf5_fail (error, GST_RESOURCE_ERROR_WRITE,
              "%s cannot be written", self->path));
}

guint64
gst_hdf5_file_get_size (const GstHdf5File *self)
{
  return gst_hdf5_storage_get_size (self->storage);
}

gboolean
gst_hdf5_file_commit (GstHdf5File *self, GError **error)
{
  return gst_hdf5_file_check (
             self, H5Fflush (self->id, H5F_SCOPE_LOCAL) >= 0, error) &&
      gst_hdf5_storage_commit (self->storage, error);
}

static gboolean
set_ending (GstHdf5File *self, gboolean complete, gboolean continued)
{
  return gst_hdf5_set_integer (self->id, GST_HDF5_ATTR_COMPLETE, complete) &&
      gst_hdf5_set_integer (self->id, GST_HDF5_ATTR_CONTINUED, continued);
}

gboolean
gst_hdf5_file_complete (GstHdf5File *self, gboolean continued, GError **error)
{
  return gst_hdf5_file_check (
             self, set_ending (self, TRUE, continued), error) &&
      gst_hdf5_file_commit (self, error);
}

/* Groups. */

/* Tracking the order of links is what puts them into the header. It also lets
 * readers list a table's columns in their order.
 * @list_class: H5P_GROUP_CREATE, or H5P_FILE_CREATE for the root */
static GstHdf5Id
new_group_settings (hid_t list_class, guint max_links)
{
  const hid_t list = H5Pcreate (list_class);

  H5Pset_link_creation_order (
      list, H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED);
  H5Pset_link_phase_change (list, max_links, max_links);
  H5Pset_est_link_info (list, EXPECTED_LINKS, EXPECTED_NAME_LENGTH);
  H5Pset_obj_track_times (list, FALSE);
  return list;
}

static GstHdf5Id
new_link_settings (void)
{
  const hid_t list = H5Pcreate (H5P_LINK_CREATE);

  H5Pset_char_encoding (list, H5T_CSET_UTF8);
  return list;
}

static GstHdf5Id
create_group (GstHdf5File *self, guint max_links)
{
  g_auto (GstHdf5Id) settings =
      new_group_settings (H5P_GROUP_CREATE, max_links);

  return H5Gcreate_anon (self->id, settings, H5P_DEFAULT);
}

GstHdf5Id
gst_hdf5_file_create_group (GstHdf5File *self)
{
  return create_group (self, MAX_STREAM_LINKS);
}

static gboolean
has_link (hid_t group, const gchar *name)
{
  return H5Lexists (group, name, H5P_DEFAULT) > 0;
}

static gboolean
set_link (GstHdf5File *self, const gchar *path, hid_t object)
{
  g_auto (GstHdf5Id) settings = new_link_settings ();

  return (!has_link (self->id, path) ||
             H5Ldelete (self->id, path, H5P_DEFAULT) >= 0) &&
      H5Olink (object, self->id, path, settings, H5P_DEFAULT) >= 0;
}

gboolean
gst_hdf5_file_link_group (GstHdf5File *self, const gchar *path, hid_t group)
{
  for (const gchar *end = path; (end = strchr (end, '/')); end++) {
    g_autofree gchar *above = g_strndup (path, end - path);

    if (!has_link (self->id, above)) {
      g_auto (GstHdf5Id) parent = create_group (self, MAX_LINKS);

      if (parent < 0 || !set_link (self, above, parent))
        return FALSE;
    }
  }
  return set_link (self, path, group);
}

/* Inputs. */

static gboolean
has_input (const GstHdf5File *self, const GstRecordFileCopy *copy,
    GEqualFunc is_same_content)
{
  for (guint i = 0; i < self->copies->len; i++) {
    const GstRecordFileCopy *known =
        &g_array_index (self->copies, GstRecordFileCopy, i);

    if (g_str_equal (known->path, copy->path) &&
        is_same_content (known->content, copy->content))
      return TRUE;
  }
  return FALSE;
}

/* Returns: (transfer full): the file's name, with a number if that is taken */
static gchar *
choose_input_name (const GstHdf5File *self, const gchar *path)
{
  g_autofree gchar *base = g_filename_display_basename (path);
  gchar *name = g_strdup (base);

  for (guint number = 2; has_link (self->inputs, name); number++) {
    g_free (name);
    name = g_strdup_printf ("%s (%u)", base, number);
  }
  return name;
}

gboolean
gst_hdf5_file_add_input (GstHdf5File *self, const GstRecordFileCopy *copy)
{
  if (has_input (self, copy, g_direct_equal))
    return TRUE;

  /* Another element may have read the same file. That is compared only once. */
  const gboolean is_stored = has_input (self, copy, g_bytes_equal);

  gst_record_file_copies_add (self->copies, copy->path, copy->content);
  if (is_stored)
    return TRUE;

  const hsize_t size = g_bytes_get_size (copy->content);
  g_autofree gchar *name = choose_input_name (self, copy->path);
  g_auto (GstHdf5Id) link = new_link_settings ();
  g_auto (GstHdf5Id) space = H5Screate_simple (1, &size, NULL);
  g_auto (GstHdf5Id) dataset = H5Dcreate2 (
      self->inputs, name, H5T_STD_U8LE, space, link, H5P_DEFAULT, H5P_DEFAULT);

  return dataset >= 0 &&
      gst_hdf5_set_text (dataset, GST_HDF5_ATTR_PATH, copy->path) &&
      (size == 0 ||
          H5Dwrite (dataset, H5T_STD_U8LE, H5S_ALL, H5S_ALL, H5P_DEFAULT,
              g_bytes_get_data (copy->content, NULL)) >= 0);
}

/* Events. */

void
gst_hdf5_event_free (GstHdf5Event *event)
{
  g_free (event->kind);
  g_free (event->group);
  g_free (event->element);
  g_free (event->property);
  g_free (event->value);
  g_free (event);
}

static GstHdf5Id
new_event_type (void)
{
  g_auto (GstHdf5Id) text = gst_hdf5_type_new_text ();
  const hid_t type = H5Tcreate (H5T_COMPOUND, sizeof (GstHdf5Event));

#define ADD_MEMBER(name, member_type) \
  H5Tinsert (type, #name, offsetof (GstHdf5Event, name), member_type)

  ADD_MEMBER (record, H5T_STD_I64LE);
  ADD_MEMBER (count, H5T_STD_I64LE);
  ADD_MEMBER (time, H5T_IEEE_F64LE);
  ADD_MEMBER (kind, text);
  ADD_MEMBER (group, text);
  ADD_MEMBER (element, text);
  ADD_MEMBER (property, text);
  ADD_MEMBER (value, text);
  return type;
}

/* The column would hold only the addresses of the strings, so it is flushed. */
gboolean
gst_hdf5_file_add_event (GstHdf5File *self, const GstHdf5Event *event)
{
  return gst_hdf5_column_append (
             self->events, (const guint8 *) event, sizeof *event, 1) &&
      gst_hdf5_column_flush (self->events, FALSE);
}

/* The file. */

void
gst_hdf5_run_clear (GstHdf5Run *run)
{
  g_clear_pointer (&run->id, g_free);
  g_clear_pointer (&run->started, g_free);
  g_clear_pointer (&run->device, g_free);
  g_clear_pointer (&run->pipeline, g_free);
  g_clear_pointer (&run->directory, g_free);
}

/* Without a cache for chunks, data goes from our buffers straight to the disk.
 * The earliest version of each structure has no mark for a file that is open,
 * which would keep readers out after a kill. */
static gboolean
create_root (GstHdf5File *self)
{
  g_auto (GstHdf5Id) creation = new_group_settings (H5P_FILE_CREATE, MAX_LINKS);
  g_auto (GstHdf5Id) access = H5Pcreate (H5P_FILE_ACCESS);

  self->driver = gst_hdf5_driver_new ();
  if (self->driver < 0 ||
      gst_hdf5_driver_use (self->driver, access, self->storage) < 0 ||
      H5Pset_libver_bounds (access, H5F_LIBVER_EARLIEST, H5F_LIBVER_V18) < 0 ||
      H5Pset_cache (access, 0, 0, 0, 1) < 0)
    return FALSE;

  self->id = H5Fcreate (self->path, H5F_ACC_EXCL, creation, access);
  if (self->id < 0)
    return FALSE;

  gst_hdf5_shrink_cache (self->id);
  return TRUE;
}

static gboolean
describe_run (GstHdf5File *self, const GstHdf5Run *run, guint index)
{
  const hid_t root = self->id;

  return set_ending (self, FALSE, FALSE) &&
      gst_hdf5_set_integer (
          root, GST_HDF5_ATTR_FORMAT_VERSION, GST_HDF5_FORMAT_VERSION) &&
      gst_hdf5_set_integer (root, GST_HDF5_ATTR_INDEX, index) &&
      gst_hdf5_set_text (root, GST_HDF5_ATTR_SOFTWARE, PACKAGE " " VERSION) &&
      gst_hdf5_set_text (root, GST_HDF5_ATTR_RUN, run->id) &&
      gst_hdf5_set_text (root, GST_HDF5_ATTR_STARTED, run->started) &&
      gst_hdf5_set_text (root, GST_HDF5_ATTR_DEVICE, run->device) &&
      gst_hdf5_set_text (root, GST_HDF5_ATTR_PIPELINE, run->pipeline) &&
      gst_hdf5_set_text (root, GST_HDF5_ATTR_DIRECTORY, run->directory);
}

static gboolean
create_members (GstHdf5File *self)
{
  self->event_type = new_event_type ();
  self->events = gst_hdf5_column_new (self->id, GST_HDF5_EVENTS,
      &(GstHdf5ColumnShape){ self->event_type, 1, { EVENTS_IN_CHUNK } });
  if (!self->events)
    return FALSE;

  self->inputs = create_group (self, MAX_LINKS);
  return self->inputs >= 0 && set_link (self, GST_HDF5_INPUTS, self->inputs);
}

GstHdf5File *
gst_hdf5_file_new (
    const gchar *path, const GstHdf5Run *run, guint index, GError **error)
{
  GstHdf5File *self = g_new0 (GstHdf5File, 1);

  self->path = g_strdup (path);
  self->storage = gst_hdf5_storage_new (path);
  self->copies = gst_record_file_copies_new ();
  if (!gst_hdf5_file_check (self,
          create_root (self) && describe_run (self, run, index) &&
              create_members (self),
          error))
    g_clear_pointer (&self, gst_hdf5_file_free);
  return self;
}

/* The library may read the file in order to close it. */
static void
close_objects (GstHdf5File *self)
{
  g_clear_pointer (&self->events, gst_hdf5_column_free);
  gst_hdf5_id_clear (&self->event_type);
  gst_hdf5_id_clear (&self->inputs);
  gst_hdf5_id_clear (&self->id);
  gst_hdf5_id_clear (&self->driver);
}

gboolean
gst_hdf5_file_close (GstHdf5File *self, GError **error)
{
  close_objects (self);
  return gst_hdf5_storage_close (self->storage, error);
}

void
gst_hdf5_file_free (GstHdf5File *self)
{
  close_objects (self);
  gst_hdf5_storage_free (self->storage);
  g_array_unref (self->copies);
  g_free (self->path);
  g_free (self);
}
