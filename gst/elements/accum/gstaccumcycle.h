/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Works out which records belong to which sum if there is a sum for each
 * setting of a cycle. This is arithmetic on record numbers, and needs no
 * device.
 *
 * A record's setting is its original number modulo the cycle's size. Block b
 * has the numbers [b * size * records, (b + 1) * size * records), and gives a
 * sum for each setting, all at once. A block that may have lost a record is
 * left out. With `records` at 0 there is one block, which takes all that
 * arrives.
 *
 * Selected records give no sums for a block without any. Their sums are
 * therefore numbered as selected records are: see gstrecordmeta.h. */

#pragma once

#include "core/opencl/gstclslice.h"
#include "kernels/accum/accum.h"

typedef struct _GstAccumCycle GstAccumCycle;

/* One launch. Its arrays are valid until the next call for the same cycle. */
typedef struct {
  /* These are as in GstAccumParams. */
  guint n_rows, n_sums;
  guint phase, n_carried, first_end, block_size;

  /* (nullable): If these are set, the last four above are not. The list has an
   * entry for each record of the launch. */
  const GstAccumRow *rows;
  const guint32 *list;

  /* These describe the sums that the launch gives. */
  guint64 first_sum;
  GstClockTime pts;
  const gdouble *times;   /* (nullable) */
  const guint64 *numbers; /* (nullable) */
} GstAccumCyclePlan;

/* How far the stream has come. */
typedef struct {
  guint64 next_sum;      /* the number of the next sum */
  guint64 n_open;        /* records in the unfinished block */
  const guint64 *counts; /* the same for each setting */
} GstAccumCycleState;

/* @running: the one block of `records` at 0 gives results more than once */
GstAccumCycle *gst_accum_cycle_new (
    guint size, guint records, gboolean running);
void gst_accum_cycle_free (GstAccumCycle *self);

/* Forgets the records so far.
 * @next_sum: the next number, for sums that are numbered by counting them */
void gst_accum_cycle_reset (GstAccumCycle *self, guint64 next_sum);

/* Returns: (transfer none) */
const GstAccumCycleState *gst_accum_cycle_get_state (const GstAccumCycle *self);

/* Notes that the records before number @end are missing. This is only needed
 * for a loss at either end of the stream, since others show as a jump. */
void gst_accum_cycle_note_loss (GstAccumCycle *self, guint64 end);

/* Returns: how many of @records the unfinished block takes */
guint gst_accum_cycle_count_open (
    const GstAccumCycle *self, const GstClSlice *records);

/* Call before each gst_accum_cycle_advance().
 * Returns: how many of the first @records are in a block that is left out. The
 * caller removes them. */
guint gst_accum_cycle_skip (GstAccumCycle *self, const GstClSlice *records);

/* Plans the launch that adds @records, of which there is at least one. */
GstAccumCyclePlan gst_accum_cycle_advance (
    GstAccumCycle *self, const GstClSlice *records);

/* Plans a launch without records that gives the sums of the unfinished block.
 * It has no rows if there is nothing new to give, or if the block is known to
 * be incomplete. Unless the sums are running, this ends the block. */
GstAccumCyclePlan gst_accum_cycle_give (GstAccumCycle *self);
