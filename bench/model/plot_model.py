"""Draws predicted against measured time.

    ./dev tool python bench/model/plot_model.py POINTS.csv docs/model.png

POINTS is from `bench_model score --points`.
"""

import csv
import sys
from collections import defaultdict
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes

Run = dict[str, str]

TITLES = {"spmv": "Products", "cg": "Conjugate gradients", "pagerank": "PageRank", "bfs": "Searches",
          "apsp": "Shortest paths", "dense": "Dense shortest paths", "chain": "Chains"}  # fmt: skip
INSIDE, OUTSIDE = "#0072b2", "#d55e00"


def times(runs: list[Run]) -> np.ndarray:
    return np.array([[float(run[key]) for run in runs] for key in ("low_us", "high_us", "measured_us")])


def draw_runs(axes: Axes, title: str, runs: list[Run]) -> None:
    low, high, measured = times(runs)
    inside = (low <= measured) & (measured <= high)
    for chosen, colour, label in ((inside, INSIDE, "inside its interval"), (~inside, OUTSIDE, "outside")):
        axes.loglog(
            measured[chosen], ((low + high) / 2)[chosen], ".", markersize=2, color=colour, label=label
        )
    axes.axline((1, 1), (10, 10), color="black", linewidth=0.5)
    axes.set(title=title, xlabel="measured, µs", ylabel="predicted, µs")


def draw_steps(axes: Axes, runs: list[Run]) -> None:
    """Each 64 vertices take one more round."""
    runs = [run for run in runs if run["candidate"].startswith("floyd-warshall depth=64 ")]
    sizes = np.array([int(run["case"].split("n=")[1].split()[0]) for run in runs])
    low, high, measured = times(runs)
    axes.vlines(sizes, low, high, color=INSIDE, linewidth=1.5, alpha=0.5, label="predicted")
    axes.plot(sizes, measured, ".", markersize=3, color="black", label="measured")
    axes.set(title="Floyd-Warshall's steps", xlabel="vertices", ylabel="µs")
    axes.legend(frameon=False)


def main() -> None:
    points, picture = map(Path, sys.argv[1:])
    by_operation: dict[str, list[Run]] = defaultdict(list)
    with points.open() as file:
        for run in csv.DictReader(file):
            by_operation[run["operation"]].append(run)
    figure, panels = plt.subplots(2, 4, figsize=(13, 6.4), layout="constrained")
    for axes, (operation, title) in zip(panels.flat, TITLES.items(), strict=False):
        draw_runs(axes, title, by_operation[operation])
    panels.flat[0].legend(frameon=False, markerscale=4, handletextpad=0)
    draw_steps(panels.flat[-1], by_operation["steps"])
    figure.savefig(picture, dpi=90)


if __name__ == "__main__":
    main()
