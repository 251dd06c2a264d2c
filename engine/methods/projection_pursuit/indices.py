"""Projection pursuit's indices: how interesting a view of sphered rows is.

Each takes the view as axes x rows, and the rows' shares. It gives its value and its gradient.
"""

import math
from collections.abc import Callable
from functools import cache
from itertools import product
from typing import Literal

import numpy as np

from ...arrays import Array
from ...runtime.compiling import fast_kernel, index

IndexName = Literal["holes", "friedman-tukey", "legendre", "hermite"]
Index = Callable[[Array, Array], tuple[float, Array]]

_DEGREE = 4


def holes(view: Array, shares: Array) -> tuple[float, Array]:
    scale = 1 - math.exp(-len(view) / 2)
    density = shares * np.exp(-0.5 * (view * view).sum(axis=0))
    return float(1 - density.sum()) / scale, view * (density / scale)


def friedman_tukey(view: Array, shares: Array) -> tuple[float, Array]:
    order = np.argsort(view[0])
    axes, radius = np.ascontiguousarray(view[:, order]), 2.29 * len(shares) ** -0.2
    # In order along the first axis, only a short run of rows can be within the radius.
    stops = np.searchsorted(axes[0], axes[0] + radius)
    pulls, gradient = np.zeros_like(axes), np.empty_like(axes)
    value = _crowding(pulls, axes, shares[order], stops, radius**2)
    gradient[:, order] = pulls
    return value, gradient


@fast_kernel
def _crowding(pulls: Array, axes: Array, shares: Array, stops: Array, reach: float) -> float:
    total, slack = 0.0, np.empty(len(shares))
    for i in range(len(shares)):
        first, last = index(i + 1), index(stops[i])
        for j in range(first, last):
            slack[j] = reach
        for q in range(len(axes)):
            here = axes[q, i]
            for j in range(first, last):
                slack[j] -= (here - axes[q, j]) * (here - axes[q, j])
        share = shares[i]
        for j in range(first, last):
            inside = max(slack[j], 0.0)
            slack[j] = share * shares[j] * inside * inside
            total += slack[j] * inside
        for q in range(len(axes)):
            here, pull = axes[q, i], 0.0
            for j in range(first, last):
                push = 6 * slack[j] * (here - axes[q, j])
                pulls[q, j] += push
                pull -= push
            pulls[q, i] += pull
    return total


def legendre(view: Array, shares: Array) -> tuple[float, Array]:
    from scipy.special import erf

    u = erf(view / math.sqrt(2))
    values, slopes = [np.ones_like(u), u], [np.zeros_like(u), np.ones_like(u)]
    for j in range(1, _DEGREE):
        values.append(((2 * j + 1) * u * values[j] - j * values[j - 1]) / (j + 1))
        slopes.append((j + 1) * values[j] + u * slopes[j])
    norms = np.sqrt(np.arange(_DEGREE + 1) + 0.5)[:, None, None]
    stretch = math.sqrt(2 / math.pi) * np.exp(-0.5 * view * view)
    return _expansion(norms * values, norms * slopes * stretch, shares, 0.5 ** (len(view) / 2))


def hermite(view: Array, shares: Array) -> tuple[float, Array]:
    values = [np.zeros_like(view), math.pi**-0.25 * np.exp(-0.5 * view * view)]
    for j in range(_DEGREE):
        values.append(
            math.sqrt(2 / (j + 1)) * view * values[-1] - math.sqrt(j / (j + 1)) * values[-2]
        )
    functions = np.array(values)
    lowering = np.sqrt(2 * np.arange(_DEGREE + 1))[:, None, None]
    slopes = lowering * functions[:-1] - view * functions[1:]
    return _expansion(functions[1:], slopes, shares, (4 * math.pi) ** (-len(view) / 4))


def _expansion(values: Array, slopes: Array, shares: Array, gaussian: float) -> tuple[float, Array]:
    """The squared distance of a density's coefficients from a Gaussian's, whose only one is the
    first. `values` and `slopes` are orthonormal functions, as degrees x axes x rows."""
    dims = values.shape[1]

    def products(axes: list[int]) -> Array:
        table = shares[None]
        for axis in axes:
            table = (table[:, None] * values[:, axis]).reshape(-1, len(shares))
        return table

    others = [products([other for other in range(dims) if other != axis]) for axis in range(dims)]
    excess = (values[:, 0] @ others[0].T).reshape((_DEGREE + 1,) * dims) * _low_degrees(dims)
    excess.flat[0] -= gaussian
    gradient = [
        (np.moveaxis(excess, axis, 0).reshape(_DEGREE + 1, -1) @ others[axis] * slopes[:, axis])
        for axis in range(dims)
    ]
    return float(np.square(excess).sum()), 2 * np.sum(gradient, axis=1)


@cache
def _low_degrees(dims: int) -> Array:
    totals = [sum(degrees) for degrees in product(range(_DEGREE + 1), repeat=dims)]
    return np.reshape(totals, (_DEGREE + 1,) * dims) <= _DEGREE


INDICES: dict[IndexName, Index] = {
    "holes": holes,
    "friedman-tukey": friedman_tukey,
    "legendre": legendre,
    "hermite": hermite,
}
