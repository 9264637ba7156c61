"""A mistake in an expression is an error that names its place, before any row."""

from pathlib import Path

import numpy as np
import pytest

from launcher import attempt
from streams import file_source, properties

X = np.zeros((3, 2, 100), "<i2")
RATE = ",sample-rate=(double)1e9"


def refusal(element="clanalyze", fields=RATE, options=None, **settings):
    run = attempt(
        f"{file_source(X)}{fields} ! {element} {properties(**settings)} "
        "! filesink location=out.csv",
        **options or {},
    )
    assert run.status != 0
    assert Path("out.csv").read_bytes() == b""
    return run.errors[0]


# A "$" marks the character that the error must name.
MISTAKES = [
    ("measure", "a=max+$aera", "the nearest name is 'area'"),
    ("measure", "height=max,b=2*$heigth", "the nearest name is 'height'"),
    ("measure", "a=$b+1,b=max", "there is no measure, label or function 'b'"),
    ("measure", "\u0394=max,b=$sqr(2)", "the nearest name is 'sqrt'"),
    ("where", "$setting==1", "there is no measure, label or function 'setting'"),
    ("measure", "max@0,$min@2", "there is no channel 2: the records have 2"),
    ("measure", "max@0,$min", "min needs a channel, as in min@0"),
    ("measure", "max@0$[0:5]", "the range goes before the channel"),
    ("measure", "max,$dot('w.npy')", "has 7 weights, but its range has 100 samples"),
    ("measure", "t=argmax,$dot('w.npy')[t:t+8]", "but its range has 8 samples"),
    ("measure", "t=argmax,$dot('w.npy')[t:]", "must always be as long as its weights"),
    ("measure", "max,$dot('none.npy')", "none.npy"),
    ("measure", "$dot(w)", "a file of weights in single quotes"),
    ("measure", "dot(w$.npy)", "goes in single quotes, inside double quotes"),
    ("measure", "max$/area", "a formula needs a label"),
    ("measure", "a=max,a=$min", "two columns are named 'a'"),
    ("measure", "$area[0:1us]", "the range 0:1000 is outside the record"),
    ("measure", "$at(99.5)", "a position within the record"),
    ("measure", "a=area[0$/0:]", "not a finite number"),
    ("measure", "t=argmax,$noise[t:]", "noise cannot follow the pulse"),
    ("measure", "f=50MHz,i($f)", "define it in hertz"),
    ("measure", "a=$origin", "origin needs the fields origin and sample-rate"),
    ("measure", "a=$atan2(max)", "atan2 takes 2 values"),
    ("where", "time$>1ms", "time is in seconds"),
    ("where", "1<max$<5", "comparisons cannot be chained"),
    ("where", "max$=5", "compare with =="),
    ("where", "max>1$&&min<5", "write the word and"),
    ("derive", "a=max$^2", "a power is written **"),
    ("derive", "a=5$mV", "one of the units"),
]


@pytest.mark.parametrize("name, marked, words", MISTAKES, ids=[m[1] for m in MISTAKES])
def test_a_mistake_is_pointed_at(name, marked, words):
    np.save("w.npy", np.ones(7))
    text = marked.replace("$", "")
    error = refusal(options=dict(env={"LC_ALL": "C.UTF-8"}), **{name: text})

    assert error.startswith(f"{name}={text}: character {marked.index('$') + 1}: ")
    assert words in error


@pytest.mark.parametrize(
    "element, name, text, place",
    [
        ("clanalyze", "measure", "area[0:20ns]", 8),
        ("clanalyze", "baseline", "0:20ns", 3),
        ("clrecordpeaks", "derive", "t=position/1us", 12),
        ("clrecordpeaks", "range", "5ns:", 1),
        ("clrecordpeaks", "width", "5ns", 1),
    ],
)
def test_a_unit_needs_a_sample_rate(element, name, text, place):
    error = refusal(element, "", **{name: text})
    assert f"{name}={text}: character {place}: a unit needs the records'" in error


@pytest.mark.parametrize(
    "element, settings, words",
    [
        ("clanalyze", dict(batch=10, cycle=3), "must be a multiple of cycle=3"),
        ("clanalyze", dict(program="p.cl", batch=9, cycle=3), "they have no setting"),
        ("clanalyze", dict(measure="setting=max", cycle=3), "two columns are named"),
        ("clanalyze", dict(baseline="0-100"), "a range such as 0:100"),
        ("clrecordpeaks", dict(width="2-10"), "as in 2.5:40"),
        ("clrecordpeaks", dict(height="5ns"), "has no meaning here"),
        ("clrecordpeaks", dict(where="max>5"), "no column or function 'max'"),
        ("clrecordpeaks", dict(where="height@0>5"), "takes no arguments, range or"),
    ],
)
def test_settings_without_a_meaning_are_refused(element, settings, words):
    assert words in refusal(element, **settings)


def test_following_the_pulse_needs_doubles():
    options = dict(spy=True, env={"CL_SPY_DEVICE": "no-doubles"})
    error = refusal(options=options, measure="t=argmax,area[t:t+4]")
    assert "area[t:t+4] follows the pulse" in error and "needs doubles" in error


@pytest.mark.parametrize(
    "array, words",
    [
        (np.ones((100, 1)), "array.ravel()"),
        (np.float64(1), "one dimension"),
        (np.ones(0), "w.npy"),
        (np.ones(100, complex), "<c16"),
        (np.r_[np.ones(99), np.nan], "item 99 is not a finite number"),
        (np.full(100, 1e39), "too large for a float"),
        (np.full(100, 1e-45), "too small for a float"),
        (None, "w.npy"),
    ],
)
def test_unusable_weights_are_refused(array, words):
    if array is None:
        Path("w.npy").write_text("1\n" * 100)
    else:
        np.save("w.npy", array)
    assert words in refusal(measure="dot('w.npy')")


LIMITS = {
    "32768 bytes": dict(where="1+" * 20000 + "1"),
    "256 items": dict(measure=",".join(f"m{i}=max" for i in range(257))),
    "512 numbers, names and operators": dict(where="+".join(["max"] * 300)),
    "32 levels": dict(where="(" * 10000 + "1" + ")" * 10000),
    "2048 numbers": dict(derive=",".join(f"d{i}=max" + "+1" * 200 for i in range(60))),
    "at most 64 numbers": dict(where="max" + "+1" * 65),
    "at most 64 measures": dict(where="+".join(f"at(max+{i})" for i in range(65))),
    "may be at most 2097152": dict(cycle=2**20, batch=2**20),
}


@pytest.mark.parametrize("words", LIMITS)
def test_a_limit_is_stated(words):
    assert words in refusal(**LIMITS[words])


def test_the_weights_of_all_measures_are_limited():
    np.save("w.npy", np.ones(2**20, np.int8))
    measure = ",".join(f"d{i}=dot('w.npy')" for i in range(33))
    source = file_source(np.zeros((1, 2**20), np.int8))
    run = attempt(f"{source} ! clanalyze {properties(measure=measure)} ! fakesink")
    assert f"at most {2**25} weights" in run.errors[0]
