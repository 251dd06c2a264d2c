"""A test of groups as a sentence for a paper, and as a table. Both take its plain values."""

import math
from collections.abc import Mapping
from typing import Any

from ..preparing.prepare import Prepared
from ..preparing.prose import distances_after
from ..wording import readable
from .shuffles import LEVEL

GROUP_TEST = "group-test"  # the kind of analysis that holds a test's values
# In a smaller group the distances to the centroid depend so much on each other that p is too low.
_FEWEST_FOR_DISPERSION = 6


def distances_in_words(prepared: Prepared) -> str:
    return distances_after(prepared.recipe.steps) if prepared.recipe else "the given distances"


def p_text(p: float) -> str:
    """Two digits, or as many more as it takes not to round across the level."""
    if math.isnan(p):
        return ""
    digits = next((n for n in (2, 3, 4) if (float(f"{p:.{n}g}") <= LEVEL) == (p <= LEVEL)), 6)
    return readable(p, digits)


def sentence(found: Mapping[str, Any]) -> str:
    label, count = found["label"], len(found["groups"])
    allowing = f" after allowing for {found['after']}" if found["after"] else ""
    if found["reason"]:
        return (
            f"Of the variation among the rows, {found['r2']:.0%} goes with {label}{allowing} "
            f"({_figures(found)}), but there is no p-value: {found['reason']}."
        )
    differ = found["p"] <= LEVEL
    effect = f"the {count} groups of {label} differ" if count else f"the rows vary with {label}"
    if found["least_p"] > LEVEL:
        return (
            f"The test cannot show whether {effect}{allowing} ({_figures(found)}), as so few "
            f"permutations allow no p under {p_text(found['least_p'])}."
        )
    claim = f"T{effect[1:]}" if differ else f"There is no clear evidence that {effect}"
    return f"{claim}{allowing} ({_figures(found)}){_on_spread(found, differ)}."


def sample_in_words(found: Mapping[str, Any]) -> str:
    """Empty if every row was tested."""
    if not found["sampled_from"]:
        return ""
    return f"a random sample of {found['rows']:,} of {found['sampled_from']:,} rows"


def permutations_in_words(found: Mapping[str, Any]) -> str:
    return f"{'all ' if found['exact'] else ''}{found['permutations']:,} permutations"


def _figures(found: Mapping[str, Any]) -> str:
    rows = sample_in_words(found) or f"n = {found['rows']:,}"
    text = (
        f"PERMANOVA on {found['distances']}, {rows}: F({found['df']}, {found['residual_df']}) = "
        f"{readable(found['f'])}, R² = {readable(found['r2'], 2)}"
    )
    if found["reason"]:
        return text
    tried = permutations_in_words(found)
    return f"{text}, p = {p_text(found['p'])}; {tried}, in which {found['scheme']}"


def _on_spread(found: Mapping[str, Any], differ: bool) -> str:
    p, adjusted = found["dispersion_p"], found["dispersion_p_adjusted"]
    if math.isnan(p):
        return ""
    figures = f"F = {readable(found['dispersion_f'])}, p = {p_text(p)}"
    if (p <= LEVEL) != (adjusted <= LEVEL) and not math.isnan(adjusted):
        figures += f"; p = {p_text(adjusted)} when corrected for their unequal sizes"
    if not (p <= LEVEL or adjusted <= LEVEL):
        return f", with no clear difference in spread ({figures})" if differ else ""
    verb = "differ" if p <= LEVEL and adjusted <= LEVEL else "may differ"
    if min(found["groups"].values()) < _FEWEST_FOR_DISPERSION:
        verb = "may differ"
        figures += f"; this test is unreliable for groups of under {_FEWEST_FOR_DISPERSION} rows"
    if not differ:
        return f", but they {verb} in spread ({figures})"
    return f", but they {verb} in spread ({figures}), and so perhaps not in place"


def table_of_test(found: Mapping[str, Any]) -> list[tuple[str, list[Any]]]:
    """Named columns, with a line for each test and each pair of groups."""
    label, nan = found["label"], math.nan
    lines = [("PERMANOVA", label, "F", found["f"], found["r2"], found["p"], nan)]
    if found["groups"]:
        lines += [
            ("Dispersion", label, "F", found["dispersion_f"], nan, found["dispersion_p"], nan),
            ("ANOSIM", label, "R", found["anosim_r"], nan, found["anosim_p"], nan),
        ]
    for pair in (found["pairs"] or ()) if len(found["groups"]) > 2 else ():
        figures = (pair[key] for key in ("f", "r2", "p", "p_holm"))
        lines.append(("Pair", f"{pair['first']} and {pair['second']}", "F", *figures))
    titles = ("test", "of", "statistic", "value", "r2", "p", "p_holm")
    return list(zip(titles, map(list, zip(*lines, strict=True)), strict=True))
