/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Keeps the closing of a scope's window from costing a run its results.
 *
 * A video sink reports that as an error, at which gst-launch-1.0 would stop the
 * pipeline without EOS. Under that program, the run ends as at Ctrl-C instead.
 * An application gets the error, and may let the run go on.
 *
 * Thread safe. */

#pragma once

#include <gst/gst.h>

/* Makes a video sink return GST_FLOW_EOS once its window is closed. For its own
 * GST_FLOW_ERROR, a queue before it would post another error. This may be
 * called for any sink, and repeatedly. */
void gst_record_window_watch (GstElement *sink);

/* Returns: TRUE for the error by which a video sink says that its window was
 * closed */
gboolean gst_record_window_is_closed_message (GstMessage *message);

/* Call while @sink posts that message. It does not block, because the sink may
 * hold its locks.
 * Returns: TRUE if the message is still to be posted */
gboolean gst_record_window_handle_closed (GstElement *sink);

/* Forgets that a window was closed, at the end of a run, for any @element. */
void gst_record_window_release (GstElement *element);
