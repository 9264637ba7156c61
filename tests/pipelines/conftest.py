"""Black-box tests, which run gst-launch-1.0 from PATH and compare with NumPy.

They need no build tree. The environment says where things are:

GST_PLUGIN_PATH         the plugin, unless it is installed
CLRECORDS_PRELOAD       LD_PRELOAD for gst-launch-1.0 alone: a sanitizer's runtime
CLRECORDS_PATIENCE      seconds after which a pipeline counts as hung (120)
CLRECORDS_SWEEP         points at which each sweep fails an OpenCL call (6)

A test that needs one of these is skipped without it:

CLRECORDS_SPY           the spy, an OpenCL layer from tests/models
CLRECORDS_AMD_MODEL     the model of AMD's driver, another
CLRECORDS_SHARING       a third, which presents ways of sharing memory
CLRECORDS_BUS_FAULTS    a layer over that model, which loses writes or reads them stale
CLRECORDS_SOURCE_LAYER  a layer that saves the kernels' sources
CLRECORDS_DISK          a preloaded library that logs writes, or fills the disk
CLRECORDS_WINDOW        a plugin with a video sink that needs no display
CLRECORDS_ALAZAR        the stand-in for AlazarTech's library
CLRECORDS_ADQ           that for Teledyne's
CLRECORDS_SPECTRUM      that for Spectrum's
CLRECORDS_EXAMPLE_CARD  the card module from tests/examples
CLRECORDS_EXAMPLE_MAIN_LOOP  the application from there
CLRECORDS_BUILD         a build tree, to install from
CLRECORDS_INSTALLED     in its place, a prefix or DESTDIR that has been filled
CLRECORDS_DEVICES       the command gst-clrecords-devices
CLRECORDS_CHECK         the command gst-clrecords-check
CLRECORDS_REFERENCE_WRITER  the program from tests/reference
CLRECORDS_RELEASED_CARDS  the card modules from tests/released
CLRECORDS_DATA          real records (../shared/data beside the checkout)
"""

import os
import signal
from pathlib import Path

import pytest

pytest.register_assert_rewrite("cards", "files", "launcher", "reference", "streams")
pytest.register_assert_rewrite("hdf5files", "installation", "pixels", "recordings")
pytest.register_assert_rewrite("launch_lines")

import installation  # noqa: E402
import launcher  # noqa: E402

CHECKOUT = Path(__file__).resolve().parents[2]
DATA = Path(os.environ.get("CLRECORDS_DATA") or CHECKOUT.parent / "shared/data")
DATA = DATA.resolve()

# A script's background job ignores Ctrl-C, and so would the processes that it starts.
# A test that ends a recording with Ctrl-C would then fill the disk.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session", autouse=True)
def registry():
    launcher.scan_plugins()


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    """Lets launch lines use bare file names."""
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    return installation.Installation(tmp_path_factory.mktemp("installed"))


@pytest.fixture
def data():
    if not DATA.is_dir():
        pytest.skip(f"no real records in {DATA}: set CLRECORDS_DATA")
    return DATA
