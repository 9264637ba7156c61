/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Lists the machine's OpenCL devices, and chooses among them. */

#pragma once

#include "gstclerror.h"

#define GST_CL_DEVICE_VARIABLE "GST_CL_DEVICE"

typedef struct {
  cl_device_id id;
  guint index;     /* in gst_cl_device_list(), if it came from there */
  gchar name[256]; /* on AMD's driver, both the board's and the chip's */
  gboolean is_gpu;
  gboolean is_cpu;
  gboolean shares_host_memory;
  gboolean divides_exactly; /* can round a float division correctly */
  gboolean has_doubles;

  /* After a command has failed on the device, every later one fails too. OpenCL
   * does not promise this, so it is only set for NVIDIA's driver. */
  gboolean stops_at_failure;

  guint compute_units;
  guint64 memory_size;
  guint64 max_buffer_size;
} GstClDevice;

gboolean gst_cl_device_describe (
    GstClDevice *device, cl_device_id id, GError **error);

/* Lists all devices. A platform or device that fails to answer is left out, so
 * that one broken driver does not hide the others.
 * @n_failed: (out) (optional): how many were left out
 * Returns: (transfer full) (element-type GstClDevice): in the order of their
 * indices */
GArray *gst_cl_device_list (guint *n_failed);

/* Chooses the best device that matches @selector. A GPU is better than any
 * other device. After that, dedicated memory counts, and then the memory's
 * size.
 * @selector: (nullable): an index, `gpu`, `cpu` or part of a name, in which
 * case and spaces do not count. NULL matches every device. */
gboolean gst_cl_device_choose (
    GstClDevice *device, const gchar *selector, GError **error);

/* @selectors: `all`, or a comma-separated list of selectors for
 * gst_cl_device_choose(). It is an error to name a device twice.
 * Returns: (transfer full) (element-type GstClDevice) */
GArray *gst_cl_device_choose_several (const gchar *selectors, GError **error);

/* Chooses the device that the environment variable GST_CL_DEVICE names, or the
 * best device if the variable is not set.
 * @named: (out) (optional): TRUE if the variable is set */
gboolean gst_cl_device_choose_default (
    GstClDevice *device, gboolean *named, GError **error);

/* Limits the size of a launch, because a kernel that runs for much longer than
 * 2 ms would delay the transfers of capture.
 * @traffic: the bytes that the kernel reads and writes for each record
 * Returns: the most records that one launch should process */
guint gst_cl_device_get_launch_records (
    const GstClDevice *device, guint64 traffic);

/* Fails unless the device allows a single buffer of @size bytes.
 * @what: names the buffer's content in the error message */
gboolean gst_cl_device_check_size (
    const GstClDevice *device, guint64 size, const gchar *what, GError **error);

/* Fails unless the device has doubles.
 * @what: begins the error message, as in "A histogram" */
gboolean gst_cl_device_check_doubles (
    const GstClDevice *device, const gchar *what, GError **error);
