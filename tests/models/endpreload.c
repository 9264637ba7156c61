/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Preloaded after a sanitizer's runtime, this keeps both out of the programs
 * that the process starts. PoCL runs a linker, whose leaks would fail it. */

#define _POSIX_C_SOURCE 200112L

#include <stdlib.h>

__attribute__ ((constructor)) static void
end_preload (void)
{
  unsetenv ("LD_PRELOAD");
}
