"""SciPy's shortest paths and search, with its names, arguments and conventions.

Each function also takes `dtype`, for the distances, and `device`. A graph may be a sparse matrix of SciPy,
CuPy or PyTorch, or a dense or masked array, and the results lie where it does. Whichever function or method
is named, the planner chooses the algorithm.
"""

import math
from dataclasses import replace

import numpy as np
import scipy.sparse
from numpy.typing import DTypeLike

from warpfit._devices import Device
from warpfit._errors import InputError, NegativeCycleError
from warpfit._graph import Graph, from_sparse, require_square
from warpfit._paths import find_paths, plan_search, search
from warpfit._places import Array, as_numbers, place_of
from warpfit._sparse import SparseMatrix, is_sparse

__all__ = [
    "NegativeCycleError",
    "bellman_ford",
    "breadth_first_order",
    "dijkstra",
    "floyd_warshall",
    "johnson",
    "shortest_path",
]

NONE = -9999  # SciPy's predecessor of a source, and of a vertex that is not reached.


def _from_dense(matrix: Array, directed: bool, unweighted: bool) -> Graph:
    place = place_of(matrix)
    mask = np.ma.getmaskarray(matrix) if np.ma.isMaskedArray(matrix) else None
    weights = place.copy(place.compact(as_numbers(matrix), np.float64))
    vertices = require_square(weights.shape)
    absent = (abs(weights) == math.inf) | (weights != weights) | (weights == 0 if mask is None else mask)
    if unweighted:
        weights[...] = 1
    weights[absent] = math.inf
    return Graph(range(vertices), None, None, weights, directed)


def _as_graph(csgraph: SparseMatrix, directed: bool, unweighted: bool) -> Graph:
    if not is_sparse(csgraph):
        return _from_dense(csgraph, bool(directed), unweighted)
    if getattr(csgraph, "format", None) == "bsr":  # The zeros that fill its blocks are no edges.
        csgraph = csgraph.tocsr(copy=True)
        csgraph.eliminate_zeros()
    return from_sparse(csgraph, bool(directed), not unweighted)


def _as_edge_list(graph: Graph) -> Graph:
    """In host memory, and with weights."""
    host, shape = graph.place.to_numpy, (graph.vertices, graph.vertices)
    weights = np.ones(graph.edges) if graph.weights is None else host(graph.weights)
    if graph.starts is None:
        starts, ends = map(np.ascontiguousarray, np.nonzero(weights != math.inf))
        return replace(graph, starts=starts, ends=ends, weights=weights[starts, ends])
    starts, ends = host(graph.starts), host(graph.ends)
    if graph.format == "csr":
        starts = scipy.sparse.csr_array((weights, ends, starts), shape).tocoo().row
    elif graph.format == "csc":
        ends = scipy.sparse.csc_array((weights, starts, ends), shape).tocoo().col
    return replace(graph, starts=starts, ends=ends, weights=weights, format="coo")


def _vertices(indices: Array, count: int) -> Array:
    """Negative indices count from the end."""
    vertices = np.array(place_of(indices).to_numpy(indices), np.int64)
    if vertices.size > 0 and not -count <= vertices.min() <= vertices.max() < count:
        raise InputError(f"indices out of range 0...{count}")
    return np.where(vertices < 0, vertices + count, vertices)


def _marked(predecessors: Array) -> Array:
    predecessors[predecessors < 0] = NONE
    return predecessors


def _solve(
    graph: Graph,
    indices: Array,
    predecessors: bool,
    dtype: DTypeLike,
    device: Device,
    limit: float = math.inf,
) -> Array:
    sources = None if indices is None else _vertices(indices, graph.vertices)
    flat = None if sources is None else sources.ravel()
    paths = find_paths(graph, flat, dtype=dtype, limit=limit, predecessors=bool(predecessors), device=device)
    shape = (graph.vertices, graph.vertices) if sources is None else (*sources.shape, graph.vertices)
    distances = paths.distances.reshape(shape)
    return (distances, _marked(paths.predecessors).reshape(shape)) if predecessors else distances


def _solve_nearest(
    graph: Graph, indices: Array, predecessors: bool, dtype: DTypeLike, device: Device, limit: float
) -> Array:
    """The distances from a new vertex, which has an edge of weight 0 to each source."""
    count, edges, adopt = graph.vertices, _as_edge_list(graph), graph.place.adopt
    sources = np.arange(count) if indices is None else _vertices(indices, count).ravel()
    joined = Graph(
        range(count + 1),
        np.concatenate([edges.starts, np.full_like(sources, count)]),
        np.concatenate([edges.ends, sources]),
        np.concatenate([edges.weights, np.zeros(len(sources), edges.weights.dtype)]),
        graph.directed,
    )
    found = _solve(joined, count, predecessors, dtype, device, limit)
    if not predecessors:
        return adopt(found[:count])
    distances, before = found[0][:count], found[1][:count]
    is_reached = before != NONE
    before[before == count] = NONE
    roots = np.where(before == NONE, np.arange(count, dtype=np.int32), before)
    for _ in range(count.bit_length()):
        roots = roots[roots]
    roots[~is_reached] = NONE
    return adopt(distances), adopt(before), adopt(roots)


def shortest_path(
    csgraph: SparseMatrix,
    method: str = "auto",
    directed: bool = True,
    return_predecessors: bool = False,
    unweighted: bool = False,
    overwrite: bool = False,
    indices: Array = None,
    *,
    dtype: DTypeLike = np.float64,
    device: Device = "auto",
) -> Array:
    """The distances from `indices`, or from every vertex, and if asked the predecessors. See SciPy's."""
    if method not in ("auto", "FW", "D", "BF", "J"):
        raise InputError(f"unrecognized method {method!r}")
    if method == "FW" and indices is not None:
        raise InputError("Cannot specify indices with method == 'FW'.")
    return _solve(_as_graph(csgraph, directed, unweighted), indices, return_predecessors, dtype, device)


def floyd_warshall(
    csgraph: SparseMatrix,
    directed: bool = True,
    return_predecessors: bool = False,
    unweighted: bool = False,
    overwrite: bool = False,
    *,
    dtype: DTypeLike = np.float64,
    device: Device = "auto",
) -> Array:
    """As `shortest_path`, between all pairs."""
    return _solve(_as_graph(csgraph, directed, unweighted), None, return_predecessors, dtype, device)


def dijkstra(
    csgraph: SparseMatrix,
    directed: bool = True,
    indices: Array = None,
    return_predecessors: bool = False,
    unweighted: bool = False,
    limit: float = math.inf,
    min_only: bool = False,
    *,
    dtype: DTypeLike = np.float64,
    device: Device = "auto",
) -> Array:
    """As `shortest_path`, with distances past `limit` left infinite.

    With `min_only` there is one row, of the distances from the nearest of `indices`. The predecessors then
    come with a third array, which names that source.
    """
    if limit < 0:
        raise InputError("limit must be >= 0")
    solve = _solve_nearest if min_only else _solve
    return solve(_as_graph(csgraph, directed, unweighted), indices, return_predecessors, dtype, device, limit)


def bellman_ford(
    csgraph: SparseMatrix,
    directed: bool = True,
    indices: Array = None,
    return_predecessors: bool = False,
    unweighted: bool = False,
    *,
    dtype: DTypeLike = np.float64,
    device: Device = "auto",
) -> Array:
    """As `shortest_path`. Raises `NegativeCycleError` if the sources reach such a cycle."""
    return _solve(_as_graph(csgraph, directed, unweighted), indices, return_predecessors, dtype, device)


johnson = bellman_ford


def breadth_first_order(
    csgraph: SparseMatrix,
    i_start: int,
    directed: bool = True,
    return_predecessors: bool = True,
    *,
    device: Device = "auto",
) -> Array:
    """The vertices that `i_start` reaches, by level and then by number, and if asked their predecessors."""
    graph = _as_graph(csgraph, directed, unweighted=True)
    place, source = graph.place, _vertices(i_start, graph.vertices).reshape(1)
    graph = _as_edge_list(graph) if graph.starts is None else graph
    found = search(plan_search(graph, device), graph, source)
    levels = graph.place.to_numpy(found.levels)
    order = np.argsort(levels, kind="stable")[np.count_nonzero(levels < 0) :].astype(np.int32)
    return (
        (place.adopt(order), place.adopt(_marked(found.parents)))
        if return_predecessors
        else place.adopt(order)
    )
