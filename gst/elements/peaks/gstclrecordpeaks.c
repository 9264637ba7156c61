/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclrecordpeaks.h"

#include "compute/table/gstrowoptions.h"
#include "core/base/gstrecordproperties.h"
#include "gstpeakanalysis.h"

#define DEFAULT_BASELINE "0"

struct _GstClRecordPeaks {
  GstClTableElement parent;

  GstPeakSettings settings; /* under the object lock */
  GstRowOptions *rows;
};

enum {
  PROP_HEIGHT = 1,
  PROP_PROMINENCE,
  PROP_WIDTH,
  PROP_RANGE,
  PROP_BASELINE,
  PROP_POLARITY,
  PROP_DISTANCE,
  PROP_MAX_PEAKS,
};

G_DEFINE_TYPE (GstClRecordPeaks, gst_cl_record_peaks, GST_TYPE_CL_TABLE_ELEMENT)
GST_ELEMENT_REGISTER_DEFINE (
    clrecordpeaks, "clrecordpeaks", GST_RANK_NONE, GST_TYPE_CL_RECORD_PEAKS);

/* Returns: (nullable): where property @id is kept, if it is a text */
static gchar **
find_text (GstPeakSettings *settings, guint id)
{
  gchar **const texts[] = {
    [PROP_HEIGHT] = &settings->height,
    [PROP_PROMINENCE] = &settings->prominence,
    [PROP_WIDTH] = &settings->width,
    [PROP_RANGE] = &settings->range,
    [PROP_BASELINE] = &settings->baseline,
  };

  return id < G_N_ELEMENTS (texts) ? texts[id] : NULL;
}

static void
free_texts (GstPeakSettings *settings)
{
  for (guint id = PROP_HEIGHT; find_text (settings, id); id++)
    g_free (*find_text (settings, id));
}

static GstClAnalysis *
create_analysis (GstElement *element, const GstRowSettings *rows,
    gconstpointer user_data, GError **error)
{
  const GstClTableSetup *setup = user_data;

  GST_OBJECT_LOCK (element);
  GstPeakSettings settings = GST_CL_RECORD_PEAKS (element)->settings;
  for (guint id = PROP_HEIGHT; find_text (&settings, id); id++)
    *find_text (&settings, id) = g_strdup (*find_text (&settings, id));
  GST_OBJECT_UNLOCK (element);

  GstClAnalysis *analysis = gst_peak_analysis_new (setup->pool,
      gst_cl_element_use_exact_sums (GST_CL_ELEMENT (element), NULL), &settings,
      element, error);

  free_texts (&settings);
  gst_record_element_set_cycle (GST_RECORD_ELEMENT (element), rows->cycle);
  return gst_row_analysis_extend (
      setup->pool, analysis, GST_ROWS_FROM_DEVICE, setup->info, rows, error);
}

static GstClAnalysis *
gst_cl_record_peaks_create_analysis (
    GstClTableElement *element, const GstClTableSetup *setup, GError **error)
{
  return gst_row_options_create_analysis (
      GST_CL_RECORD_PEAKS (element)->rows, create_analysis, setup, error);
}

static void
gst_cl_record_peaks_add_stats (GstClElement *element, GstStructure *stats)
{
  GST_CL_ELEMENT_CLASS (gst_cl_record_peaks_parent_class)
      ->add_stats (element, stats);
  gst_row_options_add_stats (GST_CL_RECORD_PEAKS (element)->rows, stats);
}

static void
gst_cl_record_peaks_start (GstRecordElement *element)
{
  GST_RECORD_ELEMENT_CLASS (gst_cl_record_peaks_parent_class)->start (element);
  gst_row_options_reset (GST_CL_RECORD_PEAKS (element)->rows);
}

static void
gst_cl_record_peaks_set_property (
    GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GstPeakSettings *settings = &GST_CL_RECORD_PEAKS (object)->settings;
  gchar **text = find_text (settings, id);

  if (gst_row_options_set (GST_CL_RECORD_PEAKS (object)->rows, id, value))
    return;

  GST_OBJECT_LOCK (object);
  if (text) {
    g_free (*text);
    *text = g_value_dup_string (value);
  } else if (id == PROP_POLARITY) {
    settings->polarity = g_value_get_enum (value);
  } else if (id == PROP_DISTANCE) {
    settings->distance = g_value_get_double (value);
  } else if (id == PROP_MAX_PEAKS) {
    settings->max_peaks = g_value_get_uint (value);
  } else {
    G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
  }
  GST_OBJECT_UNLOCK (object);
}

static void
gst_cl_record_peaks_get_property (
    GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GstPeakSettings *settings = &GST_CL_RECORD_PEAKS (object)->settings;
  gchar **text = find_text (settings, id);

  if (gst_row_options_get (GST_CL_RECORD_PEAKS (object)->rows, id, value))
    return;

  GST_OBJECT_LOCK (object);
  if (text)
    g_value_set_string (value, *text);
  else if (id == PROP_POLARITY)
    g_value_set_enum (value, settings->polarity);
  else if (id == PROP_DISTANCE)
    g_value_set_double (value, settings->distance);
  else if (id == PROP_MAX_PEAKS)
    g_value_set_uint (value, settings->max_peaks);
  else
    G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
  GST_OBJECT_UNLOCK (object);
}

static void
gst_cl_record_peaks_finalize (GObject *object)
{
  free_texts (&GST_CL_RECORD_PEAKS (object)->settings);
  gst_row_options_free (GST_CL_RECORD_PEAKS (object)->rows);

  G_OBJECT_CLASS (gst_cl_record_peaks_parent_class)->finalize (object);
}

static void
gst_cl_record_peaks_class_init (GstClRecordPeaksClass *klass)
{
  const GParamFlags flags =
      G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_READY;
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->finalize = gst_cl_record_peaks_finalize;
  object_class->set_property = gst_cl_record_peaks_set_property;
  object_class->get_property = gst_cl_record_peaks_get_property;
  GST_RECORD_ELEMENT_CLASS (klass)->start = gst_cl_record_peaks_start;
  GST_CL_ELEMENT_CLASS (klass)->add_stats = gst_cl_record_peaks_add_stats;
  GST_CL_TABLE_ELEMENT_CLASS (klass)->create_analysis =
      gst_cl_record_peaks_create_analysis;

  g_object_class_install_property (object_class, PROP_HEIGHT,
      g_param_spec_string ("height", "Height",
          "A peak's least height above the baseline, or min:max, in the "
          "input's units",
          NULL, flags));
  g_object_class_install_property (object_class, PROP_PROMINENCE,
      g_param_spec_string ("prominence", "Prominence",
          "A peak's least prominence, or min:max, in the input's units", NULL,
          flags));
  g_object_class_install_property (object_class, PROP_WIDTH,
      g_param_spec_string ("width", "Width",
          "A peak's least width at half its prominence, or min:max, in samples",
          NULL, flags));
  g_object_class_install_property (object_class, PROP_DISTANCE,
      g_param_spec_double ("distance", "Distance",
          "The least distance between peaks, in samples; the higher one stays",
          0, G_MAXDOUBLE, 0, flags));
  g_object_class_install_property (object_class, PROP_RANGE,
      g_param_spec_string ("range", "Range",
          "The samples that are searched, as from:to; by default all", NULL,
          flags));
  g_object_class_install_property (object_class, PROP_BASELINE,
      g_param_spec_string ("baseline", "Baseline",
          "What heights and areas are measured from: a level in the input's "
          "units, or the mean of sample ranges such as 0:100+-100:",
          DEFAULT_BASELINE, flags));
  g_object_class_install_property (object_class, PROP_POLARITY,
      g_param_spec_enum ("polarity", "Polarity", "Which way the peaks point",
          GST_TYPE_RECORD_POLARITY, GST_RECORD_POLARITY_POSITIVE, flags));
  g_object_class_install_property (object_class, PROP_MAX_PEAKS,
      g_param_spec_uint ("max-peaks", "Most peaks",
          "Peaks that are listed for each channel of a record; any later ones "
          "are only counted, with a warning (0 = all)",
          0, G_MAXUINT, 0, flags));
  gst_row_options_install (object_class,
      "Keeps the peaks for which this expression over their columns is true. "
      "While playing, its numbers may change",
      TRUE);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass),
      "Record peak finder", "Filter/Analyzer/Records",
      "Finds each record's peaks on an OpenCL device, and gives a table",
      "The gst-clrecords authors");
  gst_record_properties_enforce_ranges (GST_ELEMENT_CLASS (klass));
}

static void
gst_cl_record_peaks_init (GstClRecordPeaks *self)
{
  self->settings.baseline = g_strdup (DEFAULT_BASELINE);
  self->rows = gst_row_options_new (GST_ELEMENT (self), "rows");
}
