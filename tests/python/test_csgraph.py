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


@pytest.mark.parametrize("form", ["tocsr", "tocsc", "toarray"])
@pytest.mark.parametrize("directed", [True, False])
def test_breadth_first_order_goes_level_by_level(form, directed, roads, device):
    order, before = ours.breadth_first_order(getattr(roads, form)(), 4, directed, device=device)
    expected, _ = theirs.breadth_first_order(roads, 4, directed)
    levels = theirs.shortest_path(roads, directed=directed, unweighted=True, indices=4)
    assert len(expected) > 10
    assert_array_equal(order, np.int32(sorted(expected, key=lambda v: (levels[v], v))), strict=True)
    assert_array_equal(np.flatnonzero(before != -9999), np.sort(order[1:]))
    assert_array_equal(levels[before[order[1:]]], levels[order[1:]] - 1)
    assert (roads if directed else roads + roads.T).toarray()[before[order[1:]], order[1:]].all()
