/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Adds the rows of a table to histograms with 64-bit counts. It needs doubles.
 *
 * The work-groups take chunks of rows in turn. Neighbouring work-items read
 * neighbouring rows, UNROLL of them each before any is counted.
 *
 * With LOCAL_BITS of 32 or 16, a work-group first counts a chunk in local
 * memory, in counts of that width. With 0 it adds to the global counts
 * directly. A work-item then adds a run of rows in the same bin at once, so
 * that a crowded bin does not make the atomic operations wait for each other.
 *
 * The host also defines GROUP, ROW_SIZE, N_VARIABLES, X_BINS, Y_BINS (0 for one
 * axis), and N_BINS for all histograms together. */

typedef struct {
  double values[N_VARIABLES];
} variables_t;

typedef struct {
  double cut, x, y;
  int histogram; /* -1 if the row's keys have none */
} entry_t;

/* NVIDIA's compiler would copy a constant initialiser through memory for each
 * row, which doubles the kernel's time. */
INLINE entry_t
start_entry (void)
{
  entry_t entry;

  entry.cut = 1;
  entry.x = entry.y = 0;
  entry.histogram = 0;
  return entry;
}

/* The host generates this. */
INLINE entry_t read_entry (global const uchar *row, const double *variables);

#define PER_WORD (LOCAL_BITS == 16 ? 2 : 1)
#define N_WORDS (LOCAL_BITS ? (N_BINS + PER_WORD - 1) / PER_WORD : 1)

#if GROUP == 1
#define ADD_LOCAL(word, n) (*(word) += (n))
#else
#define ADD_LOCAL(word, n) atomic_add (word, n)
#endif

/* The bins are no longer needed when the work-group joins its totals. */
typedef union {
  uint words[N_WORDS];
  struct {
    double extremes[GROUP][GST_HISTOGRAM_N_EXTREMES];
    uint left_out[GST_HISTOGRAM_N_REASONS];
  } totals;
} scratch_t;

/* What one work-item has seen. */
typedef struct {
  uint place, run; /* of its latest rows, which are not in the global counts */
  uint left_out[GST_HISTOGRAM_N_REASONS];
  double extremes[GST_HISTOGRAM_N_EXTREMES];
} tally_t;

/* OpenCL 1.2 has atomic operations on 32 bits only. The one addition that makes
 * the low half wrap around also adds the carry. */
INLINE void
add_to_count (global ulong *count, uint n)
{
  volatile global uint *halves = (volatile global uint *) count;

  if (atomic_add (halves, n) > UINT_MAX - n)
    atomic_inc (halves + 1);
}

/* Estimates the nearest edge, and compares the value with that. The edges are
 * rounded as numpy.linspace rounds them. For a value outside the range, the
 * result is some bin.
 *
 * Adding 2^52 rounds to a whole number, and leaves that in the low bits. A GPU
 * takes several times as long for a conversion. */
INLINE uint
find_bin (double value, GstHistogramAxisParams axis, uint n_bins)
{
  const double shifted = (value - axis.from) * axis.scale + 0x1p52;
  const double edge = (shifted - 0x1p52) * axis.step + axis.from;

  return min ((uint) as_ulong (shifted) - (value < edge), n_bins - 1);
}

/* Returns: the entry's bin among those of all histograms */
INLINE uint
find_place (entry_t entry, const GstHistogramParams *p)
{
  const uint place =
      entry.histogram * X_BINS + find_bin (entry.x, p->axes[0], X_BINS);

  return Y_BINS ? place * Y_BINS + find_bin (entry.y, p->axes[1], Y_BINS)
                : place;
}

INLINE bool
is_in_range (double value, GstHistogramAxisParams axis)
{
  return (value >= axis.from) & (value <= axis.to);
}

INLINE bool
has_place (entry_t entry, const GstHistogramParams *p)
{
  return (fabs (entry.cut) > 0) & (entry.histogram >= 0) &
      is_in_range (entry.x, p->axes[0]) &
      (!Y_BINS | is_in_range (entry.y, p->axes[1]));
}

/* @entry: one that has no place */
INLINE uint
find_reason (entry_t entry, const GstHistogramParams *p)
{
  return entry.cut == 0                   ? GST_HISTOGRAM_CUT
      : isnan (entry.cut)                 ? GST_HISTOGRAM_CUT_NAN
      : entry.histogram < 0               ? GST_HISTOGRAM_STRAY
      : isnan (entry.x) | isnan (entry.y) ? GST_HISTOGRAM_NAN_VALUE
      : entry.x < p->axes[0].from         ? GST_HISTOGRAM_BELOW
      : entry.x > p->axes[0].to           ? GST_HISTOGRAM_ABOVE
      : entry.y < p->axes[1].from         ? GST_HISTOGRAM_Y_BELOW
                                          : GST_HISTOGRAM_Y_ABOVE;
}

INLINE void
note_extremes (double *extremes, double value, bool is_kept)
{
  const bool counts = is_kept & (fabs (value) < INFINITY);

  extremes[0] = counts & (value > extremes[0]) ? value : extremes[0];
  extremes[1] = counts & (-value > extremes[1]) ? -value : extremes[1];
}

INLINE void
end_run (tally_t *tally, global ulong *counts)
{
  if (tally->run > 0)
    add_to_count (counts + tally->place, tally->run);
  tally->run = 0;
}

INLINE void
count_in_place (
    uint place, tally_t *tally, local scratch_t *scratch, global ulong *counts)
{
#if LOCAL_BITS
  ADD_LOCAL (&scratch->words[place / PER_WORD], 1u << (place % PER_WORD * 16));
#else
  if (place != tally->place)
    end_run (tally, counts);
  tally->place = place;
  tally->run++;
#endif
}

/* The array stays in registers only if all its indices are constants. */
INLINE void
count_left_out (uint reason, tally_t *tally)
{
#pragma unroll
  for (uint i = 0; i < GST_HISTOGRAM_N_REASONS; i++)
    tally->left_out[i] += reason == i;
}

/* A row without a place is read again afterwards, which keeps the unrolled loop
 * short. */
INLINE void
count_chunk (const GstHistogramParams *p, const double *variables,
    global const uchar *rows, uint first, tally_t *tally,
    local scratch_t *scratch, global ulong *counts)
{
  const uint end = min (first + p->chunk, p->n_rows);

  for (uint i = first + get_local_id (0); i < end; i += UNROLL * GROUP) {
    entry_t entries[UNROLL];
    uint left_out = 0; /* a bit for each of those */

#pragma unroll
    for (uint k = 0; k < UNROLL; k++)
      entries[k] = read_entry (
          rows + (ulong) min (i + k * GROUP, end - 1) * ROW_SIZE, variables);

#pragma unroll
    for (uint k = 0; k < UNROLL; k++) {
      const entry_t entry = entries[k];
      const uint place = find_place (entry, p);
      const bool is_counted = (i + k * GROUP < end) & has_place (entry, p);

      note_extremes (tally->extremes, entry.x, fabs (entry.cut) > 0);
      if (Y_BINS)
        note_extremes (tally->extremes + 2, entry.y, fabs (entry.cut) > 0);
      left_out |= !is_counted << k;
      if (is_counted)
        count_in_place (place, tally, scratch, counts);
    }

#pragma unroll 1
    for (uint row = i; left_out && row < end; left_out >>= 1, row += GROUP) {
      global const uchar *start = rows + (ulong) row * ROW_SIZE;

      if (left_out & 1)
        count_left_out (find_reason (read_entry (start, variables), p), tally);
    }
  }
  end_run (tally, counts);
}

/* Adds the local counts to the global ones, and sets them to zero. */
INLINE void
move_counts (local scratch_t *scratch, global ulong *counts)
{
  for (uint i = get_local_id (0); i < N_WORDS; i += GROUP) {
    const uint word = scratch->words[i];
    const uint low = PER_WORD == 2 ? word & 0xffff : word;

    scratch->words[i] = 0;
    if (low > 0)
      add_to_count (counts + i * PER_WORD, low);
    if (word > low)
      add_to_count (counts + i * PER_WORD + 1, word >> 16);
  }
}

INLINE void
join_tallies (
    const tally_t *tally, local scratch_t *scratch, global ulong *counts)
{
  const uint own = get_local_id (0);
  global ulong *extremes = counts + N_BINS + GST_HISTOGRAM_N_REASONS +
      get_group_id (0) * GST_HISTOGRAM_N_EXTREMES;

  for (uint i = own; i < GST_HISTOGRAM_N_REASONS; i += GROUP)
    scratch->totals.left_out[i] = 0;
#pragma unroll
  for (uint i = 0; i < GST_HISTOGRAM_N_EXTREMES; i++)
    scratch->totals.extremes[own][i] = tally->extremes[i];
  barrier (CLK_LOCAL_MEM_FENCE);

#pragma unroll
  for (uint i = 0; i < GST_HISTOGRAM_N_REASONS; i++) {
    if (tally->left_out[i] > 0)
      ADD_LOCAL (&scratch->totals.left_out[i], tally->left_out[i]);
  }
  barrier (CLK_LOCAL_MEM_FENCE);

  for (uint i = own; i < GST_HISTOGRAM_N_REASONS; i += GROUP) {
    if (scratch->totals.left_out[i] > 0)
      add_to_count (counts + N_BINS + i, scratch->totals.left_out[i]);
  }
  for (uint i = own; i < GST_HISTOGRAM_N_EXTREMES; i += GROUP) {
    double most = -INFINITY;

    for (uint item = 0; item < GROUP; item++)
      most = fmax (most, scratch->totals.extremes[item][i]);
    if (most > -INFINITY)
      extremes[i] = max (extremes[i], GST_HISTOGRAM_ENCODE (as_ulong (most)));
  }
}

kernel __attribute__ ((reqd_work_group_size (GROUP, 1, 1))) void
count_rows (const GstHistogramParams p, const variables_t variables,
    global const uchar *restrict input, global ulong *restrict counts)
{
  local scratch_t scratch;
  tally_t tally = { 0, 0, { 0 },
    { -INFINITY, -INFINITY, -INFINITY, -INFINITY } };

  for (uint i = get_local_id (0); i < N_WORDS; i += GROUP)
    scratch.words[i] = 0;
  barrier (CLK_LOCAL_MEM_FENCE);

  for (uint first = get_group_id (0) * p.chunk; first < p.n_rows;
       first += get_num_groups (0) * p.chunk) {
    count_chunk (&p, variables.values, input + p.offset, first, &tally,
        &scratch, counts);
#if LOCAL_BITS
    barrier (CLK_LOCAL_MEM_FENCE);
    move_counts (&scratch, counts);
    barrier (CLK_LOCAL_MEM_FENCE);
#endif
  }
  join_tallies (&tally, &scratch, counts);
}
