/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gsthdf5readseries.h"

#include "core/records/gstrecordlog.h"
#include "formats/gstfilefields.h"
#include "formats/gstfileformat.h"
#include "gsthdf5series.h"

#include <glib/gstdio.h>

#define GST_CAT_DEFAULT GST_RECORD_LOG_CATEGORY (FILE)

struct _GstHdf5ReadSeries {
  gchar *location;
  gboolean is_series;
  gchar *dataset;
  GstFileOptions options;
  GQueue *warnings;

  GArray *indices; /* of the files that exist */
  guint n_visited;
  guint n_others; /* of those, the files that are not of the run */
  gchar *first_other;
  gboolean has_ended;

  /* What the first file has decided. */
  GstCaps *caps; /* NULL before that */
  GstRecordInfo info;
  gchar *run;

  /* What the last file of the run has said about the next. */
  guint64 next_index;
  gboolean must_continue, may_continue;
};

GstHdf5ReadSeries *
gst_hdf5_read_series_new (const gchar *location, const gchar *dataset,
    const GstFileOptions *options, GQueue *warnings, GError **error)
{
  if (!gst_hdf5_location_check (location, error))
    return NULL;

  const gboolean is_series = gst_hdf5_location_is_series (location);
  g_autoptr (GArray) indices = gst_hdf5_location_list (location);

  if (indices->len == 0) {
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NOT_FOUND,
        "There is no file of this series");
    gst_hdf5_read_blame_file (error, location);
    return NULL;
  }

  GstHdf5ReadSeries *self = g_new (GstHdf5ReadSeries, 1);
  *self =
      (GstHdf5ReadSeries){ g_strdup (location), is_series, g_strdup (dataset),
        *options, warnings, g_steal_pointer (&indices), .may_continue = TRUE };
  return self;
}

void
gst_hdf5_read_series_free (GstHdf5ReadSeries *self)
{
  g_free (self->run);
  gst_clear_caps (&self->caps);
  g_free (self->first_other);
  g_array_unref (self->indices);
  g_free (self->dataset);
  g_free (self->location);
  g_free (self);
}

gboolean
gst_hdf5_read_blame_file (GError **error, const gchar *path)
{
  g_autofree gchar *name = g_filename_display_name (path);

  g_prefix_error (error, "%s: ", name);
  return FALSE;
}

G_GNUC_PRINTF (3, 4)
static void
warn (GstHdf5ReadSeries *self, const gchar *path, const gchar *format, ...)
{
  g_autofree gchar *name = g_filename_display_name (path);
  va_list arguments;

  va_start (arguments, format);
  g_autofree gchar *text = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  g_queue_push_tail (self->warnings, g_strconcat (name, ": ", text, NULL));
}

/* Finding the run's files. */

static gboolean
is_empty (const gchar *path)
{
  GStatBuf status;

  return g_stat (path, &status) == 0 && status.st_size == 0;
}

/* A file that cannot be opened is an error only where the run is known to go
 * on. A kill can leave the next file empty, which counts as missing.
 * Returns: (transfer full): NULL without @error if it is not of the run */
static GstHdf5ReadFile *
open_if_of_run (GstHdf5ReadSeries *self, const gchar *path, GError **error)
{
  if (!self->caps)
    return gst_hdf5_read_file_open (path, error);
  if (self->run && is_empty (path))
    return NULL;

  g_autoptr (GError) fault = NULL;
  g_autoptr (GstHdf5ReadFile) file =
      self->may_continue ? gst_hdf5_read_file_open (path, &fault) : NULL;

  if (file && g_strcmp0 (file->run, self->run) == 0)
    return g_steal_pointer (&file);
  if (fault && (self->must_continue || !self->run))
    g_propagate_error (error, g_steal_pointer (&fault));
  else if (self->n_others++ == 0)
    self->first_other = g_strdup (path);
  return NULL;
}

/* Our files know their place, whatever they are called now. Other programs
 * count from 0 or from 1.
 * @index: that in the file's name */
static gboolean
place_file (GstHdf5ReadSeries *self, const GstHdf5ReadFile *file, guint64 index,
    gboolean *follows_gap, GError **error)
{
  if (file->run)
    index = file->index;
  else if (!self->caps)
    self->next_index = MIN (index, 1);
  if (index < self->next_index)
    return gst_file_refuse (error,
        "This is file %" G_GUINT64_FORMAT " of its run, but it comes after "
        "file %" G_GUINT64_FORMAT ": give the files their own names again",
        index, self->next_index - 1);

  const guint64 n_missing = index - self->next_index;

  *follows_gap = self->is_series && n_missing > 0;
  if (*follows_gap)
    warn (self, file->path,
        "%" G_GUINT64_FORMAT " %s missing from the series before this one, "
        "which leaves a gap",
        n_missing, n_missing == 1 ? "file is" : "files are");

  self->next_index = index + 1;
  self->must_continue = self->is_series && file->is_continued;
  self->may_continue = !file->is_complete || file->is_continued;
  return TRUE;
}

/* Returns: whether files are missing at the end */
static gboolean
end_series (GstHdf5ReadSeries *self)
{
  if (self->has_ended)
    return FALSE;

  self->has_ended = TRUE;
  if (self->must_continue)
    warn (self, self->location,
        "The run went on in file %" G_GUINT64_FORMAT ", which is missing from "
        "the series with any after it. That leaves a gap of unknown size at "
        "the end",
        self->next_index);
  if (self->n_others > 0)
    warn (self, self->first_other,
        "This file is of another run than the first of the series, and is not "
        "read. The folder has %u such %s",
        self->n_others, self->n_others == 1 ? "file" : "files");
  return self->must_continue;
}

/* Checking their streams. */

static gboolean
check_caps (
    GstHdf5ReadSeries *self, const GstHdf5ReadPart *part, GError **error)
{
  const GstRecordInfo *first = &self->info;
  GstRecordInfo info = part->info;
  g_autofree gchar *own_text = NULL, *first_text = NULL;

  if (part->table || !first->format)
    return gst_caps_is_equal (part->caps, self->caps) ||
        gst_file_refuse (error,
            "'%s' has other columns or caps than in the files before it: read "
            "this file in a run of its own",
            part->name);

  return !gst_file_fields_compare (&info, first, &own_text, &first_text) ||
      gst_file_refuse (error,
          "This file has %s, and those before it have %s: read it in a run of "
          "its own",
          own_text, first_text);
}

/* Takes @file. */
static GstHdf5ReadPart *
open_part (GstHdf5ReadSeries *self, GstHdf5ReadFile *file, GError **error)
{
  g_autoptr (GstHdf5ReadPart) part =
      gst_hdf5_read_part_open (file, self->dataset, &self->options, error);

  if (!part || (self->caps && !check_caps (self, part, error)))
    return NULL;

  if (!self->caps) {
    self->caps = gst_caps_ref (part->caps);
    self->info = part->info;
    self->run = g_strdup (file->run);
    g_free (self->dataset);
    self->dataset = g_strdup (part->name);
  }
  if (file->run && !file->is_complete)
    warn (self, file->path,
        "The run that wrote this file was killed, failed or was stopped "
        "without EOS, or is still going on. Its %" G_GUINT64_FORMAT " valid "
        "rows are read",
        part->n_rows);
  GST_INFO ("'%s' in %s has %" G_GUINT64_FORMAT " rows", part->name, file->path,
      part->n_rows);
  return g_steal_pointer (&part);
}

static GstHdf5ReadPart *
open_next (GstHdf5ReadSeries *self, gboolean *follows_gap, GError **error)
{
  while (self->n_visited < self->indices->len) {
    const guint index = g_array_index (self->indices, guint, self->n_visited++);
    g_autofree gchar *path = gst_hdf5_location_get_path (self->location, index);
    g_autoptr (GError) fault = NULL;
    g_autoptr (GstHdf5ReadFile) file = open_if_of_run (self, path, &fault);

    if (file && place_file (self, file, index, follows_gap, &fault)) {
      GstHdf5ReadPart *part = open_part (self, g_steal_pointer (&file), &fault);

      if (part)
        return part;
    }
    if (fault) {
      gst_hdf5_read_blame_file (&fault, path);
      g_propagate_error (error, g_steal_pointer (&fault));
      return NULL;
    }
  }
  *follows_gap = end_series (self);
  return NULL;
}

GstHdf5ReadPart *
gst_hdf5_read_series_next (
    GstHdf5ReadSeries *self, gboolean *follows_gap, GError **error)
{
  g_autoptr (GstHdf5ReadPart) part = open_next (self, follows_gap, error);
  g_autoptr (GError) fault = NULL;

  if (!part || !part->is_running)
    return g_steal_pointer (&part);

  for (GstHdf5ReadPart *later;
       (later = open_next (self, follows_gap, &fault));) {
    /* A kill can leave a new file before it has been given the result. */
    GstHdf5ReadPart *unused =
        later->n_rows > 0 || later->file->is_complete ? part : later;

    if (unused == part)
      part = later;
    gst_hdf5_read_part_free (unused);
  }
  *follows_gap = FALSE;
  if (!fault)
    return g_steal_pointer (&part);
  g_propagate_error (error, g_steal_pointer (&fault));
  return NULL;
}
