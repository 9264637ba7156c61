/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstcldevice.h"

#include "core/records/gstrecordlog.h"
#include "core/records/gstrecordreport.h"

#include <string.h>

#define GST_CAT_DEFAULT GST_RECORD_LOG_CATEGORY (DEVICE)

/* A compute unit of a GPU or a CPU moves about this many bytes in 2 ms. */
#define LAUNCH_BYTES_PER_UNIT (G_GUINT64_CONSTANT (16) << 20)

/* This limits the time of a kernel in which each work-item loops over all
 * records. */
#define MAX_LAUNCH_RECORDS 32768

/* A larger number is treated as part of a device's name, as in "7100". */
#define MAX_INDEX 99

#define ALL_DEVICES "all"

/* This belongs to the extension cl_amd_device_attribute_query. */
#define DEVICE_BOARD_NAME_AMD 0x4038

/* AMD's driver names a device after its chip, such as "Ellesmere". The name of
 * the product, which users know, is a query of its own. */
static void
add_board_name (GstClDevice *device)
{
  gchar board[128] = "";

  if (clGetDeviceInfo (device->id, DEVICE_BOARD_NAME_AMD, sizeof board - 1,
          board, NULL) != CL_SUCCESS ||
      strstr (device->name, g_strstrip (board)))
    return;

  g_autofree gchar *both = g_strdup_printf ("%s [%s]", board, device->name);
  g_strlcpy (device->name, both, sizeof device->name);
}

gboolean
gst_cl_device_describe (GstClDevice *device, cl_device_id id, GError **error)
{
  cl_device_type type = 0;
  cl_device_fp_config floats = 0;
  cl_platform_id platform = NULL;

  *device = (GstClDevice){ .id = id };

  const struct {
    cl_device_info name;
    gsize size;
    gpointer value;
  } queries[] = {
    { CL_DEVICE_NAME, sizeof device->name, device->name },
    { CL_DEVICE_TYPE, sizeof type, &type },
    { CL_DEVICE_PLATFORM, sizeof (cl_platform_id), &platform },
    { CL_DEVICE_SINGLE_FP_CONFIG, sizeof floats, &floats },
    { CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof (cl_bool),
        &device->shares_host_memory },
    { CL_DEVICE_MAX_COMPUTE_UNITS, sizeof (cl_uint), &device->compute_units },
    { CL_DEVICE_GLOBAL_MEM_SIZE, sizeof (cl_ulong), &device->memory_size },
    { CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof (cl_ulong),
        &device->max_buffer_size },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (queries); i++) {
    if (!gst_cl_check (clGetDeviceInfo (id, queries[i].name, queries[i].size,
                           queries[i].value, NULL),
            "clGetDeviceInfo", error))
      return FALSE;
  }

  /* Before OpenCL 1.2, this query fails on a device without doubles. */
  cl_device_fp_config doubles = 0;
  clGetDeviceInfo (
      id, CL_DEVICE_DOUBLE_FP_CONFIG, sizeof doubles, &doubles, NULL);

  g_strstrip (device->name);
  add_board_name (device);
  device->is_gpu = (type & CL_DEVICE_TYPE_GPU) != 0;
  device->is_cpu = (type & CL_DEVICE_TYPE_CPU) != 0;
  device->has_doubles = doubles != 0;
  device->divides_exactly = (floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;

  /* The vendor's ID would also match other drivers for NVIDIA's devices. */
  device->stops_at_failure = clGetExtensionFunctionAddressForPlatform (
                                 platform, "clCreateBufferNV") != NULL;
  return TRUE;
}

/* Appends the devices of @platform to @devices.
 * Returns: the number of devices that failed to answer, or 1 if the platform
 * failed */
static guint
list_platform (GArray *devices, cl_platform_id platform)
{
  guint n_failed = 0;
  cl_uint n_ids = 0;
  cl_int status =
      clGetDeviceIDs (platform, CL_DEVICE_TYPE_ALL, 0, NULL, &n_ids);
  g_autofree cl_device_id *ids = g_new0 (cl_device_id, n_ids);

  if (status == CL_SUCCESS && n_ids > 0)
    status = clGetDeviceIDs (platform, CL_DEVICE_TYPE_ALL, n_ids, ids, NULL);
  if (status != CL_SUCCESS)
    return status == CL_DEVICE_NOT_FOUND ? 0 : 1;

  for (cl_uint i = 0; i < n_ids; i++) {
    GstClDevice device;

    if (gst_cl_device_describe (&device, ids[i], NULL)) {
      device.index = devices->len;
      g_array_append_val (devices, device);
    } else {
      n_failed++;
    }
  }
  return n_failed;
}

GArray *
gst_cl_device_list (guint *n_failed)
{
  /* Some drivers cannot be initialised from two threads at once. */
  static GMutex lock;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  GArray *devices = g_array_new (FALSE, FALSE, sizeof (GstClDevice));
  cl_uint n_platforms = 0;
  cl_int status = clGetPlatformIDs (0, NULL, &n_platforms);
  g_autofree cl_platform_id *platforms = g_new0 (cl_platform_id, n_platforms);
  guint failed = 0;

  if (status == CL_SUCCESS)
    status = clGetPlatformIDs (n_platforms, platforms, NULL);
  for (cl_uint i = 0; status == CL_SUCCESS && i < n_platforms; i++)
    failed += list_platform (devices, platforms[i]);

  if (n_failed)
    *n_failed = failed;
  return devices;
}

/* Drivers differ on whether it is a "WX7100" or a "WX 7100". */
static gboolean
contains_ignoring_spaces (const gchar *text, const gchar *part)
{
  g_autoptr (GString) haystack = g_string_new (text);
  g_autoptr (GString) needle = g_string_new (part);

  g_string_replace (haystack, " ", "", 0);
  g_string_replace (needle, " ", "", 0);
  return strstr (haystack->str, needle->str) != NULL;
}

static gboolean
matches (const GstClDevice *device, const gchar *selector)
{
  g_autofree gchar *word = g_strstrip (g_ascii_strdown (selector, -1));
  g_autofree gchar *name = g_ascii_strdown (device->name, -1);
  guint64 number;

  if (g_str_equal (word, "gpu"))
    return device->is_gpu;
  if (g_str_equal (word, "cpu"))
    return device->is_cpu;
  if (g_ascii_string_to_unsigned (word, 10, 0, MAX_INDEX, &number, NULL))
    return number == device->index;
  return contains_ignoring_spaces (name, word);
}

static gboolean
is_better (const GstClDevice *device, const GstClDevice *other)
{
  if (device->is_gpu != other->is_gpu)
    return device->is_gpu;
  if (device->shares_host_memory != other->shares_host_memory)
    return other->shares_host_memory;
  return device->memory_size > other->memory_size;
}

static gboolean
choose_among (const GArray *devices, GstClDevice *device, const gchar *selector,
    GError **error)
{
  g_autoptr (GString) names = g_string_new (NULL);
  GstClDevice best = { NULL };

  if (devices->len == 0) {
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NOT_FOUND,
        "There is no OpenCL platform with a device: install the GPU's OpenCL "
        "driver, or PoCL (pocl-opencl-icd) to run on the CPU");
    return FALSE;
  }

  for (guint i = 0; i < devices->len; i++) {
    const GstClDevice candidate = g_array_index (devices, GstClDevice, i);

    GST_INFO ("Device %u is %s: %s, %u compute units, %" G_GUINT64_FORMAT
              " MiB of memory, %s doubles",
        i, candidate.name, candidate.is_gpu ? "a GPU" : "not a GPU",
        candidate.compute_units, candidate.memory_size >> 20,
        candidate.has_doubles ? "with" : "without");
    g_string_append_printf (
        names, "%s%u (%s)", i > 0 ? ", " : "", i, candidate.name);
    if ((!selector || matches (&candidate, selector)) &&
        (!best.id || is_better (&candidate, &best)))
      best = candidate;
  }
  if (!best.id)
    return gst_record_refuse_setting (error,
        "no OpenCL device matches '%s'; choose from %s", selector, names->str);

  GST_INFO ("Choosing %s, the best device that matches '%s'", best.name,
      selector ? selector : "anything");
  *device = best;
  return TRUE;
}

gboolean
gst_cl_device_choose (
    GstClDevice *device, const gchar *selector, GError **error)
{
  g_autoptr (GArray) devices = gst_cl_device_list (NULL);

  return choose_among (devices, device, selector, error);
}

static gboolean
add_choice (GArray *chosen, const GArray *devices, const gchar *selector,
    GError **error)
{
  GstClDevice device = { NULL };

  if (!*selector)
    return gst_record_refuse_setting (
        error, "an item is empty: write all, or a list such as 0,2");
  if (g_ascii_strcasecmp (selector, ALL_DEVICES) == 0 && devices->len > 0)
    return gst_record_refuse_setting (
        error, "all cannot be part of a list: write it alone, or leave it out");
  if (!choose_among (devices, &device, selector, error))
    return FALSE;

  for (guint i = 0; i < chosen->len; i++) {
    if (g_array_index (chosen, GstClDevice, i).id == device.id)
      return gst_record_refuse_setting (error,
          "'%s' names %u (%s) a second time: list each device once, and choose "
          "between devices with the same name by index",
          selector, device.index, device.name);
  }
  g_array_append_val (chosen, device);
  return TRUE;
}

GArray *
gst_cl_device_choose_several (const gchar *selectors, GError **error)
{
  g_autoptr (GArray) devices = gst_cl_device_list (NULL);
  g_autoptr (GArray) chosen = g_array_new (FALSE, FALSE, sizeof (GstClDevice));
  g_auto (GStrv) items = g_strsplit (*selectors ? selectors : " ", ",", -1);

  if (devices->len > 0 && !items[1] &&
      g_ascii_strcasecmp (g_strstrip (items[0]), ALL_DEVICES) == 0)
    return g_steal_pointer (&devices);

  for (gchar **item = items; *item; item++) {
    if (!add_choice (chosen, devices, g_strstrip (*item), error))
      return NULL;
  }
  return g_steal_pointer (&chosen);
}

gboolean
gst_cl_device_choose_default (
    GstClDevice *device, gboolean *named, GError **error)
{
  const gchar *selector = g_getenv (GST_CL_DEVICE_VARIABLE);

  if (selector && !*selector)
    selector = NULL;
  if (named)
    *named = selector != NULL;
  if (gst_cl_device_choose (device, selector, error))
    return TRUE;
  if (selector)
    g_prefix_error (error, GST_CL_DEVICE_VARIABLE ": ");
  return FALSE;
}

guint
gst_cl_device_get_launch_records (const GstClDevice *device, guint64 traffic)
{
  const guint64 bytes = MIN (
      device->compute_units * LAUNCH_BYTES_PER_UNIT, device->max_buffer_size);

  return CLAMP (bytes / traffic, 1, MAX_LAUNCH_RECORDS);
}

gboolean
gst_cl_device_check_size (
    const GstClDevice *device, guint64 size, const gchar *what, GError **error)
{
  if (size <= device->max_buffer_size)
    return TRUE;
  return gst_record_refuse_setting (error,
      "%s takes %" G_GUINT64_FORMAT " bytes, but at most %" G_GUINT64_FORMAT
      " fit in a buffer of %s: use a smaller length or fewer channels",
      what, size, device->max_buffer_size, device->name);
}

gboolean
gst_cl_device_check_doubles (
    const GstClDevice *device, const gchar *what, GError **error)
{
  return device->has_doubles ||
      gst_record_refuse_setting (error,
          "%s needs doubles (cl_khr_fp64), which %s lacks: choose another "
          "device",
          what, device->name);
}
