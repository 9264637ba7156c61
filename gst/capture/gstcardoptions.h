/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A card's options: `key=value,...`, where a value may be in double quotes.
 *
 * A card asks for each key that it knows. Whatever it did not ask for is then
 * refused, with the list of those that it did. */

#pragma once

#include <gst/gst.h>

typedef struct _GstCardOptions GstCardOptions;

/* @text: (nullable) */
GstCardOptions *gst_card_options_parse (const gchar *text, GError **error);
void gst_card_options_free (GstCardOptions *self);

/* Returns: (transfer none) (nullable) */
const gchar *gst_card_options_get_string (
    GstCardOptions *self, const gchar *key);

/* These leave @value as it is if @key was not given. */
gboolean gst_card_options_get_number (GstCardOptions *self, const gchar *key,
    gdouble min, gdouble max, gdouble *value, GError **error);
gboolean gst_card_options_get_count (GstCardOptions *self, const gchar *key,
    guint64 min, guint64 max, guint64 *value, GError **error);
gboolean gst_card_options_get_size (
    GstCardOptions *self, const gchar *key, guint64 *value, GError **error);

/* @choices: ends with NULL
 * @value: (inout): an index into them */
gboolean gst_card_options_get_choice (GstCardOptions *self, const gchar *key,
    const gchar *const *choices, guint *value, GError **error);

/* Fails if a key was given that nobody asked for. */
gboolean gst_card_options_check_all_known (
    GstCardOptions *self, GError **error);

/* Reads a number of bytes, which may end in K, M or G: powers of 1024. */
gboolean gst_card_parse_size (const gchar *text, guint64 *size, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstCardOptions, gst_card_options_free)
