/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The first steps: a plane's baseline, and the one pass over all its samples,
 * which leaves the trees of extremes and deficits, and a mask of the samples
 * that have the right height and no higher neighbour. */

/* A sample this close to a limit, relatively, counts as equal to it. */
#define HEIGHT_SLACK 0x1p-44f

/* A work-item for each lane. Lanes take turns along the baseline's ranges. */
PEAK_KERNEL (sum_baseline)
{
  TAKE_ITEM ();
  pair_t sum = pair_of (0, 0);

  for (uint i = 0; i < p.baseline_ranges; i++) {
    const uint2 range = baseline_ranges[i];

    for (int at = range.x + item; at < (int) range.y; at += step.items)
      sum = pair_add (sum, get_value (&p, load_key (&plane, at - p.origin)));
  }
  SCRATCH (&plane, pair_t, sums)[item] = sum;
}

/* @side: -1 for the least height, 1 for the greatest */
INLINE pair_t
place_limit (pair_t baseline, GstPeakNumber limit, float side)
{
  const float slack =
      HEIGHT_SLACK * fabs (baseline.high) + HEIGHT_SLACK * fabs (limit.high);

  return pair_add (pair_add (baseline, pair_from (limit)),
      pair_of (side * fmin (slack, FLT_MAX), 0));
}

/* A work-item for each plane turns `height` into keys. */
PEAK_KERNEL (prepare)
{
  TAKE_ITEM ();
  pair_t baseline = pair_from (p.baseline);
  pair_t sum = pair_of (0, 0);

  for (uint i = 0; i < p.baseline_lanes; i++)
    sum = pair_add (sum, SCRATCH (&plane, pair_t, sums)[i]);
  if (p.baseline_samples > 0)
    baseline = pair_divide (sum, pair_of (p.baseline_samples, 0));

  const long least = max (
      ceil_key (&p, place_limit (baseline, p.height.min, -1)), (long) INT_MIN);
  const long greatest = min (
      floor_key (&p, place_limit (baseline, p.height.max, 1)), (long) INT_MAX);
  const bool possible = isfinite (baseline.high) && least <= greatest;

  *SCRATCH (&plane, int2, heights) =
      possible ? (int2) ((int) least, (int) greatest) : (int2) (1, 0);
  plane.list->baseline.high = sum.high;
  plane.list->baseline.low = sum.low;
  if (plane.number % p.page_planes == 0)
    *plane.page_total = 0;
}

/* Beyond the range, its outermost samples repeat. That makes no peak, and
 * changes no extreme. */
INLINE int
confine (const plane_t *plane, int at)
{
  return clamp (at, plane->p->first, plane->p->end - 1);
}

INLINE int16
load_chunk_bits (const plane_t *plane, int at)
{
  const GstPeakParams *p = plane->p;
  global const uchar *start = plane->samples + at * p->sample_size;
  global const int4 *parts = (global const int4 *) start;
  int lanes[FAN];

  if (at >= p->first && at + FAN <= p->end && (size_t) start % 16 == 0) {
    if (p->sample_size == 4)
      return (int16) (parts[0], parts[1], parts[2], parts[3]);
    if (p->sample_size == 2)
      return convert_int16 (as_ushort16 ((int8) (parts[0], parts[1])));
    return convert_int16 (as_uchar16 (parts[0]));
  }

#pragma unroll
  for (int i = 0; i < FAN; i++)
    lanes[i] = load_bits (plane, confine (plane, at + i));
  return vload16 (0, lanes);
}

#define PLUS(a, b) ((a) + (b))
#define HALVE(op, v) op ((v).lo, (v).hi)
#define REDUCE(op, v) HALVE (op, HALVE (op, HALVE (op, HALVE (op, v))))

/* A work-item for each chunk. */
PEAK_KERNEL (survey)
{
  TAKE_ITEM ();
  const int at = item * FAN;
  const int2 heights = *SCRATCH (&plane, int2, heights);
  const int16 bits = load_chunk_bits (&plane, at);
  const int16 keys = KEY (&p, bits);
  const int16 before = (int16) (load_key (&plane, confine (&plane, at - 1)),
      keys.s012, keys.s3456, keys.s789abcde);
  const int16 after = (int16) (keys.s12345678, keys.s9abc, keys.sdef,
      load_key (&plane, confine (&plane, at + FAN)));
  const int16 hopeful =
      (keys >= max (max (before, after), (int16) (heights.x))) &
      (keys <= heights.y) &
      (int16) (0x1, 0x2, 0x4, 0x8, 0x10, 0x20, 0x40, 0x80, 0x100, 0x200, 0x400,
          0x800, 0x1000, 0x2000, 0x4000, 0x8000);
  const int greatest = REDUCE (max, keys);
  const float16 drops = p.is_float
      ? as_float (FLOAT_BITS (greatest)) -
          as_float16 (bits ^ (p.negative ? INT_MIN : 0))
      : convert_float16 ((uint) greatest - as_uint16 (keys));

  SCRATCH (&plane, int2, extremes)
  [item] = (int2) (REDUCE (min, keys), greatest);
  SCRATCH (&plane, float, deficits)[item] = REDUCE (PLUS, drops);
  SCRATCH (&plane, ushort, masks)
  [item] = REDUCE (PLUS, hopeful) & lanes_before (p.end - at) &
      ~lanes_before (p.first - at);
}

/* A work-item for each node of the level in the argument. A last node's deficit
 * is never asked for, so it does not matter that its last child repeats. */
PEAK_KERNEL (grow)
{
  TAKE_ITEM ();
  const int below = peak_find_level (p.end, step.argument - 1);
  const int own = peak_find_level (p.end, step.argument);
  const float child_samples = 1 << (step.argument - 1) * FAN_BITS;
  global int2 *extremes = SCRATCH (&plane, int2, extremes);
  global float *deficits = SCRATCH (&plane, float, deficits);
  int2 node = (int2) (INT_MAX, INT_MIN);
  int tops[FAN];
  float deficit = 0;

#pragma unroll
  for (int i = 0; i < FAN; i++) {
    const int child = min (below + item * FAN + i, own - 1);
    const int2 keys = extremes[child];

    tops[i] = keys.y;
    node = (int2) (min (node.x, keys.x), max (node.y, keys.y));
    deficit += deficits[child];
  }
#pragma unroll
  for (int i = 0; i < FAN; i++)
    deficit += child_samples * get_drop (&p, node.y, tops[i]);

  extremes[own + item] = node;
  deficits[own + item] = deficit;
}
