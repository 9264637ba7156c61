# SPDX-License-Identifier: LGPL-2.1-or-later
"""Makes a pipeline of a launch line, and adds the ends that it lacks."""

import contextlib
import itertools
import re
from collections.abc import Iterator, Sequence

from . import _gst
from ._errors import Error
from ._gst import GLib, Gst, get_kind, list_elements, list_upstream, make_element
from ._output import RECORDS, TABLE

# The sink may hold this many buffers, and so their device memory, before it blocks.
SINK_BUFFERS = 8


# A text in double quotes, a value or caps in single quotes, or a continued line.
QUOTING = re.compile(
    r"""("(?:\\.|[^"\\])*")|(?<==)'([^']*)'(?![^\s!])|(?<![^\s!])'([^']*)'|\\\r?\n"""
)
STARTS_WITH_CAPS = re.compile(r"\s*\w+/")


def _requote(match: re.Match[str]) -> str:
    """Does what a shell would. The parser itself would keep single quotes."""
    unchanged, value, caps = match.groups()
    if value is not None:
        return '"{}"'.format(re.sub(r'["\\]', r"\\\g<0>", value))
    return unchanged or caps or " "


def _parse(line: str) -> Gst.Pipeline:
    element = Gst.parse_launch_full(line, None, Gst.ParseFlags.FATAL_ERRORS)
    if isinstance(element, Gst.Pipeline):
        return element

    pipeline = Gst.Pipeline()
    pipeline.add(element)
    return pipeline


def _parse_with_open_ends(text: str) -> Gst.Pipeline:
    """The parser wants elements around caps, and one after a tee's name, so it gets
    them for a moment. That fails if the line ends with a sink, or has a mistake."""
    if STARTS_WITH_CAPS.match(text):
        text = f"identity name=clrecords-start ! {text}"
    try:
        pipeline = _parse(f"{text} ! identity name=clrecords-end")
    except GLib.Error:
        try:
            pipeline = _parse(text)
        except GLib.Error as error:
            raise Error(f"The line cannot be used: {error.message}") from None

    for name in ("clrecords-start", "clrecords-end"):
        if element := pipeline.get_by_name(name):
            pipeline.remove(element)
    return pipeline


def _make_sink() -> Gst.Element:
    sink = make_element("appsink")
    sink.set_properties(
        caps=Gst.Caps.from_string(f"{RECORDS}; {TABLE}"),
        enable_last_sample=False,
        max_buffers=SINK_BUFFERS,
        sync=False,
        wait_on_eos=False,
    )
    return sink


def _check_gdp_is_read(sink: Gst.Element) -> None:
    """The plugin's elements understand the events that a GDP recording has in place of
    metas and EOS. Without one, a recording that was cut short would seem whole."""
    for element in reversed(list_upstream(sink)):
        if element.get_factory().get_plugin_name() == "clrecords":
            return
        if get_kind(element) == "gdpdepay":
            raise Error(
                "Nothing after gdpdepay could tell whether the recording is whole: add "
                "an analysis, or convert it with gdpdepay ! hdf5sink and use hdf5src"
            )


class Line:
    def __init__(self, text: str) -> None:
        _gst.start()
        _gst.check_utf8(text)
        text = QUOTING.sub(_requote, text)
        self._given_names = set(re.findall(r'\bname\s*=\s*"?([^\s"!]+)', text))
        self.pipeline = _parse_with_open_ends(text)
        self.sink: "Gst.Element | None" = None
        """During a run, the appsink, unless every branch has a sink of its own."""

        self._input = self.pipeline.find_unlinked_pad(Gst.PadDirection.SINK)
        self._output = self.pipeline.find_unlinked_pad(Gst.PadDirection.SRC)
        kinds = set(map(get_kind, list_elements(self.pipeline)))
        if "appsink" in kinds:
            raise Error("Nothing would read the line's appsink: leave it out")
        if kinds & {"bin", "pipeline"}:
            raise Error("The line groups elements in a bin: leave out the parentheses")

    @contextlib.contextmanager
    def complete(self, source: Sequence[Gst.Element]) -> Iterator[None]:
        """Adds a chain of elements as the source, if there are any, and the sink. Each
        run has a new sink, because an appsink remembers its EOS and its last sample.
        The pipeline must have stopped by the end of the context."""
        self.sink = _make_sink() if self._output else None
        added = [*source, *filter(None, [self.sink])]
        try:
            for element in added:
                self.pipeline.add(element)
            self._link_source(source)
            self._link_sink()
            yield
        finally:
            self.sink = None
            for element in added:
                element.set_state(Gst.State.NULL)
                self.pipeline.remove(element)

    def _link_source(self, source: Sequence[Gst.Element]) -> None:
        if source and not self._input:
            raise Error("The line has its own source: start it with the next element")
        if self._input and not source:
            raise Error("The line has no source: add one, or give records to process()")

        for element, following in zip(source, source[1:]):
            element.link(following)
        if source and not source[-1].link(self._input.get_parent_element()):
            raise Error("The line's first element does not take records")

    def _link_sink(self) -> None:
        last = self._output and self._output.get_parent_element()
        if last and not last.link_pads(self._output.get_name(), self.sink, "sink"):
            raise Error(
                "The line ends with neither records nor a table: take off its encoder, "
                "or end it with a sink"
            )
        if self.pipeline.find_unlinked_pad(Gst.PadDirection.SRC):
            raise Error("Only one branch can give the result: give the others a sink")
        if self.sink:
            _check_gdp_is_read(self.sink)

    def name_elements(self) -> dict[Gst.Element, str]:
        """GStreamer numbers elements throughout the process, so its names differ from
        run to run. Here one that the line does not name is called by its kind, with a
        number from 0 if there are several. A name that is taken is passed over."""
        elements = list_elements(self.pipeline)
        kinds = [get_kind(element) for element in elements]
        names: dict[Gst.Element, str] = {}

        for i, (element, kind) in enumerate(zip(elements, kinds)):
            if element.get_name() in self._given_names:
                names[element] = element.get_name()
            elif kinds.count(kind) == 1 and kind not in self._given_names:
                names[element] = kind
            else:
                taken = {*self._given_names, *names.values()}
                numbers = itertools.count(kinds[:i].count(kind))
                numbered = (f"{kind}{number}" for number in numbers)
                names[element] = next(name for name in numbered if name not in taken)
        return names

    def find(self, name: str) -> Gst.Element:
        elements = {name: element for element, name in self.name_elements().items()}
        if name not in elements:
            choices = ", ".join(elements)
            raise Error(f"There is no element {name}: choose from {choices}")
        return elements[name]
