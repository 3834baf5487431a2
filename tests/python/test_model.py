import os
import subprocess
import sys

import networkx as nx
import numpy as np
import pytest
import scipy.sparse
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csgraph

import warpfit


def was_timed(explanation):
    """Or had no rival to be timed against."""
    return explanation.candidates[0].measured_us > 0 or "nothing was timed" in explanation.reason


def test_a_measured_product_is_timed_and_right(roads, rng, device):
    A, x = warpfit.plan(roads, plan="measure", device=device), rng.random(70)
    assert_allclose(A @ x, roads @ x)
    assert_allclose(A.T @ x, roads.T @ x)
    assert was_timed(A.explain()) and was_timed(A.T.explain())
    assert not was_timed(warpfit.plan(roads, device=device).explain())


def test_the_other_measured_plans_are_timed_and_right(roads, laplacian, device):
    options = dict(plan="measure", device=device)
    distances, ranks = warpfit.apsp(roads, **options), warpfit.pagerank(roads, **options)
    x, solved = warpfit.cg(laplacian, np.ones(60), return_info=True, **options)
    assert_allclose(distances, csgraph.shortest_path(roads))
    assert_allclose(ranks, warpfit.pagerank(roads))
    assert_allclose(laplacian @ x, 1, rtol=1e-6)
    assert_array_equal(warpfit.bfs(roads, 4, **options).levels, warpfit.bfs(roads, 4).levels)
    assert all(map(was_timed, [distances.explain(), ranks.convergence.explanation, solved.explanation]))
    with pytest.raises(warpfit.InputError, match="estimate, measure"):
        warpfit.apsp(roads, plan="patient")


def test_a_calibration_is_stored_and_used_by_a_later_process(tmp_path, device):
    def run(code):
        settings = os.environ | dict(WARPFIT_HOME=str(tmp_path), OMP_NUM_THREADS="1")
        command = [sys.executable, "-c", f"import warpfit; {code}"]
        return subprocess.run(command, env=settings, capture_output=True, text=True)

    measured = run(f"p = warpfit.calibrate({device!r}); print(p.path); print(p.figures)")
    if "other work" in measured.stderr:
        pytest.skip("the machine is too busy to be measured")
    assert measured.returncode == 0, measured.stderr
    path, figures = measured.stdout.splitlines()
    assert path.startswith(str(tmp_path))
    assert run(f"print(warpfit.profile(device={device!r}).figures)").stdout.strip() == figures
    assert str(warpfit.profile(path).figures) == figures


def test_cards_are_known_by_name():
    assert "H200" in warpfit.profile("h200").device
    assert "H200" in warpfit.profile("h200")._repr_html_()
    with pytest.raises(warpfit.InputError, match=warpfit.card_names()[0]):
        warpfit.profile("no such card")


@pytest.mark.parametrize("operation", ["spmv", "cg", "pagerank", "bfs", "apsp"])
def test_a_forecast_is_for_the_named_card(operation, laplacian):
    found = warpfit.forecast("h100", operation, laplacian if operation == "cg" else abs(laplacian))
    assert "H100" in found.explanation.device
    assert 0 < found.explanation.candidates[0].low_us <= found.explanation.candidates[0].high_us
    assert found.fits
    assert found.explanation.candidates[0].name in repr(found) and "MB" in found._repr_html_()


def test_a_forecast_counts_the_answer():
    graph = scipy.sparse.eye_array(20_000, k=1)
    whole, narrow = (warpfit.forecast("h100", "apsp", graph, dtype=dtype) for dtype in ("f8", "f4"))
    assert whole.peak_bytes >= 8 * 20_000**2 > narrow.peak_bytes
    assert warpfit.forecast("h100", "apsp", graph, sources=[3]).peak_bytes < 1e8


def test_a_forecast_refuses_what_the_plan_would(roads):
    with pytest.raises(warpfit.NegativeCycleError, match="'a' -> 'b'"):
        warpfit.forecast("h100", "apsp", nx.Graph([("a", "b", {"weight": -1})]))
    with pytest.raises(warpfit.InputError, match="only for 'apsp'"):
        warpfit.forecast("h100", "spmv", roads, sources=[1])
    with pytest.raises(warpfit.InputError, match="pagerank"):
        warpfit.forecast("h100", "sort", roads)
