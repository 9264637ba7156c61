/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclbuildnumber.h"

G_LOCK_DEFINE_STATIC (numbers);
static GSList *numbers;

guint
gst_cl_build_number_claim (const GstClDevice *device)
{
  guint number = 1;

  if (!device->is_cpu)
    return 0;

  G_LOCK (numbers);
  while (g_slist_find (numbers, GUINT_TO_POINTER (number)))
    number++;
  numbers = g_slist_prepend (numbers, GUINT_TO_POINTER (number));
  G_UNLOCK (numbers);
  return number;
}

void
gst_cl_build_number_release (guint number)
{
  G_LOCK (numbers);
  numbers = g_slist_remove (numbers, GUINT_TO_POINTER (number));
  G_UNLOCK (numbers);
}
