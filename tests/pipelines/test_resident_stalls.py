"""No wait for the resident kernel is unbounded, whether it stays running, as for
mode=resident, or is launched for each record, as for mode=low-latency on a GPU."""

import signal
import subprocess
import time
from pathlib import Path

import pytest

from launcher import Run, attempt, launch
from streams import caps, counter
from test_modes import FALL_BACK, assert_counts, sharing, single_records

RECORDS = counter(range(5), 1001)
ANALYSIS = "measure=max ! filesink location=out.csv buffer-mode=unbuffered"
SUMS = "clrecordaccum records=1 !"
STALLS = [("resident", "start"), ("resident", "call"), ("low-latency", "start")]


def stalling(how, timeout):
    return sharing("nvidia", CL_STALL=how, GST_CL_RESIDENT_TIMEOUT=str(timeout))


def start(mode, how, before=""):
    """Starts a pipeline that reads its records from the test."""
    return Run(
        f"fdsrc ! {caps(RECORDS)} ! {before} clanalyze mode={mode} {ANALYSIS}",
        env=stalling(how, 1),
        stdin=subprocess.PIPE,
        bufsize=0,
    )


def feed(run, numbers):
    for number in numbers:
        run.process.stdin.write(RECORDS[number].tobytes())
        run.wait_for_lines("out.csv", number + 2)


def stall(run, mode, how):
    Path("stall").touch()
    if mode == "resident":
        # A second launch comes once the last one that can answer has ended.
        count = 1 if how == "call" else 2
        run.wait_until(lambda: run.has_logged("stalled", count), "was a stalled launch")


@pytest.mark.parametrize("mode, how", STALLS)
def test_a_kernel_that_never_starts_is_an_error(mode, how):
    Path("stall").touch()
    run = attempt(
        f"{single_records(5)} ! clanalyze mode={mode} {ANALYSIS}",
        env=stalling(how, 0.05),
    )
    assert run.status != 0
    assert run.errors[0].startswith(f"mode={mode} failed, so try ")
    assert "has not started after 0.6 s" in run.errors[0]
    assert run.warnings == []


@pytest.mark.parametrize(
    "before, mode, how, words",
    [
        ("", "resident", "start", "has not answered after 1 s"),
        ("", "low-latency", "start", "has not answered after 1 s"),
        (SUMS, "low-latency", "start", "has not answered after 1 s"),
        ("", "resident", "answer", "it gave no answer"),
        ("", "low-latency", "answer", "it gave no answer"),
        (SUMS, "low-latency", "answer", "it gave no answer"),
    ],
)
def test_a_kernel_that_stops_answering_is_an_error_after_the_rows(
    before, mode, how, words
):
    with start(mode, how, before) as run:
        feed(run, range(3))
        stall(run, mode, how)
        run.process.stdin.write(RECORDS[3].tobytes())
        run.process.stdin.close()
        run.finish()
    assert run.status != 0
    assert words in run.errors[0]
    assert_counts(3)


@pytest.mark.parametrize("mode, how", STALLS)
def test_a_kernel_that_never_ends_does_not_hold_up_the_teardown(mode, how):
    with start(mode, how) as run:
        feed(run, range(3))
        stall(run, mode, how)
        run.process.stdin.close()
        run.finish().assert_success()
    assert "stalled" in run.log
    assert_counts(3)


def test_a_suspended_process_does_not_time_out():
    with start("resident", "start") as run:
        feed(run, range(3))
        stall(run, "resident", "start")
        run.process.stdin.write(RECORDS[3].tobytes())
        time.sleep(0.1)
        run.process.send_signal(signal.SIGSTOP)
        time.sleep(1.1)
        run.process.send_signal(signal.SIGCONT)
        time.sleep(0.2)
        assert not run.has_logged("has not answered")


def test_other_work_on_the_device_goes_on_beside_a_kernel_that_stays():
    """The source's uploads need the device before any record reaches clanalyze."""
    launch(
        "directgmasrc card=sim card-options=signal=counter,rate=0 length=1001 "
        f"num-records=5 records-per-buffer=1 ! clanalyze mode=resident {ANALYSIS}"
    )
    assert_counts(5)


def test_a_wrong_timeout_is_named():
    run = launch(
        f"{single_records(5)} ! clanalyze mode=resident {ANALYSIS}",
        env=dict(GST_CL_RESIDENT_TIMEOUT="2,5"),
    )
    assert_counts(5)
    assert run.warnings[0].startswith(f"{FALL_BACK} GST_CL_RESIDENT_TIMEOUT is not")
