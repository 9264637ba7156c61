/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Writes, copies and signals through EXT buffers. */

#include "cases.h"
#include "rig.h"

#define N_ROUNDS 2000

static void
finish_event (cl_event event, cl_command_type type)
{
  expect_ok (clWaitForEvents (1, &event));
  expect_equal (get_type (event), type);
  expect_ok (clReleaseEvent (event));
}

static void
send_from (Side side)
{
  const Slot slot = make_slot (3 * PAGE);
  cl_mem ext = make_ext (side, slot.address.surface_bus_address + PAGE,
      slot.address.marker_bus_address, PAGE);
  cl_mem source = make_buffer (side, 0, PAGE, NULL);
  const cl_uint words[] = { 7, 8 };
  cl_event write, copy, signal;

  expect_ok (clEnqueueWriteBuffer (
      side.queue, ext, CL_FALSE, 4, 4, &words[0], 0, NULL, &write));
  expect_ok (clEnqueueWriteBuffer (
      side.queue, source, CL_FALSE, 16, 4, &words[1], NO_EVENTS));
  expect_ok (
      clEnqueueCopyBuffer (side.queue, source, ext, 16, 8, 4, 0, NULL, &copy));
  expect_ok (enqueue_signal (side.queue, ext, 1, 0, 1, &write, &signal));
  finish_event (write, CL_COMMAND_WRITE_BUFFER);
  finish_event (copy, CL_COMMAND_COPY_BUFFER);
  finish_event (signal, CL_COMMAND_WRITE_SIGNAL_AMD);

  start_wait (slot, 1);
  expect_equal (read_word (own.queue, slot.bus, PAGE + 4), 7);
  expect_equal (read_word (own.queue, slot.bus, PAGE + 8), 8);
  expect_equal (read_word (own.queue, slot.bus, PAGE + 12),
      read_word (own.queue, slot.bus, 0));
}

static void
peer_is_in_another_context (void)
{
  send_from (peer);
}

static void
peer_is_in_the_same_context (void)
{
  send_from ((Side){ own.context, make_queue () });
}

static void
signal_lands_in_data (void)
{
  const Slot slot = make_slot (PAGE), markers = make_slot (PAGE);
  cl_mem ext = make_ext (peer, slot.address.surface_bus_address,
      markers.address.surface_bus_address, PAGE);
  const cl_uint zero = 0;

  expect_ok (clEnqueueFillBuffer (
      own.queue, markers.bus, &zero, 4, 0, PAGE, NO_EVENTS));
  expect_ok (clFinish (own.queue));
  expect_ok (enqueue_signal (peer.queue, ext, 0xFEDCBA98, 64, NO_EVENTS));
  expect_ok (clFinish (peer.queue));
  expect_equal (read_word (own.queue, markers.bus, 60), 0);
  expect_equal (read_word (own.queue, markers.bus, 64), 0xFEDCBA98);
  expect_equal (read_word (own.queue, markers.bus, 68), 0);
}

static void
peer_writes_what_the_host_may_not (void)
{
  cl_mem bus = make_buffer (
      own, BUS | CL_MEM_READ_ONLY | CL_MEM_HOST_NO_ACCESS, PAGE, NULL);
  const cl_bus_address_amd address = make_resident (bus);
  cl_mem plain = make_buffer (own, 0, PAGE, NULL);
  cl_mem ext = make_ext (
      peer, address.surface_bus_address, address.marker_bus_address, PAGE);

  write_word (peer, ext, 0, 7);
  start_copy (bus, plain, PAGE);
  expect_equal (read_word (own.queue, plain, 0), 7);
}

static void
peer_overwrites_a_queued_copy (void)
{
  const Slot slot = make_slot (PAGE);
  cl_mem plain = make_buffer (own, 0, PAGE, NULL);
  cl_event busy = clCreateUserEvent (own.context, NULL);

  expect_ok (clEnqueueBarrierWithWaitList (own.queue, 1, &busy, NULL));
  start_wait (slot, 1);
  start_copy (slot.bus, plain, PAGE);
  expect_ok (clFlush (own.queue));
  for (cl_uint round = 1; round <= 2; round++) {
    write_word (peer, slot.ext, 0, round);
    send_signal (slot, round);
  }
  expect_ok (clSetUserEventStatus (busy, CL_COMPLETE));
  expect_ok (clReleaseEvent (busy));
  expect_equal (read_word (own.queue, plain, 0), 2);
}

static GAsyncQueue *free_slots;

static void *
be_card (void *unused)
{
  for (cl_uint round = 1; round <= N_ROUNDS; round++) {
    const Slot *slot = g_async_queue_pop (free_slots);

    expect_ok (clEnqueueWriteBuffer (
        peer.queue, slot->ext, CL_FALSE, 0, 4, &round, NO_EVENTS));
    send_signal (*slot, round);
  }
  return NULL;
}

static void
stream_stays_in_order (void)
{
  Slot slots[] = { make_slot (PAGE), make_slot (PAGE) };
  cl_mem plain = make_buffer (own, 0, PAGE, NULL);

  free_slots = g_async_queue_new ();
  g_async_queue_push (free_slots, &slots[1]);
  g_async_queue_push (free_slots, &slots[0]);

  GThread *card = g_thread_new (NULL, be_card, NULL);

  for (cl_uint round = 1; round <= N_ROUNDS; round++) {
    Slot *slot = &slots[round % 2];

    rig_release (start_wait (*slot, round));
    cl_event copy = start_copy (slot->bus, plain, PAGE);

    expect_ok (clWaitForEvents (1, &copy));
    expect_equal (get_type (copy), CL_COMMAND_COPY_BUFFER);
    rig_release (copy);
    g_async_queue_push (free_slots, slot);
    expect_equal (read_word (own.queue, plain, 0), round);
  }
  g_thread_join (card);
}

const Case peer_cases[] = {
  { CASE (peer_is_in_another_context), "", "peer_bytes 8, signals 1" },
  { CASE (peer_is_in_the_same_context), "", "peer_bytes 8, signals 1" },
  { CASE (signal_lands_in_data), "", "peer_bytes 0, signals 1" },
  { CASE (peer_writes_what_the_host_may_not) },
  { CASE (peer_overwrites_a_queued_copy) },
  { CASE (stream_stays_in_order), "",
      "waits 2000, signals 2000, bus_copies 2000" },
  { CASE (stream_stays_in_order), "together,unaligned,slow-copy=100:7" },
  { NULL },
};
