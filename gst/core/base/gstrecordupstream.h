/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The questions that a sink pad for records asks upstream, and its answers to
 * upstream's caps queries. */

#pragma once

#include <gst/gst.h>

/* Answers a caps or accept-caps query about fixed caps of a type that the pad's
 * template has. Incomplete caps are accepted, so that their error can name the
 * missing field.
 * Returns: FALSE if @query is left for the pad's default handler */
gboolean gst_record_upstream_answer_caps (GstPad *sinkpad, GstQuery *query);

/* For a stream that has sent no caps. A capsfilter sends them with the first
 * buffer, and so never for an empty file, but it answers for them.
 * Returns: (transfer full): fixed caps */
GstCaps *gst_record_upstream_ask_for_caps (GstPad *sinkpad, GError **error);

/* Returns: FALSE if the offsets of @buffer plainly count bytes, and put it
 * elsewhere than at @offset, which may be GST_BUFFER_OFFSET_NONE for unknown */
gboolean gst_record_bytes_may_be_at (GstBuffer *buffer, guint64 offset);

/* Returns: TRUE if the input comes straight from a file. More of it is then
 * always available, so records may be held to fill a large buffer. */
gboolean gst_record_upstream_is_a_file (GstPad *sinkpad);

/* Returns: TRUE if the source calls itself live, as a card does */
gboolean gst_record_upstream_has_live_source (GstPad *sinkpad);

/* Returns: TRUE if the input comes from a live source or over the network, and
 * so will not wait for a slow element */
gboolean gst_record_upstream_is_live (GstPad *sinkpad);

/* Call at EOS.
 * Returns: TRUE if Ctrl-C or the application has ended the input on purpose, so
 * that it is no fault if it ends in the middle of a file or a record */
gboolean gst_record_upstream_was_stopped (GstPad *sinkpad);

/* Returns: TRUE if upstream has sent no caps, and cannot name them either */
gboolean gst_record_upstream_lacks_caps (GstPad *sinkpad);

/* Returns: TRUE if an element on the way from the source ends the stream on
 * purpose, by answering buffers with EOS. A queue before it then drops the
 * rest, which the source does not always learn. */
gboolean gst_record_upstream_has_refused_records (GstPad *sinkpad);

/* Finds the element that made the stream, for facts that no query gives. Call
 * without any object's lock. It looks past queues and other elements that have
 * one input and take any caps, but not past one that makes a stream of
 * something else, such as gdpdepay.
 *
 * Returns: (transfer full) (nullable): the element before @sinkpad that was
 * made by the factory @factory_name */
GstElement *gst_record_upstream_find (
    GstPad *sinkpad, const gchar *factory_name);
