/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The kernels that list a recipe's peaks for every channel of every record.
 * kernels/peaks.h has the layout of their answer.
 *
 * One thread at a time may enqueue; nothing else changes. */

#pragma once

#include "gstpeakplan.h"
#include "opencl/gstclslice.h"

typedef struct _GstPeakKernel GstPeakKernel;

/* @recipe must outlive it. */
GstPeakKernel *gst_peak_kernel_new (
    GstClPool *pool, const GstPeakRecipe *recipe, GError **error);
void gst_peak_kernel_free (GstPeakKernel *self);

/* Returns: the most records for one gst_peak_kernel_enqueue() */
guint gst_peak_kernel_get_launch_records (const GstPeakKernel *self);

/* Returns: (transfer none): which give the answer's layout */
const GstPeakParams *gst_peak_kernel_get_params (const GstPeakKernel *self);

/* Returns: (transfer none): the job's device memory, with the answer */
GstMemory *gst_peak_kernel_enqueue (GstPeakKernel *self, GstClJob *job,
    const GstClSlice *records, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstPeakKernel, gst_peak_kernel_free)
