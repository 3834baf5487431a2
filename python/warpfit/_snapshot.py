"""A copy of a matrix, and the plans that have been made of it so far."""

import threading
from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np

import warpfit._core as _core
from warpfit._errors import InputError
from warpfit._places import Array, Native, Shortcut, as_numbers, export, place_of
from warpfit._sparse import Sparse


class Orientation(NamedTuple):
    transposed: bool = False
    conjugated: bool = False


PLAIN = Orientation()


class Snapshot:
    """The transpose, a wider type and updates each need a plan of their own, which is made on first use."""

    def __init__(
        self,
        matrix: Sparse,
        dtype: np.dtype[Any],
        backend: _core.Backend,
        planning: _core.Planning,
        *,
        updatable: bool,
        keep: bool,
        products: int,
        candidate: str,
    ) -> None:
        self.shape, self.entries, self.dtype, self.backend = matrix.shape, len(matrix.values), dtype, backend
        self.updates = 0
        self.shortcuts: dict[Orientation, dict[type, Shortcut]] = defaultdict(dict)
        self._updatable, self._products, self._candidate = updatable, products, candidate
        self._planning = planning
        self._lock = threading.Lock()
        self._plans = {(dtype, PLAIN): self._make_plan(matrix, dtype, PLAIN)}
        self._matrix = matrix.copy() if keep else None

    def matrix(self, purpose: str) -> Sparse:
        if self._matrix is None:
            raise InputError(f"{purpose} needs the matrix, which a plan made with keep=False does not have")
        return self._matrix

    def plan(self, dtype: np.dtype[Any], orientation: Orientation) -> Native:
        with self._lock:
            if (dtype, orientation) not in self._plans:
                matrix = self.matrix(f"a product in {dtype}" if orientation == PLAIN else "the transpose")
                self._plans[dtype, orientation] = self._make_plan(matrix, dtype, orientation)
            return self._plans[dtype, orientation]

    def update(self, values: Array) -> None:
        values = as_numbers(values)
        place = place_of(values)
        if tuple(values.shape) != (self.entries,):
            raise InputError(f"the values have shape {tuple(values.shape)}, for {self.entries} entries")
        with self._lock:
            if not self._updatable:
                self._plan_for_updates()
            # The first plan has the narrowest type, so values that it takes suit the others too.
            for (_, orientation), plan in self._plans.items():
                each = place.compact(values.conj()) if orientation.conjugated else values
                plan.update(export(each), place.stream())
            if self._matrix is not None:
                home = self._matrix.place
                kept = home.copy(home.adopt(values if place is home else place.to_numpy(values)))
                self._matrix = self._matrix._replace(values=kept)
            self.updates += 1

    def _plan_for_updates(self) -> None:
        matrix = self.matrix("an update without updatable=True")
        self._plans = {(self.dtype, PLAIN): self._make_plan(matrix, self.dtype, PLAIN, updatable=True)}
        self._updatable = True
        for shortcuts in self.shortcuts.values():
            shortcuts.clear()

    def _make_plan(
        self, matrix: Sparse, dtype: np.dtype[Any], orientation: Orientation, updatable: bool = False
    ) -> Native:
        return getattr(_core, f"SpmvPlan_{dtype.char}")(
            matrix.view(*orientation),
            self.backend,
            matrix.place.stream(),
            self._planning,
            updatable or self._updatable,
            self._products,
            self._candidate,
        )
