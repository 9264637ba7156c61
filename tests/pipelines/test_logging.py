"""What GST_DEBUG shows, at the levels that docs/troubleshooting.md gives."""

import re

import numpy as np

from cards import SLOT, TO_ROWS, Card
from launcher import launch


def read_log(line, level, **options):
    env = {"GST_DEBUG": f"cl*:{level}", "GST_DEBUG_NO_COLOR": "1"}
    log = launch(line, env=env, **options).log
    return "\n".join(re.findall(r"(?m)\b(?:INFO|DEBUG|LOG|WARN) +cl\w+ .*", log))


def test_level_4_shows_each_decision_and_no_slot():
    line = f"{Card('bus').source(3 * SLOT, options='slots=5')} ! {TO_ROWS}"
    log = read_log(line, 4, model="")
    for words in [
        "Choosing",
        "Sharing the context",
        "card=sim gives 1 channels of 100 S16LE samples",
        "transport=directgma: the ring has 5 slots of 20 records",
        "A buffer has up to 1 slots and 4000 bytes",
        "the GPU has its marker",
        "Building the kernels for measure",
        "-DSAMPLE=short",
        "Delivered 60 records",
    ]:
        assert words in log
    assert "Slot 0" not in log


def test_a_fall_back_is_logged_with_its_reason():
    log = read_log(f"{Card('host', 'auto').source(SLOT)} ! fakesink", 4)
    assert "not DirectGMA: card=sim only writes to host memory" in log


def test_level_6_shows_each_slot_marker_and_job():
    log = read_log(f"{Card('amd-marker', 'host').source(3 * SLOT)} ! fakesink", 6)
    assert re.findall(r"Slot (\d+) is full, with 20 records", log) == list("012")
    assert sorted(re.findall(r"Marker \d went from 0 to (\d)", log)) == list("123")
    assert log.count("Committed job") == log.count("has ended") == 3


def test_a_files_format_is_logged():
    np.save("in.npy", np.zeros((2, 3, 5), "<u2"))
    log = read_log("filesrc location=in.npy ! recordparse ! fakesink", 4)
    assert "the input is a NumPy .npy file" in log
    assert "3 channels of 5 U16LE samples, without trigger times" in log
