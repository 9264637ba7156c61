/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* An OpenCL layer over the model of AMD's driver, with the faults of a badly
 * set up machine. No call fails. CL_BUS_FAULT is one of:
 *
 *   lost-data     A peer's data never arrives, but its markers do.
 *   lost-line     The same for the last 64 bytes of each write.
 *   lost-markers  A peer's data arrives, but its markers do not.
 *   lost-all      Neither arrives.
 *   stale         A copy out of the aperture gives what the previous one gave,
 *                 unless the GPU itself has written the buffer since.
 *   stale-line    The same for the last 64 bytes of each copy.
 *   slow-start    A peer takes half a second to open its first buffer.
 *   hang          A copy out of the aperture never returns.
 *   crash         It kills the process.
 *
 * With CL_BUS_FAULT_AFTER=N, the fault starts after N writes of a peer's
 * data. */

#include "layer.h"

#include "amd/extension.h"

#include <signal.h>
#include <string.h>

#define LINE_SIZE 64

typedef cl_int (CL_API_CALL *WriteSignal) (
    cl_command_queue, cl_mem, cl_uint, cl_ulong, EVENT_PARAMETERS);

static const char *fault;
static atomic_llong good_writes_left;
static atomic_bool has_started;
static WriteSignal write_signal_below;

/* The GBytes that the last copy out of each aperture buffer gave. */
static GHashTable *cache;
G_LOCK_DEFINE_STATIC (cache);

/* The flags of each buffer, which the model does not pass on. */
static GHashTable *buffer_flags;
G_LOCK_DEFINE_STATIC (buffer_flags);

static bool
is (const char *name)
{
  return good_writes_left <= 0 && g_str_equal (fault, name);
}

static bool
has_flag (cl_mem mem, cl_mem_flags flag)
{
  G_LOCK (buffer_flags);
  const gsize flags =
      GPOINTER_TO_SIZE (g_hash_table_lookup (buffer_flags, mem));
  G_UNLOCK (buffer_flags);
  return flags & flag;
}

static void
forget (cl_mem mem)
{
  G_LOCK (cache);
  g_hash_table_remove (cache, mem);
  G_UNLOCK (cache);
}

static cl_mem CL_API_CALL
create_buffer (cl_context context, cl_mem_flags flags, size_t size, void *data,
    cl_int *status)
{
  cl_mem mem = driver.clCreateBuffer (context, flags, size, data, status);

  if (is ("slow-start") && (flags & CL_MEM_EXTERNAL_PHYSICAL_AMD) &&
      !atomic_exchange (&has_started, true))
    g_usleep (G_USEC_PER_SEC / 2);

  G_LOCK (buffer_flags);
  g_hash_table_insert (buffer_flags, mem, GSIZE_TO_POINTER (flags));
  G_UNLOCK (buffer_flags);
  forget (mem);
  return mem;
}

static cl_int CL_API_CALL
write_buffer (cl_command_queue queue, cl_mem mem, cl_bool blocking,
    size_t offset, size_t size, const void *data, EVENT_PARAMETERS)
{
  if (has_flag (mem, CL_MEM_EXTERNAL_PHYSICAL_AMD)) {
    const bool is_marker = size == sizeof (cl_uint);

    if (is ("lost-all") || is (is_marker ? "lost-markers" : "lost-data"))
      return CL_SUCCESS;
    if (is ("lost-line") && size > LINE_SIZE)
      size -= LINE_SIZE;
    good_writes_left -= !is_marker;
  }
  forget (mem);
  return driver.clEnqueueWriteBuffer (
      queue, mem, blocking, offset, size, data, EVENT_ARGUMENTS);
}

static cl_int CL_API_CALL
write_signal (cl_command_queue queue, cl_mem mem, cl_uint value,
    cl_ulong offset, EVENT_PARAMETERS)
{
  if (is ("lost-all") || is ("lost-markers"))
    return CL_SUCCESS;
  return write_signal_below (queue, mem, value, offset, EVENT_ARGUMENTS);
}

static void *CL_API_CALL
find_function (cl_platform_id platform, const char *name)
{
  void *function =
      driver.clGetExtensionFunctionAddressForPlatform (platform, name);

  if (!function || !g_str_equal (name, "clEnqueueWriteSignalAMD"))
    return function;
  write_signal_below = function;
  return write_signal;
}

/* Replaces the end of @data with what the cache has for it, and then caches the
 * result. */
static void
pass_through_cache (cl_mem mem, guint8 *data, size_t size, size_t stale_size)
{
  G_LOCK (cache);
  GBytes *old = g_hash_table_lookup (cache, mem);

  if (old && g_bytes_get_size (old) >= size)
    memcpy (data + size - stale_size,
        (const guint8 *) g_bytes_get_data (old, NULL) + size - stale_size,
        stale_size);
  g_hash_table_insert (cache, mem, g_bytes_new (data, size));
  G_UNLOCK (cache);
}

static cl_int CL_API_CALL
copy_buffer (cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset,
    size_t to_offset, size_t size, EVENT_PARAMETERS)
{
  if (!has_flag (from, CL_MEM_BUS_ADDRESSABLE_AMD))
    return driver.clEnqueueCopyBuffer (
        queue, from, to, from_offset, to_offset, size, EVENT_ARGUMENTS);

  while (is ("hang"))
    g_usleep (G_USEC_PER_SEC);
  if (is ("crash"))
    raise (SIGKILL);

  g_autofree guint8 *data = g_malloc (size);
  const cl_int status = driver.clEnqueueReadBuffer (
      queue, from, CL_TRUE, from_offset, size, data, n_waits, waits, NULL);
  const size_t line = is ("stale-line") ? MIN (size, LINE_SIZE) : 0;

  if (status != CL_SUCCESS)
    return status;
  pass_through_cache (from, data, size, is ("stale") ? size : line);
  return driver.clEnqueueWriteBuffer (
      queue, to, CL_TRUE, to_offset, size, data, 0, NULL, event);
}

const cl_icd_dispatch *
layer_start (void)
{
  static cl_icd_dispatch table;
  const char *after = g_getenv ("CL_BUS_FAULT_AFTER");

  fault = g_getenv ("CL_BUS_FAULT");
  g_assert (fault);
  good_writes_left = after ? g_ascii_strtoll (after, NULL, 10) : 0;
  cache =
      g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_bytes_unref);
  buffer_flags = g_hash_table_new (NULL, NULL);

  table = driver;
  table.clCreateBuffer = create_buffer;
  table.clEnqueueWriteBuffer = write_buffer;
  table.clEnqueueCopyBuffer = copy_buffer;
  table.clGetExtensionFunctionAddressForPlatform = find_function;
  return &table;
}
