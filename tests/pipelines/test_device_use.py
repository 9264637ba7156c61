"""What a pipeline asks of the OpenCL driver, as the spy layer sees it."""

import numpy as np
import pytest

import reference
from launcher import attempt, launch
from streams import (
    card_source,
    cut_source,
    file_source,
    random_records,
    read_csv,
    read_records,
)

RECORDS = random_records(np.random.default_rng(1), "S16LE", (200, 30000))
CARD = "directgmasrc card=sim length=1000 records-per-buffer=8 backlog=128K"


@pytest.mark.parametrize("source", [card_source, file_source])
def test_records_go_up_once_and_only_results_come_back(source):
    run = launch(
        f"{source(RECORDS)} ! queue ! clrecordaccum records=2 ! queue "
        "! application/x-records,format=F32LE ! tee name=t "
        "t. ! queue ! clanalyze ! filesink location=pairs.csv "
        "t. ! queue ! clrecordaccum step=1 ! identity ! clanalyze "
        "! filesink location=sliding.csv "
        "t. ! queue ! fakesink",
        spy=True,
    )
    pairs = reference.sums(RECORDS, 2).values
    sliding = reference.sums(pairs, 4, 1).values.astype("<f4")
    reference.assert_table(read_csv("pairs.csv"), reference.measures(pairs))
    reference.assert_table(read_csv("sliding.csv"), reference.measures(sliding))

    record_size = RECORDS[0].nbytes
    assert 0 < run.calls["bytes_to_host"] < record_size
    assert 0 <= run.calls["bytes_from_host"] - RECORDS.nbytes < record_size
    assert run.calls["clCreateContext"] == 1
    assert run.leaks == {}


def test_a_plain_branch_downloads_for_itself_alone():
    run = launch(
        f"{card_source(RECORDS)} ! clrecordaccum ! tee name=t "
        "t. ! queue ! filesink location=sums.raw t. ! queue ! clanalyze ! fakesink",
        spy=True,
    )
    sums = read_records("sums.raw", RECORDS)
    reference.assert_close(sums, reference.sums(RECORDS))

    record_size = RECORDS[0].nbytes
    assert 0 <= run.calls["bytes_to_host"] - sums.nbytes < record_size
    assert 0 <= run.calls["bytes_from_host"] - RECORDS.nbytes < record_size
    assert run.leaks == {}


@pytest.mark.parametrize("source", ["card", "file"])
def test_the_steady_state_builds_allocates_and_finishes_nothing(source):
    def calls(buffers):
        start = f"{CARD} card-options=rate=0,slots=4 num-records={8 * buffers}"
        if source == "file":
            start = cut_source(np.ones((8 * buffers, 1000), "<i2"), blocksize=16000)
        run = launch(
            f"{start} ! clrecordaccum ! clrecordaccum step=1 ! clanalyze ! fakesink",
            spy=True,
        )
        assert run.calls["clEnqueueNDRangeKernel"] >= 2 * buffers
        assert run.leaks == {}
        return run.calls

    short, long = calls(500), calls(5000)
    for name in ("clBuildProgram", "clCreateKernel", "clCreateCommandQueue"):
        assert long[name] == short[name], name
    # Pools grow to the most that was ever in flight, which varies between runs.
    for name in ("clCreateBuffer", "clFinish"):
        assert long[name] - short[name] < 450, name


@pytest.mark.parametrize(
    "line",
    [
        f"{CARD} ! clrecordaccum step=1 ! clanalyze measure=max[0:1001] ! fakesink",
        f"{CARD} ! clrecordaccum threshold=0.5 ! clanalyze ! fakesink",
        f"{CARD} card-options=rate=0 ! clrecordaccum ! identity error-after=9 "
        "! clanalyze ! fakesink",
        f"{CARD} card-options=rate=0 ! clrecordaccum ! clanalyze "
        "! identity error-after=9 ! fakesink",
        f"{CARD} card-options=rate=100000,slots=2 ! identity sleep-time=20000 "
        "! clrecordaccum records=0 ! clanalyze ! fakesink",
    ],
    ids=["measure", "threshold", "between", "downstream", "overrun"],
)
def test_every_object_is_released_after_an_error(line):
    run = attempt(line, spy=True)
    assert run.status != 0
    assert run.calls["clCreateContext"] == 1
    assert run.leaks == {}


@pytest.mark.parametrize("chooser", range(3))
def test_a_device_set_on_one_element_holds_for_all(chooser):
    elements = [f"{CARD} num-records=8", "clrecordaccum", "clanalyze"]
    elements[chooser] += " device=0"
    run = launch(
        " ! queue ! ".join(elements) + " ! fakesink",
        env={"GST_CL_DEVICE": "no such device"},
        spy=True,
    )
    assert run.calls["clCreateContext"] == 1
    assert "no OpenCL GPU" not in run.log


@pytest.mark.parametrize(
    "element",
    ["clrecordfilter chain=baseline(0:9)", "clrecordpeaks where=height>0"],
)
def test_built_in_kernels_get_no_queue_of_their_own_on_a_cpu(element):
    """PoCL aborts now and then if two queues run one build at once."""

    def count_queues(analysis):
        line = f"{file_source(RECORDS[:2])} ! {analysis} ! fakesink"
        run = launch(line, spy=True, env={"GST_CL_DEVICE": "cpu"})
        return run.calls["clCreateCommandQueue"]

    assert count_queues(element) == count_queues("clrecordaccum records=2")
