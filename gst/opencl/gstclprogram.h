/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Kernels, built from the files that kernels/ embeds in the library. */

#pragma once

#include "gstclcontext.h"
#include "records/gstrecordinfo.h"

typedef struct {
  const gchar *name;
  const gchar *const *files; /* compiled as one text; ends with NULL */
  const GstRecordFormat
      *format; /* defines SAMPLE, SAMPLE_SIZE and SAMPLE_IS_FLOAT */
  const gchar *options;
} GstClKernelSource;

/* A failed build's log is in @error.
 * Returns: (transfer full) */
cl_kernel gst_cl_kernel_build (
    GstClContext *context, const GstClKernelSource *source, GError **error);
