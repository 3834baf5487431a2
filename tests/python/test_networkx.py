import json
import os
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import networkx as nx
import numpy as np
import pytest

pytestmark = pytest.mark.filterwarnings("ignore:Note. conversions to backend graphs")

ALL_PAIRS = """
    all_pairs_shortest_path_length all_pairs_dijkstra_path_length all_pairs_dijkstra_path all_pairs_dijkstra
    all_pairs_bellman_ford_path_length all_pairs_bellman_ford_path johnson floyd_warshall"""
ONE_SOURCE = """
    single_source_shortest_path_length single_target_shortest_path_length descendants ancestors
    single_source_dijkstra_path_length single_source_dijkstra_path single_source_bellman_ford_path_length
    single_source_bellman_ford_path"""
THEIR_TESTS = ["shortest_paths/tests", "link_analysis/tests/test_pagerank.py", "traversal/tests/test_bfs.py"]


@pytest.fixture(params=[nx.Graph, nx.DiGraph, nx.MultiDiGraph])
def graph(request, rng):
    """Its nodes are in no sorted order, and no two routes are equally long."""
    graph = request.param()
    graph.add_node("lone")
    for u, v in rng.integers(20, size=(60, 2)).tolist():
        graph.add_edge((u, "x"), (v, "x"), weight=int(rng.integers(10**9)))
    return graph


@pytest.mark.parametrize("name", ALL_PAIRS.split())
def test_all_pairs_are_networkxs_in_node_order(name, graph):
    found, expected = (dict(getattr(nx, name)(graph, backend=backend)) for backend in ("warpfit", "networkx"))
    assert list(found) == list(graph)
    if name == "floyd_warshall":  # NetworkX's rows are defaultdicts.
        expected = {u: {v: expected[u][v] for v in graph} for u in graph}
    assert found == expected


@pytest.mark.parametrize("name", ONE_SOURCE.split())
def test_one_source_is_networkxs(name, graph):
    for source in list(graph)[:4]:
        assert getattr(nx, name)(graph, source, backend="warpfit") == getattr(nx, name)(graph, source)


@pytest.mark.parametrize("weight", [None, "weight"])
def test_the_general_lengths_are_networkxs(weight, graph):
    def same(function, *arguments, **options):
        found, expected = (
            function(*arguments, **options, weight=weight, backend=each) for each in ("warpfit", "networkx")
        )
        assert (
            (dict(found) == dict(expected))
            if hasattr(found, "__iter__")
            else found == pytest.approx(expected)
        )

    core = graph.subgraph(max(nx.strongly_connected_components(graph.to_directed()), key=len))
    u, v = list(core)[:2]
    for ends in ({}, {"source": u}, {"target": v}, {"source": u, "target": v}):
        same(nx.shortest_path_length, graph, **ends)
    same(nx.multi_source_dijkstra_path_length, graph, {u, v, "lone"}, cutoff=10**9)
    same(nx.average_shortest_path_length, core)
    with pytest.raises(nx.NetworkXNoPath):
        nx.shortest_path_length(graph, u, "lone", weight, backend="warpfit")
    with pytest.raises(nx.NetworkXError, match="connected"):
        nx.average_shortest_path_length(graph, weight, backend="warpfit")


def test_the_matrix_follows_the_node_list(graph):
    for nodes in (None, list(graph)[::-1]):
        found = nx.floyd_warshall_numpy(graph, nodes, backend="warpfit")
        np.testing.assert_array_equal(found, nx.floyd_warshall_numpy(graph, nodes), strict=True)


def test_whole_weights_give_ints_nearest_first(graph):
    source = list(graph)[1]
    found = nx.single_source_dijkstra_path_length(graph, source, cutoff=10**9, backend="warpfit")
    assert list(found.items()) == list(nx.single_source_dijkstra_path_length(graph, source, 10**9).items())
    assert {type(length) for length in found.values()} == {int}


def test_a_changed_graph_is_converted_again():
    graph = nx.path_graph(4)
    assert nx.floyd_warshall_numpy(graph, backend="warpfit")[0, 3] == 3
    graph.add_edge(0, 3, weight=0.5)
    assert nx.floyd_warshall_numpy(graph, backend="warpfit")[0, 3] == 0.5


def test_weights_that_would_be_rounded_are_left_to_networkx():
    graph = nx.Graph([(0, 1, {"weight": Fraction(1, 3)})])
    with pytest.raises(NotImplementedError):
        nx.floyd_warshall(graph, backend="warpfit")


@pytest.mark.parametrize(
    ("nodes", "name", "arguments", "is_taken"),
    [
        (500, "single_source_dijkstra_path_length", [0], True),
        (500, "single_source_dijkstra_path_length", [0, 3], False),
        (500, "has_path", [0, 1], False),
        (5, "descendants", [0], False),
        (5, "floyd_warshall_numpy", [], True),
    ],
)
def test_with_priority_brief_searches_stay_in_networkx(nodes, name, arguments, is_taken):
    graph = nx.path_graph(nodes)
    with nx.config.backend_priority(algos=["warpfit"]):
        getattr(nx, name)(graph, *arguments)
    assert ("warpfit" in graph.__networkx_cache__.get("backends", {})) == is_taken


def test_networkxs_own_tests_pass_and_reach_the_backend(tmp_path):
    folder, tally = Path(nx.__file__).parent / "algorithms", tmp_path / "tally.json"
    paths = os.pathsep.join([str(Path(__file__).parent), *sys.path])
    command = [sys.executable, "-B", "-m", "pytest", "-q", "-p", "no:cacheprovider", "-p", "networkx_tally"]
    tests = [*(folder / name for name in THEIR_TESTS), f"{folder}/tests/test_dag.py::TestDAG"]
    settings = dict(
        PYTHONPATH=paths, TALLY=str(tally), NETWORKX_TEST_BACKEND="warpfit", NETWORKX_FALLBACK_TO_NX="1"
    )
    done = subprocess.run(
        [*command, *tests], env=os.environ | settings, cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    answered = json.loads(tally.read_text())
    print(done.stdout.splitlines()[-1], sum(answered.values()), answered)
    assert len(answered) >= 26
    assert {name for name, calls in answered.items() if not calls} <= {
        "floyd_warshall"
    }  # They never call it.
