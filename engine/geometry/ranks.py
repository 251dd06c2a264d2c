"""Agreement in the order of neighbours."""

import numpy as np

from ..arrays import Array

QM_NEAR, QM_WIDE = 4, 10  # König's n and m


def topology_qm(input_neighbour_rows: Array, map_neighbour_rows: Array) -> float:
    """König's q_m, from each row's nearest rows in the data and on the map, nearest first.

    Each of a row's `QM_NEAR` nearest scores 3 if it has the same rank on the map, 2 if it is among
    the map's `QM_NEAR` nearest, and 1 if among its `QM_WIDE` nearest. A perfect map gives 1.
    """
    wanted = input_neighbour_rows[:, :QM_NEAR]
    same = wanted[:, :, None] == map_neighbour_rows[:, None, :QM_WIDE]
    in_place = np.count_nonzero(same.diagonal(axis1=1, axis2=2))
    near, wide = np.count_nonzero(same[:, :, :QM_NEAR]), np.count_nonzero(same)
    return float((in_place + near + wide) / (3 * wanted.size))
