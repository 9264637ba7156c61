"""Ctrl-C, SIGTERM and kill -9 under gst-launch-1.0, and the order of rows and
errors. Stops by an application are in tests/check/stopping.c."""

import contextlib
import os
import re
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from launcher import Run, attempt, find_port, refusal, require_elements
from streams import caps, counter, cut_source, read_csv

LENGTH = 64
SLOW, FAST = 10, 20000
RATES = pytest.mark.parametrize("rate", [SLOW, FAST])
TO_CSV = "clanalyze measure=max ! filesink location=out.csv"
TO_NPY = "npyenc ! filesink location=out.npy"
OUTPUTS = pytest.mark.parametrize("output", [TO_CSV, TO_NPY], ids=["csv", "npy"])


def card(rate):
    return (
        f"directgmasrc card=sim card-options=signal=counter,rate={rate} "
        f"length={LENGTH}"
    )


def count_rows(path):
    """Of a file that may still be written, or may not be there yet."""
    with contextlib.suppress(OSError, ValueError, EOFError):
        if path.endswith(".npy"):
            return len(np.load(path, mmap_mode="r"))
        return max(Path(path).read_bytes().count(b"\n") - 1, 0)
    return 0


def await_rows(run, path, count=1):
    run.wait_until(lambda: count_rows(path) >= count, f"were {count} rows in {path}")


def count_right_rows(path):
    """The file must hold the counter from 0 on. Only its last line may be cut."""
    if path.endswith(".npy"):
        x = np.load(path)
        assert_array_equal(x, counter(range(len(x)), LENGTH))
        return len(x)
    header, *lines, _ = Path(path).read_text().split("\n")
    assert header == "record,max"
    assert lines == [f"{i},{i % 32768}" for i in range(len(lines))]
    return len(lines)


def assert_quiet_success(run):
    assert run.assert_success().warnings == []


# Ctrl-C.


@RATES
@OUTPUTS
def test_ctrl_c_keeps_every_record(rate, output):
    path = output[-7:]
    with Run(f"{card(rate)} ! {output}") as run:
        await_rows(run, path)
        assert_quiet_success(run.interrupt())
    assert run.delivered == (count_right_rows(path), 0)


@pytest.mark.parametrize("flag, rate", [("", SLOW), ("", FAST), ("-e", FAST)])
def test_ctrl_c_completes_sums_batches_and_pictures(flag, rate):
    require_elements("recordscope", "pngenc")
    with Run(
        f"{flag} {card(rate)} ! tee name=t t. ! queue ! {TO_CSV} "
        "t. ! queue ! clrecordaccum records=0 ! npyenc ! filesink location=sum.npy "
        "t. ! queue ! clanalyze measure=max batch=1000000000 "
        "! filesink location=batch.csv "
        "t. ! recordscope ! pngenc ! filesink location=scope.png"
    ) as run:
        await_rows(run, "out.csv", 3)
        assert_quiet_success(run.interrupt())

    count = count_right_rows("out.csv")
    total = counter(range(count), LENGTH).sum(axis=0, dtype=np.int64)
    assert run.delivered == (count, 0)
    assert_array_equal(np.load("sum.npy"), [total.astype(np.float32)])
    assert list(read_csv("batch.csv")["records"]) == [count]
    assert Path("scope.png").read_bytes().endswith(b"IEND\xaeB`\x82")


def test_ctrl_c_ends_every_source():
    with Run(f"{card(SLOW)} ! {TO_CSV} ( {card(FAST)} ! queue ! {TO_NPY} )") as run:
        await_rows(run, "out.csv")
        await_rows(run, "out.npy")
        assert_quiet_success(run.interrupt())
    delivered = sorted(map(int, re.findall(r"(?m)^Delivered (\d+)", run.log)))
    assert delivered == sorted(map(count_right_rows, ["out.csv", "out.npy"]))


def test_ctrl_c_waits_for_a_slow_sink():
    with Run(
        f"{card(0)} num-records=400 records-per-buffer=10 ! clanalyze measure=max "
        "! queue ! identity sleep-time=40000 ! filesink location=out.csv"
    ) as run:
        await_rows(run, "out.csv")
        assert_quiet_success(run.interrupt())
    assert run.delivered == (count_right_rows("out.csv"), 0)


def test_ctrl_c_gives_up_on_a_blocked_sink_and_says_so():
    """Nothing pulls from the appsink, which then takes no more."""
    require_elements("appsink")
    with Run(
        f"{card(0)} num-records=100 records-per-buffer=10 ! tee name=t "
        f"t. ! queue ! appsink max-buffers=1 t. ! queue ! {TO_CSV}"
    ) as run:
        await_rows(run, "out.csv", 100)
        run.interrupt()
    assert run.status != 0
    assert len(run.errors) == 1 and "gst-launch-1.0 -e" in run.errors[0]
    assert run.errors[0].startswith("Ctrl-C stopped the run before it had finished")
    assert "80 records, from record 20 on, on their way to appsink0" in run.errors[0]


def test_with_e_ctrl_c_outwaits_a_buffer_that_takes_very_long():
    line = f"{card(0)} num-records=10 ! tee name=t t. ! queue ! {TO_CSV} "
    late = "identity sleep-time=11500000 ! clanalyze measure=max "
    late += "! filesink location=late.csv"
    with Run(f"-e {line} t. ! queue ! {late}") as run:
        await_rows(run, "out.csv", 10)
        assert_quiet_success(run.interrupt())
    assert count_right_rows("late.csv") == 10


def test_ctrl_c_ends_a_still_picture():
    require_elements("recordscope", "imagefreeze")
    with Run(
        f"{card(SLOW)} ! tee name=t t. ! queue ! {TO_CSV} "
        "t. ! recordscope ! imagefreeze ! fakesink sync=true",
        {"GST_DEBUG": "clrun:4"},
    ) as run:
        await_rows(run, "out.csv")
        assert_quiet_success(run.interrupt())
    assert "The run has ended" in run.log


SUM_OF_ALL = (
    f"tee name=t t. ! queue ! {TO_CSV} "
    "t. ! queue ! clrecordaccum records=0 ! npyenc ! filesink location=sum.npy"
)


def assert_sum_of_all_rows():
    """Returns how many there are."""
    count = count_right_rows("out.csv")
    total = counter(range(count), LENGTH).sum(axis=0, dtype=np.int64)
    assert_array_equal(np.load("sum.npy"), [total.astype(np.float32)])
    return count


@pytest.mark.parametrize("kind", ["npy", "bare"])
def test_ctrl_c_in_the_middle_of_a_record_from_a_pipe(kind):
    x = counter(range(10), LENGTH)
    np.save("in.npy", x)
    data = Path("in.npy").read_bytes() if kind == "npy" else x.tobytes()
    reader = "recordparse" if kind == "npy" else caps(x)
    with Run(f"fdsrc ! {reader} ! {SUM_OF_ALL}", stdin=subprocess.PIPE) as run:
        with run.process.stdin as pipe:
            pipe.write(data[:-3 * x[0].nbytes - 5])
            pipe.flush()
            await_rows(run, "out.csv", 6)
            assert_quiet_success(run.interrupt())
    assert assert_sum_of_all_rows() == 6


@pytest.mark.parametrize("output", [SUM_OF_ALL, TO_NPY, "recordscope ! fakesink"])
def test_ctrl_c_before_a_pipe_has_given_anything(output):
    require_elements(output.split()[0])
    line = f"fdsrc ! recordparse ! {output}"
    with Run(line, stdin=subprocess.PIPE) as run, run.process.stdin:
        run.wait_until(lambda: run.has_logged("Got message"), "was a main loop")
        run.interrupt().assert_success()


@pytest.mark.parametrize("reader", ["recordparse", "queue ! recordparse"])
def test_ctrl_c_in_the_middle_of_a_file(reader):
    count = 400000
    np.save("in.npy", counter(range(count), LENGTH))
    with Run(
        f"filesrc location=in.npy blocksize=100000 ! {reader} "
        f"! identity sleep-time=300000 ! {SUM_OF_ALL}"
    ) as run:
        await_rows(run, "out.csv")
        assert_quiet_success(run.interrupt())
    assert 0 < assert_sum_of_all_rows() <= count


def test_ctrl_c_at_a_receiver():
    require_elements("gdppay", "tcpserversrc")
    address = f"host=127.0.0.1 port={find_port()}"
    with Run(f"tcpserversrc {address} ! gdpdepay ! {SUM_OF_ALL}") as receiver:
        receiver.wait_until(lambda: receiver.has_logged("Got message"), "was a server")
        with Run(f"{card(100)} ! gdppay ! tcpclientsink {address}"):
            await_rows(receiver, "out.csv")
            assert_quiet_success(receiver.interrupt())
    assert assert_sum_of_all_rows() > 0


# SIGTERM and kill -9.


@RATES
@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_a_killed_run_loses_at_most_a_second(rate, ending):
    """The card's clock had passed the last row seen by the time it was seen."""
    with Run(
        f"{card(rate)} ! tee name=t t. ! queue ! {TO_CSV} t. ! queue ! {TO_NPY}"
    ) as run:
        await_rows(run, "out.csv")
        seen = count_rows("out.csv")
        time.sleep(1.5)
        run.process.send_signal(ending)
        assert run.process.wait() == -ending
    for path in "out.csv", "out.npy":
        assert count_right_rows(path) >= seen + 0.5 * rate


def test_rows_of_a_silent_stream_reach_every_kind_of_sink():
    require_elements("gdppay", "multifilesink")
    x = counter(range(5), LENGTH)
    with open("fd.csv", "wb") as file, Run(
        f"fdsrc ! {caps(x)} ! clanalyze measure=max output=table ! tee name=t "
        "t. ! queue ! filesink location=table.raw "
        "t. ! queue ! gdppay ! queue ! filesink location=table.gdp "
        "t. ! queue ! csvenc ! tee name=u "
        "u. ! ( queue ! filesink location=bin.csv ) "
        f"u. ! queue ! fdsink fd={file.fileno()} "
        "u. ! queue ! multifilesink location=part%d.csv next-file=max-size "
        "u. ! queue ! filesink location=chosen.csv buffer-mode=full",
        stdin=subprocess.PIPE,
        pass_fds=[file.fileno()],
    ) as run, run.process.stdin as pipe:
        pipe.write(x.tobytes())
        pipe.flush()
        for path in "bin.csv", "fd.csv", "part0.csv":
            await_rows(run, path, 5)
        run.wait_until(lambda: os.path.getsize("table.raw") > 0, "was a table")
        table = Path("table.raw").read_bytes()
        run.wait_until(lambda: table in Path("table.gdp").read_bytes(), "was GDP")
        run.process.kill()
    assert os.path.getsize("chosen.csv") == 0


# Errors.

SLOW_BRANCH = "queue ! identity sleep-time=30000"


@pytest.mark.parametrize("sums", ["records=1", "records=24"])
def test_rows_come_before_the_error_of_a_failed_job(sums):
    """From some job on, the driver says that each has failed."""
    x = counter(range(960), LENGTH)
    line = (
        f"{cut_source(x, 8 * x[0].nbytes)} ! identity sleep-time=2000 "
        f"! clrecordaccum {sums} ! clanalyze measure=max ! tee name=t "
        "t. ! queue ! filesink location=fast.csv "
        f"t. ! {SLOW_BRANCH} ! filesink location=slow.csv"
    )
    # The model counts only the first poll of each event, however late its job ends.
    run = attempt(line, model="", fail="clGetEventInfo:160+")
    assert "CL_OUT_OF_RESOURCES" in run.errors[0]
    assert count_rows("fast.csv") > 0
    assert Path("slow.csv").read_text() == Path("fast.csv").read_text()


def test_an_error_waits_for_the_other_branches():
    x = counter(range(160), LENGTH)
    run = attempt(
        f"{cut_source(x, 4 * x[0].nbytes)} ! tee name=t "
        f"t. ! {SLOW_BRANCH} ! {TO_NPY} t. ! queue ! {TO_CSV}",
        fail="clEnqueueNDRangeKernel:20",
    )
    assert "CL_OUT_OF_RESOURCES" in run.errors[0]
    assert count_right_rows("out.npy") >= count_right_rows("out.csv") > 20


def test_records_come_before_the_error_of_a_failed_download():
    x = counter(range(160), LENGTH)
    run = attempt(
        f"{cut_source(x, 4 * x[0].nbytes)} ! clrecordaccum records=1 ! npyenc "
        f"! {SLOW_BRANCH} ! filesink location=out.npy",
        fail="clEnqueueReadBuffer:4",
    )
    assert "CL_OUT_OF_RESOURCES" in run.errors[0]
    assert_array_equal(np.load("out.npy"), x[:12])


def test_a_value_out_of_range_ends_the_launch():
    error = refusal(f"{card(SLOW)} ! clrecordaccum records=-1 ! fakesink")
    assert error == (
        "records=4294967295 (or -1) is outside the range from 0 to 1073741824"
    )
