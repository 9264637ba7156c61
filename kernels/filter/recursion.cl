/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A cascade of `size` second-order sections, in doubles. A section has the
 * state s = (u, w), and for each sample x it computes
 *
 *   y = direct x + u,   s = A s + inputs x,   A = [[sigma, 1], [delta, sigma]].
 *
 * Its poles are sigma ± sqrt(delta). Each power of A is [[p, q], [delta q, p]],
 * and unlike those of the direct forms, it stays accurate for poles near 1.
 *
 * A team takes `span` samples, a tile at a time. For each section, each lane
 * first runs its STEP samples from a state of zero. A scan over the lanes then
 * gives each one its true state, from which it runs them again.
 *
 * A long row has several spans. The first kernel leaves in `scratch` the state
 * that each span alone would end in. The second adds those of the earlier
 * spans, each moved on by the matrix of the whole cascade. The powers of that
 * matrix are in the weights, from `table` on. */

typedef struct {
  double2 ends[2][GROUP_SIZE];

  /* The states between two tiles, which only the first lane uses. A row has
   * several tiles only if its team is the whole group. */
  double2 states[GST_FILTER_MAX_SECTIONS];

  double tiles[TEAMS][TILE];
} Shared;

INLINE global const double *
get_section (const Row *row, int index)
{
  return row->pass.weights + index * GST_FILTER_SECTION_SIZE;
}

#if GROUP_SIZE == 1

/* A CPU would wait for each sample's state, so it takes eight samples at a
 * time. Each of those, and then u and w, has a row in the section's block: what
 * it adds to the eight outputs and to the state after them. */
INLINE double2
run_section (
    global const double *section, double2 state, double *values, bool filters)
{
  global const double *block = section + GST_FILTER_SECTION_BLOCK;

  for (int j = 0; j < STEP; j += 8) {
    double8 outputs = 0;
    double2 next = 0;

    ALWAYS_UNROLL
    for (int i = 0; i < 10; i++) {
      const double x = i < 8 ? values[j + i] : i == 8 ? state.x : state.y;

      outputs += x * vload8 (0, block + 10 * i);
      next += x * vload2 (0, block + 10 * i + 8);
    }
    vstore8 (outputs, 0, values + j);
    state = next;
  }
  return state;
}

#else

/* @filters: TRUE to replace @values by the section's output
 * Returns: the state after them */
INLINE double2
run_section (
    global const double *section, double2 state, double *values, bool filters)
{
  const double direct = section[GST_FILTER_SECTION_DIRECT];
  const double2 inputs = vload2 (0, section + GST_FILTER_SECTION_INPUTS);
  const double sigma = section[GST_FILTER_SECTION_SIGMA];
  const double delta = section[GST_FILTER_SECTION_DELTA];
  double u = state.x, w = state.y;

  UNROLL
  for (int j = 0; j < STEP; j++) {
    const double x = values[j];
    const double next = sigma * u + (inputs.x * x + w);

    if (filters)
      values[j] = direct * x + u;
    w = sigma * w + (delta * u + inputs.y * x);
    u = next;
  }
  return (double2) (u, w);
}

#endif

/* @end: the state in which this lane's samples alone would end
 * @side: (inout): the half of `ends` that no lane is reading
 * Returns: the true state at the end of the previous lane. The first lane gets
 * that of the last. */
INLINE double2
scan_lanes (
    global const double *section, double2 end, local Shared *shared, int *side)
{
  const double delta = section[GST_FILTER_SECTION_DELTA];

  for (int k = 0; 1 << k < LANES; k++) {
    const double2 power = vload2 (k, section + GST_FILTER_SECTION_POWERS);

    shared->ends[*side][ITEM] = end;
    sync_team ();
    if (LANE >= 1 << k) {
      const double2 earlier = shared->ends[*side][ITEM - (1 << k)];

      end += power.x * earlier +
          power.y * (double2) (earlier.y, delta * earlier.x);
    }
    *side ^= 1;
  }
  shared->ends[*side][ITEM] = end;
  sync_team ();
  *side ^= 1;
  return shared->ends[*side ^ 1][LANE > 0 ? ITEM - 1 : ITEM + LANES - 1];
}

#if FEED == GST_FILTER_FEED_TRAPEZOID && ONLY_LEVEL && SAMPLE_SIZE <= 2

/* Adds @sign times this lane's samples of the tile at @start to @sums. Those
 * beyond the row count as 0. */
INLINE void
add_samples (const Row *row, int start, int sign, int *sums)
{
  const int length = row->pass.params.length;
  global const SAMPLE *x = row->pass.input + start + LANE;

  if (start >= 0 && start + TILE <= length) {
    UNROLL
    for (int j = 0; j < STEP; j++)
      sums[j] += sign * x[j * LANES];
  } else if (start + TILE > 0) {
    UNROLL
    for (int j = 0; j < STEP; j++)
      sums[j] += sign *
          ((uint) (start + j * LANES + LANE) < length ? x[j * LANES] : 0);
  }
}

/* A trapezoid's feed adds four samples. Short integers are added before they
 * are converted, and their baseline cancels unless some are before the row. */
INLINE void
read_feed (const Row *row, int start, local double *tile)
{
  const int width = row->pass.params.width, delay = row->pass.params.delay;
  int sums[STEP] = { 0 };

  add_samples (row, start, 1, sums);
  add_samples (row, start - width, -1, sums);
  add_samples (row, start - delay, -1, sums);
  add_samples (row, start - delay - width, 1, sums);

  UNROLL
  for (int j = 0; j < STEP; j++)
    tile[j * LANES + LANE] = sums[j];
  for (int k = LANE; HAS_LEVEL && k < min (TILE, delay + width - start);
       k += LANES)
    tile[k] += ((start + k >= delay) - (start + k < width)) * row->level;
  sync_team ();
}

#else

INLINE void
read_feed (const Row *row, int start, local double *tile)
{
  read_tile (row, start, TILE, 0, tile);
}

#endif

/* @is_fresh: TRUE if `states` does not yet hold the span's first state */
INLINE void
run_span (const Row *row, local Shared *shared, bool is_fresh, bool stores)
{
  const GstFilterParams params = row->pass.params;
  const int start = (int) row->piece * params.span;
  const int end = min (start + params.span, params.first + params.count);
  const double first = row->piece == 0 ? feed (row, 0, false) : 0;
  local double *tile = shared->tiles[ITEM / LANES];
  int side = 0;

  for (int at = start; at < end; at += TILE) {
    double values[STEP];

    read_feed (row, at, tile);
    UNROLL
    for (int j = 0; j < STEP; j++)
      values[j] = tile[LANE * STEP + j];

    for (int s = 0; s < params.size; s++) {
      global const double *section = get_section (row, s);
      double2 state = 0, last;

      if (LANE == 0)
        state = is_fresh && at == start
            ? first * vload2 (0, section + GST_FILTER_SECTION_START)
            : shared->states[s];
#if LANES > 1
      last = scan_lanes (
          section, run_section (section, state, values, false), shared, &side);
      run_section (section, LANE > 0 ? last : state, values, true);
#else
      last = run_section (section, state, values, true);
#endif
      if (TEAMS == 1 && LANE == 0)
        shared->states[s] = last;
    }
    if (stores)
      write_tile (row, at, values, 0, tile);
  }
}

#if HAS_SPANS

/* A row's last span has no team here. */
KERNEL (filter_spans)
{
  local Shared shared;
  const Row row = OPEN_ROW;
  const ulong span = (ulong) row.index * params.n_pieces + row.piece;

  run_span (&row, &shared, true, false);
  for (int s = 0; LANE == 0 && s < params.size; s++)
    vstore2 (shared.states[s], span * params.size + s, scratch);
}

INLINE void
add_earlier_spans (const Row *row, local Shared *shared)
{
  const GstFilterParams params = row->pass.params;
  const int order = 2 * params.size, piece = (int) row->piece;
  global const double *ends =
      row->pass.scratch + (ulong) row->index * (params.n_pieces - 1) * order;

  for (int i = 0; i < order; i++) {
    double sum = 0;

    for (int term = LANE; term < piece * order; term += LANES) {
      const int power = piece - 1 - term / order;

      sum += ends[term] *
          row->pass.weights[params.table + (power * order + i) * order +
              term % order];
    }
    sum = add_lanes (sum, LANES, shared->tiles[0]);
    if (LANE == 0)
      ((local double *) shared->states)[i] = sum;
  }
}

#endif

KERNEL (filter_recursion)
{
  local Shared shared;
  const Row row = OPEN_ROW;

#if HAS_SPANS
  add_earlier_spans (&row, &shared);
#endif
  run_span (&row, &shared, row.piece == 0, true);
}
