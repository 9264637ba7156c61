# SPDX-License-Identifier: LGPL-2.1-or-later
"""Reads ranges of a file's records, and finds out which numbers they have."""

import contextlib
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ._errors import Error
from ._feed import ArrayFile
from ._gst import Gst, make_element
from ._line import Line
from ._output import Fields, Piece
from ._result import Array
from ._run import Run

NUMBER = re.compile(r"%(0\d+)?d")
MAX_RECORD = 1 << 62
END_PRECISION = 4096  # the end is sought to this part of the whole range


def _list_series(path: Path) -> dict[int, Path]:
    """The files of a pattern such as run%03d.npy, in the order of their numbers."""
    before, width, after = NUMBER.split(path.name, maxsplit=1)
    pattern = re.compile(rf"{re.escape(before)}([0-9]+){re.escape(after)}")
    files = {
        int(match[1]): path.with_name(match[0])
        for match in map(pattern.fullmatch, os.listdir(path.parent))
        if match and match[1] == f"{int(match[1]):{width or ''}d}"
    }
    if not files:
        raise Error(f"No file matches {path}")
    return dict(sorted(files.items()))


class _NpyPart:
    """A file of a series. There may be thousands, so it is open only to be read."""

    def __init__(self, path: Path, length: int) -> None:
        self._path = path
        try:
            array = np.load(path, mmap_mode="r")
            if array.ndim == 1:
                array = array.reshape(-1, length or len(array))
        except (ValueError, EOFError) as error:
            raise Error(f"{path} cannot be read as records: {error}") from None
        if array.offset + array.nbytes != path.stat().st_size:
            raise Error(
                f"{path} has more bytes than its header states, as after a run was "
                "killed: read the series with multifilesrc and run()"
            )

        self.shape: tuple[int, ...] = array.shape
        self.dtype: np.dtype[Any] = array.dtype
        with path.open("rb") as file:
            self.comment = file.read(array.offset).partition(b"}")[2].strip()

    def __getitem__(self, rows: slice) -> Array:
        array: Array = np.load(self._path, mmap_mode="r")
        return array.reshape(self.shape)[rows]


def _open_npy_series(files: Mapping[int, Path], length: int) -> list[_NpyPart]:
    parts: list[_NpyPart] = []
    for expected, (number, path) in enumerate(files.items(), min(files)):
        if number != expected:
            raise Error(f"The series lacks its file number {expected}, before {path}")
        parts.append(_NpyPart(path, length))

        first, part = parts[0], parts[-1]
        if (part.dtype, part.shape[1:]) != (first.dtype, first.shape[1:]):
            raise Error(f"{path} has another type or shape than the series' first file")
        if part.comment != first.comment:
            raise Error(f"{path} has other caps than the series' first file")
    return parts


class Extent(NamedTuple):
    """The file has a record from `end` - 1 on, and few that are later. So this is for
    the balance of slices: the first and the last of those must be open-ended."""

    first: int
    end: int
    caps: Fields


class RecordFile:
    """A .npy or HDF5 file, or a series of either. It can be pickled."""

    def __init__(self, path: Path, properties: Mapping[str, Any]) -> None:
        """`properties` are for recordparse or hdf5src."""
        self._path = path.absolute()
        self._properties = dict(properties)
        self._parts: list[_NpyPart] = []

        try:
            is_series = NUMBER.search(path.name) and not path.exists()
            series = _list_series(self._path) if is_series else None
            files = list(series.values()) if series else [self._path]
            self.n_bytes = sum(file.stat().st_size for file in files)
            with files[0].open("rb") as file:
                self._is_npy = file.read(6) == b"\x93NUMPY"
            if series and self._is_npy:
                length = int(properties.get("length") or 0)
                self._parts = _open_npy_series(series, length)
        except OSError as error:
            raise Error(f"{error.filename} cannot be read: {error.strerror}") from None

    def make_source(self, first: int, end: int | None) -> list[Gst.Element]:
        properties = dict(self._properties, first_record=first)
        properties["num_records"] = None if end is None else end - first

        if not self._is_npy:
            return [make_element("hdf5src", location=self._path, **properties)]
        if self._parts:
            # multifilesrc would read all the earlier files for each slice.
            source = ArrayFile(self._parts, self._parts[0].comment).make_source()
        else:
            source = make_element("filesrc", location=self._path)
        return [source, make_element("recordparse", **properties)]

    def find_extent(self, start: int, stop: int | None) -> Extent:
        """No reader tells the number of its last record, and gaps make it differ from
        their count. So it is found by bisection."""
        piece = self._peek(start)
        if piece.numbers is None or len(piece.numbers) == 0:
            return Extent(start, start, piece.caps)

        first = int(piece.numbers[0])
        limit = stop or MAX_RECORD
        low, high = first, min(first + 1024, limit)
        while high < limit and self._has_record_from(high):
            low, high = high, min(first + (high - first) * 16, limit)
        while high - low > max((high - first) // END_PRECISION, 1):
            middle = (low + high) // 2
            if self._has_record_from(middle):
                low = middle
            else:
                high = middle
        return Extent(first, low + 1, piece.caps)

    def _peek(self, number: int) -> Piece:
        """Returns some records from `number` on, or else an empty piece. The slices
        will give the warnings."""
        line = Line("identity")
        try:
            with line.complete(self.make_source(number, None)):
                pieces = Run(line, lambda text: None, progress=False).play()
                with contextlib.closing(pieces):
                    return next(pieces, Piece(np.empty(0), None, {}))
        finally:
            line.pipeline.set_state(Gst.State.NULL)

    def _has_record_from(self, number: int) -> bool:
        """The slice that has a fault will report it, after the records before it."""
        try:
            return len(self._peek(number).values) > 0
        except Error:
            return False
