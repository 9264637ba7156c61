/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The option `fail`. The rig has made six calls before a case starts. */

#include "cases.h"
#include "rig.h"

#define FAILED CL_OUT_OF_RESOURCES

static void
eighth_call_fails (void)
{
  cl_uint units;

  expect_ok (clFlush (own.queue));
  expect_ok (clRetainContext (own.context));
  expect_ok (clReleaseContext (own.context));
  expect_code (try_buffer (BUS, PAGE, NULL), FAILED);
  expect_ok (clGetDeviceInfo (
      device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL));
}

static void
calls_fail_from_the_eighth (void)
{
  cl_mem bus = make_buffer (own, BUS, PAGE, NULL);
  cl_bus_address_amd address;
  size_t size;

  expect_code (
      enqueue_residency (own.queue, 1, &bus, CL_TRUE, &address, NO_EVENTS),
      FAILED);
  expect_code (clFinish (own.queue), FAILED);
  expect_code (
      clGetDeviceInfo (device, CL_DEVICE_NAME, 0, NULL, &size), FAILED);
}

static void
failed_wait_holds_nothing (void)
{
  const Slot slot = make_slot (PAGE);
  cl_event event = NULL;

  start_wait (slot, 0);
  expect_code (enqueue_wait (own.queue, slot.bus, 1, 0, NULL, &event), FAILED);
  g_assert_null (event);
  start_wait (slot, 0);
  expect_ok (clFinish (own.queue));
}

static void
failed_signal_ends_no_wait (void)
{
  const Slot slot = make_slot (PAGE);
  cl_event wait = start_wait (slot, 1);

  expect_ok (clFlush (own.queue));
  expect_code (enqueue_signal (peer.queue, slot.ext, 1, 0, NO_EVENTS), FAILED);
  expect_pending (wait);
  send_signal (slot, 1);
  await (wait);
}

static void
failed_flush_flushes_nothing (void)
{
  cl_event wait = start_wait (make_slot (PAGE), 0);

  expect_code (clFlush (own.queue), FAILED);
  expect_code (clFlush (own.queue), FAILED);
  expect_pending (wait);
  expect_ok (clFinish (own.queue));
}

static cl_int
poll_event (cl_event event)
{
  cl_int state;

  return clGetEventInfo (
      event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
}

static void
poll_two_events (cl_int later_polls)
{
  const Slot slot = make_slot (PAGE);
  cl_event first = start_wait (slot, 0), second = start_wait (slot, 0);

  expect_ok (clFinish (own.queue));
  for (guint i = 0; i < 5; i++)
    expect_ok (poll_event (first));
  expect_code (poll_event (second), FAILED);
  expect_code (poll_event (second), later_polls);
  expect_code (poll_event (first), later_polls);
}

static void
only_first_polls_count (void)
{
  poll_two_events (CL_SUCCESS);
}

static void
lasting_failure_takes_all_polls (void)
{
  poll_two_events (FAILED);
}

static void
reused_handles_count_anew (void)
{
  const Slot slot = make_slot (PAGE);

  for (guint i = 0; i < 100; i++) {
    cl_event wait = start_wait (slot, 0);

    expect_ok (clFlush (own.queue));
    await (wait);
    rig_release (wait);
  }
}

const Case failure_cases[] = {
  { CASE (eighth_call_fails), "fail=8",
      "calls 9, failures 1, clCreateBuffer 1, bus_buffers 0" },
  { CASE (calls_fail_from_the_eighth), "fail=8+",
      "calls 10, failures 3, clEnqueueMakeBuffersResidentAMD 1" },
  { CASE (failed_wait_holds_nothing), "fail=clEnqueueWaitSignalAMD:2",
      "clEnqueueWaitSignalAMD 3, waits 2, clCreateUserEvent 0" },
  { CASE (failed_signal_ends_no_wait), "fail=clEnqueueWriteSignalAMD:1",
      "clEnqueueWriteSignalAMD 2, signals 1" },
  { CASE (failed_flush_flushes_nothing), "fail=clFlush:1+", "failures 2" },
  { CASE (only_first_polls_count), "fail=clGetEventInfo:2",
      "clGetEventInfo 2" },
  { CASE (lasting_failure_takes_all_polls), "fail=clGetEventInfo:2+" },
  { CASE (reused_handles_count_anew), "", "clGetEventInfo 100" },
  { NULL },
};
