"""The one exception that needs SciPy, which is slow to import."""

from collections.abc import Hashable, Sequence

from scipy.sparse import csgraph

from warpfit._errors import InputError


class NegativeCycleError(InputError, csgraph.NegativeCycleError):
    """The sources reach a cycle of negative weight. `cycle` lists its vertices in order."""

    def __init__(self, message: str, cycle: Sequence[Hashable] = ()) -> None:
        super().__init__(message)
        self.cycle = cycle
