"""Launch lines under the ways of AMD's runtime, which tests/models/amd enforces.
tests/check/releases.c has the cases that need an application."""

import re
from pathlib import Path

import pytest

from cards import (
    SLOT,
    TO_FILE,
    Card,
    TooFast,
    assert_accounted,
    assert_file_holds,
    at_a_pace_that_holds,
    each,
    read_output,
    ring,
    run_without_loss,
)
from conftest import CHECKOUT
from launcher import attempt, launch, refusal

NAMES = "AMD Radeon (TM) Pro WX 7100 Graphics [Ellesmere]"

# The runtime takes the first of its 8 rings for a queue of its own.
FREE_RINGS = 7

# A single work-item, which takes some milliseconds.
SLOW_PROGRAM = """
//! result uint value[count]
//! run slow(records, value) global(1)
kernel void slow(global const short *x, global uint *value) {
  uint v = x[0];
  for (int i = 0; i < 3000000; i++)
    v = v * v + 12345;
  value[0] = v;
}
"""


def test_every_release_goes_through_one_file():
    """VkFFT's calls are redirected by macros, and SVM is freed by a callback."""
    direct = re.compile(
        r"(?<!#define )\b"
        r"(clRelease(MemObject|Kernel|Program|CommandQueue)"
        r"|gst_cl_svm_get \(\)->release)\b(?!\(\))"
    )
    users = {
        (source.name, "svm" in match[1])
        for source in (CHECKOUT / "gst").rglob("*.[ch]")
        for match in direct.finditer(source.read_text("utf-8"))
    }
    assert users == {("gstclrelease.c", False), ("gstclshared.c", True)}


@each([Card("bus"), Card("bus", "host")])
def test_a_teardown_frees_nothing_until_the_card_has_stopped(card):
    """After an error, the elements are stopped before the card."""
    source = card.source(0, 0.01, "fifo=64M")
    run = attempt(
        f"{source} ! tee name=t t. ! queue ! {TO_FILE} buffer-mode=unbuffered "
        "t. ! queue ! clrecordaccum ! clanalyze ! fakesink "
        "t. ! queue ! identity error-after=9 ! fakesink",
        model="",
    )
    assert "Failed after iterations" in run.errors[0]
    assert run.calls["captures"] == 1
    assert run.leaks == {}
    assert_file_holds(range(len(read_output())))


@each([Card("bus"), Card("amd-marker"), Card("marker-only")])
def test_copies_that_wait_for_a_launch_hide_no_loss(card):
    Path("slow.cl").write_text(SLOW_PROGRAM)
    count = 40 * SLOT

    def trial(slot_time):
        options = "slots=2,fifo=64M"
        source = card.source(count, slot_time / 4, options, "on-overrun=skip")
        run = attempt(
            f"{source} ! tee name=t t. ! queue ! {TO_FILE} "
            f"t. ! queue ! clanalyze program=slow.cl batch={SLOT} ! fakesink",
            model="",
        )
        assert_accounted(run, count)
        assert run.delivered == (count, 0) or not card.hands_back
        assert run.calls["most_queues"] <= FREE_RINGS
        if run.calls["waiting_copies"] == 0:
            raise TooFast

    at_a_pace_that_holds(trial)


@each([Card("bus"), Card("vendor"), Card("marker-only")])
def test_a_full_aperture_in_a_context_of_several_devices(card):
    run = run_without_loss(
        card,
        9 * SLOT,
        model="several-devices,aperture=12K",
        options="slots=8",
    )
    # The last card's markers take a page.
    assert ring(run) == (3 if card.hands_back else 2, SLOT)


def test_that_code_is_an_error_in_a_context_of_one_device():
    line = f"{Card('bus').source(SLOT)} ! fakesink"
    error = refusal(line, model="", fail="clEnqueueMakeBuffersResidentAMD:3")
    assert "CL_OUT_OF_RESOURCES" in error


@pytest.mark.parametrize("name", ["ellesmere", "WX7100", "7100", "Radeon"])
def test_either_name_chooses_the_device_and_both_are_shown(name):
    source = Card("bus").source(SLOT, more=f"device={name}")
    run = launch(f"{source} ! fakesink", model="wx7100")
    assert any(f"records to {NAMES} in" in text for text in run.infos)


def test_a_wrong_name_is_answered_with_both():
    source = Card("bus").source(SLOT, more="device=WX9100")
    assert NAMES in refusal(f"{source} ! fakesink", model="wx7100")


@each([Card("bus"), Card("amd-marker"), Card("bus", "host")])
def test_commands_that_a_poll_holds_back_change_no_record(card):
    run_without_loss(card, 30 * SLOT, model="poll-delay=2000,slow-copy=500")


def test_a_full_slot_is_submitted_before_the_last_one_is_polled():
    """The card has filled its second slot long before the first copy ends, but not
    always by the time that it is asked."""
    source = Card("uncounted").source(2 * SLOT, options="slots=2")

    def count_holding_polls():
        run = launch(f"{source} ! {TO_FILE}", model="slow-copy=100000")
        assert_file_holds(range(2 * SLOT))
        return run.calls["holding_polls"]

    assert any(count_holding_polls() == 0 for _ in range(20))
