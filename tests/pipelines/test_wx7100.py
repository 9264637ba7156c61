"""Every kernel compiles for a Radeon Pro WX7100, and those of the main job suit it.

The sources and build options are those that real launch lines give on a GPU. The
figures are LLVM's, and AMD's own compiler will differ.
"""

import os
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import wx7100
from conftest import CHECKOUT
from launcher import launch, require, require_elements, stand_in
from streams import FORMATS

pytestmark = pytest.mark.skipif(
    not (wx7100.CLANG and wx7100.LIBCLC.exists()),
    reason="install clang-14 and libclc-14",
)

KERNELS = CHECKOUT / "kernels"
LEAST_OCCUPANCY = 4
MAIN_JOB = "clrecordaccum ! clanalyze ! fakesink"
SIMULATOR = "directgmasrc card=sim num-records=4 backlog=16M card-options=rate=0"

# Between them, these reach every other kernel, and the layouts of the sums. They get
# no records, because the kernels do not run and their results would be arbitrary.
NO_RECORDS = "filesrc location=/dev/null ! application/x-records,format=S16LE"
OTHER_JOBS = [
    "length=30000 ! clrecordaccum records=1000 ! clanalyze",
    "length=30000 ! clrecordaccum step=1",
    "length=30000 ! clrecordaccum cycle=50",
    "length=1024 ! clrecordaccum records=0",
    "length=30001 ! clrecordaccum average=true ! clrecordaccum step=1",
    "length=16 ! clanalyze batch=4 measure=centroid,cfd(0.5)",
    "length=16 ! clanalyze",
    "length=16 ! clanalyze measure=t=argmax,median[t:t+4] where=t>1",
    "length=30000 ! clanalyze mode=low-latency",
    "length=16 ! clrecordselect where=max>1",
    "length=30000 ! clrecordpeaks",
    "length=16 ! clanalyze ! clhistogram x=max range=0:1 bins=16384",
    "length=16 ! clanalyze program=head.txt batch=4 ! clhistogram x=head range=0:1",
]

# It is saved as a .txt file, because compile_saved() compiles every .cl file.
PROGRAM = """
//! result int head[count]
//! run take(records, head, length) global(count)
kernel void take(global const short *x, global int *head, int length) {
  head[get_global_id(0)] = x[get_global_id(0) * length];
}
"""


@pytest.fixture
def layer():
    """The environment in which the sources are saved in the working folder."""
    return {"OPENCL_LAYERS": require("CLRECORDS_SOURCE_LAYER"), "CL_SOURCE_FOLDER": "."}


# A file's name is its hash, so each variant is compiled once for all tests.
compiled = {}


def compile_saved():
    """Returns the kernels of all the sources in the working folder."""
    sources = sorted(Path().glob("*.cl"))
    assert sources, "the OpenCL loader did not load the layer"
    new = [source for source in sources if source not in compiled]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        compiled.update(zip(new, pool.map(wx7100.compile_source, new)))
    kernels = [kernel for source in sources for kernel in compiled[source]]
    print(*kernels, sep="\n")
    return kernels


def assert_within_limits(kernels, *expected):
    assert {kernel.name for kernel in kernels} >= set(expected)
    assert [
        str(kernel)
        for kernel in kernels
        if kernel.scratch > 0 or kernel.occupancy < LEAST_OCCUPANCY
    ] == []


@pytest.mark.parametrize("length", [30000, 30001])
@pytest.mark.parametrize("format", FORMATS)
def test_the_main_job_suits_it(layer, format, length):
    np.save("in.npy", np.zeros((4, length), FORMATS[format]))
    launch(f"{SIMULATOR},file=in.npy ! {MAIN_JOB}", env=layer)
    assert_within_limits(compile_saved(), "accum_blocks", "measure")


@pytest.mark.parametrize(
    "model, shape",
    [
        ("ATS9360", "length=30000"),
        ("ATS9360", "length=30001 channels=2"),
        ("ATS9870", "length=30000 channels=2"),
        ("ATS9440", "length=30001 channels=4"),
    ],
)
def test_the_main_job_suits_it_with_unpacking(layer, model, shape):
    launch(
        f"directgmasrc card=alazar {shape} num-records=4 records-per-buffer=2 "
        f"backlog=16M ! {MAIN_JOB}",
        env={**layer, **stand_in("alazar"), "ATS_MODEL": model},
    )
    assert_within_limits(compile_saved(), "unpack", "accum_blocks", "measure")


def assert_all_compile(files):
    """Each of the files is in a saved source, and each of their kernels has code."""
    names = {kernel.name for kernel in compile_saved()}
    saved = "".join(path.read_text() for path in Path().glob("*.cl"))
    assert [path.name for path in files if path.read_text() not in saved] == []

    text = "".join(path.read_text() for path in files)
    plain = re.findall(r"(?m)^kernel .*void\n(\w+) \(", text)
    assert len(plain) == len(re.findall(r"(?m)^(?:__)?kernel\b", text))
    assert {*plain, *re.findall(r"(?m)^(?:PEAK_)?KERNEL \((\w+)\)", text)} <= names


def test_every_kernel_compiles(layer):
    Path("head.txt").write_text(PROGRAM)
    for job in OTHER_JOBS:
        launch(f"{NO_RECORDS},{job} ! fakesink", env=layer)
    launch(
        "directgmasrc card=alazar num-records=2 records-per-buffer=2 backlog=16M "
        f"! {MAIN_JOB}",
        env={**layer, **stand_in("alazar")},
    )
    apart = ("filter", "spectrum")
    files = KERNELS.glob("*/*.cl")
    assert_all_compile([path for path in files if path.parent.name not in apart])


def test_the_generated_kernels_of_filters_compile(layer):
    np.save("taps.npy", np.ones(16))
    chain = (
        "baseline(0:9),map(x*exp(n/1e6)),polezero(90),trapezoid(9,2),envelope,"
        "crop(0:3000),fir('taps.npy'),median(5),tophat(9),rebin(50)"
    )
    launch(
        f'{NO_RECORDS},length=70000 ! clrecordfilter chain="{chain}" ! fakesink',
        env=layer,
    )
    assert_all_compile(sorted(KERNELS.glob("filter/*.cl")))
    assert max(kernel.local for kernel in compile_saved()) <= 32768


def test_short_rows_of_doubles_fit_in_local_memory(layer):
    """The more rows share a work-group, the more of it their halos take."""
    for n_taps, length in (16, 34), (64, 68):
        np.save("taps.npy", np.ones(n_taps))
        launch(
            f"{NO_RECORDS},length={length} ! clrecordfilter chain=\"fir('taps.npy')\" "
            "! fakesink",
            env=layer,
        )
    assert max(kernel.local for kernel in compile_saved()) <= 32768


def test_the_kernels_that_search_for_peaks_suit_it(layer):
    launch(f"{NO_RECORDS},length=30000 ! clrecordpeaks ! fakesink", env=layer)
    names = ("survey", "mark", "sift")
    assert_within_limits([k for k in compile_saved() if k.name in names], *names)


def test_the_kernels_for_spectra_compile(layer):
    """They are apart because their element is optional."""
    require_elements("clrecordfft")
    np.save("w.npy", np.full(64, 1j))
    for weights in "", "weights=w.npy":
        launch(f"{NO_RECORDS},length=64 ! clrecordfft {weights} ! fakesink", env=layer)
    assert_all_compile(sorted(KERNELS.glob("spectrum/*.cl")))
