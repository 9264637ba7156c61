/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Pools, device memory and pinned memory. */

#include "core/opencl/gstclpinned.h"
#include "device.h"
#include "rig.h"

static GstElement *owner;
static GstClPool *pool;

static void
set_up (void)
{
  owner = rig_parse ("identity");
  pool = device_new_pool (owner);
}

static void
tear_down (void)
{
  rig_expect_no_complaint (owner);
  ASSERT_OBJECT_REFCOUNT (pool, "pool", 1);
  gst_clear_object (&pool);
  gst_clear_object (&owner);
}

static GstClBlock *
acquire (GstClBlockKind kind, gsize size)
{
  g_autoptr (GError) error = NULL;
  GstClBlock *block = gst_cl_pool_acquire (pool, kind, size, &error);

  expect_ok (block);
  fail_unless (block->size >= size);
  expect_equal (block->data != NULL, kind == GST_CL_BLOCK_PINNED);
  return block;
}

static GstMemory *
upload (const gchar *text)
{
  g_autoptr (GstClJob) job = gst_cl_job_new_for_work (pool);
  g_autoptr (GError) error = NULL;
  GstMemory *memory = gst_cl_job_upload (job, text, strlen (text), &error);

  expect_ok (memory && gst_cl_job_commit (job, &error));
  return gst_memory_ref (memory);
}

static void
expect_content (GstMemory *memory, const gchar *text)
{
  GstMapInfo map;

  fail_unless (gst_memory_map (memory, &map, GST_MAP_READ));
  expect_equal (map.size, strlen (text));
  fail_unless (map.size == 0 || memcmp (map.data, text, map.size) == 0);
  gst_memory_unmap (memory, &map);
}

GST_START_TEST (test_pool_reuses_the_smallest_block_that_fits)
{
  const GstClBlockKind kind = __i__ ? GST_CL_BLOCK_PINNED : GST_CL_BLOCK_DEVICE;
  GstClBlock *small = acquire (kind, 1000);
  GstClBlock *large = acquire (kind, 100000);

  gst_cl_block_release (small);
  gst_cl_block_release (large);
  gst_cl_block_release (
      acquire (__i__ ? GST_CL_BLOCK_DEVICE : GST_CL_BLOCK_PINNED, 900));

  fail_unless (acquire (kind, 900) == small);
  fail_unless (acquire (kind, 90000) == large);

  GstClBlock *third = acquire (kind, 900);
  fail_if (third == small || third == large);
  gst_cl_block_release (small);
  gst_cl_block_release (large);
  gst_cl_block_release (third);
}
GST_END_TEST

GST_START_TEST (test_reserved_blocks_are_used)
{
  g_autoptr (GError) error = NULL;
  GstClBlock *blocks[3];

  expect_ok (gst_cl_pool_reserve (pool, 4096, G_N_ELEMENTS (blocks), &error));
  for (guint i = 0; i < G_N_ELEMENTS (blocks); i++) {
    blocks[i] = acquire (GST_CL_BLOCK_DEVICE, 4000);
    expect_equal (blocks[i]->size, 4096);
  }
  for (guint i = 0; i < G_N_ELEMENTS (blocks); i++)
    gst_cl_block_release (blocks[i]);
}
GST_END_TEST

GST_START_TEST (test_shares_and_copies_see_their_own_range)
{
  g_autoptr (GstMemory) memory = upload ("0123456789");
  g_autoptr (GstMemory) part = gst_memory_share (memory, 2, -1);
  g_autoptr (GstMemory) inner = gst_memory_share (part, 3, 2);
  g_autoptr (GstMemory) none = gst_memory_share (part, 1, 0);
  g_autoptr (GstMemory) copy = gst_memory_copy (part, 1, 4);
  gsize offset;

  expect_content (memory, "0123456789");
  expect_content (part, "23456789");
  expect_content (inner, "56");
  expect_content (none, "");
  expect_content (copy, "3456");
  fail_unless (gst_cl_memory_get_handle (inner, &offset) ==
      gst_cl_memory_get_handle (memory, NULL));
  expect_equal (offset, 5);
  fail_unless (
      gst_cl_memory_get_fence (inner) == gst_cl_memory_get_fence (memory));
  fail_unless (
      gst_cl_memory_is_in_context (inner, gst_cl_pool_get_context (pool)));
  fail_if (gst_cl_memory_is_in_context (copy, gst_cl_pool_get_context (pool)));
}
GST_END_TEST

GST_START_TEST (test_resized_memory_keeps_its_place)
{
  g_autoptr (GstMemory) memory = upload ("0123456789");
  gsize offset;

  gst_memory_resize (memory, 3, 5);
  expect_content (memory, "34567");
  gst_cl_memory_get_handle (memory, &offset);
  expect_equal (offset, 3);

  g_autoptr (GstMemory) part = gst_memory_share (memory, 1, -1);
  expect_content (part, "4567");
}
GST_END_TEST

GST_START_TEST (test_share_keeps_the_block_from_reuse)
{
  GstMemory *memory = upload ("first");
  cl_mem handle = gst_cl_memory_get_handle (memory, NULL);
  GstMemory *part = gst_memory_share (memory, 1, 3);

  gst_memory_unref (memory);

  g_autoptr (GstMemory) other = upload ("other");
  expect_content (part, "irs");
  gst_memory_unref (part);

  g_autoptr (GstMemory) again = upload ("again");
  fail_unless (gst_cl_memory_get_handle (again, NULL) == handle);
}
GST_END_TEST

GST_START_TEST (test_writing_reaches_the_device)
{
  g_autoptr (GstMemory) memory = upload ("abcd");
  gchar on_device[5] = "";
  GstMapInfo map;

  fail_unless (gst_memory_map (memory, &map, GST_MAP_WRITE));
  map.data[1] = 'X';
  gst_memory_unmap (memory, &map);
  clEnqueueReadBuffer (gst_cl_pool_get_context (pool)->work_queue,
      gst_cl_memory_get_handle (memory, NULL), CL_TRUE, 0, 4, on_device, 0,
      NULL, NULL);
  assert_equals_string (on_device, "aXcd");
}
GST_END_TEST

GST_START_TEST (test_writing_a_copied_buffer_leaves_the_original)
{
  g_autoptr (GstBuffer) buffer = gst_buffer_new ();

  gst_buffer_append_memory (buffer, upload ("abcd"));

  GstBuffer *copy = gst_buffer_copy (buffer);
  gst_buffer_fill (copy, 0, "X", 1);
  expect_text (copy, "Xbcd");
  expect_text (gst_buffer_ref (buffer), "abcd");
}
GST_END_TEST

GST_START_TEST (test_failed_map_posts_an_error)
{
  g_autoptr (GstMemory) memory = upload ("abcd");
  cl_event event = device_new_user_event (pool);
  g_autoptr (GstClFence) fence = gst_cl_fence_new (event, NULL);
  GstMapInfo map;

  gst_cl_memory_set_fence (memory, fence);
  clSetUserEventStatus (event, CL_OUT_OF_RESOURCES);
  fail_if (gst_memory_map (memory, &map, GST_MAP_READ));
  rig_await_text (owner, GST_MESSAGE_ERROR, "OpenCL");
}
GST_END_TEST

GST_START_TEST (test_pinned_memory_follows_its_parameters)
{
  g_autoptr (GstAllocator) allocator = gst_cl_pinned_allocator_new (pool);
  GstAllocationParams params = { .align = 8191,
    .prefix = 5,
    .padding = 7,
    .flags = GST_MEMORY_FLAG_ZERO_PREFIXED | GST_MEMORY_FLAG_ZERO_PADDED };
  GstClBlock *used = acquire (GST_CL_BLOCK_PINNED, 10000);
  GstMapInfo map;

  memset (used->data, 0xff, used->size);
  gst_cl_block_release (used);

  g_autoptr (GstMemory) memory = gst_allocator_alloc (allocator, 100, &params);
  fail_unless (gst_memory_map (memory, &map, GST_MAP_WRITE));
  expect_equal (map.size, 100);
  expect_equal ((guintptr) (map.data - 5) % 8192, 0);
  expect_equal (map.data[-5] | map.data[-1] | map.data[100] | map.data[106], 0);
  gst_memory_unmap (memory, &map);
}
GST_END_TEST

GST_START_TEST (test_small_request_leaves_a_large_block)
{
  GstClBlock *large = acquire (GST_CL_BLOCK_DEVICE, 1 << 20);

  gst_cl_block_release (large);

  GstClBlock *small = acquire (GST_CL_BLOCK_DEVICE, 256);
  expect_equal (small->size, 256);
  gst_cl_block_release (small);
}
GST_END_TEST

/* A card's buffers vary in size, up to 32 MiB, and their floats take twice
 * that. A block that was freed would stay allocated until the card stops. */
GST_START_TEST (test_growing_buffers_free_no_block)
{
  gst_cl_release_begin_capture (&gst_cl_pool_get_context (pool)->device);
  for (gsize mebibytes = 1; mebibytes <= 64; mebibytes++)
    gst_cl_block_release (acquire (GST_CL_BLOCK_DEVICE, mebibytes << 20));
  fail_if (gst_cl_release_has_unused (CL_MEM_READ_WRITE));
  expect_equal (gst_cl_release_get_n_forced (), 0);
  gst_cl_release_end_capture ();
}
GST_END_TEST

GST_START_TEST (test_pairs_follow_shares_until_the_floats_are_written)
{
  g_autoptr (GstMemory) floats = upload ("aaaabbbbcccc");
  g_autoptr (GstMemory) pairs = upload ("aaaa1111bbbb2222cccc3333");
  GstMapInfo map;

  fail_if (gst_cl_memory_get_pairs (floats));
  gst_cl_memory_set_pairs (floats, pairs);
  expect_content (floats, "aaaabbbbcccc");
  {
    g_autoptr (GstMemory) tail = gst_memory_share (floats, 4, -1);
    g_autoptr (GstMemory) last = gst_memory_share (tail, 4, 4);
    g_autoptr (GstMemory) misaligned = gst_memory_share (floats, 2, 4);
    g_autoptr (GstMemory) copy = gst_memory_copy (floats, 0, -1);
    g_autoptr (GstMemory) of_tail = gst_cl_memory_get_pairs (tail);
    g_autoptr (GstMemory) of_last = gst_cl_memory_get_pairs (last);

    expect_content (of_tail, "bbbb2222cccc3333");
    expect_content (of_last, "cccc3333");
    fail_if (gst_cl_memory_get_pairs (misaligned));
    fail_if (gst_cl_memory_get_pairs (copy));
  }

  fail_unless (gst_memory_map (floats, &map, GST_MAP_WRITE));
  gst_memory_unmap (floats, &map);
  fail_if (gst_cl_memory_get_pairs (floats));
}
GST_END_TEST

static Suite *
memory_suite (void)
{
  Suite *suite = suite_create ("memory");
  TCase *tcase = suite_add_case (suite, "memory");

  tcase_add_checked_fixture (tcase, set_up, tear_down);
  tcase_add_loop_test (
      tcase, test_pool_reuses_the_smallest_block_that_fits, 0, 2);
  tcase_add_test (tcase, test_reserved_blocks_are_used);
  tcase_add_test (tcase, test_shares_and_copies_see_their_own_range);
  tcase_add_test (tcase, test_resized_memory_keeps_its_place);
  tcase_add_test (tcase, test_share_keeps_the_block_from_reuse);
  tcase_add_test (tcase, test_writing_reaches_the_device);
  tcase_add_test (tcase, test_writing_a_copied_buffer_leaves_the_original);
  tcase_add_test (tcase, test_pairs_follow_shares_until_the_floats_are_written);
  tcase_add_test (tcase, test_failed_map_posts_an_error);
  tcase_add_test (tcase, test_pinned_memory_follows_its_parameters);
  tcase_add_test (tcase, test_small_request_leaves_a_large_block);
  tcase_add_test (tcase, test_growing_buffers_free_no_block);
  return suite;
}

SUITE_MAIN (memory)
