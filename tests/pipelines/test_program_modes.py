"""A program gives the same rows on other devices, and with mode=low-latency."""

import re
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import launcher
from streams import card_source, cut_source, file_source, read_csv
from test_programs import RECORDS, SERIES, assert_series, read_rows, series

# The element has the usual device, which may be a GPU.
TWO_CPUS = {"POCL_DEVICES": "pthread pthread"}

# It only reads its records, and has results of three sizes.
READER = """
//! state  long  all[1]
//! result char  low[count]
//! result long  so_far[count]
//! result float last[count]
//! run look(records, length, count, all, low, so_far, last) global(1)
kernel void look(global const short *x, int length, int count, global long *all,
    global char *low, global long *so_far, global float *last) {
  for (int i = 0; i < count; i++) {
    low[i] += x[i * length] & 63;
    so_far[i] += *all += x[i * length];
    last[i] += x[(i + 1) * length - 1];
  }
}
"""

# Slow enough for each batch to take several launches.
SQUARER = """
//! result int last[count]
//! result int build[count]
//! run square(records, last, build, length) global(size(records)) local(7) split
kernel void square(global const short *x, global int *last, global int *build,
    int length) {
  size_t i = get_global_id(0);
  volatile int value = x[i];
  for (int k = 0; k < 2000; k++)
    value = x[i] * x[i];
  if (i % length == length - 1) {
    last[i / length] = value;
    build[i / length] = __CLRECORDS_BUILD;
  }
}
"""


def attempt(source, settings, program=SERIES, **options):
    Path("p.cl").write_text(program)
    line = f"{source} ! clanalyze {settings} program=p.cl ! filesink location=out.csv"
    return launcher.attempt(line, env=TWO_CPUS, **options)


def launch(*arguments, **options):
    return attempt(*arguments, **options).assert_success()


def assert_reader(records, batch, name="out.csv"):
    table = read_csv(name)
    numbers = np.arange(len(records))
    assert_array_equal(table["record"], numbers // batch * batch)
    assert_array_equal(table["row"], numbers % batch)
    assert_array_equal(table["low"], records[:, 0] & 63)
    assert_array_equal(table["so_far"], records[:, 0].astype(int).cumsum())
    assert_array_equal(table["last"], records[:, -1])


def test_all_devices_share_a_file_and_tell_how():
    run = launch(cut_source(RECORDS, 5000), "batch=9 devices=all", spy=True)
    assert_series(RECORDS, 9)
    batches = re.findall(r"(\d+) on \d+ \(", run.infos[-1].split("Batches:")[1])
    assert len(batches) >= 2
    assert sum(map(int, batches)) == 26
    assert run.calls["clCreateContext"] == len(batches)
    assert run.leaks == {}


def test_every_way_agrees_behind_a_card_that_loses_records():
    ways = ["devices=all", "devices=1", "mode=low-latency"]
    Path("p.cl").write_text(SERIES)
    line = f"{card_source(RECORDS, 3)} ! identity drop-probability=0.25 ! tee name=t"
    for i, way in enumerate(ways):
        line += f" t. ! queue ! clanalyze program=p.cl batch=20 params=n=2 {way}"
        line += f" ! filesink location={i}.csv"
    line += " t. ! queue ! clanalyze measure=max ! filesink location=seen.csv"
    launcher.launch(line, env=TWO_CPUS)

    seen = read_csv("seen.csv")
    numbers = seen["record"].astype(int)
    assert 0 < len(numbers) < len(RECORDS)
    assert_array_equal(seen["max"], RECORDS[numbers].max(1))
    for i in range(len(ways)):
        Path(f"{i}.csv").replace("out.csv")
        assert_series(RECORDS, 20, numbers, n=2)


def test_elements_run_one_split_kernel_at_once_on_a_cpu():
    """PoCL aborts now and then unless their builds differ."""
    records = np.tile(RECORDS, (5, 1))
    Path("p.cl").write_text(SQUARER)
    line = f"{cut_source(records, 65536)} ! tee name=t"
    for i in range(4):
        line += " t. ! queue ! clanalyze program=p.cl batch=40 device=cpu"
        line += f" ! filesink location={i}.csv"
    launcher.launch(line, env={"POCL_MAX_PTHREAD_COUNT": "8"})

    tables = [read_csv(f"{i}.csv") for i in range(4)]
    # The context has the number 1.
    assert sorted(table["build"][0] for table in tables) == [2, 3, 4, 5]
    for table in tables:
        assert_array_equal(table["last"], records[:, -1].astype(int) ** 2)


def test_a_state_runs_on_one_device_of_any_context_but_not_on_two():
    launch(file_source(RECORDS), "batch=7 devices=1", READER)
    assert_reader(RECORDS, 7)

    run = attempt(file_source(RECORDS), "batch=7 devices=0,1", READER)
    assert run.errors[0].startswith("devices: p.cl:2: the state all passes from each")


@pytest.mark.parametrize(
    "settings, start",
    [
        ("devices=0", "devices: only a program's batches"),
        ("program=p.cl batch=4 devices=0 mode=low-latency", "devices: it needs mode="),
        ("program=p.cl batch=4 devices=0,0", "devices: '0' names 0 ("),
    ],
)
def test_devices_that_cannot_be_used_are_refused(settings, start):
    line = f"{file_source(RECORDS)} ! clanalyze {settings} ! fakesink"
    assert launcher.refusal(line).startswith(start)


def assert_failed_after_right_rows(run):
    assert run.calls["failures"] > 0, "the pipeline never made that call"
    assert "CL_OUT_OF_RESOURCES" in run.errors[0]
    assert run.leaks == {}
    if Path("out.csv").stat().st_size > 0:
        rows = read_rows("height", "total")
        assert_array_equal(rows, series(RECORDS, range(230), 20)[: len(rows)])


@pytest.mark.parametrize(
    "call",
    [
        "clCreateContext:2",
        "clEnqueueMapBuffer:4",
        "clEnqueueReadBuffer:9",
        "clEnqueueWriteBuffer:9+",
        "clGetEventInfo:60+",
    ],
)
def test_a_failed_call_on_the_way_to_another_device(call):
    source = cut_source(RECORDS, 10 * RECORDS[0].nbytes)
    run = attempt(source, "batch=20 device=0 devices=1", fail=call)
    assert_failed_after_right_rows(run)


@pytest.mark.parametrize(
    "call",
    [
        "clCreateSubBuffer:2",
        "clEnqueueCopyBuffer:9",
        "clEnqueueNDRangeKernel:14",
        "clEnqueueReadBuffer:5",
        "clEnqueueFillBuffer:8",
    ],
)
def test_a_failed_call_with_low_latency(call):
    source = cut_source(RECORDS, 10 * RECORDS[0].nbytes)
    run = attempt(source, "batch=20 mode=low-latency", fail=call)
    assert_failed_after_right_rows(run)


def test_low_latency_takes_three_commands_for_a_record_and_makes_nothing():
    def calls(count):
        source = card_source(RECORDS[:count], 1)
        run = launch(source, "batch=1 mode=low-latency", READER, spy=True)
        assert_reader(RECORDS[:count], 1)
        assert run.leaks == {}
        assert not [text for text in run.infos if "Device time" in text]
        return run.calls

    short, long = calls(20), calls(220)
    more = {name: long[name] - short[name] for name in long}
    for name in ("NDRangeKernel", "ReadBuffer", "FillBuffer"):
        assert more[f"clEnqueue{name}"] == 200, name
    assert more["clSetKernelArg"] == 200
    for name in ("clEnqueueCopyBuffer", "clCreateUserEvent", "clSetEventCallback"):
        assert long[name] == 0, name
    assert long["clGetEventProfilingInfo"] == 0


def test_low_latency_behind_zero_copy_slots_in_batches_that_straddle_them():
    source = card_source(RECORDS, 4) + " transport=directgma zero-copy=true"
    Path("p.cl").write_text(READER)
    line = f"{source} ! tee name=t"
    for batch in (1, 4, 7):
        line += f" t. ! queue ! clanalyze program=p.cl batch={batch} mode=low-latency"
        line += f" ! filesink location={batch}.csv"

    assert launcher.launch(line, model="").leaks == {}
    for batch in (1, 4, 7):
        assert_reader(RECORDS, batch, f"{batch}.csv")


def test_with_low_latency_an_error_in_the_last_batch_follows_the_other_rows():
    program = SERIES + "//! buffer int odd[count / (count - 30)]\n"
    run = attempt(file_source(RECORDS), "batch=50 mode=low-latency", program)
    assert re.match(r"p.cl:\d+: odd: it divides by zero.*count=30", run.errors[0])
    assert_series(RECORDS[:200], 50)


def test_a_program_cannot_be_resident_and_says_so():
    run = launch(file_source(RECORDS), "batch=20 mode=resident", SERIES)
    assert_series(RECORDS, 20)
    assert len(run.warnings) == 1 and "running as low-latency" in run.warnings[0]
