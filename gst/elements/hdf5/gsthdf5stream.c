/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gsthdf5stream.h"

#include "core/tables/gstrecordsummary.h"
#include "gsthdf5results.h"

#define NONE GST_BUFFER_OFFSET_NONE

struct _GstHdf5Stream {
  gchar *path;
  GstRecordLayout layout;
  GstHdf5GroupFormat format;
  GstHdf5GroupState state;
  gboolean follows_file; /* an earlier file has the start of the stream */
  gboolean has_rows;
  gboolean is_empty_summary; /* its last summary says so */
  GstHdf5Results *results;   /* (nullable) */

  /* From open to close. */
  GstHdf5File *file;
  GstHdf5Group *group;
  gboolean has_changed;  /* since it was last published */
  GstHdf5Group *spare;   /* (nullable): gets the next result */
  guint64 stored_serial; /* of the last result that was written */
};

GstHdf5Stream *
gst_hdf5_stream_new (const gchar *path, const GstRecordLayout *layout,
    gboolean compressed, guint records_in_result)
{
  GstHdf5Stream *self = g_new0 (GstHdf5Stream, 1);

  self->path = g_strdup (path);
  self->layout = (GstRecordLayout){ gst_caps_ref (layout->caps), layout->info,
    layout->table ? gst_record_table_ref (layout->table) : NULL };
  self->format = (GstHdf5GroupFormat){ &self->layout, compressed };
  self->state = (GstHdf5GroupState){ { NONE, NONE }, NONE };
  self->results = gst_hdf5_results_new (&self->layout, records_in_result);
  return self;
}

void
gst_hdf5_stream_free (GstHdf5Stream *self)
{
  gst_hdf5_stream_close (self);
  g_clear_pointer (&self->results, gst_hdf5_results_free);
  g_clear_pointer (&self->state.counts, gst_structure_free);
  gst_record_layout_clear (&self->layout);
  g_free (self->path);
  g_free (self);
}

static GstHdf5Group *
create_group (GstHdf5Stream *self)
{
  return gst_hdf5_group_new (
      gst_hdf5_file_create_group (self->file), &self->format);
}

static gboolean
link_group (GstHdf5Stream *self)
{
  return gst_hdf5_file_link_group (
      self->file, self->path, gst_hdf5_group_get_id (self->group));
}

gboolean
gst_hdf5_stream_open (
    GstHdf5Stream *self, GstHdf5File *file, gsize max_chunk_size)
{
  self->file = file;
  self->format.max_chunk_size = max_chunk_size;
  self->stored_serial = 0;
  self->has_changed = FALSE;
  self->follows_file = self->state.span.end != NONE;
  self->state.span.first = self->state.span.end;
  self->group = create_group (self);
  return self->group &&
      (self->results || gst_hdf5_group_publish (self->group, &self->state)) &&
      link_group (self);
}

void
gst_hdf5_stream_close (GstHdf5Stream *self)
{
  g_clear_pointer (&self->group, gst_hdf5_group_free);
  g_clear_pointer (&self->spare, gst_hdf5_group_free);
  self->file = NULL;
}

gboolean
gst_hdf5_stream_is_running (const GstHdf5Stream *self)
{
  return self->results != NULL;
}

gboolean
gst_hdf5_stream_may_be_divided (const GstHdf5Stream *self)
{
  return !self->results && !self->state.counts;
}

const GstHdf5Group *
gst_hdf5_stream_get_group (const GstHdf5Stream *self)
{
  return self->group;
}

/* Input. */

static void
cover (GstRecordSpan *span, guint64 first, guint64 end)
{
  span->first = MIN (span->first, first);
  span->end = span->end == NONE ? end : MAX (span->end, end);
}

gboolean
gst_hdf5_stream_write (
    GstHdf5Stream *self, const GstHdf5Rows *rows, guint64 position)
{
  if (self->results) {
    gst_hdf5_results_add_rows (self->results, rows, position);
    return TRUE;
  }

  cover (&self->state.span, rows->offset, rows->offset + rows->count);
  self->has_rows = self->has_changed = TRUE;
  return gst_hdf5_group_append (self->group, rows);
}

gboolean
gst_hdf5_stream_is_empty_summary (const GstHdf5Stream *self)
{
  return self->is_empty_summary;
}

void
gst_hdf5_stream_handle_event (GstHdf5Stream *self, GstEvent *event)
{
  GstHdf5GroupState *state = &self->state;
  guint64 n_rows, n_records;
  g_autoptr (GstStructure) counts =
      gst_event_parse_record_summary (event, &n_rows);

  if (counts)
    self->is_empty_summary =
        gst_structure_get_uint64 (counts, "records", &n_records) &&
        n_records == 0;
  if (self->results) {
    if (counts)
      gst_hdf5_results_add_summary (self->results, n_rows, counts);
    return;
  }

  if (gst_event_is_record_bound (event, GST_RECORD_BOUND_END) ||
      (gst_event_is_record_bound (event, GST_RECORD_BOUND_FIRST) &&
          !self->follows_file)) {
    const guint64 record = gst_event_get_record_bound (event);

    cover (&state->span, record, record);
  } else if (gst_event_is_record_uncounted (event)) {
    state->uncounted =
        MIN (state->uncounted, state->span.end == NONE ? 0 : state->span.end);
  } else if (GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_STOP &&
      !self->has_rows) {
    state->span = (GstRecordSpan){ NONE, NONE };
  } else if (counts) {
    g_clear_pointer (&state->counts, gst_structure_free);
    state->counts = g_steal_pointer (&counts);
  } else {
    return;
  }
  self->has_changed = TRUE;
}

void
gst_hdf5_stream_end (GstHdf5Stream *self, guint64 sums_end)
{
  if (self->results)
    gst_hdf5_results_end (self->results, sums_end);
}

/* Commits. */

static gboolean
write_result (GstHdf5Stream *self, const GstHdf5Result *result)
{
  GstHdf5GroupState state = { { NONE, NONE }, NONE, result->counts };

  if (!self->spare && !(self->spare = create_group (self)))
    return FALSE;

  gst_hdf5_group_rewind (self->spare);
  for (guint i = 0; i < result->parts->len; i++) {
    const GstHdf5Rows *rows = &g_array_index (result->parts, GstHdf5Rows, i);

    cover (&state.span, rows->offset, rows->offset + rows->count);
    if (!gst_hdf5_group_append (self->spare, rows))
      return FALSE;
  }
  return gst_hdf5_group_flush (self->spare, TRUE) &&
      gst_hdf5_group_publish (self->spare, &state);
}

gboolean
gst_hdf5_stream_flush (GstHdf5Stream *self, gboolean is_last)
{
  if (!self->results)
    return !self->has_changed || gst_hdf5_group_flush (self->group, is_last);

  guint64 serial;
  const GstHdf5Result *result =
      gst_hdf5_results_get_latest (self->results, &serial);

  self->has_changed = serial != self->stored_serial;
  self->stored_serial = serial;
  return !self->has_changed || write_result (self, result);
}

gboolean
gst_hdf5_stream_publish (GstHdf5Stream *self)
{
  GstHdf5Group *shown = self->group;

  if (!self->has_changed)
    return TRUE;

  self->has_changed = FALSE;
  if (!self->results)
    return gst_hdf5_group_publish (shown, &self->state);

  self->group = self->spare;
  self->spare = shown;
  return link_group (self);
}
