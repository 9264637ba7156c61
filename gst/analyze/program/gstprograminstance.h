/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A program on one device: its kernels, and all the memory that they use. It
 * has no queue, and enqueues nothing once it is made.
 *
 * Any thread may plan; the rest is for the one that runs it. */

#pragma once

#include "gstprogramkernel.h"

typedef struct {
  GstClContext *context;
  GstProgram *program;
  GPtrArray *kernels; /* a GstProgramKernel for each step */
  cl_mem batches[GST_PROGRAM_N_BATCHES];

  /* For each symbol that is on the device; `records` is for the runner to set
   * to one of the batches. */
  cl_mem *memory;
} GstProgramInstance;

/* Makes every check that a full batch allows, and only then allocates.
 * Returns: (transfer full) */
GstProgramInstance *gst_program_instance_new (
    GstClContext *context, const GstProgramSettings *settings, GError **error);
void gst_program_instance_free (GstProgramInstance *self);

/* @settings: those that made @self, or a change of them
 * Returns: (transfer full): a plan that the kernels can run */
GstProgramPlan *gst_program_instance_plan (const GstProgramInstance *self,
    const GstProgramSettings *settings, guint64 first, guint count,
    GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstProgramInstance, gst_program_instance_free)
