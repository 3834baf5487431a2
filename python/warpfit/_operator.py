"""The sparse product, as a LinearOperator."""

import numpy as np
from numpy.typing import DTypeLike
from scipy.sparse import issparse
from scipy.sparse.linalg import LinearOperator

import warpfit._core as _core
from warpfit._devices import Device, Planning, backend_for, has_gpu, planning_for
from warpfit._errors import InputError
from warpfit._explanation import Explanation, explanation_of
from warpfit._places import HOST, Array, Native, Place, place_of
from warpfit._snapshot import PLAIN, Orientation, Snapshot
from warpfit._sparse import SparseMatrix, as_sparse, product_type, value_type

# A host matrix will meet host vectors, which a GPU must copy in and out on every product.
GPU_ENTRIES = 500_000
GPU_ENTRIES_PER_ELEMENT = 8


class Operator(LinearOperator):
    """A planned matrix, from `warpfit.plan`. It multiplies arrays of NumPy, CuPy and PyTorch."""

    def __init__(self, snapshot: Snapshot, orientation: Orientation = PLAIN) -> None:
        super().__init__(snapshot.dtype, snapshot.shape[:: -1 if orientation.transposed else 1])
        self._snapshot = snapshot
        self._orientation = orientation
        self._shortcuts = snapshot.shortcuts[orientation]
        self._turns: dict[bool, Operator] = {}

    @property
    def nnz(self) -> int:
        """The number of stored entries."""
        return self._snapshot.entries

    @property
    def device(self) -> str:
        """Where products run: "cpu" or "cuda"."""
        return self._snapshot.backend.name

    def matvec(self, x: Array, out: Array = None) -> Array:
        """A x, for a vector or the columns of a matrix. The result is of x's library and on its device.

        `out` gets the result, and must have its shape and type. On a GPU the product is queued on the
        current stream.
        """
        shortcut = self._shortcuts.get(type(x))
        if shortcut is not None and (y := shortcut(x, out)) is not None:
            return y
        return self._product(x, out)

    def rmatvec(self, x: Array, out: Array = None) -> Array:
        """The product with the conjugate transpose."""
        return self._adjoint().matvec(x, out)

    matmat = _matvec = _matmat = matvec
    rmatmat = _rmatvec = _rmatmat = rmatvec

    def dot(self, x: Array) -> Array:
        """As `matvec` for an array. With a number or another operator it gives an operator."""
        if type(x) in self._shortcuts or not (isinstance(x, LinearOperator) or np.isscalar(x)):
            return self.matvec(x)
        return super().dot(x)

    def __matmul__(self, x: Array) -> Array:
        return (
            self.matvec(x) if type(x) in self._shortcuts or type(x) is np.ndarray else super().__matmul__(x)
        )

    def __rmatmul__(self, x: Array) -> Array:
        if isinstance(x, LinearOperator) or np.isscalar(x):
            return super().__rmatmul__(x)
        x = place_of(x).adopt(x)
        return self._transpose().matvec(x) if x.ndim < 2 else self._transpose().matvec(x.T).T

    def update(self, values: Array) -> None:
        """Replaces the values and keeps the pattern. They follow the planned matrix's `data`."""
        if self._orientation.conjugated:
            raise InputError("update the planned matrix, not its conjugate")
        self._snapshot.update(values)

    def explain(self) -> Explanation:
        """The candidates that were weighed, and why one was chosen."""
        return explanation_of(self._snapshot.plan(self.dtype, self._orientation))

    def _repr_html_(self) -> str:
        size = f"{self.shape[0]:,} × {self.shape[1]:,}, {self.nnz:,} entries of {self.dtype}"
        return f"<p>{size}</p>{self.explain()._repr_html_()}"

    def _transpose(self) -> "Operator":
        return self._turned(conjugate=False)

    def _adjoint(self) -> "Operator":
        return self._turned(conjugate=self.dtype.kind == "c")

    def _turned(self, conjugate: bool) -> "Operator":
        if conjugate not in self._turns:
            transposed, conjugated = self._orientation
            self._turns[conjugate] = Operator(
                self._snapshot, Orientation(not transposed, conjugated != conjugate)
            )
        return self._turns[conjugate]

    def _product(self, x: Array, out: Array) -> Array:
        place = place_of(x)
        if issparse(x):
            raise TypeError("x is sparse, and a plan multiplies only dense arrays")
        x = place.adopt(x)
        if x.ndim not in (1, 2) or x.shape[0] != self.shape[1]:
            raise InputError(f"x has shape {tuple(x.shape)}, but the matrix has shape {self.shape}")
        dtype = product_type(self.dtype, place.dtype(x))
        x, shape = place.compact(x, dtype), (self.shape[0], *x.shape[1:])
        if out is not None:
            check_out(out, x, shape, place)
        elif place.needs_gradient(x):
            return self._differentiable_product(x)
        is_direct = out is not None and place.is_compact(out)
        y = out if is_direct else place.empty(shape, dtype)
        if 0 not in shape:
            self._multiply(self._snapshot.plan(dtype, self._orientation), x, y, place)
        if is_direct:
            place.note_written(out)
        elif out is not None:
            out[...] = y
        return y if out is None else out

    def _multiply(self, plan: Native, x: Array, y: Array, place: Place) -> None:
        plan.multiply(place.export(x), place.export(y), place.stream())
        has_shortcut = x.ndim == 1 and (place is HOST or self._snapshot.backend is _core.Backend.cuda)
        if has_shortcut and (found := place.shortcut(plan, x, y)):
            self._shortcuts[found[0]] = found[1]

    def _differentiable_product(self, x: Array) -> Array:
        from warpfit._torch import LinearMap

        updates = self._snapshot.updates

        def adjoint(gradient: Array) -> Array:
            if self._snapshot.updates != updates:
                raise InputError("the matrix was updated between a product and its backward pass")
            return self.rmatvec(gradient)

        return LinearMap.apply(x, self.matvec, adjoint)


def check_out(out: Array, x: Array, shape: tuple[int, ...], place: Place) -> None:
    if place_of(out) is not place or not hasattr(out, "dtype"):
        raise InputError("out must be an array of x's library, on x's device")
    if tuple(out.shape) != shape or out.dtype != x.dtype:
        raise InputError(f"out is {tuple(out.shape)} of {out.dtype}, but the result is {shape} of {x.dtype}")
    if place.needs_gradient(x) or place.needs_gradient(out):
        raise InputError("out cannot be used where a gradient is needed")


def plan(
    matrix: SparseMatrix,
    *,
    dtype: DTypeLike | None = None,
    device: Device = "auto",
    plan: Planning = "estimate",
    updatable: bool = False,
    keep: bool = True,
    products: int = 0,
    candidate: str = "",
) -> Operator:
    """Lays out a snapshot of a sparse matrix of SciPy, CuPy or PyTorch for many products.

    Args:
        dtype: What products are computed in. By default the matrix's type, and float64 for integers.
        device: Where they run. "auto" is a GPU for a matrix that is on one or is large.
        plan: With "measure", also time the candidates that the model cannot tell apart.
        updatable: Prepare for `update`. Without it, the first update plans again.
        keep: Keep a copy of the matrix, from which the transpose or a wider type is planned on first use.
        products: How many products will follow, so that planning pays off. 0 is many.
        candidate: Take the cheapest candidate whose name starts with these words.
    """
    sparse = as_sparse(matrix)
    if device == "auto" and sparse.place.gpu is None:
        is_large = len(sparse.values) >= max(GPU_ENTRIES, GPU_ENTRIES_PER_ELEMENT * sum(sparse.shape))
        device = "cuda" if is_large and has_gpu() else "cpu"
    backend = backend_for(device, sparse.place)
    dtype = value_type(sparse, dtype)
    return Operator(
        Snapshot(
            sparse,
            dtype,
            backend,
            planning_for(plan),
            updatable=updatable,
            keep=keep,
            products=products,
            candidate=candidate,
        )
    )
