"""The arrays of a sparse matrix of SciPy, CuPy or PyTorch."""

import functools
import sys
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

import warpfit._core as _core
from warpfit._errors import InputError
from warpfit._places import Array, Native, Place, as_numbers, export, place_of

SparseMatrix: TypeAlias = Any
"""A sparse matrix or array of SciPy or CuPy, or a sparse tensor of PyTorch."""

FORMATS = dict(_core.Format.__members__)


class Sparse(NamedTuple):
    format: str
    shape: tuple[int, int]
    rows: Array  # In CSR, the offsets.
    columns: Array  # In CSC, the offsets.
    values: Array

    @property
    def place(self) -> Place:
        return place_of(self.values)

    def copy(self) -> "Sparse":
        return Sparse(self.format, self.shape, *map(self.place.copy, self[2:]))

    def view(self, transposed: bool = False, conjugated: bool = False) -> Native:
        values = self.place.compact(self.values.conj()) if conjugated else self.values
        return _core.Matrix(
            FORMATS[self.format],
            *self.shape,
            export(self.rows),
            export(self.columns),
            export(values),
            transposed,
        )


def is_tensor(matrix: object) -> bool:
    return (torch := sys.modules.get("torch")) is not None and isinstance(matrix, torch.Tensor)


def is_sparse(matrix: SparseMatrix) -> bool:
    for name in ("scipy.sparse", "cupyx.scipy.sparse"):
        if (library := sys.modules.get(name)) and library.issparse(matrix):
            return True
    return is_tensor(matrix) and "sparse" in str(matrix.layout)


def tensor_arrays(matrix: SparseMatrix) -> tuple[str, Array, Array, Array]:
    if matrix.dense_dim() > 0:
        raise InputError("the tensor has a dense dimension")
    matrix, layout = matrix.detach(), str(matrix.layout)
    if layout == "torch.sparse_csr":
        return "csr", matrix.crow_indices(), matrix.col_indices(), matrix.values()
    if layout == "torch.sparse_csc":
        return "csc", matrix.row_indices(), matrix.ccol_indices(), matrix.values()
    matrix = matrix.to_sparse_coo()
    rows, columns = matrix._indices()  # indices() refuses a tensor that may have duplicates.
    return "coo", rows, columns, matrix._values()


def matrix_arrays(matrix: SparseMatrix) -> tuple[str, Array, Array, Array]:
    if matrix.format == "coo":
        return "coo", matrix.row, matrix.col, matrix.data
    matrix = matrix if matrix.format == "csc" else matrix.tocsr()
    entries = matrix.nnz  # SciPy allows unused room after them.
    indices, values = matrix.indices[:entries], matrix.data[:entries]
    if matrix.format == "csc":
        return "csc", indices, matrix.indptr, values
    return "csr", matrix.indptr, indices, values


def as_sparse(matrix: SparseMatrix) -> Sparse:
    """Shares the arrays where the core can read them as they are."""
    if not is_sparse(matrix):
        raise TypeError(f"expected a sparse matrix of SciPy, CuPy or PyTorch, not {type(matrix).__name__}")
    if len(matrix.shape) != 2:
        raise InputError(f"a matrix has 2 dimensions, and this has {len(matrix.shape)}")
    format, *arrays = tensor_arrays(matrix) if is_tensor(matrix) else matrix_arrays(matrix)
    return Sparse(format, (int(matrix.shape[0]), int(matrix.shape[1])), *map(as_numbers, arrays))


def value_type(matrix: Sparse, dtype: DTypeLike | None) -> np.dtype[Any]:
    if dtype is None:
        own = matrix.place.dtype(matrix.values)
        return own if own.kind in "fc" else np.dtype(np.float64)
    if np.dtype(dtype).char not in "fdFD":
        raise InputError(f"dtype is {np.dtype(dtype)}, but must be float32, float64, complex64 or complex128")
    return np.dtype(np.dtype(dtype).char)


@functools.cache
def product_type(matrix: np.dtype[Any], vector: np.dtype[Any]) -> np.dtype[Any]:
    """As NumPy promotes, but with at most double precision."""
    if vector.kind not in "biufc":
        raise TypeError(f"x holds {vector}, not numbers")
    dtype = np.promote_types(matrix, vector)
    return np.dtype({"g": "d", "G": "D"}.get(dtype.char, dtype.char))
