/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The extension's three functions, and the ways in which a program finds them.
 * Their calls pass by the loader and the spy, so they do their own counting. */

#pragma once

#include "layer.h"

void amd_functions_install (cl_icd_dispatch *table);
