"""Trains the trees that correct the planner's times and size its intervals.

    build/bench_model clues MEASUREMENTS... | ./dev tool python tools/train_planner.py OUTPUT

OUTPUT is src/model/learned.inc. It prints how each model did on families that it had not seen.
"""

import argparse
import json
import sys
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
from boosting import SETTINGS, Reals, Rows, literals

Run = dict[str, Any]

FOLDS = 5
COVERAGE = 0.9  # Of the runs in families left out.
MARGIN = 0.6  # Added to that, over the root of the number of cases: few cases give an unsteady quantile.
LEVEL = 0.5  # The weight of an error that all candidates of a case share, which cannot change their order.
FOCUS = 0.5  # A candidate that takes this much more time than the best counts for half.

# How many trees, and their leaves. More of either lengthen planning.
SIZES = {"spmv": (200, 64), "apsp": (250, 20), "bfs": (150, 12), "loops": (150, 12), "dense": (250, 12),
         "chain": (150, 8)}  # fmt: skip

# Trees cannot divide, so these are inputs of their own where both clues are there.
RATIOS = [
    "longest_row/mean_row_length", "deviation_of_row_length/mean_row_length", "columns/rows",
    "mean_row_length/@depth=", "longest_row/@depth=", "misses_of_x_an_entry/sectors_of_x_an_entry",
    "longest_row/entries", "warps_each/entries", "edges__each_way/vertices",
    "most_edges_of_a_vertex/vertices", "vertices/likely_depth", "edges__each_way/likely_depth",
    "arcs/vertices", "sources/vertices", "greatest_degree/vertices", "vertices/levels_of_a_search",
    "@core=/vertices",
]  # fmt: skip


@dataclass
class Table:
    names: list[str]
    inputs: Reals
    us: Reals
    middle: Reals  # Of the analytic interval.
    span: Reals  # Its half-width, as a share.
    case: Rows
    fold: Rows
    emphasis: Reals

    def mean_by_case(self, values: Reals, weights: Reals, rows: Rows) -> Reals:
        case = self.case[rows]
        return (np.bincount(case, values * weights) / np.maximum(np.bincount(case, weights), 1e-30))[case]

    @property
    def best_us(self) -> Reals:
        best = np.full(self.case.max() + 1, np.inf)
        np.minimum.at(best, self.case, self.us)
        return best[self.case]


def model_of(run: Run) -> str | None:
    """A dense method's time is only learned from runs whose rounds are known."""
    if run["candidate"].startswith(("floyd-warshall", "squaring")):
        return None if run["guessed"] else "dense"
    return "loops" if run["operation"] in ("cg", "pagerank") else str(run["operation"])


def table_of(runs: list[Run]) -> Table:
    clues = list(dict.fromkeys(name for run in runs for name in run["clues"]))
    columns = {name: np.array([run["clues"].get(name, 0) for run in runs], dtype=float) for name in clues}
    for ratio in RATIOS:
        above, below = ratio.split("/")
        if above in columns and below in columns:
            columns[ratio] = columns[above] / np.maximum(columns[below], 1e-9)
    columns = {name: values for name, values in columns.items() if values.min() < values.max()}
    families = [family for family, _ in Counter(run["family"] for run in runs).most_common()]
    low, high, us = (np.array([run[key] for run in runs]) for key in ("low", "high", "us"))
    return Table(
        list(columns),
        np.column_stack(list(columns.values())),
        us,
        (low + high) / 2,
        (high - low) / (high + low),
        np.unique([run["case"] for run in runs], return_inverse=True)[1],
        np.array([families.index(run["family"]) % FOLDS for run in runs]),
        # Large dense runs are few, but the steadiest, and the ones that are worth predicting closely.
        np.clip(us / 2000, 0.2, 10) if model_of(runs[0]) == "dense" else np.ones(len(us)),
    )


def fit_correction(table: Table, trees: int, leaves: int, rows: Rows) -> lightgbm.Booster:
    """Of the logarithm of the time. The objective splits each error into the case's mean and the rest."""
    wanted = np.log(table.us / table.middle)[rows]
    weights = (table.emphasis * (1 / (1 + (table.us / table.best_us - 1) / FOCUS) + 0.1))[rows]

    def objective(predicted: Reals, _: lightgbm.Dataset) -> tuple[Reals, Reals]:
        errors = predicted - wanted
        level = table.mean_by_case(errors, weights, rows)
        return weights * (np.clip(errors - level, -0.3, 0.3) + LEVEL * np.clip(level, -0.3, 0.3)), weights

    settings = {
        "objective": objective,
        "num_leaves": leaves,
        "min_data_in_leaf": 10,
        "learning_rate": 0.2,
        "lambda_l2": 5,
    }
    return lightgbm.train(SETTINGS | settings, lightgbm.Dataset(table.inputs[rows], wanted), trees)


def fit_spread(table: Table, errors: Reals, rows: Rows) -> lightgbm.Booster:
    """Of the logarithm of a high quantile of the errors. A leaf holds several cases."""
    least = 8 * len(table.us) // (table.case.max() + 1)
    settings = {
        "objective": "quantile",
        "alpha": 0.8,
        "num_leaves": 8,
        "min_data_in_leaf": least,
        "learning_rate": 0.1,
    }
    return lightgbm.train(
        SETTINGS | settings, lightgbm.Dataset(table.inputs[rows], np.log(errors[rows] + 1e-3)), 30
    )


def left_out(table: Table, fit: Callable[[Rows], lightgbm.Booster]) -> Reals:
    """Each run's value, by trees that never saw its family."""
    predicted = np.zeros(len(table.us))
    for fold in np.unique(table.fold):
        inside = table.fold == fold
        predicted[inside] = fit(np.flatnonzero(~inside)).predict(table.inputs[inside])
    return np.exp(predicted)


def share_of_best(table: Table, predicted_us: Reals) -> float:
    order = np.lexsort((predicted_us, table.case))
    taken = order[np.unique(table.case[order], return_index=True)[1]]
    return float(np.exp(np.log(table.best_us / table.us)[taken].mean()))


def train(name: str, runs: list[Run]) -> str:
    """Returns the model as a `Text` of src/model/learned.cpp."""
    table = table_of(runs)
    every = np.arange(len(runs))
    correction = partial(fit_correction, table, *SIZES[name])
    predicted_us = table.middle * left_out(table, correction)
    errors = np.abs(table.us / predicted_us - 1)
    spread = partial(fit_spread, table, errors)
    spreads = left_out(table, spread)
    # The least factor on the spreads that holds enough runs, beside those that the mappings hold already.
    coverage = min(1.0, COVERAGE + MARGIN / np.sqrt(table.case.max() + 1))
    factor = max(0.5, float(np.quantile(np.where(errors > table.span, errors / spreads, 0), coverage)))
    print(
        f"| {name} | {table.case.max() + 1} | {len(runs)} | {share_of_best(table, table.middle):.3f} "
        f"| {share_of_best(table, predicted_us):.3f} | {np.median(np.abs(table.us / table.middle - 1)):.1%} "
        f"| {np.median(errors):.1%} | {np.median(np.maximum(table.span, factor * spreads)):.1%} |"
    )
    words = dict.fromkeys(clue[1:] for run in runs for clue in run["clues"] if clue.startswith("@"))
    return (
        f'Text{{" {" ".join(words)} ",\n{literals(correction(every), table.names)}""sv,\n'
        f'{literals(spread(every), table.names, np.log(factor))}""sv}},\n'
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("output", type=Path)
    output = parser.parse_args().output
    groups: dict[str, list[Run]] = defaultdict(list)
    for run in map(json.loads, sys.stdin):
        if name := model_of(run):
            groups[name].append(run)
    if not groups:
        sys.exit("there are no runs to train on")

    print("| Model | Cases | Runs | Share of the best speed: analytic | Learned | Median error: analytic "
          "| Learned | Median half-width |\n|---|---|---|---|---|---|---|---|")  # fmt: skip
    texts = "".join(train(name, groups[name]) for name in SIZES if name in groups)
    major = next(iter(groups.values()))[0]["major"]
    output.write_text(
        f"// By tools/train_planner.py.\nconstexpr int trained_major = {major};\n"
        f"constexpr std::array texts{{\n{texts}}};\n"
    )


if __name__ == "__main__":
    main()
