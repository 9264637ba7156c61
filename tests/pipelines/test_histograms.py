"""clhistogram against numpy.histogram and histogram2d. Each number of bins costs a
kernel and a range costs none, so the tests share few of the first."""

import os
import re
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import gdp
from launcher import LOG_CAPS, Run, attempt, launch, refusal, require_elements
from streams import card_source, file_source, read_csv

BINS = 100
TO_CSV = "filesink location=out.csv"
TO_NPY = "npyenc ! filesink location=out.npy"
OF_MAX = f"clhistogram x=max bins={BINS} range=0:32768"
MAXIMA = f"clanalyze measure=max ! {OF_MAX}"
sweep = pytest.mark.skipif(
    os.environ.get("KERNEL_TESTS") != "all", reason="set KERNEL_TESTS=all"
)


def table_source(fields="", **columns):
    """Writes bare rows, and returns the start of a line that reads them."""
    rows = np.rec.fromarrays(list(columns.values()), names=list(columns))
    rows.tofile("in.rows")
    names = ",".join(f"{name}:{rows.dtype[name]}" for name in columns)
    return (
        "filesrc location=in.rows blocksize=100003 "
        f'! application/x-record-table,columns="{names}"{fields}'
    )


def counter_card(options):
    return f"directgmasrc card=sim length=64 card-options=signal=counter,{options}"


def hard_values(bins, low, high):
    """Every edge, or 30,000 of them, with its neighbours; and values in no bin."""
    edges = np.linspace(low, high, bins + 1)
    edges = np.append(edges[:: 1 + bins // 30000], edges[-2:])
    near = [edges, np.nextafter(edges, np.inf), np.nextafter(edges, -np.inf)]
    return np.concatenate([*near, [np.nan, np.inf, -np.inf, -0.0, 1e308, -1e308]])


def assert_histogram(table, values, bins, range):
    counts, edges = np.histogram(values, bins, range)
    assert_array_equal(table["count"], counts)
    assert_array_equal(table["from"], edges[:-1])
    assert_array_equal(table["to"], edges[1:])


def pick(table, **keys):
    chosen = np.all([table[name] == value for name, value in keys.items()], axis=0)
    return {name: column[chosen] for name, column in table.items()}


def closing_message(run):
    (text,) = [text for text in run.infos + run.warnings if "Counted " in text]
    return text


def summaries(path):
    """The counts of each result in a GDP file."""
    texts = re.findall(rb"GstRecordsSummary, (.*?);", Path(path).read_bytes())
    fields = (re.findall(r"([\w-]+)=\(guint64\)(\d+)", t.decode()) for t in texts)
    return [{name: int(count) for name, count in each} for each in fields]


# Counts.


def test_values_on_every_edge():
    ranges = [(0, 100), (0, 1), (-0.1, 0.7), (1e9, 1e9 + 1e-3), (-3e-300, 7e-301)]
    ranges += [(-8e307, 8e307), (1, 1 + 2e-13)]
    ranges += [(1, 1 + 801 * 2.0**-52), (-1e-306, 1.23e-306), (0, sys.float_info.max)]
    ranges += np.sort(np.random.default_rng(1).normal(0, 1e3, (5, 2))).tolist()
    values = np.concatenate([hard_values(BINS, *each) for each in ranges])
    branches = [
        f"t. ! queue ! clhistogram x=v bins={BINS} range={low!r}:{high!r} "
        f"! filesink location={i}.csv"
        for i, (low, high) in enumerate(ranges)
    ]
    launch(f"{table_source(v=values)} ! tee name=t {' '.join(branches)}")
    for i, each in enumerate(ranges):
        table = read_csv(f"{i}.csv")
        assert list(table) == ["from", "to", "count"]
        assert_histogram(table, values, BINS, each)


@pytest.mark.parametrize(
    "bins", [1, 2**24, *(pytest.param(n, marks=sweep) for n in (8193, 16384, 20000))]
)
def test_one_bin_and_the_most(bins):
    values = hard_values(bins, -0.3, 1.1)
    launch(
        f"{table_source(v=values)} ! clhistogram x=v bins={bins} range=-0.3:1.1 "
        f"! {TO_NPY}"
    )
    assert_histogram(np.load("out.npy", mmap_mode="r"), values, bins, (-0.3, 1.1))
    Path("out.npy").unlink()


@sweep
def test_a_bin_passes_32_bits():
    """The suite `kernels` tries the carry in less time."""
    run = launch(
        "filesrc location=/dev/zero blocksize=4194304 num-buffers=1025 "
        '! application/x-record-table,columns="v:uint8" '
        f"! clhistogram x=v bins=2 range=0:2 ! {TO_CSV}"
    )
    assert list(read_csv("out.csv")["count"]) == [1025 << 22, 0]
    assert f"Counted {1025 << 22} of {1025 << 22} values" in closing_message(run)


def test_two_axes_with_formulas_a_cut_and_unaligned_columns():
    require_elements("gdppay")
    rng = np.random.default_rng(2)
    a = rng.choice(hard_values(30, -0.1, 0.7), 50000)
    b = rng.choice(hard_values(7, 0, 0.9)[:-2], len(a)).astype("f4")
    k = rng.integers(-1, 9, len(a)).astype("i1")
    run = launch(
        f"{table_source(',sample-rate=1e9', k=k, a=a, b=b)} ! clhistogram x=a bins=30 "
        "range=-0.1:0.7 y=b*10ns y-bins=7 y-range=0:9ns where=sqrt(k)>1 output=table "
        f"! tee name=t t. ! queue ! {TO_NPY} t. ! queue ! gdppay "
        "! filesink location=out.gdp",
        env=LOG_CAPS,
    )
    x, y = a[k > 1], b[k > 1].astype("f8") * 10
    counts, xs, ys = np.histogram2d(x, y, (30, 7), ((-0.1, 0.7), (0, 9)))
    table = np.load("out.npy").reshape(30, 7)
    assert table.dtype.names == ("x_from", "x_to", "y_from", "y_to", "count")
    assert table.dtype["count"] == np.int64
    assert_array_equal(table["count"], counts)
    for name, edges in [("x", xs[:, None]), ("y", ys[None, :])]:
        ends = [np.delete(edges, i, "xy".index(name)) for i in (-1, 0)]
        assert (table[f"{name}_from"] == ends[0]).all()
        assert (table[f"{name}_to"] == ends[1]).all()

    known = ~np.isnan(x) & ~np.isnan(y)
    inside = known & (x >= -0.1) & (x <= 0.7)
    assert summaries("out.gdp") == [
        {
            "rows": 30 * 7,
            "rows-in": len(a),
            "rows-kept": len(x),
            "rows-nan": sum(k < 0),
            "counted": counts.sum(),
            "below": sum(known & (x < -0.1)),
            "above": sum(known & (x > 0.7)),
            "nan": sum(~known),
            "y-below": sum(inside & (y < 0)),
            "y-above": sum(inside & (y > 9)),
        }
    ]
    assert f"where kept {len(x)} of {len(a)} rows" in closing_message(run)
    assert 'y=(string)"b\\*10ns", y-bins=(int)7, y-from=(double)0' in run.log


def test_an_empty_table_gives_empty_bins():
    run = launch(
        f"{table_source(v=np.zeros(0))} ! clhistogram x=v bins={BINS} range=0:1 "
        f"! {TO_CSV}"
    )
    assert_histogram(read_csv("out.csv"), [], BINS, (0, 1))
    assert run.warnings == []


# Sources, and a histogram for each key.


def test_each_channel_region_and_setting_live_and_from_gdp():
    require_elements("gdppay")
    x = np.random.default_rng(3).integers(0, 100, (300, 2, 8)).astype("<i2")
    Path("regions.csv").write_text("name,from,to\nearly,0,3\nlate,3,8\n")
    histogram = "clhistogram x=min bins=10 range=0:100"
    launch(
        f"{file_source(x)} ! clanalyze measure=min regions=regions.csv cycle=3 "
        f"output=table ! tee name=t t. ! queue ! {histogram} ! {TO_CSV} "
        "t. ! queue ! gdppay ! filesink location=rows.gdp"
    )
    table = read_csv("out.csv")
    assert list(table) == ["channel", "region", "setting", "from", "to", "count"]
    assert_array_equal(table["setting"], np.arange(120) // 10 % 3)
    for channel, setting in np.ndindex(2, 3):
        for region, samples in [("early", slice(0, 3)), ("late", slice(3, 8))]:
            one = pick(table, channel=channel, region=region, setting=setting)
            values = x[setting::3, channel, samples].min(axis=1)
            assert_histogram(one, values, 10, (0, 100))

    replay = launch(
        f"filesrc location=rows.gdp ! gdpdepay ! {histogram} "
        "! filesink location=replay.csv"
    )
    assert Path("replay.csv").read_text() == Path("out.csv").read_text()
    assert "1200 values from 300 records" in closing_message(replay)


def test_peaks_with_an_empty_channel_and_records_that_have_none():
    x = np.zeros((50, 2, 64), "<i2")
    places = np.random.default_rng(4).integers(1, 63, 30)
    x[np.arange(30), 0, places] = 9
    numbers = np.r_[7:27, 100:130]
    run = launch(
        f"{gdp.source(gdp.stream(x, numbers, cut=8))} ! clrecordpeaks "
        f"! clhistogram x=position bins=16 range=0:64 ! {TO_CSV}"
    )
    assert_histogram(pick(read_csv("out.csv"), channel=0), places, 16, (0, 64))
    assert_histogram(pick(read_csv("out.csv"), channel=1), [], 16, (0, 64))
    assert "Counted 30 of 30 values from 50 records" in closing_message(run)


def test_a_program():
    x = np.random.default_rng(5).integers(0, 100, (101, 4)).astype("<i2")
    Path("first.cl").write_text(
        "//! result short value[count]\n"
        "//! run pick(records, value) global(count)\n"
        "kernel void pick (global short *x, global short *value) {\n"
        "  value[get_global_id (0)] = x[get_global_id (0) * 4];\n}\n"
    )
    run = launch(
        f"{file_source(x)} ! clanalyze program=first.cl batch=8 "
        f"! clhistogram x=value bins=10 range=0:100 ! {TO_CSV}"
    )
    assert_histogram(read_csv("out.csv"), x[:, 0], 10, (0, 100))
    assert "from 101 records" in closing_message(run)


def test_channels_that_the_caps_do_not_count():
    """A row of a channel past the limit is an error, after the other rows' result."""
    channels, values = np.array([0, 2, 2, 64, -1]), np.array([0.0, 1, 3, 1, 1])
    text = refusal(
        f"{table_source(channel=channels, v=values)} "
        f"! clhistogram x=v bins=2 range=0:4 ! {TO_CSV}"
    )
    assert text.startswith("2 rows of the input belong to no histogram")
    assert "channel must be from 0 to 63" in text
    assert list(read_csv("out.csv")["channel"]) == [0, 0, 1, 1, 2, 2]
    assert list(read_csv("out.csv")["count"]) == [1, 0, 0, 0, 1, 1]


def test_only_the_histogram_crosses_the_bus():
    def run(count):
        x = np.random.default_rng(6).integers(0, 32768, (count, 16)).astype("<i2")
        calls = launch(f"{card_source(x, 1000)} ! {MAXIMA} ! {TO_CSV}", spy=True)
        assert_histogram(read_csv("out.csv"), x.max(axis=1), BINS, (0, 32768))
        assert calls.leaks == {}
        return dict(calls.calls, extra=calls.calls["bytes_from_host"] - x.nbytes)

    short, long = run(1000), run(200000)
    for name in ("bytes_to_host", "extra", "clBuildProgram"):
        assert long[name] == short[name], name
    # The rest is the totals, which have 96 bytes for each compute unit.
    assert 8 * BINS < long["bytes_to_host"] < 8 * BINS + 32768


# Running results, and runs that end early.


def test_each_running_result_is_of_the_first_records():
    require_elements("gdppay")
    run = launch(
        f"{counter_card('rate=0')} num-records=9000 records-per-buffer=300 backlog=1M "
        "! clanalyze measure=max output=table ! tee name=t "
        f"t. ! queue ! {OF_MAX} ! {TO_CSV} "
        f"t. ! queue ! {OF_MAX} interval=1e-6 output=table ! gdppay "
        "! filesink location=out.gdp"
    )
    assert run.warnings == []
    launch("filesrc location=out.gdp ! gdpdepay ! csvenc ! filesink location=all.csv")
    table, results = read_csv("all.csv"), summaries("out.gdp")
    assert list(table) == ["snapshot", "from", "to", "count"]
    assert_array_equal(table["snapshot"], np.repeat(range(len(results)), BINS))
    assert b"running=(boolean)true" in Path("out.gdp").read_bytes()

    records = [result["records"] for result in results]
    assert records == sorted(records) and records[0] < records[-1] == 9000
    for number, count in enumerate(records):
        one = pick(table, snapshot=number)
        assert_histogram(one, np.arange(count), BINS, (0, 32768))
    assert_array_equal(one["count"], read_csv("out.csv")["count"])


def assert_holds_the_first(count):
    values = np.arange(count) % 32768
    assert count > 0
    assert_histogram(read_csv("out.csv"), values, BINS, (0, 32768))


def test_ctrl_c_leaves_the_histogram_so_far():
    with Run(
        f"{counter_card('rate=5000')} ! tee name=t t. ! queue ! {MAXIMA} ! {TO_CSV} "
        "t. ! queue ! clanalyze measure=max ! filesink location=rows.csv"
    ) as run:
        run.wait_for_lines("rows.csv", 10)
        assert run.interrupt().assert_success().warnings == []
    assert_holds_the_first(run.delivered[0])


def test_an_overrun_leaves_the_histogram_so_far():
    run = attempt(
        f"{counter_card('rate=40000,slots=2')} records-per-buffer=20 backlog=10240 "
        f"! identity sleep-time=50000 ! {MAXIMA} ! {TO_CSV}"
    )
    first_lost = re.search(r"overrun, from record (\d+)", run.errors[0])[1]
    assert_holds_the_first(int(first_lost))


def test_an_error_in_another_branch_leaves_the_histogram_so_far():
    """That branch fails after its first result, as no setting is that high."""
    run = attempt(
        "directgmasrc card=sim length=8192 backlog=16M ! tee name=t "
        "t. ! queue ! clanalyze measure=max output=table ! tee name=u "
        f"u. ! queue ! {OF_MAX} ! {TO_CSV} "
        "u. ! queue ! csvenc ! filesink location=rows.csv "
        "t. ! queue ! clanalyze measure=setting=argmax "
        "! clhistogram x=setting bins=1 range=0:1 interval=1e-6 ! fakesink"
    )
    assert "give that column another name" in run.errors[0]
    table = {name: column[:BINS] for name, column in read_csv("out.csv").items()}
    count = int(table["count"].sum())
    assert count > 0
    assert_histogram(table, read_csv("rows.csv")["max"][:count], BINS, (0, 32768))


def test_a_truncated_table_leaves_the_histogram_so_far():
    source = table_source(v=np.arange(70.0))
    os.truncate("in.rows", 70 * 8 - 1)
    text = refusal(f"{source} ! clhistogram x=v bins={BINS} range=0:100 ! {TO_CSV}")
    assert "7 bytes left over" in text
    assert_histogram(read_csv("out.csv"), np.arange(69), BINS, (0, 100))


# Messages.


@pytest.mark.parametrize(
    "values, start",
    [
        ([0.5, 2], "Counted 1 of 2 values: 0 below range, 1 above, and 0 nan"),
        (
            [0.5, -7.25, 1234567.5, np.inf],
            "Most values are in no bin. range=0:1, but x=v went from -7.25 to "
            "1234567.5. Counted 1 of 4 values: 1 below range, 2 above, and 0 nan",
        ),
        ([0.5, np.nan, np.nan], "Most values are nan. Counted 1 of 3 values"),
    ],
)
def test_the_closing_message(values, start):
    run = launch(
        f"{table_source(v=np.array(values))} ! clhistogram x=v bins={BINS} range=0:1 "
        "! fakesink"
    )
    assert closing_message(run).startswith(start)
    assert len(run.warnings) == start.startswith("Most")


@pytest.mark.parametrize(
    "fields, settings, words",
    [
        ("", "range=0:1", "x is not set"),
        ("", "x=v", "range is not set"),
        ("", "x=v range=0:1 y=v", "y-range is not set"),
        ("", "x=v range=0:1 y-range=0:1", "y is not"),
        ("", "x=v range=0:1 y-bins=9", "y-bins is set, but y is not"),
        ("", "x=vv range=0:1", "x=vv"),
        ("", "x=v range=0:1 where=w>1", "where=w>1"),
        ("", "x=v range=5", "both ends"),
        ("", "x=v range=0:1 y=v y-range=2:2", "y-range=2:2: the range is empty"),
        ("", "x=v range=0:inf", "not a finite number"),
        ("", "x=v range=-1e308:1e308", "wider than"),
        ("", "x=v range=1e15:1e15+1", "cannot tell 1024 bins apart"),
        ("", "x=v range=0:1us", "sample-rate"),
        (",sample-rate=1e9", "x=v/1us range=0:2us", "range=0:2us: the axis is already"),
        (",sample-rate=1e9", "x=v range=0:1 y=-(2*v/1us-1)**2 y-range=0:1us", "takes"),
        (",sample-rate=1e9", "x=time range=0:1s", "has no meaning here"),
        (",sample-rate=1e9", "x=time/1us range=0:1", "time is in seconds"),
        ("", "x=v range=0:1 bins=4097 y=v y-range=0:1 y-bins=4096", "16781312 bins"),
        (",cycle=3", "x=v range=0:1 bins=8388608", "25165824 bins"),
        (",cycle=0", "x=v range=0:1", "no whole number"),
        ("", "x=v range=0:1 bins=0", "bins"),
        (",running=true", "x=v range=0:1", "would count the same records many times"),
    ],
)
def test_refusals(fields, settings, words):
    source = table_source(fields, setting=[0], time=[0.0], v=[0.0])
    assert words in refusal(f"{source} ! clhistogram {settings} ! fakesink")


def test_a_device_without_doubles_is_refused():
    text = refusal(
        f"{table_source(v=[0.0])} ! clhistogram x=v range=0:1 ! fakesink",
        env={"CL_SPY_DEVICE": "no-doubles"},
        spy=True,
    )
    assert "cl_khr_fp64" in text
