"""Pipeline of the Python package: runs with other settings, on one context."""

import json
import signal
from pathlib import Path

import numpy as np
import pytest

import package
import reference
from conftest import CHECKOUT
from launcher import PATIENCE, require
from package import COUNTER, as_table, assert_counted, assert_same, clrecords
from package import press_ctrl_c_when, run_script
from streams import random_records

pytestmark = package.MARKS

X = random_records(np.random.default_rng(8), "S16LE", (120, 2, 301))
FILE = "filesrc location=x.npy ! recordparse"
N_POINTS = 1000


@pytest.fixture(autouse=True)
def file(own_folder):
    np.save("x.npy", X)


def test_each_run_has_the_new_settings():
    with clrecords.Pipeline(f"{FILE} ! clrecordaccum name=sums") as pipeline:
        for settings in (
            dict(threshold=np.float64(-100), polarity="negative", records=np.int8(3)),
            dict(threshold=200, polarity="positive", average=True, records=np.int64(4)),
        ):
            pipeline.set("sums", **settings)
            reference.assert_close(pipeline.run(), reference.sums(X, **settings))
        assert pipeline.get("sums", "polarity") == "positive"

        np.save("y.npy", X[:8])
        pipeline.set("sums", threshold=None, average=None)
        pipeline.set("filesrc", location=Path("y.npy"))
        reference.assert_close(pipeline.run(), reference.sums(X[:8]))
        assert pipeline.get("sums", "stats")["records"] == 8


def test_each_array_has_its_own_description():
    with clrecords.Pipeline("queue ! clanalyze ! queue") as pipeline:
        first = pipeline.process(X, sample_rate=1e6)
        second = pipeline.process(X[5:9])

    assert first.caps["sample-rate"] == 1e6 and "sample-rate" not in second.caps
    reference.assert_table(as_table(first), reference.measures(X))
    reference.assert_table(as_table(second), reference.measures(X[5:9]))


def test_a_failed_point_does_not_spoil_the_next():
    with clrecords.Pipeline(f"{FILE} ! clanalyze") as pipeline:
        for element, name, wrong, right in [
            ("clanalyze", "measure", "medium", None),
            ("clanalyze", "cycle", 2**21, 0),
            ("clanalyze", "device", "77", None),
            ("filesrc", "location", "absent.npy", "x.npy"),
        ]:
            pipeline.set(element, **{name: wrong})
            with pytest.raises(clrecords.Error, match=f"{name}|{wrong}"):
                pipeline.run()
            pipeline.set(element, **{name: right})
            reference.assert_table(as_table(pipeline.run()), reference.measures(X))


@pytest.mark.parametrize(
    "element, settings, words",
    [
        ("queue", {}, "choose from .*queue0, queue1"),
        ("clanalyze", {"colour": 1}, "no property colour: choose from baseline"),
        ("clanalyze", {"batch": 1.5}, "does not take batch=1.5"),
        ("clanalyze", {"batch": 2**32}, "does not take batch=4294967296"),
        ("clanalyze", {"polarity": "up"}, "does not take polarity=up"),
        ("clanalyze", {"stats": 1}, "read-only"),
        ("filesrc", {"location": Path("\udce9.npy")}, "only UTF-8"),
    ],
)
def test_a_wrong_setting_is_refused(element, settings, words):
    with pytest.raises(clrecords.Error, match=words):
        clrecords.Pipeline(f"{FILE} ! queue ! queue ! clanalyze").set(
            element, **settings
        )


def test_a_refused_setting_leaves_the_others_unset():
    pipeline = clrecords.Pipeline(f"{FILE} ! clanalyze")
    with pytest.raises(clrecords.Error, match="polarity=up"):
        pipeline.set("clanalyze", batch=5, polarity="up")
    assert pipeline.get("clanalyze", "batch") == 0


def test_a_name_from_the_line_is_not_given_to_another_element():
    line = "queue name=queue1 max-size-buffers=1 ! queue max-size-buffers=2"
    pipeline = clrecords.Pipeline(line)
    assert [pipeline.get(f"queue{i}", "max_size_buffers") for i in (1, 2)] == [1, 2]


def test_settings_take_effect_together():
    """The old settings turn every sample into -1, and the new ones into -2. The new
    threshold with the old polarity would let the samples through. Converting the
    polarity to text reads the stream, so records pass while set() is half done."""
    line = f"{COUNTER},rate=0 records-per-buffer=2 ! clrecordaccum records=1"
    values = set()

    def read_on():
        for _ in range(100):
            values.update(next(sums).flat)

    class Late:
        def __str__(self):
            read_on()
            return "negative"

    with clrecords.Pipeline(line) as pipeline:
        pipeline.set("clrecordaccum", threshold=40000, fill=-1)
        sums = pipeline.stream()
        read_on()
        pipeline.set("clrecordaccum", threshold=-9, polarity=Late(), fill=-2)
        read_on()
    assert values == {-1, -2}


def test_a_stream_can_be_steered_and_stopped():
    line = f'{COUNTER},rate=0 ! clanalyze measure=max where="record>=0"'
    with clrecords.Pipeline(line) as pipeline:
        parts = []
        for rows in pipeline.stream():
            parts.append(rows)
            with pytest.raises(clrecords.Error, match="during a run"):
                pipeline.set("clanalyze", measure="min")
            with pytest.raises(clrecords.Error, match="still running"):
                pipeline.run()
            pipeline.set("clanalyze", where="record>=1e18")
            pipeline.stop()
        assert_counted(np.concatenate(parts))
        assert pipeline.get("clanalyze", "stats")["rows-kept"] == sum(map(len, parts))

        pipeline.set("directgmasrc", num_records=5e0)
        assert len(pipeline.run()) == 0


def test_closing_ends_an_open_stream():
    with clrecords.Pipeline(f"{COUNTER},rate=0") as pipeline:
        records = pipeline.stream()
        next(records)
        pipeline.close()
        assert signal.getsignal(signal.SIGINT) is signal.default_int_handler

        pipeline.set("directgmasrc", num_records=5)
        assert list(pipeline.run()[:, 0]) == list(range(5))
    assert list(records) == []


def test_closing_leaves_a_stream_that_has_not_started():
    with clrecords.Pipeline(FILE) as pipeline:
        records = pipeline.stream()
        pipeline.close()
        assert_same(np.concatenate(list(records)), X)


def test_ctrl_c_ends_a_sweep_of_streams_and_keeps_the_remaining_results():
    line = f"{COUNTER},rate=0 num-records=1000000000000 ! clanalyze measure=max"
    with clrecords.Pipeline(line) as pipeline:
        results = pipeline.stream()
        parts = [next(results)]
        signal.raise_signal(signal.SIGINT)
        with pytest.raises(clrecords.Interrupted) as stop:
            next(results)

    parts.append(stop.value.result)
    assert_counted(np.concatenate(parts))
    assert sum(map(len, parts)) == stop.value.result.stats["directgmasrc"]["records"]


def test_ctrl_c_ends_a_sweeps_loop_and_keeps_the_point():
    line = f"{COUNTER},rate=0 num-records=1000000000000 ! clanalyze measure=max"
    with clrecords.Pipeline(line) as pipeline:
        press_ctrl_c_when(lambda: pipeline.get("clanalyze", "stats")["records"] > 0)
        with pytest.raises(KeyboardInterrupt) as stop:
            pipeline.run()

    rows = stop.value.result
    assert_counted(rows)
    assert len(rows) == rows.stats["directgmasrc"]["records"]


def test_an_edited_program_is_built_again():
    source = """
        //! result int value[1]
        //! run give(value) global(1)
        #include "value.h"
        kernel void give (global int *value) { *value = VALUE; }"""
    with open("give.cl", "w") as file:
        file.write(source)
    with clrecords.Pipeline("clanalyze program=give.cl batch=120") as pipeline:
        for value in (1, 2, 1):
            with open("value.h", "w") as file:
                file.write(f"#define VALUE {value}\n")
            assert_same(pipeline.process(X)["value"], np.array([value], "<i4"))


SWEEP = """
import ctypes, json, os, re, numpy as np, clrecords

spy = ctypes.CDLL(os.environ["OPENCL_LAYERS"]).spy_count
spy.restype = ctypes.c_int64
KINDS = "clBuildProgram clCreateContext contexts queues programs kernels mems events"

def count():
    status = open("/proc/self/status").read()
    counts = {kind: spy(kind.encode()) for kind in KINDS.split()}
    counts["files"] = len(os.listdir("/proc/self/fd"))
    return counts, int(re.search(r"VmRSS:\\s*(\\d+)", status)[1])

x = np.load("x.npy").astype(int)
census = []
with clrecords.Pipeline(line) as pipeline:
    for point in range(n_points):
        pipeline.set("clrecordaccum", threshold=point)
        pipeline.set("measures", where=f"max>{point}")
        rows = pipeline.run()
        maxima = x.clip(point).reshape(-1, 4, 2, 301).sum(1).max(2).ravel()
        assert np.array_equal(rows["max"], maxima[maxima > point])
        if point % (n_points // 10) == 0 or point == n_points - 1:
            census.append(count())
print(json.dumps([census, count()]))
"""


def test_a_sweep_builds_nothing_again_and_holds_no_more():
    program = CHECKOUT / "docs/examples/histogram.cl"
    line = (
        f"{FILE} ! tee name=t t. ! queue ! clanalyze program={program} batch=60 "
        "! fakesink t. ! queue ! clrecordaccum ! clanalyze name=measures"
    )
    process = run_script(
        f"line, n_points = {line!r}, {N_POINTS}\n{SWEEP}",
        {"OPENCL_LAYERS": require("CLRECORDS_SPY"), "MALLOC_PERTURB_": "0"},
        timeout=5 * PATIENCE,
    )
    census, (closed, _) = json.loads(process.stdout)
    counts, kibibytes = zip(*census)
    print(counts[0], kibibytes)

    assert counts[0]["clCreateContext"] == 1 and counts[0]["clBuildProgram"] >= 3
    assert all(later == counts[0] for later in counts)
    assert kibibytes[-1] - kibibytes[3] < 4096
    assert {kind for kind, n in closed.items() if n} == {
        *("clBuildProgram", "clCreateContext", "files")
    }
