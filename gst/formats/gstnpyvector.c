/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstnpyvector.h"

#include "core/records/gstrecordfile.h"
#include "core/records/gstrecordreport.h"
#include "gstnpy.h"

#include <math.h>

/* @n_columns: 0 for one row of any length */
static gboolean
check_shape (const GstNpyHeader *header, guint n_columns, guint max_items,
    GError **error)
{
  const guint n_dimensions = header->n_dimensions;

  if (n_columns == 0 && n_dimensions != 1 &&
      !(n_dimensions == 2 && header->shape[0] == 1))
    return gst_record_refuse_setting (error,
        "its array must have one dimension, or the shape (1, N): save it with "
        "numpy.save(name, array.ravel())");
  if (n_columns > 0 &&
      (n_dimensions < 1 || n_dimensions > 2 ||
          header->shape[n_dimensions - 1] != n_columns))
    return gst_record_refuse_setting (
        error, "its array must have the shape (N, %u)", n_columns);
  return header->n_items <= max_items ||
      gst_record_refuse_setting (
          error, "its array may have at most %u items", max_items);
}

/* @n_parts: 2 for a real and an imaginary part of each item, and otherwise 1 */
static GArray *
convert (GBytes *file, guint n_columns, guint n_parts, guint max_items,
    GError **error)
{
  gsize size;
  const guint8 *data = g_bytes_get_data (file, &size);
  GstNpyHeader header;

  if (!(n_parts == 2 ? gst_npy_header_parse_complex (&header, data, size, error)
                     : gst_npy_header_parse (&header, data, size, error)) ||
      !check_shape (&header, n_columns, max_items, error) ||
      !gst_npy_check_items (&header, size, error))
    return NULL;

  g_autoptr (GArray) items = g_array_sized_new (
      FALSE, FALSE, sizeof (gdouble), n_parts * header.n_items);

  for (guint i = 0; i < n_parts * header.n_items; i++) {
    const gdouble number =
        gst_npy_get_number (&header, data, i / n_parts, i % n_parts == 1);

    if (!isfinite (number)) {
      gst_record_refuse_setting (
          error, "item %u is not a finite number", i / n_parts);
      return NULL;
    }
    g_array_append_val (items, number);
  }
  return g_steal_pointer (&items);
}

static GArray *
load (const gchar *path, guint n_columns, guint n_parts, guint max_items,
    GError **error)
{
  g_autoptr (GBytes) file = gst_record_read_file (path,
      sizeof (gdouble) * n_parts * max_items + GST_NPY_MAX_HEADER_SIZE, error);
  GArray *items =
      file ? convert (file, n_columns, n_parts, max_items, error) : NULL;

  if (!items)
    g_prefix_error (error, "%s: ", path);
  return items;
}

GArray *
gst_npy_vector_load (const gchar *path, guint max_items, GError **error)
{
  return load (path, 0, 1, max_items, error);
}

GArray *
gst_npy_vector_load_rows (
    const gchar *path, guint n_columns, guint max_items, GError **error)
{
  return load (path, n_columns, 1, max_items, error);
}

GArray *
gst_npy_vector_load_complex (const gchar *path, guint max_items, GError **error)
{
  return load (path, 0, 2, max_items, error);
}
