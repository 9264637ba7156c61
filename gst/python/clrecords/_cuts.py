# SPDX-License-Identifier: LGPL-2.1-or-later
"""Finds where a line's input can be cut without changing its results.

Slices keep their records' numbers, and sums, batches and settings go by those. So a cut
is right if no sum or batch spans it, and if no element carries anything across it.
"""

import math
import re
from pathlib import Path

from ._errors import Error
from ._gst import Gst, get_kind, list_upstream
from ._line import Line

# These treat each record or row alone.
INDEPENDENT = {"capsfilter", "capssetter", "clrecordfft", "clrecordpeaks"}

STATE = re.compile(rb"//!\s*state\b")
RECORD_FOR_RECORD = re.compile(rb"//!\s*output\s+\w+\s+\w+\s*\[\s*count\s*\]")


def refuse(reason: str) -> Error:
    return Error(f"The work cannot be cut into slices, because {reason}")


class CutRule:
    """Raises Error for a line that has no right cuts. `is_selected` tells whether the
    input has been through a selection."""

    def __init__(self, line: Line, is_selected: bool) -> None:
        self.period = 1
        """Cuts are at multiples of this many of the file's record numbers."""
        self.overlap = 0
        """A slice also reads this many after its end, for sums that start in it."""
        self.histogram: str | None = None
        """The name of the element that makes the result a histogram."""
        self.gap_problem: str | None = None
        """The reason to refuse after all, if records turn out to be missing."""

        # What is known of the stream that reaches the next element.
        self._scale = 1  # the file's numbers for one of its own, or a multiple of that
        self._is_selected = is_selected
        self._block_maker: str | None = None  # an element that gives several at once

        names = line.name_elements()
        chain = sorted(names, key=lambda element: len(list_upstream(element)))
        for element in chain:
            self._add(element, names[element])
        if list_upstream(chain[-1]) != chain[:-1]:
            raise refuse("the line is not one chain of elements")

    def cut(self, first: int, end: int, n_slices: int) -> list[int]:
        """Returns the numbers at which the second and later slices start. There are
        fewer if the period is long. The last slice gets a whole period and the overlap,
        so that it alone has the run's incomplete sums and batches."""
        last = end - self.period - self.overlap
        even = (first + (end - first) * i // n_slices for i in range(1, n_slices))
        cuts = {(cut + self.period // 2) // self.period * self.period for cut in even}
        return sorted(cut for cut in cuts if first < cut <= last)

    def _align(self, count: int) -> None:
        self.period = math.lcm(self.period, self._scale * max(count, 1))

    def _add(self, element: Gst.Element, name: str) -> None:
        kind, settings = get_kind(element), element.props

        if kind == "queue" and settings.leaky:
            raise refuse(f"{name} is leaky, and would drop records by chance")
        if kind == "queue" or kind in INDEPENDENT:
            return
        if self.histogram:
            raise refuse(f"{name} needs the counts of the whole file")

        if kind == "clrecordaccum":
            self._add_sums(element, name)
        elif kind == "clrecordselect":
            self._is_selected = True
        elif kind == "clhistogram":
            if settings.interval > 0:
                raise refuse(f"{name} gives running results: leave out interval")
            self.histogram = name
        elif kind in ("clanalyze", "clrecordfilter"):
            self._align(settings.batch)
            if settings.program:
                self._add_program(element, name)
        elif not element.sinkpads or kind == "recordparse":
            raise refuse(f"the line reads by itself: leave out {name}")
        elif kind == "tee" or not element.srcpads:
            raise refuse(f"a slice has one result and no sink: remove {kind}")
        else:
            raise refuse(f"it is not known whether {name} treats each record alone")

    def _add_sums(self, element: Gst.Element, name: str) -> None:
        records, cycle = element.props.records, element.props.cycle
        step = element.props.step or records

        if records == 0:
            raise refuse(
                f"{name} has records=0, and the rounded sums of slices do not add up "
                "to that sum exactly. Use run(), or set records and add up in NumPy"
            )
        if self._is_selected and not cycle:
            raise refuse(
                f"{name} counts selected records, so its sums depend on earlier slices"
            )
        if self._is_selected:
            self.gap_problem = (
                f"records are missing, and which sums {name} then leaves out depends "
                "on the selected records in other slices"
            )
        if step < records and self._block_maker:
            raise refuse(
                f"the sums of {name} overlap, but {self._block_maker} gives its "
                "records only in whole blocks"
            )

        self._align(step * max(cycle, 1))
        self.overlap += max(records - step, 0) * self._scale
        self._scale *= step
        if cycle > 1:
            self._block_maker = name

    def _add_program(self, element: Gst.Element, name: str) -> None:
        path = element.props.program
        try:
            # The directives are ASCII, also in UTF-16 once its zeros are gone.
            text = Path(path).read_bytes().replace(b"\0", b"")
        except OSError as error:
            raise Error(f"program={path}: {error.strerror}", name) from None

        if STATE.search(text):
            raise refuse(f"{path} has a state, so each batch depends on earlier ones")
        self._block_maker = name
        if get_kind(element) == "clanalyze" or RECORD_FOR_RECORD.search(text):
            return

        problem = f"{name} numbers its output by counting, since {path} does not give "
        problem += "`count` records"
        if self._is_selected:
            raise refuse(f"{problem} and its input is selected")
        self.gap_problem = f"{problem} and records are missing"
        self._scale *= max(element.props.batch, 1)
