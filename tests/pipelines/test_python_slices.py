"""map_file() of the Python package, against one run on the whole file."""

import multiprocessing
import os
import re
import signal
import time
import warnings
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import package
import reference
from conftest import CHECKOUT
from launcher import PATIENCE, require_elements
from package import as_table, assert_same, clrecords, get_texts
from streams import random_records

pytestmark = package.MARKS

ALL = os.environ.get("KERNEL_TESTS") == "all"
X = random_records(np.random.default_rng(5), "S16LE", (503, 40))
EXAMPLES = CHECKOUT / "docs/examples"
MAIN = "clrecordaccum records=4 ! clanalyze batch=3"
SELECT = 'clrecordselect where="max>32000 and (record<70 or record>300)"'
HISTOGRAM = "clhistogram x=mean bins=16 range=-5000:5000"

PROGRAMS = {
    "same.cl": """
        //! output sample_t y[count][length]
        //! run copy(records, y, count) global(count * length)
        kernel void copy (global const sample_t *x, global sample_t *y, int count)
        { y[get_global_id (0)] = x[get_global_id (0)] - count; }
        """,
    "first.cl": """
        //! output sample_t y[2][length]
        //! run copy(records, y, count) global(length)
        kernel void copy (global const sample_t *x, global sample_t *y, int count)
        { y[get_global_id (0)] = x[get_global_id (0)] - count; }
        """,
    "rows.cl": """
        //! result int value[1]
        //! run give(records, value, count) global(1)
        kernel void give (global const sample_t *x, global int *value, int count)
        { *value = x[0] + count; }
        """,
}

LINES = [
    "queue",
    MAIN,
    "clrecordaccum records=7 step=2",
    "clrecordaccum records=5 step=1 ! clrecordaccum records=4 step=3",
    "clrecordaccum records=4 cycle=3 ! clanalyze cycle=3 batch=6",
    f"{SELECT} ! clanalyze batch=10",
    SELECT,
    f"clanalyze cycle=3 ! {HISTOGRAM}",
    "clanalyze program=rows.cl batch=9",
    "clrecordfilter program=same.cl batch=9 ! clrecordaccum records=4",
]
MORE_LINES = [
    "clrecordaccum records=2 step=5 ! clrecordaccum records=3 step=1",
    "clrecordaccum records=6 step=2 ! clrecordaccum records=2 step=3",
    "clrecordaccum records=9 step=4 ! clrecordaccum records=2 cycle=2",
    "clrecordaccum records=300 step=1",
    "clrecordaccum records=600",
    "clrecordaccum records=3 step=1 ! clanalyze batch=2 ! clhistogram x=mean_max "
    "bins=8 range=0:20000 y=records y-bins=2 y-range=1:2",
    'clrecordfilter chain="smooth(3)" ! clrecordaccum records=8 step=1 average=true',
    "clrecordaccum records=3 ! clrecordpeaks height=0 cycle=2",
]

# These are right only while no record is missing.
GAPLESS_LINES = [
    f"{SELECT} ! clrecordaccum records=2 cycle=3 ! clanalyze",
    "clrecordfilter program=first.cl batch=5 ! clrecordaccum records=3",
]


@pytest.fixture(autouse=True)
def files(own_folder):
    np.save("x.npy", X)
    for name, text in PROGRAMS.items():
        Path(name).write_text(text)


@pytest.fixture
def threads():
    with ThreadPoolExecutor(3) as executor:
        yield executor


@pytest.fixture
def hdf5files():
    require_elements("hdf5src")
    pytest.importorskip("h5py")
    return pytest.importorskip("hdf5files")


class Counting(Executor):
    def __init__(self, executor):
        self.executor, self.count = executor, 0

    def submit(self, *call):
        self.count += 1
        return self.executor.submit(*call)


def compare(source, path, line, executor, **options):
    """Returns the result, which must be that of one run."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", clrecords.PipelineWarning)
        whole = clrecords.run(f"{source} ! {line}")
        joined = clrecords.map_file(path, line, executor, **options)

    assert_same(joined, whole)
    assert np.array_equal(joined.numbers, whole.numbers)
    assert (joined.caps, joined.losses) == (whole.caps, whole.losses)
    assert not joined.interrupted
    if not whole.losses and "clhistogram" not in line:
        assert set(joined.warnings) - {DIED} == set(whole.warnings)
    for name, counts in joined.stats.items():
        assert counts.items() <= whole.stats[name].items() and "below" in counts
    return joined


DIED = "A worker has died, so this process has run the remaining slices"
FILE = "filesrc location=x.npy ! recordparse"


# Cuts.


@pytest.mark.parametrize("line", LINES + GAPLESS_LINES + MORE_LINES * ALL)
def test_slices_give_what_one_run_does(line, threads):
    counting = Counting(threads)
    compare(FILE, "x.npy", line, counting, slices=5)
    assert counting.count > 1 or "records=600" in line


def test_the_result_is_numpys(threads):
    with pytest.warns(clrecords.PipelineWarning) as caught:
        rows = clrecords.map_file(Path("x.npy"), MAIN, threads, sample_rate=1e6)

    expected = reference.measures(reference.sums(X)[0], batch=3)
    reference.assert_table(as_table(rows), expected)
    assert rows.caps["sample-rate"] == 1e6
    assert [text[:24] for text in get_texts(caught)] == ["3 records were left over"]


@pytest.mark.parametrize("first, count", [(13, 0), (13, 301), (0, 1), (600, 0)])
def test_a_part_of_the_file_is_cut(first, count, threads):
    source = f"{FILE} first-record={first} num-records={count}"
    options = dict(first_record=first, num_records=count, slices=4)
    compare(source, "x.npy", LINES[2], threads, **options)


def test_a_property_may_be_spelled_as_in_a_line(threads):
    options = {"first-record": 10, "num-records": 30}
    assert_same(clrecords.map_file("x.npy", "queue", threads, **options), X[10:40])


def test_a_warning_that_is_raised_has_the_result(threads):
    with pytest.raises(clrecords.PipelineWarning, match="left over") as raised:
        clrecords.map_file("x.npy", "clrecordaccum", threads, slices=2)
    reference.assert_close(raised.value.result, reference.sums(X))


def test_a_warning_that_is_raised_hides_no_error(threads):
    Path("x.npy").write_bytes(Path("x.npy").read_bytes()[:-1])
    with pytest.raises(clrecords.Error, match="truncated") as failure:
        clrecords.map_file("x.npy", "clrecordaccum", threads, slices=2)
    assert any("left over" in text for text in failure.value.result.warnings)


@pytest.mark.parametrize(
    "line, reason",
    [
        ("clrecordaccum records=0", "records=0"),
        ("clrecordaccum records=0 interval=1", "records=0"),
        (f"{SELECT} ! queue ! clrecordaccum", "counts selected records"),
        (f"{SELECT} ! clrecordfilter program=first.cl batch=4", "by counting"),
        ("clrecordaccum cycle=2 ! clrecordaccum step=1", "whole blocks"),
        ("clrecordfilter program=same.cl batch=4 ! clrecordaccum step=1", "blocks"),
        (f"clanalyze program={EXAMPLES}/histogram.cl batch=4", "has a state"),
        (f"clanalyze ! {HISTOGRAM} interval=1", "running results"),
        (f"clanalyze ! {HISTOGRAM} ! clhistogram x=count range=0:9", "whole file"),
        ("queue leaky=downstream ! clanalyze", "leaky"),
        ("identity eos-after=3", "not known whether identity"),
        ("clanalyze ! filesink location=out.csv", "remove filesink"),
        ("tee name=t ! queue ! fakesink t. ! clanalyze", "remove tee"),
        (f"{FILE} ! clanalyze", "leave out filesrc"),
        ("clanalyze queue", "not one chain"),
    ],
)
def test_a_line_without_right_cuts_is_refused(line, reason):
    unused = Counting(None)
    with pytest.raises(clrecords.Error, match=f"cannot be cut.*{reason}"):
        clrecords.map_file("x.npy", line, unused)
    assert unused.count == 0


# Files.


def save_series(ends=(0, 100, 101, 101, 350, 503), first=0):
    for number, span in enumerate(zip(ends, ends[1:]), first):
        np.save(f"part{number:02}.npy", np.asfortranarray(X[slice(*span)]))


def test_a_series_of_npy_files_is_one_stream(threads):
    save_series()
    source = "multifilesrc location=part%02d.npy ! recordparse"
    np.save("part1.npy", X), np.save("part001.npy", X)
    compare(source, "part%02d.npy", LINES[2], threads)


def test_a_file_may_have_a_name_that_looks_like_a_series(threads):
    np.save("it's 100%done.npy", X)
    assert_same(clrecords.map_file("it's 100%done.npy", "queue", threads), X)


def test_a_series_keeps_its_caps_and_refuses_a_change(threads):
    def record(number, unit):
        line = f"npyenc ! filesink location=part{number}.npy"
        clrecords.process(X, line, sample_rate=1e6, unit=unit)

    record(9, "V"), record(10, "V")
    records = clrecords.map_file("part%d.npy", "queue", threads)
    assert_same(records, np.concatenate([X, X]))
    assert (records.caps["unit"], records.caps["sample-rate"]) == ("V", 1e6)

    record(11, "A")
    with pytest.raises(clrecords.Error, match="part11.npy has other caps"):
        clrecords.map_file("part%d.npy", "queue", threads)


@pytest.mark.parametrize(
    "damage, words",
    [
        (lambda path: path.unlink(), "lacks its file number 3"),
        (lambda path: np.save(path, X[:, :9]), "part03.npy has another type or shape"),
        (lambda path: os.truncate(path, 500), "part03.npy cannot be read"),
        (lambda path: os.truncate(path, 50000), "part03.npy has more bytes"),
    ],
)
def test_a_damaged_series_is_refused(damage, words, threads):
    save_series()
    damage(Path("part03.npy"))
    with pytest.raises(clrecords.Error, match=words):
        clrecords.map_file("part%02d.npy", "queue", threads)


@pytest.mark.parametrize("path", ["absent.npy", "absent%d.npy", "same.cl", "."])
def test_a_wrong_path_is_named(path, threads):
    with pytest.raises(clrecords.Error, match=re.escape(os.path.abspath(path))):
        clrecords.map_file(path, "queue", threads)


def test_a_fault_in_the_file_leaves_the_records_before_it(threads):
    wide = X.astype("<i8")
    wide[333, 5] = 2**40
    np.save("wide.npy", wide)
    with pytest.raises(clrecords.Error, match="333") as failure:
        clrecords.map_file("wide.npy", "queue", threads)
    assert_same(failure.value.result, X[:333].astype("<i4"))


# One gap is longer than a slice, and the run ends with another.
NUMBERS = np.r_[1000:1101, 1103:1200, 1600:1905]


@pytest.mark.parametrize("line", LINES + MORE_LINES * ALL)
def test_gaps_in_an_hdf5_file_are_as_in_one_run(line, threads, hdf5files):
    hdf5files.write_records("in.h5", X, NUMBERS, (990, 1910), times=NUMBERS / 1000)
    line = line.replace("record<70 or record>300", "record<1070 or record>1700")
    result = compare("hdf5src location=in.h5", "in.h5", line, threads, slices=7)
    lost = [(990, 10), (1101, 2), (1200, 400), (1905, 5)]
    assert [loss[:2] for loss in result.losses] == lost


@pytest.mark.parametrize("line", GAPLESS_LINES)
def test_gaps_are_refused_where_they_would_change_the_result(line, threads, hdf5files):
    hdf5files.write_records("in.h5", X, NUMBERS, (1000, 1905))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", clrecords.PipelineWarning)
        with pytest.raises(clrecords.Error, match="cannot be cut.*are missing"):
            clrecords.map_file("in.h5", line, threads)


def test_a_stored_selection_is_cut_by_its_original_numbers(threads, hdf5files):
    offsets = np.r_[0:200, 203:506]
    hdf5files.write_records("in.h5", X, offsets * 1000, (0, 506), offsets=offsets)
    counting = Counting(threads)
    compare("hdf5src location=in.h5", "in.h5", "clanalyze batch=7000", counting)
    assert counting.count == 8

    with pytest.raises(clrecords.Error, match="counts selected records"):
        clrecords.map_file("in.h5", "clrecordaccum", threads)


def test_an_hdf5_series_is_one_stream_and_a_table_is_refused(threads, hdf5files):
    clrecords.process(np.tile(X, (8, 1)), "hdf5sink location=run%d.h5 max-size=128K")
    assert Path("run2.h5").exists()
    compare("hdf5src location=run%d.h5", "run%d.h5", MAIN, threads)

    clrecords.process(X, "clanalyze ! hdf5sink location=rows.h5")
    with pytest.raises(clrecords.Error, match="holds a table"):
        clrecords.map_file("rows.h5", HISTOGRAM, threads)


# Executors.


class Unhurried(Executor):
    """It runs two slices, and then presses Ctrl-C."""

    def __init__(self):
        self.futures = []

    def submit(self, function, *arguments):
        self.futures.append(Future())
        if len(self.futures) <= 2:
            self.futures[-1].set_result(function(*arguments))
        elif len(self.futures) == 3:
            signal.raise_signal(signal.SIGINT)
        return self.futures[-1]


def test_ctrl_c_gives_the_first_slices():
    executor = Unhurried()
    with pytest.warns(clrecords.PipelineWarning, match="Ctrl-C"):
        records = clrecords.map_file("x.npy", "queue", executor, slices=5)

    assert records.interrupted and all(f.cancelled() for f in executor.futures[2:])
    assert_same(records, X[:201])


def test_a_failure_after_ctrl_c_is_only_a_warning():
    wide = X.astype("<i8")
    wide[150, 5] = 2**40
    np.save("wide.npy", wide)
    with pytest.warns(clrecords.PipelineWarning) as caught:
        records = clrecords.map_file("wide.npy", "queue", Unhurried(), slices=5)

    assert records.interrupted and "150" in get_texts(caught)[0]
    assert_same(records, X[:150].astype("<i4"))


@pytest.mark.parametrize("method", ["spawn", "fork"])
def test_processes(method):
    with ProcessPoolExecutor(2, multiprocessing.get_context(method)) as executor:
        compare(FILE, "x.npy", LINES[-1], executor, slices=2)


def kill_this_worker_once(function, *arguments):
    """The second slice ends its own process while that has work in hand."""
    outcome = function(*arguments)
    if arguments[0].first > 0 and not Path("killed").exists():
        Path("killed").touch()
        os.kill(os.getpid(), signal.SIGKILL)
    return outcome


class Killing(Counting):
    def submit(self, *call):
        return super().submit(kill_this_worker_once, *call)


def test_a_killed_process_loses_nothing():
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as executor:
        rows = compare(FILE, "x.npy", MAIN, Killing(executor), slices=4)
    assert Path("killed").exists() and DIED in rows.warnings


def test_a_dask_cluster_also_with_a_killed_worker():
    warnings.simplefilter("ignore")  # Dask's own
    distributed = pytest.importorskip("distributed")
    np.save("x.npy", np.tile(X, (200, 1)))
    line = f"clrecordaccum ! clanalyze ! {HISTOGRAM}"
    cluster = distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        local_directory="dask",
    )

    with cluster, distributed.Client(cluster) as client, ThreadPoolExecutor() as thread:
        compare(FILE, "x.npy", MAIN, client)
        workers = client.run(os.getpid)
        result = thread.submit(compare, FILE, "x.npy", line, client, slices=20)

        deadline = time.monotonic() + PATIENCE
        while not (busy := [w for w, tasks in client.processing().items() if tasks]):
            assert time.monotonic() < deadline and not result.done()
        os.kill(workers[busy[0]], signal.SIGKILL)

        assert not result.done()
        assert result.result(PATIENCE).stats["clhistogram"]["rows-in"] == 200 * 503 // 4
        assert busy[0] not in client.scheduler_info()["workers"]
