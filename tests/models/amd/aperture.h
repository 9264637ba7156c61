/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The bus addresses of the one aperture that all devices and contexts share.
 * Each page has a marker, which serves the buffer that starts there and
 * outlives it. Thread-safe, and never calls the driver. */

#pragma once

#include "buffers.h"

/* Call it once the options are read. */
void amd_aperture_start (void);

/* Gives @buffer the first place that fits, unless it has one: sets its address
 * and its marker. It must be vacated before it is freed.
 *
 * Returns: whether it has a place now */
bool amd_aperture_claim (AmdBuffer *buffer);

/* Frees the place of @buffer, if it has one. Call it once. */
void amd_aperture_vacate (const AmdBuffer *buffer);

/* Returns: (transfer full) (nullable): the resident buffer that has a byte of
 * its data, or the first of its marker, at @address */
AmdBuffer *amd_aperture_find (cl_ulong address);
