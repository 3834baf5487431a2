"""Seeded inputs that no model was trained on."""

import functools
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
import scipy.sparse as sp
from scipy.spatial import KDTree

Array: TypeAlias = Any
Matrix: TypeAlias = Any
Random: TypeAlias = np.random.Generator
Ends: TypeAlias = tuple[Array, Array]


def uniform(n: int, random: Random) -> Ends:
    return random.integers(n, size=8 * n), random.integers(n, size=8 * n)


def hubs(n: int, random: Random) -> Ends:
    """Expected degrees follow a power law."""
    starts, ends = (n * random.random((2, 4 * n)) ** 3).astype(int)
    return starts, ends


def plane(n: int, random: Random) -> Ends:
    """Points joined to their six nearest, and numbered along strips."""
    points = random.random((n, 2))
    points = points[np.lexsort((points[:, 0], np.floor(points[:, 1] * n**0.5 / 4)))]
    return np.repeat(np.arange(n), 6), KDTree(points).query(points, 7)[1][:, 1:].ravel()


def shuffled(n: int, random: Random) -> Ends:
    starts, ends = plane(n, random)
    ids = random.permutation(n)
    return ids[starts], ids[ends]


def huge_row(n: int, random: Random) -> Ends:
    starts, ends = random.integers(n, size=(2, 2 * n))
    return np.r_[starts, np.full(n, n // 2)], np.r_[ends, np.arange(n)]


def empty_rows(n: int, random: Random) -> Ends:
    return 20 * random.integers(max(n // 20, 1), size=4 * n), random.integers(n, size=4 * n)


def star(n: int, _: Random) -> Ends:
    return np.full(n - 1, n - 1), np.arange(n - 1)


def path(n: int, _: Random) -> Ends:
    return np.arange(n - 1), np.arange(1, n)


def components(n: int, random: Random) -> Ends:
    starts = random.integers(n, size=3 * n)
    return starts, np.minimum(starts // 25 * 25 + random.integers(25, size=3 * n), n - 1)


DIRECTED = (uniform, huge_row, empty_rows)
SHAPES: dict[str, Callable[[int, Random], Ends]] = {
    shape.__name__.replace("_", "-"): shape
    for shape in (uniform, hubs, plane, shuffled, huge_row, empty_rows, star, path, components)
}


def is_symmetric(shape: str) -> bool:
    return SHAPES[shape] not in DIRECTED


@functools.cache
def graph(shape: str, n: int) -> Matrix:
    """CSR with no loops or repeats. Weights have two decimals, so that no narrow type holds them."""
    random = np.random.default_rng(n)
    starts, ends = (each.astype(np.int32) for each in SHAPES[shape](n, random))
    if is_symmetric(shape):
        starts, ends = np.maximum(starts, ends), np.minimum(starts, ends)
    kept = starts != ends
    matrix = sp.csr_array((np.ones(kept.sum()), (starts[kept], ends[kept])), shape=(n, n))
    matrix.data = random.integers(100, 10_000, size=matrix.nnz) / 100
    return matrix + matrix.T if is_symmetric(shape) else matrix


def definite(matrix: Matrix) -> Matrix:
    """The graph's Laplacian, shifted."""
    both = matrix + matrix.T
    return (sp.diags_array(both.sum(axis=1) + 10) - both).tocsr()


CHAINS: dict[str, Callable[[int, Random], Array]] = {
    "uniform": lambda n, random: random.integers(1, 1000, size=n + 1),
    "rising": lambda n, _: np.arange(1, n + 2),
    "equal": lambda n, _: np.full(n + 1, 64),
    "saw": lambda n, random: np.where(np.arange(n + 1) % 2, 900, 3) + random.integers(9, size=n + 1),
}
