# SPDX-License-Identifier: LGPL-2.1-or-later
"""The array that a run gives."""

from __future__ import annotations

import copy
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt

Array = npt.NDArray[Any]


class Loss(NamedTuple):
    """Consecutive records that were lost."""

    first: int
    """The number of the first of them."""
    records: int | None
    """How many they are, or None if the card cannot tell."""
    element: str
    """The element that lost or missed them, in whose numbers they are counted."""


class Result(np.ndarray[Any, np.dtype[Any]]):
    """A table's rows or records, with what is known about their run.

    A table is a structured array with a field for each column. Records have the shape
    (records, samples), or (records, channels, samples) if there are several channels.
    Indexing and arithmetic give plain arrays.
    """

    caps: Mapping[str, Any]
    """The fields of the stream's caps, such as "sample-rate"."""
    numbers: npt.NDArray[np.int64] | None
    """Each record's number, from before any selection. It is None for a table."""
    losses: tuple[Loss, ...]
    """The gaps in the records. Rows that are dropped from a table are not seen."""
    warnings: tuple[str, ...]
    """The text of each warning, whatever Python's filters have made of it."""
    stats: Mapping[str, Mapping[str, Any]]
    """The property `stats` of each element that has one, by the element's name."""
    interrupted: bool
    """Whether Ctrl-C or Pipeline.stop() ended the run."""

    def __array_finalize__(self, source: Any) -> None:
        self.caps, self.stats = {}, {}
        self.losses = self.warnings = ()
        self.interrupted = False
        if isinstance(source, Result):
            vars(self).update(vars(source))
        self.numbers = None  # take() or roll() may have put the records in any order

    def astype(self, *arguments: Any, **options: Any) -> Any:
        return make_result(np.asarray(self).astype(*arguments, **options), **vars(self))

    def copy(self, order: Any = "C") -> Result:
        return make_result(np.asarray(self).copy(order), **vars(self))

    def __copy__(self) -> Result:
        return self.copy()

    def __deepcopy__(self, memo: Any) -> Result:
        return make_result(np.array(self), **copy.deepcopy(vars(self), memo))

    def __array_wrap__(self, array: Any, *context: Any) -> Any:
        return np.asarray(array)[()]

    def __getitem__(self, index: Any) -> Any:
        return np.asarray(self)[index]

    def __reduce__(self) -> tuple[Any, ...]:
        return make_result, (np.asarray(self),), vars(self)

    def __setstate__(self, attributes: Any) -> None:
        vars(self).update(attributes)


def make_result(values: Array | None = None, **attributes: Any) -> Result:
    """Shares the memory of `values`. Without them, the result is empty."""
    result = (np.empty(0) if values is None else values).view(Result)
    vars(result).update(attributes)
    return result
