import numpy as np
import pytest
import scipy.sparse
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csgraph as theirs

import warpfit
from warpfit import csgraph as ours

inf = np.inf


def arcs(count, *triples):
    starts, ends, weights = zip(*triples, strict=True)
    return scipy.sparse.coo_array((weights, (starts, ends)), shape=(count, count))


@pytest.mark.parametrize("form", ["tocsr", "tocsc", "tocoo", "tolil", "tobsr", "toarray"])
@pytest.mark.parametrize("directed", [True, False])
def test_distances_and_predecessors_are_scipys(form, directed, roads, device):
    options = dict(directed=directed, return_predecessors=True)
    distances, before = ours.floyd_warshall(getattr(roads, form)(), **options, device=device)
    expected, expected_before = theirs.dijkstra(roads, **options)
    assert_allclose(distances, expected, strict=True)
    assert_array_equal(before, expected_before, strict=True)
    hops = ours.shortest_path(getattr(roads, form)(), directed=directed, unweighted=True, device=device)
    assert_array_equal(hops, theirs.shortest_path(roads, directed=directed, unweighted=True))


@pytest.mark.parametrize("indices", [3, -1, [3], [[5, 0], [5, -2]], []])
def test_indices_shape_the_result(indices, roads):
    assert_allclose(
        ours.dijkstra(roads, indices=indices), theirs.dijkstra(roads, indices=indices), strict=True
    )


@pytest.mark.parametrize("form", ["tocsr", "tocsc", "toarray"])
@pytest.mark.parametrize("directed", [True, False])
def test_min_only_is_scipys(form, directed, roads, device):
    options = dict(directed=directed, indices=[4, 9, 30], min_only=True, return_predecessors=True, limit=1.2)
    found = ours.dijkstra(getattr(roads, form)(), **options, device=device)
    for array, expected in zip(found, theirs.dijkstra(roads, **options), strict=True):
        assert_allclose(array, expected, strict=True)


@pytest.mark.parametrize("dtype", ["f8", "f4", "i4", "?"])
@pytest.mark.parametrize("limit", [inf, 6])
@pytest.mark.parametrize("least", [0, 1])
def test_a_few_sources_on_unsorted_lists_with_repeats_and_loops(dtype, limit, least, rng):
    """These take no plan, unless a weight of 0 hides a predecessor."""
    weights = rng.uniform(least, 5, 900).round(1).astype(dtype)
    graph = scipy.sparse.csr_array((weights, rng.integers(300, size=900), np.arange(0, 901, 3)), (300, 300))
    for nearest in (False, True):
        options = dict(indices=[7, 250, 7], limit=limit, min_only=nearest, return_predecessors=True)
        distances, before, *_ = ours.dijkstra(graph, **options)
        real = scipy.sparse.csr_array((weights.astype(float), graph.indices, graph.indptr), graph.shape)
        expected, expected_before, *_ = theirs.dijkstra(real, **options)
        assert_allclose(distances, expected, strict=True)
        assert_array_equal(before < 0, expected_before < 0)
        for row, tree in zip(np.atleast_2d(distances), np.atleast_2d(before), strict=True):
            for end in np.flatnonzero(tree >= 0):
                arcs_out = slice(3 * tree[end], 3 * tree[end] + 3)
                assert row[end] == pytest.approx(
                    row[tree[end]] + real.data[arcs_out][graph.indices[arcs_out] == end].min()
                )


@pytest.mark.parametrize(
    "search",
    [lambda graph: ours.dijkstra(graph, indices=0), lambda graph: ours.breadth_first_order(graph, 0)],
)
@pytest.mark.parametrize(
    ("array", "value"), [("indices", 70), ("indices", -1), ("indptr", -1), ("indptr", 999)]
)
@pytest.mark.parametrize("dtype", [np.int32, np.int64])
def test_a_search_with_no_plan_names_a_wrong_index(search, array, value, dtype, roads):
    roads.indices, roads.indptr = roads.indices.astype(dtype), roads.indptr.astype(dtype)
    getattr(roads, array)[5] = value
    with pytest.raises(warpfit.InputError, match=f"{value}, at place 5|vertex 5 is {value}"):
        search(roads)


def test_a_mask_lets_zero_be_a_weight():
    graph = np.ma.array([[0, 0], [5, 0]], mask=[[1, 0], [1, 1]])
    assert_array_equal(ours.shortest_path(graph), [[0, 0], [inf, 0]])


def test_where_it_differs_from_scipy():
    assert ours.shortest_path(np.array([[0, 1e-9], [0, 0]]))[0, 1] == 1e-9
    assert ours.shortest_path(arcs(2, (0, 1, 3), (0, 1, 5)))[0, 1] == 3
    assert_array_equal(
        ours.dijkstra(arcs(4, (0, 1, 2), (0, 2, 5), (2, 1, -4), (1, 3, 1)), indices=0), [0, 1, 5, 2]
    )
    apart = arcs(4, (0, 1, 2), (2, 3, -3), (3, 2, 1))
    assert_array_equal(ours.johnson(apart, indices=0), [0, 2, inf, inf])
    with pytest.raises(theirs.NegativeCycleError) as caught:
        ours.johnson(apart)
    assert caught.value.cycle == [2, 3]
    with pytest.raises(theirs.NegativeCycleError):
        ours.floyd_warshall(arcs(2, (0, 1, 1), (1, 1, -1)))


def test_integer_distances_are_exact_or_refused():
    graph = arcs(3, (0, 1, np.int32(2e9)), (1, 2, np.int32(2e9)))
    assert_array_equal(ours.shortest_path(graph, indices=1, dtype=np.int32), [2**31 - 1, 0, 2e9])
    assert ours.shortest_path(graph, dtype=np.int64)[0, 2] == 4_000_000_000
    with pytest.raises(warpfit.LimitError):
        ours.shortest_path(graph, dtype=np.int32)


def test_wrong_arguments_are_value_errors(roads):
    for call, message in [
        (lambda: ours.shortest_path(roads, indices=70), "out of range"),
        (lambda: ours.shortest_path(roads, method="X"), "method"),
        (lambda: ours.shortest_path(roads, dtype=np.int8), "int8"),
        (lambda: ours.shortest_path(np.ones((2, 3))), r"\(N, N\)"),
        (lambda: ours.dijkstra(roads, limit=-1), "limit"),
        (lambda: ours.breadth_first_order(roads, 70), "out of range"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()


def test_an_answer_that_cannot_fit_is_refused_with_its_size():
    with pytest.raises(warpfit.LimitError, match="8 TB"):
        ours.shortest_path(scipy.sparse.csr_array((10**6, 10**6)), device="cpu")


@pytest.mark.parametrize("form", ["tocsr", "tocsc", "tocoo", "toarray"])
@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize("density", [0.01, 0.04, 0.5])
def test_breadth_first_order_is_scipys(form, directed, density, rng):
    graph = scipy.sparse.random_array((70, 70), density=density, rng=rng, format="csr")
    for row in np.split(graph.indices, graph.indptr[1:-1]):
        rng.shuffle(row)
    graph = getattr(scipy.sparse.csr_array((graph.data, graph.indices, graph.indptr), graph.shape), form)()
    for start in range(0, 70, 7):
        found = ours.breadth_first_order(graph, start, directed)
        for array, expected in zip(found, theirs.breadth_first_order(graph, start, directed), strict=True):
            assert_array_equal(array, expected, strict=True)
