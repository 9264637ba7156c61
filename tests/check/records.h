/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Small S16LE records whose every sample is one value, and the buffers that
 * come of them. */

#pragma once

#include "expect.h"
#include "samples.h"

#define LENGTH 8
#define RECORD_SIZE (LENGTH * sizeof (gint16))
#define BYTES_CAPS \
  "application/x-records,format=S16LE,length=" G_STRINGIFY (LENGTH)
#define PARSED_CAPS BYTES_CAPS ",parsed=true"

/* Returns: (transfer full): @count records from number @first, each valued at
 * its number plus one */
GstBuffer *make_records (guint64 first, guint count);

/* As make_records(), for @count records of two channels. The values go up by
 * one from each channel to the next. */
GstBuffer *make_pairs (guint64 first, guint count);

/* Takes @buffer, which must hold records of @format, numbered from @first, with
 * the @count @values. */
void expect_records (GstBuffer *buffer, Format format, guint64 first,
    const gdouble *values, guint count);

#define expect_sums(buffer, first, ...) \
  expect_records (buffer, F32, first, (gdouble[]){ __VA_ARGS__ }, \
      G_N_ELEMENTS (((gdouble[]){ __VA_ARGS__ })))

/* Returns: the value of record @index of @buffer, all of whose samples agree */
gdouble get_record_value (GstBuffer *buffer, Format format, guint index);

/* Takes @buffer. Returns: (transfer full) */
gchar *take_text (GstBuffer *buffer);

/* Takes @buffer. */
void expect_text (GstBuffer *buffer, const gchar *text);
