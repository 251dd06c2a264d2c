"""Principal coordinates analysis: classical scaling with its spectrum and its corrections."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ...arrays import Array, Table
from ...geometry.space import Space
from ...linalg.axes import axis_signs, with_dims
from ...linalg.classical_scaling import gram_operator, multiplier, without_mean, without_rounding
from ...linalg.eigenpairs import Operator, dense_spectrum, leading_eigenpairs, spectrum
from ...records import record

Correction = Literal["none", "lingoes", "cailliez"]

# Up to this many rows every eigenvalue is found.
FULL_SPECTRUM_ROWS = 1_000
# Relative to the largest, an eigenvalue this small is rounding.
_ZERO = 1e-11
# The eigenvalues come out good to about the square of this.
_TOLERANCE = 1e-6
_CAILLIEZ_STEPS = 30


@record("by-scaling")
@dataclass(frozen=True, eq=False)
class ByScaling:
    """Gower's formula for adding a point: linear in its squared distances to the fitted rows."""

    axes: Array
    offset: Array
    added: float = 0.0  # Cailliez's constant

    def __call__(self, fitted: Space, coords: Array, rows: Table) -> Array:
        distances = fitted.reach(rows)
        return (distances * (distances + 2 * self.added)) @ self.axes - self.offset


@dataclass(frozen=True, eq=False)
class Ordination:
    coords: Array
    eigenvalues: Array  # descending: all of them, or on large data the leading ones
    lowest: float  # the last eigenvalue; on large data, a bound that it does not exceed
    total: float  # the positive eigenvalues' sum; on large data with negative ones, at least this
    constant: float  # of the correction
    place: ByScaling


def ordinate(space: Space, dims: int, correction: Correction = "none") -> Ordination:
    """Classical scaling of a space's distances, corrected to be Euclidean if that is asked for."""
    weights, count = space.weights, len(space)
    matrix, factor = space.stored()
    root = np.sqrt(weights)[:, None]

    def squares(added: float) -> Operator:
        """The squares of the distances plus `added`, short of the constant added^2."""
        return multiplier(matrix, factor * factor, 2 * added * factor)

    def shifted(times: Operator, shift: float) -> Operator:
        """A constant added to all squared distances raises each eigenvalue by half of it."""
        centred = gram_operator(times, weights)
        return lambda block: centred(block) + shift * without_mean(block, root)

    added = shift = constant = 0.0
    if correction == "lingoes":
        constant = shift = -_lowest(shifted(squares(0), 0), count)[0]
    elif correction == "cailliez":
        linear = gram_operator(multiplier(matrix, 0.0, factor), weights)
        constant = added = _cailliez(lambda c: shifted(squares(c), c * c / 2), linear, count)
        shift = added**2 / 2
    times = squares(added)
    means = times(weights[:, None])[:, 0] / weights.sum()
    trace = weights @ means / 2 + shift * (count - 1)
    centred = shifted(times, shift)
    if count <= FULL_SPECTRUM_ROWS:
        seen, vectors = dense_spectrum(centred(np.eye(count)), dims)
    else:
        seen, vectors = spectrum(centred, count, dims, _TOLERANCE)
    seen = without_rounding(seen, _ZERO)
    values = seen if count <= FULL_SPECTRUM_ROWS else seen[:dims]
    sizes = np.sqrt(np.maximum(values[: vectors.shape[1]], 0))
    coords = vectors * sizes / root
    coords *= axis_signs(coords)
    # Without the shift, a new row that equals a fitted one lands on it.
    divisors = sizes**2 - shift
    usable = np.abs(divisors) > _ZERO * values[0]
    axes = coords * weights[:, None] * np.divide(-0.5, divisors, where=usable, out=0 * divisors)
    axes = with_dims(axes, dims)
    return Ordination(
        with_dims(coords, dims),
        values,
        min(float(seen[-1]), 0.0),
        float(trace - seen[seen < 0].sum()),
        constant,
        ByScaling(axes, means @ axes, added),
    )


def _lowest(times: Operator, count: int) -> tuple[float, Array]:
    """The most negative eigenvalue, or zero if there is none, and its vector."""
    values, vectors = leading_eigenpairs(lambda block: -times(block), count, 1)
    return (-float(values[0]) if values[0] > _ZERO * count else 0.0), vectors


def _cailliez(corrected: Callable[[float], Operator], linear: Operator, count: int) -> float:
    """The least c that leaves B(c) = B + 2c B1 + c^2 J / 2 with no negative eigenvalue.

    Each step takes the c that just cures the worst direction. This rises to the root in a few
    steps, where the usual formula takes every eigenvalue of an unsymmetric 2n x 2n matrix.
    """
    added = 0.0
    for _ in range(_CAILLIEZ_STEPS):
        value, worst = _lowest(corrected(added), count)
        if not value:
            break
        slope = 2 * np.vdot(worst, linear(worst)) + added
        added += float(np.sqrt(slope**2 - 2 * value) - slope)
    return added
