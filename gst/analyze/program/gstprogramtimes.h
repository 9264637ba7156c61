/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* How long each step of a program has run on the device. It holds nothing of
 * the program or the device, and so can be read after both are gone.
 *
 * Thread safe. */

#pragma once

#include "gstprogram.h"

typedef struct _GstProgramTimes GstProgramTimes;

GstProgramTimes *gst_program_times_new (const GstProgram *program);
GstProgramTimes *gst_program_times_ref (GstProgramTimes *self);
void gst_program_times_unref (GstProgramTimes *self);

/* Counts a launch of step number @step. */
void gst_program_times_add (
    GstProgramTimes *self, guint step, GstClockTime duration);

/* Sets the field `steps`: an array of structures with `name`, `launches` and
 * `seconds`, in the program's order. */
void gst_program_times_write (GstProgramTimes *self, GstStructure *stats);

/* Returns: (transfer full) (nullable): the same as one line of text, if there
 * have been launches since it was last taken */
gchar *gst_program_times_take_summary (GstProgramTimes *self);

/* Returns: (transfer full) (nullable): only once, advice on the first launch
 * without `split` that was long enough to hold up capture */
gchar *gst_program_times_take_advice (GstProgramTimes *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstProgramTimes, gst_program_times_unref)
