"""Writes files as instruments do, and reads them back through recordparse."""

import contextlib
import io
import re
import struct
import subprocess
from pathlib import Path

import numpy as np
from numpy.testing import assert_array_equal

from launcher import Run
from streams import FORMATS

# A number is the block size in which filesrc pushes.
WAYS = ("file", "pipe", 4099)


def npy(array, version=None):
    file = io.BytesIO()
    np.lib.format.write_array(file, array, version)
    return file.getvalue()


def text(rows, separator=",", end="\n"):
    return "".join(separator.join(map(str, row)) + end for row in rows).encode()


def lecroy(records, times=None, prefix=b"#9000000000", note=b"", fields=None):
    """`fields` has 32-bit values for the descriptor, by their offsets."""
    order = ">" if records.dtype.byteorder == ">" else "<"
    entries = b"".join(struct.pack(f"{order}2d", t, -1e-7) for t in times or [])
    head = bytearray(b"WAVEDESC".ljust(16, b"\0") + b"LECROY_2_3".ljust(330, b"\0"))
    struct.pack_into(f"{order}2h", head, 32, records.itemsize - 1, order == "<")
    struct.pack_into(f"{order}fd", head, 176, 4e-10, 0)
    head[244:245] = b"S"
    sizes = {36: 346, 40: len(note), 48: len(entries), 60: records.nbytes}
    counts = {116: records.size, 144: len(records)}
    for offset, value in {**sizes, **counts, **(fields or {})}.items():
        struct.pack_into(f"{order}I", head, offset, value)
    return prefix + head + note + entries + records.tobytes()


def wavedump(records, counters=None):
    counters = range(len(records)) if counters is None else counters
    return b"".join(
        struct.pack("<6I", 24 + record.nbytes, 0, 0, 3, counter, 1000 * i)
        + record.tobytes()
        for i, (counter, record) in enumerate(zip(counters, records))
    )


def send(source, rest, way="file"):
    """Runs the line `rest` on a file, or on bytes that are put in one."""
    if isinstance(source, bytes):
        Path("input").write_bytes(source)
        source = "input"
    start = {"file": f"filesrc location={source}", "pipe": "fdsrc"}.get(
        way, f"filesrc location={source} blocksize={way} ! queue"
    )
    with Run(f"-v {start} ! {rest}", stdin=subprocess.PIPE) as run:
        with contextlib.suppress(BrokenPipeError), run.process.stdin as pipe:
            pipe.write(Path(source).read_bytes() if way == "pipe" else b"")
        return run.finish()


def parse(source, settings="", way="file"):
    """The run also has the `caps` and the `records` that came out."""
    run = send(source, f"recordparse {settings} ! filesink location=out.raw", way)
    caps = re.search(r"recordparse0.GstPad:src: caps = (.*)", run.log)
    run.caps = dict(re.findall(r"([\w-]+)=\(\w+\)([^,]+)", caps[1] if caps else ""))
    if run.caps:
        shape = [int(run.caps["channels"]), int(run.caps["length"])]
        samples = np.fromfile("out.raw", FORMATS[run.caps["format"]])
        run.records = samples.reshape(-1, *shape[shape[0] == 1:])
    return run


def expect(source, records, settings="", way="file", warning=None):
    run = parse(source, settings, way).assert_success()
    assert run.caps["parsed"] == "true"
    assert (run.records.dtype, run.records.shape) == (records.dtype, records.shape)
    assert_array_equal(run.records, records)
    assert len(run.warnings) == bool(warning), run.warnings
    assert not warning or warning in run.warnings[0]
    return run
