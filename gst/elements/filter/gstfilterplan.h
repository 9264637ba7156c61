/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Divides a chain into passes, each of which becomes one generated program.
 *
 * The output's channels that have gone through the same steps form a branch,
 * which reads its own channels of the input. So `pick` and `@` cost nothing. A
 * branch is a row of passes, and kernels/filter/pass.cl explains the stages of
 * one. A step joins the current pass if its stage is still free there.
 *
 * This needs no device. A plan never changes once it is made. */

#pragma once

#include "gstfilterstep.h"
#include "kernels/filter/filter.h"

#define GST_FILTER_MAX_PASSES 128

typedef enum {
  GST_FILTER_CORE_NONE,
  GST_FILTER_CORE_BINS,
  GST_FILTER_CORE_FIR,
  GST_FILTER_CORE_RECURSION,
  GST_FILTER_CORE_MEDIAN,
  GST_FILTER_CORE_TOPHAT,
  GST_FILTER_CORE_ENVELOPE,
} GstFilterCore;

/* A baseline, calibrate or map. */
typedef struct {
  const GstFilterStep *step;
  guint shift; /* the first samples that later crops in its stage remove */
} GstFilterOperation;

typedef struct {
  GString *name; /* its steps, for `stats` */

  guint input_length;
  GArray *before;      /* GstFilterOperation, with at most one baseline */
  guint start, length; /* the part of the input that crops leave */

  guint feed; /* GST_FILTER_FEED_* */
  guint feed_length;
  guint width, delay;
  const GArray *positions;

  GstFilterCore core;
  GArray *taps;     /* gdouble */
  GArray *sections; /* GstFilterSection */
  guint window;

  GArray *after;      /* GstFilterOperation, without a baseline */
  guint first, count; /* the part of the core's output that is stored */
} GstFilterPass;

typedef struct {
  guint input, output;  /* its channels in the chain's records */
  gdouble gain, offset; /* for calibrate */
} GstFilterChannel;

typedef struct {
  GArray *channels;  /* GstFilterChannel */
  GPtrArray *passes; /* GstFilterPass, of which there is at least one */
} GstFilterBranch;

/* @steps: (element-type GstFilterStep): must outlive the result
 * Returns: (transfer full) (element-type GstFilterBranch) */
GPtrArray *gst_filter_plan_new (
    const GPtrArray *steps, const GstRecordInfo *output, GError **error);

/* Returns: (transfer none) (nullable): the baseline of @pass */
const GstFilterOperation *gst_filter_pass_find_baseline (
    const GstFilterPass *pass);
