/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gsthdf5recording.h"

#include "core/records/gstrecordlog.h"
#include "gsthdf5overwrite.h"
#include "gsthdf5series.h"

#include <glib/gstdio.h>

#define GST_CAT_DEFAULT GST_RECORD_LOG_CATEGORY (FILE)

#define COMMIT_INTERVAL G_TIME_SPAN_SECOND

/* A file is also committed when it has grown by an eighth and this many bytes.
 * A disk that fills within seconds then keeps most of what it has taken. */
#define MIN_GROWTH (256 << 10)

/* The chunks of a group's data sets together take at most this many bytes, and
 * at most this part of max-size. */
#define MAX_CHUNK_SIZE (4 << 20)
#define CHUNKS_IN_FILE 32

/* Without max-size, the time is checked after this many chunks. */
#define CHUNKS_IN_WRITE 8

struct _GstHdf5Recording {
  GstHdf5FileSettings settings;
  GstHdf5Run run;
  GPtrArray *elements;
  GPtrArray *streams, *watches;
  GPtrArray *changes; /* the last event for each setting */
  gboolean is_empty;
  GError *error;

  /* The current file. */
  GstHdf5File *file; /* NULL once it is complete, and after a failure */
  guint index;
  gchar *old_path; /* of an older file in its place, which delays all commits */
  gint64 first_row_time; /* 0 until it has rows */
  gint64 commit_time;
  guint64 committed_size;
};

static void
close_streams (GstHdf5Recording *self)
{
  for (guint i = 0; i < self->streams->len; i++)
    gst_hdf5_stream_close (self->streams->pdata[i]);
}

static void
close_file (GstHdf5Recording *self)
{
  close_streams (self);
  g_clear_pointer (&self->file, gst_hdf5_file_free);
}

/* Ends each public function. */
static gboolean
get_result (GstHdf5Recording *self, GError **error)
{
  if (!self->error)
    return TRUE;

  close_file (self);
  g_propagate_error (error, g_error_copy (self->error));
  return FALSE;
}

static gboolean
check (GstHdf5Recording *self, gboolean succeeded)
{
  return gst_hdf5_file_check (self->file, succeeded, &self->error);
}

gboolean
gst_hdf5_recording_is_open (const GstHdf5Recording *self)
{
  return self->file != NULL;
}

gboolean
gst_hdf5_recording_keeps_old_file (const GstHdf5Recording *self)
{
  return self->old_path != NULL;
}

static gboolean
check_is_open (GstHdf5Recording *self)
{
  if (!self->file && !self->error)
    g_set_error (&self->error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_WRITE,
        "%s was completed at EOS, and takes nothing more: stop the pipeline, "
        "and give the next run another location",
        self->settings.location);
  return !self->error;
}

/* Commits. */

static gboolean
store_inputs (GstHdf5Recording *self)
{
  for (guint i = 0; i < self->elements->len; i++) {
    g_autoptr (GArray) copies =
        gst_record_files_get_copies (self->elements->pdata[i]);

    for (guint k = 0; k < copies->len; k++) {
      if (!gst_hdf5_file_add_input (
              self->file, &g_array_index (copies, GstRecordFileCopy, k)))
        return FALSE;
    }
  }
  return TRUE;
}

static gboolean
is_same_setting (gconstpointer a, gconstpointer b)
{
  const GstHdf5Event *first = a, *second = b;

  return g_str_equal (first->group, second->group) &&
      g_str_equal (first->element, second->element) &&
      g_str_equal (first->property, second->property);
}

/* Takes @event. */
static gboolean
store_event (GstHdf5Recording *self, GstHdf5Event *event)
{
  const gboolean stored = gst_hdf5_file_add_event (self->file, event);
  guint index;

  self->is_empty = FALSE;
  if (g_ptr_array_find_with_equal_func (
          self->changes, event, is_same_setting, &index))
    g_ptr_array_remove_index (self->changes, index);
  if (*event->property)
    g_ptr_array_add (self->changes, event);
  else
    gst_hdf5_event_free (event);
  return stored;
}

static gboolean
store_events (GstHdf5Recording *self)
{
  GstHdf5Event *event;

  for (guint i = 0; i < self->watches->len; i++) {
    while ((event = gst_hdf5_watch_pop (self->watches->pdata[i]))) {
      if (!store_event (self, event))
        return FALSE;
    }
  }
  return TRUE;
}

/* @is_last: the file gets no more rows */
static gboolean
commit (GstHdf5Recording *self, gboolean is_last)
{
  GST_HDF5_LOCK_SCOPE ();

  self->commit_time = g_get_monotonic_time ();
  if (self->old_path)
    return TRUE;

  gboolean succeeded = store_inputs (self) && store_events (self);

  for (guint i = 0; succeeded && i < self->streams->len; i++)
    succeeded = gst_hdf5_stream_flush (self->streams->pdata[i], is_last);
  if (!check (self, succeeded) ||
      !gst_hdf5_file_commit (self->file, &self->error))
    return FALSE;

  for (guint i = 0; succeeded && i < self->streams->len; i++)
    succeeded = gst_hdf5_stream_publish (self->streams->pdata[i]);
  self->committed_size = gst_hdf5_file_get_size (self->file);
  return check (self, succeeded) &&
      gst_hdf5_file_commit (self->file, &self->error);
}

gint64
gst_hdf5_recording_get_deadline (const GstHdf5Recording *self)
{
  return self->file ? self->commit_time + COMMIT_INTERVAL : G_MAXINT64;
}

static gboolean
is_commit_due (const GstHdf5Recording *self)
{
  return g_get_monotonic_time () >= gst_hdf5_recording_get_deadline (self) ||
      gst_hdf5_file_get_size (self->file) >
      self->committed_size + self->committed_size / 8 + MIN_GROWTH;
}

/* Files. */

static gboolean
open_stream (GstHdf5Recording *self, GstHdf5Stream *stream)
{
  const guint64 max_size = self->settings.max_size;

  return gst_hdf5_stream_open (stream, self->file,
      max_size > 0 ? MIN (max_size / CHUNKS_IN_FILE, MAX_CHUNK_SIZE)
                   : MAX_CHUNK_SIZE);
}

/* `pipeline` is as the run started, so a later file repeats what has changed.
 * Nothing is on the disk before the commit that follows. */
static gboolean
open_file (GstHdf5Recording *self)
{
  g_autofree gchar *path =
      gst_hdf5_location_get_path (self->settings.location, self->index);
  GST_HDF5_LOCK_SCOPE ();
  gboolean succeeded = TRUE;

  GST_INFO ("Starting the file %s", path);
  self->first_row_time = 0;
  self->file = gst_hdf5_file_new (path, &self->run, self->index, &self->error);
  if (!self->file)
    return FALSE;

  for (guint i = 0; succeeded && i < self->streams->len; i++)
    succeeded = open_stream (self, self->streams->pdata[i]);
  for (guint i = 0; succeeded && i < self->changes->len; i++)
    succeeded = gst_hdf5_file_add_event (self->file, self->changes->pdata[i]);
  if (g_file_test (path, G_FILE_TEST_EXISTS))
    self->old_path = g_strdup (path);
  return check (self, succeeded) &&
      gst_hdf5_check_may_write (path, self->settings.overwrite, &self->error);
}

/* This waits for the first records or EOS, so that a run which fails before
 * them destroys nothing. */
static gboolean
replace_old_file (GstHdf5Recording *self)
{
  g_autofree gchar *path = g_steal_pointer (&self->old_path);

  return !path ||
      (gst_hdf5_remove_old_file (path, &self->error) && commit (self, FALSE));
}

static gboolean
complete_file (GstHdf5Recording *self, gboolean continued)
{
  GST_HDF5_LOCK_SCOPE ();

  if (!commit (self, TRUE) ||
      !gst_hdf5_file_complete (self->file, continued, &self->error))
    return FALSE;

  close_streams (self);
  if (!gst_hdf5_file_close (self->file, &self->error))
    return FALSE;
  close_file (self);
  return TRUE;
}

static gboolean
start_next_file (GstHdf5Recording *self)
{
  if (!complete_file (self, TRUE))
    return FALSE;
  self->index++;
  return open_file (self) && replace_old_file (self) && commit (self, FALSE);
}

/* Returns: TRUE if the next chunk of @stream belongs in another file */
static gboolean
is_file_full (const GstHdf5Recording *self, const GstHdf5Stream *stream)
{
  const GstHdf5FileSettings *limits = &self->settings;
  guint64 size = gst_hdf5_file_get_size (self->file);

  if (self->first_row_time == 0 || self->old_path)
    return FALSE;
  if (limits->max_time > 0 &&
      g_get_monotonic_time () - self->first_row_time >= limits->max_time)
    return TRUE;
  if (limits->max_size == 0 || gst_hdf5_stream_is_running (stream))
    return FALSE;

  for (guint i = 0; i < self->streams->len; i++)
    size += gst_hdf5_group_get_reserve (
        gst_hdf5_stream_get_group (self->streams->pdata[i]));
  return size > limits->max_size;
}

/* Writes some of @rows, and removes those. */
static gboolean
write_part (GstHdf5Recording *self, GstHdf5Stream *stream, GstHdf5Rows *rows,
    guint64 position)
{
  GST_HDF5_LOCK_SCOPE ();
  const gsize limit =
      gst_hdf5_group_get_chunk_rows (gst_hdf5_stream_get_group (stream)) *
      (self->settings.max_size > 0 ? 1 : CHUNKS_IN_WRITE);
  const GstHdf5Rows part = gst_hdf5_rows_take (rows,
      gst_hdf5_stream_may_be_divided (stream) ? MIN (rows->count, limit)
                                              : rows->count);

  self->is_empty = FALSE;
  if (self->first_row_time == 0)
    self->first_row_time = g_get_monotonic_time ();
  return check (self, gst_hdf5_stream_write (stream, &part, position));
}

gboolean
gst_hdf5_recording_write (GstHdf5Recording *self, GstHdf5Stream *stream,
    const GstHdf5Rows *rows, guint64 position, GError **error)
{
  GstHdf5Rows rest = *rows;
  gboolean succeeded = check_is_open (self);

  while (succeeded && rest.count > 0)
    succeeded = (!is_file_full (self, stream) || start_next_file (self)) &&
        (gst_hdf5_stream_is_empty_summary (stream) ||
            replace_old_file (self)) &&
        write_part (self, stream, &rest, position) &&
        (!is_commit_due (self) || commit (self, FALSE));
  return get_result (self, error);
}

gboolean
gst_hdf5_recording_add_stream (GstHdf5Recording *self, GstHdf5Stream *stream,
    GstHdf5Watch *watch, GError **error)
{
  GST_HDF5_LOCK_SCOPE ();

  g_ptr_array_add (self->streams, stream);
  g_ptr_array_add (self->watches, watch);
  if (check_is_open (self) && check (self, open_stream (self, stream)))
    commit (self, FALSE);
  return get_result (self, error);
}

gboolean
gst_hdf5_recording_commit (GstHdf5Recording *self, GError **error)
{
  if (self->file)
    commit (self, FALSE);
  return get_result (self, error);
}

gboolean
gst_hdf5_recording_complete (GstHdf5Recording *self, GError **error)
{
  self->is_empty = FALSE;
  if (self->file && replace_old_file (self))
    complete_file (self, FALSE);
  return get_result (self, error);
}

GstHdf5Recording *
gst_hdf5_recording_new (const GstHdf5FileSettings *settings,
    GPtrArray *elements, GstHdf5Run *run, GError **error)
{
  GstHdf5Recording *self = g_new0 (GstHdf5Recording, 1);

  self->settings = *settings;
  self->settings.location = g_strdup (settings->location);
  self->run = *run;
  *run = (GstHdf5Run){ NULL };
  self->elements = g_ptr_array_ref (elements);
  self->streams =
      g_ptr_array_new_with_free_func ((GDestroyNotify) gst_hdf5_stream_free);
  self->watches =
      g_ptr_array_new_with_free_func ((GDestroyNotify) gst_hdf5_watch_free);
  self->changes =
      g_ptr_array_new_with_free_func ((GDestroyNotify) gst_hdf5_event_free);
  self->is_empty = TRUE;

  if (gst_hdf5_check_is_not_read (settings->location, elements, &self->error) &&
      (settings->overwrite ||
          gst_hdf5_check_series_is_new (settings->location, &self->error)) &&
      open_file (self))
    return self;

  get_result (self, error);
  gst_hdf5_recording_free (self, FALSE);
  return NULL;
}

void
gst_hdf5_recording_free (GstHdf5Recording *self, gboolean discard)
{
  g_autofree gchar *path =
      discard && self->file && self->is_empty && !self->old_path
      ? gst_hdf5_location_get_path (self->settings.location, 0)
      : NULL;

  close_file (self);
  if (path)
    g_unlink (path);

  g_ptr_array_unref (self->streams);
  g_ptr_array_unref (self->watches);
  g_ptr_array_unref (self->changes);
  g_ptr_array_unref (self->elements);
  gst_hdf5_run_clear (&self->run);
  g_clear_error (&self->error);
  g_free (self->old_path);
  g_free (self->settings.location);
  g_free (self);
}
