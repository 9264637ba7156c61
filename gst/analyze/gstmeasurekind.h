/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The measures that there are, each a function of the raw samples' summary. */

#pragma once

#include "gstmeasuresummary.h"
#include "records/gstrecordtable.h"

#define GST_MEASURE_MAX_ARGUMENTS 2

/* One measure's cells in some rows. Working a column at a time is what lets the
 * host keep up with a GPU. */
typedef struct {
  guint n_rows;
  const GstMeasureSummary *samples; /* for each row */
  const gdouble *baselines;         /* for each row */
  gboolean negative;
  GstRecordCell *cells; /* (out): for each row, @stride apart */
  gsize stride;
} GstMeasureColumn;

typedef enum {
  GST_MEASURE_OF_SIGNAL,
  GST_MEASURE_OF_BASELINE, /* x is the baseline's samples */
  GST_MEASURE_OF_CLIPPING, /* x counts those beyond the arguments */
} GstMeasureSubject;

typedef struct {
  const gchar *name;
  GstRecordColumnType type;
  void (*evaluate) (const GstMeasureColumn *column);
  GstMeasureSubject subject;
  guint n_arguments;
} GstMeasureKind;

/* Returns: (transfer none) */
const GstMeasureKind *gst_measure_kind_find (const gchar *name, GError **error);
