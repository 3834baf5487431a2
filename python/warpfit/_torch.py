"""PyTorch's tensors, and the gradient of a product."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from numpy.typing import DTypeLike

from warpfit._errors import DeviceError
from warpfit._places import HOST, Array, Native, Place, Shortcut


@functools.cache
def numpy_dtype(dtype: Native) -> np.dtype[Any]:
    """float16 stands for bfloat16 too: both are widened to float32 before the core sees them."""
    return np.dtype("float16" if dtype is torch.bfloat16 else str(dtype).removeprefix("torch."))


@functools.cache
def torch_dtype(dtype: np.dtype[Any]) -> Native:
    return getattr(torch, dtype.name)


class TorchPlace(Place):
    def __init__(self, device: Native) -> None:
        if device.type not in ("cpu", "cuda"):
            raise DeviceError(f"a tensor is on {device}, but only cpu and cuda can be read")
        self.device = device
        self.gpu = device.index if device.type == "cuda" else None

    def dtype(self, array: Array) -> np.dtype[Any]:
        return numpy_dtype(array.dtype)

    def adopt(self, array: Array) -> Array:
        return (
            array if isinstance(array, torch.Tensor) else torch.tensor(np.asarray(array), device=self.device)
        )

    def compact(self, array: Array, dtype: DTypeLike | None = None) -> Array:
        array = self.adopt(array)
        typed = array if dtype is None else array.to(torch_dtype(np.dtype(dtype)))
        return typed.resolve_conj().resolve_neg().contiguous()

    def is_compact(self, array: Array) -> bool:
        return array.is_contiguous() and not array.is_conj() and not array.is_neg()

    def copy(self, array: Array) -> Array:
        return array.detach().clone()

    def empty(self, shape: tuple[int, ...], dtype: DTypeLike) -> Array:
        if self.gpu is None:
            return torch.from_numpy(HOST.empty(shape, dtype))
        return torch.empty(shape, dtype=torch_dtype(np.dtype(dtype)), device=self.device)

    def to_numpy(self, array: Array) -> Array:
        return array.numpy(force=True)

    def export(self, array: Array) -> object:
        return torch.to_dlpack(array.detach())

    def stream(self) -> int:
        if self.gpu is None:
            return 0
        if (current := torch.cuda.current_device()) != self.gpu:
            raise DeviceError(f"a tensor is on GPU {self.gpu}, but GPU {current} is current")
        return torch.cuda.current_stream().cuda_stream

    def needs_gradient(self, array: Array) -> bool:
        return array.requires_grad and torch.is_grad_enabled()

    def note_written(self, array: Array) -> None:
        torch.autograd.graph.increment_version(array)

    def shortcut(self, plan: Native, x: Array, y: Array) -> tuple[type, Shortcut] | None:
        # The public call builds a Stream object, which takes longer than the launch.
        current_stream = getattr(torch._C, "_cuda_getCurrentRawStream", None)
        if self.gpu is None or current_stream is None:
            return None
        gpu, dtype, x_shape, y_shape = self.gpu, x.dtype, x.shape, y.shape
        multiply, tensor, note_written = (
            plan.multiply_at,
            torch.Tensor,
            torch.autograd.graph.increment_version,
        )
        is_complex, rows = dtype.is_complex, len(y)

        def suits(vector: Array, shape: tuple[int, ...]) -> bool:
            return (
                vector.shape == shape
                and vector.dtype is dtype
                and vector.get_device() == gpu
                and vector.is_contiguous()
                and not vector.requires_grad
                and not (vector.is_conj() if is_complex else vector.is_neg())
            )

        def product(x: Array, y: Array) -> Array:
            if not suits(x, x_shape):
                return None
            if y is None:
                y = x.new_empty(rows)
            elif type(y) is tensor and suits(y, y_shape):
                note_written(y)
            else:
                return None
            multiply(x.data_ptr(), y.data_ptr(), current_stream(gpu))
            return y

        return tensor, product


torch_place = functools.cache(TorchPlace)


class LinearMap(torch.autograd.Function):
    """y = forward(x), whose gradient is adjoint(the gradient of y)."""

    @staticmethod
    def forward(
        context: Native, x: Array, forward: Callable[[Array], Array], adjoint: Callable[[Array], Array]
    ) -> Array:
        context.adjoint = adjoint
        return forward(x)

    @staticmethod
    def backward(context: Native, gradient: Array) -> tuple[Array, None, None]:
        return context.adjoint(gradient), None, None
