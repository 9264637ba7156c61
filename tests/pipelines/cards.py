"""The simulator's kinds of card on their transports, and the counter check."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from launcher import attempt
from streams import counter, read_csv

LENGTH = 100
SLOT = 20
SLOT_BYTES = SLOT * LENGTH * 2

TO_FILE = "filesink location=out.raw"
TO_ROWS = "clanalyze measure=min,max ! filesink location=out.csv"

FATAL_LOSS = r"(?P<count>\d*).* lost in an overrun, from record (?P<first>\d+):"

# The seconds that a slot takes to fill, in the order in which they are tried.
SLOT_TIMES = (0.015, 0.06, 0.25, 1)


class Card(NamedTuple):
    kind: str
    transport: str = "directgma"

    def __str__(self):
        return f"{self.kind}-{self.transport}"

    @property
    def hands_back(self):
        return self.kind not in ("marker-only", "unverifiable")

    @property
    def counts(self):
        return self.kind not in ("uncounted", "amd-marker")

    @property
    def unverifiable(self):
        """In host memory its markers can be read like any others."""
        return self.kind == "unverifiable" and self.transport == "directgma"

    def source(self, count, slot_time=0, options="", more="", slot=SLOT):
        """Without `slot_time` it waits for slots. `more` overrides properties."""
        rate = slot / slot_time if slot_time else 0
        options = f"kind={self.kind},signal=counter,rate={rate:.9f},{options}"
        return (
            f"directgmasrc card=sim card-options={options.rstrip(',')} "
            f"transport={self.transport} length={LENGTH} records-per-buffer={slot} "
            f"num-records={count} backlog=1M {more}"
        )


KINDS = "ideal bus vendor uncounted amd-marker marker-only unverifiable".split()
IN_APERTURE = [Card(kind) for kind in KINDS]
ON_HOST = [Card(kind, "host") for kind in [*KINDS, "host"]]
CARDS = IN_APERTURE + ON_HOST


def each(cards):
    return pytest.mark.parametrize("card", cards, ids=str)


def losses(run):
    """The first record and the count of each. An error must agree with them."""
    posted = [(loss["first"], loss["count"]) for loss in run.messages("records-lost")]
    fatal = re.match(FATAL_LOSS, "".join(run.errors[:1]))
    if fatal:
        assert posted == [(int(fatal["first"]), int(fatal["count"] or -1))]
    return posted


def ring(run):
    """The slots in the aperture, and the records in each."""
    match = re.search(r"transport=directgma, with (\d+) slots of (\d+) rec", run.log)
    assert match, "the run did not use DirectGMA"
    return int(match[1]), int(match[2])


def numbers_kept(run, count):
    """The record numbers below `count` that were not reported as lost."""
    kept = np.ones(count, bool)
    end = 0
    for first, lost in losses(run):
        assert first >= end, "losses overlap, or are out of order"
        assert lost > 0 or lost == -1
        end = first + abs(lost)
        kept[first:end] = False
    return np.flatnonzero(kept)


def read_output(length=LENGTH):
    """The records of TO_FILE. A run that fails early leaves no file."""
    path = Path("out.raw")
    data = path.read_bytes() if path.exists() else b""
    return np.frombuffer(data, "<i2").reshape(-1, length)


def assert_file_holds(numbers, length=LENGTH):
    assert_array_equal(read_output(length), counter(numbers, length))


def assert_rows_hold(numbers):
    """The least and the greatest sample of a record answer for all of them."""
    table = read_csv("out.csv")
    assert_array_equal(table["record"], numbers)
    assert_array_equal(table["min"], np.asarray(numbers) % 32768)
    assert_array_equal(table["max"], np.asarray(numbers) % 32768)


def assert_accounted(run, count, holds=assert_file_holds):
    """The run has ended well, with every record right or reported as lost."""
    run.assert_success()
    numbers = numbers_kept(run, count)
    holds(numbers)
    assert run.delivered == (len(numbers), count - len(numbers))
    assert bool(losses(run)) == any("were lost" in text for text in run.warnings)


def assert_ended_by_loss(run, holds=assert_file_holds):
    """Returns the loss."""
    assert run.status != 0
    ((first, lost),) = losses(run)
    assert f"overrun, from record {first}:" in run.errors[0]
    holds(np.arange(first))
    return first, lost


class TooFast(Exception):
    """The machine did not keep up with the card."""


def at_a_pace_that_holds(trial):
    """Calls `trial` with ever longer slot times until the machine keeps up.

    A card that runs on a clock loses records whenever the capture thread is not
    scheduled in time, which is no fault if it is reported.
    """
    for slot_time in SLOT_TIMES[:-1]:
        try:
            return trial(slot_time)
        except TooFast:
            print(f"a slot time of {slot_time} s is too short")
    return trial(SLOT_TIMES[-1])


def forgiving(card, check, *arguments):
    """An unverifiable card promises nothing once the machine falls behind."""
    try:
        return check(*arguments)
    except AssertionError as failure:
        if card.unverifiable:
            raise TooFast from failure
        raise


def run_without_loss(
    card, count, rest=TO_FILE, holds=assert_file_holds, model="", paced=False, **source
):
    """Runs a card that must deliver every record. It runs on its clock if it is
    `paced` or has no hand-back, and else as fast as it is read."""

    def trial(slot_time):
        line = f"{card.source(count, slot_time, **source)} ! {rest}"
        run = attempt(line, model=model)
        if slot_time and losses(run):
            assert_ended_by_loss(run, holds)
            raise TooFast
        forgiving(card, assert_accounted, run, count, holds)
        assert losses(run) == []
        assert run.calls["most_pending_waits"] <= 1
        return run

    return at_a_pace_that_holds(trial) if paced or not card.hands_back else trial(0)
