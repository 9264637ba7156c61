"""Programs that give records, in clrecordfilter, and the names sample_t and times.

One program serves most tests, since each new source has to be built.
"""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import gdp
from fields import fields_after
from launcher import attempt, launch, refusal
from streams import (
    FORMATS,
    card_source,
    cut_source,
    file_source,
    random_records,
    read_csv,
    read_records,
)

EXAMPLES = Path(__file__).resolve().parents[2] / "docs/examples"
X = random_records(np.random.default_rng(1), "S16LE", (100, 2, 8))
WAYS = ["mode=throughput", "mode=low-latency", "devices=0"]
END = gdp.packet(gdp.CUSTOM, "GstRecordsEnd;")
UNCOUNTED = gdp.packet(gdp.CUSTOM, "GstRecordsUncounted;")

# Adds up each n records, and gives each sum m times. It relies on zeroed memory.
SUMS = """
//! param int n = 1
//! param int m = 1
//! output int y[(count + n - 1) / n * m][channels][length]
//! run add(records, y, count, n, m) global(16, size(y) / 16) local(16, 1)
kernel void add(global const sample_t *x, global int *y, int count, int n, int m) {
  const int i = get_global_id(0), first = get_global_id(1) / m * n;
  for (int k = first; k < min(first + n, count); k++)
    y[get_global_id(1) * 16 + i] += x[k * 16 + i];
}
"""

COPY = """
//! output sample_t y[count][channels][length]
//! run copy(records, y) global(size(y)) local(1)
kernel void copy(global const sample_t *x, global sample_t *y) {
  y[get_global_id(0)] = x[get_global_id(0)];
}
"""


def element(program=SUMS, settings="batch=16"):
    Path("p.cl").write_text(program)
    return f"clrecordfilter program=p.cl {settings}"


def record(source, filter, **options):
    """The run, and the numbers, the records and the times that come out."""
    run = launch(f"{source} ! {filter} ! gdppay ! filesink location=out.gdp", **options)
    numbers, samples, times = gdp.read("out.gdp")
    return run, numbers, np.frombuffer(samples, "<i4").reshape(-1, 2, 8), times


def split_into_runs(numbers, batch):
    """The indices of the records of each run of the program."""
    ends = (np.diff(numbers) != 1) | (numbers[1:] % batch == 0)
    return np.split(np.arange(len(numbers)), np.flatnonzero(ends) + 1)


def sum_runs(runs, n, m=1):
    groups = [run[i:i + n] for run in runs for i in range(0, len(run), n)]
    return np.repeat([X[group].sum(0) for group in groups], m, 0)


def announcing(numbers, first, end):
    """A source of those records, which announces a first and a last number."""
    records = gdp.buffers(X[: len(numbers)], numbers)
    return gdp.source(
        gdp.start(gdp.caps(X) + ",parsed=true")
        + gdp.packet(gdp.CUSTOM, f"GstRecordsFrom, record=(guint64){first};")
        + records.removesuffix(END)
        + gdp.packet(gdp.CUSTOM, f"GstRecordsUntil, record=(guint64){end};")
        + END
    )


def count_missing(source, filter):
    """How many records the filter misses, and then the element after it."""
    sums = "clrecordaccum records=1 name=b"
    run = launch(f"{source} ! {filter} name=a ! {sums} ! fakesink")
    pattern = r"WARNING: from element \S+:{}: (\d+) record numbers were missing"
    return [sum(map(int, re.findall(pattern.format(x), run.log))) for x in "ab"]


# A record for each record.


@pytest.mark.parametrize("way", WAYS)
def test_records_keep_their_numbers_and_times_across_losses(way):
    numbers = 2**40 + np.r_[3:40, 41:45, 90:149]
    times = np.sqrt(np.arange(100.0))
    source = gdp.source(gdp.stream(X, numbers, times, cut=7))
    run, *found = record(source, element(settings=f"batch=16 {way}"), spy=True)
    for actual, expected in zip(found, (numbers, X, times)):
        assert_array_equal(actual, expected)
    assert run.warnings == [
        "46 record numbers were missing from the input, so the output has gaps"
    ]
    assert run.leaks == {}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(
    "n_before, later, n_good",
    [
        (20, np.r_[21:41], 20),
        (32, np.r_[33:41], 32),
        (20, np.r_[20:41], 16),  # Without a gap, a batch has records from both sides.
    ],
)
def test_a_loss_of_unknown_size_follows_the_earlier_records(
    way, n_before, later, n_good
):
    source = gdp.source(
        gdp.stream(X[:n_before]).removesuffix(END)
        + UNCOUNTED
        + gdp.buffers(X[later], later)
    )
    run = attempt(
        f"{source} ! {element(settings=f'batch=16 {way}')} "
        "! clanalyze measure=top=max@1 cycle=2 ! filesink location=out.csv"
    )
    assert run.errors[0].startswith("cycle=2: an unknown number of records were lost")
    assert_array_equal(read_csv("out.csv")["top"], X[:n_good, 1].max(1))


def test_selected_records_keep_their_original_numbers():
    kept = np.flatnonzero(X[:, 0, 0] > 0)
    run = launch(
        f'{cut_source(X, 1000)} ! clrecordselect where="at(0)@0>0" ! {element()} '
        "! clanalyze measure=top=max@1 ! filesink location=out.csv"
    )
    table = read_csv("out.csv")
    assert run.warnings == []
    assert_array_equal(table["record"], kept)
    assert_array_equal(table["top"], X[kept, 1].max(1))


@pytest.mark.parametrize("format", ["U8", "F32LE"])
def test_sample_t_is_the_type_of_the_records(format):
    x = random_records(np.random.default_rng(2), format, (21, 3, 5))
    launch(f"{file_source(x)} ! {element(COPY)} ! npyenc ! filesink location=out.npy")
    assert np.load("out.npy").dtype == FORMATS[format]
    assert_array_equal(np.load("out.npy"), x)


def test_a_batch_goes_on_into_the_next_stream_of_bytes():
    sources = [file_source(X[:21], path="a.raw"), file_source(X[21:], path="b.raw")]
    run = launch(
        f"concat name=c ! {element()} ! npyenc ! filesink location=out.npy "
        + " ".join(f"{source} ! c." for source in sources)
    )
    assert run.warnings == []
    assert_array_equal(np.load("out.npy"), X)


def test_the_example():
    shutil.copytree(EXAMPLES, "examples")
    x = random_records(np.random.default_rng(3), "S16LE", (30, 4, 100))
    launch(
        f"{file_source(x)} ! clrecordfilter program=examples/commonmode.cl batch=8 "
        "params=share=0.5 ! filesink location=out.raw"
    )
    expected = x - 0.5 * x.mean(1, keepdims=True)
    assert_allclose(read_records("out.raw", x), expected, atol=0.01)


# Other numbers of records.


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("n, m", [(4, 1), (1, 3), (5, 2)])
def test_without_a_loss_the_numbers_have_no_gap(way, n, m):
    times = np.arange(100) / 8
    runs = split_into_runs(np.arange(100), 16)
    run, numbers, y, found_times = record(
        gdp.source(gdp.stream(X, times=times, cut=23)),
        element(settings=f"batch=16 params=n={n},m={m} {way}"),
    )
    assert run.warnings == []
    assert_array_equal(y, sum_runs(runs, n, m))
    assert_array_equal(numbers, range(len(y)))
    assert found_times == [times[run[0]] for run in runs for _ in sum_runs([run], n, m)]


@pytest.mark.parametrize(
    "n, m, numbers, expected, is_shifted",
    [
        (4, 1, np.r_[32:56, 72:90], np.r_[8:14, 18:23], False),
        (1, 3, np.r_[5:7, 8:20], np.r_[15:21, 24:60], False),
        (16, 1, np.r_[0:16, 32:50], [0, 2, 3], False),
        (16, 1, np.r_[0:5, 6:32, 80:96], [0, 2, 3, 7], True),
    ],
)
def test_a_loss_leaves_a_gap(n, m, numbers, expected, is_shifted):
    source = gdp.source(gdp.stream(X[: len(numbers)], numbers))
    filter = element(settings=f"batch=16 params=n={n},m={m}")
    _, found, y, _ = record(source, filter)
    assert_array_equal(found, expected)
    assert_array_equal(y, sum_runs(split_into_runs(numbers, 16), n, m))

    run = attempt(f"{source} ! {filter} ! clrecordaccum records=0 cycle=2 ! fakesink")
    assert len(run.causes) == is_shifted
    assert all("settings of the later ones are not known" in e for e in run.causes)
    assert ("From record 2 on, the output's numbers do not" in run.log) == is_shifted


@pytest.mark.parametrize(
    "n, first, end, missing",
    [
        (1, 16, 53, [0, 0]),
        (1, 3, 60, [20, 20]),
        (4, 16, 53, [0, 0]),
        (4, 0, 53, [16, 4]),
        (4, 16, 54, [1, 1]),
        (4, 16, 96, [43, 10]),
    ],
)
def test_a_loss_at_either_end_shows_downstream(n, first, end, missing):
    source = announcing(np.r_[16:53], first, end)
    assert count_missing(source, element(settings=f"batch=16 params=n={n}")) == missing


def test_a_selection_is_no_loss():
    kept = np.flatnonzero(X[:, 0, 0] > 15000)
    line = f'{file_source(X)} ! clrecordselect where="at(0)@0>15000"'
    filter = element(settings="batch=8 params=n=2")
    runs = np.split(kept, np.flatnonzero(np.diff(kept // 8)) + 1)
    run = launch(
        f"{line} ! {filter} ! clanalyze measure=top=max@1 cycle=2 "
        "! filesink location=out.csv"
    )
    table = read_csv("out.csv")
    assert run.warnings == []
    assert_array_equal(table["top"], sum_runs(runs, 2)[:, 1].max(1))
    assert_array_equal(table["record"], range(len(table["top"])))


@pytest.mark.parametrize("way", WAYS)
def test_a_short_batch_may_give_nothing(way):
    program = SUMS.replace("(count + n - 1) / n", "count / n")
    _, numbers, y, _ = record(
        file_source(X), element(program, f"batch=16 params=n=8 {way}")
    )
    assert_array_equal(numbers, range(12))
    assert_array_equal(y, X[:96].reshape(12, 8, 2, 8).sum(1))


# The device.


def test_the_records_stay_on_the_device_and_memory_is_reused():
    def count_calls(n_records):
        x = np.tile(X, (n_records // len(X), 1, 1))
        return launch(f"{cut_source(x, 512)} ! {element()} ! fakesink", spy=True).calls

    few, many = count_calls(800), count_calls(8000)
    assert many["bytes_to_host"] == 0
    assert many["clCreateBuffer"] <= few["clCreateBuffer"] + 40


def test_long_runs_are_cut_behind_a_live_source_and_timed():
    x = np.tile(X, (400, 1, 1))
    for source, is_cut in (file_source(x), False), (card_source(x), True):
        run = launch(
            f"{source} ! {element(settings='batch=40000')} ! filesink location=out.raw",
            model="",
        )
        launches = re.search(r"Device time of p.cl: add [\d.]+ ms in (\d+)", run.log)[1]
        assert (int(launches) > 1) == is_cut
        assert_array_equal(read_records("out.raw", x, "S32LE"), x)


# Caps.

DESCRIBED = (
    "sample-rate=1e6,origin=-2e-6,unit=V,gain=0.5,offset=1.5,"
    "sample-min=-100,sample-max=100,channel-names=<a,b>,site=north"
)


@pytest.mark.parametrize(
    "shape, kept",
    [
        ("[channels][length]", {"sample-rate", "origin", "channel-names"}),
        ("[4][length / 2]", set()),
        ("[channels * length]", set()),
    ],
)
def test_the_caps_keep_only_what_is_still_true(shape, kept):
    program = SUMS.replace("[channels][length]", shape)
    fields = fields_after(f"{file_source(X)},{DESCRIBED} ! {element(program)}")
    assert fields.pop("sample-limits") == "unknown"
    assert set(fields) == {"site"} | kept


def test_the_launch_line_can_describe_the_output():
    program = SUMS.replace("[channels][length]", "[16]")
    line = f"{file_source(X)} ! {element(program)} ! application/x-records,unit=V"
    assert fields_after(line)["unit"] == "V"


def test_running_results_are_only_taken_one_by_one():
    source = f"{file_source(X)},running=true"
    assert fields_after(f"{source} ! {element()}")["running"]
    for filter in (
        lambda: element(settings="batch=16 params=n=2"),
        lambda: element("//! state int s[1]" + SUMS),
    ):
        assert "many times" in refusal(f"{source} ! {filter()} ! fakesink")


# Trigger times, and programs that have their own use for the names.

STAMP = """
//! result double t[size(records) / channels / length]
//! run stamp(times, t, size(times)) global(count) local(1)
kernel void stamp(global const double *times, global double *t, int n) {
  t[get_global_id(0)] = times[get_global_id(0)] + n;
}
"""


def analyse(program, source, settings=""):
    Path("p.cl").write_text(program)
    run = launch(
        f"{source} ! clanalyze program=p.cl batch=16 {settings} "
        "! filesink location=out.csv"
    )
    return run, read_csv("out.csv")


@pytest.mark.parametrize("way", WAYS)
def test_a_kernel_gets_the_trigger_times(way):
    times = 1e5 + np.arange(100) * 1e-9
    times[20:30] = np.nan
    _, table = analyse(STAMP, gdp.source(gdp.stream(X, times=times, cut=10)), way)
    assert_array_equal(table["t"], times + np.where(np.arange(100) < 96, 16, 4))


@pytest.mark.parametrize(
    "own",
    [
        "typedef float sample_t;",
        "typedef float sample_t, other_t;",
        "//! options -Dsample_t=float",
    ],
)
def test_a_program_may_declare_both_names_itself(own):
    program = f"""{own}
    //! result float times[count]
    //! run quarter(records, times) global(count) local(1)
    kernel void quarter(global const short *x, global float *times) {{
      times[get_global_id(0)] = (sample_t) x[16 * get_global_id(0)] / 4;
    }}
    """
    _, table = analyse(program, file_source(X))
    assert_array_equal(table["times"], X[:, 0, 0] / 4)


# Mistakes.


@pytest.mark.parametrize(
    "old, new, message",
    [
        ("output int y[", "output long y[", "p.cl:4: records cannot be of long"),
        ("[channels][length]", "", "p.cl:4: an output has the sizes"),
        ("[channels][length]", "[1][2][8]", "expected the end of the directive"),
        ("[channels][length]", "[count]", "only the first size of an output can"),
        ("[channels][length]", "[65][8]", "p.cl:4: y: a record would have 65 channels"),
        ("[channels][length]", "[length / 9]", "a record would have 0 samples"),
        ("* m]", "* 0]", "p.cl:4: y: its size is 0"),
        ("* m]", "* 4000000000]", "records are more than"),
        ("//! run", "//! output int z[1][1]\n//! run", "declared the output y"),
        ("//! run", "//! result int z[1]\n//! run", "declared the output y"),
        ("//! output", "//! result int z[1]\n//! output", "declared the result z"),
        ("* m]", "* size(times)]", "p.cl:4: only a run can use times"),
        ("add(records", "add(times", "the trigger times take a pointer to double"),
        ("= get_global_id(0),", "= oops,", "p.cl:7: use of undeclared identifier"),
    ],
)
def test_a_mistake_in_the_program(old, new, message):
    filter = element(SUMS.replace(old, new))
    error = refusal(f"{file_source(X)} ! {filter} ! filesink location=out.raw")
    assert message in error
    assert Path("out.raw").stat().st_size == 0


@pytest.mark.parametrize(
    "line, message",
    [
        ("clrecordfilter", "program"),
        ("clrecordfilter program=p.cl", "it needs batch"),
        ("clrecordfilter params=n=2", "there is no program to take them"),
        ("clrecordfilter program=p.cl batch=4 devices=0 mode=low-latency", "devices"),
        ("clrecordfilter program=p.cl batch=2000000000 params=n=64", "too large"),
        ("clrecordfilter program=rows.cl batch=4", "run this program with clanalyze"),
        ("clanalyze program=p.cl batch=4", "run this program with clrecordfilter"),
        (
            "clrecordfilter program=p.cl batch=4 ! application/x-records,length=9",
            "Downstream does not take",
        ),
    ],
)
def test_a_mistake_on_the_launch_line(line, message):
    Path("p.cl").write_text(SUMS)
    Path("rows.cl").write_text(STAMP)
    assert message in refusal(f"{file_source(X)} ! {line} ! fakesink")


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(
    "size, message",
    [
        ("count + 0 / (count - 20)", "divides by zero"),
        ("count - 1 / (1 + (count - 20) * (count - 20))", "it has 19 records"),
    ],
)
def test_a_bad_short_batch_fails_after_the_earlier_records(way, size, message):
    program = SUMS.replace("(count + n - 1) / n * m", size)
    filter = element(program, f"batch=40 {way}")
    error = refusal(f"{file_source(X)} ! {filter} ! filesink location=out.raw")
    assert message in error
    assert_array_equal(read_records("out.raw", X, "S32LE"), X[:80])
