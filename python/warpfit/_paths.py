"""Shortest paths and breadth-first search."""

import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import DTypeLike

import warpfit
import warpfit._core as _core
from warpfit._devices import Device, Planning, backend_for, backend_in_place, planning_for
from warpfit._errors import InputError, WeightError, choose
from warpfit._explanation import Explanation, explanation_of
from warpfit._graph import Graph, Ids, Numbering
from warpfit._inputs import GraphLike, as_graph
from warpfit._places import ELEMENT_TYPES, HOST, Array, Native, export, place_of

T = TypeVar("T")

DISTANCE_TYPES = {dtype: type for dtype, type in ELEMENT_TYPES.items() if dtype.kind != "c"}
NO_DEPTH_LIMIT = 2**32 - 1


class Paths(NamedTuple):
    distances: Array
    predecessors: Array  # int32
    plan: Native


def distance_type(dtype: np.dtype[Any]) -> _core.ElementType:
    return DISTANCE_TYPES.get(dtype) or choose(
        "dtype", str(dtype), {str(k): v for k, v in DISTANCE_TYPES.items()}
    )


def named_errors(graph: Graph, planning: Callable[[], T]) -> T:
    """Calls `planning`, whose errors then name vertices by their ids."""
    try:
        return planning()
    except warpfit.NegativeCycleError as error:
        cycle = [graph.ids[vertex] for vertex in np.asarray(error.cycle)]
        shown = " -> ".join(map(repr, [*cycle, cycle[0]][:20])) + (" -> ..." if len(cycle) >= 20 else "")
        raise warpfit.NegativeCycleError(f"the graph has a negative cycle: {shown}", cycle) from None
    except WeightError as error:
        start, end = (graph.ids[vertex] for vertex in np.asarray(error.edge))
        raise WeightError.at(start, end, error.cause) from None


def find_paths(
    graph: Graph,
    sources: Array = None,
    targets: Array = None,
    *,
    dtype: DTypeLike = np.float64,
    limit: float = math.inf,
    predecessors: bool = False,
    no_predecessor: int = -1,
    device: Device = "auto",
    plan: Planning = "estimate",
) -> Paths:
    """Sources and targets are vertex numbers in NumPy arrays. None is every vertex."""
    dtype = np.dtype(dtype)
    type, planning = distance_type(dtype), planning_for(plan)
    shape = tuple(graph.vertices if each is None else len(each) for each in (sources, targets))
    backend = backend_for(device, graph.place)
    place, stream = graph.place, graph.place.stream()
    home = place if backend is _core.Backend.cuda or place.gpu is None else HOST
    # Allocating comes first, so that an answer that cannot fit is refused at once.
    distances, traced = home.empty(shape, dtype), home.empty(shape, np.int32) if predecessors else None
    made = named_errors(
        graph,
        lambda: _core.ApspPlan(graph.view(), backend, stream, planning, type, sources, targets, float(limit)),
    )
    if (owner := place.stream_owner()) is not None:
        made.hold(owner)
    made.fill(export(distances), export(traced), no_predecessor, stream)
    if traced is not None and home.gpu is not None:
        traced[traced < 0] = no_predecessor
    return Paths(place.adopt(distances), place.adopt(traced) if predecessors else None, made)


def find_unplanned(
    graph: Graph, sources: Array, limit: float, no_predecessor: int | None, nearest: bool = False
) -> Paths | None:
    """In float64, with predecessors unless their mark for none is None. Returns None if it takes a plan."""
    shape = (1 if nearest else len(sources), graph.vertices)
    if graph.format != "csr" or graph.place is not HOST or not _core.is_better_unplanned(*shape, graph.edges):
        return None
    distances = np.empty(shape)
    traced = None if no_predecessor is None else np.full(shape, no_predecessor, np.int32)
    is_done = _core.search_unplanned(graph.view(), sources, limit, nearest, distances, traced)
    return Paths(distances, traced, None) if is_done else None


class Distances:
    """From `warpfit.apsp`. `d[u, v]` is the distance between two ids, and `d.array` has them all.

    Row i of the array is from `sources[i]`, and column j to `targets[j]`. Unreachable is infinity, or an
    integer type's largest value.
    """

    def __init__(self, paths: Paths, vertices: Numbering, sources: Array, targets: Array) -> None:
        def ids(chosen: Array) -> Sequence[Hashable]:
            return vertices.ids if chosen is None else [vertices.ids[vertex] for vertex in chosen.tolist()]

        self.array: Array = paths.distances
        self.sources = ids(sources)
        self.targets = ids(targets)
        self._plan, self._vertices = paths.plan, vertices
        self._rows, self._columns = Numbering(self.sources, "a source"), Numbering(self.targets, "a target")

    def __getitem__(self, pair: tuple[Hashable, Hashable]) -> float:
        source, target = pair
        return self.array[self._rows.find(source), self._columns.find(target)].item()

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        return np.array(place_of(self.array).to_numpy(self.array), dtype, copy=copy)

    def __repr__(self) -> str:
        return f"<Distances from {len(self.sources)} sources to {len(self.targets)} targets>\n{self.array}"

    def route(self, source: Hashable, target: Hashable) -> list[Hashable]:
        """The ids along a shortest route from a source to any vertex. It is empty if there is none."""
        self._rows.find(source)
        vertices, _ = self._plan.route(self._vertices.find(source), self._vertices.find(target))
        return [self._vertices.ids[vertex] for vertex in vertices]

    def explain(self) -> Explanation:
        """The methods that were weighed, and why one was chosen."""
        return explanation_of(self._plan)


def apsp(
    graph: GraphLike,
    *,
    weight: str | None = "auto",
    sources: Ids = None,
    targets: Ids = None,
    dtype: DTypeLike = np.float64,
    limit: float = math.inf,
    undirected: bool = False,
    device: Device = "auto",
    plan: Planning = "estimate",
) -> Distances:
    """The shortest distances from the sources to the targets: by default, between all pairs.

    Args:
        graph: A NetworkX graph, a sparse matrix, a file or a `Graph`. Of parallel edges the lightest counts.
        weight: An attribute that every edge must have, or a file's column. "auto" is a matrix's values, the
            column that a file implies, or the attribute "weight" if any edge has it. None counts edges.
        sources, targets: Ids, in the order of the rows and the columns.
        dtype: float64, float32, int64 or int32.
        limit: A greater distance counts as unreachable.
        undirected: Follow each edge both ways.
        plan: With "measure", also time the methods that the model cannot tell apart.
    """
    arrays = as_graph(graph, weight, undirected)
    rows, columns = (None if ids is None else arrays.numbering.find_all(ids) for ids in (sources, targets))
    paths = find_paths(arrays, rows, columns, dtype=dtype, limit=limit, device=device, plan=plan)
    return Distances(paths, arrays.numbering, rows, columns)


@dataclass(frozen=True, eq=False)
class Search:
    """From `warpfit.bfs`. The arrays are int32 and follow `ids`.

    A level is the fewest edges from a source. A parent is the place in `ids` of the first vertex of the level
    before that has an edge to it. Each is -1 where there is none.
    """

    levels: Array
    parents: Array
    _vertices: Numbering = field(repr=False)

    @property
    def ids(self) -> Sequence[Hashable]:
        return self._vertices.ids

    def level(self, vertex: Hashable) -> int | None:
        """None if the search did not reach it."""
        level = int(self.levels[self._vertices.find(vertex)])
        return level if level >= 0 else None

    def parent(self, vertex: Hashable) -> Hashable:
        """The parent's id. None for a source, and for a vertex that the search did not reach."""
        parent = int(self.parents[self._vertices.find(vertex)])
        return self.ids[parent] if parent >= 0 else None


def plan_search(graph: Graph, device: Device = "auto", plan: Planning = "estimate") -> Native:
    backend = backend_in_place(device, graph.place, "search")
    return _core.BfsPlan(graph.view(), backend, graph.place.stream(), planning_for(plan))


def search(plan: Native, graph: Graph, sources: Array, limit: int | None = None) -> Search:
    if limit is not None and limit < 0:
        raise InputError(f"limit is {limit}, but must be at least 0")
    levels, parents = (graph.place.empty((graph.vertices,), np.int32) for _ in range(2))
    depth = NO_DEPTH_LIMIT if limit is None else int(min(limit, NO_DEPTH_LIMIT))
    plan.search(sources, export(levels), export(parents), depth, graph.place.stream())
    return Search(levels, parents, graph.numbering)


def bfs(
    graph: GraphLike,
    source: Ids,
    *,
    limit: int | None = None,
    undirected: bool = False,
    device: Device = "auto",
    plan: Planning = "estimate",
) -> Search:
    """Searches breadth first from one id or several, up to the level `limit`. Weights are ignored."""
    arrays = as_graph(graph, None, undirected)
    sources = arrays.numbering.find_all(source)
    return search(plan_search(arrays, device, plan), arrays, sources, limit)
