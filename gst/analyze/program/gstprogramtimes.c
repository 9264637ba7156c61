/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstprogramtimes.h"

/* About what a card's ring holds at its full rate. */
#define LONG_LAUNCH (20 * GST_MSECOND)

typedef struct {
  gchar *name;
  guint line;
  gboolean split;
  guint64 launches;
  GstClockTime time;
} Step;

struct _GstProgramTimes {
  gchar *path;
  guint n_steps;

  GMutex lock;
  Step *steps;
  gboolean has_news;
  gboolean advised;
  gchar *advice;
};

GstProgramTimes *
gst_program_times_new (const GstProgram *program)
{
  GstProgramTimes *self = g_atomic_rc_box_new0 (GstProgramTimes);

  g_mutex_init (&self->lock);
  self->path = g_strdup (program->path);
  self->n_steps = program->steps->len;
  self->steps = g_new (Step, self->n_steps);
  for (guint i = 0; i < self->n_steps; i++) {
    const GstProgramStep *step = program->steps->pdata[i];

    self->steps[i] = (Step){ g_strdup (step->kernel), step->line, step->split };
  }
  return self;
}

GstProgramTimes *
gst_program_times_ref (GstProgramTimes *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear_times (gpointer data)
{
  GstProgramTimes *self = data;

  for (guint i = 0; i < self->n_steps; i++)
    g_free (self->steps[i].name);
  g_free (self->steps);
  g_free (self->path);
  g_free (self->advice);
  g_mutex_clear (&self->lock);
}

void
gst_program_times_unref (GstProgramTimes *self)
{
  g_atomic_rc_box_release_full (self, clear_times);
}

void
gst_program_times_add (GstProgramTimes *self, guint step, GstClockTime duration)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  Step *entry = &self->steps[step];

  entry->launches++;
  entry->time += duration;
  self->has_news = TRUE;

  if (duration > LONG_LAUNCH && !entry->split && !self->advised) {
    self->advised = TRUE;
    self->advice = g_strdup_printf (
        "%s:%u: %s ran for %" G_GUINT64_FORMAT
        " ms in one launch, which may hold up capture until records are lost: "
        "add split to its run, or lower batch",
        self->path, entry->line, entry->name, GST_TIME_AS_MSECONDS (duration));
  }
}

void
gst_program_times_write (GstProgramTimes *self, GstStructure *stats)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  GValue steps = G_VALUE_INIT;

  g_value_init (&steps, GST_TYPE_ARRAY);
  for (guint i = 0; i < self->n_steps; i++) {
    const Step *step = &self->steps[i];
    GValue entry = G_VALUE_INIT;

    g_value_take_boxed (g_value_init (&entry, GST_TYPE_STRUCTURE),
        gst_structure_new ("step", "name", G_TYPE_STRING, step->name,
            "launches", G_TYPE_UINT64, step->launches, "seconds", G_TYPE_DOUBLE,
            (gdouble) step->time / GST_SECOND, NULL));
    gst_value_array_append_and_take_value (&steps, &entry);
  }
  gst_structure_take_value (stats, "steps", &steps);
}

gchar *
gst_program_times_take_summary (GstProgramTimes *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (!self->has_news)
    return NULL;
  self->has_news = FALSE;

  GString *text = g_string_new (NULL);
  g_string_printf (text, "Device time of %s:", self->path);
  for (guint i = 0; i < self->n_steps; i++) {
    const Step *step = &self->steps[i];

    g_string_append_printf (text,
        "%s %s %.3f ms in %" G_GUINT64_FORMAT " launch%s", i > 0 ? ";" : "",
        step->name, (gdouble) step->time / GST_MSECOND, step->launches,
        step->launches == 1 ? "" : "es");
  }
  return g_string_free (text, FALSE);
}

gchar *
gst_program_times_take_advice (GstProgramTimes *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return g_steal_pointer (&self->advice);
}
