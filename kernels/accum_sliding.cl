/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Sums that overlap, at a cost that does not grow with their size. A work-item
 * walks its lanes through consecutive records.
 *
 * `history` is a ring of the p.records raw records before the launch. After the
 * start or a loss it holds others, but those only reach sums that are left out.
 */

typedef struct {
  global const SAMPLE *input;
  global const SAMPLE *history;
  const GstAccumParams *p;
} stream_t;

/* @index is at least -p.records. */
INLINE values_t
load_record (stream_t stream, int index)
{
  const GstAccumParams *p = stream.p;
  const int slot = (int) p->oldest + index;
  global const SAMPLE *records = index < 0 ? stream.history : stream.input;
  const uint position = index >= 0 ? index
      : slot >= 0                  ? slot
                                   : slot + (int) p->records;

  return load_gated (records + (ulong) position * p->width, p, p->gate.enabled);
}

/* The sums that a walk completes: one at every p.step-th record. */
typedef struct {
  uint index;
  long last_record;
} due_t;

INLINE due_t
first_due (const GstAccumParams *p, int from)
{
  const long first_end = p->start + p->records - 1;
  due_t due;

  due.index = from <= first_end
      ? 0
      : (uint) (from - first_end - 1) / (uint) p->step + 1;
  due.last_record = first_end + due.index * p->step;
  return due;
}

INLINE void
store_due (global OUTPUT *sums, due_t *due, sum_t sum, const GstAccumParams *p)
{
  store_sum (sums, due->index++, sum, p);
  due->last_record += p->step;
}

#if SAMPLE_IS_FLOAT

/* Subtracting the record that leaves would let rounding drift, and a NaN
 * linger. Instead the stream is divided into blocks of p.records, by record
 * number. A sum is the tail of one block and the head of the next, so it only
 * ever adds its own records. The head grows record by record; a block's tails
 * are all made when it is complete, and kept in `tails`. There is one row. */

/* Prepares for record @index, which is @phase records into its block.
 * Returns: the head so far */
INLINE sum_t
enter_block (stream_t stream, global sum_t *tails, int index, int phase)
{
  const int size = stream.p->records;
  sum_t tail = SUM_ZERO;
  sum_t head = SUM_ZERO;

  for (int i = size - 1; i > phase; i--) {
    tail = sum_add (tail, load_record (stream, index - phase - size + i));
    tails[OWN_SLOT (i)] = tail;
  }
  for (int i = index - phase; i < index; i++)
    head = sum_add (head, load_record (stream, i));
  return head;
}

kernel void
accum_sliding (const GstAccumParams p, global const SAMPLE *restrict input,
    global OUTPUT *restrict sums, global const sum_t *restrict carried,
    global sum_t *restrict carry, global const SAMPLE *restrict history,
    global sum_t *restrict tails)
{
  if (FIRST_LANE >= p.width || get_global_id (1) >= p.n_rows)
    return;

  const stream_t stream = { input + p.offset, history, &p };
  due_t due = first_due (&p, 0);
  sum_t head = carried[OWN_SLOT (0)];
  int phase = p.phase;

  for (int i = 0; i < (int) p.count; i++) {
    if (phase == 0 || (i == 0 && p.stale))
      head = enter_block (stream, tails, i, phase);
    head = sum_add (head, load_record (stream, i));
    phase = phase + 1 == p.records ? 0 : phase + 1;

    if (i == due.last_record)
      store_due (sums, &due,
          phase == 0 ? head : pair_add (tails[OWN_SLOT (phase)], head), &p);
  }
  carry[OWN_SLOT (0)] = head;
}

#else

/* Integers can subtract the record that leaves. Dimension 1 picks a segment of
 * the launch. The first goes on from the carried sum; the others start afresh,
 * and are long enough for that to be a small part of their work. */

#define AHEAD 4

kernel void
accum_sliding (const GstAccumParams p, global const SAMPLE *restrict input,
    global OUTPUT *restrict sums, global const sum_t *restrict carried,
    global sum_t *restrict carry, global const SAMPLE *restrict history)
{
  const uint row = get_global_id (1);

  if (FIRST_LANE >= p.width || row >= p.n_rows)
    return;

  const stream_t stream = { input + p.offset, history, &p };
  const int size = p.records;
  const int from = row * p.segment;
  const int to = min (from + p.segment, p.count);
  due_t due = first_due (&p, from);
  sum_t sum = SUM_ZERO;

  if (row == 0 && !p.stale) {
    sum = carried[OWN_SLOT (0)];
  } else {
#pragma unroll 4
    for (int i = from - size; i < from; i++)
      sum = sum_add (sum, load_record (stream, i));
  }

  for (int i = from; i < to; i += AHEAD) {
    sum_t changes[AHEAD];

#pragma unroll
    for (int j = 0; j < AHEAD; j++) {
      const int index = min (i + j, to - 1);

      changes[j] = CONVERT (TOTAL, load_record (stream, index)) -
          CONVERT (TOTAL, load_record (stream, index - size));
    }
#pragma unroll
    for (int j = 0; j < AHEAD; j++) {
      if (i + j < to) {
        sum += changes[j];
        if (i + j == due.last_record)
          store_due (sums, &due, sum, &p);
      }
    }
  }

  if (row == p.n_rows - 1)
    carry[OWN_SLOT (0)] = sum;
}

#endif
