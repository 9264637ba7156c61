/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The base class of OpenCL elements that give a table.
 *
 * A subclass makes an analysis for each of the input's caps. This class adds
 * the property `output`, runs the analysis, and pushes its rows as CSV or as
 * binary rows. Those stay on the device if an OpenCL element downstream takes
 * them. */

#pragma once

#include "core/opencl/gstcldownload.h"
#include "gstclelement.h"

#define GST_TYPE_CL_TABLE_ELEMENT (gst_cl_table_element_get_type ())
G_DECLARE_DERIVABLE_TYPE (GstClTableElement, gst_cl_table_element, GST,
    CL_TABLE_ELEMENT, GstClElement)

typedef struct {
  GstClPool *pool;
  const GstCaps *caps;       /* of the input */
  const GstRecordInfo *info; /* describes the input, if that is records */
  GstRecordTable *table;     /* describes it if it is a table; else NULL */
  GstClRowsPlace place;      /* where the output's rows are needed */
} GstClTableSetup;

struct _GstClTableElementClass {
  GstClElementClass parent_class;

  /* Returns: (transfer full) */
  GstClAnalysis *(*create_analysis) (
      GstClTableElement *self, const GstClTableSetup *setup, GError **error);

  /* Optional. Adds fields to the @caps of binary rows, after `create_analysis`.
   */
  void (*describe_output) (GstClTableElement *self, GstStructure *caps);
};

/* Call at the end of a function for gst_cl_element_run_job(), with the
 * @results that it has added. */
gboolean gst_cl_table_element_finish_results (GstClTableElement *self,
    GstClJob *job, GstBufferList *results, GError **error);
