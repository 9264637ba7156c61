"""Records and tables through the GStreamer Data Protocol, in files and on TCP."""

import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import gdp
from analyses import write_regions
from cards import losses, numbers_kept
from fields import fields_after
from files import assert_refused
from launcher import (
    Run,
    attempt,
    delay_woken_threads,
    find_port,
    launch,
    require_elements,
)
from streams import counter, read_csv

NUMBERS = np.r_[0:41, 50:52, 70:131]
TIMES = np.cumsum(np.random.default_rng(1).exponential(1e-3, len(NUMBERS)))
RECORDS = counter(NUMBERS, 16)
NAMES = ["plain", 'a "b", <c>; \\d', "µ=1", "7", "NULL"]

TIMED = "clanalyze measure=time,max"
SUMS = "clrecordaccum records=2"
TABLE = f"{TIMED} regions=regions.csv"
CARD = "directgmasrc card=sim length=16 records-per-buffer=10"


@pytest.fixture(autouse=True)
def elements(own_folder):
    require_elements("gdppay", "gdpdepay")
    write_regions("regions.csv", [(name, 0, 9, "") for name in NAMES])


def assert_same_files(first="live.csv", second="replay.csv"):
    assert Path(first).read_bytes() == Path(second).read_bytes()


def is_cut_short(run):
    return any("before its sender" in text for text in run.errors)


def record_and_replay(source, analysis):
    """Returns the first run."""
    run = attempt(
        f"{source} ! tee name=t t. ! queue ! gdppay ! filesink location=run.gdp "
        f"t. ! queue ! {analysis} ! filesink location=live.csv"
    )
    replay = attempt(
        f"filesrc location=run.gdp ! gdpdepay ! {analysis} "
        "! filesink location=replay.csv"
    )
    assert_same_files()
    assert is_cut_short(replay) == (replay.status != 0) == (run.status != 0)
    assert not is_cut_short(run)
    return run


def overrunning_card(on_overrun):
    """The whole run comes in far less time than the first buffers take."""
    return (
        f"{CARD} card-options=signal=counter,rate=100000,slots=2 backlog=1280 "
        f"num-records=2000 on-overrun={on_overrun} ! identity sleep-time=20000"
    )


def test_a_file_keeps_gaps_and_times_of_a_card():
    run = record_and_replay(overrunning_card("skip"), TIMED).assert_success()
    kept = numbers_kept(run, 2000)
    numbers, samples, times = gdp.read("run.gdp")

    assert losses(run)
    assert_array_equal(numbers, kept)
    assert samples == counter(kept, 16).tobytes()
    assert_array_equal(times, kept / 100000)
    assert_array_equal(read_csv("replay.csv")["time"], times)


def test_a_file_has_all_that_came_before_an_error():
    run = record_and_replay(overrunning_card("error"), f"{TIMED} batch=5000")
    ((first, _),) = losses(run)
    assert run.status != 0
    assert_array_equal(read_csv("replay.csv")["records"], [first])


def test_a_barrier_still_closes_batches_after_the_crossing():
    data = (
        gdp.stream(RECORDS[:5])
        + gdp.packet(gdp.CUSTOM, "GstRecordBarrierClose;")
        + gdp.buffers(RECORDS[5:8], [5, 6, 7])
    )
    launch(f"{gdp.source(data)} ! {TIMED} batch=5000 ! filesink location=out.csv")
    assert_array_equal(read_csv("out.csv")["records"], [5, 3])


def test_a_file_keeps_gaps_and_times_of_sums():
    source = f"{gdp.source(gdp.stream(RECORDS, NUMBERS, TIMES, 7))} ! {SUMS}"
    record_and_replay(source, TIMED).assert_success()
    starts = np.r_[0:40:2, 41, 43:103:2]
    assert_array_equal(read_csv("replay.csv")["record"], NUMBERS[starts] // 2)
    assert_array_equal(read_csv("replay.csv")["time"], TIMES[starts])


def test_a_file_keeps_the_times_of_a_lecroy_sequence(data):
    Path("in.trc").symlink_to(data / "lecroy/pulse_sequence.trc")
    record_and_replay("filesrc location=in.trc ! recordparse", TIMED).assert_success()
    assert (np.diff(read_csv("replay.csv")["time"]) > 0).all()


def test_a_file_keeps_a_table():
    source = gdp.source(gdp.stream(RECORDS, NUMBERS, TIMES, 7))
    record_and_replay(f"{source} ! {TABLE} output=table", "csvenc").assert_success()
    table = read_csv("replay.csv")
    assert_array_equal(table["time"], TIMES.repeat(len(NAMES)))
    assert list(table["region"]) == NAMES * len(NUMBERS)


def test_a_file_that_was_cut_short_is_an_error_after_its_records():
    source = gdp.source(gdp.stream(RECORDS, NUMBERS, TIMES, 7)[:-100])
    run = attempt(f"{source} ! npyenc on-gap=join ! filesink location=a.npy")
    assert_refused(run, "before its sender")
    assert_array_equal(np.load("a.npy"), RECORDS[:98])

    run = attempt(f"{source} ! queue ! {TIMED} batch=5000 ! filesink location=a.csv")
    assert_refused(run, "before its sender")
    assert read_csv("a.csv")["records"].sum() == 98


@pytest.mark.parametrize("size", [150, 300, 700, 900, -1])
def test_a_file_that_was_cut_anywhere_is_an_error(size):
    source = gdp.source(gdp.stream(RECORDS, NUMBERS, TIMES, 7)[:size])
    assert_refused(attempt(f"{source} ! {TIMED} ! fakesink"), "before its sender")


def test_stopping_a_receiver_is_no_error():
    with Run(
        f"-e fdsrc ! gdpdepay ! {TIMED} "
        "! filesink location=out.csv buffer-mode=unbuffered",
        stdin=subprocess.PIPE,
        bufsize=0,
    ) as run:
        run.process.stdin.write(gdp.stream(RECORDS, NUMBERS, TIMES, 7)[:-100])
        run.wait_for_lines("out.csv", 99)
        run.interrupt().assert_success()


def record_series(source, size):
    """Returns the run, which also leaves the same in one file, and the files."""
    require_elements("multifilesink", "multifilesrc")
    run = attempt(
        f"{source} ! tee name=t t. ! queue ! gdppay ! filesink location=whole.gdp "
        "t. ! queue ! gdppay ! multifilesink location=part%03d.gdp "
        f"next-file=max-size max-file-size={size}"
    )
    return run, sorted(Path().glob("part*.gdp"))


def replay(source, analysis=TIMED, output="replay.csv"):
    return attempt(f"{source} ! gdpdepay ! {analysis} ! filesink location={output}")


SERIES = "multifilesrc location=part%03d.gdp"
RUN = f"{CARD} card-options=signal=counter,rate=10000 backlog=1M num-records=60"


@pytest.mark.parametrize("size", [100, 2000, 3100])
def test_each_file_of_a_series_is_complete(size):
    run, parts = record_series(RUN, size)
    run.assert_success()
    tables = []
    for part in parts:
        replay(f"filesrc location={part}").assert_success()
        tables.append(read_csv("replay.csv"))

    assert len(parts) > 1
    assert_array_equal(np.concatenate([t["record"] for t in tables]), range(60))
    times = np.concatenate([t["time"] for t in tables])
    assert_array_equal(times, np.arange(60) / 10000)


def test_a_series_replays_as_one_stream():
    _, parts = record_series(RUN, 2000)
    analysis = f"clrecordaccum records=7 ! {TIMED} batch=3"
    replay("filesrc location=whole.gdp", analysis, "live.csv").assert_success()
    for source in SERIES, "splitfilesrc location=part*.gdp":
        replay(source, analysis).assert_success()
        assert_same_files()

    replay(f"{SERIES} stop-index=1").assert_success()
    parts[2].unlink()
    assert_refused(replay(SERIES), "a series lacks a file")
    parts[1].write_bytes(parts[1].read_bytes()[:-300])
    assert_refused(replay(f"filesrc location={parts[1]}"), "cut short")


def test_a_series_without_its_last_file_is_cut_short_from_any_source():
    _, parts = record_series(RUN, 2000)
    parts[-1].unlink()
    for source in SERIES, "splitfilesrc location=part*.gdp":
        assert is_cut_short(replay(source))


def test_only_the_series_gets_the_marks_where_a_file_may_end():
    require_elements("multifilesink")
    launch(
        f"{RUN} ! gdppay ! tee name=t t. ! queue ! filesink location=whole.gdp "
        "t. ! queue ! multifilesink location=part%03d.gdp next-file=max-size"
    )
    assert b"GstRecordsPartEnd" in Path("part000.gdp").read_bytes()
    assert b"GstRecordsPartEnd" not in Path("whole.gdp").read_bytes()


def test_a_series_rotates_by_duration():
    require_elements("multifilesink", "multifilesrc")
    launch(
        f"{CARD} card-options=signal=counter,rate=100 num-records=60 ! gdppay "
        "! multifilesink location=part%03d.gdp next-file=max-duration "
        "max-file-duration=100000000"
    )
    assert len(list(Path().glob("part*.gdp"))) > 1
    replay(SERIES).assert_success()
    assert_array_equal(read_csv("replay.csv")["record"], range(60))


def test_the_last_file_of_a_run_that_failed_says_so():
    source = gdp.source(gdp.stream(RECORDS, NUMBERS, TIMES, 7)[:-100])
    _, parts = record_series(f"{source} ! {SUMS}", 3000)
    replay(f"filesrc location={parts[0]}").assert_success()
    assert is_cut_short(replay(f"filesrc location={parts[-1]}"))


def test_a_silent_branch_hangs_nothing_and_leaves_its_caps():
    launch(
        f"{CARD} card-options=rate=0 backlog=1K num-records=6000 ! tee name=t "
        "t. ! queue ! clrecordaccum records=9000 ! gdppay ! filesink location=a.gdp "
        "t. ! queue ! fakesink"
    )
    launch("filesrc location=a.gdp ! gdpdepay ! npyenc ! filesink location=a.npy")
    assert np.load("a.npy").shape == (0, 16)


def test_times_are_not_given_to_other_records():
    data = gdp.stream(RECORDS[:0])
    for first, event in enumerate(
        [
            gdp.times_event(9, [1.0]),
            gdp.times_event(1, [1.0, 2.0]),
            gdp.packet(gdp.CUSTOM, "GstRecordsAhead, first=(guint64)2, times=5;"),
            gdp.packet(gdp.CUSTOM, "GstRecordsAhead;"),
            gdp.times_event(4, [0.1]),
            b"",
        ]
    ):
        data += event + gdp.buffers(RECORDS[:1], [first])
    launch(f"{gdp.source(data)} ! {TIMED} ! filesink location=out.csv")
    assert_array_equal(read_csv("out.csv")["time"], [*[np.nan] * 4, 0.1, np.nan])


def test_a_server_ends_although_its_own_thread_is_late():
    require_elements("tcpserversink", "tcpclientsrc")
    address = f"host=127.0.0.1 port={find_port()}"
    with Run(
        "fdsrc ! recordparse format=S16LE length=100 ! queue "
        f"! gdppay ! tcpserversink {address} async=false",
        env={"GST_DEBUG": "tcpserversink:5"},
        stdin=subprocess.PIPE,
        preexec_fn=delay_woken_threads,
    ) as server:
        server.wait_until(lambda: server.has_logged("to PLAYING"), "was a server")
        with Run(f"tcpclientsrc {address} ! gdpdepay ! fakesink") as client:
            server.wait_until(lambda: server.has_logged("added new client"), "was one")
            with server.process.stdin as pipe:
                pipe.write(bytes(2000))
            server.finish().assert_success()
            client.finish().assert_success()


@pytest.mark.parametrize(
    "sender, receiver", [(SUMS, TIMED), (f"{TABLE} output=table", "csvenc")]
)
def test_tcp(sender, receiver):
    """The server gets its records only once it has its client."""
    require_elements("tcpserversink", "tcpclientsrc")
    address = f"host=127.0.0.1 port={find_port()}"
    with Run(
        f"fdsrc ! gdpdepay ! {sender} ! tee name=t "
        f"t. ! queue ! gdppay ! tcpserversink {address} "
        f"t. ! queue ! {receiver} ! filesink location=live.csv",
        env={"GST_DEBUG": "multihandlesink:5"},
        stdin=subprocess.PIPE,
        bufsize=0,
    ) as server:

        def is_serving():
            server.process.stdin.write(gdp.packet(gdp.CUSTOM, "ping;"))
            return server.has_logged("new client, deciding")

        server.process.stdin.write(gdp.stream(RECORDS[:0]))
        server.wait_until(lambda: server.has_logged("to PLAYING"), "was a server")
        with Run(
            f"tcpclientsrc {address} ! gdpdepay ! {receiver} "
            "! filesink location=replay.csv"
        ) as client:
            server.wait_until(is_serving, "was a client")
            server.process.stdin.write(gdp.buffers(RECORDS, NUMBERS, TIMES, 7))
            server.process.stdin.close()
            server.finish().assert_success()
            assert not is_cut_short(client.finish().assert_success())

    assert_same_files()
    table = read_csv("replay.csv")
    assert np.diff(table["record"]).max() > 1
    assert np.isin(table["time"], TIMES).all()


@pytest.mark.parametrize("fails", [False, True])
def test_a_server_waits_for_a_client_that_stalls(fails):
    """The records are more than the sockets' buffers hold."""
    require_elements("tcpserversink", "tcpclientsrc")
    address = f"host=127.0.0.1 port={find_port()}"
    x = np.random.default_rng(2).integers(0, 999, (200, 100000), "<i2")
    with Run(
        "fdsrc blocksize=1000000 ! recordparse format=S16LE length=100000 "
        f"! gdppay ! tcpserversink {address} async=false",
        env={"GST_DEBUG": "tcpserversink:5"},
        stdin=subprocess.PIPE,
    ) as server:
        server.wait_until(lambda: server.has_logged("to PLAYING"), "was a server")
        with Run(
            f"tcpclientsrc {address} ! gdpdepay ! npyenc ! filesink location=a.npy"
        ) as client:
            server.wait_until(lambda: server.has_logged("added new client"), "was one")
            client.process.send_signal(signal.SIGSTOP)
            with server.process.stdin as pipe:
                pipe.write(x.tobytes() + b"cut" * fails)
            time.sleep(1.5)
            client.process.send_signal(signal.SIGCONT)
            assert (server.finish().status != 0) == fails
            assert is_cut_short(client.finish()) == fails == (client.status != 0)
    assert_array_equal(np.load("a.npy"), x)


def test_a_list_of_an_integer_and_a_decimal_can_be_replayed():
    launch(
        "directgmasrc card=sim backlog=16M channels=2 length=16 num-records=3 "
        "! application/x-records,gain=<1,0.5> ! gdppay ! filesink location=run.gdp"
    )
    assert fields_after("filesrc location=run.gdp ! gdpdepay")["gain"] == [1, 0.5]
