"""A file stands in for the card, whole or shared out, in flat memory."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import reference
from files import lecroy, npy, send, text, wavedump
from launcher import launch, peak_memory, refusal
from streams import random_records, read_csv

JOB = "clrecordaccum records=4 ! clanalyze ! filesink location=out.csv"
SIM = "directgmasrc card=sim card-options=file=input,rate=0 backlog=32M"


def table(content, settings="", way="file"):
    send(content, f"recordparse {settings} ! {JOB}", way).assert_success()
    return Path("out.csv").read_text()


def test_card_file_pipe_and_joined_slices_give_one_table():
    x = random_records(np.random.default_rng(1), "S16LE", (200, 2, 6000))
    whole = table(npy(x))
    expected = reference.measures(reference.sums(x).values)
    reference.assert_table(read_csv("out.csv"), expected)

    launch(f"{SIM} num-records=200 ! {JOB}")
    assert Path("out.csv").read_text() == whole
    assert table("input", way="pipe") == whole
    first, second = (
        table("input", f"first-record={n} num-records=120") for n in (0, 120)
    )
    assert first + second.split("\n", 1)[1] == whole


@pytest.mark.parametrize(
    "content, settings, way",
    [
        (b"", "format=S16LE length=100", "pipe"),
        (npy(np.empty((0, 100), "<i2")), "", "file"),
    ],
    ids=["bare", "npy"],
)
def test_no_records_give_a_header(content, settings, way):
    assert table(content, settings, way) == "record,mean,std,min,max,argmax\n"


X = np.arange(70, dtype="<i2").reshape(7, 10) + 100


@pytest.mark.parametrize(
    "content, dtype",
    [
        (lecroy(X.astype(">i2")), "<i2"),
        (wavedump(X, [0, 1, 5, 6, 7, 90, 92]), "<u2"),
        (npy(X[:2]) + X[2:].tobytes(), "<i2"),
        (text(X), "<f4"),
    ],
    ids=["lecroy", "wavedump", "killed", "text"],
)
def test_the_simulator_loops_over_any_format(content, dtype):
    Path("input").write_bytes(content)
    launch(f"{SIM} num-records=30 records-per-buffer=4 ! filesink location=out.raw")
    assert_array_equal(np.fromfile("out.raw", dtype), X[np.arange(30) % 7].ravel())


def test_the_simulator_refuses_a_length_that_contradicts_its_file():
    Path("input").write_bytes(npy(X))
    assert "length=11 contradicts" in refusal(f"{SIM} length=11 ! fakesink")


@pytest.mark.parametrize(
    "content, words",
    [
        (X.tobytes()[:-2], "18 bytes left over"),
        (npy(X)[:-20], "truncated"),
        (2 * npy(X), "several files joined"),
    ],
    ids=["bare", "npy", "joined"],
)
def test_the_simulator_refuses_a_file_that_it_would_replay_in_part(content, words):
    Path("input").write_bytes(content)
    assert words in refusal(f"{SIM} length=10 num-records=9 ! fakesink")


def read_with_peak(content, size, between):
    Path("input").write_bytes(content)
    peak = peak_memory(f"filesrc location=input {between} ! recordparse", size)
    Path("input").unlink()
    return peak


@pytest.mark.parametrize(
    "write, dtype, count, between",
    [
        (npy, "<i2", 3000, "blocksize=65536 ! queue max-size-buffers=2"),
        (lambda x: npy(x.reshape(1000, -1).T), "<i2", 5000, ""),
        (wavedump, "<u2", 3000, ""),
        (lambda x: (b"0.00000," * 1000 + b"\n") * len(x), "<f4", 700, ""),
    ],
    ids=["pushed", "fortran", "wavedump", "text"],
)
def test_ten_times_the_file_takes_no_more_memory(write, dtype, count, between):
    small, large = (
        read_with_peak(write(x), x.nbytes, between)
        for x in (np.zeros((n, 1000), dtype) for n in (count, 10 * count))
    )
    assert large < small + 20e6
