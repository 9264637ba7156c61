"""The scopes in a real window, on an Xvfb of their own. Meson does not run this:
give its name to pytest. It needs Xvfb, ximagesink and Python's Xlib."""

import os
import re
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest
from Xlib.display import Display
from Xlib.protocol.event import ClientMessage

from launcher import ENVIRONMENT, Run
from pixels import panels, render
from streams import file_source, read_csv

SIZE = (1280, 720)
MARGIN = (27, 31, 38)
CARD = "directgmasrc card=sim card-options=rate=200 length=100"
COUNT = "clanalyze measure=max ! clhistogram x=max range=0:8192"


def find_plugin(name):
    text = subprocess.check_output(["gst-inspect-1.0", name], env=ENVIRONMENT)
    return re.search(rb"Filename +(.*)", text)[1].decode()


@pytest.fixture
def screen():
    """An environment in which autovideosink can find no other display or sink."""
    names = ["coreelements", "autodetect", "ximagesink", "xvimagesink"]
    Path("plugins").mkdir()
    for path in map(Path, map(find_plugin, names)):
        Path("plugins", path.name).symlink_to(path)

    # A reset after autovideosink's probe would refuse the connection that follows.
    line = "Xvfb -displayfd 1 -nolisten tcp -noreset -fbdir . -nocursor"
    line += " -screen 0 {}x{}x24"
    with subprocess.Popen(line.format(*SIZE).split(), stdout=subprocess.PIPE) as xvfb:
        try:
            yield {
                "DISPLAY": f":{int(xvfb.stdout.readline())}",
                "GST_PLUGIN_SYSTEM_PATH_1_0": os.path.abspath("plugins"),
                "GST_REGISTRY_1_0": os.path.abspath("registry.bin"),
            }
        finally:
            xvfb.terminate()


def screenshot():
    """Xvfb keeps its screen as an XWD file: a header, a colour table, and BGRx."""
    dump = Path("Xvfb_screen0").read_bytes()
    header = struct.unpack_from(">20I", dump)
    pixels = np.frombuffer(dump, "u1", offset=header[0] + 12 * header[19])
    return pixels.reshape(SIZE[1], SIZE[0], 4)[..., 2::-1].astype(int)


def measure_waiting_text():
    """Its width in pixels, or 0 if the window shows something else."""
    rows, columns = np.nonzero((screenshot() != MARGIN).any(2))
    return np.ptp(columns) if len(rows) and np.ptp(rows) < 30 else 0


def await_pictures(run):
    seen = set()

    def has_changed_often():
        seen.add(hash(screenshot().tobytes()))
        return len(seen) > 8

    run.wait_until(has_changed_often, "were nine pictures")


@pytest.mark.parametrize(
    "scope", [f"{COUNT} interval=0.1 ! histogramscope", "recordscope view=image"]
)
def test_a_window_follows_the_run(screen, scope):
    with Run(f"{CARD} ! {scope} ! autovideosink", env=screen) as run:
        await_pictures(run)
        assert len(panels(screenshot())) == (2 if "image" in scope else 1)
        run.interrupt().assert_success()
    assert run.warnings == []


def test_a_window_shows_what_a_file_gets(screen):
    records = np.random.default_rng(1).integers(0, 8192, (500, 2)).astype("<i2")
    scope = f"{COUNT} ! histogramscope"
    (expected,) = render(f"{file_source(records)} ! {scope}", size=SIZE)

    # The card keeps the window open after the file's end.
    line = f"{file_source(records)} ! {scope} ! autovideosink {CARD} ! fakesink"
    with Run(line, env=screen) as run:
        run.wait_until(lambda: (screenshot() == expected).all(), "was that picture")
        run.interrupt().assert_success()


def test_a_window_without_interval_says_more_than_that_it_waits(screen):
    with Run(f"{CARD} ! {COUNT} ! histogramscope ! autovideosink", env=screen) as run:
        run.wait_until(lambda: measure_waiting_text() > 500, "was that text")
        run.interrupt().assert_success()


def close_windows(name):
    """Does what a window manager does at a click on the close button."""
    display = Display(name)
    protocols, delete = map(display.intern_atom, ["WM_PROTOCOLS", "WM_DELETE_WINDOW"])
    for window in display.screen().root.query_tree().children:
        data = (32, [delete, 0, 0, 0, 0])
        event = ClientMessage(window=window, client_type=protocols, data=data)
        window.send_event(event)
    display.sync()
    display.close()


@pytest.mark.parametrize("queue", ["", "queue !"])
def test_closing_a_window_keeps_the_histogram(screen, queue):
    with Run(
        f"{CARD} ! tee name=t t. ! recordscope ! {queue} autovideosink "
        f"t. ! queue ! {COUNT} ! filesink location=counts.csv",
        env=screen,
    ) as run:
        await_pictures(run)
        close_windows(screen["DISPLAY"])
        assert run.finish().assert_success().warnings == []
    assert run.delivered == (read_csv("counts.csv")["count"].sum(), 0)
