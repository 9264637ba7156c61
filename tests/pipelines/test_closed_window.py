"""Closing a scope's window costs no result. The window is that of
tests/models/windowplugin.c, and window.py closes a real one."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from launcher import Run, require, require_elements
from streams import counter, file_source, read_csv

LENGTH = 8
CARD = (
    "directgmasrc card=sim card-options=signal=counter,rate=1000 backlog=4M "
    f"length={LENGTH}"
)
COUNT = "clanalyze measure=max ! clhistogram x=max bins=32768 range=0:32768"
ROWS = "t. ! queue ! clanalyze measure=max ! filesink location=rows.csv"
CLOSED = "A window was closed, which ends the run as Ctrl-C does"


def expected_counts(n_records):
    """The maximum of each of the counter's records is its number."""
    return np.bincount(np.arange(n_records) % 32768, minlength=32768)


def start(line):
    return Run(f"--gst-plugin-load={require('CLRECORDS_WINDOW')} {line}")


@pytest.mark.parametrize(
    "windows",
    [
        "t. ! recordscope ! testwindow",
        "t. ! recordscope ! queue ! testwindow",
        "t. ! recordscope ! testwindow t. ! recordscope ! bin.( testwindow )",
    ],
)
def test_it_ends_a_launch_as_ctrl_c_does(windows):
    with start(
        f"{CARD} ! tee name=t {ROWS} {windows} "
        f"t. ! queue ! {COUNT} ! filesink location=counts.csv "
        "t. ! queue ! clrecordaccum records=0 ! identity sleep-time=300000 "
        "! npyenc ! filesink location=sum.npy"
    ) as run:
        run.wait_for_lines("rows.csv", 3)
        Path("close").touch()
        assert run.finish().assert_success().warnings == []

    count = len(read_csv("rows.csv")["max"])
    total = counter(range(count), LENGTH).sum(axis=0, dtype=np.int64)
    assert run.delivered == (count, 0)
    assert CLOSED in run.infos
    assert_array_equal(read_csv("counts.csv")["count"], expected_counts(count))
    assert_array_equal(np.load("sum.npy"), [total.astype(np.float32)])


def test_it_ends_a_still_picture():
    require_elements("imagefreeze")
    Path("close").touch()
    source = file_source(counter(range(4), LENGTH))
    with start(f"{source} ! recordscope ! imagefreeze ! testwindow") as run:
        assert CLOSED in run.finish().assert_success().infos


def test_another_error_of_the_window_waits_for_the_histogram():
    with start(
        f"{CARD} ! tee name=t t. ! queue ! {COUNT} ! filesink location=counts.csv "
        f"{ROWS} t. ! recordscope ! testwindow"
    ) as run:
        run.wait_for_lines("rows.csv", 3)
        Path("break").touch()
        assert run.finish().errors[0] == "The display failed"

    counts = read_csv("counts.csv")["count"][:32768].astype(int)
    assert counts.sum() >= 2
    assert_array_equal(counts, expected_counts(counts.sum()))
