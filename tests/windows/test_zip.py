"""What the zip holds, and what it does in ways of Windows' own."""

import re
import shutil
import signal
import time

import h5py
import numpy as np
import pytest

from systems import CHECKOUT, PATIENCE, QUIT_AT_EXIT, WINDOWS_BUILD, WORK
from systems import call, finish, imports, start

LINUX_WORDS = re.compile(
    r"amdgpu|direct_gma_size|iommu=|ROCm|clinfo|zcat|zstdcat|\.so\b|-dev\b"
)
SYSTEM_DLLS = """
    advapi32 d3d9 dnsapi gdi32 iphlpapi kernel32 msimg32 msvcrt ole32 opencl shell32
    shlwapi user32 winmm ws2_32
""".split()
REFUSED = 255  # gst-launch-1.0's status when a pipeline does not start
STAND_INS = {
    "alazar": WINDOWS_BUILD / "tests/models/alazar/libATSApi.dll",
    "spectrum": WINDOWS_BUILD / "tests/models/spectrum/libspcm_linux.dll",
}
VENDORS_DLLS = {
    "adq": "ADQAPI.dll",
    "alazar": "ATSApi.dll",
    "spectrum": "spcm_win64.dll",
}


def test_it_has_the_elements_of_the_manual(windows, tmp_path):
    pages = [CHECKOUT / "README.md", *(CHECKOUT / "docs").glob("*.md")]
    text = "".join(page.read_text("utf-8") for page in pages).replace("\\\n", " ")
    lines = "\n".join(re.findall(r"gst-launch-1\.0 .* ! .*", text))
    used = set(re.findall(r"(?m)(?:^gst-launch-1\.0|!) +([a-z]\w+)(?= |$)", lines))
    listed = windows.run("gst-inspect-1.0", folder=tmp_path)

    assert {"pngenc", "gdppay", "autovideosink", "clanalyze"} < used
    assert used - set(re.findall(r"(?m)^\w+: +(\w+):", listed)) == set()
    assert "blacklisted" not in listed


def test_it_needs_only_the_dlls_of_windows_and_opencl(unzipped):
    """Wine has further ones, such as zlib1.dll, and would hide that one is missing."""
    files = [*unzipped.glob("bin/*"), *unzipped.glob("lib/gstreamer-1.0/*")]
    needed = {name.lower() for path in files for name in imports(path)[0]}
    shipped = {path.name.lower() for path in unzipped.glob("bin/*.dll")}

    assert "zlib1.dll" in needed
    assert needed - shipped - {f"{name}.dll" for name in SYSTEM_DLLS} == set()


def test_it_has_the_licence_of_each_library(unzipped):
    libraries = {path.name for path in (WORK / "built").iterdir()} - {"headers"}
    licences = {path.stem for path in (unzipped / "licenses").iterdir()}
    assert "glib2.0" in libraries and libraries < licences
    assert (unzipped / "LICENSE").read_bytes() == (CHECKOUT / "LICENSE").read_bytes()


def test_the_manuals_lines_for_cmd(unzipped):
    page = (CHECKOUT / "docs/windows.md").read_text("utf-8")
    blocks = re.findall(r"(?s)```bat\n(bin.*?)```", page)
    (unzipped / "manual.bat").write_text("".join(blocks), newline="\r\n")
    call(["wine", "cmd", "/c", "manual.bat"], unzipped)

    for name, column in ("results.csv", "mean"), ("good pulses.csv", "t"):
        table = np.genfromtxt(unzipped / name, delimiter=",", names=True)
        assert len(table[column]) == 400


def test_the_manuals_command_builds_an_application(windows, unzipped, tmp_path):
    page = (CHECKOUT / "docs/windows.md").read_text("utf-8")
    command = re.search(r"(?s)```sh\n(x86_64.*?)```", page)[1]
    for name in "docs", "build-windows":
        (tmp_path / name).symlink_to(CHECKOUT / name)
    call(["sh", "-c", command], tmp_path)
    shutil.copy(tmp_path / "mainloop.exe", unzipped / "bin")

    source = "directgmasrc card=sim card-options=signal=counter num-records=8"
    output = windows.run("mainloop", source, folder=tmp_path)
    assert re.findall(r"from (\d+) to", output) == ["6", "22"]


def test_the_plugin_finds_the_library_beside_it(tmp_path):
    """As in a build folder, with GStreamer somewhere else."""
    env = {"GST_PLUGIN_PATH": "plugins", "GST_REGISTRY": "registry.bin"}
    (tmp_path / "plugins").mkdir()
    for path in (WINDOWS_BUILD / "gst").glob("*.dll"):
        shutil.copy(path, tmp_path / "plugins")
    command = ["wine", WORK / "prefix/bin/gst-inspect-1.0.exe", "clrecords"]
    assert "clanalyze" in call(command, tmp_path, env)


def test_another_gstreamer_can_use_the_plugin(unzipped, tmp_path):
    env = {
        "GST_PLUGIN_PATH": f"Z:{unzipped}/lib/gstreamer-1.0",
        "GST_REGISTRY": "registry.bin",
    }
    command = ["wine", WORK / "prefix/bin/gst-inspect-1.0.exe", "clrecords"]
    assert "clanalyze" in call(command, tmp_path, env)


def test_the_commands_run(windows, tmp_path):
    np.save(tmp_path / "測定.npy", np.arange(8000, dtype="<i2").reshape(8, 1000))
    devices = windows.run("gst-clrecords-devices", folder=tmp_path)
    settings = ["device=cpu", "card=sim", "card-options=rate=100,file=測定.npy"]
    report = windows.run(
        "gst-clrecords-check", "--duration=1", *settings, folder=tmp_path
    )

    assert "control panel" in devices
    assert "Every check has passed" in report
    assert not LINUX_WORDS.search(devices + report)


def test_a_card_module_loads_and_gets_advice_for_windows(windows, tmp_path):
    shutil.copy(WINDOWS_BUILD / "tests/examples/libcardmodule.dll", tmp_path)
    line = "directgmasrc card=libcardmodule.dll ! fakesink"
    output = windows.launch(line, folder=tmp_path, status=REFUSED)
    assert re.search("needs DirectGMA.*control panel", output)
    assert not LINUX_WORDS.search(output)


def test_the_library_has_no_advice_for_linux(unzipped):
    library = (unzipped / "bin/libgstclrecords-1.0-0.dll").read_bytes()
    texts = b"\n".join(re.findall(rb"[ -~]{8,}", library)).decode()
    assert "control panel" in texts
    assert LINUX_WORDS.findall(texts) == []


@pytest.mark.parametrize("card", STAND_INS)
def test_a_card_captures_through_its_vendors_dll(card, windows, tmp_path):
    shutil.copy(STAND_INS[card], tmp_path / VENDORS_DLLS[card])
    line = (
        f"directgmasrc card={card} length=4096 num-records=64 backlog=8M "
        "! npyenc ! filesink location=out.npy"
    )
    windows.launch(line, folder=tmp_path)
    assert np.load(tmp_path / "out.npy").shape == (64, 4096)


def test_teledynes_dll_is_loaded_by_its_name(windows, tmp_path):
    """Another library takes its place, since its stand-in needs an OpenCL layer."""
    shutil.copy(STAND_INS["alazar"], tmp_path / VENDORS_DLLS["adq"])
    line = "directgmasrc card=adq ! fakesink"
    output = windows.launch(line, folder=tmp_path, status=REFUSED)
    assert "ADQAPI.dll has no function" in output


@pytest.mark.parametrize("card", VENDORS_DLLS)
def test_a_missing_dll_is_named(card, windows, tmp_path):
    line = f"directgmasrc card={card} ! fakesink"
    output = windows.launch(line, folder=tmp_path, status=REFUSED)
    assert f"give the path of {VENDORS_DLLS[card]}" in output


def test_an_open_hdf5_file_is_not_replaced(windows, unzipped, tmp_path):
    """cmd keeps the file open as the program's input."""
    line = (
        "directgmasrc card=sim length=1000 num-records={} "
        "! hdf5sink location=run.h5 group=all overwrite=true"
    )
    shell = ["wine", "cmd", "/c", f"gst-launch-1.0 {line.format(5)} < run.h5"]
    windows.launch(line.format(3), folder=tmp_path)
    before = (tmp_path / "run.h5").read_bytes()

    process = start(shell, tmp_path, {"WINEPATH": str(unzipped / "bin")})
    assert "a program has it open" in finish(process)
    assert (tmp_path / "run.h5").read_bytes() == before

    windows.launch(line.format(7), folder=tmp_path)
    with h5py.File(tmp_path / "run.h5") as file:
        assert len(file["all/samples"]) == 7


@pytest.mark.parametrize("options", [[], ["-e"]], ids=["plain", "-e"])
def test_ctrl_c_keeps_the_results(options, windows, tmp_path):
    """Wine turns SIGINT into Ctrl-C. The sum is only written at EOS."""
    line = (
        "directgmasrc card=sim card-options=signal=counter,rate=200 length=1000 {} "
        "! tee name=t t. ! queue ! clanalyze measure=max ! filesink location=rows.csv "
        "t. ! queue ! clrecordaccum records=0 ! npyenc ! filesink location=sum.npy"
    )
    rows = tmp_path / "rows.csv"
    # LLVM would take SIGINT from Wine if it had to compile.
    windows.launch(line.format("num-records=100"), folder=tmp_path)
    rows.write_text("")

    command = [*windows.programs("gst-launch-1.0"), *options, *line.format("").split()]
    process = start(command, tmp_path)
    deadline = time.monotonic() + PATIENCE
    while rows.read_text().count("\n") < 150 and time.monotonic() < deadline:
        assert process.poll() is None, finish(process)
        time.sleep(0.05)
    process.send_signal(signal.SIGINT)
    output = finish(process)

    assert process.returncode in (0, *QUIT_AT_EXIT), output
    count = int(re.search(r"Delivered (\d+) records", output)[1])
    table = np.genfromtxt(rows, delimiter=",", names=True)
    assert np.array_equal(table["max"], np.arange(count))
    assert (np.load(tmp_path / "sum.npy") == count * (count - 1) // 2).all()


def test_an_application_gets_the_high_resolution_timer(windows, unzipped, tmp_path):
    """The capture thread sleeps between the slots of this card."""
    line = "directgmasrc card=sim length=1000 num-records=300 ! clanalyze ! fakesink"
    findings = windows.embed("--tick", line, folder=tmp_path)
    callers = [
        path.name
        for path in (unzipped / "bin").iterdir()
        if "timeBeginPeriod" in imports(path)[1]
    ]

    assert callers == ["gst-launch-1.0.exe"]
    assert findings["delivered"] == 300
    assert 0 < findings["timers"] < findings["timer-waits"]
    assert findings["priority"] == 2


def test_it_runs_on_a_windows_without_that_timer(windows, tmp_path):
    line = "directgmasrc card=sim length=1000 num-records=300 ! clanalyze ! fakesink"
    findings = windows.embed("--no-timer", line, folder=tmp_path)
    assert (findings["delivered"], findings["timer-waits"]) == (300, 0)
