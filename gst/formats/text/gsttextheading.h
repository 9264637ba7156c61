/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What the words at the top of a column say about it. */

#pragma once

#include <glib.h>

typedef enum {
  GST_TEXT_HEADING_NONE,
  GST_TEXT_HEADING_UNKNOWN,

  /* These are not samples. */
  GST_TEXT_HEADING_SOURCE, /* "board", "channel" */
  GST_TEXT_HEADING_EVENT,  /* "event", "segment", "flags" */
  GST_TEXT_HEADING_INDEX,  /* "index", "sequence", or an empty cell */
  GST_TEXT_HEADING_X,      /* "x-axis", or any name with a unit of time */
  GST_TEXT_HEADING_STAMP,  /* "timestamp", "trigger time" */
  GST_TEXT_HEADING_TIME,   /* "time", "second", "(ms)" */

  GST_TEXT_HEADING_SIGNAL,  /* "CH1", "Channel A", "Volt", "(mV)" */
  GST_TEXT_HEADING_SAMPLES, /* "samples", "waveform": perhaps of many columns */
} GstTextHeadingKind;

/* A unit that is stated, and is not one of time. */
#define GST_TEXT_OTHER_UNIT (-1.0)

typedef struct {
  GstTextHeadingKind kind;
  gdouble unit;               /* in seconds; 0 if none is stated */
  gdouble assumed_unit;       /* the one that goes with such a name, or 0 */
  gboolean has_unknown_words; /* which may state a unit, as in "Time/h" */
} GstTextHeading;

/* @list: words, with a space on both sides of each */
gboolean gst_text_is_among (const gchar *word, const gchar *list);

GstTextHeading gst_text_heading_parse (const gchar *text);

static inline gboolean
gst_text_heading_is_metadata (const GstTextHeading *self)
{
  return self->kind >= GST_TEXT_HEADING_SOURCE &&
      self->kind <= GST_TEXT_HEADING_TIME;
}

/* Whether @name is a word such as "trace", which a record's number may follow.
 */
gboolean gst_text_heading_names_record (const gchar *name);

/* Returns: (transfer full) (nullable): the unit in a signal's heading, such as
 * "mv" for "CH1 (mV)" or "C1 in mV" */
gchar *gst_text_heading_dup_signal_unit (const gchar *text);

/* Splits a heading such as "s12" at its last number.
 * Returns: (transfer full): the rest in lower case, or NULL if it has none */
gchar *gst_text_heading_split_number (const gchar *text, gdouble *number);

/* Returns: the seconds in a unit such as "ms", or 0 if it is none of time */
gdouble gst_text_unit_to_seconds (const gchar *unit);

/* Returns: the hertz in a unit such as "MHz" or "GSa/s", or else 0 */
gdouble gst_text_unit_to_hertz (const gchar *unit);
