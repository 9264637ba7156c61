/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A matched filter for records of S16LE. Gives for each record where the pulse
 * in pulse.npy fits best, and its amplitude there.
 *
 * The table is the pulse's shape less its mean, so that a baseline drops out,
 * over the sum of its squares. */

//! table  float weights = "pulse.npy"
//! param  int   places = length - size(weights) + 1
//! buffer float fits[count * places]
//! local  float best[64]
//! local  int   where[64]
//! result float amplitude[count]
//! result int   position[count]
//! run correlate(records, length, weights, size(weights), fits, places) global(places, count) split
//! run findBest(fits, places, best, where, amplitude, position) global(count * 64) local(64)

/* A work-item for each place (dimension 0) in each record. */
kernel void
correlate (global const short *records, int length, constant float *weights,
    int taps, global float *fits, int places)
{
  const size_t place = get_global_id (0), record = get_global_id (1);
  global const short *x = records + record * length + place;
  float total = 0;

  for (int i = 0; i < taps; i++)
    total += weights[i] * x[i];
  fits[record * places + place] = total;
}

/* A work-group for each record. */
kernel void
findBest (global const float *fits, int places, local float *best,
    local int *where, global float *amplitude, global int *position)
{
  const size_t record = get_group_id (0);
  const int me = get_local_id (0), size = get_local_size (0);
  global const float *fit = fits + record * places;
  int mine = 0;

  for (int i = me; i < places; i += size)
    mine = fit[i] > fit[mine] ? i : mine;
  best[me] = fit[mine];
  where[me] = mine;
  barrier (CLK_LOCAL_MEM_FENCE);

  if (me == 0) {
    int winner = 0;

    for (int i = 1; i < size; i++)
      winner = best[i] > best[winner] ? i : winner;
    amplitude[record] = best[winner];
    position[record] = where[winner];
  }
}
