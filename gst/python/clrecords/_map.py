# SPDX-License-Identifier: LGPL-2.1-or-later
"""Shares a file's records among workers."""

import contextlib
import math
import os
from collections import deque
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, wait
from pathlib import Path
from typing import Any, Protocol

from ._cuts import CutRule, refuse
from ._errors import Error, Interrupted, PipelineWarning, warn
from ._files import RecordFile
from ._interrupt import CtrlC, catch_ctrl_c
from ._join import Joiner
from ._line import Line
from ._progress import Progress
from ._result import Result
from ._run import INTERRUPTED
from ._slice import Outcome, Slice, run_slice

# By default. A slice makes its own OpenCL context, which is brief beside a gigabyte.
MIN_SLICES = 8
SLICE_BYTES = 1 << 30

STEP = 0.05  # seconds between two looks for Ctrl-C


class DaskClient(Protocol):
    def get_executor(self, **options: Any) -> Executor:
        ...


def _plan(
    path: Path, text: str, n_slices: int | None, properties: dict[str, Any]
) -> tuple[list[Slice], CutRule]:
    line = Line(text)
    properties = {name.replace("-", "_"): value for name, value in properties.items()}
    start = int(properties.pop("first_record", None) or 0)
    count = int(properties.pop("num_records", None) or 0)
    stop = start + count if count else None
    file = RecordFile(path, properties)
    first, end, caps = file.find_extent(start, stop)

    if "columns" in caps:
        raise refuse(f"{path} holds a table, which each slice would read in full")
    if caps.get("running"):
        raise refuse(f"{path} holds running results, each of which replaces the last")
    if n_slices is None:
        n_slices = max(math.ceil(file.n_bytes / SLICE_BYTES), MIN_SLICES)
    if n_slices < 1:
        raise Error(f"slices must be at least 1, but is {n_slices}")

    rule = CutRule(line, bool(caps.get("selected")))
    cuts = rule.cut(first, end, min(n_slices, end - first))
    ends = [*(cut + rule.overlap for cut in cuts), stop]
    return [Slice(file, text, *span) for span in zip([start, *cuts], ends)], rule


class _Work:
    """Has an executor run slices, and joins their results in order."""

    def __init__(self, slices: list[Slice], joiner: Joiner, progress: Progress) -> None:
        self.was_interrupted = False
        self._slices = slices
        self._joiner = joiner
        self._progress = progress
        self._futures: deque[Future[Outcome]] = deque()

    def run(self, executor: Executor, ctrl_c: CtrlC) -> None:
        try:
            self._submit(executor)
            for work in self._slices:
                outcome = self._await_next(work, ctrl_c)
                if outcome:
                    self._joiner.add(outcome.result)
                if outcome and outcome.error:
                    if not ctrl_c.pressed:
                        raise outcome.error
                    # The signal itself makes a build of PoCL's fail.
                    self._joiner.warnings.append(f"After Ctrl-C: {outcome.error}")
                if not outcome or outcome.error or outcome.result.interrupted:
                    self.was_interrupted = True
                    if INTERRUPTED not in self._joiner.warnings:
                        self._joiner.warnings.append(INTERRUPTED)
                    return
        finally:
            self._cancel()
            self._progress.clear()

    def _submit(self, executor: Executor) -> None:
        for work in self._slices:
            try:
                self._futures.append(executor.submit(run_slice, work))
            except BrokenExecutor as error:
                self._futures.append(Future())
                self._futures[-1].set_exception(error)

    def _cancel(self) -> None:
        for future in reversed(self._futures):
            future.cancel()

    def _count_done(self) -> tuple[int, int]:
        total = len(self._slices)
        return total - sum(not future.done() for future in self._futures), total

    def _await_next(self, work: Slice, ctrl_c: CtrlC) -> Outcome | None:
        """After Ctrl-C it returns None for a slice that could be cancelled."""
        while not self._futures[0].done():
            if ctrl_c.pressed:
                self._cancel()
            wait([self._futures[0]], STEP)
            self._progress.update(self._count_done)

        future = self._futures.popleft()
        if ctrl_c.pressed and (future.cancelled() or future.exception()):
            return None
        try:
            return future.result()
        except BrokenExecutor:
            # Dask replaces a worker, but a process pool is of no more use.
            text = "A worker has died, so this process has run the remaining slices"
            if text not in self._joiner.warnings:
                self._joiner.warnings.append(text)
            self._progress.update(lambda: (self._slices.index(work), len(self._slices)))
            return run_slice(work)
        except Exception as cause:
            text = f"The slice from record {work.first} has failed: {cause!r}"
            raise Error(text) from cause


@contextlib.contextmanager
def _warn_afterwards(texts: list[str]) -> Iterator[None]:
    """A warning that a filter raises must not take the place of another exception."""
    try:
        yield
    except BaseException:
        for text in texts:
            with contextlib.suppress(PipelineWarning):
                warn(text)
        raise
    for text in texts:
        warn(text)


def map_file(
    path: str | os.PathLike[str],
    line: str,
    executor: Executor | DaskClient,
    *,
    slices: int | None = None,
    progress: bool | None = None,
    **properties: Any,
) -> Result:
    """Runs a line without a source on slices of a file, and returns what one run on the
    whole file would.

    `path` is a .npy or HDF5 file, or with a %d a series of them. `properties` are those
    of its reader, recordparse or hdf5src, such as `sample_rate` or `dataset`. There are
    up to `slices` slices: by default one for each gigabyte, and at least eight.

    A line that cannot be cut rightly raises Error, with the reason. After a failure or
    Ctrl-C, the result is that of the file's records up to some point.
    """
    if not isinstance(executor, Executor):
        executor = executor.get_executor(pure=False)

    with catch_ctrl_c() as ctrl_c:
        parts, rule = _plan(Path(path), line, slices, properties)
        joiner = Joiner(rule)
        work = _Work(parts, joiner, Progress(progress, "slices"))
        try:
            with _warn_afterwards(joiner.warnings):
                work.run(executor, ctrl_c)
        except (Error, PipelineWarning) as problem:
            problem.result = joiner.join(work.was_interrupted)
            raise
        except KeyboardInterrupt:
            raise Interrupted(joiner.join(interrupted=True)) from None
    return joiner.join(work.was_interrupted)
