/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Makes and checks small records. */

#include "records.h"

GstBuffer *
make_records (guint64 first, guint count)
{
  gint16 *samples = g_new (gint16, (gsize) count * LENGTH);
  GstBuffer *buffer = gst_buffer_new_wrapped (samples, count * RECORD_SIZE);

  for (guint i = 0; i < count * LENGTH; i++)
    samples[i] = (gint16) ((first + i / LENGTH + 1) % 32768);
  GST_BUFFER_OFFSET (buffer) = first;
  GST_BUFFER_OFFSET_END (buffer) = first + count;
  return buffer;
}

GstBuffer *
make_pairs (guint64 first, guint count)
{
  GstBuffer *buffer = make_records (first, 2 * count);

  GST_BUFFER_OFFSET_END (buffer) = first + count;
  return buffer;
}

gdouble
get_record_value (GstBuffer *buffer, Format format, guint index)
{
  const gsize size = (gsize) LENGTH * formats[format].size;
  g_autofree gpointer samples = g_malloc (size);

  expect (gst_buffer_extract (buffer, index * size, samples, size) == size,
      "record %u cannot be read", index);
  for (guint i = 1; i < LENGTH; i++)
    expect (sample_get (format, samples, i) == sample_get (format, samples, 0),
        "the samples of record %u differ", index);
  return sample_get (format, samples, 0);
}

void
expect_records (GstBuffer *buffer, Format format, guint64 first,
    const gdouble *values, guint count)
{
  fail_unless (buffer);
  expect_equal (GST_BUFFER_OFFSET (buffer), first);
  expect_equal (GST_BUFFER_OFFSET_END (buffer), first + count);
  expect_equal (gst_buffer_get_size (buffer),
      (gsize) count * LENGTH * formats[format].size);
  for (guint i = 0; i < count; i++)
    expect_equal (get_record_value (buffer, format, i), values[i]);
  gst_buffer_unref (buffer);
}

gchar *
take_text (GstBuffer *buffer)
{
  expect (buffer, "no buffer came");

  const gsize size = gst_buffer_get_size (buffer);
  gchar *text = g_malloc0 (size + 1);

  gst_buffer_extract (buffer, 0, text, size);
  gst_buffer_unref (buffer);
  return text;
}

void
expect_text (GstBuffer *buffer, const gchar *text)
{
  g_autofree gchar *got = take_text (buffer);

  assert_equals_string (got, text);
}
