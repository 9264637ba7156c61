/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Answers a recipe without a transfer: a kernel takes one record at a time from
 * memory that it shares with the host, and replies there. It is made of the
 * device functions of a GstMeasureKernel, and gives the same bits.
 *
 * In GST_CL_MODE_RESIDENT it stays running. In GST_CL_MODE_LOW_LATENCY it stays
 * for one record only, and is launched for each, on the work queue.
 *
 * A checksum shows for every record that the device has read what was written.
 *
 * One thread at a time. */

#pragma once

#include "gstmeasurekernel.h"
#include "opencl/gstclmode.h"

/* Each record is a round trip, and nothing interrupts a call: so give it no
 * more than this many at once. */
#define GST_RESIDENT_KERNEL_MAX_RECORDS 16

typedef struct _GstResidentKernel GstResidentKernel;

/* Starts the kernel, and tries it out. The error says why that cannot be done.
 * @recipe and @measure must outlive it. */
GstResidentKernel *gst_resident_kernel_new (GstClPool *pool,
    const GstMeasureRecipe *recipe, const GstMeasureKernel *measure,
    GstClMode mode, GError **error);
void gst_resident_kernel_free (GstResidentKernel *self);

/* Waits for the answers to the @count records at @data.
 * Returns: (transfer full): host memory with them */
GstMemory *gst_resident_kernel_measure (
    GstResidentKernel *self, const guint8 *data, guint count, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstResidentKernel, gst_resident_kernel_free)
