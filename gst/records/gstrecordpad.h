/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A source pad that refuses seeks: a position in the output is none in the
 * input. */

#pragma once

#include <gst/gst.h>

/* Its event function. */
gboolean gst_record_pad_refuse_seeks (
    GstPad *pad, GstObject *parent, GstEvent *event);

/* Its query function. */
gboolean gst_record_pad_deny_seeking (
    GstPad *pad, GstObject *parent, GstQuery *query);

/* Returns: TRUE if @query was about seeking, and has its answer */
gboolean gst_record_pad_answer_seeking (GstQuery *query);
