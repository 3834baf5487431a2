"""Times a whole solution by SciPy's and CuPy's cg, on the systems of `bench_iterate --method jacobi`."""

import argparse
import lzma
import time
from pathlib import Path
from types import ModuleType

import cupy
import cupyx.scipy.sparse.linalg
import numpy as np
import scipy.io
import scipy.sparse.linalg
from numpy.typing import NDArray


def solve(sparse: ModuleType, matrix: scipy.sparse.csr_matrix, b: NDArray[np.float64]) -> str:
    """The milliseconds, with the iterations and the true residual."""
    steps: list[None] = []
    start = time.perf_counter()
    jacobi = sparse.diags(1 / matrix.diagonal())
    x, _ = sparse.linalg.cg(
        matrix, b, rtol=1e-8, maxiter=20_000, M=jacobi, callback=lambda _: steps.append(None)
    )
    cupy.cuda.runtime.deviceSynchronize()
    elapsed_ms = 1e3 * (time.perf_counter() - start)
    residual = float(((b - matrix @ x) ** 2).sum() / (b**2).sum()) ** 0.5
    return f"{elapsed_ms:.1f} ({len(steps)}, {residual:.1e})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("matrices", type=Path, nargs="+", help=".mtx.xz files")
    print("| Input | SciPy, ms (iterations, residual) | CuPy |\n|---|---|---|")
    for index, path in enumerate(parser.parse_args().matrices):
        with lzma.open(path) as file:
            matrix = scipy.io.mmread(file, spmatrix=True).tocsr()
        b = np.sin(np.arange(matrix.shape[0]) ** 2)
        on_gpu = (cupyx.scipy.sparse, cupyx.scipy.sparse.csr_matrix(matrix), cupy.asarray(b))
        if index == 0:
            solve(*on_gpu)  # CuPy compiles its kernels.
        print(f"| {path.name} | {solve(scipy.sparse, matrix, b)} | {solve(*on_gpu)} |", flush=True)


if __name__ == "__main__":
    main()
