"""Choosing among blocks that give several quantities for the same samples: counts beside TPM."""

import re
from collections.abc import Collection

from ..cells import Cells
from . import vocabulary
from .feature_names import lists_features

# From the best. Normalised intensities are what the programs' makers advise, and counts are
# what the default steps expect.
_PREFERRED = (
    *("lfq", "reporter", "intensity", "abundances?", "area", "quantity", "baq", "height"),
    *("counts?|reads|num", "", "tpm", "cpm", "[fr]pkm"),
)
_REFINED = {"corrected", "normalized", "normalised", "norm"}
_SIDE_FACTS = "peptides?|psms?|coverage|ratios?|cv|grouped|spectral|spectra|ms|length|log2|fc|frac"
_WORD = re.compile(
    "|".join([*filter(None, _PREFERRED), *_REFINED, _SIDE_FACTS])
    + "|i|max|peak|raw|read|expected|scaled|unique|razor|total|sequence"
)
_UNMISTAKABLE = re.compile(
    r"lfq|ibaq|(?<![a-z])([tc]pm|[fr]pkm)(?![a-z])|reporter.int", re.IGNORECASE
)


def best_quantity(cells: Cells, measured: list[int], wanted: Collection[int]) -> list[int] | None:
    """The columns of the quantity to map, if titles name quantities. `wanted` are the user's."""
    if not (
        lists_features(cells.titles, measured)
        or _UNMISTAKABLE.search("\n".join(cells.titles[:2000]))
    ):
        return None
    parts = {j: _split(cells.titles[j]) for j in measured}
    parts = {j: part for j, part in parts.items() if part[1] and not _is_fact(part[1])}
    samples = {sample for quantity, sample in parts.values() if quantity}
    # A bare title is one of the blocks only if it names one of their samples.
    bare = [j for j, (quantity, sample) in parts.items() if not quantity and sample not in samples]
    parts = {j: part for j, part in parts.items() if part[0] or part[1] in samples}
    for preferred in _PREFERRED:
        best: dict[str, int] = {}
        for index in sorted(parts, key=lambda j: _merit(parts[j][0])):
            if _states(parts[index][0], preferred):
                best.setdefault(parts[index][1], index)
        block = sorted(best.values())
        is_main = len(block) > 1 and len(bare) < max(len(block), len(parts) - len(block))
        if is_main and (cells.numbers[:2000][:, block] > 0).any():
            rivals = [j for j in wanted if j in parts]
            return rivals if len(rivals) > 1 and not set(rivals) & set(block) else block
    return None


def _split(title: str) -> tuple[list[str], str]:
    """'LFQ intensity WT_1' is the quantity ['lfq', 'intensity'] in the sample 'wt 1'."""
    tokens = vocabulary.key(title).split()
    if tokens[:1] == ["group"]:
        tokens[0] = "grouped"
    quantity = [token for token in tokens if _WORD.fullmatch(token)]
    if not any(re.fullmatch("|".join([*_PREFERRED, _SIDE_FACTS]), token) for token in quantity):
        quantity = []
    return quantity, " ".join(token for token in tokens if token not in quantity)


def _is_fact(sample: str) -> bool:
    """'Mean intensity' is a fact about the protein, and no sample's intensity."""
    return len(sample) > 2 and vocabulary.context(sample) in ("tally", "annotation")


def _states(quantity: list[str], preferred: str) -> bool:
    if not quantity:
        return not preferred
    unwanted = _SIDE_FACTS if "count" in preferred else f"{_SIDE_FACTS}|count"
    return any(re.fullmatch(preferred, token) for token in quantity) and not any(
        re.fullmatch(unwanted, token) for token in quantity
    )


def _merit(quantity: list[str]) -> tuple[bool, int]:
    is_counts = any(token.startswith(("count", "read")) for token in quantity)
    return bool(_REFINED.intersection(quantity)) == is_counts, len(quantity)
