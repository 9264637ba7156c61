/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Bounds the work that an element has in flight, and frees the jobs that have
 * ended. The submitting thread does that as it passes, which wakes nobody. A
 * thread that never pushes sweeps up every few milliseconds, so that input is
 * released even while upstream is silent or downstream is blocked.
 *
 * For one submitting thread. */

#pragma once

#include "gstcljob.h"

typedef struct _GstClRetirer GstClRetirer;

/* Called on either thread for a job that failed on the device. */
typedef void (*GstClFailureFunc) (const GError *error, gpointer user_data);

GstClRetirer *gst_cl_retirer_new (
    GstClFailureFunc on_failure, gpointer user_data);

/* Waits for the jobs in flight. */
void gst_cl_retirer_free (GstClRetirer *self);

/* Takes a committed @job, then waits until there is room for another. */
void gst_cl_retirer_add (GstClRetirer *self, GstClJob *job);

/* Frees the jobs that have ended, without waiting. */
void gst_cl_retirer_sweep (GstClRetirer *self);

/* Waits until every job has been freed. */
void gst_cl_retirer_drain (GstClRetirer *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstClRetirer, gst_cl_retirer_free)
