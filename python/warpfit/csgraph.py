"""SciPy's shortest paths and search, with its names, arguments and conventions.

Each function of distances also takes their `dtype`, and `device`. A graph may be a sparse matrix of SciPy,
CuPy or PyTorch, or a dense or masked array, and the results lie where it does. Whichever function or method
is named, the planner chooses the algorithm.
"""

import math
from dataclasses import replace

import numpy as np
import scipy.sparse
from numpy.typing import DTypeLike

import warpfit._core as _core
from warpfit._cycle import NegativeCycleError
from warpfit._devices import Device
from warpfit._errors import InputError
from warpfit._graph import Graph, from_sparse, require_square
from warpfit._paths import Paths, find_paths, find_unplanned
from warpfit._places import HOST, Array, as_numbers, place_of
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


def _as_adjacency(graph: Graph) -> Graph:
    """In host memory, with each vertex's neighbours in the order that SciPy gives them."""
    graph = graph.reversed() if graph.format == "csc" and not graph.directed else graph
    if graph.format != "csr":
        edges = _as_edge_list(graph)
        matrix = scipy.sparse.csr_array((edges.weights, (edges.starts, edges.ends)), (graph.vertices,) * 2)
        return from_sparse(matrix, graph.directed, weighted=False)
    if graph.place is HOST:
        return graph
    return replace(graph, starts=graph.place.to_numpy(graph.starts), ends=graph.place.to_numpy(graph.ends))


def _vertices(indices: Array, count: int) -> Array:
    """Negative indices count from the end."""
    if type(indices) is int and 0 <= indices < count:
        return np.array(indices)
    vertices = np.array(place_of(indices).to_numpy(indices), np.int64, order="C")
    if vertices.size > 0 and vertices.view(np.uint64).max() >= count:
        vertices = np.where(vertices < 0, vertices + count, vertices)
        if vertices.view(np.uint64).max() >= count:
            raise InputError(f"indices out of range 0...{count}")
    return vertices


def _unplanned(
    graph: Graph,
    sources: Array,
    predecessors: bool,
    dtype: DTypeLike,
    device: Device,
    limit: float,
    nearest: bool = False,
) -> Paths | None:
    if not graph.directed or device not in ("auto", "cpu") or np.dtype(dtype) != np.float64:
        return None
    sources = np.arange(graph.vertices) if sources is None else sources
    return find_unplanned(graph, sources, float(limit), NONE if predecessors else None, nearest)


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
    paths = _unplanned(graph, flat, predecessors, dtype, device, limit) or find_paths(
        graph,
        flat,
        dtype=dtype,
        limit=limit,
        predecessors=bool(predecessors),
        no_predecessor=NONE,
        device=device,
    )
    shape = (graph.vertices, graph.vertices) if sources is None else (*sources.shape, graph.vertices)
    distances = paths.distances.reshape(shape)
    return (distances, paths.predecessors.reshape(shape)) if predecessors else distances


def _from_new_vertex(
    graph: Graph, sources: Array, predecessors: bool, dtype: DTypeLike, device: Device, limit: float
) -> Paths:
    """The distances from a new vertex, which has an edge of weight 0 to each source."""
    count, edges = graph.vertices, _as_edge_list(graph)
    joined = Graph(
        range(count + 1),
        np.concatenate([edges.starts, np.full_like(sources, count)]),
        np.concatenate([edges.ends, sources]),
        np.concatenate([edges.weights, np.zeros(len(sources), edges.weights.dtype)]),
        graph.directed,
    )
    found = _solve(joined, [count], predecessors, dtype, device, limit)
    if not predecessors:
        return Paths(found[:, :count], None, None)
    distances, before = found
    return Paths(distances[:, :count], np.where(before == count, NONE, before)[:, :count], None)


def _solve_nearest(
    graph: Graph, indices: Array, predecessors: bool, dtype: DTypeLike, device: Device, limit: float
) -> Array:
    count, adopt = graph.vertices, graph.place.adopt
    sources = np.arange(count) if indices is None else _vertices(indices, count).ravel()
    job = (graph, sources, predecessors, dtype, device, limit)
    paths = _unplanned(*job, nearest=True) or _from_new_vertex(*job)
    if not predecessors:
        return adopt(paths.distances[0])
    before = paths.predecessors[0]
    roots = np.where(before == NONE, np.arange(count, dtype=np.int32), before)
    while not np.array_equal(further := roots[roots], roots):
        roots = further
    roots[(before == NONE) & ~np.isin(roots, sources)] = NONE
    return adopt(paths.distances[0]), adopt(before), adopt(roots)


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
    csgraph: SparseMatrix, i_start: int, directed: bool = True, return_predecessors: bool = True
) -> Array:
    """The vertices that `i_start` reaches, in SciPy's order, and if asked their predecessors.

    That order is one queue's, so the search runs on one core. `warpfit.bfs` is the parallel one.
    """
    graph = _as_graph(csgraph, directed, unweighted=True)
    adopt, source = graph.place.adopt, _vertices(i_start, graph.vertices).item()
    order, before = np.empty(graph.vertices, np.int32), np.full(graph.vertices, NONE, np.int32)
    order = order[: _core.queue_order(_as_adjacency(graph).view(), source, order, before)]
    return (adopt(order), adopt(before)) if return_predecessors else adopt(order)
