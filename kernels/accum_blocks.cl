/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Sums that do not overlap. Dimension 1 picks the sum, and a work-item adds up
 * its lanes of that sum's records.
 *
 * The first sum may have begun in an earlier launch, and the last may end in a
 * later one. Their partial sums pass through `carried` and `carry`, so that no
 * record is ever copied. */

#define AHEAD 4

/* @n is a constant, at most AHEAD. All the loads come first, so that they are
 * in flight together. */
INLINE sum_t
add_few (sum_t sum, global const SAMPLE *record, uint n,
    const GstAccumParams *p, bool gated)
{
  values_t loaded[AHEAD];

#pragma unroll
  for (uint i = 0; i < AHEAD; i++) {
    if (i < n)
      loaded[i] = load_gated (record + (ulong) i * p->width, p, gated);
  }
#pragma unroll
  for (uint i = 0; i < AHEAD; i++) {
    if (i < n)
      sum = sum_add (sum, loaded[i]);
  }
  return sum;
}

INLINE sum_t
add_records (sum_t sum, global const SAMPLE *record, uint count,
    const GstAccumParams *p, bool gated)
{
  for (; count >= AHEAD; count -= AHEAD, record += (ulong) AHEAD * p->width)
    sum = add_few (sum, record, AHEAD, p, gated);
  for (; count >= 2; count -= 2, record += 2UL * p->width)
    sum = add_few (sum, record, 2, p, gated);
  return count > 0 ? add_few (sum, record, 1, p, gated) : sum;
}

kernel void
accum_blocks (const GstAccumParams p, global const SAMPLE *restrict input,
    global OUTPUT *restrict sums, global const sum_t *restrict carried,
    global sum_t *restrict carry)
{
  const uint row = get_global_id (1);

  if (FIRST_LANE >= p.width || row >= p.n_rows)
    return;

  const long start = p.start + row * p.step;
  const uint from = max (start, 0L);
  const uint to = min (start + p.records, (long) p.count);
  global const SAMPLE *first = input + p.offset + (ulong) from * p.width;
  sum_t sum = SUM_ZERO;

  if (start < 0)
    sum = carried[OWN_SLOT (0)];

  if (p.gate.enabled)
    sum = add_records (sum, first, to - from, &p, true);
  else
    sum = add_records (sum, first, to - from, &p, false);

  if (row < p.n_sums)
    store_sum (sums, row, sum, &p);
  else
    carry[OWN_SLOT (0)] = sum;
}
