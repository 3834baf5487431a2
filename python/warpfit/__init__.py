"""Sparse products, shortest paths and searches, planned for the GPU or the CPU.

Results stay where the inputs live: host in, host out; device in, device out, on the caller's stream.
"""

import importlib
from typing import TYPE_CHECKING

import warpfit._core as _core
from warpfit._advise import Advice, LaunchShape, Reason, advise
from warpfit._chain import Chain, chain, multi_dot
from warpfit._devices import has_gpu, why_no_gpu
from warpfit._errors import ConvergenceError, DeviceError, Error, InputError, LimitError, WeightError
from warpfit._explanation import Candidate, Explanation
from warpfit._graph import Graph
from warpfit._iterate import Convergence, Ranks, cg, pagerank
from warpfit._launch import LaunchOptions
from warpfit._model import Forecast, Profile, calibrate, card_names, forecast, profile
from warpfit._paths import Distances, Search, apsp, bfs
from warpfit._read import read, read_graph
from warpfit._scalar import Architecture, ScalarStudy, Simulation, UniformCounts, scalar

# These import SciPy, which takes several times as long as all the rest, and so wait until they are used.
_DEFERRED = {
    "csgraph": "csgraph",
    "NegativeCycleError": "_cycle",
    "Operator": "_operator",
    "plan": "_operator",
}
if TYPE_CHECKING:
    from warpfit import csgraph
    from warpfit._cycle import NegativeCycleError
    from warpfit._operator import Operator, plan
else:

    def __getattr__(name: str) -> object:
        if name not in _DEFERRED:
            raise AttributeError(f"module 'warpfit' has no attribute {name!r}")
        module = importlib.import_module(f"warpfit.{_DEFERRED[name]}")
        return globals().setdefault(name, getattr(module, name, module))

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]


__version__: str = _core.version
__all__ = [
    "Advice",
    "Architecture",
    "Candidate",
    "Chain",
    "Convergence",
    "ConvergenceError",
    "DeviceError",
    "Distances",
    "Error",
    "Explanation",
    "Forecast",
    "Graph",
    "InputError",
    "LaunchOptions",
    "LaunchShape",
    "LimitError",
    "NegativeCycleError",
    "Operator",
    "Profile",
    "Ranks",
    "Reason",
    "ScalarStudy",
    "Search",
    "Simulation",
    "UniformCounts",
    "WeightError",
    "advise",
    "apsp",
    "bfs",
    "calibrate",
    "card_names",
    "cg",
    "chain",
    "csgraph",
    "forecast",
    "has_gpu",
    "multi_dot",
    "pagerank",
    "plan",
    "profile",
    "read",
    "read_graph",
    "scalar",
    "why_no_gpu",
]
