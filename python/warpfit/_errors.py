"""The exceptions. The compiled core raises them by name."""

from collections.abc import Hashable, Mapping, Sequence
from typing import TypeVar

T = TypeVar("T")


class Error(Exception):
    """The base of warpfit's exceptions. The message names the cause."""


class InputError(Error, ValueError):
    """A matrix, graph, vector, file or option is wrong."""


class LimitError(Error):
    """The job is past a stated limit, or does not fit in memory."""


class DeviceError(Error, RuntimeError):
    """A GPU was needed and there is none, or CUDA reported a fault."""


class WeightError(InputError):
    """The weight of `edge` is missing, is no number, or does not suit the distances' type."""

    def __init__(self, message: str, edge: Sequence[Hashable] = (), cause: str = "") -> None:
        super().__init__(message)
        self.edge = edge
        self.cause = cause

    @classmethod
    def at(cls, start: Hashable, end: Hashable, cause: str) -> "WeightError":
        return cls(f"the edge from {start!r} to {end!r} {cause}", (start, end), cause)


class ConvergenceError(Error, ArithmeticError):
    """An iteration broke down or did not reach its tolerance. `history` has each iteration's residual."""

    def __init__(self, message: str, history: Sequence[float] = ()) -> None:
        super().__init__(message)
        self.history = history


def choose(option: str, value: str, choices: Mapping[str, T]) -> T:
    if value not in choices:
        raise InputError(f"{option} is {value!r}, but must be one of {', '.join(choices)}")
    return choices[value]
