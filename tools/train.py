"""Trains trees that rank candidates and correct their predicted time, and scores them on families left out.

    ./dev tool python tools/train.py TABLE.csv FOLDER

TABLE has a row for each candidate of each case: family, case, candidate, card, time_us, and then the
features, of which model_us is the interval model's time. It writes ranker.trees, correction.trees and
interval.inc to FOLDER.
"""

import argparse
import csv
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import lightgbm
import numpy as np
from boosting import SETTINGS, Reals, Rows, literals

# The ranker learns log(1 + loss / KNEE), so that a percent counts for more near the best candidate.
KNEE = 0.1
LEADERS = 5  # The candidates whose corrected times set the level of a case's, and that trial runs would take.
COVERAGE = 0.86  # More than is promised, since kernels from elsewhere are less like the suite.


@dataclass
class Table:
    names: list[str]
    features: Reals
    times: Reals
    cases: list[Rows]
    families: list[str]  # Of each case.
    cards: list[str]

    @property
    def model(self) -> Reals:
        return self.features[:, self.names.index("model_us")]


def read_table(path: Path) -> Table:
    with path.open() as file:
        header, *rows = csv.reader(file)
    cases: dict[tuple[str, str, str], list[int]] = {}
    for number, row in enumerate(rows):
        cases.setdefault((row[0], row[1], row[3]), []).append(number)
    numbers = np.array([row[4:] for row in rows], dtype=float)
    members = [np.array(case) for case in cases.values()]
    return Table(
        header[5:],
        numbers[:, 1:],
        numbers[:, 0],
        members,
        [key[0] for key in cases],
        sorted({key[2] for key in cases}),
    )


def fit(table: Table, cases: list[Rows]) -> tuple[lightgbm.Booster, lightgbm.Booster]:
    rows = np.concatenate(cases)
    losses = np.concatenate([np.log(table.times[case] / table.times[case].min()) for case in cases])
    weights = np.concatenate([np.full(len(case), len(case) ** -0.5) for case in cases])
    # A candidate that costs more of a resource is never the better for it.
    rising = [int(name.startswith("extra_")) for name in table.names]
    ranker = lightgbm.train(
        SETTINGS | {"num_leaves": 16, "min_data_in_leaf": 15, "monotone_constraints": rising},
        lightgbm.Dataset(table.features[rows], np.log1p(losses / KNEE), weight=weights),
        num_boost_round=250,
    )
    correction = lightgbm.train(
        SETTINGS | {"num_leaves": 10, "min_data_in_leaf": 40, "objective": "huber", "alpha": 0.2},
        lightgbm.Dataset(
            table.features[rows],
            np.log(table.times / table.model)[rows],
            weight=weights / (1 + losses / KNEE),
        ),
        num_boost_round=200,
    )
    return ranker, correction


def left_out(table: Table) -> Iterator[tuple[str, float, float, float]]:
    """For each case: its family, its share of the best speed without and with trials, its time's error."""
    for family in sorted(set(table.families)):
        pairs = list(zip(table.cases, table.families, strict=True))
        ranker, correction = fit(table, [case for case, its in pairs if its != family])
        for case in (case for case, its in pairs if its == family):
            losses = KNEE * np.expm1(np.asarray(ranker.predict(table.features[case])))
            leaders = np.argsort(losses, kind="stable")[:LEADERS]
            corrected = np.log(table.model[case]) + np.asarray(correction.predict(table.features[case]))
            level = np.mean((corrected - losses)[leaders]) + losses[leaders[0]]
            times = table.times[case]
            yield (
                family,
                times.min() / times[leaders[0]],
                times.min() / times[leaders].min(),
                np.log(times[leaders[0]]) - level,
            )


def origin(table: Table) -> str:
    cards = ", ".join(table.cards)
    return f"// By tools/train.py, from {len(table.times)} times of {len(table.cases)} cases on: {cards}.\n"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("table", type=Path)
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    table = read_table(arguments.table)

    results = list(left_out(table))
    print(f"| Family left out | Cases | Share of the best speed | With {LEADERS} trials | Median error |")
    print("|---|---|---|---|---|")
    for family in [*sorted(set(table.families)), "all"]:
        alone, tried, errors = np.array([result[1:] for result in results if family in (result[0], "all")]).T
        shares = " | ".join(f"{np.exp(np.log(share).mean()):.3f}" for share in (alone, tried))
        print(f"| {family} | {len(alone)} | {shares} | {np.median(np.abs(np.expm1(-errors))):.0%} |")

    for booster, name in zip(fit(table, table.cases), ("ranker", "correction"), strict=True):
        (arguments.folder / f"{name}.trees").write_text(origin(table) + literals(booster, table.names))
    width = np.quantile(np.abs(np.expm1(errors)), COVERAGE)
    (arguments.folder / "interval.inc").write_text(
        f"{origin(table)}constexpr double knee = {KNEE};\nconstexpr std::size_t leaders = {LEADERS};\n"
        f"constexpr double half_width = {width:.2f};  // Holds {COVERAGE:.0%} of the times left out.\n"
    )


if __name__ == "__main__":
    main()
