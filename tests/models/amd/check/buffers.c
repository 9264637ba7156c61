/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Finding the extension, BUS buffers, the aperture and residency. */

#include "cases.h"
#include "rig.h"

#include <sys/wait.h>
#include <unistd.h>

#define FULL CL_MEM_OBJECT_ALLOCATION_FAILURE

static void
expect_listing (bool listed)
{
  static char text[1 << 14];
  size_t size;

  expect_ok (clGetPlatformInfo (
      platform, CL_PLATFORM_EXTENSIONS, sizeof text, text, NULL));
  expect_equal (strstr (text, " " AMD_EXTENSION_NAME) != NULL, listed);

  expect_ok (clGetDeviceInfo (device, CL_DEVICE_EXTENSIONS, 0, NULL, &size));
  expect_ok (clGetDeviceInfo (device, CL_DEVICE_EXTENSIONS, size, text, NULL));
  expect_equal (strlen (text) + 1, size);
  expect_equal (strstr (text, " " AMD_EXTENSION_NAME) != NULL, listed);
  g_assert_nonnull (strstr (text, "cl_khr_"));
  expect_code (
      clGetDeviceInfo (device, CL_DEVICE_EXTENSIONS, size - 1, text, NULL),
      CL_INVALID_VALUE);
}

static void
extension_is_listed (void)
{
  expect_listing (true);
  g_assert_null (
      clGetExtensionFunctionAddressForPlatform (platform, "clNoneAMD"));
}

static void
unlisted_extension_works (void)
{
  const Slot slot = make_slot (PAGE);

  expect_listing (false);
  write_word (peer, slot.ext, 0, 7);
  expect_equal (read_word (own.queue, slot.bus, 0), 7);
}

static void
rocm_does_nothing (void)
{
  cl_mem bus = make_buffer (own, BUS, PAGE, NULL);
  const cl_bus_address_amd address = make_resident (bus);
  cl_event event = NULL;

  expect_equal (address.surface_bus_address, 1);
  expect_equal (address.marker_bus_address, 1);
  expect_ok (enqueue_wait (own.queue, bus, 1, 0, NULL, &event));
  expect_ok (enqueue_signal (own.queue, bus, 1, 0, 0, NULL, &event));
  g_assert_null (event);
  expect_ok (clFinish (own.queue));
}

static void
expect_size_and_flags (cl_mem mem, size_t size, cl_mem_flags flags)
{
  size_t its_size;
  cl_mem_flags its_flags;
  cl_uint references;

  expect_ok (
      clGetMemObjectInfo (mem, CL_MEM_SIZE, sizeof size, &its_size, NULL));
  expect_ok (
      clGetMemObjectInfo (mem, CL_MEM_FLAGS, sizeof flags, &its_flags, NULL));
  expect_ok (clGetMemObjectInfo (
      mem, CL_MEM_REFERENCE_COUNT, sizeof references, &references, NULL));
  expect_equal (its_size, size);
  expect_equal (its_flags, flags);
  expect_equal (references, 1);
}

static void
sizes_round_up_to_pages (void)
{
  expect_size_and_flags (make_buffer (own, BUS, 1, NULL), PAGE, BUS);
  expect_size_and_flags (
      make_buffer (own, BUS | CL_MEM_READ_ONLY, PAGE + 1, NULL), 2 * PAGE,
      BUS | CL_MEM_READ_ONLY);
  expect_size_and_flags (
      make_ext (peer, PAGE, PAGE, PAGE + 1), 2 * PAGE, EXT | CL_MEM_WRITE_ONLY);
}

static void
fresh_data_is_garbage (void)
{
  cl_uint word = 7;
  cl_mem given =
      make_buffer (own, BUS | CL_MEM_COPY_HOST_PTR, sizeof word, &word);

  make_resident (given);
  expect_equal (read_word (own.queue, given, 0), word);
  g_assert_cmpuint (read_word (own.queue, given, PAGE - 4), !=, 0);
  g_assert_cmpuint (read_word (own.queue, make_slot (PAGE).bus, 0), !=, 0);
}

static void
resident_buffer_is_like_any_other (void)
{
  cl_mem bus = make_slot (PAGE).bus;
  cl_mem plain = make_buffer (own, 0, PAGE, NULL);
  cl_kernel kernel = make_kernel ();
  const cl_uint pattern = 5;
  const cl_ulong addend = 2;
  const size_t one = 1;

  expect_ok (
      clEnqueueFillBuffer (own.queue, bus, &pattern, 4, 0, PAGE, NO_EVENTS));
  expect_ok (clSetKernelArg (kernel, 0, sizeof bus, &bus));
  expect_ok (clSetKernelArg (kernel, 1, sizeof addend, &addend));
  expect_ok (clEnqueueNDRangeKernel (
      own.queue, kernel, 1, NULL, &one, NULL, NO_EVENTS));
  start_copy (bus, plain, PAGE);
  expect_equal (read_word (own.queue, plain, 0), 7);

  cl_uint *words = clEnqueueMapBuffer (
      own.queue, bus, CL_TRUE, CL_MAP_READ, 0, PAGE, NO_EVENTS, NULL);

  expect_equal (words[1], 5);
  expect_ok (clEnqueueUnmapMemObject (own.queue, bus, words, NO_EVENTS));
  expect_ok (clFinish (own.queue));
}

static void
aperture_has_96_mebibytes (void)
{
  expect_ok (try_buffer (BUS, 96 << 20, NULL));
  expect_code (try_buffer (BUS, 1, NULL), FULL);
  expect_ok (try_buffer (0, PAGE, NULL));
}

static void
aperture_is_absent (void)
{
  expect_code (try_buffer (BUS, 1, NULL), FULL);
}

static void
first_place_that_fits_is_taken (void)
{
  Slot slots[5];

  for (size_t i = 0; i < G_N_ELEMENTS (slots); i++)
    slots[i] = make_slot (PAGE);
  rig_release (slots[1].bus);
  rig_release (slots[3].bus);
  expect_code (try_buffer (BUS, 2 * PAGE, NULL), FULL);

  rig_release (slots[4].bus);
  expect_equal (make_slot (2 * PAGE).address.surface_bus_address,
      slots[3].address.surface_bus_address);
  expect_equal (make_slot (PAGE).address.surface_bus_address,
      slots[1].address.surface_bus_address);
}

static void
space_returns_with_the_last_reference (void)
{
  cl_mem bus = make_buffer (own, BUS, 1 << 20, NULL);

  expect_ok (clRetainMemObject (bus));
  expect_ok (clReleaseMemObject (bus));
  expect_code (try_buffer (BUS, 1, NULL), FULL);
  rig_release (bus);
  expect_ok (try_buffer (BUS, 1 << 20, NULL));
}

static void
residency_gives_lasting_addresses (void)
{
  cl_mem mems[] = { make_buffer (own, BUS, PAGE + 1, NULL),
    make_buffer (own, BUS, PAGE, NULL) };
  cl_bus_address_amd addresses[2];
  cl_event event;

  expect_ok (enqueue_residency (
      own.queue, 2, mems, CL_FALSE, addresses, 0, NULL, &event));
  expect_ok (clWaitForEvents (1, &event));
  expect_equal (get_type (event), CL_COMMAND_MAKE_BUFFERS_RESIDENT_AMD);
  expect_ok (clReleaseEvent (event));

  for (size_t i = 0; i < 2; i++) {
    const cl_bus_address_amd again = make_resident (mems[i]);

    g_assert_cmpmem (&again, sizeof again, &addresses[i], sizeof again);
    g_assert_true (again.surface_bus_address && again.marker_bus_address);
    expect_equal (
        (again.surface_bus_address | again.marker_bus_address) % PAGE, 0);
  }
  expect_equal (addresses[1].surface_bus_address,
      addresses[0].surface_bus_address + 2 * PAGE);
}

static void
late_failure_gives_zero_addresses (void)
{
  const Slot first = make_slot (PAGE);
  cl_mem second = make_buffer (own, BUS, PAGE, NULL);
  const cl_bus_address_amd address = make_resident (second);

  expect_equal (address.surface_bus_address, 0);
  expect_equal (address.marker_bus_address, 0);
  rig_release (first.bus);
  expect_equal (make_resident (second).surface_bus_address,
      first.address.surface_bus_address);
}

static void
idle_child_is_not_judged (void)
{
  const pid_t child = fork ();
  int status;

  if (child == 0)
    exit (0);
  expect_equal (waitpid (child, &status, 0), child);
  g_assert_true (WIFEXITED (status) && WEXITSTATUS (status) != 99);
  g_assert_false (
      g_file_test (g_getenv ("CL_AMD_MODEL_REPORT"), G_FILE_TEST_EXISTS));
}

#define BAD_OPTION(text) \
  { \
    "bad_option", extension_is_listed, "stale," text, NULL, ENDS_UNSTARTED, \
        "'" text "'" \
  }

const Case buffer_cases[] = {
  { CASE (extension_is_listed) },
  { CASE (unlisted_extension_works), "unlisted" },
  { CASE (rocm_does_nothing), "rocm,aperture=0", "waits 0, signals 0" },
  { CASE (sizes_round_up_to_pages), "", "bus_buffers 2, aperture_peak 12288" },
  { CASE (fresh_data_is_garbage) },
  { CASE (resident_buffer_is_like_any_other), "",
      "bus_copies 1, bus_kernel_arguments 1" },
  { CASE (aperture_has_96_mebibytes), "",
      "bus_buffers 1, aperture_peak 100663296" },
  { CASE (aperture_is_absent), "aperture=0", "bus_buffers 0" },
  { CASE (first_place_that_fits_is_taken), "aperture=20K",
      "aperture_peak 20480" },
  { CASE (space_returns_with_the_last_reference), "aperture=1M" },
  { CASE (residency_gives_lasting_addresses) },
  { CASE (late_failure_gives_zero_addresses), "late-failure,aperture=4096" },
  { CASE (idle_child_is_not_judged) },
  BAD_OPTION ("rocm=1"),
  BAD_OPTION ("aperture="),
  BAD_OPTION ("aperture=-1"),
  BAD_OPTION ("aperture=1G"),
  BAD_OPTION ("aperture=99999999M"),
  BAD_OPTION ("slow-copy=5:0"),
  BAD_OPTION ("fail=0"),
  BAD_OPTION ("fail=3++"),
  BAD_OPTION ("fail=clFin:1"),
  BAD_OPTION ("fail=clReleaseEvent:1"),
  { NULL },
};
