"""warpfit solve and warpfit pagerank, beside SciPy and NetworkX."""

import csv
import io
import json
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
import scipy.io
import scipy.sparse
import scipy.sparse.linalg
from numpy.testing import assert_allclose


def refusal(warpfit, *arguments, status=1):
    done = warpfit.run(*arguments, status=status)
    assert not done.stdout
    return done.stderr.decode()


def ranks(warpfit, *arguments):
    header, *rows = csv.reader(io.StringIO(warpfit.run("pagerank", *arguments, "-o", "-").stdout.decode()))
    assert header == ["vertex", "rank"]
    return {vertex: float(rank) for vertex, rank in rows}


def assert_same_ranks(found, expected):
    assert found.keys() == set(map(str, expected))
    assert sum(abs(found[str(vertex)] - rank) for vertex, rank in expected.items()) < 1e-10


@pytest.fixture
def poisson(warpfit):
    """A grid's Laplacian with rows of unlike scales, in s.mtx."""
    scales = scipy.sparse.diags_array(np.random.default_rng(1).uniform(1, 4, 900))
    grid = scipy.sparse.linalg.LaplacianNd((30, 30), boundary_conditions="dirichlet", dtype=float).tosparse()
    matrix = -(scales @ grid @ scales)
    scipy.io.mmwrite("s.mtx", matrix, symmetry="general")
    return matrix.tocsr()


@pytest.mark.parametrize("jacobi", [False, True])
def test_solve_takes_scipys_iterations_and_reports_the_true_residual(warpfit, poisson, jacobi):
    b = np.random.default_rng(2).normal(size=900)
    np.save("b.npy", b)
    steps = []
    inverse = scipy.sparse.diags_array(1 / poisson.diagonal()) if jacobi else None
    scipy.sparse.linalg.cg(poisson, b, rtol=1e-8, M=inverse, callback=steps.append)
    flags = ["--b=b.npy", "-o", "x.npy", "--history=h.txt", "--json", *["--jacobi"] * jacobi]
    result = json.loads(warpfit.run("solve", "s.mtx", *flags).stdout)["result"]
    assert result["iterations"] == pytest.approx(len(steps), rel=0.1)
    residual = np.linalg.norm(b - poisson @ np.load("x.npy")) / np.linalg.norm(b)
    assert result["residual"] == pytest.approx(residual, rel=1e-4)
    assert residual <= 1e-8
    assert np.loadtxt("h.txt").tolist() == result["history"]
    again = json.loads(warpfit.run("solve", "s.mtx", "--b=b.npy", "--guess=x.npy", "--json").stdout)
    assert again["result"]["iterations"] == 0


def test_solve_prints_x_in_single_precision(warpfit, poisson):
    x = np.loadtxt(io.BytesIO(warpfit.run("solve", "s.mtx", "--dtype=f32", "-o", "-").stdout))
    assert_allclose(poisson @ x, 1, atol=0.02)


def test_a_failed_solve_leaves_its_history_and_no_solution(warpfit, poisson):
    message = refusal(warpfit, "solve", "s.mtx", "--max-iterations=4", "-o", "x.npy", "--history=h.npy")
    assert "no convergence after 4 iterations" in message
    assert not Path("x.npy").exists()
    assert len(np.load("h.npy")) == 4


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["solve", "a.mtx"], 1, "a.mtx: the matrix is not symmetric"),
        (["solve", "s.mtx", "--b=x.txt"], 1, "x.txt"),
        (["solve", "s.mtx", "--tolerance=-1"], 2, "--tolerance"),
        (["solve", "s.mtx", "--history=s.mtx"], 2, "replace"),
        (["solve", "s.mtx", "--history=r.txt", "-o", "./r.txt"], 2, "both"),
        (["pagerank", "s.mtx"], 1, "the edge from 1 to 2 weighs -"),
        (["pagerank", "a.mtx", "--damping=1"], 2, "--damping"),
        (["pagerank", "a.mtx", "--seeds=4"], 1, "no vertex '4'"),
        (["pagerank", "a.mtx", "--personalization=x.txt"], 1, "x.txt:1"),
    ],
)
def test_bad_input_is_refused(warpfit, poisson, arguments, status, words):
    assert words in refusal(warpfit, *arguments, status=status)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("directed", [False, True])
def test_pagerank_agrees_with_networkx(warpfit, weighted, directed):
    random = np.random.default_rng(3)
    edges = [(u, v, w / 4) for u, v, w in random.integers(0, [60, 90, 9], (400, 3)).tolist()]
    Path("g.csv").write_text("".join(f"{u},{v},{w}\n" for u, v, w in edges))
    kinds = [[nx.Graph, nx.DiGraph], [nx.MultiGraph, nx.MultiDiGraph]]
    graph = kinds[weighted][directed]()
    graph.add_weighted_edges_from(edges)
    flags = ["g.csv", *["--undirected"] * (not directed), *["--unweighted"] * (not weighted)]
    common = {"tol": 1e-15, "max_iter": 1000, "weight": "weight" if weighted else None}
    assert_same_ranks(ranks(warpfit, *flags), nx.pagerank(graph, **common))
    Path("p.csv").write_text("vertex,weight\n7,1\n9,2.5\n")
    Path("d.txt").write_text("3 1\n")
    expected = nx.pagerank(graph, 0.6, personalization={7: 1, 9: 2.5}, dangling={3: 1}, **common)
    assert_same_ranks(
        ranks(warpfit, *flags, "--damping=0.6", "--personalization=p.csv", "--dangling=d.txt"), expected
    )
    assert_same_ranks(
        ranks(warpfit, *flags, "--seeds=7,9"), nx.pagerank(graph, personalization={7: 1, 9: 1}, **common)
    )


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffSeeds of the study\r\nName;Weight\r\n\r\nOslo;0,5\r\n;\r\nNew York;1,5\r\n",
        '"New York"\t3\nOslo\t1\n',
        "weight,id\n3,New York\n1,Oslo\n",
    ],
)
def test_a_personalization_may_be_saved_by_a_spreadsheet(warpfit, text):
    Path("g.csv").write_text("from,to\nOslo,New York\n=A1,Oslo\n")
    Path("p.csv").write_text(text, newline="")
    found = ranks(warpfit, "g.csv", "--personalization=p.csv", "--damping=0")
    assert found == {"'=A1": 0, "New York": 0.75, "Oslo": 0.25}


def test_points_among_decimal_commas_are_ambiguous(warpfit):
    Path("p.csv").write_text("1;0,5\n2;1.200\n")
    assert "p.csv:1: the comma in '0,5' is ambiguous" in refusal(
        warpfit, "pagerank", "a.mtx", "--personalization=p.csv"
    )


def test_ranks_in_an_array_come_with_their_ids(warpfit):
    summary = json.loads(warpfit.run("pagerank", "a.mtx", "-o", "r.npy", "--json").stdout)
    assert Path("r.ids.csv").read_text() == "vertex\n1\n2\n3\n"
    assert summary["highest"][0] == {"vertex": "2", "rank": np.load("r.npy").max()}
