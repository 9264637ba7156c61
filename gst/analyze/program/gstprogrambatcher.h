/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Gathers records into batches, by copies on the device. Batch k is the record
 * numbers from k * batch up to the next such; one that a loss cuts is given as
 * each of its unbroken stretches. No input is held once its copy has ended.
 *
 * One thread at a time. */

#pragma once

#include "opencl/gstclrecords.h"

typedef struct _GstProgramBatcher GstProgramBatcher;

/* @count records from number @first, at the start of @memory. */
typedef struct {
  cl_mem memory;
  guint64 first;
  guint count;

  /* Of GstClFence, oldest first, on one queue and flushed. The records are
   * there once all have ended well. */
  GQueue fills;
} GstProgramStretch;

typedef struct {
  /* Waits for memory that holds a batch and that no command is reading.
   * Returns: (transfer none) */
  cl_mem (*claim) (gpointer user_data);

  /* May take the fills of @stretch. */
  gboolean (*deliver) (gpointer user_data, GstProgramStretch *stretch,
      GstBufferList *results, GError **error);
} GstProgramBatcherFuncs;

/* @funcs must outlive it. */
GstProgramBatcher *gst_program_batcher_new (guint batch, gsize record_size,
    const GstProgramBatcherFuncs *funcs, gpointer user_data);
void gst_program_batcher_free (GstProgramBatcher *self);

/* Adds copies to @job, and delivers each stretch that @records end. */
gboolean gst_program_batcher_add (GstProgramBatcher *self, GstClJob *job,
    const GstClRecords *records, GstBufferList *results, GError **error);

/* Delivers the stretch so far, if there is one. */
gboolean gst_program_batcher_close (
    GstProgramBatcher *self, GstBufferList *results, GError **error);

/* Forgets it. */
void gst_program_batcher_reset (GstProgramBatcher *self);
