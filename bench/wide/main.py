#!/usr/bin/env python3
"""Times whole jobs through C++, Python and the command, beside the fastest peer, and checks every answer."""

import argparse
import json
import math
import os
import statistics
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any, TypeAlias

import inputs
import numpy as np
import peers
import scipy.io
from clock import Clock, Timing
from inputs import Array
from peers import Input, Solver

import warpfit

Row: TypeAlias = dict[str, Any]

SIZES = ("tiny", "usual", "large")
# Vertices or matrices. A large job has ten times a usual one's input, or for all pairs its answer.
COUNTS = defaultdict(lambda: (30, 25_000, 250_000), apsp=(30, 600, 1900), chain=(5, 12, 120))
FRONTS = {"C++": "peer", "Python": "peer", "command": "file peer"}

OURS: dict[str, Solver] = {
    "spmv": lambda matrix, x: warpfit.plan(matrix, products=1, keep=False) @ x,
    "spmv100": lambda matrix, x: peers.repeat_product(
        warpfit.plan(matrix, products=peers.PRODUCTS, keep=False), x
    ),
    "solve": warpfit.cg,
    "pagerank": lambda matrix, _: warpfit.pagerank(matrix).array,
    "bfs": lambda matrix, sources: warpfit.bfs(matrix, sources).levels,
    "sssp": lambda matrix, sources: warpfit.apsp(matrix, sources=sources).array,
    "apsp": lambda matrix, _: warpfit.apsp(matrix).array,
    "chain": lambda _, dimensions: [warpfit.chain(dimensions).cost],
}


def make_input(operation: str, shape: str, count: int) -> Input:
    random = np.random.default_rng(1)
    if operation == "chain":
        return Input(None, inputs.CHAINS[shape](count, random))
    matrix = inputs.graph(shape, count)
    if operation in ("bfs", "sssp"):
        return Input(matrix, np.flatnonzero(np.diff(matrix.indptr))[:1])
    if operation == "apsp":
        return Input(matrix, np.arange(count))
    return Input(inputs.definite(matrix) if operation == "solve" else matrix, random.random(count))


def save(given: Input, symmetric: bool, folder: Path) -> None:
    np.save(folder / "vector.npy", given.vector)
    if given.matrix is not None:
        for name in ("indptr", "indices", "data"):
            np.save(folder / name, getattr(given.matrix, name))
        scipy.io.mmwrite(folder / "input.mtx", given.matrix, symmetry="symmetric" if symmetric else "general")


def command_words(operation: str, given: Input, folder: Path) -> list[str]:
    if operation == "chain":
        return ["chain", *map(str, given.vector), "--json"]
    source, vector = str(int(given.vector[0]) + 1), str(folder / "vector.npy")
    name, *options = {
        "spmv": ["spmv", "--x", vector],
        "solve": ["solve", "--b", vector],
        "bfs": ["bfs", "--source", source],
        "sssp": ["apsp", "--sources", source],
    }.get(operation, [operation])
    return [name, str(folder / "input.mtx"), *options, "-o", str(folder / "answer.npy")]


def from_file(operation: str, solve: Solver, folder: Path) -> Array:
    """What the command does, as a script would do it."""
    matrix = None if operation == "chain" else scipy.io.mmread(folder / "input.mtx", spmatrix=False)
    if matrix is not None and (operation != "spmv" or solve is not peers.PEERS["spmv"]["scipy"]):
        matrix = matrix.tocsr()
    answer = solve(matrix, np.load(folder / "vector.npy"))
    if matrix is not None:
        np.save(folder / "answer.npy", np.empty(matrix.shape[0], np.int32) if callable(answer) else answer)
    return answer


def check(operation: str, given: Input, answer: Array, reference: Array, who: str) -> None:
    answer = np.asarray(answer, float).ravel()
    if operation == "solve":
        # Not by BLAS, whose threads would go on spinning during the next job.
        residual = (((given.vector - given.matrix @ answer) ** 2).sum() / (given.vector**2).sum()) ** 0.5
        is_right = bool(residual < 2 * peers.RESIDUAL)
    elif operation == "pagerank":
        is_right = abs(answer - reference).sum() < 1e-9
    else:
        is_right = np.allclose(np.where(answer < 0, math.inf, answer), reference.ravel(), rtol=1e-11, atol=0)
    if not is_right:
        raise RuntimeError(f"{who} is wrong")


def fastest_peer(operation: str, given: Input, clock: Clock) -> tuple[str, Timing]:
    """A peer is stopped once it is sure to lose."""
    timings: dict[str, Timing] = {}
    for name, solve in peers.PEERS[operation].items():
        patience = 0.12 + 1.5 * min(each.seconds for each in timings.values()) if timings else 0
        if name in peers.LIBRARIES and (timing := clock.python(lambda f=solve: f(*given), patience)):  # type: ignore[misc]
            timings[name] = timing
            check(operation, given, timing.answer, next(iter(timings.values())).answer, name)
    return min(timings.items(), key=lambda each: each[1].seconds)


def run_case(operation: str, shape: str, count: int, clock: Clock, folder: Path) -> Row:
    given = make_input(operation, shape, count)
    save(given, operation == "solve" or (operation != "chain" and inputs.is_symmetric(shape)), folder)
    peer, best = fastest_peer(operation, given, clock)
    timings = {
        "peer": best,
        "C++": clock.native([operation, str(folder)], lambda: np.fromfile(folder / "answer")),
        "Python": clock.python(lambda: OURS[operation](*given)),
    }
    if operation != "spmv100" and not clock.warm:
        timings["command"] = clock.native(
            ["command", str(folder), str(clock.program.with_name("warpfit"))]
            + command_words(operation, given, folder),
            lambda: (
                [json.loads((folder / "summary").read_text())["cost"]]
                if operation == "chain"
                else np.load(folder / "answer.npy")
            ),
        )
        timings["file peer"] = clock.python(
            lambda: from_file(operation, peers.PEERS[operation][peer], folder)
        )
    row: Row = {"fastest": peer}
    for who, timing in timings.items():
        assert timing is not None
        check(operation, given, timing.answer, best.answer, who)
        row[who] = timing[:2]
    return row


def ratio(row: Row, front: str) -> float:
    return float(row[FRONTS[front]][0] / row[front][0])


def line(row: Row) -> str:
    def cell(who: str) -> str:
        if who not in row:
            return ""
        return f"{1e3 * row[who][0]:.3g} ({row[who][1]:.0f})" + (
            f" {ratio(row, who):.2f}x" if who in FRONTS else ""
        )

    names = (row[key] for key in ("operation", "size", "shape", "fastest"))
    return " | ".join(["", *names, *map(cell, ("peer", "C++", "Python", "file peer", "command")), ""]).strip()


def summarize(rows: list[Row]) -> None:
    print("\nSpeed-up: geometric mean (worst). Memory: the most that a job adds, in MB.\n")
    print(
        "| Operation | Size | C++ | Python | Command | Memory: C++; peer | Command; peer |\n"
        + "|---" * 7
        + "|"
    )
    groups = defaultdict(list)
    for row in rows:
        groups[row["operation"], row["size"]].append(row)
    for key, group in groups.items():
        cells = list(key)
        for front in FRONTS:
            ratios = [ratio(row, front) for row in group if front in row]
            cells.append(f"{statistics.geometric_mean(ratios):.3g} ({min(ratios):.2g})" if ratios else "")
        for front in ("C++", "command"):
            pair = (front, FRONTS[front]) if front in group[0] else ()
            cells.append("; ".join(f"{max(row[who][1] for row in group):.0f}" for who in pair))
        print(" | ".join(["", *cells, ""]).strip())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the folder of bench_wide and the command")
    parser.add_argument("--operations", nargs="+", choices=list(OURS), default=list(OURS))
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=SIZES)
    parser.add_argument("--shapes", nargs="+", choices=[*inputs.SHAPES | inputs.CHAINS])
    parser.add_argument("--scale", type=float, default=1, help="a factor for the vertices or matrices")
    parser.add_argument("--peers", nargs="*", default=["igraph", "networkit", "rustworkx", "networkx"])
    parser.add_argument("--cpu-time", action="store_true", help="for one thread of a busy machine")
    parser.add_argument(
        "--warm", action="store_true", help="start CUDA before the clock, and let CuPy compete"
    )
    options = parser.parse_args()
    os.environ["WARPFIT_HOME"] = "off"  # No stored profile.
    peers.load(["cupy"] if options.warm and warpfit.has_gpu() else options.peers)
    clock = Clock(options.build.resolve() / "bench_wide", options.cpu_time, options.warm)

    print("Milliseconds (MB added) and speed-up, with", ", ".join(peers.LIBRARIES), "\n")
    print("| Operation | Size | Shape | Fastest | Peer | C++ | Python | Peer from a file | Command |")
    print("|---" * 9 + "|")
    rows = []
    for operation in options.operations:
        for size in options.sizes:
            count = int(options.scale * COUNTS[operation][SIZES.index(size)])
            for shape in inputs.CHAINS if operation == "chain" else inputs.SHAPES:
                if options.shapes and shape not in options.shapes:
                    continue
                with tempfile.TemporaryDirectory() as folder:
                    try:
                        timings = run_case(operation, shape, count, clock, Path(folder))
                    except RuntimeError as error:
                        sys.exit(f"{operation}, {size} {shape}: {error}")
                rows.append({"operation": operation, "size": size, "shape": shape} | timings)
                print(line(rows[-1]), flush=True)
    summarize(rows)


if __name__ == "__main__":
    main()
