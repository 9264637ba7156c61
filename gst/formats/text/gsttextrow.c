/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gsttextrow.h"

#include "formats/gstfileformat.h"
#include "gsttextlines.h"

#include <string.h>

/* In the order of preference. */
#define SEPARATORS ";\t,| "

#define MAX_COPIED_LENGTH 80

/* With the mark that DOS put at a file's end. */
static inline gboolean
is_space (gchar c)
{
  return c == ' ' || c == '\t' || c == '\f' || c == '\x1a';
}

/* With the zero-width space, and the byte-order mark of a file that has been
 * appended to another. */
static gboolean
is_padding (const gchar *at)
{
  if ((guchar) *at < 0x80)
    return is_space (*at);

  const gunichar c = g_utf8_get_char (at);
  return g_unichar_isspace (c) || c == 0xfeff || c == 0x200b;
}

static inline const gchar *
skip_spaces (const gchar *c, gchar separator)
{
  while (is_space (*c) && (*c != separator || separator == ' '))
    c++;
  return c;
}

static inline gboolean
ends_cell (gchar c, gchar separator)
{
  return c == separator || c == '\0' || (separator == ' ' && is_space (c));
}

static void
trim (const gchar **start, const gchar **end)
{
  while (*start < *end && is_padding (*start))
    *start = g_utf8_next_char (*start);
  while (*start < *end && is_padding (g_utf8_prev_char (*end)))
    *end = g_utf8_prev_char (*end);
}

/* Returns: where the cell ends */
static const gchar *
read_any_cell (const gchar *line, const gchar *start,
    const GstTextSyntax *syntax, GstTextCell *cell)
{
  const gchar *stop = *start == '"' ? strchr (start + 1, '"') : NULL;

  for (stop = stop ? stop : start; !ends_cell (*stop, syntax->separator);)
    stop++;

  const gchar *end = stop;
  trim (&start, &end);
  if (end - start >= 2 && *start == '"' && end[-1] == '"') {
    start++;
    end--;
    trim (&start, &end);
  }

  *cell = (GstTextCell){ .offset = start - line,
    .length = MIN (end - start, G_MAXUINT16) };
  if (gst_text_number_parse (
          start, end - start, syntax, &cell->value, &cell->spelling))
    cell->kind = GST_TEXT_CELL_NUMBER;
  else if (start < end)
    cell->kind = GST_TEXT_CELL_WORD;
  return stop;
}

static inline const gchar *
read_cell (const gchar *line, const gchar *start, const GstTextSyntax *syntax,
    GstTextCell *cell)
{
  const gchar *end =
      gst_text_number_scan (start, syntax, &cell->value, &cell->spelling);

  if (!end || !ends_cell (*end, syntax->separator))
    return read_any_cell (line, start, syntax, cell);
  cell->offset = start - line;
  cell->length = end - start;
  cell->kind = GST_TEXT_CELL_NUMBER;
  return end;
}

void
gst_text_row_clear (GstTextRow *self)
{
  g_free (self->cells);
  *self = (GstTextRow){ NULL };
}

void
gst_text_row_parse (
    GstTextRow *self, const gchar *line, const GstTextSyntax *syntax)
{
  guint n_read = 0, n_cells = 0, n_numbers = 0, n_words = 0;

  for (const gchar *c = line; n_read < GST_TEXT_MAX_CELLS; c++) {
    if (n_read == self->capacity) {
      self->capacity = MAX (2 * self->capacity, 16);
      self->cells = g_renew (GstTextCell, self->cells, self->capacity);
    }

    GstTextCell *cell = &self->cells[n_read++];
    c = read_cell (line, skip_spaces (c, syntax->separator), syntax, cell);
    n_numbers += cell->kind == GST_TEXT_CELL_NUMBER;
    n_words += cell->kind == GST_TEXT_CELL_WORD;
    if (cell->kind != GST_TEXT_CELL_EMPTY)
      n_cells = n_read;
    if (*c == '\0')
      break;
  }

  *self = (GstTextRow){ line, self->cells, n_cells, n_numbers, n_words,
    n_cells == 0 && (n_read > 1 || strchr (line, '"')), self->capacity };
}

GstTextSyntax
gst_text_row_parse_any (
    GstTextRow *self, const gchar *line, GstTextDecimalMark decimal_mark)
{
  GstTextSyntax best = { 0, decimal_mark }, tried = best;
  guint most_numbers = 0, fewest_words = 0;

  for (const gchar *separator = SEPARATORS; *separator; separator++) {
    if (*separator != ' ' && !strchr (line, *separator))
      continue;
    if (*separator == ',' && decimal_mark == GST_TEXT_DECIMAL_COMMA &&
        !strchr (line, '"'))
      continue;

    tried.separator = *separator;
    gst_text_row_parse (self, line, &tried);
    if (!best.separator || self->n_numbers > most_numbers ||
        (self->n_numbers == most_numbers && most_numbers > 0 &&
            self->n_words < fewest_words)) {
      best = tried;
      most_numbers = self->n_numbers;
      fewest_words = self->n_words;
    }
    if (self->n_words == 0)
      break;
  }
  if (tried.separator != best.separator)
    gst_text_row_parse (self, line, &best);
  return best;
}

gchar *
gst_text_row_parse_headings (
    GstTextRow *self, const gchar *line, GstTextSyntax syntax)
{
  GString *text = g_string_new (line + strspn (line, "#% "));

  if (syntax.separator == ' ' || !strchr (text->str, syntax.separator)) {
    const gchar *other = strpbrk (text->str, "\t,;");

    syntax.separator = *(other ? other : " ");
  }
  if (syntax.separator == ' ') {
    g_string_replace (text, " (", "(", 0);
    g_string_replace (text, " [", "[", 0);
  }
  gst_text_row_parse (self, text->str, &syntax);
  return g_string_free (text, FALSE);
}

gboolean
gst_text_row_heads_columns (const GstTextRow *self, guint width)
{
  return strpbrk (self->text, "\t,;|") ? self->n_cells >= width
                                       : self->n_cells == width;
}

gchar *
gst_text_row_dup_cell (const GstTextRow *self, guint column)
{
  if (column >= self->n_cells)
    return g_strdup ("");

  const GstTextCell *cell = &self->cells[column];
  const gchar *start = self->text + cell->offset, *end;

  g_utf8_validate_len (start, MIN (cell->length, MAX_COPIED_LENGTH), &end);
  return g_strndup (start, end - start);
}

gboolean
gst_text_row_resembles_number (const GstTextRow *self, guint column)
{
  if (gst_text_row_get_kind (self, column) != GST_TEXT_CELL_WORD)
    return gst_text_row_has_number (self, column);

  g_autofree gchar *text = gst_text_row_dup_cell (self, column);
  const gchar *c = text;

  while (*c && !g_unichar_isalnum (g_utf8_get_char (c)))
    c = g_utf8_next_char (c);
  return g_ascii_isdigit (*c);
}

gboolean
gst_text_row_has_quantity (const GstTextRow *self, guint column)
{
  if (gst_text_row_get_kind (self, column) != GST_TEXT_CELL_WORD)
    return FALSE;

  g_autofree gchar *text = gst_text_row_dup_cell (self, column);
  return g_regex_match_simple (
      "^[-+]?[.,]?\\d[\\d.,]*([eE][-+]?\\d+)?\\s*[\\pL%°/]{1,5}$", text, 0, 0);
}

/* Spreadsheets write their errors as '#' and capitals in the user's language,
 * and fill a cell that is too narrow with '#'. */
static gboolean
is_spreadsheet_error (const gchar *text)
{
  gboolean has_letter = FALSE;

  if (text[0] != '#' || text[1] == '\0' || text[1] == ' ')
    return FALSE;
  if (text[strspn (text, "#")] == '\0')
    return TRUE;

  for (const gchar *c = text + 1; *c; c = g_utf8_next_char (c)) {
    const gunichar character = g_utf8_get_char (c);

    if (g_unichar_islower (character) || strchr ("#:= ", *c))
      return FALSE;
    has_letter |= g_unichar_isalpha (character);
  }
  return has_letter && !g_ascii_isdigit (text[1]);
}

gboolean
gst_text_row_lacks_value (const GstTextRow *self, guint column)
{
  static const gchar *const words[] = { "", "-", "--", "---", "?", "na", "n/a",
    "n.a.", "<na>", "null", "none", "missing", "invalid", "err", "error", "ol",
    "ovl", "ovld", "ovf", "over", "+over", "-over", "overload", "overflow",
    "overrange", "under", "underflow", "underrange", NULL };

  if (gst_text_row_has_number (self, column))
    return FALSE;

  g_autofree gchar *text = gst_text_row_dup_cell (self, column);
  g_autofree gchar *word = g_ascii_strdown (text, -1);
  return g_strv_contains (words, word) || is_spreadsheet_error (text) ||
      g_str_has_prefix (word, "err:");
}

gboolean
gst_text_row_is_comment (const GstTextRow *self, guint width)
{
  const gchar *start = skip_spaces (self->text, ' ');

  if (*start != '#')
    return *start == '%';
  if (width == 0 || self->n_cells != width)
    return TRUE;

  for (guint i = 0; i < width; i++) {
    if (!gst_text_row_has_number (self, i) &&
        !gst_text_row_lacks_value (self, i))
      return TRUE;
  }
  return FALSE;
}

gboolean
gst_text_refuse_empty_cells (guint64 line, GError **error)
{
  return gst_file_refuse (error,
      GST_TEXT_LINE " has only empty cells: write nan in them if they are "
                    "samples, or else remove the line",
      line);
}

gboolean
gst_text_row_refuse_cell (
    const GstTextRow *self, guint column, guint64 line, GError **error)
{
  g_autofree gchar *text = gst_text_row_dup_cell (self, column);
  const gchar *point = strrchr (text, '.'), *comma = strrchr (text, ',');
  const gchar *advice = "correct it, or write nan where there is no value";

  if (!*text)
    return gst_file_refuse (error,
        GST_TEXT_LINE
        " has an empty cell in column %u: write nan where there is no value",
        line, column + 1);
  if (gst_text_row_has_quantity (self, column) && self->n_numbers > 0)
    advice = "correct it, or remove the unit if it has one";
  else if (point && comma && !text[strspn (text, G_CSET_DIGITS "+-.,")])
    advice = point > comma
        ? "if its commas mark thousands, set \"decimal-mark=point\""
        : "if its points mark thousands, set \"decimal-mark=comma\"";
  else if (self->n_numbers == 0 &&
      (*text == '#' || !gst_text_row_lacks_value (self, column)))
    advice = "write nan where there is no value, or start a remark with '# '";
  return gst_file_refuse (error,
      GST_TEXT_LINE " has '%s' in column %u, which is not a number: %s", line,
      text, column + 1, advice);
}
