"""Each peer's way from SciPy's arrays to an answer. Building its own form of the graph is part of the job."""

import contextlib
import importlib
import math
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import scipy.sparse.csgraph as csgraph
import scipy.sparse.linalg as linalg
from inputs import Array, Matrix

PRODUCTS = 100
RESIDUAL = 1e-8
DAMPING = 0.85
RANK_TOLERANCE = 1e-12


class Input(NamedTuple):
    matrix: Matrix  # None for a chain.
    vector: Array  # x, b, the sources, or a chain's dimensions.


Solver: TypeAlias = Callable[[Matrix, Array], Any]
"""Returns the answer, or a function that puts it in the usual form once the clock has stopped."""

LIBRARIES: dict[str, Any] = {"scipy": None, "numpy": None}


def load(names: list[str]) -> None:
    """Takes the optional peers that are installed."""
    for name in names:
        with contextlib.suppress(ImportError):
            LIBRARIES[name] = importlib.import_module(name)
    if "cupy" in LIBRARIES:
        importlib.import_module("cupyx.scipy.sparse.linalg")


def repeat_product(operator: Matrix, x: Array) -> Array:
    for _ in range(PRODUCTS - 1):
        operator @ x
    return operator @ x


def power_method(matrix: Matrix, arrays: Any = np) -> Array:  # noqa: ANN401
    """NetworkX's method, without its graph."""
    n, totals, links = matrix.shape[0], matrix @ arrays.ones(matrix.shape[0]), matrix.T
    per_weight = (totals > 0) / arrays.where(totals > 0, totals, 1)
    dangling, ranks = arrays.flatnonzero(totals == 0), arrays.full(n, 1 / n)
    while True:
        old, ranks = ranks, links @ (ranks * per_weight)
        ranks *= DAMPING
        ranks += (DAMPING * old[dangling].sum() + 1 - DAMPING) / n
        if abs(ranks - old).sum() <= RANK_TOLERANCE:
            return ranks


def scipy_search(matrix: Matrix, sources: Array) -> Callable[[], Array]:
    """It finds parents alone. The levels that check them are not timed."""
    _, parents = csgraph.breadth_first_order(matrix, sources[0])

    def levels() -> Array:
        found = np.where(parents >= 0, 1, math.inf)
        found[sources[0]] = 0
        above = np.where(parents >= 0, parents, sources[0])
        while (above != sources[0]).any():
            found, above = found + found[above], above[above]
        return found

    return levels


def numpy_chain(_: None, dimensions: Array) -> Callable[[], Array]:
    shapes = zip(dimensions[:-1].tolist(), dimensions[1:].tolist(), strict=True)
    factors = [np.broadcast_to(0, shape) for shape in shapes]
    order = importlib.import_module("numpy.linalg._linalg")._multi_dot_matrix_chain_order
    _, costs = order(factors, return_costs=True)
    return lambda: costs[0, -1:]


def on_gpu(solve: Solver) -> Solver:
    def run(matrix: Matrix, vector: Array) -> Array:
        sparse = importlib.import_module("cupyx.scipy.sparse")
        arrays = (LIBRARIES["cupy"].asarray(each) for each in (matrix.data, matrix.indices, matrix.indptr))
        return solve(sparse.csr_matrix(tuple(arrays), matrix.shape), LIBRARIES["cupy"].asarray(vector)).get()

    return run


def cupy_cg(matrix: Matrix, b: Array) -> Array:
    return importlib.import_module("cupyx.scipy.sparse.linalg").cg(matrix, b, rtol=RESIDUAL)[0]


def igraph_of(matrix: Matrix) -> Matrix:
    edges = np.column_stack(matrix.tocoo().coords)
    return LIBRARIES["igraph"].Graph(matrix.shape[0], edges, directed=True)


def networkit_of(matrix: Matrix) -> Matrix:
    ends = tuple(each.astype(np.uint64) for each in matrix.tocoo().coords)
    return LIBRARIES["networkit"].GraphFromCoo((matrix.data, ends), matrix.shape[0], True, True)


def networkit_ranks(matrix: Matrix, _: Array) -> Array:
    centrality = LIBRARIES["networkit"].centrality
    sinks = centrality.SinkHandling.DistributeSinks
    method = centrality.PageRank(graph := networkit_of(matrix), DAMPING, RANK_TOLERANCE, False, sinks)
    method.norm = centrality.Norm.L1_NORM
    return method.run().scores() if graph.numberOfNodes() else []


def networkit_paths(matrix: Matrix, sources: Array) -> Callable[[], Array]:
    method = LIBRARIES["networkit"].distance.SPSP(networkit_of(matrix), sources.tolist())
    found = method.run().getDistances(asarray=True)
    return lambda: np.where(found > 1e300, math.inf, found)


def rustworkx_paths(matrix: Matrix, sources: Array) -> Callable[[], Array]:
    rustworkx = LIBRARIES["rustworkx"]
    graph = rustworkx.PyDiGraph()
    graph.add_nodes_from(range(matrix.shape[0]))
    starts, ends = matrix.tocoo().coords
    graph.extend_from_weighted_edge_list(
        zip(starts.tolist(), ends.tolist(), matrix.data.tolist(), strict=True)
    )
    rows = [rustworkx.dijkstra_shortest_path_lengths(graph, source, float) for source in sources.tolist()]
    return lambda: table_of(rows, sources, matrix.shape[0])


def networkx_of(matrix: Matrix) -> Matrix:
    networkx = LIBRARIES["networkx"]
    return networkx.from_scipy_sparse_array(matrix, create_using=networkx.DiGraph)


def networkx_paths(method: str) -> Solver:
    def run(matrix: Matrix, sources: Array) -> Callable[[], Array]:
        graph = networkx_of(matrix)
        rows = [getattr(LIBRARIES["networkx"], method)(graph, source) for source in sources.tolist()]
        return lambda: table_of(rows, sources, matrix.shape[0])

    return run


def table_of(rows: list[Any], sources: Array, vertices: int) -> Array:
    table = np.full((len(rows), vertices), math.inf)
    for found, row, source in zip(table, rows, sources, strict=True):
        found[[source, *row.keys()]] = [0, *row.values()]
    return table


PATHS: dict[str, Solver] = {
    "scipy": lambda matrix, sources: csgraph.dijkstra(matrix, indices=sources),
    "igraph": lambda matrix, sources: igraph_of(matrix).distances(
        sources.tolist(), weights=matrix.data.tolist()
    ),
    "networkit": networkit_paths,
    "rustworkx": rustworkx_paths,
    "networkx": networkx_paths("single_source_dijkstra_path_length"),
}

PEERS: dict[str, dict[str, Solver]] = {
    "spmv": {"scipy": lambda matrix, x: matrix @ x, "cupy": on_gpu(lambda matrix, x: matrix @ x)},
    "spmv100": {"scipy": repeat_product, "cupy": on_gpu(repeat_product)},
    "solve": {"scipy": lambda matrix, b: linalg.cg(matrix, b, rtol=RESIDUAL)[0], "cupy": on_gpu(cupy_cg)},
    "pagerank": {
        "scipy": lambda matrix, _: power_method(matrix),
        "cupy": on_gpu(lambda matrix, _: power_method(matrix, LIBRARIES["cupy"])),
        "igraph": lambda matrix, _: igraph_of(matrix).pagerank(damping=DAMPING, weights=matrix.data.tolist()),
        "networkit": networkit_ranks,
    },
    "bfs": {
        "scipy": scipy_search,
        "igraph": lambda matrix, sources: igraph_of(matrix).distances(sources.tolist()),
        "networkx": networkx_paths("single_source_shortest_path_length"),
    },
    "sssp": PATHS,
    "apsp": PATHS,
    "chain": {"numpy": numpy_chain},
}
"""The first peer of each operation gives the reference answer."""
