/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gsthdf5library.h"

#define SMALL_CACHE_SIZE (64 << 10)

struct _GstHdf5Lock {
  GRecMutex mutex;
  guint depth;

  /* The application's way to print errors, while ours is in force. */
  H5E_auto2_t print;
  gpointer print_data;
};

static GstHdf5Lock library_lock;

GstHdf5Lock *
gst_hdf5_lock (void)
{
  GstHdf5Lock *lock = &library_lock;

  g_rec_mutex_lock (&lock->mutex);
  if (lock->depth++ == 0) {
    H5Eget_auto2 (H5E_DEFAULT, &lock->print, &lock->print_data);
    H5Eset_auto2 (H5E_DEFAULT, NULL, NULL);
  }
  return lock;
}

void
gst_hdf5_unlock (GstHdf5Lock *lock)
{
  if (--lock->depth == 0) {
    /* Errors that stay on a thread's stack keep the library from ending. */
    H5Eclear2 (H5E_DEFAULT);
    H5Eset_auto2 (H5E_DEFAULT, lock->print, lock->print_data);
  }
  g_rec_mutex_unlock (&lock->mutex);
}

void
gst_hdf5_id_clear (GstHdf5Id *id)
{
  if (*id > 0) {
    GST_HDF5_LOCK_SCOPE ();
    const hid_t errors = H5Eget_current_stack ();

    H5Idec_ref (*id);
    H5Eset_current_stack (errors);
  }
  *id = H5I_INVALID_HID;
}

/* On Windows a reader's lock makes the writes of a run fail. */
GstHdf5Id
gst_hdf5_open_to_read (const gchar *path)
{
#ifdef G_OS_WIN32
  g_auto (GstHdf5Id) access = H5Pcreate (H5P_FILE_ACCESS);

  H5Pset_file_locking (access, FALSE, TRUE);
  return H5Fopen (path, H5F_ACC_RDONLY, access);
#else
  return H5Fopen (path, H5F_ACC_RDONLY, H5P_DEFAULT);
#endif
}

/* The library keeps 2 MiB of a file's structures, as measured on the disk. In
 * memory, the nodes of a chunk index are seven times as large. It still
 * enlarges the cache if that proves too small, as for a wide table. */
void
gst_hdf5_shrink_cache (hid_t file)
{
  H5AC_cache_config_t config = { .version = H5AC__CURR_CACHE_CONFIG_VERSION };

  H5Fget_mdc_config (file, &config);
  config.set_initial_size = TRUE;
  config.initial_size = config.min_size = SMALL_CACHE_SIZE;
  H5Fset_mdc_config (file, &config);
}

/* The innermost entry names the cause, and the others only its consequences.
 * The search for a plugin is an exception: it names a folder, and the entry
 * after it names the filter that is missing. */
static herr_t
take_cause (guint depth, const H5E_error2_t *entry, gpointer data)
{
  gchar **cause = data;

  if (!*cause && entry->desc && entry->maj_num != H5E_PLUGIN)
    *cause = g_utf8_make_valid (entry->desc, -1);
  return 0;
}

/* A failed system call is described with all its arguments, of which only the
 * system's own message helps the user.
 * Returns: (transfer full) */
static gchar *
shorten_cause (const gchar *cause)
{
  g_auto (GStrv) parts =
      g_regex_split_simple ("error message = '([^']+)'", cause, 0, 0);

  return g_strdup (g_strv_length (parts) > 1 ? parts[1] : cause);
}

gboolean
gst_hdf5_fail (GError **error, GstResourceError code, const gchar *format, ...)
{
  g_autofree gchar *cause = NULL;
  va_list arguments;

  H5Ewalk2 (H5E_DEFAULT, H5E_WALK_UPWARD, take_cause, (gpointer) &cause);

  va_start (arguments, format);
  g_autofree gchar *text = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  g_autofree gchar *reason =
      shorten_cause (cause ? cause : "the HDF5 library gives no reason");

  g_set_error (error, GST_RESOURCE_ERROR, code, "%s: %s", text, reason);
  return FALSE;
}
