/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Determines the caps fields of gstrecordfields.h for a file: it joins what the
 * file says with what the user says, and checks that the first file's fields
 * are true of the later files of a series. */

#pragma once

#include "gstfilereader.h"

/* Adds the user's @options to the fields that the format has filled in. Fails
 * if they are not valid, or contradict what the file states. */
gboolean gst_file_fields_add_options (
    GstFileReader *reader, const GstFileFieldOptions *options, GError **error);

/* Checks that records with @own can go on in a stream or a file with @first.
 * @own gets the origin of @first, if the two agree.
 * @own_text, @first_text: (out) (transfer full): each one's value of the field,
 *   for a message, if there is such a field
 * Returns: (nullable): the field in which they differ */
const gchar *gst_file_fields_compare (GstRecordInfo *own,
    const GstRecordInfo *first, gchar **own_text, gchar **first_text);

/* Gives @reader the fields of @previous, whose records have the same shape.
 * Fails if they would be untrue of its file. */
gboolean gst_file_fields_follow (
    GstFileReader *reader, const GstFileReader *previous, GError **error);

/* Whether records with these origins, in seconds, count as starting at the same
 * time after their triggers.
 * @sample_rate: 0 if it is not known */
gboolean gst_file_origins_agree (gdouble a, gdouble b, gdouble sample_rate);
