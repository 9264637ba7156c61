"""Trigger times, from cards and files, through sums, to measure=time."""

import struct
from pathlib import Path

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

import gdp
import reference
from analyses import element
from launcher import launch
from streams import counter, file_source, random_records, read_csv

NUMBERS = np.r_[3:41, 50:52, 70:131, 133:200]
TIMES = np.cumsum(np.random.default_rng(1).exponential(1e-3, len(NUMBERS))) + 86400
RECORDS = counter(NUMBERS, 16)
REGIONS = [("a", 0, 5, None), ("b", 5, 9, None), ("c", 2, 16, None)]


def run_cuts(ends, x=RECORDS, times=TIMES, cuts=(1, 23)):
    """Runs each of `ends`, given its index, at every cut. Returns their tables."""
    lines = []
    for i, cut in enumerate(cuts):
        source = gdp.source(gdp.stream(x, NUMBERS, times, cut), f"in{i}.gdp")
        lines.append(f"{source} ! tee name=t{i}")
        lines += [f"t{i}. ! queue ! {end(f'{j}-{i}')}" for j, end in enumerate(ends)]
    run = launch(" ".join(lines))
    for j in range(len(ends)):
        assert len({path.read_bytes() for path in Path().glob(f"out{j}-*.csv")}) == 1
    return run, [read_csv(f"out{j}-0.csv") for j in range(len(ends))]


def summed(settings):
    return lambda i: f"clrecordaccum {settings} ! {element(i, measure='time')}"


def measured(**settings):
    return lambda i: element(i, **settings)


def time_warnings(run):
    return [text for text in run.warnings if "trigger times" in text]


def assert_batches(table, label, size, times, rows_each):
    firsts = np.unique(NUMBERS // size) * size
    groups = [times[NUMBERS // size * size == first] for first in firsts]
    groups = [g[~np.isnan(g)] if np.isfinite(g).any() else g for g in groups]
    assert_array_equal(table["record"], firsts.repeat(rows_each))
    for name, error in (("min", 0), ("max", 0), ("mean", 1e-10), ("std", 1e-10)):
        right = np.repeat([getattr(np, name)(group) for group in groups], rows_each)
        assert_allclose(table[f"{label}_{name}"], right, rtol=0, atol=error)


def test_a_sum_has_the_time_of_its_first_record():
    windows = [(4, 4), (3, 5), (9, 2)]
    ends = [summed(f"records={n} step={step}") for n, step in windows]
    run, (*tables, total) = run_cuts([*ends, summed("records=0")])

    for table, window in zip(tables, windows):
        numbers, starts = reference.whole_windows(NUMBERS, *window)
        assert_array_equal(table["record"], numbers)
        assert_array_equal(table["time"], TIMES[starts])
    assert_array_equal(total["time"], TIMES[:1])
    assert time_warnings(run) == []


def test_with_channels_regions_and_batches():
    """The device tallies a batch of 16, and the host one of 5."""
    x = random_records(np.random.default_rng(2), "S16LE", (len(NUMBERS), 2, 16))
    common = dict(measure="time,max,again=time", regions=REGIONS)
    ends = [measured(**common, batch=size) for size in (0, 5, 16)]
    _, (rows, *batches) = run_cuts(ends, x)

    for size, table in zip((0, 5, 16), (rows, *batches)):
        for label in ("time", "again"):
            if size:
                assert_batches(table, label, size, TIMES, 6)
            else:
                assert_array_equal(table[label], TIMES.repeat(6))
        rest = {k: v for k, v in table.items() if not k.startswith(("time", "again"))}
        right = reference.measures(
            x, measure="max", regions=REGIONS, batch=size, numbers=NUMBERS
        )
        reference.assert_table(rest, right)


def test_times_that_are_known_in_part():
    times = np.where((NUMBERS // 30) % 2 == 1, np.nan, TIMES)
    ends = [summed("records=4"), measured(measure="time", batch=20)]
    run, (sums, batches) = run_cuts(ends, times=times)

    assert_array_equal(sums["time"], times[reference.whole_windows(NUMBERS, 4)[1]])
    assert_batches(batches, "time", 20, times, 1)
    assert len(time_warnings(run)) == 4


def test_unknown_times_are_nan_with_one_warning():
    run = launch(f"{file_source(RECORDS, 64)} ! queue ! {element(0, measure='time')}")
    assert_array_equal(read_csv("out0.csv")["time"], np.full(len(RECORDS), np.nan))
    assert len(time_warnings(run)) == len(run.warnings) == 1


def test_times_of_a_card():
    launch(
        "directgmasrc card=sim card-options=rate=3000,fifo=1M length=16 backlog=1M "
        f"num-records=100 records-per-buffer=7 ! {summed('records=4')(0)}"
    )
    assert_array_equal(read_csv("out0.csv")["time"], np.arange(0, 100, 4) / 3000)


def test_times_of_a_lecroy_sequence(data):
    path = data / "lecroy/pulse_sequence.trc"
    content = path.read_bytes()
    start = content.index(b"WAVEDESC")
    descriptor, text, _, size = struct.unpack_from("<4i", content, start + 36)
    times = np.frombuffer(content, "<f8", size // 8, start + descriptor + text)[::2]
    Path("in.trc").symlink_to(path)

    end = summed("records=4")(0)
    launch(f"filesrc location=in.trc ! recordparse ! {end}")
    right = (times - times[0])[:len(times) - 3:4]
    assert len(right) > 1
    assert_array_equal(read_csv("out0.csv")["time"], right)
