"""Records that go missing at the start, in the middle and at the end of a stream
are counted exactly, and a stream that is ended on purpose misses none."""

import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import gdp
from launcher import Run, find_port, launch, refusal, require_elements
from streams import counter, file_source, read_csv

COUNT = 200
RECORDS = counter(range(COUNT), 16)
CARD = (
    "directgmasrc card=sim card-options=signal=counter,rate=0 length=16 "
    "records-per-buffer=5 backlog=64K"
)
ROWS = "clanalyze measure=max ! filesink location=out.csv"
NPY = "npyenc ! filesink location=out.npy"
JOINED = "npyenc on-gap=join ! filesink location=out.npy"


def leaky(direction):
    """The source is done long before the first buffers are."""
    return f"queue leaky={direction} max-size-buffers=1 ! identity sleep-time=100000"


def missing(run):
    """The count in each element's warning, from upstream to downstream."""
    found = (re.match(r"(\d+) record numbers were missing", w) for w in run.warnings)
    return [int(match[1]) for match in found if match]


def rows():
    return read_csv("out.csv")["record"].astype(int)


def parsed(settings=""):
    np.save("in.npy", RECORDS)
    return f"filesrc location=in.npy ! recordparse {settings}"


def random_losses(seed):
    """The numbers that are kept, without some at the start, middle and end."""
    rng = np.random.default_rng(seed)
    kept = rng.random(COUNT) > 0.1
    kept[: rng.integers(1, 30)] = kept[-rng.integers(1, 30):] = kept[100] = False
    return np.flatnonzero(kept)


def announced(numbers):
    """A GDP stream that says it has COUNT records, and has only these."""
    start = gdp.start(gdp.caps(RECORDS) + ",parsed=true")
    end = gdp.packet(gdp.CUSTOM, "GstRecordsEnd;")
    return gdp.source(
        start
        + gdp.packet(gdp.CUSTOM, "GstRecordsFrom, record=(guint64)0;")
        + gdp.buffers(RECORDS[numbers], numbers, cut=7)[: -len(end)]
        + gdp.packet(gdp.CUSTOM, f"GstRecordsUntil, record=(guint64){COUNT};")
        + end
    )


@pytest.mark.parametrize("direction", ["upstream", "downstream"])
@pytest.mark.parametrize("sums", [1, 4])
def test_a_leaky_queue_before_an_analysis(direction, sums):
    run = launch(
        f"{CARD} num-records={COUNT} ! clrecordaccum records={sums} "
        f"! {leaky(direction)} ! {ROWS}"
    )
    assert missing(run) == [COUNT // sums - len(rows())]


@pytest.mark.parametrize("direction", ["upstream", "downstream"])
@pytest.mark.parametrize("limit", [f"num-records={COUNT}", f"num-buffers={COUNT // 5}"])
def test_a_leaky_queue_after_the_card(direction, limit):
    run = launch(f"{CARD} {limit} ! {leaky(direction)} ! {ROWS}")
    assert missing(run) == [COUNT - len(rows())]


def test_a_leaky_queue_after_sums_of_bare_records():
    source = f"{file_source(RECORDS, 128)} ! queue ! clrecordaccum records=4"
    run = launch(f"{source} ! {leaky('upstream')} ! {ROWS}")
    assert missing(run) == [COUNT // 4 - len(rows())]


@pytest.mark.parametrize("direction", ["upstream", "downstream"])
def test_a_leaky_queue_before_a_gdp_file(direction):
    require_elements("gdppay", "gdpdepay")
    launch(
        f"{CARD} num-records={COUNT} ! {leaky(direction)} "
        "! gdppay ! filesink location=run.gdp"
    )
    run = launch(f"filesrc location=run.gdp ! gdpdepay ! {ROWS}")
    assert missing(run) == [COUNT - len(gdp.read("run.gdp")[0])]


@pytest.mark.parametrize(
    "settings, count",
    [("", COUNT), ("first-record=30", COUNT - 30), ("first-record=9 num-records=7", 7)],
)
def test_a_file_whose_records_are_all_dropped(settings, count):
    source = f"{parsed(settings)} ! valve drop=true drop-mode=forward-sticky-events"
    assert missing(launch(f"{source} ! {ROWS}")) == [count]


@pytest.mark.parametrize("seed", range(3))
def test_random_losses_through_gdp_and_sums(seed):
    """The sums are recorded with gdppay, and analysed in a second run."""
    require_elements("gdppay")
    kept = random_losses(seed)
    size, step = [(4, 4), (3, 1), (2, 5)][seed]
    starts = range(0, COUNT - size + 1, step)
    whole = [i for i, at in enumerate(starts) if set(range(at, at + size)) <= set(kept)]

    run = launch(
        f"{announced(kept)} ! clrecordaccum records={size} step={step} "
        "! gdppay ! filesink location=sums.gdp"
    )
    assert missing(run) == [COUNT - len(kept)]
    run = launch(f"filesrc location=sums.gdp ! gdpdepay ! {ROWS}")
    assert_array_equal(rows(), whole)
    assert missing(run) == [len(starts) - len(whole)]


def test_a_late_tcp_client():
    """The server has sent 60 records to nobody when the client connects."""
    require_elements("gdppay", "gdpdepay", "tcpserversink", "tcpclientsrc")
    address = f"host=127.0.0.1 port={find_port()}"
    with Run(
        "fdsrc ! recordparse format=S16LE length=16 ! tee name=t "
        f"t. ! gdppay ! tcpserversink {address} async=false "
        "t. ! filesink location=sent.raw async=false",
        env={"GST_DEBUG": "tcpserversink:5"},
        stdin=subprocess.PIPE,
        bufsize=0,
    ) as server:
        server.process.stdin.write(RECORDS[:60].tobytes())
        sent = Path("sent.raw")
        server.wait_until(
            lambda: sent.exists() and sent.stat().st_size == RECORDS[:60].nbytes,
            "were 60 records sent",
        )
        with Run(f"tcpclientsrc {address} ! gdpdepay ! {ROWS}") as client:
            server.wait_until(lambda: server.has_logged("added new client"), "was one")
            with server.process.stdin as pipe:
                pipe.write(RECORDS[60:].tobytes())
            server.finish().assert_success()
            client.finish().assert_success()
    assert_array_equal(rows(), range(60, COUNT))
    assert missing(client) == [60]


@pytest.mark.parametrize(
    "line",
    [
        f"{CARD} num-buffers=3",
        f"{CARD} num-records=203 ! clrecordaccum records=0",
        f"{CARD} ! identity eos-after=4",
        f"{CARD} ! clrecordaccum records=2 ! identity eos-after=4",
        f"{CARD} num-records=20 ! queue ! identity eos-after=4 ! queue",
        f"{CARD} num-records={COUNT} ! queue ! identity eos-after=4 sleep-time=20000",
        "{file} first-record=32 num-records=40 ! clrecordaccum records=4",
        "{file} first-record=32 num-records=40 ! clrecordaccum records=3 step=1",
        "{file} ! queue ! identity eos-after=1 ! queue",
    ],
)
def test_a_stream_that_starts_or_ends_on_purpose_misses_nothing(line):
    assert launch(f"{line.format(file=parsed())} ! {ROWS}").warnings == []


def test_ctrl_c_misses_nothing():
    line = f"directgmasrc card=sim length=16 ! queue ! clrecordaccum records=1 ! {ROWS}"
    with Run(line) as run:
        run.wait_for_lines("out.csv", 20)
        run.interrupt().assert_success()
    assert run.warnings == []
    assert len(rows()) == run.delivered[0]


def test_each_file_of_a_series_misses_nothing_when_read_alone():
    require_elements("gdppay", "gdpdepay", "multifilesink")
    launch(
        f"{CARD} num-records=60 ! gdppay ! multifilesink location=part%d.gdp "
        "next-file=max-size max-file-size=3000"
    )
    parts = sorted(Path().glob("part*.gdp"))
    assert len(parts) > 2
    for part in parts:
        assert launch(f"filesrc location={part} ! gdpdepay ! {ROWS}").warnings == []


def test_a_scope_does_not_count():
    require_elements("recordscope")
    run = launch(f"{announced(random_losses(0))} ! recordscope ! fakesink")
    assert run.warnings == []


@pytest.mark.parametrize("direction", ["upstream", "downstream"])
def test_a_leaky_queue_before_npyenc(direction):
    error = refusal(f"{CARD} num-records={COUNT} ! {leaky(direction)} ! {NPY}")
    written = np.load("out.npy")
    assert f"missing, from record {len(written)} on" in error
    assert_array_equal(written, RECORDS[: len(written)])


@pytest.mark.parametrize(
    "kept, words, written",
    [
        (range(3, COUNT), "3 records are missing, from record 0 on", 0),
        (range(COUNT - 1), "1 record is missing, from record 199 on", COUNT - 1),
    ],
)
def test_npyenc_takes_a_loss_at_either_end_for_a_gap(kept, words, written):
    source = announced(np.array(kept))
    assert words in refusal(f"{source} ! {NPY}")
    assert_array_equal(np.load("out.npy"), RECORDS[:written])

    assert words in launch(f"{source} ! {JOINED}").warnings[0]
    assert_array_equal(np.load("out.npy"), RECORDS[kept])


def test_selected_records_have_their_original_numbers_and_no_gap():
    numbers = np.array([3, 40, 41, 2**40], "<u8")
    source = gdp.source(
        gdp.start(gdp.caps(RECORDS) + ",parsed=true")
        + gdp.packet(
            gdp.CUSTOM,
            "GstRecordsAhead, first=(guint64)0, "
            f"numbers=(buffer){numbers.tobytes().hex()};",
        )
        + gdp.buffers(RECORDS[:4])
    )
    assert launch(f"{source} ! {ROWS}").warnings == []
    assert_array_equal(rows(), numbers)

    (warning,) = launch(f"{source} ! {NPY}").warnings
    assert "cannot keep their original numbers" in warning
    assert_array_equal(np.load("out.npy"), RECORDS[:4])
