"""Which back end runs a job, and how it is planned."""

from typing import Literal, TypeAlias

import warpfit._core as _core
from warpfit._errors import InputError, choose
from warpfit._places import Place

Device: TypeAlias = Literal["auto", "cpu", "cuda"]
Planning: TypeAlias = Literal["estimate", "measure"]

BACKENDS = dict(_core.Backend.__members__)
PLANNINGS = dict(_core.Planning.__members__)


def why_no_gpu() -> str:
    """Why no GPU can be used, or an empty string if one can. The first call starts CUDA."""
    return _core.why_no_gpu()


def has_gpu() -> bool:
    """Whether a GPU can be used."""
    return not why_no_gpu()


def backend_for(device: Device, place: Place) -> _core.Backend:
    """For input in host memory, "auto" leaves it to the core, which starts CUDA only where that pays."""
    return choose("device", "cuda" if device == "auto" and place.gpu is not None else device, BACKENDS)


def backend_in_place(device: Device, place: Place, work: str) -> _core.Backend:
    """For work whose results the CPU cannot deliver to a GPU."""
    if device == "cpu" and place.gpu is not None:
        raise InputError(f"the input is on a GPU, so the {work} must run there")
    return backend_for(device, place)


def planning_for(plan: Planning) -> _core.Planning:
    return choose("plan", plan, PLANNINGS)
