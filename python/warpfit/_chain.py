"""The cheapest order in which to multiply a chain of matrices."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import warpfit._core as _core
from warpfit._errors import InputError
from warpfit._places import Array, as_numbers, place_of


@dataclass(frozen=True)
class Chain:
    """From `warpfit.chain`. `cost` counts scalar multiplications, and `order` reads as "(A1 (A2 A3))".

    A split (first, at, last) joins the matrices [first, at) with [at, last), counted from 0. Each comes after
    the splits of its two parts.
    """

    cost: int
    order: str
    splits: list[tuple[int, int, int]] = field(repr=False)


def chain(dimensions: Array) -> Chain:
    """The cheapest order, where matrix i is `dimensions[i]` by `dimensions[i + 1]`."""
    sizes = as_numbers(place_of(dimensions).to_numpy(dimensions))
    if sizes.ndim != 1:
        raise InputError(f"the dimensions have shape {sizes.shape}, but must be one list")
    cost, order, splits = _core.order_chain(sizes)
    return Chain(int(cost), order, splits)


def dimensions_of(factors: Sequence[Array]) -> list[int]:
    shapes = [tuple(factor.shape) for factor in factors]
    shapes[0] = (1, *shapes[0]) if len(shapes[0]) == 1 else shapes[0]
    shapes[-1] = (*shapes[-1], 1) if len(shapes[-1]) == 1 else shapes[-1]
    for i, shape in enumerate(shapes):
        if len(shape) != 2:
            raise InputError(f"array {i} has shape {shape}, and only the first and the last may be vectors")
        if i > 0 and shape[0] != shapes[i - 1][1]:
            raise InputError(
                f"array {i} has {shape[0]} rows, but the one before has {shapes[i - 1][1]} columns"
            )
    return [shapes[0][0], *(columns for _, columns in shapes)]


def multi_dot(arrays: Sequence[Array]) -> Array:
    """As `numpy.linalg.multi_dot`: the product in the cheapest order. Each step is the arrays' own `@`."""
    factors = [array if hasattr(array, "shape") else as_numbers(array) for array in arrays]
    if len(factors) < 2:
        raise InputError("multi_dot needs at least two arrays")
    products = dict(enumerate(factors))  # By the first factor of each.
    for first, at, _ in chain([max(size, 1) for size in dimensions_of(factors)]).splits:
        products[first] = products[first] @ products.pop(at)
    return products[0]
