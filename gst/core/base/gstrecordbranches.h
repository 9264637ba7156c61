/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* An error stops the whole pipeline, but a barrier only covers what is
 * downstream of the element that failed. This covers the other branches of each
 * tee upstream of it. */

#pragma once

#include <gst/gst.h>

/* Call between crossing the barrier on @srcpad and posting the error. Waits
 * until each other branch has written what it was given so far, or has come to
 * this call itself. The wait ends when @srcpad flushes, or after 30 seconds. */
void gst_record_branches_await_others (GstPad *srcpad);

/* Does the same before the error of a @sink. It waits only while the pipeline
 * is playing, since the thread may hold a lock that a change of state needs. */
void gst_record_branches_await_for_sink (GstElement *sink);

/* Returns: TRUE for the barrier that these calls send down the other branches.
 * Its kind is GST_RECORD_BARRIER_START, because more data may follow it. */
gboolean gst_event_is_record_branch_failure (GstEvent *event);
