/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gsthdf5reader.h"

#include "core/tables/gstrecordsummary.h"
#include "formats/gstfileformat.h"
#include "gsthdf5readblocks.h"
#include "gsthdf5readnumbering.h"
#include "gsthdf5readseries.h"
#include "gsthdf5series.h"

struct _GstHdf5Reader {
  GstHdf5ReadSeries *series;
  GstRecordSpan slice;
  GstSampleType requested;
  GQueue output, warnings;

  /* What the first file has decided. */
  GstCaps *caps;
  gboolean is_table;
  gsize row_size;
  guint block_rows;

  /* The file under way. */
  GstHdf5ReadPart *part;
  GstRecordSpan rows;        /* that are left to read */
  GstHdf5ReadBlocks *blocks; /* NULL until the first of them is read */

  guint64 n_read; /* rows of all the files */
  gint64 n_to_read;

  GstHdf5ReadNumbering numbering; /* for records */

  /* For a table. */
  guint64 n_earlier_rows; /* in the files before this one */
  guint64 table_end;      /* the highest number of a row so far, plus 1 */
};

/* Tables. A row's number is its column `record`, or without one its index. */

static const GstRecordColumn *
find_record_column (const GstRecordTable *table)
{
  const GstRecordColumn *column =
      gst_record_table_find_column (table, "record");

  return column && column->type == GST_RECORD_COLUMN_INT64 ? column : NULL;
}

static gboolean
is_sliced (const GstHdf5Reader *self)
{
  return self->slice.first > 0 || self->slice.end < G_MAXUINT64;
}

/* The column `record` need not rise, so a slice has to look at every row. */
static void
begin_table (GstHdf5Reader *self)
{
  const GstHdf5ReadPart *part = self->part;
  const guint64 first = self->n_earlier_rows, end = first + part->n_rows;

  self->rows = find_record_column (part->table)
      ? (GstRecordSpan){ 0, part->n_rows }
      : (GstRecordSpan){ CLAMP (self->slice.first, first, end) - first,
          CLAMP (self->slice.end, first, end) - first };
  if (part->summary && part->n_rows > 0 && !is_sliced (self))
    g_queue_push_tail (&self->output,
        gst_event_new_record_summary (part->n_rows, part->summary));
}

/* Takes @block, which has the rows from @row on, and keeps those in the slice.
 */
static gboolean
add_rows (GstHdf5Reader *self, guint64 row, GstBuffer *block, GError **error)
{
  g_autoptr (GstBuffer) rows = block;
  const GstRecordColumn *column = find_record_column (self->part->table);
  const gsize size = self->row_size;
  gsize kept = 0;
  GstMapInfo map;

  if (!gst_hdf5_read_file_check (self->part->file, error))
    return FALSE;

  gst_buffer_map (rows, &map, GST_MAP_READWRITE);
  for (gsize at = 0; at < map.size; at += size, row++) {
    const guint64 number = column
        ? (guint64) MAX (
              gst_record_column_read (column, map.data + at).int64, 0)
        : self->n_earlier_rows + row;

    if (number < self->slice.first || number >= self->slice.end)
      continue;
    if (kept < at)
      memcpy (map.data + kept, map.data + at, size);
    kept += size;
    self->table_end = MAX (self->table_end, number + 1);
  }
  gst_buffer_unmap (rows, &map);

  gst_buffer_set_size (rows, (gssize) kept);
  GST_BUFFER_OFFSET_END (rows) = self->table_end;
  if (kept > 0)
    g_queue_push_tail (&self->output, g_steal_pointer (&rows));
  return TRUE;
}

/* Files. */

static gboolean
begin_part (GstHdf5Reader *self, gboolean follows_gap, GError **error)
{
  if (self->is_table) {
    begin_table (self);
    return TRUE;
  }
  return gst_hdf5_read_numbering_add_part (
      &self->numbering, self->part, follows_gap, &self->rows, error);
}

static gboolean
read_block (GstHdf5Reader *self, GstRecordBlockPool *pool, GError **error)
{
  const guint64 row = self->rows.first;

  if (!self->blocks)
    self->blocks = gst_hdf5_read_blocks_new (
        self->part, row, self->rows.end, self->requested);

  GstBuffer *block = gst_hdf5_read_blocks_next (self->blocks, pool, error);
  if (!block)
    return FALSE;

  const gsize count = gst_buffer_get_size (block) / self->row_size;

  self->rows.first += count;
  self->n_read += count;
  return self->is_table ? add_rows (self, row, block, error)
                        : gst_hdf5_read_numbering_add_block (
                              &self->numbering, self->part, row, block, error);
}

static gboolean
finish_part (GstHdf5Reader *self, GError **error)
{
  const GstHdf5ReadPart *part = self->part;

  g_clear_pointer (&self->blocks, gst_hdf5_read_blocks_free);
  self->n_earlier_rows += part->n_rows;
  if (part->samples && part->samples->has_unwritten_rows) {
    g_autofree gchar *name = g_filename_display_name (part->file->path);

    g_queue_push_tail (&self->warnings,
        g_strdup_printf ("%s: Some of '%s' was never written, and is read as "
                         "its fill value, which is 0 by default",
            name, part->name));
  }
  return part->n_left_over == 0 || self->numbering.is_done ||
      gst_file_refuse (error,
          "'%s' ends with %" G_GUINT64_FORMAT " samples left over, less than a "
          "record: length does not divide its size",
          part->name, part->n_left_over);
}

/* Returns: FALSE at the end, or with @error, which must not be NULL */
static gboolean
open_next_part (GstHdf5Reader *self, GError **error)
{
  gboolean follows_gap = FALSE;

  g_clear_pointer (&self->part, gst_hdf5_read_part_free);
  if (self->numbering.is_done)
    return FALSE;

  self->part = gst_hdf5_read_series_next (self->series, &follows_gap, error);
  if (!self->part) {
    if (follows_gap && !*error)
      gst_hdf5_read_numbering_add_last_gap (&self->numbering);
    return FALSE;
  }

  if (!self->caps) {
    self->caps = gst_caps_ref (self->part->caps);
    self->is_table = self->part->table != NULL;
    self->row_size = self->part->row_size;
    self->block_rows = gst_hdf5_read_get_block_rows (self->part);
  }
  return begin_part (self, follows_gap, error);
}

/* The stream. */

GstHdf5Reader *
gst_hdf5_reader_new (const GstHdf5SrcSettings *settings, GError **error)
{
  GstHdf5Reader *self = g_new0 (GstHdf5Reader, 1);
  g_autoptr (GError) fault = NULL;

  self->slice = (GstRecordSpan){ settings->first_record,
    settings->num_records > 0 ? settings->first_record + settings->num_records
                              : G_MAXUINT64 };
  self->requested = settings->file.format;
  self->numbering = (GstHdf5ReadNumbering){ self->slice, &self->output };
  self->series = gst_hdf5_read_series_new (settings->location,
      settings->dataset, &settings->file, &self->warnings, &fault);
  if (self->series && open_next_part (self, &fault)) {
    self->n_to_read = gst_hdf5_location_is_series (settings->location)
        ? -1
        : (gint64) (self->rows.end - self->rows.first);
    return self;
  }

  if (self->part)
    gst_hdf5_read_blame_file (&fault, self->part->file->path);
  g_propagate_error (error, g_steal_pointer (&fault));
  gst_hdf5_reader_free (self);
  return NULL;
}

void
gst_hdf5_reader_free (GstHdf5Reader *self)
{
  g_clear_pointer (&self->blocks, gst_hdf5_read_blocks_free);
  g_clear_pointer (&self->part, gst_hdf5_read_part_free);
  g_clear_pointer (&self->series, gst_hdf5_read_series_free);
  g_queue_clear_full (&self->output, (GDestroyNotify) gst_mini_object_unref);
  g_queue_clear_full (&self->warnings, g_free);
  gst_clear_caps (&self->caps);
  g_free (self);
}

GstCaps *
gst_hdf5_reader_get_caps (const GstHdf5Reader *self)
{
  return self->caps;
}

guint64
gst_hdf5_reader_get_block_size (const GstHdf5Reader *self)
{
  return (guint64) self->block_rows * self->row_size;
}

static void
check_slice (GstHdf5Reader *self)
{
  const GstHdf5ReadNumbering *numbering = &self->numbering;
  const gboolean was_reached = self->is_table ? self->table_end > 0
      : numbering->is_selected ? numbering->record_end > 0 || numbering->is_done
                               : numbering->known_end > self->slice.first;

  if (self->slice.first > 0 && !was_reached &&
      (!self->is_table || self->slice.end == G_MAXUINT64))
    g_queue_push_tail (&self->warnings,
        g_strdup_printf ("first-record=%" G_GUINT64_FORMAT
                         " is past the end of the input",
            self->slice.first));
}

/* A slice that ends before the fault is read without error. */
static void
suggest_num_records (const GstHdf5Reader *self, GError *error)
{
  if (self->numbering.record_end <= self->slice.first)
    return;

  g_autofree gchar *cause = error->message;
  error->message = g_strdup_printf (
      "%s. If the records before that are right, take only those with "
      "num-records=%" G_GUINT64_FORMAT,
      cause, self->numbering.record_end - self->slice.first);
}

gboolean
gst_hdf5_reader_advance (
    GstHdf5Reader *self, GstRecordBlockPool *pool, GError **error)
{
  g_autoptr (GError) fault = NULL;

  if (self->rows.first < self->rows.end
          ? read_block (self, pool, &fault)
          : finish_part (self, &fault) && open_next_part (self, &fault))
    return TRUE;

  if (!self->is_table)
    gst_hdf5_read_numbering_end (&self->numbering, fault != NULL);
  if (!fault) {
    check_slice (self);
    return FALSE;
  }

  if (self->part)
    gst_hdf5_read_blame_file (&fault, self->part->file->path);
  suggest_num_records (self, fault);
  g_propagate_error (error, g_steal_pointer (&fault));
  return FALSE;
}

GstMiniObject *
gst_hdf5_reader_pop (GstHdf5Reader *self)
{
  return g_queue_pop_head (&self->output);
}

gchar *
gst_hdf5_reader_pop_warning (GstHdf5Reader *self)
{
  return g_queue_pop_head (&self->warnings);
}

GstRecordPosition
gst_hdf5_reader_get_position (const GstHdf5Reader *self)
{
  const guint64 size = self->row_size;

  return (GstRecordPosition){ (gint64) self->n_read, self->n_to_read,
    (gint64) (self->n_read * size),
    self->n_to_read < 0 ? -1 : (gint64) (self->n_to_read * size) };
}
