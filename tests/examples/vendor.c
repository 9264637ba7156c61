/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The card of docs/examples/vendor.h, as a peer on the bus: it has an OpenCL
 * context and a thread of its own, and knows nothing but bus addresses. Only
 * board 0 exists. A call out of order is a GLib critical.
 *
 * VENDOR_RATE    Records a second. At 0, the default, it never triggers.
 * VENDOR_LENGTH  Sample i of record r is (r + i) % 32768 up to this length. The
 *                rest is padding, which is negative.
 * VENDOR_FAIL    "set_up" or "start": that call fails. */

#include "vendor.h"

#include "../models/amd/extension.h"

#include <glib.h>

#define MAX_PLATFORMS 16
#define PADDING (-21846)

enum {
  OK,
  NO_BOARD,
  NO_PEER,
  BAD_LENGTH,
  BAD_ADDRESS,
  NO_MEMORY,
  NO_CLOCK
};

struct VendorCard {
  cl_context context;
  cl_command_queue queue;
  clEnqueueWriteSignalAMD_fn write_signal;

  cl_mem slots[VENDOR_SLOTS];
  cl_ulong marker_offsets[VENDOR_SLOTS];
  size_t length, slot_records, signal_length;
  gint16 *samples;

  GThread *thread;
  GAsyncQueue *stop_request;
};

static gdouble
get_setting (const gchar *name)
{
  const gchar *text = g_getenv (name);

  return text ? g_ascii_strtod (text, NULL) : 0;
}

static gboolean
is_to_fail (const gchar *call)
{
  return g_strcmp0 (g_getenv ("VENDOR_FAIL"), call) == 0;
}

static gboolean
join_bus (VendorCard *card)
{
  cl_platform_id platforms[MAX_PLATFORMS];
  cl_uint n_platforms = 0;

  clGetPlatformIDs (MAX_PLATFORMS, platforms, &n_platforms);
  for (cl_uint i = 0; i < MIN (n_platforms, MAX_PLATFORMS); i++) {
    cl_device_id device;

    if (clGetDeviceIDs (platforms[i], CL_DEVICE_TYPE_ALL, 1, &device, NULL))
      continue;
    card->write_signal =
        (clEnqueueWriteSignalAMD_fn) clGetExtensionFunctionAddressForPlatform (
            platforms[i], "clEnqueueWriteSignalAMD");
    card->context = clCreateContext (NULL, 1, &device, NULL, NULL, NULL);
    if (card->context)
      card->queue = clCreateCommandQueue (card->context, device, 0, NULL);
    break;
  }
  return card->queue && card->write_signal;
}

int
vendor_open (unsigned board, VendorCard **card)
{
  if (board != 0)
    return NO_BOARD;

  *card = g_new0 (VendorCard, 1);
  (*card)->stop_request = g_async_queue_new ();
  return OK;
}

void
vendor_close (VendorCard *card)
{
  g_return_if_fail (!card->thread);

  for (guint i = 0; i < VENDOR_SLOTS; i++)
    g_clear_pointer (&card->slots[i], clReleaseMemObject);
  g_clear_pointer (&card->queue, clReleaseCommandQueue);
  g_clear_pointer (&card->context, clReleaseContext);
  g_async_queue_unref (card->stop_request);
  g_free (card->samples);
  g_free (card);
}

int
vendor_set_up (VendorCard *card, unsigned length, unsigned slot_records,
    const uint64_t data_addresses[VENDOR_SLOTS],
    const uint64_t marker_addresses[VENDOR_SLOTS])
{
  const size_t size = sizeof (gint16) * length * slot_records;

  g_return_val_if_fail (!card->context, NO_PEER);

  if (length % 32 != 0 || size == 0)
    return BAD_LENGTH;
  if (is_to_fail ("set_up"))
    return NO_MEMORY;
  if (!join_bus (card))
    return NO_PEER;

  for (guint i = 0; i < VENDOR_SLOTS; i++) {
    const cl_ulong offset = marker_addresses[i] % AMD_PAGE;
    cl_bus_address_amd address = { data_addresses[i],
      marker_addresses[i] - offset };

    card->marker_offsets[i] = offset;
    card->slots[i] = clCreateBuffer (card->context,
        CL_MEM_WRITE_ONLY | CL_MEM_EXTERNAL_PHYSICAL_AMD, size, &address, NULL);
    if (!card->slots[i])
      return BAD_ADDRESS;
  }

  card->length = length;
  card->slot_records = slot_records;
  card->signal_length = (size_t) get_setting ("VENDOR_LENGTH");
  card->samples = g_malloc (size);
  return OK;
}

static void
check (cl_int status)
{
  if (status != CL_SUCCESS)
    g_error ("The card's write failed with %d", status);
}

/* Writes the first @count records of the @number-th slot since the start. */
static void
write_records (VendorCard *card, guint64 number, size_t count)
{
  gint16 *sample = card->samples;

  for (size_t r = 0; r < count; r++) {
    const guint64 record = number * card->slot_records + r;

    for (size_t i = 0; i < card->length; i++)
      *sample++ =
          (gint16) (i < card->signal_length ? (gint) ((record + i) % 32768)
                                            : PADDING);
  }
  check (clEnqueueWriteBuffer (card->queue, card->slots[number % VENDOR_SLOTS],
      CL_TRUE, 0, sizeof (gint16) * card->length * count, card->samples, 0,
      NULL, NULL));
  check (clFinish (card->queue));
}

static void
write_marker (VendorCard *card, guint64 number)
{
  const guint index = number % VENDOR_SLOTS;

  check (card->write_signal (card->queue, card->slots[index],
      (cl_uint) (number + 1), card->marker_offsets[index], 0, NULL, NULL));
  check (clFinish (card->queue));
}

/* A slot's first record lands as soon as the marker before it has. */
static gpointer
run (gpointer data)
{
  VendorCard *card = data;
  const gdouble rate = get_setting ("VENDOR_RATE");

  if (rate == 0)
    return g_async_queue_pop (card->stop_request);

  const guint64 slot_time =
      (guint64) ((gdouble) card->slot_records / rate * G_TIME_SPAN_SECOND);

  for (guint64 number = 0;; number++) {
    write_records (card, number, 1);
    if (g_async_queue_timeout_pop (card->stop_request, slot_time))
      return NULL;
    write_records (card, number, card->slot_records);
    write_marker (card, number);
  }
}

int
vendor_start (VendorCard *card)
{
  g_return_val_if_fail (card->samples && !card->thread, NO_PEER);

  if (is_to_fail ("start"))
    return NO_CLOCK;
  card->thread = g_thread_new ("vendor", run, card);
  return OK;
}

void
vendor_stop (VendorCard *card)
{
  if (!card->thread)
    return;

  g_async_queue_push (card->stop_request, card);
  g_thread_join (g_steal_pointer (&card->thread));
}

const char *
vendor_describe (int status)
{
  static const char *const texts[] = {
    [OK] = "all is well",
    [NO_BOARD] = "no such board",
    [NO_PEER] = "no way onto the bus",
    [BAD_LENGTH] = "the length is no multiple of 32",
    [BAD_ADDRESS] = "a bus address is not valid",
    [NO_MEMORY] = "no memory for descriptors",
    [NO_CLOCK] = "the clock is not locked",
  };

  return texts[status];
}
