/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The properties of clrecordaccum, as the user has set them.
 *
 * Not thread safe. */

#pragma once

#include "gstaccumthreshold.h"

typedef struct {
  guint records;
  guint step;
  guint cycle;
  gdouble interval;
  gboolean average;
  GstAccumThreshold threshold;
} GstAccumProperties;

void gst_accum_properties_install (GObjectClass *object_class);

/* Sets the defaults. */
void gst_accum_properties_init (GstAccumProperties *self);

/* Each returns FALSE if @id is not one of these properties. */
gboolean gst_accum_properties_set (
    GstAccumProperties *self, guint id, const GValue *value);
gboolean gst_accum_properties_get (
    const GstAccumProperties *self, guint id, GValue *value);
