from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csgraph

import warpfit

cupy = pytest.importorskip("cupy")
sparse = pytest.importorskip("cupyx.scipy.sparse")
linalg = pytest.importorskip("cupyx.scipy.sparse.linalg")
pytestmark = pytest.mark.skipif(not warpfit.has_gpu(), reason=warpfit.why_no_gpu())


def on_gpu(matrix):
    return getattr(sparse, f"{matrix.format}_matrix")(matrix)


@pytest.mark.parametrize("format", ["csr", "csc", "coo"])
def test_products_stay_where_x_is(format, roads, rng):
    A, x = warpfit.plan(on_gpu(roads.asformat(format))), rng.random(70)
    assert A.device == "cuda"
    for _ in range(2):  # The second takes the shortcut.
        assert_allclose((A @ cupy.asarray(x)).get(), roads @ x)
        assert_allclose((A.T @ cupy.asarray(x)).get(), roads.T @ x)
    assert_allclose(A @ x, roads @ x, strict=True)
    assert_allclose((warpfit.plan(roads) @ cupy.asarray(x)).get(), roads @ x)


def test_the_shortcut_leaves_other_vectors_to_the_careful_path(roads, rng):
    A, x, y = warpfit.plan(on_gpu(roads)), rng.random(140), cupy.zeros(140)
    for other in (x[:70], x[:70].astype("f4"), x[:70] * 1j, x.reshape(70, 2)):
        A @ cupy.asarray(x[:70])
        assert_allclose((A @ cupy.asarray(other)).get(), roads @ other)
    assert_allclose((A @ cupy.asarray(x)[::2]).get(), roads @ x[::2])
    A.matvec(cupy.asarray(x[:70]), out=y[::2])
    assert_allclose(y.get().reshape(70, 2).T, [roads @ x[:70], np.zeros(70)])
    for vector, out in [(y[:69], None), (y[:70], y[71:]), (y[:70], np.zeros(70)), (y[:70], y[:70])]:
        with pytest.raises(warpfit.InputError):
            A.matvec(vector, out)


def test_products_and_updates_go_on_the_current_stream(roads, rng):
    """A graph holds only what was queued on the stream that it captured."""
    A, x, y = warpfit.plan(on_gpu(roads)), cupy.zeros(70), cupy.zeros(70)
    A.matvec(x, out=y)
    A.update(cupy.asarray(2 * roads.data))
    cupy.cuda.Device().synchronize()
    with cupy.cuda.Stream(non_blocking=True) as stream:
        for _ in range(2):
            stream.begin_capture()
            A.matvec(x, out=y)
            graph = stream.end_capture()
            x.set(values := rng.random(70))
            graph.launch()
            assert_allclose(y.get(), 2 * roads @ values)


def test_graph_results_stay_on_the_gpu(roads, laplacian):
    graph = on_gpu(roads)
    assert_allclose(warpfit.csgraph.shortest_path(graph).get(), csgraph.shortest_path(roads))
    assert_allclose(
        warpfit.apsp(graph, sources=[3], device="cpu").array.get(), csgraph.dijkstra(roads, indices=[3])
    )
    assert_allclose(warpfit.pagerank(graph).array.get(), warpfit.pagerank(roads).array)
    assert_array_equal(warpfit.bfs(graph, 4).levels.get(), warpfit.bfs(roads, 4).levels)
    assert_allclose(laplacian @ warpfit.cg(on_gpu(laplacian), cupy.asarray(np.ones(60))).get(), 1, rtol=1e-6)


def test_dense_graphs_and_predecessors(roads):
    found = warpfit.csgraph.shortest_path(cupy.asarray(roads.toarray()), return_predecessors=True)
    for array, expected in zip(found, csgraph.shortest_path(roads, return_predecessors=True), strict=True):
        assert_allclose(array.get(), expected)


@pytest.mark.parametrize("solver", ["cg", "gmres", "lsmr", "eigsh"])
def test_cupys_solvers_take_a_plan(solver, laplacian, rng):
    A, x = warpfit.plan(on_gpu(laplacian)), rng.random(60)
    if solver == "eigsh":
        assert_allclose(linalg.eigsh(A, k=2)[0].get(), np.linalg.eigvalsh(laplacian.toarray())[-2:])
    else:
        assert_allclose(getattr(linalg, solver)(A, cupy.asarray(laplacian @ x))[0].get(), x, atol=1e-3)


def test_a_search_in_scipys_order_comes_back_to_the_gpu(roads):
    found = warpfit.csgraph.breadth_first_order(on_gpu(roads), 4)
    for array, expected in zip(found, csgraph.breadth_first_order(roads, 4), strict=True):
        assert_array_equal(array.get(), expected)


def test_distances_outlive_the_block_of_their_stream(roads):
    graph = on_gpu(roads)
    cupy.cuda.Device().synchronize()
    with cupy.cuda.Stream(non_blocking=True):
        found = warpfit.apsp(graph)
    assert found.route(4, 4) == [4]
    assert_allclose(found, csgraph.shortest_path(roads))


def test_a_new_thread_can_plan_from_device_arrays(roads):
    graph = on_gpu(roads)
    with ThreadPoolExecutor(1) as pool:
        assert_allclose(pool.submit(warpfit.plan, graph).result() @ np.ones(70), roads @ np.ones(70))
