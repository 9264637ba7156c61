/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Waits, markers, and the options that change when commands end. */

#include "cases.h"
#include "rig.h"

static cl_event
start_flushed_wait (Slot slot, cl_uint value)
{
  cl_event event = start_wait (slot, value);

  expect_ok (clFlush (own.queue));
  return event;
}

static void
expect_marker (Slot slot, cl_uint value)
{
  await (start_flushed_wait (slot, value));

  cl_event beyond = start_flushed_wait (slot, value + 1);

  expect_pending (beyond);
  send_signal (slot, value + 1);
  await (beyond);
}

static void
wait_holds_its_queue_alone (void)
{
  const Slot slot = make_slot (PAGE);
  cl_mem plain = make_buffer (own, 0, PAGE, NULL);
  cl_event wait = start_wait (slot, 5);
  cl_event copy = start_copy (slot.bus, plain, PAGE);

  expect_ok (clFlush (own.queue));
  expect_equal (get_type (wait), CL_COMMAND_WAIT_SIGNAL_AMD);
  write_word (peer, slot.ext, 0, 7);
  send_signal (slot, 4);
  expect_pending (copy);
  expect_equal (read_word (make_queue (), slot.bus, 0), 7);

  write_word (peer, slot.ext, 0, 8);
  send_signal (slot, 6);
  await (copy);
  expect_equal (read_word (own.queue, plain, 0), 8);
}

static void
markers_are_unsigned_and_do_not_wrap (void)
{
  const Slot slot = make_slot (PAGE);

  send_signal (slot, 0x80000001);
  await (start_flushed_wait (slot, 1));
  send_signal (slot, 0);

  cl_event wait = start_flushed_wait (slot, G_MAXUINT32);

  expect_pending (wait);
  send_signal (slot, G_MAXUINT32);
  await (wait);
}

static void
each_buffer_has_its_marker (void)
{
  const Slot first = make_slot (PAGE), second = make_slot (PAGE);

  send_signal (first, 9);
  expect_marker (second, 0);
  expect_marker (first, 9);
}

static void
marker_outlives_its_buffer (void)
{
  const Slot old = make_slot (PAGE);

  send_signal (old, 9);
  rig_release (old.bus);
  expect_marker (make_slot (2 * PAGE), 9);
}

static void
markers_start_stale (void)
{
  expect_marker (make_slot (PAGE), 0xFFFFFF00);
  expect_marker (make_slot (PAGE), 0xFFFFFF00);
}

static void
markers_are_unaligned (void)
{
  for (guint i = 0; i < 2; i++) {
    const Slot slot = make_slot (PAGE);

    g_assert_cmpuint (slot.address.marker_bus_address % PAGE, !=, 0);
    expect_marker (slot, 0);
  }
}

static void
later_wait_misses_a_marker_that_fell_again (void)
{
  const Slot first = make_slot (PAGE), second = make_slot (PAGE);
  cl_event earlier = start_wait (first, 1);
  cl_event later = start_flushed_wait (second, 1);

  send_signal (second, 1);
  send_signal (second, 0);
  send_signal (first, 1);
  await (earlier);
  expect_pending (later);
  send_signal (second, 1);
  await (later);
}

static void
wait_obeys_its_wait_list (void)
{
  const Slot slot = make_slot (PAGE);
  cl_event gate = clCreateUserEvent (own.context, NULL), wait;

  expect_ok (enqueue_wait (own.queue, slot.bus, 0, 1, &gate, &wait));
  expect_ok (clFlush (own.queue));
  expect_pending (wait);
  expect_ok (clSetUserEventStatus (gate, CL_COMPLETE));
  await (wait);
  expect_ok (clReleaseEvent (gate));
  expect_ok (clReleaseEvent (wait));
}

static void
wait_ends_only_once_flushed (void)
{
  const Slot slot = make_slot (PAGE);
  cl_event wait = start_wait (slot, 1);

  send_signal (slot, 1);
  expect_ok (clFinish (make_queue ()));
  expect_pending (wait);
  expect_ok (clFlush (own.queue));
  await (wait);
  expect_pending (start_wait (slot, 1));
  expect_ok (clFinish (own.queue));
}

static void
blocking_calls_flush (void)
{
  const Slot slot = make_slot (PAGE);
  cl_event wait = start_wait (slot, 0);

  expect_ok (clWaitForEvents (1, &wait));
  start_wait (slot, 0);
  write_word (own, slot.bus, 0, 7);
  start_wait (slot, 0);
  read_word (own.queue, slot.bus, 0);
  start_wait (slot, 0);
  make_resident (slot.bus);
  start_wait (slot, 0);

  void *data = clEnqueueMapBuffer (
      own.queue, slot.bus, CL_TRUE, CL_MAP_READ, 0, PAGE, NO_EVENTS, NULL);

  expect_ok (clEnqueueUnmapMemObject (own.queue, slot.bus, data, NO_EVENTS));
  expect_ok (clFinish (own.queue));
}

static void
other_references_may_go_under_a_wait (void)
{
  const Slot slot = make_slot (PAGE);

  rig_release (start_flushed_wait (slot, 1));
  expect_ok (clRetainMemObject (slot.bus));
  expect_ok (clReleaseMemObject (slot.bus));
  expect_ok (clRetainCommandQueue (own.queue));
  expect_ok (clReleaseCommandQueue (own.queue));
  send_signal (slot, 1);
  expect_ok (clFinish (own.queue));
}

static void
pending_wait_is_abandoned (void)
{
  const Slot slot = make_slot (PAGE);

  rig_leave (start_flushed_wait (slot, 1));
  rig_leave (slot.bus);
  own.queue = NULL;
}

static gint n_returned; /* atomic */

static void *
wait_for_event (void *data)
{
  cl_event event = data;

  expect_ok (clWaitForEvents (1, &event));
  g_atomic_int_inc (&n_returned);
  return NULL;
}

static void
events_complete_one_by_one (void)
{
  const Slot slot = make_slot (PAGE);
  cl_event first = start_wait (slot, 1);

  start_flushed_wait (slot, 2);
  send_signal (slot, 1);
  wait_for_event (first);
  g_assert_true (is_complete (first));
  send_signal (slot, 2);
  expect_ok (clFinish (own.queue));
}

static void
events_complete_together (void)
{
  const Slot slot = make_slot (PAGE);
  cl_event polled = start_flushed_wait (slot, 0);
  cl_event awaited = start_wait (slot, 0);
  cl_event unseen = start_wait (slot, 0);

  expect_ok (clFinish (own.queue));
  await (polled);
  expect_ok (clWaitForEvents (1, &awaited));

  start_flushed_wait (slot, 1);
  GThread *thread = g_thread_new (NULL, wait_for_event, unseen);

  g_assert_true (is_complete (polled) && is_complete (awaited));
  expect_ok (clWaitForEvents (1, &polled));
  expect_pending (unseen);
  expect_equal (g_atomic_int_get (&n_returned), 0);

  send_signal (slot, 1);
  g_thread_join (thread);
  g_assert_true (is_complete (unseen));
  expect_ok (clFinish (own.queue));
}

static void
slow_copy_starts_late_after_its_wait (void)
{
  const Slot slot = make_slot (PAGE);
  cl_mem plain = make_buffer (own, 0, PAGE, NULL);

  start_wait (slot, 1);
  cl_event copy = start_copy (slot.bus, plain, PAGE);

  expect_ok (clFlush (own.queue));
  expect_pending (copy);

  const gint64 start = g_get_monotonic_time ();

  send_signal (slot, 1);
  expect_ok (clWaitForEvents (1, &copy));
  g_assert_cmpint (g_get_monotonic_time () - start, >=, 50000);
  expect_equal (get_type (copy), CL_COMMAND_COPY_BUFFER);
}

/* The delay is an hour. */
static void
every_third_copy_is_slow (void)
{
  const Slot slot = make_slot (PAGE);
  cl_mem plain = make_buffer (own, 0, PAGE, NULL);

  for (guint i = 0; i < 2; i++) {
    start_copy (slot.bus, plain, PAGE);
    start_copy (plain, slot.bus, PAGE);
    read_word (own.queue, slot.bus, 0);
  }

  cl_event copy = start_copy (slot.bus, plain, PAGE);

  expect_ok (clFlush (own.queue));
  write_word (peer, slot.ext, 0, 7);
  expect_pending (copy);
}

const Case wait_cases[] = {
  { CASE (wait_holds_its_queue_alone), "", "waits 1, signals 2, peer_bytes 8" },
  { CASE (markers_are_unsigned_and_do_not_wrap), "", "most_pending_waits 1" },
  { CASE (each_buffer_has_its_marker) },
  { CASE (marker_outlives_its_buffer) },
  { CASE (markers_start_stale), "stale" },
  { CASE (markers_are_unaligned), "unaligned" },
  { CASE (later_wait_misses_a_marker_that_fell_again), "",
      "most_pending_waits 2" },
  { CASE (wait_obeys_its_wait_list) },
  { CASE (wait_ends_only_once_flushed) },
  { CASE (blocking_calls_flush) },
  { CASE (other_references_may_go_under_a_wait), "", "abandoned 0" },
  { CASE (pending_wait_is_abandoned), "", "abandoned 3" },
  { CASE (events_complete_one_by_one) },
  { CASE (events_complete_together), "together" },
  { CASE (slow_copy_starts_late_after_its_wait), "slow-copy=50000" },
  { CASE (every_third_copy_is_slow), "slow-copy=3600000000:3", "bus_copies 3" },
  { NULL },
};
