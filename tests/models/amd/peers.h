/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Commands on an EXT buffer, @ext. Each lands before it returns, and so in the
 * order of the calls. It first blocks for its wait list. A write or a signal
 * does not wait for other commands in @queue, though its event does. A copy
 * blocks for them too, as they may make its source. Thread-safe. */

#pragma once

#include "buffers.h"

cl_int amd_peer_write (cl_command_queue queue, const AmdBuffer *ext,
    size_t offset, size_t size, const void *data, EVENT_PARAMETERS);

cl_int amd_peer_copy (cl_command_queue queue, cl_mem from, const AmdBuffer *ext,
    size_t from_offset, size_t offset, size_t size, EVENT_PARAMETERS);

cl_int amd_peer_signal (cl_command_queue queue, const AmdBuffer *ext,
    cl_uint value, cl_ulong offset, EVENT_PARAMETERS);
