/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The parameters of the kernels that sum records. A position is a number of
 * records, counted from the first record of the launch. */

#ifndef GST_CL_ACCUM_H
#define GST_CL_ACCUM_H

#ifndef __OPENCL_VERSION__
#include "kernels/common/types.h"
#endif

/* The gate applies the element's threshold. If it is enabled, a sample outside
 * [low, high] is replaced by `fill` before it is added. */
typedef struct {
  cl_uint enabled;
  GstClLevel low, high, fill;

  /* If the samples are pairs, these are the remainders of the three above. */
  cl_float low_rest, high_rest, fill_rest;
} GstAccumGate;

typedef struct {
  cl_ulong offset; /* samples before the first record */
  cl_long start;   /* where the first unfinished sum starts; may be negative */
  cl_long records; /* records in one sum */
  cl_long step;
  GstAccumGate gate;
  cl_uint width;  /* samples in a record */
  cl_uint count;  /* records in the launch */
  cl_uint n_sums; /* sums that end in the launch */
  cl_uint n_rows; /* rows along dimension 1 that have work */

  /* The first record's number, modulo `records` for overlapping sums, and
   * modulo `cycle` for a cycle. */
  cl_uint phase;

  /* These are only for overlapping sums. */
  cl_uint segment; /* records that one row of work-items takes */
  cl_uint oldest;  /* the index of the oldest record in the history */
  cl_uint stale;   /* the carried sums must be recomputed */

  /* These are only for a cycle, and the last three only without a list. */
  cl_uint cycle;      /* the number of settings */
  cl_uint is_listed;  /* the host has listed the rows */
  cl_uint n_carried;  /* the settings below this have a partial sum */
  cl_uint first_end;  /* where the first block ends, or `count` */
  cl_uint block_size; /* records in a later block, at most `count` */
} GstAccumParams;

/* What one launch adds to the sum of one setting. */
typedef struct {
  cl_long divisor; /* records in the sum, with those of this launch */
  cl_uint first;   /* where its records start in the list */
  cl_uint count;
  cl_uint setting;
  cl_uint is_carried; /* it continues a partial sum */
} GstAccumRow;

#endif
