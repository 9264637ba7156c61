/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The parts that all kernels of a filter share. A pass reads each row, which is
 * one channel of one record, and takes it through four stages:
 *
 *   1. Steps on single samples, which the host generates.
 *   2. The feed, which combines a few of those values for any position.
 *   3. The core, which is in a file of its own.
 *   4. More steps on single samples, and the store.
 *
 * A team of LANES work-items takes one piece of a row, and a work-group has
 * TEAMS of them. A tile is STEP samples for each lane. Neighbouring lanes load
 * and store neighbouring samples. A core in which a lane needs consecutive
 * samples exchanges them through local memory, where an odd STEP avoids bank
 * conflicts. On a CPU, a team is one work-item with a long STEP.
 *
 * The host also defines GROUP_SIZE, FEED, HAS_LEVEL, ONLY_LEVEL if the first
 * stage has no other step, WORK as the type that the core computes in, and
 * VECTOR_SIZE as the number of those in a vector. */

#pragma OPENCL FP_CONTRACT ON

#ifdef WITH_DOUBLES
typedef double real;
#else
typedef float real;
#endif

typedef WORK work;

/* VECTOR_SIZE is 1 on a GPU. */
#if VECTOR_SIZE > 1
typedef JOIN (WORK, VECTOR_SIZE) vector;
#define LOAD_VECTOR(place) JOIN (vload, VECTOR_SIZE) (0, place)
#define STORE_VECTOR(value, place) JOIN (vstore, VECTOR_SIZE) (value, 0, place)
#else
typedef work vector;
#define LOAD_VECTOR(place) (*(place))
#define STORE_VECTOR(value, place) (*(place) = (value))
#endif

#define TILE (LANES * STEP)
#define TEAMS (GROUP_SIZE / LANES)

#define ITEM ((int) get_local_id (0))
#define LANE (ITEM % LANES)

/* A GPU keeps an array in registers only if its loops are unrolled. A CPU's
 * compiler makes vector instructions of loops that are not. */
#define ALWAYS_UNROLL _Pragma ("unroll")
#if GROUP_SIZE > 1
#define UNROLL ALWAYS_UNROLL
#else
#define UNROLL
#endif

typedef struct {
  GstFilterParams params;
  global const SAMPLE *input;
  global float *output;
  global const int *indices;  /* they start with each channel's two offsets */
  global const real *numbers; /* they start with its gain and offset */
  global const work *weights; /* the core's constants */
  global real *levels;        /* the baseline of each row */
  global work *scratch;
} Pass;

#define KERNEL(name) \
  kernel __attribute__ ((reqd_work_group_size (GROUP_SIZE, 1, 1))) void name ( \
      GstFilterParams params, global const SAMPLE *input, \
      global float *output, global const int *indices, \
      global const real *numbers, global const work *weights, \
      global real *levels, global work *scratch)

#define PASS \
  ((Pass){ params, input, output, indices, numbers, weights, levels, scratch })

typedef struct {
  Pass pass; /* whose input and output are the row's */
  uint index, piece;
  bool is_used;
  real level, gain, offset;
} Row;

/* These are generated. @i is the sample's index in the row. */
INLINE real apply_before_level (const Row *row, int i, real x);
INLINE real apply_after_level (const Row *row, int i, real x);
INLINE real apply_after_core (const Row *row, int i, real x);

INLINE void
sync_team (void)
{
#if LANES > 1
  barrier (CLK_LOCAL_MEM_FENCE);
#endif
}

/* A team beyond the launch's end has to reach the barriers too. It repeats the
 * last one's work, and stores nothing.
 * @team: counted within the launch */
INLINE Row
find_row (Pass pass, uint team)
{
  const GstFilterParams params = pass.params;
  const uint used = min (params.first_team + team, params.end_team - 1);
  const uint index = used / params.n_pieces;
  const uint record = index / params.n_channels;
  const uint channel = index % params.n_channels;

  pass.input += params.input_offset + (ulong) record * params.input_stride +
      pass.indices[2 * channel];
  pass.output += params.output_offset + (ulong) record * params.output_stride +
      pass.indices[2 * channel + 1];
  return (Row){ pass, index, used % params.n_pieces,
    params.first_team + team < params.end_team, 0, pass.numbers[2 * channel],
    pass.numbers[2 * channel + 1] };
}

INLINE Row
open_row (Pass pass, uint team)
{
  Row row = find_row (pass, team);

  if (HAS_LEVEL)
    row.level = pass.levels[row.index];
  return row;
}

#define OPEN_ROW open_row (PASS, get_global_id (0) / LANES)

INLINE real
load_before_level (const Row *row, int i)
{
  const SAMPLE sample = row->pass.input[i];

#if SAMPLE_IS_PAIR
  return apply_before_level (row, i, (real) sample.x + sample.y);
#else
  return apply_before_level (row, i, sample);
#endif
}

INLINE real
load (const Row *row, int i)
{
  return apply_after_level (row, i, load_before_level (row, i));
}

/* Start with zeros. */
typedef struct {
  real value, excess;
} Sum;

/* Floats need Kahan's correction. */
INLINE void
add_to_sum (Sum *sum, real term)
{
#ifdef WITH_DOUBLES
  sum->value += term;
#else
  const real corrected = term - sum->excess;
  const real value = sum->value + corrected;

  sum->excess = value - sum->value - corrected;
  sum->value = value;
#endif
}

/* Returns: the mean of the bin @j, or what one of @lanes adds to it */
INLINE real
average_bin (const Row *row, int j, int lane, int lanes)
{
  const int width = row->pass.params.width;
  Sum sum = { 0, 0 };

  for (int i = lane; i < width; i += lanes)
    add_to_sum (&sum, load (row, j * width + i));
  return sum.value / width;
}

/* @inside: TRUE if @i is known to be within the row */
INLINE real
load_nearest (const Row *row, int i, bool inside)
{
  return load (row, inside ? i : clamp (i, 0, row->pass.params.length - 1));
}

INLINE real
load_or_zero (const Row *row, int i, bool inside)
{
  const real value = load (row, inside ? i : max (i, 0));

  return inside || i >= 0 ? value : 0;
}

/* Returns: the core's input at @j, or at the nearest position that there is
 * @inside: TRUE if @j is known to be between `inside_from` and `inside_to` */
INLINE real
feed (const Row *row, int j, bool inside)
{
  const GstFilterParams params = row->pass.params;
  const int last = params.length - 1;

  if (!inside)
    j = clamp (j, 0, params.feed_length - 1);

#if FEED == GST_FILTER_FEED_PLAIN
  return load (row, j);
#elif FEED == GST_FILTER_FEED_EXTENDED
  const int i = j - params.width;
  const int end = clamp (i, 0, last);

  if (inside || i == end)
    return load (row, i);
  return 2 * load (row, end) - load (row, 2 * end - i);
#elif FEED == GST_FILTER_FEED_REVERSED
  return load (row, last - j);
#elif FEED == GST_FILTER_FEED_TRAPEZOID
  const int earlier = j - params.delay;

  return (load (row, j) - load_or_zero (row, j - params.width, inside)) -
      (load_or_zero (row, earlier, inside) -
          load_or_zero (row, earlier - params.width, inside));
#elif FEED == GST_FILTER_FEED_SMOOTH
  const real newest = load_nearest (row, j, inside);
  const real oldest = load_nearest (row, j - params.width, inside);

  return inside || j > 0 ? newest - oldest : newest * params.width;
#elif FEED == GST_FILTER_FEED_DELTA
  const real difference =
      load (row, j) - load_nearest (row, j - params.width, inside);

  return inside || j >= params.width ? difference : 0;
#elif FEED == GST_FILTER_FEED_REBIN
  return average_bin (row, j, 0, 1);
#elif FEED == GST_FILTER_FEED_RESAMPLE
  const int i = row->pass.indices[params.positions + j];
  const real t = row->pass.numbers[params.fractions + j];
  const real here = load (row, i);
  const real before = load (row, max (i - 1, 0)) - here;
  const real next = load (row, min (i + 1, last)) - here;
  const real after = load (row, min (i + 2, last)) - here;
  const real square = 2 * before + 4 * next - after;
  const real cube = after - before - 3 * next;

  return here + t / 2 * (next - before + t * (square + t * cube));
#endif
}

INLINE bool
is_inside (const Row *row, int start, int size)
{
  return start >= row->pass.params.inside_from &&
      start + size <= row->pass.params.inside_to;
}

/* Stores the core's output at @j, unless that has been cropped. */
INLINE void
store (const Row *row, int j, real value)
{
  const int count = row->pass.params.count;
  const int place = j - row->pass.params.first;
  const int i = FEED == GST_FILTER_FEED_REVERSED ? count - 1 - place : place;

  if (row->is_used && place >= 0 && place < count)
    row->pass.output[i] = (float) apply_after_core (row, i, value);
}

INLINE void
fill_tile (const Row *row, int start, int size, real pivot, local work *tile,
    bool inside)
{
  UNROLL
  for (int k = 0; k < size; k += LANES) {
    if (size % LANES == 0 || k + LANE < size)
      tile[k + LANE] = (work) (feed (row, start + k + LANE, inside) - pivot);
  }
}

/* Gives the team's @tile the feed from @start on, less @pivot. */
INLINE void
read_tile (const Row *row, int start, int size, real pivot, local work *tile)
{
  if (is_inside (row, start, size))
    fill_tile (row, start, size, pivot, tile, true);
  else
    fill_tile (row, start, size, pivot, tile, false);
  sync_team ();
}

/* Stores each lane's STEP consecutive @values, plus @pivot. No lane may still
 * be reading another's part of @tile. */
INLINE void
write_tile (
    const Row *row, int start, const work *values, real pivot, local work *tile)
{
  UNROLL
  for (int j = 0; j < STEP; j++)
    tile[LANE * STEP + j] = values[j];
  sync_team ();

  UNROLL
  for (int k = 0; k < TILE; k += LANES)
    store (row, start + k + LANE, tile[k + LANE] + pivot);
}

/* All work-items of the group must call this.
 * @lanes: a power of two
 * @shared: an entry for each work-item
 * Returns: in the first of each @lanes, the sum of their @value */
INLINE real
add_lanes (real value, int lanes, local real *shared)
{
  for (int gap = lanes / 2; GROUP_SIZE > 1 && gap > 0; gap /= 2) {
    shared[ITEM] = value;
    barrier (CLK_LOCAL_MEM_FENCE);
    if ((ITEM & (lanes - 1)) < gap)
      value += shared[ITEM + gap];
    barrier (CLK_LOCAL_MEM_FENCE);
  }
  return value;
}

#if HAS_LEVEL

/* Finds each row's baseline, with `level_lanes` work-items. Its ranges have
 * `size` samples in all. */
KERNEL (filter_level)
{
  local real shared[GROUP_SIZE];
  const Row row = find_row (PASS, get_global_id (0) / params.level_lanes);
  const int lane = ITEM & (params.level_lanes - 1);
  Sum sum = { 0, 0 };

  for (uint r = 0; r < params.n_ranges; r++) {
    const int2 range = vload2 (r, indices + params.ranges);

    for (int i = range.x + lane; i < range.y; i += params.level_lanes)
      add_to_sum (&sum, load_before_level (&row, i));
  }

  const real total = add_lanes (sum.value, params.level_lanes, shared);

  if (row.is_used && lane == 0)
    levels[row.index] = total / params.size;
}

#endif
