"""Tests of the Windows build, for tests/windows.sh, which builds what they need."""

import shutil
import zipfile

import pytest

pytest.register_assert_rewrite("systems")

from systems import LINUX_BUILD, WINDOWS_BUILD, WORK, System  # noqa: E402


@pytest.fixture(scope="session")
def unzipped(tmp_path_factory):
    folder = tmp_path_factory.mktemp("zip") / "Program Files" / "Größe 測定"
    with zipfile.ZipFile(WORK / "gst-clrecords-win64.zip") as archive:
        archive.extractall(folder)
    return folder


@pytest.fixture(scope="session")
def windows(unzipped):
    shutil.copy(WINDOWS_BUILD / "tests/windows/application.exe", unzipped / "bin")
    return System(lambda name: ["wine", unzipped / "bin" / f"{name}.exe"])


@pytest.fixture(scope="session")
def linux(tmp_path_factory):
    ours = {"application": LINUX_BUILD / "tests/windows/application"}
    env = {
        "GST_PLUGIN_PATH": str(LINUX_BUILD / "gst"),
        "GST_REGISTRY": str(tmp_path_factory.mktemp("linux") / "registry.bin"),
    }
    return System(lambda name: [ours.get(name, name)], env)
