"""What a plan knows about itself, as text and for a notebook."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape
from typing import NamedTuple

from warpfit._places import Native


def html_table(caption: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    def line(tag: str, cells: Sequence[object]) -> str:
        texts = (f"{cell:,.1f}" if isinstance(cell, float) else escape(str(cell)) for cell in cells)
        return "<tr>" + "".join(f"<{tag}>{text}</{tag}>" for text in texts) + "</tr>"

    body = "".join(line("td", row) for row in rows)
    return f"<table><caption>{escape(caption)}</caption>{line('th', header)}{body}</table>"


class Candidate(NamedTuple):
    """One algorithm with its layout, and the model's time for a run."""

    name: str
    low_us: float
    high_us: float
    limit: str
    setup_us: float
    measured_us: float  # 0 unless it was timed.


@dataclass(frozen=True, repr=False)
class Explanation:
    """What the planner saw, what it weighed, and what it chose: the first of `candidates`."""

    device: str
    profile: str  # Where the model's figures for the device come from.
    features: dict[str, float]
    candidates: list[Candidate]
    reason: str
    layout: str
    bytes: int
    text: str

    def __repr__(self) -> str:
        return self.text.rstrip()

    def _repr_html_(self) -> str:
        caption = f"{self.candidates[0].name} on {self.device}: {self.reason}"
        header = ("Candidate", "From, µs", "To, µs", "Limit", "Set-up, µs", "Measured, µs")
        return html_table(caption, header, [(*each[:-1], each.measured_us or "") for each in self.candidates])


def explanation_of(plan: Native) -> Explanation:
    fields = plan.explain()
    fields["candidates"] = [Candidate(*candidate) for candidate in fields["candidates"]]
    return Explanation(**fields)
