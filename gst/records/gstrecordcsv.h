/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Tables as CSV: a point for decimals in every locale, `nan` for no value, and
 * enough digits to read every number back exactly. */

#pragma once

#include "gstrecordtable.h"

#define GST_RECORD_CSV_MEDIA_TYPE "text/csv"

/* Returns: (transfer full): the line of column names */
GstBuffer *gst_record_csv_write_header (const GstRecordTable *table);

/* Returns: (transfer full): a line for each of @rows */
GstBuffer *gst_record_csv_write_rows (
    const GstRecordTable *table, const GArray *rows);

/* Returns: (transfer full): caps with the header as their `streamheader` */
GstCaps *gst_record_csv_make_caps (const GstRecordTable *table);
