"""Closing a scope's window costs no result. The window is that of
tests/models/windowplugin.c, and window.py closes a real one."""

import os
import shutil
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
WINDOW = "t. ! recordscope ! testwindow"
CLOSED = "Closing a window ends the run as Ctrl-C does"


def expected_counts(n_records):
    """The maximum of each of the counter's records is its number."""
    return np.bincount(np.arange(n_records) % 32768, minlength=32768)


def start(line):
    """--gst-plugin-load would leak the plugin. It is added to a copy of the registry,
    which other suites are reading."""
    Path("plugins").mkdir()
    shutil.copy(require("CLRECORDS_WINDOW"), "plugins")
    shutil.copy(require("GST_REGISTRY"), "registry.bin")
    paths = os.pathsep.join([require("GST_PLUGIN_PATH"), os.path.abspath("plugins")])
    return Run(line, {"GST_PLUGIN_PATH": paths, "GST_REGISTRY": "./registry.bin"})


@pytest.mark.parametrize(
    "windows, event",
    [
        (WINDOW, "close"),
        ("t. ! recordscope ! queue ! testwindow", "absent"),
        (f"{WINDOW} t. ! recordscope ! bin.( testwindow )", "close"),
    ],
)
def test_it_ends_a_launch_as_ctrl_c_does(windows, event):
    with start(
        f"{CARD} ! tee name=t {ROWS} {windows} "
        f"t. ! queue ! {COUNT} ! filesink location=counts.csv "
        "t. ! queue ! clrecordaccum records=0 ! identity sleep-time=300000 "
        "! npyenc ! filesink location=sum.npy"
    ) as run:
        run.wait_for_lines("rows.csv", 3)
        run.wait_until(Path("shown").exists, "was a frame")
        Path(event).touch()
        assert run.finish().assert_success().warnings == []

    count = len(read_csv("rows.csv")["max"])
    total = counter(range(count), LENGTH).sum(axis=0, dtype=np.int64)
    assert run.delivered == (count, 0)
    assert run.infos.count(CLOSED) == 1
    assert_array_equal(read_csv("counts.csv")["count"], expected_counts(count))
    assert_array_equal(np.load("sum.npy"), [total.astype(np.float32)])


def test_it_ends_a_still_picture():
    require_elements("imagefreeze")
    Path("close").touch()
    source = file_source(counter(range(4), LENGTH))
    with start(f"{source} ! recordscope ! imagefreeze ! testwindow") as run:
        assert CLOSED in run.finish().assert_success().infos


def test_after_ctrl_c_it_is_no_second_interrupt():
    """At that, gst-launch-1.0 -e would stop waiting for a slow sink. The window's
    second frame is that of the sum."""
    with start(
        f"{CARD} ! tee name=t {ROWS} t. ! queue ! clrecordaccum records=0 "
        "! recordscope ! testwindow"
    ) as run:
        run.wait_for_lines("rows.csv", 3)
        run.wait_until(Path("shown").exists, "was a frame")
        Path("close").touch()
        assert CLOSED not in run.interrupt().assert_success().infos


def test_a_window_that_does_not_open_is_an_error():
    require_elements("hdf5sink")
    Path("absent").touch()
    Path("old.h5").write_text("An earlier run")
    with start(
        f"{file_source(counter(range(4), LENGTH))} ! tee name=t {WINDOW} "
        "t. ! queue ! hdf5sink location=old.h5 overwrite=true"
    ) as run:
        assert run.finish().errors[0] == "No window"
    assert Path("old.h5").read_bytes() == b"An earlier run"


def test_another_error_of_the_window_waits_for_the_histogram():
    with start(
        f"{CARD} ! tee name=t t. ! queue ! {COUNT} ! filesink location=counts.csv "
        f"{ROWS} {WINDOW}"
    ) as run:
        run.wait_for_lines("rows.csv", 3)
        Path("break").touch()
        assert run.finish().errors[0] == "The display failed"

    counts = read_csv("counts.csv")["count"][:32768].astype(int)
    assert counts.sum() >= 2
    assert_array_equal(counts, expected_counts(counts.sum()))
