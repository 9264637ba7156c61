/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Keeps the closing of a scope's window from costing a run its results.
 *
 * A video sink reports that as an error, at which gst-launch-1.0 would stop the
 * pipeline without EOS. Under that program, the run ends as at Ctrl-C instead.
 * An application gets the error, with details named `window-closed`, and may
 * let the run go on.
 *
 * Thread safe. */

#pragma once

#include <gst/gst.h>

/* Makes a video sink return GST_FLOW_EOS once its window is closed. For its own
 * GST_FLOW_ERROR, a queue before it would post another error. This may be
 * called for any sink, and repeatedly. */
void gst_record_window_watch (GstElement *sink);

/* Call in the thread in which a watched sink posts @message.
 * Returns: TRUE for the error by which a video sink says that its window was
 * closed, and FALSE if it could not open one */
gboolean gst_record_window_is_closed_message (GstMessage *message);

/* Call in place of posting that @message, which is not taken. It does not wait
 * for the run, because the sink may hold its locks. */
void gst_record_window_handle_closed (GstMessage *message);

/* Returns: TRUE if the message @error has the details `window-closed` */
gboolean gst_record_window_is_marked_error (GstMessage *error);

/* Forgets the window's state, at the end of a run, for any @element. */
void gst_record_window_release (GstElement *element);
