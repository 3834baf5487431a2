"""A NetworkX graph as the backend holds it, and the answers in NetworkX's shapes."""

import math
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import networkx as nx
import numpy as np

import warpfit
import warpfit._core as _core
from warpfit._adjacency import Adjacency
from warpfit._errors import LimitError, WeightError
from warpfit._graph import Graph
from warpfit._paths import Paths, Search, find_paths, find_unplanned, plan_search, search
from warpfit._places import Array, Native

Weight: TypeAlias = Any
"""An attribute's name, a function of (u, v, data), or None."""

Lengths: TypeAlias = dict[Hashable, float]
Routes: TypeAlias = dict[Hashable, list[Hashable]]

# All pairs come a few rows at a time. More rows spread the cost of planning; fewer take less memory.
ENTRIES_AT_ONCE = 2**26


def as_weights(values: list[Any]) -> Array:
    """NotImplementedError lets NetworkX fall back to its own code."""
    weights = np.array(values, None if values else np.int64)
    if weights.dtype.kind not in "biuf" or weights.ndim != 1:
        raise NotImplementedError("warpfit needs weights that are ints or floats")
    return weights.astype(np.float64 if weights.dtype.kind in "uf" else np.int64, copy=False)


class Tree(NamedTuple):
    """The shortest routes from one source."""

    ids: Array
    distances: Array
    predecessors: Array

    def _nearest_first(self) -> Array:
        is_whole = self.distances.dtype.kind == "i"
        reached = np.flatnonzero(
            self.distances < (np.iinfo(self.distances.dtype).max if is_whole else math.inf)
        )
        return reached[np.argsort(self.distances[reached], kind="stable")]

    def lengths(self) -> Lengths:
        order = self._nearest_first()
        return dict(zip(self.ids[order].tolist(), self.distances[order].tolist(), strict=True))

    def routes(self) -> Routes:
        return _core.routes_of(self.ids.tolist(), self.predecessors, self._nearest_first())


class Network:
    """NetworkX caches it on the graph, and drops it when the graph's own methods change that."""

    __networkx_backend__ = "warpfit"

    def __init__(self, original: Native) -> None:
        self.original = original
        self._weighted: dict[tuple[Hashable, bool], Graph] = {}
        self._searches: dict[bool, Native] = {}

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self.original)

    def __len__(self) -> int:
        return len(self.original)

    def is_directed(self) -> bool:
        return self.original.is_directed()

    def is_multigraph(self) -> bool:
        return self.original.is_multigraph()

    @cached_property
    def adjacency(self) -> Adjacency:
        return Adjacency(self.original)

    @property
    def unweighted(self) -> Graph:
        return self.adjacency.graph

    @cached_property
    def ids(self) -> Array:
        return np.fromiter(self.original._adj, object, len(self))

    def find(
        self, nodes: Iterable[Hashable], error: type[Exception] = nx.NodeNotFound, role: str = "Node"
    ) -> Array:
        vertices = []
        for node in nodes:
            if (vertex := self.unweighted.numbering.get(node)) is None:
                raise error(f"{role} {node} is not in G")
            vertices.append(vertex)
        return np.array(vertices, np.int64)

    def weighted(self, weight: Weight, adds: bool = False) -> Graph:
        """With `adds`, parallel edges add. Otherwise the lightest counts."""
        if weight is None and not (adds and self.is_multigraph()):
            return self.unweighted
        if callable(weight):  # It hides an edge with None, and may weigh an edge's two directions apart.
            values = [weight(*arc) for arc in self.adjacency.arcs()]
            weights = as_weights([math.inf if value is None else value for value in values])
            return replace(self.unweighted, weights=weights, directed=True)
        if (weight, adds) not in self._weighted:
            plain = self.adjacency.plain_weights(weight, adds)
            weights = as_weights(self.adjacency.any_weights(weight, adds)) if plain is None else plain.values
            self._weighted[weight, adds] = replace(self.unweighted, weights=weights)
        return self._weighted[weight, adds]

    def search(self, sources: Array, limit: float | None = None, reverse: bool = False) -> Search:
        if reverse not in self._searches:
            self._searches[reverse] = plan_search(self.unweighted.reversed() if reverse else self.unweighted)
        depth = None if limit is None else math.ceil(min(max(limit, 0), len(self)))
        return search(self._searches[reverse], self.unweighted, sources, depth)

    def hops(self, source: Hashable, limit: float | None = None, reverse: bool = False) -> Tree:
        found = self.search(self.find([source], role="Target" if reverse else "Source"), limit, reverse)
        return Tree(self.ids, np.where(found.levels < 0, np.iinfo(np.int32).max, found.levels), found.parents)

    def tree(self, graph: Graph, source: Hashable, cutoff: float | None = None, routes: bool = False) -> Tree:
        return self.forest(graph, self.find([source]), cutoff, routes)

    def forest(self, graph: Graph, sources: Array, cutoff: float | None, routes: bool = False) -> Tree:
        """From the nearest source."""
        limit = math.inf if cutoff is None else float(max(cutoff, 0))
        arcs = replace(graph, directed=True)  # Both directions of an undirected edge are there.
        paths = find_unplanned(arcs, sources, limit, -1 if routes else None, nearest=True)
        if paths is None and len(sources) > 1:
            raise NotImplementedError("from several sources, warpfit needs weights that are finite")
        if paths is None:
            return next(self._trees(graph, sources, cutoff, routes))
        distances = paths.distances[0]
        if graph.weights is None or graph.weights.dtype.kind == "i":
            is_reached, distances = distances < math.inf, np.full(len(self), np.iinfo(np.int64).max)
            distances[is_reached] = paths.distances[0, is_reached]
        return Tree(self.ids, distances, paths.predecessors[0] if routes else None)

    def trees(
        self, graph: Graph, cutoff: float | None = None, routes: bool = False
    ) -> Iterator[tuple[Hashable, Tree]]:
        return zip(graph.ids, self._trees(graph, np.arange(len(self)), cutoff, routes), strict=True)

    def _trees(self, graph: Graph, sources: Array, cutoff: float | None, routes: bool) -> Iterator[Tree]:
        dtype = np.int64 if graph.weights is None else graph.weights.dtype
        limit = math.inf if cutoff is None else max(cutoff, 0)
        step = max(ENTRIES_AT_ONCE // max(len(self), 1), 1)
        for first in range(0, len(sources), step):
            paths = solve(graph, sources[first : first + step], dtype=dtype, limit=limit, predecessors=routes)
            for row, distances in enumerate(paths.distances):
                yield Tree(self.ids, distances, paths.predecessors[row] if routes else None)


def solve(graph: Graph, *ends: Array, **options: Native) -> Paths:
    try:
        return find_paths(graph, *ends, **options)
    except warpfit.NegativeCycleError as error:
        raise nx.NetworkXUnbounded("Negative cycle detected.") from error
    except (WeightError, LimitError) as error:
        raise NotImplementedError(str(error)) from error
