/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What our elements in one pipeline do together, so that a run loses nothing
 * unnoticed however it is stopped:
 *
 * - Ctrl-C under gst-launch-1.0 ends it with EOS (gstrecordinterrupt.h), and
 *   so does closing a window (gstrecordwindow.h).
 * - Sinks write what they get without delay, and one that fails waits for the
 *   other branches (gstrecordsink.h).
 * - A stop without EOS is reported once, with the number of records that it
 *   dropped (gstrecordprogress.h).
 *
 * A run lasts while any of those elements is above READY. For that time it
 * listens to the `sync-message` signal of the pipeline's bus, which leaves the
 * application's own handlers and messages as they are.
 *
 * Thread safe. */

#pragma once

#include <gst/gst.h>

/* What an element's pad "src" gives. */
typedef enum {
  GST_RECORD_OUTPUT_STREAM,   /* records or rows */
  GST_RECORD_OUTPUT_FILE,     /* the same, and it has the sink write in time */
  GST_RECORD_OUTPUT_PICTURES, /* nothing that has to account for each record */
} GstRecordOutput;

/* Every element's change_state function calls this in place of that of
 * @parent_class. */
GstStateChangeReturn gst_record_run_change_state (GstElement *element,
    GstStateChange transition, gpointer parent_class, GstRecordOutput output);

/* Returns: TRUE if Ctrl-C is ending the run of @element, whose input may
 * therefore end anywhere */
gboolean gst_record_run_is_interrupted (GstElement *element);

/* Returns: TRUE if any element has posted an error in the run of @element. That
 * of a closed window does not count. */
gboolean gst_record_run_has_failed (GstElement *element);
