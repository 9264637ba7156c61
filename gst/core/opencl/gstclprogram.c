/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclprogram.h"

#include "core/records/gstrecordlog.h"
#include "kernels/gstclkernels.h"

#define GST_CAT_DEFAULT GST_RECORD_LOG_CATEGORY (KERNEL)

/* The first call is not thread safe, so it goes through a GOnce. */
static gpointer
load_resource (gpointer unused)
{
  return gst_cl_kernels_get_resource ();
}

static gchar *
join_files (const gchar *const *files, const gchar *generated, GError **error)
{
  static GOnce once = G_ONCE_INIT;
  GResource *resource = g_once (&once, load_resource, NULL);
  g_autoptr (GString) text = g_string_new (NULL);

  for (; *files; files++) {
    g_autofree gchar *path = g_strconcat ("/kernels/", *files, NULL);
    g_autoptr (GBytes) bytes =
        g_resource_lookup_data (resource, path, 0, error);

    if (!bytes)
      return NULL;
    g_string_append_printf (text, "#line 1 \"%s\"\n%s\n", *files,
        (const gchar *) g_bytes_get_data (bytes, NULL));
  }
  if (generated)
    g_string_append_printf (text, "#line 1 \"generated\"\n%s", generated);
  return g_string_free (g_steal_pointer (&text), FALSE);
}

static gchar *
get_build_log (cl_program program, cl_device_id device)
{
  gsize size = 0;

  clGetProgramBuildInfo (program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);

  gchar *log = g_malloc0 (size + 1);
  clGetProgramBuildInfo (
      program, device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
  return log;
}

static cl_program
build_anew (GstClContext *context, const gchar *text, const gchar *options,
    gchar **log, GError **error)
{
  cl_int status;
  cl_program program =
      clCreateProgramWithSource (context->handle, 1, &text, NULL, &status);

  if (!gst_cl_check (status, "clCreateProgramWithSource", error))
    return NULL;

  g_autofree gchar *numbered = g_strdup_printf (
      "-D__CLRECORDS_CONTEXT=%u %s", context->build_number, options);
  const gint64 start = g_get_monotonic_time ();

  status =
      clBuildProgram (program, 1, &context->device.id, numbered, NULL, NULL);
  GST_INFO ("A build on %s took %" G_GINT64_FORMAT
            " ms and gave status %d, with the options %s",
      context->device.name,
      (g_get_monotonic_time () - start) / G_TIME_SPAN_MILLISECOND, status,
      numbered);
  if (status == CL_SUCCESS)
    return program;

  /* Some drivers report an undefined function as CL_INVALID_BINARY. */
  if (status == CL_BUILD_PROGRAM_FAILURE ||
      status == CL_INVALID_BUILD_OPTIONS || status == CL_INVALID_BINARY)
    *log = get_build_log (program, context->device.id);
  else
    gst_cl_check (status, "clBuildProgram", error);
  gst_cl_release_program (program);
  return NULL;
}

cl_program
gst_cl_program_build (GstClContext *context, const gchar *text,
    const gchar *options, gchar **log, GError **error)
{
  cl_program program =
      gst_cl_program_cache_find (context->programs, text, options);

  if (program)
    return program;

  program = build_anew (context, text, options, log, error);
  if (program)
    gst_cl_program_cache_add (context->programs, text, options, program);
  return program;
}

/* The program is released only after the last kernel has been created. A driver
 * may reject the program's handle after the release, even though the kernels
 * keep the program alive. */
gboolean
gst_cl_kernels_build (GstClContext *context, const GstClKernelSource *source,
    const gchar *const *names, guint n_kernels, cl_kernel *kernels,
    GError **error)
{
  g_autofree gchar *text = join_files (source->files, source->generated, error);
  g_autofree gchar *options = g_strdup_printf (
      "-cl-std=CL1.2 -w -DSAMPLE=%s -DSAMPLE_SIZE=%u -DSAMPLE_IS_FLOAT=%d %s",
      source->format->kernel_type, source->format->size,
      source->format->is_float, source->options);
  g_autofree gchar *log = NULL;

  GST_INFO ("Building the kernels for %s", source->name);

  cl_program program =
      text ? gst_cl_program_build (context, text, options, &log, error) : NULL;
  cl_int status = CL_SUCCESS;

  if (log)
    g_set_error (error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_INIT,
        "The kernel %s does not build on %s: the device needs OpenCL C 1.2\n%s",
        source->name, context->device.name, log);
  if (!program)
    return FALSE;

  for (guint i = 0; i < n_kernels && status == CL_SUCCESS; i++)
    kernels[i] = clCreateKernel (program, names[i], &status);
  gst_cl_release_program (program);
  return gst_cl_check (status, "clCreateKernel", error);
}

cl_kernel
gst_cl_kernel_build (
    GstClContext *context, const GstClKernelSource *source, GError **error)
{
  cl_kernel kernel = NULL;

  gst_cl_kernels_build (context, source, &source->name, 1, &kernel, error);
  return kernel;
}
