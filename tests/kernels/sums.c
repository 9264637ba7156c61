/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The kernels that sum records, against plain C. */

#include "sumtrial.h"

#include <math.h>

typedef enum {
  CPU = 1 << 0,
  GPU_ALIGNED = 1 << 1, /* widths that are multiples of 4 */
  GPU_SPREAD = 1 << 2,  /* the others */
  ANY = CPU | GPU_ALIGNED | GPU_SPREAD,
} Layout;

typedef enum {
  BLOCKS,
  SLIDING,
  WHOLE,
} Kind;

typedef enum {
  SUM,
  AVERAGE,
  INT32,
} Result;

/* Each of these is a kernel of its own in each layout. */
typedef struct {
  Format format;
  Kind kind;
  Result result;
  Layout layouts;
} Variant;

static const Variant chosen[] = {
  { S16, BLOCKS, SUM, ANY },
  { S16, SLIDING, SUM, ANY },
  { F32, BLOCKS, SUM, ANY },
  { F32, SLIDING, SUM, ANY },
  { F32, WHOLE, SUM, ANY },
  { S32, BLOCKS, SUM, CPU | GPU_ALIGNED },
  { S32, WHOLE, SUM, CPU | GPU_ALIGNED },
  { S32, SLIDING, AVERAGE, GPU_SPREAD },
  { S8, SLIDING, INT32, GPU_ALIGNED },
  { U8, BLOCKS, INT32, CPU },
  { U16, WHOLE, AVERAGE, GPU_SPREAD },
  { F32, BLOCKS, AVERAGE, GPU_ALIGNED },
};

#define N_COMBINATIONS (N_FORMATS * 3 * 3)

static const struct {
  guint length, channels;
} sizes[] = { { 1, 1 }, { 4, 1 }, { 3, 1 }, { 16, 1 }, { 15, 1 }, { 17, 1 },
  { 6, 2 }, { 43, 3 }, { 516, 1 }, { 2051, 1 }, { 32772, 1 }, { 32769, 1 } };

static const struct {
  guint records, step;
} windows[][7] = {
  [BLOCKS] = { { 4, 4 }, { 1, 1 }, { 3, 5 }, { 7, 7 }, { 2, 2 }, { 1, 3 },
      { 21, 21 } },
  [SLIDING] = { { 4, 1 }, { 2, 1 }, { 5, 2 }, { 7, 6 }, { 3, 1 }, { 6, 4 },
      { 21, 1 } },
  [WHOLE] = { { 0, 1 }, { 0, 1 }, { 0, 1 }, { 0, 1 }, { 0, 1 }, { 0, 1 },
      { 0, 1 } },
};

static void
try_streams (Bench *bench, const SumShape *shape)
{
  g_autoptr (SumTrial) trial = sum_trial_new (bench, shape);
  const guint width = shape->length * shape->channels;
  const guint few = 3 * MAX (shape->records, shape->step) + 5;
  const guint many = bench_is_simulated () ? 140 : 700;

  /* A launch of many records has several segments, if the sums slide. */
  sum_trial_run (trial, &(SumStream){ .count = width < 20 ? many : few });
  sum_trial_run (trial,
      &(SumStream){ .count = few, .first = G_MAXUINT32 - 1, .gates = 1 });
  if (width > (bench_is_simulated () ? 20 : 3000))
    return;
  sum_trial_run (trial, &(SumStream){ .count = 3 * few, .gates = 7 });
  sum_trial_run (trial,
      &(SumStream){ .count = 3 * few, .first = 5, .jumps = TRUE, .gates = 2 });
}

static void
sweep (const Variant *variant, gboolean as_gpu, guint seed)
{
  g_autoptr (Bench) bench = bench_new (as_gpu, seed);

  for (guint i = 0; i < G_N_ELEMENTS (sizes); i++) {
    const guint width = sizes[i].length * sizes[i].channels;
    const Layout on_gpu = width % 4 == 0 ? GPU_ALIGNED : GPU_SPREAD;
    const guint window = (i + seed + as_gpu) % G_N_ELEMENTS (windows[0]);
    const SumShape shape = { variant->format, sizes[i].length,
      sizes[i].channels, windows[variant->kind][window].records,
      windows[variant->kind][window].step, variant->result == AVERAGE,
      variant->result == INT32 };

    if (bench_is_simulated () && width != 4 && width != 17 && width != 129)
      continue;
    if (variant->layouts & (as_gpu ? on_gpu : CPU))
      try_streams (bench, &shape);
  }
}

GST_START_TEST (test_chosen_variant)
{
  sweep (&chosen[__i__ / 2], __i__ % 2, __i__);
}
GST_END_TEST

GST_START_TEST (test_combination)
{
  Variant variant = { __i__ / 9, __i__ / 3 % 3, __i__ % 3, ANY };

  /* A sum that might not fit in S32LE is tested as F32LE, with another seed. */
  if (variant.result == INT32 &&
      (variant.format >= S32 || variant.kind == WHOLE))
    variant.result = SUM;
  sweep (&variant, FALSE, 100 + __i__);
  sweep (&variant, TRUE, 100 + __i__);
}
GST_END_TEST

static gdouble
greatest_int16 (guint record, guint index, GRand *rand)
{
  return 32767;
}

static gdouble
least_int16 (guint record, guint index, GRand *rand)
{
  return -32768;
}

static gdouble
extreme_int32 (guint record, guint index, GRand *rand)
{
  const gboolean least = index % 3 == 2 ? record % 2 == 1 : index % 3 == 1;

  return least ? G_MININT32 : G_MAXINT32;
}

static gdouble
run_once (Bench *bench, SumShape shape, SumStream stream)
{
  g_autoptr (SumTrial) trial = sum_trial_new (bench, &shape);

  return sum_trial_run (trial, &stream);
}

GST_START_TEST (test_integers_neither_wrap_nor_drift)
{
  g_autoptr (Bench) bench = bench_new (__i__, 1);
  const struct {
    guint records;
    gdouble (*sample) (guint record, guint index, GRand *rand);
    gfloat sum;
  } cases[] = {
    { 100, greatest_int16, 3276700.f },
    { 100, least_int16, -3276800.f },
    { 30000, greatest_int16, 983010000.f },
    { 65536, least_int16, -2147483648.f }, /* the last that fits 32 bits */
    { 65537, least_int16, -2147516416.f },
    { 70000, greatest_int16, 2293690000.f },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    const guint n = cases[i].records;

    fail_unless (
        run_once (bench, (SumShape){ S16, 4, 1, n, n },
            (SumStream){ n, .sample = cases[i].sample }) == cases[i].sum);
  }
  run_once (bench, (SumShape){ S32, 12, 1, 1000, 1000 },
      (SumStream){ 2000, .sample = extreme_int32 });
}
GST_END_TEST

static gdouble
sometimes_not_finite (guint record, guint index, GRand *rand)
{
  static const gdouble odd[] = { NAN, INFINITY, -INFINITY };

  return record < 40 && g_rand_int_range (rand, 0, 12) == 0
      ? odd[g_rand_int_range (rand, 0, G_N_ELEMENTS (odd))]
      : sample_random (F32, rand);
}

static gdouble
tiny_or_huge (guint record, guint index, GRand *rand)
{
  return g_rand_double_range (rand, -1, 1) * (index % 2 ? 1e-25 : 1e25);
}

static gdouble
spike_then_noise (guint record, guint index, GRand *rand)
{
  return record == index ? 1e30 : g_rand_double (rand);
}

GST_START_TEST (test_float_sum_sees_only_its_window)
{
  g_autoptr (Bench) bench = bench_new (__i__ % 2, 2);
  const SumShape shape = { F32, 21, 1, 5, __i__ / 2 ? 1 : 5 };
  g_autoptr (SumTrial) trial = sum_trial_new (bench, &shape);

  fail_unless (isfinite (sum_trial_run (
      trial, &(SumStream){ 50, .sample = sometimes_not_finite })));
  fail_unless (sum_trial_run (
                   trial, &(SumStream){ 50, .sample = spike_then_noise }) < 5);
  sum_trial_run (trial, &(SumStream){ 50, .sample = tiny_or_huge });
}
GST_END_TEST

static gdouble
noise_on_baseline (guint record, guint index, GRand *rand)
{
  return 3e6 + g_rand_double_range (rand, -52, 52);
}

GST_START_TEST (test_long_float_sums_are_compensated)
{
  g_autoptr (Bench) bench = bench_new (__i__, 3);

  fail_unless (
      run_once (bench, (SumShape){ F32, 4, 1, 0, 1 },
          (SumStream){ 30000, .sample = greatest_int16 }) == 983010000.f);
  run_once (bench, (SumShape){ F32, 8, 1, 20000, 20000 },
      (SumStream){ 40000, .sample = noise_on_baseline });
  run_once (bench, (SumShape){ F32, 8, 1, 3000, 700 },
      (SumStream){ 10000, .sample = noise_on_baseline });
}
GST_END_TEST

/* For these sums a GPU prefetches many records, and must not read beyond the
 * end of the input. */
GST_START_TEST (test_long_sums_with_gates_and_gaps)
{
  g_autoptr (Bench) bench = bench_new (TRUE, 5);

  run_once (bench, (SumShape){ F32, 130 + __i__, 1, 288, 299 },
      (SumStream){ 887, .gates = 3 });
}
GST_END_TEST

GST_START_TEST (test_long_sliding_launches)
{
  g_autoptr (Bench) bench = bench_new (__i__, 4);

  run_once (
      bench, (SumShape){ S16, 36, 1, 100, 1 }, (SumStream){ 2500, .gates = 2 });
  run_once (bench, (SumShape){ S16, 1, 1, 3, 2 }, (SumStream){ 70000 });
  run_once (bench, (SumShape){ S16, 6001, 1, 10, 3 }, (SumStream){ 400 });
}
GST_END_TEST

/* A launch of sums that do not overlap may have over 32,768 records. */
GST_START_TEST (test_long_launches_of_short_records)
{
  g_autoptr (Bench) bench = bench_new (__i__, 6);

  run_once (bench, (SumShape){ S16, 1, 1, 3, 3 }, (SumStream){ 100000 });
  run_once (bench, (SumShape){ F32, 4, 1, 2, 5 }, (SumStream){ 70000 });
}
GST_END_TEST

static void
try_cycles (Bench *bench, SumShape shape)
{
  static const guint cycles[] = { 3, 1, 23 };
  const guint n_cycles = bench_is_simulated () ? 1 : G_N_ELEMENTS (cycles);

  shape.step = shape.records;
  for (guint i = 0; i < n_cycles; i++) {
    shape.cycle = cycles[i];

    g_autoptr (SumTrial) trial = sum_trial_new (bench, &shape);
    const guint count =
        shape.cycle * (shape.records > 0 ? 5 * shape.records : 45) + 2;

    for (gint selected = FALSE; selected <= TRUE; selected++) {
      sum_trial_run (
          trial, &(SumStream){ count, .gates = 5, .selected = selected });
      sum_trial_run (trial,
          &(SumStream){
              count, G_MAXUINT32 - 1, .jumps = TRUE, .selected = selected });
    }
  }
}

/* The first two are kernels that the sums of all records use too. In the second
 * and the last, several work-items share each sum. */
static const SumShape cycle_shapes[] = {
  { F32, 6, 2, 0 },
  { U16, 17, 1, 0, .average = TRUE },
  { S16, 6, 2, 5 },
  { S16, 6, 2, 67 },
};

GST_START_TEST (test_cycles)
{
  g_autoptr (Bench) bench = bench_new (TRUE, __i__);

  try_cycles (bench, cycle_shapes[__i__]);
}
GST_END_TEST

GST_START_TEST (test_cycles_of_every_format)
{
  g_autoptr (Bench) bench = bench_new (__i__ % 2, __i__);
  const Format format = __i__ / 2;

  try_cycles (bench, (SumShape){ format, 43, 3, 1 });
  try_cycles (bench, (SumShape){ format, 36, 1, 70, .average = TRUE });
}
GST_END_TEST

static Suite *
sums_suite (void)
{
  Suite *suite = suite_create ("sums");
  TCase *tcase = suite_add_case (suite, "sums");

  for (guint i = 0; i < 2 * G_N_ELEMENTS (chosen); i++) {
    if (chosen[i / 2].layouts & (i % 2 ? GPU_ALIGNED | GPU_SPREAD : CPU))
      tcase_add_loop_test (tcase, test_chosen_variant, i, i + 1);
  }
  tcase_add_loop_test (tcase, test_float_sum_sees_only_its_window, 0, 4);
  tcase_add_loop_test (tcase, test_long_sums_with_gates_and_gaps, 0, 2);
  tcase_add_loop_test (tcase, test_cycles, 0, G_N_ELEMENTS (cycle_shapes));
  if (bench_is_simulated ())
    return suite;

  tcase_add_loop_test (tcase, test_integers_neither_wrap_nor_drift, 0, 2);
  tcase_add_loop_test (tcase, test_long_float_sums_are_compensated, 0, 2);
  tcase_add_loop_test (tcase, test_long_sliding_launches, 0, 2);
  tcase_add_loop_test (tcase, test_long_launches_of_short_records, 0, 2);
  if (bench_tries_all ()) {
    tcase_add_loop_test (tcase, test_combination, 0, N_COMBINATIONS);
    tcase_add_loop_test (tcase, test_cycles_of_every_format, 0, 2 * N_FORMATS);
  }
  return suite;
}

SUITE_MAIN (sums)
