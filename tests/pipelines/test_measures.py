"""clanalyze: its measures, batches and both kinds of output."""

import re
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import reference
from launcher import LOG_CAPS, launch
from streams import (
    FORMATS,
    cut_source,
    file_source,
    properties,
    random_records,
    read_csv,
)

PLAIN = "mean,std,min,max,argmin,argmax,rms,area,baseline,clipped(10,100)"
ALL = PLAIN + ",noise"


def analyse(x, blocksize=65536, **settings):
    """Checks the table against NumPy's, and returns it."""
    run = launch(
        f"{cut_source(x, blocksize)} ! clanalyze {properties(**settings)} "
        "! filesink location=out.csv"
    )
    assert run.warnings == []
    table = read_csv("out.csv")
    reference.assert_table(table, reference.measures(x, **settings))
    return table


def noise(format, *shape):
    return random_records(np.random.default_rng(shape), format, shape)


def test_the_default_columns():
    table = analyse(noise("S16LE", 5, 1000))
    assert list(table) == ["record", "mean", "std", "min", "max", "argmax"]


@pytest.mark.parametrize("format", FORMATS)
def test_every_measure_of_every_format(format):
    measure = ALL if format == "F32LE" else ALL + ",rails=clipped"
    analyse(noise(format, 9, 6001), measure=measure, baseline="0:500")


@pytest.mark.parametrize("polarity", ["positive", "negative"])
@pytest.mark.parametrize(
    "baseline", [-12.25, "-100:", "5:6", ":10+500:600+-3:", "0:100+50:150+60:70"]
)
def test_baseline_and_polarity(baseline, polarity):
    measure = ALL if isinstance(baseline, str) else PLAIN
    x = noise("S16LE", 6, 1001)
    analyse(x, measure=measure, baseline=baseline, polarity=polarity)


def test_a_range_limits_all_that_its_measure_sees():
    spans = ["100:200", ":1", "-1:", "-300:-7", "333:", ":"]
    names = ["mean", "std", "max", "argmin", "argmax", "area", "clipped"]
    measure = ",".join(
        f"{name}_{i}={name}[{span}]" for name in names for i, span in enumerate(spans)
    )
    analyse(
        noise("S16LE", 4, 1001),
        measure=measure + ",baseline[10:30],noise[-991:500]",
        baseline="0:50+490:510",
    )


@pytest.mark.parametrize("polarity", ["positive", "negative"])
def test_of_equal_extremes_the_first_counts(polarity):
    x = np.zeros((3, 49999), "<i2")
    x[0, [777, 778, 1033, 40000]] = 9
    x[0, [33000, 33256, 49998]] = -9
    x[1, -1] = 1
    table = analyse(x, measure="argmin,argmax,late=argmax[1034:]", polarity=polarity)
    assert table["argmax"][0] == (777 if polarity == "positive" else 33000)


def test_the_baseline_keeps_its_fraction():
    x = np.tile(np.array([100, 101], "<i2"), (2, 500))
    table = analyse(x, measure="baseline,area,noise", baseline="0:100")
    assert list(table["baseline"]) == [100.5, 100.5]
    assert list(table["area"]) == [0, 0]


def test_clipping_is_counted_from_the_raw_code():
    x = np.full((2, 500), 15000, "<u2")
    x[0, 200:207] = 0
    x[1, 200:207] = 1
    table = analyse(
        x,
        measure="clipped,bits14=clipped(0,16383),max",
        baseline="0:100",
        polarity="negative",
    )
    assert list(table["clipped"]) == list(table["bits14"]) == [7, 0]


@pytest.mark.parametrize("baseline", [0, 3000000.1, "0:10000"])
@pytest.mark.parametrize("dtype", ["<i4", "<f4"])
def test_small_noise_on_a_large_baseline(dtype, baseline):
    x = np.random.default_rng(1).normal(3000000, 30, (4, 50000)).astype(dtype)
    analyse(x, measure=ALL if isinstance(baseline, str) else PLAIN, baseline=baseline)


def test_s32le_samples_keep_all_their_bits():
    x = np.random.default_rng(2).integers(2**31 - 100, 2**31, (3, 3000)).astype("<i4")
    analyse(x, measure=ALL + ",rails=clipped", baseline="0:100")


def test_an_outlier_does_not_spoil_the_spread():
    x = np.random.default_rng(3).normal(3000000, 30, (3, 50000)).astype("<f4")
    x[0, 0] = x[1, 25000] = x[2, -1] = 0
    analyse(x, measure=ALL + ",quiet=std[1:20000]", baseline="1:1000")


@pytest.mark.parametrize("scale", [1e-30, 1e30])
def test_floats_whose_squares_leave_the_floats(scale):
    x = (noise("F32LE", 3, 1000) * scale).astype("<f4")
    analyse(x, measure=ALL, baseline="0:100")


@pytest.mark.parametrize("baseline", [0, "0:100"])
@pytest.mark.parametrize("polarity", ["positive", "negative"])
def test_nan_and_infinity_are_as_in_numpy(polarity, baseline):
    x = noise("F32LE", 9, 3000)
    x[0, [700, 2000]] = np.nan
    x[1, [700, 2000]] = np.inf
    x[2, 2999] = -np.inf
    x[3, 300], x[3, 900] = np.inf, -np.inf
    x[4, 300], x[4, 900] = np.inf, np.nan
    x[5] = np.nan
    x[6, 0] = np.nan
    x[7, 0] = np.inf
    measure = PLAIN + ",clean=mean[1000:1500]"
    analyse(x, measure=measure, baseline=baseline, polarity=polarity)
    assert not re.search(r"-nan|NaN|NAN", Path("out.csv").read_text())


@pytest.mark.parametrize("channels", [2, 64])
def test_each_channel_has_a_row(channels):
    table = analyse(noise("S16LE", 5, channels, 301), measure=ALL, baseline="0:30")
    assert list(table)[:2] == ["record", "channel"]


def test_the_longest_record():
    x = np.zeros((1, 2**24), "<i2")
    x[0, -1] = 5
    launch(
        f"{file_source(x)} ! clanalyze measure=area,argmax ! filesink location=out.csv"
    )
    assert Path("out.csv").read_text() == "record,area,argmax\n0,5,16777215\n"


@pytest.mark.parametrize("batch, channels", [(1, 1), (7, 1), (10, 3), (1000, 2)])
def test_a_batch_gives_one_row(batch, channels):
    x = noise("S16LE", 30, channels, 100)
    analyse(x, blocksize=777, measure="mean,peak=max,argmax", batch=batch)


def test_a_batch_skips_nan():
    x = noise("F32LE", 9, 100)
    x[[1, 3, 4, 5], 50] = np.nan
    table = analyse(x, measure="mean", batch=3)
    assert list(table["records"]) == [3, 3, 3]
    assert list(np.isnan(table["mean_mean"])) == [False, True, False]


@pytest.mark.parametrize(
    "batch, columns",
    [
        (None, "record:int64,channel:int64,top:float64,argmax:int64"),
        (
            4,
            "record:int64,channel:int64,records:int64,"
            "top_mean:float64,top_std:float64,top_min:float64,top_max:float64,"
            "argmax_mean:float64,argmax_std:float64,argmax_min:int64,argmax_max:int64",
        ),
    ],
    ids=["rows", "batches"],
)
def test_a_table_holds_exactly_what_the_csv_reads_back_as(batch, columns):
    x = noise("F32LE", 10, 2, 500)
    settings = dict(measure="top=max,argmax", baseline="0:7", batch=batch)
    csv = analyse(x, **settings)
    launch(
        f"{file_source(x)} ! clanalyze output=table {properties(**settings)} "
        f'! application/x-record-table,columns="{columns}" ! filesink location=out.bin'
    )
    dtype = np.dtype([tuple(column.split(":")) for column in columns.split(",")])
    rows = np.frombuffer(Path("out.bin").read_bytes(), dtype)

    assert list(csv) == list(dtype.names)
    for name in csv:
        assert_array_equal(rows[name], csv[name])


def test_the_csv_header_is_in_the_caps_too():
    run = launch(
        f"{file_source(noise('S16LE', 1, 10))} ! clanalyze measure=max "
        "! text/csv ! fakesink",
        env=LOG_CAPS,
    )
    caps = run.caps_of("text/csv")
    header = re.search(r"streamheader=\(buffer\)<? ?([0-9a-f]+)", caps)
    assert header and bytes.fromhex(header[1]) == b"record,max\n"
