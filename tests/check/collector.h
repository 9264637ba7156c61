/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Gathers what reaches an appsink, by its callback alone, and can stall it. */

#pragma once

#include "expect.h"

typedef struct _Collector Collector;

/* Returns: (transfer none): lives as long as the appsink @name of @pipeline */
Collector *collector_attach (GstElement *pipeline, const gchar *name);

/* A stalled sink blocks with its next buffer, until it is let go or stopped. */
void collector_set_stalled (Collector *self, gboolean stalled);
gboolean collector_is_blocking (Collector *self);

/* Waits for the next buffer. Returns: (transfer full) */
GstBuffer *collector_pop (Collector *self);

/* Returns: how many buffers wait */
guint collector_count (Collector *self);

/* Returns: (transfer full): the buffers that wait, joined */
gchar *collector_take_text (Collector *self);

/* Returns: TRUE if every S16LE sample is its record's number modulo 32768 */
gboolean holds_counter (GstBuffer *buffer);

/* Takes the buffers that wait, which must hold that counter, in order, from
 * record @first.
 * Returns: the number after the last */
guint64 collector_take_counter (Collector *self, guint64 first);
