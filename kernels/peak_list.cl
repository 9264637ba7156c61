/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The last steps: the peaks that are left in the masks are counted in a tree,
 * by which a work-item then finds the n-th of a plane, and describes it. */

/* Returns: the peaks under node @at of @level, which starts at @level_start */
INLINE uint
get_count (const plane_t *plane, int level, int level_start, int at)
{
  if (level == 1)
    return popcount (SCRATCH (plane, ushort, masks)[at]);
  return SCRATCH (plane, uint,
      counts)[level_start - peak_count_nodes (plane->p->end, 1) + at];
}

/* A work-item for each node of the level in the argument, from 2 on. The root
 * claims the room for its plane's list. */
PEAK_KERNEL (count)
{
  TAKE_ITEM ();
  const int level = step.argument;
  const int below = peak_find_level (p.end, level - 1);
  const int n_below = peak_count_nodes (p.end, level - 1);
  global uint *counts = SCRATCH (&plane, uint, counts);
  uint found = 0;

  for (int at = item * FAN; at < min (item * FAN + FAN, n_below); at++)
    found += get_count (&plane, level - 1, below, at);
  counts[below + n_below - peak_count_nodes (p.end, 1) + item] = found;

  if (step.items == 1) {
    plane.list->found = found;
    plane.list->start = atomic_add (plane.page_total, min (found, p.room));
  }
}

/* Returns: the position of the peak that has @before others before it */
INLINE int
find_peak (const plane_t *plane, int root_level, uint before)
{
  int at = 0;

  for (int level = root_level - 1; level > 0; level--, at *= FAN) {
    const int level_start = peak_find_level (plane->p->end, level);

    for (int i = 1; i < FAN; i++, at++) {
      const uint count = get_count (plane, level, level_start, at);

      if (count > before)
        break;
      before -= count;
    }
  }

  uint mask = SCRATCH (plane, ushort, masks)[at / FAN];
  for (; before > 0; before--)
    mask &= mask - 1;
  return at + lowest_bit (mask);
}

/* Returns: from @at to the parabola's vertex, or to a flat top's middle */
INLINE float
find_shift (const plane_t *plane, int at, int top)
{
  const int2 sides = find_run (plane, at, top);
  const float left = get_drop (plane->p, top, load_key (plane, at - 1));
  const float right = get_drop (plane->p, top, load_key (plane, at + 1));

  if (sides.y - sides.x > 2)
    return (sides.x + sides.y) % 2 * 0.5f;
  return (left - right) / (left + right) / 2;
}

/* A plane's work-items take turns along its list. The argument is the level of
 * the counts' root. */
PEAK_KERNEL (describe)
{
  TAKE_ITEM ();
  global GstPeak *peaks = plane.page_peaks + plane.list->start;
  const uint n_peaks = min (plane.list->found, p.room);

  for (uint i = item; i < n_peaks; i += step.items) {
    const int at = find_peak (&plane, step.argument, i);
    const int top = load_key (&plane, at);
    const shape_t shape = measure_shape (&plane, at, top);
    const GstPeak peak = { p.origin + at, top, shape.base,
      find_shift (&plane, at, top), shape.width.high, shape.deficit };

    peaks[i] = peak;
  }
}
