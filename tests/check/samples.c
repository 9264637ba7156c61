/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Samples of every format, read and written in plain C. */

#include "samples.h"

#include <math.h>

const FormatFacts formats[N_FORMATS] = {
  [S8] = { "S8", 1, G_MININT8, G_MAXINT8 },
  [U8] = { "U8", 1, 0, G_MAXUINT8 },
  [S16] = { "S16LE", 2, G_MININT16, G_MAXINT16 },
  [U16] = { "U16LE", 2, 0, G_MAXUINT16 },
  [S32] = { "S32LE", 4, G_MININT32, G_MAXINT32 },
  [F32] = { "F32LE", 4, -G_MAXFLOAT, G_MAXFLOAT },
};

gdouble
sample_get (Format format, gconstpointer data, gsize index)
{
  switch (format) {
    case S8:
      return ((const gint8 *) data)[index];
    case U8:
      return ((const guint8 *) data)[index];
    case S16:
      return ((const gint16 *) data)[index];
    case U16:
      return ((const guint16 *) data)[index];
    case S32:
      return ((const gint32 *) data)[index];
    default:
      return ((const gfloat *) data)[index];
  }
}

void
sample_set (Format format, gpointer data, gsize index, gdouble value)
{
  switch (format) {
    case S8:
      ((gint8 *) data)[index] = (gint8) value;
      break;
    case U8:
      ((guint8 *) data)[index] = (guint8) value;
      break;
    case S16:
      ((gint16 *) data)[index] = (gint16) value;
      break;
    case U16:
      ((guint16 *) data)[index] = (guint16) value;
      break;
    case S32:
      ((gint32 *) data)[index] = (gint32) value;
      break;
    default:
      ((gfloat *) data)[index] = (gfloat) value;
  }
}

gdouble
sample_random (Format format, GRand *rand)
{
  const FormatFacts *facts = &formats[format];
  const gint choice = g_rand_int_range (rand, 0, 20);

  if (format == F32)
    return (gfloat) ldexp (g_rand_double_range (rand, -1, 1), choice);
  if (choice < 2)
    return choice == 0 ? facts->min : facts->max;
  return floor (g_rand_double_range (rand, facts->min, facts->max));
}
