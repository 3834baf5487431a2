"""Which back end runs a job."""

from typing import Literal, TypeAlias

import warpfit._core as _core
from warpfit._errors import InputError
from warpfit._places import Place

Device: TypeAlias = Literal["auto", "cpu", "cuda"]

# For host input: below these the CPU is done before a GPU has the data. Small work never starts CUDA.
GPU_ENTRIES = 500_000  # Of a matrix or graph that is multiplied many times.
GPU_PATH_STEPS = 50_000_000  # Sources times the vertices and edges.
GPU_PATH_STEPS_PER_DISTANCE = 8  # With fewer, the CPU finds a distance sooner than it is copied back.
GPU_SEARCH_EDGES = 20_000_000  # For one search, which must pay for its planning.


def why_no_gpu() -> str:
    """Why no GPU can be used, or an empty string if one can. The first call starts CUDA."""
    return _core.why_no_gpu()


def has_gpu() -> bool:
    """Whether a GPU can be used."""
    return not why_no_gpu()


def backend_for(device: Device, place: Place, is_large: bool) -> object:
    if device == "auto":
        device = "cuda" if (place.gpu is not None or is_large) and has_gpu() else "cpu"
    if device not in ("cpu", "cuda"):
        raise InputError(f"device is {device!r}, but must be 'auto', 'cpu' or 'cuda'")
    return _core.Backend.cuda if device == "cuda" else _core.Backend.cpu


def is_gpu(backend: object) -> bool:
    return backend is _core.Backend.cuda
