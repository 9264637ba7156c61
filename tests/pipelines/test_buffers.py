"""Default buffers: large for a fast stream, and prompt for a slow one."""

import re
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from cards import (
    CARDS,
    TO_FILE,
    TO_ROWS,
    Card,
    assert_accounted,
    assert_file_holds,
    assert_rows_hold,
    each,
    losses,
    ring,
)
from launcher import NO_GPU, Run, attempt, launch
from streams import read_csv

MIB = 2**20
SHOW_BUFFERS = {"GST_DEBUG": "clelement:6", "GST_DEBUG_NO_COLOR": "1"}

WITH_HAND_BACK = [card for card in CARDS if card.hands_back]

# In the aperture, each slot of this kind costs a wait on the GPU, so they stay large.
PROMPT = [card for card in WITH_HAND_BACK if card != Card("amd-marker")]
JOINED = Card("amd-marker", "host")


def source(card, length, rate, more=""):
    return (
        f"directgmasrc card=sim transport={card.transport} length={length} "
        f"card-options=kind={card.kind},signal=counter,rate={rate} {more}"
    )


def buffers(line, **options):
    """The run, and the records in each buffer that reaches a fakesink."""
    run = attempt(f"-v {line} ! fakesink silent=false", **options)
    offsets = re.findall(r"offset: (\d+), offset_end: (\d+)", run.log)
    return run, [int(end) - int(first) for first, end in offsets]


def read_logged_buffers(run):
    return [int(n) for n in re.findall(r"> (\d+) records from \d+", run.log)]


@pytest.mark.parametrize("length", [128, 1000, 6000, 50000])
@each([Card("ideal", "host"), JOINED])
def test_a_fast_stream_travels_in_megabytes(card, length):
    count = 1000 * (80 * MIB // (2000 * length) + 1)
    line = source(card, length, 0, f"num-records={count}")
    run, sizes = buffers(line)
    run.assert_success()
    assert sum(sizes) == count

    # A busy machine makes even this stream slow now and then.
    most = 8 * MIB if NO_GPU in run.log else 32 * MIB
    assert 4 * MIB <= max(sizes) * length * 2 <= most
    assert len(sizes) < 100


@each(PROMPT)
def test_a_slow_streams_records_leave_long_before_a_buffer_is_full(card):
    """A full buffer would take minutes."""
    line = f"{source(card, 3000, 10, 'backlog=64M')} ! {TO_ROWS}"
    with Run(line, model="", env=SHOW_BUFFERS) as run:
        run.wait_for_lines("out.csv", 9)
        run.interrupt().assert_success()

    assert_rows_hold(np.arange(run.delivered[0]))
    assert np.median(read_logged_buffers(run)) <= 3
    assert run.calls["most_pending_waits"] <= 1


@pytest.mark.parametrize("length, count", [(1000, 9000), (1024, 140000), (7, 100000)])
def test_joined_slots_hold_the_right_records(length, count):
    """Slots with a gap between them, a ring that wraps, and slots within a page."""
    run = launch(f"{source(JOINED, length, 0, f'num-records={count}')} ! {TO_ROWS}")
    assert_accounted(run, count, assert_rows_hold)


@each([Card("ideal", "host"), JOINED])
def test_an_unfinished_buffer_is_delivered_before_a_failure(card):
    line = source(card, 500, "0,fail-at=700", "num-records=1000")
    run = attempt(f"{line} ! {TO_FILE}")
    assert "has failed" in run.errors[0]
    assert_file_holds(np.arange(700), 500)


@each([Card("ideal", "host"), JOINED])
def test_small_buffers_do_not_use_up_the_backlog(card):
    """The backlog has room for four buffers, and downstream stalls for a second."""
    line = source(card, 1000, 200, "backlog=32M")
    stall = "identity sleep-time=1000000"
    with Run(f"{line} ! {stall} ! {TO_ROWS}") as run:
        run.wait_for_lines("out.csv", 200)
        run.interrupt().assert_success()

    assert_rows_hold(np.arange(run.delivered[0]))
    assert "The backlog is full" not in run.log


def test_unfinished_slots_keep_their_trigger_times():
    line = source(Card("ideal", "host"), 100, 50, "num-records=40")
    launch(f"{line} ! clanalyze measure=time ! filesink location=out.csv")
    assert_allclose(read_csv("out.csv")["time"], np.arange(40) / 50, atol=1e-12)


@each([Card("ideal", "host"), Card("bus")])
def test_a_sink_that_keeps_small_buffers_takes_no_slot_under_zero_copy(card):
    """The ring has five slots, and filesink keeps all that this run gives it."""
    line = source(card, 50, 20, "zero-copy=true num-records=30")
    run = launch(f"{line} ! {TO_FILE} buffer-mode=full", model="")
    assert losses(run) == []
    assert_file_holds(np.arange(30), 50)


def test_a_card_of_full_slots_warns_of_its_last_one():
    with Run(f"{source(JOINED, 100, 1000)} ! {TO_ROWS}") as run:
        run.wait_for_lines("out.csv", 2)
        run.interrupt().assert_success()

    assert_rows_hold(np.arange(run.delivered[0]))
    (warning,) = run.warnings
    assert "Up to 20 later records, in the unfinished slot" in warning


@pytest.mark.parametrize("length", [1024, 30000])
@each([Card("bus"), Card("vendor"), Card("amd-marker")])
def test_the_ring_fills_the_aperture_at_any_length(card, length):
    line = f"{source(card, length, 0, 'backlog=32M')} ! fakesink num-buffers=1"
    slots, records = ring(launch(line, model="aperture=96M"))
    assert slots * records * length * 2 > 85 * MIB


@pytest.mark.parametrize("encoder", ["", "output=table ! csvenc"])
def test_csv_of_many_rows_is_whole_and_in_order(encoder):
    """Each buffer has enough rows for all the threads that format them."""
    count = 300000
    line = source(Card("ideal", "host"), 8, 0, f"num-records={count}")
    launch(f"{line} ! clanalyze measure=min,max {encoder} ! filesink location=out.csv")
    rows = "".join(f"{i},{i % 32768},{i % 32768}\n" for i in range(count))
    assert Path("out.csv").read_text() == "record,min,max\n" + rows


@pytest.mark.parametrize("encoder", ["", "output=table ! csvenc"])
def test_csv_files_rotate_by_duration(encoder):
    line = source(Card("ideal", "host"), 100, 100, "num-records=150")
    launch(
        f"{line} ! clanalyze measure=max {encoder} ! multifilesink "
        "location=rows%03d.csv next-file=max-duration max-file-duration=300000000"
    )
    tables = [read_csv(path) for path in sorted(Path().glob("rows*.csv"))]
    assert len(tables) >= 2
    assert_array_equal(np.concatenate([t["max"] for t in tables]), np.arange(150))
