/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Finds the elements that get a pad's buffers unchanged, mostly for facts about
 * them that no query gives. */

#pragma once

#include <gst/gst.h>

typedef gboolean (*GstRecordElementTest) (GstElement *element);

/* Looks into bins, and past elements that take any caps, such as queues and
 * tees. Call without any object's lock.
 * Returns: (transfer full) (nullable): the first element after @srcpad that
 * passes @test */
GstElement *gst_record_downstream_find (
    GstPad *srcpad, GstRecordElementTest test);

typedef void (*GstRecordElementFunc) (
    GstElement *element, GstPad *sinkpad, gpointer user_data);

/* Calls @func for each element that such a search comes to. */
void gst_record_downstream_foreach (
    GstPad *srcpad, GstRecordElementFunc func, gpointer user_data);

/* Fails, with a message for the user, if downstream does not take @caps. */
gboolean gst_record_downstream_check_caps (
    GstPad *srcpad, GstCaps *caps, GError **error);

/* Calls @func once for each element in @bin, at any depth. */
void gst_record_bin_foreach (GstBin *bin, GFunc func, gpointer user_data);

/* Returns: (transfer full): the outermost bin around @element, or else itself
 */
GstElement *gst_record_element_get_pipeline (GstElement *element);

/* Returns: TRUE for a gdppay */
gboolean gst_record_element_is_payloader (GstElement *element);

gboolean gst_record_element_is_made_by (
    GstElement *element, const gchar *factory_name);

gboolean gst_record_element_has_property (
    GstElement *element, const gchar *name, GType type);

/* Returns: TRUE if @element has a boolean property @name that is true */
gboolean gst_record_element_has_set (GstElement *element, const gchar *name);
