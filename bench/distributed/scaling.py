#!/usr/bin/env python3
"""Times the summary of all pairs on more and more CPU ranks, and checks it against that of one rank."""

import argparse
import json
import os
import subprocess
import time
from dataclasses import dataclass
from typing import Any


@dataclass
class Sample:
    summary: dict[str, Any]
    wall_s: float
    peak_mb: float  # Of the largest process.

    @property
    def run_s(self) -> float:
        return float(self.summary["time"]["measured_us"]) / 1e6

    @property
    def planning_s(self) -> float:
        return float(self.summary["plan"]["planning_us"]) / 1e6


def launch(arguments: argparse.Namespace, graph: str, ranks: int) -> Sample:
    command = [*arguments.launcher.split(), "-n", str(ranks), arguments.warpfit, "apsp", graph]
    command += ["--device", "cpu", "--json", *arguments.options.split()]
    environment = os.environ | {"OMP_NUM_THREADS": str(arguments.threads or arguments.cores // ranks)}
    start = time.perf_counter()
    with subprocess.Popen(command, env=environment, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as run:
        assert run.stdout is not None
        text = run.stdout.read()
        _, status, usage = os.wait4(run.pid, 0)
    if status != 0:
        raise SystemExit(f"{' '.join(command)} failed")
    return Sample(json.loads(text), time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6)


def report(arguments: argparse.Namespace, graph: str) -> None:
    first = None
    for ranks in arguments.ranks:
        samples = [launch(arguments, graph, ranks) for _ in range(arguments.samples)]
        sample = sorted(samples, key=lambda one: one.run_s)[len(samples) // 2]
        first = first or sample
        if any(one.summary["paths"] != first.summary["paths"] for one in samples):
            raise SystemExit(f"{graph}: {ranks} ranks give another answer")
        growth = ranks / arguments.ranks[0] if arguments.threads else 1
        cells = [os.path.basename(graph), sample.summary["plan"]["name"], str(ranks)]
        cells += [f"{seconds:.3f}" for seconds in (sample.planning_s, sample.run_s, sample.wall_s)]
        cells += [
            f"{first.run_s / sample.run_s / growth:.0%}",
            f"{first.wall_s / sample.wall_s / growth:.0%}",
        ]
        print("|", " | ".join(cells), f"| {sample.peak_mb:.0f} |", flush=True)


def main() -> None:
    os.environ["WARPFIT_HOME"] = "off"  # No stored profile.
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graphs", nargs="+")
    parser.add_argument("--warpfit", default="build/warpfit")
    parser.add_argument("--launcher", default="mpiexec --bind-to none")
    parser.add_argument("--ranks", type=int, nargs="+", default=[1, 2, 4, 8])
    parser.add_argument("--threads", type=int, default=1, help="of each rank; 0 divides the cores among them")
    parser.add_argument("--cores", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--samples", type=int, default=3, help="the one with the median run counts")
    parser.add_argument("--options", default="", help="more for warpfit, as in --options=--undirected")
    arguments = parser.parse_args()
    print(
        "| Graph | Plan | Ranks | Planning, s | Run, s | Launch, s | Run's efficiency | Launch's | Peak, MB |"
    )
    print("|---" * 9 + "|")
    for graph in arguments.graphs:
        report(arguments, graph)


if __name__ == "__main__":
    main()
