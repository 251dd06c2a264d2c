"""The leading eigenpairs of a symmetric operator."""

from collections.abc import Callable

import numpy as np

from ..arrays import Array
from ..progress import report

_DENSE_SIZE = 200
_MOST_ROUNDS = 80


def leading_eigenpairs(
    times: Callable[[Array], Array], size: int, count: int, tolerance: float = 1e-9
) -> tuple[Array, Array]:
    """The `count` largest eigenvalues, descending, and their vectors as columns.

    `times` multiplies the operator by a block of columns. Block Lanczos reads a large matrix
    a few times where ARPACK reads it dozens, finds repeated eigenvalues, and can be stopped.
    """
    count = min(count, size)
    width = count + 4
    if size <= max(_DENSE_SIZE, 8 * width):
        values, vectors = np.linalg.eigh(times(np.eye(size)))
        return values[::-1][:count], vectors[:, ::-1][:, :count]
    rng = np.random.default_rng(0)
    basis = images = np.empty((size, 0))
    block, small = rng.standard_normal((size, width)), np.empty((0, 0))
    rounds_left = min(_MOST_ROUNDS, size // width)
    while True:
        report("Finding the main axes")
        # Twice, as a block that is nearly inside the basis comes out of one pass as noise.
        for _ in range(2):
            block = np.linalg.qr(block - basis @ (basis.T @ block))[0]
        basis, block = np.hstack([basis, block]), times(block)
        images = np.hstack([images, block])
        # Only the new rows are worked out; `eigh` reads the lower triangle alone.
        small = np.vstack([np.pad(small, ((0, 0), (0, width))), block.T @ basis])
        values, mix = np.linalg.eigh(small)
        largest = np.abs(values).max()
        values, mix = values[::-1][:count], mix[:, ::-1][:, :count]
        vectors = basis @ mix
        residual = np.linalg.norm(images @ mix - vectors * values, axis=0).max()
        rounds_left -= 1
        if residual <= tolerance * largest or not rounds_left:
            return values, vectors
