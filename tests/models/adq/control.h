/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A stand-in for Teledyne's libadq.so, made from public descriptions, and the
 * functions with which a test controls it.
 *
 * It has no clock: the test sends the triggers. An argument that a digitizer
 * would refuse gives the library's code. Misuse that it would answer with wrong
 * data or a crash aborts the process. It writes to bus addresses through the
 * model of AMD's driver.
 *
 * Until a test gives it settings, it is an ADQ32 that is triggered whenever it
 * is waited for, as the manual's launch lines need.
 *
 * The settings are a comma-separated list. These describe the system:
 *
 * model=NAME      One of those in unit.c (ADQ32).
 * api=N           The library's major version (10).
 * minor=N         Its minor version (0).
 * boards=N        The number of digitizers (1).
 * adq8=N          The list has an ADQ8 in place of digitizer N.
 * firmware=NAME   That of an ADQ3 (FWDAQ).
 * fixed-range     An ADQ14 lacks the option of variable gain.
 * lose=N          It overflows at trigger N, and loses LOST_TRIGGERS.
 * damage          The record before those is cut short, and says so.
 * fail=FUNCTION   That function, without "ADQ_", fails from now on.
 *
 * These choose the other behaviour where the sources do not settle it:
 *
 * go-on           An ADQ3 goes on recording after an overflow.
 * no-gap          The record numbers of an ADQ7 or ADQ14 leave out lost ones.
 * halt            An ADQ7 or ADQ14 records nothing after an overflow.
 * number-in-list  A digitizer's number is its place in the list, not its place
 *                 among those that were set up.
 * moved-entry     The fields of an entry in the list of devices lie elsewhere.
 * count=HOW       An ADQ3's count of its records is `unsupported`, stays at
 *                 `zero`, or includes the `lost` ones.
 * flush=HOW       An ADQ3's FlushDMA returns 0 when it `works` or `fails`.
 * flush-time=N    FlushDMA takes N milliseconds.
 * stuck           An ADQ3 sends no more buffers.
 * first-number=N  The first record number after a start (0).
 * reset-time      Each start sets the timestamp to 0.
 * list-once       A completed buffer is listed only once.
 * lag             Each channel but the first is late with its buffers.
 * reverse         An ADQ3 fills its buffers in falling order.
 * overflow-code   After an overflow, waiting gives that code, not a timeout.
 * pages           An ADQ3 only takes bus addresses at the start of a page.
 * long-status     The status of the buffers has grown by 256 bytes.
 * no-addresses    The JSON has no bus addresses.
 * drop-addresses  The JSON has them, but they are not taken.
 * lack=KEY        The JSON has no such key.
 * step=N          An ADQ3's record lengths are multiples of this (1).
 * round=HOW       It rounds lengths and offsets `up` or `down`. By default it
 *                 refuses those that are not multiples.
 * header=N        The bytes of an ADQ3's header (64 in API 4, else 72).
 * moved-header    The fields of a header lie elsewhere.
 * hidden-range    GetInputRange fails if the range is fixed.
 * short-records   An ADQ7 or ADQ14 rounds lengths down to multiples of 128.
 * markers=HOW     An ADQ7 takes only markers at the start of a page. It can
 *                 `refuse` others, or `mask` their low bits.
 * line-triggers   An ADQ7 gets a line trigger after every third record. */

#pragma once

#include <glib.h>

#define LOST_TRIGGERS 7

/* Trigger n comes n times this many seconds after the first. */
#define TRIGGER_PERIOD 1e-3

/* Replaces the settings. Thread safe, like all of these. */
void stand_in_set (const gchar *text);

/* Sends @count triggers. They are numbered from 0 for each control unit. */
void stand_in_trigger (guint count);

/* Returns: how often this control unit has been started, or 0 while it is
 * stopped */
guint stand_in_get_run (void);

/* Returns: how many control units exist */
guint stand_in_count_units (void);

/* Returns: (transfer full): a line for each setting that the last control unit
 * was given: a function with its arguments, or a section in JSON */
gchar *stand_in_get_log (void);

/* The sample that @input, counted from 0, has at @position of a record. */
static inline gint16
stand_in_sample (guint64 trigger, guint input, guint64 position)
{
  return (gint16) (guint16) (trigger + 12345 * (guint64) input +
      257 * position + position / 65536);
}
