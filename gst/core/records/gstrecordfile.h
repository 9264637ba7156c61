/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Reads a whole file that a setting names, and keeps what each element has read
 * in that way, so that a recording can store it.
 *
 * Thread safe. */

#pragma once

#include <gst/gst.h>

/* Reads a regular file of at most @limit bytes. An error does not name the
 * file.
 *
 * Returns: (transfer full) */
GBytes *gst_record_read_file (const gchar *path, gsize limit, GError **error);

typedef struct {
  gchar *path; /* as it was opened */
  GBytes *content;
} GstRecordFileCopy;

/* Returns: (transfer full) (element-type GstRecordFileCopy): an empty array */
GArray *gst_record_file_copies_new (void);
void gst_record_file_copies_add (
    GArray *copies, const gchar *path, GBytes *content);

/* The files that this thread reads from now on are kept for @element, until
 * this is called with NULL. */
void gst_record_files_set_reader (GstElement *element);

/* Returns: (transfer full) (element-type GstRecordFileCopy): the files that are
 * kept for @element, which may be any */
GArray *gst_record_files_get_copies (GstElement *element);

void gst_record_files_forget (GstElement *element);
