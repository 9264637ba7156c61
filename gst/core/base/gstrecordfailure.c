/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstrecordfailure.h"

#include "core/records/gstrecordreport.h"
#include "core/records/gstrecordsleep.h"
#include "gstrecordinterrupt.h"
#include "gstrecordteardown.h"

#define MAIN_LOOP_TIMEOUT (5 * G_TIME_SPAN_SECOND)

static gboolean
run_once (gpointer unused)
{
  return G_SOURCE_REMOVE;
}

void
gst_record_failure_await_program (GstPad *pad)
{
  if (!gst_record_program_is_launcher () || g_main_context_is_owner (NULL))
    return;

  const gint64 deadline = g_get_monotonic_time () + MAIN_LOOP_TIMEOUT;
  g_autoptr (GSource) idle = g_idle_source_new ();

  g_source_set_callback (idle, run_once, NULL, NULL);
  g_source_attach (idle, NULL);
  while (!g_source_is_destroyed (idle) && !gst_record_is_flushing (pad) &&
      g_get_monotonic_time () < deadline)
    gst_record_sleep (GST_RECORD_FLUSH_POLL);
  g_source_destroy (idle);
}

void
gst_record_failure_post (GstPad *pad, const GError *error)
{
  gst_record_failure_await_program (pad);
  gst_record_report_error (GST_PAD_PARENT (pad), error);
}
