/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Removes peaks by `distance`. The result is the same as when the peaks are
 * taken from the best to the worst, and each removes all others that are nearer
 * than the distance. But nothing is sorted, and no work-item has to follow a
 * long chain of peaks that remove each other.
 *
 * A sweep scans the plane in one direction. It finds the first peak that has no
 * better one within the distance ahead, records it as a winner, skips that
 * distance, and continues. Every winner is in the result, because each peak
 * that could remove it is worse, or was removed by the previous winner. `cull`
 * then removes the winners' neighbours. Any other peak of the result has a
 * better one close ahead, and now none close behind, so a second sweep in the
 * opposite direction finds all of those.
 *
 * To run in parallel, a sweep is divided into tiles. Its only state is its
 * position, and it always enters a tile within `distance` of the tile's start.
 * `explore` computes where the sweep would leave a tile for each such entry
 * point, in all tiles at once. `sweep` then finds the true entry point of its
 * tile by following those results from the first tile. The number of tiles is
 * about the number of steps in one, so a work-item takes about the square root
 * of the steps of a whole sweep.
 *
 * The argument of `explore`, `sweep` and `cull` is the direction. A place is a
 * position that is counted in that direction. */

/* A rank orders the peaks: the higher is better, and of equal ones the earlier.
 * It is a key as an unsigned number, followed by the inverted position. A rank
 * of 0 stands for no peak. */
#if SAMPLE_IS_PAIR

typedef ulong2 rank_t;

INLINE rank_t
make_rank (peak_key key, int at)
{
  return (rank_t) ((ulong) (key ^ KEY_MIN), (ulong) (uint) ~at);
}

INLINE rank_t
better_rank (rank_t a, rank_t b)
{
  return a.x > b.x || (a.x == b.x && a.y > b.y) ? a : b;
}

#define RANK_END(rank) (rank).y

#else

typedef ulong rank_t;

INLINE rank_t
make_rank (peak_key key, int at)
{
  return upsample ((uint) (key ^ KEY_MIN), (uint) ~at);
}

#define better_rank max
#define RANK_END(rank) (rank)

#endif

/* @from, @to: positions in one chunk */
INLINE rank_t
rank_samples (const plane_t *plane, int from, int to)
{
  const int start = from / FAN * FAN;
  uint mask = from < to ? SCRATCH (plane, ushort, masks)[from / FAN] : 0;
  rank_t best = 0;

  for (mask &= lanes_before (to - start) & ~lanes_before (from - start); mask;
       mask &= mask - 1) {
    const int at = start + lowest_bit (mask);

    best = better_rank (best, make_rank (load_key (plane, at), at));
  }
  return best;
}

/* Builds the level in the argument of the tree of best peaks. Each work-item
 * computes one node. */
PEAK_KERNEL (rank)
{
  TAKE_ITEM ();
  const int level = step.argument;
  const int below = peak_find_level (p.end, level - 1);
  const int end = min (item * FAN + FAN, peak_count_nodes (p.end, level - 1));
  global rank_t *ranks = SCRATCH (&plane, rank_t, ranks);
  rank_t best = 0;

  if (level == 1)
    best = rank_samples (&plane, item * FAN, item * FAN + FAN);
  for (int child = item * FAN; level > 1 && child < end; child++)
    best = better_rank (best, ranks[below + child]);
  ranks[peak_find_level (p.end, level) + item] = best;
}

INLINE rank_t
rank_range (const plane_t *plane, int from, int to)
{
  global const rank_t *ranks = SCRATCH (plane, rank_t, ranks);
  int left = (from + FAN - 1) / FAN;
  int right = max (to / FAN, left);
  rank_t best = better_rank (rank_samples (plane, from, min (left * FAN, to)),
      rank_samples (plane, right * FAN, to));

  for (int level = 1; left < right; level++, left /= FAN, right /= FAN) {
    while (left < right && left % FAN != 0)
      best = better_rank (best, ranks[left++]);
    while (left < right && right % FAN != 0)
      best = better_rank (best, ranks[--right]);
    ranks += peak_count_places (plane->p->end, level);
  }
  return best;
}

/* Turns a position into a place, or back. */
INLINE int
mirror (const plane_t *plane, int direction, int at)
{
  return direction > 0 ? at : plane->p->end - 1 - at;
}

/* Returns: the place of the best peak among places [@from, @to), or NOWHERE */
INLINE int
find_best (const plane_t *plane, int direction, int from, int to)
{
  const int a = mirror (plane, direction, from);
  const int b = mirror (plane, direction, min (to, plane->p->end) - 1);
  const rank_t best = rank_range (plane, min (a, b), max (a, b) + 1);

  return RANK_END (best) ? mirror (plane, direction, ~(int) RANK_END (best))
                         : NOWHERE;
}

/* Sweeps from @place to @end. The peaks before the best one within the distance
 * cannot win and are skipped, so any two steps advance by at least the
 * distance.
 * Returns: the first place at or after @end that the sweep reaches */
INLINE int
sweep_range (
    const plane_t *plane, int direction, int place, int end, bool store_winners)
{
  const int distance = plane->p->distance;

  while (place < end) {
    const int best = find_best (plane, direction, place, place + distance);

    if (store_winners && best == place)
      SCRATCH (plane, int, winners)[place / distance] = place;
    place = best > place ? best : place + distance;
  }
  return place;
}

/* Most entry points of a tile lead to the same few places, and only those are
 * explored.
 * Returns: the one that @place leads to */
INLINE int
enter (const plane_t *plane, int direction, int tile, int place)
{
  const int end = tile * plane->p->tile + plane->p->distance;
  const int best = find_best (plane, direction, place, end);

  return best == NOWHERE ? end - 1 : best;
}

/* Each work-item takes one entry point of one tile. The last tile needs
 * none. */
PEAK_KERNEL (explore)
{
  TAKE_ITEM ();
  const int tile = item / p.distance;
  const int place = tile * p.tile + item % p.distance;
  global int *exits = SCRATCH (&plane, int, exits);

  if (enter (&plane, step.argument, tile, place) == place)
    exits[item] =
        sweep_range (&plane, step.argument, place, (tile + 1) * p.tile, false);
}

/* Each work-item records the winners of one tile. A block of `distance` places
 * has at most one winner. */
PEAK_KERNEL (sweep)
{
  TAKE_ITEM ();
  global const int *exits = SCRATCH (&plane, int, exits);
  const int end = min ((item + 1) * p.tile, p.end);
  int place = 0;

  for (int tile = 0; tile < item; tile++, exits += p.distance)
    place = exits[enter (&plane, step.argument, tile, place) - tile * p.tile];
  for (int block = item * p.tile / p.distance; block * p.distance < end;
       block++)
    SCRATCH (&plane, int, winners)[block] = NOWHERE;
  sweep_range (&plane, step.argument, place, end, true);
}

/* Each work-item removes those peaks of one chunk that are near a winner. */
PEAK_KERNEL (cull)
{
  TAKE_ITEM ();
  global const int *winners = SCRATCH (&plane, int, winners);
  global ushort *masks = SCRATCH (&plane, ushort, masks);
  uint mask = masks[item];

  for (uint rest = mask; rest; rest &= rest - 1) {
    const int place =
        mirror (&plane, step.argument, item * FAN + lowest_bit (rest));
    const int from = max (place - p.distance + 1, 0);
    const int to = min (place + p.distance, p.end);

    for (int block = from / p.distance; block * p.distance < to; block++) {
      const int winner = winners[block];

      if (winner >= from && winner < to && winner != place)
        mask &= ~(rest & -rest);
    }
  }
  masks[item] = mask;
}
