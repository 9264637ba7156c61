/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstpeakanalysis.h"

#include "gstpeakkernel.h"
#include "records/gstrecordreport.h"

#include <string.h>

/* A result is the answer on the device. Its first fetch adds a copy of the
 * lists. If the job read those, later kernels would wait while that read waited
 * for an earlier result's rows. */
enum {
  ANSWER_MEMORY,
  LISTS_MEMORY,
};

/* Each answer has room for the most peaks, so few should wait for a slow sink.
 */
#define DEPTH 4

/* A buffer has the rows of whole records: of one, or at most this many. */
#define MAX_BUFFER_ROWS (1 << 18)

/* This many bytes or more are read into pinned blocks. Their sizes are
 * powers of two, so that the pool soon has one for any number of peaks. */
#define LEAST_BLOCK_SIZE 65536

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
  static const gchar *const names[GST_PEAK_N_VALUES] = { "index", "position",
    "height", "prominence", "width", "area" };
  GstRecordTable *table = gst_record_table_new (channels);

  for (guint i = 0; i < GST_PEAK_N_VALUES; i++)
    gst_record_table_add_column (table, names[i],
        i == GST_PEAK_INDEX ? GST_RECORD_COLUMN_INT64
                            : GST_RECORD_COLUMN_FLOAT64,
        NULL);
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

  gst_cl_analysis_set_depth (GST_CL_ANALYSIS (self), DEPTH);
  gst_cl_analysis_describe (GST_CL_ANALYSIS (self), table,
      gst_peak_kernel_get_launch_records (self->kernel));
  return GST_CL_ANALYSIS (g_steal_pointer (&self));
}

static gboolean
gst_peak_analysis_enqueue (GstClAnalysis *analysis, GstClJob *job,
    const GstClSlice *records, GstBufferList *results, GError **error)
{
  GstMemory *answer = gst_peak_kernel_enqueue (
      GST_PEAK_ANALYSIS (analysis)->kernel, job, records, error);

  if (answer)
    gst_cl_results_add (
        results, &(GstClResult){ answer, records->first, records->count });
  return answer != NULL;
}

/* The way back from the device. */

/* The rows of consecutive records. */
typedef struct {
  const GstPeakList *lists;
  guint n_lists;
  guint n_rows;
} Page;

/* Returns: the first page of the @n_lists at @lists */
static Page
find_page (const GstPeakParams *params, const GstPeakList *lists, guint n_lists)
{
  Page page = { lists };

  for (guint n = params->channels; n <= n_lists; n += params->channels) {
    const guint n_rows = lists[n - 1].start - lists->start +
        peak_count_rows (params, lists[n - 1].found);

    if (page.n_rows > 0 && n_rows > MAX_BUFFER_ROWS)
      break;
    page = (Page){ lists, n, n_rows };
  }
  return page;
}

/* Polls, as a driver may hold up other threads' launches for as long as a
 * blocking read takes, and naps would add half to that. */
static gboolean
download (GstClPool *pool, cl_mem source, gsize offset, gsize size,
    gpointer data, GError **error)
{
  cl_command_queue queue = gst_cl_pool_get_context (pool)->host_queue;
  g_autoptr (GstClJob) job = gst_cl_job_new (pool, queue);
  const cl_int status = clEnqueueReadBuffer (queue, source, CL_FALSE, offset,
      size, data, 0, NULL, gst_cl_job_next_event (job));

  return gst_cl_check (status, "Downloading peaks", error) &&
      gst_cl_job_run_awake (job, error);
}

/* @data: (out) (transfer none)
 * Returns: (transfer full): a part of the answer in @results, on the host */
static GstMemory *
read_answer (GstClPool *pool, GstBuffer *results, gsize offset, gsize size,
    gpointer *data, GError **error)
{
  cl_mem answer = gst_cl_memory_get_handle (
      gst_buffer_peek_memory (results, ANSWER_MEMORY), NULL);
  GstClBlock *block = NULL;

  if (size >= LEAST_BLOCK_SIZE) {
    block = gst_cl_pool_acquire (pool, GST_CL_BLOCK_PINNED,
        (gsize) 1 << g_bit_storage (size - 1), error);
    if (!block)
      return NULL;
  }
  *data = block ? block->data : g_malloc (size);

  g_autoptr (GstMemory) copy =
      gst_memory_new_wrapped (0, *data, size, 0, size, block ? block : *data,
          block ? (GDestroyNotify) gst_cl_block_release : g_free);

  return download (pool, answer, offset, size, *data, error)
      ? g_steal_pointer (&copy)
      : NULL;
}

/* For a device without doubles. */
static void
finish_rows (const GstPeakParams *params, const Page *page, GstPeakCell *row)
{
  for (guint i = 0; i < page->n_lists; i++) {
    const GstPeakList *list = &page->lists[i];

    for (guint n = peak_count_rows (params, list->found); n > 0; n--) {
      GstPeakCell *values = row + peak_count_keys (params);
      GstPeak peak;

      memcpy (&peak, values, sizeof peak);
      peak_write_values (params, list->baseline, peak, values);
      row = values + GST_PEAK_N_VALUES;
    }
  }
}

/* @rows_at: the bytes of the answer before its first row
 * Returns: (transfer full) */
static GstBuffer *
read_page (const GstPeakAnalysis *self, GstBuffer *results, gsize rows_at,
    const Page *page, GError **error)
{
  const GstPeakParams *params = gst_peak_kernel_get_params (self->kernel);
  const gsize row_size = peak_count_cells (params) * sizeof (GstPeakCell);
  g_autoptr (GstBuffer) rows = gst_buffer_new ();
  gpointer data;

  if (page->n_rows == 0)
    return g_steal_pointer (&rows);

  GstMemory *memory =
      read_answer (self->pool, results, rows_at + page->lists->start * row_size,
          page->n_rows * row_size, &data, error);
  if (!memory)
    return NULL;

  if (!gst_cl_pool_get_context (self->pool)->device.has_doubles)
    finish_rows (params, page, data);
  gst_buffer_append_memory (rows, memory);
  return g_steal_pointer (&rows);
}

static gboolean
ensure_lists (
    GstClPool *pool, GstBuffer *results, guint n_lists, GError **error)
{
  gpointer data;

  if (gst_buffer_n_memory (results) > LISTS_MEMORY)
    return TRUE;

  GstMemory *lists = read_answer (
      pool, results, 0, n_lists * sizeof (GstPeakList), &data, error);
  if (lists)
    gst_buffer_append_memory (results, lists);
  return lists != NULL;
}

static void
note_excess (GstPeakAnalysis *self, guint64 record, guint channel, guint found)
{
  if (self->excess.lists == 0 && self->element) {
    g_autofree gchar *where = self->recipe->info.channels > 1
        ? g_strdup_printf (" in channel %u", channel)
        : g_strdup ("");

    gst_record_report_warning (self->element,
        "max-peaks=%u: record %" G_GUINT64_FORMAT
        " has %u peaks%s, so the later ones are left out, which a row with a "
        "negative index counts: raise max-peaks, height or prominence",
        self->recipe->room, record, found, where);
  }
  self->excess.lists++;
  self->excess.peaks += found - self->recipe->room;
  self->excess.longest = MAX (self->excess.longest, found);
}

static GstBuffer *
gst_peak_analysis_fetch (
    GstClAnalysis *analysis, GstBuffer *results, GError **error)
{
  GstPeakAnalysis *self = GST_PEAK_ANALYSIS (analysis);
  const GstPeakParams *params = gst_peak_kernel_get_params (self->kernel);
  const guint channels = params->channels;
  const guint64 first = GST_BUFFER_OFFSET (results);
  const guint n_left = (GST_BUFFER_OFFSET_END (results) - first) * channels;
  GstMapInfo map;

  if (!ensure_lists (self->pool, results, n_left, error))
    return NULL;
  if (!gst_buffer_map_range (results, LISTS_MEMORY, 1, &map, GST_MAP_READ)) {
    gst_record_refuse_unreadable (error);
    return NULL;
  }

  const Page page = find_page (
      params, (const GstPeakList *) (map.data + map.size) - n_left, n_left);
  GstBuffer *rows = read_page (self, results, map.size, &page, error);

  for (guint i = 0; rows && i < page.n_lists; i++) {
    if (page.lists[i].found > params->room)
      note_excess (
          self, first + i / channels, i % channels, page.lists[i].found);
  }
  gst_buffer_unmap (results, &map);
  GST_BUFFER_OFFSET (results) += page.n_lists / channels;
  return rows;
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
  analysis_class->close = gst_peak_analysis_close;
}

static void
gst_peak_analysis_init (GstPeakAnalysis *self)
{
}
