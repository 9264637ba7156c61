/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Keeps GStreamer's own sinks from holding back what they are given, which a
 * process that is killed would lose. At a slow trigger rate that can be hours
 * of rows. It also keeps their errors from stopping other branches too soon.
 *
 * Thread safe. */

#pragma once

#include <gst/gst.h>

/* May be called for any element, in any state, and repeatedly. It leaves alone
 * a sink whose buffering the user has chosen. */
void gst_record_sink_write_promptly (GstElement *sink);

/* Makes an error of @sink wait until the other branches of each tee have
 * written their results (gstrecordbranches.h). It may be called for any
 * element, and repeatedly. The error of a closed window does not wait, since
 * the run may go on (gstrecordwindow.h). */
void gst_record_sink_delay_errors (GstElement *sink);

/* Undoes what those have done, if anything, for any @element. */
void gst_record_sink_release (GstElement *element);
