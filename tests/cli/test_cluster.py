"""The prediction for many GPUs. Transfers are checked against sums done here."""

import json
from pathlib import Path

import pytest

SIDE = 200
VERTICES = SIDE * SIDE


@pytest.fixture
def predict(warpfit):
    edges = [(v, v + 1) for v in range(VERTICES) if (v + 1) % SIDE]
    edges += [(v, v + SIDE) for v in range(VERTICES - SIDE)]
    Path("g.txt").write_text("".join(f"{u} {v} {1 + (u * v) % 9}\n" for u, v in edges))
    common = ["apsp", "g.txt", "--undirected", "--card", "h100", "--json"]
    return lambda *options: json.loads(warpfit.run(*common, *options).stdout)


@pytest.mark.parametrize("slowest", ["disk", "network", "link"])
def test_the_slowest_transfer_bounds_a_table(predict, slowest):
    rates = {"disk": 10**12, "network": 10**11, "link": 10**11, slowest: 10**8}
    found = predict("--gpus", 8, "--dtype", "f32", *(f"--{name}={rate}" for name, rate in rates.items()))
    rows = VERTICES if slowest == "disk" else found["ranks"]["rank_rows"]
    assert VERTICES / 8 <= found["ranks"]["rank_rows"] < 1.1 * VERTICES / 8
    assert found["ranks"]["result_bytes"] == 4 * VERTICES**2
    assert found["time"]["limit"] == f"the {slowest}"
    assert found["time"]["predicted_high_us"] == pytest.approx(4 * rows * VERTICES / 100)


def test_a_summary_is_bound_by_the_gpus_and_gains_from_more(predict):
    one, eight = (predict("--gpus", count, "--candidate", "eliminate") for count in (1, 8))
    assert one["time"]["limit"] == eight["time"]["limit"] == "the GPUs"
    assert 2 < one["time"]["predicted_low_us"] / eight["time"]["predicted_low_us"] < 9
    assert one["start"]["broadcast_us"] == 0 < eight["start"]["broadcast_us"]


def test_a_cubic_method_gains_nothing(predict):
    one, eight = (predict("--gpus", count, "--candidate", "floyd-warshall") for count in (1, 8))
    assert eight["time"]["predicted_low_us"] > 0.95 * one["time"]["predicted_low_us"]


@pytest.mark.parametrize(
    "options", [["--gpus", 2], ["--disk", "1TB"], ["--card", "h100", "--gpus", 2, "--pairs"]]
)
def test_options_that_predict_nothing_are_refused(warpfit, options):
    assert b"--gpus" in warpfit.run("apsp", "a.mtx", *options, status=2).stderr
