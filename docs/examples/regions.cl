/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* For time-of-flight spectra of S16LE. Sums every n records, then gives the
 * area of each region of each sum above that region's own baseline. A sample of
 * the baseline that stands out by more than `spike` is left out of it.
 *
 * regions.npy has a row for each region: its first sample, and the one after
 * its last. Row r of a batch is region r % regions of sum r / regions. */

//! param  int   n = 4
//! param  int   margin = 16
//! param  float spike = 200
//! table  int   bounds = "regions.npy"
//! param  int   regions = size(bounds) / 2
//! buffer float sums[count / n * length]
//! result float area[count / n * regions]
//! result int   spikes[count / n * regions]
//! run addUp(records, sums, length, n) global(length, count / n) split
//! run integrate(sums, length, bounds, margin, spike, area, spikes) global(regions, count / n)

/* A work-item for each sample (dimension 0) of each sum. */
kernel void
addUp (global const short *records, global float *sums, int length, int n)
{
  const size_t sample = get_global_id (0), sum = get_global_id (1);
  long total = 0;

  for (int i = 0; i < n; i++)
    total += records[(sum * n + i) * length + sample];
  sums[sum * length + sample] = total;
}

/* Returns the sum and the number of the samples that are not above `limit`,
 * among the `margin` on either side of `region`. */
float2
addMargins (
    global const float *x, int length, int2 region, int margin, float limit)
{
  float2 total = 0;

  for (int i = max (region.x - margin, 0); i < min (region.y + margin, length);
       i++) {
    if ((i < region.x || i >= region.y) && x[i] <= limit)
      total += (float2) (x[i], 1);
  }
  return total;
}

/* A work-item for each region (dimension 0) of each sum. */
kernel void
integrate (global const float *sums, int length, global const int2 *bounds,
    int margin, float spike, global float *area, global int *spikes)
{
  global const float *x = sums + get_global_id (1) * length;
  const int2 region = clamp (bounds[get_global_id (0)], 0, length);
  const size_t row =
      get_global_id (1) * get_global_size (0) + get_global_id (0);

  const float2 all = addMargins (x, length, region, margin, INFINITY);
  const float2 calm =
      addMargins (x, length, region, margin, all.x / all.y + spike);
  float total = 0;

  for (int i = region.x; i < region.y; i++)
    total += x[i] - calm.x / calm.y;
  area[row] = total;
  spikes[row] = all.y - calm.y;
}
