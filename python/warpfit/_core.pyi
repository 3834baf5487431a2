"""The compiled core. An array comes by DLPack or the buffer protocol, and a stream is its address."""

import enum
import os
from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import Any, TypeAlias

from numpy.typing import NDArray

_Array: TypeAlias = object
_Path: TypeAlias = str | os.PathLike[str]

version: str

def why_no_gpu() -> str: ...
def require_host_memory(size: float, what: str, /) -> None: ...
def order_chain(dimensions: _Array, /) -> tuple[str, str, list[tuple[int, int, int]]]: ...

class Format(enum.Enum):
    csr = ...
    csc = ...
    coo = ...

class Backend(enum.Enum):
    auto = ...
    cpu = ...
    cuda = ...

class ElementType(enum.Enum):
    float64 = ...
    float32 = ...
    int64 = ...
    int32 = ...
    complex128 = ...
    complex64 = ...

class Planning(enum.Enum):
    estimate = ...
    measure = ...

class Matrix:
    def __init__(
        self,
        format: Format,
        rows: int,
        columns: int,
        row_indices: _Array,
        column_indices: _Array,
        values: _Array,
        transpose: bool,
        /,
    ) -> None: ...

class Graph:
    def __init__(
        self,
        format: Format,
        vertices: int,
        starts: _Array,
        ends: _Array,
        directed: bool,
        terminals: _Array,
        weights: _Array,
        /,
    ) -> None: ...

# Products, by NumPy's letter for the type.

class _SpmvPlan:
    def __init__(
        self,
        matrix: Matrix,
        backend: Backend,
        stream: int,
        planning: Planning,
        updatable: bool,
        products: int,
        candidate: str,
        /,
    ) -> None: ...
    def multiply(self, x: _Array, y: _Array, stream: int, /) -> None: ...
    def multiply_at(self, x: int, y: int, stream: int, /) -> None: ...
    def update(self, values: _Array, stream: int, /) -> None: ...
    def explain(self) -> dict[str, Any]: ...

class SpmvPlan_f(_SpmvPlan): ...
class SpmvPlan_d(_SpmvPlan): ...
class SpmvPlan_F(_SpmvPlan): ...
class SpmvPlan_D(_SpmvPlan): ...

# Paths and searches.

class ApspPlan:
    def __init__(
        self,
        graph: Graph,
        backend: Backend,
        stream: int,
        planning: Planning,
        type: ElementType,
        sources: _Array,
        targets: _Array,
        limit: float,
        /,
    ) -> None: ...
    def fill(self, distances: _Array, predecessors: _Array, none: int, stream: int, /) -> None: ...
    def hold(self, owner: object, /) -> None: ...
    def route(self, source: int, target: int, /) -> tuple[list[int], float]: ...
    def explain(self) -> dict[str, Any]: ...

class BfsPlan:
    def __init__(self, graph: Graph, backend: Backend, stream: int, planning: Planning, /) -> None: ...
    def search(
        self, sources: _Array, levels: _Array, parents: _Array, limit: int, stream: int, /
    ) -> None: ...
    def explain(self) -> dict[str, Any]: ...

def is_better_unplanned(searches: int, vertices: int, edges: int, /) -> bool: ...
def search_unplanned(
    graph: Graph, sources: _Array, limit: float, nearest: bool, distances: _Array, predecessors: _Array, /
) -> bool: ...
def queue_order(graph: Graph, source: int, order: _Array, parents: _Array, /) -> int: ...

# Iterations.

class Outcome:
    iterations: int
    residual: float
    history: list[float]
    def explain(self) -> dict[str, Any]: ...

class Run:
    def __init__(
        self, backend: Backend, stream: int, planning: Planning, tolerance: float | None, most: int | None, /
    ) -> None: ...
    def solve_f(self, matrix: Matrix, jacobi: bool, b: _Array, guess: _Array, x: _Array, /) -> Outcome: ...
    def rank_f(
        self, graph: Graph, damping: float, jumps: _Array, exits: _Array, ranks: _Array, /
    ) -> Outcome: ...
    solve_d = solve_f
    rank_d = rank_f

# Profiles and forecasts.

class DeviceProfile:
    device: str
    source: str
    warning: str
    figures: dict[str, float]

class Calibration:
    profile: DeviceProfile
    path: Path

class Forecast:
    peak_bytes: float
    available_bytes: float
    def explain(self) -> dict[str, Any]: ...

def profile_in_use(backend: Backend, /) -> DeviceProfile: ...
def profile_of_card(name: str, /) -> DeviceProfile: ...
def read_profile(path: _Path, /) -> DeviceProfile: ...
def card_names() -> list[str]: ...
def calibrate(backend: Backend, /) -> Calibration: ...
def forecast_spmv(card: DeviceProfile, matrix: Matrix, type: ElementType, /) -> Forecast: ...
def forecast_cg(card: DeviceProfile, matrix: Matrix, type: ElementType, /) -> Forecast: ...
def forecast_pagerank(card: DeviceProfile, graph: Graph, type: ElementType, /) -> Forecast: ...
def forecast_bfs(card: DeviceProfile, graph: Graph, /) -> Forecast: ...
def forecast_apsp(
    card: DeviceProfile, graph: Graph, type: ElementType, sources: _Array, targets: _Array, limit: float, /
) -> Forecast: ...

# NetworkX's dictionaries.

class Parallel(enum.Enum):
    none = ...
    lightest = ...
    sum = ...

def counts_from_zero(nodes: list[Hashable], /) -> bool: ...
def neighbours_of(
    rows: list[Any], places: dict[Hashable, int] | None, /
) -> tuple[NDArray[Any], NDArray[Any]]: ...
def weights_of(
    rows: list[Any], name: Hashable, parallel: Parallel, count: int, /
) -> tuple[NDArray[Any], bool, int, int] | None: ...
def routes_of(
    ids: list[Hashable], predecessors: _Array, order: _Array, /
) -> dict[Hashable, list[Hashable]]: ...

# Files.

class GraphFormat(enum.Enum):
    auto = ...
    edges = ...
    dimacs = ...
    metis = ...
    matrix = ...
    tntp = ...

Zero = enum.Enum("Zero", ["refuse", "edge", "no-edge"])

class GraphOptions:
    def __init__(
        self,
        format: GraphFormat,
        undirected: bool,
        weighted: bool,
        start: str,
        end: str,
        weight: str,
        header: bool | None,
        zero: Zero,
        /,
    ) -> None: ...

def is_matrix(data: bytes, /) -> bool: ...
def read_matrix(
    data: bytes, name: str, /
) -> tuple[tuple[int, int], NDArray[Any], NDArray[Any], NDArray[Any], bool]: ...
def read_graph(data: bytes, name: str, options: GraphOptions, /) -> dict[str, Any]: ...

# Users' kernels.

class KernelLaunch:
    file: _Path
    kernel: str
    size: Sequence[int]
    block: Sequence[int]
    grid: str
    shared: str
    macros: Sequence[str]
    defines: Sequence[str]
    include_folders: Sequence[_Path]
    def add_argument(self, name: str, value: str, data: bytes | None, /) -> None: ...

class LaunchShape:
    block: list[int]
    grid: list[int]
    shared_bytes: int
    macros: dict[str, int]
    low_us: float
    high_us: float
    measured_us: float
    objection: str

class Reason:
    cause: str
    place: str
    text: str

class Advice(LaunchShape):
    device: str
    launch_line: str
    current: LaunchShape
    shapes: list[LaunchShape]
    reasons: list[Reason]
    remaining: list[Reason]
    check: str
    notes: list[str]

def advise(launch: KernelLaunch, backend: Backend, trials: int, /) -> Advice: ...

class ScalarUnit(enum.Enum):
    none = ...
    integer = ...
    full = ...

class WarpScheduler(enum.Enum):
    round_robin = ...
    greedy_then_oldest = ...
    scalar_aware = ...

class Architecture:
    def __init__(
        self,
        unit: ScalarUnit,
        scheduler: WarpScheduler,
        dual_dispatch: bool,
        warp_size: int,
        sub_warps: bool,
        /,
    ) -> None: ...

class Simulation:
    cycles: float
    time_us: float
    vector_instructions: float
    scalar_instructions: float
    pipelines: dict[str, float]
    stalls: dict[str, float]
    energy_uj: dict[str, float]

class UniformCounts:
    executed: float
    proved: float
    affine: float
    uniform: float

class SourceLine(UniformCounts):
    place: str

class ScalarAdvice:
    cause: str
    place: str
    text: str

class ScalarStudy(UniformCounts):
    registers: int
    freed_registers: int
    lines: list[SourceLine]
    advice: list[ScalarAdvice]
    simulations: list[Simulation]
    notes: list[str]

def study_scalar(launch: KernelLaunch, architectures: Sequence[Architecture], /) -> ScalarStudy: ...
