/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Finds the default device. */

#include "device.h"

#include "expect.h"

GstClDevice
device_get_default (void)
{
  g_autoptr (GError) error = NULL;
  GstClDevice device;

  expect_ok (
      gst_cl_device_choose (&device, g_getenv ("GST_CL_DEVICE"), &error));
  return device;
}

GstClPool *
device_new_pool (GstElement *owner)
{
  const GstClDevice device = device_get_default ();
  g_autoptr (GError) error = NULL;
  g_autoptr (GstClContext) context = gst_cl_context_new (&device, &error);

  expect_ok (context);
  return gst_cl_pool_new (context, owner);
}

cl_event
device_new_user_event (GstClPool *pool)
{
  cl_event event =
      clCreateUserEvent (gst_cl_pool_get_context (pool)->handle, NULL);

  expect (event, "no user event");
  return event;
}
