/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The bytes of a file, as a reader sees them: either all there, to be read in
 * any order, or arriving from a pipe and kept until they are released.
 *
 * Not thread safe. */

#pragma once

#include <gst/gst.h>

/* Gives exactly @size bytes, or fails. */
typedef gboolean (*GstFileReadFunc) (gpointer user_data, guint64 offset,
    guint8 *data, gsize size, GError **error);

typedef struct {
  guint64 size;      /* so far */
  gboolean complete; /* no more will come */

  /*< private >*/
  GstFileReadFunc read;
  gpointer user_data;
  GString *held; /* a pipe's last bytes */
  guint64 released;
  guint64 wanted;
} GstFileInput;

GstFileInput *gst_file_input_new (
    guint64 size, GstFileReadFunc read, gpointer user_data);

/* Set `complete` after its last bytes. */
GstFileInput *gst_file_input_new_pipe (void);
void gst_file_input_append (GstFileInput *self, const guint8 *data, gsize size);

void gst_file_input_free (GstFileInput *self);

static inline gboolean
gst_file_input_is_pipe (const GstFileInput *self)
{
  return self->held != NULL;
}

/* Returns: TRUE if @size bytes are there, or never will be. If not, the input
 * is starved until then. */
gboolean gst_file_input_await (GstFileInput *self, guint64 size);
gboolean gst_file_input_is_starved (const GstFileInput *self);

/* The range must lie below `size`, and not have been released. */
gboolean gst_file_input_read (GstFileInput *self, guint64 offset, guint8 *data,
    gsize size, GError **error);

/* Reads the file's first @size bytes, or as many as there are.
 * Returns: (transfer full): NULL with @error, or without if starved */
GByteArray *gst_file_input_read_head (
    GstFileInput *self, gsize size, GError **error);

/* Lets a pipe drop the bytes before @offset, also those still to come. */
void gst_file_input_release (GstFileInput *self, guint64 offset);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstFileInput, gst_file_input_free)
