/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "report.h"

#include "options.h"
#include "spy.h"

AmdCounts amd_counts;

#define PRINT_COUNT(name) fprintf (file, #name " %lld\n", amd_counts.name + 0);

void
amd_report_write (void)
{
  const char *path = g_getenv ("CL_AMD_MODEL_REPORT");
  FILE *file = path ? fopen (path, "w") : NULL;

  if (!file)
    return;

  AMD_COUNTS (PRINT_COUNT)
  spy_report (file);
  fclose (file);
}

void
amd_report_misuse (const char *text)
{
  amd_counts.misuses++;
  fprintf (stderr, "AMD model: misuse: %s\n", text);
}

cl_int
amd_misuse (cl_int code, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree char *text = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  amd_report_misuse (text);
  if (!amd_options.carry_on) {
    amd_report_write ();
    abort ();
  }
  return code;
}
