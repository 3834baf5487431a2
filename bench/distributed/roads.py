#!/usr/bin/env python3
"""Prints a large road network as PACE text: a square of copies of a real one, joined by roads."""

import argparse
import lzma
import sys

import numpy as np
import scipy.sparse
import scipy.sparse.csgraph
from numpy.typing import NDArray

Vertices = NDArray[np.int64]


def far_ends(edges: Vertices, vertices: int, count: int) -> list[Vertices]:
    """Four outskirts that lie far apart, with so many vertices from each."""
    graph = scipy.sparse.csr_array((np.ones(len(edges)), edges.T), shape=(vertices, vertices))

    def hops(start: int) -> NDArray[np.float64]:
        found = scipy.sparse.csgraph.dijkstra(graph, directed=False, indices=start)
        return np.where(np.isfinite(found), found, np.nan)

    random = np.random.default_rng(1)
    nearest = hops(0)
    ends = []
    for _ in range(4):
        away = hops(int(np.nanargmax(nearest)))
        ends.append(random.choice(np.argsort(away)[: vertices // 100], count, replace=False))
        nearest = np.minimum(nearest, away)
    return ends


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("network", help="a PACE file, packed with xz")
    parser.add_argument("--side", type=int, default=4, help="copies along each side of the square")
    parser.add_argument("--crossings", type=int, default=100, help="roads between two neighbours")
    arguments = parser.parse_args()
    side = arguments.side
    with lzma.open(arguments.network, "rt") as file:
        vertices = int(file.readline().split()[2])
        edges = np.loadtxt(file, dtype=np.int64) - 1
    west, east, north, south = far_ends(edges, vertices, arguments.crossings)
    total = side * side * len(edges) + 2 * side * (side - 1) * arguments.crossings
    print("p tw", side * side * vertices, total)
    for copy in range(side * side):
        parts = [edges]
        if copy % side < side - 1:
            parts.append(np.column_stack([east, west + vertices]))
        if copy // side < side - 1:
            parts.append(np.column_stack([south, north + side * vertices]))
        ids = (np.concatenate(parts) + copy * vertices + 1).ravel().tolist()
        sys.stdout.write("%d %d\n" * (len(ids) // 2) % tuple(ids))


if __name__ == "__main__":
    main()
