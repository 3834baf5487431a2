"""SciPy's own tests of shortest paths, run against warpfit's. conda-forge's SciPy leaves them out."""

import itertools

import pytest

from warpfit import csgraph

theirs = pytest.importorskip("scipy.sparse.csgraph.tests.test_shortest_path")

# It expects SciPy's choice between two routes of length 4. test_construct_shortest_path checks its trees.
DEPENDS_ON_TIES = "test_predecessors"
NAMES = [
    name
    for name in vars(theirs)
    if name.startswith("test_") and "yen" not in name and name != DEPENDS_ON_TIES
]


def cases_of(test):
    choices = []
    for mark in getattr(test, "pytestmark", []):
        names = mark.args[0].replace(",", " ").split()
        choices.append(
            [list(zip(names, [case] if len(names) == 1 else case, strict=True)) for case in mark.args[1]]
        )
    return [dict(itertools.chain(*case)) for case in itertools.product(*choices)]


@pytest.mark.parametrize("name", NAMES)
def test_it_passes_and_calls_warpfit(name, device, monkeypatch):
    calls = []

    def counted(function):
        def call(*arguments, **options):
            calls.append(function)
            return function(*arguments, **options, device=device)

        return call

    for function in ("shortest_path", "dijkstra", "bellman_ford", "johnson"):
        monkeypatch.setattr(theirs, function, counted(getattr(csgraph, function)))
    test = getattr(theirs, name)
    for arguments in cases_of(test):
        test(**arguments)
    assert calls
