"""Runs many analyses side by side in one pipeline, and checks each with NumPy."""

import csv
from pathlib import Path

import reference
from cards import numbers_kept
from launcher import launch
from streams import file_source, properties, read_csv

RATE = 1e9


def write_regions(path, regions):
    with open(path, "w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("name", "from", "to", "baseline"), *regions])


def element(index, regions=None, **settings):
    """The end of a line, which writes out<index>.csv."""
    if regions:
        write_regions(f"regions{index}.csv", regions)
        settings["regions"] = f"regions{index}.csv"
    return f"clanalyze {properties(**settings)} ! filesink location=out{index}.csv"


def source(index, x, blocksize=65536, rate=RATE):
    """The queue keeps the element from gathering the buffers."""
    line = file_source(x, blocksize, f"in{index}.raw")
    return f"{line},sample-rate=(double){rate!r} ! queue"


def check(index, x, **settings):
    print(f"checking out{index}.csv")
    table = read_csv(f"out{index}.csv")
    reference.assert_table(table, reference.measures(x, **settings))
    return table


def analyse_all(cases, blocksize=65536, rate=RATE):
    """Takes pairs of records and settings, and returns their tables."""
    lines = [
        f"{source(i, x, blocksize, rate)} ! {element(i, **settings)}"
        for i, (x, settings) in enumerate(cases)
    ]
    assert launch(" ".join(lines)).warnings == []
    return [check(i, x, rate=rate, **settings) for i, (x, settings) in enumerate(cases)]


def analyse(x, blocksize=65536, rate=RATE, **settings):
    return analyse_all([(x, settings)], blocksize, rate)[0]


def assert_cuts_do_not_matter(x, blocksizes, **settings):
    lines = [
        f"{source(i, x, size)} ! {element(i, **settings)}"
        for i, size in enumerate(blocksizes)
    ]
    launch(" ".join(lines))
    check(0, x, rate=RATE, **settings)
    for i, size in enumerate(blocksizes):
        same = Path(f"out{i}.csv").read_bytes() == Path("out0.csv").read_bytes()
        assert same, f"blocks of {size} bytes give another file"


def analyse_across_losses(x, count, slot, all_settings):
    """Replays `x` in a loop, ten times as fast as it is taken. Whichever records
    are lost, the tables must be those of the others."""
    x.tofile("in.raw")
    branches = " ".join(
        f"t. ! queue ! {element(i, **settings)}"
        for i, settings in enumerate(all_settings)
    )
    run = launch(
        f"directgmasrc card=sim length={x.shape[-1]} sample-rate={RATE} "
        f"card-options=file=in.raw,rate={slot * 500},slots=2 num-records={count} "
        f"records-per-buffer={slot} backlog={4 * slot * x[0].nbytes} "
        f"on-overrun=skip ! identity sleep-time=20000 ! tee name=t {branches}"
    )
    numbers = numbers_kept(run, count)
    assert 0 < len(numbers) < count
    for i, settings in enumerate(all_settings):
        check(i, x[numbers % len(x)], numbers=numbers, rate=RATE, **settings)
