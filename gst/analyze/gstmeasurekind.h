/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The measures that there are, each a function of the raw samples' summary. */

#pragma once

#include "gstmeasuresummary.h"
#include "records/gstrecordtable.h"

#define GST_MEASURE_MAX_ARGUMENTS 2

/* A measure sees y = x - baseline, or baseline - x if negative. */
typedef struct {
  const GstMeasureSummary *x;
  gdouble baseline;
  gboolean negative;
} GstMeasureSignal;

typedef enum {
  GST_MEASURE_OF_SIGNAL,
  GST_MEASURE_OF_BASELINE, /* x is the baseline's samples */
  GST_MEASURE_OF_CLIPPING, /* x counts those beyond the arguments */
} GstMeasureSubject;

typedef struct {
  const gchar *name;
  GstRecordColumnType type;
  GstRecordCell (*evaluate) (const GstMeasureSignal *signal);
  GstMeasureSubject subject;
  guint n_arguments;
} GstMeasureKind;

/* Returns: (transfer none) */
const GstMeasureKind *gst_measure_kind_find (const gchar *name, GError **error);
