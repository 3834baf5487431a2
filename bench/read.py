"""Times the reading of Matrix Market files beside scipy.io.mmread, and prints a table.

Both read from the page cache with all cores, by turns, and each figure is the best of its runs. warpfit
times itself in a new process each run; SciPy is already imported and warm.
"""

import argparse
import json
import lzma
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import scipy.io
import scipy.sparse


def time_warpfit(binary: Path, path: Path) -> tuple[float, float]:
    """Wall and CPU time, in milliseconds."""
    printed = subprocess.check_output([binary, "spmv", path, "--device=cpu", "--products=1", "--json"])
    matrix = json.loads(printed)["matrix"]
    return matrix["read_us"] / 1e3, matrix["read_cpu_us"] / 1e3


def time_scipy(path: Path) -> tuple[float, float]:
    wall, cpu = time.perf_counter(), time.process_time()
    _kept = scipy.io.mmread(path, spmatrix=False)  # Freeing it is not part of reading.
    return (time.perf_counter() - wall) * 1e3, (time.process_time() - cpu) * 1e3


def plain_files(given: list[Path], folder: Path) -> Iterator[Path]:
    for entries in 200, 20_000, 3_000_000:
        path, rows = folder / f"random-{entries}.mtx", entries // 10
        scipy.io.mmwrite(
            path, scipy.sparse.random_array((rows, rows), density=10 / rows, format="csr", rng=1)
        )
        yield path
    for path in given:
        if path.suffix == ".xz":
            (folder / path.stem).write_bytes(lzma.decompress(path.read_bytes()))
        yield folder / path.stem if path.suffix == ".xz" else path


def main() -> None:
    os.environ["WARPFIT_HOME"] = "off"  # No stored profile.
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="*", help=".mtx or .mtx.xz, beside three generated files")
    parser.add_argument("--binary", type=Path, default=Path(__file__).parents[1] / "build/warpfit")
    parser.add_argument("--runs", type=int, default=9)
    options = parser.parse_args()

    print("| File | MB | warpfit, ms | SciPy, ms | Speed-up | warpfit, CPU ms | SciPy, CPU ms | Speed-up |")
    print("|---|" + "---:|" * 7)
    with tempfile.TemporaryDirectory() as folder:
        for path in plain_files(options.files, Path(folder)):
            runs = [(time_warpfit(options.binary, path), time_scipy(path)) for _ in range(options.runs)]
            cells = [f"{ours:.3g} | {peer:.3g} | {peer / ours:.1f}x" for ours, peer in np.min(runs, axis=0).T]
            print(f"| {path.stem} | {path.stat().st_size / 1e6:.3g} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
