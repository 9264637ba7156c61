/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstprogrambuild.h"

#include "core/opencl/gstclbuildnumber.h"
#include "core/opencl/gstclprogram.h"
#include "core/records/gstrecordreport.h"
#include "gstprogrampiece.h"
#include "gstprogramsource.h"

#include <string.h>

#define MAX_LOG_SIZE 65536
#define PROBE "gst_clrecords_probe"
#define SAMPLE_TYPE GST_PROGRAM_SAMPLE_TYPE

/* Encodes a type as an integer, from its index in gst_program_types and whether
 * it is a vector. The code 0 is for a type that is not a number. */
#define CODE(index, is_vector) (1 + 2 * (index) + (is_vector))

struct _GstProgramBuild {
  const GstProgram *program;
  GstClContext *context;
  gchar *source; /* as the compiler gets it */
  guint number;  /* from gst_cl_build_number_claim() */
  cl_program handle;
  GHashTable *codes; /* from a type's name to its code */
};

static const gchar *const widths[] = { "", "2", "3", "4", "8", "16" };

/* Building. */

static cl_program
build (const GstProgramBuild *self, const gchar *extra, gchar **log,
    GError **error)
{
  g_autofree gchar *text = g_strconcat (self->source, extra, NULL);
  g_autofree gchar *options = g_strdup_printf (
      "-cl-kernel-arg-info -w " GST_CL_BUILD_NUMBER_OPTION "%s", self->number,
      self->program->options->str);

  return gst_cl_program_build (self->context, text, options, log, error);
}

/* Skips the progress lines that Intel's and PoCL's compilers write before an
 * error.
 * Returns: (transfer none): the rest of @log, or all of it if it has only
 * progress lines */
static const gchar *
skip_progress (const gchar *log)
{
  static const gchar *const starts[] = { "Compilation ", "Linking ",
    "Device build ", "Options used ", "Failed to build device program",
    "remark: ", "Error(s) while linking",
    "CompilerException Failed to lookup" };

  for (const gchar *line = log; line;) {
    gboolean is_progress = FALSE;

    for (gsize i = 0; i < G_N_ELEMENTS (starts); i++)
      is_progress |= g_str_has_prefix (line, starts[i]);
    if (!is_progress)
      return line;

    const gchar *end = strchr (line, '\n');
    line = end ? end + 1 : NULL;
  }
  return log;
}

/* Extracts the first error from @log. Compilers put the file and line either
 * before or after the word "error". */
static gchar *
find_first_error (const GstProgram *program, const gchar *log)
{
  g_autoptr (GRegex) placed =
      g_regex_new ("^(?:(?:fatal )?error: (?<place>.+?:\\d+):\\d+[^:\\n]*: "
                   "|(?<place>.+?:\\d+):\\d+: (?:fatal )?error: )(?<cause>.*)",
          G_REGEX_MULTILINE | G_REGEX_DUPNAMES, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;

  if (g_regex_match (placed, log, 0, &match))
    return g_match_info_expand_references (
        match, "\\g<place>: \\g<cause>", NULL);

  if (strstr (log, "Parsing error near '}'"))
    return g_strdup_printf (
        "%s: NVIDIA's compiler cannot describe a kernel without parameters: if "
        "there is one, give it a parameter",
        program->path);

  /* The errors of NVIDIA's assembler have no place, and may follow warnings. */
  g_autoptr (GRegex) unplaced = g_regex_new (
      "^ptxas (?:error|fatal) *: (.*)", G_REGEX_MULTILINE, 0, NULL);

  g_clear_pointer (&match, g_match_info_unref);
  if (g_regex_match (unplaced, log, 0, &match)) {
    g_autofree gchar *cause = g_match_info_fetch (match, 1);

    return g_strdup_printf ("%s: %s", program->path, cause);
  }

  const gint length = (gint) strcspn (log, "\n");
  if (program->options_line > 0 &&
      (!*log || strstr (log, "option") || strstr (log, "command line")))
    return g_strdup_printf ("%s:%u: the options are refused: %.*s",
        program->path, program->options_line, length, log);
  return g_strdup_printf ("%s: %.*s", program->path, length, log);
}

static gboolean
translate_line_number (const GMatchInfo *match, GString *log, gpointer source)
{
  g_autofree gchar *whole = g_match_info_fetch (match, 0);
  g_autofree gchar *place = gst_program_get_original_line (
      source, g_ascii_strtoull (strchr (whole, ':') + 1, NULL, 10));

  g_string_append (log, place ? place : whole);
  return FALSE;
}

/* NVIDIA's compiler ignores #line, so its line numbers are translated back to
 * the user's files. */
static gchar *
tidy_log (const GstProgramBuild *self, const gchar *raw_log)
{
  g_autoptr (GRegex) place = g_regex_new ("<kernel>:\\d+", 0, 0, NULL);
  g_autofree gchar *valid = g_strstrip (g_utf8_make_valid (
      raw_log, (gssize) MIN (strlen (raw_log), MAX_LOG_SIZE)));
  g_autofree gchar *log = gst_program_piece_restore_names (valid);

  return g_regex_replace_eval (
      place, log, -1, 0, 0, translate_line_number, self->source, NULL);
}

static void
set_build_error (
    const GstProgramBuild *self, const gchar *raw_log, GError **error)
{
  g_autofree gchar *log = tidy_log (self, raw_log);
  g_autofree gchar *first_error =
      find_first_error (self->program, skip_progress (log));

  gst_record_refuse_setting (error, "%s\nThe program does not build on %s:\n%s",
      first_error, self->context->device.name, log);
}

static void
add_code (GstProgramBuild *self, gchar *name, guint code)
{
  g_hash_table_insert (self->codes, name, GUINT_TO_POINTER (code));
}

static void
add_built_in_codes (GstProgramBuild *self)
{
  for (guint i = 0; i < GST_PROGRAM_N_TYPES; i++) {
    const gchar *name = gst_program_types[i].name;

    for (gsize k = 0; k < G_N_ELEMENTS (widths); k++)
      add_code (self, g_strconcat (name, widths[k], NULL), CODE (i, k > 0));
    if (name[0] == 'u')
      add_code (self, g_strconcat ("unsigned ", name + 1, NULL), CODE (i, 0));
    if (g_str_equal (name, "char"))
      add_code (self, g_strdup ("signed char"), CODE (i, 0));

    /* Directives have no type `half`. vload_half() reads such values from
     * ushort memory. */
    if (g_str_equal (name, "ushort"))
      add_code (self, g_strdup ("half"), CODE (i, 1));
  }
  add_code (self, g_strdup ("void"), 0);
}

/* Builds the program's source, with or without our typedef of the samples. */
static gboolean
build_source (GstProgramBuild *self, gboolean with_sample_type, GError **error)
{
  const GstProgramType *type = self->program->sample_type;
  g_autofree gchar *adapted = gst_program_piece_adapt_source (
      self->program->source, &self->context->device);
  g_autofree gchar *log = NULL;

  g_free (self->source);
  self->source = with_sample_type
      ? g_strdup_printf ("#ifndef " SAMPLE_TYPE "\ntypedef %s " SAMPLE_TYPE
                         ";\n#endif\n%s",
            type->name, adapted)
      : g_steal_pointer (&adapted);
  self->handle = build (self, "", &log, error);
  if (log)
    set_build_error (self, log, error);
  if (self->handle && with_sample_type)
    add_code (self, g_strdup (SAMPLE_TYPE), CODE (type - gst_program_types, 0));
  return self->handle != NULL;
}

/* A program may declare the name of the samples' type itself, which only the
 * compiler can tell for sure. So both ways are tried. The likelier one comes
 * first, and gives the error if neither builds. */
static gboolean
build_program (GstProgramBuild *self, GError **error)
{
  const GstProgram *program = self->program;
  const gboolean has_name = strstr (program->source, SAMPLE_TYPE) ||
      strstr (program->options->str, SAMPLE_TYPE);
  const gboolean seems_declared = g_regex_match_simple (
      "\\b" SAMPLE_TYPE "\\s*[;=]", program->source, G_REGEX_RAW, 0);
  g_autoptr (GError) cause = NULL;

  if (build_source (self, has_name && !seems_declared, &cause) ||
      (has_name && build_source (self, seems_declared, NULL)))
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&cause));
  return FALSE;
}

GstProgramBuild *
gst_program_build_new (
    const GstProgram *program, GstClContext *context, GError **error)
{
  g_autoptr (GstProgramBuild) self = g_new0 (GstProgramBuild, 1);

  self->program = program;
  self->context = context;
  self->number = gst_cl_build_number_claim (&context->device);
  self->codes = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  add_built_in_codes (self);
  return build_program (self, error) ? g_steal_pointer (&self) : NULL;
}

void
gst_program_build_free (GstProgramBuild *self)
{
  g_clear_pointer (&self->handle, gst_cl_release_program);
  gst_cl_build_number_release (self->number);
  g_hash_table_unref (self->codes);
  g_free (self->source);
  g_free (self);
}

cl_kernel
gst_program_build_create_kernel (
    GstProgramBuild *self, const gchar *name, GError **error)
{
  cl_int status;
  cl_kernel kernel = clCreateKernel (self->handle, name, &status);
  gsize size = 0;

  if (status != CL_INVALID_KERNEL_NAME)
    return gst_cl_check (status, "clCreateKernel", error) ? kernel : NULL;

  clGetProgramInfo (self->handle, CL_PROGRAM_KERNEL_NAMES, 0, NULL, &size);

  g_autofree gchar *names = g_malloc0 (size + 1);
  if (size > 1)
    clGetProgramInfo (self->handle, CL_PROGRAM_KERNEL_NAMES, size, names, NULL);
  gst_record_refuse_setting (error,
      "there is no such kernel: the program has %s",
      *names ? g_strdelimit (names, ";", ',') : "none");
  return NULL;
}

/* Typedefs. A driver reports a parameter's type by the name that the source
 * uses, and only the compiler knows what a typedef stands for. So the program
 * is built again with an extra kernel that writes the type's code. */

static gchar *
write_probe (const gchar *type)
{
  GString *text = g_string_new (
      "\nkernel void " PROBE " (global uint *gst_code) {\n*gst_code = 0;\n");

  for (guint i = 0; i < GST_PROGRAM_N_TYPES; i++) {
    const gchar *name = gst_program_types[i].name;

    g_string_append (text,
        g_str_equal (name, "double") ? "#ifdef cl_khr_fp64\n" : "#if 1\n");
    for (guint k = 0; k < G_N_ELEMENTS (widths); k++)
      g_string_append_printf (text,
          "if (__builtin_types_compatible_p (%s, %s%s)) *gst_code = %u;\n",
          type, name, widths[k], CODE (i, k > 0));
    g_string_append_printf (text,
        "if (__builtin_types_compatible_p (%s, %s[])) *gst_code = %u;\n", type,
        name, CODE (i, 1));
    if (g_str_equal (name, "char"))
      g_string_append_printf (text,
          "if (__builtin_types_compatible_p (%s, signed char)) *gst_code = "
          "%u;\n",
          type, CODE (i, 0));
    g_string_append (text, "#endif\n");
  }
  return g_string_free (g_string_append (text, "}\n"), FALSE);
}

static gboolean
run_probe (
    GstClContext *context, cl_program program, cl_uint *code, GError **error)
{
  const gsize one = 1;
  cl_mem buffer = gst_cl_context_create_buffer (context, sizeof *code, error);
  cl_int status;

  if (!buffer)
    return FALSE;

  cl_kernel kernel = clCreateKernel (program, PROBE, &status);
  if (status == CL_SUCCESS)
    status = clSetKernelArg (kernel, 0, sizeof (cl_mem), &buffer);
  if (status == CL_SUCCESS)
    status = clEnqueueNDRangeKernel (
        context->host_queue, kernel, 1, NULL, &one, &one, 0, NULL, NULL);
  if (status == CL_SUCCESS)
    status = clEnqueueReadBuffer (context->host_queue, buffer, CL_TRUE, 0,
        sizeof *code, code, 0, NULL, NULL);
  g_clear_pointer (&kernel, gst_cl_release_kernel);
  gst_cl_release_buffer (buffer);
  return gst_cl_check (status, "Asking for a parameter's type", error);
}

static gboolean
find_code (
    GstProgramBuild *self, const gchar *type, cl_uint *code, GError **error)
{
  gpointer known = NULL;

  if (g_hash_table_lookup_extended (self->codes, type, NULL, &known) ||
      g_str_has_prefix (type, "struct ") || g_str_has_prefix (type, "union ")) {
    *code = GPOINTER_TO_UINT (known);
    return TRUE;
  }

  g_autofree gchar *probe = write_probe (type);
  g_autofree gchar *log = NULL;
  cl_program program = build (self, probe, &log, error);

  if (log)
    gst_record_refuse_setting (error,
        "the compiler cannot tell what %s is: declare the parameter with a "
        "built-in type\n%s",
        type, log);
  if (!program)
    return FALSE;

  const gboolean found = run_probe (self->context, program, code, error);
  if (found)
    add_code (self, g_strdup (type), *code);
  gst_cl_release_program (program);
  return found;
}

/* Parameters. */

static gchar *
get_argument_text (
    cl_kernel kernel, guint index, cl_kernel_arg_info what, GError **error)
{
  gsize size = 0;
  cl_int status = clGetKernelArgInfo (kernel, index, what, 0, NULL, &size);
  g_autofree gchar *text = g_malloc0 (size + 1);

  if (status == CL_SUCCESS)
    status = clGetKernelArgInfo (kernel, index, what, size, text, NULL);
  return gst_cl_check (status, "clGetKernelArgInfo", error)
      ? g_strstrip (g_steal_pointer (&text))
      : NULL;
}

static gboolean
is_image (const gchar *type)
{
  return g_regex_match_simple (
      "\\b(image[123]d\\w*|sampler|queue)_t$", type, 0, 0);
}

static gboolean
describe_parameter (GstProgramBuild *self, cl_kernel kernel, guint index,
    GstProgramParameter *parameter, GError **error)
{
  g_autofree gchar *type =
      get_argument_text (kernel, index, CL_KERNEL_ARG_TYPE_NAME, error);
  g_autofree gchar *name = type
      ? get_argument_text (kernel, index, CL_KERNEL_ARG_NAME, error)
      : NULL;
  g_autofree gchar *pointee = NULL;
  cl_kernel_arg_type_qualifier qualifiers = 0;
  cl_uint code = 0;

  if (!name ||
      !gst_cl_check (
          clGetKernelArgInfo (kernel, index, CL_KERNEL_ARG_TYPE_QUALIFIER,
              sizeof qualifiers, &qualifiers, NULL),
          "clGetKernelArgInfo", error) ||
      !gst_cl_check (
          clGetKernelArgInfo (kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER,
              sizeof parameter->space, &parameter->space, NULL),
          "clGetKernelArgInfo", error))
    return FALSE;

  parameter->declaration = g_strdup_printf ("%s %s", type, name);
  parameter->is_const = (qualifiers & CL_KERNEL_ARG_TYPE_CONST) != 0;
  parameter->is_image = is_image (type);
  if (parameter->is_image)
    return TRUE;

  if (strchr (type, '['))
    pointee = g_strchomp (g_strndup (type, strcspn (type, "([")));
  else if (g_str_has_suffix (type, "*"))
    pointee = g_strchomp (g_strndup (type, strlen (type) - 1));
  else if (parameter->space != CL_KERNEL_ARG_ADDRESS_PRIVATE)
    pointee = g_strdup_printf ("__typeof__ (((void) 0, *(%s) 0))", type);
  if (!find_code (self, pointee ? pointee : type, &code, error))
    return FALSE;

  if (code > 0 && code < CODE (GST_PROGRAM_N_TYPES, 0)) {
    parameter->type = &gst_program_types[(code - 1) / 2];
    parameter->is_vector = (code - 1) % 2 == 1;
  }
  return TRUE;
}

static void
clear_parameter (gpointer data)
{
  g_free (((GstProgramParameter *) data)->declaration);
}

GArray *
gst_program_build_describe (
    GstProgramBuild *self, cl_kernel kernel, GError **error)
{
  g_autoptr (GArray) parameters =
      g_array_new (FALSE, TRUE, sizeof (GstProgramParameter));
  cl_uint count = 0;

  if (!gst_cl_check (clGetKernelInfo (kernel, CL_KERNEL_NUM_ARGS, sizeof count,
                         &count, NULL),
          "clGetKernelInfo", error))
    return NULL;

  g_array_set_clear_func (parameters, clear_parameter);
  g_array_set_size (parameters, count);
  for (guint i = 0; i < count; i++) {
    if (!describe_parameter (self, kernel, i,
            &g_array_index (parameters, GstProgramParameter, i), error))
      return NULL;
  }
  return g_steal_pointer (&parameters);
}
