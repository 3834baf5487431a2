"""CuPy's arrays."""

import functools

import cupy
from numpy.typing import DTypeLike

from warpfit._errors import DeviceError
from warpfit._places import Array, Native, Place, Shortcut


class CupyPlace(Place):
    def __init__(self, gpu: int) -> None:
        self.gpu = gpu

    def adopt(self, array: Array) -> Array:
        return cupy.asarray(array)

    def compact(self, array: Array, dtype: DTypeLike | None = None) -> Array:
        return cupy.asarray(array, dtype, order="C")

    def is_compact(self, array: Array) -> bool:
        return array.flags.c_contiguous

    def empty(self, shape: tuple[int, ...], dtype: DTypeLike) -> Array:
        return cupy.empty(shape, dtype)

    def to_numpy(self, array: Array) -> Array:
        return array.get()

    def export(self, array: Array) -> object:
        return array.__dlpack__(stream=-1)  # The work goes on CuPy's own stream, so nothing need wait.

    def stream(self) -> int:
        if (current := cupy.cuda.get_device_id()) != self.gpu:
            raise DeviceError(f"an array is on GPU {self.gpu}, but GPU {current} is current")
        return cupy.cuda.get_current_stream().ptr

    def stream_owner(self) -> object:
        return cupy.cuda.get_current_stream()

    def shortcut(self, plan: Native, x: Array, y: Array) -> tuple[type, Shortcut]:
        gpu, dtype, x_shape, y_shape, strides = self.gpu, x.dtype, x.shape, y.shape, (x.itemsize,)
        multiply, current_stream, ndarray = plan.multiply_at, cupy.cuda.get_current_stream, cupy.ndarray

        def product(x: Array, y: Array) -> Array:
            if x.shape != x_shape or x.dtype != dtype or x.strides != strides:
                return None
            if y is None:
                y = ndarray(y_shape, dtype)
            elif type(y) is not ndarray or y.shape != y_shape or y.dtype != dtype or y.strides != strides:
                return None
            source, target = x.data, y.data
            if source.device_id != gpu or target.device_id != gpu:
                return None
            multiply(source.ptr, target.ptr, current_stream(gpu).ptr)
            return y

        return ndarray, product


cupy_place = functools.cache(CupyPlace)
