"""What hdf5sink stores, read back with h5py and h5dump, and what it refuses."""

import datetime
import os
import uuid
from pathlib import Path

import numpy as np
import pytest

import gdp
from launcher import attempt, launch, refusal
from recordings import COMMIT, END, HISTOGRAM, SIMULATOR, assert_one_result, bound
from recordings import dump, h5py, list_series, read, read_events, records, result
from streams import FORMATS, caps, counter, file_source, random_records

COUNTER = f"{SIMULATOR} length=100 card-options=signal=counter,rate=0"


def rows_source(rows, path="rows.raw"):
    rows.tofile(path)
    columns = ",".join(f"{name}:{rows.dtype[name].name}" for name in rows.dtype.names)
    table = f'application/x-record-table,columns="{columns}"'
    return f"filesrc location={path} blocksize=50001 ! {table}"


def some_records():
    return file_source(counter(range(10), 8))


@pytest.mark.parametrize("compression", ["none", "gzip"])
def test_records_of_every_format_in_one_file(compression):
    rng = np.random.default_rng(1)
    shapes = [(1, 1), (9000, 3), (700, 2, 501), (3, 600000), (0, 7), (40, 64, 5)]
    inputs = {f: random_records(rng, f, shape) for f, shape in zip(FORMATS, shapes)}
    run = launch(
        " ".join(
            f"{file_source(x, 30011, name)} ! queue "
            f"! hdf5sink location=run.h5 group=/all/{name} compression={compression}"
            for name, x in inputs.items()
        )
    )
    assert run.warnings == []

    for name, x in inputs.items():
        root, attributes, rows = read("run.h5", f"all/{name}")
        assert list(rows) == ["samples", "record", "time"]
        assert rows["samples"].dtype == x.dtype
        assert np.array_equal(rows["samples"], x)
        assert np.array_equal(rows["record"], np.arange(len(x)))
        assert np.isnan(rows["time"]).all()
        assert (attributes["format"], root["complete"]) == (name, 1)
    dump("run.h5")


def test_the_root_says_how_the_file_was_made():
    before = datetime.datetime.now(datetime.timezone.utc)
    run = launch(f"{COUNTER} num-records=5 ! hdf5sink location=run.h5")
    root, _, rows = read("run.h5")

    started = datetime.datetime.fromisoformat(root["started"].replace("Z", "+00:00"))
    assert before < started < datetime.datetime.now(datetime.timezone.utc)
    assert uuid.UUID(root["run"]).version == 4
    assert root["software"].startswith("gst-clrecords 0.")
    assert f"Delivered 5 records to {root['device']} in" in run.log
    assert root["directory"] == os.getcwd()
    numbers = [root[k] for k in ("format_version", "index", "complete", "continued")]
    assert numbers == [1, 0, 1, 0]
    for setting in ("length=100", "on-overrun=error", "compression=none"):
        assert setting in root["pipeline"].split()
    assert np.array_equal(rows["samples"], counter(range(5), 100))
    assert read_events("run.h5", "kind") == []


def test_gaps_times_and_units():
    x = random_records(np.random.default_rng(2), "S16LE", (6, 2, 10))
    numbers, times = [12, 13, 20, 21, 22, 40], np.array([0, 1, 2, np.nan, 4, 5]) / 7
    fields = (
        ",parsed=true,sample-rate=2.5e9,origin=-1e-6,unit=(string)V,valid-rows=77,"
        'gain=(double)<0.5,2>,channel-names=(string)<a,"Röhre">'
    )
    uncounted = gdp.packet(gdp.CUSTOM, "GstRecordsUncounted;")
    stream = (
        gdp.start(caps(x) + fields)
        + bound("From", 10)
        + gdp.buffers(x[:5], numbers[:5], times[:5]).removesuffix(END)
        + uncounted
        + gdp.buffers(x[5:], numbers[5:], times[5:]).removesuffix(END)
        + bound("Until", 45)
        + END
    )
    run = launch(f"{gdp.source(stream)} ! hdf5sink name=keeper location=run.h5")
    _, attributes, rows = read("run.h5")

    assert run.warnings[0].startswith("29 record numbers were missing")
    assert np.array_equal(rows["samples"], x)
    assert rows["record"].tolist() == numbers
    assert np.array_equal(rows["time"], times, equal_nan=True)
    assert (attributes["sample_rate"], attributes["origin"]) == (2.5e9, -1e-6)
    assert (attributes["unit"], attributes["gain"].tolist()) == ("V", [0.5, 2])
    assert attributes["channel_names"].tolist() == ["a", "Röhre"]
    span = [attributes[f"sequence_{k}"] for k in ("first", "uncounted", "end")]
    assert span == [10, 23, 45]
    assert read_events("run.h5", "kind", "element", "group", "record", "count") == [
        ("loss", "keeper", "data", *loss)
        for loss in [(10, 2), (14, 6), (23, -1), (41, 4)]
    ]
    dump("run.h5")


def test_a_loss_is_listed_once_and_a_selection_is_none():
    numbers = np.r_[0:40, 48:100]
    x = counter(numbers, 16)
    launch(
        f"{gdp.source(gdp.stream(x, numbers))} ! tee name=t "
        "t. ! queue ! clrecordselect name=choose where=max%10==0 ! queue "
        "! hdf5sink location=run.h5 group=chosen "
        "t. ! queue ! clrecordaccum name=add records=4 ! queue "
        "! clanalyze measure=max ! hdf5sink location=run.h5 group=sums"
    )
    _, attributes, rows = read("run.h5", "chosen")
    kept = numbers[numbers % 10 == 0]

    assert np.array_equal(rows["samples"], counter(kept, 16))
    assert np.array_equal(rows["record"], kept)
    assert rows["sequence"].tolist() == [0, 1, 2, 3, 12, 13, 14, 15, 16]
    assert (attributes["selected"], attributes["sequence_end"]) == (1, 17)
    assert read("run.h5", "sums")[2]["record"].tolist() == [*range(10), *range(12, 25)]
    assert sorted(read_events("run.h5", "group", "element", "record", "count")) == [
        ("chosen", "choose", 40, 8),
        ("sums", "add", 40, 8),
    ]
    dump("run.h5")


@pytest.mark.parametrize("compression", ["none", "gzip"])
def test_a_table_of_every_type(compression):
    types = ["u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "f4", "f8"]
    dtype = np.dtype([(f"samples_{t}"[: 7 if t == "i8" else None], t) for t in types])
    table = np.frombuffer(np.random.default_rng(3).bytes(20001 * dtype.itemsize), dtype)
    launch(f"{rows_source(table)} ! hdf5sink location=run.h5 compression={compression}")
    rows = read("run.h5")[2]

    assert tuple(rows) == dtype.names
    for name, column in rows.items():
        assert (column.dtype, column.tobytes()) == (dtype[name], table[name].tobytes())
    dump("run.h5")


def test_a_wide_table():
    dtype = np.dtype([(f"c{i}", "i2") for i in range(1100)])
    values = np.arange(3 * 1100, dtype="i2")
    launch(f"{rows_source(values.view(dtype))} ! hdf5sink location=run.h5")
    assert np.array_equal(np.ravel(list(read("run.h5")[2].values()), "F"), values)


def test_compression_shrinks_the_file_and_survives_commits():
    x = counter(range(5000), 200)
    parts = [records(x[i: i + 1250], i) for i in range(0, 5000, 1250)]
    stream = gdp.start(caps(x) + ",parsed=true") + COMMIT.join(parts) + END
    launch(f"{gdp.source(stream)} ! hdf5sink location=run.h5 compression=gzip")

    assert np.array_equal(read("run.h5")[2]["samples"], x)
    assert Path("run.h5").stat().st_size < x.nbytes / 4
    with h5py.File("run.h5") as file:
        assert file["data/samples"].compression == "gzip"
    dump("run.h5")


@pytest.mark.parametrize("compression", ["none", "gzip"])
def test_a_running_result_replaces_the_last(compression):
    results = COMMIT.join([result(0), result(1), result(2), result(3), result(4, 100)])
    source = gdp.source(gdp.start(HISTOGRAM) + results + END)
    launch(f"{source} ! hdf5sink location=run.h5 compression={compression}")
    _, attributes, rows = read("run.h5")

    assert assert_one_result(attributes, rows) == 3
    assert attributes["summary"] == "rows-in"
    with h5py.File("run.h5") as file:
        assert sorted(file) == ["data", "events", "inputs"]
        assert len(file["data/count"]) == attributes["valid_rows"]
    dump("run.h5")


def test_running_sums_their_measures_and_a_histogram():
    launch(
        f"{SIMULATOR} length=16 card-options=signal=counter,rate=600 num-records=300 "
        "! tee name=in ! queue ! clrecordaccum records=0 cycle=3 interval=0.05 "
        "! tee name=t t. ! queue ! hdf5sink location=run.h5 group=sums "
        "t. ! queue ! clanalyze measure=max ! hdf5sink location=run.h5 group=maxima "
        "t. ! queue ! clanalyze measure=max where=max<14000 "
        "! hdf5sink location=run.h5 group=cut "
        "t. ! queue ! clrecordselect where=max<14000 ! queue "
        "! hdf5sink location=run.h5 group=chosen "
        "t. ! queue ! clrecordselect where=max<14900 ! clanalyze measure=max "
        "! hdf5sink location=run.h5 group=first "
        "in. ! queue ! clanalyze measure=max ! clhistogram x=max bins=4 range=0:200 "
        "interval=0.05 ! hdf5sink location=run.h5 group=histogram"
    )
    sums = np.arange(300).reshape(-1, 3).sum(0)
    _, attributes, histogram = read("run.h5", "histogram")

    assert read("run.h5", "sums")[2]["samples"][:, 0].tolist() == sums.tolist()
    assert read("run.h5", "maxima")[2]["max"].tolist() == sums.tolist()
    for name in "cut", "chosen":
        assert read("run.h5", name)[1]["valid_rows"] == 0
    assert read("run.h5", "first")[2]["max"].tolist() == [sums[0]]
    assert histogram["count"].tolist() == [50, 50, 50, 51]
    assert (attributes["records"], attributes["above"]) == (300, 99)
    assert (attributes["x"], attributes["x_bins"]) == ("max", 4)
    dump("run.h5")


def test_running_sums_of_unknown_size_are_all_kept():
    x = counter(range(6), 4).astype("f4")
    launch(f"{file_source(x)},running=true ! hdf5sink location=run.h5")
    assert np.array_equal(read("run.h5")[2]["samples"], x)


def test_a_series_by_size():
    numbers = np.r_[0:700, 900:2200]
    x = counter(numbers, 500)
    table = np.arange(30000).view([("n", "i8")])
    launch(
        f"{gdp.source(gdp.stream(x, numbers))} "
        "! hdf5sink location=run-%03d.h5 max-size=512K "
        f"{rows_source(table)} ! hdf5sink location=./run-%03d.h5 group=table"
    )
    paths = list_series()
    roots, attributes, rows = zip(*map(read, paths))

    assert 5 <= len(paths) <= 7
    assert max(path.stat().st_size for path in paths) <= 512 << 10
    assert np.array_equal(np.concatenate([r["samples"] for r in rows]), x)
    assert np.array_equal(np.concatenate([r["record"] for r in rows]), numbers)
    stored = [read(path, "table")[2]["n"] for path in paths]
    assert np.array_equal(np.concatenate(stored), table["n"])

    assert len({root["run"] for root in roots}) == 1
    assert [(r["index"], r["complete"], r["continued"]) for r in roots] == [
        (i, 1, path != paths[-1]) for i, path in enumerate(paths)
    ]
    # The table may have filled a file before the first record came.
    known = [a for a in attributes if a["sequence_end"] >= 0]
    ends = [a["sequence_end"] for a in known]
    assert [a["sequence_first"] for a in known] + [2200] == [0] + ends
    dump(paths[-1])


def test_a_histogram_stays_in_one_file_of_a_series():
    launch(
        f"{COUNTER} num-records=50 ! clanalyze measure=max "
        "! clhistogram x=max bins=9000 range=0:9000 "
        "! hdf5sink location=run-%d.h5 max-size=64K"
    )
    [path] = list_series()
    assert read(path)[2]["count"].tolist() == [1] * 50 + [0] * 8950


def test_a_series_by_time():
    launch(
        f"{SIMULATOR} length=16 card-options=signal=counter,rate=100 num-records=60 "
        "records-per-buffer=1 ! hdf5sink location=run-%02d.h5 max-time=0.1"
    )
    numbers = [read(path)[2]["record"] for path in list_series()]

    assert len(numbers) > 1 and all(map(len, numbers))
    assert np.concatenate(numbers).tolist() == list(range(60))


@pytest.mark.parametrize(
    "location, existing", [("run.h5", "run.h5"), ("run-%d.h5", "run-17.h5")]
)
def test_an_existing_file_is_untouched(location, existing):
    Path(existing).write_text("precious")
    error = refusal(f"{some_records()} ! hdf5sink location={location}")

    assert existing in error and "overwrite=true" in error
    assert Path(existing).read_text() == "precious"
    assert [path.name for path in Path().glob("*.h5")] == [existing]


@pytest.mark.parametrize(
    "source, sink", [("run-0.h5", "./run-%d.h5"), ("run-%d.h5", "run-0.h5")]
)
def test_the_pipelines_own_input_is_not_replaced(source, sink):
    launch(f"{some_records()} ! hdf5sink location=run-0.h5")
    before = Path("run-0.h5").read_bytes()
    error = refusal(
        f"hdf5src location={source} ! hdf5sink location={sink} group=b overwrite=true"
    )

    assert "this pipeline reads it" in error
    assert Path("run-0.h5").read_bytes() == before


def test_overwrite_replaces_a_file_that_is_being_read():
    Path("run.h5").write_text("old")
    with open("run.h5") as old:
        launch(f"{some_records()} ! hdf5sink location=run.h5 overwrite=true")
        assert old.read() == "old"
    assert len(read("run.h5")[2]["record"]) == 10


@pytest.mark.parametrize(
    "line",
    [
        f"{COUNTER},fail-at=0",
        f"{COUNTER},fail-at=0 ! clanalyze ! clhistogram x=max range=0:9",
        f"{COUNTER} ! tee name=t ! queue ! clanalyze measure=x ! fakesink t. ! queue",
    ],
)
def test_a_run_that_fails_before_its_first_record_replaces_nothing(line):
    Path("run-0.h5").write_text("precious")
    refusal(f"{line} ! hdf5sink location=run-%d.h5 overwrite=true")

    assert Path("run-0.h5").read_bytes() == b"precious"
    assert [path.name for path in Path().glob("*.h5*")] == ["run-0.h5"]


@pytest.mark.parametrize(
    "analysis, rows", [("", 0), ("! clanalyze ! clhistogram x=max range=0:9", 1024)]
)
def test_a_run_without_records_replaces_the_file_at_its_end(analysis, rows):
    Path("run.h5").write_text("old")
    source = file_source(counter(range(0), 8))
    launch(f"{source} {analysis} ! hdf5sink location=run.h5 overwrite=true")
    root, group, _ = read("run.h5")

    assert (root["complete"], group["valid_rows"]) == (1, rows)


@pytest.mark.parametrize(
    "settings, words",
    [
        ("", "There is no location"),
        ("location=nowhere/run.h5", "No such file or directory"),
        ("location=. overwrite=true", "not a regular file"),
        ("location=%d-%d.h5", "more than one %d"),
        ("location=run.h5 max-time=5", "needs a %d"),
        ("location=%d.h5 max-time=-5", "max-time=-5"),
        ("location=%d.h5 max-size=much", "max-size=much: 'much' is not a size"),
        ("location=%d.h5 max-size=100", "at least 64K"),
        ("location=run.h5 group=a//b", "group=a//b: it must be a name"),
        ("location=run.h5 group=/", "it must be a name"),
        ("location=run.h5 group=inputs/a", "uses the name inputs itself"),
    ],
)
def test_bad_settings(settings, words):
    run = attempt(f"{some_records()} ! hdf5sink {settings}")

    assert run.status != 0 and words in run.errors[0]
    assert "HDF5-DIAG" not in run.log
    assert list(Path().glob("*.h5")) == []


@pytest.mark.parametrize(
    "settings, words",
    [
        ("", "another hdf5sink writes the group data"),
        ("group=data/more", "put none inside another"),
        ("group=more max-time=2", "a different max-size or max-time"),
    ],
)
def test_sinks_that_disagree(settings, words):
    sink = f"{some_records()} ! hdf5sink location=%d.h5"
    assert words in refusal(f"{sink} max-time=1 {sink} {settings}")
    assert list(Path().glob("*.h5")) == []


@pytest.mark.parametrize(
    "line",
    [
        "{mistake} ! {sink}",
        "tee name=t ! queue ! {sink} t. ! queue ! {mistake} ! fakesink",
    ],
)
def test_a_run_that_fails_at_its_start_leaves_no_file(line):
    parts = dict(mistake="clanalyze measure=medium", sink="hdf5sink location=run.h5")
    error = refusal(f"{COUNTER} ! {line.format(**parts)}")
    assert "medium" in error
    assert not Path("run.h5").exists()


@pytest.mark.parametrize(
    "later, words",
    [
        (gdp.packet(gdp.CAPS, caps(counter([0], 8)) + ",parsed=true,gain=2.0"), "gain"),
        (gdp.start(caps(counter([0], 8)) + ",parsed=true"), "goes back to record 0"),
    ],
    ids=["caps", "numbers"],
)
def test_an_input_that_changes_ends_the_file(later, words):
    x = counter(range(5), 8)
    first = gdp.start(caps(x) + ",parsed=true") + records(x, 0)
    source = gdp.source(first + later + records(x, 0) + END)

    assert words in refusal(f"{source} ! hdf5sink location=run.h5")
    root, _, rows = read("run.h5")
    assert root["complete"] == 0
    assert np.array_equal(rows["samples"], x)
