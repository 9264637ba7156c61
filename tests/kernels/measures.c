/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The kernel that measures records, against plain C. */

#include "measuretrial.h"

#include <math.h>

static gdouble
anything (Format format, guint index, guint length, GRand *rand)
{
  return sample_random (format, rand);
}

static gdouble
ties (Format format, guint index, guint length, GRand *rand)
{
  return g_rand_int_range (rand, 0, (gint) length / 3 + 1) > 0
      ? 3
      : g_rand_int_range (rand, 2, 5);
}

static gdouble
flat (Format format, guint index, guint length, GRand *rand)
{
  return format == F32 ? 0.1 : formats[format].max;
}

static gdouble
extremes (Format format, guint index, guint length, GRand *rand)
{
  if (format == F32)
    return g_rand_boolean (rand) ? 1e30 : -1e30;
  return g_rand_boolean (rand) ? formats[format].min : formats[format].max;
}

static gdouble
ramp (Format format, guint index, guint length, GRand *rand)
{
  return index * MIN (formats[format].max, 1e6) / length;
}

/* A standard deviation of 30, on 3,000,000 or as high as the format goes. */
static gdouble
high_baseline (Format format, guint index, guint length, GRand *rand)
{
  return MIN (formats[format].max - 52, 3e6) +
      g_rand_double_range (rand, -52, 52);
}

static gdouble
at_the_limit (Format format, guint index, guint length, GRand *rand)
{
  return (format == F32 ? 0x1p23 : formats[format].min) +
      g_rand_int_range (rand, 0, 3);
}

static gdouble
outlier_first (Format format, guint index, guint length, GRand *rand)
{
  return index == 0 ? MIN (formats[format].max, 1e7)
                    : g_rand_double_range (rand, 0, 10);
}

static gdouble
tiny (Format format, guint index, guint length, GRand *rand)
{
  return g_rand_double_range (rand, -1e-25, 2e-25);
}

static gdouble
huge (Format format, guint index, guint length, GRand *rand)
{
  return g_rand_double_range (rand, -1e25, 2e25);
}

static gdouble
some_nan (Format format, guint index, guint length, GRand *rand)
{
  return g_rand_int_range (rand, 0, (gint) length / 2 + 2) == 0
      ? NAN
      : sample_random (format, rand);
}

static gdouble
some_not_finite (Format format, guint index, guint length, GRand *rand)
{
  static const gdouble odd[] = { INFINITY, INFINITY, -INFINITY, -INFINITY,
    NAN };

  return g_rand_int_range (rand, 0, (gint) length / 2 + 2) == 0
      ? odd[g_rand_int_range (rand, 0, G_N_ELEMENTS (odd))]
      : sample_random (format, rand);
}

#define RUN(trial, signal, count) \
  measure_trial_run (trial, #signal, signal, count)

static Range
random_range (Bench *bench, gint length)
{
  const gint from = g_rand_int_range (bench->rand, 0, length);

  return (Range){ from, g_rand_int_range (bench->rand, from, length) + 1 };
}

static void
try_signals (Bench *bench, const MeasureShape *shape)
{
  g_autoptr (MeasureTrial) trial = measure_trial_new (bench, shape);
  const guint many = shape->length < 200 ? 300 : 3;
  const guint few = shape->length < 5000 ? 3 : 1;

  RUN (trial, anything, bench_is_simulated () ? 2 : many);
  if (bench_is_simulated ())
    return;
  RUN (trial, ties, many);
  RUN (trial, flat, few);
  RUN (trial, extremes, few);
  RUN (trial, ramp, few);
  RUN (trial, high_baseline, few);
  RUN (trial, at_the_limit, few);
  RUN (trial, outlier_first, few);
}

GST_START_TEST (test_sizes)
{
  static const gint lengths[] = { 1, 3, 15, 16, 17, 129, 1000, 2051, 30000,
    32768, 32769, 70001 };
  g_autoptr (Bench) bench = bench_new (__i__ % 2, __i__);

  for (guint i = 0; i < G_N_ELEMENTS (lengths); i++) {
    const gint length = lengths[i];
    const guint choice = i + __i__;
    MeasureShape shape = { __i__ / 2, length, i % 4 == 1 ? 3 : 1,
      .negative = choice % 4 > 1 };

    if (bench_is_simulated () && length != 17 && length != 2051)
      continue;
    if (choice % 3 == 1) {
      shape.level = 7.25;
      shape.part = random_range (bench, length);
    } else if (choice % 3 == 2) {
      shape.baseline[0] = random_range (bench, length);
      shape.baseline[1] = random_range (bench, length);
    }
    try_signals (bench, &shape);
  }
}
GST_END_TEST

GST_START_TEST (test_odd_floats)
{
  static const gint lengths[] = { 1, 17, 300, 6001, 32769 };
  g_autoptr (Bench) bench = bench_new (__i__, 1);

  for (guint i = 0; i < (bench_is_simulated () ? 3 : G_N_ELEMENTS (lengths));
       i++) {
    const MeasureShape shape = { F32, lengths[i], 1, .negative = i % 2 == 1,
      .part = random_range (bench, lengths[i]) };
    g_autoptr (MeasureTrial) trial = measure_trial_new (bench, &shape);
    const guint count = bench_is_simulated () ? 1 : 12;

    RUN (trial, tiny, count);
    RUN (trial, huge, count);
    RUN (trial, some_nan, count);
    RUN (trial, some_not_finite, count);
  }
}
GST_END_TEST

GST_START_TEST (test_nan_in_the_baseline)
{
  g_autoptr (Bench) bench = bench_new (__i__, 1);
  g_autoptr (MeasureTrial) trial = measure_trial_new (bench,
      &(MeasureShape){
          F32, 100, 1, .baseline = { { 0, 40 } }, .part = { 50, 90 } });

  RUN (trial, some_nan, 20);
}
GST_END_TEST

/* With the baseline taken off, the allowed error is 1e-5 of the noise alone. */
GST_START_TEST (test_noise_on_a_high_baseline)
{
  g_autoptr (Bench) bench = bench_new (__i__ % 2, 2);
  const Format format = __i__ / 2 ? F32 : S32;
  const MeasureShape shapes[] = {
    { format, 30000, 1, .level = 3e6 },
    { format, 30000, 1, .baseline = { { 0, 1000 } }, .part = { 5000, 5020 } },
    { format, 1 << 20, 1, .baseline = { { 0, 100000 } } },
  };

  for (guint i = 0; i < G_N_ELEMENTS (shapes); i++) {
    g_autoptr (MeasureTrial) trial = measure_trial_new (bench, &shapes[i]);

    RUN (trial, high_baseline, shapes[i].length > 30000 ? 1 : 8);
  }
}
GST_END_TEST

static Suite *
measures_suite (void)
{
  Suite *suite = suite_create ("measures");
  TCase *tcase = suite_add_case (suite, "measures");

  /* Signed and unsigned formats of one size differ little: a layout each. */
  for (gint i = 0; i < 2 * N_FORMATS; i++) {
    if (bench_tries_all () || (i != 2 * S8 && i != 2 * U8 + 1 && i != 2 * U16))
      tcase_add_loop_test (tcase, test_sizes, i, i + 1);
  }
  tcase_add_loop_test (tcase, test_odd_floats, 0, 2);
  if (bench_is_simulated ())
    return suite;

  tcase_add_loop_test (tcase, test_nan_in_the_baseline, 0, 2);
  tcase_add_loop_test (tcase, test_noise_on_a_high_baseline, 0, 4);
  return suite;
}

SUITE_MAIN (measures)
