"""A full disk or a closed pipe ends an endless run with the sink's error."""

import os
from pathlib import Path

import pytest

from launcher import Run, attempt

CARD = (
    "directgmasrc card=sim card-options=signal=counter,rate=0,slots=8 length=4096 "
    "records-per-buffer=4 backlog=1M"
)
LENDING_CARD = f"{CARD} transport=host zero-copy=true"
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
