/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Ends a pipeline with EOS when the user presses Ctrl-C under gst-launch-1.0.
 *
 * That program posts a message about it while the pipeline is still running,
 * and without -e goes to NULL once it reads the message. A handler of the bus's
 * `sync-message` signal runs in between. */

#pragma once

#include <gst/gst.h>

/* Returns: TRUE if this process is gst-launch-1.0 */
gboolean gst_record_program_is_launcher (void);

gboolean gst_record_interrupt_is_message (GstMessage *message);

/* Tells the user of @cause, and has another thread post that message as
 * gst-launch-1.0 does. It does nothing if the run is already being ended,
 * because at a second message gst-launch-1.0 -e stops waiting for the sinks.
 * @cause: a static string that can be the subject of a sentence */
void gst_record_interrupt_request (GstElement *pipeline, const gchar *cause);

/* Sends EOS to every source. Call once, while that message is being posted. */
void gst_record_interrupt_end_sources (GstBin *pipeline);

/* Call after gst_record_interrupt_end_sources().
 * Returns: (transfer none): the cause of the request, or else "Ctrl-C" */
const gchar *gst_record_interrupt_get_cause (GstElement *pipeline);

/* Call once the sources have been sent EOS, for each such message. Waits until
 * @is_over returns TRUE, for a minute, or until no buffer has moved in
 * @pipeline for ten seconds. What is left then is up to gst-launch-1.0, which
 * with -e goes on waiting. */
void gst_record_interrupt_await_end (GstBin *pipeline,
    gboolean (*is_over) (gpointer user_data), gpointer user_data);
