/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstnpyenc.h"

#include "core/base/gstrecordtimer.h"
#include "core/records/gstrecordmeta.h"
#include "core/records/gstrecordreport.h"
#include "formats/gstfilefields.h"
#include "gstgrowingfile.h"
#include "gstnpypreface.h"

/* The header is brought up to date once it is this far behind. */
#define MAX_DELAY_SECONDS 0.25
#define MAX_UNCOUNTED_BYTES (16 << 20)

/* A buffer on loan from a card is copied if it has at most this size. That is
 * cheaper than making the sink write and release it. */
#define MAX_COPY_SIZE 65536

typedef enum {
  ON_GAP_ERROR,
  ON_GAP_JOIN,
} OnGap;

/* The counts for the file that is being written. */
typedef struct {
  guint64 n_rows;
  guint64 uncounted_bytes; /* of the rows that the header lacks */
  guint64 next_record;
  guint64 position; /* for the next header's OFFSET_END */
  guint64 n_gaps;   /* that were joined */
  guint64 n_gaps_reported;
} Progress;

struct _GstNpyEnc {
  GstRecordEncoder parent;

  OnGap on_gap; /* under the object lock */

  /* Under the stream lock. */
  GstNpyPreface *preface;
  GstRecordInfo info; /* that the header describes */
  GstGrowingFile *file;
  Progress progress;
  GstRecordTimer *timer; /* runs while there are uncounted bytes */
};

enum {
  PROP_ON_GAP = 1,
};

static GstStaticPadTemplate sink_template =
    GST_STATIC_PAD_TEMPLATE ("sink", GST_PAD_SINK, GST_PAD_ALWAYS,
        GST_STATIC_CAPS (GST_RECORD_CAPS_MAKE (
            GST_RECORD_FORMATS) "; " GST_RECORD_TABLE_MEDIA_TYPE));

static GstStaticPadTemplate src_template = GST_STATIC_PAD_TEMPLATE (
    "src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS ("application/x-npy"));

G_DEFINE_TYPE (GstNpyEnc, gst_npy_enc, GST_TYPE_RECORD_ENCODER)
GST_ELEMENT_REGISTER_DEFINE (npyenc, "npyenc", GST_RANK_NONE, GST_TYPE_NPY_ENC);

/* Keeping the header up to date. */

static GstFlowReturn
commit (GstNpyEnc *self)
{
  GstBuffer *header =
      gst_npy_preface_write (self->preface, self->progress.n_rows);

  /* Rows are in the file only once the header counts them. */
  if (self->progress.n_rows > 0)
    GST_BUFFER_OFFSET_END (header) = self->progress.position;
  gst_record_timer_reset (self->timer);
  self->progress.uncounted_bytes = 0;
  return gst_growing_file_commit (self->file, header);
}

static void
commit_while_idle (GstElement *element, gpointer unused)
{
  GstPad *sinkpad =
      gst_record_encoder_get_sink_pad (GST_RECORD_ENCODER (element));

  GST_PAD_STREAM_LOCK (sinkpad);
  if (gst_record_timer_has_expired (GST_NPY_ENC (element)->timer))
    commit (GST_NPY_ENC (element));
  GST_PAD_STREAM_UNLOCK (sinkpad);
}

/* Writing. */

static GstFlowReturn
gst_npy_enc_begin (GstRecordEncoder *encoder, const GstRecordLayout *layout,
    const GstSegment *segment, GError **error)
{
  GstNpyEnc *self = GST_NPY_ENC (encoder);
  GstPad *srcpad = gst_record_encoder_get_src_pad (encoder);
  g_autoptr (GstCaps) caps = gst_pad_get_pad_template_caps (srcpad);

  self->file = gst_growing_file_new (srcpad, error);
  if (!self->file)
    return GST_FLOW_ERROR;
  self->preface = gst_npy_preface_new (layout);
  self->info = layout->info;

  const gchar *omitted = gst_npy_preface_get_omitted (self->preface);
  if (omitted)
    gst_record_report_warning (self,
        "The file does not keep %s, since numpy.load would refuse so long a "
        "header: shorten the names and units, or record with hdf5sink or "
        "gdppay",
        omitted);

  const gsize size = gst_npy_preface_get_size (self->preface);
  if (size > GST_NPY_PREFACE_USUAL_LIMIT)
    gst_record_report_warning (self,
        "The table has so many columns that numpy.load needs "
        "max_header_size=%" G_GSIZE_FORMAT " to open it",
        size);

  gst_pad_push_event (srcpad, gst_event_new_caps (caps));
  gst_growing_file_append (
      self->file, gst_npy_preface_write (self->preface, 0));
  return commit (self);
}

static gboolean
check_caps (GstNpyEnc *self, const GstRecordInfo *info, GError **error)
{
  GstRecordInfo aligned = *info;
  g_autofree gchar *now = NULL, *before = NULL;

  if (!gst_file_fields_compare (&aligned, &self->info, &now, &before))
    return TRUE;

  g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
      "The input's new caps have %s, but the file has %s for all its records, "
      "so it ends here: stop the pipeline to change them, or record with "
      "gdppay",
      now, before);
  return FALSE;
}

/* @gap: says where it is */
static gboolean
handle_gap (GstNpyEnc *self, const gchar *gap, GError **error)
{
  Progress *progress = &self->progress;

  GST_OBJECT_LOCK (self);
  const OnGap on_gap = self->on_gap;
  GST_OBJECT_UNLOCK (self);

  if (on_gap == ON_GAP_ERROR) {
    g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_ENCODE,
        "on-gap=error: %s, and a .npy file cannot hold a gap, so it ends "
        "there. Set on-gap=join to go on, or record with hdf5sink or gdppay, "
        "which keep gaps",
        gap);
    return FALSE;
  }
  if (progress->n_gaps++ == 0) {
    progress->n_gaps_reported = 1;
    gst_record_report_warning (self,
        "on-gap=join: %s, and the file does not show that gap: a replay "
        "numbers its records anew, and sums across it",
        gap);
  }
  return TRUE;
}

static gboolean
gst_npy_enc_handle_missing (
    GstRecordElement *element, GstRecordSpan missing, GError **error)
{
  GstNpyEnc *self = GST_NPY_ENC (element);
  const guint64 count = missing.end - missing.first;
  g_autofree gchar *gap = g_strdup_printf (
      "%" G_GUINT64_FORMAT " %s missing, from record %" G_GUINT64_FORMAT " on",
      count, count == 1 ? "record is" : "records are", missing.first);

  if (self->progress.n_rows > 0 && missing.first == self->progress.next_record)
    self->progress.next_record = missing.end;
  return handle_gap (self, gap, error);
}

/* A .npy file stores no record numbers, so the records must be consecutive.
 * Without a loss, the numbers can still jump where a new stream starts. */
static gboolean
check_numbers (GstNpyEnc *self, GstBuffer *records, GError **error)
{
  const Progress *progress = &self->progress;
  const guint64 first = GST_BUFFER_OFFSET (records);

  if (progress->n_rows == 0 &&
      gst_buffer_get_record_numbers (
          records, GST_BUFFER_OFFSET_END (records) - first))
    gst_record_report_warning (self,
        "The records have been selected, and a .npy file cannot keep their "
        "original numbers: record with hdf5sink or gdppay to keep them");
  if (first == progress->next_record)
    return TRUE;
  if (progress->n_rows == 0) {
    gst_record_report_warning (self,
        "The file starts with record %" G_GUINT64_FORMAT
        ", which a replay will call record 0",
        first);
    return TRUE;
  }

  g_autofree gchar *gap = g_strdup_printf ("record %" G_GUINT64_FORMAT
                                           " follows record %" G_GUINT64_FORMAT,
      first, progress->next_record - 1);
  return handle_gap (self, gap, error);
}

/* Such memory may be a slot that a card is waiting to fill again. */
static gboolean
may_be_on_loan (GstBuffer *rows)
{
  return !gst_memory_is_type (
      gst_buffer_peek_memory (rows, 0), GST_ALLOCATOR_SYSMEM);
}

static GstFlowReturn
gst_npy_enc_write (GstRecordEncoder *encoder, const GstRecordLayout *layout,
    GstBuffer *rows, guint64 position, GError **error)
{
  GstNpyEnc *self = GST_NPY_ENC (encoder);
  Progress *progress = &self->progress;
  const gsize size = gst_buffer_get_size (rows);
  const gboolean on_loan = may_be_on_loan (rows);
  const gboolean copied = on_loan && size <= MAX_COPY_SIZE;

  if (!layout->table &&
      (!check_caps (self, &layout->info, error) ||
          !check_numbers (self, rows, error)))
    return GST_FLOW_ERROR;

  gst_record_report_divert_errors (error);
  GstBuffer *bytes = gst_buffer_copy_region (rows,
      GST_BUFFER_COPY_MEMORY | (copied ? GST_BUFFER_COPY_DEEP : 0), 0, size);
  gst_record_report_divert_errors (NULL);
  if (!bytes) {
    gst_record_refuse_unreadable (error);
    return GST_FLOW_ERROR;
  }

  const GstFlowReturn flow = gst_growing_file_append (self->file, bytes);
  if (flow != GST_FLOW_OK)
    return flow;

  progress->n_rows += GST_BUFFER_OFFSET_END (rows) - GST_BUFFER_OFFSET (rows);
  progress->next_record = GST_BUFFER_OFFSET_END (rows);
  progress->position = position;
  progress->uncounted_bytes += size;
  if ((on_loan && !copied) ||
      progress->uncounted_bytes >= MAX_UNCOUNTED_BYTES ||
      gst_record_timer_note_change (self->timer))
    return commit (self);
  return GST_FLOW_OK;
}

static void
gst_npy_enc_complete (GstRecordEncoder *encoder)
{
  GstNpyEnc *self = GST_NPY_ENC (encoder);
  Progress *progress = &self->progress;

  if (progress->uncounted_bytes > 0)
    commit (self);
  if (progress->n_gaps > progress->n_gaps_reported)
    gst_record_report_warning (self,
        "on-gap=join: the file hides %" G_GUINT64_FORMAT " gaps in all",
        progress->n_gaps);
  progress->n_gaps_reported = progress->n_gaps;
}

static void
gst_npy_enc_reset (GstRecordEncoder *encoder, gboolean flushed)
{
  GstNpyEnc *self = GST_NPY_ENC (encoder);

  if (flushed && self->progress.n_rows > 0)
    gst_record_report_warning (self,
        "A flush starts the file anew, without its %" G_GUINT64_FORMAT
        " rows so far",
        self->progress.n_rows);
  gst_record_timer_reset (self->timer);
  g_clear_pointer (&self->file, gst_growing_file_free);
  g_clear_pointer (&self->preface, gst_npy_preface_free);
  self->progress = (Progress){ 0 };
}

/* A gap event lets the sink preroll, but is not valid in a stream of bytes. An
 * empty buffer is sent in its place. */
static void
gst_npy_enc_push_timing (GstRecordEncoder *encoder, GstEvent *event)
{
  if (GST_EVENT_TYPE (event) == GST_EVENT_GAP)
    gst_growing_file_append (GST_NPY_ENC (encoder)->file, gst_buffer_new ());
}

/* Properties. */

static void
gst_npy_enc_set_property (
    GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GST_OBJECT_LOCK (object);
  if (id == PROP_ON_GAP)
    GST_NPY_ENC (object)->on_gap = g_value_get_enum (value);
  else
    G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
  GST_OBJECT_UNLOCK (object);
}

static void
gst_npy_enc_get_property (
    GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GST_OBJECT_LOCK (object);
  if (id == PROP_ON_GAP)
    g_value_set_enum (value, GST_NPY_ENC (object)->on_gap);
  else
    G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
  GST_OBJECT_UNLOCK (object);
}

static void
gst_npy_enc_finalize (GObject *object)
{
  gst_record_timer_free (GST_NPY_ENC (object)->timer);

  G_OBJECT_CLASS (gst_npy_enc_parent_class)->finalize (object);
}

static void
gst_npy_enc_class_init (GstNpyEncClass *klass)
{
  static const GEnumValue choices[] = {
    { ON_GAP_ERROR, "End the file before the gap, and fail", "error" },
    { ON_GAP_JOIN, "Leave the gap out, with a warning", "join" },
    { 0 },
  };
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstRecordEncoderClass *encoder_class = GST_RECORD_ENCODER_CLASS (klass);

  object_class->finalize = gst_npy_enc_finalize;
  object_class->set_property = gst_npy_enc_set_property;
  object_class->get_property = gst_npy_enc_get_property;
  GST_RECORD_ELEMENT_CLASS (klass)->output = GST_RECORD_OUTPUT_FILE;
  GST_RECORD_ELEMENT_CLASS (klass)->handle_missing = gst_npy_enc_handle_missing;
  encoder_class->begin = gst_npy_enc_begin;
  encoder_class->write = gst_npy_enc_write;
  encoder_class->complete = gst_npy_enc_complete;
  encoder_class->reset = gst_npy_enc_reset;
  encoder_class->push_timing = gst_npy_enc_push_timing;

  g_object_class_install_property (object_class, PROP_ON_GAP,
      g_param_spec_enum ("on-gap", "On gap",
          "What to do where records are missing, which the file cannot show",
          g_enum_register_static ("GstNpyEncOnGap", choices), ON_GAP_ERROR,
          G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS |
              GST_PARAM_MUTABLE_PLAYING));

  gst_element_class_add_static_pad_template (element_class, &sink_template);
  gst_element_class_add_static_pad_template (element_class, &src_template);
  gst_element_class_set_static_metadata (element_class, "NumPy encoder",
      "Codec/Encoder/Records", "Writes records or a table as a .npy file",
      "The gst-clrecords authors");
}

static void
gst_npy_enc_init (GstNpyEnc *self)
{
  self->timer = gst_record_timer_new (
      GST_ELEMENT (self), MAX_DELAY_SECONDS, commit_while_idle);
}
