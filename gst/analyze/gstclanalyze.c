/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclanalyze.h"

#include "gstbatchanalysis.h"
#include "gstmeasureanalysis.h"

#define DEFAULT_MEASURE "mean,std,min,max,argmax"
#define DEFAULT_BASELINE "0"

struct _GstClAnalyze {
  GstClTableElement parent;

  /* Under the object lock. */
  gchar *measure;
  gchar *baseline;
  GstRecordPolarity polarity;
  gchar *regions;
  guint batch;
};

enum {
  PROP_MEASURE = 1,
  PROP_BASELINE,
  PROP_POLARITY,
  PROP_REGIONS,
  PROP_BATCH,
};

G_DEFINE_TYPE (GstClAnalyze, gst_cl_analyze, GST_TYPE_CL_TABLE_ELEMENT)
GST_ELEMENT_REGISTER_DEFINE (
    clanalyze, "clanalyze", GST_RANK_NONE, GST_TYPE_CL_ANALYZE);

static GstClAnalysis *
gst_cl_analyze_create_analysis (GstClTableElement *element, GstClPool *pool,
    const GstRecordInfo *info, GError **error)
{
  GstClAnalyze *self = GST_CL_ANALYZE (element);

  GST_OBJECT_LOCK (self);
  g_autofree gchar *measure = g_strdup (self->measure);
  g_autofree gchar *baseline = g_strdup (self->baseline);
  g_autofree gchar *regions = g_strdup (self->regions);
  const GstMeasureSettings settings = { measure, baseline, self->polarity,
    regions };
  const guint batch = self->batch;
  GST_OBJECT_UNLOCK (self);

  g_autoptr (GstClAnalysis) measures =
      gst_measure_analysis_new (pool, info, &settings, error);

  if (!measures || batch == 0)
    return g_steal_pointer (&measures);
  return gst_batch_analysis_new (
      pool, GST_MEASURE_ANALYSIS (measures), batch, error);
}

static void
set_text (gchar **text, const GValue *value, const gchar *fallback)
{
  g_free (*text);
  *text = g_strdup (
      g_value_get_string (value) ? g_value_get_string (value) : fallback);
}

static void
gst_cl_analyze_set_property (
    GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GstClAnalyze *self = GST_CL_ANALYZE (object);

  GST_OBJECT_LOCK (self);
  switch (id) {
    case PROP_MEASURE:
      set_text (&self->measure, value, DEFAULT_MEASURE);
      break;
    case PROP_BASELINE:
      set_text (&self->baseline, value, DEFAULT_BASELINE);
      break;
    case PROP_POLARITY:
      self->polarity = g_value_get_enum (value);
      break;
    case PROP_REGIONS:
      set_text (&self->regions, value, NULL);
      break;
    case PROP_BATCH:
      self->batch = g_value_get_uint (value);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
  }
  GST_OBJECT_UNLOCK (self);
}

static void
gst_cl_analyze_get_property (
    GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GstClAnalyze *self = GST_CL_ANALYZE (object);

  GST_OBJECT_LOCK (self);
  switch (id) {
    case PROP_MEASURE:
      g_value_set_string (value, self->measure);
      break;
    case PROP_BASELINE:
      g_value_set_string (value, self->baseline);
      break;
    case PROP_POLARITY:
      g_value_set_enum (value, self->polarity);
      break;
    case PROP_REGIONS:
      g_value_set_string (value, self->regions);
      break;
    case PROP_BATCH:
      g_value_set_uint (value, self->batch);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
  }
  GST_OBJECT_UNLOCK (self);
}

static void
gst_cl_analyze_finalize (GObject *object)
{
  GstClAnalyze *self = GST_CL_ANALYZE (object);

  g_free (self->measure);
  g_free (self->baseline);
  g_free (self->regions);

  G_OBJECT_CLASS (gst_cl_analyze_parent_class)->finalize (object);
}

static void
gst_cl_analyze_class_init (GstClAnalyzeClass *klass)
{
  const GParamFlags flags =
      G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_READY;
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->finalize = gst_cl_analyze_finalize;
  object_class->set_property = gst_cl_analyze_set_property;
  object_class->get_property = gst_cl_analyze_get_property;
  GST_CL_TABLE_ELEMENT_CLASS (klass)->create_analysis =
      gst_cl_analyze_create_analysis;

  g_object_class_install_property (object_class, PROP_MEASURE,
      g_param_spec_string ("measure", "Measures",
          "The columns, each as [label=]name[(arguments)][[from:to]] with the "
          "range in samples. The names are "
          "mean, std, min, max, argmin, argmax, rms, area, baseline, noise, "
          "clipped, centroid, position, crossing, count, cfd, rise, fwhm, i "
          "and q",
          DEFAULT_MEASURE, flags));
  g_object_class_install_property (object_class, PROP_BASELINE,
      g_param_spec_string ("baseline", "Baseline",
          "What is subtracted from each record: a level in the input's units, "
          "or the mean of sample ranges such as 0:100+-100:",
          DEFAULT_BASELINE, flags));
  g_object_class_install_property (object_class, PROP_POLARITY,
      g_param_spec_enum ("polarity", "Polarity",
          "Which side of the baseline counts as positive",
          GST_TYPE_RECORD_POLARITY, GST_RECORD_POLARITY_POSITIVE, flags));
  g_object_class_install_property (object_class, PROP_REGIONS,
      g_param_spec_string ("regions", "Regions",
          "A CSV file of windows to measure in each record, with the columns "
          "name, from, to (in samples) and optionally baseline",
          NULL, flags));
  g_object_class_install_property (object_class, PROP_BATCH,
      g_param_spec_uint ("batch", "Batch",
          "Record numbers that give one row of statistics (0 = a row for each "
          "record)",
          0, G_MAXUINT, 0, flags));

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass),
      "Record analyzer", "Filter/Analyzer/Records",
      "Measures each record on an OpenCL device, and gives a table",
      "The gst-clrecords authors");
}

static void
gst_cl_analyze_init (GstClAnalyze *self)
{
  self->measure = g_strdup (DEFAULT_MEASURE);
  self->baseline = g_strdup (DEFAULT_BASELINE);
}
