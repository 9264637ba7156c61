/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Shares an OpenCL context, and records in device memory, between an
 * application and a pipeline. Each function may be called from any thread. */

#pragma once

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif

#include "gstclrecords.h"

#include <CL/cl.h>

G_BEGIN_DECLS

/* Has the elements in @pipeline work in @context, which it retains, on queues
 * of their own, also after a restart. Fails unless it is in the NULL state. An
 * element whose `device` names another device keeps to that, and so may the
 * elements that are linked to it.
 * @device: one of the context's */
GST_CLRECORDS_API gboolean gst_clrecords_set_context (GstElement *pipeline,
    cl_context context, cl_device_id device, GError **error);

/* Tells where on the device the records of @buffer are. They are only to be
 * read, and @buffer must be held until the commands that do so have ended. The
 * result is of the context that wrote them, which CL_MEM_CONTEXT tells.
 * @offset: (out): where they start in the result, in bytes
 * @written: (out) (transfer full) (nullable): the event, already flushed, that
 * those commands must wait for. Even if it ends well, earlier work on the
 * records may have failed: that is an error on the pipeline's bus.
 * Returns: (transfer none): NULL if the records are not in one piece of device
 * memory, and have to be mapped */
GST_CLRECORDS_API cl_mem gst_clrecords_buffer_get_memory (
    GstBuffer *buffer, gsize *offset, cl_event *written);

/* Makes a buffer of @size bytes of @memory from @offset, without a copy. The
 * pipeline only reads them. It retains @memory and @written.
 * @source: the element that is to push it, such as an appsrc, in a pipeline
 * that was given @memory's context. It posts the error if the bytes cannot be
 * read.
 * @memory: a buffer or sub-buffer that both kernels and the host may read
 * @written: (nullable): ends once the records are there, and must end, or the
 * pipeline cannot stop. Its queue is flushed.
 * @notify: (nullable): gets @user_data, on any thread, once the bytes may be
 * written again; at once if this fails. It must not wait for the pipeline, as a
 * change of state or a push to a blocking appsrc would.
 * Returns: (transfer full) */
GST_CLRECORDS_API GstBuffer *gst_clrecords_buffer_new_wrapped (
    GstElement *source, cl_mem memory, gsize offset, gsize size,
    cl_event written, gpointer user_data, GDestroyNotify notify,
    GError **error);

G_END_DECLS
