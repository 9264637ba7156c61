# SPDX-License-Identifier: LGPL-2.1-or-later
"""Exceptions and warnings."""

import inspect
import warnings

from ._result import Result, make_result


class Error(RuntimeError):
    """A line was refused, or its run has failed."""

    def __init__(self, message: str, element: str | None = None) -> None:
        super().__init__(message)
        self.element = element
        """The name of the element that has failed, if it was one."""
        self.result: Result = make_result()
        """All that the run gave before the error."""


class Interrupted(KeyboardInterrupt):
    """Ctrl-C has ended a sweep, or was pressed a second time."""

    def __init__(self, result: Result) -> None:
        super().__init__()
        self.result = result
        """All that the run gave."""

    def __reduce__(self) -> tuple[type["Interrupted"], tuple[Result]]:
        return Interrupted, (self.result,)


class PipelineWarning(UserWarning):
    """An element's warning, such as one about missing records."""

    def __init__(self, message: str) -> None:
        super().__init__(message)
        self.result: Result = make_result()
        """If a filter has raised the warning, all that the run gave."""


def warn(text: str) -> None:
    """Attributes the warning to the code that has called this package."""
    level, frame = 1, inspect.currentframe()
    while frame and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    warnings.warn(text, PipelineWarning, level)
