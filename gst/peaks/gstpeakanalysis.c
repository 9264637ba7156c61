/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstpeakanalysis.h"

#include "gstpeakkernel.h"
#include "records/gstrecordreport.h"

#include <math.h>

/* Pages are read into blocks whose sizes are powers of two from this on, so
 * that the pool soon has one for any number of peaks. */
#define LEAST_BLOCK_SIZE 65536

/* A result is a page. Until it is fetched, it has two memories: its total on
 * the host, and this one on the device. */
#define PAGE_MEMORY 1

/* The device memory of the pages that wait for a slow sink. */
#define MAX_WAITING_SIZE ((guint64) 512 << 20)
#define MIN_DEPTH 4
#define MAX_DEPTH 32

/* The columns after the keys. */
enum {
  INDEX,
  POSITION,
  HEIGHT,
  PROMINENCE,
  WIDTH,
  AREA,
  N_VALUES,
};

/* Of the lists that did not fit, since the last close. */
typedef struct {
  guint64 lists;
  guint64 peaks; /* left out */
  guint longest;
} Excess;

struct _GstPeakAnalysis {
  GstClAnalysis parent;

  GstClPool *pool;
  GstElement *element;
  GstPeakRecipe *recipe;
  GstPeakKernel *kernel;
  Excess excess;
};

G_DEFINE_TYPE (GstPeakAnalysis, gst_peak_analysis, GST_TYPE_CL_ANALYSIS)

static GstRecordTable *
make_table (guint channels)
{
  static const gchar *const names[N_VALUES] = { "index", "position", "height",
    "prominence", "width", "area" };
  GstRecordTable *table = gst_record_table_new (channels);

  for (guint i = 0; i < N_VALUES; i++)
    gst_record_table_add_column (table, names[i],
        i == INDEX ? GST_RECORD_COLUMN_INT64 : GST_RECORD_COLUMN_FLOAT64, NULL);
  return table;
}

GstClAnalysis *
gst_peak_analysis_new (GstClPool *pool, const GstRecordInfo *info,
    const GstPeakSettings *settings, GstElement *element, GError **error)
{
  g_autoptr (GstPeakAnalysis) self =
      g_object_new (GST_TYPE_PEAK_ANALYSIS, NULL);
  g_autoptr (GstRecordTable) table = make_table (info->channels);

  self->pool = gst_object_ref (pool);
  self->element = element;
  self->recipe = gst_peak_recipe_new (info, settings, error);
  if (self->recipe)
    self->kernel = gst_peak_kernel_new (pool, self->recipe, error);
  if (!self->kernel)
    return NULL;

  const GstPeakParams *params = gst_peak_kernel_get_params (self->kernel);
  const guint64 page_size =
      peak_find_page (params, params->page_planes, params->page_planes);

  gst_cl_analysis_set_depth (GST_CL_ANALYSIS (self),
      CLAMP (MAX_WAITING_SIZE / page_size, MIN_DEPTH, MAX_DEPTH));
  gst_cl_analysis_describe (GST_CL_ANALYSIS (self), table,
      gst_peak_kernel_get_launch_records (self->kernel));
  return GST_CL_ANALYSIS (g_steal_pointer (&self));
}

/* The way back from the device. */

static gboolean
gst_peak_analysis_enqueue (GstClAnalysis *analysis, GstClJob *job,
    const GstClSlice *records, GstBufferList *results, GError **error)
{
  const GstPeakAnalysis *self = GST_PEAK_ANALYSIS (analysis);
  const GstPeakParams *params = gst_peak_kernel_get_params (self->kernel);
  const guint channels = self->recipe->info.channels;
  const guint n_planes = records->count * channels;
  const guint n_pages = peak_count_pages (params, n_planes);
  GstMemory *answer =
      gst_peak_kernel_enqueue (self->kernel, job, records, error);
  GstMemory *totals = answer
      ? gst_cl_job_download (job, gst_cl_memory_get_handle (answer, NULL),
            n_pages * sizeof (GstPeakTotal), error)
      : NULL;

  for (guint i = 0; totals && i < n_pages; i++) {
    const guint index = gst_buffer_list_length (results);
    const guint first = i * params->page_planes;
    g_autoptr (GstMemory) total = gst_memory_share (
        totals, (gssize) (i * sizeof (GstPeakTotal)), sizeof (GstPeakTotal));

    gst_cl_results_add (results,
        &(GstClResult){ total, records->first + first / channels,
            MIN (params->page_planes, n_planes - first) / channels });
    gst_buffer_insert_memory (gst_buffer_list_get_writable (results, index),
        PAGE_MEMORY,
        gst_memory_share (
            answer, (gssize) peak_find_page (params, n_planes, first), -1));
  }
  return totals != NULL;
}

/* Returns: (transfer full): the first @size bytes of @page, on the host */
static GstMemory *
read_page (GstClPool *pool, GstMemory *page, gsize size, GError **error)
{
  gsize offset;
  cl_mem handle = gst_cl_memory_get_handle (page, &offset);
  GstClBlock *block = gst_cl_pool_acquire (pool, GST_CL_BLOCK_PINNED,
      (gsize) 1 << g_bit_storage (MAX (size, LEAST_BLOCK_SIZE) - 1), error);

  if (!block)
    return NULL;

  g_autoptr (GstMemory) copy = gst_memory_new_wrapped (0, block->data, size, 0,
      size, block, (GDestroyNotify) gst_cl_block_release);
  const cl_int status =
      clEnqueueReadBuffer (gst_cl_pool_get_context (pool)->host_queue, handle,
          CL_TRUE, offset, size, block->data, 0, NULL, NULL);

  return gst_cl_check (status, "Downloading peaks", error)
      ? g_steal_pointer (&copy)
      : NULL;
}

static gboolean
gst_peak_analysis_fetch (
    GstClAnalysis *analysis, GstBuffer *results, GError **error)
{
  const GstPeakAnalysis *self = GST_PEAK_ANALYSIS (analysis);
  const guint64 count =
      GST_BUFFER_OFFSET_END (results) - GST_BUFFER_OFFSET (results);
  GstPeakTotal total;

  gst_buffer_extract (results, 0, &total, sizeof total);

  GstMemory *page =
      read_page (self->pool, gst_buffer_peek_memory (results, PAGE_MEMORY),
          count * self->recipe->info.channels * sizeof (GstPeakList) +
              total * sizeof (GstPeak),
          error);

  if (page)
    gst_buffer_replace_all_memory (results, page);
  return page != NULL;
}

/* Rows. */

typedef struct {
  guint64 record;
  guint channel;
  guint n_keys;
} Plane;

static inline gdouble
get_value (gboolean is_float, cl_int key)
{
  const union {
    guint32 bits;
    gfloat value;
  } sample = { key < 0 ? -(guint32) key | 1U << 31 : (guint32) key };

  return is_float ? (gdouble) sample.value : (gdouble) key;
}

/* Returns: the cells of the row's values */
static inline GstRecordCell *
write_keys (Plane plane, GstRecordCell *row)
{
  row[0].uint64 = plane.record;
  if (plane.n_keys > 1)
    row[1].int64 = plane.channel;
  return row + plane.n_keys;
}

/* Returns: the next row */
static GstRecordCell *
write_peaks (const GstPeakRecipe *recipe, Plane plane, const GstPeakList *list,
    const GstPeak *peaks, GstRecordCell *row)
{
  const gboolean is_float = recipe->info.format->is_float;
  const gdouble baseline = recipe->baseline_samples > 0
      ? ((gdouble) list->baseline.high + list->baseline.low) /
          recipe->baseline_samples
      : gst_peak_plan_get_level (recipe);
  const GstPeak *end = peaks + list->start + MIN (list->found, recipe->room);

  for (const GstPeak *peak = peaks + list->start; peak < end; peak++) {
    GstRecordCell *values = write_keys (plane, row);
    const gdouble top = get_value (is_float, peak->top);

    values[INDEX].int64 = peak->index;
    values[POSITION].float64 = (gdouble) peak->index + peak->shift;
    values[HEIGHT].float64 = top - baseline;
    values[PROMINENCE].float64 = top - get_value (is_float, peak->base);
    values[WIDTH].float64 = peak->width;
    values[AREA].float64 = (top - baseline) * peak->width - peak->deficit;
    row = values + N_VALUES;
  }
  return row;
}

/* The table itself says what it lacks, as a warning may go unseen.
 * Returns: the next row */
static GstRecordCell *
write_excess (Plane plane, guint left_out, GstRecordCell *row)
{
  GstRecordCell *values = write_keys (plane, row);

  values[INDEX].int64 = -(gint64) left_out;
  for (guint i = INDEX + 1; i < N_VALUES; i++)
    values[i].float64 = NAN;
  return values + N_VALUES;
}

static void
note_excess (GstPeakAnalysis *self, Plane plane, guint found)
{
  if (self->excess.lists == 0 && self->element) {
    g_autofree gchar *channel = plane.n_keys > 1
        ? g_strdup_printf (" in channel %u", plane.channel)
        : g_strdup ("");

    gst_record_report_warning (self->element,
        "max-peaks=%u: record %" G_GUINT64_FORMAT
        " has %u peaks%s, so the later ones are left out, which a row with a "
        "negative index counts: raise max-peaks, height or prominence",
        self->recipe->room, plane.record, found, channel);
  }
  self->excess.lists++;
  self->excess.peaks += found - self->recipe->room;
  self->excess.longest = MAX (self->excess.longest, found);
}

static void
gst_peak_analysis_finish (GstClAnalysis *analysis, gconstpointer results,
    guint64 first, guint count, GArray *rows)
{
  GstPeakAnalysis *self = GST_PEAK_ANALYSIS (analysis);
  const GstPeakRecipe *recipe = self->recipe;
  const guint channels = recipe->info.channels;
  const guint n_planes = count * channels;
  const guint n_keys =
      gst_record_table_get_n_keys (gst_cl_analysis_get_table (analysis));
  const GstPeakList *lists = results;
  const GstPeak *peaks = (const GstPeak *) (lists + n_planes);
  guint n_rows = 0;

  for (guint i = 0; i < n_planes; i++)
    n_rows += MIN (lists[i].found, recipe->room + 1);
  if (n_rows == 0)
    return;

  GstRecordCell *row = gst_record_rows_grow (rows, n_rows);
  for (guint i = 0; i < n_planes; i++) {
    const Plane plane = { first + i / channels, i % channels, n_keys };

    row = write_peaks (recipe, plane, &lists[i], peaks, row);
    if (lists[i].found > recipe->room) {
      row = write_excess (plane, lists[i].found - recipe->room, row);
      note_excess (self, plane, lists[i].found);
    }
  }
}

static void
gst_peak_analysis_close (GstClAnalysis *analysis, GArray *rows)
{
  GstPeakAnalysis *self = GST_PEAK_ANALYSIS (analysis);

  if (self->excess.lists > 1 && self->element)
    gst_record_report_warning (self->element,
        "max-peaks=%u: %" G_GUINT64_FORMAT
        " peaks were left out of %" G_GUINT64_FORMAT
        " %s: max-peaks=%u would have kept them all",
        self->recipe->room, self->excess.peaks, self->excess.lists,
        self->recipe->info.channels > 1 ? "channels of records" : "records",
        self->excess.longest);
  self->excess = (Excess){ 0 };
}

static void
gst_peak_analysis_finalize (GObject *object)
{
  GstPeakAnalysis *self = GST_PEAK_ANALYSIS (object);

  g_clear_pointer (&self->kernel, gst_peak_kernel_free);
  g_clear_pointer (&self->recipe, gst_peak_recipe_free);
  gst_clear_object (&self->pool);

  G_OBJECT_CLASS (gst_peak_analysis_parent_class)->finalize (object);
}

static void
gst_peak_analysis_class_init (GstPeakAnalysisClass *klass)
{
  GstClAnalysisClass *analysis_class = GST_CL_ANALYSIS_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = gst_peak_analysis_finalize;
  analysis_class->enqueue = gst_peak_analysis_enqueue;
  analysis_class->fetch = gst_peak_analysis_fetch;
  analysis_class->finish = gst_peak_analysis_finish;
  analysis_class->close = gst_peak_analysis_close;
}

static void
gst_peak_analysis_init (GstPeakAnalysis *self)
{
}
