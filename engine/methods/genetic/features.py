from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Annotated

import numpy as np

from ...arrays import Array, dense
from ...core.exhibits import Arrows, Chart
from ...core.parameters import Param
from ...core.registry import RECALLED, method
from ...core.task import Layout, Task
from ...linalg.pca import principal_components, project
from ...placement.linear import ByProjection
from ...wording import counted
from .column_weights import VOTERS, Weighting, evolve_weights
from .nearest_vote import choose_classes, nearest_codes, stratified, telling_columns, winners

_SCORED_ROWS = 500
_KNOWN_ROWS = 2_000
_MOST_COLUMNS = 64


@method(
    "genetic-features",
    "Genetic feature weighting",
    family="Evolutionary",
    keeps="view",
    reference="Raymer, Punch, Goodman, Kuhn & Jain 2000",
    objective="Classification cost",
    basis=f"{RECALLED} The constants and the map are Lowdim's.",
    needs_columns=True,
    uses_metric=False,
    needs_labels=True,
    exact_rows=None,
)
def genetic_features(
    task: Task,
    *,
    target: Annotated[
        str | None,
        Param(
            "The label whose classes are to be told apart. Automatic takes the first that suits.",
            label="Classes",
            label_column=True,
        ),
    ] = None,
    columns_as_axes: Annotated[
        bool, Param("Keep only as many columns as the map has axes, and show them as they are.")
    ] = False,
    population: Annotated[
        int, Param("How many sets of weights compete.", min=4, max=1_000, rare=True)
    ] = 50,
    generations: Annotated[
        int, Param("The most generations. It ends after 20 with no gain.", min=1, max=10_000)
    ] = 100,
) -> Iterator[Layout]:
    """When the classes are known: finds the few columns that tell them apart, and maps those.

    A genetic algorithm weights the columns and turns them on and off, so that a vote of nearest
    neighbours classifies the rows well. The search uses a sample of about 500 rows at most, and the
    64 columns that best separate the classes. Up to a quarter of the rows are held out of it, to
    measure the accuracy fairly. The map is a PCA of the weighted columns.
    """
    classes = choose_classes(task.labels, target)
    task.chosen["target"] = classes.target
    task.notes.extend(classes.notes)
    task.notes.append(
        f'The map is supervised: it was made to separate "{classes.target}", so it flatters those '
        "classes. Judge by the held-out accuracy."
    )
    rng, trial = task.rng(), _Trial.of(task, classes.codes)
    size, notes_before = len(trial.columns), len(task.notes)
    scored = stratified(trial.known_codes, _SCORED_ROWS / len(trial.known_codes), 3, rng)
    rows, codes = np.ascontiguousarray(trial.known[:, scored]), trial.known_codes[scored]
    plain = min(
        (Weighting(np.ones(size), k) for k in VOTERS),
        key=lambda one: one.cost(rows, codes),
    )
    baseline = trial.accuracy(plain)
    fewest = min(task.dims, size)
    used = (fewest, fewest if columns_as_axes else size)
    layout, lowest = None, np.inf
    search = evolve_weights(rows, codes, used, population, generations, rng)
    for generation, (best, cost) in enumerate(search):
        if layout is None or cost < lowest:
            accuracy, lowest = trial.accuracy(best), cost
            facts = {"accuracy": accuracy, "plain_accuracy": baseline, "voters": best.k}
            layout = _layout(task, trial, best, columns_as_axes, layout, facts)
            task.notes[notes_before:] = [
                f"With {np.count_nonzero(best.weights)} of {counted(size, 'column')}, "
                f"{accuracy:.1%} of {len(trial.held_codes):,} held-out rows are classified "
                f"rightly, against {baseline:.1%} with all {size} unweighted."
            ]
        yield replace(layout, measure=partial(float, cost), progress=generation / generations)


@dataclass(frozen=True, eq=False)
class _Trial:
    """Rows to learn from and rows held out, as columns x rows, scaled to the former's range."""

    columns: Array
    ranges: Array
    known: Array
    known_codes: Array
    held: Array
    held_codes: Array

    @staticmethod
    def of(task: Task, codes: Array) -> "_Trial":
        rng, points = task.rng(1), task.space.points
        labelled = np.sum(codes >= 0)
        held = stratified(codes, min(0.25, _KNOWN_ROWS / labelled / 3), 1, rng)
        rest = np.where(held, -1, codes)
        known = stratified(rest, _KNOWN_ROWS / (labelled - held.sum()), 3, rng)
        columns = np.arange(points.shape[1])
        if len(columns) > _MOST_COLUMNS:
            columns = telling_columns(points[np.flatnonzero(known)], codes[known], _MOST_COLUMNS)
            task.notes.append(
                f"Of {points.shape[1]:,} columns, only {_MOST_COLUMNS} that separate the "
                "classes well on their own were searched."
            )
        parts = [dense(points[np.flatnonzero(rows)][:, columns]) for rows in (known, held)]
        low, ranges = parts[0].min(axis=0), np.ptp(parts[0], axis=0)
        ranges[ranges == 0] = 1
        first, second = (
            np.ascontiguousarray(np.clip((part - low) / ranges, -1e6, 1e6).T, np.float32)
            for part in parts
        )
        return _Trial(columns, ranges, first, codes[known], second, codes[held])

    def accuracy(self, weighting: Weighting) -> float:
        known, held = weighting.apply(self.known), weighting.apply(self.held)
        votes = nearest_codes(known, self.known_codes, held, weighting.k)
        return float(np.mean(winners(votes) == self.held_codes))


def _layout(
    task: Task,
    trial: _Trial,
    best: Weighting,
    columns_as_axes: bool,
    before: Layout | None,
    facts: dict[str, float],
) -> Layout:
    points, on = task.space.points, np.flatnonzero(best.weights)
    weights, axes = np.zeros(points.shape[1]), np.zeros((points.shape[1], task.dims))
    weights[trial.columns] = best.weights
    weighted = best.apply(trial.known).T.astype(float)
    if columns_as_axes or not np.ptp(weighted, axis=0).any():
        turn = np.eye(len(on), task.dims)
    else:
        turn = principal_components(weighted, np.ones(len(weighted)), task.dims).axes
    shown, mean = trial.columns[on], np.zeros(points.shape[1])
    axes[shown] = turn * (best.weights / trial.ranges)[on, None]
    coords = project(points, mean, axes)
    if before and not columns_as_axes:
        # An axis must not flip from one generation to the next.
        signs = np.where(np.vecdot(coords.T, before.coords.T) < 0, -1, 1)
        coords, axes, turn = coords * signs, axes * signs, turn * signs
    names = tuple(task.columns[int(column)] for column in trial.columns)
    return Layout(
        coords,
        ByProjection(mean, axes),
        details={"weights": weights, **facts},
        exhibits=[
            Chart("Weights", "Column", "Weight", np.arange(len(names)), best.weights, True, names),
            Arrows(
                "Loadings",
                tuple(names[column] for column in on),
                turn * weighted.std(axis=0)[:, None],
            ),
        ],
    )
