/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "rig.h"

typedef cl_int (*Release) (void *object);

cl_platform_id platform;
cl_device_id device;
Side own, peer;

clEnqueueWaitSignalAMD_fn enqueue_wait;
clEnqueueWriteSignalAMD_fn enqueue_signal;
clEnqueueMakeBuffersResidentAMD_fn enqueue_residency;

static GHashTable *objects; /* to their Release */

#define DEFINE_RELEASE(name, Name) \
  static cl_int release_##name (void *object) \
  { \
    return clRelease##Name (object); \
  }
DEFINE_RELEASE (mem, MemObject)
DEFINE_RELEASE (queue, CommandQueue)
DEFINE_RELEASE (kernel, Kernel)
DEFINE_RELEASE (event, Event)

static void *
keep (void *object, Release release)
{
  g_assert_nonnull (object);
  g_hash_table_insert (objects, object, (void *) release);
  return object;
}

void
rig_leave (void *object)
{
  g_assert_true (g_hash_table_remove (objects, object));
}

void
rig_release (void *object)
{
  const Release release = (Release) g_hash_table_lookup (objects, object);

  rig_leave (object);
  expect_ok (release (object));
}

static Side
make_side (void)
{
  Side side = { clCreateContext (NULL, 1, &device, NULL, NULL, NULL) };

  side.queue = clCreateCommandQueue (side.context, device, 0, NULL);
  g_assert_nonnull (side.queue);
  return side;
}

static void
release_side (Side side)
{
  if (side.queue)
    expect_ok (clReleaseCommandQueue (side.queue));
  expect_ok (clReleaseContext (side.context));
}

static void *
find_function (const char *name)
{
  void *function = clGetExtensionFunctionAddressForPlatform (platform, name);

  g_assert_nonnull (function);
  return function;
}

void
rig_set_up (void)
{
  objects = g_hash_table_new (NULL, NULL);
  expect_ok (clGetPlatformIDs (1, &platform, NULL));
  expect_ok (clGetDeviceIDs (platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
  own = make_side ();
  peer = make_side ();
  enqueue_wait = find_function ("clEnqueueWaitSignalAMD");
  enqueue_signal = find_function ("clEnqueueWriteSignalAMD");
  enqueue_residency = find_function ("clEnqueueMakeBuffersResidentAMD");
}

void
rig_tear_down (void)
{
  GList *all = g_hash_table_get_keys (objects);

  g_list_free_full (all, rig_release);
  release_side (own);
  release_side (peer);
}

cl_int
try_buffer (cl_mem_flags flags, size_t size, void *data)
{
  cl_int status = 1;
  cl_mem mem = clCreateBuffer (own.context, flags, size, data, &status);

  expect_equal (mem != NULL, status == CL_SUCCESS);
  if (mem)
    keep (mem, release_mem);
  return status;
}

cl_mem
make_buffer (Side side, cl_mem_flags flags, size_t size, void *data)
{
  return keep (
      clCreateBuffer (side.context, flags, size, data, NULL), release_mem);
}

cl_bus_address_amd
make_resident (cl_mem bus)
{
  cl_bus_address_amd address = { 1, 1 };

  expect_ok (
      enqueue_residency (own.queue, 1, &bus, CL_TRUE, &address, NO_EVENTS));
  return address;
}

cl_mem
make_ext (Side side, cl_ulong surface, cl_ulong marker, size_t size)
{
  cl_bus_address_amd address = { surface, marker - marker % PAGE };

  return make_buffer (side, EXT | CL_MEM_WRITE_ONLY, size, &address);
}

Slot
make_slot (size_t size)
{
  Slot slot = { make_buffer (own, BUS, size, NULL) };

  slot.address = make_resident (slot.bus);
  slot.ext = make_ext (peer, slot.address.surface_bus_address,
      slot.address.marker_bus_address, size);
  return slot;
}

cl_command_queue
make_queue (void)
{
  return keep (
      clCreateCommandQueue (own.context, device, 0, NULL), release_queue);
}

cl_kernel
make_kernel (void)
{
  const char *text = "kernel void add (global uint *a, ulong b) { *a += b; }";
  cl_program program =
      clCreateProgramWithSource (own.context, 1, &text, NULL, NULL);

  expect_ok (clBuildProgram (program, 1, &device, "", NULL, NULL));
  cl_kernel kernel = clCreateKernel (program, "add", NULL);

  expect_ok (clReleaseProgram (program));
  return keep (kernel, release_kernel);
}

cl_event
start_wait (Slot slot, cl_uint value)
{
  cl_event event;

  expect_ok (enqueue_wait (own.queue, slot.bus, value, 0, NULL, &event));
  return keep (event, release_event);
}

cl_event
start_copy (cl_mem from, cl_mem to, size_t size)
{
  cl_event event;

  expect_ok (
      clEnqueueCopyBuffer (own.queue, from, to, 0, 0, size, 0, NULL, &event));
  return keep (event, release_event);
}

void
send_signal (Slot slot, cl_uint value)
{
  expect_ok (enqueue_signal (peer.queue, slot.ext, value,
      slot.address.marker_bus_address % PAGE, NO_EVENTS));
  expect_ok (clFinish (peer.queue));
}

void
write_word (Side side, cl_mem mem, size_t offset, cl_uint word)
{
  expect_ok (clEnqueueWriteBuffer (
      side.queue, mem, CL_TRUE, offset, sizeof word, &word, NO_EVENTS));
}

cl_uint
read_word (cl_command_queue queue, cl_mem mem, size_t offset)
{
  cl_uint word;

  expect_ok (clEnqueueReadBuffer (
      queue, mem, CL_TRUE, offset, sizeof word, &word, NO_EVENTS));
  return word;
}

cl_command_type
get_type (cl_event event)
{
  cl_command_type type;

  expect_ok (
      clGetEventInfo (event, CL_EVENT_COMMAND_TYPE, sizeof type, &type, NULL));
  return type;
}

bool
is_complete (cl_event event)
{
  cl_int state;

  expect_ok (clGetEventInfo (
      event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL));
  return state == CL_COMPLETE;
}

void
await (cl_event event)
{
  while (!is_complete (event))
    g_usleep (1000);
}

void
expect_pending (cl_event event)
{
  g_usleep (30 * G_TIME_SPAN_MILLISECOND);
  g_assert_false (is_complete (event));
}
