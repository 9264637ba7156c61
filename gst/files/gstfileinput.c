/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstfileinput.h"

#include <string.h>

GstFileInput *
gst_file_input_new (guint64 size, GstFileReadFunc read, gpointer user_data)
{
  return g_memdup2 (
      &(GstFileInput){ size, TRUE, read, user_data }, sizeof (GstFileInput));
}

GstFileInput *
gst_file_input_new_pipe (void)
{
  GstFileInput *self = g_new0 (GstFileInput, 1);

  self->held = g_string_new (NULL);
  return self;
}

void
gst_file_input_free (GstFileInput *self)
{
  if (self->held)
    g_string_free (self->held, TRUE);
  g_free (self);
}

void
gst_file_input_append (GstFileInput *self, const guint8 *data, gsize size)
{
  const gsize needed = self->size - MIN (self->released, self->size);

  /* No more bytes are moved than are dropped. */
  if (needed <= self->held->len / 2)
    g_string_erase (self->held, 0, (gssize) (self->held->len - needed));
  g_string_append_len (self->held, (const gchar *) data, (gssize) size);
  self->size += size;
}

gboolean
gst_file_input_await (GstFileInput *self, guint64 size)
{
  self->wanted = size;
  return !gst_file_input_is_starved (self);
}

gboolean
gst_file_input_is_starved (const GstFileInput *self)
{
  return !self->complete && self->size < self->wanted;
}

gboolean
gst_file_input_read (GstFileInput *self, guint64 offset, guint8 *data,
    gsize size, GError **error)
{
  if (size == 0)
    return TRUE;

  g_assert (size <= self->size && offset <= self->size - size);
  if (!self->held)
    return self->read (self->user_data, offset, data, size, error);

  g_assert (offset >= self->released);
  memcpy (
      data, self->held->str + (self->held->len - (self->size - offset)), size);
  return TRUE;
}

GByteArray *
gst_file_input_read_head (GstFileInput *self, gsize size, GError **error)
{
  if (!gst_file_input_await (self, size))
    return NULL;

  g_autoptr (GByteArray) head =
      g_byte_array_set_size (g_byte_array_new (), MIN (size, self->size));
  return gst_file_input_read (self, 0, head->data, head->len, error)
      ? g_steal_pointer (&head)
      : NULL;
}

void
gst_file_input_release (GstFileInput *self, guint64 offset)
{
  self->released = MAX (self->released, offset);
}
