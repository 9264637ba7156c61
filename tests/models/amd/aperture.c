/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "aperture.h"

#include "options.h"
#include "report.h"

/* Neither fits in 32 bits. Each marker has a page of addresses to itself. */
#define SURFACES ((cl_ulong) 0x38 << 32)
#define MARKERS ((cl_ulong) 0x58 << 32)

#define STALE_MARKER 0xFFFFFF00u

typedef struct {
  AmdBuffer *owner;
  atomic_uint marker;
} Page;

static GMutex lock;
static Page *pages;
static size_t n_pages;
static size_t search_start; /* no page before it is free */
static long long bytes_used;

void
amd_aperture_start (void)
{
  n_pages = amd_options.aperture / AMD_PAGE;
  pages = g_new0 (Page, n_pages);
  for (size_t i = 0; amd_options.stale && i < n_pages; i++)
    pages[i].marker = STALE_MARKER;
}

static void
set_owner (size_t first, size_t size, AmdBuffer *owner)
{
  for (size_t i = 0; i < size / AMD_PAGE; i++)
    pages[first + i].owner = owner;
}

static void
place (AmdBuffer *buffer, size_t first)
{
  const size_t skew = amd_options.unaligned ? 8 * (1 + first % 511) : 0;

  set_owner (first, buffer->size, buffer);
  buffer->address.surface_bus_address = SURFACES + first * AMD_PAGE;
  buffer->address.marker_bus_address = MARKERS + first * AMD_PAGE + skew;
  buffer->marker = &pages[first].marker;

  bytes_used += (long long) buffer->size;
  if (bytes_used > amd_counts.aperture_peak)
    amd_counts.aperture_peak = bytes_used;
}

bool
amd_aperture_claim (AmdBuffer *buffer)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  size_t run = 0;

  if (buffer->marker)
    return true;

  for (size_t i = search_start; i < n_pages; i++) {
    run = pages[i].owner ? 0 : run + 1;
    if (run == 0 && i == search_start)
      search_start++;
    if (run * AMD_PAGE == buffer->size) {
      place (buffer, i + 1 - run);
      return true;
    }
  }
  return false;
}

void
amd_aperture_vacate (const AmdBuffer *buffer)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  if (!buffer->marker)
    return;

  const size_t first =
      (buffer->address.surface_bus_address - SURFACES) / AMD_PAGE;

  set_owner (first, buffer->size, NULL);
  search_start = MIN (search_start, first);
  bytes_used -= (long long) buffer->size;
}

AmdBuffer *
amd_aperture_find (cl_ulong address)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  const bool is_marker = address >= MARKERS;
  const cl_ulong page = (address - (is_marker ? MARKERS : SURFACES)) / AMD_PAGE;
  AmdBuffer *owner = page < n_pages ? pages[page].owner : NULL;

  if (!owner || !owner->resident ||
      (is_marker && address != owner->address.marker_bus_address))
    return NULL;
  return amd_buffer_ref (owner);
}
