"""Losses. Ring and backlog last 3 ms, and every buffer stalls for 50."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import reference
from cards import losses
from launcher import attempt, launch
from streams import counter, read_csv, read_records

LENGTH = 100
SLOT = 20


def stalled(count, on_overrun, fifo=0):
    return (
        f"directgmasrc card=sim length={LENGTH} records-per-buffer={SLOT} "
        f"card-options=signal=counter,rate=40000,slots=2,fifo={fifo} "
        f"backlog={4 * SLOT * LENGTH * 2} num-records={count} "
        f"on-overrun={on_overrun} ! identity sleep-time=50000"
    )


# The last two are slow, so that they are still writing when the source fails.
BRANCHES = (
    "tee name=t "
    "t. ! queue ! filesink location=records.raw "
    "t. ! queue ! clanalyze batch=7 ! filesink location=batches.csv "
    "t. ! queue ! clrecordaccum records=3 ! clanalyze ! filesink location=blocks.csv "
    "t. ! queue ! clrecordaccum records=5 step=2 ! clanalyze "
    "! filesink location=sliding.csv "
    "t. ! queue ! clrecordaccum records=0 ! queue ! clanalyze batch=9 "
    "! identity sleep-time=100000 ! filesink location=total.csv "
    "t. ! queue ! identity sleep-time=80000 ! clanalyze ! queue "
    "! filesink location=rows.csv"
)


def assert_branches_hold(numbers):
    x = counter(numbers, LENGTH)
    assert_array_equal(read_records("records.raw", x, "S16LE"), x)

    def check(path, records, **settings):
        print("checking", path)
        reference.assert_table(read_csv(path), reference.measures(records, **settings))

    check("rows.csv", x, numbers=numbers)
    check("batches.csv", x, numbers=numbers, batch=7)
    check("total.csv", reference.sums(x, 0).values, batch=9)
    for path, records, step in [("blocks.csv", 3, 3), ("sliding.csv", 5, 2)]:
        sums = reference.sums(x, records, step, numbers=numbers).values
        check(path, sums, numbers=reference.whole_windows(numbers, records, step)[0])


def test_an_overrun_fails_after_every_branch_has_all_that_came_before():
    run = attempt(f"{stalled(0, 'error')} ! {BRANCHES}")

    assert run.status != 0
    assert "overrun" in run.errors[0]
    ((first, _),) = losses(run)
    assert first >= 2 * SLOT
    assert run.messages("records-summed") in ([], [{"count": first}])
    assert_branches_hold(np.arange(first))


def test_an_overrun_is_an_error_by_default():
    source = stalled(20000, "error").replace("on-overrun=error", "")
    run = attempt(f"{source} ! clanalyze measure=max ! filesink location=out.csv")

    assert run.status != 0
    table = read_csv("out.csv")
    assert f"from record {len(table['max'])}" in run.errors[0]
    assert_array_equal(table["max"], np.arange(len(table["max"])))


def test_a_sink_that_buffers_keeps_its_rows_through_the_error():
    """Repeated, as the sink's last write could race with the teardown."""
    for _ in range(5):
        run = attempt(
            f"{stalled(0, 'error')} ! clanalyze measure=max ! filesink location=out.csv"
        )
        ((first, _),) = losses(run)
        assert_array_equal(read_csv("out.csv")["max"], np.arange(first))


def test_skip_reports_exactly_the_gaps_and_sums_across_none():
    count = 30000
    run = launch(f"{stalled(count, 'skip')} ! {BRANCHES}")

    times_lost = np.zeros(count + 1, int)
    for first, lost in losses(run):
        assert 0 < lost <= count - first
        times_lost[first:][:lost] += 1
    assert times_lost.max() == 1
    numbers = np.flatnonzero(times_lost[:count] == 0)

    assert run.delivered == (len(numbers), count - len(numbers))
    assert any("lost" in text for text in run.warnings)
    assert run.messages("records-summed") == [{"count": len(numbers)}]
    assert_branches_hold(numbers)


@pytest.mark.parametrize("on_overrun", ["error", "skip"])
def test_a_loss_at_the_very_end_is_announced(on_overrun):
    run = attempt(f"{stalled(400, on_overrun)} ! filesink location=out.raw")

    delivered = np.fromfile("out.raw", "<i2")[::LENGTH]
    assert losses(run)
    if on_overrun == "skip":
        run.assert_success()
        assert len(delivered) + sum(lost for _, lost in losses(run)) == 400
    else:
        assert run.status != 0
        assert_array_equal(delivered, np.arange(losses(run)[0][0]))


def test_the_cards_own_memory_absorbs_a_stall():
    source = stalled(400, "error", fifo=400 * LENGTH * 2)
    run = launch(f"{source} ! filesink location=out.raw")

    assert run.delivered == (400, 0)
    assert_array_equal(np.fromfile("out.raw", "<i2")[::LENGTH], np.arange(400))


def test_a_full_card_memory_is_delivered_before_the_error():
    source = stalled(0, "error", fifo=200 * LENGTH * 2)
    run = attempt(f"{source} ! filesink location=out.raw")

    assert run.status != 0
    ((first, _),) = losses(run)
    assert first >= 200 + 2 * SLOT
    assert_array_equal(np.fromfile("out.raw", "<i2")[::LENGTH], range(first))
