"""The kinds of graph that the functions take: NetworkX's, a sparse matrix, a file or a `Graph`."""

import os
import sys
from dataclasses import replace
from typing import Any, TypeAlias

from warpfit._adjacency import Adjacency
from warpfit._errors import InputError
from warpfit._graph import Graph, from_sparse
from warpfit._read import read_graph
from warpfit._sparse import is_sparse

GraphLike: TypeAlias = Any
"""A NetworkX graph, a sparse matrix, the path of a file, or a `warpfit.Graph`."""

IMPLIED = "auto"


def convert(graph: GraphLike, weight: str | None, adds: bool) -> Graph:
    if isinstance(graph, str | os.PathLike):
        return read_graph(graph, weight=weight)
    if (networkx := sys.modules.get("networkx")) and isinstance(graph, networkx.Graph):
        return Adjacency(graph).weighted(
            "weight" if weight == IMPLIED else weight, weight in (None, IMPLIED), adds
        )
    if not isinstance(graph, Graph) and not is_sparse(graph):
        hint = (
            "; a dense array's zeros are ambiguous, so use warpfit.csgraph" if hasattr(graph, "shape") else ""
        )
        raise TypeError(
            f"expected a NetworkX graph, a sparse matrix or a file, not {type(graph).__name__}{hint}"
        )
    if weight not in (None, IMPLIED):
        raise InputError(
            f"weight is {weight!r}, but only a file or a NetworkX graph has weights to choose from"
        )
    if isinstance(graph, Graph):
        return graph if weight else replace(graph, weights=None)
    return from_sparse(graph, weighted=weight is not None)


def as_graph(graph: GraphLike, weight: str | None, undirected: bool, adds: bool = False) -> Graph:
    """With `adds`, a multigraph's parallel edges add. Otherwise the lightest counts."""
    arrays = convert(graph, weight, adds)
    has_both_ways = hasattr(graph, "is_directed") and not graph.is_directed()
    return replace(arrays, directed=False) if undirected and not has_both_ways else arrays
