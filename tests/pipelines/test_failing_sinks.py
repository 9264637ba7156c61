"""A full disk or a closed pipe ends an endless run with the sink's error."""

import os
import time
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from launcher import Run, attempt, require_elements
from pixels import decode, panels, steps_of
from streams import read_csv

CARD = (
    "directgmasrc card=sim card-options=signal=counter,rate=0,slots=8 length=4096 "
    "records-per-buffer=4 backlog=1M"
)
LENDING_CARD = f"{CARD} transport=host zero-copy=true"
# It fails at its seventh buffer.
FILLS_UP = "filesink location=/dev/full buffer-size=200000"
# It fails at record 30, whose 4,096 clipped samples are too high for a setting.
HAS_TOO_HIGH_SETTING = (
    'clanalyze measure="setting=clipped(-1,30)" '
    "! clhistogram x=setting bins=1 range=0:1 interval=1e-6 ! fakesink"
)
PROGRAM = """
//! result int value[count]
//! run pick(records, value, length * channels) global(count)
kernel void pick (global short *x, global int *value, int stride) {
  value[get_global_id (0)] = x[get_global_id (0) * stride];
}
"""

STREAMS = {
    "throughput": f"{CARD} ! clanalyze",
    "low-latency": f"{LENDING_CARD} ! clanalyze mode=low-latency",
    "resident": f"{LENDING_CARD} ! clanalyze mode=resident",
    "program": f"{CARD} ! clanalyze program=p.cl batch=8",
    "direct program": f"{CARD} ! clanalyze program=p.cl batch=8 mode=low-latency",
    "table": f"{CARD} ! clanalyze output=table",
    "csvenc": f"{CARD} ! clanalyze output=table ! queue ! csvenc",
}
FILES = {
    **STREAMS,
    "npy of records": f"{CARD} ! npyenc",
    "npy of a table": f"{CARD} ! clanalyze output=table ! npyenc",
}


@pytest.fixture(autouse=True)
def program(own_folder):
    Path("p.cl").write_text(PROGRAM)


def assert_failed(run, words):
    assert run.status != 0
    assert words in run.errors[0]
    assert not run.warnings


@pytest.mark.parametrize("name", FILES)
def test_a_full_disk(name):
    run = attempt(f"{FILES[name]} ! filesink location=/dev/full", spy=True)
    assert_failed(run, "No space left")
    assert not run.leaks


@pytest.mark.parametrize("name", STREAMS)
def test_a_pipe_that_its_reader_closes(name):
    """The process ignores SIGPIPE, as Python does, which would else end it."""
    reader, writer = os.pipe()
    line = f"{STREAMS[name]} ! fdsink fd={writer}"
    with Run(line, pass_fds=[writer], restore_signals=False) as run:
        os.close(writer)
        with open(reader, "rb") as pipe:
            assert len(pipe.read(1000)) == 1000
        assert_failed(run.finish(), "Could not write")
    assert "Broken pipe" in run.log


@pytest.mark.parametrize(
    "failing, words",
    [
        ([f"queue ! {FILLS_UP}"], "No space left"),
        ([FILLS_UP], "No space left"),
        ([f"queue ! {FILLS_UP}"] * 2, "No space left"),
        ([f"queue ! {HAS_TOO_HIGH_SETTING}"], "give that column another name"),
    ],
)
def test_the_other_branches_keep_their_histogram_and_pictures(failing, words):
    require_elements("pngenc", "pngdec")
    png = "video/x-raw,width=400,height=240 ! pngenc ! filesink location"
    run = attempt(
        f"{CARD} ! tee name=t "
        "t. ! queue ! clanalyze measure=max output=table ! tee name=u "
        "u. ! queue ! csvenc ! filesink location=rows.csv "
        "u. ! queue ! clhistogram x=max bins=100 range=0:32768 output=table "
        "! tee name=v v. ! queue ! csvenc ! filesink location=counts.csv "
        f"v. ! queue ! histogramscope ! {png}=counts.png "
        f"t. ! queue ! recordscope ! {png}=record.png "
        + " ".join(f"t. ! {branch}" for branch in failing)
    )
    assert_failed(run, words)
    counts = read_csv("counts.csv")["count"][:100]
    maxima = read_csv("rows.csv")["max"][: int(counts.sum())]
    assert len(maxima) > 0
    assert_array_equal(counts, np.histogram(maxima, 100, (0, 32768))[0])
    histogram, record = decode("counts.png", "record.png")
    assert steps_of(*panels(histogram)).max() > 0.5
    assert len(panels(record)) == 1


def test_a_sink_that_fails_to_start_playing_waits_for_no_branch():
    """The other sink may still be paused, and then passes nothing on."""
    start = time.monotonic()
    run = attempt(
        f"{CARD} ! tee name=t t. ! queue ! fakesink "
        "t. ! queue ! fakesink state-error=paused-to-playing t. ! queue ! fakesink"
    )
    assert run.status != 0
    assert time.monotonic() - start < 20
