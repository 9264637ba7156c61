/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* CL_AMD_MODEL, a comma-separated list of:
 *
 * rocm            The three functions resolve, do nothing and succeed. BUS
 *                 buffers need no aperture, and never become resident.
 * unlisted        All works, but no extension string says so.
 * aperture=BYTES  With K or M; 96M by default. 0 is direct_gma_size unset.
 * late-failure    A full aperture shows only at residency, as zero addresses.
 * stale           Each marker starts at 0xFFFFFF00, not at 0.
 * unaligned       No marker is at the start of a page.
 * together        While a wait is pending in a queue, only those of its events
 *                 report completion that have done so before.
 * slow-copy=US    A copy out of a BUS buffer starts US microseconds after the
 *                 waits and slow copies before it in its queue let it.
 * slow-copy=US:N  The same for every N-th such copy.
 * fail=PLAN       K, K+, FUNCTION:K or FUNCTION:K+; see calls.h.
 * carry-on        A misuse does not abort. The call gives the driver's error
 *                 code, if it has one, and the exit status is 99. */

#pragma once

#include "layer.h"

typedef struct {
  bool rocm, unlisted, late_failure, stale, unaligned, together, carry_on;
  guint64 aperture;        /* bytes */
  guint64 slow_copy_delay; /* microseconds */
  guint64 slow_copy_period;
} AmdOptions;

/* Constant once read. */
extern AmdOptions amd_options;

/* Aborts on a bad entry. calls.h must know all functions by now. */
void amd_options_read (void);
