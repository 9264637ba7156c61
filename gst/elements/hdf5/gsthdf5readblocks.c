/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gsthdf5readblocks.h"

#include "core/records/gstrecordlog.h"
#include "gsthdf5readlocator.h"

#define GST_CAT_DEFAULT GST_RECORD_LOG_CATEGORY (FILE)

struct _GstHdf5ReadBlocks {
  GstHdf5ReadPart *part;
  guint64 next, end; /* the rows that are left */
  guint block_rows;
  gsize stored_size; /* of a row, before any conversion */

  /* For samples that need converting. */
  GstSampleConversion conversion;
  GstRecordBlockPool *unconverted; /* NULL for all others */
  GError *fault;                   /* after the rows that were given last */

  /* For parallel reading. */
  GstParallelReader *reader; /* NULL if the library reads all */
  GstHdf5ReadLocator *locator;
  GArray *extents;
  guint64 submitted_end; /* the reader has the rows from `next` to here */
};

guint
gst_hdf5_read_get_block_rows (const GstHdf5ReadPart *part)
{
  return MAX (GST_PARALLEL_READER_BUFFER_SIZE / part->row_size, 1);
}

GstHdf5ReadBlocks *
gst_hdf5_read_blocks_new (
    GstHdf5ReadPart *part, guint64 first, guint64 end, GstSampleType requested)
{
  GstHdf5ReadBlocks *self = g_new (GstHdf5ReadBlocks, 1);

  *self = (GstHdf5ReadBlocks){
    .part = part,
    .next = first,
    .end = end,
    .block_rows = gst_hdf5_read_get_block_rows (part),
    .stored_size = part->row_size,
    .conversion = { part->stored, requested, &part->info },
    .extents = g_array_new (FALSE, FALSE, sizeof (GstFileExtent)),
    .submitted_end = first,
  };
  if (!part->table && !gst_sample_type_is_native (part->stored)) {
    self->stored_size = (gsize) gst_record_info_get_width (&part->info) *
        gst_sample_type_get_size (part->stored);
    self->unconverted =
        gst_record_block_pool_new (NULL, self->block_rows * self->stored_size);
  }
  if (part->samples && part->samples->is_plain) {
    GST_HDF5_LOCK_SCOPE ();

    self->locator = gst_hdf5_read_locator_new (part->file, part->samples);
  }
  if (self->locator)
    self->reader = gst_parallel_reader_new (part->file->path);
  if (!gst_hdf5_read_file_is_at_path (part->file))
    g_clear_pointer (&self->reader, gst_parallel_reader_free);
  return self;
}

void
gst_hdf5_read_blocks_free (GstHdf5ReadBlocks *self)
{
  g_clear_pointer (&self->reader, gst_parallel_reader_free);
  g_clear_pointer (&self->locator, gst_hdf5_read_locator_free);
  g_clear_pointer (&self->unconverted, gst_record_block_pool_free);
  g_array_unref (self->extents);
  g_clear_error (&self->fault);
  g_free (self);
}

static gboolean
locate (GstHdf5ReadBlocks *self, guint64 first, guint64 count)
{
  const guint64 factor = self->part->rows_per_record;

  GST_HDF5_LOCK_SCOPE ();
  return gst_hdf5_read_locator_find (
      self->locator, first * factor, count * factor, self->extents);
}

/* It stops at a block that cannot be located, which is left to the library. */
static void
submit_blocks (GstHdf5ReadBlocks *self, GstRecordBlockPool *pool)
{
  while (self->submitted_end < self->end &&
      gst_parallel_reader_has_room (self->reader)) {
    const guint64 count =
        MIN (self->end - self->submitted_end, self->block_rows);
    GstBuffer *buffer = locate (self, self->submitted_end, count)
        ? gst_record_block_pool_acquire (pool, count * self->stored_size)
        : NULL;

    if (!buffer)
      return;
    gst_parallel_reader_submit (self->reader, buffer,
        (const GstFileExtent *) self->extents->data, self->extents->len);
    self->submitted_end += count;
  }
}

/* After a failure it tries fewer rows, to give all those before the fault. */
static GstBuffer *
read_with_library (
    GstHdf5ReadBlocks *self, GstRecordBlockPool *pool, GError **error)
{
  guint64 count = MIN (self->end - self->next, self->block_rows);
  GstMapInfo map;
  g_autoptr (GstBuffer) block =
      gst_record_block_pool_map (pool, count * self->stored_size, &map, error);

  if (!block)
    return NULL;

  GST_DEBUG ("The library reads from row %" G_GUINT64_FORMAT, self->next);
  while (count > 0 &&
      !gst_hdf5_read_part_read (
          self->part, self->next, count, map.data, count == 1 ? error : NULL))
    count /= 2;
  gst_buffer_unmap (block, &map);
  gst_buffer_set_size (block, (gssize) (count * self->stored_size));
  self->submitted_end += count;
  return count > 0 ? g_steal_pointer (&block) : NULL;
}

/* Returns: the number of records before the one that set `fault`, or all */
static gsize
convert_records (
    GstHdf5ReadBlocks *self, guint8 *records, const guint8 *source, gsize count)
{
  const guint channels = self->part->info.channels;
  const gsize stride = gst_sample_type_get_size (self->part->stored);

  for (gsize i = 0; i < count * channels; i++) {
    if (!gst_sample_conversion_apply (&self->conversion,
            records + i / channels * self->part->row_size,
            source + i * (self->stored_size / channels), stride,
            self->next + i / channels, i % channels, &self->fault))
      return i / channels;
  }
  return count;
}

/* Returns: (transfer full): NULL if it sets `fault` at the first record */
static GstBuffer *
convert (GstHdf5ReadBlocks *self, GstBuffer *stored, GstRecordBlockPool *pool)
{
  gsize count = gst_buffer_get_size (stored) / self->stored_size;
  GstMapInfo source, map;
  g_autoptr (GstBuffer) block = gst_record_block_pool_map (
      pool, count * self->part->row_size, &map, &self->fault);

  if (!block)
    return NULL;

  gst_buffer_map (stored, &source, GST_MAP_READ);
  count = convert_records (self, map.data, source.data, count);
  gst_buffer_unmap (stored, &source);
  gst_buffer_unmap (block, &map);
  gst_buffer_set_size (block, (gssize) (count * self->part->row_size));
  return count > 0 ? g_steal_pointer (&block) : NULL;
}

/* Returns: (transfer full): NULL if it sets `fault` */
static GstBuffer *
read_block (GstHdf5ReadBlocks *self, GstRecordBlockPool *pool)
{
  GstRecordBlockPool *target = self->unconverted ? self->unconverted : pool;

  if (self->reader)
    submit_blocks (self, target);

  g_autoptr (GstBuffer) stored = self->submitted_end > self->next
      ? gst_parallel_reader_take (self->reader, &self->fault)
      : read_with_library (self, target, &self->fault);

  return stored && self->unconverted ? convert (self, stored, pool)
                                     : g_steal_pointer (&stored);
}

GstBuffer *
gst_hdf5_read_blocks_next (
    GstHdf5ReadBlocks *self, GstRecordBlockPool *pool, GError **error)
{
  GstBuffer *block = self->fault ? NULL : read_block (self, pool);

  if (block)
    self->next += gst_buffer_get_size (block) / self->part->row_size;
  else
    g_propagate_error (error, g_steal_pointer (&self->fault));
  return block;
}
