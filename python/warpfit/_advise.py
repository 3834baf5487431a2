"""The best block shape for a user's kernel."""

from dataclasses import dataclass
from html import escape
from typing import Any, NamedTuple, Unpack

import warpfit._core as _core
from warpfit._devices import Device, backend_for
from warpfit._explanation import html_table
from warpfit._launch import Extents, Kernel, LaunchOptions, launch_of, without_folder
from warpfit._places import HOST, Native

SHAPES_SHOWN = 8


class Reason(NamedTuple):
    cause: str
    place: str  # "kernel.cu:12", or empty if it is the launch's as a whole.
    text: str

    def __str__(self) -> str:
        return f"{self.cause}{self.place and ' at '}{self.place}: {self.text}"


@dataclass(frozen=True)
class LaunchShape:
    """All that changes together, and the model's time for it."""

    block: tuple[int, int, int]
    grid: tuple[int, int, int]
    shared_bytes: int
    macros: dict[str, int]
    low_us: float
    high_us: float
    measured_us: float | None
    objection: str  # Why it is not advised, however fast.


@dataclass(frozen=True, repr=False)
class Advice(LaunchShape):
    """From `warpfit.advise`. Its own fields are the advised shape, which may be the `current` one."""

    device: str
    launch_line: str
    current: LaunchShape
    shapes: list[LaunchShape]  # All that were weighed, from the best ranked down.
    reasons: list[Reason]  # What the advised shape does better.
    remaining: list[Reason]  # What it still does badly.
    check: str  # How its outputs were compared, or why the shape in use is kept.
    notes: list[str]

    def __repr__(self) -> str:
        times = f"{self.low_us:.1f} to {self.high_us:.1f} us on {self.device}"
        macros = [f"#define {name} {value}" for name, value in self.macros.items()]
        remaining = [f"remaining {reason}" for reason in self.remaining]
        lines = [
            *macros,
            self.launch_line,
            times,
            *map(str, self.reasons),
            *remaining,
            self.check,
            *self.notes,
        ]
        return "\n".join(filter(None, lines))

    def _repr_html_(self) -> str:
        header = ("Block", "From, µs", "To, µs", "Measured, µs", "Objection")
        rows = [
            (shape.block, shape.low_us, shape.high_us, shape.measured_us or "", shape.objection)
            for shape in (self.current, *self.shapes[:SHAPES_SHOWN])
        ]
        return f"<pre>{escape(repr(self))}</pre>{html_table('The shape in use, then the best', header, rows)}"


def shape_fields(shape: Native) -> dict[str, Any]:
    fields = {name: getattr(shape, name) for name in LaunchShape.__annotations__}
    return fields | {
        "block": tuple(shape.block),
        "grid": tuple(shape.grid),
        "objection": without_folder(shape.objection),
        "measured_us": shape.measured_us or None,
    }


def reasons_of(reasons: Native) -> list[Reason]:
    return [
        Reason(reason.cause, without_folder(reason.place), without_folder(reason.text)) for reason in reasons
    ]


def advise(
    source: Kernel,
    size: Extents,
    block: Extents,
    *,
    trials: int = 0,
    device: Device = "auto",
    **options: Unpack[LaunchOptions],
) -> Advice:
    """The best block shape for a kernel of your own. It runs nvcc, and needs no GPU.

    Args:
        source: CUDA source or PTX, as text or the path of a file, or a `cupy.RawKernel`.
        size: The launch, in threads.
        block: The shape in use today.
        trials: Time so many of the best-ranked shapes on the GPU, and compare their outputs.
        device: The card to advise for. With "cpu", or no GPU, it is an H100.
        options: `args`, and the rest of `LaunchOptions`.
    """
    with launch_of(source, size, block, options) as launch:
        found = _core.advise(launch, backend_for(device, HOST), trials)
    return Advice(
        **shape_fields(found),
        device=found.device,
        launch_line=found.launch_line,
        current=LaunchShape(**shape_fields(found.current)),
        shapes=[LaunchShape(**shape_fields(shape)) for shape in found.shapes],
        reasons=reasons_of(found.reasons),
        remaining=reasons_of(found.remaining),
        check=without_folder(found.check),
        notes=list(map(without_folder, found.notes)),
    )
