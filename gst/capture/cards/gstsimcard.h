/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* card=sim: a simulated card, with its own clock and thread. It has hand-back,
 * and counts its losses exactly. */

#pragma once

#include "capture/gstcard.h"

extern const GstCard gst_sim_card;
