"""Conjugate gradients and PageRank."""

from collections.abc import Hashable, Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

import warpfit._core as _core
from warpfit._devices import Device, Planning, backend_in_place, planning_for
from warpfit._errors import InputError
from warpfit._explanation import Explanation, explanation_of
from warpfit._graph import Graph, Numbering
from warpfit._inputs import GraphLike, as_graph
from warpfit._places import Array, as_numbers, export, place_of
from warpfit._sparse import SparseMatrix, as_sparse, product_type, value_type


class Convergence:
    """How an iteration ended. `residual` is the true one, and `history` the method's own at each step."""

    def __init__(self, outcome: _core.Outcome) -> None:
        self.iterations = outcome.iterations
        self.residual = outcome.residual
        self.history = outcome.history
        self.explanation: Explanation = explanation_of(outcome)

    def __repr__(self) -> str:
        return f"Convergence(iterations={self.iterations}, residual={self.residual})"


def real_type(dtype: DTypeLike) -> np.dtype[Any]:
    if np.dtype(dtype) not in (np.float32, np.float64):
        raise InputError(f"the iteration runs in float32 or float64, not {np.dtype(dtype)}")
    return np.dtype(dtype)


def as_vector(name: str, array: Array, length: int, dtype: DTypeLike) -> Array:
    array = as_numbers(array)
    place = place_of(array)
    if tuple(array.shape) not in ((length,), (length, 1)) or place.dtype(array).kind == "c":
        raise InputError(
            f"{name} is {tuple(array.shape)} of {array.dtype}, but must be {length} real numbers"
        )
    return place.compact(array, dtype)


def cg(
    matrix: SparseMatrix,
    b: Array,
    x0: Array = None,
    *,
    rtol: float | None = None,
    maxiter: int | None = None,
    jacobi: bool = False,
    return_info: bool = False,
    device: Device = "auto",
    plan: Planning = "estimate",
) -> Array:
    """Solves A x = b for a symmetric positive definite A, and returns x where b lies.

    Raises `ConvergenceError` if it fails, so a result has always converged.

    Args:
        matrix: A sparse matrix with both its triangles, or a plan of one.
        x0: Where to start, if not at zero.
        rtol: The residual |b - A x| / |b| to reach. The default aims at 1e-8, or in float32 at 1e-5.
        jacobi: Precondition with the diagonal.
        return_info: Return x and its `Convergence`.
    """
    is_plan = hasattr(matrix, "_snapshot")
    sparse = matrix._snapshot.matrix("cg") if is_plan else as_sparse(matrix)
    b, rows = as_numbers(b), sparse.shape[0]
    place = place_of(b)
    dtype = real_type(product_type(matrix.dtype if is_plan else value_type(sparse, None), place.dtype(b)))
    b, guess = as_vector("b", b, rows, dtype), None if x0 is None else as_vector("x0", x0, rows, dtype)
    lead = sparse.place if place.gpu is None else place
    backend, x = backend_in_place(device, lead, "iteration"), place.empty((rows,), dtype)
    run = _core.Run(backend, lead.stream(), planning_for(plan), rtol, maxiter)
    solve = run.solve_f if dtype == np.float32 else run.solve_d
    outcome = solve(sparse.view(), bool(jacobi), export(b), export(guess), export(x))
    return (x, Convergence(outcome)) if return_info else x


class Ranks(Mapping[Hashable, float]):
    """From `warpfit.pagerank`: each id's rank. `array` has them all, in the order of `ids`."""

    def __init__(self, array: Array, vertices: Numbering, outcome: _core.Outcome) -> None:
        self.array = array
        self.ids = vertices.ids
        self._vertices = vertices
        self._outcome: _core.Outcome | Convergence = outcome

    @property
    def convergence(self) -> Convergence:
        if not isinstance(self._outcome, Convergence):
            self._outcome = Convergence(self._outcome)
        return self._outcome

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_outcome": self.convergence}

    def __getitem__(self, id: Hashable) -> float:
        if (vertex := self._vertices.get(id)) is None:
            raise KeyError(id)
        return float(self.array[vertex])

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self.ids)

    def __len__(self) -> int:
        return len(self.ids)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        return np.array(place_of(self.array).to_numpy(self.array), dtype, copy=copy)

    def __repr__(self) -> str:
        return f"<Ranks of {len(self)} vertices>\n{self.array}"


def by_vertex(name: str, chances: Array, graph: Graph) -> Array:
    if not isinstance(chances, Mapping):
        return None if chances is None else as_vector(name, chances, graph.vertices, np.float64)
    array = np.zeros(graph.vertices)
    array[[graph.numbering.find(id) for id in chances]] = list(chances.values())
    return array


def pagerank(
    graph: GraphLike,
    *,
    weight: str | None = "auto",
    damping: float = 0.85,
    personalization: Array = None,
    dangling: Array = None,
    tolerance: float | None = None,
    maxiter: int | None = None,
    undirected: bool = False,
    dtype: DTypeLike = np.float64,
    device: Device = "auto",
    plan: Planning = "estimate",
) -> Ranks:
    """The PageRank of each vertex. The ranks add up to 1.

    Args:
        graph, weight: As for `apsp`, but the weights of parallel edges add.
        damping: The chance of following an edge.
        personalization: Where the surfer jumps otherwise: a mapping from ids, or a number for each vertex.
        dangling: The same for where a vertex with no edge out leads. By default, as `personalization`.
        tolerance: How far one more step may move the ranks, in the 1-norm. The default aims at 1e-12, or in
            float32 at 1e-6.
        undirected: Follow each edge of a matrix or a file both ways.
    """
    arrays, dtype = as_graph(graph, weight, undirected, adds=True), real_type(dtype)
    jumps, exits = (
        by_vertex("personalization", personalization, arrays),
        by_vertex("dangling", dangling, arrays),
    )
    place = arrays.place
    backend, ranks = backend_in_place(device, place, "iteration"), place.empty((arrays.vertices,), dtype)
    run = _core.Run(backend, place.stream(), planning_for(plan), tolerance, maxiter)
    rank = run.rank_f if dtype == np.float32 else run.rank_d
    outcome = rank(arrays.view(), float(damping), export(jumps), export(exits), export(ranks))
    return Ranks(ranks, arrays.numbering, outcome)
