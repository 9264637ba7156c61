"""gst-clrecords-devices, on PoCL and on the model of AMD's driver."""

import re
import subprocess
from pathlib import Path

import pytest

from cards import SLOT, Card
from launcher import DEFECT, ENVIRONMENT, PATIENCE, launch, require

TWO_DEVICES = {"POCL_DEVICES": "basic pthread", "GST_CL_DEVICE": "1"}


def devices(*arguments, model=None, stdout=subprocess.PIPE, **variables):
    """The model fails a run that leaks, or breaks a rule of the extension."""
    # The command has a sanitizer's runtime of its own.
    env = {**ENVIRONMENT, "LD_PRELOAD": "", **variables}
    if model is not None:
        env.update(OPENCL_LAYERS=require("CLRECORDS_AMD_MODEL"), CL_AMD_MODEL=model)
    run = subprocess.run(
        [require("CLRECORDS_DEVICES"), *arguments],
        env=env,
        stdout=stdout,
        stderr=subprocess.PIPE,
        text=True,
        timeout=PATIENCE,
    )
    print(run.stdout, run.stderr)
    assert not DEFECT.search(run.stderr)
    assert run.returncode == 0 or (run.returncode == 1 and run.stderr)
    return run


def listed(run):
    """The index, the name and the default's mark of each device."""
    return re.findall(r"(?m)^device=(\d+): (.*?)( \(default\))?$", run.stdout)


def verdict(run):
    """What it says of DirectGMA on the default device."""
    assert (run.returncode, run.stderr) == (0, "")
    return re.search(r"(?s)\(default\)\n.*?  DirectGMA: ([^\n]*)", run.stdout)[1]


def capture(more="", **options):
    source = Card("bus", "auto").source(SLOT, more=more)
    return launch(f"{source} ! fakesink", **options)


@pytest.fixture
def pocl():
    """Variables under which PoCL is the only driver, and has two devices."""
    driver = Path("/etc/OpenCL/vendors/pocl.icd")
    if not driver.exists():
        pytest.skip("PoCL is not installed")
    Path("vendors").mkdir()
    Path("vendors", driver.name).symlink_to(driver)
    vendors = str(Path("vendors").resolve())
    return dict(TWO_DEVICES, OCL_ICD_VENDORS=vendors, OCL_ICD_FILENAMES="")


@pytest.mark.parametrize(
    "model, expected",
    [
        ("", "96.0 MiB"),
        ("aperture=1020K,unlisted,stale,unaligned,together,slow-copy=9", "1020.0 KiB"),
        ("aperture=5M,late-failure", "5.0 MiB"),
        ("aperture=4K", "4.0 KiB"),
        ("aperture=300M", "at least 256.0 MiB"),
    ],
)
def test_it_measures_the_aperture(model, expected):
    assert verdict(devices(model=model)) == f"yes, with {expected} of aperture free"


@pytest.mark.parametrize(
    "model", [None, "rocm", "rocm,unlisted", "aperture=0", "aperture=0,late-failure"]
)
def test_it_gives_the_reason_that_the_source_gives(model):
    answer = verdict(devices(model=model))
    warnings = capture(model=model).warnings

    if model is None and not warnings:
        assert answer.startswith("yes")
    else:
        assert answer.startswith("no: ") and "direct_gma_size" in answer
        assert warnings == [f"Using transport=host, not DirectGMA: {answer[4:]}"]


def test_an_index_is_what_the_elements_take(pocl):
    found = listed(devices(**pocl))

    assert [index for index, _, _ in found] == ["0", "1"]
    assert found[0][1] != found[1][1]
    assert [bool(mark) for _, _, mark in found] == [False, True]
    for index, name, _ in found:
        (warning,) = capture(f"device={index}", env=pocl).warnings
        assert f": {name} gives no" in warning


def test_without_a_wish_the_default_is_that_of_the_elements(pocl):
    env = dict(pocl, GST_CL_DEVICE="")
    (name,) = [name for _, name, mark in listed(devices(**env)) if mark]
    assert f"so the work runs on {name}:" in capture(env=env).log


def test_a_wish_that_matches_nothing_still_gets_the_list(pocl):
    run = devices(**dict(pocl, GST_CL_DEVICE="7"))

    assert run.returncode == 1
    assert "GST_CL_DEVICE: no OpenCL device matches '7'" in run.stderr
    assert [mark for _, _, mark in listed(run)] == ["", ""]


@pytest.mark.parametrize(
    "call, complaint",
    [
        ("clGetPlatformInfo:1", "Driver:    unknown"),
        ("clCreateContext:1", "Unusable:  clCreateContext failed"),
        ("clCreateCommandQueue:2", "Unusable:  clCreateCommandQueue failed"),
        ("clCreateBuffer:1", "no bus addresses (Allocating in the aperture failed"),
        ("clEnqueueMakeBuffersResidentAMD:3", "no: Allocating in the aperture failed"),
    ],
)
def test_a_broken_device_does_not_hide_the_next(pocl, call, complaint):
    run = devices(model=f"aperture=3M,fail={call}", **pocl)

    assert complaint in run.stdout.split("device=1")[0]
    assert verdict(run) == "yes, with 3.0 MiB of aperture free"


def test_a_device_that_does_not_answer_is_mentioned(pocl):
    run = devices(model="aperture=3M,fail=clGetDeviceInfo:1", **pocl)

    assert run.returncode == 0 and len(listed(run)) == 1
    assert "Left out 1 " in run.stderr


def test_it_fails_if_the_default_device_is_broken(pocl):
    run = devices(model="aperture=3M,fail=clCreateContext:2", **pocl)

    assert run.returncode == 1 and len(listed(run)) == 2
    assert "default device cannot be used" in run.stderr


def test_without_a_platform_it_says_what_to_install():
    run = devices(OCL_ICD_VENDORS=str(Path.cwd()), OCL_ICD_FILENAMES="")

    assert (run.returncode, run.stdout) == (1, "")
    assert "install" in run.stderr and "pocl-opencl-icd" in run.stderr


def test_help_and_version_need_no_platform():
    env = dict(OCL_ICD_VENDORS=str(Path.cwd()), OCL_ICD_FILENAMES="")
    usage, version = devices("--help", **env), devices("--version", **env)

    assert usage.returncode == version.returncode == 0
    assert "DirectGMA" in usage.stdout and "--version" in usage.stdout
    assert re.fullmatch(r"gst-clrecords-devices \d+\.\d+\.\d+\n", version.stdout)


@pytest.mark.parametrize("argument", ["--verbose", "0", ""])
def test_other_arguments_are_refused(argument):
    run = devices(argument)
    assert (run.returncode, run.stdout) == (1, "") and "--help" in run.stderr


def test_a_full_disk_is_an_error():
    with open("/dev/full", "w") as full:
        run = devices(stdout=full)
    assert run.returncode == 1 and "could not be written" in run.stderr
