"""Times the Python package beside SciPy, CuPy and PyTorch. Results are compared before times count."""

import argparse
import itertools
import os
import statistics
import time
import timeit
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, Literal, TypeAlias

import numpy as np
import scipy.sparse
from scipy.sparse import csgraph

import warpfit

Array: TypeAlias = Any
DEVICES: tuple[Literal["auto", "cuda"], ...] = ("auto", "cuda", "cuda")  # The second also starts CUDA.
SCIPY_SOURCES = 100  # SciPy's time for all sources is extrapolated from so many.


def race(calls: list[Callable[[], object]], number: int, wait: Callable[[], object] = int) -> list[float]:
    """The median microseconds of each call, from 7 batches in which they take turns."""

    def batch(call: Callable[[], object]) -> float:
        wait()
        return (timeit.timeit(call, number=number) + timeit.timeit(wait, number=1)) / number * 1e6

    rounds = [[batch(call) for call in calls] for _ in range(8)]
    return [statistics.median(times) for times in zip(*rounds[1:], strict=True)]


def small(_: list[Path]) -> None:
    graph = scipy.sparse.random_array((10, 10), density=0.3, rng=1, format="csr")
    matrix, x = scipy.sparse.random_array((100, 100), density=0.05, rng=1, format="csr"), np.ones(100)
    cases: dict[str, list[Callable[[], Array]]] = {
        "10 vertices": [lambda: warpfit.csgraph.shortest_path(graph), lambda: csgraph.shortest_path(graph)],
        "100 rows": [lambda: warpfit.plan(matrix) @ x, lambda: matrix @ x],
    }
    for name, (ours, theirs) in cases.items():
        np.testing.assert_allclose(ours(), theirs())
        print("{}: warpfit {:.0f} us, SciPy {:.0f} us".format(name, *race([ours, theirs], 50)))


def paths(files: list[Path]) -> None:
    graph = warpfit.read(files[0]).tocsr()
    sources = np.linspace(0, graph.shape[0] - 1, SCIPY_SOURCES, dtype=int)
    start = time.perf_counter()
    expected = csgraph.shortest_path(graph, indices=sources)
    theirs = (time.perf_counter() - start) * graph.shape[0] / SCIPY_SOURCES
    for device in DEVICES:
        start = time.perf_counter()
        if device == "cuda" and not warpfit.has_gpu():
            return
        found = warpfit.csgraph.shortest_path(graph, device=device)
        ours = time.perf_counter() - start
        np.testing.assert_allclose(found[sources], expected)
        del found
        print(f"{files[0].name} on {device}: {ours:.3f} s, SciPy {theirs:.1f} s, {theirs / ours:.0f}x")


def call(_: list[Path]) -> None:
    """The bare call is the compiled function, given addresses."""
    import cupy
    import torch

    plan = warpfit.plan(scipy.sparse.eye_array(100), device="cuda")
    x, y = torch.ones(2, 100, dtype=torch.float64, device="cuda")
    bare = plan._snapshot.plan(plan.dtype, plan._orientation).multiply_at
    calls: list[Callable[[], object]] = [
        partial(bare, x.data_ptr(), y.data_ptr(), 0),
        partial(plan.matvec, cupy.asarray(x), out=cupy.asarray(y)),
        partial(plan.matvec, x, out=y),
    ]
    times = race(calls, 500, torch.cuda.synchronize)
    print("matvec(x, out=y): bare {:.2f} us, CuPy {:.2f} us, PyTorch {:.2f} us".format(*times))


def stencil(side: int, reach: int, is_random: bool, unknowns: int = 1, dropped: float = 0) -> Array:
    """A link between two nodes is a dense block of `unknowns`. The share `dropped` of links is left out."""
    import torch

    node = torch.arange(side**3, device="cuda")[:, None]
    steps = [step for step in itertools.product((-1, 0, 1), repeat=3) if sum(map(abs, step)) <= reach]
    dz, dy, dx = torch.tensor(steps, device="cuda").T
    x, y, z = node % side + dx, node // side % side + dy, node // side**2 + dz
    other = x + side * (y + side * z)
    inside = (torch.minimum(x, y).minimum(z) >= 0) & (torch.maximum(x, y).maximum(z) < side)
    linked = inside & ((other == node) | (torch.rand(other.shape, device="cuda") >= dropped))
    part = torch.arange(unknowns, device="cuda")
    rows, columns, linked = torch.broadcast_tensors(
        (node * unknowns + part)[:, :, None, None],
        other[:, None, :, None] * unknowns + part,
        linked[:, None, :, None],
    )
    rows, columns = rows[linked], columns[linked]
    values = (
        torch.rand(len(rows), device="cuda", dtype=torch.float64) if is_random else 27 * (rows == columns) - 1
    )
    return to_csr(rows, columns, values, side**3 * unknowns)


def power_law(scale: int, degree: int, is_random: bool) -> Array:
    """Graph 500's Kronecker graph."""
    import torch

    keys = torch.zeros(degree << scale, dtype=torch.int64, device="cuda")
    for bit in range(scale):
        draw = torch.rand(len(keys), device="cuda")
        keys += (draw >= 0.76) * (1 << (scale + bit)) + (
            ((draw >= 0.57) & (draw < 0.76)) | (draw >= 0.95)
        ) * (1 << bit)
    keys = keys.unique()
    values = (torch.rand if is_random else torch.ones)(len(keys), device="cuda", dtype=torch.float64)
    return to_csr(keys >> scale, keys % (1 << scale), values, 1 << scale)


def to_csr(rows: Array, columns: Array, values: Array, size: int) -> Array:
    import torch

    offsets = torch.searchsorted(rows, torch.arange(size + 1, device="cuda"))
    return torch.sparse_csr_tensor(offsets.int(), columns.int(), values.double(), (size, size))


def from_files(files: list[Path]) -> Iterator[tuple[str, Array]]:
    import torch

    with ThreadPoolExecutor() as pool:
        matrices = list(pool.map(lambda file: warpfit.read(file).tocsr(), files))
    for file, matrix in zip(files, matrices, strict=True):
        if matrix.dtype.kind == "c":
            continue
        arrays = (
            torch.tensor(array, device="cuda") for array in (matrix.indptr, matrix.indices, matrix.data)
        )
        yield file.name, torch.sparse_csr_tensor(*arrays, matrix.shape)


def generated() -> Iterator[tuple[str, Array]]:
    """The large set of the C++ benchmarks, with other random numbers."""
    yield "lap7", stencil(200, 1, is_random=False)
    yield "hpcg27", stencil(128, 3, is_random=False)
    yield "var27", stencil(128, 3, is_random=True)
    yield "fem3", stencil(72, 3, is_random=True, unknowns=3, dropped=0.35)
    yield "mesh", stencil(150, 3, is_random=True, dropped=0.5)
    yield "rmat21", power_law(21, 32, is_random=True)
    yield "rmat21p", power_law(21, 32, is_random=False)


def time_product(name: str, tensor: Array) -> tuple[float, float]:
    import cupy
    import cupyx.scipy.sparse
    import torch

    arrays = tuple(map(cupy.asarray, (tensor.values(), tensor.col_indices(), tensor.crow_indices())))
    matrix, plan = cupyx.scipy.sparse.csr_matrix(arrays, tuple(tensor.shape)), warpfit.plan(tensor)
    x = torch.rand(tensor.shape[1], device="cuda", dtype=torch.float64)
    shared = cupy.asarray(x)
    expected = tensor @ x
    assert (plan @ x - expected).norm() <= 1e-12 * expected.norm()
    calls: list[Callable[[], object]] = [
        lambda: plan @ shared,
        lambda: matrix @ shared,
        lambda: plan @ x,
        lambda: tensor @ x,
    ]
    times = race(calls, 10 if plan.nnz > 10**7 else 50, torch.cuda.synchronize)
    print("{}: {:.1f} us, CuPy {:.1f} us; {:.1f} us, PyTorch {:.1f} us".format(name, *times))
    return times[1] / times[0], times[3] / times[2]


def products(files: list[Path]) -> None:
    for name, matrices in (("real", from_files(files)), ("large", generated())):
        ratios = zip(*itertools.starmap(time_product, matrices), strict=True)
        print("{}: {:.2f}x CuPy, {:.2f}x PyTorch".format(name, *map(statistics.geometric_mean, ratios)))


def main() -> None:
    os.environ["WARPFIT_HOME"] = "off"  # The shipped profiles, and no stored choice.
    parts = {part.__name__: part for part in (small, call, paths, products)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+", help="real matrices; paths takes the first")
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    arguments = parser.parse_args()
    for name in arguments.parts:
        parts[name](arguments.files)


if __name__ == "__main__":
    main()
