"""What the model knows about a device, and what a card that is not there would do."""

import math
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

import warpfit._core as _core
from warpfit._devices import Device, backend_for
from warpfit._errors import InputError, choose
from warpfit._explanation import Explanation, explanation_of, html_table
from warpfit._graph import Ids
from warpfit._inputs import GraphLike, as_graph
from warpfit._iterate import real_type
from warpfit._paths import distance_type, named_errors
from warpfit._places import ELEMENT_TYPES, HOST
from warpfit._sparse import as_sparse, value_type

Card: TypeAlias = str | os.PathLike[str]
"""One of `warpfit.card_names()`, or the path of a profile's file."""

Operation: TypeAlias = Literal["spmv", "cg", "pagerank", "bfs", "apsp"]


@dataclass(frozen=True)
class Profile:
    """The rates and latencies of a device. `path` is where `calibrate` has stored them."""

    device: str
    source: str
    warning: str
    figures: dict[str, float] = field(repr=False)
    path: Path | None = None

    def _repr_html_(self) -> str:
        rows = [(name, f"{value:.4g}") for name, value in self.figures.items()]
        return html_table(f"{self.device}: {self.source}. {self.warning}", ("Figure", "Value"), rows)


def profile_of(found: _core.DeviceProfile, path: Path | None = None) -> Profile:
    return Profile(found.device, found.source, found.warning, found.figures, path)


def native_profile(card: Card) -> _core.DeviceProfile:
    is_name = isinstance(card, str) and (card in card_names() or not os.path.exists(card))
    return _core.profile_of_card(str(card)) if is_name else _core.read_profile(card)


def card_names() -> list[str]:
    """The cards whose profiles ship with the package."""
    return _core.card_names()


def profile(card: Card | None = None, *, device: Device = "auto") -> Profile:
    """The profile of a card, or else the one that plans on `device` use now."""
    return profile_of(
        _core.profile_in_use(backend_for(device, HOST)) if card is None else native_profile(card)
    )


def calibrate(device: Device = "auto") -> Profile:
    """Measures the GPU, or the CPU if there is none, in a few seconds. Later plans use the result."""
    found = _core.calibrate(backend_for(device, HOST))
    return profile_of(found.profile, found.path)


@dataclass(frozen=True, repr=False)
class Forecast:
    """From `warpfit.forecast`. `peak_bytes` is the most memory at one time, vectors and answer included."""

    explanation: Explanation
    peak_bytes: float
    available_bytes: float

    @property
    def fits(self) -> bool:
        return self.peak_bytes <= self.available_bytes

    def _memory(self) -> str:
        return f"It needs {self.peak_bytes / 1e6:,.1f} of the card's {self.available_bytes / 1e6:,.0f} MB."

    def __repr__(self) -> str:
        return f"{self.explanation!r}\n{self._memory()}"

    def _repr_html_(self) -> str:
        return f"{self.explanation._repr_html_()}<p>{self._memory()}</p>"


def forecast(
    card: Card,
    operation: Operation,
    input: GraphLike,
    *,
    dtype: DTypeLike | None = None,
    weight: str | None = "auto",
    undirected: bool = False,
    sources: Ids = None,
    targets: Ids = None,
    limit: float = math.inf,
) -> Forecast:
    """The plan that a card would choose, with its time and its memory. It needs no GPU, and runs nothing.

    Args:
        operation: "spmv" stands for `plan`, and the others for the functions of their names.
        input: That function's matrix or graph.
        dtype, weight, undirected: As for that function.
        sources, targets, limit: For "apsp".
    """
    native = native_profile(card)
    choose("operation", operation, dict.fromkeys(("spmv", "cg", "pagerank", "bfs", "apsp")))
    if operation != "apsp" and (sources is not None or targets is not None or limit != math.inf):
        raise InputError("sources, targets and limit are only for 'apsp'")
    if operation in ("spmv", "cg"):
        matrix = as_sparse(input)
        dtype = value_type(matrix, dtype)
        ask = _core.forecast_spmv if operation == "spmv" else _core.forecast_cg
        found = ask(native, matrix.view(), ELEMENT_TYPES[dtype if operation == "spmv" else real_type(dtype)])
    elif operation == "pagerank":
        graph = as_graph(input, weight, undirected, adds=True)
        found = _core.forecast_pagerank(native, graph.view(), ELEMENT_TYPES[real_type(np.dtype(dtype))])
    elif operation == "bfs":
        found = _core.forecast_bfs(native, as_graph(input, None, undirected).view())
    else:
        graph = as_graph(input, weight, undirected)
        ends = [None if ids is None else graph.numbering.find_all(ids) for ids in (sources, targets)]
        type = distance_type(np.dtype(dtype))
        found = named_errors(
            graph, lambda: _core.forecast_apsp(native, graph.view(), type, ends[0], ends[1], limit)
        )
    return Forecast(explanation_of(found), found.peak_bytes, found.available_bytes)
