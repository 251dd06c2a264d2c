"""The steps as a paper would give them."""

from collections.abc import Sequence

from ..wording import joined
from .step_list import Stage, caption, in_words, name_of, type_of

# Each follows "after". A step that is not here keeps some of the columns.
_DEEDS = {
    "coded": "coding the values as categories",
    "detection-limit": "replacing zeros by each variable's detection limit",
    "total": "conversion to proportions",
    "equal-totals": "scaling to equal totals",
    "log": "log(1 + x) transformation",
    "sqrt": "square-root transformation",
    "fourth-root": "fourth-root transformation",
    "presence": "conversion to presence and absence",
    "hellinger": "Hellinger transformation",
    "wisconsin": "Wisconsin standardisation",
    "sqrt-wisconsin": "square-root transformation with Wisconsin standardisation",
    "metamds": "transformation as in metaMDS",
    "clr": "centred log-ratio transformation",
    "chi-square": "chi-square transformation",
    "unit-length": "scaling to unit length",
    "auto-scale": "standardisation where units differed",
    "standardise": "standardisation",
    "range-scale": "scaling from 0 to 1",
}


def named_distance(steps: Sequence[str]) -> tuple[Sequence[str], str]:
    """The steps before the distance, and what that is called."""
    if tuple(steps[-2:]) == ("chi-square", "euclidean"):
        return steps[:-2], "Chi-square distance"
    return steps[:-1], caption(steps[-1])


def deeds_in(steps: Sequence[str]) -> str:
    """What is done to the values, to follow "after". Empty if nothing is."""
    done = (step for step in steps if type_of(step).stage > Stage.BLANKS)
    return joined([_DEEDS.get(name_of(step), f"keeping {in_words([step])}") for step in done])


def distances_after(steps: Sequence[str]) -> str:
    """Such as "Bray-Curtis distances after square-root transformation"."""
    before, distance = named_distance(steps)
    return f"{distance}s after {deeds}" if (deeds := deeds_in(before)) else f"{distance}s"
