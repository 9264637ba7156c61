/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The meta that says which trigger each record of a buffer is from. It has
 * either or both of these, with one value for each record:
 *
 * - Trigger times, in seconds from the stream's first trigger, or NaN where
 *   that is unknown.
 * - Original numbers. An element that selects records numbers its output
 *   without gaps, since a jump in the offsets means a loss. These are the
 *   numbers that the records had before the first selection. They rise, and
 *   either every buffer of a stream has them or none does.
 *
 * The caps of a stream with original numbers have selected=true, so that its
 * first buffer cannot lack them unnoticed. An element whose output has numbers
 * of its own, such as sums, removes that field.
 *
 * The meta follows the copy of a whole buffer, but not that of a part. It is a
 * GstCustomMeta, so that applications can read it as docs/embedding.md says. */

#pragma once

#include <gst/gst.h>

/* These copy the values to @buffer, which must be writable. */
void gst_buffer_add_record_times (
    GstBuffer *buffer, const gdouble *times, gsize n_records);
void gst_buffer_add_record_numbers (
    GstBuffer *buffer, const guint64 *numbers, gsize n_records);

/* Returns: (transfer none) (nullable): @n_records values, if @buffer has
 * exactly that many */
const gdouble *gst_buffer_get_record_times (GstBuffer *buffer, gsize n_records);
const guint64 *gst_buffer_get_record_numbers (
    GstBuffer *buffer, gsize n_records);

gboolean gst_record_caps_are_selected (const GstCaps *caps);

/* Adds or removes the field. @caps must be writable. */
void gst_record_caps_set_selected (GstCaps *caps, gboolean selected);
