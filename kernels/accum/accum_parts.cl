/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Divides the records of one sum among several work-items, because a few long
 * sums would otherwise leave most of a GPU idle. That is done only for
 * integers, whose sum does not depend on their order.
 *
 * DIVIDED_GROUP is the size of a work-group that does so, or else 0. Such a
 * group has a single row, and its dimension 1 selects a part of the records. */

#if DIVIDED_GROUP
#define OWN_PART ((uint) get_local_id (1))
#define N_PARTS ((uint) get_local_size (1))
#define DECLARE_PARTS(name) local sum_t name[DIVIDED_GROUP]
#else
#define OWN_PART 0U
#define N_PARTS 1U
#define DECLARE_PARTS(name) local sum_t *const name = 0
#endif

/* get_group_id() would ignore the offset of a launch that the host has cut. */
#define OWN_ROW ((uint) (get_global_id (1) / N_PARTS))

typedef struct {
  uint first, count;
} part_t;

/* Returns: the work-item's share of @count records */
INLINE part_t
get_part (uint count)
{
  const uint size = (count + N_PARTS - 1) / N_PARTS;
  const uint first = min (OWN_PART * size, count);
  const part_t part = { first, min (size, count - first) };

  return part;
}

/* Returns the sum of all parts to the first part's work-item. It has a barrier,
 * so the whole work-group must call it. */
INLINE sum_t
merge_parts (sum_t sum, local sum_t *parts)
{
#if DIVIDED_GROUP
  const uint stride = get_local_size (0);

  parts += get_local_id (0);
  parts[OWN_PART * stride] = sum;
  barrier (CLK_LOCAL_MEM_FENCE);
#pragma unroll 1
  for (uint i = 1; OWN_PART == 0 && i < N_PARTS; i++)
    sum += parts[i * stride];
#endif
  return sum;
}
