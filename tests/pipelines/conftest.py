"""Black-box tests, which run gst-launch-1.0 from PATH and compare with NumPy.

They need no build tree. The environment says where things are:

GST_PLUGIN_PATH    the plugin, unless it is installed
CLRECORDS_SPY      the OpenCL layer from tests/models; its tests skip without it
CLRECORDS_DATA     real records (../shared/data beside the checkout); likewise
CLRECORDS_PRELOAD  LD_PRELOAD for gst-launch-1.0 alone: a sanitizer's runtime
CLRECORDS_PATIENCE seconds after which a pipeline counts as hung (120)
"""

import os
from pathlib import Path

import pytest

pytest.register_assert_rewrite("launcher", "reference", "streams")

import launcher  # noqa: E402

CHECKOUT = Path(__file__).resolve().parents[2]
DATA = Path(os.environ.get("CLRECORDS_DATA") or CHECKOUT.parent / "shared/data")
DATA = DATA.resolve()


@pytest.fixture(scope="session", autouse=True)
def registry():
    launcher.scan_plugins()


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    """Lets launch lines use bare file names."""
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def data():
    if not DATA.is_dir():
        pytest.skip(f"no real records in {DATA}: set CLRECORDS_DATA")
    return DATA
