"""gst-clrecords-check, on the simulator, the stand-ins and the model of AMD's driver.

tests/models/busfaultlayer.c lists the faults that it has to find.
"""

import os
import re
import signal
import subprocess
import time

import numpy as np
import pytest

from cards import IN_APERTURE, Card, TooFast, at_a_pace_that_holds, each
from launcher import (
    DEFECT,
    ENVIRONMENT,
    PATIENCE,
    delay_woken_threads,
    require,
    stand_in,
)

PASSED, FAILED, USAGE, INCOMPLETE = range(4)
SMALL = "length=100 records-per-buffer=20 backlog=1M"


class Report:
    """`verdicts` and `texts` have an entry for each topic, with its advice."""

    def __init__(self, status, output, errors):
        print(output, errors)
        assert not DEFECT.search(errors)
        self.status, self.output, self.errors = status, output, errors
        self.verdicts, self.texts = {}, {}
        for topic, verdict, text in re.findall(
            r"(?m)^(\w.{9}) (.{8}) (.*(?:\n .*)*)", output
        ):
            self.verdicts[topic.strip()] = verdict.strip()
            self.texts[topic.strip()] = text

    def topics(self, verdict):
        return {
            topic
            for topic, given in self.verdicts.items()
            if given == verdict and topic != "Result"
        }

    @property
    def has_records(self):
        """The second run's duration includes the arming, so it may get no record."""
        return bool(re.search(r"in [1-9]\d* records", self.texts["Losses"]))

    def assert_passed(self):
        assert (self.status, self.verdicts["Result"]) == (PASSED, "ok")
        assert self.topics("ok") >= {
            *("Device", "Card", "Transport", "Overruns"),
            *("Writes", "Reads", "Rate", "Losses"),
        }
        assert self.topics("FAILED") == self.topics("UNKNOWN") == set()

    def assert_failed(self, topic, text):
        """That topic alone has failed, and the report says what to do."""
        assert (self.status, self.verdicts["Result"]) == (FAILED, "FAILED")
        assert self.topics("FAILED") == {topic}
        assert text in self.texts[topic] and "To do:" in self.texts[topic]


def start(line, duration=0.2, model="", fault=None, env=None, **popen):
    """The model fails a step that leaks, or breaks a rule of the extension."""
    # The command has a sanitizer's runtime of its own.
    env = {**ENVIRONMENT, "LD_PRELOAD": "", "GST_CL_DEVICE": "0", **(env or {})}
    if model is not None:
        layers = [require("CLRECORDS_AMD_MODEL")]
        layers += [require("CLRECORDS_BUS_FAULTS")] if fault else []
        env.update(OPENCL_LAYERS=os.pathsep.join(layers), CL_AMD_MODEL=model)
        env.update(CL_BUS_FAULT=fault or "")
    arguments = line.split() if isinstance(line, str) else line
    options = [f"--duration={duration}", f"--timeout={PATIENCE}"]
    popen.setdefault("stdout", subprocess.PIPE)
    return subprocess.Popen(
        [require("CLRECORDS_CHECK"), *options, *arguments],
        env=env,
        stderr=subprocess.PIPE,
        text=True,
        **popen,
    )


def check(line, **options):
    with start(line, **options) as process:
        output, errors = process.communicate(timeout=2 * PATIENCE)
    return Report(process.returncode, output or "", errors)


def simulator(card, rate=2000, options="signal=pulses"):
    return (
        f"card=sim card-options=kind={card.kind},rate={rate},{options} "
        f"transport={card.transport} {SMALL}"
    )


def check_records(line, count=200, **options):
    """The count ends the run, so a late start does not shorten it."""
    return check(f"{line} num-records={count}", duration=20, **options)


def check_at_a_pace_that_holds(line_at, env_at=lambda rate: {}, **options):
    """A card on a clock loses records if the machine does not keep up."""

    def trial(slot_time):
        rate = 20 / slot_time
        duration = max(0.2, 4 * slot_time)
        report = check(line_at(rate), duration=duration, env=env_at(rate), **options)
        if "ok" != report.verdicts["Rate"] or "ok" != report.verdicts.get("Losses"):
            raise TooFast
        return report

    return at_a_pace_that_holds(trial)


# Set-ups that work.


@each([*IN_APERTURE, Card("host", "host"), Card("marker-only", "host")])
def test_every_kind_of_card_passes(card):
    report = check_at_a_pace_that_holds(
        lambda rate: simulator(card, rate), model="aperture=16K"
    )

    assert f"transport={card.transport}" in report.texts["Transport"]
    assert report.texts["Aperture"] == "16.0 KiB of aperture free"
    if not card.unverifiable:
        return report.assert_passed()
    assert (report.status, report.topics("UNKNOWN")) == (INCOMPLETE, {"Overruns"})
    assert "all of 2 slots" in report.texts["Writes"]
    assert report.verdicts["Reads"] == "ok"


def test_a_constant_signal_is_not_taken_for_stale():
    np.zeros(100, "<i2").tofile("flat.raw")
    report = check_records(simulator(Card("bus"), 0, "file=flat.raw,slots=2"))

    report.assert_passed()
    assert int(re.search(r"all of (\d+) slots", report.texts["Writes"])[1]) > 2


def test_it_gives_the_rate_of_the_triggers():
    report = check(simulator(Card("ideal", "host"), 5000), duration=1.5)
    found = re.match(r"(\S+) records a second, or (\S+) MB/s", report.texts["Rate"])

    report.assert_passed()
    assert float(found[1]) == pytest.approx(5000, rel=0.3)
    assert float(found[2]) == pytest.approx(float(found[1]) * 200 / 1e6, abs=0.06)


def test_slow_triggers_are_flushed_out_of_a_large_slot():
    line = "card=sim card-options=rate=50 length=100 backlog=1M transport=directgma"
    check(line, duration=0.6, model="aperture=2M").assert_passed()


def test_an_unfinished_slot_is_checked_if_no_slot_fills():
    report = check(simulator(Card("bus"), 10), duration=0.3, model="aperture=16K")

    unknown = {"Rate"} if report.has_records else {"Rate", "Losses"}
    assert (report.status, report.topics("UNKNOWN")) == (INCOMPLETE, unknown)
    assert report.verdicts["Writes"] == report.verdicts["Reads"] == "ok"


@pytest.mark.parametrize(
    "card, more, transport",
    [
        ("alazar", "channels=2 length=301", "host"),
        ("spectrum", "channels=2 length=301", "host"),
        ("adq", "length=301 transport=host", "host"),
        ("adq", "channels=2 length=301", "directgma"),
    ],
)
def test_a_vendors_card_passes(card, more, transport):
    """A stand-in has no clock, so the run ends after a number of records.

    A busy machine can take the whole of a short duration to arm the card.
    """
    line = f"card={card} {more} records-per-buffer=16 num-records=64 backlog=1M"

    def trial(slot_time):
        options = dict(model="aperture=1M", env=stand_in(card))
        report = check(line, duration=0.5 + 4 * slot_time, **options)
        if "Fewer than two buffers" in report.texts["Rate"]:
            raise TooFast
        return report

    report = at_a_pace_that_holds(trial)
    report.assert_passed()
    assert f"transport={transport}" in report.texts["Transport"]
    assert report.texts["Losses"] == "None was reported in 64 records"


def test_slots_are_checked_if_arming_takes_longer_than_the_duration():
    """The stand-in opens its buffers when it is armed."""
    line = "card=adq length=301 records-per-buffer=16 num-records=64 backlog=1M"
    options = dict(model="aperture=1M", fault="slow-start", env=stand_in("adq"))
    report = check(line, duration=0.4, **options)

    assert report.topics("ok") >= {"Writes", "Reads"}
    assert report.verdicts["Losses"] == ("ok" if report.has_records else "UNKNOWN")


def test_a_card_module_passes():
    module = require("CLRECORDS_EXAMPLE_CARD")
    check_at_a_pace_that_holds(
        lambda rate: [f"card={module}", "card-options=board=0", *SMALL.split()],
        lambda rate: {"VENDOR_RATE": str(rate), "VENDOR_LENGTH": "100"},
    ).assert_passed()


# Faults.


@pytest.mark.parametrize("model", ["aperture=0", "rocm"])
def test_a_missing_aperture_fails_for_a_card_that_could_use_it(model):
    report = check_records(simulator(Card("bus", "auto"), 0), model=model)

    report.assert_failed("Transport", "direct_gma_size")
    assert report.texts["Aperture"].startswith("None: ")
    assert report.topics("ok") >= {"Writes", "Reads", "Rate", "Losses"}

    report = check(simulator(Card("bus"), 0), model=model)
    report.assert_failed("Card", "direct_gma_size")
    assert report.topics("UNKNOWN") == {"Rate"}


def test_a_missing_aperture_is_no_fault_on_the_host_transport():
    check_records(simulator(Card("bus", "host"), 0), model="rocm").assert_passed()


@each(map(Card, ["bus", "vendor", "amd-marker", "marker-only", "unverifiable"]))
@pytest.mark.parametrize(
    "fault, topic, text",
    [
        ("lost-data", "Writes", "did not arrive in 4000 of the 4000 bytes"),
        ("stale", "Reads", "old data in 4000 of the 4000 bytes"),
    ],
)
def test_bad_data_is_found_however_a_slot_is_announced(card, fault, topic, text):
    report = check(simulator(card, 200), duration=20, model="aperture=16K", fault=fault)

    report.assert_failed(topic, text)
    assert report.verdicts["Reads" if topic == "Writes" else "Writes"] == (
        "UNKNOWN" if topic == "Writes" else "ok"
    )


@pytest.mark.parametrize(
    "fault, topic", [("lost-line", "Writes"), ("stale-line", "Reads")]
)
def test_one_bad_cache_line_is_found_in_a_later_lap_of_a_constant_signal(fault, topic):
    np.zeros(100, "<i2").tofile("flat.raw")
    line = simulator(Card("uncounted"), 0, "file=flat.raw,slots=2")
    report = check(line, duration=20, fault=fault, env={"CL_BUS_FAULT_AFTER": "9"})

    report.assert_failed(topic, " 64 of the 4000 bytes of a full slot, after ")
    assert re.search(r"after [789] good slots", report.texts[topic])


def test_lost_writes_to_channel_buffers_are_found():
    line = "card=adq channels=2 length=301 records-per-buffer=16 backlog=1M"
    report = check(line, duration=20, fault="lost-data", env=stand_in("adq"))
    report.assert_failed("Writes", "did not arrive")


def test_a_card_that_does_not_write_to_host_memory_is_found():
    """With signal=still the simulator only fills its slots before it starts."""
    report = check(simulator(Card("ideal", "host"), 0, "signal=still"), duration=20)
    report.assert_failed("Writes", "the card's driver")


@pytest.mark.parametrize("kind", ["bus", "marker-only"])
def test_lost_markers_are_found(kind):
    report = check(simulator(Card(kind)), duration=0.5, fault="lost-markers")
    report.assert_failed("Writes", "its marker did not arrive")


@pytest.mark.parametrize(
    "line, options",
    [
        ("card=spectrum length=300 records-per-buffer=16", {"card": "spectrum"}),
        (simulator(Card("marker-only"), 0.001), {}),
        (simulator(Card("unverifiable"), 0.001), {}),
        (simulator(Card("marker-only")), {"fault": "lost-all"}),
        ("card=alazar length=300 records-per-buffer=2", {"card": "alazar"}),
    ],
    ids=["spectrum", "markers", "unverifiable", "nothing-arrives", "alazar"],
)
def test_without_records_it_does_not_claim_to_know(line, options):
    if "card" in options:
        silent = {"ATS_TRIGGERS": "0", "SPCM_TRIGGERS": "0"}
        options = {"env": {**stand_in(options["card"]), **silent}}
    report = check(line, **options)

    report.assert_failed("Records", "or the card's writes do not arrive")
    assert report.topics("UNKNOWN") >= {"Writes", "Reads", "Rate"}


def test_an_overrun_is_counted():
    line = simulator(Card("bus"), 20000)
    report = check_records(line, 4000, model="aperture=16K,slow-copy=20000")

    report.assert_failed("Losses", "lost in an overrun")
    assert re.match(r"[1-9]\d* records were lost", report.texts["Losses"])
    assert report.verdicts["Writes"] == report.verdicts["Reads"] == "ok"


def test_an_overrun_of_unknown_size_is_a_lower_bound():
    line = "card=alazar length=300 records-per-buffer=2 num-records=40 backlog=1M"
    report = check(line, env={**stand_in("alazar"), "ATS_OVERFLOW": "3"})
    report.assert_failed("Losses", "At least 1 records")


def test_a_rate_that_only_the_cards_memory_holds_fails():
    """The slots are emptied at a tenth of the card's rate."""
    line = simulator(Card("bus"), 4000, "fifo=64M")
    report = check(line, duration=0.25, model="aperture=16K,slow-copy=50000")

    report.assert_failed("Rate", "behind the card")
    assert report.verdicts["Losses"] == "ok"


def test_that_rate_is_unknown_if_the_card_cannot_be_emptied():
    line = simulator(Card("amd-marker"), 4000, "fifo=64M")
    report = check(line, model="aperture=16K,slow-copy=20000")

    assert (report.status, report.topics("UNKNOWN")) == (INCOMPLETE, {"Rate"})
    assert "own memory may have been filling up" in report.texts["Rate"]


def test_a_failing_card_gives_its_error():
    report = check(simulator(Card("ideal"), 0, "fail-at=50"), duration=20)
    report.assert_failed("Card", "card=sim: ")


def test_a_hang_ends_at_the_timeout_and_leaves_no_process():
    """A step that lived on would keep the card, and the pipes that are read here."""
    began = time.monotonic()
    line = f"{simulator(Card('bus'))} --timeout=2"
    report = check(line, fault="hang", preexec_fn=delay_woken_threads)

    report.assert_failed("Check", "ran out of time")
    assert time.monotonic() - began < 10


def test_a_crash_still_gives_a_report():
    report = check(simulator(Card("bus")), fault="crash")
    report.assert_failed("Check", "signal 9 while checking the card's data")


def test_ctrl_c_stops_the_card_and_ends_the_report():
    line = simulator(Card("amd-marker"))
    with start(line, duration=1000, start_new_session=True) as process:
        output = ""
        while "Overruns" not in output and process.poll() is None:
            output += os.read(process.stdout.fileno(), 4096).decode()
        os.killpg(process.pid, signal.SIGINT)
        rest, errors = process.communicate(timeout=PATIENCE)
    report = Report(process.returncode, output + rest, errors)

    assert (report.status, report.topics("UNKNOWN")) == (INCOMPLETE, {"Rate", "Check"})


def test_no_card_and_no_device_are_failures():
    check("").assert_failed("Card", "no digitizer card was found")
    check("card=sim device=99").assert_failed("Device", "no OpenCL device matches")


def test_records_too_short_for_the_pattern_are_unknown():
    line = "card=alazar length=2 records-per-buffer=2 num-records=8 backlog=1M"
    report = check(line, env=stand_in("alazar"))

    assert report.status == INCOMPLETE
    assert report.topics("UNKNOWN") == {"Writes", "Reads"}


def test_a_run_that_num_records_ends_at_once_gives_no_rate():
    report = check_records("card=sim length=100 backlog=1M", 10)

    assert (report.status, report.topics("UNKNOWN")) == (INCOMPLETE, {"Rate"})
    assert "Leave out num-records" in report.texts["Rate"]


# The command line.


@pytest.mark.parametrize(
    "argument, text",
    [
        ("sim", "name=value"),
        ("!", "no elements"),
        ("lenght=5", "'lenght' is none"),
        ("stats=x", "'stats' is none"),
        ("length=0", "length cannot be '0'"),
        ("length=-1", "length cannot be"),
        ("length=1e3x", "length cannot be"),
        ("sample-rate=nan", "sample-rate cannot be"),
        ("transport=pcie", "transport cannot be"),
        ("--duration=0", "--duration takes"),
        ("--duration=nan", "--duration takes"),
        ("--timeout=-1", "--timeout takes"),
        ("--verbose", "--verbose"),
    ],
)
def test_wrong_arguments_are_refused(argument, text):
    report = check([argument], model=None)
    assert (report.status, report.output) == (USAGE, "") and text in report.errors


def test_text_in_an_argument_cannot_forge_a_line():
    report = check(["card=x\nWrites     ok       forged"])
    assert report.verdicts["Card"] == "FAILED" and "Writes" not in report.verdicts


def test_help_and_version():
    usage, version = check("--help", model=None), check("--version", model=None)

    assert usage.status == version.status == PASSED
    assert "--duration" in usage.output and "--step" not in usage.output
    assert re.fullmatch(r"gst-clrecords-check \d+\.\d+\.\d+\n", version.output)


def test_a_full_disk_is_an_error():
    with open("/dev/full", "w") as full:
        report = check("card=sim", stdout=full)
    assert report.status == FAILED and "could not be written" in report.errors
