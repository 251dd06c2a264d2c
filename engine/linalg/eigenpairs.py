"""The leading eigenpairs of a symmetric operator."""

from collections.abc import Callable

import numpy as np

from ..arrays import Array
from ..errors import LowdimError
from ..runtime.progress import report
from ..runtime.threads import spans

Operator = Callable[[Array], Array]

_STAGE = "Finding the main axes"
_DENSE_SIZE = 200
_USUAL_ROUNDS = 80
# Crowded eigenvalues outlast the usual rounds. The answer need then be exact only for an operator
# that is off by this share, and up to this size a dense solve is the quicker way to it.
_ENOUGH = 1e-6
_DENSE_RESCUE = 2_000
_RESTARTS, _KEPT_BLOCKS, _RESTART_ROUNDS = 100, 10, 20


def leading_eigenpairs(
    times: Operator, size: int, count: int, tolerance: float = 1e-9, needed: int | None = None
) -> tuple[Array, Array]:
    """The `count` largest eigenvalues, descending, and their vectors as columns.

    `times` multiplies the operator by a block of columns. Only the first `needed` pairs, or all
    if it is None, are sure to have converged: a start or a chart can do with estimates.
    """
    values, vectors = spectrum(times, size, count, tolerance, needed)
    return values[:count], vectors


def spectrum(
    times: Operator, size: int, count: int, tolerance: float, needed: int | None = None
) -> tuple[Array, Array]:
    """The same, with more eigenvalues after the first `count`: those within the subspace searched.

    Block Lanczos reads a large matrix a few times where ARPACK reads it dozens, finds repeated
    eigenvalues, and can be stopped.
    """
    count = min(count, size)
    width = count + 4
    if size <= max(_DENSE_SIZE, 8 * width):
        return dense_spectrum(times(np.eye(size)), count)
    search = _Lanczos(times, size, width)
    rounds_left, enough = min(_USUAL_ROUNDS, size // width), max(tolerance, _ENOUGH)
    while True:
        search.grow()
        values, vectors, residuals = search.estimates(count)
        rounds_left -= 1
        if residuals.max() <= tolerance or not rounds_left:
            break
    if (residuals[:needed] <= enough).all():
        return values, vectors
    if size <= max(_DENSE_RESCUE, _USUAL_ROUNDS * width):
        return dense_spectrum(_written_out(times, size), count)
    # A restart drops the low end of the spectrum, so the first search says more about it.
    rest = values[count:]
    for _ in range(_RESTARTS):
        search.shrink(_KEPT_BLOCKS * width)
        for _ in range(_RESTART_ROUNDS):
            search.grow()
        values, vectors, residuals = search.estimates(count)
        if (residuals[:needed] <= enough).all():
            return np.r_[values[:count], rest], vectors
    raise LowdimError(
        "The map's axes could not be found, as too many directions in the data fit almost "
        "equally well.",
        remedy=f"Use {_DENSE_RESCUE:,} landmarks or fewer, or choose another method.",
        parameter="landmarks",
    )


def dense_spectrum(matrix: Array, count: int) -> tuple[Array, Array]:
    """All eigenvalues, descending, and the first `count` vectors."""
    values, vectors = np.linalg.eigh(matrix)
    return values[::-1], vectors[:, ::-1][:, :count]


def _written_out(times: Operator, size: int) -> Array:
    """The operator's matrix, in strips, as its working may be far taller than its result."""
    matrix = np.eye(size)
    for strip in spans(size, 64):
        report(_STAGE)
        matrix[:, strip] = times(matrix[:, strip].copy())
    return matrix


class _Lanczos:
    """An orthonormal basis that grows block by block, and the operator as seen within it."""

    def __init__(self, times: Operator, size: int, width: int) -> None:
        self._times = times
        self._basis = self._images = np.empty((size, 0))
        self._block = np.random.default_rng(0).standard_normal((size, width))
        self._small = np.empty((0, 0))

    def grow(self) -> None:
        report(_STAGE)
        block = self._new_directions()
        self._basis, self._block = np.hstack([self._basis, block]), self._times(block)
        self._images = np.hstack([self._images, self._block])
        # Only the new rows are worked out; `eigh` reads the lower triangle alone.
        widened = np.pad(self._small, ((0, 0), (0, block.shape[1])))
        self._small = np.vstack([widened, self._block.T @ self._basis])

    def estimates(self, count: int) -> tuple[Array, Array, Array]:
        """All eigenvalues, `count` vectors, and their residuals as shares of the largest value."""
        values, mix = dense_spectrum(self._small, count)
        vectors = self._basis @ mix
        residuals = np.linalg.norm(self._images @ mix - vectors * values[:count], axis=0)
        return values, vectors, residuals / (np.abs(values).max() or 1)

    def shrink(self, count: int) -> None:
        """Keep the best `count` vectors, and the directions that they lack (a thick restart)."""
        self._block = self._new_directions()
        values, mix = dense_spectrum(self._small, count)
        self._basis, self._images = self._basis @ mix, self._images @ mix
        self._small = np.diag(values[:count])

    def _new_directions(self) -> Array:
        block = self._block
        # Twice, as a block that is nearly inside the basis comes out of one pass as noise.
        for _ in range(2):
            block = np.linalg.qr(block - self._basis @ (self._basis.T @ block))[0]
        return block
