/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What the host tells the kernels of a filter's pass. pass.cl explains the
 * terms. */

#ifndef GST_CL_FILTER_H
#define GST_CL_FILTER_H

#ifndef __OPENCL_VERSION__
#include "kernels/common/types.h"
#endif

/* The feeds. These are macros, because the kernels choose with #if. */
#define GST_FILTER_FEED_PLAIN 0
#define GST_FILTER_FEED_EXTENDED 1 /* by `width` samples at each end */
#define GST_FILTER_FEED_REVERSED 2
#define GST_FILTER_FEED_TRAPEZOID 3 /* the differences of its output */
#define GST_FILTER_FEED_SMOOTH 4    /* likewise */
#define GST_FILTER_FEED_DELTA 5
#define GST_FILTER_FEED_REBIN 6
#define GST_FILTER_FEED_RESAMPLE 7

#define GST_FILTER_MAX_SECTIONS 32

/* The places of a section's coefficients. recursion.cl explains them. */
#define GST_FILTER_SECTION_DIRECT 0
#define GST_FILTER_SECTION_INPUTS 1 /* two */
#define GST_FILTER_SECTION_SIGMA 3
#define GST_FILTER_SECTION_DELTA 4
#define GST_FILTER_SECTION_START 5  /* two */
#define GST_FILTER_SECTION_POWERS 7 /* two for each round of the scan */
#define GST_FILTER_SECTION_ROUNDS 6
#define GST_FILTER_SECTION_BLOCK \
  (GST_FILTER_SECTION_POWERS + 2 * GST_FILTER_SECTION_ROUNDS) /* 10 by 10 */
#define GST_FILTER_SECTION_SIZE (GST_FILTER_SECTION_BLOCK + 100)

/* A direct FIR takes this many taps at a time. */
#define GST_FILTER_TAP_GROUP 8

/* A team takes this many butterflies of an FFT's outer stage. */
#define GST_FILTER_FFT_COLUMNS 256

typedef struct {
  /* In samples: where the first record starts, and the size of a record. */
  cl_ulong input_offset, output_offset;
  cl_uint input_stride, output_stride;
  cl_uint n_channels;

  /* If the structure had padding, NVIDIA's compiler would copy it through
   * memory in every work-item that finds a baseline. */
  cl_uint unused;

  cl_uint first_team, end_team; /* of this launch */
  cl_uint n_pieces;             /* the teams of each row */

  cl_int length;      /* of the row after the steps before the feed */
  cl_int feed_length; /* the core's input */
  cl_int width, delay;

  /* Between these, the feed needs no sample from beyond the row. */
  cl_int inside_from, inside_to;

  cl_int first, count; /* the part of the core's output that is stored */

  /* Places in `indices` and `numbers`. */
  cl_uint ranges, n_ranges;
  cl_uint positions, fractions;
  cl_uint tap_sum;

  /* Each kernel's file says what it uses these for. */
  cl_int size, span, level_lanes;
  cl_uint table;
} GstFilterParams;

#endif
