/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Elements under test: one in a harness, or several in a pipeline. They run on
 * the default device. The warnings that this is no GPU, and that a launch took
 * long, depend on the machine and are ignored. */

#pragma once

#include "core/opencl/gstclcontext.h"
#include "records.h"

#include <gst/check/gstharness.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstHarness, gst_harness_teardown)

/* Returns: (transfer full): the factory of each of our elements */
GList *rig_list_factories (void);

/* Returns: (transfer full): the element or pipeline, with a bus */
GstElement *rig_parse (const gchar *description);

/* @caps: (nullable): of the input */
GstHarness *rig_harness (const gchar *description, const gchar *caps);

/* Pushes make_records(), which must be accepted. */
void rig_push (GstHarness *harness, guint64 first, guint count);

/* Flushes, and starts a new segment. */
void rig_flush (GstHarness *harness);

/* Pushes EOS and waits until it comes out. */
void rig_end (GstHarness *harness);

/* Waits for a message of @type, which must come before any error or EOS.
 * Returns: (transfer full) */
GstMessage *rig_await (GstElement *element, GstMessageType type);

/* As rig_await(), for an error or a warning that contains @words. */
void rig_await_text (
    GstElement *element, GstMessageType type, const gchar *words);

void rig_await_eos (GstElement *pipeline);

/* Fails if an error is on the bus. */
void rig_expect_no_error (GstElement *element);

/* Fails if an error or a warning is on the bus. */
void rig_expect_no_complaint (GstElement *element);

/* Returns: (transfer none) */
GstElement *rig_child (GstElement *pipeline, const gchar *name);

/* Returns: (transfer none) (nullable): what the child @name answers with */
GstClContext *rig_get_context (GstElement *pipeline, const gchar *name);

guint64 rig_get_stat (GstElement *element, const gchar *field);

void rig_set_state (GstElement *pipeline, GstState state);

/* Waits for a change of state, which must not fail.
 * Returns: GST_STATE_CHANGE_SUCCESS or GST_STATE_CHANGE_NO_PREROLL */
GstStateChangeReturn rig_await_state (GstElement *pipeline);

/* Sends flush-start to @source under the state lock of @pipeline, as a seek
 * does. A GstBin that another thread is taking to PLAYING could otherwise miss
 * that its sink has lost its state, and that sink would never play. */
void rig_start_flush (GstElement *pipeline, GstElement *source);

/* Goes to NULL, which must take less than a second. */
void rig_stop (GstElement *pipeline);
