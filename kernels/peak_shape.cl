/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A peak's top, prominence and width, and the kernel that sifts peaks by them.
 * All are walks away from the peak, which step over whole nodes of the tree of
 * extremes: one takes at most 2 * FAN steps for each level, whatever the
 * samples are. A direction is -1 or 1. */

/* A width this close to a limit, relatively, counts as equal to it. */
#define WIDTH_SLACK 0x1p-40f

typedef struct {
  int stop; /* NOWHERE at the end of the range */

  /* Of the samples between the start and there. */
  int least;
  float deficit;
} walk_t;

/* Goes from @start to the first key outside [@low, @high]. */
INLINE walk_t
walk (const plane_t *plane, int start, int direction, int low, int high)
{
  const GstPeakParams *p = plane->p;
  const int entrance = direction > 0 ? 0 : FAN - 1;
  walk_t result = { NOWHERE, high, 0 };
  int at = start + direction;
  int level = 0;
  int level_start = -p->end;
  bool climbing = true;

  while (at >= (level == 0 ? p->first : 0) &&
      at < peak_count_nodes (p->end, level)) {
    if (climbing && at % FAN == entrance) {
      level_start += peak_count_nodes (p->end, level++);
      at /= FAN;
      continue;
    }

    const int2 node = level == 0
        ? (int2) (load_key (plane, at))
        : SCRATCH (plane, int2, extremes)[level_start + at];

    if (node.x >= low && node.y <= high) {
      result.least = min (result.least, node.x);
      result.deficit += get_drop (p, high, node.y) * (1 << level * FAN_BITS);
      if (level > 0)
        result.deficit += SCRATCH (plane, float, deficits)[level_start + at];
      at += direction;
    } else if (level > 0) {
      level_start -= peak_count_nodes (p->end, --level);
      at = at * FAN + entrance;
      climbing = false;
    } else {
      result.stop = at;
      break;
    }
  }
  return result;
}

/* Returns: the samples on either side of the run of @key that @at is in */
INLINE int2
find_run (const plane_t *plane, int at, int key)
{
  return (int2) (walk (plane, at, -1, key, key).stop,
      walk (plane, at, 1, key, key).stop);
}

INLINE bool
is_below (const plane_t *plane, int at, int key)
{
  return at != NOWHERE && load_key (plane, at) < key;
}

/* Returns: whether both sides fall to @depth before they rise above @top */
INLINE bool
falls_to (const plane_t *plane, int at, int top, long depth)
{
  const int low = clamp (depth + 1, (long) INT_MIN, (long) top);

  return is_below (plane, walk (plane, at, -1, low, top).stop, top) &&
      is_below (plane, walk (plane, at, 1, low, top).stop, top);
}

typedef struct {
  int base;
  pair_t width;
  float deficit;
} shape_t;

INLINE pair_t
pair_halve (pair_t a)
{
  return pair_of (a.high / 2, a.low / 2);
}

INLINE shape_t
measure_shape (const plane_t *plane, int at, int top)
{
  const GstPeakParams *p = plane->p;
  shape_t shape = { INT_MIN, pair_of (0, 0), 0 };

  for (int direction = -1; direction <= 1; direction += 2)
    shape.base =
        max (shape.base, walk (plane, at, direction, INT_MIN, top).least);

  const pair_t level = pair_add (
      pair_halve (get_value (p, top)), pair_halve (get_value (p, shape.base)));
  const float half_prominence = get_drop (p, top, shape.base) / 2;

  /* This has each walk stop by its base, even where a device flushes to 0. */
  const int low =
      clamp (floor_key (p, level) + 1, (long) shape.base + 1, (long) top);

  for (int direction = -1; direction <= 1; direction += 2) {
    const walk_t side = walk (plane, at, direction, low, top);
    const int inner = load_key (plane, side.stop - direction);
    const pair_t above = get_value (p, inner);
    const pair_t below = get_value (p, load_key (plane, side.stop));
    const pair_t part = pair_divide (
        pair_subtract (above, level), pair_subtract (above, below));
    const float drop = get_drop (p, top, inner);

    shape.width = pair_add (
        pair_add (shape.width, part), pair_of (abs (side.stop - at) - 1, 0));
    shape.deficit +=
        side.deficit - drop / 2 + part.high * (drop + half_prominence) / 2;
    if (!isfinite (level.high) || !isfinite (below.high))
      shape.width.high = NAN;
  }
  return shape;
}

INLINE bool
has_prominence (const plane_t *plane, int at, int top)
{
  const GstPeakParams *p = plane->p;
  const pair_t value = get_value (p, top);
  const pair_t least = pair_from (p->prominence.min);
  const pair_t most = pair_from (p->prominence.max);

  if (least.high > 0 &&
      !falls_to (plane, at, top, floor_key (p, pair_subtract (value, least))))
    return false;
  return most.high == INFINITY ||
      !falls_to (plane, at, top, ceil_key (p, pair_subtract (value, most)) - 1);
}

INLINE bool
has_width (const plane_t *plane, int at, int top)
{
  const GstPeakLimits limits = plane->p->width;

  if (limits.min.high == -INFINITY && limits.max.high == INFINITY)
    return true;

  const pair_t width = measure_shape (plane, at, top).width;
  const float slack = WIDTH_SLACK * width.high;

  return pair_subtract (width, pair_from (limits.min)).high >= -slack &&
      pair_subtract (width, pair_from (limits.max)).high <= slack;
}

/* A run of equal samples is a peak, at its middle, if both sides fall. Each
 * chunk that a run touches finds that out for itself.
 * Returns: the peaks among the samples of @mask, of the chunk at @start */
INLINE uint
find_tops (const plane_t *plane, int start, uint mask)
{
  uint tops = 0;

  while (mask) {
    const int at = start + lowest_bit (mask);
    const int key = load_key (plane, at);
    const int2 sides = find_run (plane, at, key);
    const int middle = (sides.x + sides.y) / 2;

    if (is_below (plane, sides.x, key) && is_below (plane, sides.y, key) &&
        middle >= start && middle < start + FAN)
      tops |= 1u << (middle - start);
    mask &= ~lanes_before (sides.y == NOWHERE ? FAN : sides.y - start);
  }
  return tops;
}

/* A work-item for each chunk leaves in its mask what passes the tests that the
 * argument names. */
PEAK_KERNEL (sift)
{
  TAKE_ITEM ();
  global ushort *place = SCRATCH (&plane, ushort, masks) + item;
  uint mask = *place;

  if (!mask)
    return;
  if (step.argument & GST_PEAK_SIFT_TOPS)
    mask = find_tops (&plane, item * FAN, mask);

  for (uint rest = step.argument & GST_PEAK_SIFT_SHAPES ? mask : 0; rest;
       rest &= rest - 1) {
    const int at = item * FAN + lowest_bit (rest);
    const int top = load_key (&plane, at);

    if (!has_prominence (&plane, at, top) || !has_width (&plane, at, top))
      mask &= ~(rest & -rest);
  }
  *place = mask;
}
