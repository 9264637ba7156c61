/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Checks a lab's set-up with its own card, and prints a report.
 *
 * The command runs itself once for each step. The report therefore ends in time
 * even if a driver hangs or crashes, and each step finds the card and the
 * aperture as a new pipeline would. */

#include "check/gstsetup.h"
#include "clrecords/gstclrecords.h"
#include "core/records/gstrecorddecimal.h"

#include <gio/gio.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>

#define PROGRAM "gst-clrecords-check"

/* In seconds. The default timeout is the two runs and SPARE_TIME. With the wait
 * for a killed step, that is under a minute. */
#define DEFAULT_DURATION 10
#define SPARE_TIME 38
#define KILL_TIME 1
#define MIN_TIME 0.01
#define MAX_TIME 1e6

#define POLL_INTERVAL_MS 50

enum {
  STATUS_PASSED,
  STATUS_FAILED,
  STATUS_USAGE,
  STATUS_INCOMPLETE,

  /* A step exits with this plus its findings. A library that ends the process
   * is unlikely to use such a status. */
  STATUS_OF_STEP = 16,
};

static const struct {
  const gchar *topic;
  const gchar *activity;
  guint (*run) (const GstSetup *setup);
} steps[] = {
  { "Device", "examining the device", gst_setup_check_device },
  { "Writes", "checking the card's data", gst_setup_check_data },
  { "Rate", "measuring the rate and the losses", gst_setup_check_rate },
};

typedef struct {
  gboolean version;
  gdouble duration;
  gdouble timeout;

  /* The command passes these to itself. Steps count from 1. */
  gint step;
  gint findings;
} Options;

/* Running a step in a process of its own. */

static void
note_exit (GObject *process, GAsyncResult *result, gpointer has_exited)
{
  *(gboolean *) has_exited = TRUE;
}

static gboolean
keep_polling (gpointer unused)
{
  return G_SOURCE_CONTINUE;
}

/* Returns: FALSE if @has_exited is still not set at @deadline */
static gboolean
wait_until (const gboolean *has_exited, gint64 deadline)
{
  const guint timer = g_timeout_add (POLL_INTERVAL_MS, keep_polling, NULL);

  while (!*has_exited && g_get_monotonic_time () < deadline)
    g_main_context_iteration (NULL, TRUE);
  g_source_remove (timer);
  return *has_exited;
}

/* Returns: FALSE if @process still ran at @deadline, and was killed. The main
 * context must not be iterated after that. */
static gboolean
wait_or_kill (GSubprocess *process, gint64 deadline)
{
  gboolean has_exited = FALSE;

  g_subprocess_wait_async (process, NULL, note_exit, &has_exited);
  if (wait_until (&has_exited, deadline))
    return TRUE;

  /* GLib sends the signal later, from a thread of its own, so this process must
   * not end at once. The wait has a limit because a process that hangs inside a
   * driver may never end. */
  g_subprocess_force_exit (process);
  wait_until (
      &has_exited, g_get_monotonic_time () + KILL_TIME * G_TIME_SPAN_SECOND);
  return FALSE;
}

/* Returns: (transfer full) */
static GSubprocess *
start_step (gchar **arguments, guint index, guint findings, GError **error)
{
  g_autoptr (GPtrArray) line = g_ptr_array_new_with_free_func (g_free);

  g_ptr_array_add (line, g_strdup (arguments[0]));
  g_ptr_array_add (line, g_strdup_printf ("--step=%u", index + 1));
  g_ptr_array_add (line, g_strdup_printf ("--findings=%u", findings));
  while (*++arguments)
    g_ptr_array_add (line, g_strdup (*arguments));
  g_ptr_array_add (line, NULL);
  return g_subprocess_newv (
      (const gchar *const *) line->pdata, G_SUBPROCESS_FLAGS_NONE, error);
}

static guint
report_broken_step (guint index, const gchar *event, const gchar *advice)
{
  gst_setup_report (GST_SETUP_FAILED, "Check", "It %s while %s", event,
      steps[index].activity);
  gst_setup_report_advice (advice);
  return GST_SETUP_FAILED | GST_SETUP_STOP;
}

/* Returns: the step's findings */
static guint
supervise_step (gchar **arguments, guint index, guint findings, gint64 deadline)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GSubprocess) process =
      start_step (arguments, index, findings, &error);

  if (!process)
    return report_broken_step (index, "could not run itself", error->message);

  if (!wait_or_kill (process, deadline))
    return report_broken_step (index, "ran out of time",
        "The card's or the GPU's driver may hang: read the system's log, and "
        "restart the machine, as the card may not have been stopped. If it is "
        "only slow, raise --timeout");

  const gboolean has_status = g_subprocess_get_if_exited (process);
  const gint code = has_status ? g_subprocess_get_exit_status (process)
                               : g_subprocess_get_term_sig (process);

  if (has_status && (code & ~GST_SETUP_ALL_FLAGS) == STATUS_OF_STEP)
    return code & GST_SETUP_ALL_FLAGS;

  g_autofree gchar *event = g_strdup_printf (
      has_status ? "ended with status %d" : "was ended by signal %d", code);
  return report_broken_step (index, event,
      "A driver or the card's library may have crashed. Restart the machine, "
      "as the card may not have been stopped, and send us this report");
}

/* The report. */

static void
report_command (gchar **arguments)
{
  g_autoptr (GDateTime) now = g_date_time_new_now_utc ();
  g_autofree gchar *date = g_date_time_format (now, "%F %R UTC");
  g_autoptr (GString) line = g_string_new (PROGRAM);

  while (*++arguments) {
    g_autofree gchar *text = g_utf8_make_valid (*arguments, -1);
    g_autofree gchar *quoted = g_shell_quote (text);
    const gsize plain =
        strspn (text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "=,.:/_+-");

    g_string_append_printf (line, " %s", text[plain] ? quoted : text);
  }
  gst_setup_report_fact ("Version", "gst-clrecords " VERSION ", on %s", date);
  gst_setup_report_fact ("Command", "%s", line->str);
}

static gboolean
is_output_written (void)
{
  if (fflush (stdout) == 0 && !ferror (stdout))
    return TRUE;
  g_printerr (PROGRAM
      ": The report could not be written: check the disk or the pipe\n");
  return FALSE;
}

static gint
report_result (guint findings)
{
  if (gst_setup_is_interrupted ())
    findings |= gst_setup_report (
        GST_SETUP_UNKNOWN, "Check", "It was interrupted before its end");

  if (findings & GST_SETUP_FAILED) {
    gst_setup_report (GST_SETUP_FAILED, "Result",
        "The set-up has a fault: see the lines marked FAILED");
    return STATUS_FAILED;
  }
  if (findings & GST_SETUP_UNKNOWN) {
    gst_setup_report (GST_SETUP_UNKNOWN, "Result",
        "No fault was found, but not everything could be checked");
    return STATUS_INCOMPLETE;
  }
  gst_setup_report (GST_SETUP_OK, "Result", "Every check has passed");
  return STATUS_PASSED;
}

static gint
supervise (gchar **arguments, gint64 deadline)
{
  guint findings = 0;

  report_command (arguments);
  if (!is_output_written ())
    return STATUS_FAILED;

  for (guint i = 0; i < G_N_ELEMENTS (steps); i++) {
    if ((findings & GST_SETUP_STOP) || gst_setup_is_interrupted ())
      findings |=
          gst_setup_report (GST_SETUP_UNKNOWN, steps[i].topic, "Not checked");
    else
      findings |= supervise_step (arguments, i, findings, deadline);
  }

  const gint status = report_result (findings);
  return is_output_written () ? status : STATUS_FAILED;
}

/* The command line. */

static gboolean
check_time (const gchar *name, gdouble seconds, GError **error)
{
  if (seconds >= MIN_TIME && seconds <= MAX_TIME)
    return TRUE;
  g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
      "%s takes from %s to %s seconds", name,
      GST_RECORD_DECIMAL ("%g", MIN_TIME),
      GST_RECORD_DECIMAL ("%.0f", MAX_TIME));
  return FALSE;
}

/* @arguments: (inout): the options are removed */
static gboolean
read_options (gchar ***arguments, Options *self, GError **error)
{
  const GOptionEntry entries[] = {
    { "duration", 0, 0, G_OPTION_ARG_DOUBLE, &self->duration,
        "How long each of the card's two runs lasts (10)", "SECONDS" },
    { "timeout", 0, 0, G_OPTION_ARG_DOUBLE, &self->timeout,
        "When the check gives up (twice the duration, and 38 more)",
        "SECONDS" },
    { "version", 0, 0, G_OPTION_ARG_NONE, &self->version, "Show the version" },
    { "step", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_INT, &self->step },
    { "findings", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_INT, &self->findings },
    { NULL },
  };
  g_autoptr (GOptionContext) context =
      g_option_context_new ("[PROPERTY=VALUE...]");

  g_option_context_set_summary (context,
      "Checks the device, the aperture, the card's data, the rate and the "
      "losses.\nGive it the properties of directgmasrc from your launch line, "
      "and let the\ntriggers run. It ends within a minute.");
  g_option_context_set_description (context,
      "The exit status is 0 if every check has passed, 1 if one has failed, 2 "
      "for\nwrong arguments, and 3 if something could not be checked.");
  g_option_context_add_main_entries (context, entries, NULL);

  *self = (Options){ .duration = DEFAULT_DURATION };
  return g_option_context_parse_strv (context, arguments, error) &&
      check_time ("--duration", self->duration, error) &&
      (self->timeout == 0 || check_time ("--timeout", self->timeout, error));
}

/* This program needs no plugins, and the first scan for them takes seconds. */
static gboolean
init_gstreamer (GError **error)
{
  g_setenv ("GST_REGISTRY_DISABLE", "yes", TRUE);
  return gst_init_check (NULL, NULL, error) && gst_clrecords_register (NULL);
}

static GTimeSpan
to_time_span (gdouble seconds)
{
  return (GTimeSpan) (seconds * G_TIME_SPAN_SECOND);
}

/* On Windows, @argv lacks the letters that are not in the system's code page.
 * Returns: (transfer full) */
static GStrv
copy_arguments (gchar **argv)
{
#ifdef G_OS_WIN32
  return g_win32_get_command_line ();
#else
  return g_strdupv (argv);
#endif
}

int
main (int argc, char **argv)
{
  const gint64 start = g_get_monotonic_time ();
  g_auto (GStrv) command = copy_arguments (argv);
  g_auto (GStrv) arguments = g_strdupv (command);
  g_auto (GstSetup) setup = { NULL };
  g_autoptr (GError) error = NULL;
  Options options;

  setlocale (LC_CTYPE, "");
  g_set_prgname (PROGRAM);
  gst_setup_catch_interrupt ();
  if (!read_options (&arguments, &options, &error) ||
      !init_gstreamer (&error) ||
      !gst_setup_init (&setup, arguments + 1, &error)) {
    g_printerr (PROGRAM ": %s\nSee --help.\n", error->message);
    return STATUS_USAGE;
  }
  if (options.version) {
    g_print (PROGRAM " " VERSION "\n");
    return is_output_written () ? STATUS_PASSED : STATUS_FAILED;
  }

  setup.duration = to_time_span (options.duration);
  setup.findings = options.findings;
  if (options.step > 0 && options.step <= (gint) G_N_ELEMENTS (steps))
    return STATUS_OF_STEP + (gint) steps[options.step - 1].run (&setup);

  if (options.timeout == 0)
    options.timeout = 2 * options.duration + SPARE_TIME;
  return supervise (command, start + to_time_span (options.timeout));
}
