"""Runs the same program on Linux, and from the unzipped build under Wine."""

import os
import re
import shlex
import signal
import subprocess
import tempfile
import warnings
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
LINUX_BUILD = CHECKOUT / "build"
WORK = CHECKOUT / "build-windows"
WINDOWS_BUILD = WORK / "project"

# Only a hang takes this many seconds.
PATIENCE = 900

# At exit, Wine ends the remaining threads by SIGQUIT. That can kill the process, above
# all once PoCL has compiled a kernel and LLVM has taken the signal's handler. Such a
# run is repeated. If it ends that way again, only its output is judged.
QUIT_AT_EXIT = (131, -signal.SIGQUIT)

# Wine 8's own handler of that signal sometimes crashes. A crash of ours could look
# the same, so the run is repeated with a warning, and a second crash is a failure.
CRASH_AT_EXIT = -signal.SIGSEGV

# Nothing here tells a program where GStreamer or the plugin is.
ENVIRONMENT = {
    "HOME": os.environ["HOME"],
    "LANG": "C.UTF-8",
    "PATH": os.environ["PATH"],
    "POCL_WORK_GROUP_SPECIALIZATION": "0",
    "WINEDEBUG": "-all",
    "WINEPREFIX": str(WORK / "wine"),
}

DEFECT = re.compile(r"-(CRITICAL|WARNING|ERROR) \*\*")


def start(command, folder, env=()):
    """Wine's services inherit the output, and would keep a pipe open."""
    log = tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace")
    process = subprocess.Popen(
        command,
        cwd=folder,
        env={**ENVIRONMENT, **dict(env)},
        stdin=subprocess.DEVNULL,
        stdout=log,
        stderr=log,
    )
    process.log = log
    return process


def finish(process):
    """Returns all that it printed."""
    try:
        process.wait(PATIENCE)
    finally:
        process.kill()
    with process.log as log:
        log.seek(0)
        return log.read()


def call(command, folder, env=(), status=0):
    """Returns all that it printed. Its new files are removed before a repeat."""
    before = set(Path(folder).iterdir())
    process = start(command, folder, env)
    output = finish(process)
    if process.returncode == CRASH_AT_EXIT:
        warnings.warn(f"{command} crashed, after printing:\n{output}")
    if command[0] == "wine" and process.returncode in (*QUIT_AT_EXIT, CRASH_AT_EXIT):
        for path in set(Path(folder).iterdir()) - before:
            path.unlink()
        process = start(command, folder, env)
        output = finish(process)
        if process.returncode in QUIT_AT_EXIT:
            return output
    assert process.returncode == status, output
    return output


class System:
    """`programs` has the command for each program's name."""

    def __init__(self, programs, env=()):
        self.programs = programs
        self.env = dict(env)

    def run(self, name, *arguments, folder, env=(), status=0):
        command = [*self.programs(name), *arguments]
        output = call(command, folder, {**self.env, **dict(env)}, status)
        assert not DEFECT.search(output), output
        return output

    def launch(self, line, **options):
        return self.run("gst-launch-1.0", *shlex.split(line), **options)

    def embed(self, *arguments, **options):
        """Runs application.c, and returns its findings."""
        output = self.run("application", *arguments, **options)
        findings = re.findall(r"(?m)^([\w-]+)=(\d+)$", output)
        return {name: int(value) for name, value in findings}


def imports(path):
    """The DLLs and the functions that a Windows program or library needs."""
    line = ["x86_64-w64-mingw32-objdump", "-p", path]
    text = subprocess.check_output(line, text=True)
    libraries = re.findall(r"DLL Name: (\S+)", text)
    return libraries, re.findall(r"(?m)^\t[0-9a-f]+\t +\d+ +(\w+)", text)
