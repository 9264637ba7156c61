/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Computes sums of records that do not overlap. Dimension 0 runs along the
 * record, as accum_lanes.cl describes, and dimension 1 selects the sum. A
 * work-item adds up its lanes of all the records of its sum, or of a part of
 * them, as accum_parts.cl describes.
 *
 * The first sum may have begun in an earlier launch, and the last may end in a
 * later one. The kernel reads the first partial sum from `carried` and writes
 * the last to `carry`, so no record is ever copied. */

kernel void
accum_blocks (const GstAccumParams p, global const SAMPLE *restrict input,
    OUTPUT_ARGUMENTS, global const sum_t *restrict carried,
    global sum_t *restrict carry)
{
  DECLARE_PARTS (parts);
  const uint row = OWN_ROW;
  const bool is_wanted = FIRST_LANE < p.width && row < p.n_rows;
  sum_t sum = SUM_ZERO;

  if (is_wanted) {
    const long start = p.start + row * p.step;
    const uint from = max (start, 0L);
    const uint to = min (start + p.records, (long) p.count);
    const part_t part = get_part (to - from);

    if (start < 0 && OWN_PART == 0)
      sum = carried[OWN_SLOT (0)];
    sum = add_records (sum,
        input + p.offset + (ulong) (from + part.first) * p.width, p.width,
        part.count, &p);
  }

  sum = merge_parts (sum, parts);
  if (!is_wanted || OWN_PART > 0)
    return;
  if (row < p.n_sums)
    store_sum (OUTPUTS, row, sum, p.records, &p);
  else
    carry[OWN_SLOT (0)] = sum;
}
