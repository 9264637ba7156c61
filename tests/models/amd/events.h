/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What the program learns from events: the types of the commands that the model
 * stands in for, and completion under the option `together`. Thread-safe. */

#pragma once

#include "layer.h"

void amd_events_install (cl_icd_dispatch *table);

/* Has @event report @type, unless it is NULL or @status is an error.
 *
 * Returns: @status */
cl_int amd_events_set_type (
    const cl_event *event, cl_command_type type, cl_int status);

/* Ends a command that the model has carried out itself, by making its event if
 * the program asks for one. */
cl_int amd_events_stand_in (
    cl_command_queue queue, cl_command_type type, EVENT_PARAMETERS);

/* A malformed wait list is a misuse by @function. */
cl_int amd_events_check_list (
    cl_uint n_waits, const cl_event *waits, const char *function);
