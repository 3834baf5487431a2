#!/usr/bin/env python3
"""Times the installed CPU libraries on cases that `bench_apsp --save FOLDER` wrote.

None of them threads a search from chosen sources on every kind of graph, so each runs in as many processes as
there are threads, on sources dealt out evenly. Building a library's graph and starting the processes are not
timed. Where all the sources would take too long, a sample is timed and scaled up.
"""

import argparse
import importlib.metadata
import multiprocessing
import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from multiprocessing.queues import SimpleQueue
from multiprocessing.synchronize import Barrier
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

# A call that cannot be sampled is made if single searches would take at most so many samples' time.
MATRIX_PATIENCE = 100
LEAST_SHARE = 8


@dataclass
class Case:
    vertices: int
    limit: float
    offsets: NDArray[np.int64]
    weights: NDArray[np.float64]
    heads: NDArray[np.uint32]
    sources: NDArray[np.uint32]
    first_row: NDArray[np.float64]

    @classmethod
    def load(cls, path: Path) -> "Case":
        with path.open("rb") as file:
            vertices, arcs, rows = np.fromfile(file, "<i8", 3).tolist()
            parts = [
                ("<f8", 1),
                ("<i8", vertices + 1),
                ("<f8", arcs),
                ("<u4", arcs),
                ("<u4", rows),
                ("<f8", -1),
            ]
            limit, *arrays = (np.fromfile(file, dtype, count) for dtype, count in parts)
        return cls(vertices, float(limit[0]), *arrays)

    @property
    def tails(self) -> NDArray[np.int64]:
        return np.repeat(np.arange(self.vertices), np.diff(self.offsets))

    @property
    def is_weighted(self) -> bool:
        return bool((self.weights != 1).any())


@dataclass
class Peer:
    search: Callable[[list[int]], Any]  # Timed: it returns the library's own form of the rows.
    first_row: Callable[[Any], Any]
    hop_matrix: Callable[[], NDArray[np.float64]] | None = None  # Threaded, and for all sources only.


def scipy_peer(case: Case) -> Peer:
    from scipy.sparse import csgraph, csr_array

    indices = (case.heads.astype(np.int32), case.offsets.astype(np.int32))
    graph = csr_array((case.weights, *indices), shape=(case.vertices, case.vertices))
    return Peer(
        lambda sources: csgraph.dijkstra(graph, indices=sources, limit=case.limit), lambda rows: rows[0]
    )


def igraph_peer(case: Case) -> Peer:
    import igraph

    graph = igraph.Graph(case.vertices, np.column_stack([case.tails, case.heads]), directed=True)
    weights = case.weights.tolist() if case.is_weighted else None
    method = "dijkstra" if weights else "auto"
    return Peer(
        lambda sources: graph.distances(sources, weights=weights, algorithm=method), lambda rows: rows[0]
    )


def networkit_peer(case: Case) -> Peer:
    import networkit

    networkit.setNumberOfThreads(1)
    graph = networkit.Graph(case.vertices, weighted=case.is_weighted, directed=True)
    graph.addEdges((case.weights, (case.tails.astype(np.uint64), case.heads.astype(np.uint64))))
    return Peer(
        lambda sources: networkit.distance.SPSP(graph, sources).run(),
        lambda done: [done.getDistance(int(case.sources[0]), vertex) for vertex in range(case.vertices)],
    )


def rustworkx_peer(case: Case) -> Peer:
    import rustworkx

    graph = rustworkx.PyDiGraph()
    graph.add_nodes_from(range(case.vertices))
    graph.add_edges_from(
        list(zip(case.tails.tolist(), case.heads.tolist(), case.weights.tolist(), strict=True))
    )

    def first_row(rows: list[Any]) -> list[float]:
        lengths = {**dict(rows[0].items()), int(case.sources[0]): 0}
        return [lengths.get(vertex, np.inf) for vertex in range(case.vertices)]

    return Peer(
        lambda sources: [
            rustworkx.dijkstra_shortest_path_lengths(graph, source, float) for source in sources
        ],
        first_row,
        lambda: rustworkx.distance_matrix(graph, null_value=np.inf),
    )


PEERS = {"scipy": scipy_peer, "igraph": igraph_peer, "networkit": networkit_peer, "rustworkx": rustworkx_peer}


def check_row(case: Case, row: NDArray[np.float64]) -> None:
    limit = min(case.limit, 1e300)
    found, expected = (np.where(each > limit, np.inf, each) for each in (row, case.first_row))
    np.testing.assert_allclose(found, expected)


def check(case: Case, peer: Peer) -> float:
    """Compares the first row with the reference, and returns the seconds that it took."""
    start = time.perf_counter()
    rows = peer.search([int(case.sources[0])])
    seconds = time.perf_counter() - start
    check_row(case, np.array(peer.first_row(rows), dtype=float))
    return seconds


def time_call(peer: Peer, sources: list[int]) -> float:
    start = time.perf_counter()
    rows = peer.search(sources)
    seconds = time.perf_counter() - start
    del rows
    return seconds


def time_share(
    peer: Peer, sources: list[int], due: float, start: Barrier, results: "SimpleQueue[float]"
) -> None:
    """Scales up to `due` sources. What a call costs before its second source counts once."""
    seconds = np.nan
    try:
        start.wait()
        first = min(time_call(peer, sources[:1]) for _ in range(2))
        each = (time_call(peer, sources) - first) / (len(sources) - 1) if len(sources) > 1 else first
        seconds = first + each * (due - 1)
    finally:
        results.put(seconds)


def time_sources(peer: Peer, sample: NDArray[np.uint32], rows: int, threads: int) -> float:
    """The mean seconds of a process, as if the work were perfectly balanced."""
    context = multiprocessing.get_context("fork")
    shared = (rows / threads, context.Barrier(threads), results := context.SimpleQueue())
    shares = [sample[i::threads].tolist() for i in range(threads)]
    processes = [context.Process(target=time_share, args=(peer, share, *shared)) for share in shares]
    for process in processes:
        process.start()
    seconds = [results.get() for _ in processes]
    for process in processes:
        process.join()
    return float(np.mean(seconds))


def time_peer(case: Case, peer: Peer, threads: int, seconds: float) -> str:
    rows = len(case.sources)
    each = check(case, peer)
    is_small = rows * each < MATRIX_PATIENCE * threads * seconds
    if peer.hop_matrix and is_small and rows == case.vertices and not case.is_weighted:
        start = time.perf_counter()
        matrix = peer.hop_matrix()
        total = time.perf_counter() - start
        check_row(case, matrix[case.sources[0]])
        return f"{1e3 * total:12.1f} ms, for its matrix of hops"
    count = min(rows, threads * max(LEAST_SHARE, int(seconds / each)))
    sample = np.random.default_rng(0).choice(case.sources, count, replace=False)
    total = time_sources(peer, sample, rows, min(threads, count))
    return f"{1e3 * total:12.1f} ms, from {count} of {rows} sources"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("cases", nargs="+", type=Path)
    parser.add_argument("--peers", default=",".join(PEERS), help="with commas between (default: %(default)s)")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--seconds", type=float, default=1, help="for each sample (default: %(default)s)")
    options = parser.parse_args()
    if unknown := set(options.peers.split(",")) - set(PEERS):
        parser.error(f"no such peers: {', '.join(sorted(unknown))}")
    os.environ["RAYON_NUM_THREADS"] = str(options.threads)
    for path in options.cases:
        case = Case.load(path)
        for name in options.peers.split(","):
            try:
                result = time_peer(case, PEERS[name](case), options.threads, options.seconds)
                name += f" {importlib.metadata.version(name)}"
            except ImportError:
                result = "not installed"
            print(f"{path.stem:40} {name:18} {result}", flush=True)


if __name__ == "__main__":
    main()
