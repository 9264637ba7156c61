/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What the hardware and the alternatives can do, without the plugin. */

#include "benchmark.h"

#include <string.h>

#define PATTERN_WORDS (4 << 20)
#define COPY_RECORD_SIZE 60000

/* Uploads come from a ring as large as a capture's, which is in no cache. */
#define UPLOAD_RING_SIZE (256 << 20)
#define MAX_UPLOAD_SLOTS 32

typedef struct {
  cl_command_queue queue;
  cl_mem source, dest;
  gsize size;

  GstClBlock *slots[MAX_UPLOAD_SLOTS];
  guint n_slots, next_slot;

  cl_kernel kernel;
  gsize items[2];
} Commands;

static void
fill_randomly (guint32 *words, gsize count, gboolean floats)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);

  for (gsize i = 0; i < count; i++) {
    const union {
      gfloat real;
      guint32 bits;
    } sample = { (gfloat) g_rand_double_range (random, -1e4, 1e4) };

    words[i] = floats ? sample.bits : g_rand_int (random);
  }
}

GstBuffer *
repeat_pattern (
    const Bench *bench, gconstpointer pattern, gsize pattern_size, gsize size)
{
  GError *error = NULL;
  GstMemory *memory = gst_cl_memory_new (bench->pool, size, &error);
  GstBuffer *buffer = gst_buffer_new ();

  require (memory != NULL, &error);
  for (gsize at = 0; at < size; at += pattern_size)
    require_cl (clEnqueueWriteBuffer (bench->context->work_queue,
        gst_cl_memory_get_handle (memory, NULL), CL_TRUE, at,
        MIN (pattern_size, size - at), pattern, 0, NULL, NULL));
  gst_buffer_append_memory (buffer, memory);
  return buffer;
}

GstBuffer *
make_random_records (
    const Bench *bench, const GstRecordFormat *format, gsize size)
{
  const gsize pattern_size = PATTERN_WORDS * sizeof (guint32);
  g_autofree guint32 *pattern = g_malloc (pattern_size);

  fill_randomly (pattern, PATTERN_WORDS, format->is_float);
  return repeat_pattern (bench, pattern, pattern_size, size);
}

static cl_mem
get_handle (GstBuffer *buffer)
{
  return gst_cl_memory_get_handle (gst_buffer_peek_memory (buffer, 0), NULL);
}

static void
finish_commands (gpointer commands)
{
  require_cl (clFinish (((Commands *) commands)->queue));
}

/* Returns: the seconds for one of @start, which writes @size bytes */
static gdouble
time_commands (const Bench *bench, Commands *commands, gsize size,
    void (*start) (gpointer))
{
  GError *error = NULL;

  commands->queue = bench->context->work_queue;
  commands->size = size;
  commands->dest =
      gst_cl_context_create_filled (bench->context, NULL, size, &error);
  require (commands->dest != NULL, &error);
  if (commands->kernel)
    require_cl (
        clSetKernelArg (commands->kernel, 1, sizeof (cl_mem), &commands->dest));

  const gdouble seconds =
      time_work (&(Work){ start, finish_commands, commands });
  clReleaseMemObject (commands->dest);
  return seconds;
}

static void
start_copy (gpointer data)
{
  const Commands *c = data;

  require_cl (clEnqueueCopyBuffer (
      c->queue, c->source, c->dest, 0, 0, c->size, 0, NULL, NULL));
}

gdouble
measure_copy_rate (const Bench *bench)
{
  const gsize size = (gsize) bench->n_records * COPY_RECORD_SIZE;
  g_autoptr (GstBuffer) input =
      make_random_records (bench, gst_record_format_from_name ("S16LE"), size);

  return 2.0 * (gdouble) size /
      time_commands (
          bench, &(Commands){ .source = get_handle (input) }, size, start_copy);
}

static void
start_upload (gpointer data)
{
  Commands *c = data;

  require_cl (clEnqueueWriteBuffer (c->queue, c->dest, CL_FALSE, 0, c->size,
      c->slots[c->next_slot++ % c->n_slots]->data, 0, NULL, NULL));
}

gdouble
measure_upload_rate (const Bench *bench, gsize size)
{
  Commands commands = { .n_slots = CLAMP (
                            UPLOAD_RING_SIZE / size, 1, MAX_UPLOAD_SLOTS) };
  GError *error = NULL;

  for (guint i = 0; i < commands.n_slots; i++) {
    commands.slots[i] =
        gst_cl_pool_acquire (bench->pool, GST_CL_BLOCK_PINNED, size, &error);
    require (commands.slots[i] != NULL, &error);
    if (i == 0)
      fill_randomly (commands.slots[i]->data, size / sizeof (guint32), FALSE);
    else
      memcpy (commands.slots[i]->data, commands.slots[0]->data, size);
  }

  const gdouble seconds = time_commands (bench, &commands, size, start_upload);
  for (guint i = 0; i < commands.n_slots; i++)
    gst_cl_block_release (commands.slots[i]);
  return (gdouble) size / seconds;
}

static void
start_download (gpointer data)
{
  const Commands *c = data;

  require_cl (clEnqueueReadBuffer (c->queue, c->dest, CL_FALSE, 0, c->size,
      c->slots[0]->data, 0, NULL, NULL));
}

gdouble
time_download (const Bench *bench, gsize size)
{
  GError *error = NULL;
  Commands commands = { .slots = { gst_cl_pool_acquire (
                            bench->pool, GST_CL_BLOCK_PINNED, size, &error) } };

  require (commands.slots[0] != NULL, &error);

  const gdouble seconds =
      time_commands (bench, &commands, size, start_download);
  gst_cl_block_release (commands.slots[0]);
  return seconds;
}

static void
start_kernel (gpointer data)
{
  const Commands *c = data;

  require_cl (clEnqueueNDRangeKernel (
      c->queue, c->kernel, 2, NULL, c->items, NULL, 0, NULL, NULL));
}

cl_kernel
build_kernel (GstClContext *context, const gchar *text, const gchar *name)
{
  cl_int status;
  cl_program program =
      clCreateProgramWithSource (context->handle, 1, &text, NULL, &status);

  require_cl (status);
  require_cl (clBuildProgram (program, 0, NULL, "", NULL, NULL));

  cl_kernel kernel = clCreateKernel (program, name, &status);
  require_cl (status);
  clReleaseProgram (program);
  return kernel;
}

/* A work-item for each sum and sample, with the sum in dimension 0. */
gdouble
time_plain_sum (
    const Bench *bench, GstBuffer *input, guint length, guint records)
{
  const gchar *text =
      "kernel void plain (global const short *in, global float *out, uint "
      "length, uint n) {\n"
      "  const size_t sum = get_global_id (0), sample = get_global_id (1);\n"
      "  float total = 0;\n"
      "  for (uint i = 0; i < n; i++)\n"
      "    total += in[(sum * n + i) * length + sample];\n"
      "  out[sum * length + sample] = total;\n"
      "}\n";
  Commands commands = { .source = get_handle (input),
    .items = { bench->n_records / records, length } };

  commands.kernel = build_kernel (bench->context, text, "plain");
  require_cl (
      clSetKernelArg (commands.kernel, 0, sizeof (cl_mem), &commands.source));
  require_cl (clSetKernelArg (commands.kernel, 2, sizeof length, &length));
  require_cl (clSetKernelArg (commands.kernel, 3, sizeof records, &records));

  const gdouble seconds = time_commands (bench, &commands,
      commands.items[0] * length * sizeof (gfloat), start_kernel);
  clReleaseKernel (commands.kernel);
  return seconds;
}

gchar *
run_peer (const Bench *bench, const gchar *script, const gchar *arguments)
{
  g_autofree gchar *path = g_build_filename (bench->peer, script, NULL);
  g_autofree gchar *quoted = g_shell_quote (path);
  g_autofree gchar *command =
      g_strdup_printf ("python3 %s %s", quoted, arguments);
  gchar *output = NULL;
  GError *error = NULL;
  gint status;

  require (
      g_spawn_command_line_sync (command, &output, NULL, &status, &error) &&
          status == 0,
      &error);
  return output;
}
