/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A pulse-height histogram of records of S16LE, which grows for as long as the
 * pipeline runs. Each batch gives all of it so far, a row for each bin.
 *
 * A height is the greatest sample less the mean of the first `lead`. The first
 * and the last bin also count what falls outside. */

//! param  int   bins = 256
//! param  float width = 64
//! param  int   lead = 32
//! state  uint  histogram[bins]
//! result float height[bins]
//! result uint  pulses[bins]
//! run tally(records, length, lead, width, histogram, bins) global(count) split
//! run show(histogram, width, height, pulses) global(bins)

/* A work-item for each record. */
kernel void
tally (global const short *records, int length, int lead, float width,
    global uint *histogram, int bins)
{
  global const short *x = records + get_global_id (0) * length;
  long base = 0;
  short top = x[0];

  lead = clamp (lead, 1, length);
  for (int i = 0; i < lead; i++)
    base += x[i];
  for (int i = 1; i < length; i++)
    top = max (top, x[i]);

  const float height = top - (float) base / lead;
  atomic_inc (
      histogram + clamp (convert_int_sat (height / width), 0, bins - 1));
}

/* A work-item for each bin, whose lower edge is its `height`. */
kernel void
show (global const uint *histogram, float width, global float *height,
    global uint *pulses)
{
  const size_t bin = get_global_id (0);

  height[bin] = bin * width;
  pulses[bin] = histogram[bin];
}
