/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstprogramtable.h"

#include "core/records/gstrecordfile.h"
#include "core/records/gstrecordreport.h"
#include "formats/gstnpy.h"

#include <string.h>

#define MAX_SIZE (1 << 30)

static const GstProgramType *
get_item_type (const GstNpyHeader *header)
{
  const GstProgramType *type = gst_program_types;

  while (type->column != gst_npy_get_item_type (header))
    type++;
  return type;
}

static gboolean
convert_item (const GstProgramType *from, const guint8 *item,
    const GstProgramType *to, guint8 *result, GError **error)
{
  const GstRecordCell cell = gst_record_column_type_widen (from->column, item);
  GstProgramValue value = GST_PROGRAM_INTEGER (cell.int64);

  if (from == to) {
    memcpy (result, item, to->size);
    return TRUE;
  }
  if (from->is_float)
    value = GST_PROGRAM_REAL (cell.float64);
  else if (!from->is_signed && cell.uint64 > G_MAXINT64)
    value = GST_PROGRAM_REAL ((gdouble) cell.uint64);
  return gst_program_type_store (to, value, result, error);
}

static gboolean
check_size (const GstNpyHeader *header, gsize file_size,
    const GstProgramType *type, GError **error)
{
  if (!gst_npy_check_items (header, file_size, error))
    return FALSE;
  return header->n_items <= MAX_SIZE / type->size ||
      gst_record_refuse_setting (
          error, "as %s it is larger than %d MiB", type->name, MAX_SIZE >> 20);
}

static GBytes *
convert (GBytes *file, const GstProgramType *type, GError **error)
{
  gsize size;
  const guint8 *data = g_bytes_get_data (file, &size);
  GstNpyHeader header;

  if (!gst_npy_header_parse (&header, data, size, error) ||
      !check_size (&header, size, type, error))
    return NULL;

  const GstProgramType *from = get_item_type (&header);
  g_autofree guint8 *items = g_malloc_n (header.n_items, type->size);

  for (guint64 i = 0; i < header.n_items; i++) {
    guint8 item[sizeof (guint64)];

    gst_npy_copy_item (&header, data, i, item);
    if (!convert_item (from, item, type, items + i * type->size, error)) {
      g_prefix_error (error, "item %" G_GUINT64_FORMAT ": ", i);
      return NULL;
    }
  }
  return g_bytes_new_take (
      g_steal_pointer (&items), header.n_items * type->size);
}

GBytes *
gst_program_table_load (
    const gchar *path, const GstProgramType *type, GError **error)
{
  g_autoptr (GBytes) file = gst_record_read_file (path, MAX_SIZE, error);
  GBytes *items = file ? convert (file, type, error) : NULL;

  if (!items)
    g_prefix_error (error, "%s: ", path);
  return items;
}
