"""Maps that are the lowest eigenvectors of a matrix built on the neighbour graph."""

from typing import Annotated, Literal

import numpy as np

from ...arrays import Array, Table
from ...core.parameters import Param
from ...core.registry import RECALLED, method
from ...core.task import Layout, Task
from ...errors import LowdimError
from ...geometry.alignment import centred
from ...geometry.neighbours import neighbour_count
from ...geometry.space import Space
from ...geometry.sphering import polar
from ...linalg.sparse_eigenpairs import lowest_eigenpairs
from ...placement.batches import place_rows
from ...placement.consensus import ByConsensus
from ...placement.thinning import Thin, Thinning, thinned
from ...wording import counted
from .local_models import curvature_cost, heat_weights, reconstruction_cost, walk_laplacian
from .neighbourhoods import Neighbourhoods, is_noisy_sheet, plane_dims, wider_than_noise
from .piecewise import Solver, spectral_layout

_FEWEST_K, _SPARE_K = 8, 4
_LOOSE = 0.15  # a row is a stray if it is held by less than this share of the median
_TRAITS = {"family": "Spectral", "basis": RECALLED, "landmarks": 5_000}

K = Annotated[
    int | None,
    Param(
        "How many nearest rows each row is linked to. Too few break the map up; too many cut "
        "across folds. Automatic takes about 12, or for Hessian LLE more on a noisy sheet.",
        label="Neighbours (K)",
        min=1,
        max=500,
    ),
]
Width = Annotated[
    float | None,
    Param(
        "The distance, in the data's units, over which a link's weight fades. Automatic fits it "
        "to each row's neighbours.",
        label="Kernel width",
        min=0,
        above_min=True,
        rare=True,
    ),
]


@method("lle", "LLE", reference="Roweis & Saul 2000", exact_rows=10_000, **_TRAITS)
def lle(
    task: Task,
    *,
    k: K = None,
    regularisation: Annotated[
        float | None,
        Param(
            "Evens out the weights where a row can be rebuilt in many ways. Automatic is 0.001, "
            "or 0.01 on a noisy sheet if K is automatic too.",
            min=1e-9,
            max=10,
            rare=True,
        ),
    ] = None,
    thin: Thin = None,
) -> Layout:
    """Unfolds a smooth sheet, keeping each row's place among its neighbours.

    Locally linear embedding finds the weights that best rebuild each row from its neighbours, and
    then the map that the same weights rebuild best. It keeps neither distances nor proportions.
    """
    thinning, count = _thinned(task, k, thin, task.dims + 2)
    noisy = k is None and regularisation is None and is_noisy_sheet(thinning.task.space, count)
    ridge = task.chosen["regularisation"] = regularisation or (0.01 if noisy else 0.001)

    def solve(hoods: Neighbourhoods) -> tuple[Array, Array]:
        cost = reconstruction_cost(hoods, ridge)
        values, vectors = lowest_eigenpairs(cost, np.ones(len(hoods.space)), task.dims)
        return vectors * np.sqrt(len(hoods.space)), values

    return _mapped(thinning, count, solve)


@method(
    "hessian-lle",
    "Hessian LLE",
    reference="Donoho & Grimes 2003",
    needs_columns=True,
    dims=(1, 10),
    exact_rows=10_000,
    **_TRAITS,
)
def hessian_lle(task: Task, *, k: K = None, thin: Thin = None) -> Layout:
    """Unrolls a sheet without warping it, even one with holes or a ragged edge.

    It takes as axes the functions that curve least along the sheet, with curvature measured on
    each neighbourhood's tangent plane. Each axis has unit variance, so a long sheet comes out
    square. A neighbourhood that a stray row bends counts for little. The sheet must have no more
    dimensions than the map.
    """
    dims, columns = task.dims, task.space.points.shape[1]
    least = dims * (dims + 3) // 2 + 1
    task.require_rows(least + 1, f"Hessian LLE in {dims}-D")
    if columns < dims:
        raise LowdimError(
            f"Hessian LLE in {dims}-D needs at least {dims} columns that vary, "
            f"but the data has {counted(columns, 'column')}.",
            remedy="Use fewer dimensions, or choose another method.",
            parameter="dims",
        )
    if k is not None and k < least:
        raise LowdimError(
            f"Hessian LLE in {dims}-D needs at least {least} neighbours to measure curvature.",
            remedy=f"Use {least} or more, or leave K on automatic.",
            parameter="k",
        )

    def solve(hoods: Neighbourhoods) -> tuple[Array, Array]:
        # Few patches hold a row on the fringe, so it could fly off at little cost. Each row
        # therefore counts for as much as it is held, which leaves the flat functions as they are.
        cost = curvature_cost(hoods, plane_dims(hoods.space, dims))
        roots = np.sqrt(np.maximum(cost.diagonal(), 1e-10))
        values, vectors = lowest_eigenpairs((cost / roots / roots[:, None]).tocsr(), roots, dims)
        coords = _with_strays_placed(hoods.space, vectors / roots[:, None], roots)
        return polar(centred(coords)) * np.sqrt(len(coords)), values

    thinning, usual = _thinned(task, k, thin, least + dims)
    return _mapped(thinning, k or wider_than_noise(thinning.task.space, usual, dims), solve)


@method(
    "laplacian-eigenmaps",
    "Laplacian eigenmaps",
    reference="Belkin & Niyogi 2003",
    exact_rows=20_000,
    **_TRAITS,
)
def laplacian_eigenmaps(
    task: Task,
    *,
    k: K = None,
    weights: Annotated[
        Literal["equal", "gaussian"],
        Param("Whether every link counts alike, or the short ones more.", label="Link weights"),
    ] = "equal",
    width: Width = None,
    thin: Thin = None,
) -> Layout:
    """Draws neighbours tightly together, which brings out groups and the order along a curve.

    The axes are the smoothest functions on the neighbour graph: the lowest eigenvectors of its
    normalised Laplacian. A long sheet comes out as an arch. Giving a kernel width makes the
    weights Gaussian.
    """
    gaussian = weights == "gaussian" or width is not None
    task.chosen["weights"] = "gaussian" if gaussian else "equal"

    def solve(hoods: Neighbourhoods) -> tuple[Array, Array]:
        graph = hoods.graph
        links = heat_weights(hoods, width) if gaussian else np.ones(len(graph.pairs))
        return _slowest_modes(*walk_laplacian(graph, links, stay=0, alpha=0), task.dims)

    return _mapped(*_thinned(task, k, thin), solve)


@method(
    "diffusion-maps",
    "Diffusion maps",
    axis="DC",
    reference="Coifman & Lafon 2006",
    exact_rows=20_000,
    **_TRAITS,
)
def diffusion_maps(
    task: Task,
    *,
    k: K = None,
    time: Annotated[
        int,
        Param("Steps of the walk. More shrink the later axes against the first.", min=0, max=1_000),
    ] = 1,
    alpha: Annotated[
        float,
        Param(
            "1 shows the data's shape however unevenly it was sampled; 0 lets crowding count.",
            label="Density correction",
            min=0,
            max=1,
        ),
    ] = 1.0,
    width: Width = None,
    thin: Thin = None,
) -> Layout:
    """For gradual or branching change, as in developing cells: well-connected rows lie close.

    A random walk steps between neighbours, more often along short links. The axes are its slowest
    modes, each scaled by its eigenvalue to the power of the time, so that distance on the map
    tells how slowly the walk mixes two rows.
    """

    def solve(hoods: Neighbourhoods) -> tuple[Array, Array]:
        graph = hoods.graph
        walk = walk_laplacian(graph, heat_weights(hoods, width), stay=1, alpha=alpha)
        modes, rates = _slowest_modes(*walk, task.dims)
        fading = (1 - rates) ** time
        # After a long walk on few rows, every axis would round to nothing.
        if np.abs(fading[0]) < 1e-100:
            fading = np.eye(len(rates))[0]
        return modes * fading, 1 - rates

    return _mapped(*_thinned(task, k, thin), solve)


def _thinned(task: Task, k: int | None, thin: bool | None, fewest: int = 0) -> tuple[Thinning, int]:
    """The rows to join, and the user's K, or else a few more than the `fewest` that will do."""
    task.require_rows(task.dims + 2)
    thinning = thinned(task, thin, repair=True, k=k or fewest)
    space = thinning.task.space
    # Where each row is linked to nearly all, the graph has no shape.
    most = max(len(space) // 3, fewest + _SPARE_K)
    return thinning, neighbour_count(k, min(max(fewest, _FEWEST_K) + _SPARE_K, most), space)


def _mapped(thinning: Thinning, k: int, solve: Solver) -> Layout:
    thinning.task.chosen["k"] = k
    return thinning.restored(spectral_layout(thinning.task, k, solve))


def _with_strays_placed(space: Space, coords: Array, holds: Array) -> Array:
    """A row that only untrusted patches hold may land anywhere, so it joins its nearest rows."""
    loose = holds < _LOOSE * np.median(holds)
    strays, fitted, placed = np.flatnonzero(loose), np.flatnonzero(~loose), coords.copy()
    if len(strays):
        sheet = space.take(fitted)
        placed[strays] = place_rows(ByConsensus(), sheet, coords[fitted], space, strays)
    return placed


def _slowest_modes(laplacian: Table, roots: Array, dims: int) -> tuple[Array, Array]:
    values, vectors = lowest_eigenpairs(laplacian, roots, dims, ceiling=2)
    return vectors / roots[:, None], values
