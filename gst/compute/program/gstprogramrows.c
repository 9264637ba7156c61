/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstprogramrows.h"

#include "core/opencl/gstclbuildnumber.h"
#include "core/opencl/gstclprogram.h"

#include <string.h>

#define GROUP 64

/* The kernel writes this many keys. */
G_STATIC_ASSERT (GST_PROGRAM_N_KEYS == 2);

struct _GstProgramRowKernel {
  const GstRecordTable *table;
  guint build_number;
  cl_kernel kernel;
};

GstRecordTable *
gst_program_rows_make_table (const GstProgram *program, GError **error)
{
  g_autoptr (GstRecordTable) table = gst_record_table_new (1);

  if (!gst_record_table_add_column (
          table, "row", GST_RECORD_COLUMN_INT64, error))
    return NULL;
  for (guint i = 0; i < program->results->len; i++) {
    const GstProgramSymbol *result = program->results->pdata[i];

    if (!gst_record_table_add_column (
            table, result->name, result->type->column, error))
      return NULL;
  }
  return g_steal_pointer (&table);
}

GstMemory *
gst_program_rows_join (
    const GstRecordTable *table, const GstProgramOutput *output)
{
  const gsize row_size = gst_record_table_get_row_size (table);
  const gsize size = output->n_rows * row_size;
  const guint8 *items = output->columns;
  guint8 *rows = g_malloc (size);

  for (guint64 row = 0; row < output->n_rows; row++) {
    const guint64 keys[GST_PROGRAM_N_KEYS] = { output->record, row };

    memcpy (rows + row * row_size, keys, sizeof keys);
  }
  for (guint i = GST_PROGRAM_N_KEYS; i < gst_record_table_get_n_columns (table);
       i++) {
    const GstRecordColumn *column = gst_record_table_get_column (table, i);
    const gsize item_size = gst_record_column_type_get_size (column->type);

    for (guint64 row = 0; row < output->n_rows; row++)
      memcpy (rows + row * row_size + column->offset, items + row * item_size,
          item_size);
    items += output->pitch * item_size;
  }
  return gst_memory_new_wrapped (0, rows, size, 0, size, rows, g_free);
}

gboolean
gst_program_row_kernel_enqueue (GstProgramRowKernel *self,
    cl_command_queue queue, const GstProgramOutput *output, guint index,
    cl_mem column, cl_mem rows, cl_event *event, GError **error)
{
  const GstRecordColumn *cell =
      gst_record_table_get_column (self->table, GST_PROGRAM_N_KEYS + index);
  const cl_uint n_rows = output->n_rows;
  const cl_uint row_size = gst_record_table_get_row_size (self->table);
  const cl_uint offset = cell->offset;
  const cl_uint cell_size = gst_record_column_type_get_size (cell->type);
  const GstClArgument arguments[] = {
    GST_CL_ARGUMENT (output->record),
    GST_CL_ARGUMENT (n_rows),
    GST_CL_ARGUMENT (row_size),
    GST_CL_ARGUMENT (offset),
    GST_CL_ARGUMENT (cell_size),
    GST_CL_BUFFER_ARGUMENT (column),
    GST_CL_BUFFER_ARGUMENT (rows),
  };
  const gsize group = GROUP;
  const gsize items = (n_rows / group + 1) * group;

  return gst_cl_kernel_set_arguments (
             self->kernel, NULL, arguments, G_N_ELEMENTS (arguments), error) &&
      gst_cl_check (clEnqueueNDRangeKernel (queue, self->kernel, 1, NULL,
                        &items, &group, 0, NULL, event),
          "clEnqueueNDRangeKernel", error);
}

/* With no rows, the kernel touches no memory. */
static gboolean
warm_up (GstProgramRowKernel *self, GstClPool *pool, GError **error)
{
  g_autoptr (GstClJob) job = gst_cl_job_new_for_work (pool);
  GstMemory *memory = gst_cl_job_allocate (job, 1, error);
  cl_mem any = memory ? gst_cl_memory_get_handle (memory, NULL) : NULL;
  const GstProgramOutput no_rows = { 0 };

  return any &&
      gst_program_row_kernel_enqueue (self, gst_cl_job_get_queue (job),
          &no_rows, 0, any, any, gst_cl_job_next_event (job), error) &&
      gst_cl_job_run (job, error);
}

GstProgramRowKernel *
gst_program_row_kernel_new (
    GstClPool *pool, const GstRecordTable *table, GError **error)
{
  static const gchar *const files[] = { "types.h", "join_column.cl", NULL };
  GstClContext *context = gst_cl_pool_get_context (pool);
  GstProgramRowKernel *self = g_new (GstProgramRowKernel, 1);

  self->table = table;
  self->build_number = gst_cl_build_number_claim (&context->device);

  g_autofree gchar *options =
      g_strdup_printf (GST_CL_BUILD_NUMBER_OPTION, self->build_number);

  self->kernel = gst_cl_kernel_build (context,
      &(GstClKernelSource){
          "join_column", files, gst_record_format_from_name ("U8"), options },
      error);
  if (!self->kernel || !warm_up (self, pool, error))
    g_clear_pointer (&self, gst_program_row_kernel_free);
  return self;
}

void
gst_program_row_kernel_free (GstProgramRowKernel *self)
{
  g_clear_pointer (&self->kernel, gst_cl_release_kernel);
  gst_cl_build_number_release (self->build_number);
  g_free (self);
}
