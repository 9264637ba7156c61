# SPDX-License-Identifier: LGPL-2.1-or-later
"""Joins the results of consecutive slices into that of one run."""

from collections.abc import Iterable
from operator import attrgetter

import numpy as np

from ._cuts import CutRule, refuse
from ._output import Collector, Piece, as_result
from ._result import Loss, Result


def _merge_losses(losses: Iterable[Loss]) -> tuple[Loss, ...]:
    """A cut may divide a loss, and slices that overlap may both have it."""
    merged: list[Loss] = []
    for first, records, element in sorted(losses, key=attrgetter("element", "first")):
        end = first + (records or 1)
        if merged and merged[-1].element == element:
            last_end = merged[-1].first + (merged[-1].records or 1)
            if first <= last_end:
                first, end = merged.pop().first, max(end, last_end)
        merged.append(Loss(first, end - first, element))
    return tuple(merged)


class Joiner:
    def __init__(self, rule: CutRule) -> None:
        self.warnings: list[str] = []
        """Each text once."""

        self._rule = rule
        self._collector = Collector()
        self._histogram: Piece | None = None
        self._counts: dict[str, int] = {}
        self._losses: list[Loss] = []

    def add(self, part: Result) -> None:
        if part.losses and self._rule.gap_problem:
            raise refuse(self._rule.gap_problem)

        self._losses += part.losses
        self.warnings += [text for text in part.warnings if text not in self.warnings]
        if not part.caps:
            return

        piece = Piece(part[...], part.numbers, dict(part.caps))
        if not self._rule.histogram:
            self._collector.add(piece)
        elif len(part) > 0:
            self._add_histogram(piece)
            for name, count in part.stats[self._rule.histogram].items():
                if isinstance(count, int) and not name.startswith("latency"):
                    self._counts[name] = self._counts.get(name, 0) + count

    def _add_histogram(self, piece: Piece) -> None:
        if not self._histogram:
            self._histogram = piece._replace(values=piece.values.copy())
            return

        total = self._histogram.values
        keys = [name for name in total.dtype.names or () if name != "count"]
        if not np.array_equal(total[keys], piece.values[keys]):
            raise refuse(
                "the slices' histograms have different channels, regions or settings: "
                "state their numbers in caps before clhistogram"
            )
        total["count"] += piece.values["count"]

    def join(self, interrupted: bool) -> Result:
        result = as_result(self._histogram or self._collector.join())
        result.losses = _merge_losses(self._losses)
        result.warnings = tuple(self.warnings)
        result.interrupted = interrupted
        if self._rule.histogram:
            result.stats = {self._rule.histogram: self._counts}
        return result
