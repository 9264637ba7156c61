/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A thread that runs a program on one device, so that the thread which submits
 * a batch is free to fill the next.
 *
 * For one submitting thread; any thread may interrupt. */

#pragma once

#include "gstprogramqueue.h"
#include "opencl/gstclanalysis.h"

typedef struct _GstProgramRunner GstProgramRunner;

/* @pool: of @instance's context. @instance and @times must outlive the runner.
 * Returns: (transfer full) */
GstProgramRunner *gst_program_runner_new (GstProgramInstance *instance,
    const GstProgramSettings *settings, GstClPool *pool, GstProgramTimes *times,
    GError **error);

/* Interrupts it, and waits for the commands that are on the device. */
void gst_program_runner_free (GstProgramRunner *self);

/* Waits until one of the instance's batches is free.
 * Returns: (transfer none): that, which stays the caller's until it submits */
cl_mem gst_program_runner_claim (GstProgramRunner *self);

/* Takes the fills of @stretch, whose memory was claimed, and does not wait.
 * Adds to @results a GstProgramOutput, whose fence tells of any failure. */
gboolean gst_program_runner_submit (GstProgramRunner *self,
    GstProgramStretch *stretch, GstProgramSettings *settings,
    GstBufferList *results, GError **error);

/* Waits until all that was submitted has ended. */
void gst_program_runner_drain (GstProgramRunner *self);

/* As for a GstClAnalysis. The waits above then end with the running kernel. */
void gst_program_runner_interrupt (GstProgramRunner *self);
void gst_program_runner_reset (GstProgramRunner *self);
