"""Times each function of the Python package beside the one that it replaces, from argument to result.

Nothing was tuned on these inputs. Results are compared before times count.
"""

import argparse
import io
import os
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeAlias

import networkx as nx
import numpy as np
import scipy.io
import scipy.sparse
import scipy.sparse.linalg
import scipy.spatial
from scipy.sparse import csgraph

import warpfit

Array: TypeAlias = Any
Call: TypeAlias = Callable[[], Any]
Case: TypeAlias = tuple[str, Call, Call]  # A name, warpfit's call and the peer's.

VERTICES = {"tiny": 30, "usual": 10_000, "large": 100_000}
ENOUGH_SECONDS = 0.02  # Of one call, repeated.
rng = np.random.default_rng(7)


def symmetric(starts: Array, ends: Array, size: int) -> Array:
    """With shuffled ids."""
    ids = rng.permutation(size).astype(np.int32)
    half = scipy.sparse.csr_array((rng.uniform(1, 9, len(starts)), (ids[starts], ids[ends])), (size, size))
    return half + half.T


def nearest(size: int) -> Array:
    points = rng.random((size, 2))
    ends = scipy.spatial.KDTree(points).query(points, 6, workers=-1)[1][:, 1:]
    return symmetric(np.arange(size).repeat(5), ends.ravel(), size)


def hubs(size: int) -> Array:
    starts = np.arange(1, size).repeat(4)
    return symmetric(starts, (starts * rng.random(len(starts)) ** 3).astype(int), size)


def path(size: int) -> Array:
    return symmetric(np.arange(size - 1), np.arange(1, size), size)


def both(name: str, ours: Any, theirs: Any, *arguments: Any, **options: Any) -> Case:  # noqa: ANN401
    return name, lambda: ours(*arguments, **options), lambda: theirs(*arguments, **options)


def solve_cases(matrix: Array, b: Array, linalg: Array) -> Iterator[Case]:
    plan = warpfit.plan(matrix)
    yield "A @ x", lambda: plan @ b, lambda: matrix @ b
    yield "A.T @ x", lambda: plan.T @ b, lambda: matrix.T @ b
    yield "cg", lambda: warpfit.cg(matrix, b, rtol=1e-9), lambda: linalg.cg(matrix, b, rtol=1e-9)[0]


def definite(graph: Array) -> Array:
    return (scipy.sparse.diags_array(graph.sum(1) + 0.5) - graph).tocsr()


def scipy_cases(graph: Array) -> Iterator[Case]:
    size, ours = graph.shape[0], warpfit.csgraph
    yield from solve_cases(definite(graph), rng.random(size), scipy.sparse.linalg)
    yield both("dijkstra, 1 source", ours.dijkstra, csgraph.dijkstra, graph, indices=3)
    yield both("dijkstra, 16 sources", ours.dijkstra, csgraph.dijkstra, graph, indices=range(16))
    yield both("dijkstra, min_only", ours.dijkstra, csgraph.dijkstra, graph, indices=range(16), min_only=True)
    yield both("dijkstra, limit", ours.dijkstra, csgraph.dijkstra, graph, indices=3, limit=12)
    yield both("breadth_first_order", ours.breadth_first_order, csgraph.breadth_first_order, graph, 3)
    yield both("the same, undirected", ours.breadth_first_order, csgraph.breadth_first_order, graph, 3, False)
    with tempfile.TemporaryDirectory() as folder:
        text, file = io.BytesIO(), Path(folder, "A.mtx")
        scipy.io.mmwrite(text, graph, symmetry="general")
        file.write_bytes(text.getvalue())
        yield "read", lambda: warpfit.read(file).data, lambda: scipy.io.mmread(file, spmatrix=False).data


def cupy_cases(graph: Array) -> Iterator[Case]:
    import cupy
    import cupyx.scipy.sparse.linalg

    def waited(call: Call) -> Call:
        return lambda: (call(), cupy.cuda.Device().synchronize())[0]

    matrix, b = cupyx.scipy.sparse.csr_matrix(definite(graph)), cupy.asarray(rng.random(graph.shape[0]))
    for name, ours, theirs in solve_cases(matrix, b, cupyx.scipy.sparse.linalg):
        yield name, waited(ours), waited(theirs)


def networkx_cases(graph: Array) -> Iterator[Case]:
    """Every call converts the graph anew, whose nodes are strings."""
    edges, network = scipy.sparse.triu(graph, format="coo"), nx.Graph()
    network.add_weighted_edges_from(
        zip(map(str, edges.row.tolist()), map(str, edges.col.tolist()), edges.data.tolist(), strict=True)
    )
    nx.config.cache_converted_graphs = False

    def case(function: Any, *arguments: object) -> Case:  # noqa: ANN401
        return (
            function.__name__,
            lambda: function(network, *arguments, backend="warpfit"),
            lambda: function(network, *arguments),
        )

    yield case(nx.single_source_dijkstra_path_length, "3")
    yield case(nx.single_source_shortest_path_length, "3")
    yield case(nx.descendants, "3")
    yield case(nx.pagerank)
    if (
        max(nx.single_source_shortest_path_length(network, "3", 500).values()) < 500
    ):  # Else routes fill the memory.
        yield case(nx.single_source_dijkstra_path, "3")
    if len(network) <= 1000:
        yield case(nx.average_shortest_path_length)
        yield case(nx.floyd_warshall_numpy)


def numpy_cases(size: int) -> Iterator[Case]:
    for count in (3, 12):
        sides = rng.integers(2, 3 + size // 100, count + 1)
        arrays = [rng.random(shape) for shape in zip(sides, sides[1:], strict=False)]
        yield both(f"multi_dot of {count}", warpfit.multi_dot, np.linalg.multi_dot, arrays)


def compare(found: Array, expected: Array) -> None:
    if isinstance(expected, dict) and isinstance(next(iter(expected.values())), float | int):
        assert found.keys() == expected.keys()
        # NetworkX's PageRank stops once its ranks move by a mean of 1e-6.
        assert sum(abs(found[key] - value) for key, value in expected.items()) <= 2e-6 * len(expected)
    elif isinstance(expected, dict | set):
        assert found == expected
    elif isinstance(expected, tuple):
        np.testing.assert_equal(found, expected)
    else:
        found, expected = (each.get() if hasattr(each, "get") else each for each in (found, expected))
        np.testing.assert_allclose(found, expected, rtol=1e-6, atol=1e-6)


def least_us(call: Call) -> tuple[float, Array]:
    """The first call does not count alone: it may compile a kernel."""
    times: list[float] = []
    while len(times) < 2 or sum(times[1:]) < ENOUGH_SECONDS:
        result, start = None, time.perf_counter()
        result = call()
        times.append(time.perf_counter() - start)
    return min(times) * 1e6, result


def report(title: str, cases: Iterator[Case]) -> None:
    for name, ours, theirs in cases:
        (our_us, found), (their_us, expected) = least_us(ours), least_us(theirs)
        compare(found, expected)
        print(f'{title},"{name}",{our_us:.1f},{their_us:.1f},{their_us / our_us:.2f}', flush=True)


def main() -> None:
    os.environ["WARPFIT_HOME"] = "off"  # The shipped profiles, and no stored choice.
    peers = {"scipy": scipy_cases, "networkx": networkx_cases, "cupy": cupy_cases}
    shapes = {shape.__name__: shape for shape in (nearest, hubs, path)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--peers", nargs="+", choices=[*peers, "numpy"], default=["scipy", "networkx", "numpy"]
    )
    parser.add_argument("--sizes", nargs="+", choices=VERTICES, default=list(VERTICES))
    parser.add_argument("--shapes", nargs="+", choices=shapes, default=list(shapes))
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    print("peer,size,shape,call,warpfit_us,peer_us,ratio")
    for peer in arguments.peers:
        for size in arguments.sizes:
            if peer == "numpy":
                report(f"{peer},{size},", numpy_cases(VERTICES[size]))
                continue
            for shape in arguments.shapes:
                report(f"{peer},{size},{shape}", peers[peer](shapes[shape](VERTICES[size])))


if __name__ == "__main__":
    main()
