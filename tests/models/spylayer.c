/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* An OpenCL layer that watches any program's use of OpenCL 1.2 buffers, and can
 * make a call fail. The loader finds it through OPENCL_LAYERS.
 *
 * CL_SPY_REPORT  A file that gets a "name value" line for each count, at exit.
 * CL_SPY_FAIL    "clFinish:3" fails the third call of clFinish, and
 *                "clFinish:3+" every later one too. A failed call does nothing
 *                and gives CL_OUT_OF_RESOURCES. */

/* The dispatch table has all its entries only at the newest version. */
#undef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300

#include <CL/cl_layer.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* clang-format off */
#define FUNCTIONS(X) \
  X (clCreateContext) X (clCreateCommandQueue) X (clCreateBuffer) \
  X (clCreateSubBuffer) X (clCreateProgramWithSource) X (clCreateKernel) \
  X (clCreateUserEvent) X (clBuildProgram) X (clSetKernelArg) X (clFlush) \
  X (clFinish) X (clSetEventCallback) X (clGetEventInfo) \
  X (clEnqueueReadBuffer) X (clEnqueueWriteBuffer) X (clEnqueueCopyBuffer) \
  X (clEnqueueFillBuffer) X (clEnqueueMapBuffer) X (clEnqueueUnmapMemObject) \
  X (clEnqueueMigrateMemObjects) X (clEnqueueNDRangeKernel) \
  X (clEnqueueBarrierWithWaitList) X (clEnqueueMarkerWithWaitList)

/* A live count is of the references that the program holds. */
#define TOTALS(X) \
  X (bytes_to_host) X (bytes_from_host) X (failures) X (live_contexts) \
  X (live_queues) X (live_mems) X (live_programs) X (live_kernels) \
  X (live_events)

#define OBJECTS(X) \
  X (Context, cl_context, live_contexts) \
  X (CommandQueue, cl_command_queue, live_queues) \
  X (MemObject, cl_mem, live_mems) \
  X (Program, cl_program, live_programs) \
  X (Kernel, cl_kernel, live_kernels) \
  X (Event, cl_event, live_events)
/* clang-format on */

#define DECLARE_COUNT(name) atomic_llong name;
static struct {
  FUNCTIONS (DECLARE_COUNT)
  TOTALS (DECLARE_COUNT)
} counts;

static struct {
  char function[64];
  long long call;
  bool lasting;
} fault;

static const cl_icd_dispatch *driver;
static cl_icd_dispatch spy;

static bool
must_fail (const char *function, long long call)
{
  const bool failing = strcmp (function, fault.function) == 0 &&
      (call == fault.call || (fault.lasting && call > fault.call));

  counts.failures += failing;
  return failing;
}

/* Counts a call and passes it on, unless it is to fail. */
#define CALL(function, ...) \
  (must_fail (#function, ++counts.function) ? CL_OUT_OF_RESOURCES \
                                            : driver->function (__VA_ARGS__))

/* The same for a function that returns a pointer, and its status last. */
#define CREATE(function, status, ...) \
  (must_fail (#function, ++counts.function) \
          ? refuse (status) \
          : driver->function (__VA_ARGS__, status))

static void *
refuse (cl_int *status)
{
  if (status)
    *status = CL_OUT_OF_RESOURCES;
  return NULL;
}

static void *
count_object (atomic_llong *live, void *object)
{
  *live += object != NULL;
  return object;
}

static cl_int
count_event (const cl_event *event, cl_int status)
{
  counts.live_events += event && status == CL_SUCCESS;
  return status;
}

static bool
is_on_device (cl_mem buffer)
{
  cl_mem_flags flags = 0;

  driver->clGetMemObjectInfo (buffer, CL_MEM_FLAGS, sizeof flags, &flags, NULL);
  return !(flags & (CL_MEM_ALLOC_HOST_PTR | CL_MEM_USE_HOST_PTR));
}

static void
count_transfer (bool from_device, bool to_device, size_t size)
{
  if (from_device && !to_device)
    counts.bytes_to_host += (long long) size;
  if (to_device && !from_device)
    counts.bytes_from_host += (long long) size;
}

/* Objects. */

#define DEFINE_REFERENCES(Name, type, live) \
  static cl_int CL_API_CALL spy_clRetain##Name (type object) \
  { \
    counts.live++; \
    return driver->clRetain##Name (object); \
  } \
  static cl_int CL_API_CALL spy_clRelease##Name (type object) \
  { \
    counts.live--; \
    return driver->clRelease##Name (object); \
  }
OBJECTS (DEFINE_REFERENCES)

static cl_context CL_API_CALL
spy_clCreateContext (const cl_context_properties *properties, cl_uint n_devices,
    const cl_device_id *devices,
    void (CL_CALLBACK *notify) (const char *, const void *, size_t, void *),
    void *data, cl_int *status)
{
  return count_object (&counts.live_contexts,
      CREATE (clCreateContext, status, properties, n_devices, devices, notify,
          data));
}

static cl_command_queue CL_API_CALL
spy_clCreateCommandQueue (cl_context context, cl_device_id device,
    cl_command_queue_properties properties, cl_int *status)
{
  return count_object (&counts.live_queues,
      CREATE (clCreateCommandQueue, status, context, device, properties));
}

static cl_mem CL_API_CALL
spy_clCreateBuffer (cl_context context, cl_mem_flags flags, size_t size,
    void *data, cl_int *status)
{
  cl_mem buffer = CREATE (clCreateBuffer, status, context, flags, size, data);

  if (buffer && data)
    count_transfer (false, is_on_device (buffer), size);
  return count_object (&counts.live_mems, buffer);
}

static cl_mem CL_API_CALL
spy_clCreateSubBuffer (cl_mem buffer, cl_mem_flags flags,
    cl_buffer_create_type type, const void *region, cl_int *status)
{
  return count_object (&counts.live_mems,
      CREATE (clCreateSubBuffer, status, buffer, flags, type, region));
}

static cl_program CL_API_CALL
spy_clCreateProgramWithSource (cl_context context, cl_uint n_texts,
    const char **texts, const size_t *lengths, cl_int *status)
{
  return count_object (&counts.live_programs,
      CREATE (
          clCreateProgramWithSource, status, context, n_texts, texts, lengths));
}

static cl_kernel CL_API_CALL
spy_clCreateKernel (cl_program program, const char *name, cl_int *status)
{
  return count_object (
      &counts.live_kernels, CREATE (clCreateKernel, status, program, name));
}

static cl_event CL_API_CALL
spy_clCreateUserEvent (cl_context context, cl_int *status)
{
  return count_object (
      &counts.live_events, CREATE (clCreateUserEvent, status, context));
}

/* Calls that are only counted. */

static cl_int CL_API_CALL
spy_clBuildProgram (cl_program program, cl_uint n_devices,
    const cl_device_id *devices, const char *options,
    void (CL_CALLBACK *notify) (cl_program, void *), void *data)
{
  return CALL (
      clBuildProgram, program, n_devices, devices, options, notify, data);
}

static cl_int CL_API_CALL
spy_clSetKernelArg (
    cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
  return CALL (clSetKernelArg, kernel, index, size, value);
}

static cl_int CL_API_CALL
spy_clFlush (cl_command_queue queue)
{
  return CALL (clFlush, queue);
}

static cl_int CL_API_CALL
spy_clFinish (cl_command_queue queue)
{
  return CALL (clFinish, queue);
}

static cl_int CL_API_CALL
spy_clSetEventCallback (cl_event event, cl_int state,
    void (CL_CALLBACK *notify) (cl_event, cl_int, void *), void *data)
{
  return CALL (clSetEventCallback, event, state, notify, data);
}

static cl_int CL_API_CALL
spy_clGetEventInfo (cl_event event, cl_event_info name, size_t size,
    void *value, size_t *value_size)
{
  return CALL (clGetEventInfo, event, name, size, value, value_size);
}

/* Commands. */

#define EVENT_PARAMETERS cl_uint n_waits, const cl_event *waits, cl_event *event
#define ENQUEUE(function, ...) \
  count_event (event, CALL (function, __VA_ARGS__, n_waits, waits, event))

static cl_int CL_API_CALL
spy_clEnqueueReadBuffer (cl_command_queue queue, cl_mem buffer,
    cl_bool blocking, size_t offset, size_t size, void *data, EVENT_PARAMETERS)
{
  count_transfer (is_on_device (buffer), false, size);
  return ENQUEUE (
      clEnqueueReadBuffer, queue, buffer, blocking, offset, size, data);
}

static cl_int CL_API_CALL
spy_clEnqueueWriteBuffer (cl_command_queue queue, cl_mem buffer,
    cl_bool blocking, size_t offset, size_t size, const void *data,
    EVENT_PARAMETERS)
{
  count_transfer (false, is_on_device (buffer), size);
  return ENQUEUE (
      clEnqueueWriteBuffer, queue, buffer, blocking, offset, size, data);
}

static cl_int CL_API_CALL
spy_clEnqueueCopyBuffer (cl_command_queue queue, cl_mem from, cl_mem to,
    size_t from_offset, size_t to_offset, size_t size, EVENT_PARAMETERS)
{
  count_transfer (is_on_device (from), is_on_device (to), size);
  return ENQUEUE (
      clEnqueueCopyBuffer, queue, from, to, from_offset, to_offset, size);
}

static cl_int CL_API_CALL
spy_clEnqueueFillBuffer (cl_command_queue queue, cl_mem buffer,
    const void *pattern, size_t pattern_size, size_t offset, size_t size,
    EVENT_PARAMETERS)
{
  return ENQUEUE (
      clEnqueueFillBuffer, queue, buffer, pattern, pattern_size, offset, size);
}

static void *CL_API_CALL
spy_clEnqueueMapBuffer (cl_command_queue queue, cl_mem buffer, cl_bool blocking,
    cl_map_flags flags, size_t offset, size_t size, EVENT_PARAMETERS,
    cl_int *status)
{
  void *data = CREATE (clEnqueueMapBuffer, status, queue, buffer, blocking,
      flags, offset, size, n_waits, waits, event);

  if (flags & (CL_MAP_READ | CL_MAP_WRITE))
    count_transfer (is_on_device (buffer), false, size);
  if (flags & (CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION))
    count_transfer (false, is_on_device (buffer), size);
  counts.live_events += event && data;
  return data;
}

static cl_int CL_API_CALL
spy_clEnqueueUnmapMemObject (
    cl_command_queue queue, cl_mem buffer, void *data, EVENT_PARAMETERS)
{
  return ENQUEUE (clEnqueueUnmapMemObject, queue, buffer, data);
}

static cl_int CL_API_CALL
spy_clEnqueueMigrateMemObjects (cl_command_queue queue, cl_uint n_buffers,
    const cl_mem *buffers, cl_mem_migration_flags flags, EVENT_PARAMETERS)
{
  return ENQUEUE (clEnqueueMigrateMemObjects, queue, n_buffers, buffers, flags);
}

static cl_int CL_API_CALL
spy_clEnqueueNDRangeKernel (cl_command_queue queue, cl_kernel kernel,
    cl_uint dimensions, const size_t *offset, const size_t *global_size,
    const size_t *local_size, EVENT_PARAMETERS)
{
  return ENQUEUE (clEnqueueNDRangeKernel, queue, kernel, dimensions, offset,
      global_size, local_size);
}

static cl_int CL_API_CALL
spy_clEnqueueBarrierWithWaitList (cl_command_queue queue, EVENT_PARAMETERS)
{
  return ENQUEUE (clEnqueueBarrierWithWaitList, queue);
}

static cl_int CL_API_CALL
spy_clEnqueueMarkerWithWaitList (cl_command_queue queue, EVENT_PARAMETERS)
{
  return ENQUEUE (clEnqueueMarkerWithWaitList, queue);
}

/* The layer. */

static void
write_report (void)
{
  const char *path = getenv ("CL_SPY_REPORT");
  FILE *file = path ? fopen (path, "w") : NULL;

  if (!file)
    return;

#define PRINT_COUNT(name) fprintf (file, #name " %lld\n", counts.name + 0);
  FUNCTIONS (PRINT_COUNT)
  TOTALS (PRINT_COUNT)
  fclose (file);
}

static void
read_fault (void)
{
  const char *text = getenv ("CL_SPY_FAIL");
  const char *colon = text ? strchr (text, ':') : NULL;
  char *end;

  if (!colon)
    return;

  snprintf (fault.function, sizeof fault.function, "%.*s", (int) (colon - text),
      text);
  fault.call = strtoll (colon + 1, &end, 10);
  fault.lasting = *end == '+';
}

CL_API_ENTRY cl_int CL_API_CALL
clGetLayerInfo (cl_layer_info param_name, size_t param_value_size,
    void *param_value, size_t *param_value_size_ret)
{
  if (param_name != CL_LAYER_API_VERSION ||
      (param_value && param_value_size < sizeof (cl_layer_api_version)))
    return CL_INVALID_VALUE;

  if (param_value)
    *(cl_layer_api_version *) param_value = CL_LAYER_API_VERSION_100;
  if (param_value_size_ret)
    *param_value_size_ret = sizeof (cl_layer_api_version);
  return CL_SUCCESS;
}

/* The loader passes on the calls whose entries stay NULL. */
CL_API_ENTRY cl_int CL_API_CALL
clInitLayer (cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
    cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret)
{
  const cl_uint known_entries = sizeof spy / sizeof spy.clFinish;

  driver = target_dispatch;
  read_fault ();
  atexit (write_report);

#define INSTALL(name) spy.name = spy_##name;
#define INSTALL_REFERENCES(Name, type, live) \
  INSTALL (clRetain##Name) INSTALL (clRelease##Name)
  FUNCTIONS (INSTALL)
  OBJECTS (INSTALL_REFERENCES)

  *num_entries_ret = num_entries < known_entries ? num_entries : known_entries;
  *layer_dispatch_ret = &spy;
  return CL_SUCCESS;
}
