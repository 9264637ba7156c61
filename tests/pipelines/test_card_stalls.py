"""Downstream or the copies fall behind the card. No loss may go unreported."""

import pytest

from cards import (
    CARDS,
    IN_APERTURE,
    SLOT,
    SLOT_BYTES,
    TO_FILE,
    TO_ROWS,
    Card,
    assert_accounted,
    assert_ended_by_loss,
    assert_file_holds,
    assert_rows_hold,
    at_a_pace_that_holds,
    each,
    forgiving,
    losses,
    numbers_kept,
    read_output,
    run_without_loss,
)
from launcher import attempt, launch

TWO_SLOTS = f"backlog={2 * SLOT_BYTES}"
HAND_BACK = [card for card in IN_APERTURE if card.hands_back]


def sleep(seconds):
    return f"identity sleep-time={round(seconds * 1e6)}"


@each(CARDS)
def test_a_sleep_of_200_ms_after_every_batch_loses_nothing(card):
    """The card has two slots and no memory, and the sleep holds the source's own
    streaming thread: only the backlog can save the records."""
    batch = 6 * SLOT
    rest = (
        f"tee name=t ! {TO_FILE} async=false "
        f"t. ! clrecordaccum records={batch} ! {sleep(0.2)} ! fakesink async=false"
    )
    run_without_loss(card, 2 * batch + SLOT, rest, paced=True, options="slots=2")


def run_stalled(card, count, on_overrun, rest, check):
    """Downstream is at least four times too slow, and the card's memory, its ring
    and the backlog hold two slots each."""

    def trial(slot_time):
        source = card.source(
            count,
            slot_time / 5 if card.hands_back else slot_time,
            f"slots=2,fifo={2 * SLOT_BYTES}",
            f"{TWO_SLOTS} on-overrun={on_overrun}",
        )
        run = attempt(f"{source} ! {sleep(4 * slot_time)} ! {rest}", model="")
        assert run.calls["most_pending_waits"] <= 1
        forgiving(card, check, run)
        return run

    return at_a_pace_that_holds(trial)


@each(CARDS)
def test_skip_reports_exactly_the_records_that_are_missing(card):
    count = (50 if card.hands_back and card.counts else 14) * SLOT
    run = run_stalled(
        card,
        count,
        "skip",
        TO_ROWS,
        lambda run: assert_accounted(run, count, assert_rows_hold),
    )

    assert losses(run)
    assert all((lost != -1) == card.counts for _, lost in losses(run))
    assert run.calls["abandoned"] == 0


@each(CARDS)
def test_error_comes_after_every_earlier_row(card):
    run = run_stalled(
        card,
        0,
        "error",
        TO_ROWS,
        lambda run: assert_ended_by_loss(run, assert_rows_hold),
    )

    ((first, lost),) = losses(run)
    assert (lost != -1) == card.counts
    if card.hands_back:
        assert first >= 4 * SLOT, "the card's ring and memory were not delivered"


@each([Card("bus"), Card("uncounted"), Card("amd-marker"), Card("amd-marker", "host")])
def test_the_cards_own_memory_absorbs_a_stall(card):
    count = 12 * SLOT
    source = card.source(count, 1e-4, f"slots=2,fifo={12 * SLOT_BYTES}", TWO_SLOTS)
    run = launch(f"{source} ! {sleep(0.01)} ! {TO_FILE}", model="")

    assert run.delivered == (count, 0)
    assert_file_holds(range(count))


@pytest.mark.parametrize("model", ["slow-copy=5000", "slow-copy=20000:5,together"])
@each(HAND_BACK)
def test_a_slot_goes_back_only_after_its_slow_copy(card, model):
    """The card overwrites a slot the moment that it has it."""
    run_without_loss(card, 24 * SLOT, model=model, options="slots=3")


def run_slow_copies(count, on_overrun, slots, period):
    """A slow copy begins ten slot times late."""
    source = Card("marker-only").source(
        count, 0.01, f"slots={slots}", f"on-overrun={on_overrun}"
    )
    return attempt(f"{source} ! {TO_FILE}", model=f"slow-copy=100000:{period}")


@pytest.mark.parametrize("slots, period", [(2, 1), (2, 3), (4, 5)])
def test_a_slot_overwritten_before_its_copy_is_lost_and_never_passed_on(slots, period):
    count = 50 * SLOT
    run = run_slow_copies(count, "skip", slots, period)

    assert_accounted(run, count)
    assert losses(run)
    assert all(first % SLOT == lost % SLOT == 0 for first, lost in losses(run))
    assert "overwritten" in run.warnings[0]


def test_an_overwritten_slot_fails_after_those_before_it():
    run = run_slow_copies(0, "error", 2, 4)

    assert_ended_by_loss(run)
    assert "overwritten" in run.errors[0]


@each([Card("marker-only"), Card("marker-only", "host")])
def test_a_card_that_races_the_copies_never_gets_a_wrong_record_through(card):
    """Slots fill in about the time that a copy takes, so either may win."""
    for slot_time in (1e-4, 4e-4):
        count = 1000 * SLOT
        source = card.source(count, slot_time, more="on-overrun=skip")
        assert_accounted(attempt(f"{source} ! {TO_FILE}", model=""), count)


@each(CARDS)
def test_a_card_that_fails_in_mid_run(card):
    fail_at = 5 * SLOT + 3

    def check(run):
        assert run.status != 0
        assert f"fail-at={fail_at}" in run.errors[0]
        assert_file_holds(numbers_kept(run, 5 * SLOT))

    def trial(slot_time):
        source = card.source(
            0,
            0 if card.hands_back else slot_time,
            f"slots=2,fail-at={fail_at}",
            "on-overrun=skip",
        )
        run = attempt(f"{source} ! {TO_FILE}", model="")
        forgiving(card, check, run)
        return run

    run = at_a_pace_that_holds(trial)
    assert card.unverifiable or run.calls["abandoned"] == 0
    if card.hands_back:
        assert len(read_output()) == 5 * SLOT


@each([Card("bus"), Card("amd-marker"), Card("marker-only")])
def test_a_card_that_fails_at_once(card):
    source = card.source(0, 0.01, "slots=2,fail-at=0")
    run = attempt(f"{source} ! {TO_FILE}", model="")

    assert run.status != 0
    assert "fail-at=0" in run.errors[0]
    assert_file_holds([])
