/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Computes sums of records that do not overlap. Dimension 0 runs along the
 * record, as accum_lanes.cl describes, and dimension 1 selects the sum. A
 * work-item adds up its lanes of all the records of its sum.
 *
 * The first sum may have begun in an earlier launch, and the last may end in a
 * later one. The kernel reads the first partial sum from `carried` and writes
 * the last to `carry`, so no record is ever copied. */

kernel void
accum_blocks (const GstAccumParams p, global const SAMPLE *restrict input,
    OUTPUT_ARGUMENTS, global const sum_t *restrict carried,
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

  sum = add_records (sum, first, p.width, to - from, &p);
  if (row < p.n_sums)
    store_sum (OUTPUTS, row, sum, p.records, &p);
  else
    carry[OWN_SLOT (0)] = sum;
}
