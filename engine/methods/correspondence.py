from typing import Annotated, Literal

import numpy as np

from ..arrays import Array
from ..core.exhibits import Chart, Markers
from ..core.parameters import Param
from ..core.registry import method
from ..core.task import Layout, Task
from ..errors import LowdimError
from ..linalg.pca import principal_components, project
from ..placement.linear import ByProjection, flat_axes_notes
from ..wording import counted, readable

# Up to this many axes every eigenvalue is found.
_ALL_EIGENVALUES = 200
_LEADING, _BARS = 7, 40


@method(
    "correspondence",
    "Correspondence analysis",
    axis="CA",
    family="Linear",
    reference="Benzécri 1973; Hill 1973; Greenacre 1984",
    needs_columns=True,
    uses_metric=False,
    on_counts=True,
    keeps="inertia",
    keeps_units=True,
    exact_rows=None,
)
def correspondence(
    task: Task,
    *,
    scaling: Annotated[
        Literal["both", "rows", "columns"],
        Param(
            "Whose chi-square distances the map keeps. With rows, each row lies at the average of "
            "its columns (vegan's scaling 1). With columns, each column lies at the average of "
            "its rows (scaling 2).",
        ),
    ] = "both",
) -> Layout:
    """Rows and columns on one map, for species counts, cross tables and surveys of categories.

    It takes the principal axes of the rows' profiles under the chi-square distance, with each row
    weighted by its total. A survey gets a column for each category first, which makes this
    multiple correspondence analysis. In a survey, or a table that does not hold amounts, such as
    one with negative values, a continuous column becomes two: one for low and one for high.
    """
    space, dims = task.space, task.dims
    row_totals, column_shares = task.margins()
    filled = row_totals > 0
    if np.count_nonzero(filled) < 2:
        raise LowdimError(
            "Correspondence analysis needs at least 2 rows whose counts differ in proportion.",
            remedy="Add rows, or choose another method.",
        )
    points = space.points if filled.all() else space.points[filled]
    wanted = min(points.shape) if min(points.shape) <= _ALL_EIGENVALUES else _LEADING
    found = principal_components(points, row_totals[filled], dims, spare=max(0, wanted - dims))
    values = found.variances * space.unit**2
    total, roots = found.total_variance * space.unit**2, np.sqrt(values[:dims])

    # The run multiplies every place by the space's unit.
    columns = found.axes / np.sqrt(column_shares)[:, None] / space.unit
    axes = found.axes / np.where(roots > 0, roots, 1) if scaling == "columns" else found.axes
    places = columns if scaling == "rows" else columns * roots
    coords = project(space.points, found.mean, axes)

    shares, values = values[:dims] / total, values[: max(dims, np.count_nonzero(values))]
    task.notes.append(
        f"The map holds {shares.sum():.1%} of the total inertia of {readable(total, 4)}."
    )
    task.notes.extend(flat_axes_notes(coords))
    if empty := int(space.weights[~filled].sum()):
        task.notes.append(f"{counted(empty, 'empty row')} (all zeros) put at the map's origin.")
    details = {"eigenvalues": values, "explained": shares, "total_inertia": total}
    markers = Markers("Columns", tuple(task.columns), places, weights=column_shares)
    exhibits = [markers, _scree(values[:_BARS], dims)]
    return Layout(coords, ByProjection(found.mean, axes), details=details, exhibits=exhibits)


def _scree(values: Array, dims: int) -> Chart:
    axes = np.arange(1, len(values) + 1)
    return Chart("Eigenvalues", "Axis", "Eigenvalue", axes, values, bars=True, marked=dims)
