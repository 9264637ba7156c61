/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Cards that do what their option `script` says, a letter for each `wait`:
 *
 *   F  a full slot             L  a loss of three records
 *   s  a slot of one record    U  a loss that it cannot count
 *   0  a slot of none          X  an error
 *   *  full slots for ever     x  an error without a GError
 *   E  the end                 |  nothing, until scripted_card_release()
 *
 * After the script nothing triggers. The option `fail` names a function that
 * fails. `card=scripted` has `finish`, and `card=abrupt` has not.
 *
 * The ring has four slots. Each sample is its record's number, and the trigger
 * time is that in milliseconds. A slot is overwritten as soon as it is posted.
 * Any call out of the order that gstcard.h promises fails the test. */

#pragma once

#include <glib.h>

void scripted_card_register (void);

void scripted_card_release (void);

/* Returns: how many letters the last card to be opened has played */
guint scripted_card_get_position (void);

/* Returns: (transfer full): its calls, without `post` and `wait` */
gchar *scripted_card_get_calls (void);
