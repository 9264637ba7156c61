# SPDX-License-Identifier: LGPL-2.1-or-later
"""Pipeline, and the functions that use one for a single run."""

from __future__ import annotations

import contextlib
import inspect
import threading
import weakref
from collections.abc import Callable, Generator, Iterator, Sequence
from typing import Any

import numpy as np
import numpy.typing as npt

from . import _errors
from ._errors import Error, Interrupted, PipelineWarning
from ._feed import ArrayFile
from ._gst import GObject, Gst, find_property, get_kind, is_forked, make_element
from ._gst import read_fields, set_property
from ._line import Line
from ._output import Collector, Piece
from ._result import Result
from ._run import Run

Stream = Generator[Result, None, None]


@contextlib.contextmanager
def _play(current: Run, collector: Collector) -> Iterator[Iterator[Piece]]:
    """An exception gets what `collector` has as its result."""
    try:
        with contextlib.closing(current.play()) as pieces:
            yield pieces
    except (Error, PipelineWarning) as problem:
        problem.result = current.describe(collector.join())
        raise
    except KeyboardInterrupt:
        raise Interrupted(current.describe(collector.join())) from None


def _make_array_source(array: npt.ArrayLike, **properties: object) -> list[Gst.Element]:
    if np.ma.is_masked(array):  # type: ignore[no-untyped-call]
        raise Error("Records cannot have masked samples: pass array.filled(value)")

    records = np.asarray(array)
    if records.dtype.kind not in "iuf" or not 1 <= records.ndim <= 3:
        raise Error(
            "Records are integers or floats in one to three dimensions, but the array "
            f"has the type {records.dtype} and the shape {records.shape}"
        )
    return [
        ArrayFile([records]).make_source(),
        make_element("recordparse", **properties),
    ]


def _close(line: Line, runs: Sequence[Run]) -> None:
    if not is_forked():
        for current in runs:
            current.abandon()
        line.pipeline.set_state(Gst.State.NULL)


class Pipeline:
    """A launch line that can run many times, as in a sweep of a setting.

    It keeps its OpenCL context and its built kernels until it is closed. Each run
    starts anew, from the source's first record. It can have one run at a time.
    """

    def __init__(self, line: str) -> None:
        self._line = Line(line)
        self._runs: list[Run] = []  # the current one, if there is one
        self._streams: weakref.WeakSet[Stream] = weakref.WeakSet()
        self._busy = threading.Lock()
        weakref.finalize(self, _close, self._line, self._runs)

    def __enter__(self) -> Pipeline:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Ends a stream that is still open, and gives up the context and the kernels.
        Another run would make them again."""
        try:
            for results in list(self._streams):
                if inspect.getgeneratorstate(results) == inspect.GEN_SUSPENDED:
                    results.close()
        finally:
            _close(self._line, self._runs)

    def set(self, element: str, /, **properties: object) -> None:
        """Changes properties, as in `set("clrecordaccum", threshold=40)`.

        `element` is a name from the line. An element without one is called by its kind,
        with a number from 0 if there are several such.

        A value is what the line would take, or None for the default. During a run, only
        those properties can be set that may change while playing. They are set
        together, as by one g_object_set(). If a name or a value's type is wrong, none
        is set.
        """
        target = self._line.find(element)
        for name in properties:
            spec = find_property(target, name)
            if self._runs and not spec.flags & Gst.PARAM_MUTABLE_PLAYING:
                raise Error(f"{spec.name} of {element} cannot be changed during a run")
        # A value that cannot be converted fails here, before any is set.
        make_element(get_kind(target), **properties)

        if "device" in properties:
            self.close()
        with target.freeze_notify():
            for name, value in properties.items():
                set_property(target, name, value)

    def get(self, element: str, name: str) -> Any:
        """Reads a property. `stats` is given as a dictionary."""
        target = self._line.find(element)
        value = target.get_property(find_property(target, name).name)
        if isinstance(value, GObject.GEnum):
            return value.value_nick
        return read_fields(value) if isinstance(value, Gst.Structure) else value

    def run(self, *, progress: bool | None = None) -> Result:
        """Like clrecords.run(), except that Ctrl-C also ends the loop around the call:
        it raises Interrupted, which has the result. An endless capture just returns."""
        return self._run([], progress, in_sweep=True)

    def process(
        self,
        array: npt.ArrayLike,
        *,
        sample_rate: float | None = None,
        progress: bool | None = None,
        **properties: object,
    ) -> Result:
        """Like clrecords.process(), with Ctrl-C as in Pipeline.run()."""
        source = _make_array_source(array, sample_rate=sample_rate, **properties)
        return self._run(source, progress, in_sweep=True)

    def stream(self) -> Stream:
        """Like clrecords.stream(), with Ctrl-C as in Pipeline.run(). Interrupted has
        the results that were not yielded."""
        results = self._stream(in_sweep=True)
        self._streams.add(results)
        return results

    def stop(self) -> None:
        """Ends the current run with EOS, so that it gives all its results. Any thread
        may call this, and so may the loop over stream()."""
        for current in self._runs:
            current.stopping = True

    @contextlib.contextmanager
    def _begin(
        self,
        source: Sequence[Gst.Element],
        progress: bool | None,
        in_sweep: bool,
        warn: Callable[[str], None],
    ) -> Iterator[Run]:
        if not self._busy.acquire(blocking=False):
            raise Error("The pipeline is still running: finish or close its stream")
        try:
            with self._line.complete(source):
                self._runs.append(Run(self._line, warn, progress, in_sweep))
                yield self._runs[0]
        finally:
            self._runs.clear()
            self._busy.release()

    def _run(
        self,
        source: Sequence[Gst.Element],
        progress: bool | None,
        in_sweep: bool,
        warn: Callable[[str], None] = _errors.warn,
    ) -> Result:
        collector = Collector()
        with self._begin(source, progress, in_sweep, warn) as current:
            with _play(current, collector) as pieces:
                for piece in pieces:
                    collector.add(piece)
            return current.describe(collector.join())

    def _stream(self, in_sweep: bool) -> Stream:
        """Once an exception is due, the remaining results go into that. If they were
        yielded, the loop might be left before it came."""
        rest = Collector()
        with self._begin([], False, in_sweep, _errors.warn) as current:
            with _play(current, rest) as pieces:
                for piece in pieces:
                    if current.will_raise():
                        rest.add(piece)
                    elif len(piece.values) > 0 or piece.replaces:
                        own = piece._replace(values=piece.values.copy())
                        yield current.describe(own)


def run_once(
    line: str,
    make_source: Callable[[], Sequence[Gst.Element]],
    progress: bool | None,
    warn: Callable[[str], None] = _errors.warn,
) -> Result:
    with Pipeline(line) as pipeline:
        return pipeline._run(make_source(), progress, in_sweep=False, warn=warn)


def run(line: str, *, progress: bool | None = None) -> Result:
    """Runs a launch line to its end, and returns all its rows or records. Of running
    results, it returns the last.

    Ctrl-C ends the run as EOS does, and the call returns. A failure raises Error, which
    has the results before it. After two seconds the progress is shown, by default only
    on a terminal or in a notebook.
    """
    return run_once(line, list, progress)


def stream(line: str) -> Stream:
    """Runs a launch line, and yields its rows or records as they come. A running result
    is always yielded whole.

    After Ctrl-C the loop gets the remaining results, and ends. Leaving it early ends
    the run, or if the generator is kept, its close() does. The pipeline waits for a
    slow loop, so a card's backlog fills meanwhile.
    """
    with Pipeline(line) as pipeline:
        yield from pipeline._stream(in_sweep=False)


def process(
    array: npt.ArrayLike,
    line: str,
    *,
    sample_rate: float | None = None,
    progress: bool | None = None,
    **properties: object,
) -> Result:
    """Like run(), for a line without a source, which gets the records of `array`.

    Its shape is (records, samples), (records, channels, samples), or (samples,).
    It is read as recordparse reads a .npy file, and `properties` are that element's,
    such as `unit="V"` or `format="F32LE"`.
    """
    properties["sample_rate"] = sample_rate
    return run_once(line, lambda: _make_array_source(array, **properties), progress)
