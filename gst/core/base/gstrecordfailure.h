/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Posts an error late enough that the program which runs the pipeline is sure
 * to act on it, and has read the earlier messages.
 *
 * gst-launch-1.0 1.22 prints an error that comes before its main loop runs, but
 * then waits for ever. It also quits at an error without printing the warnings
 * that are still on the bus, such as that of a loss. Under that program alone,
 * the error waits until the loop is idle. */

#pragma once

#include <gst/gst.h>

/* Waits until the program is ready for an error, or until @pad is flushing.
 * Call from a streaming thread. */
void gst_record_failure_await_program (GstPad *pad);

/* Does that, and posts @error from the element of @pad. */
void gst_record_failure_post (GstPad *pad, const GError *error);
