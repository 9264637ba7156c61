"""Runs gst-launch-1.0. A crash, a hang, a GLib warning, a sanitizer's report or
a misuse of the driver model fails the test, whatever else it expects."""

import contextlib
import functools
import os
import re
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

# Only a hang takes this many seconds.
PATIENCE = float(os.environ.get("CLRECORDS_PATIENCE", 120))

DEFECT = re.compile(
    r"-(CRITICAL|WARNING|ERROR) \*\*|Sanitizer|runtime error:|AMD model: misuse:"
)
NO_GPU = "no OpenCL GPU"
FLOW_ERROR = "Internal data stream error."
LOG_CAPS = {"GST_DEBUG": "GST_EVENT:4", "GST_DEBUG_NO_COLOR": "1"}
STAND_INS = {
    "adq": "CLRECORDS_ADQ",
    "alazar": "CLRECORDS_ALAZAR",
    "spectrum": "CLRECORDS_SPECTRUM",
}
PATHS = (
    *STAND_INS.values(),
    "GST_PLUGIN_PATH",
    "GST_REGISTRY",
    "CLRECORDS_SPY",
    "CLRECORDS_SHARING",
    "CLRECORDS_AMD_MODEL",
    "CLRECORDS_EXAMPLE_CARD",
    "CLRECORDS_EXAMPLE_MAIN_LOOP",
    "CLRECORDS_BUILD",
    "CLRECORDS_DEVICES",
    "CLRECORDS_DISK",
    "CLRECORDS_WINDOW",
    "CLRECORDS_CHECK",
    "CLRECORDS_BUS_FAULTS",
    "CLRECORDS_SOURCE_LAYER",
    "CLRECORDS_REFERENCE_WRITER",
    "CLRECORDS_RELEASED_CARDS",
)


def _read_environment():
    """Makes paths absolute, as each test has a working folder of its own."""
    env = dict(os.environ, LC_ALL="C", G_DEBUG="fatal-warnings")
    for name in PATHS:
        if env.get(name):
            paths = env[name].split(os.pathsep)
            env[name] = os.pathsep.join(map(os.path.abspath, paths))
    if env.get("LD_LIBRARY_PATH"):
        # Meson adds the stand-ins' folders, where card=auto would find a board.
        libraries = filter(None, map(env.get, STAND_INS.values()))
        folders = {Path(library).resolve().parent for library in libraries}
        paths = env["LD_LIBRARY_PATH"].split(os.pathsep)
        kept = [path for path in paths if Path(path).resolve() not in folders]
        env["LD_LIBRARY_PATH"] = os.pathsep.join(kept)
    if env.get("CLRECORDS_PRELOAD"):
        env["LD_PRELOAD"] = env["CLRECORDS_PRELOAD"]
        env.update(G_SLICE="always-malloc", GST_REGISTRY_FORK="no")
    return env


ENVIRONMENT = _read_environment()
PROGRAM = os.path.abspath(shutil.which("gst-launch-1.0") or "gst-launch-1.0")


def require(name):
    """The path in that variable. The test is skipped without it."""
    return ENVIRONMENT.get(name) or pytest.skip(f"set {name}")


def stand_in(card):
    """The environment in which the system finds that card's stand-in, and no other."""
    folder = os.path.dirname(require(STAND_INS[card]))
    paths = filter(None, [folder, ENVIRONMENT.get("LD_LIBRARY_PATH")])
    return {"LD_LIBRARY_PATH": os.pathsep.join(paths)}


@functools.lru_cache(maxsize=None)
def _has_element(name):
    inspect = Path(PROGRAM).with_name("gst-inspect-1.0")
    env = dict(ENVIRONMENT, G_DEBUG="", ASAN_OPTIONS="detect_leaks=0")
    # By default it asks for a plugin with GStreamer's own version number.
    line = [inspect, "--exists", "--atleast-version=0.0", name]
    return subprocess.run(line, env=env, timeout=PATIENCE).returncode == 0


def require_elements(*names):
    """Skips the test without those elements from other plugins."""
    for name in names:
        if not _has_element(name):
            pytest.skip(f"there is no element {name}")


def find_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def delay_woken_threads():
    """A thread that is woken then runs only once the one that woke it sleeps."""
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))


def scan_plugins():
    """Updates the registry, so that no test answers for others' plugins."""
    env = dict(ENVIRONMENT, G_DEBUG="", ASAN_OPTIONS="detect_leaks=0")
    scans = [env]
    if env.get("CLRECORDS_PRELOAD") and not Path(env.get("GST_REGISTRY", "")).is_file():
        # Only a forked scanner notes the plugins that a whitelist leaves out, but
        # it does not load a sanitized one.
        plain = dict(LD_PRELOAD="", GST_PLUGIN_PATH="", GST_REGISTRY_FORK="yes")
        scans.insert(0, dict(env, **plain))
    for scan in scans:
        subprocess.run(
            [PROGRAM, "--no-fault", "fakesrc", "num-buffers=1", "!", "fakesink"],
            env=scan,
            capture_output=True,
            timeout=PATIENCE,
            check=True,
        )


class Run:
    """One process. `status`, `log` and `calls` are there once it has ended.

    `spy` loads the spy layer, and `fail` has it fail a call. `model` loads the
    model of AMD's driver in its place, with those options; "" is none. A line of
    the log that ends in one of the texts `excused` is no defect.
    """

    def __init__(
        self, line, env=None, spy=False, model=None, fail=None, excused=None, **popen
    ):
        self._excused = [excused] if isinstance(excused, str) else excused or []
        self.status = self.log = self.calls = None
        layered = spy or fail or model is not None
        self._report = Path("layer.txt").resolve() if layered else None
        self._output = tempfile.TemporaryFile()

        env = dict(ENVIRONMENT, **(env or {}))
        if excused:
            env["G_DEBUG"] = ""
        if layered:
            self._report.unlink(missing_ok=True)
        if model is not None:
            options = [model, fail and f"fail={fail}"]
            env["OPENCL_LAYERS"] = require("CLRECORDS_AMD_MODEL")
            env["CL_AMD_MODEL_REPORT"] = str(self._report)
            env["CL_AMD_MODEL"] = ",".join(filter(None, options))
            print(f"CL_AMD_MODEL={env['CL_AMD_MODEL']}", end=" ")
        elif layered:
            layers = [env.get("OPENCL_LAYERS"), require("CLRECORDS_SPY")]
            env["OPENCL_LAYERS"] = os.pathsep.join(filter(None, layers))
            env["CL_SPY_REPORT"] = str(self._report)
            env["CL_SPY_FAIL"] = fail or ""

        print("gst-launch-1.0", line)
        popen.setdefault("stdin", subprocess.DEVNULL)
        self.process = subprocess.Popen(
            [PROGRAM, "--no-fault", "--no-position", "-m", *line.split()],
            env=env,
            stdout=self._output,
            stderr=subprocess.STDOUT,
            **popen,
        )

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.process.kill()
        self.process.wait()
        print(re.sub(r"(?m)^Got message .*\n", "", self._read_log())[-6000:])
        self._output.close()

    def _read_log(self):
        fd = self._output.fileno()
        return os.pread(fd, os.fstat(fd).st_size, 0).decode(errors="replace")

    def _wait(self):
        """gst-launch-1.0 prints an error that comes before its main loop runs,
        but then waits for ever, whichever element posted it. Ctrl-C ends that."""
        deadline = time.monotonic() + PATIENCE
        stuck = 0
        while time.monotonic() < deadline:
            with contextlib.suppress(subprocess.TimeoutExpired):
                return self.process.wait(0.5)
            log = self._read_log()
            stuck += "doesn't want to preroll" in log and "pipeline to NULL" not in log
            if stuck == 3:
                self.process.send_signal(signal.SIGINT)
                return self.process.wait(PATIENCE) or 1
        pytest.fail("the pipeline hangs")

    def wait_until(self, condition, what):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            is_running = self.process.poll() is None
            assert is_running or condition(), "the pipeline ended early"
            assert time.monotonic() < deadline, f"there never {what}"
            time.sleep(0.01)

    def wait_for_lines(self, path, count):
        """Waits until the running pipeline has written that much."""
        path = Path(path)
        self.wait_until(
            lambda: path.exists() and path.read_bytes().count(b"\n") >= count,
            f"were {count} lines in {path}",
        )

    def has_logged(self, text, count=1):
        return self._read_log().count(text) >= count

    def wait_for_thread(self, name):
        """Waits until the running pipeline has started a thread of that name."""

        def is_running():
            with contextlib.suppress(OSError):
                names = Path(f"/proc/{self.process.pid}/task").glob("*/comm")
                return any(path.read_text().strip() == name for path in names)

        self.wait_until(is_running, f"was a thread named {name}")

    def interrupt(self):
        """Presses Ctrl-C and waits for the end."""
        self.process.send_signal(signal.SIGINT)
        return self.finish()

    def finish(self):
        self.status = self._wait()
        self.log = self._read_log()
        for text in self._excused:
            self.log = re.sub(f"(?m)^.*{re.escape(text)}$", "", self.log)

        defect = DEFECT.search(self.log)
        assert not defect, self.log[max(defect.start() - 100, 0):][:4000]
        assert self.status >= 0, f"killed by signal {-self.status}"

        if self._report:
            assert self._report.exists(), "the OpenCL loader did not load the layer"
            lines = map(str.split, self._report.read_text().splitlines())
            self.calls = {name: int(value) for name, value in lines}
        return self

    def _texts(self, level):
        return re.findall(rf"{level}: from element \S+ (.*)", self.log)

    @property
    def errors(self):
        """The first line of each."""
        return self._texts("ERROR")

    @property
    def causes(self):
        """The errors, without any FLOW_ERROR that follows the first. Upstream adds
        that only if it still had data to push."""
        first, later = self.errors[:1], self.errors[1:]
        return first + [text for text in later if text != FLOW_ERROR]

    @property
    def warnings(self):
        """All but the one that every machine without a GPU gives."""
        return [text for text in self._texts("WARNING") if NO_GPU not in text]

    @property
    def infos(self):
        return re.findall(r"(?m)^INFO:\n(.*)", self.log)

    @property
    def delivered(self):
        """The source's own account: records delivered, and records lost."""
        match = re.search(r"Delivered (\d+) records .*lost (\d+)", self.log)
        assert match, "the source gave no account"
        return int(match[1]), int(match[2])

    @property
    def leaks(self):
        return {k: n for k, n in self.calls.items() if k.startswith("live_") and n}

    def caps_of(self, media_type):
        """The fields of the first such caps, in a run with LOG_CAPS. Those that -v
        prints go missing when two threads set caps at once."""
        return re.search(rf"creating caps event {media_type}, (.*)", self.log)[1]

    def messages(self, name):
        """The integer fields of each element message of that name."""
        field = re.compile(r"([\w-]+)=\(\w+\)(-?\d+)")
        return [
            {key: int(value) for key, value in field.findall(text)}
            for text in re.findall(rf"\b{name}, (.*);", self.log)
        ]

    def assert_success(self):
        assert (self.status, self.errors) == (0, [])
        return self


def attempt(line, **options):
    """Runs a pipeline to its end, good or bad."""
    with Run(line, **options) as run:
        return run.finish()


def launch(line, **options):
    """Runs a pipeline that must succeed."""
    return attempt(line, **options).assert_success()


def refusal(line, **options):
    """Runs a pipeline that must fail, and returns its first error."""
    run = attempt(line, **options)
    assert run.status != 0
    assert run.errors
    return run.errors[0]


def peak_memory(line, size):
    """In bytes, shortly before a line without a sink has given all `size` bytes."""
    read, write = os.pipe()
    asan = ENVIRONMENT.get("ASAN_OPTIONS", "") + ":quarantine_size_mb=0"
    line += f" ! fdsink fd={write}"
    with Run(line, {"ASAN_OPTIONS": asan}, pass_fds=[write]) as run:
        os.close(write)
        with open(read, "rb") as pipe:
            assert len(pipe.read(size - 2**20)) == size - 2**20
            status = Path(f"/proc/{run.process.pid}/status").read_text()
            assert len(pipe.read()) == 2**20
        run.finish().assert_success()
    peak = re.search(r"VmHWM:\s*(\d+)", status) or pytest.skip("no peak in /proc")
    return 1024 * int(peak[1])
