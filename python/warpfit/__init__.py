"""Sparse products, shortest paths and searches, planned for the GPU or the CPU.

Results stay where the inputs live: host in, host out; device in, device out, on the caller's stream.
"""

import warpfit._core as _core
from warpfit import csgraph
from warpfit._advise import Advice, LaunchShape, Reason, advise
from warpfit._chain import Chain, chain, multi_dot
from warpfit._devices import has_gpu, why_no_gpu
from warpfit._errors import (
    ConvergenceError,
    DeviceError,
    Error,
    InputError,
    LimitError,
    NegativeCycleError,
    WeightError,
)
from warpfit._explanation import Candidate, Explanation
from warpfit._graph import Graph
from warpfit._iterate import Convergence, Ranks, cg, pagerank
from warpfit._launch import LaunchOptions
from warpfit._operator import Operator, plan
from warpfit._paths import Distances, Search, apsp, bfs
from warpfit._read import read, read_graph
from warpfit._scalar import Architecture, ScalarStudy, Simulation, UniformCounts, scalar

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
    "Graph",
    "InputError",
    "LaunchOptions",
    "LaunchShape",
    "LimitError",
    "NegativeCycleError",
    "Operator",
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
    "cg",
    "chain",
    "csgraph",
    "has_gpu",
    "multi_dot",
    "pagerank",
    "plan",
    "read",
    "read_graph",
    "scalar",
    "why_no_gpu",
]
