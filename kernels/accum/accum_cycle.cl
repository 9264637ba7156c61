/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Computes a sum for each setting of a cycle. The sum of all records is a cycle
 * of one setting. Dimension 0 runs along the record, as accum_lanes.cl
 * describes. Dimension 1 selects a row, which is what the launch adds to one
 * sum. The first p.n_sums rows are stored as results, and the others are
 * carried to a later launch. Several work-items may share a row, as
 * accum_parts.cl describes.
 *
 * If the records are consecutive, the rows follow from the parameters.
 * Neighbouring rows then read neighbouring records, as if those were one longer
 * record. Otherwise the host lists the rows, and the records of each.
 *
 * `carried` and `carry` have a partial sum for each setting. They are the same
 * buffer unless a block ends in the launch, so that a short launch need not
 * copy the sums of the settings that it has no record for. */

/* Describes row @index of consecutive records, whose `first` is a record of the
 * launch. The first block's rows start with the setting of the launch's first
 * record.
 * @output: (out): where its result goes */
INLINE GstAccumRow
compute_row (uint index, uint *output, const GstAccumParams *p)
{
  const uint block = index / p->cycle;
  const uint place = index - block * p->cycle;
  const uint end = min (p->first_end + block * p->block_size, p->count);
  GstAccumRow row;

  if (block == 0) {
    row.first = place;
    row.setting = place + p->phase;
    row.setting -= row.setting >= p->cycle ? p->cycle : 0;
  } else {
    row.first = p->first_end + (block - 1) * p->block_size + place;
    row.setting = place;
  }
  row.count = (end + p->cycle - 1 - row.first) / p->cycle;
  row.is_carried = block == 0 && row.setting < p->n_carried;
  row.divisor = p->records;
  *output = block * p->cycle + row.setting;
  return row;
}

/* Adds the @count records whose places in the launch are in @list. */
INLINE sum_t
add_listed (sum_t sum, global const SAMPLE *input, global const uint *list,
    uint count, const GstAccumParams *p)
{
  uint i = 0;

  for (; count - i >= AHEAD; i += AHEAD) {
    values_t loaded[AHEAD];

#pragma unroll
    for (uint j = 0; j < AHEAD; j++)
      loaded[j] =
          load_lanes (get_record (input, p->width, list[i + j]), p->width);
#pragma unroll
    for (uint j = 0; j < AHEAD; j++)
      sum = sum_add (
          sum, p->gate.enabled ? apply_gate (loaded[j], p) : loaded[j]);
  }
  for (; i < count; i++)
    sum = add_few (
        sum, get_record (input, p->width, list[i]), 0, 1, p, p->gate.enabled);
  return sum;
}

kernel void
accum_cycle (const GstAccumParams p, global const SAMPLE *restrict input,
    OUTPUT_ARGUMENTS, global const sum_t *carried, global sum_t *carry,
    global const GstAccumRow *restrict rows, global const uint *restrict list)
{
  DECLARE_PARTS (parts);
  const uint index = OWN_ROW;
  const bool is_wanted = FIRST_LANE < p.width && index < p.n_rows;
  uint output = index;
  GstAccumRow row = { 0 };
  sum_t sum = SUM_ZERO;

  if (is_wanted) {
    row = p.is_listed ? rows[index] : compute_row (index, &output, &p);
    if (row.is_carried && OWN_PART == 0)
      sum = carried[OWN_SLOT (row.setting)];

    const part_t part = get_part (row.count);

    input += p.offset;
    if (p.is_listed)
      sum = add_listed (
          sum, input, list + row.first + part.first, part.count, &p);
    else
      sum = add_records (sum,
          get_record (input, p.width, row.first + part.first * p.cycle),
          p.cycle * p.width, part.count, &p);
  }

  sum = merge_parts (sum, parts);
  if (!is_wanted || OWN_PART > 0)
    return;
  if (index < p.n_sums)
    store_sum (OUTPUTS, output, sum, row.divisor, &p);
  else
    carry[OWN_SLOT (row.setting)] = sum;
}
