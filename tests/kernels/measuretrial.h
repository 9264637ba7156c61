/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Runs records through the measure analysis, and holds every measure against
 * its definition, computed in long double. */

#pragma once

#include "bench.h"

typedef struct _MeasureTrial MeasureTrial;

typedef struct {
  guint from, to;
} Range;

typedef struct {
  Format format;
  guint length, channels;
  gboolean negative;
  gdouble level;     /* the baseline, if it has no ranges */
  Range baseline[2]; /* empty ones are left out */
  Range part;        /* measured besides the whole record, unless empty */
} MeasureShape;

/* Returns: sample @index of a channel of @length */
typedef gdouble (*Signal) (
    Format format, guint index, guint length, GRand *rand);

MeasureTrial *measure_trial_new (Bench *bench, const MeasureShape *shape);
void measure_trial_free (MeasureTrial *self);

/* Measures @count records together, then cut at random and at other offsets,
 * which must not change a bit. */
void measure_trial_run (
    MeasureTrial *self, const gchar *name, Signal signal, guint count);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MeasureTrial, measure_trial_free)
