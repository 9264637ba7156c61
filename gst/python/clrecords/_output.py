# SPDX-License-Identifier: LGPL-2.1-or-later
"""Turns the samples of an appsink into arrays."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ._errors import Error
from ._gst import Gst, get_kind, list_upstream, read_fields
from ._result import Array, Result, make_result

RECORDS = "application/x-records"
TABLE = "application/x-record-table"
SAMPLE_TYPES = {
    "S8": "i1",
    "U8": "u1",
    "S16LE": "<i2",
    "U16LE": "<u2",
    "S32LE": "<i4",
    "F32LE": "<f4",
}

Fields = dict[str, Any]


class Piece(NamedTuple):
    """Whole records or rows, in memory that may be read-only."""

    values: Array
    numbers: Array | None
    caps: Fields
    replaces: bool = False  # it is a running result

    def select(self, chosen: Array) -> "Piece":
        numbers = None if self.numbers is None else self.numbers[chosen]
        return self._replace(values=self.values[chosen], numbers=numbers)


def as_result(piece: Piece | None) -> Result:
    if not piece:
        return make_result()
    return make_result(piece.values, numbers=piece.numbers, caps=piece.caps)


def get_item_type(caps: Fields) -> np.dtype[Any]:
    """The type of a whole row or record."""
    try:
        if "columns" in caps:
            pairs = (column.split(":") for column in caps["columns"].split(","))
            return np.dtype([(n, np.dtype(t).newbyteorder("<")) for n, t in pairs])
        channels = (caps["channels"],) if caps.get("channels", 1) > 1 else ()
        return np.dtype((SAMPLE_TYPES[caps["format"]], (*channels, caps["length"])))
    except (KeyError, TypeError, ValueError):
        raise Error(f"The caps describe neither records nor a table: {caps}") from None


def _read_bytes(buffer: Gst.Buffer) -> bytes:
    if buffer.get_size() == 0:
        return b""

    is_mapped, memory = buffer.map(Gst.MapFlags.READ)
    if not is_mapped:
        raise Error("The results could not be read from the device")
    try:
        return bytes(memory.data)
    finally:
        buffer.unmap(memory)


def _read_original_numbers(buffer: Gst.Buffer, count: int) -> Array:
    """Those that selected records had before the selection."""
    meta = buffer.get_custom_meta("GstRecordMeta")
    numbers = meta and meta.get_structure().get_value("numbers")
    if not numbers or numbers.get_size() != 8 * count:
        raise Error(
            "The caps have selected=true, but the records lack their numbers from "
            "before the selection"
        )
    return np.frombuffer(numbers.get_data(), np.int64)


class Output:
    """Reads what reaches one sink in one run."""

    def __init__(self, sink: Gst.Element) -> None:
        self.gaps: list[range] = []
        """The numbers of the records that did not reach the sink."""
        self.summer: Gst.Element | None = None
        """The element that makes running sums for the sink."""

        self._pad = sink.get_static_pad("sink")
        self._caps: Gst.Caps | None = None
        self._fields: Fields = {}
        self._type: np.dtype[Any] = np.dtype(float)
        self._rest = b""  # the start of a record, in a stream that is cut anywhere
        self._next: int | None = None
        self._unfinished: Piece | None = None  # the start of a running result
        self._newest_sum = -1

        upstream = list_upstream(sink)
        self._has_histogram = "clhistogram" in map(get_kind, upstream)
        for element in upstream:
            if get_kind(element) == "clrecordaccum" and element.props.interval > 0:
                self.summer = element

    def read(self, sample: Gst.Sample) -> Iterator[Piece]:
        buffer = sample.get_buffer()
        self._set_caps(sample.get_caps())
        data = self._rest + _read_bytes(buffer)
        count, extra = divmod(len(data), self._type.itemsize)
        self._rest = data[-extra:] if extra else b""
        if count == 0:
            return

        piece = self._make_piece(np.frombuffer(data, self._type, count), buffer.offset)
        if self._fields.get("selected") and piece.numbers is not None:
            piece = piece._replace(numbers=_read_original_numbers(buffer, count))
        if self._fields.get("running") and self._has_histogram:
            yield piece._replace(replaces=True)
        elif self._has_running_sums():
            yield from self._split_results(piece, buffer.offset_end)
        else:
            yield piece

    def finish(self, last_sum: int | None) -> Iterator[Piece]:
        """Call after the last sample, while the pad still has its events. The pieces
        may be empty. `last_sum` is the number at which the last running sums start."""
        caps = self._pad.get_current_caps()
        if not caps:
            return

        self._set_caps(caps)
        empty = self._make_piece(np.empty(0, self._type), Gst.BUFFER_OFFSET_NONE)
        if self._is_parsed():
            self._skip_to(self._get_announced("GstRecordsUntil"))
        yield self._unfinished or empty
        if last_sum is not None and self._has_running_sums():
            if last_sum > self._newest_sum:  # a cut has left no row of that result
                yield empty._replace(replaces=True)

    def check_end(self) -> None:
        if self._rest:
            raise Error(f"The last {len(self._rest)} bytes are no whole record or row")

    def _set_caps(self, caps: "Gst.Caps | None") -> None:
        if not caps:
            raise Error("The line gives bytes without caps: add recordparse to it")
        if not (self._caps and caps.is_equal(self._caps)):
            self.check_end()
            self._caps, self._fields = caps, read_fields(caps)
            self._type = get_item_type(self._fields)

    # Record numbers.

    def _is_parsed(self) -> bool:
        return bool(self._fields.get("parsed")) and not self._type.names

    def _get_announced(self, name: str) -> int | None:
        index, kind = 0, Gst.EventType.CUSTOM_DOWNSTREAM_STICKY
        while event := self._pad.get_sticky_event(kind, index):
            if event.has_name(name):
                return int(read_fields(event.get_structure())["record"])
            index += 1
        return None

    def _skip_to(self, number: int | None) -> None:
        if self._next is None:
            self._next = self._get_announced("GstRecordsFrom")
        if number is not None:
            if self._next is not None and number > self._next:
                self.gaps.append(range(self._next, number))
            self._next = number

    def _make_piece(self, values: Array, offset: int) -> Piece:
        if self._type.names:
            return Piece(values, None, self._fields)

        if self._is_parsed():
            self._skip_to(None if offset == Gst.BUFFER_OFFSET_NONE else offset)
        first = self._next or 0
        self._next = first + len(values)
        return Piece(values, np.arange(first, self._next, dtype=np.int64), self._fields)

    # Running sums, and what is made of them. With a cycle, a result has several
    # records, which elements may have put into any number of buffers.

    def _has_running_sums(self) -> bool:
        return bool(self.summer) and not self._fields.get("selected")

    def _split_results(self, piece: Piece, end: int) -> Iterator[Piece]:
        """`end` is the number of the first sum that `piece` does not cover."""
        assert self.summer
        size = max(self.summer.props.cycle, 1)
        if self._unfinished:
            values, numbers, _, _ = self._unfinished
            piece = piece._replace(values=np.concatenate([values, piece.values]))
            if numbers is not None and piece.numbers is not None:
                piece = piece._replace(numbers=np.concatenate([numbers, piece.numbers]))
            self._unfinished = None

        sums = piece.values["record"] if piece.numbers is None else piece.numbers
        self._newest_sum = int(sums[-1])
        for index in np.unique(sums // size).tolist():
            result = piece.select(sums // size == index)._replace(replaces=True)
            if index < max(self._newest_sum, end) // size:
                yield result
            else:
                self._unfinished = result


class Collector:
    """Joins the pieces of a run. Its arrays grow in place."""

    def __init__(self) -> None:
        self._last: Piece | None = None
        self._values = bytearray()
        self._numbers = bytearray()

    def add(self, piece: Piece) -> None:
        if piece.replaces:
            self._values.clear()
            self._numbers.clear()
        elif self._last and self._values and piece.caps != self._last.caps:
            if len(piece.values) == 0:
                return
            _check_same_meaning(self._last.caps, piece.caps)

        self._last = piece
        self._values += piece.values.reshape(-1).view(np.uint8).data
        if piece.numbers is not None:
            self._numbers += piece.numbers.data

    def join(self) -> Piece | None:
        if not self._last:
            return None

        values, numbers, caps, _ = self._last
        values = np.frombuffer(self._values, get_item_type(caps))
        if numbers is not None:
            numbers = np.frombuffer(self._numbers, np.int64)
        return Piece(values, numbers, caps)


def _check_same_meaning(old: Fields, new: Fields) -> None:
    """A table's rows stay in codes and samples, whatever its other fields say."""
    names = ["columns", "regions"] if "columns" in old else sorted({*old, *new})
    for name in names:
        if old.get(name) != new.get(name):
            raise Error(
                f"The stream's {name} has changed from {old.get(name)} to "
                f"{new.get(name)}, which one array cannot show: use stream()"
            )
