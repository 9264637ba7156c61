/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The sizes of slots, buffers, the ring and the backlog, without a device. */

#include "elements/capture/gstcapturelayout.h"
#include "elements/capture/gstcardregistry.h"
#include "expect.h"

#define MIB (G_GUINT64_CONSTANT (1) << 20)

static const GstClDevice large = { .memory_size = 8192 * MIB,
  .max_buffer_size = 2048 * MIB };
static const GstClDevice small = { .memory_size = 512 * MIB,
  .max_buffer_size = 128 * MIB };

static GstOpenCard
make_card (guint length, guint channels)
{
  GstOpenCard card = { .settings.padded_length = length,
    .info = { gst_record_format_from_name ("S16LE"), length, channels } };

  fail_unless (gst_card_find ("sim", &card.functions, NULL));
  return card;
}

static GstCaptureLayout layout;

static gboolean
plan (const GstOpenCard *card, const GstClDevice *device, guint slot_records,
    const gchar *backlog, GError **error)
{
  return gst_capture_layout_plan (&layout, card, device,
      &(GstCaptureSettings){
          .records_per_buffer = slot_records, .backlog = (gchar *) backlog },
      FALSE, error);
}

static void
plan_run (const GstOpenCard *card, guint64 n_records, gboolean in_aperture)
{
  g_autoptr (GError) error = NULL;

  expect_ok (gst_capture_layout_plan (&layout, card, &large,
      &(GstCaptureSettings){ .num_records = n_records }, in_aperture, &error));
}

static GstOpenCard
make_card_of_full_slots (guint length, gsize min_slot_size, guint max_slots)
{
  GstOpenCard card = make_card (length, 1);

  card.functions.flush = NULL;
  card.functions.finish = NULL;
  card.settings.min_slot_size = min_slot_size;
  card.settings.max_slots = max_slots;
  return card;
}

static const guint lengths[] = { 100, 128, 1000, 1024, 1025, 6000, 30000, 50000,
  300000, 1 << 20, 1 << 24 };

GST_START_TEST (test_layout_defaults)
{
  GstOpenCard card = make_card (30000, 1);

  fail_unless (plan (&card, &large, 0, NULL, NULL));
  expect_equal (layout.slot_records, 128);
  expect_equal (gst_capture_layout_get_buffer_size (&layout), 7680000);
  expect_equal (gst_capture_layout_get_backlog_buffers (&layout), 139); /* 1G */
  expect_equal (layout.ring_slots, 34);
  fail_unless (layout.flushes);

  /* In a quarter of the device. */
  fail_unless (plan (&card, &small, 0, NULL, NULL));
  expect_equal (gst_capture_layout_get_backlog_buffers (&layout), 17);

  fail_unless (plan (&card, &large, 0, "1M", NULL));
  expect_equal (layout.slot_records, 8);
  expect_equal (gst_capture_layout_get_backlog_buffers (&layout), 2);

  card.settings.max_slots = 3;
  card.settings.max_slot_size = 200000;
  fail_unless (plan (&card, &large, 0, NULL, NULL));
  expect_equal (layout.slot_records, 3);
  expect_equal (layout.ring_slots, 3);

  card.settings.padded_length = 50000;
  fail_unless (plan (&card, &large, 0, NULL, NULL));
  expect_equal (layout.slot_records, 2);
}
GST_END_TEST

static guint
count_buffer_records (const GstOpenCard *card, guint64 memory_size,
    GstCaptureSettings settings, gboolean in_aperture)
{
  const GstClDevice gpu = {
    .is_gpu = TRUE, .memory_size = memory_size, .max_buffer_size = 512 * MIB
  };

  fail_unless (gst_capture_layout_plan (
      &layout, card, &gpu, &settings, in_aperture, NULL));
  return gst_capture_layout_get_buffer_size (&layout) / layout.record_size;
}

/* A record has 16 KiB here. */
GST_START_TEST (test_a_gpu_with_room_gets_larger_buffers)
{
  const guint64 ample = 65536 * MIB;
  const GstCaptureSettings defaults = { 0 };
  const GstCaptureSettings short_backlog = { .backlog = (gchar *) "512M" };
  const GstCaptureSettings zero_copy = { .zero_copy = TRUE };
  GstOpenCard card = make_card (8192, 1);

  expect_equal (count_buffer_records (&card, ample, defaults, FALSE), 2048);
  expect_equal (layout.ring_slots, 8);
  expect_equal (gst_capture_layout_get_backlog_buffers (&layout), 32);
  expect_equal (
      count_buffer_records (&card, 8192 * MIB, defaults, FALSE), 1024);
  expect_equal (count_buffer_records (&card, 2048 * MIB, defaults, FALSE), 512);
  expect_equal (
      count_buffer_records (&card, ample, short_backlog, FALSE), 1024);
  expect_equal (count_buffer_records (&card, ample, zero_copy, FALSE), 512);
  expect_equal (count_buffer_records (&card, ample, defaults, TRUE), 512);

  /* More slots are joined, but none is larger. */
  card = make_card_of_full_slots (8192, 0, 0);
  expect_equal (count_buffer_records (&card, ample, defaults, FALSE), 2048);
  expect_equal (layout.slot_records, 64);
  card = make_card_of_full_slots (8192, 0, 16);
  expect_equal (count_buffer_records (&card, ample, defaults, FALSE), 2048);
  expect_equal (layout.slot_records, 512);
}
GST_END_TEST

GST_START_TEST (test_a_set_size_is_neither_flushed_nor_joined)
{
  const GstOpenCard cards[] = { make_card (1000, 1),
    make_card_of_full_slots (1000, 1, 0) };

  for (gsize i = 0; i < G_N_ELEMENTS (cards); i++) {
    fail_unless (plan (&cards[i], &large, 7, NULL, NULL));
    expect_equal (gst_capture_layout_get_buffer_size (&layout), 7 * 2000);
    expect_equal (layout.ring_slots, 256);
    fail_if (layout.flushes);
  }
}
GST_END_TEST

/* The ring is within one slot of 256 MiB, or has all its slots, each of 80
 * records or some megabytes, whichever is more. */
GST_START_TEST (test_buffers_and_rings_are_large_for_every_card)
{
  const guint length = lengths[__i__];
  GstOpenCard cards[] = {
    make_card (length, 1),
    make_card (length, 1),
    make_card_of_full_slots (length, 0, 0),
    make_card_of_full_slots (length, 0, 1000),
    make_card_of_full_slots (length, 0, 16),
    make_card_of_full_slots (length, 1, 0),
    make_card_of_full_slots (length, 200000, 0),
  };

  cards[1].settings.max_slots = 16;
  for (gsize i = 0; i < 2 * G_N_ELEMENTS (cards); i++) {
    const GstOpenCard *card = &cards[i / 2];
    const gboolean in_aperture = i % 2 == 1;

    plan_run (card, 0, in_aperture);

    const guint64 slot_size = gst_capture_layout_get_slot_size (&layout);
    const guint64 buffer_size = gst_capture_layout_get_buffer_size (&layout);

    fail_unless (buffer_size >= 4 * MIB && buffer_size <= 64 * MIB);
    fail_unless ((layout.ring_slots + 1) * slot_size > 256 * MIB ||
        (layout.ring_slots == card->settings.max_slots &&
            layout.slot_records >= 80 && slot_size >= 4 * MIB));
    fail_unless (layout.ring_slots <= 256 ||
        (card->settings.min_slot_size > 0 && !in_aperture));
  }
}
GST_END_TEST

GST_START_TEST (test_a_card_of_full_slots_gets_small_ones)
{
  GstOpenCard card = make_card_of_full_slots (1024, 1, 0);

  plan_run (&card, 0, FALSE);
  expect_equal (layout.slot_records, 2);
  expect_equal (layout.ring_slots, 65536);
  expect_equal (gst_capture_layout_get_buffer_slots (&layout), 2048);

  card.settings.min_slot_size = 204800;
  plan_run (&card, 0, FALSE);
  expect_equal (layout.slot_records, 100);

  card.settings.min_slot_size = 0;
  plan_run (&card, 0, FALSE);
  expect_equal (layout.slot_records, 512);
  expect_equal (gst_capture_layout_get_buffer_slots (&layout), 8);

  /* Each of these would cost a wait on the GPU. */
  card.settings.flags = GST_CARD_AMD_MARKERS;
  plan_run (&card, 0, TRUE);
  expect_equal (layout.slot_records, 4096);

  card = make_card_of_full_slots (30000, 1, 0);
  plan_run (&card, 0, FALSE);
  expect_equal (layout.slot_records, 1);
  expect_equal (gst_capture_layout_get_buffer_slots (&layout), 128);
}
GST_END_TEST

/* Otherwise a run of exactly that many triggers would never end. */
GST_START_TEST (test_full_slots_divide_a_round_number_of_records)
{
  /* Two of them are 80 times a prime. */
  static const guint64 runs[] = { 80, 1000, 80720, 100000, 80000240 };
  const GstOpenCard cards[] = {
    make_card_of_full_slots (lengths[__i__], 0, 0),
    make_card_of_full_slots (lengths[__i__], 0, 16),
    make_card_of_full_slots (lengths[__i__], 200000, 0),
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cards); i++) {
    for (gsize j = 0; j < G_N_ELEMENTS (runs); j++) {
      plan_run (&cards[i], runs[j], FALSE);
      expect_equal (runs[j] % layout.slot_records, 0);
    }
  }
}
GST_END_TEST

GST_START_TEST (test_slots_without_hand_back_are_as_large_as_fit)
{
  GstOpenCard card = make_card (30000, 1);

  card.functions.post = NULL;
  card.settings.max_slots = 2;
  fail_unless (plan (&card, &large, 0, NULL, NULL));
  expect_equal (layout.slot_records, 2236); /* in half of 256M */
  expect_equal (layout.ring_slots, 2);

  fail_unless (plan (&card, &large, 0, "12000000", NULL));
  expect_equal (layout.slot_records, 100);
}
GST_END_TEST

GST_START_TEST (test_slots_are_a_multiple_of_the_cards_step)
{
  GstOpenCard card = make_card (30000, 1);
  g_autoptr (GError) error = NULL;

  card.settings.slot_records_step = 48;
  expect_ok (plan (&card, &large, 0, NULL, &error));
  expect_equal (layout.slot_records, 96);
  expect_refusal (plan (&card, &large, 80, NULL, &error), "multiple of 48");

  card.settings.slot_records_step = 200;
  expect_ok (plan (&card, &large, 0, NULL, &error));
  expect_equal (layout.slot_records, 200);
}
GST_END_TEST

GST_START_TEST (test_layouts_that_do_not_fit)
{
  const GstOpenCard card = make_card (30000, 1);
  const GstOpenCard huge = make_card (1 << 24, 64);
  g_autoptr (GError) error = NULL;

  expect_refusal (plan (&card, &large, 80, "9599999", &error), "two slots");
  expect_refusal (plan (&card, &small, 0, "1G", &error), "512M");
  expect_refusal (
      plan (&card, &large, 1 << 20, NULL, &error), "at most 35791 records");
  expect_refusal (plan (&huge, &small, 0, NULL, &error), "2147483648 bytes");
}
GST_END_TEST

static Suite *
layout_suite (void)
{
  Suite *suite = suite_create ("layout");
  TCase *tcase = suite_add_case (suite, "layout");

  tcase_add_test (tcase, test_layout_defaults);
  tcase_add_test (tcase, test_a_gpu_with_room_gets_larger_buffers);
  tcase_add_test (tcase, test_a_set_size_is_neither_flushed_nor_joined);
  tcase_add_loop_test (tcase, test_buffers_and_rings_are_large_for_every_card,
      0, G_N_ELEMENTS (lengths));
  tcase_add_test (tcase, test_a_card_of_full_slots_gets_small_ones);
  tcase_add_loop_test (tcase, test_full_slots_divide_a_round_number_of_records,
      0, G_N_ELEMENTS (lengths));
  tcase_add_test (tcase, test_slots_without_hand_back_are_as_large_as_fit);
  tcase_add_test (tcase, test_slots_are_a_multiple_of_the_cards_step);
  tcase_add_test (tcase, test_layouts_that_do_not_fit);
  return suite;
}

SUITE_MAIN (layout)
