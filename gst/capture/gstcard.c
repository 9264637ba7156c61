/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstcard.h"

#include "cards/gstsimcard.h"
#include "records/gstrecordreport.h"

static GMutex lock;
static GSList *cards;

/* Call with the lock. */
static const GstCard *
look_up (const gchar *name)
{
  if (!cards)
    cards = g_slist_prepend (NULL, (gpointer) &gst_sim_card);

  for (const GSList *link = cards; link; link = link->next) {
    const GstCard *card = link->data;

    if (g_str_equal (card->name, name))
      return card;
  }
  return NULL;
}

gboolean
gst_card_register (const GstCard *card, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  if (card->version != GST_CARD_VERSION || card->size < sizeof (GstCard))
    return gst_record_refuse_setting (error,
        "A card was built for version %u of the card interface: build it for "
        "version %d",
        card->version, GST_CARD_VERSION);
  if (look_up (card->name))
    return gst_record_refuse_setting (
        error, "A card named '%s' is already registered", card->name);

  cards = g_slist_append (cards, (gpointer) card);
  return TRUE;
}

const GstCard *
gst_card_find (const gchar *name, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  g_autoptr (GString) names = g_string_new ("auto");
  const GstCard *card = look_up (name);

  if (card)
    return card;

  if (g_str_equal (name, "auto")) {
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NOT_FOUND,
        "card=auto: no digitizer card was found; for simulated records, set "
        "card=sim");
    return NULL;
  }

  for (const GSList *link = cards; link; link = link->next)
    g_string_append_printf (
        names, ", %s", ((const GstCard *) link->data)->name);
  gst_record_refuse_setting (error,
      "card=%s: there is no such card; choose from %s", name, names->str);
  return NULL;
}
