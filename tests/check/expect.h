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
