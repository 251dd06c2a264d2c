"""L-BFGS as a generator. SciPy's cannot be paused between iterations, and this can."""

from collections import deque
from collections.abc import Callable, Iterator

import numpy as np

from ..arrays import Array

_MEMORY = 8


def lbfgs(
    evaluate: Callable[[Array], tuple[float, Array]],
    start: Array,
    iterations: int,
    tolerance: float,
    scaling: Array | float = 1.0,
) -> Iterator[tuple[Array, float]]:
    """Yield each better point and its value, until three in a row gain under `tolerance` of it.

    `scaling` is a guess at the inverse curvature of each coordinate; zero holds one still.
    """
    point = start
    value, gradient = evaluate(point)
    history: deque[tuple[Array, Array, float]] = deque(maxlen=_MEMORY)
    slow = 0
    for _ in range(iterations):
        direction = _direction(gradient, history, scaling)
        slope = np.vdot(gradient, direction)
        for length in (1, 0.3, 0.05, 0.005, 1e-4) if slope < 0 else ():
            trial = point + length * direction
            new_value, new_gradient = evaluate(trial)
            if new_value <= value + 1e-4 * length * slope:
                break
        else:
            if not history:
                return
            history.clear()
            continue
        moved, turned = trial - point, new_gradient - gradient
        if (curvature := float(np.vdot(moved, turned))) > 1e-300:
            history.append((moved, turned, curvature))
        slow = slow + 1 if value - new_value <= tolerance * value + 1e-26 else 0
        point, value, gradient = trial, new_value, new_gradient
        yield point, value
        if slow == 3:
            return


def _direction(
    gradient: Array, history: deque[tuple[Array, Array, float]], scaling: Array | float
) -> Array:
    direction, shares = -gradient, []
    for moved, turned, curvature in reversed(history):
        shares.append(np.vdot(moved, direction) / curvature)
        direction = direction - shares[-1] * turned
    direction = direction * scaling
    if history:
        _, turned, curvature = history[-1]
        direction *= curvature / np.vdot(turned, turned * scaling)
    for moved, turned, curvature in history:
        direction += (shares.pop() - np.vdot(turned, direction) / curvature) * moved
    return direction
