/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Sums that do not overlap. Dimension 1 picks the sum, and a work-item adds up
 * its lanes of that sum's records.
 *
 * The first sum may have begun in an earlier launch, and the last may end in a
 * later one. Their partial sums pass through `carried` and `carry`, so that no
 * record is ever copied. */

/* All the loads come first, so that they are in flight together. */
#define ADD_RECORDS(n) \
  do { \
    values_t loaded[n]; \
    _Pragma ("unroll") for (uint i = 0; i < n; i++) loaded[i] = \
        load_gated (record + (ulong) i * p->width, p, gated); \
    _Pragma ("unroll") for (uint i = 0; i < n; i++) sum = \
        sum_add (sum, loaded[i]); \
    record += (ulong) n * p->width; \
  } while (0)

INLINE sum_t
add_records (sum_t sum, global const SAMPLE *record, uint count,
    const GstAccumParams *p, bool gated)
{
  for (; count >= 4; count -= 4)
    ADD_RECORDS (4);
  if (count & 2)
    ADD_RECORDS (2);
  if (count & 1)
    ADD_RECORDS (1);
  return sum;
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
