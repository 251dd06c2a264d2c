from typing import Annotated

import numpy as np

from ...arrays import Array, is_sparse
from ...core.exhibits import Chart
from ...core.parameters import Param
from ...core.registry import method
from ...core.task import Layout, Task
from ...linalg.axes import with_dims
from ...linalg.pca import principal_components
from ...placement.linear import ByProjection
from ...wording import counted, readable
from .ordination import FULL_SPECTRUM_ROWS, Correction, Ordination, ordinate

_NARROW = 200  # up to this many columns, principal components give every eigenvalue
_LEADING = 7  # the eigenvalues that are found otherwise
_BARS = 40
# Distances rounded in a file leave negative eigenvalues of about this share of the largest.
_NEGLIGIBLE = 1e-6


@method(
    "classical-mds",
    "Classical MDS (PCoA)",
    axis="PCo",
    short_title="PCoA",
    family="Distance preserving",
    reference="Torgerson 1952; Gower 1966",
    keeps_units=True,
    exact_rows=10_000,
    bytes_per_pair=16,
)
def classical_mds(
    task: Task,
    *,
    correction: Annotated[
        Correction,
        Param(
            "Removes negative eigenvalues by adding a constant: to each squared distance "
            "(Lingoes), or to each distance (Cailliez).",
            brief={"none": "uncorrected", "lingoes": "Lingoes", "cailliez": "Cailliez"},
        ),
    ] = "none",
) -> Layout:
    """An instant map of any distances, true to the largest ones. Also called principal coordinates.

    It double-centres the squared distances, B = −½ J δ² J, and takes the leading eigenvectors of
    B, each times the square root of its eigenvalue. On Euclidean distances this equals PCA.
    Distances that no flat space can hold give negative eigenvalues, whose axes are left at zero.
    An axis's share of the variance is its eigenvalue over the sum of the positive ones.
    """
    space, dims = task.space, task.dims
    narrow = space.euclidean and space.points.shape[1] <= _NARROW and not is_sparse(space.points)
    # Principal components need no matrix of distances, but a small one gives all eigenvalues.
    if narrow or (space.euclidean and len(space) > FULL_SPECTRUM_ROWS):
        wanted = min(space.points.shape) if narrow else _LEADING
        found = principal_components(space.points, space.weights, max(dims, wanted), needed=dims)
        coords, place = found.scores[:, :dims], ByProjection(found.mean, found.axes[:, :dims])
        values = found.variances * space.weights.sum()
        total, lowest, constant = found.total_variance * space.weights.sum(), 0.0, 0.0
    else:
        made = ordinate(space, dims, correction)
        coords, place, values, total = made.coords, made.place, made.eigenvalues, made.total
        lowest, constant = made.lowest, made.constant
        task.notes.extend(_negative_notes(made, len(space)))
    shares = np.maximum(with_dims(values[None], dims)[0], 0) / total
    bound = "at most " if lowest < -_NEGLIGIBLE * values[0] and len(values) < len(space) else ""
    task.notes.append(f"The map holds {bound}{shares.sum():.1%} of the variance.")
    area = space.unit * space.unit
    constant *= area if correction == "lingoes" else space.unit
    if correction != "none":
        task.notes.append(_correction_note(correction, constant))
    details = {
        "eigenvalues": _in_units(values, area),
        "explained": shares,
        "lowest_eigenvalue": lowest * area,
        "correction_constant": constant,
    }
    return Layout(coords, place, details=details, exhibits=[_scree(details["eigenvalues"], dims)])


def _in_units(values: Array, area: float) -> Array:
    with np.errstate(over="ignore", invalid="ignore"):
        return np.where(values == 0, 0, values * area)


def _negative_notes(made: Ordination, rows: int) -> list[str]:
    values = made.eigenvalues
    share = -made.lowest / values[0]
    if share <= _NEGLIGIBLE:
        return []
    if len(values) < rows:
        found, size = "there are negative eigenvalues", f"at least {readable(100 * share, 2)}%"
    else:
        negative = int(np.sum(values < -_NEGLIGIBLE * values[0]))
        found = f"they give {counted(negative, 'negative eigenvalue')}"
        size = f"{readable(100 * share)}%"
    advice = " A correction removes them, and non-metric MDS needs none." if share > 0.1 else ""
    return [
        f"The distances are not Euclidean: {found}, reaching {size} of the largest one.{advice}"
    ]


def _correction_note(correction: Correction, constant: float) -> str:
    if not constant:
        return "The distances are Euclidean, so they need no correction."
    if correction == "lingoes":
        return f"Lingoes correction: 2 × {readable(constant, 6)} added to each squared distance."
    return f"Cailliez correction: {readable(constant, 6)} added to each distance."


def _scree(values: Array, dims: int) -> Chart:
    """Every eigenvalue if they are few, and otherwise those at both ends."""
    numbers = np.arange(1, len(values) + 1)
    shown = (numbers <= max(_BARS, dims)) | ((numbers > len(values) - _BARS // 4) & (values < 0))
    names = () if shown[: shown.sum()].all() else tuple(map(str, numbers[shown]))
    x = numbers[: shown.sum()]
    return Chart("Eigenvalues", "Axis", "Eigenvalue", x, values[shown], True, names, dims)
