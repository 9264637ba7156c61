/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What makes a module an OpenCL layer, which the loader finds through
 * OPENCL_LAYERS. Include it before any other OpenCL header. */

#pragma once

/* The dispatch table has all its entries only at the newest version. */
#undef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300

#include <CL/cl_layer.h>
#include <glib.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>

#define EXPORT __attribute__ ((visibility ("default")))

/* How the parameters of a command end, and how they are passed on. */
#define EVENT_PARAMETERS cl_uint n_waits, const cl_event *waits, cl_event *event
#define EVENT_ARGUMENTS n_waits, waits, event

/* The same for a clGet...Info function. */
#define INFO_PARAMETERS size_t size, void *value, size_t *value_size
#define INFO_ARGUMENTS size, value, value_size

/* What lies between the queue and buffers of a ...BufferRect command and its
 * host pointer or wait list. */
#define RECT_PARAMETERS \
  const size_t *origin, const size_t *other_origin, const size_t *region, \
      size_t row, size_t slice, size_t other_row, size_t other_slice
#define RECT_ARGUMENTS \
  origin, other_origin, region, row, slice, other_row, other_slice

/* The functions below the layer. Set before layer_start(). */
extern cl_icd_dispatch driver;

/* Each layer defines this. It runs once, in the program's first OpenCL call.
 *
 * Returns: the functions that the program is to call */
const cl_icd_dispatch *layer_start (void);

/* Answers an info query with the @answer_size bytes at @answer. */
cl_int layer_answer (const void *answer, size_t answer_size, INFO_PARAMETERS);

/* Ends a function that returns a pointer. @status may be NULL.
 *
 * Returns: NULL */
void *layer_refuse (cl_int *status, cl_int code);
