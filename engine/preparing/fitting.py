"""Fitting a plan's steps to a table, one after another."""

from typing import Any

import numpy as np

from ..arrays import Array, Table, is_sparse
from ..data.dataset import Dataset
from ..data.summaries import groups_in
from ..errors import LowdimError
from ..geometry.metrics import SPARSE_METRICS
from ..runtime.progress import report
from ..wording import counted, listed
from .blanks import Filling, choose_filling, filling_notes, may_have_blanks, without_codes
from .columns import ColumnStats
from .duplicates import distinct_rows
from .plan import KINDS, Plan, transform_place
from .profiles import fit_coding
from .recipe import (
    Points,
    Recipe,
    is_ecological,
    missing_codes,
    placed_rows,
    require_suitable_signs,
    with_indicators,
    working_table,
)
from .scaling import ECOLOGICAL_METRICS, SCALE_STEPS, choose_scale, fit_rescale
from .step_list import (
    Stage,
    Steps,
    caption,
    in_words,
    of_stage,
    setting,
    sign_conflict,
    type_of,
    with_step,
)
from .steps import Dense, Directions, KeepColumns, Presence, Project, Rescale, Step
from .transforms import as_metamds, fit_step

_SMALL_TABLE = 2**20
_MOST_INDICATORS = 50  # a label with more groups is free text
_SCALES = {step: scale for scale, step in SCALE_STEPS.items()}


def fit_recipe(data: Dataset, plan: Plan) -> tuple[Recipe, Points, float, list[str]]:
    """Choose and fit every step. Gives the data's points too, with their unit and the notes."""
    steps = tuple(step for step in plan.steps if step not in plan.filters)
    _require_sound_order(steps)
    metric: Any = steps[-1]
    groups, sparse = _groups_of(data, plan), _starts_sparse(data.numbers, steps)
    work = _Work(data, sparse)
    work.fill(steps)
    require_suitable_signs(work.table, data, steps)
    placed = placed_rows(work.table, work.guessed, plan.treat_as, groups)
    if not placed.any():
        raise _nothing_to_measure(data)
    work.start_from(placed, groups if "indicators" in steps else {})

    middle = [step for step in steps if Stage.BLANKS < type_of(step).stage < Stage.DISTANCE]
    # A scaling that comes last is one pass with the shaping for the metric.
    asked: Any = _SCALES[middle.pop()] if middle and middle[-1] in _SCALES else "none"
    may_standardise = metric == "euclidean" and not data.bare
    for step in middle:
        work.take(step, may_standardise)
    if _needs_dense(metric, asked):
        work.make_dense()
    stats = work.stats()
    if not stats.varying.any() and not groups:
        raise identical_rows(work.table.shape[0], data)
    scale, reasons = choose_scale(
        asked, metric, may_standardise and work.is_raw, stats, work.columns
    )
    rescale, unit = fit_rescale(stats, metric, scale)

    used = [*of_stage(steps, Stage.BLANKS), *work.taken]
    if scale != "none" and not (metric == "gower" and of_stage(used, Stage.SCALE)):
        used.append(SCALE_STEPS[scale])
    used = with_step((*used, metric), f"fill={work.filled_by}") if work.filling else (*used, metric)
    transform: Any = "none" if (place := transform_place(used)) is None else used[place]
    scales: Any = [_SCALES[step] for step in of_stage(used, Stage.SCALE)]
    recipe = Recipe(
        metric=metric,
        scale=scales[0] if scales else "none",
        transform=transform,
        sparse=sparse,
        filling=work.filling,
        transforming=tuple(work.fitted),
        shaping=(rescale, *_form_for(metric)),
        kept=rescale.kept,
        categories=groups,
        treat_as=plan.treat_as,
        listed=used,
        columns=None if work.columns is data.columns else work.columns,
    )
    notes = work.notes
    if plan.treat_as != "measurements":
        notes = [f"Treated as {KINDS[plan.treat_as].lower()}: {in_words(used)}."]
        said = {type_of(step).help for step in used}
        notes += [note for note in work.notes if note not in said]
    if groups:
        user = "The map" if "indicators" in steps else "Gower's distance"
        notes.append(f"{user} also compares {listed(list(groups))}.")
    notes += reasons + _constant_column_notes(work.columns, rescale.kept)
    notes += _empty_row_notes(data, work.table, placed, metric)
    points = Points(recipe.shaped(work.table, data, placed), placed, work.guessed)
    return recipe, points, unit, notes


class _Work:
    """The table on its way through the steps, with what they have come to so far."""

    def __init__(self, data: Dataset, sparse: bool) -> None:
        self._data = data
        self.table = working_table(data.numbers, sparse)
        self.columns = data.columns
        self.guessed = np.zeros(len(data), int)
        self.filling: Filling | None = None
        self.filled_by = ""
        self.taken: list[str] = []
        self.fitted: list[Step] = []
        self.notes: list[str] = []
        self._stats: ColumnStats | None = None

    @property
    def is_raw(self) -> bool:
        """Whether the columns are still in their own units."""
        return all(isinstance(step, KeepColumns | Dense) for step in self.fitted)

    def stats(self) -> ColumnStats:
        if not self._stats or self._stats.table is not self.table:
            self._stats = ColumnStats.of(self.table)
        return self._stats

    def fill(self, steps: Steps) -> None:
        self.table = unfilled = without_codes(self.table, missing_codes(steps))
        fill = setting(steps, "fill")
        # The pass that the scaling needs shows most tables to have no blank.
        is_plain = not is_sparse(unfilled) and self.stats().is_ordinary
        if not is_plain and may_have_blanks(unfilled, self._data):
            self.filling = choose_filling(unfilled, fill, is_ecological(steps))
        if filling := self.filling:
            self.table, self.guessed = filling(unfilled)
            self.filled_by = "zero" if filling.absent else fill or "neighbours"
            self.notes += filling_notes(self._data, unfilled, filling, self.filled_by, self.guessed)

    def start_from(self, placed: Array, indicated: dict[str, list[str]]) -> None:
        if indicated:
            self.table = with_indicators(self.table, self._data, indicated)
            added = (f"{name}: {one}" for name, groups in indicated.items() for one in groups)
            self.columns = [*self.columns, *added]
        if not placed.all():
            self.table = self.table[placed]

    def take(self, asked: str, may_standardise: bool) -> None:
        if not (step := self._settled(asked, may_standardise)):
            return
        report(caption(step))
        if step in ("clr", "coded", "detection-limit"):
            self.make_dense()
        if step == "coded":
            indicators = set(self.columns) - set(self._data.columns)
            coding, self.columns = fit_coding(self.table, self.columns, indicators)
            fitted, words = (coding,), type_of(step).help
        else:
            fitted, words = fit_step(step, self.table)
        for each in fitted:
            self.table, self._stats = each(self.table), None
            if isinstance(each, KeepColumns | Rescale):
                self.columns = [self.columns[column] for column in each.kept.tolist()]
            elif isinstance(each, Project):
                self.columns = [f"PC {axis + 1}" for axis in range(each.axes.shape[1])]
        self.taken.append(step)
        self.fitted += fitted
        self.notes += [words] if words else []

    def make_dense(self) -> None:
        if is_sparse(self.table):
            self.table = Dense()(self.table)
            self.fitted.append(Dense())

    def _settled(self, step: str, may_standardise: bool) -> str | None:
        """What a step that depends on the values comes to."""
        if step == "metamds":
            return as_metamds(self.table)
        if step != "auto-scale":
            return step
        stats, may = self.stats(), may_standardise and self.is_raw
        scale, reasons = choose_scale("auto", "euclidean", may, stats, self.columns)
        self.notes += reasons
        return SCALE_STEPS.get(scale)


def identical_rows(count: int, data: Dataset) -> LowdimError:
    if count == 1:
        return LowdimError("The data has 1 row, and a map needs at least 2.", remedy="Add rows.")
    if count == len(data) and len(distinct_rows(data.numbers)) > 1:
        return LowdimError(
            f"The steps and the distance make all {count:,} rows identical, so there is nothing "
            "to map.",
            remedy="Choose others. Jaccard and presence, for one, see only which values are zero.",
        )
    return LowdimError(
        f"All {count:,} rows are identical, so there is nothing to map.",
        remedy="A map needs at least 2 distinct rows: check that the right columns were read.",
    )


def _nothing_to_measure(data: Dataset) -> LowdimError:
    if data.columns:
        return LowdimError("Every cell is empty.", remedy="Open a table that holds numbers.")
    return LowdimError(
        "No column holds measurements, and these steps do not compare groups.",
        remedy='Treat the data as "answers", or use Gower\'s distance.',
        parameter="treat_as",
    )


def _require_sound_order(steps: Steps) -> None:
    if conflict := sign_conflict(steps):
        first, second = map(caption, conflict)
        raise LowdimError(
            f'"{first}" makes values negative, which "{second}" refuses.',
            remedy="Remove one of them, or use the Euclidean distance.",
            parameter="scale" if conflict[0] == "standardise" else "steps",
        )


def _needs_dense(metric: str, scale: str) -> bool:
    return metric not in SPARSE_METRICS or (scale == "standard" and metric == "cosine")


def _starts_sparse(table: Table, steps: Steps) -> bool:
    if not is_sparse(table) or table.shape[0] * table.shape[1] <= _SMALL_TABLE:
        return False
    narrows = any(of_stage(steps, s) for s in (Stage.COLUMNS, Stage.VARIABLE, Stage.COMPONENTS))
    scale = "standard" if "standardise" in steps else "none"
    return narrows or not ("clr" in steps or _needs_dense(steps[-1], scale))


def _form_for(metric: str) -> tuple[Step, ...]:
    if metric in ("cosine", "correlation"):
        return (Directions(centre=metric == "correlation"),)
    return (Presence(),) if metric == "jaccard" else ()


def _groups_of(data: Dataset, plan: Plan) -> dict[str, list[str]]:
    """Those of the named labels, or else of the data's own, if the plan compares groups."""
    if not plan.compares_groups:
        return {}
    names = list(data.own_label_values) if plan.categories is None else plan.categories
    if unknown := [name for name in names if name not in data.labels]:
        raise LowdimError(
            f"There is no label {listed(unknown)} for Gower's distance to compare.",
            remedy=f"The labels are {listed(list(data.labels), 8) or 'none'}.",
            parameter="categories",
        )
    found = groups_in({name: data.labels[name] for name in names})
    if "indicators" not in plan.steps:
        return found
    return {name: groups for name, groups in found.items() if len(groups) <= _MOST_INDICATORS}


def _constant_column_notes(columns: list[str], kept: Array) -> list[str]:
    names = [columns[column] for column in np.delete(np.arange(len(columns)), kept)]
    return [f"{counted(len(names), 'constant column')} left out: {listed(names)}."] if names else []


def _empty_row_notes(data: Dataset, table: Table, placed: Array, metric: str) -> list[str]:
    if metric not in (*ECOLOGICAL_METRICS, "cosine"):
        return []
    empty = np.flatnonzero(placed)[abs(table).sum(axis=1) == 0]
    if not (names := [data.names[row] for row in empty.tolist()]):
        return []
    return [
        f"{counted(len(names), 'empty sample')} (all zeros) put at distance 0 "
        f"from each other and 1 from the rest: {listed(names)}."
    ]
