/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclpool.h"

#include "core/records/gstrecordlog.h"
#include "core/records/gstrecordreport.h"

#define GST_CAT_DEFAULT GST_RECORD_LOG_CATEGORY (JOB)

/* A block is at most this many times larger than the request. A small buffer
 * may be kept for a long time, and must not tie up a large block. */
#define MAX_OVERSIZE 8

/* For requests up to this size, a block that has become too small is kept.
 * Replacing it would free nothing while a card runs. The size is that of a
 * card's largest buffer of 16-bit samples, as floats. */
#define MAX_KEPT_SIZE (64 << 20)

struct _GstClPool {
  GstObject parent;

  GstClContext *context;
  GWeakRef owner;
  gint failed; /* atomic */

  /* The unused blocks of each kind, the most recently used first. They are
   * protected by the object lock. */
  GQueue idle[2];
};

G_DEFINE_TYPE (GstClPool, gst_cl_pool, GST_TYPE_OBJECT)

static void
destroy_block (gpointer data)
{
  GstClBlock *block = data;
  cl_command_queue queue = block->pool->context->host_queue;

  if (block->data) {
    clEnqueueUnmapMemObject (queue, block->handle, block->data, 0, NULL, NULL);
    clFinish (queue);
  }
  g_clear_pointer (&block->handle, gst_cl_release_buffer);
  g_free (block);
}

static gboolean
allocate_pinned (GstClContext *context, GstClBlock *block, GError **error)
{
  cl_int status;

  block->handle = clCreateBuffer (context->handle,
      CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, block->size, NULL, &status);
  if (status == CL_SUCCESS)
    block->data =
        clEnqueueMapBuffer (context->host_queue, block->handle, CL_TRUE,
            CL_MAP_READ | CL_MAP_WRITE, 0, block->size, 0, NULL, NULL, &status);
  return gst_cl_check (status, "Allocating pinned memory", error);
}

static GstClBlock *
create_block (GstClPool *self, GstClBlockKind kind, gsize size, GError **error)
{
  GstClBlock *block = g_new0 (GstClBlock, 1);

  GST_DEBUG_OBJECT (self, "Allocating %" G_GSIZE_FORMAT " bytes of %s memory",
      size, kind == GST_CL_BLOCK_PINNED ? "pinned" : "device");
  block->pool = self;
  block->size = size;
  if (kind == GST_CL_BLOCK_PINNED) {
    if (allocate_pinned (self->context, block, error))
      return block;
  } else {
    block->handle = gst_cl_context_create_buffer (self->context, size, error);
    if (block->handle)
      return block;
  }
  destroy_block (block);
  return NULL;
}

static void
gst_cl_pool_finalize (GObject *object)
{
  GstClPool *self = GST_CL_POOL (object);

  for (gsize i = 0; i < G_N_ELEMENTS (self->idle); i++)
    g_queue_clear_full (&self->idle[i], destroy_block);
  g_weak_ref_clear (&self->owner);
  gst_object_unref (self->context);

  G_OBJECT_CLASS (gst_cl_pool_parent_class)->finalize (object);
}

static void
gst_cl_pool_class_init (GstClPoolClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = gst_cl_pool_finalize;
}

static void
gst_cl_pool_init (GstClPool *self)
{
}

GstClPool *
gst_cl_pool_new (GstClContext *context, GstElement *owner)
{
  GstClPool *self = gst_object_ref_sink (g_object_new (GST_TYPE_CL_POOL, NULL));

  self->context = gst_object_ref (context);
  g_weak_ref_init (&self->owner, owner);
  return self;
}

GstClContext *
gst_cl_pool_get_context (GstClPool *self)
{
  return self->context;
}

/* Takes the smallest idle block of at least @size bytes. If there is none, it
 * takes one that is slightly too small, which tells the caller that the sizes
 * vary. */
static GstClBlock *
take_closest (GQueue *idle, gsize size)
{
  GList *fitting = NULL;
  GList *too_small = NULL;
  gsize fitting_size = G_MAXSIZE;

  for (GList *link = idle->head; link && fitting_size != size;
       link = link->next) {
    const GstClBlock *block = link->data;

    if (block->size >= size && block->size / MAX_OVERSIZE <= size &&
        block->size < fitting_size) {
      fitting = link;
      fitting_size = block->size;
    } else if (block->size < size && block->size >= size / 2) {
      too_small = link;
    }
  }

  GList *link = fitting ? fitting : too_small;
  if (!link)
    return NULL;

  GstClBlock *block = link->data;
  g_queue_delete_link (idle, link);
  return block;
}

static void
make_idle (GstClPool *self, GstClBlock *block)
{
  GST_OBJECT_LOCK (self);
  g_queue_push_head (
      &self->idle[block->data ? GST_CL_BLOCK_PINNED : GST_CL_BLOCK_DEVICE],
      block);
  GST_OBJECT_UNLOCK (self);
}

/* If a stream's buffers keep growing, the pool must not collect a block of
 * every size. A large block that is too small is therefore replaced. A small
 * one is kept, and the new block's size is rounded up to a power of two. */
GstClBlock *
gst_cl_pool_acquire (
    GstClPool *self, GstClBlockKind kind, gsize size, GError **error)
{
  GST_OBJECT_LOCK (self);
  GstClBlock *block = take_closest (&self->idle[kind], size);
  GST_OBJECT_UNLOCK (self);

  if (block && block->size < size && size > MAX_KEPT_SIZE) {
    g_clear_pointer (&block, destroy_block);
  } else if (block && block->size < size) {
    make_idle (self, g_steal_pointer (&block));
    size = (gsize) 1 << g_bit_storage (size - 1);
  }
  if (!block)
    block = create_block (self, kind, MAX (size, 1), error);
  if (block)
    gst_object_ref (self);
  return block;
}

void
gst_cl_block_release (GstClBlock *block)
{
  g_autoptr (GstClPool) pool = block->pool;

  make_idle (pool, block);
}

gboolean
gst_cl_pool_reserve (GstClPool *self, gsize size, guint count, GError **error)
{
  cl_command_queue queue = self->context->host_queue;

  for (guint i = 0; i < count; i++) {
    GstClBlock *block = create_block (self, GST_CL_BLOCK_DEVICE, size, error);

    if (!block)
      return FALSE;
    make_idle (self, block);

    /* This forces the allocation, which a driver may otherwise delay until the
     * first use. */
    if (!gst_cl_check (
            clEnqueueMigrateMemObjects (queue, 1, &block->handle,
                CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, 0, NULL, NULL),
            "Allocating device memory", error))
      return FALSE;
  }
  return gst_cl_check (clFinish (queue), "Allocating device memory", error);
}

void
gst_cl_pool_report (GstClPool *self, const GError *error)
{
  g_autoptr (GstElement) owner = g_weak_ref_get (&self->owner);

  /* Post the error first, so that it reaches the bus before any errors that the
   * flag causes. */
  if (owner)
    gst_record_report_error (owner, error);
  g_atomic_int_set (&self->failed, TRUE);
}

void
gst_cl_pool_warn (GstClPool *self, const gchar *text)
{
  g_autoptr (GstElement) owner = g_weak_ref_get (&self->owner);

  if (owner)
    gst_record_report_warning (owner, "%s", text);
}

gboolean
gst_cl_pool_has_failed (GstClPool *self)
{
  return g_atomic_int_get (&self->failed);
}
