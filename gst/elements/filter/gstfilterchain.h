/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Runs a chain of built-in steps on a device. It owns the kernels and their
 * working memory, and keeps no state from one record to the next.
 *
 * Only one thread may use it at a time, and all jobs must be on its queue. */

#pragma once

#include "compute/program/gstprogramtimes.h"
#include "core/opencl/gstclslice.h"
#include "core/records/gstrecordinfo.h"

typedef struct _GstFilterChain GstFilterChain;

/* Builds everything that the stream will need. @pool must outlive the result.
 * @input: may have gst_cl_pair_format()
 * @timed: TRUE to measure the kernels' times, which needs a side queue */
GstFilterChain *gst_filter_chain_new (GstClPool *pool, const gchar *text,
    const GstRecordInfo *input, gboolean timed, GError **error);

/* Its jobs must have ended. */
void gst_filter_chain_free (GstFilterChain *self);

/* Returns: (transfer none) */
const GstRecordInfo *gst_filter_chain_get_output (const GstFilterChain *self);
cl_command_queue gst_filter_chain_get_queue (const GstFilterChain *self);

/* Returns: the most records for one gst_filter_chain_enqueue() */
guint gst_filter_chain_get_launch_records (const GstFilterChain *self);

/* Returns: (transfer none): an output record for each one of @records */
GstMemory *gst_filter_chain_enqueue (GstFilterChain *self, GstClJob *job,
    const GstClSlice *records, GError **error);

/* Returns: (transfer none): a step for each pass. It counts the launches that
 * had ended at the last enqueue or gst_filter_chain_finish(). */
GstProgramTimes *gst_filter_chain_get_times (const GstFilterChain *self);

/* Waits for all launches, and counts them. */
void gst_filter_chain_finish (GstFilterChain *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstFilterChain, gst_filter_chain_free)
