"""clrecordaccum on inputs that have caught out other summers."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import reference
from launcher import launch
from streams import (
    card_source,
    cut_source,
    file_source,
    properties,
    random_records,
    read_csv,
    read_records,
)


def accumulate(x, blocksize=65536, **settings):
    launch(
        f"{cut_source(x, blocksize)} ! clrecordaccum {properties(**settings)} "
        "! filesink location=out.raw"
    )
    return read_records("out.raw", x)


def test_sums_do_not_wrap():
    x = np.repeat(np.array([32767, -32768], "<i2"), 100 * 50000).reshape(200, -1)
    launch(
        f"{cut_source(x, 1000003)} ! clrecordaccum records=100 "
        "! clanalyze measure=min,max,area ! filesink location=out.csv"
    )
    table = read_csv("out.csv")

    assert list(table["min"]) == list(table["max"]) == [3276700, -3276800]
    assert list(table["area"]) == [163835000000, -163840000000]


@pytest.mark.parametrize("records", [30000, 0])
@pytest.mark.parametrize("dtype", ["<i2", "<f4"])
def test_long_sums_do_not_drift(dtype, records):
    sums = accumulate(np.full((30000, 9), 32767, dtype), records=records)
    assert_array_equal(sums, np.full((1, 9), 983010000, np.float32))


@pytest.mark.parametrize(
    "dtype, value, records",
    [
        ("<i2", -32768, 65536),
        ("<i2", -32768, 65537),
        ("<u2", 65535, 32769),
        ("<u2", 65535, 65538),
        ("<i4", 2**31 - 1, 2),
        ("<i4", -(2**31), 3),
    ],
)
def test_sums_at_the_end_of_32_bits(dtype, value, records):
    sums = accumulate(np.full((records, 3), value, dtype), records=records)
    assert_array_equal(sums, np.full((1, 3), value * records, np.float32))


def test_integers_are_rounded_only_once():
    x = np.array([[2**30 + 1], [2**30 + 2], [-(2**30)], [-(2**30)]], "<i4")
    assert accumulate(x, records=4).tolist() == [[3]]


def test_s32le_keeps_what_a_float_would_round():
    x = np.full((1001, 5), 32767, "<i2")
    launch(
        f"{file_source(x)} ! clrecordaccum records=1001 "
        "! application/x-records,format=S32LE ! filesink location=out.raw"
    )
    assert read_records("out.raw", x, "S32LE").tolist() == [[32799767] * 5]


@pytest.mark.parametrize("per_buffer", [1, 2, 5])
def test_groups_run_across_buffers(per_buffer):
    x = np.repeat(np.arange(1, 8, dtype="<i2"), 10).reshape(7, 10)
    run = launch(
        f"{card_source(x, per_buffer)} ! tee name=t "
        "t. ! queue ! clrecordaccum records=3 ! filesink location=blocks.raw "
        "t. ! queue ! clrecordaccum records=3 step=1 ! filesink location=sliding.raw"
    )
    assert read_records("blocks.raw", x).T.tolist() == [[6, 15]] * 10
    assert read_records("sliding.raw", x).T.tolist() == [[6, 9, 12, 15, 18]] * 10
    assert len(run.warnings) == 1
    assert "1 record was left over" in run.warnings[0]


def test_too_few_records_give_no_sum_and_a_warning():
    x = np.ones((3, 10), "<i2")
    run = launch(f"{file_source(x)} ! clrecordaccum ! filesink location=out.raw")
    assert Path("out.raw").read_bytes() == b""
    assert len(run.warnings) == 1
    assert "3 records were left over" in run.warnings[0]


def test_channels_do_not_rotate():
    x = np.empty((30, 2, 1000), "<i2")
    x[:, 0], x[:, 1] = 100, -200
    sums = accumulate(x, blocksize=4098, records=3)
    assert_array_equal(sums, 3 * x[:10])


def test_a_whole_stream_sum_reports_its_count():
    x = random_records(np.random.default_rng(1), "S16LE", (37, 101))
    run = launch(
        f"{cut_source(x, 500)} ! clrecordaccum records=0 average=true "
        "! filesink location=out.raw"
    )
    assert run.messages("records-summed") == [{"count": 37}]
    assert run.warnings == []
    expected = reference.sums(x, 0, average=True)
    reference.assert_close(read_records("out.raw", x), expected)


@pytest.mark.parametrize(
    "settings, expected",
    [
        (dict(threshold=0), [0, 0, 0, 1, 5]),
        (dict(threshold=1, fill=-7), [-7, -7, -7, 1, 5]),
        (dict(threshold=0.5, fill=9), [9, 9, 9, 1, 5]),
        (dict(threshold=-1, polarity="negative"), [-5, -1, -1, -1, -1]),
        (dict(threshold=-0.5, polarity="negative", fill=9), [-5, -1, 9, 9, 9]),
        (dict(threshold=1e6, fill=2), [2, 2, 2, 2, 2]),
        (dict(threshold=-1e6, fill=2), [-5, -1, 0, 1, 5]),
        (dict(fill=2, polarity="negative"), [-5, -1, 0, 1, 5]),
    ],
    ids=str,
)
def test_threshold_replaces_samples_before_the_sum(settings, expected):
    x = np.array([[-5, -1, 0, 1, 5]] * 2, "<i2")
    assert_array_equal(accumulate(x, records=2, **settings), 2 * np.array([expected]))


def test_a_float_threshold_is_rounded_like_the_samples():
    level = np.float32(0.7)
    x = np.array([[np.nextafter(level, np.float32(0)), level, np.nan]], "<f4")
    sums = accumulate(x, records=1, threshold=0.7, fill=0)
    assert_array_equal(sums, [[0, level, np.nan]])


@pytest.mark.parametrize("records, step", [(4, 4), (5, 1), (7, 3), (100, 1), (0, 0)])
def test_a_float_sum_depends_on_its_own_window_alone(records, step):
    x = random_records(np.random.default_rng(2), "F32LE", (260, 33))
    x[10, 0] = x[99, 32] = np.nan
    x[11, 1] = x[20, 2] = np.inf
    x[12, 3] = x[21, 2] = -np.inf
    x[13, 4] = 1e30
    sums = accumulate(x, records=records, step=step)
    reference.assert_close(sums, reference.sums(x, records, step))


@pytest.mark.parametrize("records, step", [(50, 50), (50, 1), (9, 4), (0, 0)])
def test_float_sums_do_not_depend_on_buffer_cuts(records, step):
    x = random_records(np.random.default_rng(3), "F32LE", (230, 101))
    first, *others = (
        accumulate(x, blocksize, records=records, step=step)
        for blocksize in (1000003, 404, 4096)
    )
    reference.assert_close(first, reference.sums(x, records, step))
    for other in others:
        assert_array_equal(other, first)


def test_a_long_sliding_float_sum_is_compensated():
    x = np.full((45000, 3), 0.1, "<f4")
    sums = accumulate(x, records=20000, step=1000)
    assert sums.shape == (26, 3)
    assert_allclose(sums, 20000 * float(x[0, 0]), rtol=2 * reference.FLOAT_STEP)


def test_sums_of_sums_count_their_own_input():
    x = random_records(np.random.default_rng(4), "S16LE", (60, 77))
    launch(
        f"{cut_source(x, 1000)} ! clrecordaccum records=3 ! clrecordaccum records=5 "
        "! filesink location=out.raw"
    )
    assert_array_equal(read_records("out.raw", x), reference.sums(x, 15).values)


def test_caps_keep_the_fields_that_do_not_change():
    x = np.ones((4, 2, 10), "<i2")
    run = launch(
        f"-v {file_source(x)},sample-rate=1000,site=north ! clrecordaccum name=sum "
        "! fakesink"
    )
    (line,) = {s for s in run.log.splitlines() if "sum.GstPad:src: caps" in s}
    assert set(line.split(", ")[1:]) == {
        "format=(string)F32LE",
        "length=(int)10",
        "channels=(int)2",
        "sample-rate=(double)1000",
        "site=(string)north",
        "parsed=(boolean)true",
    }
