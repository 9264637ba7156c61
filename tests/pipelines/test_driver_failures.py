"""An OpenCL call fails. The pipeline must say so, and write nothing wrong."""

import re
from pathlib import Path

import numpy as np
import pytest

import reference
from launcher import attempt, launch, require_elements
from streams import card_source, cut_source, random_records, read_csv, read_records

RECORDS = random_records(np.random.default_rng(1), "S16LE", (240, 100))
SUMS = reference.sums(RECORDS).values

SET_UP = [
    "clCreateContext:1",
    "clCreateCommandQueue:1",
    "clCreateCommandQueue:2",
    "clCreateProgramWithSource:1",
    "clBuildProgram:1",
    "clBuildProgram:2",
    "clCreateKernel:2",
    "clCreateBuffer:1",
    "clCreateBuffer:4+",
    "clEnqueueMapBuffer:1",
    "clEnqueueWriteBuffer:1",
    "clFinish:1",
]
STREAMING = [
    "clEnqueueWriteBuffer:12",
    "clEnqueueWriteBuffer:12+",
    "clEnqueueNDRangeKernel:20",
    "clEnqueueNDRangeKernel:21",
    "clEnqueueNDRangeKernel:20+",
    "clEnqueueReadBuffer:10",
    "clEnqueueReadBuffer:10+",
    "clSetKernelArg:200",
    "clFlush:30",
    "clFlush:30+",
]


def make_source(kind):
    """The kinds "card" and "file" give 30 buffers."""
    if kind == "hdf5":
        require_elements("hdf5src")
        launch(f"{make_source('file')} ! hdf5sink location=in.h5")
        return "hdf5src location=in.h5"
    if kind == "card":
        return card_source(RECORDS, per_buffer=8) + " backlog=8K"
    return cut_source(RECORDS, blocksize=1600)


def run_main_job(kind, **options):
    return attempt(
        f"{make_source(kind)} ! clrecordaccum ! clanalyze ! filesink location=out.csv",
        **options,
    )


def assert_failed_cleanly(run):
    assert run.calls["failures"] > 0, "the pipeline never made that call"
    assert run.status != 0
    assert "CL_OUT_OF_RESOURCES" in run.errors[0]
    assert run.leaks == {}


def count_right_rows():
    """The rows must be right, and from the first on with none left out."""
    path = Path("out.csv")
    if not path.exists() or path.stat().st_size == 0:
        return 0
    table = read_csv(path)
    count = len(table["record"])
    if count > 0:
        reference.assert_table(table, reference.measures(SUMS[:count]))
    return count


@pytest.mark.parametrize("fail", SET_UP + STREAMING)
def test_a_failure_behind_the_card(fail):
    assert_failed_cleanly(run_main_job("card", fail=fail))
    assert count_right_rows() < len(SUMS)


@pytest.mark.parametrize(
    "fail", ["clCreateBuffer:4+", "clEnqueueMapBuffer:1+", *STREAMING[::2]]
)
def test_a_failure_behind_a_file(fail):
    assert_failed_cleanly(run_main_job("file", fail=fail))
    assert count_right_rows() < len(SUMS)


@pytest.mark.parametrize("fail", ["clEnqueueMapBuffer:1+", "clEnqueueWriteBuffer:2+"])
def test_a_failure_behind_hdf5src(fail):
    assert_failed_cleanly(run_main_job("hdf5", fail=fail))
    assert count_right_rows() < len(SUMS)


def test_a_histogram_that_failed_to_download_is_not_drawn():
    require_elements("histogramscope")
    line = (
        f"{make_source('file')} ! clanalyze ! clhistogram x=max range=0:4e4 "
        "! histogramscope ! filesink location=frames"
    )
    last = launch(line, spy=True).calls["clEnqueueReadBuffer"]
    assert Path("frames").stat().st_size > 0

    assert_failed_cleanly(attempt(line, fail=f"clEnqueueReadBuffer:{last}"))
    assert Path("frames").stat().st_size == 0


@pytest.mark.parametrize("kind", ["card", "file"])
@pytest.mark.parametrize(
    "function",
    ["clEnqueueWriteBuffer", "clEnqueueNDRangeKernel", "clEnqueueReadBuffer"],
)
def test_a_failure_of_the_very_last_call(function, kind):
    last = run_main_job(kind, spy=True).assert_success().calls[function]
    assert_failed_cleanly(run_main_job(kind, fail=f"{function}:{last}"))
    assert count_right_rows() < len(SUMS)


@pytest.mark.parametrize("fail", ["clSetEventCallback:1+", "clGetEventInfo:20+"])
def test_work_whose_end_cannot_be_told_is_waited_for_or_fails(fail):
    run = run_main_job("card", fail=fail)
    if run.status == 0:
        assert count_right_rows() == len(SUMS)
    else:
        assert_failed_cleanly(run)
        count_right_rows()


@pytest.mark.parametrize("sink", ["filesink", "filesink buffer-mode=unbuffered"])
@pytest.mark.parametrize("call", ["1+", "10", "30"])
def test_a_failed_download_is_an_error_though_the_sink_ignores_it(call, sink):
    run = attempt(
        f"{make_source('file')} ! clrecordaccum ! {sink} location=out.raw",
        fail=f"clEnqueueReadBuffer:{call}",
        # GStreamer's filesink unmaps even what it could not map.
        excused="gst_memory_unmap: assertion 'mem != NULL' failed",
    )
    assert_failed_cleanly(run)
    sums = read_records("out.raw", RECORDS)
    assert len(sums) < len(SUMS)
    assert np.array_equal(sums, SUMS[:len(sums)])


def test_the_spy_alone_changes_nothing():
    run = launch(
        f"{make_source('card')} ! clrecordaccum ! clanalyze "
        "! filesink location=out.csv",
        fail="clEnqueueNDRangeKernel:1000000",
    )
    assert run.calls["failures"] == 0
    assert count_right_rows() == len(SUMS)


@pytest.mark.parametrize(
    "rest, function",
    [
        ("clanalyze ! clhistogram x=max range=0:4e4 ! fakesink", "NDRangeKernel"),
        ("clrecordfilter program=copy.cl batch=8 ! fakesink", "NDRangeKernel"),
        ("clrecordaccum ! hdf5sink location=out.h5", "ReadBuffer"),
    ],
    ids=["histogram", "record-program", "hdf5sink"],
)
def test_a_failure_in_another_element(rest, function):
    require_elements(*re.findall(r"hdf5sink", rest))
    Path("copy.cl").write_text(
        "//! output sample_t y[count][length]\n"
        "//! run copy(records, y) global(size(y)) local(1)\n"
        "kernel void copy (global sample_t *x, global sample_t *y) {\n"
        "  y[get_global_id (0)] = x[get_global_id (0)];\n"
        "}\n"
    )
    line = f"{make_source('file')} ! {rest}"
    assert_failed_cleanly(attempt(line, fail=f"clEnqueue{function}:20+"))
