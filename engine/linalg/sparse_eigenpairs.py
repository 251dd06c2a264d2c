"""The lowest eigenpairs of a sparse matrix: the one solver of the spectral methods."""

from collections.abc import Callable

import numpy as np

from ..arrays import Array, Table
from ..runtime.progress import report
from .cholesky import Envelope
from .eigenpairs import leading_eigenpairs

_DENSE_SIZE = 250
_NARROW_BAND = 350
_FILTER_DEGREE = 12
_PASSED = 0.4  # the share of the spectrum whose order the filter keeps


def lowest_eigenpairs(
    matrix: Table, null: Array, count: int, ceiling: float | None = None
) -> tuple[Array, Array]:
    """The `count` lowest eigenvalues, ascending, and their vectors, leaving out the `null` one.

    The matrix is CSR, positive semidefinite, and in one piece. Give a `ceiling` on its eigenvalues
    if the lowest lie far enough apart to be found without factorising it, as a Laplacian's do.
    """
    size, null = len(null), null[:, None] / np.linalg.norm(null)
    count = min(count, size - 1)
    if size <= _DENSE_SIZE:
        lifted = matrix.toarray() + 2 * abs(matrix).sum(axis=1).max() * null * null.T
        values, vectors = np.linalg.eigh(lifted)
        return values[:count], vectors[:, :count]

    def deflated(block: Array) -> Array:
        return block - null @ (null.T @ block)

    def found_with(magnify: Callable[[Array], Array]) -> tuple[Array, Array]:
        _, vectors = leading_eigenpairs(lambda b: deflated(magnify(deflated(b))), size, count, 1e-8)
        vectors = np.linalg.qr(deflated(vectors))[0]
        values, mix = np.linalg.eigh(vectors.T @ (matrix @ vectors))
        return values, vectors @ mix

    envelope = Envelope(matrix)
    if ceiling and envelope.band > _NARROW_BAND:
        values, vectors = found_with(_chebyshev(matrix, _PASSED * ceiling, ceiling))
        if values[-1] < 0.9 * _PASSED * ceiling:
            return values, vectors
    return found_with(_inverse(envelope, float(matrix.diagonal().mean())))


def _inverse(envelope: Envelope, scale: float) -> Callable[[Array], Array]:
    """The matrix is singular, so it takes the least shift that rounding allows."""
    shift = 1e-11 * scale
    while True:
        try:
            envelope.factorise(shift)
            return envelope.solve
        except np.linalg.LinAlgError:
            if shift > scale:
                raise
            shift *= 100


def _chebyshev(matrix: Table, floor: float, ceiling: float) -> Callable[[Array], Array]:
    """A polynomial of the matrix that falls steadily up to `floor`, and is small from there on."""
    from scipy.sparse import eye_array

    step = ((ceiling + floor) * eye_array(matrix.shape[0]) - 2 * matrix) * (2 / (ceiling - floor))
    step = step.tocsr()

    def times(block: Array) -> Array:
        before, block = block, step @ block / 2
        for _ in range(_FILTER_DEGREE - 1):
            report("Solving for the map")
            before, block = block, step @ block - before
        return block

    return times
