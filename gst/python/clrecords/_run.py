# SPDX-License-Identifier: LGPL-2.1-or-later
"""One run of a pipeline, from READY to READY.

The thread that asks for the results does all the waiting, in short steps. No Python
code runs on the streaming threads of a capture, so they never wait for the interpreter.
"""

import math
import threading
import time
from collections.abc import Callable, Generator
from typing import Any

from ._errors import Error, PipelineWarning
from ._gst import Gst, GstBase, get_kind, list_upstream, read_fields
from ._interrupt import CtrlC, catch_ctrl_c
from ._line import Line
from ._output import Output, Piece, as_result
from ._progress import Position, Progress
from ._result import Loss, Result

STEP = 50 * Gst.MSECOND
PREROLL_TIME = 5  # seconds after which a tee without queues is taken to be stuck
CLOSING_TIME = 60  # seconds that a run may take to end, once it has been given up

MESSAGES = Gst.MessageType(
    Gst.MessageType.EOS
    | Gst.MessageType.ERROR
    | Gst.MessageType.WARNING
    | Gst.MessageType.ELEMENT
)
LOSSES = ("records-lost", "records-missing")
INTERRUPTED = "Ctrl-C ended the run, so the result is only of the records until then"
WINDOW_CLOSED = "A window was closed, so the result is only of the records until then"


def _describe(error: Any, details: str | None) -> str:
    """GStreamer's own elements name the cause in the details, after a place in their
    source code."""
    cause = (details or "").partition("\n")[2]
    return f"{error.message} ({cause})" if cause else str(error.message)


def _is_closed_window(message: Gst.Message) -> bool:
    """Video sinks report that as an error, which the plugin marks during a run."""
    details = message.type == Gst.MessageType.ERROR and message.parse_error_details()
    return bool(details and details.has_name("window-closed"))


def _drop_errors_of_windows(bus: Gst.Bus) -> None:
    """A window stays open between a Pipeline's runs. If it was closed then, the next
    run opens another."""
    video_sink = Gst.ELEMENT_FACTORY_TYPE_SINK | Gst.ELEMENT_FACTORY_TYPE_MEDIA_VIDEO
    waiting: list[Gst.Message] = list(iter(bus.pop, None))
    for message in waiting:
        factory = isinstance(message.src, Gst.Element) and message.src.get_factory()
        is_error = message.type == Gst.MessageType.ERROR
        if not (is_error and factory and factory.list_is_type(video_sink)):
            bus.post(message)


def _end_source(source: Gst.Element) -> None:
    """send_event() would hold the state lock while it waits, and so keep the pipeline
    from leaving preroll, or from stopping after a stall. An appsrc would only queue
    the event, to no effect on an element that pulls from it."""
    kind = GstBase.BaseSrc if get_kind(source) == "appsrc" else source.__class__
    kind.do_send_event(source, Gst.Event.new_eos())


class Run:
    def __init__(
        self,
        line: Line,
        warn: Callable[[str], None],
        progress: bool | None,
        in_sweep: bool = False,
    ) -> None:
        """In a sweep, Ctrl-C raises KeyboardInterrupt once the run has ended, so that
        the sweep's loop ends too."""
        self.stopping = False
        """Any thread may set this, to end the run with EOS."""

        self._pipeline = line.pipeline
        self._elements = line.name_elements()
        self._bus = line.pipeline.get_bus()
        self._sink = line.sink
        self._output = Output(line.sink) if line.sink else None
        self._warn = warn
        self._progress = Progress(progress, "records")
        self._in_sweep = in_sweep

        self._eos_senders: list[threading.Thread] = []
        self._ctrl_c = CtrlC()
        self._is_over = False
        self._preroll_deadline = time.monotonic() + PREROLL_TIME
        self._error: Error | None = None
        self._warnings: list[str] = []
        self._n_warned = 0
        self._raised_warning: PipelineWarning | None = None
        self._deadline = math.inf  # for the end after that warning
        self._losses: dict[Gst.Element, dict[int, Loss]] = {}
        self._last_sum: int | None = None
        self._stats: dict[str, dict[str, Any]] = {}

    def play(self) -> Generator[Piece, None, None]:
        """Closing the generator early ends the run with EOS too, so that the files of
        the line's other branches are whole."""
        with catch_ctrl_c() as self._ctrl_c:
            try:
                self._start()
                while not (self._is_over or self._is_overdue()):
                    if self.stopping or self._ctrl_c.pressed:
                        self._send_eos()
                    pieces = self._step()
                    self._check_preroll()
                    self._pass_on_warnings()
                    yield from pieces
                    self._progress.update(self._get_position)
                yield from self._take_rest()
            finally:
                self._stop(at_once=self._ctrl_c.repeated or self._is_overdue())

        if self._is_cancelled() and self._eos_senders and not self._in_sweep:
            self._warnings.append(INTERRUPTED)
        self._pass_on_warnings()
        if self._error:
            raise self._error
        if self._output:
            self._output.check_end()
        if self._is_cancelled() and self._in_sweep:
            raise KeyboardInterrupt
        if self._raised_warning:
            raise self._raised_warning

    def describe(self, piece: Piece | None) -> Result:
        """Adds what is known about the run so far."""
        result = as_result(piece)
        result.losses = self._list_losses()
        result.warnings = tuple(self._warnings)
        result.stats = self._stats
        result.interrupted = bool(self._eos_senders)
        return result

    def abandon(self) -> None:
        """Ends a run whose generator is suspended. That then gives nothing more."""
        self._stop(at_once=False)
        self._sink = self._output = None

    def will_raise(self) -> bool:
        """Whether the run is ending, and play() will then raise an exception."""
        return bool(self._raised_warning) or (self._in_sweep and self._is_cancelled())

    # States.

    def _start(self) -> None:
        _drop_errors_of_windows(self._bus)
        if self._pipeline.set_state(Gst.State.PLAYING) == Gst.StateChangeReturn.FAILURE:
            self._read_bus(0)
            self._error = self._error or Error("The pipeline could not be started")
            self._is_over = True

    def _is_cancelled(self) -> bool:
        """Whether Ctrl-C has come, unless that was the only way to end the run."""
        cards = (e for e in self._elements if get_kind(e) == "directgmasrc")
        return self._ctrl_c.pressed and all(e.props.num_records > 0 for e in cards)

    def _is_overdue(self) -> bool:
        return time.monotonic() > self._deadline

    def _check_preroll(self) -> None:
        if time.monotonic() < self._preroll_deadline:
            return

        self._preroll_deadline = math.inf
        lacks_queue = any(
            get_kind(before) == "tee" and get_kind(element) != "queue"
            for element in self._elements
            for before in list_upstream(element)[-1:]
        )
        if lacks_queue and self._pipeline.get_state(0).state < Gst.State.PAUSED:
            self._warnings.append(
                f"The run has not started in {PREROLL_TIME} s. One branch of a tee may "
                "be blocking the others: start each with a queue"
            )

    def _list_sources(self) -> list[Gst.Element]:
        return [e for e in self._elements if e.flags & Gst.ElementFlags.SOURCE]

    def _send_eos(self) -> None:
        """A source takes EOS only between two buffers, so the results have to be read
        meanwhile."""
        if not self._eos_senders:
            for source in self._list_sources():
                sender = threading.Thread(target=_end_source, args=[source])
                # Ctrl-C may come in between, and only a started thread can be joined.
                sender.start()
                self._eos_senders.append(sender)

    def _await_end(self) -> None:
        if self._sink:
            self._sink.props.drop = True
        if not self._eos_senders:
            for source in self._list_sources():
                _end_source(source)

        deadline = time.monotonic() + CLOSING_TIME
        while not self._is_over and time.monotonic() < deadline:
            if not self._pull(STEP):
                self._read_bus(STEP)

    def _stop(self, at_once: bool) -> None:
        was_abandoned = not self._is_over
        try:
            if was_abandoned and not at_once:
                self._await_end()
        finally:
            self._progress.clear()
            self._stats = {
                name: read_fields(element.props.stats)
                for element, name in self._elements.items()
                if element.find_property("stats") and element.srcpads
            }
            # READY keeps the OpenCL context, and with it the built programs.
            reached = self._pipeline.get_state(0).state
            self._pipeline.set_state(min(reached, Gst.State.READY))
            for sender in self._eos_senders:
                sender.join()
            self._read_bus(0)
            self._is_over = True

        if was_abandoned:
            if self._error:
                self._warnings.append(str(self._error))
                self._error = None
            self._pass_on_warnings()
            if self._raised_warning:
                raise self._raised_warning

    # Results.

    def _pull(self, timeout: int) -> "Gst.Sample | None":
        """It does not wait once the sink has had EOS."""
        return self._sink.emit("try-pull-sample", timeout) if self._sink else None

    def _step(self) -> list[Piece]:
        sample = self._pull(STEP)
        is_idle = not sample and (not self._sink or self._sink.props.eos)
        self._read_bus(STEP if is_idle else 0)
        return list(self._output.read(sample)) if sample and self._output else []

    def _take_rest(self) -> Generator[Piece, None, None]:
        """After an error in another branch, this one could go on for ever."""
        if not (self._sink and self._output):
            return

        for _ in range(self._sink.props.max_buffers + 1):
            if sample := self._pull(0):
                yield from self._output.read(sample)
        yield from self._output.finish(None if self._error else self._last_sum)

        if missing := sum(map(len, self._output.gaps)):
            self._warnings.append(
                f"{missing} record numbers are missing from the result, so it has gaps"
            )

    # Messages.

    def _read_bus(self, timeout: int) -> None:
        while message := self._bus.timed_pop_filtered(timeout, MESSAGES):
            timeout = 0
            sender = self._find_sender(message)
            if message.type == Gst.MessageType.EOS:
                self._is_over = True
            elif _is_closed_window(message):
                self.stopping = True
                if WINDOW_CLOSED not in self._warnings:
                    self._warnings.append(WINDOW_CLOSED)
            elif message.type == Gst.MessageType.ERROR:
                self._is_over = True
                text = _describe(*message.parse_error())
                self._error = self._error or Error(text, self._elements.get(sender))
            elif message.type == Gst.MessageType.WARNING:
                self._warnings.append(_describe(*message.parse_warning()))
            elif any(map(message.has_name, LOSSES)):
                self._note_loss(sender, **read_fields(message.get_structure()))
            elif message.has_name("records-summed"):
                if self._output and sender == self._output.summer:
                    self._last_sum = read_fields(message.get_structure()).get("first")

    def _find_sender(self, message: Gst.Message) -> "Gst.Element | None":
        sender = message.src
        while sender and sender not in self._elements:
            sender = sender.get_parent()
        return sender

    def _pass_on_warnings(self) -> None:
        """One that a filter raises ends the run with EOS, and is raised after that."""
        while self._n_warned < len(self._warnings):
            self._progress.clear()
            self._n_warned += 1
            try:
                self._warn(self._warnings[self._n_warned - 1])
            except PipelineWarning as warning:
                self._raised_warning = self._raised_warning or warning
                self._deadline = min(self._deadline, time.monotonic() + CLOSING_TIME)
                self.stopping = True

    def _note_loss(self, element: Gst.Element, first: int, count: int) -> None:
        loss = Loss(first, count if count >= 0 else None, self._elements[element])
        self._losses.setdefault(element, {})[first] = loss

    def _list_losses(self) -> tuple[Loss, ...]:
        """Every element after a loss misses those records too, so only the first
        element of each branch that has any losses is listed."""
        if self._output:
            n_noted = len(self._losses.get(self._sink, ()))
            for gap in self._output.gaps[n_noted:]:
                self._note_loss(self._sink, gap.start, len(gap))
        return tuple(
            loss
            for element, losses in self._losses.items()
            if not any(other in self._losses for other in list_upstream(element))
            for loss in losses.values()
        )

    def _get_position(self) -> Position:
        for element in self._elements:
            if get_kind(element) == "directgmasrc":
                stats = read_fields(element.props.stats)
                done = stats["records"] + stats["records-lost"]
                return done, element.props.num_records
            if get_kind(element) in ("recordparse", "hdf5src"):
                done = element.query_position(Gst.Format.DEFAULT)[1]
                total = element.query_duration(Gst.Format.DEFAULT)[1]
                return max(done, 0), max(total, 0)

        counters = [e for e in self._elements if get_kind(e).startswith("cl")]
        counts = [read_fields(element.props.stats)["records"] for element in counters]
        return max(counts, default=0), 0
