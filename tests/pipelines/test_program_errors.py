"""Mistakes in a program are reported before any data flows. The grammar's own errors
are tested in tests/check/programsyntax.c."""

import io
import re
from pathlib import Path

import numpy as np
import pytest

from launcher import attempt, refusal

CARD = "directgmasrc card=sim length=100 num-records=64 backlog=1M"

# First in each file, so that a driver can use one build for all.
KERNELS = """typedef short sample;
kernel void plain(global const short *x, global float *out, short n) {}
kernel void named(global const sample *x) {}
kernel void shared(local float *x) {}
kernel void fixed(constant float4 *x) {}
kernel void pair(float2 x) {}
__attribute__((reqd_work_group_size(4, 1, 1))) kernel void four(int n) {}
//! result float out[count]
"""
GOOD = "//! run plain(records, out, 1) global(count)"


def refuse(directives, settings="batch=8", source=CARD, kernels=KERNELS):
    Path("p.cl").write_text(kernels + directives.replace("; ", "\n//! "))
    run = attempt(
        f"{source} ! clanalyze program=p.cl {settings} ! filesink location=out.csv"
    )
    assert run.status != 0
    assert Path("out.csv").stat().st_size == 0
    return run


@pytest.mark.parametrize(
    "directives, cause",
    [
        ("run other() global(1)", "other: there is no such kernel.*plain"),
        ("run plain(records, out) global(1)", "takes 3 arguments, but is given 2"),
        ("run plain(out, out, 1) global(1)", "1 .*short, but line 8 .* out as float"),
        ("run plain(records, records, 1) global(1)", "2 .*float, but the .* S16LE"),
        ("run plain(records, 0, 1) global(1)", "2 .*is a pointer, but is given a"),
        ("run plain(records, out, out) global(1)", "3 .*not a pointer"),
        ("run plain(records, out, 32768) global(1)", "32768 is out of range for short"),
        ("run plain(records, out, 2.5) global(1)", "2.5 is not a whole number"),
        ("run plain(records, out, 1 / 0) global(1)", "3 .*divides by zero"),
        ("run named(out) global(1)", "points to short"),
        ("run shared(out) global(1)", "is a local pointer, but out is not"),
        ("run fixed(a) global(1); local float a[4]", "not a local pointer"),
        ("run fixed(records) global(1)", "points to float"),
        ("run fixed(a) global(1); buffer float a[2e7]", "constant memory holds"),
        ("run shared(a) global(1); local float a[1e9]", "bytes of local memory"),
        ("run pair(1) global(1)", "a number can only be passed as"),
        ("run four(1) global(8) local(2)", r"asks for local\(4, 1, 1\)"),
        ("run four(1) global(6)", "6 in dimension 0, which is no multiple"),
        ("run fixed(out) global(1e6) local(1e6)", "groups of 1000000 work-items"),
        ("buffer float a[1e15]; run four(1) global(4)", "a: .*no smaller batch"),
        ("buffer int a[sample_rate * 1e99]; run four(1) global(4)", "out of range"),
    ],
)
def test_a_wrong_directive_is_named_by_file_line_and_cause(directives, cause):
    assert re.match(f"p.cl:9: .*{cause}", refuse(f"//! {directives}").errors[0])


def test_a_short_pointer_is_refused_on_float_sums():
    (first, *_) = refuse(GOOD, source=f"{CARD} ! clrecordaccum").errors
    assert re.match("p.cl:9: plain: argument 1 .*F32LE.* pointer to float", first)


@pytest.mark.parametrize(
    "settings, cause",
    [
        ("", "program: it needs batch"),
        ("batch=8 measure=mean,std,min,max,argmax", "so measure cannot be set"),
        ("batch=8 regions=r.csv", "so regions cannot be set"),
        ("batch=8 baseline=0:10", "so baseline cannot be set"),
        ("batch=8 polarity=negative", "so polarity cannot be set"),
        ("batch=8 params=n=1", "params: p.cl has no param 'n'"),
        ("batch=8 program=none.cl", "none.cl: there is no such file"),
        ("batch=8 program=.", "it is a folder"),
    ],
)
def test_a_wrong_setting(settings, cause):
    assert cause in refuse(GOOD, settings).errors[0]


def test_params_need_a_program():
    assert "params: there is no program" in refusal(
        f"{CARD} ! clanalyze params=n=1 ! fakesink"
    )


def test_a_batch_too_large_says_what_would_fit_before_allocating():
    Path("p.cl").write_text(KERNELS + GOOD)

    def first_error(batch):
        run = attempt(
            "fakesrc num-buffers=0 ! application/x-records,format=F32LE,length=50000 "
            f"! clanalyze program=p.cl batch={batch} ! fakesink",
            spy=True,
        )
        assert run.calls["clCreateBuffer"] == 0
        return run.errors[0]

    fitting = int(re.search(r"batch=(\d+) would fit", first_error(2**31 - 1))[1])
    assert f"batch={fitting} would fit" in first_error(fitting + 1)
    assert "pointer to float" in first_error(fitting)


@pytest.mark.parametrize(
    "text, place, word",
    [
        ('#if 0\n#include "good.h"\n#endif\nconstant int a = oops;', "p.cl:4", "oops"),
        ('#include "good.h"\n#include "bad one.h"', "bad one.h:2", "oops"),
        ('\n#include "none.h"', "p.cl:2", "none.h: there is no such file"),
    ],
)
def test_a_build_error_has_the_users_line_and_the_log(text, place, word):
    Path("good.h").write_text("\n" * 20)
    Path("bad one.h").write_text("\nconstant int a = oops;")
    run = refuse(GOOD, kernels=f"{text}\n{KERNELS}")
    assert re.match(f"{place}: .*{word}", run.errors[0])
    assert "does not build on" in run.log


def test_unknown_options_are_named():
    first = refuse(f"{GOOD}; options -cl-no-such-thing").errors[0]
    assert re.match("p.cl:10: the options are refused.*no-such-thing", first)


def test_a_function_that_is_not_defined_is_named():
    Path("p.cl").write_text(
        "//! result int a[1]\n//! run k(a) global(1)\n"
        "int absent(int); kernel void k(global int *a) { *a = absent(1); }"
    )
    first = refusal(
        "filesrc location=/dev/null ! application/x-records,format=U8,length=8 "
        "! clanalyze program=p.cl batch=1 ! fakesink"
    )
    assert first.startswith("p.cl") and "absent" in first


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


@pytest.mark.parametrize(
    "content, cause",
    [
        (b"1,2,3\n" * 9, "not a .npy file"),
        (npy(np.zeros(9))[:-1], "cut short of the 9 items"),
        (npy(np.zeros(9))[:50], "header is cut short"),
        (npy(np.zeros((3, 0))), "empty"),
        (npy(np.zeros(3, complex)), "dtype is '<c16'"),
        (npy(np.zeros(3, "i4,f4")), "dtype is 'structured'"),
        (npy(np.array([None])), "dtype is '|O'"),
        (npy([1, 2, 40000]), "item 2: 40000 is out of range for short"),
        (npy([1, 0.5]), "item 1: 0.5 is not a whole number"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_wrong_table(content, cause):
    Path("t.npy").write_bytes(content)
    first = refuse(f'{GOOD}; table short t = "t.npy"').errors[0]
    assert first.startswith("p.cl:10: t.npy: ")
    assert cause in first


def test_a_huge_file_is_not_read():
    with open("big.cl", "wb") as file:
        file.truncate(2**33)
    assert "larger than 4 MiB" in refuse(GOOD, "batch=8 program=big.cl").errors[0]


@pytest.mark.parametrize(
    "kernel, directives, cause",
    [
        ("kernel void k(global float (*x)[100]) {}", "", "points to float"),
        ("typedef float r[100]; kernel void k(global r *x) {}", "", "points to float"),
        ('#include "stage.cl"', "", "stage.cl has a run directive"),
        ("", "; param int n = 010", "octal"),
    ],
)
def test_what_would_silently_differ_from_the_host_code(kernel, directives, cause):
    Path("stage.cl").write_text("//! run other(records) global(1)\n")
    lines = f"//! result int out[1]; run k(records) global(1){directives}"
    assert cause in refuse(lines, kernels=kernel + "\n").errors[0]
