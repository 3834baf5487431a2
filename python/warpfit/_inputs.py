"""The kinds of graph that the functions take: NetworkX's, a sparse matrix, a file or a `Graph`."""

import numbers
import os
import sys
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import Any, TypeAlias

import numpy as np

from warpfit._errors import InputError, WeightError
from warpfit._graph import Graph, from_sparse
from warpfit._places import Array, Native
from warpfit._read import read_graph
from warpfit._sparse import is_sparse

GraphLike: TypeAlias = Any
"""A NetworkX graph, a sparse matrix, the path of a file, or a `warpfit.Graph`."""

Combine: TypeAlias = Callable[[Iterable[Any]], Any]
"""Gives the weight of parallel edges: min or sum."""

IMPLIED = "auto"


def adjacency(network: Native) -> Graph:
    """Each neighbour once, in NetworkX's order. So an undirected edge is there both ways round."""
    nodes, neighbours = list(network), [row for _, row in network.adjacency()]
    numbers = {node: number for number, node in enumerate(nodes)}
    offsets = np.cumsum([0, *map(len, neighbours)])
    ends = np.fromiter(map(numbers.__getitem__, chain.from_iterable(neighbours)), np.int64, offsets[-1])
    return Graph(nodes, offsets, ends, directed=network.is_directed(), format="csr")


def arcs(network: Native) -> Iterator[tuple[Hashable, Hashable, Native]]:
    """In the order of `adjacency`."""
    return ((start, end, data) for start, row in network.adjacency() for end, data in row.items())


def edge_weights(network: Native, name: Hashable, combine: Combine) -> list[Any]:
    """In the order of `adjacency`. An edge that lacks the attribute counts 1."""
    edges = chain.from_iterable(row.values() for _, row in network.adjacency())
    if network.is_multigraph():
        return [combine(data.get(name, 1) for data in parallel.values()) for parallel in edges]
    return [data.get(name, 1) for data in edges]


def strict_weights(network: Native, name: Hashable, combine: Combine) -> Array:
    for start, end, value in network.edges(data=name):
        if value is None:
            raise WeightError.at(start, end, f"has no attribute {name!r}")
        if type(value) not in (float, int) and not isinstance(value, numbers.Real):
            raise WeightError.at(start, end, f"has {name!r} = {value!r}, which is no real number")
    weights = np.array(edge_weights(network, name, combine))
    return weights.astype(np.int64 if weights.dtype.kind in "bi" else np.float64, copy=False)


def from_networkx(network: Native, weight: Hashable, combine: Combine) -> Graph:
    if weight == IMPLIED:
        weight = "weight" if any("weight" in data for *_, data in network.edges(data=True)) else None
    graph = adjacency(network)
    if combine is sum:  # Both directions are there already, and must not add up.
        graph = replace(graph, directed=True)
        if weight is None and network.is_multigraph():
            return replace(graph, weights=np.array(edge_weights(network, None, sum), np.float64))
    return graph if weight is None else replace(graph, weights=strict_weights(network, weight, combine))


def as_graph(graph: GraphLike, weight: str | None, combine: Combine = min) -> Graph:
    if isinstance(graph, str | os.PathLike):
        return read_graph(graph, weight=weight)
    if (networkx := sys.modules.get("networkx")) and isinstance(graph, networkx.Graph):
        return from_networkx(graph, weight, combine)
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
