/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstprogramsource.h"

#include "gstprogramtoken.h"
#include "records/gstrecordreport.h"

#include <glib/gstdio.h>
#include <string.h>

#define MAX_TEXT_SIZE (4 << 20)
#define MAX_INCLUDES 1024
#define MAX_REENTRIES 2
#define MAX_DEPTH 32

GBytes *
gst_program_read_file (const gchar *path, gsize limit, GError **error)
{
  g_autoptr (GError) cause = NULL;

  if (!g_file_test (path, G_FILE_TEST_IS_REGULAR)) {
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NOT_FOUND,
        "%s: %s", path,
        g_file_test (path, G_FILE_TEST_EXISTS) ? "it is not a regular file"
                                               : "there is no such file");
    return NULL;
  }

  GStatBuf status;
  gchar *content;
  gsize size;

  if (g_stat (path, &status) == 0 && (guint64) status.st_size > limit) {
    gst_record_refuse_setting (error,
        "%s: it is larger than %" G_GSIZE_FORMAT " MiB", path, limit >> 20);
    return NULL;
  }
  if (g_file_get_contents (path, &content, &size, &cause))
    return g_bytes_new_take (content, size);

  g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_OPEN_READ,
      "%s: %s", path, cause->message);
  return NULL;
}

/* Returns: (transfer full) (nullable) */
static gchar *
decode (const gchar *data, gsize size)
{
  if (g_str_has_prefix (data, "\xff\xfe") ||
      g_str_has_prefix (data, "\xfe\xff"))
    return g_convert (data, (gssize) size, "UTF-8", "UTF-16", NULL, NULL, NULL);
  if (strlen (data) != size)
    return NULL;
  return g_utf8_make_valid (
      g_str_has_prefix (data, "\xef\xbb\xbf") ? data + 3 : data, -1);
}

gchar *
gst_program_read_text (const gchar *path, GError **error)
{
  g_autoptr (GBytes) bytes = gst_program_read_file (path, MAX_TEXT_SIZE, error);

  if (!bytes)
    return NULL;

  gsize size;
  const gchar *data = g_bytes_get_data (bytes, &size);
  g_autofree gchar *raw = decode (size > 0 ? data : "", size);
  if (!raw) {
    gst_record_refuse_setting (error,
        "%s: it is not text: give OpenCL C source, saved as UTF-8", path);
    return NULL;
  }

  GString *text = g_string_new (NULL);
  for (const gchar *c = raw; *c; c++) {
    if (*c != '\r')
      g_string_append_c (text, *c);
    else if (c[1] != '\n')
      g_string_append_c (text, '\n');
  }
  return g_string_free (g_string_append_c (text, '\n'), FALSE);
}

/* A backslash separates folders, wherever the program was written. */
static gchar *
join_path (const gchar *folder, const gchar *name)
{
  g_autofree gchar *portable = g_strdelimit (g_strdup (name), "\\", '/');

  if (g_path_is_absolute (portable) || g_str_equal (folder, "."))
    return g_steal_pointer (&portable);
  return g_build_filename (folder, portable, NULL);
}

gchar *
gst_program_locate (const gchar *origin, const gchar *name)
{
  g_autofree gchar *folder = g_path_get_dirname (origin);

  return join_path (folder, name);
}

const gchar *
gst_program_skip_inert (const gchar *text)
{
  const gchar *c = text + 1;

  if (text[0] == '/' && text[1] == '*') {
    for (c++; *c && !(c[0] == '*' && c[1] == '/');)
      c++;
    return *c ? c + 2 : c;
  }
  if (text[0] == '/' && text[1] == '/') {
    while (*c && (*c != '\n' || c[-1] == '\\'))
      c++;
    return c;
  }
  if (*text != '"' && *text != '\'')
    return text;

  while (*c && *c != '\n' && *c != *text)
    c += c[0] == '\\' && c[1] ? 2 : 1;
  return *c == *text ? c + 1 : c;
}

const gchar *
gst_program_next_line (const gchar *text)
{
  while (*text && *text != '\n') {
    const gchar *end = gst_program_skip_inert (text);

    if (end > text)
      text = end;
    else
      text += text[0] == '\\' && text[1] == '\n' ? 2 : 1;
  }
  return *text ? text + 1 : text;
}

guint
gst_program_count_lines (const gchar *start, const gchar *end)
{
  guint count = 0;

  for (; start < end; start++)
    count += *start == '\n';
  return count;
}

/* Includes. */

typedef struct {
  GString *output;
  const GPtrArray *folders;
  GPtrArray *open; /* the canonical paths of the files being expanded */
  guint n_includes;
} Expansion;

static void
append_quoted (GString *output, const gchar *text)
{
  g_string_append_c (output, '"');
  for (; *text; text++) {
    if (strchr ("\"\\?", *text))
      g_string_append_c (output, '\\');
    g_string_append_c (output, g_ascii_iscntrl (*text) ? ' ' : *text);
  }
  g_string_append (output, "\"\n");
}

static void
mark_line (GString *output, const gchar *path, guint line)
{
  g_autofree gchar *name = g_utf8_make_valid (path, -1);

  g_string_append_printf (output, "#line %u ", line);
  append_quoted (output, name);
}

/* Returns: what follows the '#' of a preprocessor line, else NULL */
static const gchar *
find_command (const gchar *line)
{
  line += strspn (line, " \t");
  while (line[0] == '/' && line[1] == '*') {
    line = gst_program_skip_inert (line);
    line += strspn (line, " \t");
  }
  return *line == '#' ? line + 1 : NULL;
}

/* Returns: (transfer full): the path of the file that @operand names */
static gchar *
find_include (
    Expansion *self, const gchar *origin, const gchar *operand, GError **error)
{
  g_autofree gchar *name = gst_program_take_string (&operand);

  if (!name && gst_program_take (&operand, "<"))
    name = g_strndup (operand, strcspn (operand, ">\n"));
  if (!name) {
    gst_record_refuse_setting (
        error, "write the name of the included file in quotes");
    return NULL;
  }

  g_autofree gchar *beside = gst_program_locate (origin, name);
  for (guint i = 0;
       i < self->folders->len && !g_file_test (beside, G_FILE_TEST_EXISTS);
       i++) {
    g_autofree gchar *path = join_path (self->folders->pdata[i], name);

    if (g_file_test (path, G_FILE_TEST_EXISTS))
      return g_steal_pointer (&path);
  }
  return g_steal_pointer (&beside);
}

/* NOLINTBEGIN(misc-no-recursion) */

static gboolean expand (
    Expansion *self, const gchar *path, const gchar *text, GError **error);

static gboolean
include (Expansion *self, const gchar *origin, guint line, const gchar *operand,
    GError **error)
{
  if (self->open->len > MAX_DEPTH || ++self->n_includes > MAX_INCLUDES ||
      self->output->len > MAX_TEXT_SIZE)
    return gst_record_refuse_setting (error,
        "%s:%u: the includes are too many, too large or nested too deeply",
        origin, line);

  g_autoptr (GError) cause = NULL;
  g_autofree gchar *path = find_include (self, origin, operand, &cause);
  g_autofree gchar *text = path ? gst_program_read_text (path, &cause) : NULL;

  if (text &&
      g_regex_match_simple ("^[ \\t]*//![ \\t]*run\\s.*global", text,
          G_REGEX_MULTILINE | G_REGEX_RAW, 0))
    gst_record_refuse_setting (&cause,
        "%s has a run directive, which is only read in the program's own file: "
        "move it there",
        path);
  else if (text)
    return expand (self, path, text, error);
  g_assert (cause);
  g_string_append (self->output, "#error ");
  append_quoted (self->output, cause->message);
  return TRUE;
}

static guint
count_open (const Expansion *self, const gchar *canonical)
{
  guint count = 0;

  for (guint i = 0; i < self->open->len; i++)
    count += g_str_equal (self->open->pdata[i], canonical);
  return count;
}

/* In one text, `#pragma once` has to be an include guard. */
static void
open_guard (GString *output, const gchar *canonical)
{
  g_autofree gchar *digest =
      g_compute_checksum_for_string (G_CHECKSUM_SHA1, canonical, -1);

  g_string_append_printf (
      output, "#ifndef GST_ONCE_%s\n#define GST_ONCE_%s\n", digest, digest);
}

static gboolean
expand (Expansion *self, const gchar *path, const gchar *text, GError **error)
{
  g_autofree gchar *canonical = g_canonicalize_filename (path, NULL);
  gboolean guarded = FALSE;
  guint line = 1;

  /* Files that include each other have guards, which hide this. */
  if (count_open (self, canonical) == MAX_REENTRIES) {
    g_string_append (
        self->output, "#error \"a file includes itself too often\"\n");
    return TRUE;
  }
  g_ptr_array_add (self->open, canonical);
  mark_line (self->output, path, line);

  for (const gchar *next; *text; text = next) {
    next = gst_program_next_line (text);

    g_autofree gchar *whole = g_strndup (text, next - text);
    const gchar *command = find_command (whole);
    g_autofree gchar *word = command ? gst_program_take_name (&command) : NULL;
    gboolean renumber = TRUE;

    if (g_strcmp0 (word, "include") == 0) {
      if (!include (self, path, line, command, error))
        return FALSE;
    } else if (g_strcmp0 (word, "pragma") == 0 && !guarded &&
        gst_program_take (&command, "once")) {
      open_guard (self->output, canonical);
      guarded = TRUE;
    } else {
      /* A branch that is not taken hides the #line directives in it. */
      renumber = self->n_includes > 0 && word &&
          (g_str_has_prefix (word, "el") || g_str_equal (word, "endif"));
      g_string_append (self->output, whole);
    }
    line += gst_program_count_lines (text, next);
    if (renumber)
      mark_line (self->output, path, line);
    if (self->output->len > 2 * (gsize) MAX_TEXT_SIZE)
      return gst_record_refuse_setting (
          error, "%s:%u: the program is too large", path, line);
  }
  g_string_append (self->output, guarded ? "\n#endif\n" : "\n");
  g_ptr_array_remove_index (self->open, self->open->len - 1);
  return TRUE;
}

/* NOLINTEND(misc-no-recursion) */

gchar *
gst_program_expand_includes (const gchar *path, const gchar *text,
    const GPtrArray *folders, GError **error)
{
  g_autoptr (GString) output = g_string_new (NULL);
  g_autoptr (GPtrArray) open = g_ptr_array_new ();

  if (!expand (&(Expansion){ output, folders, open }, path, text, error))
    return NULL;
  return g_string_free (g_steal_pointer (&output), FALSE);
}

gchar *
gst_program_trace_line (const gchar *text, guint64 number)
{
  g_autofree gchar *file = NULL;
  guint64 line = 0;

  for (; number > 1 && strchr (text, '\n'); number--, line++) {
    const gchar *end = strchr (text, '\n');
    gchar *name = NULL;
    const guint64 marked = g_str_has_prefix (text, "#line ")
        ? g_ascii_strtoull (text + strlen ("#line "), &name, 10)
        : 0;

    if (marked > 0 && g_str_has_prefix (name, " \"") && end - name > 2) {
      g_autofree gchar *escaped = g_strndup (name + 2, end - name - 3);

      g_free (file);
      file = g_strcompress (escaped);
      line = marked - 1;
    }
    text = end + 1;
  }
  return file ? g_strdup_printf ("%s:%" G_GUINT64_FORMAT, file, line) : NULL;
}
