/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* How the elements' pads answer alike. */

#pragma once

#include <gst/gst.h>

/* For a sink pad of records. Incomplete caps are let through, so that the error
 * that they get later names the missing field.
 * Returns: TRUE if @query was about caps, and has its answer */
gboolean gst_record_pad_answer_caps (GstQuery *query);

/* The event function of a source pad that refuses seeks: a position in the
 * output is none in the input. */
gboolean gst_record_pad_refuse_seeks (
    GstPad *pad, GstObject *parent, GstEvent *event);

/* For such a pad.
 * Returns: TRUE if @query was about seeking, and has its answer */
gboolean gst_record_pad_answer_seeking (GstQuery *query);
