/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The kernel that takes the moments of a table of windows in every channel of
 * every record.
 *
 * One thread at a time. */

#pragma once

#include "kernels/moments.h"
#include "opencl/gstclrecords.h"
#include "records/gstrecordinfo.h"

typedef struct _GstMeasureKernel GstMeasureKernel;

/* @n_windows is at least 1, and none is over GST_MEASURE_MAX_WINDOW samples. */
GstMeasureKernel *gst_measure_kernel_new (GstClPool *pool,
    const GstRecordInfo *info, const GstMeasureWindow *windows, guint n_windows,
    GError **error);
void gst_measure_kernel_free (GstMeasureKernel *self);

/* Returns: the most records for one gst_measure_kernel_enqueue() */
guint gst_measure_kernel_get_launch_records (const GstMeasureKernel *self);

/* Returns: (transfer none): host memory that, once @job ends, has the
 * GstMeasureMoments of [record][channel][window] */
GstMemory *gst_measure_kernel_enqueue (GstMeasureKernel *self, GstClJob *job,
    const GstClRecords *records, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstMeasureKernel, gst_measure_kernel_free)
