/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "peers.h"

#include "aperture.h"
#include "events.h"
#include "holds.h"
#include "report.h"

typedef struct {
  const char *function;
  cl_command_type type;
  cl_ulong address;
  size_t size;

  /* The bytes come from @data, or else from @from. */
  const void *data;
  cl_mem from;
  size_t from_offset;
} Transfer;

static cl_int
refuse_address (const Transfer *transfer)
{
  return amd_misuse (CL_SUCCESS,
      "%s of %zu bytes to bus address 0x%" G_GINT64_MODIFIER
      "x, which is not resident",
      transfer->function, transfer->size, (guint64) transfer->address);
}

static cl_int
write_data (const AmdBuffer *bus, size_t offset, size_t size, const void *data)
{
  const cl_int status = driver.clEnqueueWriteBuffer (
      bus->port, bus->mem, CL_TRUE, offset, size, data, 0, NULL, NULL);

  /* A blocking write may return when it has only staged the data. */
  return status == CL_SUCCESS ? driver.clFinish (bus->port) : status;
}

static cl_int
copy_data (cl_command_queue queue, const AmdBuffer *ext, const AmdBuffer *bus,
    size_t offset, const Transfer *transfer)
{
  cl_int status;

  if (ext->context == bus->context) {
    status = driver.clEnqueueCopyBuffer (queue, transfer->from, bus->mem,
        transfer->from_offset, offset, transfer->size, 0, NULL, NULL);
  } else {
    void *data =
        driver.clEnqueueMapBuffer (queue, transfer->from, CL_TRUE, CL_MAP_READ,
            transfer->from_offset, transfer->size, 0, NULL, NULL, &status);

    if (data) {
      status = write_data (bus, offset, transfer->size, data);
      driver.clEnqueueUnmapMemObject (
          queue, transfer->from, data, 0, NULL, NULL);
    }
  }
  return status == CL_SUCCESS ? driver.clFinish (queue) : status;
}

static cl_int
land (cl_command_queue queue, const AmdBuffer *ext, const Transfer *transfer)
{
  g_autoptr (AmdBuffer) bus = amd_aperture_find (transfer->address);
  cl_int status;

  if (!bus)
    return refuse_address (transfer);

  if (transfer->address == bus->address.marker_bus_address && transfer->data &&
      transfer->size == sizeof (cl_uint)) {
    cl_uint value;

    memcpy (&value, transfer->data, sizeof value);
    amd_holds_signal (bus, value);
    return CL_SUCCESS;
  }

  const cl_ulong offset = transfer->address - bus->address.surface_bus_address;

  if (offset >= bus->size || transfer->size > bus->size - offset)
    return refuse_address (transfer);

  if (transfer->data) {
    status = write_data (bus, offset, transfer->size, transfer->data);
  } else {
    amd_holds_enter_call (queue, true);
    status = copy_data (queue, ext, bus, offset, transfer);
    amd_holds_leave_call (queue, true);
  }

  /* The buffer may have been released while the bytes were on their way. */
  return bus->resident ? status : refuse_address (transfer);
}

static cl_int
carry_out (cl_command_queue queue, const AmdBuffer *ext,
    const Transfer *transfer, EVENT_PARAMETERS)
{
  cl_int status = amd_buffer_check_queue (ext, queue, transfer->function);

  if (status == CL_SUCCESS)
    status = amd_events_check_list (n_waits, waits, transfer->function);
  if (status == CL_SUCCESS && n_waits > 0)
    status = driver.clWaitForEvents (n_waits, waits);
  if (status == CL_SUCCESS)
    status = land (queue, ext, transfer);
  if (status == CL_SUCCESS)
    status = amd_events_stand_in (queue, transfer->type, 0, NULL, event);
  return status;
}

static cl_int
send_data (cl_command_queue queue, const AmdBuffer *ext, size_t offset,
    Transfer *transfer, EVENT_PARAMETERS)
{
  if (!transfer->data && !transfer->from)
    return amd_misuse (
        CL_INVALID_VALUE, "%s without a source", transfer->function);
  if (transfer->size == 0 || offset > ext->size ||
      transfer->size > ext->size - offset)
    return amd_misuse (CL_INVALID_VALUE,
        "%s of %zu bytes at %zu in an EXT buffer of %zu", transfer->function,
        transfer->size, offset, ext->size);

  transfer->address = ext->address.surface_bus_address + offset;

  const cl_int status = carry_out (queue, ext, transfer, EVENT_ARGUMENTS);

  if (status == CL_SUCCESS)
    amd_counts.peer_bytes += (long long) transfer->size;
  return status;
}

cl_int
amd_peer_write (cl_command_queue queue, const AmdBuffer *ext, size_t offset,
    size_t size, const void *data, EVENT_PARAMETERS)
{
  Transfer transfer = {
    .function = "clEnqueueWriteBuffer",
    .type = CL_COMMAND_WRITE_BUFFER,
    .size = size,
    .data = data,
  };

  return send_data (queue, ext, offset, &transfer, EVENT_ARGUMENTS);
}

cl_int
amd_peer_copy (cl_command_queue queue, cl_mem from, const AmdBuffer *ext,
    size_t from_offset, size_t offset, size_t size, EVENT_PARAMETERS)
{
  Transfer transfer = {
    .function = "clEnqueueCopyBuffer",
    .type = CL_COMMAND_COPY_BUFFER,
    .size = size,
    .from = from,
    .from_offset = from_offset,
  };

  return send_data (queue, ext, offset, &transfer, EVENT_ARGUMENTS);
}

cl_int
amd_peer_signal (cl_command_queue queue, const AmdBuffer *ext, cl_uint value,
    cl_ulong offset, EVENT_PARAMETERS)
{
  const Transfer transfer = {
    .function = "clEnqueueWriteSignalAMD",
    .type = CL_COMMAND_WRITE_SIGNAL_AMD,
    .address = ext->address.marker_bus_address + offset,
    .size = sizeof value,
    .data = &value,
  };

  /* The bound of AMD's runtime. */
  if (offset > ext->size + AMD_PAGE - sizeof value)
    return amd_misuse (CL_INVALID_BUFFER_SIZE,
        "%s more than a page beyond the size of its buffer", transfer.function);

  const cl_int status = carry_out (queue, ext, &transfer, EVENT_ARGUMENTS);

  amd_counts.signals += status == CL_SUCCESS;
  return status;
}
