import bz2
import gzip
import io
import lzma
import pickle
import subprocess
import sys
import tarfile
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
import scipy.io
import scipy.sparse
from numpy.testing import assert_allclose, assert_array_equal

import warpfit
from warpfit import _read

inf = np.inf


@pytest.fixture
def streets():
    graph = nx.MultiDiGraph()
    graph.add_nodes_from(["c", (1, 2), "a", "lone"])
    graph.add_weighted_edges_from([("a", (1, 2), 5), ("a", (1, 2), 2), ((1, 2), "c", 1.5)], weight="length")
    return graph


def test_apsp_keeps_ids_and_takes_the_lightest_parallel_edge(streets, device):
    found = warpfit.apsp(streets, weight="length", device=device)
    assert list(found.sources) == list(found.targets) == ["c", (1, 2), "a", "lone"]
    assert_array_equal(np.asarray(found)[2], [3.5, 2, 0, inf])
    assert found["a", "c"] == 3.5
    assert found.route("a", "c") == ["a", (1, 2), "c"]
    assert found.route("c", "a") == []
    assert found.explain().device.startswith("CPU") == (device == "cpu")


def test_apsp_options(streets, device):
    few = warpfit.apsp(
        streets, weight="length", sources=(1, 2), targets=["a", "c"], dtype="f4", device=device
    )
    assert_array_equal(few.array, np.float32([[inf, 1.5]]), strict=True)
    assert warpfit.apsp(streets, device=device)["a", "c"] == 2
    assert warpfit.apsp(streets, weight="length", undirected=True, device=device)["c", "a"] == 3.5
    assert warpfit.apsp(streets, weight="length", limit=3, device=device)["a", "c"] == inf


def test_apsp_names_what_is_wrong(streets):
    with pytest.raises(warpfit.InputError, match="'b' is not a vertex"):
        warpfit.apsp(streets, sources=["a", "b"])
    with pytest.raises(TypeError, match="csgraph"):
        warpfit.apsp(np.ones((2, 2)))
    for data, message in [
        ({}, "no attribute 'length'"),
        ({"length": "3"}, "no real number"),
        ({"length": np.nan}, ""),
    ]:
        broken = streets.copy()
        broken.add_edge("c", "a", **data)
        with pytest.raises(warpfit.WeightError, match=f"from 'c' to 'a'.*{message}"):
            warpfit.apsp(broken, weight="length")
    streets.add_edge("c", "a", length=-4)
    with pytest.raises(warpfit.NegativeCycleError, match="'c' -> 'a'") as caught:
        warpfit.apsp(streets, weight="length")
    assert pickle.loads(pickle.dumps(caught.value)).cycle == ["c", "a", (1, 2)]


@pytest.mark.parametrize("kind", [nx.Graph, nx.MultiDiGraph])
@pytest.mark.parametrize("weight", [2, 2.5, True, np.float32(2.5), np.uint8(2), Fraction(5, 2)])
def test_every_kind_of_node_and_number_is_read(kind, weight):
    graph = kind()
    graph.add_nodes_from(range(4))
    graph.add_weighted_edges_from([(0, np.int64(1), weight), (1.0, 2, 4), (0, 3, 1), (3, 2, 1)])
    assert warpfit.apsp(graph)[0, 2.0] == 2
    assert warpfit.apsp(graph.subgraph([0, 1, 2]))[0, 2] == weight + 4
    assert warpfit.apsp(nx.restricted_view(graph, [0], []), undirected=True)[1, 3] == 5


def test_a_graph_of_networkx_needs_no_scipy():
    code = "warpfit.apsp(networkx.path_graph(3)); assert 'scipy' not in sys.modules; warpfit.plan"
    subprocess.run([sys.executable, "-c", f"import networkx, sys, warpfit; {code}"], check=True)


def test_bfs_gives_levels_and_parents(device):
    path = nx.path_graph("wxyz")
    assert_array_equal(warpfit.bfs(path, ["w", "w", "z"], device=device).levels, [0, 1, 1, 0])
    found = warpfit.bfs(path, "w", limit=2, device=device)
    assert [found.level(id) for id in found.ids] == [0, 1, 2, None]
    assert [found.parent(id) for id in found.ids] == [None, "w", "x", None]


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph])
@pytest.mark.parametrize("weight", ["weight", None])
def test_pagerank_is_networkxs(kind, weight, rng, device):
    graph = kind()
    graph.add_weighted_edges_from((f"v{u}", f"v{v}", w + 1) for u, v, w in rng.integers(25, size=(90, 3)))
    options = dict(weight=weight, personalization={"v3": 1, "v4": 3})
    expected = nx.pagerank(graph, alpha=0.7, tol=1e-13, **options)
    assert dict(warpfit.pagerank(graph, damping=0.7, **options, device=device)) == pytest.approx(expected)


def test_ranks_keep_their_convergence_when_pickled(roads):
    ranks = pickle.loads(pickle.dumps(warpfit.pagerank(roads)))
    assert ranks.convergence.history[-1] < 1e-11
    assert ranks.convergence.explanation.candidates


def test_cg_solves_or_raises(laplacian, rng, device):
    x = rng.random(60)
    b = laplacian @ x
    found, info = warpfit.cg(laplacian, b, rtol=1e-12, jacobi=True, return_info=True, device=device)
    assert_allclose(found, x, rtol=1e-8)
    assert info.residual <= 1e-12
    assert_allclose(warpfit.cg(warpfit.plan(laplacian), b.tolist(), x, maxiter=1, device=device), x)
    assert warpfit.cg(laplacian.astype("f4"), b.astype("f4"), device=device).dtype == np.float32
    with pytest.raises(warpfit.ConvergenceError) as caught:
        warpfit.cg(laplacian, b, maxiter=3, device=device)
    assert len(caught.value.history) >= 3
    with pytest.raises(warpfit.InputError, match="60 real numbers"):
        warpfit.cg(laplacian, b[1:], device=device)


def test_chain_costs_are_exact():
    assert warpfit.chain([40, 2, 50, 3, 60]).cost == 5460
    assert warpfit.chain([40, 2, 50, 3, 60]).order == "(A1 ((A2 A3) A4))"
    assert warpfit.chain([3_000_000] * 3).cost == 27 * 10**18
    with pytest.raises(warpfit.InputError):
        warpfit.chain([2.5, 3, 4])


@pytest.mark.parametrize(
    "shapes",
    [[(40, 2), (2, 50), (50, 3), (3, 60)], [(4,), (4, 5), (5, 6), (6,)], [(3, 0), (0, 2)], [(2,), (2,)]],
)
def test_multi_dot_is_numpys(shapes, rng):
    arrays = [rng.random(shape) for shape in shapes]
    assert_allclose(warpfit.multi_dot(arrays), np.linalg.multi_dot(arrays), strict=True)


def in_archive(data):
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode="w:gz") as archive:
        for name, content in [("A/A_b.mtx", b"other"), ("A/A.mtx", data)]:
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return file.getvalue()


def in_zstd(data):
    return pytest.importorskip(_read.DECOMPRESSORS[b"\x28\xb5\x2f\xfd"]).compress(data)


@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress, lzma.compress, in_zstd, in_archive])
@pytest.mark.parametrize("factor", [1, 1 + 2j])
def test_read_gives_the_matrix_that_scipy_wrote(pack, factor, roads, tmp_path):
    text, file = io.BytesIO(), tmp_path / "A"
    scipy.io.mmwrite(text, roads * factor)
    file.write_bytes(pack(text.getvalue()))
    assert_array_equal(warpfit.read(file).toarray(), roads.toarray() * factor)
    file.write_bytes(file.read_bytes()[:-60])
    with pytest.raises(warpfit.InputError, match=str(file)):
        warpfit.read(file)


def test_read_keeps_a_graphs_ids_and_asks_which_column(tmp_path):
    file = tmp_path / "roads.csv"
    file.write_text(f"u,v,key,length\n7,900,0,2\n900,{2**40},0,3\n")
    with pytest.raises(warpfit.InputError, match="key.*length"):
        warpfit.read(file)
    graph = warpfit.read(file, weight="length")
    assert list(graph.ids) == [7, 900, 2**40]
    assert "'length'" in graph.columns
    assert warpfit.apsp(graph)[7, 2**40] == warpfit.apsp(file, weight="length")[7, 2**40] == 5
    assert warpfit.bfs(file, 7).level(2**40) == 2
    file.write_text("from,to\nÅs,Oslo\n", encoding="utf-8")
    assert warpfit.apsp(file).route("Ås", "Oslo") == ["Ås", "Oslo"]
