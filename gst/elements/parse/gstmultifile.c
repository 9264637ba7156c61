/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstmultifile.h"

#include "core/base/gstrecordupstream.h"

/* The longest run of missing files after which a further one is noticed. */
#define MAX_MISSING_FILES 1000

struct _GstMultiFile {
  gchar *location;
  gint start_index, stop_index; /* the latter is -1 if unset */
  gint num_buffers;             /* likewise */
  gboolean loop;

  gint index; /* of the next file */
  gint64 n_taken;
};

GstMultiFile *
gst_multi_file_find (GstPad *sinkpad)
{
  g_autoptr (GstElement) source =
      gst_record_upstream_find (sinkpad, "multifilesrc");

  if (!source)
    return NULL;

  GstMultiFile *self = g_new0 (GstMultiFile, 1);
  g_object_get (source, "location", &self->location, "index", &self->index,
      "start-index", &self->start_index, "stop-index", &self->stop_index,
      "num-buffers", &self->num_buffers, "loop", &self->loop, NULL);
  self->index = MAX (self->index, self->start_index);
  return self;
}

void
gst_multi_file_free (GstMultiFile *self)
{
  g_free (self->location);
  g_free (self);
}

/* The source formats its location in the same way. */
static gchar *
make_path (const GstMultiFile *self, gint index)
{
  return g_strdup_printf (self->location, index);
}

static gboolean
exists (const GstMultiFile *self, gint index)
{
  g_autofree gchar *path = make_path (self, index);

  return (self->stop_index < 0 || index <= self->stop_index) &&
      g_file_test (path, G_FILE_TEST_EXISTS);
}

gchar *
gst_multi_file_take_name (GstMultiFile *self)
{
  if (self->loop && !exists (self, self->index))
    self->index = self->start_index;
  self->n_taken++;
  return make_path (self, self->index++);
}

gboolean
gst_multi_file_check_end (const GstMultiFile *self, GError **error)
{
  const gint last =
      MIN (self->index, G_MAXINT - MAX_MISSING_FILES - 1) + MAX_MISSING_FILES;
  gint found = self->index;

  if (self->n_taken == 0 || self->n_taken == self->num_buffers)
    return TRUE;
  while (found <= last && !exists (self, found))
    found++;
  if (found > last && self->index > self->stop_index)
    return TRUE;

  g_autofree gchar *path = make_path (self, self->index);
  g_autofree gchar *later = make_path (self, found);

  g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NOT_FOUND,
      "%s is missing or cannot be read, so the series ends before %s: restore "
      "it, or set stop-index=%d on multifilesrc to end there",
      path, found > self->index && found <= last ? later : "its last file",
      self->index - 1);
  return FALSE;
}
