"""The example of a card module, on the stand-in for a vendor's code.

tests/examples/vendor.c lists the stand-in's settings.
"""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from cards import (
    SLOT,
    TO_FILE,
    TooFast,
    assert_accounted,
    assert_ended_by_loss,
    at_a_pace_that_holds,
    losses,
    read_output,
    ring,
)
from installation import CHECKOUT, call
from launcher import Run, attempt, refusal, require

EXAMPLE = CHECKOUT / "docs/examples/cardmodule.c"
STAND_IN = CHECKOUT / "tests/examples/vendor.c"
WARNINGS = ["-Wall", "-Wextra", "-Wno-unused-parameter", "-Werror"]


@pytest.fixture
def module():
    """A launch line cannot hold every path, so the module gets a plain one."""
    Path("card.so").symlink_to(require("CLRECORDS_EXAMPLE_CARD"))
    return "./card.so"


def source(card, count=SLOT, length=100, more=""):
    return (
        f"directgmasrc card={card} length={length} records-per-buffer={SLOT} "
        f"num-records={count} backlog=8M {more}"
    )


def vendor(slot_time, length=100):
    return {"VENDOR_RATE": str(SLOT / slot_time), "VENDOR_LENGTH": str(length)}


def holds_ramps(length=100):
    def holds(numbers):
        expected = (np.asarray(numbers)[:, None] + np.arange(length)) % 32768
        assert_array_equal(read_output(length), expected)

    return holds


def assert_card_works(card, length=100, model=""):
    count = 8 * SLOT - 3

    def trial(slot_time):
        run = attempt(
            f"-v {source(card, count, length)} ! {TO_FILE}",
            env=vendor(slot_time, length),
            model=model,
        )
        if losses(run):
            assert_ended_by_loss(run, holds_ramps(length))
            raise TooFast
        assert_accounted(run, count, holds_ramps(length))
        return run

    run = at_a_pace_that_holds(trial)
    assert ring(run) == (2, SLOT)
    assert "sample-rate=(double)2500000000" in run.log
    assert run.calls["clCreateContext"] == 2
    assert run.warnings == []


@pytest.mark.parametrize("length", [1, 6000, 6001, 6016, 49999])
def test_every_sample_arrives_and_padding_never_shows(module, length):
    assert_card_works(module, length)


def test_the_quirks_of_a_driver(module):
    assert_card_works(module, model="stale,unaligned,together,unlisted,late-failure")


@pytest.mark.parametrize("path", ["card.so", "{}/card.so", "../{.name}/card.so"])
def test_ways_to_write_the_path(module, path):
    assert_card_works(path.format(Path.cwd()))


def test_overwritten_slots_are_reported(module):
    count = 40 * SLOT
    run = attempt(
        f"{source(module, count, more='on-overrun=skip')} ! {TO_FILE}",
        env=vendor(0.005),
        model="slow-copy=100000:4",
    )
    assert_accounted(run, count, holds_ramps())
    assert losses(run)


@pytest.mark.parametrize("flag", ["-e", ""])
def test_it_stops_though_it_never_triggers(module, flag):
    with Run(f"{flag} {source(module)} ! {TO_FILE}", model="") as run:
        run.wait_for_thread("vendor")
        run.interrupt()

    assert run.errors == []
    assert len(read_output()) == run.calls["abandoned"] == 0


@pytest.mark.parametrize(
    "more, fail, words",
    [
        ("card-options=board=3", "", ["card=example", "no such board"]),
        ("card-options=board=16", "", ["card-options", "board", "15"]),
        ("card-options=bord=0", "", ["card-options", "bord", "board"]),
        ("transport=host", "", ["card=example", "transport=directgma"]),
        ("zero-copy=true", "", ["zero-copy", "hand-back"]),
        ("", "set_up", ["card=example", "no memory for descriptors"]),
        ("", "start", ["the clock is not locked"]),
    ],
)
def test_errors(module, more, fail, words):
    error = refusal(
        f"{source(module, more=more)} ! fakesink", env={"VENDOR_FAIL": fail}, model=""
    )
    assert all(word in error for word in words), error


@pytest.mark.parametrize("model", ["rocm", "aperture=0"])
def test_it_has_nothing_to_fall_back_to(module, model):
    error = refusal(f"{source(module)} ! fakesink", model=model)
    assert all(word in error for word in ("card=example", "direct_gma_size", "IOMMU"))


@pytest.mark.parametrize("path", ["./missing.so", "missing.so", "./text.so", "./", "/"])
def test_a_path_that_is_no_library(path):
    Path("text.so").write_text("This is no library.\n" * 10)
    error = refusal(f"{source(path)} ! fakesink")
    assert f"card={path}" in error and "does not load" in error


def test_a_library_that_is_no_card():
    Path("other.so").symlink_to(require("CLRECORDS_SPY"))
    error = refusal(f"{source('./other.so')} ! fakesink")
    assert "card=./other.so" in error and "gst_card_module_get" in error


def test_the_example_is_under_100_lines():
    if not EXAMPLE.exists():
        pytest.skip("no checkout")
    assert len(EXAMPLE.read_text().splitlines()) < 100


def build_module(installed, flags, *sources):
    flags = flags + installed.flags("--cflags", "--libs")
    call("cc", "-shared", "-fPIC", *WARNINGS, "-o", "built.so", *sources, *flags)
    return "./built.so"


def test_the_example_builds_against_the_installed_header_and_runs(installed):
    flags = ["-std=c11", f"-I{EXAMPLE.parent}", "-DCL_TARGET_OPENCL_VERSION=120"]
    assert_card_works(build_module(installed, flags, EXAMPLE, STAND_IN))


@pytest.mark.parametrize(
    "card, word",
    [
        ("NULL", "version"),
        ("&(const GstCard){ GST_CARD_VERSION + 1, sizeof (GstCard) }", "version"),
        ("&(const GstCard){ GST_CARD_VERSION, 0 }", "size"),
        ('&(const GstCard){ GST_CARD_VERSION, sizeof (GstCard), "bare" }', "attach"),
    ],
    ids=["none", "newer", "no size", "no functions"],
)
def test_a_module_whose_card_is_unusable(installed, card, word):
    Path("bad.c").write_text(
        "#include <gst/clrecords/gstcard.h>\n"
        f"static const GstCard *const card = {card};\n"
        "const GstCard *gst_card_module_get (void) { return card; }\n"
    )
    path = build_module(installed, ["-Wno-missing-field-initializers"], "bad.c")
    error = refusal(f"{source(path)} ! fakesink")
    assert f"card={path}" in error and word in error
