"""Which steps to take: what each kind of data gets by default, and what a user changes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, get_args

import numpy as np

from ..arrays import is_sparse, stored
from ..data.dataset import Dataset, TreatAs
from ..data.summaries import GENOTYPE_CODES, Glance, are_intensities, extremes, groups_in
from ..errors import LowdimError
from .profiles import are_amounts
from .scaling import SCALE_STEPS
from .step_list import (
    Stage,
    Steps,
    checked_step,
    checked_steps,
    name_of,
    of_stage,
    setting,
    type_of,
    value_of,
    with_step,
)
from .transforms import Transform

KINDS: dict[str, str] = {
    "measurements": "Measurements",
    "abundances": "Species abundances",
    "reads": "Microbial reads",
    "expression": "Gene or protein levels",
    "genotypes": "Genotypes",
    "answers": "Survey answers",
    "embeddings": "Embeddings",
}
# Giving one of these, and no kind, turns the default steps off.
SINGLE_STEPS = ("metric", "scale", "transform")
_MOST_VARIABLE, _COMPONENTS, _MANY_ROWS = 2_000, 30, 500


@dataclass(frozen=True)
class Plan:
    treat_as: TreatAs
    steps: Steps  # for a table, the last is its distance
    categories: tuple[str, ...] | None = None  # the labels to compare, if not the data's own

    @property
    def filters(self) -> Steps:
        return of_stage(self.steps, Stage.ROWS)

    @property
    def compares_groups(self) -> bool:
        return "gower" in self.steps or "indicators" in self.steps

    def on_columns(self) -> "Plan":
        """For a method that works on the columns, and so knows no distance but the Euclidean."""
        if not of_stage(self.steps, Stage.DISTANCE):
            return self
        *steps, metric = self.steps
        if metric == "braycurtis" and self.treat_as in ("abundances", "reads"):
            while steps and steps[-1] in ("total", "sqrt", "hellinger"):
                steps.pop()
            steps.append("hellinger")
        elif metric == "gower" and self.treat_as == "answers":
            steps = with_step(with_step(steps, "indicators"), "range-scale")
        categories = self.categories if "indicators" in steps else None
        return replace(self, steps=(*steps, "euclidean"), categories=categories)

    def on_counts(self, data: Dataset) -> "Plan":
        """For a method that compares profiles: the user's own steps, then the chi-square one."""
        if not of_stage(self.steps, Stage.DISTANCE):
            return self
        steps = self.steps[:-1]
        if "chi-square" in steps:
            steps = steps[: steps.index("chi-square")]
        else:
            usual = default_steps(data, self.treat_as)
            idle = {step for step in usual if type_of(step).stage > Stage.BLANKS}
            steps = tuple(s for s in steps if s not in idle and type_of(s).stage < Stage.SCALE)
            # One column has no profile, so it is coded, together with any categories.
            is_alone = len(data.columns) == 1
            if self.steps[-1] == "gower" or (is_alone and groups_in(data.own_label_values)):
                steps = with_step(steps, "indicators")
            codes = [float(value_of(step)) for step in steps if name_of(step) == "missing"]
            are_levels = self.treat_as in ("answers", "genotypes") or "indicators" in steps
            if are_levels or is_alone or not are_amounts(data.numbers, codes):
                steps = with_step(steps, "coded")
        categories = self.categories if "indicators" in steps else None
        return replace(self, steps=(*steps, "chi-square", "euclidean"), categories=categories)

    def without_components(self, dims: int) -> "Plan":
        """Less a last step that keeps at least `dims` components."""
        count = setting(self.steps[-2:], "components")
        if count is None or float(count) < dims:
            return self
        return replace(self, steps=(*self.steps[:-2], self.steps[-1]))


def plan_for(data: Dataset, given: Mapping[str, Any]) -> Plan:
    """`given` may hold `treat_as`, `steps`, `where`, `categories` and those of `SINGLE_STEPS`."""
    given = {name: value for name, value in given.items() if value is not None}
    is_by_hand = "steps" not in given and any(name in given for name in SINGLE_STEPS)
    treat_as = given.get("treat_as", "measurements" if is_by_hand else data.treat_as)
    steps = checked_steps(given["steps"]) if "steps" in given else default_steps(data, treat_as)
    if "where" in given:
        steps = with_step(steps, checked_step(f"where={given['where']}"))
    if data.kind == "distances":
        return _plan_for_matrix(steps, given)
    steps = with_single_steps(steps, given)
    if not of_stage(steps, Stage.DISTANCE):
        steps = (*steps, "euclidean")
    if {"presence", "jaccard"} & set(steps):  # They need the zeros.
        steps = tuple(step for step in steps if step != "detection-limit")
    categories = given.get("categories") if {"gower", "indicators"} & set(steps) else None
    return Plan(treat_as, steps, None if categories is None else tuple(categories))


def with_single_steps(steps: Steps, given: Mapping[str, Any]) -> Steps:
    """`metric`, `scale` and `transform` each replace their own step."""
    if (metric := given.get("metric")) not in (None, "precomputed"):
        steps = with_step(steps, metric)
    if given.get("scale") == "none":
        steps = tuple(step for step in steps if type_of(step).stage is not Stage.SCALE)
    elif scale := given.get("scale"):
        steps = with_step(steps, SCALE_STEPS[scale])
    if (transform := given.get("transform")) and transform not in steps:
        new = () if transform == "none" else (transform,)
        if (place := transform_place(steps)) is not None:
            return (*steps[:place], *new, *steps[place + 1 :])
        steps = with_step(steps, transform) if new else steps
    return steps


def transform_place(steps: Sequence[str]) -> int | None:
    """Of several transforms, `transform` stands for the last."""
    places = [place for place, step in enumerate(steps) if step in get_args(Transform)]
    return places[-1] if places else None


def _plan_for_matrix(steps: Steps, given: Mapping[str, Any]) -> Plan:
    idle = {"euclidean", "precomputed", "none", "auto", "auto-scale", "measurements"}
    filters = of_stage(steps, Stage.ROWS)
    asked = {*steps, *(given[name] for name in (*SINGLE_STEPS, "treat_as") if name in given)}
    if asked - idle - set(filters):
        raise LowdimError(
            "The data is already a distance matrix: no metric, scaling or transform applies.",
            remedy='Leave them unset, or open the file with kind="table".',
        )
    return Plan("measurements", filters)


def default_steps(data: Dataset, treat_as: TreatAs) -> Steps:
    if data.kind == "distances":
        return ()
    match treat_as:
        case "measurements":
            return ("auto-scale", "euclidean")
        case "abundances":
            return ("sqrt", "braycurtis") if extremes(data.numbers)[1] > 50 else ("braycurtis",)
        case "reads":
            return ("total", "sqrt", "braycurtis")
        case "expression":
            return (*_for_expression(data), "euclidean")
        case "genotypes":
            codes = [end for end in extremes(data.numbers) if end in GENOTYPE_CODES]
            return (*(f"missing={code:g}" for code in codes), "fill=mean", "euclidean")
        case "answers":
            return _for_answers(data)
        case "embeddings":
            return ("unit-length", "euclidean")


def _for_expression(data: Dataset) -> list[str]:
    (low, high), glance, steps = extremes(data.numbers), Glance.of(data.numbers), []
    # Logarithms are small and not whole, and leave the rows with unequal totals.
    is_logged = low < 0 or (high <= 50 and not glance.is_whole and not glance.has_equal_totals)
    if not is_logged:
        # After logarithms such zeros would outweigh every difference among the values.
        has_undetected = (glance.known == 0).any() or (glance.is_whole and _is_often_blank(glance))
        if has_undetected and not is_sparse(data.numbers) and are_intensities(glance.values):
            steps.append("detection-limit")
        steps += ["equal-totals", "log"]
    if len(data.columns) > _MOST_VARIABLE:
        steps.append(f"most-variable={_MOST_VARIABLE}")
    if len(data) > _MANY_ROWS and len(data.columns) > _COMPONENTS:
        steps.append(f"components={_COMPONENTS}")
    return steps


def _for_answers(data: Dataset) -> Steps:
    if not stored(data.numbers).size:
        return ("gower",)
    glance = Glance.of(data.numbers)
    ranges = np.fmax.reduce(glance.values) - np.fmin.reduce(glance.values)
    ranges = ranges[ranges > 0]
    # So many blanks would be taken for zeros. That suits tick boxes, but no rating.
    are_ratings = 2 * len(ranges) > len(data.columns)
    fill = ("fill=neighbours",) if are_ratings and _is_often_blank(glance) else ()
    unordered = groups_in(data.own_label_values).keys() - data.orders.keys()
    if len(unordered) > len(data.columns):
        return (*fill, "gower")
    # Ratings share a scale, and an age or an income among them does not.
    is_uneven = len(ranges) > 0 and ranges.max() > 2.5 * np.median(ranges)
    return (*fill, "standardise", "euclidean") if is_uneven else (*fill, "euclidean")


def _is_often_blank(glance: Glance) -> bool:
    # A glance is a sample, so this is a little under the third at which blanks become zeros.
    return bool(np.isnan(glance.values).mean() > 0.3)
