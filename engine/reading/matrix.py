"""Making a Dataset of a matrix."""

from dataclasses import replace

import numpy as np

from ..arrays import Array
from ..data.dataset import Dataset, Reading, filled_names
from ..data.matrices import checked_distances, from_similarities
from ..wording import counted, readable
from .cells import Cells
from .inference.label_values import labels_of
from .inference.matrix_content import Side, holds_similarities, telling_side, unmarked_side
from .inference.square import Square
from .inference.values import stray_words
from .options import Options


def as_matrix(cells: Cells, square: Square, options: Options, reading: Reading) -> Dataset:
    matrix, size = square.matrix, len(square.matrix)
    names = filled_names(square.names or [""] * size)
    notes = cells.notes + square.notes
    notes += stray_words(cells, reading)
    is_stated = bool(options.kind or options.similarity)
    is_alike = options.kind != "distances" if is_stated else square.is_alike
    if side := _side_to_use(cells, square, is_alike=bool(is_alike)):
        is_lower = (side == "lower") != bool(options.transpose)
        notes.append(_on_triangles(matrix, names, is_lower, options))
        matrix = np.where(np.tri(size, dtype=bool), matrix if is_lower else matrix.T, np.nan)
    if is_alike is None:
        is_alike, doubts = holds_similarities(matrix)
        notes += doubts
    if is_alike:
        matrix, rule, repairs = from_similarities(matrix, names, options.similarity)
        reading = replace(reading, similarity=rule)
    else:
        matrix, repairs = checked_distances(matrix, names)
        notes.append(f"Read as a matrix of distances between {counted(size, 'object')}.")
    if square.is_listed:
        repairs += _joined_groups(matrix)
    labels = labels_of(cells, reading) if size == len(cells) else {}
    return Dataset("distances", matrix, names, names, labels, notes + repairs, reading=reading)


def _side_to_use(cells: Cells, square: Square, *, is_alike: bool) -> Side | None:
    if square.is_listed:
        return None
    columns = [j for j, role in enumerate(square.roles) if role == "measurement"]
    side = unmarked_side(cells, columns) if len(columns) == len(cells) else None
    return side or telling_side(square.matrix, is_alike=is_alike)


def _on_triangles(matrix: Array, names: list[str], is_lower: bool, options: Options) -> str:
    used = f"The {'lower' if is_lower else 'upper'} one was used."
    other = "" if options.transpose else " For the other, set the kind and transpose the matrix."
    row, column = divmod(int(np.tril(~np.isnan(matrix + matrix.T), -1).argmax()), len(matrix))
    return (
        f'The two triangles hold different things: for "{names[column]}" and "{names[row]}", '
        f"{readable(matrix[row, column], 6)} below and {readable(matrix[column, row], 6)} above. "
        f"{used}{other}"
    )


def _joined_groups(matrix: Array) -> list[str]:
    """A list that stops at a cutoff may leave groups with no pair between them: they are far."""
    listed = ~np.isnan(matrix)
    if listed.all():
        return []
    from scipy.sparse.csgraph import connected_components

    count, groups = connected_components(listed, directed=False)
    if count == 1:
        return []
    matrix[groups[:, None] != groups] = far = np.nanmax(matrix)
    return [
        f"No pair is listed between {count:,} groups of objects, so they were put as far apart as "
        f"the farthest pair that is ({readable(far, 6)})."
    ]
