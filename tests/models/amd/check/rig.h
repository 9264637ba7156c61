/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A program on the GPU's side, `own`, and a writer in another context, `peer`.
 * A function here aborts unless its OpenCL calls succeed. */

#pragma once

#include "../extension.h"

#include <glib.h>
#include <stdbool.h>

#define PAGE AMD_PAGE
#define BUS CL_MEM_BUS_ADDRESSABLE_AMD
#define EXT CL_MEM_EXTERNAL_PHYSICAL_AMD

/* The last arguments of a command that neither waits for events nor has one. */
#define NO_EVENTS 0, NULL, NULL

#define expect_code(call, code) g_assert_cmpint (call, ==, code)
#define expect_ok(call) expect_code (call, CL_SUCCESS)
#define expect_equal(a, b) g_assert_cmpuint (a, ==, b)

typedef struct {
  cl_context context;
  cl_command_queue queue;
} Side;

/* A resident BUS buffer, and the peer's EXT buffer for it. */
typedef struct {
  cl_mem bus, ext;
  cl_bus_address_amd address;
} Slot;

extern cl_platform_id platform;
extern cl_device_id device;
extern Side own, peer;

extern clEnqueueWaitSignalAMD_fn enqueue_wait;
extern clEnqueueWriteSignalAMD_fn enqueue_signal;
extern clEnqueueMakeBuffersResidentAMD_fn enqueue_residency;

void rig_set_up (void);

/* Releases both sides, less a queue that is NULL, and all that the functions
 * below have made. It finishes no queue. */
void rig_tear_down (void);

/* Releases one of those objects early. */
void rig_release (void *object);

/* Keeps one of them from being released. */
void rig_leave (void *object);

/* Returns: the error code; a buffer that this makes is the rig's */
cl_int try_buffer (cl_mem_flags flags, size_t size, void *data);

cl_mem make_buffer (Side side, cl_mem_flags flags, size_t size, void *data);
cl_bus_address_amd make_resident (cl_mem bus);
cl_mem make_ext (Side side, cl_ulong surface, cl_ulong marker, size_t size);
Slot make_slot (size_t size);
cl_command_queue make_queue (void);

/* Its arguments are a buffer and a ulong, which it adds to the first uint. */
cl_kernel make_kernel (void);

/* Each enqueues in `own.queue`, and does not flush. */
cl_event start_wait (Slot slot, cl_uint value);
cl_event start_copy (cl_mem from, cl_mem to, size_t size);

void send_signal (Slot slot, cl_uint value);
void write_word (Side side, cl_mem mem, size_t offset, cl_uint word);
cl_uint read_word (cl_command_queue queue, cl_mem mem, size_t offset);

cl_command_type get_type (cl_event event);
bool is_complete (cl_event event);

/* Polls, and so flushes nothing. */
void await (cl_event event);

/* Gives @event the chance to complete, which it must not take. On a slow
 * machine it may miss that chance, which fails no test. */
void expect_pending (cl_event event);
