"""Where an array lives: in which library, and on which device. It imports neither CuPy nor PyTorch."""

import math
import sys
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

import warpfit._core as _core

Array: TypeAlias = Any
"""An array of NumPy, CuPy or PyTorch."""

Native: TypeAlias = Any
"""An object of the compiled core, or of a library that has no types."""

Shortcut: TypeAlias = Callable[[Array, Array], Array]
"""Takes x, and y or None. Returns y = A x, or None if they need more care than it takes."""


class Place:
    """NumPy's arrays, and the base of the other libraries'."""

    gpu: int | None = None

    def dtype(self, array: Array) -> np.dtype[Any]:
        return array.dtype

    def adopt(self, array: Array) -> Array:
        """As an array of this place. It is already one, or is in host memory."""
        return np.asarray(array)

    def compact(self, array: Array, dtype: DTypeLike | None = None) -> Array:
        """In C order and aligned. It is copied only if it must be."""
        array = np.asarray(array, dtype, order="C")
        return array if array.flags.aligned else array.copy()

    def is_compact(self, array: Array) -> bool:
        return array.flags.c_contiguous and array.flags.aligned and array.flags.writeable

    def copy(self, array: Array) -> Array:
        return array.copy()

    def empty(self, shape: tuple[int, ...], dtype: DTypeLike) -> Array:
        _core.require_host_memory(float(math.prod(shape)) * np.dtype(dtype).itemsize, "the result")
        return np.empty(shape, dtype)

    def to_numpy(self, array: Array) -> Array:
        return np.asarray(array)

    def export(self, array: Array) -> object:
        """A compact array for one call of the core, which runs on `stream()`."""
        return array

    def stream(self) -> int:
        return 0

    def stream_owner(self) -> object:
        """What must live as long as the current stream is in use, if anything."""
        return None

    def needs_gradient(self, array: Array) -> bool:
        return False

    def note_written(self, array: Array) -> None:
        """Tells the library that the core has changed the array."""

    def shortcut(self, plan: Native, x: Array, y: Array) -> tuple[type, Shortcut] | None:
        """A quicker call of a plan for vectors like these, and the class of array that it takes."""
        dtype, x_shape, y_shape, multiply = x.dtype, x.shape, y.shape, plan.multiply

        def product(x: Array, y: Array) -> Array:
            if y is not None or x.shape != x_shape or x.dtype != dtype or not x.flags.carray:
                return None
            multiply(x, y := np.empty(y_shape, dtype), 0)
            return y

        return np.ndarray, product


HOST = Place()
ELEMENT_TYPES = {np.dtype(name): type for name, type in _core.ElementType.__members__.items()}
CORE_TYPES = frozenset(map(np.dtype, "ilILfdFD"))


def place_of(array: Array) -> Place:
    if type(array) is np.ndarray:
        return HOST
    if (cupy := sys.modules.get("cupy")) and isinstance(array, cupy.ndarray):
        from warpfit._cupy import cupy_place

        return cupy_place(array.device.id)
    if (torch := sys.modules.get("torch")) and isinstance(array, torch.Tensor):
        from warpfit._torch import torch_place

        return torch_place(array.device)
    return HOST


def export(array: Array) -> object:
    return array if array is None or type(array) is np.ndarray else place_of(array).export(array)


def as_numbers(array: Array) -> Array:
    """Compact, and in the narrowest of the core's types that holds every value. Long doubles are rounded."""
    if type(array) is np.ndarray and array.dtype in CORE_TYPES and array.flags.carray:
        return array
    place = place_of(array)
    array = place.adopt(array)
    dtype = place.dtype(array)
    if dtype.kind not in "biufc":
        raise TypeError(f"an array holds {dtype}, not numbers")
    if dtype.char in "ilILfdFD" and dtype.isnative:
        return place.compact(array)
    kind = dtype.kind if dtype.itemsize >= 4 or dtype.kind == "f" else "i"
    return place.compact(array, f"{kind}{min(max(dtype.itemsize, 4), 16 if kind == 'c' else 8)}")
