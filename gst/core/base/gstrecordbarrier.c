/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstrecordbarrier.h"

#include "gstrecordteardown.h"

struct _GstRecordBarrier {
  GMutex lock;
  GCond changed;
  GstMiniObject *awaited; /* not a reference */
  gboolean flushing;
};

typedef struct {
  GstPad *pad;
  gulong id;
} Probe;

static const gchar *const event_names[] = {
  [GST_RECORD_BARRIER_START] = "GstRecordBarrierStart",
  [GST_RECORD_BARRIER_CLOSE] = GST_RECORD_BARRIER_CLOSE_NAME,
};

GstRecordBarrier *
gst_record_barrier_new (void)
{
  GstRecordBarrier *self = g_atomic_rc_box_new0 (GstRecordBarrier);

  g_mutex_init (&self->lock);
  g_cond_init (&self->changed);
  return self;
}

static void
clear_barrier (gpointer data)
{
  GstRecordBarrier *self = data;

  g_mutex_clear (&self->lock);
  g_cond_clear (&self->changed);
}

void
gst_record_barrier_unref (GstRecordBarrier *self)
{
  g_atomic_rc_box_release_full (self, clear_barrier);
}

/* The event is recognised by its name, because GDP changes its type. */
gboolean
gst_event_is_record_barrier (GstEvent *event, GstRecordBarrierKind kind)
{
  return gst_event_has_name (event, event_names[kind]);
}

static GstPadProbeReturn
drop_barrier (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  GstEvent *event = GST_PAD_PROBE_INFO_EVENT (info);

  if (gst_event_is_record_barrier (event, GST_RECORD_BARRIER_START) ||
      gst_event_is_record_barrier (event, GST_RECORD_BARRIER_CLOSE))
    return GST_PAD_PROBE_DROP;
  return GST_PAD_PROBE_OK;
}

static void
remove_probe (gpointer data)
{
  Probe *probe = data;

  gst_pad_remove_probe (probe->pad, probe->id);
  gst_object_unref (probe->pad);
}

/* Returns: TRUE for the pad of a sink, or an application's pad that has no
 * element */
static gboolean
is_final_pad (GstPad *sinkpad)
{
  g_autoptr (GstObject) parent = gst_pad_get_parent (sinkpad);

  return !parent ||
      (GST_IS_ELEMENT (parent) && !GST_IS_BIN (parent) &&
          GST_OBJECT_FLAG_IS_SET (parent, GST_ELEMENT_FLAG_SINK));
}

/* Adds a probe that drops the barrier to the pad of every sink after @srcpad.
 * An appsink would keep the event until the application pulls the next sample,
 * and no sample comes while the source waits. Returns FALSE, so that
 * gst_pad_forward() continues. */
static gboolean
add_sink_probes (GstPad *srcpad, gpointer probes)
{
  g_autoptr (GstPad) peer = gst_pad_get_peer (srcpad);

  if (peer && is_final_pad (peer)) {
    const Probe probe = { gst_object_ref (peer),
      gst_pad_add_probe (peer, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM,
          drop_barrier, NULL, NULL) };

    g_array_append_val (probes, probe);
  } else if (peer) {
    gst_pad_forward (peer, add_sink_probes, probes);
  }
  return FALSE;
}

static void
event_freed (gpointer data, GstMiniObject *event)
{
  g_autoptr (GstRecordBarrier) self = data;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (self->awaited == event)
    self->awaited = NULL;
  g_cond_signal (&self->changed);
}

gboolean
gst_record_barrier_cross_with (GstRecordBarrier *barrier, GstPad *srcpad,
    GstRecordBarrierKind kind, GstRecordPushFunc push, gpointer user_data)
{
  g_autoptr (GstRecordBarrier) self =
      barrier ? g_atomic_rc_box_acquire (barrier) : gst_record_barrier_new ();
  g_autoptr (GArray) probes = g_array_new (FALSE, FALSE, sizeof (Probe));
  GstEvent *event = gst_event_new_custom (
      GST_EVENT_CUSTOM_DOWNSTREAM, gst_structure_new_empty (event_names[kind]));

  g_array_set_clear_func (probes, remove_probe);
  add_sink_probes (srcpad, probes);

  g_mutex_lock (&self->lock);
  self->awaited = GST_MINI_OBJECT (event);
  g_mutex_unlock (&self->lock);
  gst_mini_object_weak_ref (
      GST_MINI_OBJECT (event), event_freed, g_atomic_rc_box_acquire (self));
  push (event, user_data);

  while (!gst_record_is_flushing (srcpad)) {
    g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

    if (self->flushing || !self->awaited)
      return !self->flushing;
    g_cond_wait_until (&self->changed, &self->lock,
        g_get_monotonic_time () + GST_RECORD_FLUSH_POLL);
  }
  return FALSE;
}

static gboolean
push_on_pad (GstEvent *event, gpointer srcpad)
{
  return gst_pad_push_event (srcpad, event);
}

gboolean
gst_record_barrier_cross (
    GstRecordBarrier *self, GstPad *srcpad, GstRecordBarrierKind kind)
{
  return gst_record_barrier_cross_with (
      self, srcpad, kind, push_on_pad, srcpad);
}

void
gst_record_barrier_set_flushing (GstRecordBarrier *self, gboolean flushing)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  self->flushing = flushing;
  g_cond_signal (&self->changed);
}
