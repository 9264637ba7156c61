/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Keeps a polling kernel running, on a queue and a thread of its own.
 *
 * The kernel has no clock, and ends after a number of polls. The keeper finds
 * how many take about 20 ms, and always has one launch waiting behind the one
 * that runs. So the kernel is hardly ever away, yet trips no watchdog, and does
 * not outlive a process that is killed.
 *
 * Thread safe. */

#pragma once

#include "gstcljob.h"

typedef struct _GstClKeeper GstClKeeper;

/* Adds a launch to @job that ends after @max_polls polls, if not before. */
typedef gboolean (*GstClKeeperFunc) (
    GstClJob *job, guint max_polls, gpointer user_data, GError **error);

/* Until this returns, the kernel must find nothing to do but poll. */
GstClKeeper *gst_cl_keeper_new (GstClPool *pool, GstClKeeperFunc launch,
    gpointer user_data, GError **error);

/* Waits for the last two launches to end. */
void gst_cl_keeper_free (GstClKeeper *self);

/* Returns: the present moment, for gst_cl_keeper_has_run_since() */
guint gst_cl_keeper_mark (GstClKeeper *self);

/* Returns: TRUE once a whole launch has begun and ended after @mark */
gboolean gst_cl_keeper_has_run_since (GstClKeeper *self, guint mark);

/* Fails once a launch has, after which there are no more. */
gboolean gst_cl_keeper_check (GstClKeeper *self, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstClKeeper, gst_cl_keeper_free)
