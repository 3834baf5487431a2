"""A graph as arrays, with its vertices' ids."""

import functools
import operator
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np

import warpfit._core as _core
from warpfit._errors import InputError, LimitError
from warpfit._places import Array, Native, Place, export, place_of
from warpfit._sparse import FORMATS, SparseMatrix, as_sparse

Ids: TypeAlias = Any
"""One vertex's id, or several in a list or array."""

MOST_VERTICES = 2**31 - 1  # Predecessors, parents and levels are int32.


class Numbering:
    """Finds the places of ids in a sequence."""

    def __init__(self, ids: Sequence[Hashable], role: str = "a vertex of the graph") -> None:
        self.ids = ids
        self.role = role

    @functools.cached_property
    def places(self) -> dict[Hashable, int]:
        return dict(zip(self.ids, range(len(self.ids)), strict=True))

    def get(self, id: Ids) -> int | None:
        try:
            if isinstance(self.ids, range):
                return self.ids.index(
                    int(id) if isinstance(id, float) and id % 1 == 0 else operator.index(id)
                )
            return self.places.get(id)
        except (TypeError, ValueError):
            return None

    def find(self, id: Ids) -> int:
        if (place := self.get(id)) is None:
            raise InputError(f"{id!r} is not {self.role}")
        return place

    def find_all(self, ids: Ids) -> Array:
        """An id may itself be a string or a tuple."""
        ids = ids.tolist() if hasattr(ids, "tolist") else ids
        if isinstance(ids, str) or not isinstance(ids, Iterable) or self.get(ids) is not None:
            ids = [ids]
        return np.fromiter(map(self.find, ids), np.int64)


NO_NUMBERING = Numbering([])


@dataclass(frozen=True, eq=False, repr=False)
class Graph:
    """Edge i goes from `ids[starts[i]]` to `ids[ends[i]]`, in the format "coo" that `warpfit.read` gives."""

    ids: Sequence[Hashable]
    starts: Array  # In CSR, the offsets. None if the weights are a dense matrix.
    ends: Array
    weights: Array = None  # None if each edge counts 1.
    directed: bool = True
    terminals: Array = None  # Vertices that a route may start or end at, but not pass through.
    format: str = "coo"
    columns: str = ""  # Which of a file's columns were read.
    numbering: Numbering = NO_NUMBERING  # It is passed on to copies, so that they need not make it again.

    def __post_init__(self) -> None:
        if self.numbering.ids is not self.ids:
            object.__setattr__(self, "numbering", Numbering(self.ids))

    @property
    def vertices(self) -> int:
        return len(self.ids)

    @property
    def edges(self) -> int:
        if self.starts is None:
            return self.vertices**2
        return len(self.starts if self.format == "csc" else self.ends)

    def __repr__(self) -> str:
        kind = ("weighted " if self.weights is not None else "") + (
            "directed" if self.directed else "undirected"
        )
        size = f"{self.vertices} vertices and {self.edges} {kind} edges {self.columns}"
        return f"<Graph of {size.rstrip()}>"

    @property
    def place(self) -> Place:
        return place_of(self.weights if self.starts is None else self.starts)

    def reversed(self) -> "Graph":
        format = {"csr": "csc", "csc": "csr", "coo": "coo"}[self.format]
        return replace(self, starts=self.ends, ends=self.starts, format=format)

    def view(self) -> Native:
        if self.vertices > MOST_VERTICES:
            raise LimitError(f"the graph has {self.vertices} vertices, and the limit is {MOST_VERTICES}")
        return _core.Graph(
            FORMATS[self.format],
            self.vertices,
            export(self.starts),
            export(self.ends),
            self.directed,
            export(self.terminals),
            export(self.weights),
        )


def require_square(shape: Sequence[int]) -> int:
    if len(shape) != 2 or shape[0] != shape[1]:
        raise InputError(f"a graph's matrix must have shape (N, N), and this has shape {tuple(shape)}")
    return shape[0]


def from_sparse(matrix: SparseMatrix, directed: bool = True, weighted: bool = True) -> Graph:
    format, shape, starts, ends, values = as_sparse(matrix)
    return Graph(
        range(require_square(shape)), starts, ends, values if weighted else None, directed, None, format
    )
