"""Makes the records that go into a pipeline, and reads what comes out.

Records are arrays of records x samples, or of records x channels x samples.
A table is a dict of columns, in their order.
"""

import csv
import io
from pathlib import Path

import numpy as np

FORMATS = {
    "S8": np.dtype("i1"),
    "U8": np.dtype("u1"),
    "S16LE": np.dtype("<i2"),
    "U16LE": np.dtype("<u2"),
    "S32LE": np.dtype("<i4"),
    "F32LE": np.dtype("<f4"),
}


def random_records(rng, format, shape):
    """Integers fill their whole range, and often touch its ends."""
    dtype = FORMATS[format]
    if dtype.kind == "f":
        return rng.normal(100, 1000, shape).astype(dtype)
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    margin = (high - low) // 100
    samples = rng.integers(low - margin, high + margin, shape)
    return samples.clip(low, high).astype(dtype)


def random_pulses(rng, format, shape, polarity="positive"):
    """One lopsided pulse in the last three quarters of each record, on noise.
    Returns the records, their level, and the height of the tallest pulse."""
    level, height = {
        "S8": (-10, 100),
        "U8": (128, 110),
        "S16LE": (-1500, 28000),
        "U16LE": (33000, 30000),
        "S32LE": (-70000000, 1900000000),
        "F32LE": (0.25, 3),
    }[format]
    each, length = (*shape[:-1], 1), shape[-1]
    t = np.arange(length) - rng.uniform(0.4, 0.8, each) * length
    t /= (rng.uniform(0.01, 0.04, each) * length + 0.5) * np.where(t > 0, 2, 1)
    y = rng.uniform(0.4, 1, each) * np.exp(-t * t / 2) + rng.normal(0, 0.015, shape)
    x = level + y * (height if polarity == "positive" else -height)
    x = x if format == "F32LE" else x.round()
    return x.astype(FORMATS[format]), level, height


def counter(numbers, length):
    """The records of the simulator's signal=counter."""
    values = (np.asarray(numbers) % 32768).astype("<i2")
    return np.repeat(values[:, None], length, axis=1)


def caps(records):
    format = next(name for name, dtype in FORMATS.items() if dtype == records.dtype)
    channels = f",channels={records.shape[1]}" if records.ndim == 3 else ""
    return f"application/x-records,format={format},length={records.shape[-1]}{channels}"


def file_source(records, blocksize=65536, path="in.raw"):
    """Writes the records, and returns the start of a line that reads them."""
    records.tofile(path)
    return f"filesrc location={path} blocksize={blocksize} ! {caps(records)}"


def cut_source(records, blocksize):
    """The same behind a queue. An element that reads a file directly gathers
    its buffers into large ones; here it works on each as it comes."""
    return file_source(records, blocksize) + " ! queue"


def card_source(records, per_buffer=0, path="in.raw"):
    """Replays the records through the simulator, which takes S16LE."""
    assert records.dtype == FORMATS["S16LE"]
    records.tofile(path)
    return (
        f"directgmasrc card=sim card-options=file={path},rate=0 backlog=32M "
        f"length={records.shape[-1]} num-records={len(records)} "
        f"channels={records.shape[1] if records.ndim == 3 else 1} "
        f"records-per-buffer={per_buffer}"
    )


def properties(**values):
    """Spells keyword arguments as a launch line does, leaving out None."""
    return " ".join(
        f'{name}="{value}"' if isinstance(value, str) else f"{name}={value}".lower()
        for name, value in values.items()
        if value is not None
    )


def read_records(path, like, format="F32LE"):
    """Reads records of the same length and channels as `like`."""
    return np.frombuffer(Path(path).read_bytes(), FORMATS[format]).reshape(
        -1, *like.shape[1:]
    )


def read_csv(path):
    """Every column is numbers, except `region`."""
    text = Path(path).read_bytes().decode()
    assert text.endswith("\n"), f"{path} does not end with a whole line"
    names, *rows = csv.reader(io.StringIO(text, newline=""), strict=True)
    assert len(set(names)) == len(names)
    assert all(len(row) == len(names) for row in rows)
    return {
        name: np.array([row[i] if name == "region" else float(row[i]) for row in rows])
        for i, name in enumerate(names)
    }
