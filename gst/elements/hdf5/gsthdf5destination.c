/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gsthdf5destination.h"

#include "core/base/gstrecordbarrier.h"
#include "core/records/gstrecordreport.h"
#include "gsthdf5pipeline.h"
#include "gsthdf5series.h"

/* From this size on the thread writes a buffer, so that the next one is
 * downloaded meanwhile. A smaller write is not worth waking it. */
#define MIN_THREADED_SIZE (1 << 20)

typedef struct {
  GstHdf5Stream *stream; /* NULL if there is nothing to write */
  GstHdf5Rows rows;
  guint64 position;
} PendingWrite;

typedef struct {
  gchar *key;
  gint64 start; /* monotonic */
  gchar *started;

  /* The rest is under this lock. The library's lock is taken within it. */
  GMutex lock;
  GCond changed;
  GstHdf5FileSettings settings;
  GPtrArray *elements; /* those of the pipeline when any member joined */
  GPtrArray *members;
  GPtrArray *groups; /* the paths of all members, even those that have left */
  GstHdf5Recording *recording; /* (nullable) */
  GThread *thread;             /* runs while there is a recording */
  PendingWrite pending;
  guint n_unfinished; /* members that have not had a clean EOS */
} Destination;

struct _GstHdf5Member {
  Destination *destination;
  GstRecordElement *element;
  gchar *group;
  gboolean compressed;
  GHashTable *saved_settings; /* of the pipeline, from before data flowed */
  GstHdf5Watch *watch;        /* the recording's too, once there is a stream */
  GstHdf5Stream *stream;      /* the recording's, from `begin` */
  gboolean has_written;
  gboolean is_closed; /* by EOS, or by the barrier before an error */
};

/* Guards `destinations`, and is held while a member joins or leaves. */
G_LOCK_DEFINE_STATIC (destinations);
static GList *destinations;

/* The thread. */

static void
fail_element (GstElement *element, gpointer error)
{
  GstRecordElement *writer = GST_RECORD_ELEMENT (element);
  GstPad *sinkpad = gst_record_element_get_sink_pad (writer);

  GST_PAD_STREAM_LOCK (sinkpad);
  if (gst_record_element_has_begun (writer))
    gst_record_element_fail (writer, error);
  GST_PAD_STREAM_UNLOCK (sinkpad);
}

/* Call with the lock. The elements may get no more input, and would then never
 * learn of @error. */
static void
fail_members (Destination *self, const GError *error)
{
  for (guint i = 0; i < self->members->len; i++)
    gst_element_call_async (
        GST_ELEMENT (((GstHdf5Member *) self->members->pdata[i])->element),
        fail_element, g_error_copy (error), (GDestroyNotify) g_error_free);
}

/* Call with the lock, before any later rows or events are given to a stream. */
static gboolean
write_pending (Destination *self, GError **error)
{
  PendingWrite *write = &self->pending;
  const gboolean written = !write->stream ||
      gst_hdf5_recording_write (
          self->recording, write->stream, &write->rows, write->position, error);

  write->stream = NULL;
  gst_hdf5_rows_clear (&write->rows);
  return written;
}

static gpointer
run_thread (gpointer data)
{
  Destination *self = data;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  g_autoptr (GError) error = NULL;

  while (self->members->len > 0 && write_pending (self, &error)) {
    const gint64 deadline = gst_hdf5_recording_get_deadline (self->recording);

    if (deadline == G_MAXINT64)
      g_cond_wait (&self->changed, &self->lock);
    else if (g_get_monotonic_time () < deadline)
      g_cond_wait_until (&self->changed, &self->lock, deadline);
    else if (!gst_hdf5_recording_commit (self->recording, &error))
      break;
  }
  if (error)
    fail_members (self, error);
  return NULL;
}

/* Joining and leaving. */

/* Returns: (transfer full): text that is the same for each way to write the
 * path of @location's folder */
static gchar *
make_key (const gchar *location)
{
  g_autofree gchar *folder = g_path_get_dirname (location);
  g_autofree gchar *name = g_path_get_basename (location);
  g_autofree gchar *id = gst_hdf5_path_get_id (folder);

  return g_strconcat (id ? id : folder, "/", name, NULL);
}

/* Call with the lock `destinations`.
 * Returns: (transfer none) */
static Destination *
find_or_add_destination (const gchar *location)
{
  g_autofree gchar *key = make_key (location);

  for (GList *link = destinations; link; link = link->next) {
    if (g_str_equal (((Destination *) link->data)->key, key))
      return link->data;
  }

  Destination *self = g_new0 (Destination, 1);
  g_autoptr (GDateTime) now = g_date_time_new_now_utc ();

  self->key = g_steal_pointer (&key);
  self->elements = g_ptr_array_new_with_free_func (gst_object_unref);
  self->start = g_get_monotonic_time ();
  self->started = g_date_time_format (now, "%Y-%m-%dT%H:%M:%S.%fZ");
  g_mutex_init (&self->lock);
  g_cond_init (&self->changed);
  self->settings.location = g_strdup (location);
  self->members = g_ptr_array_new ();
  self->groups = g_ptr_array_new_with_free_func (g_free);
  destinations = g_list_prepend (destinations, self);
  return self;
}

/* Call with the lock `destinations`, once no member is left. */
static void
remove_destination (Destination *self, gboolean run_has_failed)
{
  destinations = g_list_remove (destinations, self);
  if (self->recording) {
    g_thread_join (self->thread);
    gst_hdf5_recording_free (self->recording, run_has_failed);
  }
  g_ptr_array_unref (self->groups);
  g_ptr_array_unref (self->members);
  g_free (self->settings.location);
  g_cond_clear (&self->changed);
  g_mutex_clear (&self->lock);
  g_free (self->started);
  g_ptr_array_unref (self->elements);
  g_free (self->key);
  g_free (self);
}

static gboolean
is_within (const gchar *path, const gchar *group)
{
  return g_str_has_prefix (path, group) && strchr ("/", path[strlen (group)]);
}

static gboolean
groups_overlap (gconstpointer a, gconstpointer b)
{
  return is_within (a, b) || is_within (b, a);
}

static gboolean
limits_agree (guint64 a, guint64 b)
{
  return a == 0 || b == 0 || a == b;
}

static gboolean
check_newcomer (const Destination *self, const GstHdf5SinkSettings *settings,
    GPtrArray *elements, GError **error)
{
  const GstHdf5FileSettings *file = &settings->file;
  const GstHdf5Member *other =
      self->members->len > 0 ? self->members->pdata[0] : NULL;
  guint index;

  if (other &&
      !g_ptr_array_find (elements, GST_OBJECT_PARENT (other->element), NULL))
    return gst_record_refuse_setting (error,
        "%s is being written by another pipeline: choose another location",
        file->location);
  if (g_ptr_array_find_with_equal_func (
          self->groups, settings->group, groups_overlap, &index))
    return gst_record_refuse_setting (error,
        "group=%s: another hdf5sink writes the group %s of %s. Give each its "
        "own group, and put none inside another",
        settings->group, (const gchar *) self->groups->pdata[index],
        file->location);
  if (!limits_agree (file->max_size, self->settings.max_size) ||
      !limits_agree (file->max_time, self->settings.max_time))
    return gst_record_refuse_setting (error,
        "Another hdf5sink writes %s with a different max-size or max-time: set "
        "them on one of the sinks, or the same on all",
        file->location);
  return TRUE;
}

/* Call with the lock. A setting of the file holds if any member has it. */
static void
add_member (Destination *self, GstHdf5Member *member,
    const GstHdf5FileSettings *file, const GPtrArray *elements)
{
  self->settings.overwrite |= file->overwrite;
  self->settings.max_size = MAX (self->settings.max_size, file->max_size);
  self->settings.max_time = MAX (self->settings.max_time, file->max_time);
  for (guint i = 0; i < elements->len; i++) {
    if (!g_ptr_array_find (self->elements, elements->pdata[i], NULL))
      g_ptr_array_add (self->elements, gst_object_ref (elements->pdata[i]));
  }
  g_ptr_array_add (self->groups, g_strdup (member->group));
  g_ptr_array_add (self->members, member);
  self->n_unfinished++;
}

GstHdf5Member *
gst_hdf5_member_join (GstRecordElement *element,
    const GstHdf5SinkSettings *settings, GError **error)
{
  g_autoptr (GPtrArray) elements =
      gst_hdf5_pipeline_list_elements (GST_ELEMENT (element));
  GstHdf5Member *self = NULL;

  G_LOCK (destinations);
  Destination *destination = find_or_add_destination (settings->file.location);

  g_mutex_lock (&destination->lock);
  if (check_newcomer (destination, settings, elements, error)) {
    self = g_new (GstHdf5Member, 1);
    *self = (GstHdf5Member){ destination, element, g_strdup (settings->group),
      settings->compressed };
    add_member (destination, self, &settings->file, elements);
  }
  g_mutex_unlock (&destination->lock);
  G_UNLOCK (destinations);

  if (!self)
    return NULL;

  self->saved_settings = gst_hdf5_pipeline_save_settings (elements);
  self->watch = gst_hdf5_watch_new (gst_record_element_get_sink_pad (element),
      settings->name, self->group, destination->start);
  return self;
}

gboolean
gst_hdf5_member_leave (
    GstHdf5Member *self, gboolean run_has_failed, GError **error)
{
  Destination *destination = self->destination;

  G_LOCK (destinations);
  g_mutex_lock (&destination->lock);
  const gboolean committed = !destination->recording ||
      (write_pending (destination, error) &&
          gst_hdf5_recording_commit (destination->recording, error));
  g_ptr_array_remove (destination->members, self);
  const gboolean is_last = destination->members->len == 0;
  g_cond_signal (&destination->changed);
  g_mutex_unlock (&destination->lock);

  if (is_last)
    remove_destination (destination, run_has_failed);
  G_UNLOCK (destinations);

  if (!self->stream)
    gst_hdf5_watch_free (self->watch);
  g_hash_table_unref (self->saved_settings);
  g_free (self->group);
  g_free (self);
  return committed;
}

/* Writing. */

static GstHdf5Run
describe_run (const GstHdf5Member *self)
{
  g_autoptr (GPtrArray) elements =
      gst_hdf5_pipeline_list_elements (GST_ELEMENT (self->element));

  return (GstHdf5Run){
    .id = g_uuid_string_random (),
    .started = g_strdup (self->destination->started),
    .device = gst_hdf5_pipeline_get_devices (elements),
    .pipeline =
        gst_hdf5_pipeline_get_launch_line (elements, self->saved_settings),
    .directory = g_get_current_dir (),
  };
}

gboolean
gst_hdf5_member_begin (
    GstHdf5Member *self, const GstRecordLayout *layout, GError **error)
{
  Destination *destination = self->destination;

  if (self->stream)
    return TRUE;

  g_auto (GstHdf5Run) run = describe_run (self);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&destination->lock);

  if (!destination->recording) {
    destination->recording = gst_hdf5_recording_new (
        &destination->settings, destination->elements, &run, error);
    if (!destination->recording)
      return FALSE;
    destination->thread = g_thread_new ("hdf5write", run_thread, destination);
  }

  self->stream = gst_hdf5_stream_new (self->group, layout, self->compressed,
      gst_hdf5_watch_count_records_in_result (self->watch));
  return gst_hdf5_recording_add_stream (
      destination->recording, self->stream, self->watch, error);
}

gboolean
gst_hdf5_member_write (GstHdf5Member *self, const GstHdf5Rows *rows,
    guint64 position, GError **error)
{
  Destination *destination = self->destination;
  const gboolean is_too_late = !self->has_written &&
      gst_record_run_has_failed (GST_ELEMENT (self->element));
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&destination->lock);

  if (!write_pending (destination, error))
    return FALSE;

  /* Records can still come after another branch has failed to start. */
  if (is_too_late &&
      gst_hdf5_recording_keeps_old_file (destination->recording)) {
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_WRITE,
        "location=%s: the run has failed before the first record was written, "
        "so the old file is kept and nothing is recorded",
        destination->settings.location);
    return FALSE;
  }

  self->has_written = TRUE;
  if (rows->count * rows->row_size < MIN_THREADED_SIZE ||
      !gst_hdf5_recording_is_open (destination->recording))
    return gst_hdf5_recording_write (
        destination->recording, self->stream, rows, position, error);

  destination->pending = (PendingWrite){ self->stream, *rows, position };
  g_bytes_ref (rows->bytes);
  g_cond_signal (&destination->changed);
  return TRUE;
}

gboolean
gst_hdf5_member_handle_event (
    GstHdf5Member *self, GstEvent *event, GError **error)
{
  Destination *destination = self->destination;
  const gboolean is_eos = GST_EVENT_TYPE (event) == GST_EVENT_EOS;
  const gboolean closes =
      is_eos || gst_event_is_record_barrier (event, GST_RECORD_BARRIER_CLOSE);

  /* Other plugins' sources send EOS after an error, without a barrier. */
  const gboolean is_clean_eos =
      is_eos && !gst_record_run_has_failed (GST_ELEMENT (self->element));
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&destination->lock);

  if (!write_pending (destination, error))
    return FALSE;
  if (is_clean_eos && !self->is_closed)
    destination->n_unfinished--;
  self->is_closed |= closes;
  if (self->stream && is_eos)
    gst_hdf5_stream_end (
        self->stream, gst_hdf5_watch_get_sums_end (self->watch));
  else if (self->stream)
    gst_hdf5_stream_handle_event (self->stream, event);

  if (!destination->recording)
    return TRUE;
  if (is_eos && destination->n_unfinished == 0)
    return gst_hdf5_recording_complete (destination->recording, error);
  if (closes || gst_event_is_record_barrier (event, GST_RECORD_BARRIER_START))
    return gst_hdf5_recording_commit (destination->recording, error);
  return TRUE;
}
