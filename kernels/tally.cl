/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Finishes the measures of a launch's records and tallies them, for each block
 * of a batch, so that only the tallies go to the host. It needs doubles; where
 * a device has none, the host does the same work.
 *
 * A series is one cell of one channel. In `tally`, neighbouring work-items have
 * neighbouring series, then neighbouring lanes; lane l takes records l,
 * l + lanes, ... of the block in dimension 1. A block that the launch leaves
 * unfinished is carried over lane by lane, so that the order of operations
 * never changes. `join_lanes` has a work-item for each series of each block. */

INLINE GstMeasureSummary
summarise (GstMeasureSpan set, global const GstMeasureSpan *spans,
    global const GstMeasureWindow *windows,
    global const GstMeasureMoments *moments)
{
  GstMeasureSummary summary = { 0 };

  for (uint s = set.first; s < set.end; s++) {
    for (uint w = spans[s].first; w < spans[s].end; w++) {
      if (summary.count == 0)
        summary_read (&summary, SAMPLE_IS_FLOAT, windows[w].from, moments + w);
      else
        summary_append (
            &summary, SAMPLE_IS_FLOAT, windows[w].from, moments + w);
    }
  }
  return summary;
}

/* The host defines FORMULAS as a bit for each formula in use. */
#define TRY_FORMULA(name) \
  if ((FORMULAS >> GST_MEASURE_FORMULA_##name & 1) && \
      cell->formula == GST_MEASURE_FORMULA_##name) \
    return measure_##name (&signal);

INLINE double
evaluate (const GstMeasureCell *cell, global const GstMeasureSpan *spans,
    global const GstMeasureWindow *windows,
    global const GstMeasureMoments *moments,
    global const GstMeasureFinding *findings)
{
  const GstMeasureSummary samples =
      summarise (cell->samples, spans, windows, moments);
  const GstMeasureSummary baseline =
      summarise (cell->baseline, spans, windows, moments);
  const GstMeasureSignal signal = { cell, &samples,
    baseline.count > 0 ? summary_get_mean (&baseline) : cell->baseline_level,
    findings };

  GST_MEASURE_FORMULAS (TRY_FORMULA)
  return NAN;
}

kernel void
tally (const GstMeasureTallyParams p,
    global const GstMeasureMoments *restrict moments,
    global const GstMeasureWindow *restrict windows,
    global const GstMeasureSpan *restrict spans,
    global const GstMeasureCell *restrict cells,
    global const GstMeasureTally *restrict carried,
    global GstMeasureTally *restrict to_carry,
    global GstMeasureTally *restrict lanes)
{
  const uint n_series = p.channels * p.n_cells;
  const uint own = get_global_id (0);
  const uint block = get_global_id (1);

  if (own >= p.lanes * n_series || block >= p.n_blocks)
    return;

  /* In record numbers from the start of the first record's batch. */
  const uint per_batch = (p.batch - 1) / GST_MEASURE_BLOCK + 1;
  const uint number = p.place / GST_MEASURE_BLOCK + block;
  const ulong batch_start = (ulong) (number / per_batch) * p.batch;
  const ulong start = batch_start + number % per_batch * GST_MEASURE_BLOCK;
  const ulong end = min (min (start + GST_MEASURE_BLOCK, batch_start + p.batch),
      (ulong) p.place + p.count);
  const uint lane = own / n_series;
  const uint skipped = block == 0 ? p.place - (uint) start : 0;

  const uint channel = own % n_series / p.n_cells;
  const GstMeasureCell cell = cells[own % p.n_cells];
  global const GstMeasureFinding *findings =
      (global const GstMeasureFinding *) (moments +
          (ulong) p.count * p.channels * p.n_windows);
  GstMeasureTally sum = { 0 };

  if (block == 0 && p.continues)
    sum = carried[own];

  for (ulong record = start + skipped + ((lane - skipped) & (p.lanes - 1));
       record < end; record += p.lanes) {
    const uint row = (uint) (record - p.place) * p.channels + channel;

    tally_add (&sum,
        evaluate (&cell, spans, windows, moments + (ulong) row * p.n_windows,
            findings + (ulong) row * p.n_probes));
  }

  lanes[(ulong) block * p.lanes * n_series + own] = sum;
  if (block == p.n_blocks - 1)
    to_carry[own] = sum;
}

kernel void
join_lanes (const GstMeasureTallyParams p,
    global const GstMeasureTally *restrict lanes,
    global GstMeasureTally *restrict blocks)
{
  const uint n_series = p.channels * p.n_cells;
  const uint own = get_global_id (0);
  const uint block = own / n_series;
  GstMeasureTally sum = { 0 };

  if (block >= p.n_blocks)
    return;

  lanes += (ulong) block * p.lanes * n_series + own % n_series;
  for (uint lane = 0; lane < p.lanes; lane++)
    tally_merge (&sum, lanes[(ulong) lane * n_series]);
  blocks[own] = sum;
}
