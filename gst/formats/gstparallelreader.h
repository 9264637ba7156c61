/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Fills buffers from a regular file on several threads, and gives them back in
 * the order in which they were submitted. One thread copies a cached file at a
 * small part of the memory's speed, and leaves an SSD partly idle.
 *
 * On slow storage the requests run one at a time and in order: see
 * gstreadpolicy.h.
 *
 * For one calling thread. */

#pragma once

#include <gst/gst.h>

/* On a processor that copies slowly, twelve threads read a cached file a fifth
 * faster than eight. More gain nothing. */
#define GST_PARALLEL_READER_MAX_THREADS 12

/* The size of request that it is made for. It splits larger ones. */
#define GST_PARALLEL_READER_BLOCK_SIZE ((gsize) 4 << 20)

/* The size of the buffers that a file's records travel in. At the speed of RAM,
 * one block would leave the streaming thread under 0.1 ms for each. */
#define GST_PARALLEL_READER_BUFFER_SIZE (2 * GST_PARALLEL_READER_BLOCK_SIZE)

typedef struct _GstParallelReader GstParallelReader;

/* Consecutive bytes of a file. */
typedef struct {
  guint64 offset;
  gsize size;
} GstFileExtent;

/* It goes on reading the same file if that is later renamed or replaced.
 * Returns: (transfer full): NULL unless @path is a regular file that can be
 * opened several times */
GstParallelReader *gst_parallel_reader_new (const gchar *path);

/* Discards the requests. */
void gst_parallel_reader_free (GstParallelReader *self);

/* Returns: FALSE if enough has been submitted to keep all threads busy */
gboolean gst_parallel_reader_has_room (const GstParallelReader *self);

/* Starts to read @extents, one after the other, into @buffer.
 * @buffer: (transfer full): writable, and as large as they are together */
void gst_parallel_reader_submit (GstParallelReader *self, GstBuffer *buffer,
    const GstFileExtent *extents, guint n_extents);

/* Waits for the oldest request. There must be one.
 * Returns: (transfer full): its buffer, or NULL if not all of it could be read
 */
GstBuffer *gst_parallel_reader_take (GstParallelReader *self, GError **error);

/* Drops all requests. It waits only for the reads that have begun. */
void gst_parallel_reader_discard (GstParallelReader *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstParallelReader, gst_parallel_reader_free)
