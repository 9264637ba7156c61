/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Samples of every format, read and written in plain C. A double holds any of
 * them exactly. */

#pragma once

#include <glib.h>

typedef enum {
  S8,
  U8,
  S16,
  U16,
  S32,
  F32,
  N_FORMATS
} Format;

typedef struct {
  const gchar *name;
  guint size;
  gdouble min, max;
} FormatFacts;

extern const FormatFacts formats[N_FORMATS];

gdouble sample_get (Format format, gconstpointer data, gsize index);
void sample_set (Format format, gpointer data, gsize index, gdouble value);

/* Returns: any integer of @format, often its least or greatest; or a float of
 * either sign, over six decades */
gdouble sample_random (Format format, GRand *rand);
