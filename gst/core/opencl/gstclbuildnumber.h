/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Numbers that make the builds for a CPU device differ.
 *
 * PoCL treats identical builds as one, even across contexts. If two queues run
 * one of its kernels at once, with different sizes or offsets, it can miscount
 * the kernel's users and abort. So each context has a number in the options of
 * its builds, and so does each build that runs on a queue of its own. The
 * resident kernel needs none, because on a CPU all its launches have one size
 * and no offset.
 *
 * Thread safe. */

#pragma once

#include "gstcldevice.h"

/* The format of the option for a build that has a number of its own. */
#define GST_CL_BUILD_NUMBER_OPTION "-D__CLRECORDS_BUILD=%u"

/* Claims the lowest free number, which keeps a driver's cache small.
 * Returns: a number from 1 for a CPU device, and otherwise 0 */
guint gst_cl_build_number_claim (const GstClDevice *device);

/* Call this when the build's kernels no longer run. @number may be 0. */
void gst_cl_build_number_release (guint number);
