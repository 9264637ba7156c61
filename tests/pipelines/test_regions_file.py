"""The `regions` file as spreadsheets save it, and its names in the output."""

import os
from pathlib import Path

import numpy as np
import pytest

import reference
from analyses import element, source
from launcher import launch, refusal
from streams import random_records, read_csv

RECORDS = random_records(np.random.default_rng(1), "S16LE", (3, 2000))
REGIONS = [
    ("H\u00e9 2\u20ac", 10, 20, "3:10+20:27"),
    ("b", 1000, -5, -2.5),
    ("c", -30, 2000, None),
]
PLAIN = (
    "name,from,to,baseline\n"
    "H\u00e9 2\u20ac,10,20,3:10+20:27\nb,1000,-5,-2.5\nc,-30,2000,\n"
)
GERMAN = PLAIN.replace(",", ";").replace(".", ",").replace("\n", "\r\n")
TABS = PLAIN.replace(",", "\t").replace("\n", "\r\n")
FORMS = [
    PLAIN.encode(),
    PLAIN.replace("\n", "\r").rstrip().encode("utf-8-sig"),
    PLAIN.replace(",", " ,\u00a0").replace("\n", "\n\n").encode(),
    ("sep=;\r\n" + GERMAN.replace(";1000;", ";1000,0;")).encode("cp1252"),
    ("Masses, run 5;;;\r\n;;;\r\n" + GERMAN + ";;;\r\n").encode("utf-8-sig"),
    ("\ufeff" + TABS).encode("utf-16-le"),
    ("\ufeff" + TABS).encode("utf-16-be"),
    (
        '"Baseline","TO",Note,"Name",From\n'
        '\'3:10+20:27,20.0,"a ""wide"" one,\nsee log","H\u00e9 2\u20ac",10.0\n'
        '"-2.5","-5",,b,1.00E+03\n,2000,,c,-30\n'
    ).encode(),
]


def reading(path, index=0):
    return (
        f"{source(index, RECORDS)} ! clanalyze regions={path} "
        f"! filesink location=out{index}.csv"
    )


def test_every_form_gives_the_same_file():
    for i, form in enumerate(FORMS):
        Path(f"form{i}.csv").write_bytes(form)
    run = launch(" ".join(reading(f"form{i}.csv", i) for i in range(len(FORMS))))

    assert run.warnings == []
    expected = reference.measures(RECORDS, regions=REGIONS)
    reference.assert_table(read_csv("out0.csv"), expected)
    for i in range(len(FORMS)):
        assert Path(f"out{i}.csv").read_bytes() == Path("out0.csv").read_bytes(), i


TEXTS = ["a,b", 'say "x"', "two\nlines", "a;b", "a\tb", "007", "1e5", "nan", "%s%n"]
TEXTS += ["\u03b1 \U0001d6fc", "<a>\\{b}", "Na+", "'quoted", "#1", "x" * 256]
FORMULAS = ["=1+1", "+H", "-OH", "@home", '=SUM(A1,"2")']
AWKWARD = [(name, i, i + 5, None) for i, name in enumerate(TEXTS + FORMULAS)]


def test_names_stay_text_and_start_no_formula():
    launch(f"{source(0, RECORDS[:1])} ! {element(0, AWKWARD, measure='max')}")

    table = read_csv("out0.csv")
    assert list(table["region"]) == TEXTS + ["'" + name for name in FORMULAS]
    assert list(table["max"]) == [RECORDS[0, a:b].max() for _, a, b, _ in AWKWARD]
    text = Path("out0.csv").read_bytes()
    assert all(b'0,"%s",' % name in text for name in (b"a;b", b"a\tb", b"007"))


def test_any_name_fits_the_caps_of_a_table():
    sink = element(0, AWKWARD, measure="argmax", output="table")
    launch(f"-v {source(0, RECORDS[:1])} ! {sink}")
    assert list(np.fromfile("out0.csv", "<i8")[1::3]) == list(range(len(AWKWARD)))


@pytest.mark.parametrize(
    "row, cause",
    [
        ("d,1990,2001,", "outside the record"),
        ("d,20,20,", "empty"),
        ("d,1,9,0:2001", "outside the record"),
        ("b,1,9,", "line 3"),
        ("d,1,1.000,", "thousands"),
        ("d,1,9,10:20:00", "time"),
        ("d,1,9,2,5", "5 cells"),
        ('"d,1,9,', "quote"),
    ],
)
def test_an_error_names_file_line_and_cause(row, cause):
    Path("masses.csv").write_bytes(f"{PLAIN}{row}\n".encode())
    error = refusal(reading("masses.csv"))
    assert "masses.csv" in error and "line 5" in error and cause in error


@pytest.mark.parametrize(
    "path, cause",
    [
        ("absent.csv", "no such file"),
        ("empty.csv", "header"),
        ("book.xlsx", "CSV"),
        ("huge.csv", "MiB"),
        ("folder", "is a folder"),
        ("pipe", "regular file"),
        ("/dev/zero", "regular file"),
    ],
)
def test_what_is_no_table_is_refused(path, cause):
    Path("empty.csv").touch()
    Path("book.xlsx").write_bytes(b"PK\3\4\x14\0\6\0")
    with open("huge.csv", "wb") as file:
        file.truncate(2**32)
    os.mkdir("folder")
    os.mkfifo("pipe")

    error = refusal(reading(path))
    assert "regions" in error and path in error and cause in error
