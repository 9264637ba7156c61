/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The core functions that use a buffer or flush a queue. */

#pragma once

#include "layer.h"

void amd_commands_install (cl_icd_dispatch *table);
