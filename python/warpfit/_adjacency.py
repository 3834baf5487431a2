"""A NetworkX graph as arrays. The core walks its dictionaries."""

import numbers
from collections.abc import Hashable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

import warpfit._core as _core
from warpfit._errors import WeightError
from warpfit._graph import Graph, Numbering
from warpfit._places import Array, Native


class Weights(NamedTuple):
    values: Array  # In the order of the arcs, with 1 for an edge that lacks the attribute.
    present: int
    absent: int


class Adjacency:
    """Each neighbour once, in NetworkX's order. So an undirected edge is there both ways round."""

    def __init__(self, network: Native) -> None:
        self.network = network
        self.rows = list(network._adj.values())
        nodes = list(network._adj)
        ids = Numbering(range(len(nodes)) if _core.counts_from_zero(nodes) else nodes)
        offsets, ends = _core.neighbours_of(self.rows, None if isinstance(ids.ids, range) else ids.places)
        self.graph = Graph(ids.ids, offsets, ends, None, network.is_directed(), format="csr", numbering=ids)

    def arcs(self) -> Iterator[tuple[Hashable, Hashable, Native]]:
        rows = zip(self.graph.ids, self.rows, strict=True)
        return ((start, end, data) for start, row in rows for end, data in row.items())

    def plain_weights(self, name: Hashable, adds: bool) -> Weights | None:
        """Of parallel edges the lightest counts, or they add. None unless all are floats or small ints."""
        parallel = _core.Parallel.sum if adds else _core.Parallel.lightest
        parallel = parallel if self.network.is_multigraph() else _core.Parallel.none
        if (found := _core.weights_of(self.rows, name, parallel, self.graph.edges)) is None:
            return None
        values, is_whole, present, absent = found
        return Weights(values.astype(np.int64) if is_whole else values, present, absent)

    def any_weights(self, name: Hashable, adds: bool) -> list[Any]:
        """The same, as they are."""
        if not self.network.is_multigraph():
            return [data.get(name, 1) for *_, data in self.arcs()]
        combine = sum if adds else min
        return [combine(data.get(name, 1) for data in edges.values()) for *_, edges in self.arcs()]

    def checked_weights(self, name: Hashable, adds: bool) -> Array:
        for start, end, value in self.network.edges(data=name):
            if value is None:
                raise WeightError.at(start, end, f"has no attribute {name!r}")
            if not isinstance(value, numbers.Real):
                raise WeightError.at(start, end, f"has {name!r} = {value!r}, which is no real number")
        weights = np.array(self.any_weights(name, adds))
        return weights.astype(np.int64 if weights.dtype.kind in "bi" else np.float64, copy=False)

    def weighted(self, name: Hashable, is_optional: bool, adds: bool) -> Graph:
        """Every edge must have the attribute. If it is optional, then none may have it instead."""
        graph = replace(self.graph, directed=True) if adds else self.graph  # Both directions must not add up.
        counts = adds and self.network.is_multigraph()
        if name is None and not counts:
            return graph
        plain = self.plain_weights(name, adds)
        if plain is not None and plain.present == 0 and is_optional:
            return replace(graph, weights=plain.values) if counts else graph
        if plain is not None and plain.absent == 0:
            return replace(graph, weights=plain.values)
        if is_optional and not any(name in data for *_, data in self.network.edges(data=True)):
            return replace(graph, weights=np.array(self.any_weights(name, adds))) if counts else graph
        return replace(graph, weights=self.checked_weights(name, adds))
