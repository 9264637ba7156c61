/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What every C test adds to gstcheck. */

#pragma once

#include <gst/check/gstcheck.h>

/* As fail_unless(), but cheap enough for every sample: that one writes to a
 * file each time it passes. */
#define expect(condition, ...) \
  G_STMT_START \
  { \
    if (G_UNLIKELY (!(condition))) \
      ck_abort_msg (__VA_ARGS__); \
  } \
  G_STMT_END

/* For numbers of any type. gstcheck's own would hide a variable `first`. */
#define expect_equal(a, b) \
  G_STMT_START \
  { \
    const long double a_value = (long double) (a); \
    const long double b_value = (long double) (b); \
    expect ( \
        a_value == b_value, "%s is %.20Lg, not %.20Lg", #a, a_value, b_value); \
  } \
  G_STMT_END

/* For a call that was given `&error`. */
#define expect_ok(result) \
  expect (result, "%s: %s", #result, error ? error->message : "no error set")

/* For a call that was given `&error`, which this clears. */
#define expect_refusal(result, words) \
  G_STMT_START \
  { \
    expect (!(result), "%s succeeded", #result); \
    expect (error &&strstr (error->message, words), "'%s' lacks '%s'", \
        error ? error->message : "", words); \
    g_clear_error (&error); \
  } \
  G_STMT_END

/* Waits for another thread to make @condition true. */
#define await(condition) \
  G_STMT_START \
  { \
    for (guint naps = 0; !(condition); naps++) { \
      expect (naps < 60000, "waited in vain for %s", #condition); \
      g_usleep (1000); \
    } \
  } \
  G_STMT_END

/* Gives another thread the chance to do what it must not. On a slow machine it
 * may miss that chance, which fails no test. */
static inline void
tempt (void)
{
  g_usleep (30 * G_TIME_SPAN_MILLISECOND);
}

/* Returns: (transfer none): a case of @suite whose timeout only catches hangs,
 * even where a kernel has to be compiled first on a busy machine */
static inline TCase *
suite_add_case (Suite *suite, const gchar *name)
{
  TCase *tcase = tcase_create (name);

  tcase_set_timeout (tcase, 240);
  suite_add_tcase (suite, tcase);
  return tcase;
}

/* As GST_CHECK_MAIN(), whose chatter would be mixed into the TAP output: this
 * one obeys CK_VERBOSITY. */
#define SUITE_MAIN(name) \
  int main (int argc, char **argv) \
  { \
    gst_check_init (&argc, &argv); \
    SRunner *runner = srunner_create (name##_suite ()); \
    srunner_run_all (runner, CK_ENV); \
    const int n_failed = srunner_ntests_failed (runner); \
    srunner_free (runner); \
    return n_failed > 0; \
  }
