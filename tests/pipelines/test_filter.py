"""clrecordfilter with a chain, as an element among others. test_filter_steps.py checks
its numbers, and tests/check/chain.c its grammar and caps."""

import re
from pathlib import Path

import numpy as np
import pytest

import filters as f
import gdp
from fields import fields_after
from launcher import attempt, launch, refusal
from streams import card_source, file_source, random_records, read_csv

X = random_records(np.random.default_rng(1), "S16LE", (12, 2, 50))
BASELINE = 'clrecordfilter chain="baseline(0:9)"'
NO_DOUBLES = {"spy": True, "env": {"CL_SPY_DEVICE": "no-doubles"}}


def assert_filtered(output, x, chain):
    expected, allowed = f.expect(x, chain)
    y = np.frombuffer(output, "<f4").reshape(expected.shape)
    assert (abs(y - expected).max((1, 2)) <= allowed).all()


@pytest.mark.parametrize("mode", ["throughput", "low-latency"])
def test_records_keep_their_numbers_and_times(mode):
    numbers, times = [*range(5), *range(9, 16)], np.arange(12) * 0.5
    source = gdp.source(gdp.stream(X, numbers, times, cut=3))
    run = launch(
        f"{source} ! {BASELINE} mode={mode} ! gdppay ! filesink location=o.gdp"
    )
    found, samples, found_times = gdp.read("o.gdp")
    assert (found, found_times) == (numbers, list(times))
    assert_filtered(samples, X, [f.baseline((0, 9))])
    assert ["4 record numbers" in warning for warning in run.warnings] == [True]


def test_selected_records_keep_their_original_numbers():
    launch(
        f"{file_source(X)} ! clrecordselect where=record%3==1 ! {BASELINE} "
        "! clanalyze measure=top=max@1 ! filesink location=o.csv"
    )
    table = read_csv("o.csv")
    assert list(table["record"]) == [1, 4, 7, 10]
    expected = f.expect(X[1::3], [f.baseline((0, 9))])[0][:, 1].max(1)
    np.testing.assert_allclose(table["top"], expected, rtol=1e-6)


def test_the_caps_reach_downstream():
    source = f"{file_source(X)},sample-rate=4.0,origin=-1.0,gain=0.5,offset=3,mine=kept"
    assert fields_after(
        f'{source} ! clrecordfilter chain="baseline(0:9),crop(6:)"'
    ) == {
        "sample-rate": 4,
        "origin": 0.5,
        "gain": 0.5,
        "offset": 0,
        "mine": "kept",
    }


def test_a_baseline_is_taken_from_the_exact_sums():
    """The sums are near 2^25, where floats are 4 apart."""
    x = np.random.default_rng(2).integers(32760, 32768, (1100, 40)).astype("<i2")
    launch(
        f"{file_source(x)} ! clrecordaccum records=1100 "
        '! clrecordfilter chain="baseline(0:1)" ! filesink location=o.raw'
    )
    sums = x.sum(0, dtype=int)
    assert list(np.fromfile("o.raw", "<f4")) == list(sums - sums[0])


def test_each_pass_has_its_time():
    chain = "baseline(0:9),delta(1),delta(2)@1"
    run = launch(f'{file_source(X)} ! clrecordfilter chain="{chain}" ! fakesink')
    (summary,) = [text for text in run.infos if text.startswith("Device time")]
    passes = re.findall(r"[:;] (.*?) ([\d.]+) ms in (\d+) launch", summary)
    assert [(name, int(launches)) for name, _, launches in passes] == [
        ("baseline(0:9),delta(1) for channel 0", 2),
        ("baseline(0:9),delta(1) for channel 1", 2),
        ("delta(2)@1 for channel 1", 1),
    ]
    assert sum(float(time) for _, time, _ in passes) > 0


def test_records_stay_on_the_device_and_nothing_leaks():
    x = np.tile(X, (20, 1, 1))
    line = f"{card_source(x, 8)} ! {BASELINE} ! clanalyze measure=max ! fakesink"
    run = launch(line, spy=True)
    assert run.calls["bytes_to_host"] < x.nbytes / 2
    assert run.leaks == {}


def test_it_follows_the_rules_of_amds_driver():
    source = card_source(X, 4).replace("rate=0", "rate=0,kind=bus")
    launch(f"{source} transport=directgma ! {BASELINE} ! filesink location=o", model="")
    assert_filtered(Path("o").read_bytes(), X, [f.baseline((0, 9))])


def test_a_device_without_doubles():
    chain = [f.baseline((0, 30)), f.rebin(2)]
    f.check([(X, chain)], **NO_DOUBLES)
    line = f"{file_source(X)},gain=0.0007 ! clrecordfilter chain=calibrate"
    assert fields_after(line, **NO_DOUBLES) == {}
    line = f'{file_source(X)} ! clrecordfilter chain="delta(1),smooth(3)" ! fakesink'
    assert "step 2, smooth(3): it needs doubles" in refusal(line, **NO_DOUBLES)


@pytest.mark.parametrize(
    "settings, words",
    [
        ("", "neither chain nor program is set"),
        ("chain=envelope program=p.cl", "chain and program are both set"),
        ("chain=envelope batch=5", "only a program has batches"),
        (
            'chain="delta(1),tophat(51)"',
            "chain=delta(1),tophat(51): step 2, tophat(51)",
        ),
    ],
)
def test_mistakes_are_errors_before_any_data_flows(settings, words):
    run = attempt(f"{card_source(X)} ! clrecordfilter {settings} ! filesink location=o")
    assert run.status != 0 and words in run.errors[0]
    assert Path("o").read_bytes() == b""


def test_a_failed_launch_is_an_error_after_the_good_records():
    source = gdp.source(gdp.stream(X, cut=4))
    line = f"{source} ! {BASELINE} ! filesink location=o"
    run = attempt(line, fail="clEnqueueNDRangeKernel:6")
    assert "clEnqueueNDRangeKernel" in run.errors[0]
    assert_filtered(Path("o").read_bytes(), X[:4], [f.baseline((0, 9))])
    assert run.leaks == {}


@pytest.mark.parametrize(
    "fail",
    [
        "clCreateCommandQueue:4",
        "clCreateBuffer:2",
        "clCreateKernel:2",
        "clCreateBuffer:6",
        "clEnqueueNDRangeKernel:2",
        "clFlush:7+",
    ],
)
def test_a_failing_driver_is_an_error(fail):
    line = f"{gdp.source(gdp.stream(X, cut=1))} ! {BASELINE} ! filesink location=o"
    # On a CPU, a filter has no queue of its own.
    env = {"CL_SPY_DEVICE": "gpu"} if "Queue" in fail else {}
    run = attempt(line, fail=fail, env=env)
    assert run.calls["failures"] > 0 and run.status != 0
    assert "CL_OUT_OF_RESOURCES" in run.errors[0]
    assert run.leaks == {}
