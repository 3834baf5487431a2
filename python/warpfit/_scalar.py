"""The uniform work in a user's kernel, and what a scalar pipeline would gain on it."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from typing import Any, Literal, NamedTuple, Unpack

import warpfit._core as _core
from warpfit._advise import Reason, reasons_of
from warpfit._errors import choose
from warpfit._explanation import html_table
from warpfit._launch import Extents, Kernel, LaunchOptions, launch_of, without_folder
from warpfit._places import Native


class Architecture(NamedTuple):
    """An H100's multiprocessor, and what may be changed in it."""

    unit: Literal["none", "integer", "full"] = "integer"
    scheduler: Literal["round_robin", "greedy_then_oldest", "scalar_aware"] = "greedy_then_oldest"
    dual_dispatch: bool = False
    warp_size: int = 32
    sub_warps: bool = False


HOPPER_AND_FULL = (Architecture(), Architecture("full", "scalar_aware", dual_dispatch=True))


@dataclass(frozen=True)
class Simulation:
    """Cycles are the busiest multiprocessor's. Energy is an estimate, fit only for comparisons."""

    cycles: float
    time_us: float
    vector_instructions: float
    scalar_instructions: float
    pipelines: dict[str, float]  # The share of cycles in which each is busy.
    stalls: dict[str, float]  # The share of the cycles that warps wait, by cause.
    energy_uj: dict[str, float]


@dataclass(frozen=True)
class UniformCounts:
    """Executed PTX instructions of warps, in the whole launch."""

    executed: float
    proved: float  # Uniform for any input.
    affine: float  # Proved affine in the lane, and not uniform.
    uniform: float  # Uniform with this input. It includes `proved`.

    @property
    def uniform_share(self) -> float:
        return self.uniform / self.executed if self.executed else 0.0


@dataclass(frozen=True, repr=False)
class ScalarStudy(UniformCounts):
    """From `warpfit.scalar`."""

    registers: int
    freed_registers: int  # Those that a full scalar file would hold once for a warp.
    lines: dict[str, UniformCounts]  # By place, such as "kernel.cu:12".
    advice: list[Reason]
    simulations: dict[Architecture, Simulation]
    notes: list[str]

    def __repr__(self) -> str:
        share = f"{self.uniform_share:.0%} of {self.executed:,.0f} executed instructions are uniform"
        times = (f"{run.time_us:.1f} us on {design}" for design, run in self.simulations.items())
        return "\n".join([share, *times, *map(str, self.advice), *self.notes])

    def _repr_html_(self) -> str:
        rows = [
            (place, round(line.executed), f"{line.uniform_share:.0%}") for place, line in self.lines.items()
        ]
        return (
            f"<pre>{escape(repr(self))}</pre>{html_table('By line', ('Place', 'Executed', 'Uniform'), rows)}"
        )


def fields_of(found: Native, record: type) -> dict[str, Any]:
    return {name: getattr(found, name) for name in record.__annotations__}


def to_native(design: Architecture) -> Native:
    unit = choose("unit", design.unit, _core.ScalarUnit.__members__)
    return _core.Architecture(
        unit, choose("scheduler", design.scheduler, _core.WarpScheduler.__members__), *design[2:]
    )


def scalar(
    source: Kernel,
    size: Extents,
    block: Extents,
    *,
    architectures: Sequence[Architecture] = HOPPER_AND_FULL,
    **options: Unpack[LaunchOptions],
) -> ScalarStudy:
    """Counts a kernel's uniform instructions, and simulates it on each architecture. See `advise`."""
    with launch_of(source, size, block, options) as launch:
        found = _core.study_scalar(launch, list(map(to_native, architectures)))
    runs = (Simulation(**fields_of(run, Simulation)) for run in found.simulations)
    return ScalarStudy(
        **fields_of(found, UniformCounts),
        registers=found.registers,
        freed_registers=found.freed_registers,
        lines={
            without_folder(line.place): UniformCounts(**fields_of(line, UniformCounts))
            for line in found.lines
        },
        advice=reasons_of(found.advice),
        simulations=dict(zip(architectures, runs, strict=True)),
        notes=list(map(without_folder, found.notes)),
    )
