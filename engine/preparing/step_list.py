"""The steps of a preparation as users see them: a list of texts, each `name` or `name=value`."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, Literal, get_args

from ..errors import LowdimError

Steps = tuple[str, ...]
Fill = Literal["neighbours", "mean", "median", "zero"]
FILLS: dict[str, str] = {
    "neighbours": "the values of like rows",
    "mean": "the column's mean",
    "median": "the column's median",
    "zero": "zero",
}


class Stage(IntEnum):
    """Where a step usually stands. From COLUMNS to COMPONENTS the order is the user's."""

    ROWS = 0
    BLANKS = 1
    COLUMNS = 2
    TOTALS = 3
    VALUES = 4
    VARIABLE = 5
    SCALE = 6
    COMPONENTS = 7
    DISTANCE = 8


@dataclass(frozen=True)
class StepType:
    stage: Stage
    caption: str  # {} stands for the value
    help: str
    takes: Literal["", "text", "number", "count", "prevalence", "fill"] = ""
    usual: str = ""  # the value that the window offers
    needs_positive: bool = False  # refuses negative values
    centres: bool = False  # makes negative values


def _on_counts(stage: Stage, caption: str, help: str, centres: bool = False) -> StepType:
    return StepType(stage, caption, help, needs_positive=True, centres=centres)


STEP_TYPES = {
    "where": StepType(
        Stage.ROWS, "Rows where {}", "Keep the rows for which a condition holds.", "text"
    ),
    "min-total": StepType(
        Stage.ROWS,
        "Rows with a total of {} or more",
        "Leave out shallow samples.",
        "number",
        "1000",
    ),
    "max-empty": StepType(
        Stage.ROWS,
        "Rows with at most {} empty cells",
        "Leave out rows that lack many values.",
        "number",
        "0",
    ),
    "without": StepType(Stage.ROWS, "Without {}", "Leave out one row, by its name.", "text"),
    "missing": StepType(
        Stage.BLANKS, "Code {} as empty", "A number that stands for no value.", "number", "-999"
    ),
    "fill": StepType(
        Stage.BLANKS, "Empty cells as {}", "What an empty cell counts as.", "fill", "neighbours"
    ),
    "indicators": StepType(
        Stage.BLANKS, "Groups as columns", "A column of 0 and 1 for each group of each label."
    ),
    "coded": StepType(
        Stage.COLUMNS,
        "Values as categories",
        "A column for each level of a rating, and two for a measurement: its low and its high end.",
    ),
    "min-prevalence": StepType(
        Stage.COLUMNS,
        "Columns found in {} of the rows or more",
        "Leave out rare species or genes. Give a number of rows, or a percentage.",
        "prevalence",
        "10%",
    ),
    "detection-limit": _on_counts(
        Stage.TOTALS,
        "Zeros as the detection limit",
        "Each zero taken as not detected, and replaced by its column's smallest other value, "
        "or by the median of all that were detected if that is less.",
    ),
    "total": _on_counts(Stage.TOTALS, "Shares of the row", "Each row divided by its total."),
    "equal-totals": _on_counts(
        Stage.TOTALS,
        "Equal totals",
        "Each row scaled to the median total, or to a million if that is less.",
    ),
    "log": _on_counts(Stage.VALUES, "Log(1 + x)", "Each value x replaced by log(1 + x)."),
    "sqrt": _on_counts(Stage.VALUES, "Square root", "Each value replaced by its square root."),
    "fourth-root": _on_counts(
        Stage.VALUES, "Fourth root", "Each value replaced by its fourth root."
    ),
    "presence": _on_counts(Stage.VALUES, "Presence", "Each value above zero replaced by 1."),
    "hellinger": _on_counts(
        Stage.VALUES,
        "Hellinger transform",
        "Hellinger transform: the square root of each value's share of its row.",
    ),
    "wisconsin": _on_counts(
        Stage.VALUES,
        "Wisconsin",
        "Wisconsin: each column divided by its maximum, then each row by its total.",
    ),
    "sqrt-wisconsin": _on_counts(
        Stage.VALUES,
        "Square root, Wisconsin",
        "Each value replaced by its square root. "
        "Wisconsin: each column divided by its maximum, then each row by its total.",
    ),
    "metamds": _on_counts(
        Stage.VALUES,
        "As metaMDS transforms",
        "Square root if a value passes 50, and Wisconsin if one passes 9.",
    ),
    "clr": _on_counts(
        Stage.VALUES, "Centred log-ratio", "Centred log-ratio of each row.", centres=True
    ),
    "chi-square": _on_counts(
        Stage.VALUES,
        "Chi-square transform",
        "Chi-square transform: each value's share of its row, over the root of its column's share.",
    ),
    "unit-length": StepType(Stage.VALUES, "Unit length", "Each row scaled to a length of 1."),
    "most-variable": StepType(
        Stage.VARIABLE,
        "The {} most variable columns",
        "Keep the columns of most variance.",
        "count",
        "2000",
    ),
    "auto-scale": StepType(
        Stage.SCALE,
        "Standardise if units differ",
        "Standardise the columns when one would swamp the rest.",
    ),
    "standardise": StepType(
        Stage.SCALE, "Standardise", "Each column to mean 0 and deviation 1.", centres=True
    ),
    "range-scale": StepType(Stage.SCALE, "Scale from 0 to 1", "Each column to its range."),
    "components": StepType(
        Stage.COMPONENTS,
        "The first {} components",
        "Keep the leading principal components, and leave out the noise.",
        "count",
        "30",
        centres=True,
    ),
    "euclidean": StepType(Stage.DISTANCE, "Euclidean", "The straight line, for measurements."),
    "cityblock": StepType(Stage.DISTANCE, "Manhattan", "The sum of the differences."),
    "chebyshev": StepType(Stage.DISTANCE, "Chebyshev", "The largest difference."),
    "cosine": StepType(Stage.DISTANCE, "Cosine", "1 minus the cosine, for embeddings."),
    "correlation": StepType(Stage.DISTANCE, "Correlation", "1 minus Pearson's r."),
    "braycurtis": _on_counts(Stage.DISTANCE, "Bray-Curtis", "For species counts and cover."),
    "jaccard": _on_counts(Stage.DISTANCE, "Jaccard", "For presence and absence."),
    "hamming": StepType(Stage.DISTANCE, "Hamming", "The share of columns that differ."),
    "gower": StepType(Stage.DISTANCE, "Gower", "For a mix of numbers and groups."),
}
# After one of these, a row's total no longer counts.
EQUALISING_STEPS = {"total", "equal-totals", "hellinger", "wisconsin", "sqrt-wisconsin", "clr"}
# It changes which rows there are, so it acts on the data before any other step.
TRANSPOSE = "transpose"
_ALLOWED = {
    "": "no value",
    "text": "a text",
    "number": "a number",
    "count": "a whole number from 1",
    "prevalence": "a number of rows, or a percentage such as 10%",
    "fill": f"one of {', '.join(FILLS)}",
}


def name_of(step: str) -> str:
    return step.partition("=")[0]


def value_of(step: str) -> str:
    return step.partition("=")[2]


def type_of(step: str) -> StepType:
    return STEP_TYPES[name_of(step)]


def of_stage(steps: Sequence[str], stage: Stage) -> Steps:
    return tuple(step for step in steps if type_of(step).stage is stage)


def setting(steps: Sequence[str], name: str) -> str | None:
    """The value of the last step with this name."""
    return next((value_of(step) for step in reversed(steps) if name_of(step) == name), None)


def caption(step: str) -> str:
    kind, value = type_of(step), value_of(step)
    if kind.takes == "fill":
        value = FILLS[value]
    elif kind.takes != "text" and value.isdecimal():
        value = f"{int(value):,}"
    words = kind.caption.format(value)
    return f"{words} distance" if kind.stage is Stage.DISTANCE else words


def in_words(steps: Sequence[str]) -> str:
    """For the middle of a sentence."""

    def lowered(step: str) -> str:
        words = caption(step)
        is_name = type_of(step).stage is Stage.DISTANCE or step in ("hellinger", "wisconsin")
        return words if is_name else words[0].lower() + words[1:]

    return "; ".join(map(lowered, steps))


def as_list(given: Any) -> list[Any]:
    """One value may be given without a list around it."""
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def checked_steps(given: Any) -> Steps:
    """In their plain form, with the rows first and the distance last."""
    steps = [checked_step(step) for step in as_list(given)]
    for stage, what in ((Stage.DISTANCE, "distance"), (Stage.SCALE, "scaling")):
        if len(found := of_stage(steps, stage)) > 1:
            raise LowdimError(
                f"The steps hold more than one {what}: {', '.join(found)}.",
                remedy="Keep one.",
                parameter="steps",
            )
    return tuple(sorted(steps, key=fixed_place))


def fixed_place(step: str) -> int:
    """Steps with the same number may stand in any order."""
    stage = type_of(step).stage
    return Stage.COLUMNS if Stage.COLUMNS <= stage <= Stage.COMPONENTS else stage


def checked_step(given: Any) -> str:
    name, _, value = (part.strip() for part in str(given).partition("="))
    name = name.lower().replace("_", "-")
    if not isinstance(given, str) or name not in STEP_TYPES:
        raise LowdimError(
            f'There is no step "{str(given)[:80]}".',
            remedy=f"Give each as a text. The steps are {', '.join([TRANSPOSE, *STEP_TYPES])}.",
            parameter="steps",
        )
    takes = STEP_TYPES[name].takes
    if not _is_valid(takes, value):
        raise LowdimError(
            f'The step "{name}" takes {_ALLOWED[takes]}, not "{value[:80]}".',
            remedy=f'Write it as "{name}{"=VALUE" if takes else ""}".',
            parameter="steps",
        )
    return f"{name}={value}" if takes else name


def _is_valid(takes: str, value: str) -> bool:
    if takes in ("", "text"):
        return bool(value) == bool(takes)
    if takes == "fill":
        return value in get_args(Fill)
    try:
        number = float(value.removesuffix("%") if takes == "prevalence" else value)
    except ValueError:
        return False
    if takes == "count":
        return number >= 1 and number.is_integer()
    return math.isfinite(number) and (takes == "number" or number >= 0)


def with_step(steps: Sequence[str], step: str) -> Steps:
    """The list with one more step in its usual place, and without any that it supersedes."""
    stage, name = type_of(step).stage, name_of(step)

    def is_superseded(other: str) -> bool:
        if stage in (Stage.SCALE, Stage.DISTANCE):
            return type_of(other).stage is stage
        if {name, other} == {"sqrt", "fourth-root"}:
            return True
        return other == step if name in ("where", "without", "missing") else name_of(other) == name

    places = [place for place, other in enumerate(steps) if is_superseded(other)]
    if places:
        return (*steps[: places[0]], step, *steps[places[0] + 1 :])
    later = (place for place, other in enumerate(steps) if type_of(other).stage > stage)
    place = next(later, len(steps))
    return (*steps[:place], step, *steps[place:])


def sign_conflict(steps: Sequence[str]) -> tuple[str, str] | None:
    """A step that makes values negative, and a later one that refuses such values."""
    culprit = None
    for step in steps:
        if culprit and type_of(step).needs_positive:
            return culprit, step
        if type_of(step).centres or step in ("range-scale", "coded"):
            culprit = step if type_of(step).centres else None
    return None
