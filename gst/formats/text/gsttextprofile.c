/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gsttextprofile.h"

#include <math.h>
#include <string.h>

/* Names, units and remarks may each have a line of their own. */
#define MAX_HEADING_LINES 3

/* The chance that noise rises this many times in a row is 1 in 40,000. */
#define MIN_STEPS 7

/* Time tags lie this many times the samples' spread above them. */
#define MIN_DISTANCE 10

const GstTextColumn *
gst_text_profile_get_column (const GstTextProfile *self, guint column)
{
  static const GstTextColumn unknown = { { GST_TEXT_HEADING_NONE } };

  return column < GST_TEXT_PROFILE_COLUMNS ? &self->columns[column] : &unknown;
}

gboolean
gst_text_profile_is_ramp (const GstTextProfile *self, guint column)
{
  const GstTextColumn *first = gst_text_profile_get_column (self, column);

  return self->last_column.is_even &&
      gst_text_axis_is_parallel (&self->last_column.axis, &first->axis);
}

static void
add_value (GstTextColumn *self, const GstTextRow *row, guint column)
{
  if (!gst_text_row_has_number (row, column))
    return;

  const GstTextCell *cell = &row->cells[column];
  self->spellings |= cell->spelling;
  if (self->last_step == GST_TEXT_AXIS_RESTART)
    return;

  /* Times that fall are out of order, but other axes may run either way. */
  const gboolean is_first = self->axis.count == 0;
  if (is_first)
    self->start = cell->value;
  else if (self->n_rises + self->n_falls == 0 && cell->value < self->previous &&
      self->heading.kind < GST_TEXT_HEADING_STAMP)
    gst_text_axis_reverse (&self->axis);

  if (self->last_step == GST_TEXT_AXIS_EVEN)
    self->last_step = gst_text_axis_add (&self->axis, row, column);
  if (self->last_step == GST_TEXT_AXIS_RESTART)
    return;

  /* NaN counts both as a rise and as a fall. */
  self->n_rises += !is_first && !(cell->value <= self->previous);
  self->n_falls += !is_first && !(cell->value >= self->previous);
  self->previous = cell->value;
}

static void
conclude (GstTextColumn *self, guint n_rows)
{
  const gboolean restarts = self->last_step == GST_TEXT_AXIS_RESTART;
  const gboolean is_falling = self->axis.is_falling;
  const gboolean is_named =
      gst_text_heading_is_metadata (&self->heading) && !is_falling;
  const guint64 count = self->axis.count;

  /* Samples can move evenly for a short while, so more is asked of a column
   * that falls, or that has no name and stops being even. */
  self->is_even = self->axis.last > self->axis.first &&
      (!is_falling || count > 2) &&
      2 * (is_falling ? self->n_falls : self->n_rises) + 1 >=
          (is_named ? 0 : count) &&
      (count == n_rows || (restarts && is_named) ||
          (self->last_step != GST_TEXT_AXIS_UNEVEN && count > MIN_STEPS));
  self->trend = (self->n_rises >= MIN_STEPS && self->n_falls == 0) -
      (self->n_falls >= MIN_STEPS && self->n_rises == 0);
  self->change = self->previous - self->start;
  self->is_constant = self->n_rises == 0 && self->n_falls == 0;
}

/* Returns: 1 if the column rises in every row, -1 if it falls so, or else 0 */
static gint
get_direction (const GstTextColumn *self, guint n_rows)
{
  return (self->n_rises + 1 == n_rows) - (self->n_falls + 1 == n_rows);
}

/* @min, @max: of the numbers in all other columns */
static gboolean
stands_apart (const GstTextColumn *self, guint n_rows, gdouble min, gdouble max)
{
  const gint direction = get_direction (self, n_rows);

  if (direction == 0 || (direction < 0 && n_rows < 3))
    return FALSE;
  if (self->start == 0 && self->previous == n_rows - 1)
    return self->previous < min - 1;
  return max > min && self->previous > max + MIN_DISTANCE * (max - min);
}

/* Whether the first three cells of a wide row lie near a straight line. */
static gboolean
starts_straight (const GstTextRow *row)
{
  if (row->n_cells <= GST_TEXT_MAX_USUAL_CHANNELS + 1 ||
      row->n_numbers < row->n_cells)
    return FALSE;

  const gdouble first = row->cells[1].value - row->cells[0].value;
  const gdouble second = row->cells[2].value - row->cells[1].value;
  return fabs (first - second) <= fmax (fabs (first), fabs (second)) / 2;
}

static gboolean
first_columns_move_together (const GstTextProfile *self)
{
  const gint direction = get_direction (&self->columns[0], self->n_rows);

  return direction != 0 &&
      get_direction (&self->columns[1], self->n_rows) == direction &&
      get_direction (&self->columns[2], self->n_rows) == direction;
}

static void
read_rows (GstTextProfile *self, const GstTextHead *head)
{
  g_auto (GstTextRow) row = { NULL };
  gdouble min = INFINITY, max = -INFINITY;
  gboolean is_straight = TRUE;

  for (guint i = head->n_header_lines; i < head->lines->len; i++) {
    gst_text_head_parse (head, i, &row);
    if (row.n_cells == 0 || gst_text_row_is_comment (&row, self->width))
      continue;
    if (!gst_text_head_is_row (head, &row) ||
        self->n_rows == GST_TEXT_MAX_HEAD_ROWS)
      break;

    self->n_rows++;
    is_straight &= starts_straight (&row);
    add_value (&self->last_column, &row, self->width - 1);
    for (guint column = 0; column < self->width; column++) {
      if (column > head->first_column &&
          gst_text_row_has_number (&row, column)) {
        min = fmin (min, row.cells[column].value);
        max = fmax (max, row.cells[column].value);
      }
      if (column < GST_TEXT_PROFILE_COLUMNS)
        add_value (&self->columns[column], &row, column);
      else if (gst_text_row_has_number (&row, column))
        self->spellings |= row.cells[column].spelling;
    }
  }

  conclude (&self->last_column, self->n_rows);
  for (guint i = 0; i < self->n_described; i++)
    conclude (&self->columns[i], self->n_rows);
  self->starts_smoothly = is_straight && first_columns_move_together (self);
  if (head->first_column == 0 && self->width > 3 && !self->starts_smoothly)
    self->columns[0].stands_apart =
        stands_apart (&self->columns[0], self->n_rows, min, max);
}

static gboolean
has_numbers (const GstTextRow *row)
{
  for (guint i = 0; i < row->n_cells; i++) {
    if (gst_text_row_resembles_number (row, i))
      return TRUE;
  }
  return FALSE;
}

static GstTextHeading
parse_heading (const GstTextRow *row, guint column)
{
  g_autofree gchar *text = gst_text_row_dup_cell (row, column);

  return gst_text_heading_parse (text);
}

/* The line that is nearest to the rows is added first, and counts most. */
static void
add_headings (GstTextProfile *self, const GstTextRow *row, guint count)
{
  for (guint i = 0; i < MIN (count, GST_TEXT_PROFILE_COLUMNS); i++) {
    GstTextHeading *heading = &self->columns[i].heading;
    GstTextHeading added = parse_heading (row, i);

    /* Only the first column goes without a name because it is an index. */
    if (i > 0 && gst_text_row_get_kind (row, i) == GST_TEXT_CELL_EMPTY)
      added.kind = GST_TEXT_HEADING_UNKNOWN;

    if (heading->kind == GST_TEXT_HEADING_NONE ||
        (heading->kind == GST_TEXT_HEADING_UNKNOWN &&
            gst_text_row_get_kind (row, i) != GST_TEXT_CELL_EMPTY)) {
      heading->kind = added.kind;
      heading->assumed_unit = added.assumed_unit;
      heading->has_unknown_words |= added.has_unknown_words;
      if (heading->unit == 0)
        heading->unit = added.unit;
    }
  }
}

static void
find_numbered (GstTextProfile *self, const GstTextRow *row)
{
  g_autofree gchar *stem = NULL;
  gdouble first = 0, previous = 0;
  guint from = 0, n_numbered = 0;

  for (guint i = 0; i < self->width; i++) {
    g_autofree gchar *text = gst_text_row_dup_cell (row, i);
    gdouble number = row->cells[i].value;
    gchar *rest = gst_text_row_has_number (row, i)
        ? g_strdup ("")
        : gst_text_heading_split_number (text, &number);

    /* The numbers may start again for each channel. */
    self->is_shuffled |= g_strcmp0 (rest, stem) == 0 && number < previous &&
        number != first && g_ascii_isalpha (*text) && !strpbrk (text, "-.");
    if (!rest || g_strcmp0 (rest, stem) != 0 || !(number > previous)) {
      from = i;
      first = number;
    }
    if (rest && n_numbered++ == 0)
      self->all_numbered.from = i;
    if (rest)
      self->all_numbered.to = i + 1;
    previous = number;
    g_free (stem);
    stem = rest;

    if (stem && i + 1 - from > self->numbered.to - self->numbered.from) {
      self->numbered = (GstRecordRange){ from, i + 1 };
      g_strlcpy (self->stem, stem, sizeof self->stem);
      self->is_numbered_from_zero = first == 0;
    }
  }

  const guint count = self->numbered.to - self->numbered.from;
  if (count < 3)
    self->all_numbered = (GstRecordRange){ 0 };
  if (count < 2 || n_numbered > count + 1)
    self->numbered = (GstRecordRange){ 0 };
}

/* Returns: what the cell is a heading for, unless it is a phrase such as "time
 * series" that only starts like one */
static GstTextHeadingKind
get_exact_kind (const GstTextRow *row, guint column)
{
  g_autofree gchar *text = gst_text_row_dup_cell (row, column);
  const GstTextHeading heading = gst_text_heading_parse (text);

  text[strcspn (text, "([" G_CSET_DIGITS)] = '\0';
  if (gst_text_row_get_kind (row, column) == GST_TEXT_CELL_EMPTY ||
      (strchr (g_strchomp (text), ' ') && heading.unit <= 0 &&
          heading.kind != GST_TEXT_HEADING_STAMP))
    return GST_TEXT_HEADING_UNKNOWN;
  return heading.kind;
}

/* Whether @row, which is narrower than the table, is more than a title. */
static gboolean
has_leading_headings (const GstTextHead *head, const GstTextRow *row)
{
  if (row->n_cells < 2 || has_numbers (row) ||
      (head->syntax.separator == ' ' &&
          parse_heading (row, row->n_cells - 1).kind !=
              GST_TEXT_HEADING_SAMPLES))
    return FALSE;

  guint n_known = 0;
  for (guint i = 0; i < row->n_cells; i++) {
    const GstTextHeadingKind kind = get_exact_kind (row, i);

    if (i == 0 &&
        (kind == GST_TEXT_HEADING_TIME || kind == GST_TEXT_HEADING_STAMP))
      return TRUE;
    n_known += kind > GST_TEXT_HEADING_UNKNOWN &&
        (i == 0 || kind != GST_TEXT_HEADING_SIGNAL);
  }
  return n_known > 1;
}

/* Numbers are headings only if they count the columns, or are their times. */
static gboolean
may_be_headings (const GstTextProfile *self, const GstTextRow *row)
{
  guint from = 0, to = 0;

  for (guint i = 0; i < self->width; i++) {
    if (gst_text_row_has_number (row, i)) {
      from = to == 0 ? i : from;
      to = i + 1;
    }
  }
  if (to == 0 || (to - from > 3 && gst_text_axis_is_row (row, from, to)))
    return TRUE;

  const gdouble first = row->cells[from].value;
  for (guint i = from; i < to; i++) {
    if (!gst_text_row_has_number (row, i) ||
        row->cells[i].value != first + (i - from))
      return FALSE;
  }
  return first == 0 || first == 1;
}

static void
read_headings (GstTextProfile *self, const GstTextHead *head)
{
  g_auto (GstTextRow) row = { NULL };
  guint n_lines = 0;

  for (guint i = head->n_header_lines; i > 0 && n_lines < MAX_HEADING_LINES;) {
    gst_text_head_parse (head, --i, &row);
    if (gst_text_row_lacks_value (&row, 0) &&
        gst_text_row_get_kind (&row, 0) == GST_TEXT_CELL_WORD &&
        !gst_text_row_is_comment (&row, self->width))
      return;

    const gboolean is_comment = gst_text_row_is_comment (&row, 0);
    g_autofree gchar *text =
        gst_text_row_parse_headings (&row, row.text, head->syntax);
    if (row.n_cells == 0 || (row.n_cells == 1 && row.n_numbers == 1))
      continue;

    const gboolean fits = gst_text_row_heads_columns (&row, self->width);

    if (fits && self->n_headings == 0) {
      if (!may_be_headings (self, &row))
        return;
      self->n_headings = row.n_cells;
      self->headings_are_comment = is_comment;
      add_headings (self, &row, MAX (self->width, head->model.n_cells));
      find_numbered (self, &row);
    } else if (fits) {
      if (has_numbers (&row))
        return;
      add_headings (self, &row, MAX (self->width, head->model.n_cells));
    } else if (n_lines == 0 && row.n_cells > self->width &&
        parse_heading (&row, 0).unit > 0) {
      add_headings (self, &row, 1);
    } else if (n_lines == 0 && row.n_cells < self->width &&
        has_leading_headings (head, &row)) {
      self->n_leading_headings = row.n_cells;
      self->headings_are_comment = is_comment;
      add_headings (self, &row, row.n_cells);
      return;
    }
    n_lines++;
  }
}

GstTextProfile *
gst_text_profile_new (const GstTextHead *head)
{
  GstTextProfile *self = g_new0 (GstTextProfile, 1);

  self->width = head->model.n_cells;
  while (!gst_text_row_has_number (&head->model, self->width - 1))
    self->width--;
  self->n_described = MIN (self->width, GST_TEXT_PROFILE_COLUMNS);
  read_headings (self, head);
  read_rows (self, head);
  return self;
}
