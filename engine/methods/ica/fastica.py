"""FastICA's fixed-point iteration on weighted rows, which can be stopped between steps."""

import numpy as np

from ...arrays import Array
from ...geometry.sphering import Sphered, polar
from ...runtime.progress import report
from ...runtime.threads import in_parallel, spans

_GAUSSIAN_LOG_COSH = 0.3745672075  # the mean of log cosh over a standard normal
_MOST_STEPS = 200


def unmixing(data: Sphered, rng: np.random.Generator) -> tuple[Array, bool]:
    """The rotation whose columns give the most independent sources, and whether it settled."""
    size = data.rows.shape[1]
    frame = earlier = polar(rng.standard_normal((size, size)))
    stride = 1.0
    for step in range(_MOST_STEPS):
        report("Unmixing sources", step / _MOST_STEPS)
        aim = polar(_update(data, frame))
        aim *= np.where(np.vecdot(aim.T, frame.T) < 0, -1, 1)
        if np.abs(aim - frame).max() < 1e-5:
            return aim, True
        later = polar(frame + stride * (aim - frame))
        # On nearly Gaussian data full steps swing to and fro for ever.
        if np.vdot(later - frame, frame - earlier) < 0 and step > 5:
            stride = max(stride / 2, 0.05)
        earlier, frame = frame, later
    return frame, False


def _update(data: Sphered, frame: Array) -> Array:
    def part(rows: slice) -> Array:
        points, shares = data.rows[rows], data.shares[rows]
        pull = np.tanh(frame.T @ points.T)
        weighted = pull * shares
        return (weighted @ points).T - frame * (shares.sum() - np.vecdot(weighted, pull))

    return np.sum(in_parallel(part, spans(len(data.rows), 2**15)), axis=0)


def negentropy(sources: Array, shares: Array) -> Array:
    """How far from Gaussian each column is, by Hyvärinen's log cosh estimate."""
    size = np.abs(sources)
    return (shares @ (size + np.log1p(np.exp(-2 * size))) - np.log(2) - _GAUSSIAN_LOG_COSH) ** 2
