"""zero-copy=true, which lends the ring's slots to downstream."""

import numpy as np
import pytest

import reference
from cards import (
    CARDS,
    LENGTH,
    TO_FILE,
    TO_ROWS,
    Card,
    assert_accounted,
    assert_ended_by_loss,
    assert_file_holds,
    assert_rows_hold,
    each,
    losses,
    run_without_loss,
)
from launcher import attempt, refusal
from streams import counter, read_csv

# A slot is larger than what filesink keeps.
SLOT = 400
LENDERS = [Card("bus"), Card("vendor"), Card("amd-marker"), Card("bus", "host")]
OVERRUNNING = [*LENDERS, Card("uncounted"), Card("amd-marker", "host")]


def lend(card, count, rest=TO_FILE, holds=assert_file_holds, slots=3, slot=SLOT):
    return run_without_loss(
        card,
        count,
        rest,
        holds,
        options=f"slots={slots}",
        more="zero-copy=true",
        slot=slot,
    )


def assert_not_copied(run):
    assert not any("zero-copy=true" in text for text in run.warnings)
    assert run.calls["bus_copies"] == 0


@each([card for card in CARDS if card.hands_back])
def test_into_a_file(card):
    assert_not_copied(lend(card, 40 * SLOT + 1, slots=2))


@each([card for card in CARDS if not card.hands_back])
def test_a_card_without_hand_back_is_refused(card):
    source = card.source(SLOT, 0.01, more="zero-copy=true")
    error = refusal(f"{source} ! fakesink", model="")
    assert "zero-copy" in error and "hand-back" in error


@each(LENDERS)
def test_kernels_read_the_slots_themselves(card):
    run = lend(card, 20 * SLOT, TO_ROWS, assert_rows_hold)

    assert_not_copied(run)
    if card.transport == "directgma":
        assert run.calls["bus_kernel_arguments"] >= 20


@each(LENDERS)
def test_a_slot_stays_until_the_slowest_branch_has_read_it(card):
    count = 12 * SLOT + 5
    lend(
        card,
        count,
        f"tee name=t t. ! queue ! identity sleep-time=10000 ! {TO_FILE} "
        f"t. ! queue ! {TO_ROWS} t. ! queue ! fakesink "
        "t. ! queue ! identity sleep-time=5000 ! clrecordaccum records=7 step=3 "
        "! clanalyze measure=min,max ! filesink location=sliding.csv "
        f"t. ! queue ! clrecordaccum records={5 * SLOT} "
        "! clanalyze measure=min,max ! filesink location=long.csv "
        f"t. ! queue ! clanalyze measure=min,max batch={5 * SLOT} "
        "! filesink location=batches.csv",
    )

    records = counter(range(count), LENGTH)
    assert_rows_hold(np.arange(count))
    for path, x, settings in [
        ("sliding.csv", reference.sums(records, 7, 3).values, {}),
        ("long.csv", reference.sums(records, 5 * SLOT).values, {}),
        ("batches.csv", records, {"batch": 5 * SLOT}),
    ]:
        expected = reference.measures(x, "min,max", **settings)
        reference.assert_table(read_csv(path), expected)


@pytest.mark.parametrize("slots, slot", [(2, 1), (256, 1), (2, 327), (17, 20)])
@each([Card("amd-marker"), Card("bus", "host")])
def test_a_ring_that_a_sink_could_keep_is_copied_with_a_warning(card, slots, slot):
    run = lend(card, 1000, slots=slots, slot=slot)

    (warning,) = run.warnings
    assert "zero-copy" in warning and "records-per-buffer" in warning


@pytest.mark.parametrize("slots, slot", [(256, 2), (2, 328), (18, 20)])
@each([Card("amd-marker"), Card("bus", "host")])
def test_the_smallest_rings_that_are_lent(card, slots, slot):
    assert_not_copied(lend(card, 2000, slots=slots, slot=slot))


def overrun(card, count, on_overrun, rest):
    """Each slot is kept for twenty times as long as it takes to fill."""
    more = f"zero-copy=true on-overrun={on_overrun}"
    source = card.source(count, 0.0005, "slots=2", more, SLOT)
    run = attempt(f"{source} ! identity sleep-time=10000 ! {rest}", model="")

    assert run.calls["most_pending_waits"] <= 1
    assert run.calls["abandoned"] == 0
    assert losses(run)
    assert all((lost != -1) == card.counts for _, lost in losses(run))
    return run


@each(OVERRUNNING)
def test_an_overrun_is_skipped_and_the_card_armed_again(card):
    count = (200 if card.counts else 12) * SLOT
    run = overrun(card, count, "skip", f"tee name=t ! queue ! {TO_FILE} t. ! {TO_ROWS}")

    assert_not_copied(run)
    assert_accounted(run, count)
    assert_accounted(run, count, assert_rows_hold)


@each([Card("uncounted"), Card("amd-marker"), Card("amd-marker", "host")])
@pytest.mark.parametrize("sink", [TO_FILE, f"queue ! {TO_FILE}"], ids=["", "queue"])
def test_arming_again_gets_back_the_slots_that_a_sink_keeps(card, sink):
    """The ring is larger than what filesink keeps, but a slot is not."""
    count = 15 * 100
    more = "zero-copy=true on-overrun=skip backlog=40000"
    source = card.source(count, 0.0005, "slots=5", more, slot=100)
    run = attempt(f"{source} ! identity sleep-time=10000 ! {sink}", model="")

    assert_accounted(run, count)


@each(OVERRUNNING)
def test_an_overrun_fails_after_all_that_came_before(card):
    run = overrun(card, 0, "error", TO_FILE)

    assert_not_copied(run)
    first, _ = assert_ended_by_loss(run)
    assert first >= 2 * SLOT
    assert "zero-copy" in run.errors[0]
