/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstprograminstance.h"

static gboolean
create_kernels (GstProgramInstance *self, const GstProgramSettings *settings,
    GError **error)
{
  g_autoptr (GstProgramBuild) build =
      gst_program_build_new (self->program, self->context, error);

  for (guint i = 0; build && i < self->program->steps->len; i++) {
    const GstProgramStep *step = self->program->steps->pdata[i];
    GstProgramKernel *kernel = gst_program_kernel_new (
        build, &self->context->device, settings, step, error);

    if (!kernel)
      return gst_program_blame (self->program, step->line, step->kernel, error);
    g_ptr_array_add (self->kernels, kernel);
  }
  return build != NULL;
}

/* Filling makes a driver that allocates lazily do so now. */
static gboolean
allocate (GstProgramInstance *self, const GstProgramSettings *settings,
    const GstProgramSymbol *symbol, cl_mem *memory, GError **error)
{
  const guint64 size = gst_program_settings_get_size (settings, symbol);

  *memory = gst_cl_context_create_filled (self->context,
      symbol->content ? g_bytes_get_data (symbol->content, NULL) : NULL, size,
      error);
  if (!*memory)
    g_prefix_error (error,
        "%s: %s takes %" G_GUINT64_FORMAT " bytes with batch=%u: ",
        self->program->path, symbol->name, size, settings->batch);
  return *memory != NULL;
}

static gboolean
allocate_all (GstProgramInstance *self, const GstProgramSettings *settings,
    GError **error)
{
  const GPtrArray *symbols = self->program->symbols;

  for (guint i = 0; i < GST_PROGRAM_N_BATCHES; i++) {
    if (!allocate (self, settings, symbols->pdata[GST_PROGRAM_RECORDS],
            &self->batches[i], error))
      return FALSE;
  }
  for (guint i = GST_PROGRAM_N_GIVEN; i < symbols->len; i++) {
    const GstProgramSymbol *symbol = symbols->pdata[i];

    if (gst_program_symbol_is_memory (symbol) &&
        symbol->kind != GST_PROGRAM_LOCAL &&
        !allocate (self, settings, symbol, &self->memory[i], error))
      return FALSE;
  }
  return TRUE;
}

GstProgramInstance *
gst_program_instance_new (
    GstClContext *context, const GstProgramSettings *settings, GError **error)
{
  g_autoptr (GstProgramInstance) self = g_new0 (GstProgramInstance, 1);

  self->context = gst_object_ref (context);
  self->program = gst_program_ref (settings->program);
  self->kernels =
      g_ptr_array_new_with_free_func ((GDestroyNotify) gst_program_kernel_free);
  self->memory = g_new0 (cl_mem, self->program->symbols->len);

  if (!gst_program_settings_check_fit (settings, &context->device, error) ||
      !create_kernels (self, settings, error))
    return NULL;

  g_autoptr (GstProgramPlan) plan =
      gst_program_instance_plan (self, settings, 0, settings->batch, error);
  return plan && allocate_all (self, settings, error) ? g_steal_pointer (&self)
                                                      : NULL;
}

void
gst_program_instance_free (GstProgramInstance *self)
{
  g_ptr_array_unref (self->kernels);
  for (guint i = 0; i < GST_PROGRAM_N_BATCHES; i++)
    g_clear_pointer (&self->batches[i], clReleaseMemObject);
  for (guint i = GST_PROGRAM_N_GIVEN; i < self->program->symbols->len; i++)
    g_clear_pointer (&self->memory[i], clReleaseMemObject);
  g_free (self->memory);
  gst_program_unref (self->program);
  gst_object_unref (self->context);
  g_free (self);
}

GstProgramPlan *
gst_program_instance_plan (const GstProgramInstance *self,
    const GstProgramSettings *settings, guint64 first, guint count,
    GError **error)
{
  g_autoptr (GstProgramPlan) plan =
      gst_program_plan_new (settings, first, count, error);

  for (guint i = 0; plan && i < self->kernels->len; i++) {
    const GstProgramStep *step = self->program->steps->pdata[i];

    if (plan->ranges[i].n_items > 0 &&
        !gst_program_kernel_check (
            self->kernels->pdata[i], plan->values, &plan->ranges[i], error)) {
      gst_program_blame (self->program, step->line, step->kernel, error);
      return NULL;
    }
  }
  return g_steal_pointer (&plan);
}
