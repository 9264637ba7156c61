/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A file of bare records, which a simulated card replays in a loop.
 *
 * One thread at a time. */

#pragma once

#include "records/gstrecordinfo.h"

typedef struct _GstSimFile GstSimFile;

GstSimFile *gst_sim_file_open (const gchar *path, GError **error);
void gst_sim_file_free (GstSimFile *self);

/* Fails unless the file holds at least one record of @info's shape.
 * @warning: (out) (transfer full): is set if there is one */
gboolean gst_sim_file_configure (GstSimFile *self, const GstRecordInfo *info,
    gchar **warning, GError **error);

/* Reads @count records of the loop, from number @first. */
gboolean gst_sim_file_read (
    GstSimFile *self, guint8 *data, guint64 first, guint count, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstSimFile, gst_sim_file_free)
